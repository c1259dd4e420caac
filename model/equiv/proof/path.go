package proof

import (
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
)

// The two sides of a proof.
const (
	earlier = iota
	later
)

// A path is how far both functions have come since the last cut. Its lists only
// grow at their ends, so a copy of it can be returned to.
type path struct {
	sides   [2]progress
	events  int    // that both have had
	epoch   int    // how many of them may have changed memory
	touched []span // what the earlier has accessed in this epoch
	due     bool   // the earlier has come to a block that calls for a cut
	spins   bool   // or to the header of a loop that need not end
	delays  int    // how many blocks it has entered since
}

type progress struct {
	block, index int32
	blocks       int // that it has entered
	decisions    int
	stores       []store // in this epoch
	work         []work
	counted      []identity // what it has frozen, and the kinds of local that it has made
}

// A snapshot is a state to which a simulation can return.
type snapshot struct {
	path
	facts, changes int
}

// A change is what a register held before it was set.
type change struct {
	side int
	reg  sem.Reg
	old  value
}

func (s *simulation) save() snapshot { return snapshot{s.path, len(s.facts.List()), len(s.changes)} }

func (s *simulation) restore(to snapshot) {
	s.path = to.path
	s.facts.Truncate(to.facts)
	for i := len(s.changes) - 1; i >= to.changes; i-- {
		c := &s.changes[i]
		s.regs[c.side][c.reg] = c.old
	}
	s.changes = s.changes[:to.changes]
}

func (s *simulation) set(side int, r sem.Reg, v value) {
	s.changes = append(s.changes, change{side, r, s.regs[side][r]})
	s.regs[side][r] = v
}

// unknown returns any value of a type that may come from outside a function.
func (s *simulation) unknown(name symbol, scalar sem.Scalar) value {
	if s.programs[earlier].Traits.Contract { // the EVM has no undefined words
		return s.leaf(name, sort{width: min(scalar.Bits, 64), pointer: scalar.Kind == sem.Pointer})
	}
	return s.leaf(name, anyOf(scalar))
}

// get returns what a register holds. If that is not known, the proof is lost.
func (s *simulation) get(side int, r sem.Reg) value {
	v := &s.regs[side][r]
	if v.bits == smt.None && !s.bodies[side].written[r] {
		*v = s.constant(side, r)
	}
	if v.bits == smt.None {
		panic(s.failure(NotModelled, s.bodies[side].nameOf(r)))
	}
	return *v
}

func (s *simulation) gather(side int, regs []sem.Reg) []value {
	values := make([]value, len(regs))
	for i, r := range regs {
		values[i] = s.get(side, r)
	}
	return values
}

// constant returns what a register holds at the start of a call.
func (s *simulation) constant(side int, r sem.Reg) value {
	b := s.bodies[side]
	width := min(b.scalars[r].Bits, 64)
	if name := b.Settable[r]; name != "" {
		return defined(s.Apply(name, width, smt.False))
	}
	return s.valueOf(side, b.cells[r], width)
}

// valueOf returns no value for a cell that is only an estimate. The address of a variable is an unknown.
func (s *simulation) valueOf(side int, cell sem.Cell, width int) value {
	v := defined(s.Const(width, cell.Bits&^cell.Undef))
	switch g := s.programs[side].VariableAt(cell); {
	case !isExact(s.programs[side], cell):
		return value{}
	case cell.IsPoison():
		v = s.poison(width)
	case cell.Undef != 0:
		known := v.bits
		v = s.undef(width)
		v.bits = s.Or(known, s.And(v.bits, s.Const(width, cell.Undef)))
	case g != nil:
		if side == later {
			g = s.twinOf(g) // compareVariables has found it
		}
		v.bits = s.Add(s.addressOf(g), s.Const(64, uint64(sem.OffsetOf(cell.Bits))))
		v.origin = s.Const(originWidth, uint64(g.ID))
	}
	return v
}

// isExact reports whether a constant's cell says just what it is.
// An address outside its variable does not, since it may stand for poison.
func isExact(p *sem.Program, c sem.Cell) bool {
	if g, offset := p.VariableAt(c), sem.OffsetOf(c.Bits); g != nil && (offset < 0 || g.Size != 0 && offset > g.Size) {
		return false
	}
	return c.Approx <= sem.AddressApprox && c.Tag == 0 && (c.IsPoison() || c.IsDefined() || c.Flags == sem.Unstable)
}

// next returns the operation that a side has come to, or nil at the end of a block.
func (s *simulation) next(side int) *operation {
	s.Work++
	p := &s.sides[side]
	if code := s.bodies[side].blocks[p.block].code; int(p.index) < len(code) {
		return &code[p.index]
	}
	return nil
}

// holds reports whether a condition was shown to hold on this path.
func (s *simulation) holds(condition smt.Term) bool { return s.facts.Imply(condition, s.budget) }

// require takes a condition without which a side has undefined behaviour. For the
// earlier it reports whether that may hold, and for the later whether it does.
func (s *simulation) require(side int, condition smt.Term) bool {
	if side == later {
		return s.holds(condition)
	}
	if s.facts.Reduce(condition) == smt.False {
		return false
	}
	s.facts.Assume(condition)
	return true
}

// step runs an operation that is no event and no transfer, and reports what require does.
func (s *simulation) step(side int, o *operation) bool {
	ok := true
	switch {
	case o.Op == sem.OpMove:
		s.set(side, o.Dst, s.get(side, o.A))
	case o.role == pure:
		s.compute(side, o)
	case o.Op == sem.OpDefined:
		ok = s.require(side, s.isDefined(s.get(side, o.A)))
	case o.Op == sem.OpFailIf:
		v := s.get(side, o.A)
		ok = s.require(side, s.And(s.IsZero(v.bits), s.Not(s.Or(v.poison, v.mixed))))
	case o.Op == sem.OpReaches:
		ok = s.reaches(side, o)
	default:
		ok = s.access(side, o)
	}
	if ok {
		s.sides[side].index++
	}
	return ok
}

func (s *simulation) compute(side int, o *operation) {
	operands := s.gather(side, o.reads)
	s.picksOnce = s.areIndependent(side, o.inputs)
	if cells := o.Scalar().Limbs(); o.Wide && cells > 1 {
		for i := range len(operands) / cells {
			operands[i] = s.joined(operands[i*cells:][:cells])
		}
		operands = operands[:len(operands)/cells]
	}
	var v value
	switch o.Op {
	case sem.OpLane:
		v = s.leaf(symbol{kind: laneSymbol}, sort{width: 32})
	case sem.OpFreeze:
		v = s.freeze(operands[0], s.count(side, operands[0].identity))
	case sem.OpAlloca:
		v = s.allocate(side, o)
	default:
		v = s.evaluate(o, operands)
	}
	for i, r := range o.writes {
		if len(o.writes) == 1 {
			s.set(side, r, v)
		} else {
			s.set(side, r, s.limb(v, i))
		}
	}
	s.noteWork(side, o, v.bits)
	if side == earlier && s.nullIsNoObject && (o.Op == sem.OpInBounds || o.Op == sem.OpAlloca) {
		stays := s.And(s.IsZero(operands[0].bits), s.IsZero(operands[len(operands)-1].bits)) // null plus 0
		s.facts.Assume(s.Or(s.Or(v.poison, stays), s.Not(s.IsZero(v.bits))))
	}
}

// count returns how often a side has asked about something before, on this path.
func (s *simulation) count(side int, id identity) (n int64) {
	p := &s.sides[side]
	for _, other := range p.counted {
		if other == id {
			n++
		}
	}
	s.Work += len(p.counted) / 16
	p.counted = append(p.counted, id)
	return n
}

// areIndependent reports whether there are some registers, and no two of them have a leaf in common.
func (s *simulation) areIndependent(side int, regs []sem.Reg) bool {
	var leaves uint64
	for _, r := range regs {
		if leaves&s.regs[side][r].leaves != 0 {
			return false
		}
		leaves |= s.regs[side][r].leaves
	}
	return len(regs) > 0
}

// An exit is a way out of a block.
type exit struct {
	edge      int32 // in Func.Edges, or intoNext
	condition smt.Term
}

const intoNext = -1

// exits returns the ways out of a transfer that the facts do not rule out at a
// glance, and the value that decides. With no operation, the block runs into the next.
func (s *simulation) exits(side int, o *operation) (exits []exit, decider value) {
	switch {
	case o == nil:
		return []exit{{intoNext, smt.True}}, defined(smt.True)
	case o.Op == sem.OpJump:
		return []exit{{o.Aux, smt.True}}, defined(smt.True)
	}
	decider = s.get(side, o.A)
	add := func(edge int32, condition smt.Term) {
		if s.facts.Reduce(condition) != smt.False {
			exits = append(exits, exit{edge, condition})
		}
	}
	if o.Op == sem.OpBranch {
		add(int32(o.B), decider.bits)
		add(int32(o.C), s.Not(decider.bits))
		return exits, decider
	}
	table := &s.bodies[side].Switches[o.Aux]
	if bits, ok := s.Value(s.facts.Reduce(decider.bits)); ok {
		edge, isCase := table.Edges[bits]
		if !isCase {
			edge = table.Fallback
		}
		return []exit{{edge, smt.True}}, decider
	}
	none := smt.True
	for _, bits := range table.Values {
		matches := s.Eq(decider.bits, s.Const(s.Width(decider.bits), bits))
		add(table.Edges[bits], matches)
		none = s.And(none, s.Not(matches))
	}
	add(table.Fallback, none)
	return exits, decider
}

// take moves a side along an edge.
func (s *simulation) take(side int, edge int32) {
	p, b := &s.sides[side], s.bodies[side]
	p.blocks++
	p.index = 0
	if edge == intoNext {
		if int(p.block)+1 == len(b.blocks) {
			panic(s.failure(NotModelled, ""))
		}
		p.block++
		return
	}
	e := &b.Edges[edge]
	s.taken[side][edge] = true
	s.Work += len(e.Src) / 4
	for i, v := range s.gather(side, e.Src) {
		s.set(side, e.Dst[i], v)
	}
	p.block = b.blockAt[e.PC]
}
