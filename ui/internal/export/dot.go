package export

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// dotText escapes text within quotes, where Graphviz also reads entities.
var dotText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `&`, `&amp;`).Replace

// A dotSource is a dialect that is read from DOT. It gives the attributes by
// which a picture of its programs reads back as the same program.
type dotSource interface {
	PictureAttrs(m *ir.Module, f *ir.Func, b *ir.Block) (node string, edges map[ir.BlockID]string)
}

// DOT writes d, a diagram of f, in the language of Graphviz.
func DOT(w io.Writer, m *ir.Module, f *ir.Func, d *graph.Diagram, clusters []*graph.Cluster) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "digraph \"%s\" {\n", dotText(theme.Inert(d.Name)))
	fmt.Fprintln(out, "  node [shape=box, fontname=monospace];\n  edge [fontname=monospace];")
	source, readsBack := m.Dialect.(dotSource)
	readsBack = readsBack && !slices.ContainsFunc(d.Boxes, func(b graph.Box) bool { return b.Elided })
	if readsBack {
		fmt.Fprintln(out, "  root=b0;")
	}
	edgeAttrs := make([]map[ir.BlockID]string, len(d.Boxes))
	for n := range d.Boxes {
		box := &d.Boxes[n]
		fmt.Fprintf(out, `  b%d [label="`, n)
		for _, row := range rows(box) {
			fmt.Fprint(out, dotText(row), `\l`)
		}
		fmt.Fprint(out, `"`, dotColor(box.Style))
		if box.Stub || box.Elided {
			fmt.Fprint(out, ", style=dashed")
		} else if readsBack {
			var nodeAttr string
			nodeAttr, edgeAttrs[n] = source.PictureAttrs(m, f, f.Block(box.Block))
			fmt.Fprint(out, ", ", nodeAttr)
		}
		fmt.Fprintln(out, "];")
	}
	for _, e := range d.Edges {
		fmt.Fprintf(out, `  b%d -> b%d [label="%s"%s`, e.From, e.To, dotText(e.Label()), dotColor(edgeStyle(e)))
		if e.Pointed {
			fmt.Fprint(out, ", penwidth=3")
		}
		if e.Elided {
			fmt.Fprint(out, ", style=dashed")
		}
		if attr, ok := edgeAttrs[e.From][d.Boxes[e.To].Block]; ok {
			fmt.Fprint(out, ", ", attr)
		}
		fmt.Fprintln(out, "];")
	}
	dotClusters(out, clusters, "  ")
	fmt.Fprintln(out, "}")
	return out.Flush()
}

// dotClusters comes last, so that the order in which blocks are first named stays the file's.
func dotClusters(out io.Writer, clusters []*graph.Cluster, indent string) {
	for _, c := range clusters {
		fmt.Fprintf(out, "%ssubgraph cluster_%d {\n", indent, c.ID)
		fmt.Fprintf(out, "%s  graph [label=\"%s\", labeljust=l, fontname=monospace, style=rounded%s];\n",
			indent, dotText(c.Title), dotColor(theme.Extent))
		for _, n := range c.Boxes {
			fmt.Fprintf(out, "%s  b%d;\n", indent, n)
		}
		dotClusters(out, c.Children, indent+"  ")
		fmt.Fprintf(out, "%s}\n", indent)
	}
}

func dotColor(s theme.Style) string {
	if color, ok := colors[s]; ok {
		return fmt.Sprintf(", color=%q, fontcolor=%[1]q", color)
	}
	return ""
}
