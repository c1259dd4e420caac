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

// Fit returns l clipped or padded to exactly width cells.
func (l Line) Fit(width int) Line { return l.Clip(width).Pad(width) }

// Wrap breaks l into lines of at most width cells, at spaces where it can.
// There is always at least one line, and no line is narrower than a character.
func (l Line) Wrap(width int) []Line {
	var lines []Line
	var row Line // a span for each character
	used, lastSpace := 0, -1
	for _, s := range l {
		for char, w := range Cells(s.Text) {
			if char == " " {
				lastSpace = len(row)
			}
			row, used = append(row, Span{char, s.Style}), used+w
			for used > width && len(row) > 1 {
				end, next := len(row)-1, len(row)-1
				if lastSpace > 0 {
					end, next = lastSpace, lastSpace+1
				}
				lines = append(lines, row[:end].joined())
				row, used, lastSpace = row[next:], row[next:].Width(), -1
			}
		}
	}
	if len(row) > 0 || lines == nil {
		lines = append(lines, row.joined())
	}
	return lines
}

// joined returns l with one span for each run of a style.
func (l Line) joined() Line {
	var out Line
	for _, s := range l {
		if n := len(out); n > 0 && out[n-1].Style == s.Style {
			out[n-1].Text += s.Text
		} else {
			out = append(out, s)
		}
	}
	return out
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
