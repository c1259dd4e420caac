package shape

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

var (
	escapeID    = strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	escapeLabel = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", " ").Replace
)

// Write returns a digraph for each function. It reads back as the same blocks,
// edges and merges; code that passes added is then opaque too.
func (dotDialect) Write(m *ir.Module, form string) ([]byte, error) {
	if form != ".dot" {
		return nil, fmt.Errorf("a graph is written as .dot, not as %s", form)
	}
	var out bytes.Buffer
	for _, f := range m.Funcs {
		w := dotWriter{&out, m, f}
		fmt.Fprintf(&out, "digraph \"%s\" {\n  root=%s;\n  node [shape=box];\n", escapeID(f.Name), w.id(f.Entry()))
		for b := range f.Blocks() {
			w.node(b)
		}
		for b := range f.Blocks() {
			w.edges(b)
		}
		out.WriteString("}\n")
	}
	return out.Bytes(), nil
}

type dotWriter struct {
	out *bytes.Buffer
	m   *ir.Module
	f   *ir.Func
}

func (w dotWriter) id(b ir.BlockID) string { return `"` + escapeID(w.f.Label(b)) + `"` }

func (w dotWriter) node(b *ir.Block) {
	lines := []string{w.f.Label(b.ID)}
	for _, in := range b.Instrs {
		if in.Kind == ir.Phi || in.Kind == ir.Unreachable || in.Kind == ir.Plain && in.Op.String() != "choice" {
			lines = append(lines, w.m.Brief(w.f, in))
		}
	}
	if len(lines) == 1 || len(lines) == 2 && lines[1] == defaultAction(lines[0]) {
		fmt.Fprintf(w.out, "  %s;\n", w.id(b.ID))
		return
	}
	fmt.Fprintf(w.out, `  %s [label="`, w.id(b.ID))
	for _, line := range lines {
		w.out.WriteString(escapeLabel(line) + `\l`)
	}
	w.out.WriteString("\"];\n")
}

func (w dotWriter) edges(b *ir.Block) {
	for _, in := range b.Instrs {
		if in.Kind == ir.Phi {
			continue
		}
		for i, to := range in.Targets {
			fmt.Fprintf(w.out, "  %s -> %s%s;\n", w.id(b.ID), w.id(to), w.edgeAttrs(in, i))
		}
	}
}

func (w dotWriter) edgeAttrs(in *ir.Instr, i int) string {
	switch {
	case in.Kind.IsMerge():
		return [...]string{" [label=merge, style=dashed]", " [label=continue, style=dotted]"}[i]
	case in.Kind == ir.Branch:
		return [...]string{" [label=T]", " [label=F]"}[i]
	case in.Kind == ir.Switch && i == 0:
		return " [label=default]"
	case in.Kind == ir.Switch:
		return " [label=" + w.m.OperandText(w.f, in.Args[i]) + "]"
	}
	return ""
}
