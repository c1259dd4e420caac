package equiv

import (
	"slices"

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

// hasNewLoadRace reports whether only the later run has a load that races under LLVM's rules.
func (c *comparison) hasNewLoadRace() bool {
	return c.runs[0].LoadRace == "" && c.runs[1].LoadRace != ""
}

// loadRace puts such a race first, if it has left a result undefined.
func (c *comparison) loadRace() {
	i := slices.IndexFunc(c.found, func(d difference) bool { return !d.concrete && d.firm() })
	if i < 0 || !c.hasNewLoadRace() {
		return
	}
	spoilt := c.found[:min(len(c.found), enough-1)]
	c.found = nil
	c.addEnd(c.runs[1].LoadRace, true)
	c.found = append(c.found, spoilt...)
}

// storesFirst returns a comparison that shows the harm of a new race, or else c. A
// load gives undef only if the store has come before it, so the lanes run in reverse.
func (j *judge) storesFirst(c *comparison) *comparison {
	if !c.hasNewLoadRace() {
		return c
	}
	options := c.runs[0].Options
	options.Backwards = true
	before := j.run(0, c.runs[0].Input, options)
	if !before.Usable() {
		return c
	}
	again := j.pair(before, interp.Options{Backwards: true}, nil)
	if len(again.found) == 0 || again.found[0].values[1] != again.runs[1].LoadRace {
		return c
	}
	return again
}

// modes notes that the entry tells the stages around it something else.
func (c *comparison) modes() {
	texts := [2]string{c.runs[0].Routine.Modes, c.runs[1].Routine.Modes}
	if texts[0] != texts[1] && texts[0] != "" && texts[1] != "" {
		c.addText(fact{kind: modesFact}, [2]sem.Taint{}, "the list of execution modes", texts)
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

// excuseLayouts blames each difference on a stage's input or output that one version has split
// into several. Those are matched by their first location, so the parts would seem to be others.
func (c *comparison) excuseLayouts() {
	programs := [2]*interp.Program{c.runs[0].Program, c.runs[1].Program}
	if !isSplit(programs[0], programs[1]) && !isSplit(programs[1], programs[0]) {
		return
	}
	for i, d := range c.found {
		if d.firm() {
			c.found[i].through = sem.Approximation{Kind: sem.Unmodelled, Subject: "a stage input or output that is split into several"}
		}
	}
}

// isSplit reports whether a variable that only parts has starts inside one that whole has.
func isSplit(whole, parts *interp.Program) bool {
	for name, part := range parts.Globals {
		if part.Slots[0] == 0 || whole.Globals[name] != nil {
			continue
		}
		for _, g := range whole.Globals {
			if g.Observed == part.Observed && g.Slots[0] < part.Slots[0] && part.Slots[0] < g.Slots[1] {
				return true
			}
		}
	}
	return false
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
