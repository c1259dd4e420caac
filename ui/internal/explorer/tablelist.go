package explorer

import (
	"fmt"
	"image"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A tableList is the Blocks, Loops, Constructs or Problems pane. Its cursor is
// on the row that stands for the selected block, if one does.
type tableList struct {
	m    *model
	id   paneID
	list widget.List
	size image.Point
}

func (p *tableList) table() *scene.Table { return &p.m.scene.Side().Tables[p.id-blocksPane] }

func (p *tableList) rows() int          { return p.table().Len }
func (p *tableList) arrive()            { p.list.Cursor = p.table().RowOf(p.m.at.Block) }
func (p *tableList) follow(listing.Row) { p.arrive() }
func (p *tableList) sideways(int)       {}

func (p *tableList) settle(size image.Point) {
	p.size = size
	p.list.Scroll(p.rows(), size.Y)
}

func (p *tableList) move(rows int) {
	if p.rows() == 0 {
		return
	}
	p.list.Move(rows, p.rows())
	row, about := p.list.Cursor, p.table().Subject(p.list.Cursor)
	p.m.subject = &about
	if about.At.Block != ir.NoBlock {
		p.m.pinned = true
		p.m.moveTo(about.At)
		if p.id == problemsPane {
			p.m.unfoldSelection()
		}
	}
	p.list.Cursor = row // several rows may select one block
}

func (p *tableList) enter() {
	if p.list.Cursor >= 0 {
		if name := p.table().Subject(p.list.Cursor).Func; name != "" {
			p.m.want.Func = name
			p.m.redrawThen(func() { p.move(0) })
			return
		}
	}
	p.m.focusOn(mainPane)
}

func (p *tableList) scroll(by image.Point) { p.move(by.Y) }

func (p *tableList) click(at image.Point) {
	if row := p.list.Top + at.Y; row < p.rows() {
		p.list.Cursor = row
		p.move(0)
	}
}

func (p *tableList) view() widget.Panel {
	t, side := p.table(), p.m.scene.Side()
	panel := widget.Panel{Tag: theme.Text(fmt.Sprint(t.Len), theme.Dim)}
	if p.id == problemsPane && side.Total != (scene.Count{}) {
		panel.Tag = side.Total.Tag()
	}
	if t.Len == 0 {
		panel.Lines = []theme.Line{theme.Text(" none", theme.Dim)}
		if p.id == problemsPane && !side.Checked() {
			panel.Tag, panel.Lines[0] = nil, theme.Text(" not checked", theme.Dim)
		}
		return panel
	}
	panel.Lines = p.list.Lines(t.Len, p.size.Y, func(i int) theme.Line {
		text, tag := t.Row(i)
		return p.m.underCursor(p.id, i == p.list.Cursor, text, tag, p.size.X)
	})
	return panel
}
