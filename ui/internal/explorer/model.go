package explorer

import (
	"context"
	"fmt"
	"image"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/cfgstep/cfgstep/ui/internal/explorer/console"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A model routes Bubble Tea's messages, and puts the screen together.
type model struct {
	cfg   *Config
	size  image.Point
	fatal error // why the explorer ended before it showed anything

	console   *console.Console
	editor    *handEditor
	workspace *workspace
	keys      []binding
	spinning  bool // a timer is set for the spinner's next frame
}

func newModel(ctx context.Context, cfg Config) *model {
	m := &model{cfg: &cfg, keys: bindings()}
	m.console = &console.Console{Loop: job.NewLoop(ctx), OnFailure: m.failed}
	m.editor = &handEditor{console: m.console, read: cfg.Open, signalled: ctx}
	m.workspace = newWorkspace(m.cfg, m.console, m.editor)
	return m
}

func (m *model) Init() tea.Cmd {
	return m.handle(func() {
		cfg := m.cfg
		if len(cfg.Files) == 0 {
			pickFile(m.workspace)
			return
		}
		m.workspace.open(session.Request{
			Files: cfg.Files, Stdin: cfg.Stdin, Passes: cfg.Passes, Func: cfg.Func, Step: cfg.Step, Against: cfg.Against,
		})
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
			m.console.Loop.Queue(tea.EnableMouseCellMotion)
		case tick:
			m.spinning = false
		}
	})
}

// handle makes a change, brings everything else in line with it, and returns
// the commands that all this asked for.
func (m *model) handle(change func()) tea.Cmd {
	m.guard("the explorer", change)
	m.guard("the explorer", m.pressTypedAhead)
	m.guard("the explorer", m.settle)
	loop := m.console.Loop
	if doing, _ := m.workspace.status(); doing != "" && !m.spinning {
		m.spinning = true
		loop.Queue(loop.Timer(spinnerStyle.FPS, tick{}))
	}
	return loop.Flush()
}

// guard turns a panic, which is our bug, into a message.
func (m *model) guard(where string, do func()) {
	defer func() {
		if p := recover(); p != nil {
			m.console.Fail(fmt.Errorf("internal error in %s: %v", where, p))
		}
	}()
	do()
}

// failed leaves a screen that has nothing to show but an error.
func (m *model) failed(err error) {
	if m.workspace.viewer.Scene != nil {
		return
	}
	if len(m.cfg.Files) > 0 {
		m.fatal = err
	}
	m.workspace.quitOrPick()
}

// settle fits every part to the screen.
func (m *model) settle() {
	if m.console.Dialog != nil {
		m.console.Dialog.Settle(m.size)
	}
	m.workspace.panes.Settle(m.size)
}

func (m *model) View() string {
	lines := []theme.Line{nil}
	m.guard("the screen", func() { lines = m.screen() })
	return m.cfg.Output.Render(lines...)
}

// screen returns a line for each row, each exactly as wide as the screen.
func (m *model) screen() []theme.Line {
	w := m.workspace
	top := header(w.viewer, m.size.X)
	bottom := footer(w, m.keys, m.size.X)
	lines := slices.Concat([]theme.Line{top}, w.panes.View(), []theme.Line{bottom})
	lines = widget.Fill(lines, m.size.X, m.size.Y)
	if m.console.Dialog == nil {
		return lines
	}
	lines = m.console.Dialog.Over(lines, m.size)
	if len(lines) > 2 {
		lines[len(lines)-1] = bottom
	}
	return widget.Fill(lines, m.size.X, m.size.Y)
}
