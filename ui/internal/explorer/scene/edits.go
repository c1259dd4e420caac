package scene

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/find"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

const mostEdits = 4

// An Edit is a change that a problem rests on.
type Edit struct {
	Text   string
	Blocks [2][]ir.BlockID // on each side, the edited block first
}

// findEdits singles out the changes behind the problem in focus, or else behind
// the first error, if the steps brought it in.
//
// A problem comes with its proof: some edges, declarations and instructions.
// Whatever the steps did elsewhere, the proof would stand, so the changes that
// matter are the parts of it that the earlier side lacks.
func (s *Scene) findEdits() {
	if s.Against || !s.Paired() || !s.Change.Changed() {
		return
	}
	before, after := s.Sides[diff.Before], s.Sides[diff.After]
	var p *rules.Problem
	first := slices.IndexFunc(after.Problems, func(p rules.Problem) bool { return p.Severity == rules.Error })
	switch t := s.topic; {
	case t != nil && t.problem != nil && t.side == diff.After:
		p = t.problem
	case t == nil && first >= 0:
		p = &after.Problems[first]
	}
	if p == nil || len(p.Blocks) == 0 {
		return
	}
	twin := s.Change.Block(diff.After, p.Blocks[0])
	isSame := func(old rules.Problem) bool { return old.Rule == p.Rule && slices.Contains(old.Blocks, twin) }
	if slices.ContainsFunc(before.Problems, isSame) {
		return
	}
	named := after.namedIn(p.Message)
	for i, b := range after.include(nil, mostCore, append([]ir.BlockID{after.headerOf(p)}, p.Blocks...)...) {
		if i == 0 || p.Edges == nil && after.mergesAt(b, named) {
			s.noteDeclaration(b)
		}
	}
	for _, e := range p.Edges[:min(len(p.Edges), mostEdges)] {
		s.noteEdge(e)
	}
	s.noteInstrs(p)
	if len(s.Edits) == 0 {
		s.noteEdgesAt(p.Blocks[0])
	}
}

// note adds an edit of block b of After. old are the blocks of Before that it names.
func (s *Scene) note(b ir.BlockID, old []ir.BlockID, format string, args ...any) {
	name, twin := s.Sides[diff.After].Func.Label(b), s.Change.Block(diff.After, b)
	if twin == ir.NoBlock {
		name = "The new block " + name
	} else {
		old = append([]ir.BlockID{twin}, old...)
	}
	text := name + " " + fmt.Sprintf(format, args...) + "."
	if len(s.Edits) < mostEdits && !slices.ContainsFunc(s.Edits, func(e Edit) bool { return e.Text == text }) {
		s.Edits = append(s.Edits, Edit{text, [2][]ir.BlockID{diff.Before: old, diff.After: {b}}})
	}
}

// now returns "now " if b was there before.
func (s *Scene) now(b ir.BlockID) string {
	if s.Change.Block(diff.After, b) == ir.NoBlock {
		return ""
	}
	return "now "
}

func (s *Scene) noteDeclaration(b ir.BlockID) {
	before, after := s.Sides[diff.Before], s.Sides[diff.After]
	was, is := before.Declared(s.Change.Block(diff.After, b)), after.Declared(b)
	if len(was) > 0 && len(is) == 0 {
		s.note(b, was[:1], "no longer declares the merge %s", before.Func.Label(was[0]))
	}
	for i, target := range is {
		role, name := [...]string{"merge", "continue target"}[i], after.Func.Label(target)
		switch {
		case i >= len(was):
			s.note(b, nil, "%sdeclares the %s %s", s.now(b), role, name)
		case s.Change.Block(diff.After, target) != was[i]:
			s.note(b, was[i:i+1], "now declares the %s %s, in place of %s", role, name, before.Func.Label(was[i]))
		}
	}
}

// lostTargets returns the blocks of Before that b of After no longer goes to.
func (s *Scene) lostTargets(b ir.BlockID) (lost []ir.BlockID) {
	twin := s.Change.Block(diff.After, b)
	if twin == ir.NoBlock {
		return nil
	}
	kept := finder(s.Sides[diff.After].Facts.Graph().Succs(b))
	for _, to := range s.Sides[diff.Before].Facts.Graph().Succs(twin) {
		if kept(s.Change.Block(diff.Before, to)) < 0 {
			lost = append(lost, to)
		}
	}
	return lost
}

func (s *Scene) noteEdge(e rules.Edge) {
	before, after := s.Sides[diff.Before], s.Sides[diff.After]
	from, to := s.Change.Block(diff.After, e.From), s.Change.Block(diff.After, e.To)
	existed := from != ir.NoBlock && slices.Contains(before.Facts.Graph().Succs(from), to)
	if existed || !slices.Contains(after.Facts.Graph().Succs(e.From), e.To) {
		return
	}
	lost, name := s.lostTargets(e.From), after.Func.Label(e.To)
	if len(lost) == 1 {
		s.note(e.From, lost, "now goes to %s, in place of %s", name, before.Func.Label(lost[0]))
	} else {
		s.note(e.From, nil, "%sgoes to %s", s.now(e.From), name)
	}
}

// noteInstrs notes the blamed instructions that are new, or in another block.
func (s *Scene) noteInstrs(p *rules.Problem) {
	before, after := s.Sides[diff.Before], s.Sides[diff.After]
	for _, b := range p.Blocks[:min(len(p.Blocks), mostNamed)] {
		for _, id := range p.Instrs[:min(len(p.Instrs), mostNamed)] {
			in := find.Instr(after.Func, listing.Row{Block: b, Instr: id})
			if in == nil || isControl(in) {
				continue
			}
			text := after.Module.Brief(after.Func, in)
			old, existed := s.Change.Instr(diff.After, b, id)
			switch {
			case !existed:
				s.note(b, nil, "%shas %s", s.now(b), text)
			case old.Block != s.Change.Block(diff.After, b):
				s.note(b, nil, "took %s from %s", text, before.Func.Label(old.Block))
			case !slices.EqualFunc(old.Instr.Args, in.Args, s.Change.SameOperand):
				s.note(b, nil, "now has %s, in place of %s", text, before.Module.Brief(before.Func, old.Instr))
			}
		}
	}
}

// noteEdgesAt notes the new edges into and out of b, for a problem whose proof names no change.
func (s *Scene) noteEdgesAt(b ir.BlockID) {
	g := s.Sides[diff.After].Facts.Graph()
	for _, to := range g.Succs(b)[:min(len(g.Succs(b)), mostEdges)] {
		s.noteEdge(rules.Edge{From: b, To: to})
	}
	for _, from := range g.Preds(b)[:min(len(g.Preds(b)), mostEdges)] {
		s.noteEdge(rules.Edge{From: from, To: b})
	}
}

// leadLines lists the edits, to stand above the graph.
func (s *Scene) leadLines() (lines []theme.Line) {
	if len(s.Edits) == 0 {
		return nil
	}
	lines = append(lines, theme.Text(" The changes behind this problem:", theme.Strong))
	for _, edit := range s.Edits {
		mark := " ~ "
		for _, part := range theme.Text(edit.Text, theme.Plain).Clip(2 * s.Width).Wrap(max(s.Width-len(mark), 1)) {
			lines = append(lines, slices.Concat(theme.Text(mark, theme.Changed), part))
			mark = "   "
		}
	}
	return append(lines, nil)
}

// EditsText returns the edits as running text, or nothing.
func (s *Scene) EditsText() (text theme.Line) {
	for i, edit := range s.Edits {
		if i == 0 {
			text = theme.Text("Behind the problem:", theme.Strong)
		}
		text = text.Add(" "+edit.Text, theme.Plain)
	}
	return text
}
