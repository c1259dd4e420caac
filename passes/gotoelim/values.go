package gotoelim

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// keepValues moves into variables the values that some version would not
// bring to their uses. Each move adds paths and removes none, so it is enough
// to look at the version after the last move. It returns the variables of
// branch conditions.
func keepValues(w *rewire.Rewirer, t *tree, moved version, input *flow.Facts) (map[ir.BlockID]ir.Value, error) {
	at := t.layOut(moved, exits(input.Func))
	bare, id := at.skeleton(input.Func)
	dom := flow.Dominators(flow.New(bare))
	err := w.RepairValuesFor(input.Graph(), dom, "the tests of flags will open a way there round",
		func(def, use ir.BlockID) bool { return !input.Dom().Dominates(def, use) })
	if err != nil {
		return nil, err
	}
	kept := map[ir.BlockID]ir.Value{}
	for s := range t.at(moved) {
		if code := s.cond.branch; code != nil && at.of[s.id] != nil && !dom.Dominates(code.block, id(s)) {
			kept[code.block] = keepCondition(w, code.block)
		}
	}
	return kept, nil
}

// keepCondition gives the condition of b a variable. It starts false, because
// a goto on its way in reads it even if b has never run.
func keepCondition(w *rewire.Rewirer, b ir.BlockID) ir.Value {
	value, boolean := w.Block(b).Term().Args[0], w.Build().BoolType()
	v, entry := w.NewVariable(w.Stem(b)+"_test", boolean), w.Func().Entry()
	w.AtEnd(entry, w.Build().Store(v.Operand(), w.Build().Const(boolean, 0)))
	w.AtEnd(b, w.Build().Store(v.Operand(), value))
	w.Step(fmt.Sprintf("A goto will come to the test of %s without running %[1]s, so the condition %s goes through the variable %s, which starts false.",
		w.Name(b), w.Module().OperandText(w.Func(), value), w.ValueName(v)), b, entry)
	return v
}

// checkTokens refuses a result in which a convergence token would come from
// outside a loop to anywhere but that loop's header, or into two loops at once.
// Such a use would no longer say which iterations run together.
func checkTokens(w *rewire.Rewirer, result *flow.Facts) error {
	f, home := result.Func, map[ir.Operand]ir.BlockID{}
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			if in.Effect != ir.Convergent {
				continue
			}
			yields := len(in.Results) == 1 && w.Module().Dialect.Type(w.Module(), f.Values[in.Results[0]].Type).Class == ir.TokenType
			for _, arg := range in.Args {
				def, ok := home[arg]
				if !ok {
					continue
				}
				l := result.Loops().Of(b.ID)
				if l != nil && yields && l.Header == b.ID {
					l = l.Parent
				}
				if l != nil && !result.Loops().Contains(l, def) {
					return rewire.RefuseAt(b.ID, "%s uses the convergence token %s, and the tree would put it in a loop that the token does not come from. Try structurize.",
						w.Name(b.ID), w.Module().OperandText(f, arg))
				}
			}
			if yields {
				home[in.Results[0].Operand()] = b.ID
			}
		}
	}
	return nil
}
