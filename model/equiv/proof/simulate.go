package proof

import (
	"context"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
)

// A simulation shows by induction that one function refines another.
//
// A cut is a pair of blocks, one of each function, with an invariant: which
// registers are equal there, and which are constant. From a cut, the earlier
// function is run on terms along each of its paths. The later follows it: to the
// same event whenever it has one, and on through its own added blocks when the
// earlier comes to a join. That pair of blocks is the next cut.
//
//	earlier      A ──────────────────────────► B
//	             ┆ x = x'                      ┆ y = y', selector = 2
//	later        A' ──► flow ──► dispatch ───► B'
//
// The first arrival at a cut makes its invariant, from all that happens to be
// true then. Other arrivals weaken it, and the paths from it are run again. Once
// nothing changes, each invariant holds on every arrival, so loops need no bound.
// Where cuts are put is only a guess, and a bad one can only lose the proof.
type simulation struct {
	*pairing
	*algebra
	path
	ctx      context.Context
	strategy strategy
	bodies   [2]*body
	limit    int // on Work

	facts   *smt.Facts
	regs    [2][]value
	changes []change
	careful bool // the later is only trying a block, which is not worth the solver's time

	cuts   map[[2]int32]*cut
	order  []*cut
	from   *cut      // where the path began
	taken  [2][]bool // by edge
	doubts func(edge *sem.Edge) bool

	classLeaves map[sort][]value
	scratch     []value
}

// A strategy says where cuts go.
type strategy uint8

const (
	atJoins   strategy = iota // at each join of the earlier function, which suits a change of control flow
	nearJoins                 // or a few blocks on, if more values are equal there, as after a loop is rotated
	inLoops                   // only as loops demand, so that code may move between blocks
	nowhere                   // which suits a loop that ends after a few rounds
	strategies
)

// run returns why there is no proof, or nil.
func (s *simulation) run() (failure *Failure) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *Failure:
			failure = p
		default:
			panic(p)
		}
	}()
	s.facts = s.NewFacts()
	s.cuts = map[[2]int32]*cut{}
	for side, b := range s.bodies {
		s.regs[side] = make([]value, len(b.cells))
		s.taken[side] = make([]bool, len(b.Edges))
	}
	start := s.save()
	s.from = new(cut)
	s.begin()
	if failure = s.explore(); failure != nil {
		return failure
	}
	for c := s.nextCut(); c != nil; c = s.nextCut() {
		s.restore(start)
		s.resume(c)
		if failure = s.explore(); failure != nil {
			return failure
		}
	}
	return s.findStall()
}

// begin gives both functions the same arguments.
func (s *simulation) begin() {
	for side, b := range s.bodies {
		for _, r := range b.blocks[0].live {
			s.set(side, r, s.constant(side, r))
		}
		for i, r := range b.Params {
			s.set(side, r, s.unknown(symbol{kind: parameterSymbol, n: [2]int64{int64(i)}}, b.scalars[r]))
		}
	}
}

func (s *simulation) checkLimit() {
	if s.Work > s.limit || s.ctx.Err() != nil {
		panic(s.failure(TooLarge, ""))
	}
}

// failure returns a reason, at the blocks to which both functions have come.
func (s *simulation) failure(reason Reason, subject string) *Failure {
	f := s.failureOf(reason, subject)
	for side, b := range s.bodies {
		f.Blocks[side] = b.blocks[s.sides[side].block].id
	}
	return f
}

// fail returns why this path loses the proof, or nil if no run can take it.
func (s *simulation) fail(reason Reason, subject string) *Failure {
	switch {
	case s.holds(smt.False):
		return nil
	case s.from.lost != nil && reason != NotModelled:
		return s.from.lost
	}
	return s.failure(reason, subject)
}

// explore runs the earlier function along all paths from where it is to the next cuts.
func (s *simulation) explore() *Failure {
	s.checkLimit()
	o := s.next(earlier)
	for ; o != nil && o.role != transfer; o = s.next(earlier) {
		if o.Op == sem.OpReturn && s.funcs[earlier].Contract.Promise.Has(sem.NoReturn) {
			return nil
		}
		if o.role == event {
			return s.follow(o)
		}
		if !s.step(earlier, o) {
			return nil
		}
		s.checkLimit()
	}
	exits, decider := s.exits(earlier, o)
	if !s.require(earlier, s.isDefined(decider)) {
		return nil
	}
	if slices.ContainsFunc(exits, func(e exit) bool { return e.edge != exits[0].edge }) {
		s.sides[earlier].decisions++
	}
	return s.fork(earlier, exits, s.enter)
}

// fork goes on along each of some exits.
func (s *simulation) fork(side int, exits []exit, goOn func() *Failure) *Failure {
	here := s.save()
	for _, e := range exits {
		if side == earlier && len(exits) > 1 && s.isDead(e) {
			continue
		}
		s.facts.Assume(e.condition)
		s.take(side, e.edge)
		if failure := goOn(); failure != nil {
			return failure
		}
		s.restore(here)
	}
	return nil
}

// isDead reports whether an exit that no run has taken cannot be taken on this path.
func (s *simulation) isDead(e exit) bool {
	suspect := !s.taken[earlier][e.edge] && s.doubts(&s.bodies[earlier].Edges[e.edge])
	return suspect && s.facts.Imply(s.Not(e.condition), s.deadBudget)
}

// enter goes on from the start of a block of the earlier function, or makes a cut there.
func (s *simulation) enter() *Failure {
	const patience, most, longestUnrolling = 3, 8, 100
	b := &s.bodies[earlier].blocks[s.sides[earlier].block]
	s.due = s.due || b.isHeader || b.isJoin() && s.strategy != inLoops
	s.spins = s.spins || b.isHeader && !s.isFinite(earlier)
	if s.strategy == nowhere && s.sides[earlier].blocks > longestUnrolling {
		return s.failure(TooLarge, "")
	}
	if !s.due || s.strategy == nowhere {
		return s.explore()
	}
	here := s.save()
	s.catchUp()
	if s.sides[later].index == 0 && s.storesAgree(false) {
		if s.spins && s.isFinite(later) {
			return s.fail(AddsPromise, "mustprogress to a loop, as clang does without -fno-finite-loops")
		}
		values, lost := s.liveValues()
		if lost < 0 || s.strategy == atJoins || s.delays >= patience {
			s.arrive(values, lost)
			return nil
		}
	}
	if s.delays >= most {
		return s.fail(MemoryDiffers, "")
	}
	s.restore(here)
	s.delays++
	return s.explore()
}

// follow runs the later function to its next event, which must be the earlier's, and goes on after it.
func (s *simulation) follow(want *operation) *Failure {
	s.checkLimit()
	o := s.next(later)
	for ; o != nil && o.role != transfer; o = s.next(later) {
		if o.role == event {
			return s.meet(want, o)
		}
		if !s.step(later, o) {
			return s.fail(reasonAgainst(o), s.bodies[later].nameOf(o.A))
		}
		s.checkLimit()
	}
	exits, ok := s.laterExits(o)
	switch {
	case !ok:
		return s.fail(MayBeUndefined, s.bodies[later].nameOf(o.A))
	case s.hasLooped():
		return s.fail(MayNotEnd, "")
	}
	failure := s.fork(later, exits, func() *Failure { return s.follow(want) })
	if failure != nil && len(exits) > 1 && failure != s.from.lost && (failure.Reason == EffectsDiffer || failure.Reason == MayBeUnreachable) {
		failure.Reason, failure.Subject = BranchDiffers, s.bodies[later].nameOf(o.A)
		failure.Blocks[later] = s.bodies[later].blockOf(o.pc)
	}
	return failure
}

// reasonAgainst says why an operation of the later function could not be shown to be safe.
func reasonAgainst(o *operation) Reason {
	switch {
	case o.role == access:
		return NewAccess
	case o.Op == sem.OpFailIf && sem.Fault(o.Aux) == sem.ReachesUnreachable:
		return MayBeUnreachable
	}
	return MayBeUndefined
}

// hasLooped reports whether the later function has gone much further since the cut than it need.
func (s *simulation) hasLooped() bool {
	return s.sides[later].blocks > 4*len(s.bodies[later].blocks)+s.sides[earlier].blocks
}

// laterExits returns the exits that the later function may take, and whether its transfer is defined.
func (s *simulation) laterExits(o *operation) ([]exit, bool) {
	exits, decider := s.exits(later, o)
	if !s.IsConst(decider.bits) {
		s.sides[later].decisions++
	}
	if len(exits) > 1 && s.careful {
		return nil, false
	}
	for i := 0; i < len(exits) && len(exits) > 1; {
		if s.holds(s.Not(exits[i].condition)) {
			exits = slices.Delete(exits, i, i+1)
		} else {
			i++
		}
	}
	if o != nil && o.Op == sem.OpBranch && len(exits) == 1 { // whatever undef picks, it goes this way
		return exits, s.holds(s.Not(s.Or(decider.poison, decider.mixed)))
	}
	return exits, s.holds(s.isDefined(decider))
}
