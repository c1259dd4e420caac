package pane

import (
	"image"

	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

const (
	narrowestSplit = 64 // a narrower screen shows only the focused pane
	roomForAll     = 20 // with fewer rows to share, not every side pane need be open
)

// A layout says where everything goes. The first and the last row of the
// screen are left to the header and the footer.
type layout struct {
	column  image.Rectangle // the frame of the side panes; may be empty
	frame   image.Rectangle // that of the main pane; may be empty
	main    image.Rectangle // its inside, which keeps a size even if it is hidden
	sides   [Main]image.Rectangle
	details []theme.Line
	rows    int // of the frames
}

func (l layout) inside(id ID) image.Rectangle {
	if id == Main {
		return l.main
	}
	return l.sides[id]
}

// paneAt returns the pane that has a cell inside it or in its upper edge.
func (l layout) paneAt(at image.Point) (ID, bool) {
	if at.In(l.frame) {
		return Main, true
	}
	for id, r := range l.sides {
		if at.In(l.column) && at.Y < r.Max.Y {
			return ID(id), true
		}
	}
	return 0, false
}

func (g *Group) arrange() layout {
	l := layout{details: fitDetails(g.Details(), g.screen)}
	l.rows = max(g.screen.Y-2-len(l.details), 0)
	whole := image.Rect(0, 1, g.screen.X, 1+l.rows)
	l.column, l.frame = whole, whole
	alone := g.Enlarged || g.screen.X < narrowestSplit
	switch {
	case !alone:
		l.column.Max.X = min(max(g.screen.X*27/100, 24), 40)
		l.frame.Min.X = l.column.Max.X
	case g.focus == Main:
		l.column = image.Rectangle{}
	}
	l.main = l.frame.Inset(1)
	if l.column == whole {
		l.frame = image.Rectangle{}
	}
	y := l.column.Min.Y
	for id, height := range g.sideHeights(l.rows - len(l.sides) - 1) {
		l.sides[id] = image.Rect(1, y+1, max(l.column.Max.X-1, 1), y+1+height)
		y += height + 1
	}
	return l
}

// sideHeights divides some rows among the side panes. If they are few, the pane
// that last had the focus takes all that it needs first.
func (g *Group) sideHeights(rows int) []int {
	needs := make([]int, Main)
	if g.v.Scene != nil && !g.Enlarged {
		for id := range needs {
			needs[id] = max(g.panes[id].rows(), rows/roomForAll)
		}
		// Room for the steps to open into, so that stepping seldom moves the others.
		needs[Steps] = max(needs[Steps], min(g.v.Session.Steps().Len()*2-1, rows))
	}
	reserved := 0
	if rows < roomForAll {
		reserved = min(max(needs[g.lastSide], 1), max(rows, 0))
		needs[g.lastSide] = 0
	}
	heights := widget.Share(rows-reserved, needs)
	heights[g.lastSide] += reserved
	spare := rows
	for _, h := range heights {
		spare -= h
	}
	spare = max(spare, 0)
	if reserved > 0 {
		heights[g.lastSide] += spare
	} else {
		heights[Steps] += spare / 2
		heights[Blocks] += spare - spare/2
	}
	return heights
}

// Settle fits every pane to a screen of some size, and asks for a new scene if
// the main pane has another width. Call it after every change.
func (g *Group) Settle(screen image.Point) {
	g.screen = screen
	l := g.arrange()
	g.v.SetRoom(l.main.Dx(), l.main.Dy()+len(l.details)-problemRows(screen))
	if g.v.Scene == nil {
		return
	}
	for id, p := range g.panes {
		p.settle(l.inside(ID(id)).Size())
	}
}

// Wheel scrolls the pane under the pointer.
func (g *Group) Wheel(at, by image.Point) {
	if id, ok := g.arrange().paneAt(at); ok {
		g.panes[id].scroll(by)
	}
}

// Click focuses the pane under the pointer, and passes the click on to it or
// to its tabs. It calls before first, if there is such a pane.
func (g *Group) Click(at image.Point, before func()) {
	l := g.arrange()
	id, ok := l.paneAt(at)
	if !ok {
		return
	}
	before()
	g.FocusOn(id)
	inside := l.inside(id)
	if at.In(inside) {
		g.panes[g.focus].click(at.Sub(inside.Min))
	} else if view, ok := tabAt(g.v.Scene, at.X-inside.Min.X); ok && id == Main && at.Y < inside.Min.Y {
		g.v.SetView(view)
	}
}
