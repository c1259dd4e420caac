package session

import (
	"context"
	"errors"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
)

// A Reading is the timelines that the files give now.
type Reading struct{ own, other *timeline.Timeline }

// Reread returns the work of reading the files and running the passes again.
func (s *Session) Reread(read Reader) job.Work[Reading] {
	files, old := s.Files, s.version
	against := s.against
	opt := passes.Options{Func: s.only}
	return func(ctx context.Context, _ func(string)) (r Reading, _ error) {
		t, err := read(ctx, files)
		if err != nil {
			return r, err
		}
		if !looksComplete(t) && looksComplete(old.steps) {
			return r, errors.New("the file stops before its end")
		}
		r.other, err = against.Run(ctx, t, read, opt.Func)
		if err != nil {
			return r, err
		}
		r.own, err = passes.Run(ctx, t, old.calls, opt)
		return r, err
	}
}

// Reload takes the timeline from Reread, and keeps the cursor's place. It
// reports whether that displaces an unwritten edit.
func (s *Session) Reload(r Reading) bool {
	t := r.own
	s.other = r.other
	if s.unwritten > 0 {
		s.checkpoint()
	}
	s.redo = nil
	s.noteInputs(t, nil)
	s.isBranched = false
	displacesEdit := s.dropStepsAfter(0)
	step := samePlace(s.Point(), t)
	s.setSteps(t, step, step)
	return displacesEdit
}

// samePlace returns the step of t that is as far into its pass as another
// timeline's step is. The end of a pass stays its end.
func samePlace(was scene.Point, t *timeline.Timeline) int {
	i := was.Steps.SpanOf(was.Step)
	old := was.Steps.Spans()[i]
	now := t.Spans()[min(i, len(t.Spans())-1)]
	if was.Step == old.Last {
		return now.Last
	}
	return min(now.First+was.Step-old.First, now.Last)
}

// looksComplete reports whether the first program of t was written to its end.
// Readers also open half a file, since they refuse little.
func looksComplete(t *timeline.Timeline) bool {
	m, err := t.At(0)
	if err != nil || len(m.Funcs) == 0 {
		return false
	}
	last := m.Funcs[len(m.Funcs)-1]
	return last.Entry() == ir.NoBlock && len(m.Funcs) > 1 || len(last.Tail) > 0
}
