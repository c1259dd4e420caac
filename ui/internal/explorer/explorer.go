// Package explorer is the interactive screen. Its parts are layered, and each
// knows only those above it in this list:
//
//	console    the notice, the dialog and the loop, shared by all
//	session    a timeline with its cursor, edits and verdicts
//	viewer     a session on screen: the request, its scene and the selection
//	pane       the parts of the screen, each with its state, update and view
//	workspace  one of each, and the commands that load or write files
//	model      Bubble Tea's model, which routes messages to a workspace
//
// The last two are types of this package. All of it runs on Bubble Tea's loop;
// slow work is a job, whose answer comes back as a message.
package explorer

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/term"

	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/align"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
	"github.com/cfgstep/cfgstep/ui/internal/report"
	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// Config says what to open.
type Config struct {
	Files []string  // if there are none, the user picks
	Stdin io.Reader // what the file - is
	Open  session.Reader
	// Replay returns the command that shows a result again.
	Replay func(files []string, calls []passes.Call, r *triage.Result) string
	Report report.Options

	Passes     []passes.Call  // by default those of a sample
	Against    *align.Request // a second pipeline, if any
	Func, Step string
	Rules      rules.Options
	Watch      bool

	Terminal io.Writer
	Output   theme.Output
}

// leastThreads is one each for a review's three jobs, a scene's two and the
// loop. With fewer, a key would wait for Go to preempt a job, 10 ms at a time;
// the operating system runs a thread that has slept much sooner.
const leastThreads = 6

// Run shows the explorer until the user quits. It fails if cfg.Files cannot be opened.
func Run(ctx context.Context, cfg Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), leastThreads))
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
	m.editor.signalled = signalled
	go func() {
		awaitSignal(ctx, signals, m.editor.ownsInterrupt)
		stop()
		program.Quit()
	}()

	_, err := program.Run()
	cancel()
	save.Wait()
	return cmp.Or(m.editor.cleanUp(m.workspace), err, m.fatal)
}

// awaitSignal returns at a signal that ends the explorer, or at the end of ctx.
// Bubble Tea's own handler knows no SIGHUP, and drops SIGTERM while an editor is open.
func awaitSignal(ctx context.Context, signals <-chan os.Signal, isForEditor func() bool) {
	for {
		select {
		case <-ctx.Done():
			return
		case s := <-signals:
			if s != syscall.SIGINT || !isForEditor() {
				return
			}
		}
	}
}
