package splitnodes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/defuse"
)

// split makes the copies of a plan, one a step. A copy does what its original
// does, so any edge may go to either, and every step keeps what is computed.
func (s *splitter) split(p plan) {
	twins := map[ir.BlockID]ir.BlockID{}
	for i, b := range p.blocks {
		from := s.outsidePreds(p, b)
		twin := s.copyBlock(b, from, twins)
		s.copyOf[b] = twin
		reason := fmt.Sprintf("%s is reached from outside the cycle, by way of %s. That way now leads to its copy %s.",
			s.Marked(b), s.AllMarked(from), s.Marked(twin))
		if i == len(p.blocks)-1 {
			reason += fmt.Sprintf(" The cycle is now entered only at %s.", s.Marked(p.header))
		}
		s.Emit(timeline.Step{Reason: reason, Blocks: append([]ir.BlockID{twin, b}, from...), Copies: 1})
	}
}

// outsidePreds returns the blocks outside the cycle that branch to b, the copies of this round included.
func (s *splitter) outsidePreds(p plan, b ir.BlockID) (from []ir.BlockID) {
	for _, pred := range s.x.Graph().Preds(b) {
		if !s.x.Loops().Contains(p.cycle, pred) {
			from = append(from, pred)
		}
		if twin, ok := s.copyOf[pred]; ok {
			from = append(from, twin)
		}
	}
	return from
}

// copyBlock makes a copy of b, adds it to twins, and moves the edges from some
// blocks to it. The copy branches to the twins of b's successors, where they
// have any. It declares no construct, since a merge block has one header.
func (s *splitter) copyBlock(b ir.BlockID, from []ir.BlockID, twins map[ir.BlockID]ir.BlockID) ir.BlockID {
	stem := cmp.Or(s.stems[b], s.Stem(b)+"_copy")
	twin := s.NewBlock(stem, s.Func().Prev(b))
	s.stems[twin], twins[b] = stem, twin

	values := map[ir.Value]ir.Value{}
	renamed := func(v ir.Value) ir.Operand {
		if copied, ok := values[v]; ok {
			return copied.Operand()
		}
		return v.Operand()
	}
	moves := map[ir.BlockID]bool{}
	for _, pred := range from {
		moves[pred] = true
		s.retarget(pred, map[ir.BlockID]ir.BlockID{b: twin})
	}
	for _, in := range s.Block(b).Instrs {
		if in.Kind.IsMerge() {
			continue
		}
		clone := s.Build().Clone(in)
		if in.Kind == ir.Phi {
			clone.Args, clone.Targets = entries(in, func(pred ir.BlockID) bool { return moves[pred] })
		} else {
			clone = defuse.Substituted(&clone, renamed)
		}
		for i, v := range in.Results {
			values[v] = clone.Results[i]
		}
		s.Append(twin, clone)
	}
	s.DropPhiEntries(b, func(pred ir.BlockID) bool { return moves[pred] })
	s.retarget(twin, twins)
	for _, succ := range slices.Compact(slices.Sorted(slices.Values(s.Block(b).Targets()))) {
		to, isCopied := twins[succ]
		if !isCopied {
			to = succ
		}
		s.feedPhis(b, succ, twin, to, renamed)
	}
	return twin
}

// retarget replaces targets of b's terminator.
func (s *splitter) retarget(b ir.BlockID, with map[ir.BlockID]ir.BlockID) {
	term := s.Block(b).Term().Copy()
	for i, old := range term.Targets {
		if to, ok := with[old]; ok {
			term.Targets[i] = to
		}
	}
	s.SetTerm(b, term)
}

// feedPhis makes the edge from twin to to carry the copies of what the edge from b to succ carries.
func (s *splitter) feedPhis(b, succ, twin, to ir.BlockID, renamed func(ir.Value) ir.Operand) {
	models := s.Phis(succ)
	for i, phi := range s.Phis(to) {
		args, _ := entries(models[i], func(pred ir.BlockID) bool { return pred == b })
		fed := phi.Copy()
		for _, arg := range args {
			if v, ok := arg.Value(); ok {
				arg = renamed(v)
			}
			fed.Args, fed.Targets = append(fed.Args, arg), append(fed.Targets, twin)
		}
		s.Replace(to, s.IndexOf(to, phi.ID), fed)
	}
}

// entries returns the values and predecessors of a phi that pick selects.
func entries(phi *ir.Instr, pick func(ir.BlockID) bool) (args []ir.Operand, preds []ir.BlockID) {
	for i, pred := range phi.Targets {
		if pick(pred) {
			args, preds = append(args, phi.Args[i]), append(preds, pred)
		}
	}
	return args, preds
}
