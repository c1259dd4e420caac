package graph

import (
	"image"
	"unicode/utf8"

	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A canvas is the cells of one rectangle of the picture. It ignores whatever
// is drawn outside.
type canvas struct {
	area     image.Rectangle
	cells    []cell
	used     []int    // for each row, the cells from here on are blank. In a wide picture that is most of them
	clusters []string // characters of several runes
	scratch  []byte
}

type cell struct {
	char  rune // 0 if the cell has only wires; if negative, ^char indexes clusters
	style theme.Style
	arms  arms // the wires that leave it
	bold  arms // those of them that are pointed out
	joint bool // a wire ends here, so its arms are connected

	dashed bool // its wire is an elided edge
	shaded bool // it lies in the extent that is pointed out
}

// covered is the char of the right half of a wide character.
const covered = utf8.MaxRune + 1

// arms is a set of directions.
type arms uint8

const (
	up arms = 1 << iota
	down
	left
	right
)

// The glyph for each set of arms.
var (
	lightWires  = []rune(" │││─╯╮┤─╰╭├─┴┬┼")
	dashedWires = []rune(" ╎╎╎╌╯╮┤╌╰╭├╌┴┬┼")
	heavyWires  = []rune(" ┃┃┃━┛┓┤━┗┏├━┴┬┼")
)

// reset makes c a blank area.
func (c *canvas) reset(area image.Rectangle) {
	if area.Size() == c.area.Size() {
		for i := range c.used {
			clear(c.usedRow(i))
		}
	} else {
		c.cells = make([]cell, area.Dx()*area.Dy())
	}
	c.used = append(c.used[:0], make([]int, area.Dy())...)
	c.area, c.clusters = area, nil
}

// at returns a cell, or nil if it is outside.
func (c *canvas) at(x, y int) *cell {
	if !image.Pt(x, y).In(c.area) {
		return nil
	}
	row, column := y-c.area.Min.Y, x-c.area.Min.X
	c.used[row] = max(c.used[row], column+1)
	return &c.cells[row*c.area.Dx()+column]
}

// run returns the cells from one point to another, both included.
func run(from, to image.Point) image.Rectangle {
	r := image.Rectangle{from, to}.Canon()
	r.Max = r.Max.Add(image.Pt(1, 1))
	return r
}

// along visits the visible cells of a straight wire, with its arms in each.
func (c *canvas) along(from, to image.Point, visit func(*cell, arms)) {
	whole := run(from, to)
	back := up
	forth := down
	if from.Y == to.Y {
		back, forth = left, right
	}
	part := whole.Intersect(c.area)
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			a := back | forth
			if image.Pt(x, y) == whole.Min {
				a &^= back
			}
			if image.Pt(x+1, y+1) == whole.Max {
				a &^= forth
			}
			visit(c.at(x, y), a)
		}
	}
}

// wire draws a straight wire. Where two cross, the vertical one is unbroken.
func (c *canvas) wire(from, to image.Point, style theme.Style, dashed bool) {
	c.along(from, to, func(k *cell, a arms) {
		if k.arms == 0 || a == up|down || k.arms != up|down && k.style != theme.Error && a&(left|right) != 0 {
			k.style, k.dashed = style, dashed
		}
		k.arms |= a
		k.joint = k.joint || a != up|down && a != left|right
	})
}

// trace restyles the wires that join some corners.
func (c *canvas) trace(corners []image.Point, style theme.Style, bold bool) {
	for i, to := range corners[1:] {
		c.along(corners[i], to, func(k *cell, a arms) {
			if a&k.visible() != 0 {
				k.style = style
				if bold {
					k.bold |= a
				}
			}
		})
	}
}

func (k *cell) visible() arms {
	if !k.joint && k.arms&up != 0 {
		return up | down
	}
	return k.arms
}

// shade sets whether the cells of r are dotted where nothing else is drawn.
func (c *canvas) shade(r image.Rectangle, shaded bool) {
	r = r.Intersect(c.area)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			k := c.at(x, y)
			if k.char != 0 || k.arms != 0 {
				continue
			}
			*k = cell{}
			if shaded {
				*k = cell{shaded: true, style: theme.Extent}
			}
		}
	}
}

// fill sets every cell of r.
func (c *canvas) fill(r image.Rectangle, char rune, style theme.Style) {
	r = r.Intersect(c.area)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			c.set(x, y, char, style)
		}
	}
}

// set replaces a cell, and blanks what is left of a wide character under it.
func (c *canvas) set(x, y int, char rune, style theme.Style) {
	k := c.at(x, y)
	if k == nil {
		return
	}
	if k.char == covered {
		c.at(x-1, y).char = ' '
	} else if next := c.at(x+1, y); next != nil && next.char == covered {
		next.char = ' '
	}
	*k = cell{char: char, style: style}
}

// text writes a line. Half of a wide character is a space.
func (c *canvas) text(x, y int, line theme.Line) {
	if y < c.area.Min.Y || y >= c.area.Max.Y || x >= c.area.Max.X {
		return
	}
	for _, span := range line {
		for s, width := range theme.Cells(span.Text) {
			char, size := utf8.DecodeRuneInString(s)
			if size < len(s) {
				char = ^rune(len(c.clusters))
				c.clusters = append(c.clusters, s)
			}
			rest := rune(covered)
			if x < c.area.Min.X || x+width > c.area.Max.X {
				char, rest = ' ', ' '
			}
			for range width {
				c.set(x, y, char, span.Style)
				x, char = x+1, rest
			}
		}
	}
}

// line returns a row, with one span for each run of a style.
func (c *canvas) line(row []cell) theme.Line {
	line := make(theme.Line, 0, 8)
	text, style := c.scratch[:0], theme.Plain
	for i := range row {
		k := &row[i]
		if *k == (cell{}) && style == theme.Plain { // most cells
			text = append(text, ' ')
			continue
		}
		if k.style != style && len(text) > 0 {
			line = append(line, theme.Span{Text: string(text), Style: style})
			text = text[:0]
		}
		style = k.style
		switch {
		case k.shaded:
			text = append(text, "·"...)
		case k.char == 0 && k.arms == 0:
			text = append(text, ' ')
		case k.char == covered:
		case k.char < 0:
			text = append(text, c.clusters[^k.char]...)
		case k.char > 0:
			text = utf8.AppendRune(text, k.char)
		case k.dashed:
			text = utf8.AppendRune(text, dashedWires[k.visible()])
		case k.bold == k.visible():
			text = utf8.AppendRune(text, heavyWires[k.bold])
		default:
			text = utf8.AppendRune(text, lightWires[k.visible()])
		}
	}
	c.scratch = text
	return append(line, theme.Span{Text: string(text), Style: style})
}

// row returns the cells of the ith row.
func (c *canvas) row(i int) []cell { return c.cells[i*c.area.Dx() : (i+1)*c.area.Dx()] }

// usedRow is row without the cells at its end that nothing has touched.
func (c *canvas) usedRow(i int) []cell { return c.row(i)[:c.used[i]] }
