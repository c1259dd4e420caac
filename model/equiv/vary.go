package equiv

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
)

// nudges are the ways in which rounding is varied.
var nudges = []sem.Arithmetic{
	{Nudge: 1}, {Nudge: -1}, {Nudge: 2, Scatter: 1}, {Nudge: 8, Scatter: 2}, {Nudge: 8, Scatter: 3},
	{Nudge: 32, Scatter: 4},
}

var rounding = sem.Approximation{Kind: sem.Rounding}

// firmest returns a difference that depends on nothing approximate, if there is
// one. It runs both programs again in other ways that are just as right: what
// changes by much with the rounding or the order of lanes proves nothing, and
// what stays as it is wherever objects lie does not depend on their addresses.
func (j *judge) firmest(c *comparison, later interp.Options) difference {
	before, after := c.runs[0], c.runs[1]
	c.excuseHazards()
	c.excuseLayouts()
	if j.strict {
		j.mirror(c, later)
	}
	races := before.Hazards[interp.DataRace] != ""
	if len(before.Lanes) > 1 && (before.Convergence != after.Convergence || before.Routine.Waits || races) {
		// Only the earlier program's order varies: a race that only the later has is its fault.
		j.vary(c, sem.Approximation{Kind: sem.LaneOrder}, [2]interp.Options{{Backwards: true}, later})
	}
	if before.Arithmetic.Used || after.Arithmetic.Used && !j.strict {
		for _, a := range nudges {
			a.Filling = later.Arithmetic.Filling
			j.vary(c, rounding, [2]interp.Options{{Arithmetic: sem.Arithmetic{Nudge: a.Nudge, Scatter: a.Scatter}},
				{Arithmetic: a}})
		}
	}
	d := c.found[max(0, slices.IndexFunc(c.found, difference.firm))]
	if !d.firm() && before.Arithmetic.Used && !slices.ContainsFunc(c.found, difference.farApart) {
		d.through = rounding
	}
	return d
}

// farApart reports whether the values are anything but floats that agree in all but their last bits.
func (d difference) farApart() bool {
	const leastFloat, lastBits = 1 << 23, 1 << 8
	x, y := d.bits[0], d.bits[1]
	return x < leastFloat || x == y || distance(x, y) > lastBits
}

// repeat compares the programs again with other options, and returns those of c's differences that remain.
// It returns nil if either program then ends in another way.
func (j *judge) repeat(c *comparison, options [2]interp.Options) map[fact]difference {
	watch := map[fact]bool{}
	for _, d := range c.found {
		watch[d.fact] = true
	}
	defer func(patient bool) { j.patient = patient }(j.patient)
	j.patient = j.patient && c.runs[1].End != interp.Exhausted // that it is endless has been shown once
	options[0].Fuel = j.laterFuel(c.runs[0])
	options[0].Audit = c.runs[0].Audit
	options[0].Chosen = c.runs[0].Chosen
	for side, run := range c.runs {
		options[side].Backwards = options[side].Backwards != run.Backwards
	}
	before := j.run(0, c.runs[0].Input, options[0])
	if before.End != interp.Finished {
		return nil
	}
	again := j.pair(before, options[1], watch)
	if again.runs[1].End != c.runs[1].End && !again.diverged {
		return nil
	}
	remaining := map[fact]difference{}
	for _, d := range again.found {
		remaining[d.fact] = d
	}
	return remaining
}

// vary blames a cause for each difference that is not far greater than the change that other options make.
func (j *judge) vary(c *comparison, cause sem.Approximation, options [2]interp.Options) {
	const margin = 64
	if !slices.ContainsFunc(c.found, difference.firm) {
		return
	}
	remaining := j.repeat(c, options)
	for i, d := range c.found {
		varied, remains := remaining[d.fact]
		change := max(d.gap(d.bits[0], varied.bits[0]), d.gap(d.bits[1], varied.bits[1]))
		isSlight := d.kind.isNumeric() && cause == rounding && change < d.gap(d.bits[0], d.bits[1])/margin
		// An undefined result has no bits that count, and neither has the place where fuel runs out.
		isSlight = isSlight || !d.concrete && !varied.concrete
		if d.firm() && (!remains || varied.bits != d.bits && !isSlight) {
			c.found[i].through = cause
		}
	}
}

// mirror clears the differences that seemed to depend on addresses, but are the
// same when the earlier program's objects lie in the reverse order.
func (j *judge) mirror(c *comparison, later interp.Options) {
	onAddress := func(d difference) bool { return d.through.Kind == sem.ObjectAddress }
	if !slices.ContainsFunc(c.found, onAddress) || slices.ContainsFunc(c.found, difference.firm) {
		return
	}
	remaining := j.repeat(c, [2]interp.Options{{Mirrored: true}, later})
	for i, d := range c.found {
		if varied, remains := remaining[d.fact]; onAddress(d) && remains && varied.bits == d.bits {
			c.found[i].through = d.laterThrough
		}
	}
}

// gap returns how far apart two values of the fact are. Zeros of either sign are not apart.
func (d difference) gap(x, y uint64) float64 {
	const signs = 1<<15 | 1<<31 | 1<<63 // of floats of each width
	switch {
	case (x|y)&^signs == 0 && (d.bits[0]|d.bits[1])&^signs != 0:
		return 0
	case d.scalar == sem.F32 && x != y:
		return math.Abs(sem.F32.Decode(x) - sem.F32.Decode(y))
	}
	return float64(distance(x, y))
}

func distance(x, y uint64) uint64 { return max(x, y) - min(x, y) }
