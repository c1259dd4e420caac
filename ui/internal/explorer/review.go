package explorer

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
)

// reviewed is what has been found out about the timeline in the background.
type reviewed struct {
	findings map[int]scene.Finding // by the last step of a pass
	verdicts map[scene.Pair]*triage.Result
	searched bool // triage has been through all the passes

	isSought bool // the user waits for the first bad step

	counting, judging, glancing job.Slot
}

// forgetReview drops all that is known of the last timeline.
func (m *model) forgetReview() {
	for _, slot := range []*job.Slot{&m.counting, &m.judging, &m.glancing} {
		slot.Cancel()
	}
	m.findings, m.verdicts, m.searched, m.isSought = nil, map[scene.Pair]*triage.Result{}, false, false
}

// review has the steps on screen judged. The first time, it also sets off the
// work on every pass, which so never holds up the first scene.
func (m *model) review() {
	if m.scene.Steps != m.steps {
		return
	}
	if m.findings == nil {
		m.findings = map[int]scene.Finding{}
		m.count(m.scene.Census(m.steps, m.only))
		m.searchPasses()
	}
	const large, rest = 20_000, 300 * time.Millisecond // instructions at which judging would slow stepping
	m.glancing.Cancel()
	if pair, side := m.scene.Pair(), m.scene.Side(); m.verdicts[pair] == nil && m.scene.Differs() {
		pause := time.Duration(0)
		if side.Func != nil && side.Func.Instrs > large {
			pause = rest
		}
		m.judge(&m.glancing, "judging this step", pair, pause, func() {})
	}
}

func (m *model) count(c scene.Census) {
	type progress struct {
		next  scene.Census
		found []scene.Finding
	}
	done, all := c.Progress()
	if done == all {
		return
	}
	start(m, &m.counting, fmt.Sprintf("checking %d/%d", done, all), func(ctx context.Context, _ func(string)) (p progress, _ error) {
		p.next, p.found = c.Advance(ctx, 50*time.Millisecond)
		return p, nil
	}, func(p progress) {
		for _, f := range p.found {
			m.findings[f.Step] = f
		}
		m.count(p.next)
		m.resumeSeeking()
	})
}

// pairOf returns the steps before and after a pass.
func (m *model) pairOf(span timeline.Span) scene.Pair {
	return scene.Pair{{Steps: m.steps, Step: max(span.First-1, 0)}, {Steps: m.steps, Step: span.Last}}
}

// searchPasses finds the first bad pass as the triage command does, which may
// show a fault at a pass where judging that alone would not. Then it judges the rest.
func (m *model) searchPasses() {
	t, opt := m.steps, triage.Options{Func: m.only}
	if m.searched = t.Len() == 1; m.searched {
		return
	}
	m.later(job.Start(m.ctx, &m.judging, "running the passes' results", func(ctx context.Context, _ func(string)) (*triage.Result, error) {
		return triage.Search(ctx, t, opt)
	}, func(r *triage.Result, err error) {
		spans := triage.Judged(t)
		for _, span := range spans {
			if err == nil && r.At(span.Last) != nil {
				m.verdicts[m.pairOf(span)] = r.At(span.Last)
			}
		}
		m.searched = true
		m.resumeSeeking()
		m.judgePasses(spans)
	}))
}

// judgePasses judges, one after another, those of some passes that have no verdict yet.
func (m *model) judgePasses(spans []timeline.Span) {
	for i, span := range spans {
		if pair := m.pairOf(span); m.verdicts[pair] == nil {
			doing := fmt.Sprintf("judging %d/%d", m.steps.SpanOf(span.Last), len(m.steps.Spans())-1)
			m.judge(&m.judging, doing, pair, 0, func() { m.judgePasses(spans[i+1:]) })
			return
		}
	}
}

func (m *model) judge(slot *job.Slot, doing string, pair scene.Pair, pause time.Duration, then func()) {
	opt := triage.Options{Func: m.only}
	m.later(job.Start(m.ctx, slot, doing, func(ctx context.Context, _ func(string)) (*triage.Result, error) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
		t, before, after := pair.Timeline()
		return triage.Pair(ctx, t, before, after, opt)
	}, func(r *triage.Result, err error) {
		if err != nil {
			r = &triage.Result{Finding: triage.Finding{Verdict: triage.NotJudged, Why: err.Error()}}
		}
		if old := m.verdicts[pair]; old == nil || old.Verdict < r.Verdict {
			m.verdicts[pair] = r
		}
		then()
	}))
}

// badSteps returns the ends of the passes known to add a problem, change a
// result or crash, or if there are none, of those that may.
func (m *model) badSteps() (bad []int) {
	var doubtful []int
	for _, span := range m.steps.Spans() {
		switch r := m.verdicts[m.pairOf(span)]; {
		case m.findings[span.Last].Rule != "" || r != nil && r.Verdict >= triage.Reconvergence:
			bad = append(bad, span.Last)
		case r != nil && r.Verdict == triage.Suspect:
			doubtful = append(doubtful, span.Last)
		}
	}
	if bad == nil {
		return doubtful
	}
	return bad
}

func (m *model) resumeSeeking() {
	if m.isSought {
		m.goToBadStep()
	}
}

// goToBadStep goes to the first bad pass, or from one to the next.
func (m *model) goToBadStep() {
	bad := m.badSteps()
	if m.isSought = m.findings == nil || m.counting.Busy() || !m.searched; m.isSought {
		m.say("Looking for the first bad step…")
		return
	}
	if last := m.steps.Step(m.steps.Len() - 1).Source; bad == nil && last != nil && last.CutOff {
		m.say("The log is cut off. Up to there, no pass was seen to add a problem or change a result.")
		return
	}
	if bad == nil {
		m.say("No pass adds a problem, and none was seen to change a result.")
		return
	}
	n := bad[0]
	if m.tree.PassOf(m.last) == m.node {
		n = bad[(slices.Index(bad, m.last)+1)%len(bad)]
	}
	m.notice, m.pinned = nil, false
	m.showNode(m.tree.PassOf(n), true)
	if found := m.findings[n]; found.Rule != "" {
		m.want.Func, m.want.Follow = found.Func, false
		m.redrawThen(func() { m.pointOutNew(found.Rule) })
	}
}

// pointOutNew selects the first problem of a rule that a pass has broken.
func (m *model) pointOutNew(rule string) {
	for i, p := range m.scene.Sides[diff.After].Problems {
		if p.Rule == rule {
			m.focusOn(problemsPane)
			m.pane().move(-farthest)
			m.pane().move(i)
			m.pinned = false
			return
		}
	}
}
