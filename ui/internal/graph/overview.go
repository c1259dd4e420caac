package graph

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// An Overview is a function with one row for each block, cut into columns like
// a newspaper. As in a disassembler, a block runs on into the next row, and
// every other edge is a rail on the left. All the edges that go one way to one
// block share a rail, and shorter rails lie further in.
//
//	╭─►head ↓ loop #1
//	│╭─test ↓
//	╰│─latch
//	 ╰►exit merge #1
type Overview struct {
	*Diagram
	order    []int // the boxes, by row
	rowOf    []int // by box
	rails    []rail
	runsOn   []bool // by box: it has an edge to the next row
	railless []bool // by edge: there is no lane for it
	lanes    int
	widest   int // of the titles
}

// A rail is the edges that go down to one row, or up to it.
type rail struct {
	to, lo, hi int // rows
	lane       int // counted from the names
	edges      []int
}

// Rails beyond this many lanes are left out, and their sources name the target.
const mostLanes = 10

// NewOverview returns the overview of the function of x, which has the given problems.
func NewOverview(m *ir.Module, x *flow.Facts, problems []rules.Problem, marks map[ir.BlockID]Mark) *Overview {
	l := Build(m, x, problems, Options{Detail: Names, Marks: marks})
	o := &Overview{Diagram: l.Diagram, order: l.grid.Order}
	o.rowOf = make([]int, len(o.order))
	o.runsOn = make([]bool, len(o.order))
	for row, n := range o.order {
		o.rowOf[n] = row
		o.widest = max(o.widest, theme.Width(o.Boxes[n].Title))
	}
	o.railless = make([]bool, len(o.Edges))
	o.addRails()
	for p := range errorsFirst(problems) {
		if len(p.Blocks) > 0 {
			o.BoxOf(p.Blocks[0]).blame(p)
		}
	}
	return o
}

func (o *Overview) addRails() {
	byEnd := make([]rail, 2*len(o.order))
	for e, edge := range o.Edges {
		from, to := o.rowOf[edge.From], o.rowOf[edge.To]
		if to == from+1 {
			o.runsOn[edge.From] = true
			continue
		}
		r := &byEnd[2*to]
		if to <= from {
			r = &byEnd[2*to+1]
		}
		if r.edges == nil {
			*r = rail{to: to, lo: to, hi: to}
		}
		r.lo, r.hi = min(r.lo, from), max(r.hi, from)
		r.edges = append(r.edges, e)
	}
	o.rails = slices.DeleteFunc(byEnd, func(r rail) bool { return r.edges == nil })
	slices.SortStableFunc(o.rails, func(a, b rail) int { return cmp.Compare(a.hi-a.lo, b.hi-b.lo) })
	// A lane's rails are no longer than the one being placed, so any that
	// overlaps it has an end among its rows.
	var ends [mostLanes][]int
	for i := range o.rails {
		r := &o.rails[i]
		for ; r.lane < mostLanes; r.lane++ {
			at, _ := slices.BinarySearch(ends[r.lane], r.lo)
			if at == len(ends[r.lane]) || ends[r.lane][at] > r.hi {
				ends[r.lane] = slices.Insert(ends[r.lane], at, r.lo, r.hi)
				break
			}
		}
		o.lanes = max(o.lanes, min(r.lane+1, mostLanes))
		for _, e := range r.edges {
			o.railless[e] = r.lane == mostLanes
		}
	}
}

// Len returns the number of rows, before they are cut into columns.
func (o *Overview) Len() int { return len(o.order) }

// RowOf returns the row of a block.
func (o *Overview) RowOf(b ir.BlockID) int {
	if n := o.node(b); n != noNode {
		return o.rowOf[n]
	}
	return 0
}

// BlockAt returns the block of the row nearest to some row.
func (o *Overview) BlockAt(row int) ir.BlockID {
	return o.Boxes[o.order[min(max(row, 0), o.Len()-1)]].Block
}

// A Page is the part of an overview that fills an area.
type Page struct{ First, Columns, Rows, ColumnWidth int }

// PageOf returns the page of some size that has a row.
func (o *Overview) PageOf(row int, size image.Point) Page {
	const shortestName, badges = 12, 26
	p := Page{Rows: max(size.Y, 1)}
	narrowest := o.lanes + min(o.widest, shortestName) + 4
	p.Columns = max(min((o.Len()+p.Rows-1)/p.Rows, size.X/narrowest), 1)
	p.Rows = min(p.Rows, (o.Len()+p.Columns-1)/p.Columns)
	p.ColumnWidth = max(min(size.X/p.Columns, o.lanes+o.widest+badges), 1)
	p.First = row - row%(p.Columns*p.Rows)
	return p
}

// Paint draws a page. The blocks that inSight picks get a bar, and the others
// that extent picks get a dot. Either may be nil.
func (o *Overview) Paint(p Page, selected ir.BlockID, inSight, extent func(ir.BlockID) bool) []theme.Line {
	lines, c := make([]theme.Line, p.Rows), new(canvas)
	for column := range p.Columns {
		top := p.First + column*p.Rows
		c.reset(image.Rect(0, top, p.ColumnWidth, top+p.Rows))
		for i := range o.rails {
			if r := &o.rails[i]; r.hi >= top && r.lo < top+p.Rows {
				o.paintRail(c, r, o.node(selected))
			}
		}
		for row := top; row < min(top+p.Rows, o.Len()); row++ {
			n := o.order[row]
			c.text(o.lanes+2, row, o.label(n, n == o.node(selected), p.ColumnWidth-o.lanes-3))
			if inSight != nil && inSight(o.Boxes[n].Block) {
				c.set(o.lanes+1, row, '▌', theme.Focus)
			} else if extent != nil && extent(o.Boxes[n].Block) {
				c.set(o.lanes+1, row, '•', theme.Extent)
			}
		}
		for i := range lines {
			lines[i] = append(lines[i], c.line(c.row(i))...)
		}
	}
	return lines
}

func (o *Overview) paintRail(c *canvas, r *rail, selected int) {
	x, style := o.lanes-1-r.lane, theme.Dim
	for _, e := range r.edges {
		switch edge := &o.Edges[e]; {
		case edge.Style == theme.Error:
			style = theme.Error
		case style == theme.Error:
		case edge.From == selected || edge.To == selected:
			style = theme.Path
		case edge.Style == theme.BackEdge && style == theme.Dim:
			style = theme.BackEdge
		}
	}
	join := func(row int) {
		if r.lane < mostLanes {
			c.wire(image.Pt(x, row), image.Pt(o.lanes, row), style, false)
		}
		if r.lo == r.hi {
			c.set(x, row, '○', style)
		}
	}
	if r.lane < mostLanes && r.lo < r.hi {
		c.wire(image.Pt(x, r.lo), image.Pt(x, r.hi), style, false)
	}
	for _, e := range r.edges {
		join(o.rowOf[o.Edges[e].From])
	}
	join(r.to)
	c.set(o.lanes, r.to, '►', style)
}

// label returns the text of a row. The badge shows where there is room.
func (o *Overview) label(n int, selected bool, width int) theme.Line {
	box := &o.Boxes[n]
	style := box.Style
	if selected {
		style = theme.Selected
	}
	line := theme.Text(box.Title, style).Clip(width - 2)
	if o.runsOn[n] {
		line = line.Add(" ↓", theme.Dim)
	}
	for e := range o.edgesFrom(n) {
		if o.railless[e] {
			line = line.Add(" → "+o.Boxes[o.Edges[e].To].Title, theme.Dim)
		}
	}
	lastRole := box.Badge[strings.LastIndex(box.Badge, ",")+1:]
	for _, badge := range []string{box.Badge, strings.TrimSpace(lastRole)} {
		if long := line.Add(" "+badge, theme.Keyword); long.Width() <= width {
			return long
		}
	}
	return line.Clip(width)
}
