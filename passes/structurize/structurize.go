// Package structurize gives any control-flow graph the merge declarations and
// single exits that SPIR-V demands. It copies no code.
//
// It makes the graph reducible, and then plans the whole result before it
// moves another edge. The plan starts from the dominator tree, as in Norman
// Ramsey's "Beyond Relooper" (2022): a block with one predecessor nests in its
// dominator's construct, and a block where paths join follows that construct.
// Where several joins follow one construct, or an edge must get past one, each
// stands behind a guard that tests a selector:
//
//	   a                 a
//	  / \               / \
//	 b   \             b   \      a and b store where they are going
//	/ \   |     =>    / \   |
//	c   d-'           c  |  |
//	 \ /               \ | /
//	  e                guard --.  "is it d?"; the merge block of a
//	                     d     |
//	                     e ----'  the merge block of the guard
//
// Guards stand in a row rather than inside each other, so each costs one block
// and no depth. The phases follow those of LLVM's SPIR-V back end.
package structurize

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// Run structurizes the open function. Every step keeps what it computes; the
// structure rules hold after the last.
func Run(r *timeline.Recorder) error {
	w, err := rewire.New(r)
	if err != nil {
		return err
	}
	input := flow.Analyze(r.Func())
	if err := w.CheckEdges(input.Graph()); err != nil {
		return err
	}
	if obeysRules(r.Module(), input) {
		if len(input.Graph().Blocks) > 1 {
			r.Step(input.Func.Name + " already obeys the structure rules, so it is left alone.")
		}
		return nil
	}
	prepare(w, input.Graph())
	x, err := makeReducible(w, input)
	if err != nil {
		return err
	}
	loops := placeLoops(w, x)
	t := newTree(w.Func(), loops)
	b := &builder{Rewirer: w, plan: newPlan(t)}
	if err := b.build(); err != nil {
		return err
	}
	r.Phase("repair values")
	if err := w.RepairValues(skippable(input)); err != nil {
		return err
	}
	moved := w.OrderBlocks()
	if len(moved) > 0 {
		w.Phase("order")
		w.Step("No edge changes, but the file's order does: each block now comes after those that dominate it, "+
			"and each construct stands in one piece before its merge.", moved...)
	}
	return nil
}

func obeysRules(m *ir.Module, x *flow.Facts) bool {
	g := x.Graph()
	for _, b := range g.RPO { // a first branch that nothing declares settles it cheaply
		if slices.ContainsFunc(x.Func.Block(b).Instrs, func(in *ir.Instr) bool { return in.Kind.IsMerge() }) {
			break
		}
		if len(g.Succs(b)) > 1 {
			return false
		}
	}
	return len(g.Preds(g.RPO[0])) == 0 && rules.Broken(m, x, rules.Options{Structured: true}) == nil
}

// skippable tells whether the input had a path to one block that avoids another.
func skippable(input *flow.Facts) func(def, use ir.BlockID) bool {
	return func(def, use ir.BlockID) bool {
		return input.Func.Block(def) != nil && input.Func.Block(use) != nil && !input.Dom().Dominates(def, use)
	}
}

// prepare leaves only reachable blocks, an entry that nothing targets, and
// branches whose sides differ.
func prepare(w *rewire.Rewirer, g *flow.Graph) {
	w.Phase("prepare")
	w.Prune(g)
	w.FreeEntry(g)
	for _, b := range g.RPO {
		if term := w.Block(b).Term(); term.Kind == ir.Branch && term.Targets[0] == term.Targets[1] {
			w.SetTerm(b, rewire.Jump(term.Targets[0]))
			w.Step(fmt.Sprintf("Both sides of the branch in %s go to %s, so it becomes a jump.",
				w.Marked(b), w.Marked(term.Targets[0])), b)
		}
	}
}
