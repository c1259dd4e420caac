package spirv

import (
	"cmp"
	"iter"
	"math"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A definition is the Op of an instruction whose result is a global.
type definition struct {
	*opInfo
	global ir.Global
}

// An annotation is the Op of a name or a decoration that we add. Its target
// may be a local, which no operand of a Decl can refer to.
type annotation struct {
	*opInfo
	target ir.Symbol
}

// caseLiteral is the Op of a constant that a switch writes inline. It has no id.
var caseLiteral = opInfo{name: "OpConstant", code: opConstant, class: classConstantCreation,
	operands: []operand{{kindNumber, once}}}

// infoOf returns the grammar's row for an instruction. For control flow that
// follows from the Kind, since passes set no Op.
func infoOf(in *ir.Instr) *opInfo {
	if in.Kind == ir.Plain || in.Kind == ir.Halt {
		switch op := in.Op.(type) {
		case *opInfo:
			return op
		case *definition:
			return op.opInfo
		case *annotation:
			return op.opInfo
		}
	}
	if in.Kind == ir.Return && len(in.Args) > 0 {
		return opTable[opReturnValue]
	}
	return opTable[kindOpcodes[in.Kind]]
}

var kindOpcodes = [ir.Indirect + 1]opcode{
	ir.Phi: opPhi, ir.LoopMerge: opLoopMerge, ir.SelectionMerge: opSelectionMerge, ir.Jump: opBranch,
	ir.Branch: opBranchConditional, ir.Switch: opSwitch, ir.Return: opReturn, ir.Unreachable: opUnreachable,
	ir.Halt: opKill,
}

// opcodeOf returns an instruction's opcode, and opNop for nil.
func opcodeOf(in *ir.Instr) opcode {
	if in == nil {
		return opNop
	}
	return infoOf(in).code
}

// globalOf returns the global that an instruction defines, or NoGlobal.
func globalOf(in *ir.Instr) ir.Global {
	if op, ok := in.Op.(*definition); ok {
		return op.global
	}
	return ir.NoGlobal
}

// defOf returns the instruction that defines a global, or nil.
func defOf(m *ir.Module, g ir.Global) *ir.Instr { return m.Globals[g].Def }

// globalAt returns the global at an index, or NoGlobal if none is there.
func globalAt(args []ir.Operand, i int) ir.Global {
	if i < len(args) && args[i].Kind == ir.GlobalRef {
		return ir.Global(args[i].N)
	}
	return ir.NoGlobal
}

// noLiteral is no enumerant's value.
const noLiteral = math.MaxUint32

// literalAt returns the literal word at an index, or noLiteral.
func literalAt(args []ir.Operand, i int) uint32 {
	if i < len(args) && args[i].Kind == ir.Literal {
		return args[i].N
	}
	return noLiteral
}

// appendWords appends the words of literal operands.
func appendWords(words []uint32, args []ir.Operand) []uint32 {
	for _, o := range args {
		words = append(words, o.N)
	}
	return words
}

func literals(words ...uint32) []ir.Operand {
	args := make([]ir.Operand, len(words))
	for i, w := range words {
		args[i].N = w
	}
	return args
}

// stringAt returns the string that args start with.
func stringAt(args []ir.Operand) string {
	return decodeString(appendWords(make([]uint32, 0, 16), args))
}

// numberOf returns how the literals of a type are written, if it has any.
func numberOf(m *ir.Module, t ir.Global) numberType {
	def := defOf(m, t)
	if code := opcodeOf(def); code == opTypeInt || code == opTypeFloat {
		return declaredNumber(code, appendWords(make([]uint32, 0, 2), def.Args))
	}
	return numberType{}
}

// caseType returns how a switch on type t writes its literals.
func caseType(m *ir.Module, t ir.Global) numberType {
	return cmp.Or(numberOf(m, t), numberType{bits: 32, signed: true})
}

// scalarBits returns the bits of a scalar constant that specialization cannot change.
func scalarBits(m *ir.Module, g ir.Global) (bits uint64, ok bool) {
	def, t := defOf(m, g), m.Globals[g].Type
	switch opcodeOf(def) {
	case opConstantTrue:
		return 1, true
	case opConstantFalse:
		return 0, true
	case opConstantNull:
		return 0, numberOf(m, t).bits > 0 || opcodeOf(defOf(m, t)) == opTypeBool
	case opConstant:
		number := numberOf(m, t)
		if def.Op == &caseLiteral {
			number = caseType(m, t)
		}
		bits, _ = number.value(appendWords(make([]uint32, 0, 2), def.Args))
		return bits, number.bits > 0 && len(def.Args) == number.words()
	}
	return 0, false
}

// pointerOf returns a pointer type's storage class and what it points to, or
// noLiteral and NoGlobal. An untyped pointer points to NoGlobal.
func pointerOf(m *ir.Module, t ir.Global) (class uint32, pointee ir.Global) {
	def := defOf(m, t)
	if code := opcodeOf(def); code == opTypePointer || code == opTypeUntypedPointerKHR {
		return literalAt(def.Args, 0), globalAt(def.Args, 1)
	}
	return noLiteral, ir.NoGlobal
}

// elementOf returns the type of a composite type's part at an index, or NoGlobal.
func elementOf(m *ir.Module, t ir.Global, index int) ir.Global {
	switch def := defOf(m, t); opcodeOf(def) {
	case opTypeStruct:
		return globalAt(def.Args, index)
	case opTypeVector, opTypeMatrix, opTypeArray, opTypeRuntimeArray:
		return globalAt(def.Args, 0)
	}
	return ir.NoGlobal
}

// variableClass returns the storage class of a global variable.
func variableClass(m *ir.Module, o ir.Operand) (class uint32, ok bool) {
	if g, isGlobal := o.Global(); isGlobal {
		if code := opcodeOf(defOf(m, g)); code == opVariable || code == opUntypedVariableKHR {
			return literalAt(defOf(m, g).Args, 0), true
		}
	}
	return noLiteral, false
}

// A decoration is an annotation without its target.
type decoration struct {
	op   *opInfo
	args []ir.Operand
}

// decorations yields the id that each decoration applies to, with it. For
// OpGroupDecorate, args holds the group.
func decorations(m *ir.Module) iter.Seq2[uint32, decoration] {
	return func(yield func(uint32, decoration) bool) {
		for _, d := range m.Decls {
			op := infoOf(d.Instr)
			if op.class != classAnnotation || len(d.Args) == 0 {
				continue
			}
			if added, ok := d.Op.(*annotation); ok {
				if !yield(added.target.Num, decoration{op, d.Args}) {
					return
				}
				continue
			}
			targets, args := d.Args[:1], d.Args[1:]
			if op.code == opGroupDecorate {
				targets, args = args, targets
			}
			for _, o := range targets {
				if g, ok := o.Global(); ok && !yield(m.Globals[g].Num, decoration{op, args}) {
					return
				}
			}
		}
	}
}

// instructions yields every instruction of f in file order.
func instructions(f *ir.Func) iter.Seq[*ir.Instr] {
	return func(yield func(*ir.Instr) bool) {
		all := func(list []*ir.Instr) bool {
			for _, in := range list {
				if !yield(in) {
					return false
				}
			}
			return true
		}
		if !all(f.Head) {
			return
		}
		for b := range f.Blocks() {
			if !all(b.Instrs) || !all(b.Stray) {
				return
			}
		}
		all(f.Tail)
	}
}

// symbolOf returns the symbol that an operand of f names, or nil for a literal.
func symbolOf(m *ir.Module, f *ir.Func, o ir.Operand) *ir.Symbol {
	switch o.Kind {
	case ir.LocalRef, ir.Mention:
		return &f.Values[o.N]
	case ir.GlobalRef:
		return &m.Globals[o.N].Symbol
	case ir.LabelRef:
		return &f.Labels[o.N]
	}
	return nil
}

// resultOf returns the symbol that an instruction of f defines, or nil.
func resultOf(m *ir.Module, f *ir.Func, in *ir.Instr) *ir.Symbol {
	if len(in.Results) > 0 {
		return &f.Values[in.Results[0]]
	}
	if g := globalOf(in); g != ir.NoGlobal {
		return &m.Globals[g].Symbol
	}
	return nil
}
