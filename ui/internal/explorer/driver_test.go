package explorer

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
)

// A driver stands in for Bubble Tea's loop. It runs commands only when told
// to, and lets no time pass by itself.
type driver struct {
	*model
	t        testing.TB
	queue    []tea.Cmd
	timers   []tea.Msg
	terminal bytes.Buffer
	quit     bool
}

func (d *driver) viewer() *viewer.Viewer    { return d.workspace.viewer }
func (d *driver) session() *session.Session { return d.workspace.session() }
func (d *driver) steps() *timeline.Timeline { return d.session().Steps() }

func openFiles(ctx context.Context, files []string) (*timeline.Timeline, error) {
	var inputs []load.Input
	for _, file := range files {
		in, err := load.ReadFile(file)
		if s, missing := samples.Find(strings.TrimPrefix(file, samples.Prefix)); missing == nil {
			in.Name = file
			in.Data, err = s.Data()
		}
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, in)
	}
	return load.Timeline(ctx, inputs, load.Options{})
}

func replay(files []string, calls []passes.Call, _ *triage.Result) string {
	return fmt.Sprint("replay ", files, calls)
}

// launch starts an explorer, but runs none of its commands.
func launch(t testing.TB, width, height int, list string, files ...string) *driver {
	t.Helper()
	calls, err := passes.Parse(list)
	if err != nil {
		t.Fatal(err)
	}
	d := &driver{t: t}
	d.model = newModel(t.Context(), Config{Files: files, Open: openFiles, Replay: replay, Passes: calls, Terminal: &d.terminal})
	d.console.Loop.Timer = func(_ time.Duration, msg tea.Msg) tea.Cmd {
		d.timers = append(d.timers, msg)
		return nil
	}
	t.Cleanup(func() { _ = os.RemoveAll(d.editor.folder.Path()) })
	d.queue = append(d.queue, d.Init())
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	return d
}

func explore(t testing.TB, width, height int, list string, files ...string) *driver {
	t.Helper()
	d := launch(t, width, height, list, files...)
	d.finish()
	return d
}

func caseFile(t testing.TB, name string) string { return peertest.Cases(t, name)[0] }

func tempFile(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (d *driver) send(msg tea.Msg) {
	switch msg := msg.(type) {
	case nil:
	case tea.BatchMsg:
		d.queue = append(d.queue, msg...)
	case tea.QuitMsg:
		d.quit = true
	default:
		_, cmd := d.Update(msg)
		d.queue = append(d.queue, cmd)
	}
}

// runOne runs the ith waiting command.
func (d *driver) runOne(i int) {
	cmd := d.queue[i]
	if d.queue = append(d.queue[:i], d.queue[i+1:]...); cmd != nil {
		d.send(cmd())
	}
}

func (d *driver) finish() {
	for len(d.queue) > 0 {
		d.runOne(0)
	}
}

// wait lets every timer run out.
func (d *driver) wait() {
	timers := d.timers
	d.timers = nil
	for _, msg := range timers {
		if _, ok := msg.(job.Done); ok {
			d.send(msg)
		}
	}
	d.finish()
}

func keyNamed(name string) tea.KeyMsg {
	for k := tea.KeyF20; k <= tea.KeyBackspace; k++ {
		if k != tea.KeyRunes && k.String() == name {
			return tea.KeyMsg{Type: k, Runes: []rune(name[:len(strings.Trim(name, "abcdefghijklmnopqrstuvwxyz+"))])}
		}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// press types keys, or runs of letters, waiting for each to take effect.
func (d *driver) press(names ...string) *driver {
	for _, name := range names {
		d.send(keyNamed(name))
		d.finish()
	}
	return d
}

func (d *driver) paste(text string) *driver {
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
	d.finish()
	return d
}

func (d *driver) clickAt(p image.Point) *driver {
	d.send(tea.MouseMsg{X: p.X, Y: p.Y, Action: tea.MouseActionPress, Button: tea.MouseButtonLeft})
	d.finish()
	return d
}

// words returns the details, unwrapped, and then the screen.
func (d *driver) words() string { return d.workspace.panes.Details().String() + "\n" + d.View() }

func (d *driver) sees(texts ...string) *driver {
	d.t.Helper()
	for _, text := range texts {
		if !strings.Contains(d.words(), text) {
			d.t.Fatalf("%q is not on screen:\n%s", text, d.View())
		}
	}
	return d
}

func (d *driver) misses(text string) *driver {
	d.t.Helper()
	if strings.Contains(d.View(), text) {
		d.t.Fatalf("%q is on screen:\n%s", text, d.View())
	}
	return d
}

// cellOf returns where some text first stands on screen.
func (d *driver) cellOf(text string) image.Point {
	d.t.Helper()
	for y, line := range strings.Split(d.View(), "\n") {
		if before, _, ok := strings.Cut(line, text); ok {
			return image.Pt(len([]rune(before)), y)
		}
	}
	d.t.Fatalf("%q is not on screen:\n%s", text, d.View())
	return image.Point{}
}

func (d *driver) selects(block string) *driver {
	d.t.Helper()
	if got := d.viewer().Side().Func.Label(d.viewer().At.Block); got != block {
		d.t.Fatalf("%s is selected, not %s:\n%s", got, block, d.View())
	}
	return d
}
