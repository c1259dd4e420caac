package proof

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A loop may promise to end, as most do in C. To stay in one for ever is then undefined, so
// the later function may do that only where the earlier does too.
//
// An endless run that the earlier function may have keeps entering the header of some loop
// that makes no such promise, and a cut follows each time. So it is enough that at those
// cuts the later function is outside all loops that do.

// finiteBlocks returns the blocks in the loops of a side that promise to end.
func (p *pairing) finiteBlocks(side int) map[ir.BlockID]bool {
	fn, promised := p.funcs[side], p.annotations[side].Finite
	blocks := map[ir.BlockID]bool{}
	if !fn.HasBlocks() || p.funcs[earlier].MustProgress() {
		return blocks
	}
	isSilent := func(latch ir.BlockID) bool { return !slices.Contains(promised, latch) }
	for _, latch := range promised {
		for l := fn.Facts.Loops().Of(latch); l != nil; l = l.Parent {
			if l.Latches[0] != latch || slices.ContainsFunc(l.Latches, isSilent) {
				continue
			}
			for _, b := range l.Blocks {
				blocks[b] = true
			}
		}
	}
	return blocks
}

// finiteStarts returns the pc of each of the finiteBlocks, in order.
func (p *pairing) finiteStarts(side int) (starts []int32) {
	for b := range p.finiteBlocks(side) {
		starts = append(starts, p.funcs[side].Starts[b])
	}
	slices.Sort(starts)
	return starts
}

// isFinite reports whether a side has come to a block in a loop that promises to end.
func (s *simulation) isFinite(side int) bool {
	b := s.bodies[side]
	return b.finite[b.blocks[s.sides[side].block].id]
}
