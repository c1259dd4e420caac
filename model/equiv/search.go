package equiv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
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

// A Searcher looks for an input on which two versions of a routine differ. It
// keeps its inputs and the later version's runs for the next comparison.
type Searcher struct {
	// Inputs, if not 0, replaces defaultInputs.
	Inputs int

	// Effort, if not 0, multiplies the fuel for more inputs than that.
	Effort int

	seed    uint64
	pursued map[uint64]bool // the goals of guided inputs so far, by what their comparisons saw
	patient bool            // the usual fuel was too little
	kept    []*interp.Run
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

// A search is one comparison of a Search.
type search struct {
	judge
	*Searcher
	Outcome
	fuel    int
	endless int             // runs of the earlier program that used up their fuel
	longest int             // the operations of its longest run that did not
	seen    map[uint64]bool // the signatures of inputs
	reached [2]reach
	seeds   []seedInput
	slow    *interp.Run // the earlier program's shortest run that the later did not finish
	next    []*interp.Run
}

// reach is what the runs of one program have done so far.
type reach struct {
	edges     []bool
	relations []sem.Relation
	tries     map[goal]int
}

func (s *Searcher) newSearch(ctx context.Context, before, after *interp.Routine) *search {
	h := &search{judge: judge{ctx: ctx, routines: [2]*interp.Routine{before, after}}, Searcher: s, seen: map[uint64]bool{}}
	if h.fuel = searchFuel + 8*before.Size; s.patient {
		h.fuel *= 10
	}
	for side, r := range h.routines {
		h.reached[side] = reach{make([]bool, r.Program.EdgeCount), make([]sem.Relation, r.Program.SiteCount), map[goal]int{}}
	}
	return h
}

// Compare searches for a witness, and makes it small. It fails only if ctx ends.
func (s *Searcher) Compare(ctx context.Context, before, after *interp.Routine) (Outcome, error) {
	h := s.newSearch(ctx, before, after)
	for _, run := range s.kept {
		if run.Routine != before {
			run = h.start(run.Input)
		}
		if h.consider(run, true); h.over() {
			break
		}
	}
	h.seeded()
	h.guided()
	if h.slow != nil && h.Verdict < Differs {
		h.retryWithMoreFuel()
	}
	if w := h.Witness; w != nil && w.Runs[1].End != interp.Exhausted {
		h.Witness = h.shrink(w)
	}
	s.kept = h.next
	return h.outcome(), ctx.Err()
}

// Replay compares two routines on one input. It fails only if ctx ends.
func Replay(ctx context.Context, before, after *interp.Routine, in *interp.Input) (Outcome, error) {
	h := new(Searcher).newSearch(ctx, before, after)
	h.judge.patient, h.fuel = true, endlessFuel
	h.consider(h.start(in.Clone()), false)
	return h.outcome(), ctx.Err()
}

// Alike compares each entry of two modules on a number of inputs. It returns
// nil only if all were compared and none differs.
func Alike(ctx context.Context, before, after *ir.Module, inputs int) error {
	var programs [2]*interp.Program
	for side, m := range [2]*ir.Module{before, after} {
		var err error
		if programs[side], err = interp.Load(m); err != nil {
			return err
		}
	}
	result := fmt.Errorf("%w: there is nothing to run", ErrUnknown)
	for i, e := range programs[0].Entries() {
		later := programs[1].Routine(e.Name)
		if later == nil {
			return fmt.Errorf("%s is gone", e.Name)
		}
		o, err := (&Searcher{Inputs: inputs}).Compare(ctx, programs[0].Routine(e.Name), later)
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

func (s *Searcher) effort() int { return max(s.Effort, 1) }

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

// seeded tries new seeds until there are enough inputs, or no more to be had.
func (h *search) seeded() {
	const stale = interp.CountingSeeds + 2*interp.Styles
	want, start := cmp.Or(h.Searcher.Inputs, max(defaultInputs, h.routines[0].Variety)), h.spent
	for misses := 0; misses < stale && !h.over(); {
		enough := h.Outcome.Inputs >= want && (h.seed >= interp.CountingSeeds+interp.Styles || h.Searcher.Inputs != 0)
		if enough && (h.spent > h.effort()*bonusSpend || h.Outcome.Inputs >= 8*want) || h.spent-start > seededSpend {
			return
		}
		h.seed++
		in, r := interp.Seeded(h.seed), h.routines[0]
		if r.Lanes > sem.SubgroupSize && !r.Waits && !h.routines[1].Waits && h.seed%8 != 0 {
			in.Lanes = sem.SubgroupSize
		}
		run, count := h.start(in), h.Outcome.Inputs
		if h.consider(run, true); h.Outcome.Inputs > count {
			misses = 0
		} else if misses++; run.End == interp.Exhausted && count == 0 && h.Discarded == 4 && !h.Searcher.patient {
			h.Searcher.patient, h.fuel = true, 10*h.fuel
		} else if len(run.Sources) == 0 && !run.UsedSeed && in.Lanes == 0 && run.End != interp.Exhausted {
			return
		} else if !run.Usable() && run.End != interp.Exhausted && h.Discarded < 2*stale {
			misses--
		}
	}
}

// consider compares the later program with a run of the earlier, and returns
// its run if they were compared. The input is kept if it reaches something new.
func (h *search) consider(before *interp.Run, keep bool) *interp.Run {
	signature := sem.Mix(before.Signature, uint64(len(before.Lanes)))
	if before.UsedSeed {
		signature = sem.Mix(signature, before.Input.Seed)
	}
	repeated := h.seen[signature]
	if h.seen[signature] = true; !before.Usable() {
		if h.Discarded++; h.Why == "" {
			h.Why = cmp.Or(before.Guess, before.Why)
		}
		return nil
	}
	if repeated && keep {
		return nil
	}
	after, w := h.judge.judge(before)
	if w == nil && after.End != interp.Finished {
		if h.Unfinished++; h.Unfinished == 1 {
			h.Why = after.Why
		}
		if after.End == interp.Exhausted && (h.slow == nil || before.Ops < h.slow.Ops) {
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
func (h *search) keep(run *interp.Run) {
	const largest = 1 << 20
	if run.Memory > largest {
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
	slow := h.smallest(h.slow.Input, func(in *interp.Input) bool {
		before := h.start(in)
		return before.Usable() && h.run(1, in, interp.Options{Fuel: h.laterFuel(before)}).End == interp.Exhausted
	})
	h.judge.patient = true
	if h.consider(h.start(slow), false) != nil {
		h.Unfinished--
	}
	h.judge.patient = false
}

// note adds what a run reached, and reports whether any of it is new.
func (h *search) note(side int, run *interp.Run) (fresh bool) {
	r := &h.reached[side]
	for i, taken := range run.Covered[:min(len(run.Covered), len(r.edges))] {
		fresh, r.edges[i] = fresh || taken && !r.edges[i], r.edges[i] || taken
	}
	for i, rel := range run.Relations[:min(len(run.Relations), len(r.relations))] {
		fresh, r.relations[i] = fresh || rel&^r.relations[i] != 0, r.relations[i]|rel
	}
	if fresh {
		h.seeds = append(h.seeds, seedInput{side, run})
	}
	return fresh
}

func (h *search) outcome() Outcome {
	if h.Outcome.Inputs == 0 {
		h.Verdict = Unknown
	}
	for side, r := range h.routines {
		for _, fn := range r.Funcs {
			c := Coverage{Func: fn.Source}
			for _, e := range fn.Edges {
				if !fn.Facts.Graph().Reachable(e.From) {
					continue
				}
				if c.Edges++; !h.reached[side].edges[e.ID] {
					c.Missed = append(c.Missed, [2]ir.BlockID{e.From, e.To})
				}
			}
			h.Coverage[side] = append(h.Coverage[side], c)
		}
	}
	return h.Outcome
}

// Example returns an input for r, one that it finishes and that takes it far if
// such is easily found. It fails only if ctx ends.
func Example(ctx context.Context, r *interp.Routine) (*interp.Input, error) {
	const seeds = 16
	best, most := interp.Seeded(1), -1
	for seed := range uint64(seeds) {
		run := r.Execute(ctx, interp.Seeded(seed+1), interp.Options{Fuel: searchFuel + 8*r.Size})
		if edges := len(slices.DeleteFunc(run.Covered, func(taken bool) bool { return !taken })); run.Usable() && edges > most {
			best, most = run.Input, edges
		}
	}
	return best, ctx.Err()
}
