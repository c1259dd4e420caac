package equiv

import (
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
)

// alignLanes makes an input name its number of lanes, if the programs would
// otherwise choose different ones. It reports whether it changed the input.
func (j *judge) alignLanes(in *interp.Input) bool {
	before, after := j.routines[0], j.routines[1]
	if in.Lanes != 0 || before.Lanes > 0 && after.Lanes > 0 || before.LaneCount(in) == after.LaneCount(in) {
		return false
	}
	in.Lanes = max(before.LaneCount(in), after.LaneCount(in))
	return true
}

// hazards notes the kinds of hazard that only the later run has.
func (c *comparison) hazards() {
	for kind, hazard := range c.runs[1].Hazards {
		if hazard != "" && c.runs[0].Hazards[kind] == "" {
			c.addEnd(hazard, true)
			return
		}
	}
}

// excuseHazards blames each difference on a hazard of the earlier run, if it has one.
// Many working shaders have a race, so that is blamed only for what the order of lanes changes.
func (c *comparison) excuseHazards() {
	for kind, hazard := range c.runs[0].Hazards {
		for i, d := range c.found {
			if hazard != "" && d.firm() && (interp.Hazard(kind) != interp.DataRace || d.kind == endFact) {
				subject := "the earlier program, which " + hazard
				c.found[i].through = sem.Approximation{Kind: sem.Unmodelled, Subject: subject}
			}
		}
	}
}

// interpolations notes an input that the later run reads, and that is interpolated otherwise than before.
func (c *comparison) interpolations() {
	before, after := c.runs[0].Program, c.runs[1].Program
	if !before.Traits.FiniteFloats || !after.Traits.FiniteFloats {
		return
	}
	for _, src := range c.runs[1].Sources {
		x, y := before.Globals[src.Region], after.Globals[src.Region]
		if x == nil || y == nil || x.Interpolation == "" || y.Interpolation == "" {
			continue
		}
		if x.Interpolation != y.Interpolation {
			f, texts := fact{kind: interpolationFact, region: src.Region}, [2]string{x.Interpolation, y.Interpolation}
			c.addText(f, [2]sem.Taint{}, "the interpolation of "+src.Region, texts)
			return
		}
	}
}
