package scene

import (
	"cmp"
	"image"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/parallel"
)

const (
	narrowestHalf = 34 // a narrower pane never shows two graphs
	roomyHalf     = 56 // from here on two graphs are shown even if they must scroll sideways
	notesBeside   = 72 // a narrower pane has the notes under the code
)

// draw makes what the scene's view needs, and nothing for the others.
func (s *Scene) draw() {
	switch {
	case s.View == Diff:
		s.drawDiff()
	case s.Side().Func == nil:
	case s.View == Source:
		side := s.Side()
		side.Code = listing.SourceCode(side.Module, side.Func, side.Sources, side.Problems, s.Width-Gutter-1)
	case s.View == Dominators:
		s.Side().Code = listing.Dominators(s.Side().Facts)
	case s.View == Code:
		s.drawCode(s.Side())
	case s.Focused():
		s.drawFocus()
	default:
		s.drawGraphs()
		s.shortenToFit()
	}
	if side := s.Side(); s.Overview && s.View == Graph && side.Func != nil {
		side.Map = graph.NewOverview(side.Module, side.Facts, side.Problems, side.marks)
	}
}

// drawGraphs lays out the whole function, on both sides if they may share the pane.
func (s *Scene) drawGraphs() {
	main, other := s.Main(), s.Main().Other()
	width := cmp.Or(s.halfRoom(), s.Width)
	if s.View != Graph || !s.Paired() || s.halfRoom() == 0 || !s.sidesLookDifferent() {
		s.drawGraph(main, width)
		s.Sides[other].Layout = s.Side().Layout // it is the same, or not shown
		return
	}
	parallel.Do(func() { s.drawGraph(main, width) }, func() { s.drawGraph(other, width) })
	if s.Half() == 0 && s.isSmall() {
		s.drawGraph(main, s.Width)
	}
}

// isSmall reports whether the graph is quick enough to lay out in several ways.
func (s *Scene) isSmall() bool {
	const blocks, instrs = 40, 2000
	return len(s.Side().Facts.Graph().Blocks) <= blocks && s.Side().Func.Instrs <= instrs
}

// Terse reports whether the boxes leave out all code that the step did not change, so that its blocks fit.
func (s *Scene) Terse() bool { return s.terse }

// shortenToFit makes the boxes terse if the pane cannot hold all the blocks that one of our steps is about.
func (s *Scene) shortenToFit() {
	isOwnEdit := s.isOneStep() && s.Step().Source == nil && s.Paired() && s.Change.Changed()
	if isOwnEdit && s.View == Graph && s.Detail == graph.Summary && s.isSmall() && !s.holdsChanges() {
		s.terse = true
		s.drawGraphs()
	}
}

// holdsChanges reports whether the pane can show all changed blocks at once.
func (s *Scene) holdsChanges() bool {
	room := image.Pt(cmp.Or(s.Half(), s.Width)-Gutter, s.Height)
	if s.Captioned() {
		room.Y--
	}
	var all image.Rectangle
	for _, b := range s.Side().Changed {
		r, _ := s.Side().Layout.Rect(b)
		all = all.Union(r)
	}
	return all.Dx() <= room.X && all.Dy() <= room.Y
}

func (s *Scene) sidesLookDifferent() bool {
	before, after := s.Sides[diff.Before], s.Sides[diff.After]
	return before.Func != after.Func || before.graphNotes.OnGraph || after.graphNotes.OnGraph
}

// halfRoom returns the width of half the pane if two graphs could share it, or else 0.
func (s *Scene) halfRoom() int {
	if half := (s.Width - 1) / 2; half >= narrowestHalf && (s.Steps.Len() > 1 || s.Paired()) {
		return half
	}
	return 0
}

// Captioned reports whether the graphs have a row above them that names their
// step. It stays while the user steps, so that nothing moves.
func (s *Scene) Captioned() bool {
	if s.Focused() {
		return s.fit.both
	}
	return s.halfRoom() > 0
}

// Half returns the width of each graph if the two stand side by side, or else 0.
func (s *Scene) Half() int {
	half := s.halfRoom()
	if s.View != Graph || !s.Paired() || !s.Captioned() {
		return 0
	}
	for _, side := range s.Sides {
		if half < roomyHalf && side.Layout.Size().X > half {
			return 0
		}
	}
	return half
}

func (s *Scene) drawGraph(i diff.Side, width int) {
	side := s.Sides[i]
	opt := graph.Options{
		Detail: s.Detail, Native: s.Native, HideDebug: !s.Debug, Width: width - Gutter,
		Marks: side.marks, Folded: s.Folds, Roles: side.roles, Notes: side.graphNotes,
	}
	if i != s.Main() {
		opt.Folded = carryFolds(s.Folds, s.Change, s.Main())
	}
	opt.Lines = s.boxLines(i, &opt)
	if s.terse {
		opt.Lines = markedLines(opt.Lines)
	} else if s.OnlyChanges {
		opt.Lines = side.orTerminator(markedLines(opt.Lines), &opt)
	}
	side.Layout = graph.Build(side.Module, side.Facts, side.Problems, opt)
}

// NotesWidth returns the width of a side's notes if they stand beside its
// code, or else 0.
func (s *Scene) NotesWidth(side *Side) int {
	if side.Notes == nil || side.Notes.Len() == 0 || s.Width < notesBeside {
		return 0
	}
	return s.Width * 2 / 5
}

// Gutter is how many cells the pane keeps at the left of a graph or a listing.
const Gutter = 1

func (s *Scene) drawCode(side *Side) {
	opt := listing.Options{
		Native: s.Native, Debug: s.Debug,
		Step: side.Steps.Step(side.Step), Problems: listing.Problems(side.Problems),
	}
	if opt.Step.Func == s.Func {
		side.Notes = listing.Table(opt.Step)
	}
	if s.isOneStep() && s.Paired() && side == s.Sides[diff.After] && opt.Step.Source == nil {
		opt.Change = s.Change
	}
	opt.Width = s.Width - Gutter - s.NotesWidth(side) - 1
	if s.Pseudo {
		side.Code = listing.Pseudo(side.Module, side.Facts, opt)
	} else {
		side.Code = listing.Code(side.Module, side.Func, opt)
	}
}

func placeOf(p rules.Problem) listing.Row {
	place := listing.Row{Block: ir.NoBlock, Instr: listing.NoInstr, Side: diff.After}
	if len(p.Blocks) > 0 {
		place.Block = p.Blocks[0]
	}
	if len(p.Instrs) > 0 {
		place.Instr = p.Instrs[0]
	}
	return place
}

func (s *Scene) drawDiff() {
	if s.compared == nil {
		return
	}
	opt := listing.Options{Native: s.Native, Debug: s.Debug, Width: max(s.Width-Gutter, 0)}
	opt.Height = s.Height
	if s.isOneStep() {
		opt.Step, opt.Base = s.Step(), s.Steps.Step(s.Sides[diff.Before].Step)
	}
	s.Lines = listing.Diff(s.compared, s.Func, opt)
}
