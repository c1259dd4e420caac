package triage

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/timeline"
)

// interruption returns the finding of a step at which the compiler crashes or
// its log is cut off, and nil for any other.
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
	case source.CutOff:
		f.Verdict, f.Pass = Unknown, t.Step(step).Pass
		f.Why = fmt.Sprintf("the log is cut off after line %d, so it does not show all that the compiler did", source.Line)
	default:
		return nil
	}
	return f
}

// addInterruptions weighs the crashes and cuts of a timeline against what was
// found in its programs. A crash outranks all else. A cut outranks only Same and
// Unknown: a fault in the part that the log does show is a fault all the same.
func (r *Result) addInterruptions(t *timeline.Timeline) {
	for _, span := range t.Spans() {
		f := interruption(t, span.Last)
		if f == nil {
			continue
		}
		old := r.Finding
		switch {
		case f.Verdict < old.Verdict || old.Verdict == Crash:
			r.Others = append(r.Others, *f)
			continue
		case old.Verdict >= Differs && old.Step <= f.Step:
			r.Cause = &old
		case old.Verdict > Same:
			r.Others = append(r.Others, old)
		}
		r.Finding = *f
	}
	slices.SortStableFunc(r.Others, func(a, b Finding) int { return a.Step - b.Step })
}
