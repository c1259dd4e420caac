package rewire

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// CheckEdges refuses a function whose edges cannot be moved, because one is
// unknown or fixed, or because a phi does not say what it carries.
func (w *Rewirer) CheckEdges(g *flow.Graph) error {
	listed := make([]*ir.Instr, g.Len())
	for _, b := range g.RPO {
		term := w.Block(b).Term()
		if term == nil {
			return RefuseAt(b, "%s has no terminator, so there is no telling where it goes.", w.Name(b))
		}
		if term.Kind == ir.Indirect {
			return RefuseAt(b, "%s ends in %s, whose edges cannot be rerouted.", w.Name(b), term.Op)
		}
		for _, to := range term.Targets {
			if w.Block(to) == nil {
				return RefuseAt(b, "%s branches to %s, which is no block of this function.", w.Name(b), w.Name(to))
			}
		}
		for _, phi := range w.Phis(b) {
			for _, p := range phi.Targets {
				listed[p] = phi
			}
			result := w.ValueName(phi.Results[0])
			if b == g.RPO[0] {
				return RefuseAt(b, "The phi %s is in the entry block, so it has no value when the function starts.",
					result)
			}
			for _, p := range g.Preds(b) {
				if listed[p] != phi && g.Reachable(p) {
					return RefuseAt(b,
						"The phi %s in %s has no value for the edge from %s, and only you know which is meant.",
						result, w.Name(b), w.Name(p))
				}
			}
		}
	}
	return nil
}

// Prune deletes unreachable blocks, and the entries of phis that no edge
// feeds, one block a step.
func (w *Rewirer) Prune(g *flow.Graph) {
	predOf := slices.Repeat([]ir.BlockID{ir.NoBlock}, g.Len())
	for _, b := range g.RPO {
		for _, p := range g.Preds(b) {
			predOf[p] = b
		}
		if w.DropPhiEntries(b, func(p ir.BlockID) bool { return predOf[p] != b || !g.Reachable(p) }) {
			w.Step(fmt.Sprintf("A phi of %s lists a block that control never comes from, so that entry is dropped.",
				w.Marked(b)), b)
		}
	}
	for _, b := range g.Blocks {
		if !g.Reachable(b) {
			w.RemoveBlock(b)
			w.Step(fmt.Sprintf("No path from the entry reaches %s, so it is deleted.", w.Marked(b)), b)
		}
	}
}

// FreeEntry gives the function a new entry block, in one step, if a branch
// targets the old one.
func (w *Rewirer) FreeEntry(g *flow.Graph) {
	old := w.Func().Entry()
	if !slices.ContainsFunc(g.Preds(old), g.Reachable) {
		return
	}
	entry := w.NewBlock("start", ir.NoBlock)
	for at := 0; at < w.Block(old).BodyStart(); {
		if w.Block(old).Instrs[at].Effect == ir.Variable {
			w.Move(old, at, entry, len(w.Block(entry).Instrs))
		} else {
			at++
		}
	}
	w.Append(entry, Jump(old))
	w.Step(fmt.Sprintf("Nothing may branch to the first block, but %s is in a cycle, so the function now begins at %s.",
		w.Marked(old), w.Marked(entry)), entry, old)
}
