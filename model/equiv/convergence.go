package equiv

import (
	"math/bits"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// A Regrouping is a convergent operation at which other lanes meet than before.
type Regrouping struct {
	Name   string
	Quad   bool // it is a derivative, which is undefined without the whole of a quad
	Lane   int  // one that comes to it in both programs
	Funcs  [2]*ir.Func
	Blocks [2]ir.BlockID
	Lanes  [2][]int
}

// onlyConvergenceDiffers reports whether the later program gives the earlier's
// results once each lane is told that it met the same lanes.
func (j *judge) onlyConvergenceDiffers(c *comparison) bool {
	told := j.pair(c.runs[0], interp.Options{Script: c.runs[0]}, nil)
	return !told.runs[1].Strayed && len(told.found) == 0
}

// otherConvergence finds a convergent operation that a lane comes to with the same
// operands in both runs, but with other lanes. Unless strict is set, the later
// run may leave out some operations.
func otherConvergence(before, after *interp.Run, strict bool) *Regrouping {
	for lane := range min(len(before.Lanes), len(after.Lanes)) {
		old, met := before.Lanes[lane].Converged, after.Lanes[lane].Converged
		if strict && !slices.EqualFunc(old, met, func(x, y interp.Convergence) bool { return x.Key == y.Key }) {
			continue
		}
		for _, y := range met {
			i := slices.IndexFunc(old, func(x interp.Convergence) bool { return x.Key == y.Key })
			if i < 0 {
				break
			}
			if x := old[i]; x.Mask() != y.Mask() && (!x.Quad || bits.OnesCount64(x.Mask()) == sem.QuadSize) {
				return &Regrouping{
					x.Name, x.Quad, lane, [2]*ir.Func{x.Fn.Source, y.Fn.Source}, [2]ir.BlockID{x.Where.Block, y.Where.Block},
					[2][]int{lanesOf(x.Mask(), lane), lanesOf(y.Mask(), lane)},
				}
			}
			old = old[i+1:]
		}
	}
	return nil
}

// lanesOf lists a mask of the subgroup that a lane is in.
func lanesOf(mask uint64, member int) (lanes []int) {
	for ; mask != 0; mask &= mask - 1 {
		lanes = append(lanes, member-member%sem.SubgroupSize+bits.TrailingZeros64(mask))
	}
	return lanes
}
