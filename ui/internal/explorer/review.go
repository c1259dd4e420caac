package explorer

import (
	"context"
	"fmt"
	"time"

	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// reviewed is what has been found out, in the background, about the end of each pass.
type reviewed struct {
	findings map[int]scene.Finding // by step
	isSought bool                  // the user waits for the first bad step

	counting, judging job.Slot
}

// review starts to check every pass of the timeline, once the first scene is
// out of the way.
func (m *model) review() {
	m.findings, m.isSought = map[int]scene.Finding{}, false
	m.counting.Cancel()
	m.judging.Cancel()
}

func (m *model) judgeScene() {
	if len(m.findings) == 0 && !m.counting.Busy() {
		m.count(m.scene.Census(m.steps, m.only))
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
		if m.isSought {
			m.goToFirstBad()
		}
	})
}

// firstBad returns the end of the first pass known to add a problem, or -1.
func (m *model) firstBad() int {
	for _, span := range m.steps.Spans() {
		if m.findings[span.Last].Rule != "" {
			return span.Last
		}
	}
	return -1
}

func (m *model) goToFirstBad() {
	n := m.firstBad()
	switch m.isSought = n < 0 && (m.counting.Busy() || len(m.findings) == 0); {
	case m.isSought:
		m.say("Looking for the first bad step…")
	case n < 0:
		m.say("No pass adds a problem.")
	default:
		m.notice, m.pinned = nil, false
		m.showNode(m.tree.PassOf(n), true)
		m.want.Func, m.want.Follow = m.findings[n].Func, false
		m.redrawThen(func() {
			if side := m.side(); side != nil && len(side.Problems) > 0 {
				m.focusOn(problemsPane)
			}
		})
	}
}

// reviewTag returns the marks of a pass's row.
func (m *model) reviewTag(step int) theme.Line {
	if m.findings[step].Unreadable {
		return theme.Text("?", theme.Error)
	}
	return m.findings[step].Tag()
}

// reviewStory says what is wrong with the pass that ends on screen, if anything.
func (m *model) reviewStory() theme.Line {
	if f := m.findings[m.scene.Last]; f.Rule != "" {
		return theme.Text(fmt.Sprintf("%s now breaks the rule %s.", f.Func, f.Rule), theme.Error)
	}
	return nil
}
