// Package simplify clears up after restructuring. It shrinks switches that have
// hardly any cases, and drops blocks that only jump. It follows two phases of
// the structurizer of LLVM's SPIR-V back end, but leaves whatever a rule of
// structure depends on, so every step keeps the rules.
package simplify

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// Phases explains each phase of the pass to a student.
var Phases = map[string]string{
	"shrink switches": "A switch with no case is a jump, and one with a single case is an if. " +
		"It stays a switch if a break needs it: only a switch or a loop can be left from inside a nested if.",
	"drop jumps": "A block that holds only a jump can be skipped: whatever led to it goes straight to its target. " +
		"It stays if a declaration names it, if it closes a loop, or if a phi needs it to tell two edges apart.",
}

// Run simplifies the open function. Each phase can make work for the other,
// so they take turns until the second finds none.
func Run(r *timeline.Recorder) error {
	w, err := rewire.New(r)
	if err != nil {
		return err
	}
	for dropped := true; dropped; {
		shrinkSwitches(w)
		dropped = dropJumps(w)
	}
	return nil
}

// declared returns the index and the merge block of the selection that the
// terminator of b opens, or -1 and NoBlock.
func declared(b *ir.Block) (at int, merge ir.BlockID) {
	at, merge = -1, ir.NoBlock
	for i, decl := range b.Merges() {
		if decl.Kind == ir.SelectionMerge {
			at, merge = i, decl.Targets[0]
		}
	}
	return at, merge
}

// setPhiEntries replaces, in the phis of b, the entries of one block by entries
// with the same value for some predecessors, each as often as the language wants.
func setPhiEntries(w *rewire.Rewirer, b, model ir.BlockID, preds ...ir.BlockID) {
	countsEdges := w.Module().Dialect.Profile(w.Module(), w.Func()).CountsEdges
	for _, phi := range w.Phis(b) {
		value, ok := valueFrom(phi, model)
		if !ok {
			continue
		}
		next := *phi
		next.Args, next.Targets = nil, nil
		for i, p := range phi.Targets {
			if p != model && !slices.Contains(preds, p) {
				next.Args, next.Targets = append(next.Args, phi.Args[i]), append(next.Targets, p)
			}
		}
		for _, p := range preds {
			for _, to := range w.Block(p).Targets() {
				if to == b && (countsEdges || !slices.Contains(next.Targets, p)) {
					next.Args, next.Targets = append(next.Args, value), append(next.Targets, p)
				}
			}
		}
		w.Replace(b, w.IndexOf(b, phi.ID), next)
	}
}

func valueFrom(phi *ir.Instr, pred ir.BlockID) (ir.Operand, bool) {
	if i := slices.Index(phi.Targets, pred); i >= 0 {
		return phi.Args[i], true
	}
	return ir.Operand{}, false
}
