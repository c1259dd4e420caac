package proof

import (
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
)

// A cut is a pair of blocks, with what holds whenever both functions come to them together.
type cut struct {
	blocks  [2]int32
	members []member // for each live register, the earlier function's first
	classes []class
	facts   []smt.Term // about the arguments
	stale   bool       // the paths from it have not been run since its invariant changed
	stalls  []*cut     // that the earlier function comes to while the later stays here
	lost    *Failure   // the first value of the earlier function that has no equal here
}

// A member is a register that holds the value of a class, or its opposite.
type member struct {
	class   int32
	negated bool
}

// alwaysPoison is the class of a register of the earlier function that has held only
// poison so far. Any value refines that, so it joins a class once it has another.
const alwaysPoison = -1

// isWild reports whether the nth live value is poison that the earlier function holds, and no pointer.
func (s *simulation) isWild(n int, v value) bool {
	if v.poison != smt.True {
		return false
	}
	b := s.bodies[earlier]
	live := b.blocks[s.sides[earlier].block].live
	return n < len(live) && b.scalars[live[n]].Kind != sem.Pointer
}

// A class is some registers that are equal.
type class struct {
	sort
	fixed value // if it has bits, the value: a constant, or one that depends only on the arguments
}

// liveValues returns what the live registers hold, and the first of the earlier
// function that the later lacks, or -1.
//
// The earlier function may do less than it can, so where the later has a value
// that refines one of its own, it is given that instead.
func (s *simulation) liveValues() (values []value, lost int) {
	var live [2][]value
	values = s.scratch[:0]
	for side, b := range s.bodies {
		start := len(values)
		for _, r := range b.blocks[s.sides[side].block].live {
			values = append(values, reduced(s.facts, s.get(side, r)))
		}
		live[side] = values[start:]
	}
	s.scratch = values
	s.Work += len(values) / 4
	live[earlier] = values[:len(live[earlier])]
	shared := make(map[identity]bool, len(live[earlier]))
	for _, x := range live[earlier] {
		shared[s.unsigned(x)] = false
	}
	var spare []value
	for _, y := range live[later] {
		if _, ok := shared[s.unsigned(y)]; ok {
			shared[s.unsigned(y)] = true
		} else if len(spare) < mostSpare {
			spare = append(spare, y)
		}
	}
	lost = -1
	for i, x := range live[earlier] {
		if shared[s.unsigned(x)] || s.isWild(i, x) {
			continue
		}
		j := slices.IndexFunc(spare, func(y value) bool { return s.mayStandFor(x, y) })
		if j >= 0 {
			values[i] = spare[j]
		} else if lost < 0 && s.hasLocal(x.identity) {
			lost = i
		}
	}
	return values, lost
}

// mostSpare is how many values of the later function are tried in place of one of the earlier.
const mostSpare = 8

func (s *simulation) mayStandFor(x, y value) bool {
	goal := s.refines(x, y)
	if !slices.Equal(s.sortedVariables(x.bits), s.sortedVariables(y.bits)) { // it is not worth the solver's time
		return s.facts.Reduce(goal) == smt.True
	}
	return goal != smt.False && s.holds(goal)
}

func (s *simulation) sortedVariables(t smt.Term) []smt.Term {
	return slices.Sorted(slices.Values(s.Variables(t)))
}

// unsigned returns an identity that a Boolean shares with its opposite.
func (s *simulation) unsigned(v value) identity {
	if s.Width(v.bits) == 1 {
		v.bits, _ = s.Positive(v.bits)
	}
	return v.identity
}

// arrive ends a path at a cut.
func (s *simulation) arrive(values []value, lost int) {
	key := [2]int32{s.sides[earlier].block, s.sides[later].block}
	c := s.cuts[key]
	if c == nil {
		c = s.newCut(key, values)
	}
	s.weaken(c, values)
	if s.sides[later].blocks == 0 && !slices.Contains(s.from.stalls, c) {
		s.from.stalls = append(s.from.stalls, c)
	}
	if lost >= 0 && c.lost == nil {
		b := s.bodies[earlier]
		c.lost = cmp.Or(s.from.lost, s.failure(ValueDiffers, b.nameOf(b.blocks[key[earlier]].live[lost])))
	}
}

// newCut makes the strongest invariant that a first arrival allows.
func (s *simulation) newCut(key [2]int32, values []value) *cut {
	c := &cut{blocks: key, members: make([]member, len(values)), stale: true}
	numbers := map[identity]int32{}
	for i, v := range values {
		if s.isWild(i, v) {
			c.members[i].class = alwaysPoison
			continue
		}
		id := s.unsigned(v)
		n, ok := numbers[id]
		c.members[i].negated = id != v.identity
		v.identity = id
		if !ok {
			n = int32(len(c.classes))
			numbers[id] = n
			c.classes = append(c.classes, class{sort{width: s.Width(v.bits)}, v})
		}
		c.members[i].class = n
	}
	c.facts = slices.DeleteFunc(slices.Clone(s.facts.List()), s.IsLocal)
	s.cuts[key] = c
	at, _ := slices.BinarySearchFunc(s.order, c, compareCuts)
	s.order = slices.Insert(s.order, at, c)
	return c
}

func compareCuts(a, b *cut) int { return slices.Compare(a.blocks[:], b.blocks[:]) }

// weaken drops from an invariant what does not hold of an arrival.
func (s *simulation) weaken(c *cut, values []value) {
	type part struct {
		class int32
		identity
	}
	old := slices.Clone(c.classes)
	first := make([]identity, len(old))
	parts := map[part]int32{}
	for i, v := range values {
		m := &c.members[i]
		if m.class == alwaysPoison || s.isWild(i, v) {
			continue
		}
		if m.negated {
			v = s.negated(v)
		}
		if first[m.class].bits == smt.None {
			first[m.class] = v.identity
		}
		if key := (part{m.class, v.identity}); v.identity != first[m.class] {
			if _, ok := parts[key]; !ok {
				parts[key] = int32(len(c.classes))
				c.classes = append(c.classes, old[m.class])
			}
			m.class = parts[key]
		}
		s.admit(&c.classes[m.class], v)
	}
	for i, v := range values {
		if c.members[i].class == alwaysPoison && !s.isWild(i, v) {
			c.members[i], c.stale = s.memberFor(c, values, v), true
		}
	}
	count := len(c.facts)
	c.facts = slices.DeleteFunc(c.facts, func(t smt.Term) bool { return s.facts.Reduce(t) != smt.True })
	c.stale = c.stale || len(c.facts) < count || !slices.Equal(old, c.classes)
}

// memberFor returns a place for a value beside a register that holds it too, or else in a new class.
func (s *simulation) memberFor(c *cut, values []value, v value) member {
	for i, other := range slices.Backward(values) {
		if other.identity == v.identity && c.members[i].class != alwaysPoison {
			return c.members[i]
		}
	}
	c.classes = append(c.classes, class{sort{width: s.Width(v.bits)}, v})
	s.admit(&c.classes[len(c.classes)-1], v)
	return member{class: int32(len(c.classes) - 1)}
}

// admit widens a class so that it may have a value.
func (s *simulation) admit(c *class, v value) {
	c.poison = c.poison || v.poison != smt.False
	c.varies = c.varies || v.varies != smt.False
	c.pointer = c.pointer || v.origin != smt.None
	if v != c.fixed || s.hasLocal(v.identity) || s.IsLocal(v.varies) || s.IsLocal(v.mixed) {
		c.fixed = value{}
	}
}

// nextCut returns a cut that is stale. It takes them round in the order of the
// code, so that one round carries many changes.
func (s *simulation) nextCut() *cut {
	at, found := slices.BinarySearchFunc(s.order, s.from, compareCuts)
	if found {
		at++
	}
	for i := range s.order {
		if c := s.order[(at+i)%len(s.order)]; c.stale {
			return c
		}
	}
	return nil
}

// resume starts a path at a cut, knowing only its invariant.
func (s *simulation) resume(c *cut) {
	s.from, c.stale = c, false
	values := make([]value, len(c.classes))
	for i, class := range c.classes {
		values[i] = class.fixed
		if class.fixed.bits == smt.None {
			values[i] = s.classLeaf(i, class.sort)
		}
	}
	members := c.members
	for side, b := range s.bodies {
		s.sides[side].block = c.blocks[side]
		for _, r := range b.blocks[c.blocks[side]].live {
			v := s.poison(min(b.scalars[r].Bits, 64))
			if members[0].class != alwaysPoison {
				v = values[members[0].class]
			}
			if members[0].negated {
				v = s.negated(v)
			}
			s.set(side, r, v)
			members = members[1:]
		}
	}
	for _, t := range c.facts {
		s.facts.Assume(t)
	}
}

// classLeaf returns the unknown value of a class. All cuts share these, since no path sees two cuts.
func (s *simulation) classLeaf(number int, kind sort) value {
	leaves := s.classLeaves[kind]
	if number >= len(leaves) {
		leaves = append(leaves, make([]value, number+1-len(leaves))...)
		s.classLeaves[kind] = leaves
	}
	if leaves[number].bits == smt.None {
		leaves[number] = s.leaf(symbol{kind: classSymbol, n: [2]int64{int64(len(s.symbols))}}, kind)
	}
	return leaves[number]
}

// findStall looks for a cycle of cuts in which only the earlier function moves.
// It would then run for ever, while the later might go on to do something.
func (s *simulation) findStall() *Failure {
	const open, closed = 1, 2
	state := map[*cut]int{}
	var cycles func(c *cut) bool
	cycles = func(c *cut) bool {
		if state[c] != 0 {
			return state[c] == open
		}
		state[c] = open
		found := slices.ContainsFunc(c.stalls, cycles)
		state[c] = closed
		return found
	}
	i := slices.IndexFunc(s.order, cycles)
	if i < 0 {
		return nil
	}
	for side := range s.sides {
		s.sides[side].block = s.order[i].blocks[side]
	}
	return s.failure(LoopDropped, "")
}
