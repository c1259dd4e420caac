package rules_test

import (
	"slices"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
)

// follow returns m with the fixes of some problems applied.
func follow(m *ir.Module, problems ...rules.Problem) *ir.Module {
	e := ir.NewEditor(m)
	for _, p := range problems {
		e.Open(m.FuncNamed(p.Func))
		p.Fix.Apply(e)
	}
	return e.Snapshot()
}

// followAdvice applies each fix of m's errors alone, and then all together. None may break another rule. If every
// error
// has a fix, the validator must accept the result. It returns how many errors there are, and how many have a fix.
func followAdvice(t *testing.T, name string, m *ir.Module, env string) (errors, fixes int) {
	t.Helper()
	all := errorsOf(t, m)
	fixable := slices.DeleteFunc(slices.Clone(all), func(p rules.Problem) bool { return p.Fix == nil })
	choices := slices.Collect(slices.Chunk(fixable, 1))
	if len(fixable) > 1 {
		choices = append(choices, fixable)
	}
	for _, chosen := range choices {
		after := follow(m, chosen...)
		for i, f := range after.Funcs {
			before := rules.Broken(m, flow.Analyze(m.Funcs[i]), rules.Options{})
			for _, rule := range rules.Broken(after, flow.Analyze(f), rules.Options{}) {
				if !slices.Contains(before, rule) {
					t.Errorf("%s: this advice breaks %s:%s", name, rule, listing(chosen))
				}
			}
		}
		if len(chosen) < len(all) {
			continue
		}
		binary, err := after.Dialect.Write(after, ".spv")
		if err == nil {
			err = peertest.Validate(t, binary, env)
		}
		if err != nil {
			t.Errorf("%s: %.300v, after this advice:%s", name, err, listing(chosen))
		}
	}
	return len(all), len(fixable)
}

func TestAdviceOnSketches(t *testing.T) {
	for _, s := range sketches(t) {
		followAdvice(t, s.title, read(t, s.assemble(), s.env()), s.env())
	}
}

func TestAdviceOnMutants(t *testing.T) {
	originals := slices.Concat(generated(t), sketchy(t))
	var advised score
	for seed := range peertest.Scale(300, 6000) {
		o := originals[seed%len(originals)]
		mu := mutate(o.module, seed)
		for range 1 + seed%3 {
			pickOne(mu.rng, mistakes).make(mu)
		}
		errors, fixes := followAdvice(t, o.name, mu.Snapshot(), o.env)
		advised.all += errors
		advised.right += fixes
	}
	advised.atLeast(t, "errors with a fix", 25)
}
