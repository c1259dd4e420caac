// Package proof shows that a later version of a routine refines an earlier one on
// all inputs and all paths, however long its loops run.
//
// It reads only package sem, so it serves every language. Functions are proved in
// pairs, each by a simulation, and a call is taken to do the same in both if its
// callees are a pair that is proved too. What the prover does not know loses the
// proof: it may fail on a right program, and must never pass a wrong one.
package proof

import (
	"context"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
)

// A Prover proves routines of one program against those of a later one. It
// remembers the functions that they share.
type Prover struct {
	// Claims, if not nil, collects all that the proofs ask of package smt.
	Claims *[]smt.Claim

	programs           [2]*sem.Program
	pairings           map[[2]*sem.Func]*pairing
	classes            classMap
	twins              [2]map[uint32]uint32 // for each side, the other's id of a variable
	budget, deadBudget *smt.Budget          // for the queries of proofs, and for those about edges that may be dead
	gates              int                  // that they began with
	work               int                  // so far
}

// New returns a Prover for two programs, whose queries may have so many gates in all.
func New(before, after *sem.Program, gates int) *Prover {
	return &Prover{
		programs:   [2]*sem.Program{before, after},
		pairings:   map[[2]*sem.Func]*pairing{},
		gates:      gates,
		twins:      [2]map[uint32]uint32{{}, {}},
		classes:    classMap{{}, {}},
		budget:     smt.NewBudget(gates - gates/16),
		deadBudget: smt.NewBudget(gates / 16),
	}
}

// A Result is a proof, or why there is none.
type Result struct {
	Failure *Failure // nil if it is proved
	Assumes Assumptions
	// Dead holds for each program, by sem.Edge.ID, edges that no run takes on which the earlier is defined.
	Dead [2]map[int32]bool
	// Work and Gates are what it took, in the units of package smt.
	Work, Gates int
}

// A pairing is the proof of one pair of functions, given those of its callees.
type pairing struct {
	*Prover
	funcs   [2]*sem.Func
	failed  *Failure
	callees [][2]*sem.Func
	assumed Assumptions
	dead    [2][]int32

	annotations    [2]sem.Annotations
	restrictsReads bool // the later function promises not to read something
	nullIsNoObject bool
}

// Prove tries to prove that one routine refines another. taken says by sem.Edge.ID
// which edges of the earlier program are known to be live, and may be nil.
func (p *Prover) Prove(ctx context.Context, before, after *sem.Routine, taken []bool) Result {
	work, gates := p.work, p.budget.Gates+p.deadBudget.Gates
	r := p.prove(ctx, before, after, taken)
	r.Work, r.Gates = p.work-work, gates-p.budget.Gates-p.deadBudget.Gates
	return r
}

func (p *Prover) prove(ctx context.Context, before, after *sem.Routine, taken []bool) Result {
	r := Result{Dead: [2]map[int32]bool{{}, {}}}
	entries := [2]*ir.Func{before.Func, after.Func}
	alike := before.Lanes == after.Lanes && before.Signature == after.Signature && before.Main == after.Main
	if !alike || p.programs[earlier].Traits != p.programs[later].Traits {
		r.Failure = &Failure{Reason: GlobalDiffers, Funcs: entries, Blocks: noBlocks}
		return r
	}
	work := [][2]*sem.Func{{before.Start, after.Start}}
	seen := map[[2]*sem.Func]bool{work[0]: true}
	for ; len(work) > 0; work = work[1:] {
		pair := p.pairingOf(ctx, work[0], taken)
		if pair.failed != nil {
			failure := *pair.failed
			if failure.Funcs[earlier] == nil {
				failure.Funcs = entries
			}
			return Result{Failure: &failure}
		}
		r.Assumes |= pair.assumed
		for side, dead := range pair.dead {
			for _, id := range dead {
				r.Dead[side][id] = true
			}
		}
		for _, callees := range pair.callees {
			if !seen[callees] {
				seen[callees] = true
				work = append(work, callees)
			}
		}
	}
	return r
}

var noBlocks = [2]ir.BlockID{ir.NoBlock, ir.NoBlock}

func (p *Prover) pairingOf(ctx context.Context, funcs [2]*sem.Func, taken []bool) *pairing {
	if pair := p.pairings[funcs]; pair != nil {
		return pair
	}
	pair := &pairing{Prover: p, funcs: funcs}
	p.pairings[funcs] = pair
	p.work += len(funcs[later].Code) / 2
	pair.failed = pair.compareFrames()
	if pair.failed == nil && !pair.areIdentical() {
		pair.failed = pair.simulate(ctx, taken)
	}
	return pair
}

func (p *pairing) failureOf(reason Reason, subject string) *Failure {
	funcs := [2]*ir.Func{p.funcs[earlier].Source, p.funcs[later].Source}
	return &Failure{Reason: reason, Subject: subject, Funcs: funcs, Blocks: noBlocks}
}

// The limit on smt.Context.Work for one pair of functions grows with their size, up to a second or two.
// A Prover with few gates gets little more than the simplest proofs need.
const (
	baseWork       = 20_000
	workPerOp      = 400
	leastWorkPerOp = 20
	workPerGate    = 150
	mostWork       = 24_000_000
)

// simulate tries each strategy, and returns the failure of the first if all fail.
func (p *pairing) simulate(ctx context.Context, taken []bool) (failure *Failure) {
	size := len(p.funcs[earlier].Code) + len(p.funcs[later].Code)
	limit := min(baseWork+workPerOp*size, leastWorkPerOp*size+workPerGate*p.gates, mostWork)
	var bodies [2]*body
	for side, fn := range p.funcs {
		bodies[side] = newBody(p.programs[side], fn, p.isOrdered())
		bodies[side].finite = p.finiteBlocks(side)
		if !bodies[side].findLive(limit) {
			return p.failureOf(TooLarge, "")
		}
	}
	a := newAlgebra()
	a.Record(p.Claims)
	defer func() { p.work += a.Work + 4*size }()
	doubts := func(e *sem.Edge) bool { return int(e.ID) < len(taken) && !taken[e.ID] }
	for strategy := range strategies {
		s := &simulation{
			pairing: p, algebra: a, ctx: ctx, strategy: strategy, bodies: bodies, limit: limit, doubts: doubts,
			classLeaves: map[sort][]value{},
		}
		f := s.run()
		if f == nil {
			p.assumed |= a.assumes
			s.noteDead()
			return nil
		}
		if failure == nil {
			failure = f
			failure.RanOut = p.budget.RanOut
		}
		if len(bodies[earlier].Edges) == 0 || a.Work > limit {
			break
		}
		limit = min(limit, 3*a.Work+baseWork) // the others may take exponential time
	}
	return failure
}

func (s *simulation) noteDead() {
	for side, b := range s.bodies {
		for i, taken := range s.taken[side] {
			if !taken {
				s.dead[side] = append(s.dead[side], b.Edges[i].ID)
			}
		}
	}
}
