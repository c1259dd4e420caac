// Package mend holds the edits that a user makes on a graph by hand. Each is a pass on one function, whose first step
// is the edit. Any further steps repair the values and the order of blocks. Unlike the passes of the table, an edit
// may break a rule of structure or change what the function computes: it is the caller who judges the result.
package mend

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// edit returns a pass that refuses a function which cannot be edited, and else does something.
func edit(do func(w *rewire.Rewirer) error) timeline.Pass {
	return func(r *timeline.Recorder) error {
		w, err := rewire.New(r)
		if err != nil {
			return err
		}
		return do(w)
	}
}

func profile(w *rewire.Rewirer) ir.Profile { return w.Module().Dialect.Profile(w.Module(), w.Func()) }

// checkEdge refuses an edge that is not there, or cannot be moved.
func checkEdge(w *rewire.Rewirer, from, to ir.BlockID) error {
	if !slices.Contains(w.Block(from).Targets(), to) {
		return rewire.RefuseAt(from, "%s does not branch to %s.", w.Name(from), w.Name(to))
	}
	if term := w.Block(from).Term(); term.Kind == ir.Indirect {
		return rewire.RefuseAt(from, "%s ends in %s, whose edges cannot be rerouted.", w.Name(from), term.Op)
	}
	return nil
}

// SplitEdge puts a new block on the edges from one block to another. It keeps what the function computes.
func SplitEdge(from, to ir.BlockID) timeline.Pass {
	return edit(func(w *rewire.Rewirer) error {
		if err := checkEdge(w, from, to); err != nil {
			return err
		}
		if w.Block(to) == nil {
			return rewire.RefuseAt(from, "%s is no block of this function. Retarget the edge first.", w.Name(to))
		}
		for _, phi := range w.Phis(to) {
			if !slices.Contains(phi.Targets, from) {
				return rewire.RefuseAt(to, "The phi %s in %s has no value for the edge from %s.",
					w.ValueName(phi.Results[0]), w.Name(to), w.Name(from))
			}
		}
		stub := w.Stubs(from, []ir.BlockID{to})[0]
		reason := fmt.Sprintf("The edge %s → %s now passes through the new block %s.",
			w.Marked(from), w.Marked(to), w.Marked(stub))
		finish(w, reason, stub, from, to)
		return nil
	})
}

// SplitBlock moves the instructions of b from an index on into a new block, to which b jumps. It keeps what the
// function computes. Phis, variables and a loop's declaration stay in b, and a selection's goes with the branch.
func SplitBlock(b ir.BlockID, at int) timeline.Pass {
	return edit(func(w *rewire.Rewirer) error {
		block := w.Block(b)
		if block.Term() == nil {
			return rewire.RefuseAt(b, "%s has no terminator, so there is no telling where it goes.", w.Name(b))
		}
		if w.IsPad(block.Term()) {
			return rewire.RefuseAt(b, "%s is an exception pad with no code, so it cannot be split.", w.Name(b))
		}
		targets := block.Targets()
		first := min(max(at, block.BodyStart(), slices.IndexFunc(block.Instrs, w.IsPad)+1), block.BodyEnd())
		tail := w.NewBlock(w.Stem(b)+"_tail", b)
		for first < len(w.Block(b).Instrs) {
			if w.Block(b).Instrs[first].Kind == ir.LoopMerge {
				first++
			} else {
				w.Move(b, first, tail, len(w.Block(tail).Instrs))
			}
		}
		w.Append(b, rewire.Jump(tail))
		if i, loop := w.Block(b).Find(ir.LoopMerge); loop != nil && loop.Targets[continueRole] == b {
			setTarget(w, b, i, continueRole, tail)
		}
		for _, to := range targets {
			renamePhiParent(w, to, b, tail)
		}
		w.Step(fmt.Sprintf("%s is split, and its end is now the block %s.", w.Marked(b), w.Marked(tail)), tail, b)
		return nil
	})
}

// renamePhiParent makes the phis of b name one parent in place of another.
func renamePhiParent(w *rewire.Rewirer, b, old, parent ir.BlockID) {
	if w.Block(b) == nil {
		return
	}
	for _, phi := range w.Phis(b) {
		for i, p := range phi.Targets {
			if p == old {
				setTarget(w, b, w.IndexOf(b, phi.ID), i, parent)
			}
		}
	}
}

// setTarget changes the ith target of the instruction at an index of b.
func setTarget(w *rewire.Rewirer, b ir.BlockID, at, i int, to ir.BlockID) {
	in := w.Block(b).Instrs[at].Copy()
	in.Targets[i] = to
	w.Replace(b, at, in)
}

// finish ends the step of an edit that has left all values in reach.
func finish(w *rewire.Rewirer, reason string, focus ...ir.BlockID) {
	w.Step(reason+orderBlocks(w), focus...)
}

// orderBlocks moves each block before those that it dominates, if the language demands that. It returns a sentence
// to add to the step's reason, or nothing.
func orderBlocks(w *rewire.Rewirer) string {
	if !profile(w).Ordered {
		return ""
	}
	g := flow.New(w.Func())
	dom := flow.Dominators(g)
	placed := make([]bool, g.Len())
	var moved []ir.BlockID
	for _, b := range g.Blocks {
		next := b
		for d := dom.Idom(b); d != ir.NoBlock && !placed[d]; d = dom.Idom(d) {
			w.MoveBlock(d, w.Func().Prev(next))
			placed[d] = true
			moved = append(moved, d)
			next = d
		}
		placed[b] = true
	}
	if moved == nil {
		return ""
	}
	return " To keep dominators first, the file now has " + w.AllMarked(moved) + " earlier."
}
