package rewire

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// retarget sends each edge of b to the block that move gives for its target.
// A branch whose sides become equal turns into a jump. Phis are left alone.
func (w *Rewirer) retarget(b ir.BlockID, move func(to ir.BlockID) ir.BlockID) {
	term := w.Block(b).Term().Copy()
	for i, to := range term.Targets {
		term.Targets[i] = move(to)
	}
	if term.Kind == ir.Branch && term.Targets[0] == term.Targets[1] {
		term = Jump(term.Targets[0])
	}
	w.SetTerm(b, term)
}

// Redirect sends the edges from b to old to another block, as retarget does.
func (w *Rewirer) Redirect(b, old, to ir.BlockID) {
	w.retarget(b, func(t ir.BlockID) ir.BlockID {
		if t == old {
			return to
		}
		return t
	})
}

// Funnel makes the edges from some distinct blocks to a target meet in the
// empty block via, which then jumps there. The target's phis stay phis.
//
//	a  b  c        a  b  c
//	 \ | /          \ |  |
//	  \|/     =>    via  |
//	  to              \ /
//	                  to
func (w *Rewirer) Funnel(from []ir.BlockID, via, to ir.BlockID) {
	for _, b := range from {
		w.Redirect(b, to, via)
	}
	w.splitPhis(from, via, to)
	w.Append(via, Jump(to))
}

// Stubs puts a new block on the edges from b to each of some distinct targets,
// and returns the new blocks. It rewrites b's terminator once.
func (w *Rewirer) Stubs(b ir.BlockID, targets []ir.BlockID) []ir.BlockID {
	stubs, stubOf := make([]ir.BlockID, len(targets)), map[ir.BlockID]ir.BlockID{}
	after := b
	for i, to := range targets {
		after = w.NewBlock("to_"+w.Stem(to), after)
		stubs[i], stubOf[to] = after, after
		w.splitPhis([]ir.BlockID{b}, after, to)
		w.Append(after, Jump(to))
	}
	w.retarget(b, func(to ir.BlockID) ir.BlockID {
		if stub, ok := stubOf[to]; ok {
			return stub
		}
		return to
	})
	return stubs
}

// Stem returns the name of a block as the start of a new name.
func (w *Rewirer) Stem(b ir.BlockID) string { return stem("b", w.Func().Labels[b]) }

func stem(prefix string, s ir.Symbol) string {
	if s.Name == "" {
		return prefix + s.String()[1:]
	}
	return s.Name
}

// splitPhis makes the phis of to take, from via, what they took from some blocks.
func (w *Rewirer) splitPhis(from []ir.BlockID, via, to ir.BlockID) {
	phis := w.Phis(to)
	if len(phis) == 0 {
		return
	}
	from = slices.Sorted(slices.Values(from))
	for _, phi := range phis {
		moved, kept := splitPhi(phi, func(p ir.BlockID) bool {
			_, found := slices.BinarySearch(from, p)
			return found
		})
		at := w.IndexOf(to, phi.ID)
		if len(kept.Args) == 0 && len(from) > 1 {
			w.Move(to, at, via, len(w.Block(via).Instrs))
			continue
		}
		value := moved.Args[0]
		if slices.ContainsFunc(moved.Args, func(o ir.Operand) bool { return o != value }) {
			old := w.Func().Values[phi.Results[0]]
			moved.Results = []ir.Value{w.NewValue(stem("v", old)+"_in", old.Type)}
			w.Inherit(moved.Results[0], phi.Results[0])
			value = w.Append(via, moved).Results[0].Operand()
		}
		kept.Args = append(kept.Args, value)
		kept.Targets = append(kept.Targets, via)
		w.Replace(to, at, kept)
	}
}

// Phis returns the phis of b.
func (w *Rewirer) Phis(b ir.BlockID) []*ir.Instr {
	var phis []*ir.Instr
	for _, in := range w.Block(b).Instrs {
		if in.Kind == ir.Phi {
			phis = append(phis, in)
		}
	}
	return phis
}

// DropPhiEntries removes from b's phis the predecessors that gone selects, and
// reports whether there were any.
func (w *Rewirer) DropPhiEntries(b ir.BlockID, gone func(ir.BlockID) bool) bool {
	changed := false
	for _, phi := range w.Phis(b) {
		if slices.ContainsFunc(phi.Targets, gone) {
			_, kept := splitPhi(phi, gone)
			w.Replace(b, w.IndexOf(b, phi.ID), kept)
			changed = true
		}
	}
	return changed
}

// splitPhi returns a new phi with the entries that pick selects, and phi
// without them.
func splitPhi(phi *ir.Instr, pick func(ir.BlockID) bool) (picked, rest ir.Instr) {
	picked, rest = ir.Instr{Kind: ir.Phi}, *phi
	rest.Args, rest.Targets = nil, nil
	for i, p := range phi.Targets {
		side := &rest
		if pick(p) {
			side = &picked
		}
		side.Args = append(side.Args, phi.Args[i])
		side.Targets = append(side.Targets, p)
	}
	return picked, rest
}
