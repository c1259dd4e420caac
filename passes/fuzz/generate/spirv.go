package generate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

var spirvOps = map[op]string{
	opAdd: "OpIAdd %int", opSub: "OpISub %int", opMul: "OpIMul %int", opXor: "OpBitwiseXor %int",
	opAnd: "OpBitwiseAnd %int", opShiftRight: "OpShiftRightLogical %int", opBoth: "OpLogicalAnd %bool",
	opCall: "OpFunctionCall %int %helper",
}

const spirvDecorations = `OpDecorate %Words ArrayStride 4
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0`

const spirvTypes = `%void = OpTypeVoid
%bool = OpTypeBool
%Main = OpTypeFunction %void
%Helper = OpTypeFunction %int %int %int
%Words = OpTypeRuntimeArray %int
%Buffer = OpTypeStruct %Words
%Local = OpTypePointer Function %int
%Word = OpTypePointer StorageBuffer %int
%BufferPointer = OpTypePointer StorageBuffer %Buffer
%buffer = OpVariable %BufferPointer StorageBuffer`

type spirvPrinter struct {
	printer
	*function
	prefix    string // of the function's ids
	constants map[uint32]bool
}

// printSPIRV writes a compute shader for SPIR-V 1.3 and Vulkan 1.1.
func printSPIRV(program *program) []byte {
	body := &spirvPrinter{constants: map[uint32]bool{}}
	for _, f := range program.functions() {
		body.print(f)
	}
	var p printer
	printPreamble(&p, program)
	for _, n := range slices.Sorted(maps.Keys(body.constants)) {
		literal := int64(n)
		if program.signed {
			literal = int64(int32(n))
		}
		p.line("%%c%d = OpConstant %%int %d", n, literal)
	}
	return append(p.Bytes(), body.Bytes()...)
}

// printPreamble writes all that stands before the constants.
func printPreamble(p *printer, program *program) {
	isMaximal := program.subgroup && program.main.isStructured
	inputs, width := "", 1
	p.line("; SPIR-V\n; Version: 1.3\nOpCapability Shader")
	if program.subgroup {
		inputs, width = " %lane", lanes
		p.line("OpCapability GroupNonUniformArithmetic")
	}
	if isMaximal {
		p.line(`OpExtension "SPV_KHR_maximal_reconvergence"`)
	}
	p.line("OpMemoryModel Logical GLSL450")
	p.line(`OpEntryPoint GLCompute %%main "main"%s`, inputs)
	p.line("OpExecutionMode %%main LocalSize %d 1 1", width)
	if isMaximal {
		p.line("OpExecutionMode %%main MaximallyReconvergesKHR")
	}
	if program.subgroup {
		p.line("OpDecorate %%lane BuiltIn LocalInvocationIndex")
	}
	signedness := 0
	if program.signed {
		signedness = 1
	}
	p.line("%s\n%%int = OpTypeInt 32 %d\n%s", spirvDecorations, signedness, spirvTypes)
	if program.subgroup {
		p.line("%%Lane = OpTypePointer Input %%int\n%%lane = OpVariable %%Lane Input")
	}
}

func (p *spirvPrinter) name(v *value) string {
	switch v.op {
	case opConst:
		p.constants[v.n] = true
		return "%c" + strconv.FormatUint(uint64(v.n), 10)
	case opInput:
		return p.prefix + "in" + strconv.Itoa(int(v.n))
	}
	return p.prefix + "v" + strconv.Itoa(v.id)
}

func (p *spirvPrinter) label(b *block) string { return p.prefix + "b" + strconv.Itoa(b.index) }

func (p *spirvPrinter) print(f *function) {
	p.function = f
	if f.isHelper {
		p.prefix = "%helper_"
		p.line("%%helper = OpFunction %%int None %%Helper")
		for i := range inputWords {
			p.line("%sin%d = OpFunctionParameter %%int", p.prefix, i)
		}
	} else {
		p.prefix = "%"
		p.line("%%main = OpFunction %%void None %%Main")
	}
	for _, b := range f.blocks {
		p.line("%s = OpLabel", p.label(b))
		if b.index == 0 {
			for _, name := range f.variables() {
				p.line("  %s%s = OpVariable %%Local Function", p.prefix, name)
			}
		}
		for _, v := range b.code {
			p.instr(b, v)
		}
		p.declareMerge(b)
		p.terminator(b)
	}
	p.line("OpFunctionEnd")
}

// word computes the address of a word of the buffer, and returns it.
func (p *spirvPrinter) word(name string, index *value) string {
	p.line("  %s_at = OpAccessChain %%Word %%buffer %s %s", name, p.name(constant(0)), p.name(index))
	return name + "_at"
}

func (p *spirvPrinter) instr(b *block, v *value) {
	const subgroupScope = 3
	name := p.name(v)
	arg := func(i int) string { return p.name(v.args[i]) }
	switch v.op {
	case opPhi:
		var edges []string
		for i, pred := range b.preds {
			if slices.Index(b.preds, pred) == i {
				edges = append(edges, arg(i), p.label(pred))
			}
		}
		p.line("  %s = OpPhi %%int %s", name, strings.Join(edges, " "))
	case opInput:
		if !p.isHelper {
			p.line("  %s = OpLoad %%int %s", name, p.word(name, constant(v.n)))
		}
	case opLane:
		p.line("  %s = OpLoad %%int %%lane", name)
	case opGet:
		p.line("  %s = OpLoad %%int %s%s", name, p.prefix, variableNames[v.n])
	case opSet:
		p.line("  OpStore %s%s %s", p.prefix, variableNames[v.n], arg(0))
	case opLoad:
		p.line("  %s = OpLoad %%int %s", name, p.word(name, v.args[0]))
	case opStore:
		p.line("  OpStore %s %s", p.word(name, v.args[0]), arg(1))
	case opCompare:
		p.line("  %s = %s %%bool %s %s", name, predicates[v.n].spirv, arg(0), arg(1))
	case opSubgroupSum:
		p.line("  %s = OpGroupNonUniformIAdd %%int %s Reduce %s", name, p.name(constant(subgroupScope)), arg(0))
	default:
		p.line("  %s = %s %s %s", name, spirvOps[v.op], arg(0), arg(1))
	}
}

func (p *spirvPrinter) declareMerge(b *block) {
	switch {
	case b.latch != nil && b.unroll:
		p.line("  OpLoopMerge %s %s Unroll", p.label(b.merge), p.label(b.latch))
	case b.latch != nil:
		p.line("  OpLoopMerge %s %s None", p.label(b.merge), p.label(b.latch))
	case b.merge != nil:
		p.line("  OpSelectionMerge %s None", p.label(b.merge))
	}
}

func (p *spirvPrinter) terminator(b *block) {
	switch {
	case len(b.cases) > 0:
		targets := []string{p.label(b.succs[len(b.cases)])}
		for i, c := range b.cases {
			targets = append(targets, fmt.Sprint(c), p.label(b.succs[i]))
		}
		p.line("  OpSwitch %s %s", p.name(b.operand), strings.Join(targets, " "))
	case len(b.succs) == 2:
		p.line("  OpBranchConditional %s %s %s", p.name(b.operand), p.label(b.succs[0]), p.label(b.succs[1]))
	case len(b.succs) == 1:
		p.line("  OpBranch %s", p.label(b.succs[0]))
	case p.isHelper:
		p.line("  OpReturnValue %s", p.name(b.operand))
	default:
		if b.operand != nil {
			p.line("  OpStore %s %s", p.word(p.label(b), constant(resultWord)), p.name(b.operand))
		}
		p.line("  OpReturn")
	}
}
