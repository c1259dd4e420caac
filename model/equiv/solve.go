package equiv

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/equiv/proof"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
)

// Where runs have found no difference, the solver takes over. It first tries a
// proof. If there is none, it looks for the inputs that sampling misses: it
// follows a run of each program with terms, and asks for an input that goes as
// that one did up to some point, and then takes an edge that no run has taken, or
// gives the two programs different results. Each answer is an input like any other.

// About how many operations of a run take as long as a unit of smt.Context.Work, and as a gate of a query.
const (
	workCost = 8
	gateCost = 60
)

// prove tries a proof, if the runs leave room for one.
func (h *search) prove() {
	if h.Witness != nil || h.excused != nil || h.Unfinished > 0 || len(h.Refusals) > 0 {
		return
	}
	before, after := h.routines[0], h.routines[1]
	prover := proof.New(before.Program.Program, after.Program.Program, h.SolverFuel/gateCost/2)
	result := prover.Prove(h.ctx, before.Routine, after.Routine, h.reached[0].edges)
	h.Proof = &result
	h.SolverSpent += workCost*result.Work + gateCost*result.Gates
}

// A solving is the search for inputs by the solver.
type solving struct {
	*search
	*unknowns
	budget *smt.Budget
	tries  map[aim]int
	asked  map[smt.Term]bool
}

// An aim is an edge of one side, or else an operation that could go another way.
type aim struct {
	side int
	edge int32
	at   *sem.Instr
}

func (h *search) solved() {
	const mostRuns = 32
	gates := h.SolverFuel / gateCost / 2
	s := &solving{
		search: h, unknowns: &unknowns{Context: smt.New(), variables: map[interp.Source]smt.Term{}},
		budget: smt.NewBudget(gates), tries: map[aim]int{}, asked: map[smt.Term]bool{},
	}
	start := h.spent
	runs := slices.Clone(h.fresh[:min(len(h.fresh), mostRuns)])
	slices.SortStableFunc(runs, func(a, b *interp.Run) int { return a.Ops - b.Ops }) // short runs make small queries
	for ; len(runs) > 0 && !s.isDone() && h.spent-start < h.SolverFuel/4; runs = runs[1:] {
		known := len(h.fresh)
		s.solveAround(runs[0])
		runs = slices.Insert(runs, 1, h.fresh[known:]...)
	}
	h.SolverSpent += workCost*s.Work + gateCost*(gates-s.budget.Gates) + h.spent - start
	h.spent = start
}

func (s *solving) isDone() bool {
	return s.Witness != nil && s.Verdict == Differs || s.ctx.Err() != nil ||
		s.budget.IsSpent() || workCost*s.Work > s.SolverFuel/2
}

func (s *solving) follow(side int, run *interp.Run) *shadow {
	const longest = 20_000
	sh := &shadow{
		unknowns: s.unknowns, steps: min(longest, s.SolverFuel/200),
		calls: map[string]int{}, memory: map[uint64]scalar{}, outputs: map[output]scalar{},
	}
	s.run(side, run.Input.Clone(), interp.Options{Fuel: min(s.laterFuel(run), 2*longest), Watch: sh.watch})
	return sh
}

// solveAround tries the inputs that are one decision away from that of a run.
func (s *solving) solveAround(run *interp.Run) {
	if len(run.Sources) == 0 && !s.readsMore || run.Input.IsSpoilt() {
		return
	}
	shadows := [2]*shadow{s.follow(0, run), s.follow(1, run)}
	s.turnAside(1, shadows[1], run.Input, false)
	path := s.turnAside(0, shadows[0], run.Input, false)
	for _, t := range shadows[1].turns { // the earlier program goes the same way, and the later does not
		if t.held != smt.None {
			s.ask(path, s.Not(t.held), run.Input)
		}
	}
	for _, o := range shadows[0].order {
		if x, y := shadows[0].outputs[o], shadows[1].outputs[o]; x.width == y.width && x.term != y.term {
			s.ask(path, s.Not(s.Eq(s.termOf(x), s.termOf(y))), run.Input)
		}
	}
	for side, sh := range shadows {
		s.turnAside(side, sh, run.Input, true)
	}
}

// turnAside asks for the edges that no run has taken, or for the other way of
// each operation that is no branch. It returns the conditions of the whole path.
func (s *solving) turnAside(side int, sh *shadow, in *interp.Input, operations bool) *smt.Facts {
	const triesPerAim = 2
	path, reached := s.NewFacts(), s.reached[side].edges
	for _, t := range sh.turns {
		for _, w := range t.others {
			isMissed := w.edge >= 0 && int(w.edge) < len(reached) && !reached[w.edge]
			isWanted := operations && w.edge < 0 || !operations && isMissed
			if a := (aim{side, w.edge, w.at}); isWanted && s.tries[a] < triesPerAim && s.ask(path, w.condition, in) {
				s.tries[a]++
			}
		}
		if t.held != smt.None {
			path.Assume(t.held)
		}
	}
	return path
}

// ask looks for an input that keeps to a path and meets a goal, and judges it. It reports whether it asked the solver.
func (s *solving) ask(path *smt.Facts, goal smt.Term, from *interp.Input) bool {
	if s.isDone() || s.asked[goal] || path.Reduce(goal) == smt.False {
		return false
	}
	answer, model := path.Solve(goal, s.budget)
	s.asked[goal] = answer != smt.Unsatisfiable // another path may allow it
	if answer != smt.Satisfiable {
		return true
	}
	in := from.Clone()
	for _, src := range s.sources {
		if bits := model[s.variables[src]]; bits != nil {
			in.Set(src, bits.Uint64())
		}
	}
	s.consider(s.start(in), false)
	return true
}
