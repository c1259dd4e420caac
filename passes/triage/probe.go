package triage

// The ends of a group may agree although a step in it is wrong, since a later one
// may undo the fault. So each step is also probed: run on a few inputs, against the
// start of its group. If that shows anything, the group ends there, and is searched.

import (
	"maps"
	"slices"
)

// probeBudget is how many operations all probes may take.
const probeBudget = 90_000_000

// mayProbe reports whether there is the budget to probe an entry at most steps.
func (w *walk) mayProbe(s *baseline) bool {
	const generosity = 2 // not every step changes every entry
	return w.probeCredit > 0 && s.probeCost*w.progress.OfSteps <= generosity*probeBudget
}

// probe reports whether a step of a group seems to change a result.
func (w *walk) probe(v, previous *version) (differs bool) {
	if !slices.ContainsFunc(slices.Collect(maps.Values(w.baselines)), w.mayProbe) {
		return false
	}
	isWhole := true
	for _, e := range w.entries(v) {
		s, funcs := w.baselines[e.Name], v.reach(e)
		isAlike := s != nil && s.blocked == nil && s.entry.Signature == e.Signature
		switch {
		case !v.changed(previous, funcs):
		case !isAlike || !w.mayProbe(s) || slices.ContainsFunc(funcs, isPartial):
			isWhole = false
		case w.probeEntry(s, v):
			return true
		}
	}
	if isWhole {
		w.probed++
	}
	return false
}

func (w *walk) probeEntry(s *baseline, v *version) (differs bool) {
	before := s.lowered
	if before == nil {
		before = s.routine(s.entry.Name)
		w.probeCredit -= loweringCost * before.Size
	}
	after := v.routine(s.entry.Name)
	differs, spent := s.search.Probe(w.ctx, before, after)
	s.probeCost = spent + loweringCost*after.Size
	w.probeCredit -= s.probeCost
	return differs
}
