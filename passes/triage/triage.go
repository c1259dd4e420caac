// Package triage finds the first step of a timeline that breaks a rule or
// changes a result. Its functions share nothing but the timeline, so any number
// of them may run at once.
package triage

import (
	"context"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// Options narrow a search.
type Options struct {
	// Func limits it to one function. If only the module can call that, the
	// entries that lead to it are run.
	Func string
	// Input, if not nil, is the only input that is tried.
	Input []interp.Setting
}

// Search judges each pass of a timeline, up to the first that is invalid or
// differs. It returns the first finding of the strongest kind. It fails if ctx
// ends, if no step can be read or if Options.Input does not fit.
func Search(ctx context.Context, t *timeline.Timeline, opt Options) (*Result, error) {
	var steps []int
	for i, span := range t.Spans() {
		if i == 0 || span.Changed {
			steps = append(steps, span.Last)
		}
	}
	w := newWalk(ctx, t, opt)
	if len(steps) == 1 { // nothing changed, and the runs will show that
		steps, w.always = append(steps, t.Len()-1), true
	}
	r, err := w.through(steps)
	if err != nil || r.Witness == nil || opt.Input != nil || !w.comparedBefore(r) {
		return r, err
	}
	// The witness may show a change at an earlier step, where the search missed it.
	again, err := newWalk(ctx, t, Options{r.Function, r.Witness.Input}).through(steps[:slices.Index(steps, r.Step)])
	if err == nil && again.Verdict >= r.Verdict {
		r.Finding = again.Finding
	}
	return r, ctx.Err()
}

// Pair judges the program at step after against that at step before. If that
// one is transient or not wholly shown, the last step before it that is not
// stands in. It fails as Search does.
func Pair(ctx context.Context, t *timeline.Timeline, before, after int, opt Options) (*Result, error) {
	if t.Step(after).Transient {
		return &Result{Finding: Finding{
			Verdict: NotJudged, Step: after, Before: before, Pass: t.Step(after).Pass,
			Why: "a later step of the pass completes this one",
		}}, nil
	}
	steps := []int{before, after}
	for steps[0] > 0 && !isWhole(t, steps[0], opt.Func) && ctx.Err() == nil {
		first := steps[0]
		for first > 1 && !t.Step(first).Changed {
			first--
		}
		if steps[0] = first - 1; t.Step(first).Source != nil {
			steps = slices.Insert(steps, 1, first)
		}
	}
	w := newWalk(ctx, t, opt)
	w.only = after
	return w.through(steps)
}

// isWhole reports whether a step shows all of a function, or of every function.
func isWhole(t *timeline.Timeline, step int, function string) bool {
	m, err := t.At(step)
	return err == nil && !t.Step(step).Transient &&
		!slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return f.Partial && (function == "" || function == f.Name) })
}
