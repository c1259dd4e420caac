package timeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Recorder is the editor that a pass works through. The pass makes some
// edits and then says why, which turns them into a step.
type Recorder struct {
	*ir.Editor
	ctx   context.Context
	start *ir.Module // the program before the pass
	steps []Step
	span  Span
	phase string
	flags int // added since the last step
}

// A Pass works on the recorder's open function. If it returns an error, its
// steps in that function are undone and the error becomes a refusal.
type Pass func(r *Recorder) error

// cancelled unwinds a pass whose context has ended.
type cancelled struct{}

// Record runs a pass on the last program of t, and returns t with its steps
// added. It runs on the function named only, or if that is empty, on every
// function with a body. It fails if ctx ends or the pass panics.
func (t *Timeline) Record(ctx context.Context, name, only string, pass Pass) (*Timeline, error) {
	m, err := t.At(t.Len() - 1)
	if err != nil {
		return nil, err
	}
	r := &Recorder{Editor: ir.NewEditor(m), ctx: ctx, start: m, steps: slices.Clip(t.steps)}
	r.span = Span{Pass: name, First: t.Len()}
	for i, f := range m.Funcs {
		if f.Entry() != ir.NoBlock && (only == "" || only == f.Name) {
			if err := r.run(i, pass); err != nil {
				return nil, err
			}
		}
	}
	if len(r.steps) == r.span.First {
		r.steps = append(r.steps, Step{Pass: name, Kind: Finding, Reason: "There is nothing for " + name + " to do."})
	}
	r.span.Last, r.span.end = len(r.steps)-1, r.Snapshot()
	r.span.Changed = slices.ContainsFunc(r.steps[r.span.First:], func(s Step) bool { return s.Changed })
	return &Timeline{Epilogue: t.Epilogue, steps: r.steps, spans: append(slices.Clip(t.spans), r.span)}, nil
}

func (r *Recorder) run(fn int, pass Pass) (err error) {
	first := len(r.steps)
	r.Open(fn)
	r.Cut(first)
	r.phase, r.flags = "", 0
	defer func() {
		if p := recover(); p == (cancelled{}) {
			err = r.ctx.Err()
		} else if p != nil {
			err = fmt.Errorf("internal error in %s, function %s: %v", r.span.Pass, r.Func().Name, p)
		}
	}()
	if refusal := pass(r); refusal != nil {
		r.Abandon()
		r.flags = 0
		r.steps = r.steps[:first]
		r.span.Failed = true
		step := Step{Kind: Refusal, Failed: true, Reason: refusal.Error()}
		if at, ok := errors.AsType[*Refused](refusal); ok {
			step.Blocks, step.Needs = at.Blocks, at.Needs
		}
		r.Emit(step)
	} else if len(r.Cut(len(r.steps))) > 0 {
		panic("edits without a step")
	}
	return nil
}

// Refused is the error by which a pass declines a function.
type Refused struct {
	Reason string // a sentence
	Blocks []ir.BlockID
	Needs  string // as Step.Needs
}

func (e *Refused) Error() string { return e.Reason }

// Phase names the part of the pass that the next steps belong to.
func (r *Recorder) Phase(name string) { r.phase = name }

// CountFlags adds to the Flags of the step that is under way.
func (r *Recorder) CountFlags(n int) { r.flags += n }

// Step ends a step: an edit if anything was edited since the last, and
// otherwise a finding.
func (r *Recorder) Step(reason string, focus ...ir.BlockID) {
	r.Emit(Step{Reason: reason, Blocks: focus})
}

// Emit is Step for a step with more to say. It fills in the pass, the phase
// and the function, and the kind if that is left zero. It does not return if
// the pass has been cancelled.
func (r *Recorder) Emit(s Step) {
	if r.ctx.Err() != nil {
		panic(cancelled{})
	}
	s.Pass = r.span.Pass
	s.Phase = r.phase
	s.Flags += r.flags
	r.flags = 0
	s.Func = r.Func().Name
	s.edits = r.Cut(len(r.steps) + 1)
	s.Changed = s.Changed || len(s.edits) > 0
	if s.Kind == Input {
		s.Kind = Finding
		if s.Changed {
			s.Kind = Edit
		}
	}
	r.steps = append(r.steps, s)
}

// Checkpoint returns the number of the last step, and a function that replays
// the program up to it. Unlike Snapshot it costs nothing until that is called.
func (r *Recorder) Checkpoint() (step int, program func() *ir.Module) {
	start, steps := r.start, r.steps[r.span.First:]
	return len(r.steps) - 1, func() *ir.Module { return replay(start, steps) }
}
