package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/external"
	"github.com/cfgstep/cfgstep/passes/reduce"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// An Isolated is a finding as one command on one program.
type Isolated struct {
	reduce.Case
	Filter external.Filter
	Step   int // of the first timeline, whose program the case started from
	Runs   int // of the command, so far

	form string // in which the command is given the program
}

// Isolate returns a command that was seen to give the finding of r on a program of t.
func Isolate(ctx context.Context, t *timeline.Timeline, r *triage.Result, timeout time.Duration) (*Isolated, error) {
	if r.Verdict < triage.Suspect {
		return nil, fmt.Errorf("%w: %s", reduce.ErrNoFinding, r.Summary())
	}
	found := cmp.Or(r.Cause, &r.Finding)
	attempts, err := attemptsAt(ctx, t, found)
	if err != nil {
		return nil, err
	}
	for _, attempt := range attempts {
		m, err := t.At(attempt.step)
		if err != nil {
			continue
		}
		s := &Isolated{Filter: external.Filter{Line: attempt.line, Timeout: timeout}, Step: attempt.step}
		s.form = s.Filter.Form(m, t.Step(t.Origin(attempt.step)).Source.Form)
		s.Case, err = s.pipeline(s.Filter).Try(ctx, m)
		if err == nil && showsAgain(r, s.Result) {
			return s, nil
		}
	}
	return nil, cmp.Or(ctx.Err(), errors.New("no command shows the fault again, on the program as cfgstep writes it"))
}

// An attempt is a line that may show a finding on the program of a step.
type attempt struct {
	line string
	step int
}

func attemptsAt(_ context.Context, t *timeline.Timeline, f *triage.Finding) ([]attempt, error) {
	if source := t.Step(f.Step).Source; source != nil && source.Command != "" {
		return []attempt{{source.Command, f.Step - 1}}, nil
	}
	return nil, fmt.Errorf("the fault is in %s, which no outside command ran", f.Pass)
}

// showsAgain reports whether the result of one command is the fault that was first found.
func showsAgain(first, again *triage.Result) bool {
	if first.Verdict == triage.Crash && again.Verdict == triage.Crash {
		return reduce.Cause(&first.Finding) == reduce.Cause(&again.Finding)
	}
	return again.Verdict == cmp.Or(first.Cause, &first.Finding).Verdict
}

func (s *Isolated) pipeline(f external.Filter) reduce.Pipeline {
	return func(ctx context.Context, m *ir.Module) (*timeline.Timeline, error) {
		s.Runs++
		t := timeline.Of(m, "input"+s.form)
		t.Step(0).Source.Form = s.form
		return passes.Run(ctx, t, []passes.Call{passes.Exec(f)}, passes.Options{})
	}
}

// Reduce makes the case as small as it can, or as it gets before ctx ends.
func (s *Isolated) Reduce(ctx context.Context, opt reduce.Options) (err error) {
	s.Case, err = reduce.Finding(ctx, s.pipeline(s.Filter), s.Case, opt)
	return err
}
