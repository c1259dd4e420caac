package theme

import (
	"slices"
	"strings"
)

// A Span is text in one style. The text may hold anything.
type Span struct {
	Text  string
	Style Style
}

// A Line is one row of styled text. No method changes its receiver.
type Line []Span

// Text returns a line of one span.
func Text(s string, style Style) Line { return Line{{s, style}} }

// Add returns l followed by some text.
func (l Line) Add(s string, style Style) Line { return append(slices.Clip(l), Span{s, style}) }

// Styled returns l all in one style.
func (l Line) Styled(style Style) Line {
	out := slices.Clone(l)
	for i := range out {
		out[i].Style = style
	}
	return out
}

// String returns l as inert text without styles.
func (l Line) String() string { return Output{}.Render(l) }

// Width returns how many cells l takes.
func (l Line) Width() int {
	width := 0
	for _, s := range l {
		width += Width(s.Text)
	}
	return width
}

// Cut returns the cells of l from one column up to another. Half of a wide
// character becomes a space.
func (l Line) Cut(from, to int) Line {
	var out Line
	x := 0
	for _, s := range l {
		var kept strings.Builder
		for char, w := range Cells(s.Text) {
			if x >= to {
				break
			}
			if x >= from && x+w <= to {
				kept.WriteString(char)
			} else {
				kept.WriteString(spaces(min(x+w, to) - max(x, from)))
			}
			x += w
		}
		if kept.Len() > 0 {
			out = append(out, Span{kept.String(), s.Style})
		}
	}
	return out
}

// Clip returns l if it fits in width cells, or else its start and an ellipsis.
func (l Line) Clip(width int) Line {
	if l.Width() <= width {
		return l
	}
	if width <= 0 {
		return nil
	}
	out, style := l.Cut(0, width-1), l[0].Style
	if len(out) > 0 {
		style = out[len(out)-1].Style
	}
	return out.Add("…", style)
}

// Pad returns l with spaces added to make it at least width cells.
func (l Line) Pad(width int) Line {
	if short := width - l.Width(); short > 0 {
		return l.Add(spaces(short), Plain)
	}
	return l
}

// Trimmed returns l without the spaces at its end.
func (l Line) Trimmed() Line { return l.Cut(0, Width(strings.TrimRight(l.String(), " "))) }

// Fit returns l clipped or padded to exactly width cells.
func (l Line) Fit(width int) Line { return l.Clip(width).Pad(width) }

// Wrap breaks l into lines of at most width cells, at spaces where it can.
// There is always at least one line, and no line is narrower than a character.
func (l Line) Wrap(width int) []Line {
	inert := make(Line, len(l))
	for i, s := range l {
		inert[i] = Span{Inert(s.Text), s.Style}
	}
	// Places are byte offsets into all the text, with the cells used up to them.
	type place struct{ at, cells int }
	var lines []Line
	var start, here, space place // space is just after the line's last one
	for _, s := range inert {
		for char, w := range Cells(s.Text) {
			last := here
			here = (place{here.at + len(char), here.cells + w})
			if char == " " && last.at > start.at {
				space = here
			}
			for here.cells-start.cells > width && last.at > start.at {
				end, next := last.at, last
				if space.at > start.at {
					end, next = space.at-1, space
				}
				lines, start = append(lines, inert.slice(start.at, end)), next
			}
		}
	}
	if here.at > start.at || lines == nil {
		lines = append(lines, inert.slice(start.at, here.at))
	}
	return lines
}

// slice returns the text from one byte offset up to another.
func (l Line) slice(from, to int) Line {
	var out Line
	for _, s := range l {
		if lo, hi := max(from, 0), min(to, len(s.Text)); lo < hi {
			out = append(out, Span{s.Text[lo:hi], s.Style})
		}
		from, to = from-len(s.Text), to-len(s.Text)
	}
	return out
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
