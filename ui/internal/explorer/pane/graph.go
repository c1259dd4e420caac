package pane

import (
	"fmt"
	"image"
	"slices"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A graphPane shows the graph, or two side by side. Its camera hangs on the
// selected box, which so keeps its cell on screen however the picture changes.
type graphPane struct {
	v          *viewer.Viewer
	trace      *tracePane   // whose runs are drawn as paths
	size       image.Point  // of one graph's window
	offset     image.Point  // of the selected box in that window
	moved      bool         // the selection may be out of sight
	wasFocused bool         // the last scene showed a focus
	trail      []ir.BlockID // the blocks that moves along edges have left, so that going back retraces them
}

func (p *graphPane) layout() *graph.Layout { return p.v.Side().Layout }

func (p *graphPane) box() image.Rectangle {
	r, _ := p.layout().Rect(p.v.At.Block)
	return r
}

// window returns the part of the main side's picture that is on screen.
func (p *graphPane) window() image.Rectangle {
	return image.Rectangle{Max: p.size}.Add(p.box().Min.Sub(p.offset))
}

func (p *graphPane) rows() int { return p.layout().Size().Y }

func (p *graphPane) arrive() {
	p.trail = nil
	p.moved = p.moved || p.v.FollowsStep() || p.wasFocused || p.v.Scene.Focused()
	p.wasFocused = p.v.Scene.Focused()
}

func (p *graphPane) follow(from listing.Row) {
	if old, ok := p.layout().Rect(from.Block); ok {
		p.offset = p.offset.Add(p.box().Min.Sub(old.Min))
	} else {
		p.offset = p.box().Min.Add(image.Pt(scene.Gutter, 0))
	}
	p.moved = true
}

func (p *graphPane) settle(size image.Point) {
	s := p.v.Scene
	if s.Half() > 0 {
		size.X = (size.X - 1) / 2
	}
	if s.Captioned() {
		size.Y--
	}
	size.Y -= len(s.Lead)
	size = image.Pt(max(size.X, 0), max(size.Y, 0))
	p.moved = p.moved || size != p.size && (!p.v.Pinned || s.Focused())
	if size.X == 0 || size.Y == 0 {
		p.size = size
		return
	}
	wasSeen := p.box().Overlaps(p.window())
	p.size = size
	if p.moved || wasSeen && !p.box().Overlaps(p.window()) {
		p.reveal()
	}
	p.moved = false
}

// reveal scrolls as little as shows the selected box, and as much as fits of
// what is pointed out with it. After a long jump it centres them.
func (p *graphPane) reveal() {
	want := p.box()
	room := image.Rectangle{Max: p.size.Add(image.Pt(1, 1))}
	for _, b := range p.related() {
		if r, ok := p.layout().Rect(b); ok && want.Union(r).Size().In(room) {
			want = want.Union(r)
		}
	}
	w := p.window()
	if !want.Inset(-p.size.Y / 2).Overlaps(w) {
		w = w.Add(want.Min.Sub(w.Min).Sub(p.size.Sub(want.Size()).Div(2)))
	}
	x := include(w.Min.X, p.size.X, want.Min.X, want.Max.X, 4)
	y := include(w.Min.Y, p.size.Y, want.Min.Y, want.Max.Y, 2)
	p.lookAt(image.Pt(x, y))
}

// related returns the blocks that should be seen with the selected one.
func (p *graphPane) related() (blocks []ir.BlockID) {
	side := p.v.Side()
	if about := p.v.Highlight(); about != nil {
		for _, e := range about.Edges {
			blocks = append(blocks, e.From, e.To)
		}
		if about.Extent != nil {
			blocks = append(blocks, side.Declared(about.At.Block)...)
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
func (p *graphPane) lookAt(corner image.Point) {
	p.offset = p.box().Min.Sub(clampCorner(corner, p.layout().Size(), p.size))
}

func clampCorner(corner, picture, window image.Point) image.Point {
	most := picture.Sub(window)
	leftmost := -scene.Gutter
	x := max(min(corner.X, most.X+scene.Gutter), leftmost)
	y := max(min(corner.Y, most.Y), 0)
	return image.Pt(x, y)
}

func (p *graphPane) move(rows int) {
	if rows == Farthest || rows == -Farthest {
		p.selectNear(image.Pt(0, max(min(rows, p.rows()), 0)), image.Rectangle{Max: p.layout().Size()})
		return
	}
	from, preferred := p.v.At.Block, ir.NoBlock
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
	p.v.Select(scene.LabelOf(to))
}

func (p *graphPane) sideways(dir int) {
	if to := p.layout().Beside(p.v.At.Block, dir); to != ir.NoBlock {
		p.v.Select(scene.LabelOf(to))
	} else {
		p.scroll(image.Pt(8*dir, 0))
	}
}

func (p *graphPane) selectNear(point image.Point, area image.Rectangle) {
	p.v.Select(scene.LabelOf(p.layout().Nearest(point, area)))
}

// scroll moves the window. If the selected box leaves it, one inside takes over.
func (p *graphPane) scroll(by image.Point) {
	p.lookAt(p.window().Min.Add(by))
	if w := p.window(); !p.box().Overlaps(w) {
		p.selectNear(w.Min.Add(p.size.Div(2)), w)
		p.moved = false
	}
}

func (p *graphPane) enter() {
	if box := p.layout().BoxOf(p.v.At.Block); box != nil && box.Fold {
		p.v.ToggleFold()
	} else {
		p.v.PickEdge()
	}
}

func (p *graphPane) click(at image.Point) {
	s, side := p.v.Scene, p.v.Scene.Main()
	if s.Captioned() {
		at.Y--
	}
	at.Y -= len(s.Lead)
	if s.Half() > 0 {
		side = diff.Before
		if at.X > p.size.X {
			side = diff.After
			at.X -= p.size.X + 1
		}
	}
	window, _ := p.windowOf(side)
	if b := s.Sides[side].Layout.At(window.Min.Add(at)); b != ir.NoBlock {
		p.v.Select(scene.LabelOf(s.Across(side, s.Main(), b)))
		p.moved = false
	}
}

// windowOf returns the window on either side, and the block selected there.
// The other side's window shows the same blocks in about the same rows.
func (p *graphPane) windowOf(i diff.Side) (image.Rectangle, ir.BlockID) {
	s, side := p.v.Scene, p.v.Side()
	if i == s.Main() {
		return p.window(), p.v.At.Block
	}
	l, selected := s.Sides[i].Layout, s.Change.Block(s.Main(), p.v.At.Block)
	shared := p.v.At.Block
	if preds := side.Facts.Graph().Preds(shared); selected == ir.NoBlock && len(preds) > 0 {
		shared = preds[0]
	}
	here, _ := side.Layout.Rect(shared)
	there, _ := l.Rect(s.Across(s.Main(), i, shared))
	corner := clampCorner(p.window().Min.Add(there.Min.Sub(here.Min)), l.Size(), p.size)
	return image.Rectangle{Max: p.size}.Add(corner), selected
}

func (p *graphPane) paint(i diff.Side) []theme.Line {
	s, side := p.v.Scene, p.v.Scene.Sides[i]
	view := graph.View{Focus: side.InFocus, Edges: side.Edges}
	view.Area, view.Selected = p.windowOf(i)
	if s.Focused() && s.Focus.OnProblem {
		view = graph.View{Area: view.Area, Selected: view.Selected}
	}
	about := p.v.Highlight()
	if about != nil && i == s.Main() && (about.Holds != nil || about.Edges != nil) {
		view.Focus = about.Holds
		view.Edges = about.Edges
		view.Path = about.Path
	}
	if about != nil && i == s.Main() {
		view.Extent = about.Extent
	}
	if p.trace.isCurrent() && p.v.Anchor == nil {
		view.Edges = p.trace.path(i)
	}
	lines := side.Layout.Paint(view)
	if s.Captioned() {
		lines = slices.Insert(lines, 0, p.caption(i).Fit(p.size.X))
	}
	return lines
}

func (p *graphPane) caption(i diff.Side) theme.Line {
	style := theme.Dim
	if i == p.v.Scene.Main() {
		style = theme.Strong
	}
	return theme.Text(" "+p.v.SideName(i), style)
}

func (p *graphPane) view(bool) widget.Panel {
	s := p.v.Scene
	panel := widget.Panel{Foot: p.position()}
	if s.Focused() {
		shown := fmt.Sprintf("%d of %d blocks", s.Shown(), s.Side().Tables[scene.Blocks].Len)
		if s.Dashed() {
			shown += ", ╌ via others"
		}
		panel.Foot = widget.Spaced(theme.Text(shown, theme.Focus), panel.Foot)
	}
	if s.Terse() {
		panel.Foot = widget.Spaced(theme.Text("(brief)", theme.Dim), panel.Foot)
	}
	if s.Half() == 0 {
		panel.Lines = slices.Concat(s.Lead, p.paint(s.Main()))
		return panel
	}
	before := p.paint(diff.Before)
	panel.Lines = slices.Concat(s.Lead, widget.Beside(before, widget.Rule(len(before)), p.paint(diff.After)))
	return panel
}

// position says in which directions the picture goes on.
func (p *graphPane) position() theme.Line {
	w, size := p.window(), p.layout().Size()
	more := ""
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
func (p *graphPane) isChangeUnseen() bool {
	changed := p.v.Side().Changed
	return len(changed) > 0 && !slices.ContainsFunc(changed, func(b ir.BlockID) bool {
		r, _ := p.layout().Rect(b)
		return r.Overlaps(p.window())
	})
}

func (p *graphPane) allLines() []theme.Line {
	size := p.layout().Size()
	if size.X*size.Y > mostCopied {
		return nil
	}
	return p.layout().Paint(graph.View{Area: image.Rectangle{Max: size}, Selected: ir.NoBlock})
}
