package simplify

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// widest is the most edges that a switch or a join may have, for the blocks on
// those edges to be dropped. Each step keeps its own version of the switch or phi.
const widest = 256

// A dropper removes the blocks that only jump:
//
//	a   b         a   b
//	 \ /           \ /
//	 via     =>     to
//	  |
//	  to
type dropper struct {
	*rewire.Rewirer
	g     *flow.Graph    // from before the first edit; no path is added or lost
	preds [][]ir.BlockID // as they are now
	named []int          // by block: how many declarations and operands name it
}

// dropJumps reports whether it dropped any block.
func dropJumps(w *rewire.Rewirer) (dropped bool) {
	w.Phase("drop jumps")
	g := flow.New(w.Func())
	d := &dropper{Rewirer: w, g: g, preds: make([][]ir.BlockID, g.Len()), named: make([]int, g.Len())}
	for _, b := range g.Blocks {
		d.preds[b] = slices.Clone(g.Preds(b))
		for _, in := range w.Block(b).Instrs {
			d.countNames(in)
		}
	}
	work := slices.Clone(g.RPO)
	slices.Reverse(work)
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		if to := d.forwardsTo(b); to != ir.NoBlock && d.maySkip(b, to) {
			work = append(work, d.drop(b, to)...)
			dropped = true
		}
	}
	return dropped
}

func (d *dropper) countNames(in *ir.Instr) {
	if in.Kind.IsMerge() {
		for _, to := range in.Targets {
			d.named[to]++
		}
	}
	for _, arg := range in.Args {
		if arg.Kind == ir.LabelRef {
			d.named[arg.N]++
		}
	}
}

// forwardsTo returns the target of b if it does nothing but jump there, and else NoBlock.
func (d *dropper) forwardsTo(b ir.BlockID) ir.BlockID {
	block := d.Block(b)
	if block == nil || block.Term() == nil || block.Term().Kind != ir.Jump || len(block.Stray) > 0 {
		return ir.NoBlock
	}
	isCode := func(in *ir.Instr) bool { return in.Effect != ir.Debug }
	if slices.ContainsFunc(block.Instrs[:len(block.Instrs)-1], isCode) {
		return ir.NoBlock
	}
	return block.Targets()[0]
}

func (d *dropper) maySkip(b, to ir.BlockID) bool {
	if b == d.Func().Entry() || d.named[b] > 0 || d.Block(to) == nil || d.g.IsBack(b, to) {
		return false
	}
	if len(d.preds[b])+len(d.preds[to]) > widest {
		return false
	}
	return !slices.ContainsFunc(d.preds[b], func(p ir.BlockID) bool { return !d.mayMove(p, b, to) })
}

// mayMove reports whether the edges from p to b may go straight to b's target.
func (d *dropper) mayMove(p, b, to ir.BlockID) bool {
	term := d.Block(p).Term()
	if !d.g.Reachable(p) || term.Kind == ir.Indirect || len(term.Targets) > widest {
		return false
	}
	goesThere := slices.Contains(term.Targets, to)
	tellsApart := func(phi *ir.Instr) bool {
		direct, _ := valueFrom(phi, p)
		indirect, _ := valueFrom(phi, b)
		return direct != indirect
	}
	if goesThere && slices.ContainsFunc(d.Phis(to), tellsApart) {
		return false
	}
	switch _, merge := declared(d.Block(p)); {
	case merge == ir.NoBlock || merge == to:
		return true
	case term.Kind == ir.Switch: // a case must start with a block of its own
		return d.named[to] == 0 && len(d.preds[to]) == 1
	}
	return !goesThere // or the if would go, and the rest of its construct may need it
}

// drop removes b, and returns the blocks that may have become droppable.
func (d *dropper) drop(b, to ir.BlockID) (again []ir.BlockID) {
	from := d.preds[b]
	reason := fmt.Sprintf("%s only jumps to %s, so it is dropped, and control goes straight there from %s.",
		d.Marked(b), d.Marked(to), d.AllMarked(from))
	var jumps []ir.BlockID
	for _, p := range from {
		wasBranch := d.Block(p).Term().Kind == ir.Branch
		d.Redirect(p, b, to)
		if !wasBranch || d.Block(p).Term().Kind != ir.Jump {
			continue
		}
		jumps = append(jumps, p)
		if at, merge := declared(d.Block(p)); at >= 0 {
			d.Remove(p, at)
			d.named[merge]--
			again = append(again, merge)
		}
	}
	if jumps != nil {
		reason += fmt.Sprintf(" In %s both sides of the branch now go there, so it becomes a jump.", d.AllMarked(jumps))
	}
	setPhiEntries(d.Rewirer, to, b, from...)
	d.preds[to] = slices.DeleteFunc(d.preds[to], func(p ir.BlockID) bool { return p == b || slices.Contains(from, p) })
	d.preds[to] = append(d.preds[to], from...)
	d.RemoveBlock(b)
	d.Step(reason, append([]ir.BlockID{b, to}, from...)...)
	return append(again, jumps...)
}
