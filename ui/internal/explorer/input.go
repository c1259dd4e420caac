package explorer

import (
	"image"
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

// typed takes keys as the terminal delivers them. Fast ones arrive as one run
// of runes, and a key just after Esc as that key with Alt.
func (m *model) typed(k tea.KeyMsg) {
	c := m.console
	if k.Alt && (c.Dialog == nil || k.Type == tea.KeyRunes || k.Type == tea.KeyEscape) {
		k.Alt = false
		m.typed(tea.KeyMsg{Type: tea.KeyEscape})
	}
	if k.Type == tea.KeyRunes && !k.Paste && len(k.Runes) > 1 {
		for _, r := range k.Runes {
			m.typed(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
		}
		return
	}
	if k.Type == tea.KeyCtrlJ { // Enter, typed before the terminal was ours
		k.Type = tea.KeyEnter
	}
	if k.Type == tea.KeyCtrlC || k.Type == tea.KeyEscape && m.workspace.isStalled() {
		c.TypedAhead = nil
	}
	c.TypedAhead = append(c.TypedAhead, k)
	m.pressTypedAhead()
}

// pressTypedAhead handles the waiting keys in order, as far as they can be.
func (m *model) pressTypedAhead() {
	c := m.console
	for len(c.TypedAhead) > 0 && !m.mustWait(c.TypedAhead[0]) {
		k := c.TypedAhead[0]
		c.TypedAhead = c.TypedAhead[1:]
		m.guard(m.workspace.panes.Focus().String(), func() { m.press(k) })
		m.settle()
	}
}

func (m *model) bindingOf(k tea.KeyMsg) binding {
	if k.Paste {
		return binding{needs: aScene, do: func(w *workspace) { w.search.Open(string(k.Runes)) }}
	}
	if i := slices.IndexFunc(m.keys, func(b binding) bool { return key.Matches(k, b.Binding) }); i >= 0 {
		return m.keys[i]
	}
	return binding{do: func(*workspace) {}}
}

func (m *model) mustWait(k tea.KeyMsg) bool {
	if m.console.Dialog != nil {
		return k.Type == tea.KeyEnter && m.console.Foreground.Busy()
	}
	return m.workspace.isPreparing(m.bindingOf(k).needs)
}

func (m *model) press(k tea.KeyMsg) {
	c, w := m.console, m.workspace
	c.Notice = nil
	if c.Dialog != nil && k.Type != tea.KeyCtrlC {
		m.closeDialog(c.Dialog.Key(k))
		return
	}
	if k.String() != " " {
		w.stepper.Pause()
	}
	if s := w.session(); s != nil {
		s.Review().Await(nil)
	}
	b := m.bindingOf(k)
	switch {
	case b.needs == aTimeline && w.session() == nil, b.needs > aTimeline && w.viewer.Scene == nil:
	case b.needs == aSelection && w.viewer.Side() == nil:
		c.Say("This step has no function to select a block in.")
	default:
		b.do(w)
	}
}

// closeDialog ends the dialog with an action, unless that is nil. If nothing is
// open then, or about to be, the explorer ends.
func (m *model) closeDialog(do func()) {
	if do == nil {
		return
	}
	c, w := m.console, m.workspace
	c.Dialog = nil
	c.Foreground.Cancel()
	do()
	if w.session() == nil && c.Dialog == nil && !w.loading.Busy() {
		c.Loop.Queue(tea.Quit)
	}
}

var wheels = map[tea.MouseButton]image.Point{
	tea.MouseButtonWheelUp: {0, -3}, tea.MouseButtonWheelDown: {0, 3},
	tea.MouseButtonWheelLeft: {-8, 0}, tea.MouseButtonWheelRight: {8, 0},
}

// mouse sends a click or a turn of the wheel to whatever is under the pointer.
func (m *model) mouse(e tea.MouseMsg) {
	dialog, w := m.console.Dialog, m.workspace
	at := image.Pt(e.X, e.Y)
	by, isWheel := wheels[e.Button]
	if e.Shift && by.X == 0 {
		by = image.Pt(by.Y*3, 0)
	}
	switch {
	case e.Action != tea.MouseActionPress || !isWheel && e.Button != tea.MouseButtonLeft:
	case dialog != nil && isWheel:
		dialog.Move(by.Y)
	case dialog != nil:
		m.closeDialog(dialog.Click(at, m.size))
	case w.viewer.Scene == nil || w.viewer.Drawing.Busy():
	case isWheel:
		w.panes.Wheel(at, by)
	default:
		w.panes.Click(at, func() {
			m.console.Notice = nil
			w.stepper.Pause()
		})
	}
}
