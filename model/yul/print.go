package yul

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A printer writes instructions as Yul.
type printer struct {
	strings.Builder
	*nesting
	program *Program
	m       *ir.Module
	f       *ir.Func
	spell   ir.Speller // if not nil, it has the last word on values
}

func (p *Program) printer(m *ir.Module, f *ir.Func) *printer {
	return &printer{nesting: p.nestings.of(f), program: p, m: m, f: f}
}

// Nested reports whether in has no line of its own.
func (p *Program) Nested(f *ir.Func, in *ir.Instr) bool { return p.nestings.of(f).hides(in) }

// ValueText returns the expression that stands for v, or else its name.
func (p *Program) ValueText(m *ir.Module, f *ir.Func, v ir.Value) string {
	w := p.printer(m, f)
	w.operand(v.Operand())
	return w.String()
}

// Brief returns a statement, and nothing for a part of one.
func (p *Program) Brief(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	if p.Nested(f, in) {
		return ""
	}
	return p.Text(m, f, in)
}

// Text returns a statement, or the expression of a part of one. Control flow
// that Yul cannot spell has the short form of every language.
func (p *Program) Text(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	return p.Statement(m, f, in, nil)
}

// Shown returns the operands of in, unless it is part of an assignment to
// several variables or has no text.
func (p *Program) Shown(_ *ir.Module, f *ir.Func, in *ir.Instr) (operands []ir.Operand, lazy bool) {
	if n := p.nestings.of(f); in.Effect == ir.Store && (n.hides(in) || n.tuples[in.ID] != nil) {
		return nil, false
	}
	return in.Args, false
}

// IsVariable is false: Yul has no global variables.
func (*Program) IsVariable(*ir.Module, ir.Global) bool { return false }

// Expr returns the call or the variable that in is.
func (p *Program) Expr(m *ir.Module, f *ir.Func, in *ir.Instr, spell ir.Speller) ir.Expr {
	w := p.printer(m, f)
	w.spell = spell
	w.expression(in)
	return ir.Expr{Text: w.String()}
}

// Statement is Text with the values as spell has them.
func (p *Program) Statement(m *ir.Module, f *ir.Func, in *ir.Instr, spell ir.Speller) string {
	w := p.printer(m, f)
	w.spell = spell
	switch {
	case in.Kind == ir.Return:
		return "leave"
	case in.Op == nil:
		return m.Brief(f, in)
	case in.Op == End:
		return "stop()"
	case in.Kind == ir.Jump || f == nil:
		return in.Op.String()
	case in.Effect == ir.Variable:
		return "let " + f.Values[in.Results[0]].String()
	case in.Effect == ir.Store:
		w.assignment(in)
	case in.Op == Discard:
		w.WriteString("switch ")
		w.operand(in.Args[0])
	default:
		if len(in.Results) > 0 && !w.hides(in) {
			w.target(true, len(in.Results), func(i int) ir.Value { return in.Results[i] })
			w.WriteString(" := ")
		}
		w.expression(in)
	}
	return w.String()
}

// target writes the left side of an assignment.
func (w *printer) target(declares bool, n int, name func(int) ir.Value) {
	if declares {
		w.WriteString("let ")
	}
	w.list(n, func(i int) { w.WriteString(w.f.Values[name(i)].String()) })
}

func (w *printer) list(n int, item func(int)) {
	for i := range n {
		if i > 0 {
			w.WriteString(", ")
		}
		item(i)
	}
}

func (w *printer) assignment(in *ir.Instr) {
	op, _ := in.Op.(Store)
	if tuple := w.tuples[in.ID]; tuple != nil {
		w.target(op.declares, len(tuple)-1, func(i int) ir.Value { return ir.Value(tuple[i+1].Args[0].N) })
		w.WriteString(" := ")
		w.expression(tuple[0])
		return
	}
	w.target(op.declares, 1, func(int) ir.Value { return ir.Value(in.Args[0].N) })
	if l := LiteralOf(w.m, in.Args[1]); !op.bare || l == nil || !l.Value.IsZero() {
		w.WriteString(" := ")
		w.operand(in.Args[1])
	}
}

func (w *printer) operand(o ir.Operand) {
	v, local := o.Value()
	switch {
	case !local:
		w.WriteString(w.m.OperandText(w.f, o))
	case w.spell != nil:
		w.WriteString(w.spell(o).Text)
	case w.def(v) != nil:
		w.expression(w.def(v))
	case w.program.outdated[w.f.Values[v]]: // the bare name would mean the variable
		w.WriteString(w.f.Values[v].String() + "#0")
	default:
		w.WriteString(w.f.Values[v].String())
	}
}

func (w *printer) expression(in *ir.Instr) {
	args := in.Args
	fixed := len(in.Args) + 1
	fixedText := ""
	if in.Effect == ir.Load || in.Effect == ir.Call {
		w.operand(args[0])
		if in.Effect == ir.Load {
			return
		}
		args = args[1:]
	} else {
		w.WriteString(in.Op.String())
	}
	n := len(args)
	if b, ok := in.Op.(*Builtin); ok && b.HasFixed() {
		n++
		fixed = b.fixedAt - 1
		fixedText = b.fixedText
	}
	w.WriteByte('(')
	w.list(n, func(i int) {
		switch {
		case i == fixed:
			w.WriteString(fixedText)
		case i > fixed:
			w.operand(args[i-1])
		default:
			w.operand(args[i])
		}
	})
	w.WriteByte(')')
}
