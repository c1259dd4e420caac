package equiv

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
)

// A shader's compiler may fuse and reorder float operations, unless the shader forbids
// it. So the earlier program has a range of right results, which runs with nudged
// rounding sample. A later result in that range is no difference at all. One far outside
// is firm, and what lies between stays suspect:
//
//	same ◄─ as far as 8 ulps in each operation go ─► suspect ◄─ 64 times what 32 do ─► differs

// toleratedNudge is the largest nudge whose effect is taken to be right.
const toleratedNudge = 8

// tolerateRounding drops the differences that the earlier program's own rounding accounts for.
func (j *judge) tolerateRounding(c *comparison) {
	before, after := c.runs[0], c.runs[1]
	if !before.Program.Traits.LooseFloats || !before.Usable() || !before.Arithmetic.Used && !after.Arithmetic.Used {
		return
	}
	c.found = slices.DeleteFunc(c.found, difference.isFlushed)
	for _, a := range nudges {
		if len(c.found) == 0 || a.Nudge > toleratedNudge {
			break
		}
		remaining := j.repeat(c, [2]interp.Options{{Arithmetic: a}, {Arithmetic: a}})
		if remaining == nil {
			continue
		}
		c.found = slices.DeleteFunc(c.found, func(d difference) bool {
			varied, remains := remaining[d.fact]
			switch {
			case !d.isClose(): // a branch or a floor may have tipped
				return d.firm() && (!remains || d.concrete && varied.bits[0] == d.bits[1])
			case !remains:
				return true
			}
			change := max(d.gap(d.bits[0], varied.bits[0]), d.gap(d.bits[1], varied.bits[1]))
			return varied.bits != d.bits && d.gap(d.bits[0], d.bits[1]) <= change
		})
		j.rounded = len(c.found) == 0
	}
}

// isFlushed reports whether the values come from denormal numbers, and are both next to zero.
func (d difference) isFlushed() bool {
	const tiny = 0x1p-100
	isTiny := func(bits uint64) bool { return math.Abs(sem.F32.Decode(bits)) < tiny }
	return d.through == sem.Denormals && d.scalar.Bits == 32 && d.concrete && isTiny(d.bits[0]) && isTiny(d.bits[1])
}

// isClose reports whether the values are floats that agree to within one step of a colour of 8 bits.
func (d difference) isClose() bool {
	if d.scalar != sem.F32 {
		return d.kind.isNumeric() && !d.farApart()
	}
	return d.concrete && d.gap(d.bits[0], d.bits[1]) <= 0x1p-8*max(1, math.Abs(sem.F32.Decode(d.bits[0])))
}
