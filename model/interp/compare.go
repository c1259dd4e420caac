package interp

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// EndOfRun is what differs in a Witness when only the earlier program finishes.
const EndOfRun = "how the run ends"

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
	concrete bool   // the later value is neither undefined nor poison
	through  string // the uninterpreted thing that it depends on, if any
}

// A comparison finds the differences between two runs on one input.
type comparison struct {
	runs    [2]*Run
	objects [2]map[string]*object
	found   []difference
}

// enough is how many differences are worth looking at.
const enough = 64

func newComparison(before, after *Run) *comparison {
	return &comparison{runs: [2]*Run{before, after}, objects: [2]map[string]*object{before.observedByName(), after.observedByName()}}
}

func compare(before, after *Run) *comparison {
	c := newComparison(before, after)
	if after.End != Finished {
		c.add(fact{kind: endFact}, 0, poison)
		return c
	}
	for i := range min(len(before.lanes), len(after.lanes)) {
		c.returns(i)
	}
	c.reports()
	names := slices.AppendSeq(slices.Collect(maps.Keys(c.objects[0])), maps.Keys(c.objects[1]))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		c.region(name)
	}
	for i := range min(len(before.lanes), len(after.lanes)) {
		c.effects(i)
	}
	return c
}

// add notes a difference between values that have these marks.
func (c *comparison) add(f fact, before, after mark) {
	d := difference{fact: f, concrete: after < poison}
	for side, m := range [2]mark{before, after} {
		if run := c.runs[side]; d.through == "" {
			d.through = run.program.doubted(max(m.doubt(), run.doubt))
		}
	}
	if len(c.found) < enough || d.through == "" && len(c.found) < 2*enough {
		c.found = append(c.found, d)
	}
}

func (c *comparison) cells(f fact, before, after cell) {
	if !before.refinedBy(after) {
		c.add(f, before.mark, after.asMark())
	}
}

// asMark returns the mark of a cell, as poison if any of its bits is undefined.
func (c cell) asMark() mark {
	if c.undef != 0 {
		return c.mark | poison
	}
	return c.mark
}

func (c *comparison) returns(lane int) {
	before, after := c.runs[0].lanes[lane].returned, c.runs[1].lanes[lane].returned
	for i := range min(len(before), len(after)) { // a lane that halts has an event instead
		c.cells(fact{kind: returnFact, lane: lane, index: int64(i)}, before[i], after[i])
	}
}

// object returns one side's version of a region, which it may not have touched.
func (c *comparison) object(side int, name string) *object {
	if c.objects[side][name] == nil {
		v := c.objects[1-side][name].v
		if own := c.runs[side].program.variables[v.Name]; own != nil {
			v = own
		}
		c.objects[side][name] = v.instance(name)
	}
	return c.objects[side][name]
}

func (c *comparison) region(name string) {
	before, after := c.object(0, name), c.object(1, name)
	if !before.v.Observed || !after.v.Observed {
		return
	}
	indices := append(before.words(true), after.words(true)...)
	slices.Sort(indices)
	for _, index := range slices.Compact(indices) {
		x, y := c.runs[0].read(before, 4*index, I32), c.runs[1].read(after, 4*index, I32)
		if x.bits == y.bits && !y.poisoned() {
			continue
		}
		for at := 4 * index; at < 4*index+4; at++ {
			x, y = c.runs[0].read(before, at, byteScalar), c.runs[1].read(after, at, byteScalar)
			if !x.refinedBy(y) {
				c.add(fact{kind: wordFact, region: name, index: index}, c.markOf(0, x, before), c.markOf(1, y, after)|y.asMark()&poison)
				break
			}
		}
	}
}

// markOf returns the mark of a cell of an object whose variable may be borrowed
// from the other side.
func (c *comparison) markOf(side int, x cell, o *object) mark {
	if o.v.Doubt != "" {
		return c.runs[side].program.doubt(o.v.Doubt)
	} else if own := c.runs[side].program.variables[o.v.Name]; own != o.v && o.v.id >= firstVariable && x.mark.doubt() > addressDoubt {
		return 0
	}
	return x.mark
}

func (c *comparison) effects(lane int) {
	before, after := &c.runs[0].lanes[lane], &c.runs[1].lanes[lane]
	if !before.mayPrint(after.printed) {
		c.add(fact{kind: printedFact, lane: lane}, max(before.printedFrom, removable(before.events)), max(after.printedFrom, removable(after.events)))
	}
	for i := range max(len(before.events), len(after.events)) {
		f := fact{kind: eventFact, lane: lane, index: int64(i)}
		x, y := eventAt(before.events, i), eventAt(after.events, i)
		if x.name != y.name || len(x.args) != len(y.args) {
			c.add(f, removable([]event{x}), removable([]event{y}))
			return
		}
		f.kind = argumentFact
		for j := range x.args {
			f.sub = int64(j)
			if !x.args[j].refinedBy(y.args[j]) {
				c.add(f, max(x.args[j].mark, removable([]event{x})), y.args[j].mark)
			}
		}
		if !slices.EqualFunc(x.pointees, y.pointees, refinedPrefix) {
			f.kind = eventFact
			c.add(f, x.doubt, y.doubt)
		}
	}
}

// mayPrint reports whether text is what the lane printed, with anything at all in the holes.
func (c *conduct) mayPrint(text []byte) bool {
	from := 0
	for i, hole := range c.holes {
		at := bytes.Index(text, c.printed[from:hole[0]])
		if at < 0 || at > 0 && i == 0 {
			return false
		}
		text, from = text[at+hole[0]-from:], hole[1]
	}
	return bytes.HasSuffix(text, c.printed[from:]) && (c.holes != nil || len(text) == len(c.printed))
}

func refinedPrefix(before, after []cell) bool {
	n := min(len(before), len(after))
	return slices.EqualFunc(before[:n], after[:n], cell.refinedBy)
}

func eventAt(events []event, i int) event {
	if i < len(events) {
		return events[i]
	}
	return event{}
}

// removable returns the doubt of an event that a compiler may replace, or 0.
func removable(events []event) mark {
	for _, e := range events {
		if e.removable {
			return e.doubt
		}
	}
	return 0
}

// value returns a fact of one side as a number.
func (c *comparison) value(side int, f fact) uint64 {
	run := c.runs[side]
	if run.End != Finished || f.kind == endFact {
		return hashText(run.End.String())
	}
	l := &run.lanes[f.lane]
	switch e := eventAt(l.events, int(f.index)); {
	case f.kind == returnFact && int(f.index) < len(l.returned):
		return l.returned[f.index].bits
	case f.kind == wordFact && (c.objects[0][f.region] != nil || c.objects[1][f.region] != nil):
		return run.read(c.object(side, f.region), 4*f.index, I32).bits
	case f.kind == reportFact:
		return hashText(run.report(f.region).Text)
	case f.kind == printedFact:
		return hashText(string(l.printed))
	case f.kind == argumentFact && int(f.sub) < len(e.args):
		return e.args[f.sub].bits
	default:
		return hashText(e.name)
	}
}

// describe says what a fact is, and what each side has for it.
func (c *comparison) describe(f fact) (what string, values [2]string) {
	for side, run := range c.runs {
		switch l := &run.lanes[f.lane]; f.kind {
		case endFact:
			what, values[side] = EndOfRun, run.endText()
		case returnFact:
			what, values[side] = "the value returned", run.program.valueText(l.returnType, l.returned)
		case wordFact:
			o, s := c.object(side, f.region), c.runs[0].wordType(c.object(0, f.region), f.index)
			what, values[side] = fmt.Sprintf("word %d of %s", f.index, f.region), run.program.scalarText(s, []cell{run.read(o, 4*f.index, I32)})
		case reportFact:
			what, values[side] = f.region, excerpt(run.report(f.region).Text, c.runs[1-side].report(f.region).Text)
		case printedFact:
			what, values[side] = "the text printed", firstOtherLine(l.printed, c.runs[1-side].lanes[f.lane].printed)
		default:
			if what, values[side] = fmt.Sprint("event ", f.index+1), "nothing"; int(f.index) < len(l.events) {
				values[side] = run.program.eventText(l.events[f.index])
			}
		}
	}
	if f.kind == eventFact && values[0] == values[1] {
		what = "the memory passed to " + what
	}
	if len(c.runs[0].lanes) > 1 && f.kind != wordFact && f.kind != endFact {
		what += fmt.Sprint(" in lane ", f.lane)
	}
	return what, values
}

// firstOtherLine quotes the first line of text that other does not have there.
func firstOtherLine(text, other []byte) string {
	for line := range bytes.Lines(text) {
		rest, same := bytes.CutPrefix(other, line)
		if other = rest; !same || !bytes.HasSuffix(line, []byte("\n")) {
			return fmt.Sprintf("%.200q", strings.TrimSuffix(string(line), "\n"))
		}
	}
	return "nothing more"
}
