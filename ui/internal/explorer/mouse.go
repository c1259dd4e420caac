package explorer

import (
	"image"

	tea "github.com/charmbracelet/bubbletea"
)

var wheels = map[tea.MouseButton]image.Point{
	tea.MouseButtonWheelUp: {0, -3}, tea.MouseButtonWheelDown: {0, 3},
	tea.MouseButtonWheelLeft: {-8, 0}, tea.MouseButtonWheelRight: {8, 0},
}

// mouse sends a click or a turn of the wheel to whatever is under the pointer.
func (m *model) mouse(e tea.MouseMsg) {
	at := image.Pt(e.X, e.Y)
	by, isWheel := wheels[e.Button]
	if e.Shift && by.X == 0 {
		by = image.Pt(by.Y*3, 0)
	}
	switch {
	case e.Action != tea.MouseActionPress || !isWheel && e.Button != tea.MouseButtonLeft:
	case m.dialog != nil && isWheel:
		m.dialog.Move(by.Y)
	case m.dialog != nil:
		m.closeDialog(m.dialog.Click(at, m.size))
	case m.scene == nil || m.drawing.Busy():
	case isWheel:
		if id, _, ok := m.paneAt(at); ok {
			m.panes[id].scroll(by)
		}
	default:
		m.click(at)
	}
}

func (m *model) click(at image.Point) {
	id, inside, ok := m.paneAt(at)
	if !ok {
		return
	}
	m.notice = nil
	m.stopPlaying()
	m.focusOn(id)
	if at.In(inside) {
		m.pane().click(at.Sub(inside.Min))
	} else if v, ok := tabAt(at.X - inside.Min.X); ok && id == mainPane && at.Y < inside.Min.Y {
		m.setView(v)
	}
}

// paneAt returns the pane that has a cell inside it or in its upper edge.
func (m *model) paneAt(at image.Point) (id paneID, inside image.Rectangle, ok bool) {
	p := m.arrange()
	if at.In(p.frame) {
		return mainPane, p.main, true
	}
	for i, r := range p.sides {
		if at.In(p.column) && at.Y < r.Max.Y {
			return paneID(i), r, true
		}
	}
	return 0, inside, false
}
