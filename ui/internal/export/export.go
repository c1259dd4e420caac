// Package export writes a function's graph for other tools to draw, with the
// labels that the terminal shows. Users' text never becomes markup.
package export

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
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
	theme.BackEdge:  "#0969da",
}

// part returns the boxes, by index, and the edges that show some blocks, or
// all if only is nil. So that no block seems to lack an exit, its other targets
// are kept as stubs.
func part(d *graph.Diagram, only []ir.BlockID) ([]*graph.Box, []graph.Edge) {
	wanted := map[*graph.Box]bool{}
	for _, b := range only {
		wanted[d.BoxOf(b)] = true
	}
	boxes := make([]*graph.Box, len(d.Boxes))
	for n := range boxes {
		if only == nil || wanted[&d.Boxes[n]] {
			boxes[n] = &d.Boxes[n]
		}
	}
	edges := slices.DeleteFunc(slices.Clone(d.Edges), func(e graph.Edge) bool { return boxes[e.From] == nil })
	for _, e := range edges {
		if to := &d.Boxes[e.To]; to.Stub {
			boxes[e.To] = to
		} else if boxes[e.To] == nil {
			boxes[e.To] = &graph.Box{Title: to.Title, Stub: true, Style: theme.Dim}
		}
	}
	return boxes, edges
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
