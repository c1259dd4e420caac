package explorer

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/outline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A stepList is the Steps pane. The row under its cursor is what is on screen.
type stepList struct {
	m    *model
	list widget.List
	size image.Point
}

func (p *stepList) arrive()            {}
func (p *stepList) follow(listing.Row) {}
func (p *stepList) rows() int          { return len(p.m.tree.Rows()) }

func (p *stepList) settle(size image.Point) {
	p.size, p.list.Cursor = size, p.m.tree.RowOf(p.m.node)
	p.list.Scroll(p.rows(), size.Y)
}

func (p *stepList) move(rows int) {
	p.list.Move(rows, p.rows())
	if node := p.m.tree.Rows()[p.list.Cursor]; node != p.m.node {
		p.m.showNode(node, false)
	}
}

func (p *stepList) sideways(dir int) {
	tree, node := p.m.tree, p.m.node
	if parent := tree.Nodes[node].Parent; dir < 0 && !tree.IsOpen(node) && parent >= 0 {
		p.m.showNode(parent, false)
	} else {
		tree.SetOpen(node, dir > 0)
	}
}

func (p *stepList) enter() {
	if tree := p.m.tree; tree.IsLeaf(p.m.node) {
		p.m.focusOn(mainPane)
	} else {
		tree.SetOpen(p.m.node, !tree.IsOpen(p.m.node))
	}
}

func (p *stepList) scroll(by image.Point) { p.move(min(max(by.Y, -1), 1)) }

func (p *stepList) click(at image.Point) {
	if row := p.list.Top + at.Y; row == p.list.Cursor {
		p.enter()
	} else if row < p.rows() {
		p.move(row - p.list.Cursor)
	}
}

func (p *stepList) view() widget.Panel {
	return widget.Panel{
		Tag: theme.Text(fmt.Sprint(p.m.steps.Len()-1), theme.Dim),
		Lines: p.list.Lines(p.rows(), p.size.Y, func(i int) theme.Line {
			node := p.m.tree.Rows()[i]
			text, tag := p.describe(node)
			return p.m.underCursor(stepsPane, i == p.list.Cursor, slices.Concat(p.twig(node), text), tag, p.size.X)
		}),
	}
}

// twig returns the indent and the mark that start a row.
func (p *stepList) twig(node int) theme.Line {
	tree := p.m.tree
	n, step := tree.Nodes[node], p.m.steps.Step(tree.Nodes[node].Last)
	indent := theme.Text(strings.Repeat(" ", n.Depth), theme.Plain)
	switch {
	case tree.IsOpen(node):
		return indent.Add("▾ ", theme.Dim)
	case !tree.IsLeaf(node):
		return indent.Add("▸ ", theme.Dim)
	case n.Kind == outline.Epilogue || step.Failed:
		return indent.Add("✗ ", theme.Error)
	case step.Kind == timeline.Refusal:
		return indent.Add("× ", theme.Warning)
	case step.Changed:
		return indent.Add("● ", theme.Changed)
	}
	return indent.Add("○ ", theme.Dim)
}

func (p *stepList) describe(node int) (text, tag theme.Line) {
	m, n := p.m, p.m.tree.Nodes[node]
	step, count := m.steps.Step(n.Last), theme.Text(fmt.Sprint(n.Last-n.First+1), theme.Dim)
	switch n.Kind {
	case outline.Func:
		return theme.Text(step.Func, theme.Plain), count
	case outline.Phase:
		return theme.Text(step.Phase, theme.Plain), count
	case outline.Idle:
		return theme.Text(fmt.Sprint(n.Last-n.First+1, " unchanged"), theme.Dim), nil
	case outline.Epilogue:
		return theme.Text("the log's end", theme.Error), nil
	case outline.Step:
		return theme.Text(fmt.Sprint(n.Last, " "), theme.Dim).Add(step.Reason, theme.Plain), p.baseTag(n)
	}
	style := theme.Strong
	if m.tree.IsIdle(n.Last) {
		style = theme.Dim
	}
	if step.Source != nil && n.Last > 0 {
		text = theme.Text(fmt.Sprint(n.Last, " "), theme.Dim)
	}
	name := theme.Text(step.Pass, style)
	if step.Source != nil && step.Source.Line == 0 {
		const marks = 6
		name = tail(name, p.size.X-text.Width()-marks)
	}
	if text = slices.Concat(text, name); step.Source != nil && step.Func != "" {
		text = text.Add(" "+step.Func, theme.Dim)
	}
	return text, spaced(p.baseTag(n), m.reviewTag(n.Last))
}

func (p *stepList) baseTag(n outline.Node) theme.Line {
	if p.m.want.Base == (scene.Point{Steps: p.m.steps, Step: n.Last}) {
		return theme.Text("base", theme.Focus)
	}
	return nil
}

// underCursor returns a row of a side pane, marked if the cursor is on it.
func (m *model) underCursor(id paneID, on bool, text, tag theme.Line, width int) theme.Line {
	lead := theme.Text(" ", theme.Plain)
	if on && m.focus != id {
		lead = theme.Text("›", theme.Focus)
	}
	row := widget.Spread(slices.Concat(lead, text), tag, width)
	if on && m.focus == id {
		return widget.Cursor(row, width)
	}
	return row
}

// spaced joins the lines that are not empty, with a space between them.
func spaced(parts ...theme.Line) theme.Line { return joined(theme.Span{Text: " "}, parts...) }

func joined(between theme.Span, parts ...theme.Line) (all theme.Line) {
	for _, part := range parts {
		if part.Width() == 0 {
			continue
		}
		if all != nil {
			all = append(all, between)
		}
		all = append(all, part...)
	}
	return all
}
