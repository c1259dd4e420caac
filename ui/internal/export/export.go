// Package export writes a function's graph for other tools to draw, with the
// labels that the terminal shows. Users' text never becomes markup.
package export

import (
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// colors are for a white page. Other styles have none.
var colors = map[theme.Style]string{
	theme.Dim:       "#8c959f",
	theme.Added:     "#1a7f37",
	theme.Removed:   "#cf222e",
	theme.Changed:   "#9a6700",
	theme.Warning:   "#9a6700",
	theme.Error:     "#cf222e",
	theme.TrueEdge:  "#1a7f37",
	theme.FalseEdge: "#9a6700",
	theme.Extent:    "#8250df",
	theme.BackEdge:  "#0969da",
	theme.Path:      "#8250df",
	theme.Keyword:   "#8250df",
	theme.Focus:     "#0969da",
	theme.Good:      "#1a7f37",

	theme.Group(1): "#0969da", theme.Group(2): "#bf3989", theme.Group(3): "#9a6700",
	theme.Group(4): "#1a7f37", theme.Group(5): "#1b7c83", theme.Group(6): "#cf222e",
}

func isFault(s theme.Style) bool { return s == theme.Error || s == theme.Warning }

// edgeStyle returns the style of e. One at fault keeps its own when it is pointed out.
func edgeStyle(e graph.Edge) theme.Style {
	if e.Pointed && !isFault(e.Style) {
		return theme.Path
	}
	return e.Style
}

// rows returns the inert text of a box, its heading first.
func rows(box *graph.Box) []string {
	text := []string{box.Title}
	if box.Badge != "" {
		text[0] += " (" + box.Badge + ")"
	}
	for _, line := range box.Lines {
		text = append(text, line.String())
	}
	return text
}
