package equiv

import (
	"bytes"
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
}

type factKind uint8

const (
	endFact      factKind = iota
	returnFact            // the cell index
	wordFact              // the word index of a region
	printedFact           // the whole text
	eventFact             // the name of the event index
	argumentFact          // its cell sub
	reportFact            // the report that region names
)

// A difference is a fact that the later of two runs gets wrong.
type difference struct {
	fact
	concrete bool              // the later value is neither undefined nor poison
	through  sem.Approximation // on which it depends
}

// A comparison finds the differences between two runs on one input.
type comparison struct {
	runs    [2]*interp.Run
	objects [2]map[string]*interp.Object
	found   []difference
}

// enough is how many differences are worth looking at.
const enough = 64

func newComparison(before, after *interp.Run) *comparison {
	return &comparison{runs: [2]*interp.Run{before, after}, objects: [2]map[string]*interp.Object{before.ObservedByName(), after.ObservedByName()}}
}

func compare(before, after *interp.Run) *comparison {
	c := newComparison(before, after)
	if after.End != interp.Finished {
		c.add(fact{kind: endFact}, sem.Taint{}, sem.Taint{Poison: true})
		return c
	}
	for i := range min(len(before.Lanes), len(after.Lanes)) {
		c.returns(i)
	}
	c.reports()
	names := slices.AppendSeq(slices.Collect(maps.Keys(c.objects[0])), maps.Keys(c.objects[1]))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		c.region(name)
	}
	for i := range min(len(before.Lanes), len(after.Lanes)) {
		c.effects(i)
	}
	return c
}

// add notes a difference between values that have these taints.
func (c *comparison) add(f fact, before, after sem.Taint) {
	d := difference{fact: f, concrete: !after.Poison}
	for side, t := range [2]sem.Taint{before, after} {
		if run := c.runs[side]; d.firm() {
			d.through = run.Program.Approximation(max(t.Approx, run.Approx))
		}
	}
	if len(c.found) < enough || d.firm() && len(c.found) < 2*enough {
		c.found = append(c.found, d)
	}
}

func (c *comparison) cells(f fact, before, after sem.Cell) {
	if !before.RefinedBy(after) {
		c.add(f, before.Taint, taintOf(after))
	}
}

// taintOf returns the taint of a cell, as poison if any of its bits is undefined.
func taintOf(c sem.Cell) sem.Taint {
	c.Poison = !c.IsDefined()
	return c.Taint
}

func (c *comparison) returns(lane int) {
	before, after := c.runs[0].Lanes[lane].Result, c.runs[1].Lanes[lane].Result
	for i := range min(len(before), len(after)) { // a lane that halts has an event instead
		c.cells(fact{kind: returnFact, lane: lane, index: int64(i)}, before[i], after[i])
	}
}

// object returns one side's version of a region, which it may not have touched.
func (c *comparison) object(side int, name string) *interp.Object {
	if c.objects[side][name] == nil {
		v := c.objects[1-side][name].Global
		if own := c.runs[side].Program.Globals[v.Name]; own != nil {
			v = own
		}
		c.objects[side][name] = c.runs[side].Program.Instance(v, name)
	}
	return c.objects[side][name]
}

func (c *comparison) region(name string) {
	before, after := c.object(0, name), c.object(1, name)
	if !before.Global.Observed || !after.Global.Observed {
		return
	}
	indices := append(before.Words(true), after.Words(true)...)
	slices.Sort(indices)
	for _, index := range slices.Compact(indices) {
		x, y := c.runs[0].Read(before, 4*index, sem.I32), c.runs[1].Read(after, 4*index, sem.I32)
		if x.Bits == y.Bits && !y.Poison {
			continue
		}
		for at := 4 * index; at < 4*index+4; at++ {
			x, y = c.runs[0].Read(before, at, sem.I8), c.runs[1].Read(after, at, sem.I8)
			if !x.RefinedBy(y) {
				c.add(fact{kind: wordFact, region: name, index: index}, c.taintIn(0, before, x), c.taintIn(1, after, y))
				break
			}
		}
	}
}

// taintIn returns the taint of a cell of an object, whose variable may be
// borrowed from the other side.
func (c *comparison) taintIn(side int, o *interp.Object, x sem.Cell) sem.Taint {
	p, g := c.runs[side].Program, o.Global
	taint := taintOf(x)
	if !g.Approximation.IsExact() {
		taint.Approx = p.ApproxID(g.Approximation)
	} else if p.Globals[g.Name] != g && g.ID >= sem.FirstVariable && x.Approx > sem.AddressApprox {
		taint.Approx = 0
	}
	return taint
}

func (c *comparison) effects(lane int) {
	before, after := &c.runs[0].Lanes[lane], &c.runs[1].Lanes[lane]
	if !mayPrint(before, after.Text) {
		c.add(fact{kind: printedFact, lane: lane}, before.TextTaint.Join(removable(before.Events...)), after.TextTaint.Join(removable(after.Events...)))
	}
	for i := range max(len(before.Events), len(after.Events)) {
		f := fact{kind: eventFact, lane: lane, index: int64(i)}
		x, y := eventAt(before.Events, i), eventAt(after.Events, i)
		if x.Name != y.Name || len(x.Args) != len(y.Args) {
			c.add(f, removable(x), removable(y))
			return
		}
		f.kind = argumentFact
		for j := range x.Args {
			f.sub = int64(j)
			if !x.Args[j].RefinedBy(y.Args[j]) {
				c.add(f, x.Args[j].Join(removable(x)), y.Args[j].Taint)
			}
		}
		if !slices.EqualFunc(x.Pointees, y.Pointees, refinedPrefix) {
			f.kind = eventFact
			c.add(f, sem.Taint{Approx: x.Approx}, sem.Taint{Approx: y.Approx})
		}
	}
}

// mayPrint reports whether text is what the lane printed, with anything at all in the holes.
func mayPrint(c *interp.Observations, text []byte) bool {
	from := 0
	for i, hole := range c.Holes {
		at := bytes.Index(text, c.Text[from:hole[0]])
		if at < 0 || at > 0 && i == 0 {
			return false
		}
		text, from = text[at+hole[0]-from:], hole[1]
	}
	return bytes.HasSuffix(text, c.Text[from:]) && (c.Holes != nil || len(text) == len(c.Text))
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

// value returns a fact of one side as a number.
func (c *comparison) value(side int, f fact) uint64 {
	run := c.runs[side]
	if run.End != interp.Finished || f.kind == endFact {
		return sem.HashText(run.End.String())
	}
	l := &run.Lanes[f.lane]
	switch e := eventAt(l.Events, int(f.index)); {
	case f.kind == returnFact && int(f.index) < len(l.Result):
		return l.Result[f.index].Bits
	case f.kind == wordFact && (c.objects[0][f.region] != nil || c.objects[1][f.region] != nil):
		return run.Read(c.object(side, f.region), 4*f.index, sem.I32).Bits
	case f.kind == reportFact:
		return sem.HashText(reported(run, f.region))
	case f.kind == printedFact:
		return sem.HashText(string(l.Text))
	case f.kind == argumentFact && int(f.sub) < len(e.Args):
		return e.Args[f.sub].Bits
	default:
		return sem.HashText(e.Name)
	}
}

// reported returns the text of a run's report of some name.
func reported(run *interp.Run, name string) string {
	if i := slices.IndexFunc(run.Reports, func(r host.Report) bool { return r.Name() == name }); i >= 0 {
		return run.Reports[i].Text
	}
	return "absent"
}

func (c *comparison) reports() {
	var names []string
	pairs := map[string][2]host.Report{}
	for side, run := range c.runs {
		for _, r := range run.Reports {
			pair, seen := pairs[r.Name()]
			if !seen {
				names = append(names, r.Name())
			}
			pair[side] = r
			pairs[r.Name()] = pair
		}
	}
	for _, name := range names {
		if pair := pairs[name]; pair[0].Kind != pair[1].Kind || pair[0].Text != pair[1].Text {
			c.add(fact{kind: reportFact, region: name}, pair[0].Taint, pair[1].Taint)
		}
	}
}
