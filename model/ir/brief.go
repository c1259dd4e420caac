package ir

import (
	"strconv"
	"strings"
)

// OperandText returns an operand of f in short form.
func (m *Module) OperandText(f *Func, o Operand) string {
	switch o.Kind {
	case LocalRef, Mention:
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
func (m *Module) Brief(f *Func, in *Instr) string {
	arg := func(i int) string { return m.OperandText(f, in.Args[i]) }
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
