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
