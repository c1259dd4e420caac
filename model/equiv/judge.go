package equiv

import (
	"context"
	"math/bits"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// Verdict says what running two programs has shown. A greater one is stronger.
type Verdict uint8

// The verdicts.
const (
	Same          Verdict = iota // no difference was found
	Unknown                      // no input could be compared
	Suspect                      // they differ through rounding or something uninterpreted
	Reconvergence                // each lane does the same, but other lanes meet
	Differs                      // they differ, by exact operations only
)

// A Witness is an input on which two programs differ.
type Witness struct {
	Verdict    Verdict
	Input      *interp.Input
	Runs       [2]*interp.Run    // the earlier program's, then the later's
	What       string            // the result that differs; empty if only the lanes that meet do
	Values     [2]string         // of that result
	Through    sem.Approximation // what a suspect difference depends on
	Regrouping *Regrouping       // for Reconvergence

	concrete bool
}

// OnlyEndDiffers reports whether the earlier program finishes and the later does not.
func (w *Witness) OnlyEndDiffers() bool { return w.Runs[1].End != interp.Finished }

// strength orders witnesses. Within a verdict, one is better if a device would
// show it: both runs finish, with results that are defined and differ.
func (w *Witness) strength() int {
	if w == nil {
		return 0
	}
	strength := 4 * int(w.Verdict)
	for _, good := range []bool{w.Runs[1].End != interp.Exhausted, w.What != "", w.concrete} {
		if good {
			strength++
		}
	}
	return strength
}

// strongest is the strength of a witness that cannot be bettered.
const strongest = 4*int(Differs) + 3

// A Regrouping is a convergent operation at which other lanes meet than before.
type Regrouping struct {
	Name   string
	Lane   int // one that comes to it in both programs
	Funcs  [2]*ir.Func
	Blocks [2]ir.BlockID
	Lanes  [2][]int
}

// A judge compares two routines on single inputs.
type judge struct {
	ctx      context.Context
	routines [2]*interp.Routine
	spent    int  // fuel, in all
	patient  bool // a later program that is slow gets the fuel to show it endless
}

// The later program is taken never to end once it has run endlessFactor times
// as long as the earlier, and has used endlessFuel or another limit.
const (
	endlessFactor = 100
	endlessFuel   = 20_000_000
)

func (j *judge) run(side int, in *interp.Input, s interp.Options) *interp.Run {
	const overhead = 300
	run := j.routines[side].Execute(j.ctx, in, s)
	j.spent += run.Ops + overhead*len(run.Lanes) + 30*len(run.Sources)
	return run
}

// laterFuel returns the fuel for the later program, given the earlier's run.
func (j *judge) laterFuel(before *interp.Run) int {
	if j.patient {
		return max(endlessFuel, (endlessFactor+1)*before.Ops)
	}
	return 8*before.Ops + 4*j.routines[1].Size + 20_000
}

// judge runs the later program on the input of a usable run. It returns that
// run, and a witness if it differs.
func (j *judge) judge(before *interp.Run) (*interp.Run, *Witness) {
	after := j.run(1, before.Input, interp.Options{Fuel: j.laterFuel(before)})
	if after.End == interp.Unsupported || after.End == interp.Exhausted && (!j.patient || after.Ops < endlessFactor*before.Ops) {
		return after, nil
	}
	c := compare(before, after)
	w := &Witness{Verdict: Reconvergence, Input: before.Input, Runs: c.runs}
	if len(c.found) == 0 {
		if w.Regrouping = otherConvergence(before, after, true); w.Regrouping == nil {
			return after, nil
		}
		return after, w
	}
	d := c.found[0]
	if w.Regrouping = otherConvergence(before, after, false); w.Regrouping == nil || !j.onlyConvergenceDiffers(c) {
		d = j.firmest(c)
		if w.Verdict, w.Regrouping, w.Through = Differs, nil, d.through; !d.firm() {
			w.Verdict = Suspect
		}
	}
	w.What, w.Values = c.describe(d.fact)
	w.concrete = d.concrete && after.Guess == ""
	return after, w
}

// onlyConvergenceDiffers reports whether the later program gives the earlier's
// results once each lane is told that it met the same lanes.
func (j *judge) onlyConvergenceDiffers(c *comparison) bool {
	told := j.run(1, c.runs[0].Input, interp.Options{Fuel: c.runs[1].Fuel, Script: c.runs[0]})
	return !told.Strayed && len(compare(c.runs[0], told).found) == 0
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
			if x := old[i]; x.Mask() != y.Mask() {
				return &Regrouping{
					x.Name, lane, [2]*ir.Func{x.Fn.Source, y.Fn.Source}, [2]ir.BlockID{x.Where.Block, y.Where.Block},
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

// firmest returns a difference that depends on nothing doubtful, if there is
// one. It runs both programs again in other ways that are just as right: what
// changes by much with the rounding or the order of lanes proves nothing.
func (j *judge) firmest(c *comparison) difference {
	before, after := c.runs[0], c.runs[1]
	if len(before.Lanes) > 1 && (before.Convergence != after.Convergence || before.Routine.Waits) {
		j.vary(c, sem.Approximation{Kind: sem.LaneOrder}, interp.Options{Backwards: true})
	}
	if before.Arithmetic.Used || after.Arithmetic.Used {
		for _, a := range []sem.Arithmetic{{Nudge: 1}, {Nudge: -1}, {Nudge: 2, Scatter: 1}, {Nudge: 8, Scatter: 2}, {Nudge: 8, Scatter: 3}, {Nudge: 32, Scatter: 4}} {
			j.vary(c, rounding, interp.Options{Arithmetic: a})
		}
	}
	d := c.found[max(0, slices.IndexFunc(c.found, difference.firm))]
	if !d.firm() && before.Arithmetic.Used && !slices.ContainsFunc(c.found, c.farApart) {
		d.through = rounding
	}
	return d
}

var rounding = sem.Approximation{Kind: sem.Rounding}

// farApart reports whether the values of a difference are anything but floats
// that agree in all but their last bits.
func (c *comparison) farApart(d difference) bool {
	const leastFloat, lastBits = 1 << 23, 1 << 8
	x, y := c.value(0, d.fact), c.value(1, d.fact)
	return x < leastFloat || x == y || distance(x, y) > lastBits
}

func (d difference) firm() bool { return d.through.IsExact() }

// vary repeats both runs with other settings, and blames the cause for each
// difference that is not far greater than the change that this makes.
func (j *judge) vary(c *comparison, cause sem.Approximation, s interp.Options) {
	const margin = 64
	if !slices.ContainsFunc(c.found, difference.firm) {
		return
	}
	s.Fuel = j.laterFuel(c.runs[0])
	varied := newComparison(j.run(0, c.runs[0].Input, s), j.run(1, c.runs[0].Input, s))
	for i, d := range c.found {
		gap := distance(c.value(0, d.fact), c.value(1, d.fact))
		for side := range c.runs {
			change := distance(c.value(side, d.fact), varied.value(side, d.fact))
			numeric := d.kind == wordFact || d.kind == returnFact || d.kind == argumentFact
			if s.Backwards && side == 1 { // a race that only the later program has is its fault
				continue
			}
			if d.firm() && change != 0 && (s.Backwards || !numeric || gap/margin <= change) {
				c.found[i].through = cause
			}
		}
	}
}

func distance(x, y uint64) uint64 { return max(x, y) - min(x, y) }
