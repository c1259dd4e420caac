package proof

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// An operation is an instruction of sem, as the prover runs it.
type operation struct {
	sem.Instr
	role          role
	pc            int32
	continues     bool              // it is not the first of its instruction in the program's text
	approximation sem.Approximation // that Aux stands for, if any
	remark        string            // if not empty, it is an event that stands for an instruction with this sem.Remark
	converges     bool              // and lanes meet at that
	inputs        []sem.Reg         // if that instruction only computes from its operands, their cells
	reads, writes []sem.Reg         // a register for each cell
}

// how returns numbers that tell one pure operation from another.
func (o *operation) how() [2]int64 {
	n := int64(o.Op) | int64(o.Flags)<<8 | int64(o.Kind)<<16 | int64(o.Width)<<24
	if o.continues { // one instruction picks from undef once, however many operations it takes
		n |= 1 << 40
	}
	if o.Op == sem.OpApproximate {
		return [2]int64{n | int64(o.approximation.Kind)<<48, int64(sem.HashText(o.approximation.Subject))}
	}
	return [2]int64{n, int64(o.Aux)}
}

// A role says how an operation takes part in a proof.
type role uint8

const (
	unknown  role = iota // it loses the proof
	pure                 // it computes a term
	check                // the earlier program's may be assumed to pass, and the later's must be shown to
	access               // it reads or writes memory
	event                // both programs must do it, in the same order and with the same operands
	transfer             // it goes to another block
)

// A form says which of A, B and C an operation reads, and whether it sets Dst.
type form struct {
	role     role
	operands string
	gives    bool
}

// forms lists the operations that the prover knows. One that is not listed loses the proof.
var forms = map[sem.Op]form{
	sem.Add: binary, sem.Sub: binary, sem.Mul: binary, sem.Pow: binary,
	sem.UDiv: binary, sem.SDiv: binary, sem.URem: binary, sem.SRem: binary,
	sem.And: binary, sem.Or: binary, sem.Xor: binary, sem.Shl: binary, sem.LShr: binary, sem.AShr: binary,
	sem.Neg: unary, sem.OnesCount: unary, sem.LeadingZeros: unary, sem.TrailingZeros: unary, sem.Reverse: unary,
	sem.FAdd: binary, sem.FSub: binary, sem.FMul: binary, sem.FDiv: binary, sem.OpMath: {pure, "ABC", true},
	sem.OpConvert: unary, sem.OpZeroExtend: unary, sem.OpSignExtend: unary,
	sem.OpCompare: binary, sem.OpTest: binary, sem.OpOffset: binary, sem.OpInBounds: binary, sem.OpIsAligned: unary,
	sem.OpMove: unary, sem.OpFreeze: unary, sem.OpSuspect: unary, sem.OpApproximate: unary,
	sem.OpSelect: {pure, "ABC", true}, sem.OpPoisonIf: {pure, "AC", true}, sem.OpUndefIf: {pure, "AC", true},
	sem.OpLane: {pure, "", true},

	sem.OpDefined: {check, "A", false}, sem.OpFailIf: {check, "A", false}, sem.OpReaches: {check, "AB", false},
	sem.OpLoad: {access, "A", true}, sem.OpStore: {access, "AB", false},

	sem.OpAlloca: {event, "A", true}, sem.OpMalloc: {event, "A", true}, sem.OpFree: {event, "A", false},
	sem.OpLifetime: {event, "AB", false}, sem.OpInvariant: {event, "A", false}, sem.OpVolatile: {event, "AB", false},
	sem.OpCopy: {event, "ABC", false}, sem.OpSet: {event, "ABC", false}, sem.OpLength: {event, "A", true},
	sem.OpCastAddress: {event, "A", true}, sem.OpNarrow: {event, "A", true}, sem.OpWiden: {event, "A", true},
	sem.OpFails: {event, "", true},
	sem.OpFence: bare, sem.OpAtomic: bare, sem.OpDemote: bare,
	sem.OpIsDemoted: {event, "", true}, sem.OpUniform: {event, "A", false},
	sem.OpClass: bare, sem.OpScope: bare, sem.OpPresets: bare, sem.OpRely: bare, sem.OpBarrier: bare,
	sem.OpOpaque: bare, sem.OpOutside: bare, sem.OpHost: bare, sem.OpConverge: bare, sem.OpCall: bare,
	sem.OpReturn: bare, sem.OpHalt: bare, sem.OpUnsupported: bare,

	sem.OpJump: {role: transfer}, sem.OpBranch: {transfer, "A", false}, sem.OpSwitch: {transfer, "A", false},
}

var (
	unary  = form{pure, "A", true}
	binary = form{pure, "AB", true}
	bare   = form{role: event}
)

// operationAt returns an operation of a function.
func operationAt(p *sem.Program, fn *sem.Func, pc int32) operation {
	o := operation{Instr: fn.Code[pc], pc: pc}
	f := forms[o.Op]
	o.role = f.role
	cells, results := 1, 1
	if o.Wide {
		cells, results = o.Scalar().Limbs(), (ResultWidth(&o.Instr)+63)/64
	}
	regs := make([]sem.Reg, 0, len(f.operands)*cells+results)
	for _, name := range f.operands {
		regs = appendCells(regs, [...]sem.Reg{o.A, o.B, o.C}[name-'A'], cells)
	}
	o.reads = regs[:len(regs):len(regs)]
	if f.gives {
		o.writes = appendCells(regs[len(regs):], o.Dst, results)
	}
	switch o.Op {
	case sem.OpTest:
		o.Op, o.Aux = sem.OpCompare, 0
	case sem.OpApproximate, sem.OpRely:
		o.approximation, o.Aux = p.Approximation(sem.ApproxID(o.Aux)), 0
	case sem.OpOpaque:
		o.reads, o.writes = fn.Opaques[o.Aux].Args, fn.Opaques[o.Aux].Results
	case sem.OpOutside:
		site := &fn.Outsides[o.Aux]
		o.reads, o.writes = slices.Concat(site.Args, site.SizeFactors), site.Results
	case sem.OpHost:
		o.reads, o.writes = fn.Hosts[o.Aux].Args, fn.Hosts[o.Aux].Results
	case sem.OpConverge:
		o.reads, o.writes = fn.Convergences[o.Aux].Args, fn.Convergences[o.Aux].Given
	case sem.OpCall, sem.OpReturn:
		site := &fn.Calls[o.Aux]
		o.reads, o.writes = site.Args, site.Results
		if o.Op == sem.OpCall && site.Callee == nil {
			o.reads = append([]sem.Reg{site.Target}, site.Args...)
		}
	}
	return o
}

func appendCells(regs []sem.Reg, first sem.Reg, count int) []sem.Reg {
	for i := range sem.Reg(count) {
		regs = append(regs, first+i)
	}
	return regs
}

// ends reports whether nothing comes after an event.
func (o *operation) ends() bool {
	return o.Op == sem.OpReturn || o.Op == sem.OpHalt || o.Op == sem.OpUnsupported
}

func (o *operation) mayThrow() bool {
	return o.Op == sem.OpCall || o.Op == sem.OpOutside || o.Op == sem.OpHost
}
