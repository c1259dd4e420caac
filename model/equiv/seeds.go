package equiv

import (
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
)

// programInputs is how many seeded inputs a long program gets. Its main seldom
// reads more than argc, and the guided search finds the values that it tests for.
const programInputs = 3

// isLongProgram reports whether the routine is a main that takes long, and calls nothing outside.
func (h *search) isLongProgram() bool {
	const long = 20_000
	isOpen := func(run *interp.Run) bool { return run.LastOutside != "" }
	return h.routines[0].Main && h.longest > long && h.Searcher.Inputs == 0 && !slices.ContainsFunc(h.fresh, isOpen)
}

// seeded tries new seeds until there are enough inputs, or no more to be had.
func (h *search) seeded() {
	const stale = interp.CountingSeeds + 2*interp.Styles
	want := cmp.Or(h.Searcher.Inputs, max(defaultInputs, h.routines[0].Variety))
	for misses := 0; misses < stale && !h.over(); {
		enough := h.Outcome.Inputs >= want && (h.seed >= interp.CountingSeeds+interp.Styles || h.Searcher.Inputs != 0)
		if enough && (h.spent > h.allowance(bonusSpend) || h.Outcome.Inputs >= 8*want) || h.spent > h.seededLimit() {
			return
		}
		if h.isLongProgram() && h.Outcome.Inputs >= programInputs {
			return
		}
		h.seed++
		in, r := interp.Seeded(h.seed), h.routines[0]
		in.Specialized = h.specialization
		if r.Lanes > sem.SubgroupSize && !r.Waits && !h.routines[1].Waits && h.seed%8 != 0 {
			in.Lanes = sem.SubgroupSize
		}
		if r.Lanes > 0 && r.Program.Traits.FiniteFloats && h.seed%8 == 5 {
			in.AddWorkgroup()
		}
		run, count := h.start(in), h.Outcome.Inputs
		if run.End == interp.Exhausted && h.raiseFuel(run) {
			run = h.start(in)
		}
		h.consider(run, true)
		isFault := run.End == interp.Undefined || len(run.Breaches) > 0
		if isFault && !run.Steered && run.Approx <= sem.AddressApprox {
			h.inevitable++
		} else {
			h.avoidable++
		}
		switch exhausted := run.End == interp.Exhausted; {
		case h.Outcome.Inputs > count:
			misses = 0
		case len(run.Sources) == 0 && !run.UsedSeed && !h.readsMore && in.Lanes == 0 && !exhausted:
			// No other seed would change it.
			return
		case run.Usable() || exhausted || h.Discarded >= 2*stale:
			misses++
		}
	}
}

// seededLimit returns the fuel after which no more seeds are tried.
func (h *search) seededLimit() int {
	switch {
	case !h.strict || h.Searcher.Inputs != 0:
		return seededSpend
	case len(h.next) == 0 && !h.hopeless: // nothing has been compared yet
		return 8 * h.effort() * strictSpend
	}
	return h.effort() * strictSpend
}

// raiseFuel reports whether a run that used up its fuel is worth repeating with more, and grants
// that. A whole program gets much more, unless it is the outside world that keeps it going.
func (h *search) raiseFuel(run *interp.Run) bool {
	const warnings, factor, fewCalls = 4, 10, 64
	switch {
	case h.raisedFuel > 0 || h.hopeless || run.Ops < h.fuel:
		return false
	case h.routines[0].Main && run.Exchanges < fewCalls:
		h.fuel = programFuel
	case h.Outcome.Inputs == 0 && h.endless >= warnings:
		h.fuel *= factor
	default:
		return false
	}
	h.raisedFuel, h.endless = h.fuel, 0
	return true
}
