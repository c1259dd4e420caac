package interp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// Returned returns each scalar that the first lane returned, as text.
func (run *Run) Returned() []string {
	if len(run.Lanes) == 0 || run.Lanes[0].Ending == Throws {
		return nil
	}
	return run.Program.scalarTexts(run.Lanes[0].ResultType, run.Lanes[0].Result)
}

// returnedWithSigns is Returned with the signed reading after each integer whose top bit is set.
func (run *Run) returnedWithSigns() []string {
	texts := run.Returned()
	if len(texts) == 0 {
		return nil
	}
	cells := run.Lanes[0].Result
	for i, s := range run.Lanes[0].ResultType {
		isNumber := s.Kind != sem.Pointer && !s.IsFloat() && 8 <= s.Bits && s.Bits <= 64 && cells[0].IsDefined()
		if isNumber && sem.AsSigned(cells[0].Bits, s.Bits) < 0 {
			texts[i] += fmt.Sprintf(" (%d)", sem.AsSigned(cells[0].Bits, s.Bits))
		}
		cells = cells[s.Limbs():]
	}
	return texts
}

// Printed returns the text that the lanes printed.
func (run *Run) Printed() string {
	var text []byte
	for _, l := range run.Lanes {
		text = append(text, l.Text...)
	}
	return string(text)
}

// EventTexts returns the uninterpreted effects of each lane in turn, as calls.
func (run *Run) EventTexts() (texts []string) {
	for i, l := range run.Lanes {
		var prefix string
		if len(run.Lanes) > 1 {
			prefix = fmt.Sprintf("lane %d: ", i)
		}
		for _, e := range l.Events {
			texts = append(texts, prefix+run.Program.EventText(e))
		}
	}
	return texts
}

// Guessed names an uninterpreted operation that the results depend on, if any.
func (run *Run) Guessed() string {
	approx := run.Approx
	for _, l := range run.Lanes {
		approx = max(approx, sem.Summary(l.Result).Approx, l.TextTaint.Approx)
	}
	for _, r := range run.Reports {
		approx = max(approx, r.Taint.Approx)
	}
	for _, o := range run.Observed {
		for _, index := range o.Words(true) {
			approx = max(approx, run.Read(o, 4*index, sem.I32).Approx)
		}
	}
	if approx <= sem.NonFiniteApprox {
		return ""
	}
	return run.Program.Approximation(approx).String()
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
	objects, given := run.ObservedByName(), map[string][]int64{}
	for at := range run.Input.Words {
		if g := run.Program.Globals[at.Region]; objects[at.Region] == nil && g != nil && g.Observed {
			objects[at.Region] = run.Instance(g, at.Region)
		}
		given[at.Region] = append(given[at.Region], at.Word)
	}
	var regions []Region
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		o, region := objects[name], Region{Name: name}
		indices := slices.Concat(given[name], o.Words(true))
		slices.Sort(indices)
		for _, index := range slices.Compact(indices) {
			c := run.Read(o, 4*index, sem.I32)
			text := run.Program.ScalarText(run.WordType(o, index), []sem.Cell{c})
			region.Words = append(region.Words, Word{index, uint32(c.Bits), c.IsDefined(), text})
		}
		if region.Words != nil && !o.Freed {
			regions = append(regions, region)
		}
	}
	return regions
}

// ObservedByName returns the observed objects that the run touched.
func (run *Run) ObservedByName() map[string]*Object {
	objects := make(map[string]*Object, len(run.Observed))
	for _, o := range run.Observed {
		objects[o.Name] = o
	}
	return objects
}

// WordType returns how a word is shown.
func (run *Run) WordType(o *Object, index int64) sem.Scalar {
	p, at := o.page(4 * index)
	isFloat := run.Input.Words[Place{o.Name, index}].Kind == FloatWord
	if p.written>>at&1 != 0 {
		isFloat = p.floats>>at&1 != 0
	}
	if isFloat {
		return sem.F32
	}
	return sem.I32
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
	if returned := run.returnedWithSigns(); len(returned) > 0 {
		lines = append(lines, "return "+strings.Join(cut(returned), ", "))
	}
	var regions []string
	for _, region := range run.Regions() {
		regions = append(regions, region.Name+" = "+strings.Join(cut(wordTexts(region.Words)), ", "))
	}
	for _, r := range run.Reports {
		regions = append(regions, r.Name()+" = "+r.Text)
	}
	var printed []string
	for line := range strings.Lines(run.Printed()) {
		printed = append(printed, "prints "+strings.TrimSuffix(line, "\n"))
	}
	lines = slices.Concat(lines, cut(regions), cut(printed), cut(run.EventTexts()))
	for _, hazard := range run.Hazards {
		if hazard != "" {
			lines = append(lines, hazard)
		}
	}
	if run.End != Finished || len(run.Breaches) > 0 || run.Lanes[0].Ending == Throws {
		lines = append(lines, run.EndText())
	}
	return lines
}

// EndText says how the run ended, as a predicate.
func (run *Run) EndText() string {
	switch {
	case run.End == Undefined:
		return "has undefined behaviour: " + run.Why
	case run.End != Finished:
		return "does not finish: " + run.Why
	case len(run.Breaches) > 0:
		return "has undefined behaviour: " + run.Breaches[0].Why
	}
	return [...]string{Returns: "finishes", Throws: "throws an exception",
		Exits: "ends in a call that does not return"}[run.Lanes[0].Ending]
}
