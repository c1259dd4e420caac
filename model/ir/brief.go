package ir

import (
	"strconv"
	"strings"
)

// A Nester is a Dialect whose language nests expressions, so that one line
// stands for several instructions. It nests nothing in a Draft.
type Nester interface {
	// Nested reports whether in has no line of its own. Any line that it is
	// part of comes next in its block.
	Nested(f *Func, in *Instr) bool
	// ValueText returns the expression that stands for v, or else its name.
	ValueText(m *Module, f *Func, v Value) string
}

// Nested reports whether listings leave in out, because another line says it.
func (m *Module) Nested(f *Func, in *Instr) bool {
	n, ok := m.Dialect.(Nester)
	return ok && n.Nested(f, in)
}

// OperandText returns an operand of f in short form.
func (m *Module) OperandText(f *Func, o Operand) string {
	switch o.Kind {
	case LocalRef, Mention:
		if n, ok := m.Dialect.(Nester); ok {
			return n.ValueText(m, f, Value(o.N))
		}
		return f.Values[o.N].String()
	case GlobalRef:
		return m.Dialect.GlobalText(m, Global(o.N))
	case LabelRef:
		return f.Label(BlockID(o.N))
	}
	return strconv.FormatUint(uint64(o.N), 10)
}

// Brief returns an instruction of f in a short form that reads alike in every
// language. The empty string means that short listings leave it out.
func (m *Module) Brief(f *Func, in *Instr) string { return m.BriefWith(f, in, m.Names(f)) }

// BriefWith is Brief, with the operands of a phi, a branch or a return as spell has them.
func (m *Module) BriefWith(f *Func, in *Instr, spell Speller) string {
	arg := func(i int) string { return spell(in.Args[i]).Text }
	to := func(i int) string { return f.Label(in.Targets[i]) }
	switch in.Kind {
	case Phi:
		return f.Values[in.Results[0]].String() + " = phi(" +
			list(len(in.Targets), func(i int) string { return to(i) + ": " + arg(i) }) + ")"
	case LoopMerge:
		return "loop: merge " + to(0) + ", continue " + to(1)
	case SelectionMerge:
		return "selection: merge " + to(0)
	case Jump:
		return "goto " + to(0)
	case Branch:
		return "if " + arg(0) + " goto " + to(0) + " else " + to(1)
	case Switch:
		return "switch " + arg(0) + " {" + list(len(in.Targets), func(i int) string {
			if i++; i < len(in.Targets) {
				return arg(i) + ": " + to(i)
			}
			return "default: " + to(0)
		}) + "}"
	case Return:
		return strings.TrimSpace("return " + list(len(in.Args), arg))
	case Unreachable:
		return "unreachable"
	}
	return m.Dialect.Brief(m, f, in)
}

func list(n int, item func(int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ", ")
}
