package scene

import (
	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
)

// sameIDs reports whether two sides were made from one reading by one run of
// passes, and so call each block by the same id.
func sameIDs(a, b *Side) bool {
	if a.Step > b.Step {
		a, b = b, a
	}
	return a.origin == b.origin && (a.Steps == b.Steps || a.Steps.Step(a.Step).Source != nil)
}

// carryFrom takes the folds from the side that was on screen to the one that
// will be, and sets Carry. A function that is new to the screen gets its own folds.
func (s *Scene) carryFrom(old *Side) {
	now := s.Side()
	s.held = now
	if now.Func == nil {
		s.held = old
		return
	}
	if old.Func == now.Func {
		s.Carry = func(r listing.Row) listing.Row { return r }
		return
	}
	change, from := s.changeFrom(old)
	if change == nil {
		s.Folds = graph.WideFolds(now.Facts)
		return
	}
	s.Folds = carryFolds(s.Folds, change, from)
	change.Sections() // matches the two here, rather than at the first call of Carry
	s.Carry = func(r listing.Row) listing.Row {
		if old.Func.Block(r.Block) == nil {
			return LabelOf(ir.NoBlock)
		}
		if r.Instr != listing.NoInstr {
			if counterpart, ok := change.Instr(from, r.Block, r.Instr); ok {
				return listing.Row{Block: counterpart.Block, Instr: counterpart.Instr.ID, Side: r.Side}
			}
		}
		return LabelOf(change.Nearest(from, r.Block))
	}
}

// changeFrom returns a comparison of an old side with Main, and which of its
// sides the old one is. It is nil if they show different functions.
func (s *Scene) changeFrom(old *Side) (*diff.Func, diff.Side) {
	now, other := s.Side(), s.Main().Other()
	switch {
	case old.Func == nil:
		return nil, 0
	case s.Paired() && s.Sides[other].Func == old.Func:
		return s.Change, other
	}
	compared := diff.Compare(old.Module, now.Module, diff.Options{SameIDs: sameIDs(old, now)})
	change := compared.Func(diff.After, now.Func.Name)
	if change == nil || change.Funcs[diff.Before] != old.Func {
		return nil, 0
	}
	return change, diff.Before
}

func carryFolds(folds map[ir.BlockID]bool, change *diff.Func, from diff.Side) map[ir.BlockID]bool {
	carried := make(map[ir.BlockID]bool, len(folds))
	for head := range folds {
		if counterpart := change.Block(from, head); counterpart != ir.NoBlock {
			carried[counterpart] = true
		}
	}
	return carried
}
