// Package graph draws a function's control-flow graph in text. Describe says
// what the boxes and edges are, Build also lays them out, and a Layout paints
// any part of itself. ASCII lines and colour are a matter of theme.Output.
package graph

import (
	"cmp"
	"image"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/graph/layout"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// Options say what the boxes hold.
type Options struct {
	Detail    Detail
	Native    bool // the language's own text in place of the short form
	HideDebug bool
	Width     int // of the pane, which bounds the width of boxes; 0 if there is none

	Folded map[ir.BlockID]bool // heads of constructs and loops; see FoldHead
	Marks  map[ir.BlockID]Mark
	Focus  *Focus // if set, Folded is ignored
	Roles  *Roles // of the function, if the caller has them

	// Notes, if they are OnGraph, stand in place of the code. Their regions
	// stand in place of Folded, unless there is a Focus.
	Notes timeline.Notes

	// Lines, if set, gives a block's text in place of its code, unless it
	// returns nil. A summary keeps the lines that start in a colour of their own.
	Lines func(ir.BlockID) []theme.Line
}

// Detail says how much of its code a box shows.
type Detail uint8

// The levels of detail.
const (
	Summary Detail = iota // the last few lines, clipped
	Full                  // every line, wrapped
	Names                 // none
)

// A Mark says how a block differs from another version of the function.
type Mark uint8

// The marks.
const (
	Unmarked Mark = iota
	Added
	Removed
	Changed
)

// A Layout is a diagram with a place for everything. It is immutable.
type Layout struct {
	*Diagram
	grid *layout.Grid
	code func(b ir.BlockID, rows int) []theme.Line
}

// In a pane, a function of more instructions has boxes of one width, so that
// only the code in sight is ever turned into text.
const lazyInstrs = 20_000

// Build lays out the function of x, which has the given problems.
func Build(m *ir.Module, x *flow.Facts, problems []rules.Problem, o Options) *Layout {
	d := describe(m, x, problems, &o, o.Width > 0 && x.Func.Instrs > lazyInstrs)
	g := &layout.Graph{Nodes: make([]image.Point, len(d.Boxes)), Edges: make([]layout.Edge, len(d.Edges))}
	g.Stretch = min(cmp.Or(o.Width, 52)-4, 48)
	if o.Detail == Names || o.Focus != nil {
		g.Stretch = 32
	}
	for n := range d.Boxes {
		g.Nodes[n] = d.Boxes[n].size(o.widestCode())
	}
	for i, e := range d.Edges {
		g.Edges[i] = layout.Edge{From: e.From, To: e.To, Label: e.width(), Weight: weight(e.Style)}
	}
	g.Arcs = make([]layout.Arc, 0, 4*len(d.Boxes))
	f := barriers{g, d, x}
	if o.Focus != nil {
		f.inFocus(o.Focus)
	} else {
		f.underConstructs()
		f.underLoops()
	}
	grid := layout.Arrange(g)
	if o.Focus != nil { // small enough to try both ways
		g.DropLanes = true
		if other := layout.Arrange(g); other.WireLength() < grid.WireLength() {
			grid = other
		}
	}
	return &Layout{d, grid, func(b ir.BlockID, rows int) []theme.Line {
		return o.lazyLines(m, x.Func, b, rows)
	}}
}

// size returns the room that b needs. Its width is rounded, so that most edits
// to its code move nothing else.
func (b *Box) size(widest int) image.Point {
	const step = 4
	if b.Elided {
		return image.Pt(theme.Width(b.Title)+textMargins, 1)
	}
	widest = max(widest, b.widest)
	code := 0
	if b.lazyRows > 0 {
		code = widest
	}
	for _, line := range b.Lines {
		code = max(code, line.Width()+textMargins)
	}
	title := theme.Width(b.Title) + textMargins
	if b.Badge != "" {
		title += theme.Width(b.Badge) + len(" - ")
	}
	return image.Pt(max(min((code+step-1)/step*step, widest), title), b.lazyRows+len(b.Lines)+2)
}

// width returns the cells that the label of e takes in a border.
func (e *Edge) width() int {
	width := max(theme.Width(e.Mark), 1)
	if e.Note != "" {
		width += theme.Width(e.Note) + 2
	}
	return width
}

// weight ranks the styles of the edges that share a wire.
func weight(s theme.Style) int {
	switch s {
	case theme.Error:
		return 3
	case theme.Warning:
		return 2
	case theme.Dim:
		return 0
	}
	return 1
}

// Size returns the width and height of the whole picture, which starts at 0, 0.
func (l *Layout) Size() image.Point { return l.grid.Size }

// Grid returns the places of the boxes and edges, by their indices. The caller must not change it.
func (l *Layout) Grid() *layout.Grid { return l.grid }

// Pointing returns l with some edges Pointed, for a picture that is not painted through a View.
func (l *Layout) Pointing(edges []rules.Edge) *Layout {
	d := *l.Diagram
	d.Edges = slices.Clone(d.Edges)
	edgeOf := d.edgeFinder()
	for _, pair := range edges {
		if e := edgeOf(d.node(pair.From), d.node(pair.To)); e != nil {
			e.Pointed = true
		}
	}
	return &Layout{&d, l.grid, l.code}
}

// Rect returns the box of b, or of the fold that holds it.
func (l *Layout) Rect(b ir.BlockID) (image.Rectangle, bool) {
	if n := l.node(b); n != noNode {
		return l.grid.Boxes[n], true
	}
	return image.Rectangle{}, false
}
