package pane

import (
	"fmt"
	"image"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A tablePane is the Blocks, Loops, Constructs or Problems pane. Its cursor is
// on the row that stands for the selected block, if one does.
type tablePane struct {
	v     *viewer.Viewer
	id    ID
	leave func() // gives the focus to the main pane
	list  widget.List
	size  image.Point
}

func (p *tablePane) table() *scene.Table { return &p.v.Scene.Side().Tables[p.id-Blocks] }

func (p *tablePane) rows() int          { return p.table().Len }
func (p *tablePane) arrive()            { p.list.Cursor = p.table().RowOf(p.v.At.Block) }
func (p *tablePane) follow(listing.Row) { p.arrive() }
func (p *tablePane) sideways(int)       {}

func (p *tablePane) settle(size image.Point) {
	p.size = size
	p.list.Scroll(p.rows(), size.Y)
}

func (p *tablePane) move(rows int) {
	if p.rows() == 0 {
		return
	}
	p.list.Move(rows, p.rows())
	row, about := p.list.Cursor, p.table().Subject(p.list.Cursor)
	p.v.Subject = &about
	if about.At.Block != ir.NoBlock {
		p.v.Pinned = true
		p.v.MoveTo(about.At)
		if p.id == Problems {
			p.v.FocusOnProblem(row)
		} else {
			p.v.Unfocus()
		}
	}
	p.list.Cursor = row // several rows may select one block
}

func (p *tablePane) enter() {
	if p.list.Cursor >= 0 {
		if name := p.table().Subject(p.list.Cursor).Func; name != "" {
			p.v.ShowFunc(name, func() { p.move(0) })
			return
		}
	}
	p.leave()
}

func (p *tablePane) scroll(by image.Point) { p.move(by.Y) }

func (p *tablePane) click(at image.Point) {
	if row := p.list.Top + at.Y; row < p.rows() {
		p.list.Cursor = row
		p.move(0)
	}
}

func (p *tablePane) view(focused bool) widget.Panel {
	t, side := p.table(), p.v.Scene.Side()
	panel := widget.Panel{Tag: theme.Text(fmt.Sprint(t.Len), theme.Dim)}
	if p.id == Problems && side.Total != (scene.Count{}) {
		panel.Tag = side.Total.Tag()
	}
	if t.Len == 0 {
		panel.Lines = []theme.Line{theme.Text(" none", theme.Dim)}
		if p.id == Problems && !side.Checked() {
			panel.Tag = nil
			panel.Lines[0] = theme.Text(" not checked", theme.Dim)
		}
		return panel
	}
	panel.Lines = p.list.Lines(t.Len, p.size.Y, func(i int) theme.Line {
		text, tag := t.Row(i)
		return listRow(text, tag, p.size.X, i == p.list.Cursor, focused)
	})
	return panel
}
