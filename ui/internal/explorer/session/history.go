package session

import (
	"context"
	"errors"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
)

// A version is a snapshot of a session. Timelines are immutable, so it is a
// plain value: undo keeps a stack of them, and restore brings any one back.
type version struct {
	steps       *timeline.Timeline
	calls       []passes.Call // the passes that a reload runs again
	first, last int           // the steps under the cursor
	isBranched  bool          // no command line gives these steps
	unwritten   int           // the step of the last hand edit, unless it was written; else 0
	displaced   bool          // an unwritten edit is left only in a version that undo brings back
}

func (s *Session) checkpoint() {
	s.undo = append(s.undo, s.version)
	s.redo = nil
}

func (s *Session) restore(v version) {
	s.version = v
	s.setSteps(v.steps, v.first, v.last)
}

// dropStepsAfter reports whether the steps that are about to be replaced hold
// an unwritten edit. There must be a checkpoint of them.
func (s *Session) dropStepsAfter(step int) (displacesEdit bool) {
	if s.unwritten <= step {
		return false
	}
	s.unwritten = 0
	s.displaced = true
	return true
}

// Calls returns the passes that run on the files.
func (s *Session) Calls() []passes.Call { return s.calls }

// CanReplay reports whether the files and Calls give the timeline.
func (s *Session) CanReplay() bool { return !s.isBranched }

// PassesRan takes the timeline that Calls made of the input. The cursor stays.
func (s *Session) PassesRan(t *timeline.Timeline) { s.setSteps(t, s.first, s.last) }

// PassBase returns the step that an added pass starts from: the last, unless a
// later step was read, as in a log. Then it is the one under the cursor.
func (s *Session) PassBase() int {
	end := s.steps.Len() - 1
	if s.steps.Origin(end) <= s.last {
		return end
	}
	return s.last
}

// AddPasses takes the timeline that some calls made of the steps up to after,
// and goes to their first step. It reports whether that displaces an unwritten edit.
func (s *Session) AddPasses(t *timeline.Timeline, after int, calls []passes.Call) bool {
	s.checkpoint()
	end := s.steps.Len() - 1
	s.isBranched = s.isBranched || s.steps.Origin(end) > after
	dropped := s.steps.SpanOf(end) - s.steps.SpanOf(after)
	kept := s.calls[:max(len(s.calls)-dropped, 0)]
	s.calls = slices.Concat(kept, calls)
	displacesEdit := s.dropStepsAfter(after)
	s.setSteps(t, after+1, after+1)
	return displacesEdit
}

// EditPass is the pass to which the steps of a hand edit belong.
const EditPass = "edit"

// Edited returns the steps up to a point, followed by an edit whose result load gives.
func Edited(at scene.Point, reason string, load func() (*ir.Module, error)) (*timeline.Timeline, error) {
	base, err := at.Steps.Through(at.Step)
	if err != nil {
		return nil, err
	}
	return base.Extend(timeline.Step{
		Pass: EditPass, Kind: timeline.Edit, Changed: true, Reason: reason,
		Source: &timeline.Source{File: "edit"}, Load: load,
	}), nil
}

// Mended returns the steps up to a point, followed by those of an edit of one function. If the edit is refused, the
// error gives its reason.
func Mended(ctx context.Context, at scene.Point, function string, edit timeline.Pass) (*timeline.Timeline, error) {
	base, err := at.Steps.Through(at.Step)
	if err != nil {
		return nil, err
	}
	t, err := base.Record(ctx, EditPass, function, edit)
	if err != nil {
		return nil, err
	}
	if last := t.Step(t.Len() - 1); last.Failed {
		return nil, errors.New(last.Reason)
	}
	return t, nil
}

// AddEdit takes a timeline from Edited or Mended, and goes to the edit as a whole. It reports
// whether that displaces another unwritten edit.
func (s *Session) AddEdit(t *timeline.Timeline) bool {
	s.checkpoint()
	edit := t.Spans()[len(t.Spans())-1]
	displacesEdit := s.dropStepsAfter(edit.First - 1)
	s.unwritten = edit.Last
	s.isBranched = true
	s.setSteps(t, edit.First, edit.Last)
	return displacesEdit
}

// Undo takes back the last edit or added pass, and reports whether there was one.
func (s *Session) Undo() bool { return s.shift(&s.undo, &s.redo) }

// Redo brings back what Undo last took, and reports whether nothing had replaced it.
func (s *Session) Redo() bool { return s.shift(&s.redo, &s.undo) }

// CanRedo reports whether Redo would do something.
func (s *Session) CanRedo() bool { return len(s.redo) > 0 }

// shift restores the top version of one stack, if there is one, and pushes the present version on another.
func (s *Session) shift(from, to *[]version) bool {
	if len(*from) == 0 {
		return false
	}
	top := len(*from) - 1
	v := (*from)[top]
	*from = (*from)[:top]
	*to = append(*to, s.version)
	s.restore(v)
	return true
}

// UndoToEdit goes back to the last unwritten edit that was displaced.
func (s *Session) UndoToEdit() {
	undone := s.Undo()
	for undone && s.displaced && s.unwritten == 0 {
		undone = s.Undo()
	}
	s.Reveal(s.outline.Leaf(s.unwritten))
}

// UnwrittenStep returns the step of the last edit, or 0 if the timeline has no unwritten one.
func (s *Session) UnwrittenStep() int { return s.unwritten }

// Wrote notes that the program at a point is now in a file.
func (s *Session) Wrote(at scene.Point) {
	if at.Steps == s.steps && at.Step >= s.unwritten {
		s.unwritten = 0
	}
}

// HasUnwritten reports whether closing the session would lose work of the user's.
func (s *Session) HasUnwritten() bool {
	return s.unwritten > 0 || s.displaced || s.Drafts.Unparsed != nil || s.Drafts.SavedLate() != nil
}
