package fission

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/ir"
)

// maxExplained limits the pairs of one cut that each get a step.
const maxExplained = 32

// A pair is two accesses in different groups, x's the earlier, not both loads.
type pair struct{ x, y *access }

func paired(x, y *access) bool {
	return x.group < y.group && (x.in.Effect == ir.Store || y.in.Effect == ir.Store)
}

// findCut looks for a legal cut, from the middle outward. Cut n puts the first
// n groups in the first loop.
func (t *attempt) findCut() bool {
	list, groups := t.accesses(), len(t.body.groups)
	if len(list) > maxAccesses {
		return t.refuse(fmt.Sprintf("it has %d loads and stores, and the pairs of at most %d are tested", len(list),
			maxAccesses))
	}
	blockers := t.blockers(list)
	var last *pair
	for i := range groups + 1 {
		offset := (i + 1) / 2 // from the middle: 0, +1, -1, +2, -2 and so on
		if i%2 == 0 {
			offset = -offset
		}
		t.cut = groups/2 + offset
		if t.cut < 1 || t.cut >= groups {
			continue
		}
		t.tried[t.cut] = true
		halves := fmt.Sprintf("%s in the first loop and %s in the second", t.letters(0, t.cut),
			t.letters(t.cut, groups))
		t.Phase("cut")
		t.row(0, "cut: %s | %s", t.letters(0, t.cut), t.letters(t.cut, groups))
		if last == nil {
			t.say("The cut in the middle puts " + halves + ".")
		} else {
			t.say("That cut is illegal, so the next one is tried, with " + halves + ".")
		}
		t.Phase("check dependences")
		last = blockers[t.cut]
		if t.explainPairs(list, last) {
			return t.chargeBudget()
		}
	}
	why := "the %s and the %s must keep their order"
	if groups > 2 {
		why = "every cut is illegal, the last because " + why
	}
	return t.refuse(fmt.Sprintf(why, t.mention(last.x.in), t.mention(last.y.in)), last.x.in.ID, last.y.in.ID)
}

// untried reports whether some groups, from one to before another, have a cut
// among them that was not tried. One that was is still illegal after the split.
func (t *attempt) untried(from, to int) bool {
	for cut := from + 1; cut < to; cut++ {
		if !t.tried[cut] {
			return true
		}
	}
	return false
}

// blockers returns, for each cut, the first pair that forbids it, or nil.
func (t *attempt) blockers(list []*access) []*pair {
	blockers := make([]*pair, len(t.body.groups))
	for _, x := range list {
		reach := x.group
		for _, y := range list {
			if y.group <= reach || !paired(x, y) || t.testDependence(x, y).legal() {
				continue
			}
			for p := (&pair{x, y}); reach < y.group; {
				reach++
				if blockers[reach] == nil {
					blockers[reach] = p
				}
			}
		}
	}
	return blockers
}

// explainPairs gives the verdicts of the pairs across the cut, up to the one that
// forbids it, and reports whether there is none.
func (t *attempt) explainPairs(list []*access, blocker *pair) bool {
	var first, second []*access
	for _, a := range list {
		if a.group < t.cut {
			first = append(first, a)
		} else {
			second = append(second, a)
		}
	}
	if len(first)*len(second) > maxExplained {
		if blocker != nil {
			return t.explainPair(blocker.x, blocker.y)
		}
		t.row(0, "  ✓ every pair")
		t.say(fmt.Sprintf("None of the %d accesses of the second loop touches a cell before one of the %d of the "+
			"first does, unless both only read it.", len(second), len(first)))
		return true
	}
	explained := false
	for _, x := range first {
		for _, y := range second {
			if paired(x, y) {
				explained = true
				if !t.explainPair(x, y) {
					return false
				}
			}
		}
	}
	if !explained {
		t.row(0, "  ✓ no pair to test")
		t.say("No store on one side of the cut faces a load or a store on the other, so the order cannot matter.")
	}
	return true
}

func (t *attempt) explainPair(x, y *access) (legal bool) {
	v := t.testDependence(x, y)
	short, clause := v.words(t.letter(x.group), t.letter(y.group))
	mark := "✓"
	if !v.legal() {
		mark = "✗"
	}
	t.row(0, "  %s %s, %s: %s", mark, t.cell(x.in), t.cell(y.in), short)
	t.say(fmt.Sprintf("%s's %s and %s's %s %s.", t.letter(x.group), t.mention(x.in), t.letter(y.group), t.mention(y.in),
		clause), x.in.ID, y.in.ID)
	return v.legal()
}
