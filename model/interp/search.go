package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// The budgets of a search, in operations.
const (
	searchFuel  = 400_000    // for one lane of one run, besides what the program's size adds
	seededSpend = 60_000_000 // to reach the number of inputs asked for
	bonusSpend  = 300_000    // on more seeded inputs, which small programs get
	guidedSpend = 1_000_000  // on inputs made to reach something new
)

// defaultInputs is how many inputs a Search compares at least, if a program has so many.
const defaultInputs = 32

// A Search looks for an input on which two versions of a routine differ. It
// keeps its inputs and the later version's runs for the next comparison.
type Search struct {
	// Inputs, if not 0, replaces defaultInputs.
	Inputs int

	// Effort, if not 0, multiplies the fuel for more inputs than that.
	Effort int

	seed    uint64
	pursued map[uint64]bool // the goals of guided inputs so far, by what their comparisons saw
	patient bool            // the usual fuel was too little
	kept    []*Run
}

// An Outcome is what a search found.
type Outcome struct {
	Verdict Verdict
	Witness *Witness // nil for Same and Unknown
	Inputs  int      // different ones, on which both programs were compared
	// Discarded counts the inputs on which the earlier program has undefined
	// behaviour or does not finish, and Unfinished those on which only the later
	// does not. Why explains the first of the latter, or else of the former.
	Discarded, Unfinished int
	Why                   string
	Coverage              [2][]Coverage
}

// Coverage says which edges of a function the compared runs took.
type Coverage struct {
	Func   *ir.Func
	Edges  int             // that a path from its entry leads to
	Missed [][2]ir.BlockID // from and to
}

// A hunt is one comparison of a Search.
type hunt struct {
	judge
	*Search
	Outcome
	fuel    int
	endless int             // runs of the earlier program that used up their fuel
	longest int             // the operations of its longest run that did not
	seen    map[uint64]bool // the signatures of inputs
	reached [2]reach
	leads   []lead
	slow    *Run // the earlier program's shortest run that the later did not finish
	next    []*Run
}

// reach is what the runs of one program have done so far.
type reach struct {
	edges     []bool
	relations []Relation
	tries     map[goal]int
}

func (s *Search) hunt(ctx context.Context, before, after *Routine) *hunt {
	h := &hunt{judge: judge{ctx: ctx, routines: [2]*Routine{before, after}}, Search: s, seen: map[uint64]bool{}}
	if h.fuel = searchFuel + 8*before.size; s.patient {
		h.fuel *= 10
	}
	for side, r := range h.routines {
		h.reached[side] = reach{make([]bool, r.program.edges), make([]Relation, r.program.sites), map[goal]int{}}
	}
	return h
}

// Compare searches for a witness, and makes it small. It fails only if ctx ends.
func (s *Search) Compare(ctx context.Context, before, after *Routine) (Outcome, error) {
	h := s.hunt(ctx, before, after)
	for _, run := range s.kept {
		if run.routine != before {
			run = h.start(run.input)
		}
		if h.consider(run, true); h.over() {
			break
		}
	}
	h.seeded()
	h.guided()
	if h.slow != nil && h.Verdict < Differs {
		h.outwait()
	}
	if w := h.Witness; w != nil && w.Runs[1].End != Exhausted {
		h.Witness = h.shrink(w)
	}
	s.kept = h.next
	return h.outcome(), ctx.Err()
}

// Replay compares two routines on one input. It fails only if ctx ends.
func Replay(ctx context.Context, before, after *Routine, in *Input) (Outcome, error) {
	h := new(Search).hunt(ctx, before, after)
	h.judge.patient, h.fuel = true, endlessFuel
	h.consider(h.start(in.clone()), false)
	return h.outcome(), ctx.Err()
}

// Alike compares each entry of two modules on a number of inputs. It returns
// nil only if all were compared and none differs.
func Alike(ctx context.Context, before, after *ir.Module, inputs int) error {
	var programs [2]*Program
	for side, m := range [2]*ir.Module{before, after} {
		var err error
		if programs[side], err = Load(m); err != nil {
			return err
		}
	}
	result := fmt.Errorf("%w: there is nothing to run", ErrUnknown)
	for i, e := range programs[0].entries {
		later := programs[1].Routine(e.Name)
		if later == nil {
			return fmt.Errorf("%s is gone", e.Name)
		}
		o, err := (&Search{Inputs: inputs}).Compare(ctx, programs[0].Routine(e.Name), later)
		switch w := o.Witness; {
		case err != nil:
			return err
		case w != nil:
			return fmt.Errorf("%s differs on %v: %q became %q", e.Name, later.Settings(w.Input), w.Runs[0].Results(16), w.Runs[1].Results(16))
		case o.Unfinished > 0:
			return fmt.Errorf("%s no longer finishes: %s", e.Name, o.Why)
		case o.Verdict == Unknown:
			result = fmt.Errorf("%w of %s: %s", ErrUnknown, e.Name, o.Why)
		case i == 0:
			result = nil
		}
	}
	return result
}

// ErrUnknown is wrapped by the error of Alike when it found no difference, but
// had no usable run of the earlier module to compare with.
var ErrUnknown = errors.New("no run finished")

func (s *Search) effort() int { return max(s.Effort, 1) }

func (h *hunt) over() bool { return h.Witness.strength() == strongest || h.ctx.Err() != nil }

// start runs the earlier program. Once some inputs have shown that it may never
// end, it gets only a few times the fuel that any finished run has needed.
func (h *hunt) start(in *Input) *Run {
	const warnings, margin, least = 3, 4, 4000
	fuel := h.fuel * (1 + h.routines[0].laneCount(in)/SubgroupSize)
	if h.endless >= warnings && h.longest > 0 {
		fuel = min(fuel, least+margin*h.longest+8*h.routines[0].size)
	}
	run := h.run(0, in, settings{fuel: fuel})
	if run.End == Exhausted {
		h.endless++
	} else if run.usable() {
		h.longest = max(h.longest, run.Ops)
	}
	return run
}

// seeded tries new seeds until there are enough inputs, or no more to be had.
func (h *hunt) seeded() {
	const stale = countingSeeds + 2*styles
	want, start := cmp.Or(h.Search.Inputs, max(defaultInputs, h.routines[0].Variety)), h.spent
	for misses := 0; misses < stale && !h.over(); {
		enough := h.Outcome.Inputs >= want && (h.seed >= countingSeeds+styles || h.Search.Inputs != 0)
		if enough && (h.spent > h.effort()*bonusSpend || h.Outcome.Inputs >= 8*want) || h.spent-start > seededSpend {
			return
		}
		h.seed++
		in, r := Seeded(h.seed), h.routines[0]
		if r.Lanes > SubgroupSize && !r.waits && !h.routines[1].waits && h.seed%8 != 0 {
			in.lanes = SubgroupSize
		}
		run, count := h.start(in), h.Outcome.Inputs
		if h.consider(run, true); h.Outcome.Inputs > count {
			misses = 0
		} else if misses++; run.End == Exhausted && count == 0 && h.Discarded == 4 && !h.Search.patient {
			h.Search.patient, h.fuel = true, 10*h.fuel
		} else if len(run.sources) == 0 && !run.invented && in.lanes == 0 && run.End != Exhausted {
			return
		} else if !run.usable() && run.End != Exhausted && h.Discarded < 2*stale {
			misses--
		}
	}
}

// consider compares the later program with a run of the earlier, and returns
// its run if they were compared. The input is kept if it reaches something new.
func (h *hunt) consider(before *Run, keep bool) *Run {
	signature := mix(before.signature, uint64(len(before.lanes)))
	if before.invented {
		signature = mix(signature, before.input.seed)
	}
	repeated := h.seen[signature]
	if h.seen[signature] = true; !before.usable() {
		if h.Discarded++; h.Why == "" {
			h.Why = cmp.Or(before.Guess, before.Why)
		}
		return nil
	}
	if repeated && keep {
		return nil
	}
	after, w := h.judge.judge(before)
	if w == nil && after.End != Finished {
		if h.Unfinished++; h.Unfinished == 1 {
			h.Why = after.Why
		}
		if after.End == Exhausted && (h.slow == nil || before.Ops < h.slow.Ops) {
			h.slow = before
		}
		return nil
	}
	if !repeated || h.Outcome.Inputs == 0 {
		h.Outcome.Inputs++
	}
	h.prefer(w)
	if fresh := [2]bool{h.note(0, before), h.note(1, after)}; keep || fresh[0] || fresh[1] {
		h.keep(after)
	}
	return after
}

// keep saves a run for the next comparison, or just its input if it is large.
func (h *hunt) keep(run *Run) {
	const largest = 1 << 20
	if run.memory > largest {
		run = &Run{input: run.input}
	}
	h.next = append(h.next, run)
}

// prefer keeps the stronger of w and the witness so far.
func (h *hunt) prefer(w *Witness) {
	if w.strength() > h.Witness.strength() {
		h.Verdict, h.Witness = w.Verdict, w
	}
}

// outwait gives the later program all the fuel on an input that it did not finish.
func (h *hunt) outwait() {
	slow := h.smallest(h.slow.input, func(in *Input) bool {
		before := h.start(in)
		return before.usable() && h.run(1, in, settings{fuel: h.laterFuel(before)}).End == Exhausted
	})
	h.judge.patient = true
	if h.consider(h.start(slow), false) != nil {
		h.Unfinished--
	}
	h.judge.patient = false
}

// note adds what a run reached, and reports whether any of it is new.
func (h *hunt) note(side int, run *Run) (fresh bool) {
	r := &h.reached[side]
	for i, taken := range run.covered[:min(len(run.covered), len(r.edges))] {
		fresh, r.edges[i] = fresh || taken && !r.edges[i], r.edges[i] || taken
	}
	for i, rel := range run.relations[:min(len(run.relations), len(r.relations))] {
		fresh, r.relations[i] = fresh || rel&^r.relations[i] != 0, r.relations[i]|rel
	}
	if fresh {
		h.leads = append(h.leads, lead{side, run})
	}
	return fresh
}

func (h *hunt) outcome() Outcome {
	if h.Outcome.Inputs == 0 {
		h.Verdict = Unknown
	}
	for side, r := range h.routines {
		for _, fn := range r.functions {
			c := Coverage{Func: fn.source}
			for _, e := range fn.edges {
				if !fn.facts.Graph().Reachable(e.from) {
					continue
				}
				if c.Edges++; !h.reached[side].edges[e.id] {
					c.Missed = append(c.Missed, [2]ir.BlockID{e.from, e.to})
				}
			}
			h.Coverage[side] = append(h.Coverage[side], c)
		}
	}
	return h.Outcome
}

// Example returns an input for r, one that it finishes and that takes it far if
// such is easily found. It fails only if ctx ends.
func (r *Routine) Example(ctx context.Context) (*Input, error) {
	const seeds = 16
	best, most := Seeded(1), -1
	for seed := range uint64(seeds) {
		run := r.run(ctx, Seeded(seed+1), settings{fuel: searchFuel + 8*r.size})
		if edges := len(slices.DeleteFunc(run.covered, func(taken bool) bool { return !taken })); run.usable() && edges > most {
			best, most = run.input, edges
		}
	}
	return best, ctx.Err()
}
