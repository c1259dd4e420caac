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
	m  *ir.Module
	f  *ir.Func
	in *ir.Instr
}

func (d *dialect) Brief(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	if code := opcodeOf(in); in.Effect == ir.Debug || code == opNop || code == opFunctionEnd {
		return ""
	}
	s, result := summary{m, f, in}, resultOf(m, f, in)
	switch {
	case opcodeOf(in) == opStore && len(in.Args) >= 2:
		return "*" + s.arg(0) + " = " + s.arg(1)
	case result == nil:
		return s.expression(ir.NoGlobal)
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
		return s.expression(result.Type)
	}
	return result.String() + " = " + s.expression(result.Type)
}

func (s summary) arg(i int) string { return s.m.OperandText(s.f, s.in.Args[i]) }

// expression returns what the instruction computes, which has type t.
func (s summary) expression(t ir.Global) string {
	op, args := infoOf(s.in), s.in.Args
	if sign := operator(op.code); sign != "" && len(args) == len(op.operands) {
		if len(args) == 1 {
			return sign + s.arg(0)
		}
		return s.arg(0) + " " + sign + " " + s.arg(1)
	}
	switch code, n := op.code, len(args); {
	case n == 0:
		return lowerFirst(strings.TrimPrefix(op.name, "Op"))
	case code == opLoad:
		return "*" + s.arg(0)
	case code == opCopyObject, code == opCopyLogical:
		return s.arg(0)
	case code == opSelect && n == 3:
		return s.arg(0) + " ? " + s.arg(1) + " : " + s.arg(2)
	case code == opAccessChain, code == opInBoundsAccessChain:
		_, pointee := pointerOf(s.m, s.m.TypeOf(s.f, args[0]))
		return "&" + s.arg(0) + s.path(pointee, 1)
	case (code == opPtrAccessChain || code == opInBoundsPtrAccessChain) && n >= 2:
		_, pointee := pointerOf(s.m, s.m.TypeOf(s.f, args[0]))
		return "&" + s.arg(0) + "[" + s.arg(1) + "]" + s.path(pointee, 2)
	case code == opCompositeExtract, code == opVectorExtractDynamic:
		return s.arg(0) + s.path(s.m.TypeOf(s.f, args[0]), 1)
	case code == opCompositeInsert && n >= 2:
		return s.arg(1) + " with " + s.path(t, 2) + " = " + s.arg(0)
	case code == opVectorShuffle && n > 2 && args[0] == args[1] && s.swizzle() != "":
		return s.arg(0) + "." + s.swizzle()
	case code == opBitcast:
		return s.call("bitcast<"+typeText(s.m, t, briefDepth)+">", 0)
	case code == opCompositeConstruct, opConvertFToU <= code && code <= opFConvert:
		return s.call(typeText(s.m, t, briefDepth), 0)
	case code == opFunctionCall:
		name, _, _ := strings.Cut(s.arg(0), "(") // glslang appends the parameter types
		return s.call("call "+name, 1)
	case code == opExtInst && n >= 2:
		if inst := dialectOf(s.m).sets[s.m.Globals[globalAt(args, 0)].Num].numbered(args[1].N); inst != nil {
			return s.call(functionName(inst.name), 2)
		}
	}
	return s.call(lowerFirst(strings.TrimPrefix(op.name, "Op")), 0)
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
