package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/external"
	"github.com/cfgstep/cfgstep/passes/reduce"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/shell"
)

// An Isolated is a finding as one command on one program.
type Isolated struct {
	reduce.Case
	Filter external.Filter
	Step   int // of the first timeline, whose program the case started from
	Runs   int // of the command, so far

	test reduce.Pipeline // the command, or if that runs many passes, the log of them
	form string          // in which the command is given the program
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
		s.test = s.pipeline(s.Filter)
		s.Case, err = s.test.Try(ctx, m)
		if err != nil || !showsAgain(r, s.Result) {
			continue
		}
		if attempt.compiler == nil {
			return s, nil
		}
		attempt.compiler.Timeout = timeout
		s.test = func(ctx context.Context, m *ir.Module) (*timeline.Timeline, error) {
			s.Runs++
			return attempt.compiler.RunOn(ctx, m)
		}
		s.Case, err = s.test.Try(ctx, m)
		if err == nil && s.Result.Verdict == found.Verdict && s.Result.Pass == found.Pass {
			return s, nil
		}
	}
	return nil, cmp.Or(ctx.Err(), errors.New("no command shows the fault again, on the program as cfgstep writes it"))
}

// An attempt is a line that may show a finding on the program of a step.
type attempt struct {
	line     string
	step     int
	compiler *external.Compiler // if the line runs all of its passes
}

var errNoCommand = errors.New("no outside command ran the pass that is at fault")

// attemptsAt lists the ways to show a finding again, the narrowest first.
func attemptsAt(ctx context.Context, t *timeline.Timeline, f *triage.Finding) ([]attempt, error) {
	source := t.Step(f.Step).Source
	if source != nil && source.Command != "" {
		return []attempt{{line: source.Command, step: f.Step - 1}}, nil
	}
	compiler, ok := external.ParseCompiler(t.Step(0).Source.Compiler)
	if source == nil || !ok {
		return nil, errNoCommand
	}
	var attempts []attempt
	for _, words := range compiler.Alone(ctx, t.Step(f.Step).Pass, source.Bisect.Name) {
		attempts = append(attempts, attempt{line: lineOf(words), step: f.Step - 1})
		if f.Verdict == triage.Invalid && words[len(words)-4] == "-S" { // opt would not write what it broke
			unchecked := slices.Insert(words, 1, "-disable-verify")
			attempts = append(attempts, attempt{line: lineOf(unchecked), step: f.Step - 1})
		}
	}
	if words := compiler.Whole(f.Verdict != triage.Crash); words != nil {
		whole := attempt{line: lineOf(words)}
		if f.Verdict != triage.Crash && f.Step < t.Len()-1 { // a crash names its own pass
			whole.compiler = &compiler
		}
		attempts = append(attempts, whole)
	}
	return attempts, nil
}

// lineOf joins words for the shell, which is to fill in the input and the output.
func lineOf(words []string) string {
	return strings.Join(phrase.Each(words, func(word string) string {
		if word == external.InputWord || word == external.OutputWord {
			return `"` + word + `"`
		}
		return shell.Join([]string{word})
	}), " ")
}

// showsAgain reports whether the result of one command is the fault that was first found.
func showsAgain(first, again *triage.Result) bool {
	if first.Verdict == triage.Crash && again.Verdict == triage.Crash {
		return reduce.Cause(&first.Finding) == reduce.Cause(&again.Finding)
	}
	found := cmp.Or(first.Cause, &first.Finding)
	if again.Verdict != found.Verdict {
		return false
	}
	return found.Witness == nil || reduce.IsAsPlain(again.Witness, found.Witness)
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
	s.Case, err = reduce.Finding(ctx, s.test, s.Case, opt)
	return err
}
