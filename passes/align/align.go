// Package align sets two timelines side by side. It pairs their passes, and
// finds where their programs part.
package align

import (
	"slices"
	"sort"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// The sides. The other timeline is the baseline, so it stands where a diff has the earlier program.
const (
	Other = diff.Before
	Own   = diff.After
)

// A Row is one pass of each side, or of only one.
type Row struct {
	Func  string           // that the passes ran on; empty for the module
	Spans [2]timeline.Span // for a side that runs nothing here, the last pass that it ran
	Ran   [2]bool
}

// Changed reports whether either side changes its program in this row.
func (r Row) Changed() bool {
	return r.Ran[Own] && r.Spans[Own].Changed || r.Ran[Other] && r.Spans[Other].Changed
}

// An Alignment holds each pass of two timelines once, in order. Row 0 is the inputs.
type Alignment struct {
	Steps [2]*timeline.Timeline
	Rows  []Row

	only string
}

// A run is a pass on a function, or on the module.
type run struct {
	key
	span   timeline.Span
	isDump bool // of a log
}

type key struct{ pass, function string }

// New aligns two timelines by pass and function. If only names a function,
// passes on other functions are left out. It reads no program.
func New(own, other *timeline.Timeline, only string) *Alignment {
	a := &Alignment{Steps: [2]*timeline.Timeline{Own: own, Other: other}, only: only}
	a.Rows = []Row{{Spans: [2]timeline.Span{Own: own.Spans()[0], Other: other.Spans()[0]}, Ran: [2]bool{true, true}}}
	mine, theirs := runsOf(own, only), runsOf(other, only)
	var done match
	for _, m := range commonRuns(mine, theirs) {
		a.addGap(mine[done.own:m.own], theirs[done.other:m.other])
		a.add(&mine[m.own], &theirs[m.other])
		done = match{m.own + 1, m.other + 1}
	}
	a.addGap(mine[done.own:], theirs[done.other:])
	return a
}

func runsOf(t *timeline.Timeline, only string) (runs []run) {
	for _, span := range t.Spans()[1:] {
		r := run{key: key{pass: timeline.LooseName(span.Pass)}, span: span}
		if step := t.Step(span.Last); step.Source != nil {
			r.function, r.isDump = step.Func, step.Source.Line > 0
		}
		if only == "" || r.function == "" || r.function == only {
			runs = append(runs, r)
		}
	}
	return runs
}

// addGap adds the passes between two matches. Different methods, or files, stand for
// each other and share a row. Different passes of a log do not.
func (a *Alignment) addGap(mine, theirs []run) {
	for i := range mine {
		if len(theirs) > 0 && !mine[i].isDump && !theirs[0].isDump {
			a.add(&mine[i], &theirs[0])
			theirs = theirs[1:]
		} else {
			a.add(&mine[i], nil)
		}
	}
	for i := range theirs {
		a.add(nil, &theirs[i])
	}
}

func (a *Alignment) add(mine, theirs *run) {
	row := Row{Spans: a.Rows[len(a.Rows)-1].Spans}
	for side, r := range [2]*run{Own: mine, Other: theirs} {
		if r != nil {
			row.Func = r.function
			row.Spans[side], row.Ran[side] = r.span, true
		}
	}
	a.Rows = append(a.Rows, row)
}

// A match is the index of one run on each side.
type match struct{ own, other int }

// commonRuns returns a longest common subsequence, by the method of Hunt and
// Szymanski: of all pairs with equal keys, it keeps the longest chain that
// ascends on both sides. A pass seldom runs often on one function, so there are
// few such pairs. If it does, a run is tried only with those about as far along.
func commonRuns(mine, theirs []run) []match {
	const reach = 64
	places, total, seen := map[key][]int{}, map[key]int{}, map[key]int{}
	for j, r := range theirs {
		places[r.key] = append(places[r.key], j)
	}
	for _, r := range mine {
		total[r.key]++
	}
	var chains []*chain // for each length, the one that ends earliest in theirs
	for i, r := range mine {
		all := places[r.key]
		middle := seen[r.key] * len(all) / total[r.key]
		seen[r.key]++
		for _, j := range slices.Backward(all[max(middle-reach, 0):min(middle+reach, len(all))]) {
			chains = extend(chains, match{i, j})
		}
	}
	if chains == nil {
		return nil
	}
	matches := make([]match, len(chains))
	c := chains[len(chains)-1]
	for n := range slices.Backward(matches) {
		matches[n] = c.match
		c = c.prev
	}
	return matches
}

// A chain is a match, and those before it.
type chain struct {
	match
	prev *chain
}

// extend adds m to the longest chain that ends before it, unless one of that length already ends as early.
func extend(chains []*chain, m match) []*chain {
	n := sort.Search(len(chains), func(n int) bool { return chains[n].other >= m.other })
	if n == len(chains) {
		chains = append(chains, nil)
	} else if chains[n].other == m.other {
		return chains
	}
	chains[n] = &chain{match: m}
	if n > 0 {
		chains[n].prev = chains[n-1]
	}
	return chains
}

// RowOf returns the first row at which the own side has reached a step, or the last row if none has.
func (a *Alignment) RowOf(step int) int {
	return sort.Search(len(a.Rows)-1, func(i int) bool { return a.Rows[i].Spans[Own].Last >= step })
}

// Beside returns the other side's step that goes with an own step in a row.
// Inside a pass, it is the one that is as far through its own.
func (a *Alignment) Beside(row, step int) int {
	r := a.Rows[row]
	own, other := r.Spans[Own], r.Spans[Other]
	switch {
	case step >= own.Last:
		return other.Last
	case step < own.First: // a pass on a function that is left out
		return a.Rows[row-1].Spans[Other].Last
	case !r.Ran[Other]:
		return other.Last
	}
	return other.First + (step-own.First)*(other.Last-other.First)/(own.Last-own.First)
}

// Title names the passes of a row.
func (a *Alignment) Title(row int) string {
	r := a.Rows[row]
	own, other := r.Spans[Own].Pass, r.Spans[Other].Pass
	switch {
	case row == 0:
		return "the inputs"
	case !r.Ran[Own]:
		return other
	case !r.Ran[Other] || timeline.LooseName(own) == timeline.LooseName(other):
		return own
	}
	return own + " against " + other
}
