package explorer

import (
	"context"
	"fmt"
	"time"

	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/outline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
)

// showNode puts the steps of a node on screen. With reveal, the Steps pane
// opens down to it and closes the rest.
func (m *model) showNode(node int, reveal bool) {
	n := m.tree.Nodes[node]
	m.stepped = m.stepped || n.First != m.first || n.Last != m.last
	if m.want.View == scene.Graph && m.entersListing(n.Last) {
		m.want.View = scene.Code
	}
	m.node, m.first, m.last = node, n.First, n.Last
	if reveal {
		m.tree.Reveal(node)
	}
	if m.stepped {
		m.want.Follow, m.want.Flip = m.only == "", false
		if !m.isBaseMarked {
			m.want.Base = scene.Point{}
		}
	}
	m.want.Steps, m.want.First, m.want.Last = m.steps, n.First, n.Last
	m.redraw()
}

// entersListing reports whether going to a step enters a pass that changes no
// graph, and shows its work in a listing of its own.
func (m *model) entersListing(n int) bool {
	step, span := m.steps.Step(n), m.steps.Spans()[m.steps.SpanOf(n)]
	inside := m.want.Steps == m.steps && span.First <= m.last && m.last <= span.Last
	return !inside && !span.Changed && step.Notes != nil && len(step.Notes().Listing) > 0
}

func (m *model) showStep(n int) { m.showNode(m.tree.Leaf(n), true) }

// redraw asks for the scene of m.want.
func (m *model) redraw() {
	m.want.Width = m.arrange().main.Dx()
	want, prev := m.want, m.scene
	if m.fresh {
		prev = nil
	}
	start(m, &m.drawing, fmt.Sprint("drawing step ", want.Last), func(ctx context.Context, _ func(string)) (*scene.Scene, error) {
		return scene.Build(ctx, want, prev)
	}, m.arrive)
}

// step goes one step on, or back if dir is -1, and reports whether it could.
func (m *model) step(dir int) bool {
	from := m.last
	if dir < 0 && m.first < m.last { // from a whole pass, back into it
		from++
	}
	n, ok := m.tree.NextStep(from, dir)
	if ok {
		m.showStep(n)
	} else {
		m.atEnd(dir)
	}
	return ok
}

func (m *model) stepPass(dir int) {
	if node, ok := m.tree.NextPass(m.last, dir); ok {
		m.showNode(node, true)
	} else {
		m.atEnd(dir)
	}
}

func (m *model) atEnd(dir int) {
	last := len(m.tree.Nodes) - 1
	switch {
	case dir < 0:
		m.say("This is the first step.")
	case m.tree.Nodes[last].Kind == outline.Epilogue && m.node != last:
		m.showNode(last, true)
	case m.last < m.steps.Len()-1:
		m.say("No later step changes anything here.")
	default:
		m.say("This is the last step. p adds a pass.")
	}
}

func (m *model) markBase() {
	here := scene.Point{Steps: m.steps, Step: m.last}
	if m.isBaseMarked = m.want.Base != here; m.isBaseMarked {
		m.want.Base = here
		m.say(fmt.Sprintf("Every step is now compared with step %d. To undo that, press m here again, or esc.", m.last))
	} else {
		m.want.Base = scene.Point{}
	}
	m.redraw()
}

func (m *model) isPlaying() bool { return m.autoplay%2 == 1 }

func (m *model) stopPlaying() { m.autoplay += m.autoplay % 2 }

func (m *model) togglePlaying() {
	if m.autoplay++; !m.isPlaying() {
		return
	}
	if _, more := m.tree.NextStep(m.last, 1); !more && m.last > 0 {
		m.showStep(0)
		m.playLater()
	} else {
		m.playNext()
	}
}

func (m *model) playNext() {
	if m.step(1) {
		m.playLater()
	} else {
		m.stopPlaying()
	}
}

// playLater steps on once there was time to read the reason.
func (m *model) playLater() {
	const glance, perLetter = time.Second, 20 * time.Millisecond
	run, pause := m.autoplay, glance+perLetter*time.Duration(min(len(m.steps.Step(m.last).Reason), 200))
	m.later(m.after(pause, job.Done(func() {
		if m.autoplay == run {
			m.playNext()
		}
	})))
}
