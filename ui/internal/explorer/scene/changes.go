package scene

import (
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// mostEdges bounds how many edges are pointed out, since each is traced in
// every frame.
const mostEdges = 32

var blockMarks = map[diff.State]graph.Mark{
	diff.Changed: graph.Changed, diff.Added: graph.Added, diff.Removed: graph.Removed,
}

// markChanges finds, on each side, the blocks and edges that stand out.
func (s *Scene) markChanges() {
	for i, side := range s.Sides {
		if side.Func == nil {
			continue
		}
		side.inFocus, side.marks = map[ir.BlockID]bool{}, map[ir.BlockID]graph.Mark{}
		for _, b := range s.focus(diff.Side(i)) {
			if side.Func.Block(b) != nil && !side.inFocus[b] {
				side.inFocus[b], side.Focus = true, append(side.Focus, b)
			}
		}
		side.Changed = slices.Clone(side.Focus)
		if s.View == Graph {
			side.graphNotes = graph.NotesOf(side.Steps.Step(side.Step), side.Func)
		}
		if diff.Side(i) == diff.Before {
			side.graphNotes = unmarked(side.graphNotes)
		}
		for _, e := range side.graphNotes.Edges {
			side.Edges = append(side.Edges, rules.Edge{From: e[0], To: e[1]})
		}
		if s.Paired() && s.Change.Changed() {
			s.markBlocks(diff.Side(i))
		}
	}
}

// unmarked returns notes without what points at their own step, which would pass for the step on screen.
func unmarked(notes timeline.Notes) timeline.Notes {
	notes.Edges, notes.Blocks = nil, maps.Clone(notes.Blocks)
	for b, note := range notes.Blocks {
		note.Marked = false
		notes.Blocks[b] = note
	}
	return notes
}

// focus returns the blocks that a recorded step names, or else those of the
// most telling change.
func (s *Scene) focus(side diff.Side) []ir.BlockID {
	if step := s.Step(); s.First == s.Last && step.Func == s.Func && len(step.Blocks) > 0 {
		return step.Blocks
	}
	for _, change := range s.Words() {
		if len(change.Blocks[side]) > 0 {
			return change.Blocks[side]
		}
	}
	return nil
}

func (s *Scene) markBlocks(i diff.Side) {
	side, other := s.Sides[i], s.Sides[i.Other()]
	for _, b := range side.Facts.Graph().Blocks {
		mark := blockMarks[s.Change.BlockState(i, b)]
		if mark == graph.Unmarked {
			continue
		}
		side.marks[b] = mark
		if !side.inFocus[b] {
			side.Changed = append(side.Changed, b)
		}
		if counterpart := s.Change.Block(i, b); counterpart != ir.NoBlock && len(side.Edges) < mostEdges {
			kept := map[ir.BlockID]bool{}
			for _, to := range other.Facts.Graph().Succs(counterpart) {
				kept[s.Change.Block(i.Other(), to)] = true
			}
			for _, to := range side.Facts.Graph().Succs(b) {
				if !kept[to] && s.Change.BlockState(i, to) != diff.NotShown && len(side.Edges) < mostEdges {
					side.Edges = append(side.Edges, rules.Edge{From: b, To: to})
				}
			}
		}
	}
	if len(side.Changed) == 0 && i == diff.After && len(other.Changed) > 0 {
		side.Changed = []ir.BlockID{s.Change.Nearest(diff.Before, other.Changed[0])}
	}
}

// boxLines returns a function that gives the code of a block that differs, each
// line marked. After also shows what was removed, so that it tells the whole
// step when it is alone.
func (s *Scene) boxLines(side diff.Side, opt *graph.Options) func(ir.BlockID) []theme.Line {
	if !s.Paired() || !s.Change.Changed() {
		return nil
	}
	sections := map[ir.BlockID]diff.Section{}
	for _, sec := range s.Change.Sections() {
		if blockMarks[sec.State] != graph.Unmarked {
			for _, b := range sec.Blocks[side] {
				sections[b] = sec
			}
		}
	}
	return func(b ir.BlockID) (lines []theme.Line) {
		sec, differs := sections[b]
		if !differs {
			return nil
		}
		box := sec.Blocks[side][0]
		for _, row := range s.Change.Lines(sec) {
			from := side
			switch {
			case side == diff.Before && row.State == diff.Added:
				continue
			case side == diff.After && row.State == diff.Removed && s.Against: // it was never in this program
				continue
			case side == diff.After && row.State == diff.Removed:
				from = diff.Before
			default:
				box = row.At[side].Block
			}
			if box != b || from != side && row.Moved {
				continue
			}
			if s.terse && isDrawn(row.At[from].Instr, row.State) {
				continue
			}
			if line := s.Sides[from].boxLine(row.At[from].Instr, row.State, opt); line != nil {
				lines = append(lines, line)
			}
		}
		return lines
	}
}

// isDrawn reports whether the edges and badges of the graph tell how an instruction differs.
func isDrawn(in *ir.Instr, state diff.State) bool {
	if in == nil {
		return false
	}
	return in.Kind.IsMerge() && state != diff.Removed || in.Kind.IsTerminator() && in.Targets != nil && state == diff.Changed
}

// markedLines narrows boxLines, which may be nil, to the lines that differ.
func markedLines(all func(ir.BlockID) []theme.Line) func(ir.BlockID) []theme.Line {
	return func(b ir.BlockID) []theme.Line {
		lines := []theme.Line{}
		if all != nil {
			lines = append(lines, all(b)...)
		}
		return slices.DeleteFunc(lines, func(l theme.Line) bool { return l[0].Style == theme.Plain })
	}
}

// orTerminator gives a block that has no lines that of its terminator.
func (s *Side) orTerminator(some func(ir.BlockID) []theme.Line, opt *graph.Options) func(ir.BlockID) []theme.Line {
	return func(b ir.BlockID) []theme.Line {
		lines := some(b)
		if last := s.boxLine(s.Func.Block(b).Term(), diff.Same, opt); len(lines) == 0 && last != nil {
			lines = append(lines, last)
		}
		return lines
	}
}

var lineMarks = map[diff.State]theme.Span{
	diff.Changed: {Text: "~ ", Style: theme.Changed},
	diff.Added:   {Text: "+ ", Style: theme.Added},
	diff.Removed: {Text: "- ", Style: theme.Removed},
}

// boxLine returns the line of an instruction, or nil if the box has none. A
// declaration or a jump, which a box leaves to the picture, shows if it differs.
func (s *Side) boxLine(in *ir.Instr, state diff.State, opt *graph.Options) theme.Line {
	if in == nil {
		return nil
	}
	text := opt.Text(s.Module, s.Func, in)
	mark, differs := lineMarks[state]
	if text == "" && differs && (in.Kind.IsMerge() || in.Kind == ir.Jump && state == diff.Changed) {
		text = s.Module.Brief(s.Func, in)
	}
	if text == "" {
		return nil
	}
	return theme.Text(mark.Text+text, mark.Style)
}
