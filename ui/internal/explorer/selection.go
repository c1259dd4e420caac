package explorer

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
)

// A selection is the one place that every pane points at, by the ids of the
// scene's main side.
type selection struct {
	at listing.Row

	// pinned is set once the user has chosen a place. It then stays put across
	// steps; until then the selection goes to whatever each step is about.
	pinned bool

	subject *scene.Subject // what the details describe; nil for the step
	anchor  *listing.Row   // the block whose dominance is in question
	history []place

	isBaseMarked bool
	fresh        bool     // the next scene is the document's first
	stepped      bool     // the next scene shows other steps
	onArrival    []func() // run once the next scene is on screen
}

// A place is somewhere to go or come back to.
type place struct {
	function string
	at       listing.Row
}

// arrive puts a finished scene on screen.
func (m *model) arrive(s *scene.Scene) {
	if !m.isRedrawn(s) {
		m.subject = nil
	}
	m.scene, m.want = s, s.Request
	m.carry(s)
	if m.fresh {
		m.resetPanes()
	}
	for _, p := range m.panes {
		p.arrive()
	}
	side := s.Side()
	switch {
	case side.Func == nil:
	case m.fresh && len(side.Problems) > 0 && len(m.calls) == 0:
		m.focusOn(problemsPane)
		m.pinned = false
	case len(side.Changed) > 0 && (s.Carry == nil || m.stepped && !m.pinned):
		m.moveTo(side.FocusRow())
	case side.Func.Block(m.at.Block) == nil:
		m.moveTo(scene.LabelOf(side.Func.Entry()))
	}
	m.fresh, m.stepped = false, false
	m.review()
	m.runArrivals()
}

// isRedrawn reports whether a scene only shows the blocks on screen in another
// size or form, so that the details still apply. Trace has details of its own.
func (m *model) isRedrawn(s *scene.Scene) bool {
	old := m.scene
	return old != nil && !m.fresh && !m.stepped && s.View != scene.Trace && s.Func == old.Func &&
		s.Side().Point == old.Side().Point && s.Base == old.Base && len(s.Folds) == len(old.Folds)
}

// carry takes the selection, the anchor and the history over to a new scene.
func (m *model) carry(s *scene.Scene) {
	if s.Side().Func == nil {
		return
	}
	if s.Carry == nil {
		m.at, m.anchor, m.pinned = scene.LabelOf(ir.NoBlock), nil, false
	} else if m.at = s.Carry(m.at); m.anchor != nil {
		m.anchor = new(s.Carry(*m.anchor))
	}
	for i, p := range m.history {
		if s.Carry != nil && p.function == s.Func {
			m.history[i].at = s.Carry(p.at)
		}
	}
}

// side returns the main side of the scene, or nil if it shows no function.
func (m *model) side() *scene.Side {
	if m.scene == nil || m.scene.Side().Func == nil {
		return nil
	}
	return m.scene.Side()
}

// moveTo moves the selection, and has every pane bring it into view.
func (m *model) moveTo(at listing.Row) {
	from := m.at
	m.at = at
	for _, p := range m.panes {
		p.follow(from)
	}
}

// choose is moveTo on the user's behalf.
func (m *model) choose(at listing.Row) {
	if m.side().Func.Block(at.Block) == nil {
		return
	}
	m.pinned, m.subject = true, new(m.side().Describe(at))
	m.moveTo(at)
}

// jump chooses a place, which may be folded away or in another function, and
// remembers the way back.
func (m *model) jump(to place) {
	m.history = append(m.history, place{m.scene.Func, m.at})
	m.visit(to)
}

func (m *model) visit(to place) {
	if to.function != m.scene.Func {
		m.want.Func = to.function
		m.redrawThen(func() {
			if m.scene.Func == to.function {
				m.visit(to)
			}
		})
	} else if m.side() != nil {
		m.choose(to.at)
		m.unfoldSelection()
	}
}

func (m *model) redrawThen(do func()) {
	m.redraw()
	m.whenDrawn(do)
}

// whenDrawn does something once the scene that was last asked for is on screen.
func (m *model) whenDrawn(do func()) {
	m.onArrival = append(m.onArrival, do)
	m.runArrivals()
}

func (m *model) runArrivals() {
	for len(m.onArrival) > 0 && !m.drawing.Busy() {
		do, rest := m.onArrival[0], m.onArrival[1:]
		m.onArrival = nil
		do()
		m.onArrival = append(m.onArrival, rest...) // after whatever do itself waits for
	}
}

// unfoldSelection opens the folds that hide the selected block.
func (m *model) unfoldSelection() {
	if m.side().Func.Block(m.at.Block) == nil {
		return
	}
	if rest := graph.Unfold(m.side().Facts, m.want.Folds, m.at.Block); len(rest) < len(m.want.Folds) {
		subject := m.subject
		m.want.Folds = rest
		m.redrawThen(func() {
			m.subject = subject
			m.moveTo(m.at)
		})
	}
}

func (m *model) goBack() {
	if len(m.history) == 0 {
		m.say("There is no jump to go back from.")
		return
	}
	to := m.history[len(m.history)-1]
	m.history = m.history[:len(m.history)-1]
	m.visit(to)
}

// nextChange selects the next of the blocks that the steps on screen changed,
// and lets the selection follow the steps again.
func (m *model) nextChange() {
	changed := m.side().Changed
	if len(changed) == 0 {
		m.say("This step changes no block of " + m.scene.Func + ".")
		return
	}
	m.subject, m.pinned = nil, false
	m.moveTo(scene.LabelOf(changed[(slices.Index(changed, m.at.Block)+1)%len(changed)]))
	m.unfoldSelection()
}

func (m *model) toggleAnchor() {
	if m.anchor != nil && m.anchor.Block == m.at.Block {
		m.anchor = nil
	} else {
		m.anchor = new(scene.LabelOf(m.at.Block))
	}
}

// pointedOut returns what the graph and the details single out, or nil.
func (m *model) pointedOut() *scene.Subject {
	if side := m.side(); side != nil && m.anchor != nil && side.Func.Block(m.anchor.Block) != nil {
		return new(side.Dominance(m.anchor.Block, m.at.Block))
	}
	return m.subject
}

// backOut undoes the innermost of the modes that the user is in.
func (m *model) backOut() {
	switch {
	case m.cancel():
	case m.anchor != nil:
		m.anchor = nil
	case m.enlarged:
		m.enlarged = false
	case m.subject != nil || m.pinned:
		m.subject, m.pinned = nil, false
	case m.scene != nil && m.views.pane != m.views.trace && m.views.trace.isCurrent():
		m.views.trace.of = scene.Pair{} // takes the run's path off the graph
	case m.scene != nil && (m.want.Base != scene.Point{} || m.want.Flip):
		m.want.Base, m.want.Flip, m.isBaseMarked = scene.Point{}, false, false
		m.redraw()
	}
}

// cancel stops the job that the user is waiting for, if there is one.
func (m *model) cancel() bool {
	doing, _ := m.loading.Status()
	switch {
	case m.loading.Cancel():
		if m.pending = nil; m.steps == nil {
			m.quitOrPick()
		}
		m.say("Stopped " + doing + ".")
	case m.errand.Cancel(), m.tracing.Cancel():
		m.pending = nil
		m.say("Stopped.")
	default:
		return false
	}
	return true
}
