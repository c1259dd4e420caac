package equiv

import (
	"context"

	"github.com/cfgstep/cfgstep/model/interp"
)

// probeSpend is the fuel after which a probe tries no more inputs.
const probeSpend = 40_000

// Probe compares two routines on a few inputs, at a small part of the cost of Compare, and reports
// whether they seem to differ. The inputs are those with which the last search reached something new.
func (s *Searcher) Probe(ctx context.Context, before, after *interp.Routine) (differs bool, spent int) {
	h := s.newSearch(ctx, before, after)
	inputs := s.telling
	if inputs == nil {
		for seed := range uint64(interp.Styles) {
			inputs = append(inputs, interp.Seeded(interp.CountingSeeds+seed+1))
		}
	}
	for _, in := range inputs {
		run := h.start(in.Clone())
		if run.Usable() {
			later, w := h.judge.judge(run)
			differs = w != nil && w.Verdict >= Reconvergence || later.End == interp.Exhausted
		}
		if differs {
			s.hint = in
		}
		if differs || h.spent > probeSpend {
			break
		}
	}
	return differs, h.spent
}
