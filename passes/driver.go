package passes

import (
	"context"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// Options adjust Run.
type Options struct {
	// Func limits the passes to the function of this name.
	Func string
	// Progress, if set, is told of each function that a pass is about to take.
	Progress func(pass, function string)
}

// Run returns t followed by the steps of the calls. A function that a pass
// cannot handle gets a refusal, and its span is marked Failed. Run itself
// fails only if ctx ends, the last step of t is unreadable or a pass panics.
func Run(ctx context.Context, t *timeline.Timeline, calls []Call, opt Options) (*timeline.Timeline, error) {
	for _, call := range calls {
		pass := call.pass.run(call.arg)
		var err error
		t, err = t.Record(ctx, call.text, opt.Func, func(r *timeline.Recorder) error {
			if opt.Progress != nil {
				opt.Progress(call.text, r.Func().Name)
			}
			old := r.Func()
			if err := pass(r); err != nil || call.pass.breaksRules || r.Func() == old {
				return err
			}
			return verify(r.Module(), old, r.Func(), call.pass.structures)
		})
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

// verify refuses a result that breaks a rule which the function obeyed before,
// or if it should be structured, any rule of structure. Passes only add to a
// module, so m serves for both versions.
func verify(m *ir.Module, before, after *ir.Func, structured bool) error {
	x, opt := flow.Analyze(after), rules.Options{Structured: structured}
	broken := rules.Broken(m, x, opt)
	if broken == nil {
		return nil
	}
	known, binding := rules.Broken(m, flow.Analyze(before), rules.Options{}), rules.Broken(m, x, rules.Options{})
	broken = slices.DeleteFunc(broken, func(id string) bool {
		rule, _ := rules.Lookup(id)
		return (!structured || !rule.Structural()) && (slices.Contains(known, id) || !slices.Contains(binding, id))
	})
	if len(broken) == 0 {
		return nil
	}
	problems := slices.DeleteFunc(rules.CheckFunc(m, x, opt), func(p rules.Problem) bool { return p.Severity != rules.Error })
	p := problems[max(0, slices.IndexFunc(problems, func(p rules.Problem) bool { return slices.Contains(broken, p.Rule) }))]
	return fmt.Errorf("the result would break the rule %s, so it is discarded: %s", p.Rule, p.Message)
}
