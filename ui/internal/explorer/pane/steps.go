package pane

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/outline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A stepsPane is the Steps pane. The row under its cursor is what is on screen.
type stepsPane struct {
	v     *viewer.Viewer
	leave func() // gives the focus to the main pane
	list  widget.List
	size  image.Point
}

func (p *stepsPane) tree() *outline.Tree { return p.v.Session.Outline() }
func (p *stepsPane) node() int           { return p.v.Session.Node() }

// moveTo shows a node's steps, and leaves the outline open as it is.
func (p *stepsPane) moveTo(node int) {
	p.v.Session.MoveTo(node)
	p.v.Sync()
}

func (p *stepsPane) arrive()            {}
func (p *stepsPane) follow(listing.Row) {}
func (p *stepsPane) rows() int          { return len(p.tree().Rows()) }

func (p *stepsPane) settle(size image.Point) {
	p.size = size
	p.list.Cursor = p.tree().RowOf(p.node())
	p.list.Scroll(p.rows(), size.Y)
}

func (p *stepsPane) move(rows int) {
	p.list.Move(rows, p.rows())
	if node := p.tree().Rows()[p.list.Cursor]; node != p.node() {
		p.moveTo(node)
	}
}

func (p *stepsPane) sideways(dir int) {
	tree, node := p.tree(), p.node()
	if parent := tree.Nodes[node].Parent; dir < 0 && !tree.IsOpen(node) && parent >= 0 {
		p.moveTo(parent)
	} else {
		tree.SetOpen(node, dir > 0)
	}
}

func (p *stepsPane) enter() {
	if tree := p.tree(); tree.IsLeaf(p.node()) {
		p.leave()
	} else {
		tree.SetOpen(p.node(), !tree.IsOpen(p.node()))
	}
}

func (p *stepsPane) scroll(by image.Point) { p.move(min(max(by.Y, -1), 1)) }

func (p *stepsPane) click(at image.Point) {
	if row := p.list.Top + at.Y; row == p.list.Cursor {
		p.enter()
	} else if row < p.rows() {
		p.move(row - p.list.Cursor)
	}
}

func (p *stepsPane) view(focused bool) widget.Panel {
	row := func(i int) theme.Line {
		node := p.tree().Rows()[i]
		text, tag := p.describe(node)
		return listRow(slices.Concat(p.prefix(node), text), tag, p.size.X, i == p.list.Cursor, focused)
	}
	return widget.Panel{
		Tag:   theme.Text(fmt.Sprint(p.v.Session.Steps().Len()-1), theme.Dim),
		Lines: p.list.Lines(p.rows(), p.size.Y, row),
	}
}

// prefix returns the indent and the mark that start a row.
func (p *stepsPane) prefix(node int) theme.Line {
	tree := p.tree()
	n, step := tree.Nodes[node], p.v.Session.Steps().Step(tree.Nodes[node].Last)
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

func (p *stepsPane) describe(node int) (text, tag theme.Line) {
	v, n := p.v, p.tree().Nodes[node]
	step, count := v.Session.Steps().Step(n.Last), theme.Text(fmt.Sprint(n.Last-n.First+1), theme.Dim)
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
	if p.tree().IsIdle(n.Last) {
		style = theme.Dim
	}
	if step.Source != nil && n.Last > 0 {
		text = theme.Text(fmt.Sprint(n.Last, " "), theme.Dim)
	}
	name := theme.Text(step.Pass, style)
	if step.Source != nil && step.Source.Line == 0 {
		const marks = 6
		name = widget.Tail(name, p.size.X-text.Width()-marks)
	}
	text = slices.Concat(text, name)
	if step.Source != nil && step.Func != "" {
		text = text.Add(" "+step.Func, theme.Dim)
	}
	return text, widget.Spaced(p.baseTag(n), passTag(v.Session.Review(), n.Last))
}

func (p *stepsPane) baseTag(n outline.Node) theme.Line {
	if p.v.Base() == (scene.Point{Steps: p.v.Session.Steps(), Step: n.Last}) {
		return theme.Text("base", theme.Focus)
	}
	return nil
}

// listRow returns a row of a side pane, marked if the cursor is on it.
func listRow(text, tag theme.Line, width int, underCursor, focused bool) theme.Line {
	lead := theme.Text(" ", theme.Plain)
	if underCursor && !focused {
		lead = theme.Text("›", theme.Focus)
	}
	row := widget.Spread(slices.Concat(lead, text), tag, width)
	if underCursor && focused {
		return widget.Cursor(row, width)
	}
	return row
}
