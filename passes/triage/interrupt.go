package triage

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/timeline"
)

// interruption returns the finding of a step at which the compiler crashes or
// its log is damaged, and nil for any other.
func interruption(t *timeline.Timeline, step int) *Finding {
	source := t.Step(step).Source
	if source == nil {
		return nil
	}
	f := &Finding{Step: step, Before: max(step-1, 0)}
	switch crash := source.Crash; {
	case crash != nil:
		f.Verdict, f.Crash = Crash, crash
		f.Pass, f.Function = crash.Pass, crash.Func
	case source.Damage != "":
		f.Verdict, f.Pass = Unknown, t.Step(step).Pass
		f.Why = source.Damage
	default:
		return nil
	}
	return f
}

// addInterruptions weighs the crashes and the damage of a log against what was
// found in its programs.
func (r *Result) addInterruptions(t *timeline.Timeline) {
	for _, span := range t.Spans() {
		r.weigh(interruption(t, span.Last))
	}
	slices.SortStableFunc(r.Others, func(a, b Finding) int { return a.Step - b.Step })
}

// weigh adds an interruption, which may be nil. The first crash outranks all else.
// Damage outranks only Same and Unknown: a fault in the part that the log does
// show is a fault all the same.
func (r *Result) weigh(f *Finding) {
	old := r.Finding
	switch {
	case f == nil:
		return
	case f.Verdict < old.Verdict || old.Verdict == Crash:
		r.Others = append(r.Others, *f)
		return
	case old.Verdict >= Differs && old.Step <= f.Step:
		r.Cause = &old
	case old.Verdict > Same:
		r.Others = append(r.Others, old)
	}
	r.Finding = *f
}
