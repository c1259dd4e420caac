package triage

import (
	"maps"
	"slices"
)

// blame returns a finding at a step, with the other steps that may be at fault.
func (w *walk) blame(step, before int, unjudged []int) Finding {
	f := Finding{Step: step, Before: before, Pass: w.t.Step(step).Pass}
	suspects := slices.Clone(unjudged)
	var unlisted []StepName
	for _, n := range append(slices.Clone(unjudged), step) {
		if source := w.t.Step(n).Source; source != nil {
			suspects = append(suspects, source.Suspects...)
			f.Caveat = source.Caveat
			if other := (StepName{-1, source.Unlisted}); other.Pass != "" && !slices.Contains(unlisted, other) {
				unlisted = append(unlisted, other)
			}
		}
	}
	slices.Sort(suspects)
	for _, n := range slices.Compact(suspects) {
		f.Suspects = append(f.Suspects, w.name(n))
	}
	f.Suspects = append(f.Suspects, unlisted...)
	return f
}

func (w *walk) skip(step int, why string) {
	i, known := w.skips[why]
	if !known {
		i = len(w.result.Skipped)
		w.skips[why] = i
		w.result.Skipped = append(w.result.Skipped, Skip{Why: why})
	}
	steps := &w.result.Skipped[i].Steps
	at, listed := slices.BinarySearchFunc(*steps, step, func(s StepName, step int) int { return s.Step - step })
	if !listed {
		*steps = slices.Insert(*steps, at, w.name(step))
	}
}

// comparedBefore reports whether the function of a result was also compared at an earlier step.
func (w *walk) comparedBefore(r *Result) bool {
	for _, s := range w.baselines {
		if s.entry.Func.Name == r.Function && s.firstCompared > 0 && s.firstCompared < r.Step {
			return true
		}
	}
	return false
}

// unknownAt returns the finding that a step was not judged.
func (w *walk) unknownAt(step, before int, why string) Finding {
	return Finding{Verdict: Unknown, Step: step, Before: before, Pass: w.t.Step(step).Pass, Why: why}
}

// noteLooseEnds adds the findings for the changes that no later step has let the walk judge.
func (w *walk) noteLooseEnds(first int) {
	if w.ctx.Err() != nil {
		if w.judged != nil {
			first = w.judged.step
		}
		const why = "triage was interrupted, and found no fault up to there"
		w.findings = append(w.findings, Finding{Verdict: Unknown, Step: first, Before: first, Why: why})
		return
	}
	w.noteUnjudged()
	if len(w.unread) > 0 && w.only == 0 {
		why := "its result cannot be read, nor can any later one"
		w.findings = append(w.findings, w.unknownAt(w.unread[0], w.last.step, why))
	}
}

// noteUnjudged adds a finding for each entry with a change that could not be run.
func (w *walk) noteUnjudged() {
	for _, name := range slices.Sorted(maps.Keys(w.baselines)) {
		switch s := w.baselines[name]; {
		case s.blocked != nil:
			w.findings = append(w.findings, *s.blocked)
		case len(s.unjudged) > 0 && w.only == 0 && !w.isSettled():
			f := w.unknownAt(s.unjudged[0], s.step, "no later dump shows all of the function that it changed")
			f.Function = s.entry.Func.Name
			w.findings = append(w.findings, f)
		}
	}
}

// conclude picks the finding to report.
func (w *walk) conclude(first int) {
	r := &w.result
	w.noteLooseEnds(first)
	r.Evidence.Edges, r.Evidence.Missed = w.coverage.worst()
	slices.SortStableFunc(w.findings, func(a, b Finding) int { return a.Step - b.Step })
	if len(w.findings) > 0 {
		i := best(w.findings)
		r.Finding = w.findings[i]
		r.Others = slices.Delete(w.findings, i, i+1)
		return
	}
	r.Finding = Finding{Verdict: Same, Step: w.end, Before: first, Pass: w.t.Step(w.end).Pass, Function: w.opt.Func}
	if r.Compared > 0 {
		return
	}
	switch {
	case len(r.Skipped) > 0:
		r.Why = slices.MaxFunc(r.Skipped, func(a, b Skip) int { return len(a.Steps) - len(b.Steps) }).Why
	case !w.runnable:
		r.Why = "there is no entry point or externally visible function to run"
	default:
		return
	}
	r.Verdict = Unknown
	if w.only != 0 {
		r.Verdict = NotJudged
	}
}

// explainResult explains the witness that is reported, and lets go of the programs of all.
func (w *walk) explainResult() (err error) {
	r := &w.result
	if r.Witness != nil && r.Witness.exhibit != nil && w.ctx.Err() == nil {
		err = w.explain(r.Witness)
	}
	for _, f := range append([]Finding{r.Finding}, r.Others...) {
		if f.Witness != nil {
			f.Witness.exhibit = nil
		}
	}
	return err
}
