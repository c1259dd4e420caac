// Package triage finds the first step of a timeline that breaks a rule or
// changes a result. Its functions share nothing but the timeline, so any number
// of them may run at once.
package triage

import (
	"context"
	"fmt"
	"iter"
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
	// Progress, if not nil, is told how far the search has come. Several goroutines may call it at once.
	Progress func(Progress)
	// Background keeps the work to one core.
	Background bool
	// Brief tries fewer inputs, for one of very many small programs.
	Brief bool

	budget int // if not 0, replaces walkBudget
}

// Progress says how many of the changed steps are done, and how many entries of the next.
type Progress struct {
	Steps, OfSteps     int
	Entries, OfEntries int
}

// Search judges the passes of a timeline, up to the first that is invalid or has
// a witness that none could outrank. It returns the first finding of the highest rank.
// It fails if no step can be read or if Options.Input does not fit. If ctx
// ends, it returns that error with what it has found so far.
func Search(ctx context.Context, t *timeline.Timeline, opt Options) (*Result, error) {
	r, err := searchChanges(ctx, t, opt)
	if r != nil {
		r.addInterruptions(t)
	}
	return r, err
}

// searchChanges is Search on the steps that the timeline shows.
func searchChanges(ctx context.Context, t *timeline.Timeline, opt Options) (*Result, error) {
	var steps []int
	for i, span := range t.Spans() {
		if i == 0 || span.Changed {
			steps = append(steps, span.Last)
		}
	}
	w := newWalk(ctx, t, opt)
	if len(steps) == 1 { // nothing changed, and the runs will show that
		steps = append(steps, t.Len()-1)
		w.always = true
	}
	w.effort = effortFor(len(steps) - 1)
	r, err := w.through(steps)
	for _, s := range opt.Input {
		if err == nil && r.Compared > 0 && !slices.Contains(w.read, s.Name) {
			return nil, fmt.Errorf("the program does not use %s", s.Name)
		}
	}
	if err != nil || r.Witness == nil || opt.Input != nil || !w.comparedBefore(r) {
		return r, err
	}
	if r.Verdict == Suspect && r.Groups < r.Compared { // that would take as long again
		return r, nil
	}
	// The witness may show a change at an earlier step, where the search missed it.
	earlier := steps[:slices.Index(steps, r.Step)]
	opt = Options{Func: r.Function, Input: r.Witness.Input, Background: opt.Background}
	again, err := newWalk(ctx, t, opt).through(earlier)
	if err == nil && again.rank() >= r.rank() {
		r.Finding = again.Finding
	}
	return r, ctx.Err()
}

// effortFor returns how hard to search in each of n comparisons.
func effortFor(n int) int {
	const total = 8
	return total / max(n, 1)
}

// Judged returns the passes that get a verdict: those that change the program,
// and those at which a log is damaged or its compiler crashes.
func Judged(t *timeline.Timeline) []timeline.Span {
	return slices.DeleteFunc(slices.Clone(t.Spans()[1:]), func(span timeline.Span) bool {
		return !span.Changed && interruption(t, span.Last) == nil
	})
}

// All yields the verdict on each pass of Judged, in order. found is what Search
// returned: its findings stand, since it tries a witness of one step at the
// steps before. All ends after the first error, which is one of Search's.
func All(ctx context.Context, t *timeline.Timeline, found *Result, opt Options) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		spans := Judged(t)
		for _, span := range spans {
			r := found.At(span.Last)
			var err error
			if r == nil {
				r, err = pair(ctx, t, span.First-1, span.Last, opt, effortFor(len(spans)))
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

// At returns what a result of Search blames one step for, or nil.
func (r *Result) At(step int) *Result {
	switch {
	case r.Step == step && r.Verdict > Unknown:
		return r
	case r.Cause != nil && r.Cause.Step == step:
		return &Result{Finding: *r.Cause}
	}
	return nil
}

// Pair judges the program at step after against that at step before. If that
// one is transient or not wholly shown, the last step before it that is not
// stands in. If it is invalid in a way that after mends, the last valid step
// does. Pair fails as Search does.
func Pair(ctx context.Context, t *timeline.Timeline, before, after int, opt Options) (*Result, error) {
	return pair(ctx, t, before, after, opt, effortFor(1))
}

func pair(ctx context.Context, t *timeline.Timeline, before, after int, opt Options, effort int) (*Result, error) {
	if f := interruption(t, after); f != nil && t.Step(after).Source.Hidden {
		return &Result{Finding: *f, OfPair: true}, nil
	}
	if t.Step(after).Transient {
		return &Result{Finding: Finding{
			Verdict: NotJudged, Step: after, Before: before, Pass: t.Step(after).Pass,
			Why: "a later step of the pass completes this one",
		}}, nil
	}
	valid := lastValid(ctx, t, before, after, opt.Func)
	steps := []int{valid, after}
	for steps[0] > 0 && !isWhole(t, steps[0], opt.Func) && ctx.Err() == nil {
		first := steps[0]
		for first > 1 && !t.Step(first).Changed {
			first--
		}
		steps[0] = first - 1
		if t.Step(first).Source != nil {
			steps = slices.Insert(steps, 1, first)
		}
	}
	w := newWalk(ctx, t, opt)
	w.only = after
	w.effort = effort / (len(steps) - 1)
	r, err := w.through(steps)
	if err != nil {
		return nil, err
	}
	r.OfPair = true
	if valid != before {
		r.Caveat = fmt.Sprintf("Step %d is invalid, so this is compared with step %d, the last valid one.",
			before, valid)
	}
	r.weigh(interruption(t, after))
	return r, nil
}

// isWhole reports whether a step shows all of a function, or of every function.
func isWhole(t *timeline.Timeline, step int, function string) bool {
	m, err := t.At(step)
	matters := func(f *ir.Func) bool { return f.Partial && (function == "" || function == f.Name) }
	return err == nil && !t.Step(step).Transient && !slices.ContainsFunc(m.Funcs, matters)
}
