package spirv

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A summary writes one instruction of f in short form.
type summary struct {
	m     *ir.Module
	f     *ir.Func
	in    *ir.Instr
	spell ir.Speller
}

func (d *dialect) Brief(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	return d.Statement(m, f, in, m.Names(f))
}

func (d *dialect) Statement(m *ir.Module, f *ir.Func, in *ir.Instr, spell ir.Speller) string {
	if code := opcodeOf(in); in.Effect == ir.Debug || code == opNop || code == opFunctionEnd {
		return ""
	}
	s, result := summary{m, f, in, spell}, resultOf(m, f, in)
	switch {
	case opcodeOf(in) == opStore && len(in.Args) >= 2:
		return s.operand(0).Deref().Text + " = " + s.arg(1)
	case result == nil:
		return s.expression(ir.NoGlobal).Text
	case opcodeOf(in) == opVariable:
		_, pointee := pointerOf(m, result.Type)
		text := "var " + result.String() + ": " + typeText(m, cmp.Or(pointee, result.Type), briefDepth)
		if len(in.Args) > 1 {
			text += " = " + s.arg(1)
		}
		return text
	case opcodeOf(in) == opFunctionParameter:
		return "param " + result.String() + ": " + typeText(m, result.Type, briefDepth)
	case d.Type(m, result.Type).Class == ir.VoidType && opcodeOf(in) != opFunction:
		return s.expression(result.Type).Text
	}
	return result.String() + " = " + s.expression(result.Type).Text
}

func (*dialect) Expr(m *ir.Module, f *ir.Func, in *ir.Instr, spell ir.Speller) ir.Expr {
	return summary{m, f, in, spell}.expression(f.Values[in.Results[0]].Type)
}

func (*dialect) Shown(m *ir.Module, f *ir.Func, in *ir.Instr) (operands []ir.Operand, lazy bool) {
	s, code := summary{m: m, f: f, in: in}, opcodeOf(in)
	switch {
	case in.Effect == ir.Debug, infoOf(in).class == classUnknown, infoOf(in).class == classAnnotation:
		return nil, false
	case s.isSwizzle():
		return in.Args[:1], false
	}
	return in.Args, code == opSelect || code == opLogicalAnd || code == opLogicalOr
}

func (s summary) operand(i int) ir.Expr { return s.spell(s.in.Args[i]) }

func (s summary) arg(i int) string { return s.operand(i).Text }

// expression returns what the instruction computes, which has type t.
func (s summary) expression(t ir.Global) ir.Expr {
	op, args := infoOf(s.in), s.in.Args
	if sign := operator(op.code); sign != "" && len(args) == len(op.operands) {
		return s.operation(sign)
	}
	switch code, n := op.code, len(args); {
	case n == 0:
		return ir.Expr{Text: lowerFirst(strings.TrimPrefix(op.name, "Op"))}
	case code == opLoad:
		return s.operand(0).Deref()
	case code == opCopyObject, code == opCopyLogical:
		return s.operand(0)
	case code == opSelect && n == 3:
		return ir.Choice(s.operand(0), s.operand(1), s.operand(2))
	case code == opAccessChain, code == opInBoundsAccessChain:
		_, pointee := pointerOf(s.m, s.m.TypeOf(s.f, args[0]))
		return ir.AddressOf(s.operand(0).Base() + s.path(pointee, 1))
	case (code == opPtrAccessChain || code == opInBoundsPtrAccessChain) && n >= 2:
		_, pointee := pointerOf(s.m, s.m.TypeOf(s.f, args[0]))
		return ir.AddressOf(s.operand(0).Within(ir.Primary) + "[" + s.arg(1) + "]" + s.path(pointee, 2))
	case code == opCompositeExtract, code == opVectorExtractDynamic:
		return ir.Expr{Text: s.operand(0).Within(ir.Primary) + s.path(s.m.TypeOf(s.f, args[0]), 1)}
	case code == opCompositeInsert && n >= 2:
		whole, part := s.operand(1).Within(ir.Prefixed), s.operand(0).Within(ir.Logical)
		return ir.Expr{Text: whole + " with " + s.path(t, 2) + " = " + part, Level: ir.Loose}
	case s.isSwizzle():
		return ir.Expr{Text: s.operand(0).Within(ir.Primary) + "." + s.swizzle()}
	}
	return ir.Expr{Text: s.application(t)}
}

// operation returns an instruction that has a sign.
func (s summary) operation(sign string) ir.Expr {
	switch {
	case sign == "!":
		return s.operand(0).Not()
	case len(s.in.Args) == 1:
		return ir.Prefix(sign, s.operand(0))
	}
	if s.ignoresSign() {
		sign += "u"
	}
	e := ir.Infix(s.operand(0), sign, s.operand(1))
	if code := opcodeOf(s.in); opIEqual <= code && code <= opSLessThanEqual {
		return e.Total()
	}
	return e
}

// ignoresSign reports whether the instruction takes an operand of a signed type as unsigned.
func (s summary) ignoresSign() bool {
	switch opcodeOf(s.in) {
	case opULessThan, opULessThanEqual, opUGreaterThan, opUGreaterThanEqual, opShiftRightLogical:
		def := defOf(s.m, s.m.TypeOf(s.f, s.in.Args[0]))
		if def != nil && opcodeOf(def) == opTypeVector {
			def = defOf(s.m, globalAt(def.Args, 0))
		}
		return def != nil && opcodeOf(def) == opTypeInt && literalAt(def.Args, 1) == 1
	}
	return false
}

// application returns an instruction with operands in the form of a call.
func (s summary) application(t ir.Global) string {
	op, args := infoOf(s.in), s.in.Args
	switch code := op.code; {
	case code == opBitcast:
		return s.call("bitcast<"+typeText(s.m, t, briefDepth)+">", 0)
	case code == opCompositeConstruct, opConvertFToU <= code && code <= opFConvert:
		return s.call(typeText(s.m, t, briefDepth), 0)
	case code == opFunctionCall:
		name, _, _ := strings.Cut(s.arg(0), "(") // glslang appends the parameter types
		return s.call("call "+name, 1)
	case code == opExtInst && len(args) >= 2:
		if inst := dialectOf(s.m).sets[s.m.Globals[globalAt(args, 0)].Num].numbered(args[1].N); inst != nil {
			return s.call(functionName(inst.name), 2)
		}
	}
	return s.call(lowerFirst(strings.TrimPrefix(op.name, "Op")), 0)
}

func (s summary) isSwizzle() bool {
	args := s.in.Args
	return opcodeOf(s.in) == opVectorShuffle && len(args) > 2 && args[0] == args[1] && s.swizzle() != ""
}

// call returns name(operands), from the operand at an index of Args.
func (s summary) call(name string, from int) string {
	p := newPrinter(s.m)
	p.oneLine = true
	p.encode(s.f, s.in)
	p.text(name + "(")
	fields, _ := p.split(p.op, p.words[p.leading:], 1)
	added := len(p.words)-p.leading != len(s.in.Args) // an annotation's target is not in Args
	for _, f := range fields {
		if f.at < from {
			continue
		}
		if f.at > from {
			p.text(", ")
		}
		if f.kind == kindID && !added {
			p.text(s.arg(f.at))
		} else if !p.field(f.kind, p.leading+f.at, p.leading+f.end) {
			p.text("...")
		}
	}
	return string(p.out) + ")"
}

// path returns the indices from Args[from] on, into a composite of type t.
func (s summary) path(t ir.Global, from int) string {
	var text strings.Builder
	d := dialectOf(s.m)
	for i := from; i < len(s.in.Args); i++ {
		index, known := uint64(s.in.Args[i].N), s.in.Args[i].Kind == ir.Literal
		if !known {
			index, known = d.Int(s.m, s.in.Args[i])
		}
		switch name := d.members()[member{t, uint32(index)}]; {
		case known && name != "":
			text.WriteString("." + name)
		case known && index < 4 && opcodeOf(defOf(s.m, t)) == opTypeVector:
			text.WriteString("." + "xyzw"[index:index+1])
		default:
			text.WriteString("[" + s.arg(i) + "]")
		}
		t = elementOf(s.m, t, int(min(index, maxWords)))
	}
	return text.String()
}

// swizzle returns the components that a shuffle takes from its first vector,
// as in zyx, or nothing if it takes others.
func (s summary) swizzle() string {
	vector := defOf(s.m, s.m.TypeOf(s.f, s.in.Args[0]))
	var letters []byte
	for _, o := range s.in.Args[2:] {
		if vector == nil || o.N >= min(4, literalAt(vector.Args, 1)) {
			return ""
		}
		letters = append(letters, "xyzw"[o.N])
	}
	return string(letters)
}

// operator returns the sign that stands for an opcode, if one does.
func operator(code opcode) string {
	switch code {
	case opIAdd, opFAdd:
		return "+"
	case opISub, opFSub, opSNegate, opFNegate:
		return "-"
	case opIMul, opFMul, opVectorTimesScalar, opMatrixTimesScalar, opVectorTimesMatrix, opMatrixTimesVector,
		opMatrixTimesMatrix:
		return "*"
	case opUDiv, opSDiv, opFDiv:
		return "/"
	case opUMod, opSMod, opFMod:
		return "mod"
	case opSRem, opFRem:
		return "rem"
	case opShiftLeftLogical:
		return "<<"
	case opShiftRightLogical, opShiftRightArithmetic:
		return ">>"
	case opBitwiseAnd:
		return "&"
	case opBitwiseOr:
		return "|"
	case opBitwiseXor:
		return "^"
	case opNot:
		return "~"
	case opLogicalAnd:
		return "&&"
	case opLogicalOr:
		return "||"
	case opLogicalNot:
		return "!"
	case opIEqual, opLogicalEqual, opFOrdEqual, opPtrEqual:
		return "=="
	case opINotEqual, opLogicalNotEqual, opFOrdNotEqual, opFUnordNotEqual, opPtrNotEqual:
		return "!="
	case opULessThan, opSLessThan, opFOrdLessThan:
		return "<"
	case opULessThanEqual, opSLessThanEqual, opFOrdLessThanEqual:
		return "<="
	case opUGreaterThan, opSGreaterThan, opFOrdGreaterThan:
		return ">"
	case opUGreaterThanEqual, opSGreaterThanEqual, opFOrdGreaterThanEqual:
		return ">="
	}
	return ""
}

// functionName returns an extended instruction as a shading language calls it.
func functionName(name string) string {
	switch name[1:] {
	case "Min", "Max", "Clamp", "Abs", "Sign", "Mix":
		name = name[1:]
	}
	return lowerFirst(name)
}

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }

// briefDepth limits how far a type or a constant is spelled out.
const briefDepth = 3

func (*dialect) GlobalText(m *ir.Module, g ir.Global) string { return globalText(m, g, briefDepth) }

func globalText(m *ir.Module, g ir.Global, depth int) string {
	def, t := defOf(m, g), m.Globals[g].Type
	if bits, ok := scalarBits(m, g); ok {
		return scalarText(m, t, bits)
	}
	switch code := opcodeOf(def); {
	case code == opUndef:
		return "undef"
	case code == opConstantNull:
		return "null"
	case code == opConstantComposite && depth > 0 && len(def.Args) <= 4 && opcodeOf(defOf(m, t)) == opTypeVector:
		parts := make([]string, len(def.Args))
		for i := range parts {
			parts[i] = globalText(m, globalAt(def.Args, i), 0)
		}
		return "(" + strings.Join(parts, ", ") + ")"
	case def != nil && infoOf(def).class == classTypeDeclaration:
		return typeText(m, g, depth)
	}
	return m.Globals[g].String()
}

func scalarText(m *ir.Module, t ir.Global, bits uint64) string {
	number := caseType(m, t)
	switch {
	case opcodeOf(defOf(m, t)) == opTypeBool:
		return strconv.FormatBool(bits != 0)
	case number.fraction == 0:
		return string(number.appendText(nil, bits))
	}
	f := number.float(bits)
	if f == math.Trunc(f) && math.Abs(f) < 1e9 {
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'g', -1, max(32, number.bits))
}

// typeText returns a type by its structure, as in float4 or uint[8], or else by name.
func typeText(m *ir.Module, t ir.Global, depth int) string {
	def := defOf(m, t)
	if def == nil || depth <= 0 && opcodeOf(def) > opTypeFloat {
		return m.Globals[t].String()
	}
	part := func(i int) string { return typeText(m, globalAt(def.Args, i), depth-1) }
	sized := func(name string) string {
		if bits := literalAt(def.Args, 0); bits != 32 {
			return fmt.Sprint(name, bits, "_t")
		}
		return name
	}
	switch opcodeOf(def) {
	case opTypeVoid:
		return "void"
	case opTypeBool:
		return "bool"
	case opTypeInt:
		if literalAt(def.Args, 1) == 0 {
			return sized("uint")
		}
		return sized("int")
	case opTypeFloat:
		return sized("float")
	case opTypeVector:
		return fmt.Sprint(part(0), literalAt(def.Args, 1))
	case opTypeMatrix:
		return fmt.Sprint(part(0), "x", literalAt(def.Args, 1))
	case opTypeArray:
		return part(0) + "[" + globalText(m, globalAt(def.Args, 1), 0) + "]"
	case opTypeRuntimeArray:
		return part(0) + "[]"
	case opTypePointer:
		return "*" + part(1)
	}
	return m.Globals[t].String()
}
