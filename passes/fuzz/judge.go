package fuzz

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/reduce"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// A Cause is what the programs of a group have in common.
type Cause struct {
	Verdict triage.Verdict
	Pass    string
	Detail  string // as reduce.Cause gives it: the first broken rule, or what a crash says of every input
	Frame   string // the top of a crash's stack
	Judge   Judge
}

// A Judge is what found fault with a program.
type Judge uint8

// The judges.
const (
	ByTriage    Judge = iota
	ByStructure       // the result is Invalid only under Campaign.Structured
	ByRefusal         // one of cfgstep's passes gave up, which counts as a Crash
)

// quick is the search for each of very many small programs.
var quick = triage.Options{Background: true, Brief: true}

// form returns the form of the programs as an ir.Dialect names it.
func (c *Campaign) form() string { return load.FormOf(filepath.Ext("." + string(c.Programs.Form))) }

// judge compiles a file.
func (c *Campaign) judge(ctx context.Context, file load.Input) outcome {
	t, err := load.Timeline(ctx, []load.Input{file}, load.Options{})
	if err != nil {
		return outcome{err: err}
	}
	m, err := t.At(0)
	if err != nil {
		return outcome{err: err}
	}
	t, err = c.Compile(ctx, t)
	if err != nil {
		return outcome{err: err}
	}
	r, err := triage.Search(ctx, t, quick)
	if err != nil {
		return outcome{err: err}
	}
	judge := ByTriage
	if r.Verdict < triage.Reconvergence {
		judge = c.judgeFurther(t, r)
	}
	o := outcome{Case: reduce.Case{Program: m, Steps: t, Result: r}}
	if r.Verdict == triage.Same {
		return o
	}
	o.cause = Cause{Verdict: r.Verdict, Pass: r.Pass, Frame: reduce.Frame(&r.Finding), Judge: judge}
	if judge != ByRefusal {
		o.cause.Detail = reduce.Cause(&r.Finding)
	}
	return o
}

// judgeFurther looks for what triage lets pass, and makes that the finding of r.
func (c *Campaign) judgeFurther(t *timeline.Timeline, r *triage.Result) Judge {
	for n := range t.Len() {
		if s := t.Step(n); s.Failed {
			r.Finding = findingAt(t, n, triage.Crash)
			r.Function = s.Func
			r.Crash = &timeline.Crash{Pass: s.Pass, Message: "it refuses the function: " + s.Reason}
			return ByRefusal
		}
	}
	last := t.Len() - 1
	if problems := c.unstructured(t); len(problems) > 0 {
		r.Finding = findingAt(t, last, triage.Invalid)
		r.Function, r.Problems = problems[0].Func, problems
		return ByStructure
	}
	if r.Verdict == triage.Same && r.Compared == 0 && (len(r.Skipped) > 0 || r.Unrunnable > 0) {
		r.Finding = findingAt(t, last, triage.Unknown)
		r.Why = "the result has no function that can be compared with the input"
	}
	return ByTriage
}

// findingAt blames the pass that a step belongs to.
func findingAt(t *timeline.Timeline, step int, v triage.Verdict) triage.Finding {
	span := t.Spans()[t.SpanOf(step)]
	return triage.Finding{Verdict: v, Step: step, Before: max(span.First-1, 0), Pass: t.Step(step).Pass}
}

// unstructured returns the errors of the last step, if the campaign demands structure.
func (c *Campaign) unstructured(t *timeline.Timeline) (problems []rules.Problem) {
	if !c.Structured {
		return nil
	}
	m, err := t.At(t.Len() - 1)
	if err != nil {
		return nil // triage has said so
	}
	for _, f := range m.Funcs {
		if f.Entry() != ir.NoBlock {
			problems = append(problems, rules.CheckFunc(m, flow.Analyze(f), rules.Options{Structured: true})...)
		}
	}
	return slices.DeleteFunc(problems, func(p rules.Problem) bool { return p.Severity != rules.Error })
}
