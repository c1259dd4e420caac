package reduce

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
)

// A fault is what the checker says of a program, which a smaller one must not
// make worse.
type fault struct {
	rule string // must be reported; may be empty
	opt  rules.Options

	checks   map[*ir.Func][]rules.Problem // a cut leaves most functions as they were
	broken   map[string]bool              // by the input, counting what follows from a reported problem
	reported map[string]int
	wanted   []rules.Problem // those of rule
}

func newFault(m *ir.Module, rule string, opt rules.Options) (*fault, error) {
	f := (&fault{rule: rule, opt: opt}).inspect(m)
	if rule == "" || len(f.wanted) > 0 {
		return f, nil
	}
	if len(f.reported) == 0 {
		return nil, fmt.Errorf("the rule %s does not fire on the input, and neither does any other", rule)
	}
	return nil, fmt.Errorf("the rule %s does not fire on the input; these do: %s", rule,
		strings.Join(slices.Sorted(maps.Keys(f.reported)), ", "))
}

// inspect returns the fault of m, or nil as soon as m breaks a rule that the input obeyed.
func (old *fault) inspect(m *ir.Module) *fault {
	now := &fault{rule: old.rule, opt: old.opt, checks: map[*ir.Func][]rules.Problem{}, broken: old.broken,
		reported: map[string]int{}}
	if old.broken == nil {
		now.broken = map[string]bool{}
	}
	for _, f := range m.Funcs {
		problems, known := old.checks[f]
		if !known && f.Entry() != ir.NoBlock {
			x := flow.Analyze(f)
			for _, rule := range rules.Broken(m, x, old.opt) {
				if old.broken != nil && !old.broken[rule] {
					return nil
				}
				now.broken[rule] = true
			}
			problems = rules.CheckFunc(m, x, old.opt)
		}
		now.checks[f] = problems
		for _, p := range problems {
			now.reported[p.Rule]++
			if p.Rule == old.rule {
				now.wanted = append(now.wanted, p)
			}
		}
	}
	return now
}

// withoutBlocks returns the fault for a program whose ids are new, in which any block of the same function will do.
func (old *fault) withoutBlocks() *fault {
	loose := *old
	loose.wanted = slices.Clone(old.wanted)
	for i := range loose.wanted {
		loose.wanted[i].Blocks = nil
	}
	return &loose
}

// within returns the fault of a smaller program, if it is no worse and still the
// same. A cut can break the wanted rule elsewhere, and that must not take over.
func (old *fault) within(m *ir.Module) (*fault, bool) {
	now := old.inspect(m)
	if now == nil {
		return nil, false
	}
	for rule, count := range now.reported {
		if count > old.reported[rule] {
			return nil, false
		}
	}
	return now, old.rule == "" || slices.ContainsFunc(now.wanted, func(p rules.Problem) bool {
		return slices.ContainsFunc(old.wanted, func(q rules.Problem) bool {
			return p.Func == q.Func && (len(q.Blocks) == 0 || slices.ContainsFunc(p.Blocks, func(b ir.BlockID) bool {
				return slices.Contains(q.Blocks, b)
			}))
		})
	})
}
