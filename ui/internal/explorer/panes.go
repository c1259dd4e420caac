package explorer

import (
	"image"

	"github.com/cfgstep/cfgstep/ui/internal/explorer/outline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
)

// A pane is one part of the screen. It is used only once there is a scene.
type pane interface {
	// arrive is called when the scene has changed, with the selection carried over.
	arrive()
	// follow is called when the selection has moved.
	follow(from listing.Row)
	// settle is called after every change, with the size of the pane's inside.
	settle(size image.Point)

	move(rows int)
	sideways(dir int)
	enter()
	scroll(by image.Point)
	click(at image.Point)

	// rows returns how many rows the pane could fill.
	rows() int
	view() widget.Panel
}

// A paneID is a pane's place in the order of the Tab key.
type paneID int

const (
	stepsPane paneID = iota
	blocksPane
	loopsPane
	constructsPane
	problemsPane
	mainPane
	paneCount
)

var paneNames = [paneCount]string{"Steps", "Blocks", "Loops", "Constructs", "Problems", "the main pane"}

// farthest is more rows than any pane has.
const farthest = 1 << 30

func (m *model) resetPanes() {
	m.panes[stepsPane] = &stepList{m: m}
	for id := blocksPane; id <= problemsPane; id++ {
		m.panes[id] = &tableList{m: m, id: id}
	}
	m.views = &views{m: m, graph: &graphView{m: m}, text: &textView{m: m}, trace: &traceView{m: m, graph: graphView{m: m}}}
	m.panes[mainPane] = m.views
	m.focus, m.lastSide = mainPane, stepsPane
}

func (m *model) pane() pane { return m.panes[m.focus] }

// focusOn gives a pane the focus. A table then selects the row under its cursor.
func (m *model) focusOn(id paneID) {
	if m.focus = id; id != mainPane {
		m.lastSide = id
	}
	switch id {
	case stepsPane:
		m.subject = nil
	case problemsPane:
		m.pane().move(0)
	}
}

func (m *model) cycleFocus(dir int) { m.focusOn((m.focus + paneID(dir) + paneCount) % paneCount) }

func (m *model) page(dir int) {
	rows := dir * max(m.arrange().inside(m.focus).Dy()-2, 1)
	if m.focus == mainPane {
		m.pane().scroll(image.Pt(0, rows))
	} else {
		m.pane().move(rows)
	}
}

func (m *model) scrollDown(dir int)  { m.panes[mainPane].scroll(image.Pt(0, 3*dir)) }
func (m *model) scrollRight(dir int) { m.panes[mainPane].scroll(image.Pt(8*dir, 0)) }

// views is the main pane. It passes everything on to the view on screen.
type views struct {
	pane
	m     *model
	graph *graphView
	text  *textView
	trace *traceView
}

func (v *views) arrive() {
	old, s := v.pane, v.m.scene
	switch {
	case v.m.side() == nil || v.m.atEpilogue() || s.View == scene.Code || s.View == scene.Diff:
		v.pane = v.text
	case s.View == scene.Trace:
		v.pane = v.trace
	default:
		v.pane = v.graph
	}
	if v.pane.arrive(); v.pane != old {
		v.follow(v.m.at)
	}
}

func (m *model) atEpilogue() bool { return m.tree.Nodes[m.node].Kind == outline.Epilogue }

func (m *model) setView(v scene.View) {
	m.want.View = v
	m.redraw()
}

func (m *model) cycleView(dir int) {
	m.setView((m.want.View + scene.Views + scene.View(dir)) % scene.Views)
}

func (m *model) flip() {
	if !m.scene.Paired() {
		m.say("There is no earlier version of this function to show.")
		return
	}
	m.want.Flip = !m.want.Flip
	m.redraw()
}

func (m *model) toggleNative() {
	m.want.Native = !m.want.Native
	m.redraw()
}

func (m *model) togglePseudo() {
	m.want.Pseudo = !m.want.Pseudo || m.want.View != scene.Code
	m.setView(scene.Code)
}

func (m *model) toggleDebug() {
	if m.want.Debug = !m.want.Debug; m.want.Debug {
		m.say("Debug information and names are shown, and count as changes.")
	} else {
		m.say("Debug information is hidden.")
	}
	m.redraw()
}
