package export

import (
	"cmp"
	"fmt"
	"html"
	"image"
	"strings"

	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/graph/layout"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A drawing has the terminal's layout, with cells of this size. Text is
// stretched to its cells, so it fits its box in whatever font the reader has.
const (
	cellWidth  = 10
	cellHeight = 20
	fontSize   = 16.6
	baseline   = 15
)

const (
	ink   = "#1f2328"
	wire  = "#59636e"
	paper = "#ffffff"
)

// tints are the grounds of titles and of changed text.
var tints = map[theme.Style]string{
	theme.Added: "#dafbe1", theme.Removed: "#ffebe9", theme.Changed: "#fff3bf",
	theme.AddedWord: "#aceebb", theme.RemovedWord: "#ffcecb",
	theme.Error: "#ffebe9", theme.Warning: "#fff3bf", theme.Path: "#f1e5ff",
}

// A Drawing is a graph or some lines of text, ready to be written as SVG.
type Drawing struct {
	Size image.Point // in cells
	body []byte
}

// SVG returns the drawing as an element, at the top of a frame that is at least its size.
func (d *Drawing) SVG(frame image.Point, label string) string {
	const margin = cellWidth
	return fmt.Sprintf(`<svg role="img" aria-label="%s" viewBox="%d %d %d %d" preserveAspectRatio="xMidYMin" `+
		`font-size="%g">%s</svg>`,
		html.EscapeString(theme.Inert(label)), -margin-(frame.X-d.Size.X)*cellWidth/2, -margin,
		frame.X*cellWidth+2*margin, frame.Y*cellHeight+2*margin, fontSize, d.body)
}

// DrawText draws lines one under another.
func DrawText(lines []theme.Line) *Drawing {
	d := &Drawing{Size: image.Pt(0, len(lines))}
	for y, line := range lines {
		d.text(image.Pt(0, y), line.Trimmed())
		d.Size.X = max(d.Size.X, line.Trimmed().Width())
	}
	return d
}

// DrawGraph draws a layout. The boxes that inFocus picks have a heavy border.
func DrawGraph(l *graph.Layout, inFocus func(*graph.Box) bool) *Drawing {
	d, grid := &Drawing{Size: l.Size()}, l.Grid()
	for _, onTop := range []bool{false, true} {
		for i, e := range l.Edges {
			if (e.Pointed || isFault(e.Style)) == onTop {
				d.edge(e, grid.Route(i), grid.Boxes[e.To])
			}
		}
	}
	for n := range l.Boxes {
		d.box(&l.Boxes[n], grid.Boxes[n], inFocus(&l.Boxes[n]))
	}
	for i, e := range l.Edges {
		if !l.Boxes[e.From].Elided {
			d.label(e, grid.Route(i), grid.Exits[i].Side)
		}
	}
	return d
}

func (d *Drawing) printf(format string, args ...any) { d.body = fmt.Appendf(d.body, format, args...) }

func corner(cell image.Point) image.Point { return image.Pt(cell.X*cellWidth, cell.Y*cellHeight) }

func centre(cell image.Point) image.Point {
	return corner(cell).Add(image.Pt(cellWidth/2, cellHeight/2))
}

// text draws a line from a cell on, with a tint under what has changed.
func (d *Drawing) text(cell image.Point, line theme.Line) {
	for _, span := range line {
		if tint, ok := tints[span.Style]; ok {
			d.ground(cell, theme.Width(span.Text), tint)
		}
		d.span(cell, span.Text, colors[span.Style], span.Style == theme.Title || span.Style == theme.Strong)
		cell.X += theme.Width(span.Text)
	}
}

func (d *Drawing) ground(cell image.Point, cells int, color string) {
	at := corner(cell)
	d.printf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, at.X, at.Y+1, cells*cellWidth, cellHeight-2, color)
}

func (d *Drawing) span(cell image.Point, text, color string, bold bool) {
	if strings.TrimSpace(text) == "" {
		return
	}
	at, weight := corner(cell), ""
	if bold {
		weight = ` font-weight="bold"`
	}
	d.printf(`<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`,
		at.X, at.Y+baseline, theme.Width(text)*cellWidth, cmp.Or(color, ink), weight, html.EscapeString(theme.Inert(text)))
}

// box draws a block with its title in a band, where the terminal has its top border.
func (d *Drawing) box(box *graph.Box, cells image.Rectangle, inFocus bool) {
	style, thickness, dashes := box.Style, 1.2, "none"
	if inFocus {
		style, thickness = cmp.Or(style, theme.Path), 3
	}
	if box.Stub || box.Elided {
		dashes = "5 4"
	}
	at := corner(cells.Min).Add(image.Pt(cellWidth/2, 0))
	width, height := (cells.Dx()-1)*cellWidth, max(cells.Dy()*cellHeight-cellHeight/2, cellHeight)
	rect := func(height int, paint string) {
		d.printf(`<rect x="%d" y="%d" width="%d" height="%d" rx="5" %s/>`, at.X, at.Y, width, height, paint)
	}
	rect(height, fmt.Sprintf("fill=%q", paper))
	rect(cellHeight, fmt.Sprintf("fill=%q", cmp.Or(tints[style], "#eef1f4")))
	d.span(cells.Min.Add(image.Pt(2, 0)), box.Title, colors[box.Style], true)
	d.span(image.Pt(cells.Max.X-2-theme.Width(box.Badge), cells.Min.Y), box.Badge, colors[theme.Keyword], false)
	for i, line := range box.Lines {
		d.text(cells.Min.Add(image.Pt(2, i+1)), line.Clip(cells.Dx()-4))
	}
	rect(height, fmt.Sprintf(`fill="none" stroke=%q stroke-width="%g" stroke-dasharray=%q`,
		cmp.Or(colors[style], wire), thickness, dashes))
}

// wireColor leaves true and false to their labels, since on a slide green and amber mean a change.
func wireColor(e graph.Edge) string {
	if !e.Pointed && (e.Style == theme.TrueEdge || e.Style == theme.FalseEdge) {
		return wire
	}
	return cmp.Or(colors[edgeStyle(e)], wire)
}

// edge draws a route with round corners, and an arrowhead that touches the target.
func (d *Drawing) edge(e graph.Edge, route []image.Point, target image.Rectangle) {
	const head, radius = 10, 8
	last := route[len(route)-1]
	tip, along := image.Pt(centre(last).X, corner(target.Min).Y), image.Pt(0, 1)
	if last.Y >= target.Min.Y {
		tip, along = image.Pt(centre(target.Min).X, centre(last).Y), image.Pt(1, 0)
	}
	base := tip.Sub(along.Mul(head))
	var points []image.Point
	for _, cell := range route {
		points = append(points, centre(cell))
	}
	points = append(points, base)
	d.printf(`<path d="M%d %d`, points[0].X, points[0].Y)
	for i := 1; i < len(points)-1; i++ {
		from, to := towards(points[i], points[i-1], radius), towards(points[i], points[i+1], radius)
		d.printf("L%d %dQ%d %d %d %d", from.X, from.Y, points[i].X, points[i].Y, to.X, to.Y)
	}
	thickness, dashes := 1.6, "none"
	if e.Pointed {
		thickness = 4
	}
	if e.Elided {
		dashes = "5 4"
	}
	d.printf(`L%d %d" fill="none" stroke=%q stroke-width="%g" stroke-dasharray=%q/>`,
		base.X, base.Y, wireColor(e), thickness, dashes)
	across := image.Pt(along.Y, along.X).Mul(head/2 + int(thickness)/2)
	left, right := base.Add(across), base.Sub(across)
	d.printf(`<path d="M%d %dL%d %dL%d %dz" fill=%q/>`, tip.X, tip.Y, left.X, left.Y, right.X, right.Y, wireColor(e))
}

// towards returns the point at a distance from p on the level or upright line to q, but at most halfway.
func towards(p, q image.Point, distance int) image.Point {
	clamp := func(n int) int { return max(-distance, min(n/2, distance)) }
	return p.Add(image.Pt(clamp(q.X-p.X), clamp(q.Y-p.Y)))
}

// label writes the text of an edge where the layout has kept room for it.
func (d *Drawing) label(e graph.Edge, route []image.Point, side layout.Side) {
	text, cell := e.Label(), route[0]
	switch {
	case text == "":
		return
	case side == layout.AtArrow:
		cell = route[len(route)-1].Add(image.Pt(2, 0))
	case side == layout.Leftward:
		text = strings.TrimSpace(e.Note + " " + e.Mark)
		cell.X -= theme.Width(text) - 1
		if e.Mark == "" {
			cell.X -= 2
		}
	case e.Mark == "":
		cell.X += 2
	}
	d.ground(cell, theme.Width(text), paper)
	d.span(cell, text, wireColor(e), false)
}
