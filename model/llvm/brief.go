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

func (*dialect) Brief(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	b := briefer{m, f, in, formOf(in)}
	switch op := b.op; {
	case in.Effect == ir.Debug || op.class == useListOp:
		return ""
	case op.class == declaration || op.class == unknownOp || op.class == constantDef || op.class == typeDef:
		return m.Dialect.Text(m, f, in)
	// The back end's notes on types.
	case op.name == "call" && strings.HasPrefix(callee(m, in.Args), "llvm.spv.assign."):
		return ""
	case op.name == "alloca":
		return b.variable()
	}
	text := b.expression()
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
	m  *ir.Module
	f  *ir.Func
	in *ir.Instr
	op *form
}

func (b briefer) arg(i int) string {
	if i >= len(b.in.Args) {
		return "?"
	}
	if o := b.in.Args[i]; o.Kind == ir.LabelRef {
		return "&&" + b.m.OperandText(b.f, o)
	}
	return b.m.OperandText(b.f, b.in.Args[i])
}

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

func (b briefer) expression() string {
	op := b.op
	name := strings.TrimSpace(op.name + " " + op.pred)
	switch {
	case name == "xor" && b.arg(1) == "true":
		return "!" + b.arg(0)
	case op.class == binaryOp || op.class == compareOp:
		return b.arg(0) + " " + cmp.Or(operators[name], op.pred) + " " + b.arg(1)
	case op.class == castOp:
		return name + " " + b.arg(0) + " to " + b.typ(op.typ)
	case op.class == callOp && defOf(b.m, b.in.Args[0]).name == "asm":
		return b.apply("asm", 1, 1+len(op.params))
	case op.class == callOp:
		return b.apply(strings.TrimPrefix(b.arg(0), "llvm."), 1, 1+len(op.params))
	}
	switch name {
	case "fneg":
		return "-" + b.arg(0)
	case "load":
		return b.qualifier() + "*" + b.arg(0)
	case "store":
		return b.qualifier() + "*" + b.arg(0) + " = " + b.arg(1)
	case "getelementptr":
		return b.elementPointer()
	case "select":
		return b.arg(0) + " ? " + b.arg(1) + " : " + b.arg(2)
	case "extractelement":
		return b.arg(0) + "[" + b.arg(1) + "]"
	case "insertelement":
		return b.arg(0) + " with [" + b.arg(2) + "] = " + b.arg(1)
	case "extractvalue":
		return b.arg(0) + b.fields()
	case "insertvalue":
		return b.arg(0) + " with " + b.fields() + " = " + b.arg(1)
	}
	return b.apply(name, 0, len(b.in.Args))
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
func (b briefer) elementPointer() string {
	var text strings.Builder
	text.WriteString("&" + b.arg(0))
	t := b.op.typ
	for i := 1; i < len(b.in.Args); i++ {
		switch {
		case i == 1 && len(b.in.Args) > 2 && b.arg(1) == "0":
		case i > 1 && t.is(structType):
			text.WriteString("." + b.arg(i))
		default:
			text.WriteString("[" + b.arg(i) + "]")
		}
		if i > 1 {
			t = t.elem(fieldIndex(b.m, b.in.Args[i]))
		}
	}
	return text.String()
}
