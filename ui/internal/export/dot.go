package export

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// dotText escapes text within quotes, where Graphviz also reads entities.
var dotText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `&`, `&amp;`).Replace

// DOT writes d in the language of Graphviz: only some blocks, or all if only is nil.
func DOT(w io.Writer, d *graph.Diagram, only []ir.BlockID) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "digraph \"%s\" {\n", dotText(theme.Inert(d.Name)))
	fmt.Fprintln(out, "  node [shape=box, fontname=monospace];\n  edge [fontname=monospace];")
	boxes, edges := part(d, only)
	for n, box := range boxes {
		if box == nil {
			continue
		}
		fmt.Fprintf(out, `  b%d [label="`, n)
		for _, row := range rows(box) {
			fmt.Fprint(out, dotText(row), `\l`)
		}
		if fmt.Fprint(out, `"`, dotColor(box.Style)); box.Stub {
			fmt.Fprint(out, ", style=dashed")
		}
		fmt.Fprintln(out, "];")
	}
	for _, e := range edges {
		fmt.Fprintf(out, "  b%d -> b%d [label=\"%s\"%s];\n", e.From, e.To, dotText(e.Label()), dotColor(e.Style))
	}
	fmt.Fprintln(out, "}")
	return out.Flush()
}

func dotColor(s theme.Style) string {
	if color, ok := colors[s]; ok {
		return fmt.Sprintf(", color=%q, fontcolor=%[1]q", color)
	}
	return ""
}
