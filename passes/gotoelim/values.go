package gotoelim

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// demoteValues moves into variables the values that some version would not
// bring to their uses. Each move adds paths and removes none, so it is enough
// to look at the version after the last move. It returns the variables of
// branch conditions.
func demoteValues(w *rewire.Rewirer, t *tree, moved version, input *flow.Facts) (map[ir.BlockID]ir.Value, error) {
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
			kept[code.block] = demoteCondition(w, code.block)
		}
	}
	return kept, nil
}

// demoteCondition gives the condition of b a variable. It starts false, because
// a goto on its way in reads it even if b has never run.
func demoteCondition(w *rewire.Rewirer, b ir.BlockID) ir.Value {
	value, boolean := w.Block(b).Term().Args[0], w.Build().BoolType()
	name := w.Module().OperandText(w.Func(), value)
	v, entry := w.NewVariable(name+"_var", boolean), w.Func().Entry()
	w.AtEnd(entry, w.Build().Store(v.Operand(), w.Build().Const(boolean, 0)))
	w.AtEnd(b, w.Build().Store(v.Operand(), value))
	w.Step(fmt.Sprintf("A goto will come to the test of %s without running %[1]s, "+
		"so the condition %s goes through the variable %s, which starts false.",
		w.Marked(b), phrase.Mark(name), w.MarkedValue(v)), b, entry)
	return v
}
