package sem

import (
	"fmt"
	"strings"
)

// A form says how an operation is printed.
type form struct {
	name     string
	operands string // those of A, B and C that it reads
	gives    bool   // it sets Dst
}

var forms = [...]form{
	Add: {"add", "AB", true}, Sub: {"sub", "AB", true}, Mul: {"mul", "AB", true}, Pow: {"pow", "AB", true},
	UDiv: {"udiv", "AB", true}, SDiv: {"sdiv", "AB", true}, URem: {"urem", "AB", true}, SRem: {"srem", "AB", true},
	And: {"and", "AB", true}, Or: {"or", "AB", true}, Xor: {"xor", "AB", true},
	Shl: {"shl", "AB", true}, LShr: {"lshr", "AB", true}, AShr: {"ashr", "AB", true},
	Neg: {"neg", "A", true}, OnesCount: {"ones", "A", true}, Reverse: {"reverse", "A", true},
	LeadingZeros: {"leading-zeros", "A", true}, TrailingZeros: {"trailing-zeros", "A", true},
	FAdd: {"fadd", "AB", true}, FSub: {"fsub", "AB", true}, FMul: {"fmul", "AB", true}, FDiv: {"fdiv", "AB", true},

	OpMath: {"math", "ABC", true}, OpConvert: {"convert", "A", true}, OpCompare: {"compare", "AB", true},
	OpZeroExtend: {"zext", "A", true}, OpSignExtend: {"sext", "A", true}, OpOffset: {"offset", "AB", true},
	OpMove: {"move", "A", true}, OpSelect: {"select", "CAB", true}, OpFreeze: {"freeze", "A", true},
	OpPoisonIf: {"poison-if", "CA", true}, OpUndefIf: {"undef-if", "CA", true},
	OpApproximate: {"approximate", "A", true}, OpTest: {"test", "AB", true},

	OpLoad: {"load", "A", true}, OpStore: {"store", "AB", false},
	OpAlloca: {"alloca", "A", true}, OpMalloc: {"malloc", "A", true},
	OpFails: {"allocation-fails", "", true}, OpFree: {"free", "A", false}, OpLifetime: {"lifetime", "AB", false},
	OpInBounds: {"offset-in-bounds", "AB", true}, OpCastAddress: {"cast", "A", true},
	OpIsAligned: {"is-aligned", "A", true},
	OpReaches:   {"reaches", "AB", false}, OpDefined: {"defined", "A", false}, OpVolatile: {"volatile", "A", false},
	OpInvariant: {"invariant", "A", false}, OpClass: {name: "class"}, OpScope: {name: "scope"},
	OpPresets: {name: "presets"},
	OpOutside: {name: "outside"}, OpSuspect: {"suspect", "A", true},
	OpCopy: {"copy", "ABC", false}, OpSet: {"set", "ABC", false}, OpLength: {"length", "A", true},
	OpNarrow: {"narrow", "A", true}, OpWiden: {"widen", "A", true}, OpLane: {"lane", "", true},
	OpSkipUnless: {"skip-unless", "A", false},
	OpOpaque:     {name: "opaque"}, OpHost: {name: "host"}, OpRely: {name: "rely"}, OpFailIf: {"fail-if", "A", false},
	OpConverge: {name: "converge"}, OpBarrier: {name: "barrier"}, OpCall: {name: "call"},
	OpFence: {name: "fence"}, OpAtomic: {name: "atomic"}, OpUniform: {"uniform", "A", false},
	OpDemote: {"demote", "A", false}, OpIsDemoted: {"is-demoted", "", true},

	OpJump: {name: "jump"}, OpBranch: {"branch", "A", false}, OpSwitch: {"switch", "A", false},
	OpReturn: {name: "return"}, OpHalt: {name: "halt"}, OpUnsupported: {name: "unsupported"},
}

// String returns the name under which an operation is printed.
func (op Op) String() string { return forms[op].name }

// String returns the outcomes as signs, such as "s<=" or "<>?".
func (rel Relation) String() string {
	var signs []byte
	for i, outcome := range []Relation{Signed, Less, Greater, Equal, Unordered} {
		if rel&outcome != 0 {
			signs = append(signs, "s<>=?"[i])
		}
	}
	return string(signs)
}

// A printer writes one function. It numbers registers in the order in which
// they appear, and writes constants in place.
type printer struct {
	*Program
	fn    *Func
	names map[Reg]string
}

// Text returns a lowered function, with one line for each operation.
func (p *Program) Text(fn *Func) string {
	pr := printer{p, fn, map[Reg]string{}}
	name, labels := "start", map[int32]string{}
	if f := fn.Source; f != nil {
		name = f.Name
	}
	if f := fn.Source; fn.HasBlocks() {
		for _, id := range fn.Facts.Structural().RPO {
			labels[fn.Starts[id]] = f.Label(id)
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s(%s)\n", name, pr.list(fn.Params))
	for pc := range fn.Code {
		if label, starts := labels[int32(pc)]; starts {
			fmt.Fprintf(&text, "%s:\n", label)
		}
		fmt.Fprintf(&text, "  %s\n", pr.instr(&fn.Code[pc]))
	}
	return text.String()
}

func (p printer) reg(r Reg) string {
	s := p.fn.Scalars[r]
	if !p.fn.known[r] {
		if p.names[r] == "" {
			p.names[r] = fmt.Sprint("r", len(p.names))
		}
		return p.names[r]
	}
	cells := CellsAt(p.fn.Template, r, s.Bits)
	bits := cells[0].Bits
	switch g := p.ByID[ObjectOf(bits)]; {
	case Summary(cells).IsPoison():
		return "poison"
	case Summary(cells).Undef != 0:
		return "undef"
	case s.IsFloat():
		return fmt.Sprint(s.Decode(bits))
	case s.Kind == Pointer && g != nil:
		return fmt.Sprintf("&%s%+d", g.Name, OffsetOf(bits))
	}
	return BigOf(cells).String()
}

func (p printer) list(regs []Reg) string {
	texts := make([]string, len(regs))
	for i, r := range regs {
		texts[i] = p.reg(r)
	}
	return strings.Join(texts, ", ")
}

func (p printer) instr(in *Instr) string {
	f := forms[in.Op]
	var operands, results []Reg
	for _, field := range f.operands {
		operands = append(operands, [...]Reg{in.A, in.B, in.C}[field-'A'])
	}
	if f.gives {
		results = []Reg{in.Dst}
	}
	detail := p.detail(in)
	switch fn := p.fn; in.Op {
	case OpMath:
		operands = operands[:mathFunctions[in.Aux].arity]
	case OpOpaque:
		operands, results = fn.Opaques[in.Aux].Args, fn.Opaques[in.Aux].Results
	case OpOutside:
		operands, results = fn.Outsides[in.Aux].Args, fn.Outsides[in.Aux].Results
	case OpHost:
		operands, results = fn.Hosts[in.Aux].Args, fn.Hosts[in.Aux].Results
	case OpConverge:
		operands, results = fn.Convergences[in.Aux].Args, fn.Convergences[in.Aux].Given
	case OpCall, OpReturn:
		operands, results = fn.Calls[in.Aux].Args, fn.Calls[in.Aux].Results
	}
	words := []string{f.name, p.list(operands), detail}
	if len(results) > 0 {
		words = append([]string{p.list(results), p.fn.Scalars[results[0]].String(), "="}, words...)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// detail returns what an operation has besides registers.
func (p printer) detail(in *Instr) string {
	switch fn := p.fn; in.Op {
	case Add, Sub, Mul, Shl, OpOffset, OpInBounds:
		return [...]string{"", "nsw", "nuw", "nsw nuw"}[in.Flags]
	case OpCompare, OpTest:
		return Relation(in.Flags).String()
	case OpConvert:
		return [...]string{"", "signed"}[in.Flags&convertSigned]
	case OpMath:
		return mathFunctions[in.Aux].name
	case OpLoad, OpStore:
		return fmt.Sprint("at ", in.Aux, " align ", 1<<in.Flags)
	case OpAlloca, OpIsAligned:
		return fmt.Sprint("align ", int64(1)<<in.Aux)
	case OpAtomic:
		return [...]string{"end", "start", "start workgroup", "start subgroup"}[in.Flags]
	case OpLifetime, OpPresets:
		return [...]string{"end", "start"}[in.Flags]
	case OpOutside:
		return fmt.Sprintf("(%s)", fn.Outsides[in.Aux].Name)
	case OpBarrier, OpFence:
		return Spaces(in.Flags).String()
	case OpMalloc:
		return [...]string{"", "zeroed"}[in.Flags]
	case OpHalt:
		return [...]string{"", "discard"}[in.Flags]
	case OpApproximate, OpRely:
		return fmt.Sprintf("(%s)", p.Approximation(ApproxID(in.Aux)))
	case OpFailIf:
		return fmt.Sprintf("(%s)", Fault(in.Aux))
	case OpUnsupported:
		return fmt.Sprintf("(%s)", fn.Refusals[in.Aux])
	case OpOpaque:
		return fmt.Sprintf("(%s)", fn.Opaques[in.Aux].Name)
	case OpHost:
		return fmt.Sprintf("(%s)", fn.Hosts[in.Aux].Name)
	case OpConverge:
		return fmt.Sprintf("(%s)", fn.Convergences[in.Aux].Name)
	case OpCall:
		if c := &fn.Calls[in.Aux]; c.Callee == nil {
			return "to " + p.reg(c.Target)
		}
		return "to " + fn.Calls[in.Aux].Callee.Source.Name
	case OpJump:
		return p.edge(in.Aux)
	case OpBranch:
		return p.edge(int32(in.B)) + " or " + p.edge(int32(in.C))
	case OpSwitch:
		table := &fn.Switches[in.Aux]
		cases := []string{p.edge(table.Fallback)}
		for _, value := range table.Values {
			cases = append(cases, fmt.Sprint(value, " ", p.edge(table.Edges[value])))
		}
		return strings.Join(cases, ", ")
	}
	return ""
}

func (p printer) edge(index int32) string {
	e := &p.fn.Edges[index]
	text := "to " + p.fn.Source.Label(e.To)
	if len(e.Dst) > 0 {
		text += fmt.Sprintf(" (%s = %s)", p.list(e.Dst), p.list(e.Src))
	}
	return text
}
