package generate

import (
	"bytes"
	"fmt"
)

// A printer collects lines.
type printer struct{ bytes.Buffer }

func (p *printer) line(format string, args ...any) {
	fmt.Fprintf(p, format, args...)
	p.WriteByte('\n')
}

func printDOT(program *program) []byte {
	var p printer
	p.line("digraph f {\n  b0")
	for _, b := range program.main.blocks {
		for i, s := range b.succs {
			label := ""
			if i < len(b.cases) {
				label = fmt.Sprintf(" [label=%d]", b.cases[i])
			} else if len(b.cases) > 0 {
				label = " [label=default]"
			}
			p.line("  b%d -> b%d%s", b.index, s.index, label)
		}
	}
	p.line("}")
	return p.Bytes()
}
