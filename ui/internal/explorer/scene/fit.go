package scene

import (
	"image"
	"slices"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// Focused reports whether the graph shows a focus.
func (s *Scene) Focused() bool { return s.topic != nil && s.View == Graph }

// Shown returns how many blocks have a box of their own in the focus.
func (s *Scene) Shown() int { return len(s.fit.blocks) }

// Dashed reports whether dashed edges stand for the blocks that the focus hides.
func (s *Scene) Dashed() bool { return s.fit.dashed }

// A fit is one way to draw a focus.
type fit struct {
	blocks          []ir.BlockID
	detail          graph.Detail
	both, lead      bool // before stands beside after; the edits are listed above them
	dashed, stacked bool
}

// fits lists the ways to draw the topic, from the most telling to the smallest.
func (s *Scene) fits() (all []fit) {
	t := s.topic
	lists := [][]ir.BlockID{t.related, t.named}
	if blocks := s.Sides[t.side].Facts.Graph().Blocks; len(blocks) <= mostNamed && t.problem != nil {
		lists = [][]ir.BlockID{blocks, t.related, t.named}
	}
	lists = slices.CompactFunc(lists, func(a, b []ir.BlockID) bool { return len(a) == len(b) })
	halves := s.Paired() && s.halfRoom() > 0 && s.Change.Changed() && (t.problem == nil || len(s.Edits) > 0)
	ways := []fit{{both: true}, {}, {both: true, detail: graph.Names}, {detail: graph.Names}}
	if t.problem != nil && !s.Sides[t.side].blamesCode(t.problem) { // the shape says more than the code
		ways[1], ways[2] = ways[2], ways[1]
	}
	for _, way := range ways {
		for _, blocks := range lists {
			if halves || !way.both {
				way.blocks, way.lead = blocks, true
				all = append(all, way)
			}
		}
	}
	if s.Focus.Reach == Wider {
		return all
	}
	for _, blocks := range [][]ir.BlockID{t.named, t.core} {
		all = append(all, fit{blocks: blocks, detail: graph.Names},
			fit{blocks: blocks, detail: graph.Names, dashed: true},
			fit{blocks: blocks, detail: graph.Names, dashed: true, stacked: true})
	}
	return all
}

// drawFocus draws the first fit that the pane holds, or else the one of which it cuts least.
func (s *Scene) drawFocus() {
	best, least := fit{}, -1
	for _, f := range s.fits() {
		cut := s.drawFit(f)
		if cut == 0 {
			return
		}
		if least < 0 || cut < least {
			best, least = f, cut
		}
	}
	s.drawFit(best)
}

// boxCost is how many rows or columns of wires are better cut than one box.
const boxCost = 100

// drawFit draws f, and measures how much of it is out of sight.
func (s *Scene) drawFit(f fit) (cut int) {
	s.fit = f
	s.Lead = nil
	if f.lead {
		s.Lead = s.leadLines()
	}
	room := image.Pt(s.Width-Gutter, s.Height-len(s.Lead))
	sides := []diff.Side{s.Main()}
	if f.both {
		room = image.Pt(s.halfRoom()-Gutter, room.Y-1)
		sides = append(sides, s.Main().Other())
	}
	for _, i := range sides {
		layout := s.focusLayout(i, f, room.X)
		s.Sides[i].Layout = layout
		over := layout.Size().Sub(room)
		cut += max(over.X, 0) + max(over.Y, 0)
		for _, b := range f.blocks {
			if r, _ := layout.Rect(s.Across(s.topic.side, i, b)); !r.In(image.Rectangle{Max: room}) {
				cut += boxCost
			}
		}
	}
	if !f.both {
		s.Sides[s.Main().Other()].Layout = s.Side().Layout // it is not shown
	}
	return cut
}

func (s *Scene) focusLayout(i diff.Side, f fit, width int) *graph.Layout {
	side, t := s.Sides[i], s.topic
	focus := &graph.Focus{Dashed: f.dashed, Stacked: f.stacked}
	for _, b := range f.blocks {
		focus.Blocks = side.include(focus.Blocks, graph.MostInFocus, s.Across(t.side, i, b))
	}
	opt := graph.Options{
		Detail: f.detail, Native: s.Native, HideDebug: !s.Debug, Width: width,
		Marks: side.marks, Focus: focus, Roles: side.roles, Notes: side.graphNotes,
	}
	if t.problem == nil {
		opt.Lines = s.boxLines(i, &opt)
		return graph.Build(side.Module, side.Facts, side.Problems, opt)
	}
	opt.Marks = map[ir.BlockID]graph.Mark{}
	for _, edit := range s.Edits {
		if i != t.side {
			focus.Blocks = side.include(focus.Blocks, graph.MostInFocus, edit.Blocks[i]...)
		}
		for _, b := range edit.Blocks[i][:min(len(edit.Blocks[i]), 1)] {
			opt.Marks[b] = graph.Changed
		}
	}
	for _, b := range focus.Blocks {
		if side.marks[b] == graph.Added || side.marks[b] == graph.Removed {
			opt.Marks[b] = side.marks[b]
		}
	}
	problems, blamed := side.Problems, &rules.Problem{}
	if i == t.side {
		blamed = t.problem
		problems = []rules.Problem{*t.problem}
	}
	opt.Lines = func(b ir.BlockID) []theme.Line { return side.controlLines(b, blamed, &opt) }
	return graph.Build(side.Module, side.Facts, problems, opt)
}

func isControl(in *ir.Instr) bool { return in.Kind.IsMerge() || in.Kind.IsTerminator() }

// blamesCode reports whether p blames more than branches and declarations.
func (s *Side) blamesCode(p *rules.Problem) bool {
	isBlamed := func(in *ir.Instr) bool { return !isControl(in) && slices.Contains(p.Instrs, in.ID) }
	hasBlamed := func(b ir.BlockID) bool { return slices.ContainsFunc(s.Func.Block(b).Instrs, isBlamed) }
	return slices.ContainsFunc(p.Blocks[:min(len(p.Blocks), mostNamed)], hasBlamed)
}

// controlLines returns the code of b that a problem can turn on: the
// instructions that it blames or names, the declarations, and the condition.
func (s *Side) controlLines(b ir.BlockID, p *rules.Problem, opt *graph.Options) []theme.Line {
	lines := []theme.Line{}
	var words []string
	if s.blamesCode(p) {
		words = wordsOf(p.Message)
	}
	isNamed := func(v ir.Value) bool { return slices.Contains(words, s.Func.Values[v].String()) }
	for _, in := range s.Func.Block(b).Instrs {
		if !isControl(in) && !slices.Contains(p.Instrs, in.ID) && !slices.ContainsFunc(in.Results, isNamed) {
			continue
		}
		text, style := opt.Text(s.Module, s.Func, in), theme.Plain
		if in.Kind.IsMerge() && text == "" {
			text, style = s.Module.Brief(s.Func, in), theme.Keyword
		} else if !isControl(in) {
			style = theme.Strong
		}
		if text != "" {
			lines = append(lines, theme.Text(text, style))
		}
	}
	return lines
}
