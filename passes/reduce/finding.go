package reduce

import (
	"context"
	"crypto/sha256"
	"errors"
	"regexp"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// A Pipeline runs a compiler on a program. Step 0 of its timeline is that program.
type Pipeline func(context.Context, *ir.Module) (*timeline.Timeline, error)

// A Case is a program, with what a pipeline makes of it and what triage makes of that.
type Case struct {
	Program *ir.Module
	Steps   *timeline.Timeline
	Result  *triage.Result
}

// ErrNoFinding is the error for a case that shows no fault.
var ErrNoFinding = errors.New("there is no fault to keep")

// Try runs the pipeline on m and triages the result.
func (p Pipeline) Try(ctx context.Context, m *ir.Module) (Case, error) {
	t, err := p(ctx, m)
	if err != nil {
		return Case{}, err
	}
	r, err := triage.Search(ctx, t, triage.Options{})
	return Case{m, t, r}, err
}

// Retry is Try for a cut of a program that gave a finding. It starts from that
// finding's witness, and searches for another only if both versions finish on it:
// to search a program that hangs would take long.
func (p Pipeline) Retry(ctx context.Context, m *ir.Module, last *triage.Finding) (Case, error) {
	t, err := p(ctx, m)
	if err != nil {
		return Case{}, err
	}
	if last.Witness != nil {
		r, err := triage.Search(ctx, t, triage.Options{Func: last.Function, Input: last.Witness.Input})
		if err == nil && r.Verdict != triage.Same {
			return Case{m, t, r}, nil
		}
	}
	r, err := triage.Search(ctx, t, triage.Options{})
	return Case{m, t, r}, err
}

// Finding returns the smallest case that it finds with the verdict of start, in
// the same pass and for the same cause, as Cause tells it. start comes from
// p.Try. If ctx ends, it returns the best so far with the error. It sets opt.Test.
//
// A cut must not bring in undefined behaviour. A result that differs always has
// a witness on which the program is defined, and that must not come to need
// poison or undef. For any other finding, a program that ran cleanly must go on doing so.
func Finding(ctx context.Context, p Pipeline, start Case, opt Options) (Case, error) {
	if start.Result.Verdict < triage.Suspect {
		return start, ErrNoFinding
	}
	want := &start.Result.Finding
	health := unknownHealth
	if want.Witness == nil {
		health = healthOf(ctx, start.Program)
	}
	best := start
	tried := map[[sha256.Size]byte]bool{}
	opt.Test = func(ctx context.Context, m *ir.Module) (bool, error) {
		if m == start.Program {
			return true, nil
		}
		text, err := m.Dialect.Write(m, m.Dialect.Forms()[0])
		key := sha256.Sum256(text)
		if err != nil || tried[key] {
			return false, nil
		}
		tried[key] = true
		c, err := p.Retry(ctx, m, &best.Result.Finding)
		if err != nil || !isSameFinding(want, &c.Result.Finding) {
			return false, ctx.Err()
		}
		if health > unknownHealth && healthOf(ctx, m) < health {
			return false, ctx.Err()
		}
		best = c
		return true, nil
	}
	_, err := Run(ctx, start.Program, opt)
	return best, err
}

func isSameFinding(want, got *triage.Finding) bool {
	if got.Verdict != want.Verdict || got.Pass != want.Pass {
		return false
	}
	if want.Verdict == triage.Invalid {
		return slices.ContainsFunc(got.Problems, func(p rules.Problem) bool { return p.Rule == Cause(want) })
	}
	if want.Witness == nil {
		return Cause(got) == Cause(want)
	}
	startsToHang := got.Witness.StopsFinishing() && !want.Witness.StopsFinishing()
	return got.Witness.Kind >= want.Witness.Kind && !startsToHang
}

// particulars matches what a compiler's message says of one input: names, places and quotations.
var particulars = regexp.MustCompile(`[%@][\w.$"-]+|'[^']*'|0x[0-9a-f]+|:\d+|\bline \d+`)

// Cause tells apart the findings of one verdict in one pass. It is the first rule
// that is broken, or a crash's message without what only one input would give.
func Cause(f *triage.Finding) string {
	switch {
	case len(f.Problems) > 0:
		return f.Problems[0].Rule
	case f.Crash != nil:
		return particulars.ReplaceAllString(f.Crash.Message, "_")
	}
	return ""
}

// A health says on how many of the inputs that were tried a program is defined and finishes.
type health uint8

const (
	unknownHealth health = iota // on none, or it cannot be run
	definedOnSome
	definedOnAll
)

// healthOf runs a program against itself.
func healthOf(ctx context.Context, m *ir.Module) health {
	t := timeline.Of(m, "")
	r, err := triage.Search(ctx, t.Extend(*t.Step(0)), triage.Options{})
	switch {
	case err != nil || r.Verdict != triage.Same:
		return unknownHealth
	case r.Evidence.Discarded > 0:
		return definedOnSome
	}
	return definedOnAll
}
