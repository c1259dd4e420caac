package pane

import (
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// mostCopied is how many cells are copied whole. Terminals drop a longer clipboard.
const mostCopied = 64 << 10

// A mainView is one of the things that the main pane can show.
type mainView interface {
	pane
	// allLines returns the whole view, or nil if it is not to be copied whole.
	allLines() []theme.Line
}

// A mainPane passes everything on to the view on screen.
type mainPane struct {
	mainView
	v     *viewer.Viewer
	graph *graphPane
	text  *textPane
	trace *tracePane
}

func newMainPane(v *viewer.Viewer) *mainPane {
	trace := newTracePane(v)
	return &mainPane{v: v, graph: &graphPane{v: v, trace: trace}, text: &textPane{v: v}, trace: trace}
}

func (p *mainPane) arrive() {
	old, view := p.mainView, p.v.Scene.View
	switch {
	case p.v.Side() == nil || p.v.Session.AtEpilogue() || view != scene.Graph && view != scene.Trace:
		p.mainView = p.text
	case view == scene.Trace:
		p.mainView = p.trace
	case p.v.Side().Map != nil:
		p.mainView = &overviewPane{v: p.v, boxes: p.graph}
	default:
		p.mainView = p.graph
	}
	p.trace.shown = p.mainView == p.trace
	p.mainView.arrive()
	if p.mainView != old {
		p.follow(p.v.At)
	}
}

// advice returns what the details should add for the view on screen.
func (p *mainPane) advice() theme.Line {
	if p.mainView == p.graph && p.v.Pinned && p.graph.isChangeUnseen() {
		return theme.Text("The change is out of sight; c goes there.", theme.Focus)
	}
	return nil
}
