package explorer

import (
	"fmt"
	"image"
	"slices"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A graphView shows the graph, or two side by side. Its camera hangs on the
// selected box, which so keeps its cell on screen however the picture changes.
type graphView struct {
	m      *model
	size   image.Point // of one graph's window
	offset image.Point // of the selected box in that window
	moved  bool        // the selection may be out of sight
	trail  []ir.BlockID
}

func (p *graphView) layout() *graph.Layout { return p.m.side().Layout }

func (p *graphView) box() image.Rectangle {
	r, _ := p.layout().Rect(p.m.at.Block)
	return r
}

// window returns the part of the main side's picture that is on screen.
func (p *graphView) window() image.Rectangle {
	return image.Rectangle{Max: p.size}.Add(p.box().Min.Sub(p.offset))
}

func (p *graphView) rows() int { return p.layout().Size().Y }

func (p *graphView) arrive() {
	p.trail, p.moved = nil, p.moved || !p.m.pinned && p.m.stepped
}

func (p *graphView) follow(from listing.Row) {
	if old, ok := p.layout().Rect(from.Block); ok {
		p.offset = p.offset.Add(p.box().Min.Sub(old.Min))
	} else {
		p.offset = p.box().Min.Add(image.Pt(scene.Gutter, 0))
	}
	p.moved = true
}

func (p *graphView) settle(size image.Point) {
	s := p.m.scene
	if s.Half() > 0 {
		size.X = (size.X - 1) / 2
	}
	if s.Captioned() {
		size.Y--
	}
	size = image.Pt(max(size.X, 0), max(size.Y, 0))
	if p.moved = p.moved || size != p.size && !p.m.pinned; size.X == 0 || size.Y == 0 {
		p.size = size
		return
	}
	wasSeen := p.box().Overlaps(p.window())
	if p.size = size; p.moved || wasSeen && !p.box().Overlaps(p.window()) {
		p.reveal()
	}
	p.moved = false
}

// reveal scrolls as little as shows the selected box, and as much as fits of
// what is pointed out with it. After a long jump it centres them.
func (p *graphView) reveal() {
	want := p.box()
	for _, b := range p.company() {
		if r, ok := p.layout().Rect(b); ok && want.Union(r).Size().In(image.Rectangle{Max: p.size.Add(image.Pt(1, 1))}) {
			want = want.Union(r)
		}
	}
	w := p.window()
	if !want.Inset(-p.size.Y / 2).Overlaps(w) {
		w = w.Add(want.Min.Sub(w.Min).Sub(p.size.Sub(want.Size()).Div(2)))
	}
	p.lookAt(image.Pt(include(w.Min.X, p.size.X, want.Min.X, want.Max.X, 4), include(w.Min.Y, p.size.Y, want.Min.Y, want.Max.Y, 2)))
}

// company returns the blocks that should be seen with the selected one.
func (p *graphView) company() (blocks []ir.BlockID) {
	side := p.m.side()
	if about := p.m.pointedOut(); about != nil {
		for _, e := range about.Edges {
			blocks = append(blocks, e.From, e.To)
		}
		return blocks
	}
	return side.Changed[:min(len(side.Changed), 16)]
}

// include returns the start of a window that holds the cells from lo up to hi
// with some margin, or else begins at them.
func include(start, size, lo, hi, margin int) int {
	margin = max(min(margin, (size-(hi-lo))/2), 0)
	return min(max(start, hi+margin-size), lo-margin)
}

// lookAt puts a point of the picture in the window's corner, as far as that
// shows no more emptiness than it must.
func (p *graphView) lookAt(corner image.Point) {
	p.offset = p.box().Min.Sub(clampCorner(corner, p.layout().Size(), p.size))
}

func clampCorner(corner, picture, window image.Point) image.Point {
	most := picture.Sub(window)
	return image.Pt(max(min(corner.X, most.X+scene.Gutter), min(-scene.Gutter, max(most.X, -scene.Gutter))), max(min(corner.Y, most.Y), 0))
}

func (p *graphView) move(rows int) {
	if rows == farthest || rows == -farthest {
		p.chooseNear(image.Pt(0, max(min(rows, p.rows()), 0)), image.Rectangle{Max: p.layout().Size()})
		return
	}
	from, preferred := p.m.at.Block, ir.NoBlock
	if n := len(p.trail); n > 0 {
		preferred = p.trail[n-1]
	}
	to := p.layout().Along(from, rows, preferred)
	if to == ir.NoBlock {
		p.scroll(image.Pt(0, rows))
		return
	}
	if to == preferred {
		p.trail = p.trail[:len(p.trail)-1]
	} else {
		p.trail = append(p.trail, from)
	}
	p.m.choose(scene.LabelOf(to))
}

func (p *graphView) sideways(dir int) {
	if to := p.layout().Beside(p.m.at.Block, dir); to != ir.NoBlock {
		p.m.choose(scene.LabelOf(to))
	} else {
		p.scroll(image.Pt(8*dir, 0))
	}
}

func (p *graphView) chooseNear(point image.Point, area image.Rectangle) {
	p.m.choose(scene.LabelOf(p.layout().Nearest(point, area)))
}

// scroll moves the window. If the selected box leaves it, one inside takes over.
func (p *graphView) scroll(by image.Point) {
	p.lookAt(p.window().Min.Add(by))
	if w := p.window(); !p.box().Overlaps(w) {
		p.chooseNear(w.Min.Add(p.size.Div(2)), w)
		p.moved = false
	}
}

func (p *graphView) enter() {
	if box := p.layout().BoxOf(p.m.at.Block); box != nil && box.Fold {
		p.m.toggleFold()
	} else {
		p.m.pickEdge()
	}
}

func (p *graphView) click(at image.Point) {
	s, side := p.m.scene, p.m.scene.Main()
	if s.Captioned() {
		at.Y--
	}
	if s.Half() > 0 {
		if side = diff.Before; at.X > p.size.X {
			side, at.X = diff.After, at.X-p.size.X-1
		}
	}
	window, _ := p.windowOf(side)
	if b := s.Sides[side].Layout.At(window.Min.Add(at)); b != ir.NoBlock {
		p.m.choose(scene.LabelOf(s.Across(side, s.Main(), b)))
		p.moved = false
	}
}

// windowOf returns the window on either side, and the block selected there.
// The other side's window shows the same blocks in about the same rows.
func (p *graphView) windowOf(i diff.Side) (image.Rectangle, ir.BlockID) {
	s, side := p.m.scene, p.m.side()
	if i == s.Main() {
		return p.window(), p.m.at.Block
	}
	l, selected := s.Sides[i].Layout, s.Change.Block(s.Main(), p.m.at.Block)
	shared := p.m.at.Block
	if preds := side.Facts.Graph().Preds(shared); selected == ir.NoBlock && len(preds) > 0 {
		shared = preds[0]
	}
	here, _ := side.Layout.Rect(shared)
	there, _ := l.Rect(s.Across(s.Main(), i, shared))
	return image.Rectangle{Max: p.size}.Add(clampCorner(p.window().Min.Add(there.Min.Sub(here.Min)), l.Size(), p.size)), selected
}

func (p *graphView) paint(i diff.Side) []theme.Line {
	s, side := p.m.scene, p.m.scene.Sides[i]
	v := graph.View{Focus: side.InFocus, Edges: side.Edges}
	v.Area, v.Selected = p.windowOf(i)
	if about := p.m.pointedOut(); about != nil && i == s.Main() && (about.Holds != nil || about.Edges != nil) {
		v.Focus, v.Edges, v.Path = about.Holds, about.Edges, about.Path
	}
	if trace := p.m.views.trace; trace.isCurrent() && p.m.anchor == nil {
		v.Edges = trace.path(i)
	}
	lines := side.Layout.Paint(v)
	if s.Captioned() {
		lines = slices.Insert(lines, 0, p.caption(i).Fit(p.size.X))
	}
	return lines
}

func (p *graphView) caption(i diff.Side) theme.Line {
	style := theme.Dim
	if i == p.m.scene.Main() {
		style = theme.Strong
	}
	return theme.Text(" "+p.m.sideName(i), style)
}

func (p *graphView) view() widget.Panel {
	s := p.m.scene
	panel := widget.Panel{Foot: p.position()}
	if s.Half() == 0 {
		panel.Lines = p.paint(s.Main())
		return panel
	}
	before := p.paint(diff.Before)
	panel.Lines = widget.Beside(before, widget.Rule(len(before)), p.paint(diff.After))
	return panel
}

// position says in which directions the picture goes on.
func (p *graphView) position() theme.Line {
	w, size, more := p.window(), p.layout().Size(), ""
	for i, beyond := range []bool{w.Min.X > 0, w.Min.Y > 0, w.Max.Y < size.Y, w.Max.X < size.X} {
		if beyond {
			more += string([]rune("←↑↓→")[i])
		}
	}
	if more == "" {
		return nil
	}
	if size.Y > w.Dy() {
		more += fmt.Sprintf(" %d%%", 100*min(max(w.Max.Y, 0), size.Y)/size.Y)
	}
	return theme.Text("more "+more, theme.Dim)
}

// isChangeUnseen reports whether the step changed blocks, all out of sight.
func (p *graphView) isChangeUnseen() bool {
	changed := p.m.side().Changed
	return len(changed) > 0 && !slices.ContainsFunc(changed, func(b ir.BlockID) bool {
		r, _ := p.layout().Rect(b)
		return r.Overlaps(p.window())
	})
}
