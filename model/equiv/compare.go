package equiv

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// A fact is one thing that can be observed of a run.
type fact struct {
	kind       factKind
	lane       int
	region     string
	index, sub int64
	event      int // before which it is observed, from 1; 0 for the end of the run
}

type factKind uint8

const (
	endFact           factKind = iota
	returnFact                 // the cell index
	wordFact                   // the word index of a region
	printedFact                // the whole text
	eventFact                  // the name of the event index
	argumentFact               // its cell sub
	reportFact                 // the report that region names
	volatileFact               // the volatile access index
	freedFact                  // whether the region has been freed
	interpolationFact          // of the region
	modesFact                  // of the entry
	inertFact                  // the calls without effects
)

func (k factKind) isNumeric() bool { return k == wordFact || k == returnFact || k == argumentFact }

// A difference is a fact that the later of two runs gets wrong.
type difference struct {
	fact
	bits     [2]uint64  // that each side has for it, or a hash of its text
	scalar   sem.Scalar // as which a word is shown
	what     string
	values   [2]string
	concrete bool              // the later value is neither undefined nor poison
	through  sem.Approximation // on which it depends

	laterThrough sem.Approximation // on which the later run depends
}

func (d difference) firm() bool { return d.through.IsExact() }

// A comparison finds the differences between two runs on one input.
type comparison struct {
	runs   [2]*interp.Run
	strict bool          // both keep LLVM's rules
	watch  map[fact]bool // if not nil, the only facts that count
	found  []difference

	event    int  // the outside call that is being compared, from 1
	diverged bool // the runs made different outside calls, so nothing after that compares
	sawUndef bool // the later run computed a result from undef or a frozen value, where the earlier did not
	pairings map[uint32]*pairing
	inverse  map[uint32]*pairing // the latest for each object of the later run
	// The later run has undefined behaviour, since a value that it needs depends on undef.
	endsOnUndef bool
	paired      []*pairing // in order
	unread      []*pairing // whose contents have yet to be compared
	constants   map[pairing]bool
}

// enough is how many differences are worth looking at.
const enough = 64

func (c *comparison) isFull() bool { return len(c.found) >= 2*enough }

// add notes a difference between two values.
func (c *comparison) add(f fact, cells [2]sem.Cell, what string, values [2]string) {
	f.event = c.event
	d := difference{
		fact: f, bits: [2]uint64{cells[0].Bits, cells[1].Bits}, what: what, values: values,
		concrete: cells[1].IsDefined(),
	}
	for side, cell := range cells {
		run := c.runs[side]
		approx := max(cell.Approx, run.Approx)
		if interp.IsUnnamed(cell) && cell.Approx == sem.AddressApprox && f.kind.isNumeric() && c.strict {
			approx = run.Approx // addresses are compared by what they point to
		}
		if cell.Approx == sem.MagnitudeApprox && f.kind == returnFact { // it is the sign that differs
			approx = run.Approx
		}
		if side == 1 && (c.strict || !d.concrete) && approx <= sem.NonFiniteApprox { // whatever the later program may do counts
			approx = 0
		}
		d.laterThrough = run.Program.Approximation(approx)
		if d.firm() {
			d.through = d.laterThrough
		}
	}
	if len(c.runs[0].Lanes) > 1 && f.kind != wordFact && f.kind != endFact {
		d.what += fmt.Sprint(" in lane ", f.lane)
	}
	isTelling := d.firm() && (d.farApart() || !c.runs[0].Program.Traits.LooseFloats)
	if c.watch[f] || c.watch == nil && (len(c.found) < enough || isTelling && !c.isFull()) {
		c.found = append(c.found, d)
	}
}

// addText notes a difference between two texts, which have these taints.
func (c *comparison) addText(f fact, taints [2]sem.Taint, what string, values [2]string) {
	var cells [2]sem.Cell
	for side, text := range values {
		cells[side] = sem.Cell{Bits: sem.HashText(text), Taint: taints[side]}
	}
	c.add(f, cells, what, values)
}

// addEnd notes that the later run ends otherwise, as a predicate says.
func (c *comparison) addEnd(later string, concrete bool) {
	var taints [2]sem.Taint
	if !concrete {
		taints[1].Flags = sem.Poison
	}
	c.addText(fact{kind: endFact}, taints, "how the run ends", [2]string{c.runs[0].EndText(), later})
}

// refines reports whether the later run may have y where the earlier has x, which is no address.
func (c *comparison) refines(x, y sem.Cell) bool {
	if !c.strict || c.runs[1].ReadPoison && y.IsPoison() { // real passes put a loaded value in place of undef
		return x.RefinedBy(y)
	}
	if isOfAnotherObject(x, y) {
		return false
	}
	if x.Bits != y.Bits && y.IsDefined() && c.isMerged(sem.ObjectOf(x.Bits), sem.ObjectOf(y.Bits)) {
		return true
	}
	if y.Undef&^x.Undef != 0 && x.Flags&(sem.Poison|sem.MaybePoison) == 0 {
		c.sawUndef = true
	}
	return x.StrictlyRefinedBy(y)
}

// isOfAnotherObject reports whether y has the address that x has, but cannot reach the object that x can.
func isOfAnotherObject(x, y sem.Cell) bool {
	if x.Bits != y.Bits || !x.IsDefined() || x.Approx != 0 {
		return false
	}
	if x.Tag.IsAstray() { // a caller may take it back to its object
		return !y.Tag.IsAstray() && y.Tag != sem.AnyTag && y.Approx == 0
	}
	return y.Tag.IsAstray()
}

func (c *comparison) isMerged(earlier, later uint32) bool {
	return c.runs[1].Program.HasMerged(c.runs[0].Program.ByID[earlier], later)
}

// finish compares all that the runs leave behind.
func (c *comparison) finish() {
	before, after := c.runs[0], c.runs[1]
	c.event = 0
	switch {
	case c.diverged:
		return
	case after.End != interp.Finished:
		c.addEnd(after.EndText(), false)
		c.loadRace()
		return
	}
	c.hazards()
	c.interpolations()
	c.modes()
	defer c.loadRace()
	lanes := min(len(before.Lanes), len(after.Lanes))
	sameEnding := !c.strict || before.Lanes[0].Ending == after.Lanes[0].Ending
	if sameEnding && (!c.strict || before.Lanes[0].Ending != interp.Exits || lanes > 1) {
		for i := range lanes {
			c.returns(i)
		}
		c.reports()
		c.finalMemory()
	}
	for i := range lanes {
		c.printed(i)
		c.events(i)
		c.volatiles(i)
	}
	if !sameEnding {
		c.addEnd(after.EndText(), true)
	}
	c.inertCalls()
	if i := slices.IndexFunc(after.Breaches, c.accuses); i >= 0 && c.strict && len(before.Breaches) == 0 {
		c.addEnd("has undefined behaviour: "+after.Breaches[i].Why, false)
	}
}

// accuses reports whether a promise that the later run breaks is the compiler's fault.
//
// A compiler may add a load that nothing uses, or replace a pointer by an equal
// one, without regard to what a parameter has promised. So only a new promise counts.
func (c *comparison) accuses(b interp.Breach) bool {
	if b.Func == nil || b.Fault == sem.ForbiddenWrite || b.Promise == sem.NotReturned {
		return true
	}
	old := c.runs[0].Program.Lowered(b.Func.Source.Name)
	if old == nil || len(old.Params) != len(b.Func.Params) {
		return false
	}
	if b.Fault == sem.NotInitialized {
		return !slices.Equal(old.Contract.Param(b.Param).Initializes, b.Func.Contract.Param(b.Param).Initializes)
	}
	return !old.Contract.Param(b.Param).Promise.Has(b.Promise) && b.Func.Contract.Param(b.Param).Promise.Has(b.Promise)
}

func (c *comparison) returns(lane int) {
	before, after := &c.runs[0].Lanes[lane], &c.runs[1].Lanes[lane]
	what := "the value returned"
	if before.Ending == interp.Throws {
		what = "the exception"
	}
	for i := range min(len(before.Result), len(after.Result)) { // a lane that halts has an event instead
		x, y := before.Result[i], after.Result[i]
		if !c.scalar(x, y, what, true) {
			values := [2]string{
				c.runs[0].Program.ValueText(before.ResultType, before.Result),
				c.runs[1].Program.ValueText(after.ResultType, after.Result),
			}
			if isOfAnotherObject(x, y) {
				values[1] += ", but derived from a pointer to another object"
			}
			c.add(fact{kind: returnFact, lane: lane, index: int64(i)}, [2]sem.Cell{x, y}, what, values)
		}
	}
}

func (c *comparison) printed(lane int) {
	before, after := &c.runs[0].Lanes[lane], &c.runs[1].Lanes[lane]
	if mayPrint(before, after.Text) {
		return
	}
	what := "the text printed"
	if c.event > 0 {
		what += fmt.Sprint(" before event ", c.event)
	}
	taints := [2]sem.Taint{
		before.TextTaint.Join(removable(before.Events...)), after.TextTaint.Join(removable(after.Events...)),
	}
	values := [2]string{firstOtherLine(before.Text, after.Text), firstOtherLine(after.Text, before.Text)}
	c.addText(fact{kind: printedFact, lane: lane}, taints, what, values)
}

// mayPrint reports whether text is what the lane printed, with anything at all in the holes.
func mayPrint(o *interp.Observations, text []byte) bool {
	from := 0
	for i, hole := range o.Holes {
		at := bytes.Index(text, o.Text[from:hole[0]])
		if at < 0 || at > 0 && i == 0 {
			return false
		}
		text = text[at+hole[0]-from:]
		from = hole[1]
	}
	return bytes.HasSuffix(text, o.Text[from:]) && (o.Holes != nil || len(text) == len(o.Text))
}

// eventTexts returns two events as calls.
func (c *comparison) eventTexts(events [2]interp.Event) (texts [2]string) {
	for side, e := range events {
		texts[side] = "nothing"
		if e.Name != "" {
			texts[side] = c.runs[side].Program.EventText(e)
		}
	}
	return texts
}

// sameEvent reports whether two events are of one kind, and notes it if they are not.
func (c *comparison) sameEvent(lane, index int, x, y interp.Event) bool {
	if x.Name == y.Name && len(x.Args) == len(y.Args) {
		return true
	}
	f := fact{kind: eventFact, lane: lane, index: int64(index)}
	c.addText(f, [2]sem.Taint{removable(x), removable(y)}, fmt.Sprint("event ", index+1),
		c.eventTexts([2]interp.Event{x, y}))
	return false
}

func (c *comparison) addArgument(lane, index, cell int, x, y interp.Event) {
	cells := [2]sem.Cell{x.Args[cell], y.Args[cell]}
	cells[0].Taint = cells[0].Join(removable(x))
	f := fact{kind: argumentFact, lane: lane, index: int64(index), sub: int64(cell)}
	c.add(f, cells, fmt.Sprint("event ", index+1), c.eventTexts([2]interp.Event{x, y}))
}

func (c *comparison) events(lane int) {
	before, after := c.runs[0].Lanes[lane].Events, c.runs[1].Lanes[lane].Events
	for i := range max(len(before), len(after)) {
		x, y := eventAt(before, i), eventAt(after, i)
		if !c.sameEvent(lane, i, x, y) {
			return
		}
		if x.Outside && y.Outside && len(c.runs[0].Lanes) == 1 { // it was compared as it happened
			continue
		}
		for j := range x.Args {
			if !c.refines(x.Args[j], y.Args[j]) {
				c.addArgument(lane, i, j, x, y)
			}
		}
		if !slices.EqualFunc(x.Pointees, y.Pointees, refinedPrefix) {
			f := fact{kind: eventFact, lane: lane, index: int64(i)}
			what := fmt.Sprint("the memory passed to event ", i+1)
			c.addText(f, [2]sem.Taint{{Approx: x.Approx}, {Approx: y.Approx}}, what,
				c.eventTexts([2]interp.Event{x, y}))
		}
	}
}

func refinedPrefix(before, after []sem.Cell) bool {
	n := min(len(before), len(after))
	return slices.EqualFunc(before[:n], after[:n], sem.Cell.RefinedBy)
}

func eventAt(events []interp.Event, i int) interp.Event {
	if i < len(events) {
		return events[i]
	}
	return interp.Event{}
}

// removable returns the taint of the first event that a compiler may replace, if any.
func removable(events ...interp.Event) sem.Taint {
	for _, e := range events {
		if e.Removable {
			return sem.Taint{Approx: e.Approx}
		}
	}
	return sem.Taint{}
}

func (c *comparison) volatiles(lane int) {
	before, after := &c.runs[0].Lanes[lane].Volatiles, &c.runs[1].Lanes[lane].Volatiles
	if before.Moves && !after.Bulk && after.Count == 0 {
		values := [2]string{"a copy or a fill", "nothing"}
		c.addText(fact{kind: volatileFact, lane: lane, index: -1}, [2]sem.Taint{}, "what is volatile", values)
	}
	if before.Bulk || after.Bulk || !c.strict {
		return
	}
	for i := range max(len(before.First), len(after.First)) {
		x, y := eventAt(before.First, i), eventAt(after.First, i)
		if x.Name != y.Name || !slices.EqualFunc(x.Args, y.Args, c.refines) {
			taints := [2]sem.Taint{{Approx: sem.Summary(x.Args).Approx}, {Approx: sem.Summary(y.Args).Approx}}
			c.addText(fact{kind: volatileFact, lane: lane, index: int64(i)}, taints,
				fmt.Sprint("volatile access ", i+1), c.eventTexts([2]interp.Event{x, y}))
			return
		}
	}
	if before.Hash != after.Hash {
		values := [2]string{fmt.Sprint(before.Count, " accesses"), fmt.Sprint(after.Count, " accesses")}
		if before.Count == after.Count {
			values[1] = "as many, but others or in another order"
		}
		c.addText(fact{kind: volatileFact, lane: lane, index: -1}, [2]sem.Taint{}, "what is volatile", values)
	}
}

// inertCalls looks for a call without effects that only the later run makes. It
// could have undefined behaviour, for all that the compiler knows.
func (c *comparison) inertCalls() {
	before, after := c.runs[0].InertCalls, c.runs[1].InertCalls
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if _, made := before[key]; !made {
			taints := [2]sem.Taint{{}, {Flags: sem.Poison, Approx: sem.Summary(after[key].Args).Approx}}
			c.addText(fact{kind: inertFact}, taints, "a call that may not be speculated",
				c.eventTexts([2]interp.Event{{}, after[key]}))
			return
		}
	}
}

func (c *comparison) reports() {
	var names []string
	pairs := map[string][2]*host.Report{}
	for side, run := range c.runs {
		reports := run.AllReports()
		for i := range reports {
			r := &reports[i]
			pair, seen := pairs[r.Name()]
			if !seen {
				names = append(names, r.Name())
			}
			pair[side] = r
			pairs[r.Name()] = pair
		}
	}
	for _, name := range names {
		texts, taints := [2]string{host.Absent, host.Absent}, [2]sem.Taint{}
		for side, r := range pairs[name] {
			if r != nil {
				texts[side], taints[side] = r.Text, r.Taint
			}
		}
		if texts[0] != texts[1] {
			c.addText(fact{kind: reportFact, region: name}, taints, name,
				[2]string{excerpt(texts[0], texts[1]), excerpt(texts[1], texts[0])})
		}
	}
}
