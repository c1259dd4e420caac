package export

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/cfgstep/cfgstep/ui/internal/graph"
)

// By default Mermaid refuses a chart of more edges or characters than these.
// Only the page that draws it can raise them.
const (
	MermaidEdges = 500
	MermaidText  = 50_000
)

// Mermaid writes d as a Mermaid flowchart, and returns its length. It has no
// backquote, so it is safe inside a Markdown fence.
func Mermaid(w io.Writer, d *graph.Diagram, clusters []*graph.Cluster) (int, error) {
	out := new(bytes.Buffer)
	fmt.Fprintln(out, "flowchart TD")
	for n := range d.Boxes {
		box := &d.Boxes[n]
		text := rows(box)
		for i := range text {
			text[i] = mermaidText(text[i])
		}
		fmt.Fprintf(out, "  b%d[\"%s\"]\n", n, strings.Join(text, "<br>"))
		if color, ok := colors[box.Style]; ok && (box.Stub || box.Elided) {
			fmt.Fprintf(out, "  style b%d stroke:%s,stroke-dasharray:4\n", n, color)
		} else if ok {
			fmt.Fprintf(out, "  style b%d stroke:%s,stroke-width:2px\n", n, color)
		}
	}
	mermaidClusters(out, clusters, "  ")
	for i, e := range d.Edges {
		arrow, label := "-->", ""
		if e.Elided {
			arrow = "-.->"
		}
		if e.Label() != "" {
			label = `|"` + mermaidText(e.Label()) + `"|`
		}
		fmt.Fprintf(out, "  b%d %s%s b%d\n", e.From, arrow, label, e.To)
		if e.Pointed || isFault(e.Style) {
			fmt.Fprintf(out, "  linkStyle %d stroke:%s,stroke-width:2px\n", i, colors[edgeStyle(e)])
		}
	}
	return w.Write(out.Bytes())
}

func mermaidClusters(out io.Writer, clusters []*graph.Cluster, indent string) {
	for _, c := range clusters {
		fmt.Fprintf(out, "%ssubgraph c%d [\"%s\"]\n", indent, c.ID, mermaidText(c.Title))
		for _, n := range c.Boxes {
			fmt.Fprintf(out, "%s  b%d\n", indent, n)
		}
		mermaidClusters(out, c.Children, indent+"  ")
		fmt.Fprintf(out, "%send\n", indent)
	}
}

// mermaidText writes as entity codes whatever could mean something to Mermaid,
// or to the Markdown, HTML and mathematics that it reads in labels.
func mermaidText(s string) string {
	var out strings.Builder
	listMark := true // in the digits or sign that could start a Markdown list
	for _, r := range s {
		letter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r > 'ÿ'
		digit := '0' <= r && r <= '9'
		if letter || digit || !listMark && strings.ContainsRune(" ,.=+-()", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
		listMark = listMark && digit
	}
	return out.String()
}
