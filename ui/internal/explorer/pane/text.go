package pane

import (
	"image"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A textPane shows a listing: the code, the diff, or why there is neither. The
// table of a pass's notes stands beside the code, or under it.
type textPane struct {
	v           *viewer.Viewer
	text, notes *listing.Listing
	list        widget.List
	left        int         // columns scrolled away
	size, table image.Point // of the two windows
	stepped     bool        // the window is yet to take in the rows that the step is about
	selecting   bool        // the selection is moving because the cursor did
}

func (p *textPane) rows() int { return p.text.Len() }

func (p *textPane) arrive() {
	v := p.v
	row := p.list.Cursor - p.list.Top
	p.text = p.listing()
	p.notes = &listing.Listing{}
	if side := v.Side(); side != nil && p.text == side.Code && side.Notes != nil {
		p.notes = side.Notes
	}
	p.list.Cursor = min(p.list.Cursor, p.rows()-1)
	if found := p.find(); found >= 0 && !v.FollowsStep() {
		p.list.Cursor = found
	} else if v.Stepped() || found < 0 {
		p.list.Cursor = p.text.Focus()
		p.stepped = true
		row = max(row, p.size.Y/3)
	}
	p.list.Top = p.list.Cursor - row
}

// listing returns what the view shows when it is not a graph.
func (p *textPane) listing() *listing.Listing {
	v, s := p.v, p.v.Scene
	width := s.Width - scene.Gutter
	after := s.Sides[diff.After]
	switch {
	case v.Session.AtEpilogue():
		epilogue := strings.TrimRight(v.Session.Steps().Epilogue, "\n")
		return listing.Prose(width, theme.Plain, strings.Split(epilogue, "\n")...)
	case after.Err != nil:
		return listing.Prose(width, theme.Error, "This step cannot be read.", "", after.Err.Error())
	case s.View == scene.Diff && s.Lines != nil && s.Lines.Len() > 0:
		return s.Lines
	case s.View == scene.Diff && s.Lines == nil:
		return listing.Prose(width, theme.Dim, "There is no earlier step to compare this one with.")
	case v.Side() == nil:
		return listing.Prose(width, theme.Dim, "This program has no function with a body.")
	case s.View == scene.Diff:
		return listing.Prose(width, theme.Dim, "Nothing changes in "+s.Func+".")
	}
	return v.Side().Code
}

// find returns the row that shows the selection, or -1.
func (p *textPane) find() int {
	s, at := p.v.Scene, p.v.At
	if p.v.Side() == nil || at.Block == ir.NoBlock {
		return -1
	}
	if p.text == s.Lines && s.Main() == diff.Before {
		at.Side = diff.Before
		if s.Paired() && s.Change.Block(diff.Before, at.Block) != ir.NoBlock {
			at = scene.LabelOf(s.Change.Block(diff.Before, at.Block))
		}
	}
	return p.text.Find(at)
}

func (p *textPane) follow(listing.Row) {
	if p.selecting || p.v.FollowsStep() {
		return
	}
	if found := p.find(); found >= 0 {
		p.list.Cursor = found
		if found < p.list.Top || found >= p.list.Top+p.size.Y {
			p.list.Top = found - p.size.Y/3
		}
	}
}

func (p *textPane) settle(size image.Point) {
	p.size, p.table = size, image.Point{}
	if p.notes.Len() > 0 {
		if width := p.v.Scene.NotesWidth(p.v.Side()); width > 0 {
			p.table = image.Pt(min(width, size.X), size.Y)
			p.size.X = max(size.X-width-1, 0)
		} else if size.Y >= 6 {
			p.table = image.Pt(size.X, min(size.Y/3, p.notes.Len()))
			p.size.Y -= p.table.Y + 1
		}
	}
	if p.stepped && p.size.Y > 0 {
		first, last := p.text.Around(p.size.Y - 2)
		p.list.Top = include(p.list.Top, p.size.Y, first, last+1, 1)
		p.stepped = false
	}
	p.list.Scroll(p.rows(), p.size.Y)
}

func (p *textPane) move(rows int) {
	if p.rows() == 0 {
		return
	}
	p.list.Move(rows, p.rows())
	s, at := p.v.Scene, p.text.Row(p.list.Cursor)
	if at.Block == ir.NoBlock {
		return
	}
	if p.text == s.Lines && at.Side != s.Main() {
		at = scene.LabelOf(s.Across(at.Side, s.Main(), at.Block))
	}
	at.Side = diff.After
	p.selecting = true
	p.v.Select(at)
	p.selecting = false
}

func (p *textPane) sideways(dir int) { p.scroll(image.Pt(8*dir, 0)) }

func (p *textPane) scroll(by image.Point) {
	widest := 0
	for _, line := range p.text.Lines(p.list.Top, p.list.Top+p.size.Y) {
		widest = max(widest, line.Width())
	}
	p.left = max(min(p.left+by.X, widest+scene.Gutter-p.size.X), 0)
	if by.Y != 0 {
		p.list.Top += by.Y
		p.move(by.Y)
	}
}

func (p *textPane) enter() {
	if p.v.Side() != nil && !p.v.OpenCallee(p.text) {
		p.v.Inspect()
	}
}

func (p *textPane) click(at image.Point) {
	if row := p.list.Top + at.Y; row < p.rows() && at.In(image.Rectangle{Max: p.size}) {
		p.move(row - p.list.Cursor)
	}
}

func (p *textPane) view(bool) widget.Panel {
	lines := p.list.Lines(p.rows(), p.size.Y, func(i int) theme.Line {
		line := p.text.Line(i)
		if p.left > 0 {
			line = line.Cut(p.left, line.Width())
		}
		mark := theme.Text(" ", theme.Plain)
		if i == p.list.Cursor && p.v.Side() != nil && !p.v.Session.AtEpilogue() {
			mark = theme.Text("┃", theme.Focus)
		}
		return slices.Concat(mark, line)
	})
	lines = widget.Fill(lines, p.size.X, p.size.Y)
	top := max(min(p.notes.Focus()-p.table.Y/2, p.notes.Len()-p.table.Y), 0)
	table := widget.Fill(p.notes.Lines(top, top+p.table.Y), p.table.X, p.table.Y)
	switch p.table.Y {
	case 0:
	case p.size.Y:
		lines = widget.Beside(lines, widget.Rule(len(lines)), table)
	default:
		lines = slices.Concat(lines, []theme.Line{theme.Text(strings.Repeat("╌", p.size.X), theme.Dim)}, table)
	}
	return widget.Panel{Lines: lines, Foot: widget.Position(p.list.Top, p.size.Y, p.rows())}
}

func (p *textPane) allLines() []theme.Line {
	const usualWidth = 40
	if (p.text.Len()+p.notes.Len())*usualWidth > mostCopied {
		return nil
	}
	return append(p.text.All(), p.notes.All()...)
}
