package graph

import (
	"image"
	"io"
	"runtime"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/graph/layout"
	"github.com/cfgstep/cfgstep/ui/internal/parallel"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A View is a part of the picture, and what stands out in it. Blocks and edges
// that the picture lacks are ignored.
type View struct {
	Area     image.Rectangle       // it may reach past the picture on any side
	Selected ir.BlockID            // has a heavy border; NoBlock for none
	Focus    func(ir.BlockID) bool // picks the blocks with double borders; may be nil
	Extent   func(ir.BlockID) bool // picks the blocks of a construct or loop, which stand on dots; may be nil
	Edges    []rules.Edge          // are drawn heavy
	Path     []ir.BlockID          // the edges between these are drawn heavy
}

// Paint returns a line as wide as v.Area for each of its rows. Targets of the
// selected block that lie outside are named at the border.
func (l *Layout) Paint(v View) []theme.Line {
	v.Area.Max = image.Pt(max(v.Area.Max.X, v.Area.Min.X), max(v.Area.Max.Y, v.Area.Min.Y))
	c := new(canvas)
	l.paint(c, v)
	lines := make([]theme.Line, v.Area.Dy())
	for i := range lines {
		lines[i] = c.line(c.row(i))
	}
	return lines
}

// bandCells is how many cells Write paints at a time, at least.
const bandCells = 1 << 16

// Write writes the whole picture, without trailing spaces.
func (l *Layout) Write(w io.Writer, out theme.Output) error {
	size := l.Size()
	rows := max(max(bandCells, 8*len(l.grid.Wires))/max(size.X, 1), 1) // each band looks at every wire
	bands := make([]band, min(runtime.GOMAXPROCS(0), 4))
	for y := 0; y < size.Y; {
		var work []func()
		for i := 0; i < len(bands) && y < size.Y; i, y = i+1, y+rows {
			area := image.Rect(0, y, size.X, min(y+rows, size.Y))
			work = append(work, func() { bands[i].render(l, area, out) })
		}
		parallel.Do(work...)
		for _, b := range bands[:len(work)] {
			if _, err := w.Write(b.text); err != nil {
				return err
			}
		}
	}
	return nil
}

// A band is some rows of the whole picture, as text.
type band struct {
	canvas
	text []byte
}

func (b *band) render(l *Layout, area image.Rectangle, out theme.Output) {
	l.paint(&b.canvas, View{Area: area, Selected: ir.NoBlock})
	b.text = b.text[:0]
	for i := range area.Dy() {
		row := b.usedRow(i)
		for len(row) > 0 && row[len(row)-1].char == 0 && row[len(row)-1].arms == 0 {
			row = row[:len(row)-1]
		}
		b.text = append(out.Append(b.text, b.line(row)), '\n')
	}
}

func (l *Layout) paint(c *canvas, v View) {
	c.reset(v.Area)
	for _, w := range l.grid.Wires {
		if max(w.From.Y, w.To.Y) >= v.Area.Min.Y && min(w.From.Y, w.To.Y) < v.Area.Max.Y {
			l.paintWire(c, w)
		}
	}
	selected := l.node(v.Selected)
	for e := range l.edgesFrom(selected) {
		l.trace(c, e, theme.Focus, false)
	}
	pairs := slices.Clip(v.Edges)
	for i := 1; i < len(v.Path); i++ {
		pairs = append(pairs, rules.Edge{From: v.Path[i-1], To: v.Path[i]})
	}
	for _, pair := range pairs {
		for e := range l.edgesFrom(l.node(pair.From)) {
			if l.Edges[e].To == l.node(pair.To) {
				l.trace(c, e, theme.Path, true)
			}
		}
	}
	if v.Extent != nil {
		l.paintExtent(c, v.Extent)
	}
	for _, n := range l.grid.Within(v.Area) {
		focused := v.Focus != nil && !l.Boxes[n].Stub && v.Focus(l.Boxes[n].Block)
		l.paintBox(c, n, l.frameOf(n, n == selected, focused))
	}
	if selected != noNode && l.grid.Boxes[selected].Overlaps(v.Area) {
		l.paintOffscreenTargets(c, selected)
	}
}

func (l *Layout) paintWire(c *canvas, w layout.Wire) {
	edge := &l.Edges[w.Edge]
	style := edge.Style
	if w.Shared && (style == theme.TrueEdge || style == theme.FalseEdge) {
		style = theme.Plain
	}
	c.wire(w.From, w.To, style, edge.Elided && !l.Boxes[edge.From].Elided)
	k := c.at(w.To.X, w.To.Y)
	if w.Arrow && k != nil {
		k.char = '▼'
		if w.From.X < w.To.X {
			k.char = '►'
		}
		k.style, k.joint = style, true
	}
	if w.Arrow && l.grid.Exits[w.Edge].Side == layout.AtArrow {
		c.text(w.To.X+2, w.To.Y, theme.Text(edge.Label(), style))
	}
}

// trace points an edge out. One at fault keeps its colour.
func (l *Layout) trace(c *canvas, e int, style theme.Style, bold bool) {
	if own := l.Edges[e].Style; own == theme.Error || own == theme.Warning {
		style = own
	}
	c.trace(l.grid.Route(e), style, bold)
}

// A frame is the look of a box's border.
type frame struct {
	glyphs       []rune // the corners in reading order, horizontal, vertical, exit
	style, title theme.Style
}

var (
	lightFrame  = []rune("┌┐└┘─│┬")
	heavyFrame  = []rune("┏┓┗┛━┃┯")
	doubleFrame = []rune("╔╗╚╝═║╤")
	dashedFrame = []rune("┌┐└┘╌╎┬")
)

func (l *Layout) frameOf(n int, selected, focused bool) frame {
	box := &l.Boxes[n]
	f, accent := frame{lightFrame, box.Style, box.Style}, theme.Plain
	switch {
	case selected:
		f.glyphs = heavyFrame
		f.title = theme.Selected
		accent = theme.Focus
	case focused:
		f.glyphs, accent = doubleFrame, theme.Path
	case box.Stub:
		f.glyphs = dashedFrame
	}
	if f.style == theme.Plain {
		f.style = accent
	}
	if f.title == theme.Plain {
		f.title = theme.Strong
	}
	return f
}

func (l *Layout) paintBox(c *canvas, n int, f frame) {
	box, r := &l.Boxes[n], l.grid.Boxes[n]
	if box.Elided {
		paintElided(c, box, r, f)
		return
	}
	x0, y0 := r.Min.X, r.Min.Y
	x1, y1 := r.Max.X-1, r.Max.Y-1
	c.fill(image.Rect(x0, y0, x1, y0+1), f.glyphs[4], f.style)
	c.fill(image.Rect(x0, y1, x1, y1+1), f.glyphs[4], f.style)
	c.fill(image.Rect(x0, y0, x0+1, y1), f.glyphs[5], f.style)
	c.fill(image.Rect(x1, y0, x1+1, y1), f.glyphs[5], f.style)
	for i, corner := range [...]image.Point{{x0, y0}, {x1, y0}, {x0, y1}, {x1, y1}} {
		c.set(corner.X, corner.Y, f.glyphs[i], f.style)
	}
	dimmed := func(line theme.Line) theme.Line {
		if box.Style == theme.Dim {
			return line.Styled(theme.Dim)
		}
		return line
	}
	c.text(x0+1, y0, theme.Text(" "+box.Title+" ", f.title))
	if box.Badge != "" {
		c.text(x1-theme.Width(box.Badge)-2, y0, dimmed(theme.Text(" "+box.Badge+" ", theme.Keyword)))
	}
	lines := box.Lines
	if box.lazyRows > 0 {
		lines = append(l.code(box.Block, box.lazyRows), lines...)
	}
	for y := max(y0+1, c.area.Min.Y); y < min(y0+1+len(lines), c.area.Max.Y); y++ {
		c.text(x0+2, y, dimmed(lines[y-y0-1].Clip(r.Dx()-textMargins)))
	}
	if c.area.Min.Y <= y1 && y1 < c.area.Max.Y {
		for e := range l.edgesFrom(n) {
			l.paintExit(c, e, y1, f)
		}
	}
}

func paintElided(c *canvas, box *Box, r image.Rectangle, f frame) {
	c.fill(r, ' ', f.style)
	c.set(r.Min.X, r.Min.Y, '(', f.style)
	c.set(r.Max.X-1, r.Min.Y, ')', f.style)
	c.text(r.Min.X+(r.Dx()-theme.Width(box.Title))/2-1, r.Min.Y, theme.Text(" "+box.Title+" ", f.title))
}

// paintExit writes the label of an edge into the border that it leaves by.
func (l *Layout) paintExit(c *canvas, e, y int, f frame) {
	edge, exit := &l.Edges[e], l.grid.Exits[e]
	if exit.X < c.area.Min.X-widestLabel || exit.X > c.area.Max.X+widestLabel {
		return
	}
	label := theme.Text(edge.Mark, edge.Style)
	if edge.Mark == "" || exit.Side == layout.AtArrow {
		label = theme.Text(string(f.glyphs[6]), f.style)
	}
	switch {
	case edge.Note == "" || exit.Side == layout.AtArrow:
	case exit.Side == layout.Leftward:
		label = append(theme.Text(" "+edge.Note+" ", edge.Style), label...)
	default:
		label = label.Add(" "+edge.Note+" ", edge.Style)
	}
	if exit.Side == layout.Leftward {
		exit.X -= label.Width() - 1
	}
	c.text(exit.X, y, label)
}
