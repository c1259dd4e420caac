package fission

import (
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/sem"
)

// mention names an instruction in a sentence, after "the" or a possessive.
func (t *attempt) mention(in *ir.Instr) string {
	switch {
	case in.Kind != ir.Plain:
		return "phi " + t.MarkedValue(in.Results[0])
	case in.Effect == ir.Load:
		return "load of " + phrase.Mark(t.cell(in))
	case in.Effect == ir.Store:
		return "store to " + phrase.Mark(t.cell(in))
	}
	return "instruction " + t.Quote(in)
}

// cell spells what a load or a store touches, as in buf.a[i + 1].
func (t *attempt) cell(in *ir.Instr) string {
	m := t.Module()
	root, paths := t.pathsTo(in.Args[0])
	composites, _ := m.Dialect.(ir.Composites)
	text := []byte(t.Text(root))
	for _, p := range paths {
		for _, step := range p.Step {
			if n, ok := t.Int(step); !ok || n != 0 || len(p.Indices) == 0 {
				text = append(text, "["+t.indexText(step, 2)+"]"...)
			}
		}
		held := p.Type
		for _, index := range p.Indices {
			n, known := t.Int(index)
			part := "[" + t.indexText(index, 2) + "]"
			if composites != nil && known && 0 <= n && n <= maxStart {
				held, part = composites.Member(m, held, int(n))
			} else if composites != nil {
				held, _ = composites.Member(m, held, 0)
			}
			text = append(text, part...)
		}
	}
	return string(text)
}

var signs = map[sem.Op]string{sem.Add: " + ", sem.Sub: " - ", sem.Mul: "*"}

// indexText spells an index with some levels of the arithmetic that gives it.
func (t *attempt) indexText(o ir.Operand, levels int) string {
	def := t.Def(o)
	op := t.intOp(def).Op
	switch {
	case levels > 0 && (op == sem.OpSignExtend || op == sem.OpZeroExtend) && def.Args[0] != o:
		return t.indexText(def.Args[0], levels-1)
	case levels == 0 || signs[op] == "":
		return t.Text(o)
	}
	side := func(o ir.Operand) string {
		text := t.indexText(o, levels-1)
		if inner := t.intOp(t.Def(o)).Op; levels > 1 && op != sem.Add && (inner == sem.Add || inner == sem.Sub) {
			return "(" + text + ")"
		}
		return text
	}
	return side(def.Args[0]) + signs[op] + side(def.Args[1])
}
