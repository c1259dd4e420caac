package passes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/external"
)

// Options adjust Run.
type Options struct {
	// Func limits the passes to the function of this name, except those that take the whole module.
	Func string
	// Progress, if set, is told of each function that a pass is about to take.
	// For the whole module, function is empty.
	Progress func(pass, function string)
}

// Run returns t followed by the steps of the calls. A function that a pass
// cannot handle gets a refusal, and its span is marked Failed. Run itself
// fails only if ctx ends, the last step of t is unreadable, a command cannot be
// started or a pass panics. No call runs after a command that crashes.
func Run(ctx context.Context, t *timeline.Timeline, calls []Call, opt Options) (*timeline.Timeline, error) {
	for _, call := range calls {
		run := runOnFunctions
		if call.onModule != nil {
			run = runOnModule
		}
		var err error
		t, err = run(ctx, t, call, opt)
		if err != nil {
			return nil, err
		}
		if source := t.Step(t.Len() - 1).Source; source != nil && source.Crash != nil && call.IsExec() {
			break
		}
	}
	return t, nil
}

func runOnFunctions(ctx context.Context, t *timeline.Timeline, call Call, opt Options) (*timeline.Timeline, error) {
	return t.Record(ctx, call.text, opt.Func, func(r *timeline.Recorder) error {
		old := r.Func()
		if opt.Progress != nil {
			opt.Progress(call.text, old.Name)
		}
		if err := call.onFunction(r); err != nil {
			return err
		}
		if call.pass.breaksRules || r.Func() == old {
			return nil
		}
		return verify(r.Module(), old, r.Func(), call.pass)
	})
}

// runOnModule adds one step, which counts as read, since the ids of its program
// are its own. The result is kept even if it is invalid: that is what the user
// of an outside compiler wants to see.
func runOnModule(ctx context.Context, t *timeline.Timeline, call Call, opt Options) (*timeline.Timeline, error) {
	last := t.Len() - 1
	before, err := t.At(last)
	if err != nil {
		return nil, err
	}
	if opt.Progress != nil {
		opt.Progress(call.text, "")
	}
	origin := t.Step(t.Origin(last)).Source
	result, refusal := call.onModule(ctx, Program{before, origin.Form})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if errors.Is(refusal, external.ErrNotRun) {
		return nil, refusal
	}
	after := result.Module
	step := timeline.Step{Pass: call.text, Source: &timeline.Source{File: origin.File, Form: origin.Form}}
	if call.IsExec() {
		step.Source.Command = call.text
	}
	if crashed, ok := errors.AsType[external.Crashed](refusal); ok {
		crashed.Pass = cmp.Or(crashed.Pass, call.text)
		step.Source.Crash = crashed.Crash
		step.Source.Hidden = true
	}
	switch {
	case refusal != nil:
		after = before
		step.Kind = timeline.Refusal
		step.Failed = true
		step.Reason = refusal.Error()
	case after == before:
		step.Kind = timeline.Finding
		step.Reason = call.text + " leaves the module as it is."
	default:
		step.Kind = timeline.Edit
		step.Changed = true
		step.Reason = call.text + " changes the module."
		step.Source.File = "the output of " + call.text
		step.Source.Form = result.Form
	}
	step.Load = func() (*ir.Module, error) { return after, nil }
	return t.Extend(step), nil
}

// verify refuses a result that breaks a rule which the function obeyed before,
// or if it should be structured, any rule of structure. Passes only add to a
// module, so m serves for both versions.
func verify(m *ir.Module, before, after *ir.Func, pass Pass) error {
	structured := pass.structures
	x := flow.Analyze(after)
	opt := rules.Options{Structured: structured}
	broken := rules.Broken(m, x, opt)
	if broken == nil {
		return nil
	}
	brokenBefore := rules.Broken(m, flow.Analyze(before), rules.Options{})
	binding := rules.Broken(m, x, rules.Options{})
	broken = slices.DeleteFunc(broken, func(id string) bool {
		rule, _ := rules.Lookup(id)
		isPromised := structured && rule.Structural()
		isNew := slices.Contains(binding, id) && !slices.Contains(brokenBefore, id)
		isExcused := pass.unstructured && rule.Structural()
		return isExcused || !isPromised && !isNew
	})
	if len(broken) == 0 {
		return nil
	}
	problems := rules.CheckFunc(m, x, opt)
	problems = slices.DeleteFunc(problems, func(p rules.Problem) bool { return p.Severity != rules.Error })
	i := slices.IndexFunc(problems, func(p rules.Problem) bool { return slices.Contains(broken, p.Rule) })
	p := problems[max(i, 0)]
	return fmt.Errorf("the result would break the rule %s, so it is discarded: %s", p.Rule, p.Message)
}
