// Package explorer is the interactive screen. Its model holds what the user
// has asked to see; package scene works that out off the loop, and the panes
// draw the latest scene.
package explorer

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/term"

	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// Config says what to open.
type Config struct {
	Files []string  // if there are none, the user picks
	Stdin io.Reader // what the file - is
	Open  func(ctx context.Context, files []string) (*timeline.Timeline, error)
	// Replay returns the command that shows a result again.
	Replay func(files []string, passes string, r *triage.Result) string

	Passes     []passes.Call // by default those of a sample
	Func, Step string
	Rules      rules.Options
	Watch      bool

	Terminal io.Writer
	Output   theme.Output
}

// Run shows the explorer until the user quits. It fails if cfg.Files cannot be opened.
func Run(ctx context.Context, cfg Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, cfg)
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithOutput(cfg.Terminal),
		tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithFPS(120), tea.WithoutSignalHandler())
	if terminal, ok := cfg.Terminal.(*os.File); ok {
		if state, err := term.GetState(terminal.Fd()); err == nil {
			defer func() { _ = term.Restore(terminal.Fd(), state) }() // an editor that was stopped may not have
		}
	}

	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	signalled, stop := context.WithCancel(ctx)
	defer stop()
	m.signalled = signalled
	go func() {
		awaitSignal(ctx, signals, &m.editorIsOpen)
		stop()
		program.Quit()
	}()

	_, err := program.Run()
	cancel()
	save.Wait()
	return cmp.Or(m.cleanUp(), err, m.fatal)
}

// awaitSignal returns at a signal that ends the explorer, or at the end of ctx.
// Bubble Tea's own handler knows no SIGHUP, and drops SIGTERM while an editor is open.
func awaitSignal(ctx context.Context, signals <-chan os.Signal, editorIsOpen *atomic.Bool) {
	for {
		select {
		case <-ctx.Done():
			return
		case s := <-signals:
			if s != syscall.SIGINT || !editorIsOpen.Load() { // that Ctrl-C is the editor's
				return
			}
		}
	}
}

// A model is all the state of the explorer. Only the loop touches it.
type model struct {
	ctx   context.Context
	cfg   Config
	size  image.Point
	cmds  []tea.Cmd // what Update will return
	fatal error

	// after sends a message some time from now.
	after func(time.Duration, tea.Msg) tea.Cmd

	document
	selection
	editing
	reviewed

	want  scene.Request // what the user has asked to see
	scene *scene.Scene  // what is on screen; nil until something is open

	panes    [paneCount]pane
	views    *views // the main pane
	focus    paneID
	lastSide paneID // the side pane that is open when only one can be
	enlarged bool
	dialog   *widget.Dialog
	notice   theme.Line // stands in place of the details until the next key

	keys     []binding
	pending  []tea.KeyMsg // keys that wait for a job
	search   search
	autoplay int // counts starts and stops: odd while it plays

	loading, drawing, tracing, errand job.Slot
	ticking                           bool
}

func newModel(ctx context.Context, cfg Config) *model {
	m := &model{ctx: ctx, cfg: cfg, focus: mainPane, keys: bindings()}
	m.after = func(d time.Duration, msg tea.Msg) tea.Cmd {
		return tea.Tick(d, func(time.Time) tea.Msg { return msg })
	}
	m.signalled = ctx
	m.want.Rules = cfg.Rules
	m.resetPanes()
	return m
}

func (m *model) Init() tea.Cmd {
	return m.handle(func() {
		if len(m.cfg.Files) == 0 {
			m.pickFile()
		} else {
			m.open(m.cfg)
		}
	})
}

// A tick turns the spinner.
type tick struct{}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	return m, m.handle(func() {
		switch msg := msg.(type) {
		case tea.WindowSizeMsg:
			m.size = image.Pt(msg.Width, msg.Height)
		case tea.KeyMsg:
			m.typed(msg)
		case tea.MouseMsg:
			m.mouse(msg)
		case job.Done:
			msg()
		case tea.ResumeMsg:
			m.later(tea.EnableMouseCellMotion)
		case tick:
			m.ticking = false
		}
	})
}

// handle makes a change, brings everything else in line with it, and returns
// the commands that all this asked for.
func (m *model) handle(change func()) tea.Cmd {
	m.guard("the explorer", change)
	m.guard("the explorer", m.pressPending)
	m.guard("the explorer", m.settle)
	if doing, _ := m.doing(); doing != "" && !m.ticking {
		m.ticking = true
		m.later(m.after(spinnerStyle.FPS, tick{}))
	}
	cmd := tea.Batch(m.cmds...)
	m.cmds = nil
	return cmd
}

// guard turns a panic, which is our bug, into a message.
func (m *model) guard(where string, do func()) {
	defer func() {
		if p := recover(); p != nil {
			m.fail(fmt.Errorf("internal error in %s: %v", where, p))
		}
	}()
	do()
}

func (m *model) later(cmd tea.Cmd) { m.cmds = append(m.cmds, cmd) }

// start runs work in a slot. Its answer goes to use, or its error to the user.
func start[T any](m *model, slot *job.Slot, doing string, work job.Work[T], use func(T)) {
	m.later(job.Start(m.ctx, slot, doing, work, func(answer T, err error) {
		if err != nil {
			m.fail(err)
		} else {
			use(answer)
		}
	}))
}

// fail shows an error. If the files on the command line never reached the
// screen, it ends the explorer instead.
func (m *model) fail(err error) {
	m.notice, m.pending = theme.Text(err.Error(), theme.Error), nil
	switch {
	case m.scene != nil:
	case len(m.cfg.Files) > 0:
		m.fatal = err
		m.later(tea.Quit)
	default:
		m.pickFile()
	}
}

// say shows a remark until the next key.
func (m *model) say(text string) { m.notice = theme.Text(text, theme.Focus) }
