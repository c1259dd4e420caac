package llvm

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// operators spells operations and predicates. The unsigned ones end in u.
var operators = map[string]string{
	"add": "+", "sub": "-", "mul": "*", "sdiv": "/", "udiv": "/u", "srem": "%", "urem": "%u",
	"fadd": "+", "fsub": "-", "fmul": "*", "fdiv": "/", "frem": "%",
	"shl": "<<", "ashr": ">>", "lshr": ">>u", "and": "&", "or": "|", "xor": "^",
	"icmp eq": "==", "icmp ne": "!=", "icmp slt": "<", "icmp sle": "<=", "icmp sgt": ">", "icmp sge": ">=",
	"icmp ult": "<u", "icmp ule": "<=u", "icmp ugt": ">u", "icmp uge": ">=u",
	"fcmp oeq": "==", "fcmp une": "!=", "fcmp olt": "<", "fcmp ole": "<=", "fcmp ogt": ">", "fcmp oge": ">=",
}

func (d *dialect) GlobalText(m *ir.Module, g ir.Global) string {
	const longest = 32
	def := m.Globals[g]
	switch f := formOf(def.Def); {
	case f.class != constantDef && f.class != typeDef:
		return globalName(def.Symbol)
	case f.name == intConst && f.typ.n == 1:
		return strconv.FormatBool(f.bits != 0)
	case f.name == floatConst:
		return floatText(math.Float64frombits(f.bits), f.typ.n)
	case f.name == zeroConst:
		return "zero"
	}
	p := printer{m: m, d: d, limit: 4 * longest}
	p.global(g)
	if text := fmt.Sprintf("%.*s", longest, p.out); len(text) < len(p.out) {
		return text + "…"
	}
	return string(p.out)
}

func floatText(x float64, bits uint64) string {
	text := strconv.FormatFloat(x, 'g', -1, int(min(max(bits/32*32, 32), 64)))
	if strings.Trim(text, "-0123456789") == "" {
		text += ".0"
	}
	return text
}

func (d *dialect) Brief(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	return d.Statement(m, f, in, m.Names(f))
}

func (*dialect) Expr(m *ir.Module, f *ir.Func, in *ir.Instr, spell ir.Speller) ir.Expr {
	return briefer{m, f, in, formOf(in), spell}.expression()
}

func (*dialect) Shown(m *ir.Module, _ *ir.Func, in *ir.Instr) (operands []ir.Operand, lazy bool) {
	switch op := formOf(in); {
	case in.Effect == ir.Debug, op.class == useListOp, op.class == unknownOp, op.name == "alloca", isTypeNote(m, in):
		return nil, false
	case op.class == callOp:
		return in.Args[:min(len(in.Args), 1+len(op.params))], false
	default:
		return in.Args, op.name == "select"
	}
}

// isTypeNote reports whether in is one of the SPIR-V back end's notes on types.
func isTypeNote(m *ir.Module, in *ir.Instr) bool {
	return formOf(in).name == "call" && strings.HasPrefix(callee(m, in.Args), "llvm.spv.assign.")
}

func (*dialect) Statement(m *ir.Module, f *ir.Func, in *ir.Instr, spell ir.Speller) string {
	b := briefer{m, f, in, formOf(in), spell}
	switch op := b.op; {
	case in.Effect == ir.Debug || op.class == useListOp:
		return ""
	case op.class == declaration || op.class == unknownOp || op.class == constantDef || op.class == typeDef:
		return m.Dialect.Text(m, f, in)
	case isTypeNote(m, in):
		return ""
	case op.name == "alloca":
		return b.variable()
	}
	text := b.expression().Text
	if len(in.Results) > 0 {
		text = f.Values[in.Results[0]].String() + " = " + text
	}
	if len(in.Targets) > 0 {
		labels := make([]string, len(in.Targets))
		for i, to := range in.Targets {
			labels[i] = f.Label(to)
		}
		text += " goto " + strings.Join(labels, " or ")
	}
	return text
}

// A briefer puts one instruction in short form.
type briefer struct {
	m     *ir.Module
	f     *ir.Func
	in    *ir.Instr
	op    *form
	spell ir.Speller
}

func (b briefer) operand(i int) ir.Expr {
	if i >= len(b.in.Args) {
		return ir.Expr{Text: "?"}
	}
	if o := b.in.Args[i]; o.Kind == ir.LabelRef {
		return ir.Expr{Text: "&&" + b.m.OperandText(b.f, o)}
	}
	return b.spell(b.in.Args[i])
}

func (b briefer) arg(i int) string { return b.operand(i).Text }

// apply writes name(args), with the Args from one index to another.
func (b briefer) apply(name string, from, to int) string {
	var args []string
	for i := from; i < min(to, len(b.in.Args)); i++ {
		args = append(args, b.arg(i))
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

func (b briefer) typ(t *typ) string { return b.m.Dialect.GlobalText(b.m, t.global()) }

func (b briefer) variable() string {
	text := "var " + b.f.Values[b.in.Results[0]].String() + ": " + b.typ(b.op.typ)
	if len(b.in.Args) > 0 && b.arg(0) != "1" {
		text += " × " + b.arg(0)
	}
	return text
}

func (b briefer) expression() ir.Expr {
	op := b.op
	name := strings.TrimSpace(op.name + " " + op.pred)
	switch {
	case name == "xor" && b.in.Args[1].Kind == ir.GlobalRef && b.arg(1) == "true":
		return b.operand(0).Not()
	case op.name == "icmp":
		return ir.Infix(b.operand(0), cmp.Or(operators[name], op.pred), b.operand(1)).Total()
	case op.class == binaryOp || op.class == compareOp:
		return ir.Infix(b.operand(0), cmp.Or(operators[name], op.pred), b.operand(1))
	case op.class == castOp:
		return ir.Expr{Text: name + " " + b.operand(0).Within(ir.Prefixed) + " to " + b.typ(op.typ), Level: ir.Loose}
	case op.class == callOp && defOf(b.m, b.in.Args[0]).name == "asm":
		return ir.Expr{Text: b.apply("asm", 1, 1+len(op.params))}
	case op.class == callOp:
		return ir.Expr{Text: b.apply(strings.TrimPrefix(b.operand(0).Base(), "llvm."), 1, 1+len(op.params))}
	}
	switch name {
	case "fneg":
		return ir.Prefix("-", b.operand(0))
	case "load":
		return b.access()
	case "store":
		return ir.Expr{Text: b.access().Text + " = " + b.arg(1), Level: ir.Loose}
	case "getelementptr":
		return b.elementPointer()
	case "select":
		return ir.Choice(b.operand(0), b.operand(1), b.operand(2))
	case "extractelement":
		return ir.Expr{Text: b.operand(0).Within(ir.Primary) + "[" + b.arg(1) + "]"}
	case "insertelement":
		return b.with("[" + b.arg(2) + "]")
	case "extractvalue":
		return ir.Expr{Text: b.operand(0).Within(ir.Primary) + b.fields()}
	case "insertvalue":
		return b.with(b.fields())
	}
	return ir.Expr{Text: b.apply(name, 0, len(b.in.Args))}
}

// with returns the first operand with the second in place of one part.
func (b briefer) with(part string) ir.Expr {
	text := b.operand(0).Within(ir.Prefixed) + " with " + part + " = " + b.operand(1).Within(ir.Logical)
	return ir.Expr{Text: text, Level: ir.Loose}
}

// access returns the memory that a load or a store touches.
func (b briefer) access() ir.Expr {
	place := b.operand(0).Deref()
	if q := b.qualifier(); q != "" {
		return ir.Expr{Text: q + place.Text, Level: ir.Loose}
	}
	return place
}

func (b briefer) qualifier() string {
	switch {
	case b.op.flags&atomic != 0:
		return "atomic "
	case b.op.flags&volatile != 0:
		return "volatile "
	}
	return ""
}

func (b briefer) fields() string {
	var text []byte
	for _, i := range b.op.indices {
		text = fmt.Appendf(text, ".%d", i)
	}
	return string(text)
}

// elementPointer writes &p[i].2, without the zero that only steps through p.
func (b briefer) elementPointer() ir.Expr {
	var text strings.Builder
	stepsThrough := len(b.in.Args) > 2 && b.in.Args[1].Kind == ir.GlobalRef && b.arg(1) == "0"
	if stepsThrough {
		text.WriteString(b.operand(0).Base())
	} else {
		text.WriteString(b.operand(0).Within(ir.Primary))
	}
	t := b.op.typ
	for i := 1; i < len(b.in.Args); i++ {
		switch {
		case i == 1 && stepsThrough:
		case i > 1 && t.is(structType):
			text.WriteString("." + b.arg(i))
		default:
			text.WriteString("[" + b.arg(i) + "]")
		}
		if i > 1 {
			t = t.elem(fieldIndex(b.m, b.in.Args[i]))
		}
	}
	return ir.AddressOf(text.String())
}
