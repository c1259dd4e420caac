package equiv

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
)

// The budgets of a search, in operations.
const (
	searchFuel  = 400_000     // for one lane of one run, besides what the program's size adds
	programFuel = 200_000_000 // for one run of a whole program that needs more
	seededSpend = 60_000_000  // to reach the number of inputs asked for
	strictSpend = 1_500_000   // the same under LLVM's rules, where seeds are only the start of the search
	bonusSpend  = 300_000     // on more seeded inputs, which small programs get
	guidedSpend = 1_000_000   // on inputs made to reach something new
)

// defaultInputs is how many inputs a Search compares at least, if a program has so many.
const defaultInputs = 32

// A Searcher looks for an input on which two versions of a routine differ. It
// keeps its inputs and the later version's runs for the next comparison.
type Searcher struct {
	// Inputs, if not 0, replaces defaultInputs.
	Inputs int

	// Effort, if not 0, multiplies the fuel for more inputs than that.
	Effort int

	// Brief cuts that fuel, for one of very many comparisons.
	Brief bool

	// SolverFuel, if not 0, has it try a proof, and then ask the solver for inputs.
	// It is about how many operations of a run take as long as the solver may.
	SolverFuel int

	seed       uint64
	pursued    map[uint64]bool // the goals of guided inputs so far, by what their comparisons saw
	raisedFuel int             // for one lane of one run, if the usual was too little
	hopeless   bool            // the last comparison had no run that finished, whatever its fuel
	hint       *interp.Input   // the last witness
	telling    []*interp.Input // those with which the last comparison reached something new
	kept       []*interp.Run
	rng        *rand.Rand

	specialization specialization // of all its inputs
}

// A search is one comparison of a Search.
type search struct {
	judge
	*Searcher
	Outcome
	fuel       int
	endless    int             // runs of the earlier program that used up their fuel
	longest    int             // the operations of its longest run that did not
	seen       map[uint64]bool // the signatures of inputs
	reached    [2]reach
	seeds      []seedInput
	slow       *interp.Run // the earlier program's shortest run that the later did not finish
	next       []*interp.Run
	keptMemory int // the bytes of those runs

	// Of the earlier program: those that reached something new, and a few that are of no use.
	fresh, failed []*interp.Run
	addresses     []uint64 // see exported
	readsMore     bool
	usedState     bool

	// The runs of the earlier program that have undefined behaviour.
	tolerated int      // how many ran on, and then agreed with the later program
	excused   *Witness // one that did not agree
	// How many seeded runs had it on a path that no input has a say in, and how many did not.
	inevitable, avoidable int
}

// reach is what the runs of one program have done so far.
type reach struct {
	edges     []bool
	relations []sem.Relation
	called    map[goal]sem.Relation // what the probes in helpers have seen
	tries     map[goal]int
}

func (s *Searcher) newSearch(ctx context.Context, before, after *interp.Routine) *search {
	h := &search{
		judge: judge{ctx: ctx, routines: [2]*interp.Routine{before, after}}, Searcher: s, seen: map[uint64]bool{},
	}
	h.strict = before.Program.Traits.HasPoison && after.Program.Traits.HasPoison
	h.fuel = max(searchFuel+8*before.Size, s.raisedFuel)
	for side, r := range h.routines {
		h.reached[side] = reach{
			edges: make([]bool, r.Program.EdgeCount), relations: make([]sem.Relation, r.Program.SiteCount),
			called: map[goal]sem.Relation{}, tries: map[goal]int{},
		}
	}
	return h
}

// Compare searches for a witness, and makes it small. It fails only if ctx ends.
func (s *Searcher) Compare(ctx context.Context, before, after *interp.Routine) (Outcome, error) {
	o := s.specialized(ctx, before, after, s.search(ctx, before, after))
	return o, ctx.Err()
}

// search is Compare for one specialization.
func (s *Searcher) search(ctx context.Context, before, after *interp.Routine) Outcome {
	h := s.newSearch(ctx, before, after)
	if s.hint != nil {
		h.consider(h.start(s.hint.Clone()), false)
	}
	for _, run := range s.kept {
		if h.over() {
			h.next = append(h.next, &interp.Run{Input: run.Input})
			continue
		}
		if run.Routine != before || h.alignLanes(run.Input) {
			run = h.start(run.Input)
		}
		h.consider(run, true)
	}
	h.seeded()
	h.guided()
	h.mutated()
	if h.slow != nil && h.Verdict < Differs {
		h.retryWithMoreFuel()
	}
	if s.SolverFuel > 0 && h.Verdict < Differs {
		h.prove()
		if !h.IsProved() {
			h.solved()
		}
	}
	if w := h.Witness; w != nil && w.Runs[1].End != interp.Exhausted {
		h.Witness = h.shrink(w)
	}
	s.kept, s.telling = h.next, nil
	for _, run := range h.fresh {
		s.telling = append(s.telling, run.Input)
	}
	s.hopeless = h.endless > 0 && h.longest == 0 && len(h.next) == 0
	if s.hopeless {
		s.raisedFuel = 0
	}
	o := h.outcome()
	if o.Witness != nil {
		s.hint = o.Witness.Input
	}
	return o
}

// Forget drops the runs that s keeps, and with them their programs. It keeps their inputs.
func (s *Searcher) Forget() {
	for i, run := range s.kept {
		s.kept[i] = &interp.Run{Input: run.Input}
	}
}

// Replay compares two routines on one input. It fails only if ctx ends.
func Replay(ctx context.Context, before, after *interp.Routine, in *interp.Input) (Outcome, error) {
	h := new(Searcher).newSearch(ctx, before.For(in), after.For(in))
	h.patient, h.fuel = true, endlessFuel
	if before.Main {
		h.fuel = programFuel
	}
	h.consider(h.run(0, in.Clone(), interp.Options{Fuel: h.fuel, Audit: math.MaxInt, AuditClasses: true}), false)
	return h.outcome(), ctx.Err()
}

func (s *Searcher) effort() int { return max(s.Effort, 1) }

// allowance returns the fuel for one kind of further inputs, given the usual.
func (s *Searcher) allowance(spend int) int {
	const briefShare = 8
	if s.Brief {
		return spend / briefShare
	}
	return s.effort() * spend
}

func (h *search) over() bool { return h.Witness.strength() == strongest || h.ctx.Err() != nil }

// start runs the earlier program. Once some inputs have shown that it may never
// end, it gets only a few times the fuel that any finished run has needed.
func (h *search) start(in *interp.Input) *interp.Run {
	const warnings, margin, least = 3, 4, 4000
	fuel := h.fuel * (1 + h.routines[0].LaneCount(in)/sem.SubgroupSize)
	if h.endless >= warnings && h.longest > 0 {
		fuel = min(fuel, least+margin*h.longest+8*h.routines[0].Size)
	}
	run := h.run(0, in, interp.Options{Fuel: fuel})
	if run.End == interp.Exhausted {
		h.endless++
	} else if run.Usable() {
		h.longest = max(h.longest, run.Ops)
	}
	return run
}

// signatureOf returns a hash of all the input that a run used.
func signatureOf(run *interp.Run) uint64 {
	signature := sem.Mix(run.Signature, uint64(len(run.Lanes)))
	if run.UsedSeed {
		signature = sem.Mix(signature, run.Input.Seed)
	}
	for name, shape := range run.Input.Shapes {
		signature += sem.Mix(sem.HashText(name), sem.HashText(fmt.Sprint(shape)))
	}
	return sem.Mix(signature, sem.HashText(strings.Join(run.Input.Calls, ",")))
}

// discard notes a run of the earlier program to which no other can be held.
//
// LLVM's rules are such that many a working program breaks them. So if such a
// run ran on, and nothing better has been found, it is compared all the same.
func (h *search) discard(before *interp.Run, repeated bool) {
	const mostFailed = 8
	h.Discarded++
	if h.Why == "" {
		h.Why = whyUnusable(before)
	}
	if before.Refused != nil {
		if h.Refusals == nil {
			h.Refusals = map[string]string{}
		}
		h.Refusals[before.Refused.Name] = cmp.Or(h.Refusals[before.Refused.Name], before.Why)
	}
	if repeated {
		return
	}
	if len(h.failed) < mostFailed && before.End != interp.Exhausted {
		h.failed = append(h.failed, before)
	}
	if !h.strict || before.End != interp.Finished || h.Outcome.Inputs > 0 && !h.routines[0].Main {
		return
	}
	switch after, w := h.judge.judge(before); {
	case w != nil:
		h.excuse(w)
	case after.End == interp.Finished:
		h.tolerated++
		h.note(0, before)
		h.note(1, after)
		h.keep(after)
	}
}

// whyUnusable says why a run is of no use, and names the outside function that may be the cause.
func whyUnusable(run *interp.Run) string {
	why := cmp.Or(run.Flaw(), run.Why)
	if run.LastOutside != "" && run.End != interp.Unsupported {
		why += ", after a call of " + run.LastOutside + ", which has no body"
	}
	return why
}

// excuse notes a difference on an input on which the earlier program has undefined
// behaviour. In a whole program that is the user's own, and worth telling.
func (h *search) excuse(w *Witness) {
	if h.excused == nil && h.routines[0].Main && w.Runs[0].Exchanges == 0 {
		h.excused = w
	}
}

// consider compares the later program with a run of the earlier, and returns
// its run if they were compared. The input is kept if it reaches something new.
func (h *search) consider(before *interp.Run, keep bool) *interp.Run {
	signature := signatureOf(before)
	repeated := h.seen[signature]
	h.seen[signature] = true
	h.usedState = h.usedState || before.UsedState
	if !before.Usable() {
		h.discard(before, repeated)
		return nil
	}
	if repeated && keep {
		return nil
	}
	h.rounded = false
	after, w := h.judge.judge(before)
	if w != nil && w.Through.Kind == sem.UndefinedBehaviour {
		h.Discarded++
		h.Why = cmp.Or(h.Why, w.Through.Subject)
		h.excuse(w)
		return nil
	}
	if w == nil && after.End != interp.Finished {
		h.Unfinished++
		if h.Unfinished == 1 {
			h.Why = after.Why
		}
		if after.End == interp.Exhausted && (h.slow == nil || before.Ops < h.slow.Ops) {
			h.slow = before
		}
		return nil
	}
	if len(after.Sources) > len(before.Sources) { // more of the input counts than the earlier program read
		h.readsMore = true
		delete(h.seen, signature)
		signature = sem.Mix(signature, after.Signature)
		repeated = h.seen[signature]
		h.seen[signature] = true
	}
	if !repeated || h.Outcome.Inputs == 0 {
		h.Outcome.Inputs++
	}
	h.Rounded = h.Rounded || h.rounded
	h.prefer(w)
	fresh := [2]bool{h.note(0, before), h.note(1, after)}
	if fresh[0] || fresh[1] || len(h.fresh) == 0 {
		h.fresh = append(h.fresh, before)
	}
	if keep && !repeated || fresh[0] || fresh[1] {
		h.keep(after)
	}
	return after
}

// keep saves a run for the next comparison, or just its input if it is large.
func (h *search) keep(run *interp.Run) {
	const largest, mostInAll = 1 << 20, 4 << 20
	run.Partner = nil
	h.keptMemory += run.Memory
	isTied := run.UsedPartner || run.LastOutside != "" // to this pair
	if run.Memory > largest || h.keptMemory > mostInAll || isTied || run.Arithmetic.Filling != 0 {
		// What the outside did was planned for another.
		run = &interp.Run{Input: run.Input}
	}
	h.next = append(h.next, run)
}

// prefer keeps the stronger of w and the witness so far.
func (h *search) prefer(w *Witness) {
	if w.strength() > h.Witness.strength() {
		h.Verdict, h.Witness = w.Verdict, w
	}
}

// retryWithMoreFuel gives the later program all the fuel on an input that it did not finish.
func (h *search) retryWithMoreFuel() {
	slow := h.smallest(h.slow.Input, shrinkSpend, func(in *interp.Input) bool {
		before := h.start(in)
		return before.Usable() && h.run(1, in, interp.Options{Fuel: h.laterFuel(before)}).End == interp.Exhausted
	})
	h.patient = true
	if h.consider(h.start(slow), false) != nil {
		h.Unfinished--
	}
	h.patient = false
}

// note adds what a run reached, and reports whether any of it is new.
func (h *search) note(side int, run *interp.Run) (fresh bool) {
	r := &h.reached[side]
	for i, taken := range run.Covered[:min(len(run.Covered), len(r.edges))] {
		if taken && !r.edges[i] {
			fresh, r.edges[i] = true, true
		}
	}
	for i, rel := range run.Relations[:min(len(run.Relations), len(r.relations))] {
		fresh = fresh || rel&^r.relations[i] != 0
		r.relations[i] |= rel
	}
	hasNewCaller := false
	for i := range run.Probes {
		if p := &run.Probes[i]; p.Callers != 0 {
			g := goal{site: p.Site, callers: p.Callers}
			hasNewCaller = hasNewCaller || r.called[g] == 0
			r.called[g] |= p.Relation()
		}
	}
	if fresh || hasNewCaller {
		h.seeds = append(h.seeds, seedInput{side, run})
	}
	return fresh
}
