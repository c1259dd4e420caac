package interp

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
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
	Verdict Verdict
	Input   *Input
	Runs    [2]*Run   // the earlier program's, then the later's
	What    string    // the result that differs; empty if only the lanes that meet do
	Values  [2]string // of that result
	Through string    // what a suspect difference depends on
	Meeting *Meeting  // for Reconvergence

	concrete bool
}

// strength orders witnesses. Within a verdict, one is better if a device would
// show it: both runs finish, with results that are defined and differ.
func (w *Witness) strength() int {
	if w == nil {
		return 0
	}
	strength := 4 * int(w.Verdict)
	for _, good := range []bool{w.Runs[1].End != Exhausted, w.What != "", w.concrete} {
		if good {
			strength++
		}
	}
	return strength
}

// strongest is the strength of a witness that cannot be bettered.
const strongest = 4*int(Differs) + 3

// A Meeting is a convergent operation at which other lanes meet than before.
type Meeting struct {
	Name   string
	Lane   int // one that comes to it in both programs
	Funcs  [2]*ir.Func
	Blocks [2]ir.BlockID
	Lanes  [2][]int
}

// A judge compares two routines on single inputs.
type judge struct {
	ctx      context.Context
	routines [2]*Routine
	spent    int  // fuel, in all
	patient  bool // a later program that is slow gets the fuel to show it endless
}

// The later program is taken never to end once it has run endlessFactor times
// as long as the earlier, and has used endlessFuel or another limit.
const (
	endlessFactor = 100
	endlessFuel   = 20_000_000
)

func (j *judge) run(side int, in *Input, s settings) *Run {
	const overhead = 300
	run := j.routines[side].run(j.ctx, in, s)
	j.spent += run.Ops + overhead*len(run.lanes) + 30*len(run.sources)
	return run
}

// usable reports whether a later program can be held to what a run did.
func (run *Run) usable() bool { return run.End == Finished && run.Guess == "" }

// laterFuel returns the fuel for the later program, given the earlier's run.
func (j *judge) laterFuel(before *Run) int {
	if j.patient {
		return max(endlessFuel, (endlessFactor+1)*before.Ops)
	}
	return 8*before.Ops + 4*j.routines[1].size + 20_000
}

// judge runs the later program on the input of a usable run. It returns that
// run, and a witness if it differs.
func (j *judge) judge(before *Run) (*Run, *Witness) {
	after := j.run(1, before.input, settings{fuel: j.laterFuel(before)})
	if after.End == Unsupported || after.End == Exhausted && (!j.patient || after.Ops < endlessFactor*before.Ops) {
		return after, nil
	}
	c := compare(before, after)
	w := &Witness{Verdict: Reconvergence, Input: before.input, Runs: c.runs}
	if len(c.found) == 0 {
		if w.Meeting = otherMeeting(before, after, true); w.Meeting == nil {
			return after, nil
		}
		return after, w
	}
	d := c.found[0]
	if w.Meeting = otherMeeting(before, after, false); w.Meeting == nil || !j.onlyMeetingsDiffer(c) {
		d = j.firmest(c)
		if w.Verdict, w.Meeting, w.Through = Differs, nil, d.through; d.through != "" {
			w.Verdict = Suspect
		}
	}
	w.What, w.Values = c.describe(d.fact)
	w.concrete = d.concrete && after.Guess == ""
	return after, w
}

// onlyMeetingsDiffer reports whether the later program gives the earlier's
// results once each lane is told that it met the same lanes.
func (j *judge) onlyMeetingsDiffer(c *comparison) bool {
	told := j.run(1, c.runs[0].input, settings{fuel: c.runs[1].fuel, script: c.runs[0]})
	return !told.strayed && len(compare(c.runs[0], told).found) == 0
}

// otherMeeting finds a convergent operation that a lane comes to with the same
// operands in both runs, but with other lanes. Unless strict is set, the later
// run may leave out some operations.
func otherMeeting(before, after *Run, strict bool) *Meeting {
	for lane := range min(len(before.lanes), len(after.lanes)) {
		old, met := before.lanes[lane].met, after.lanes[lane].met
		if strict && !slices.EqualFunc(old, met, func(x, y encounter) bool { return x.key == y.key }) {
			continue
		}
		for _, y := range met {
			i := slices.IndexFunc(old, func(x encounter) bool { return x.key == y.key })
			if i < 0 {
				break
			}
			if x := old[i]; x.mask() != y.mask() {
				return &Meeting{
					x.name, lane, [2]*ir.Func{x.fn.source, y.fn.source}, [2]ir.BlockID{x.where.block, y.where.block},
					[2][]int{lanesOf(x.mask(), lane), lanesOf(y.mask(), lane)},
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
		lanes = append(lanes, member-member%SubgroupSize+bits.TrailingZeros64(mask))
	}
	return lanes
}

// firmest returns a difference that depends on nothing doubtful, if there is
// one. It runs both programs again in other ways that are just as right: what
// changes by much with the rounding or the order of lanes proves nothing.
func (j *judge) firmest(c *comparison) difference {
	before, after := c.runs[0], c.runs[1]
	if len(before.lanes) > 1 && (before.turns != after.turns || before.routine.waits) {
		j.vary(c, "the order in which lanes run", settings{backwards: true})
	}
	if before.arithmetic.used || after.arithmetic.used {
		for _, a := range []arithmetic{{nudge: 1}, {nudge: -1}, {nudge: 2, scatter: 1}, {nudge: 8, scatter: 2}, {nudge: 8, scatter: 3}, {nudge: 32, scatter: 4}} {
			j.vary(c, rounding, settings{arithmetic: a})
		}
	}
	d := c.found[max(0, slices.IndexFunc(c.found, difference.firm))]
	if !d.firm() && before.arithmetic.used && !slices.ContainsFunc(c.found, c.farApart) {
		d.through = rounding
	}
	return d
}

const rounding = "float rounding"

// farApart reports whether the values of a difference are anything but floats
// that agree in all but their last bits.
func (c *comparison) farApart(d difference) bool {
	const leastFloat, lastBits = 1 << 23, 1 << 8
	x, y := c.value(0, d.fact), c.value(1, d.fact)
	return x < leastFloat || x == y || distance(x, y) > lastBits
}

func (d difference) firm() bool { return d.through == "" }

// vary repeats both runs with other settings, and blames name for each
// difference that is not far greater than the change that this makes.
func (j *judge) vary(c *comparison, name string, s settings) {
	const margin = 64
	if !slices.ContainsFunc(c.found, difference.firm) {
		return
	}
	s.fuel = j.laterFuel(c.runs[0])
	varied := newComparison(j.run(0, c.runs[0].input, s), j.run(1, c.runs[0].input, s))
	for i, d := range c.found {
		gap := distance(c.value(0, d.fact), c.value(1, d.fact))
		for side := range c.runs {
			change := distance(c.value(side, d.fact), varied.value(side, d.fact))
			numeric := d.kind == wordFact || d.kind == returnFact || d.kind == argumentFact
			if s.backwards && side == 1 { // a race that only the later program has is its fault
				continue
			}
			if d.firm() && change != 0 && (s.backwards || !numeric || gap/margin <= change) {
				c.found[i].through = name
			}
		}
	}
}

func distance(x, y uint64) uint64 { return max(x, y) - min(x, y) }

// LaneList writes rising lanes in short, as 0-3, 6.
func LaneList(lanes []int) string {
	var parts []string
	for i := 0; i < len(lanes); {
		end := i
		for end+1 < len(lanes) && lanes[end+1] == lanes[end]+1 {
			end++
		}
		if end-i < 2 {
			parts, i = append(parts, fmt.Sprint(lanes[i])), i+1
		} else {
			parts, i = append(parts, fmt.Sprintf("%d-%d", lanes[i], lanes[end])), end+1
		}
	}
	return strings.Join(parts, ", ")
}
