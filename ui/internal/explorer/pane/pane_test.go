package pane

import (
	"context"
	"image"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/console"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// settled returns the panes of a sample, once all their jobs are done.
func settled(t *testing.T, name string, view scene.View) (g *Group, finish func()) {
	t.Helper()
	c := &console.Console{Loop: job.NewLoop(t.Context()), OnFailure: func(err error) { t.Fatal(err) }}
	read := func(ctx context.Context, _ []string) (*timeline.Timeline, error) {
		sample, _ := samples.Find(name) // Data reports a wrong name
		data, err := sample.Data()
		if err != nil {
			return nil, err
		}
		return load.Timeline(ctx, []load.Input{{Name: name, Data: data}}, load.Options{})
	}
	s, err := session.Open(t.Context(), c, read, session.Request{Files: []string{name}})
	if err != nil {
		t.Fatal(err)
	}
	g = NewGroup(viewer.New(c, rules.Options{}))
	var run func(tea.Cmd)
	run = func(cmd tea.Cmd) {
		if cmd == nil {
			return
		}
		switch msg := cmd().(type) {
		case tea.BatchMsg:
			for _, cmd := range msg {
				run(cmd)
			}
		case job.Done:
			msg()
			finish()
		}
	}
	finish = func() {
		g.Settle(image.Pt(160, 50))
		run(c.Loop.Flush())
	}
	g.v.Show(s)
	g.v.SetView(view)
	finish()
	return g, finish
}

// A brokenPane panics when it is drawn.
type brokenPane struct{ pane }

func (brokenPane) view(bool) widget.Panel { panic("boom") }

func TestAPanicInAViewStaysInItsPane(t *testing.T) {
	g, _ := settled(t, "loop", scene.Graph)
	g.panes[Loops] = brokenPane{g.panes[Loops]}
	screen := theme.Output{}.Render(g.View()...)
	if !strings.Contains(screen, "internal error in Loops: boom") || !strings.Contains(screen, "┏ ") {
		t.Errorf("the screen is\n%s", screen)
	}
}

func TestTheTracesPathGrowsWithItsCursor(t *testing.T) {
	g, finish := settled(t, "two-level-break", scene.Trace)
	g.FocusOn(Main)
	g.Move(-Farthest)
	g.Move(2)
	finish()
	if edges := g.main.trace.path(g.v.Scene.Main()); len(edges) != 2 {
		t.Errorf("after two visits the path is %v:\n%s", edges, theme.Output{}.Render(g.View()...))
	}
}
