package explorer

import (
	"fmt"
	"image"
	"slices"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

const (
	narrowestSplit = 64 // a narrower screen shows only the focused pane
	roomForAll     = 20 // with fewer rows to share, not every side pane need be open
	leastDetails   = 3
)

// A plan says where everything goes on the screen.
type plan struct {
	column  image.Rectangle // the frame of the side panes; may be empty
	frame   image.Rectangle // that of the main pane; may be empty
	main    image.Rectangle // its inside, which keeps a size even if it is hidden
	sides   [mainPane]image.Rectangle
	details []theme.Line
	rows    int // of the frames
}

func (p plan) inside(id paneID) image.Rectangle {
	if id == mainPane {
		return p.main
	}
	return p.sides[id]
}

func (m *model) arrange() plan {
	p := plan{details: m.fitDetails()}
	p.rows = max(m.size.Y-2-len(p.details), 0)
	whole := image.Rect(0, 1, m.size.X, 1+p.rows)
	p.column, p.frame = whole, whole
	switch alone := m.enlarged || m.size.X < narrowestSplit; {
	case !alone:
		p.column.Max.X = min(max(m.size.X*27/100, 24), 40)
		p.frame.Min.X = p.column.Max.X
	case m.focus == mainPane:
		p.column = image.Rectangle{}
	}
	if p.main = p.frame.Inset(1); p.column == whole {
		p.frame = image.Rectangle{}
	}
	y := p.column.Min.Y
	for id, height := range m.sideHeights(p.rows - len(p.sides) - 1) {
		p.sides[id] = image.Rect(1, y+1, max(p.column.Max.X-1, 1), y+1+height)
		y += height + 1
	}
	return p
}

// sideHeights divides some rows among the side panes. If they are few, the pane
// that last had the focus takes all that it needs first.
func (m *model) sideHeights(rows int) []int {
	needs := make([]int, mainPane)
	if m.scene != nil && !m.enlarged {
		for id := range needs {
			needs[id] = max(m.panes[id].rows(), rows/roomForAll)
		}
		// Room for the steps to open into, so that stepping seldom moves the others.
		needs[stepsPane] = max(needs[stepsPane], min(m.steps.Len()*2-1, rows))
	}
	own := 0
	if rows < roomForAll {
		own, needs[m.lastSide] = min(max(needs[m.lastSide], 1), max(rows, 0)), 0
	}
	heights := widget.Share(rows-own, needs)
	heights[m.lastSide] += own
	for _, h := range heights {
		rows -= h
	}
	if rows = max(rows, 0); own > 0 {
		heights[m.lastSide] += rows
	} else {
		heights[stepsPane], heights[blocksPane] = heights[stepsPane]+rows/2, heights[blocksPane]+rows-rows/2
	}
	return heights
}

// settle fits every part to the screen, and asks for a new scene if the main
// pane has another width.
func (m *model) settle() {
	if m.dialog != nil {
		m.dialog.Settle(m.size)
	}
	p := m.arrange()
	if m.steps != nil && p.main.Dx() != m.want.Width {
		m.redraw()
	}
	if m.scene == nil {
		return
	}
	for id, pane := range m.panes {
		pane.settle(p.inside(paneID(id)).Size())
	}
}

func (m *model) View() string {
	lines := []theme.Line{nil}
	m.guard("the screen", func() { lines = m.screen() })
	return m.cfg.Output.Render(lines...)
}

// screen returns a line for each row, each exactly as wide as the screen.
func (m *model) screen() []theme.Line {
	p := m.arrange()
	body := widget.Fill(nil, 0, p.rows)
	if m.scene != nil && !p.column.Empty() {
		body = widget.Fill(m.sideFrame(p), p.column.Dx(), p.rows)
	}
	if m.scene != nil && !p.frame.Empty() {
		body = widget.Beside(body, widget.Fill(m.mainFrame(p), p.frame.Dx(), p.rows))
	}
	lines := widget.Fill(slices.Concat([]theme.Line{m.header()}, body, p.details, []theme.Line{m.footer()}), m.size.X, m.size.Y)
	if m.dialog == nil {
		return lines
	}
	lines = m.dialog.Over(lines, m.size)
	if len(lines) > 2 {
		lines[len(lines)-1] = m.footer()
	}
	return widget.Fill(lines, m.size.X, m.size.Y)
}

// panelOf returns a pane's view, or if that panics, a message that names the pane.
func (m *model) panelOf(id paneID, size image.Point) (panel widget.Panel) {
	defer func() {
		if p := recover(); p != nil {
			panel.Lines = theme.Text(fmt.Sprintf("internal error in %s: %v", paneNames[id], p), theme.Error).Wrap(size.X)
		}
		panel.Height, panel.Focused = size.Y, m.focus == id
	}()
	return m.panes[id].view()
}

func (m *model) sideFrame(p plan) []theme.Line {
	panels := make([]widget.Panel, len(p.sides))
	for i, inside := range p.sides {
		style := theme.Plain
		if panels[i] = m.panelOf(paneID(i), inside.Size()); panels[i].Focused {
			style = theme.Focus
		}
		panels[i].Title = theme.Text(fmt.Sprint(i+1, " "), theme.Dim).Add(paneNames[i], style)
	}
	return widget.Frame(p.column.Dx(), panels...)
}

func (m *model) mainFrame(p plan) []theme.Line {
	panel := m.panelOf(mainPane, p.main.Size())
	for v := range scene.Views {
		name := theme.Text(v.String(), theme.Dim)
		if v == m.scene.View {
			name = theme.Text(v.String(), theme.Selected)
		}
		panel.Title = joined(theme.Span{Text: tabDivider, Style: theme.Dim}, panel.Title, name)
	}
	panel.Note = m.verdictTag()
	if s := m.scene; s.Main() == diff.Before {
		panel.Tag = theme.Text(m.sideName(diff.Before), theme.Warning)
	} else if s.Base != (scene.Point{}) {
		panel.Tag = theme.Text("vs "+m.pointName(s.Base), theme.Focus)
	}
	return widget.Frame(p.frame.Dx(), panel)
}

const tabDivider = " │ "

// tabAt returns the view whose tab covers a column of the main pane's frame.
func tabAt(x int) (scene.View, bool) {
	for v := range scene.Views {
		if x -= theme.Width(v.String() + tabDivider); x <= 0 {
			return v, true
		}
	}
	return 0, false
}

func (m *model) sideName(i diff.Side) string {
	s := m.scene
	if s.Sides[diff.Before].Module == nil {
		return m.pointName(s.Sides[i].Point)
	}
	return [2]string{"before: ", "after: "}[i] + m.pointName(s.Sides[i].Point)
}

func (m *model) pointName(at scene.Point) string {
	switch {
	case at.Steps != m.scene.Steps:
		return "the last version"
	case at.Step == 0:
		return "the input"
	}
	return fmt.Sprint("step ", at.Step)
}
