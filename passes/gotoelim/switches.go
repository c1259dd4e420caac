package gotoelim

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// An arm is a target of a switch other than its default, and the values that
// select it.
type arm struct {
	to     ir.BlockID
	values []ir.Operand
}

// lowerSwitches leaves only jumps, and branches whose sides differ. No block
// may have a phi.
func lowerSwitches(w *rewire.Rewirer, x *flow.Facts) {
	place := rewire.Places(x.Func, x.Graph().Blocks)
	for _, b := range x.Graph().Blocks {
		switch term := w.Block(b).Term(); {
		case term.Kind != ir.Branch && term.Kind != ir.Switch:
		case len(x.Graph().Succs(b)) == 1 || term.Kind == ir.Switch && len(armsOf(w.Module(), term)) == 0:
			w.SetTerm(b, rewire.Jump(term.Targets[0]))
			w.Step(fmt.Sprintf("Every way out of %s leads to %s, so it ends in a plain jump.",
				w.Marked(b), w.Marked(term.Targets[0])), b)
		case term.Kind == ir.Switch:
			chain(w, b, func(to ir.BlockID) int {
				if x.Dom().Idom(to) != b || place[to] < place[b] {
					return -1
				}
				return place[to]
			})
		}
	}
}

// armsOf groups the cases of a switch. A value that is listed twice selects
// its first target.
func armsOf(m *ir.Module, term *ir.Instr) []arm {
	var arms []arm
	index, seen := map[ir.BlockID]int{}, map[uint64]bool{}
	for i, to := range term.Targets[1:] {
		bits, known := m.Dialect.Int(m, term.Args[i+1])
		repeated := known && seen[bits]
		seen[bits] = seen[bits] || known
		if repeated || to == term.Targets[0] {
			continue
		}
		if _, ok := index[to]; !ok {
			index[to] = len(arms)
			arms = append(arms, arm{to: to})
		}
		arms[index[to]].values = append(arms[index[to]].values, term.Args[i+1])
	}
	return arms
}

// chain turns the switch that ends b into one test for each arm. rank gives
// the place in the file of a target that belongs to the switch, and -1 for any
// other. A test stands just before its arm, as in an else-if ladder.
func chain(w *rewire.Rewirer, b ir.BlockID, rank func(ir.BlockID) int) {
	term := w.Block(b).Term()
	arms, fallback := armsOf(w.Module(), term), term.Targets[0]
	slices.SortStableFunc(arms, func(x, y arm) int { return rank(x.to) - rank(y.to) })
	tests := []ir.BlockID{b}
	for i, a := range arms[1:] {
		switch name := "test_" + w.Stem(a.to); {
		case rank(a.to) < 0:
			tests = append(tests, w.NewBlock(name, tests[i]))
		case rank(fallback) >= 0 && rank(fallback) < rank(a.to):
			tests = append(tests, w.NewBefore(name, fallback))
		default:
			tests = append(tests, w.NewBefore(name, a.to))
		}
	}
	next := append(slices.Clone(tests[1:]), fallback)
	for i, a := range arms {
		name := "is_" + w.Stem(a.to)
		chosen := w.Compute(tests[i], w.Build().Equal(name, term.Args[0], a.values[0]))
		for _, v := range a.values[1:] {
			equal := w.Compute(tests[i], w.Build().Equal(name, term.Args[0], v))
			chosen = w.Compute(tests[i], w.Build().Or(name, chosen, equal))
		}
		branch := ir.Instr{Kind: ir.Branch, Args: []ir.Operand{chosen}, Targets: []ir.BlockID{a.to, next[i]}}
		if i == 0 {
			w.SetTerm(b, branch)
		} else {
			w.Append(tests[i], branch)
		}
	}
	w.Step(fmt.Sprintf("The tree has no switch, so %s now compares %s with one case after another.",
		w.Marked(b), w.Module().OperandText(w.Func(), term.Args[0])), tests...)
}
