package session

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/console"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
)

// A Review checks and judges one timeline in the background. Three jobs run
// beside each other: the checker on the end of each pass, triage on each pass,
// and triage on whichever two steps are on screen.
type Review struct {
	console *console.Console
	steps   *timeline.Timeline
	only    string

	findings     map[int]scene.Finding // by the last step of a pass
	verdicts     map[scene.Pair]*triage.Result
	bad, suspect []int // the last steps of such passes, in order
	started      bool
	searched     bool   // triage has been through all the passes
	waiter       func() // to call once BadSteps is complete

	checking, judgingPasses, judgingScene job.Slot
}

func newReview(c *console.Console, t *timeline.Timeline, only string) *Review {
	return &Review{
		console: c, steps: t, only: only,
		findings: map[int]scene.Finding{}, verdicts: map[scene.Pair]*triage.Result{},
	}
}

func (r *Review) stop() {
	r.checking.Cancel()
	r.judgingPasses.Cancel()
	r.judgingScene.Cancel()
}

// Jobs returns the slots whose progress is worth showing.
func (r *Review) Jobs() []*job.Slot { return []*job.Slot{&r.checking, &r.judgingPasses} }

// Finding returns what the checker says of the pass that ends at a step, if it has got there.
func (r *Review) Finding(step int) scene.Finding { return r.findings[step] }

// Verdict returns the verdict on two steps, or nil if there is none yet.
func (r *Review) Verdict(pair scene.Pair) *triage.Result { return r.verdicts[pair] }

// PassVerdict returns the verdict on the pass that holds a step, or nil if there is none yet.
func (r *Review) PassVerdict(step int) *triage.Result {
	return r.verdicts[r.pairOf(r.steps.Spans()[r.steps.SpanOf(step)])]
}

// pairOf returns the steps before and after a pass.
func (r *Review) pairOf(span timeline.Span) scene.Pair {
	return scene.Pair{{Steps: r.steps, Step: max(span.First-1, 0)}, {Steps: r.steps, Step: span.Last}}
}

// Judge has the steps of a scene judged. The first call also starts the work
// on every pass, which so never holds up the first scene.
func (r *Review) Judge(s *scene.Scene) {
	if s.Steps != r.steps {
		return
	}
	if !r.started {
		r.started = true
		r.check(s.Census(r.steps, r.only))
		r.searchPasses()
	}
	r.judgingScene.Cancel()
	if r.verdicts[s.Pair()] != nil || !s.Differs() {
		return
	}
	const large = 20_000 // instructions at which judging would slow stepping
	var pause time.Duration
	if f := s.Side().Func; f != nil && f.Instrs > large {
		pause = 300 * time.Millisecond
	}
	r.judgePair(&r.judgingScene, "judging this step", s.Pair(), pause, func() {})
}

// check takes a census of the passes, a slice of time for each job.
func (r *Review) check(c scene.Census) {
	type progress struct {
		next  scene.Census
		found []scene.Finding
	}
	done, all := c.Progress()
	if done == all {
		return
	}
	advance := func(ctx context.Context, _ func(string)) (p progress, _ error) {
		p.next, p.found = c.Advance(ctx, 50*time.Millisecond)
		return p, nil
	}
	console.Start(r.console, &r.checking, fmt.Sprintf("checking %d/%d", done, all), advance, func(p progress) {
		for _, f := range p.found {
			r.findings[f.Step] = f
			r.rank(f.Step)
		}
		r.check(p.next)
		r.wake()
	})
}

// searchPasses finds the first bad pass as the triage command does, which may
// show a fault at a pass where judging that alone would not. Then it judges the rest.
func (r *Review) searchPasses() {
	if r.steps.Len() == 1 {
		r.searched = true
		return
	}
	opt := triage.Options{Func: r.only, Background: true}
	search := func(ctx context.Context, _ func(string)) (*triage.Result, error) {
		return triage.Search(ctx, r.steps, opt)
	}
	const doing = "running the passes' results"
	job.Start(r.console.Loop, &r.judgingPasses, doing, search, func(result *triage.Result, err error) {
		spans := triage.Judged(r.steps)
		for _, span := range spans {
			if err == nil && result.At(span.Last) != nil {
				r.verdicts[r.pairOf(span)] = result.At(span.Last)
				r.rank(span.Last)
			}
		}
		r.searched = true
		r.wake()
		r.judgePasses(spans)
	})
}

// judgePasses judges, one after another, those of some passes that have no verdict yet.
func (r *Review) judgePasses(spans []timeline.Span) {
	for i, span := range spans {
		pair := r.pairOf(span)
		if r.verdicts[pair] == nil {
			doing := fmt.Sprintf("judging %d/%d", r.steps.SpanOf(span.Last), len(r.steps.Spans())-1)
			r.judgePair(&r.judgingPasses, doing, pair, 0, func() { r.judgePasses(spans[i+1:]) })
			return
		}
	}
}

// judgePair judges two steps after a pause, and keeps the graver of that verdict and any earlier one.
func (r *Review) judgePair(slot *job.Slot, doing string, pair scene.Pair, pause time.Duration, then func()) {
	opt := triage.Options{Func: r.only, Background: true}
	judge := func(ctx context.Context, _ func(string)) (*triage.Result, error) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
		t, before, after := pair.Timeline()
		return triage.Pair(ctx, t, before, after, opt)
	}
	job.Start(r.console.Loop, slot, doing, judge, func(result *triage.Result, err error) {
		if err != nil {
			result = &triage.Result{Finding: triage.Finding{Verdict: triage.NotJudged, Why: err.Error()}}
		}
		if old := r.verdicts[pair]; old == nil || old.Verdict < result.Verdict {
			r.verdicts[pair] = result
			if end := pair[diff.After]; end.Steps == r.steps {
				r.rank(end.Step)
			}
		}
		then()
	})
}

// BadSteps returns the ends of the passes known to add a problem, change a
// result or crash, or if there are none, of those that may.
func (r *Review) BadSteps() []int {
	if r.bad == nil {
		return r.suspect
	}
	return r.bad
}

// rank files the pass that holds a step among the bad or the suspect, after news of it.
// Every frame asks for those, and a log may have 100,000 passes.
func (r *Review) rank(step int) {
	last := r.steps.Spans()[r.steps.SpanOf(step)].Last
	result := r.PassVerdict(last)
	switch {
	case r.findings[last].Rule != "" || result != nil && result.Verdict >= triage.Reconvergence:
		r.bad = withStep(r.bad, last)
	case result != nil && result.Verdict == triage.Suspect:
		r.suspect = withStep(r.suspect, last)
	}
}

func withStep(sorted []int, step int) []int {
	at, has := slices.BinarySearch(sorted, step)
	if has {
		return sorted
	}
	return slices.Insert(sorted, at, step)
}

// IsComplete reports whether BadSteps has the first bad step, if there is one.
func (r *Review) IsComplete() bool { return r.started && r.searched && !r.checking.Busy() }

// Await has do called once the review is complete. A nil do withdraws the last one.
func (r *Review) Await(do func()) { r.waiter = do }

// IsAwaited reports whether the user is waiting for the review.
func (r *Review) IsAwaited() bool { return r.waiter != nil }

func (r *Review) wake() {
	do := r.waiter
	if do != nil && r.IsComplete() {
		r.waiter = nil
		do()
	}
}

// Unproved returns where the proof stops of each pass that has no other finding, so far.
func (r *Review) Unproved() (all []triage.Unproved) {
	for _, span := range r.steps.Spans() {
		if result := r.verdicts[r.pairOf(span)]; result != nil && len(result.Evidence.Proofs.Failures) > 0 {
			all = append(all, result.Evidence.Proofs.Failures[0])
		}
	}
	return all
}
