package generate

import (
	"fmt"
	"strconv"
	"strings"
)

const bufferType = `target("spirv.VulkanBuffer", [0 x i32], 12, 1)`

var llvmOps = map[op]string{
	opAdd: "add i32", opSub: "sub i32", opMul: "mul i32", opXor: "xor i32", opAnd: "and i32",
	opShiftRight: "lshr i32", opBoth: "and i1",
}

type llvmPrinter struct {
	printer
	*function
	isShader  bool
	hasTokens bool // which lanes meet is defined
}

func printLLVM(program *program, isShader bool) []byte {
	p := &llvmPrinter{isShader: isShader}
	if isShader {
		p.line(`target triple = "spirv1.6-unknown-vulkan1.3-compute"`)
		p.line("\n" + `@name = private constant [4 x i8] c"buf\00"`)
	} else {
		p.line("@words = global [%d x i32] zeroinitializer", firstCell+cellCount)
	}
	width := 1
	if program.subgroup {
		width = lanes
	}
	for _, f := range program.functions() {
		p.function = f
		p.hasTokens = program.subgroup && f.isStructured && !f.isHelper
		switch {
		case f.isHelper:
			p.line("\ndefine internal i32 @helper(i32 noundef %%in0, i32 noundef %%in1) {")
		case isShader:
			p.line("\n"+`define void @main() convergent "hlsl.numthreads"="%d,1,1" "hlsl.shader"="compute" {`, width)
		default:
			p.line("\ndefine i32 @f(i32 noundef %%in0, i32 noundef %%in1) {")
		}
		for _, b := range f.blocks {
			p.block(b)
		}
		p.line("}")
	}
	return p.Bytes()
}

func (p *llvmPrinter) hasBuffer() bool { return p.isShader && !p.isHelper }

func llvmName(v *value) string {
	switch v.op {
	case opConst:
		return strconv.Itoa(int(int32(v.n)))
	case opInput:
		return "%in" + strconv.Itoa(int(v.n))
	}
	return "%v" + strconv.Itoa(v.id)
}

func (p *llvmPrinter) block(b *block) {
	p.line("b%d:", b.index)
	code := b.code
	for len(code) > 0 && code[0].op == opPhi {
		var edges []string
		for i, arg := range code[0].args {
			edges = append(edges, fmt.Sprintf("[ %s, %%b%d ]", llvmName(arg), b.preds[i].index))
		}
		p.line("  %s = phi i32 %s", llvmName(code[0]), strings.Join(edges, ", "))
		code = code[1:]
	}
	token := p.token(b)
	if b.index == 0 {
		for _, name := range p.variables() {
			p.line("  %%%s = alloca i32", name)
		}
		if p.hasBuffer() {
			p.line("  %%buffer = call %s @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)",
				bufferType)
		}
	}
	for _, v := range code {
		p.instr(v, token)
	}
	p.terminator(b)
}

// token defines the convergence token of an entry or a loop, as Clang does. It
// returns the bundle that a subgroup operation in the block takes.
func (p *llvmPrinter) token(b *block) string {
	if !p.hasTokens {
		return ""
	}
	const bundle = ` [ "convergencectrl"(token %%token%d) ]`
	owner := 0
	if b.outerHeader != nil {
		owner = b.outerHeader.index
	}
	if b.index == 0 {
		p.line("  %%token0 = call token @llvm.experimental.convergence.entry()")
	} else if b.latch != nil {
		p.line("  %%token%d = call token @llvm.experimental.convergence.loop()"+bundle, b.index, owner)
		owner = b.index
	}
	return fmt.Sprintf(bundle, owner)
}

// word computes the address of a word of memory, and returns it with its type.
func (p *llvmPrinter) word(name, index string) string {
	if !p.isShader {
		p.line("  %s.at = getelementptr inbounds i32, ptr @words, i32 %s", name, index)
		return "ptr " + name + ".at"
	}
	p.line("  %s.at = call ptr addrspace(11) @llvm.spv.resource.getpointer(%s %%buffer, i32 %s)", name, bufferType, index)
	return "ptr addrspace(11) " + name + ".at"
}

func (p *llvmPrinter) instr(v *value, token string) {
	name := llvmName(v)
	arg := func(i int) string { return llvmName(v.args[i]) }
	switch v.op {
	case opInput:
		if p.hasBuffer() {
			p.line("  %s = load i32, %s", name, p.word(name, strconv.Itoa(int(v.n))))
		}
	case opLane:
		p.line("  %s = call i32 @llvm.spv.flattened.thread.id.in.group()", name)
	case opGet:
		p.line("  %s = load i32, ptr %%%s", name, variableNames[v.n])
	case opSet:
		p.line("  store i32 %s, ptr %%%s", arg(0), variableNames[v.n])
	case opLoad:
		p.line("  %s = load i32, %s", name, p.word(name, arg(0)))
	case opStore:
		p.line("  store i32 %s, %s", arg(1), p.word(name, arg(0)))
	case opCompare:
		p.line("  %s = icmp %s i32 %s, %s", name, predicates[v.n].llvm, arg(0), arg(1))
	case opCall:
		p.line("  %s = call i32 @helper(i32 %s, i32 %s)", name, arg(0), arg(1))
	case opSubgroupSum:
		p.line("  %s = call i32 @llvm.spv.wave.reduce.sum.i32(i32 %s)%s", name, arg(0), token)
	default:
		p.line("  %s = %s %s, %s", name, llvmOps[v.op], arg(0), arg(1))
	}
}

func (p *llvmPrinter) terminator(b *block) {
	switch {
	case len(b.cases) > 0:
		p.line("  switch i32 %s, label %%b%d [", llvmName(b.operand), b.succs[len(b.cases)].index)
		for i, c := range b.cases {
			p.line("    i32 %d, label %%b%d", c, b.succs[i].index)
		}
		p.line("  ]")
	case len(b.succs) == 2:
		p.line("  br i1 %s, label %%b%d, label %%b%d", llvmName(b.operand), b.succs[0].index, b.succs[1].index)
	case len(b.succs) == 1:
		p.line("  br label %%b%d", b.succs[0].index)
	case !p.hasBuffer():
		p.line("  ret i32 %s", llvmName(b.operand))
	default:
		if b.operand != nil {
			result := p.word(fmt.Sprint("%result", b.index), strconv.Itoa(resultWord))
			p.line("  store i32 %s, %s", llvmName(b.operand), result)
		}
		p.line("  ret void")
	}
}
