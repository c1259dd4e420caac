// Package widget has the parts of a screen that know nothing of programs:
// frames, lists and dialogs. Each costs only what it shows.
package widget

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A Panel is one section of a frame.
type Panel struct {
	Title, Tag theme.Line // at the left and right of its upper edge
	Lines      []theme.Line
	Note, Foot theme.Line // at the left and right of the frame's lower edge, if it is the last panel
	Height     int        // without its edges
	Focused    bool
}

// Frame draws panels one above the other inside one border. Every line is
// exactly width cells.
func Frame(width int, panels ...Panel) []theme.Line {
	border := lipgloss.RoundedBorder()
	left, right := border.TopLeft, border.TopRight
	var lines []theme.Line
	style := theme.Dim
	for _, p := range panels {
		style = theme.Dim
		if p.Focused {
			style = theme.Focus
		}
		lines = append(lines, edge(left, right, p.Title, p.Tag, width, style))
		side := theme.Text(border.Left, style)
		for _, l := range Fill(p.Lines, max(width-2, 0), p.Height) {
			lines = append(lines, slices.Concat(side, l, side))
		}
		left, right = border.MiddleLeft, border.MiddleRight
	}
	last := panels[len(panels)-1]
	return append(lines, edge(border.BottomLeft, border.BottomRight, last.Note, last.Foot, width, style))
}

func edge(left, right string, title, tag theme.Line, width int, style theme.Style) theme.Line {
	room := max(width-2, 0)
	title = padded(title.Clip(room - 2))
	tag = padded(tag)
	if title.Width()+tag.Width() > room {
		tag = nil
	}
	rule := strings.Repeat(lipgloss.RoundedBorder().Top, max(room-title.Width()-tag.Width(), 0))
	return slices.Concat(theme.Text(left, style), title.Add(rule, style), tag.Add(right, style))
}

func padded(l theme.Line) theme.Line {
	if l.Width() == 0 {
		return nil
	}
	return slices.Concat(theme.Text(" ", theme.Plain), l.Add(" ", theme.Plain))
}

// Fill returns lines clipped and padded to exactly a width and a height.
func Fill(lines []theme.Line, width, height int) []theme.Line {
	out := make([]theme.Line, max(height, 0))
	copy(out, lines)
	for i := range out {
		out[i] = out[i].Fit(width)
	}
	return out
}

// Beside joins columns that are equally high, each of one width throughout.
func Beside(first []theme.Line, others ...[]theme.Line) []theme.Line {
	out := slices.Clone(first)
	for _, column := range others {
		for i := range out {
			out[i] = slices.Concat(out[i], column[i])
		}
	}
	return out
}

// Rule returns a vertical line, as a column for Beside.
func Rule(height int) []theme.Line {
	return slices.Repeat([]theme.Line{theme.Text(lipgloss.RoundedBorder().Left, theme.Dim)}, max(height, 0))
}

// Spread returns a line of some width with text at its left and a tag at its
// right. The text gives way first.
func Spread(text, tag theme.Line, width int) theme.Line {
	tag = tag.Clip(width)
	if tag.Width() == 0 {
		return text.Fit(width)
	}
	room := width - tag.Width()
	return slices.Concat(text.Clip(room-1).Pad(room), tag)
}

// Share divides total among some needs. Small needs are met in full, and the
// others get equal parts.
func Share(total int, needs []int) []int {
	parts := make([]int, len(needs))
	for given := true; given; {
		given = false
		for i, need := range needs {
			if total > 0 && parts[i] < need {
				parts[i]++
				total--
				given = true
			}
		}
	}
	return parts
}
