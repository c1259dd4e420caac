package passes

import (
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
)

// A check is a rule that only the work of some pass can judge.
type check struct {
	rule rules.Rule
	find func(*ir.Module, *flow.Facts) []rules.Problem
}

// Check returns the problems of one function: those of the rules, and then
// those of the checks that passes bring.
func Check(m *ir.Module, x *flow.Facts, opt rules.Options) []rules.Problem {
	problems := rules.CheckFunc(m, x, opt)
	for _, p := range table {
		if p.check != nil {
			problems = append(problems, p.check.find(m, x)...)
		}
	}
	return problems
}

// Rule returns the rule of any problem that Check gives.
func Rule(id string) (rules.Rule, bool) {
	for _, p := range table {
		if p.check != nil && p.check.rule.ID == id {
			return p.check.rule, true
		}
	}
	return rules.Lookup(id)
}
