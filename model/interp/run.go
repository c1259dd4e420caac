package interp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// End says how a run ended.
type End uint8

// The ends.
const (
	Finished    End = iota
	Undefined       // it has undefined behaviour
	Exhausted       // it used up its fuel, memory or call depth
	Unsupported     // it came to something that cannot be run
)

// String returns the end's name in JSON output.
func (e End) String() string {
	return [...]string{"finished", "undefined", "exhausted", "unsupported"}[e]
}

// A Run is what a routine did on one input.
type Run struct {
	End   End
	Why   string // it ended early, as a clause
	Guess string // the first choice that an undefined value made, as a clause
	Ops   int    // the fuel used

	settings
	ctx     context.Context
	routine *Routine
	program *Program
	input   *Input
	ordered bool // lanes keep count of their iterations

	lanes       []conduct
	reports     []report
	shared      map[uint32]*object
	observed    []*object
	narrowed    []uint32
	allocations uint32
	memory      int
	nextPoll    int

	doubt    mark   // that control depended on
	turns    uint64 // a hash of the meetings
	invented bool   // it used an uninterpreted result
	strayed  bool   // it came to a convergent operation that its script lacks
	recorded int    // how many records its trace has

	sources   []source
	signature uint64 // a hash of the input that it read
	covered   []bool // by edge
	relations []Relation
	probes    []probe
}

// conduct is what one lane did, apart from writing memory.
type conduct struct {
	returnType  Type
	returned    []cell
	events      []event
	printed     []byte
	printedFrom mark
	holes       [][2]int // the ranges of printed that came from undefined values
	met         []encounter
	recalled    int
}

// Returned returns each scalar that the first lane returned, as text.
func (run *Run) Returned() []string {
	if len(run.lanes) == 0 {
		return nil
	}
	return run.program.scalarTexts(run.lanes[0].returnType, run.lanes[0].returned)
}

// Printed returns the text that the lanes printed.
func (run *Run) Printed() string {
	var text []byte
	for _, l := range run.lanes {
		text = append(text, l.printed...)
	}
	return string(text)
}

// Events returns the uninterpreted effects of each lane in turn, as calls.
func (run *Run) Events() (texts []string) {
	for i, l := range run.lanes {
		for _, e := range l.events {
			texts = append(texts, run.laneText(i)+run.program.eventText(e))
		}
	}
	return texts
}

func (run *Run) laneText(lane int) string {
	if len(run.lanes) == 1 {
		return ""
	}
	return fmt.Sprintf("lane %d: ", lane)
}

func (p *Program) eventText(e event) string {
	switch len(e.types) {
	case 0:
		return e.name
	case 1:
		return e.name + "(" + p.valueText(e.types, e.args) + ")"
	}
	return e.name + p.valueText(e.types, e.args)
}

// Guessed names an uninterpreted operation that the results depend on, if any.
func (run *Run) Guessed() string {
	doubt := run.doubt
	for _, l := range run.lanes {
		doubt = max(doubt, summary(l.returned).mark.doubt(), l.printedFrom.doubt())
	}
	for _, r := range run.reports {
		doubt = max(doubt, r.mark.doubt())
	}
	for _, o := range run.observed {
		for _, index := range o.words(true) {
			doubt = max(doubt, run.read(o, 4*index, I32).mark.doubt())
		}
	}
	if doubt <= nanDoubt {
		return ""
	}
	return run.program.doubted(doubt)
}

// A Region is observed memory at the end of a run.
type Region struct {
	Name  string
	Words []Word // those that the input gave or the run wrote, in order
}

// A Word is 32 bits of a region.
type Word struct {
	Index   int64
	Bits    uint32
	Defined bool
	Text    string // as a float, if it was last written as one
}

// Regions returns the observed memory, by name.
func (run *Run) Regions() []Region {
	objects, indices := run.observedByName(), map[string][]int64{}
	for at := range run.input.words {
		if v := run.program.variables[at.region]; objects[at.region] == nil && v != nil && v.Observed {
			objects[at.region] = v.instance(at.region)
		}
		indices[at.region] = append(indices[at.region], at.word)
	}
	var regions []Region
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		o, region := objects[name], Region{Name: name}
		for _, index := range slices.Compact(slices.Sorted(slices.Values(append(indices[name], o.words(true)...)))) {
			c, s := run.read(o, 4*index, I32), run.wordType(o, index)
			region.Words = append(region.Words, Word{index, uint32(c.bits), c.undef == 0 && !c.poisoned(), run.program.scalarText(s, []cell{c})})
		}
		if region.Words != nil && run.routine.arguments[name] == nil {
			regions = append(regions, region)
		}
	}
	return regions
}

func (run *Run) observedByName() map[string]*object {
	objects := make(map[string]*object, len(run.observed))
	for _, o := range run.observed {
		objects[o.name] = o
	}
	return objects
}

// wordType returns how a word is shown.
func (run *Run) wordType(o *object, index int64) Scalar {
	p, at := o.page(4 * index)
	if (p.floats&p.written)>>at&1 != 0 || p.written>>at&1 == 0 && run.input.words[place{o.name, index}].float {
		return Scalar{Float, 32}
	}
	return I32
}

// words returns the indices of the words that were written, or that were touched at all.
func (o *object) words(written bool) (indices []int64) {
	add := func(index int64, p *page) {
		mask := p.present
		if written {
			mask = p.written
		}
		for at := index * pageSize / 4; mask != 0; at, mask = at+1, mask>>4 {
			if mask&15 != 0 {
				indices = append(indices, at)
			}
		}
	}
	add(0, &o.first)
	for index, p := range o.pages {
		add(index, p)
	}
	slices.Sort(indices)
	return indices
}

// Results returns all that the run did as lines of text, each cut short after
// about most items.
func (run *Run) Results(most int) (lines []string) {
	cut := func(items []string) []string {
		if len(items) > most {
			return append(items[:most:most], fmt.Sprintf("… %d more", len(items)-most))
		}
		return items
	}
	if returned := run.Returned(); len(returned) > 0 {
		lines = append(lines, "return "+strings.Join(cut(returned), ", "))
	}
	var regions []string
	for _, region := range run.Regions() {
		regions = append(regions, region.Name+" = "+strings.Join(cut(wordTexts(region.Words)), ", "))
	}
	for _, r := range run.reports {
		regions = append(regions, r.Name()+" = "+r.Text)
	}
	var printed []string
	for line := range strings.Lines(run.Printed()) {
		printed = append(printed, "prints "+strings.TrimSuffix(line, "\n"))
	}
	lines = slices.Concat(lines, cut(regions), cut(printed), cut(run.Events()))
	if run.End != Finished {
		lines = append(lines, run.endText())
	}
	return lines
}

func (run *Run) endText() string {
	switch run.End {
	case Finished:
		return "finishes"
	case Undefined:
		return "has undefined behaviour: " + run.Why
	}
	return "does not finish: " + run.Why
}
