package rewire

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// OrderBlocks puts each block after its dominators in the file, and each
// construct in one run. It returns the blocks that moved. All must be reachable.
func (w *Rewirer) OrderBlocks() (moved []ir.BlockID) {
	prev := ir.NoBlock
	for _, b := range structuredOrder(w.Func()) {
		if w.Func().Prev(b) != prev {
			w.MoveBlock(b, prev)
			moved = append(moved, b)
		}
		prev = b
	}
	return moved
}

// structuredOrder is a reverse post-order whose search takes a header's merge
// first and its continue target next, so that they come out last. The file's
// order breaks ties.
func structuredOrder(f *ir.Func) []ir.BlockID {
	g := flow.New(f)
	place, seen := Places(f, g.Blocks), make([]bool, g.Len())
	var order []ir.BlockID
	for work := []ir.BlockID{f.Entry()}; len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		switch {
		case b < 0: // the search returns to ^b
			order = append(order, ^b)
		case !seen[b]:
			seen[b] = true
			work = append(work, ^b)
			first := len(work)
			work = append(work, g.Succs(b)...)
			slices.SortFunc(work[first:], func(x, y ir.BlockID) int { return place[x] - place[y] })
			for _, decl := range f.Block(b).Merges() {
				for _, to := range slices.Backward(decl.Targets) {
					work = append(work, to)
				}
			}
		}
	}
	slices.Reverse(order)
	return order
}
