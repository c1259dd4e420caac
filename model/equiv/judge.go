package equiv

import (
	"context"
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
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

	// Spoilt says that the input holds poison or undef, and Concrete that the later
	// result is neither, nor undefined behaviour, so that a machine would show it.
	Spoilt, Concrete bool

	ends bool
}

// OnlyEndDiffers reports whether what differs is how the runs end.
func (w *Witness) OnlyEndDiffers() bool { return w.ends }

// strength orders witnesses. Within a verdict, one is better if a device would
// show it: its input is ordinary, and both runs finish, with results that are defined and differ.
func (w *Witness) strength() int {
	if w == nil {
		return 0
	}
	strength := 8 * int(w.Verdict)
	if !w.Spoilt {
		strength += 4
	}
	for _, good := range []bool{w.Runs[1].End != interp.Exhausted, w.What != "", w.Concrete} {
		if good {
			strength++
		}
	}
	return strength
}

// strongest is the strength of a witness that cannot be bettered.
const strongest = 8*int(Differs) + 7

// A judge compares two routines on single inputs.
type judge struct {
	ctx      context.Context
	routines [2]*interp.Routine
	strict   bool // both keep LLVM's rules
	spent    int  // fuel, in all
	rounded  bool // the last runs that were judged differ, but by no more than rounding may
	patient  bool // a later program that is slow gets the fuel to show it endless
}

// The later program is taken never to end once it has run endlessFactor times
// as long as the earlier, and has used endlessFuel or another limit.
const (
	endlessFactor = 100
	endlessFuel   = 20_000_000
)

const (
	// runCost is the fuel that it costs to start a lane.
	runCost = 300
	// searchAudit is for how long the runs of a search are audited. A witness is audited to its end.
	searchAudit = 20_000
)

func (j *judge) run(side int, in *interp.Input, o interp.Options) *interp.Run {
	o.Audit = max(o.Audit, searchAudit)
	o.Partner = j.routines[1-side].Program
	if side == 0 {
		j.alignLanes(in)
	}
	run := j.routines[side].Execute(j.ctx, in, o)
	run.Arithmetic.Scatter = o.Arithmetic.Scatter // so that its options repeat it
	j.spent += run.Ops + runCost*len(run.Lanes) + 30*len(run.Sources)
	return run
}

// pair runs the later program on the input of an earlier run, and compares the two.
func (j *judge) pair(before *interp.Run, o interp.Options, watch map[fact]bool) *comparison {
	before.Partner = j.routines[1].Program
	o.Fuel = j.laterFuel(before)
	o.Audit = before.Audit
	o.FindsClashes = j.strict && len(before.Lanes) == 1
	o.RacingLoadsAreUndef = j.strict && before.LoadRace == ""
	c := &comparison{runs: [2]*interp.Run{before}, strict: j.strict, watch: watch}
	if before.Exchanges > 0 && len(before.Lanes) == 1 && j.strict {
		j.inLockstep(c, o)
	} else {
		c.runs[1] = j.run(1, before.Input, o)
	}
	before.CheckLengths()
	c.finish()
	return c
}

// laterFuel returns the fuel for the later program, given the earlier's run.
func (j *judge) laterFuel(before *interp.Run) int {
	if j.patient {
		return max(endlessFuel, (endlessFactor+1)*before.Ops)
	}
	return 8*before.Ops + 4*j.routines[1].Size + 20_000
}

// isUnfinished reports whether a comparison shows nothing, since the later run was cut short.
func (j *judge) isUnfinished(c *comparison) bool {
	before, after := c.runs[0], c.runs[1]
	endless := j.patient && after.Ops >= endlessFactor*before.Ops
	return !c.diverged && (after.End == interp.Unsupported || after.End == interp.Exhausted && !endless)
}

// judge runs the later program on the input of a finished run. It returns that
// run, and a witness if it differs. If the earlier run turns out to have undefined
// behaviour, the witness says so as what it depends on.
func (j *judge) judge(before *interp.Run) (*interp.Run, *Witness) {
	c := j.pair(before, interp.Options{}, nil)
	if j.isUnfinished(c) {
		return c.runs[1], nil
	}
	later := interp.Options{}
	for _, retry := range []func(*comparison) (*comparison, interp.Options){j.refilled, j.clashing, j.loosened} {
		if len(c.found) == 0 && j.strict && before.Usable() {
			c, later = retry(c)
		}
	}
	if len(c.found) == 0 && before.Usable() {
		c = j.storesFirst(c)
	}
	if len(c.found) > 0 && j.strict && !before.AuditClasses {
		audited := j.run(0, before.Input, interp.Options{Fuel: before.Fuel + before.Ops, Audit: math.MaxInt,
			AuditClasses: true})
		if audited.End != interp.Finished {
			return c.runs[1], nil
		}
		return j.judge(audited)
	}
	if len(c.found) > 0 && before.Usable() && j.someChoiceAgrees(before, later, c.endsOnUndef) {
		return c.runs[1], nil
	}
	return c.runs[1], j.witness(c, later)
}

// someChoiceAgrees reports whether the earlier program could do what the later
// does, or anything at all, if its branches on frozen values went other ways.
// undefined says that the later has undefined behaviour, which one run cannot show.
func (j *judge) someChoiceAgrees(before *interp.Run, later interp.Options, undefined bool) bool {
	for i := len(before.Chosen); i < len(before.Choices); i++ {
		o := before.Options
		o.Chosen = append(slices.Clone(before.Choices[:i]), !before.Choices[i])
		other := j.run(0, before.Input, o)
		agrees := !other.Usable() || !undefined &&
			!slices.ContainsFunc(j.pair(other, later, nil).found, difference.firm)
		if agrees || j.someChoiceAgrees(other, later, undefined) {
			return true
		}
	}
	return false
}

// refilled looks for a difference that only some choice of the later run's undef shows.
// It returns the comparison that has one, and the options of that run, or else c.
func (j *judge) refilled(c *comparison) (*comparison, interp.Options) {
	first := c.runs[1].Unstable
	if !c.sawUndef && first.Why == "" && !c.runs[1].MayFail {
		return c, interp.Options{}
	}
	for filling := range uint64(7) {
		o := interp.Options{Arithmetic: sem.Arithmetic{Filling: sem.FillOnes + filling}}
		again := j.pair(c.runs[0], o, nil)
		if use := again.runs[1].Unstable; use.Why == first.Why && use.Ops == first.Ops && use.Bits != first.Bits {
			again.found = nil
			again.endsOnUndef = true
			again.addEnd("has undefined behaviour: "+use.Why, false)
		}
		if len(again.found) > 0 && !j.isUnfinished(again) {
			for i := range again.found {
				again.found[i].concrete = false
			}
			return again, o
		}
	}
	return c, interp.Options{}
}

// witness returns what a comparison shows, or nil. The later run had some options.
func (j *judge) witness(c *comparison, later interp.Options) *Witness {
	before, after := c.runs[0], c.runs[1]
	j.tolerateRounding(c)
	w := &Witness{Verdict: Reconvergence, Input: before.Input, Runs: c.runs}
	if len(c.found) == 0 {
		w.Regrouping = otherConvergence(before, after, true)
		if w.Regrouping == nil {
			return nil
		}
		return w
	}
	d := c.found[0]
	w.Regrouping = otherConvergence(before, after, false)
	if !before.Usable() {
		d.through = sem.Approximation{Kind: sem.UndefinedBehaviour, Subject: before.Flaw()}
		w.Verdict, w.Regrouping = Suspect, nil
	} else if w.Regrouping == nil || !j.onlyConvergenceDiffers(c) {
		d = j.firmest(c, later)
		w.Verdict, w.Regrouping = Differs, nil
		if !d.firm() {
			w.Verdict = Suspect
		}
	}
	if w.Verdict == Suspect {
		w.Through = d.through
	}
	w.What, w.Values = d.what, d.values
	w.ends = d.kind == endFact
	w.Concrete = d.concrete && after.Guess == ""
	w.Spoilt = before.Input.IsSpoilt()
	return w
}
