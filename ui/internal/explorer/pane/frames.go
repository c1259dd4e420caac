package pane

import (
	"fmt"
	"image"
	"slices"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// View returns the rows between the header and the footer: the panes, and the details under them.
func (g *Group) View() []theme.Line {
	l := g.arrange()
	body := widget.Fill(nil, 0, l.rows)
	if g.v.Scene != nil && !l.column.Empty() {
		body = widget.Fill(g.sideFrame(l), l.column.Dx(), l.rows)
	}
	if g.v.Scene != nil && !l.frame.Empty() {
		body = widget.Beside(body, widget.Fill(g.mainFrame(l), l.frame.Dx(), l.rows))
	}
	return slices.Concat(body, l.details)
}

// panelOf returns a pane's view, or if that panics, a message that names the pane.
func (g *Group) panelOf(id ID, size image.Point) (panel widget.Panel) {
	focused := g.focus == id
	defer func() {
		if p := recover(); p != nil {
			panel.Lines = theme.Text(fmt.Sprintf("internal error in %s: %v", id, p), theme.Error).Wrap(size.X)
		}
		panel.Height, panel.Focused = size.Y, focused
	}()
	return g.panes[id].view(focused)
}

func (g *Group) sideFrame(l layout) []theme.Line {
	panels := make([]widget.Panel, len(l.sides))
	for id := range Main {
		panels[id] = g.panelOf(id, l.sides[id].Size())
		style := theme.Plain
		if panels[id].Focused {
			style = theme.Focus
		}
		panels[id].Title = theme.Text(fmt.Sprintf("%d ", id+1), theme.Dim).Add(id.String(), style)
	}
	return widget.Frame(l.column.Dx(), panels...)
}

const tabDivider = " │ "

func (g *Group) mainFrame(l layout) []theme.Line {
	s := g.v.Scene
	panel := g.panelOf(Main, l.main.Size())
	for _, view := range shownTabs(s) {
		style := theme.Dim
		if view == s.View {
			style = theme.Selected
		}
		divider := theme.Span{Text: tabDivider, Style: theme.Dim}
		panel.Title = widget.Joined(divider, panel.Title, theme.Text(view.String(), style))
	}
	panel.Note = verdictTag(g.v)
	if s.Main() == diff.Before {
		panel.Tag = theme.Text(g.v.SideName(diff.Before), theme.Warning)
	} else if s.Base != (scene.Point{}) {
		panel.Tag = theme.Text("vs "+g.v.PointName(s.Base), theme.Focus)
	}
	return widget.Frame(l.frame.Dx(), panel)
}

// shownTabs returns the views that have a tab. In a narrow pane the longest
// gives way to the tag that says what is compared, unless it is on screen.
func shownTabs(s *scene.Scene) (views []scene.View) {
	const roomForAll = 80
	isCrowded := s.Width < roomForAll && (s.Main() == diff.Before || s.Base != (scene.Point{}))
	for view := range s.Tabs() {
		if view != scene.Dominators || view == s.View || !isCrowded {
			views = append(views, view)
		}
	}
	return views
}

// tabAt returns the view whose tab covers a column of the main pane's frame.
func tabAt(s *scene.Scene, x int) (scene.View, bool) {
	for _, view := range shownTabs(s) {
		x -= theme.Width(view.String() + tabDivider)
		if x <= 0 {
			return view, true
		}
	}
	return 0, false
}
