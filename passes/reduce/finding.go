package reduce

import (
	"context"
	"crypto/sha256"
	"errors"
	"regexp"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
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
	r, err := triage.Search(ctx, t, triage.Options{Brief: true})
	return Case{m, t, r}, err
}

// Finding returns the smallest case that it finds with the verdict of start, in
// the same pass and for the same cause, as Cause tells it. start comes from
// p.Try. If ctx ends, it returns the best so far with the error. It sets opt.Test.
//
// A cut must not bring in undefined behaviour. A result that differs always has
// a witness on which the program is defined, and that must not come to need
// poison or undef, as IsAsPlain has it. For any other finding, a program that ran cleanly must go on doing so.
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
	fuel := fuelForCuts(ctx, best)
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
		if hangs(ctx, m, &best.Result.Finding, fuel) {
			return false, ctx.Err()
		}
		c, err := p.Retry(ctx, m, &best.Result.Finding)
		if err != nil || !isSameFinding(want, &c.Result.Finding) {
			return false, ctx.Err()
		}
		if health > unknownHealth && healthOf(ctx, m) < health {
			return false, ctx.Err()
		}
		best = c
		fuel = fuelForCuts(ctx, best)
		return true, nil
	}
	_, err := Run(ctx, start.Program, opt)
	return best, err
}

// fuelForCuts returns far more fuel than a case needs on its witness, or 0 if it has none or does not finish.
func fuelForCuts(ctx context.Context, c Case) int {
	const margin, least, most = 10, 10_000, 100_000_000
	run := runOnWitness(ctx, c.Program, &c.Result.Finding, most)
	if run == nil || run.End != interp.Finished {
		return 0
	}
	return least + margin*run.Ops
}

// hangs reports whether a cut uses up that fuel on the witness of a finding.
// Many cuts make a loop endless, and triage would be patient with each.
func hangs(ctx context.Context, cut *ir.Module, f *triage.Finding, fuel int) bool {
	if fuel == 0 {
		return false
	}
	run := runOnWitness(ctx, cut, f, fuel)
	return run != nil && run.End == interp.Exhausted
}

// runOnWitness returns nil if there is no witness, or if m cannot take it.
func runOnWitness(ctx context.Context, m *ir.Module, f *triage.Finding, fuel int) *interp.Run {
	if f.Witness == nil {
		return nil
	}
	p, err := interp.Load(m)
	if err != nil {
		return nil
	}
	if _, ok := p.Entry(f.Function); !ok {
		return nil
	}
	r := p.Routine(f.Function)
	in, err := r.Parse(f.Witness.Input)
	if err != nil {
		return nil
	}
	return r.For(in).Execute(ctx, in, interp.Options{Fuel: fuel})
}

func isSameFinding(want, got *triage.Finding) bool {
	if got.Verdict != want.Verdict || got.Pass != want.Pass {
		return false
	}
	if want.Verdict == triage.Invalid {
		return slices.ContainsFunc(got.Problems, func(p rules.Problem) bool { return p.Rule == Cause(want) })
	}
	if want.Witness == nil {
		return Cause(got) == Cause(want) && Frame(got) == Frame(want)
	}
	return IsAsPlain(got.Witness, want.Witness)
}

// IsAsPlain reports whether a witness shows its fault as plainly as an earlier one.
// A program that goes wrong as it stands must go on doing so: a run from another
// function, or with a variable set, may show another fault, which it never meets.
func IsAsPlain(now, earlier *triage.Witness) bool {
	startsToHang := now.StopsFinishing() && !earlier.StopsFinishing()
	leavesMain := earlier.FromMain && !now.FromMain
	startsToNeedInput := runsAsItStands(earlier) && !runsAsItStands(now)
	return now.Kind >= earlier.Kind && !startsToHang && !leavesMain && !startsToNeedInput
}

func runsAsItStands(w *triage.Witness) bool {
	isInput := func(s interp.Setting) bool { return s != interp.Setting{Name: interp.SeedSetting, Value: "0"} }
	return w.FromMain && !slices.ContainsFunc(w.Input, isInput)
}

// Frame returns the top of a crash's stack, or "".
func Frame(f *triage.Finding) string {
	if f.Crash == nil || len(f.Crash.Stack) == 0 {
		return ""
	}
	return f.Crash.Stack[0]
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
	r, err := triage.Search(ctx, t.Extend(*t.Step(0)), triage.Options{Brief: true})
	switch {
	case err != nil || r.Verdict != triage.Same:
		return unknownHealth
	case r.Evidence.Discarded > 0:
		return definedOnSome
	}
	return definedOnAll
}
