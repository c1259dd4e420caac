// Package pane holds the parts of the screen that show a viewer: the list of
// steps, the tables, and the main pane with its graph, text and trace. Each is
// a type with its own state, update and view. A pane changes what others show
// only through the viewer.
//
// A Group lays the panes out, and sends keys and clicks to the right one. A new
// side pane is an ID and a line in Reset. A new view of the main pane is a
// scene.View and a case in mainPane.arrive.
package pane

import (
	"image"

	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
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
	view(focused bool) widget.Panel
}

// An ID is a pane's place in the order of the Tab key.
type ID int

// The panes. Those before Main are side panes.
const (
	Steps ID = iota
	Blocks
	Loops
	Constructs
	Problems
	Main
	paneCount
)

// String returns the pane's title.
func (id ID) String() string {
	return [paneCount]string{"Steps", "Blocks", "Loops", "Constructs", "Problems", "the main pane"}[id]
}

// Farthest is more rows than any pane has.
const Farthest = 1 << 30

// A Group is the panes of one viewer.
type Group struct {
	Enlarged bool // the focused pane has the whole area

	v        *viewer.Viewer
	screen   image.Point
	panes    [paneCount]pane
	main     *mainPane
	focus    ID
	lastSide ID // the side pane that is open when only one can be
}

// NewGroup makes the panes of a viewer, and has it tell them of changes.
func NewGroup(v *viewer.Viewer) *Group {
	g := &Group{v: v}
	g.Reset()
	v.Panes = g
	return g
}

// Reset gives every pane its first state, and the main pane the focus.
func (g *Group) Reset() {
	leave := func() { g.FocusOn(Main) }
	g.panes[Steps] = &stepsPane{v: g.v, leave: leave}
	for id := Blocks; id <= Problems; id++ {
		g.panes[id] = &tablePane{v: g.v, id: id, leave: leave}
	}
	if g.main != nil {
		g.Tracing().Cancel()
	}
	g.main = newMainPane(g.v)
	g.panes[Main] = g.main
	g.focus, g.lastSide = Main, Steps
}

// Arrive tells every pane of a new scene.
func (g *Group) Arrive() {
	for _, p := range g.panes {
		p.arrive()
	}
}

// Follow tells every pane that the selection has moved.
func (g *Group) Follow(from listing.Row) {
	for _, p := range g.panes {
		p.follow(from)
	}
}

// SelectProblem puts the focus on a row of the Problems pane.
func (g *Group) SelectProblem(i int) {
	g.focus, g.lastSide = Problems, Problems
	g.panes[Problems].(*tablePane).list.Cursor = i
	g.Move(0)
}

// Focus returns the pane that takes the keys.
func (g *Group) Focus() ID { return g.focus }

// FocusOn gives a pane the focus. Problems then selects the row under its cursor.
func (g *Group) FocusOn(id ID) {
	g.focus = id
	if id != Main {
		g.lastSide = id
	}
	switch id {
	case Steps:
		g.v.Subject = nil
	case Problems:
		g.Move(0)
	}
}

// CycleFocus goes to the next pane, or if dir is -1, the previous.
func (g *Group) CycleFocus(dir int) { g.FocusOn((g.focus + ID(dir) + paneCount) % paneCount) }

// Rows returns how many rows a pane could fill.
func (g *Group) Rows(id ID) int { return g.panes[id].rows() }

// Move moves the focused pane's cursor down, or up if rows is negative.
func (g *Group) Move(rows int) { g.panes[g.focus].move(rows) }

// Sideways goes right in the focused pane, or left if dir is -1.
func (g *Group) Sideways(dir int) { g.panes[g.focus].sideways(dir) }

// Enter opens what is under the focused pane's cursor.
func (g *Group) Enter() { g.panes[g.focus].enter() }

// Page goes a page down in the focused pane, or up if dir is -1.
func (g *Group) Page(dir int) {
	rows := dir * max(g.arrange().inside(g.focus).Dy()-2, 1)
	if g.focus == Main {
		g.main.scroll(image.Pt(0, rows))
	} else {
		g.Move(rows)
	}
}

// ScrollDown scrolls the main pane down, or up if dir is -1.
func (g *Group) ScrollDown(dir int) { g.main.scroll(image.Pt(0, 3*dir)) }

// ScrollRight scrolls the main pane right, or left if dir is -1.
func (g *Group) ScrollRight(dir int) { g.main.scroll(image.Pt(8*dir, 0)) }

// Tracing returns the slot in which the Trace view runs the program.
func (g *Group) Tracing() *job.Slot { return &g.main.trace.running }

// ShowsPath reports whether another view than Trace shows the path of a run.
func (g *Group) ShowsPath() bool { return !g.main.trace.shown && g.main.trace.isCurrent() }

// HidePath takes the path of a run off the graph.
func (g *Group) HidePath() { g.main.trace.of = scene.Pair{} }

// WholeView returns all the lines of the main pane, or nil if they are too many to copy.
func (g *Group) WholeView() []theme.Line { return g.main.allLines() }

// VisibleView returns the lines of the main pane that are on screen.
func (g *Group) VisibleView() []theme.Line { return g.panelOf(Main, g.arrange().main.Size()).Lines }
