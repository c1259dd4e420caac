package triage

import (
	"context"
	"slices"

	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// freshProblems returns the rules that a step newly breaks. Inside one of our
// passes problems come and go, and one pass may prepare for another by breaking
// a rule, so only what lasts to the end of the timeline counts there.
func (w *walk) freshProblems(v *version) []rules.Problem {
	if w.last == nil {
		w.result.InputStep, w.result.InputProblems = v.step, v.problems
		return nil
	}
	known := w.last.problems
	if start := w.t.Spans()[w.t.SpanOf(w.last.step)]; start.Last != w.last.step {
		known = loadChecked(w.t, start.First-1, w.opt.Func, nil).problems
	}
	fresh := newlyBroken(known, v.problems)
	if len(fresh) > 0 && w.t.Step(v.step).Source == nil {
		final := loadChecked(w.t, w.t.Len()-1, w.opt.Func, nil).problems
		fresh = slices.DeleteFunc(fresh, func(p rules.Problem) bool { return !breaks(final, p) })
	}
	if w.only != 0 && w.only != v.step {
		return nil
	}
	return fresh
}

// noteInvalid blames a step for some problems.
func (w *walk) noteInvalid(v *version, fresh []rules.Problem) {
	unjudged := slices.Clone(w.unread)
	for _, s := range w.baselines {
		if s.entry.Func.Name == fresh[0].Func && s.blocked == nil {
			unjudged = append(unjudged, s.unjudged...)
		}
	}
	f := w.blame(v.step, w.last.step, unjudged)
	f.Verdict, f.Function, f.Problems = Invalid, fresh[0].Func, fresh
	w.findings = append(w.findings, f)
}

// lastValid returns the step to compare after with, which is before unless that
// breaks rules that after obeys. An invalid program has no results to keep, so
// a wrong repair shows only beside the program as it was before it broke. If
// the input is broken too, the last of the least broken steps is returned. Our
// own passes may break a rule for the next to mend, so they are left as they are.
func lastValid(ctx context.Context, t *timeline.Timeline, before, after int, function string) int {
	if t.Step(before).Source == nil && t.Step(after).Source == nil {
		return before
	}
	later := loadChecked(t, after, function, nil)
	if later.err != nil {
		return before
	}
	best, fewest := before, -1
	for step := before; step >= 0 && fewest != 0 && ctx.Err() == nil; step-- {
		isCandidate := step == before || precedesChange(t, step)
		if !isCandidate {
			continue
		}
		v := loadChecked(t, step, function, later)
		if v.err != nil {
			continue
		}
		mended := len(newlyBroken(later.problems, v.problems))
		if fewest < 0 || mended < fewest {
			best, fewest = step, mended
		}
	}
	return best
}

// precedesChange reports whether a step is the input of a pass that changes the program.
func precedesChange(t *timeline.Timeline, step int) bool {
	next := t.Spans()[t.SpanOf(step+1)]
	return next.First == step+1 && next.Changed
}

// breaks reports whether one of some problems breaks p's rule in p's function.
func breaks(problems []rules.Problem, p rules.Problem) bool {
	return slices.ContainsFunc(problems, func(q rules.Problem) bool { return q.Rule == p.Rule && q.Func == p.Func })
}

// newlyBroken returns the problems whose rule their function obeyed before. A
// rule that is broken no more often than before has only moved, as it does when
// a function is renamed or inlined.
func newlyBroken(before, after []rules.Problem) (fresh []rules.Problem) {
	type breach struct{ function, rule string }
	growth, known := map[string]int{}, map[breach]bool{}
	for _, p := range before {
		growth[p.Rule]--
		known[breach{p.Func, p.Rule}] = true
	}
	for _, p := range after {
		growth[p.Rule]++
	}
	for _, p := range after {
		if growth[p.Rule] > 0 && !known[breach{p.Func, p.Rule}] {
			fresh = append(fresh, p)
		}
	}
	return fresh
}
