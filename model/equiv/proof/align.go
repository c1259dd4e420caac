package proof

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
)

// This file finds the partner of a block. Nothing in it bears on whether a proof is right.
//
// The partner is where the later function has done the work that the earlier has,
// and would go on to do more. Steering by flags and selectors is no work. So no
// names are needed, and a block that was copied has several partners.

// A work is something that a function has computed.
type work struct {
	op     sem.Op
	result smt.Term
}

// noteWork records a pure operation that has just run, unless it plainly only steers.
func (s *simulation) noteWork(side int, o *operation, result smt.Term) {
	if o.Op != sem.OpPoisonIf && !s.steers(side, o, func(t smt.Term) smt.Term { return t }) {
		result, _ = s.Positive(result)
		s.sides[side].work = append(s.sides[side].work, work{o.Op, result})
	}
}

// steers reports whether an operation of the kind that flags go through has given
// a constant, or handed on an operand, once reduce is applied to those.
func (s *simulation) steers(side int, o *operation, reduce func(smt.Term) smt.Term) bool {
	plain := func(r sem.Reg) smt.Term {
		t, _ := s.Positive(reduce(s.get(side, r).bits))
		return t
	}
	// In its first rounds a counter is constant too. Its bound tells it from a selector, but not from a search among cases.
	rel := sem.Relation(o.Flags) & sem.Unequal
	if o.Op == sem.OpCompare && s.strategy != atJoins && (rel == sem.Less || rel == sem.Greater) {
		return false
	}
	switch o.Op {
	case sem.And, sem.Or, sem.Xor, sem.OpCompare, sem.OpSelect, sem.OpZeroExtend:
		result := plain(o.Dst)
		return s.IsConst(result) || slices.ContainsFunc(o.reads, func(r sem.Reg) bool { return plain(r) == result })
	}
	return false
}

// catchUp runs the later function to the partner of the block that the earlier has come to.
func (s *simulation) catchUp() {
	x, y := &s.sides[earlier], &s.sides[later]
	owed := map[work]int{}
	for _, w := range x.work {
		owed[w]++
	}
	pay := func(w work) bool {
		if owed[w] <= 1 {
			was := owed[w] == 1
			delete(owed, w)
			return was
		}
		owed[w]--
		return true
	}
	for _, w := range y.work {
		pay(w)
	}
	s.Work += len(x.work) / 4
	for !s.hasLooped() {
		s.checkLimit()
		settled := len(owed) == 0 && y.decisions >= x.decisions
		arrived := y.index == 0 && y.blocks > 0
		isCut := s.cuts[[2]int32{x.block, y.block}] != nil
		if arrived && (settled && isCut || s.strategy == atJoins && s.haveOneName()) {
			return
		}
		here := s.save()
		s.careful = y.index == 0 && settled
		ok := s.tryBlock(pay, s.careful || arrived && s.bodies[later].blocks[y.block].isJoin())
		s.careful = false
		if !ok {
			s.restore(here)
			return
		}
	}
}

func (s *simulation) haveOneName() bool {
	var names [2]string
	for side, b := range s.bodies {
		names[side] = b.Source.Label(b.blocks[s.sides[side].block].id)
	}
	return names[earlier] == names[later]
}

// tryBlock runs the rest of a block of the later function. It reports false if
// that has an event, may be undefined or may go two ways, and if strict is set,
// also if it does work that is not owed.
func (s *simulation) tryBlock(pay func(work) bool, strict bool) bool {
	y := &s.sides[later]
	o := s.next(later)
	for ; o != nil && o.role != transfer; o = s.next(later) {
		done := len(y.work)
		if o.role == event || !s.step(later, o) {
			return false
		}
		if len(y.work) > done && !pay(y.work[done]) && strict && !s.steers(later, o, s.facts.Reduce) {
			return false
		}
	}
	exits, ok := s.laterExits(o)
	if !ok || len(exits) != 1 {
		return false
	}
	s.take(later, exits[0].edge)
	return true
}
