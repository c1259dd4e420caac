package equiv

import (
	"github.com/cfgstep/cfgstep/model/equiv/proof"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
)

// A shadow follows one lane of a run, and keeps beside each integer that depends
// on the input a term that says how. What it cannot follow stays the number that
// it was. That can only cost a witness, since each one is replayed.
type shadow struct {
	*unknowns
	run    *interp.Run
	steps  int // how many more operations it follows
	frames []shadowFrame
	passed []scalar // the arguments or the results that are on their way to another frame
	calls  map[string]int

	memory  map[uint64]scalar
	turns   []turn
	outputs map[output]scalar
	order   []output
}

// unknowns holds the variable for each scalar of the input, for the runs of both programs.
type unknowns struct {
	*smt.Context
	variables map[interp.Source]smt.Term
	sources   []interp.Source // in the order in which they were read
}

type shadowFrame struct {
	regs    map[sem.Reg]scalar
	results []sem.Reg // of the call that it is making
}

// A scalar is a number of a run, with its term if that depends on the input.
type scalar struct {
	term  smt.Term
	bits  uint64
	width int
	// loaded says that the term holds only if the register has these bits. The host may have written others.
	loaded bool
}

// A turn is a place at which the input decided something.
type turn struct {
	held   smt.Term // what the rest of the run relies on, or None
	others []way
}

// A way is a condition under which a run would have gone otherwise.
type way struct {
	condition smt.Term
	edge      int32 // that it would have taken, or -1
	at        *sem.Instr
}

// An output is something that can be observed: an address, or a cell of the nth call of a name.
type output struct {
	name    string
	n, cell int
	address uint64
}

func (s *shadow) read(fn *sem.Func, cells []sem.Cell, r sem.Reg) scalar {
	c, x := cells[r], s.frames[len(s.frames)-1].regs[r]
	if x.term != smt.None && (!x.loaded || x.bits == c.Bits) {
		return scalar{term: x.term, bits: c.Bits, width: x.width}
	}
	x = scalar{bits: c.Bits, width: min(fn.Scalars[r].Bits, 64)}
	if c.Source == 0 || !c.IsDefined() {
		return x
	}
	src := s.run.Sources[c.Source-1]
	fits := src.Scalar.Kind != sem.Pointer && src.Scalar.Bits == x.width
	if fits && s.run.Input.Get(src)&sem.Mask(x.width) == c.Bits {
		if s.variables[src] == smt.None {
			s.variables[src] = s.Var(x.width, false)
			s.sources = append(s.sources, src)
		}
		x.term = s.variables[src]
	}
	return x
}

func (u *unknowns) termOf(x scalar) smt.Term {
	if x.term == smt.None {
		return u.Const(x.width, x.bits)
	}
	return x.term
}

// watch implements interp.Options.Watch.
func (s *shadow) watch(run *interp.Run, depth int, fn *sem.Func, in *sem.Instr, cells []sem.Cell) {
	if s.steps == 0 {
		return
	}
	s.steps--
	s.run = run
	s.move(depth, fn)
	read := func(r sem.Reg) scalar { return s.read(fn, cells, r) }
	readAll := func(regs []sem.Reg) (all []scalar) {
		for _, r := range regs {
			all = append(all, read(r))
		}
		return all
	}
	frame := &s.frames[depth-1]
	take := func(edge int32) { frame.set(fn.Edges[edge].Dst, readAll(fn.Edges[edge].Src)) }
	switch in.Op {
	case sem.OpMove, sem.OpFreeze, sem.OpPoisonIf, sem.OpUndefIf, sem.OpSuspect, sem.OpApproximate:
		frame.regs[in.Dst] = read(in.A)
	case sem.OpSelect:
		frame.regs[in.Dst] = s.choose(in, read(in.C), read(in.A), read(in.B))
	case sem.OpLoad:
		x := s.memory[s.pin(read(in.A))+uint64(in.Aux)]
		x.loaded = true
		if x.width != int(in.Width) {
			x = scalar{}
		}
		frame.regs[in.Dst] = x
	case sem.OpStore:
		s.store(s.pin(read(in.A))+uint64(in.Aux), read(in.B))
	case sem.OpFailIf:
		s.decide(read(in.A), in, -1)
	case sem.OpJump:
		take(in.Aux)
	case sem.OpBranch:
		taken, other := in.B, in.C
		if cells[in.A].Bits == 0 {
			taken, other = other, taken
		}
		s.decide(read(in.A), in, fn.Edges[other].ID)
		take(int32(taken))
	case sem.OpSwitch:
		take(s.pick(fn, in, read(in.A)))
	case sem.OpCall:
		s.passed, frame.results = readAll(fn.Calls[in.Aux].Args), fn.Calls[in.Aux].Results
	case sem.OpReturn:
		s.passed = readAll(fn.Calls[in.Aux].Args)
		if depth == 1 {
			s.call("", s.passed)
		}
	case sem.OpOutside:
		s.call(fn.Outsides[in.Aux].Name, readAll(fn.Outsides[in.Aux].Args))
	case sem.OpHost:
		s.call(fn.Hosts[in.Aux].Name, readAll(fn.Hosts[in.Aux].Args))
	case sem.OpOpaque:
		s.call(fn.Opaques[in.Aux].Name, readAll(fn.Opaques[in.Aux].Args))
	default:
		if in.Op.IsPure() || in.Op == sem.OpTest {
			s.compute(frame, in, read)
		}
	}
}

func (f *shadowFrame) set(regs []sem.Reg, values []scalar) {
	for i, r := range regs[:min(len(regs), len(values))] {
		f.regs[r] = values[i]
	}
}

// move follows the run into a call, or out of some.
func (s *shadow) move(depth int, fn *sem.Func) {
	if depth < len(s.frames) {
		s.frames = s.frames[:depth]
		s.frames[depth-1].set(s.frames[depth-1].results, s.passed)
	}
	for depth > len(s.frames) {
		frame := shadowFrame{regs: map[sem.Reg]scalar{}}
		frame.set(fn.Params, s.passed)
		s.frames = append(s.frames, frame)
	}
	s.passed = nil
}

func (s *shadow) compute(frame *shadowFrame, in *sem.Instr, read func(sem.Reg) scalar) {
	depends := false
	operand := func(r sem.Reg) (whole smt.Term) {
		for i := range in.Scalar().Limbs() {
			x := read(r + sem.Reg(i))
			depends = depends || x.term != smt.None
			limb := s.Resize(s.termOf(x), in.Scalar().Limb(i).Bits, false)
			if i > 0 {
				limb = s.Concat(limb, whole)
			}
			whole = limb
		}
		return whole
	}
	x, y, result := operand(in.A), operand(in.B), smt.None
	if depends && in.Op != sem.OpOffset {
		unchecked := *in
		if in.Op <= sem.Reverse {
			unchecked.Flags = 0
		}
		result, _ = proof.Exact(s.Context, &unchecked, x, y)
	}
	width := sem.Scalar{Bits: proof.ResultWidth(in)}
	for i := range width.Limbs() {
		limb := scalar{width: width.Limb(i).Bits}
		if result != smt.None {
			limb.term = s.Extract(result, 64*i, limb.width)
		}
		frame.regs[in.Dst+sem.Reg(i)] = limb
	}
}

func (s *shadow) choose(in *sem.Instr, cond, yes, no scalar) scalar {
	switch {
	case cond.term != smt.None && cond.width == 1 && yes.width == no.width:
		s.turns = append(s.turns, turn{others: []way{{s.Not(s.asItIs(cond)), -1, in}}})
		return scalar{term: s.Ite(cond.term, s.termOf(yes), s.termOf(no)), width: yes.width}
	case cond.bits != 0:
		return yes
	}
	return no
}

// asItIs returns the condition that a scalar has the bits that it has.
func (s *shadow) asItIs(x scalar) smt.Term { return s.Eq(x.term, s.Const(x.width, x.bits)) }

// pin notes that the run relies on an address, and returns that.
func (s *shadow) pin(address scalar) uint64 {
	if address.term != smt.None {
		s.turns = append(s.turns, turn{held: s.asItIs(address)})
	}
	return address.bits
}

func (s *shadow) decide(cond scalar, in *sem.Instr, otherEdge int32) {
	if cond.term != smt.None {
		held := s.asItIs(cond)
		s.turns = append(s.turns, turn{held, []way{{s.Not(held), otherEdge, in}}})
	}
}

// pick notes a switch, and returns the edge that it takes.
func (s *shadow) pick(fn *sem.Func, in *sem.Instr, selector scalar) int32 {
	table := &fn.Switches[in.Aux]
	edge, isCase := table.Edges[selector.bits]
	if !isCase {
		edge = table.Fallback
	}
	if selector.term == smt.None {
		return edge
	}
	t := turn{held: smt.True}
	for _, bits := range table.Values {
		matches := s.Eq(selector.term, s.Const(selector.width, bits))
		t.held = s.And(t.held, s.Not(matches))
		t.others = append(t.others, way{matches, table.IDs[bits], in})
	}
	if isCase {
		t.others = append(t.others, way{t.held, fn.Edges[table.Fallback].ID, in})
		t.held = s.asItIs(selector)
	}
	s.turns = append(s.turns, t)
	return edge
}

func (s *shadow) store(address uint64, x scalar) {
	s.memory[address] = x
	if sem.ObjectOf(address) < sem.FirstUnnamed {
		s.observe(output{address: address}, x)
	}
}

func (s *shadow) call(name string, args []scalar) {
	s.calls[name]++
	for i, x := range args {
		s.observe(output{name: name, n: s.calls[name], cell: i}, x)
	}
}

func (s *shadow) observe(o output, x scalar) {
	if _, seen := s.outputs[o]; !seen {
		s.order = append(s.order, o)
	}
	s.outputs[o] = x
}
