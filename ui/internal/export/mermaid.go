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

// Mermaid writes d as a Mermaid flowchart: only some blocks, or all if only is
// nil. It has no backquote, so it is safe inside a Markdown fence.
func Mermaid(w io.Writer, d *graph.Diagram, only []ir.BlockID) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "flowchart TD")
	boxes, edges := part(d, only)
	for n, box := range boxes {
		if box == nil {
			continue
		}
		text := rows(box)
		for i := range text {
			text[i] = mermaidText(text[i])
		}
		fmt.Fprintf(out, "  b%d[\"%s\"]\n", n, strings.Join(text, "<br>"))
		if color, ok := colors[box.Style]; ok && box.Stub {
			fmt.Fprintf(out, "  style b%d stroke:%s,stroke-dasharray:4\n", n, color)
		} else if ok {
			fmt.Fprintf(out, "  style b%d stroke:%s,stroke-width:2px\n", n, color)
		}
	}
	for i, e := range edges {
		label := ""
		if e.Label() != "" {
			label = `|"` + mermaidText(e.Label()) + `"|`
		}
		fmt.Fprintf(out, "  b%d -->%s b%d\n", e.From, label, e.To)
		if e.Style == theme.Error || e.Style == theme.Warning {
			fmt.Fprintf(out, "  linkStyle %d stroke:%s,stroke-width:2px\n", i, colors[e.Style])
		}
	}
	return out.Flush()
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
