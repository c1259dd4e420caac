package equiv

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
)

// Some promises change no run: they only let a compiler choose another result. If the later
// program makes such a promise falsely, a run that takes it at its word shows the difference.
// Each function here returns the comparison that has one, with the options of that run, or else c.

// clashing takes the aliasing promises of loads and stores at their word.
func (j *judge) clashing(c *comparison) (*comparison, interp.Options) {
	before, clash := c.runs[0], c.runs[1].Clash()
	if clash.Why == "" {
		return c, interp.Options{}
	}
	wary := interp.Options{Fuel: before.Fuel + before.Ops, Audit: math.MaxInt, AuditClasses: true, Wary: true}
	if !j.run(0, before.Input, wary).Usable() {
		return c, interp.Options{}
	}
	o := interp.Options{Unreliable: clash.Accesses}
	again := j.pair(before, o, nil)
	if len(again.found) == 0 || j.isUnfinished(again) {
		return c, interp.Options{}
	}
	again.found = nil
	again.addEnd("has undefined behaviour: "+clash.Why, false)
	return again, o
}

// loosened takes fast-math flags at their word, if the earlier program has none.
func (j *judge) loosened(c *comparison) (*comparison, interp.Options) {
	before, after := c.runs[0], c.runs[1]
	if before.Routine.FastMath || before.Arithmetic.Used || !after.Routine.FastMath || !after.Arithmetic.Used {
		return c, interp.Options{}
	}
	o := interp.Options{Arithmetic: nudges[1]}
	again := j.pair(before, o, nil)
	if !slices.ContainsFunc(again.found, difference.firm) || j.isUnfinished(again) {
		return c, interp.Options{}
	}
	for i := range again.found {
		again.found[i].values[1] += " if a new fast-math flag is used"
		again.found[i].concrete = false
	}
	return again, o
}
