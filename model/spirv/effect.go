package spirv

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// effect classifies a well-formed instruction, given the words after its result.
func (d *dialect) effect(op *opInfo, args []uint32) ir.Effect {
	switch op.code {
	case opVariable, opUntypedVariableKHR:
		return ir.Variable
	case opLoad:
		return accessEffect(ir.Load, args[1:])
	case opStore:
		return accessEffect(ir.Store, args[2:])
	case opFunctionCall, opFunctionPointerCallINTEL:
		return ir.Call
	case opExtInst, opExtInstWithForwardRefsKHR:
		return extEffect(d.sets[args[0]], args[1])
	case opNop, opUndef, opSizeOf, opAccessChain, opInBoundsAccessChain, opPtrAccessChain, opInBoundsPtrAccessChain,
		opUntypedAccessChainKHR, opUntypedInBoundsAccessChainKHR, opUntypedPtrAccessChainKHR,
		opUntypedInBoundsPtrAccessChainKHR,
		opRawAccessChainNV, opArrayLength, opUntypedArrayLengthKHR, opPtrEqual, opPtrNotEqual, opPtrDiff,
		opSampledImage, opImage, opImageTexelPointer, opImageSparseTexelsResident, opImageQueryFormat,
		opImageQueryOrder,
		opImageQuerySize, opImageQuerySizeLod, opImageQueryLevels, opImageQuerySamples,
		opCompositeConstructReplicateEXT,
		opSDot, opUDot, opSUDot, opSDotAccSat, opUDotAccSat, opSUDotAccSat, opConvertUToAccelerationStructureKHR,
		opCooperativeMatrixLengthKHR, opExpectKHR:
		return ir.Pure
	case opImageQueryLod, opImageSampleFootprintNV, opBeginInvocationInterlockEXT, opEndInvocationInterlockEXT,
		opSetMeshOutputsEXT:
		return ir.Convergent
	}
	const firstExtension = 4096 // later opcodes of these classes are not all pure
	switch op.class {
	case classArithmetic, classBit, classRelationalAndLogical, classConversion, classComposite, classConstantCreation:
		if op.code < firstExtension {
			return ir.Pure
		}
	case classDerivative, classGroup, classNonUniform, classBarrier:
		return ir.Convergent
	case classDebug:
		return ir.Debug
	case classTypeDeclaration, classAnnotation, classFunction:
		return ir.Other
	}
	if containsAny(op.name, "ImplicitLod", "Subgroup", "Group", "CooperativeMatrix") {
		return ir.Convergent
	}
	return ir.Other
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// accessEffect returns plain unless the memory operands ask for more than
// alignment or a hint.
func accessEffect(plain ir.Effect, operands []uint32) ir.Effect {
	if len(operands) > 0 && operands[0]&accessOrdered != 0 {
		return ir.Other
	}
	return plain
}

func extEffect(set *extSet, number uint32) ir.Effect {
	inst := set.numbered(number)
	switch {
	case set != nil && strings.Contains(set.name, "DebugInfo"):
		return ir.Debug
	case inst == nil:
		return ir.Other
	}
	switch set.name {
	case "GLSL.std.450":
		if strings.HasPrefix(inst.name, "Interpolate") {
			return ir.Convergent
		}
		if inst.name != "Modf" && inst.name != "Frexp" {
			return ir.Pure
		}
	case "OpenCL.std":
		if !containsAny(inst.name, "vload", "vstore", "printf", "prefetch", "fract", "frexp", "lgamma_r", "modf",
			"remquo", "sincos") {
			return ir.Pure
		}
	case "SPV_AMD_shader_trinary_minmax":
		return ir.Pure
	case "SPV_AMD_shader_ballot":
		return ir.Convergent
	}
	return ir.Other
}

// markVolatile makes Other of the loads and stores that may reach something
// decorated Volatile. The mark spreads in file order, from a type to those
// that hold it and from a pointer to those derived from it.
func markVolatile(m *ir.Module) {
	var volatile idSet
	for id, d := range decorations(m) {
		if d.op.code == opDecorate && literalAt(d.args, 0) == decorationVolatile ||
			d.op.code == opMemberDecorate && literalAt(d.args, 1) == decorationVolatile ||
			d.op.code == opGroupDecorate && volatile.has(m.Globals[globalAt(d.args, 0)].Num) {
			volatile.add(id)
		}
	}
	if volatile == nil {
		return
	}
	spread := func(f *ir.Func, in *ir.Instr) {
		marked := func(o ir.Operand) bool { s := symbolOf(m, f, o); return s != nil && volatile.has(s.Num) }
		if (in.Effect == ir.Load || in.Effect == ir.Store) && marked(in.Args[0]) {
			in.Effect = ir.Other
		}
		if s := resultOf(m, f, in); s != nil {
			class, _ := pointerOf(m, s.Type)
			if (class != noLiteral || s.Type == ir.NoGlobal) &&
				(marked(s.Type.Operand()) || slices.ContainsFunc(in.Args, marked)) {
				volatile.add(s.Num)
			}
		}
	}
	for _, d := range m.Decls {
		spread(nil, d.Instr)
	}
	for _, f := range m.Funcs {
		for in := range instructions(f) {
			spread(f, in)
		}
	}
}

// Repeatable holds for pure instructions, and for loads of memory that nothing can write.
func (*dialect) Repeatable(m *ir.Module, f *ir.Func, in *ir.Instr) bool {
	if in.Effect == ir.Load {
		class, _ := pointerOf(m, m.TypeOf(f, in.Args[0]))
		return class == storageUniformConstant || class == storagePushConstant
	}
	return in.Kind == ir.Plain && in.Effect == ir.Pure
}
