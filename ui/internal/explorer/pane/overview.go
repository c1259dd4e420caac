package pane

import (
	"fmt"
	"image"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// An overviewPane shows a row for each block, and marks those that the graph
// has in its window. That window goes on following the selection.
type overviewPane struct {
	v     *viewer.Viewer
	boxes *graphPane
	size  image.Point
}

func (p *overviewPane) overview() *graph.Overview { return p.v.Side().Map }
func (p *overviewPane) row() int                  { return p.overview().RowOf(p.v.At.Block) }
func (p *overviewPane) page() graph.Page          { return p.overview().PageOf(p.row(), p.size) }
func (p *overviewPane) selectRow(row int)         { p.v.Select(scene.LabelOf(p.overview().BlockAt(row))) }

func (p *overviewPane) rows() int               { return p.overview().Len() }
func (p *overviewPane) arrive()                 { p.boxes.arrive() }
func (p *overviewPane) follow(from listing.Row) { p.boxes.follow(from) }
func (p *overviewPane) move(rows int)           { p.selectRow(p.row() + rows) }
func (p *overviewPane) sideways(dir int)        { p.move(dir * p.page().Rows) }
func (p *overviewPane) scroll(by image.Point)   { p.move(by.Y) }
func (p *overviewPane) enter()                  { p.v.LeaveOverview() }

func (p *overviewPane) settle(size image.Point) {
	p.size = size
	p.boxes.settle(size)
}

func (p *overviewPane) click(at image.Point) {
	if page := p.page(); at.Y < page.Rows {
		p.selectRow(page.First + at.X/page.ColumnWidth*page.Rows + at.Y)
	}
}

func (p *overviewPane) view(bool) widget.Panel {
	page, window := p.page(), p.boxes.window()
	inSight := func(b ir.BlockID) bool {
		r, _ := p.boxes.layout().Rect(b)
		return r.Overlaps(window)
	}
	foot := theme.Text("▌", theme.Focus).Add("enter shows these", theme.Dim)
	if last := min(page.First+page.Rows*page.Columns, p.rows()); last-page.First < p.rows() {
		foot = foot.Add(fmt.Sprintf("  %d–%d of %d", page.First+1, last, p.rows()), theme.Dim)
	}
	var extent func(ir.BlockID) bool
	if about := p.v.Highlight(); about != nil {
		extent = about.Extent
	}
	return widget.Panel{Lines: p.overview().Paint(page, p.v.At.Block, inSight, extent), Foot: foot}
}

func (p *overviewPane) allLines() []theme.Line { return nil }
