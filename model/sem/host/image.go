package host

import (
	"math"

	"github.com/cfgstep/cfgstep/model/sem"
)

var images = map[string]Op{"image.content": imageContent}

// imageContent takes a pattern, an image, a sampler and the floats of a point, and gives
// a number from 0 to 1 for each channel. It is the sum of two plane waves, whose
// directions and phases are hashes. In a clipped pattern it is cut off at both ends, so that
// some regions are exactly 0 or 1.
func imageContent(c *Call) {
	const waves, identities = 2, 3
	pattern := c.args[0].Bits
	h := sem.Mix(sem.Mix(pattern, c.args[1].Bits), c.args[2].Bits)
	random := func() float64 {
		h = sem.Mix(h, 1)
		return float64(h>>40) / (1 << 24)
	}
	amplitude := [...]float64{0.24, 0.6}[pattern&sem.ClippedPattern]
	for channel := range c.results {
		sum := 0.5
		for range waves {
			phase := 2 * math.Pi * random()
			for axis, x := range c.args[identities:] {
				frequency := math.Copysign(2+4*random(), random()-0.5)
				if axis >= 3 { // layers and levels are whole numbers apart
					frequency /= 8
				}
				phase += float64(frequency * sem.F32.Decode(x.Bits)) // the conversion forbids fusing
			}
			sum += float64(amplitude * math.Sin(phase))
		}
		c.results[channel].Bits = sem.F64.Encode(min(max(sum, 0), 1))
	}
}
