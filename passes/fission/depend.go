package fission

// Dependence testing. After the split, every iteration of the first loop runs
// before any of the second. So a store and another access on opposite sides of the
// cut keep their meaning unless the second loop's access reached some cell first.
// Each index is an affine function of the iteration number, start + stride × i, and
// two accesses meet where their functions are equal. The classic tests solve that
// equation by its shape: ZIV if neither index moves, strong SIV if both have one
// stride, weak-zero SIV if one is fixed, and otherwise the GCD and range tests.

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/phrase"
)

// A dependence says whether an access x can stay in the first loop and an access
// y in the second. That is so unless y may touch a cell before x does.
type dependence struct {
	kind dependenceKind
	n    int64 // a distance in iterations, an iteration or a divisor
}

type dependenceKind uint8

// The kinds, from the strongest result to the weakest. Those from yFirst on forbid the split.
const (
	otherMemory dependenceKind = iota
	fixedApart
	offStride
	tooFar
	fixedMissed
	noCommonMultiple
	otherBytes
	rangesApart
	neverTogether
	xFirst
	xFirstInBody
	fixedInOrder

	yFirst
	yFirstInBody
	fixedHit
	undecided
	alwaysSame
	mayAlias
)

func (v dependence) legal() bool { return v.kind < yFirst }

// distance returns how many iterations after y it is that x reaches a cell.
func (v dependence) distance() (int64, bool) {
	return v.n, v.kind == xFirst || v.kind == xFirstInBody || v.kind == yFirst || v.kind == yFirstInBody
}

// testDependence compares two accesses index by index. Both must agree at every index
// to meet, so one that keeps them apart or in order is enough.
func (s *splitter) testDependence(x, y *access) dependence {
	if x.root != y.root {
		if s.noAlias == nil {
			s.noAlias = s.memory.NoAlias(s.Module(), s.Func())
		}
		if s.noAlias(x.root, y.root) {
			return dependence{kind: otherMemory}
		}
		return dependence{kind: mayAlias}
	}
	if x.indices == nil || y.indices == nil {
		return dependence{kind: undecided}
	}
	if x.width != y.width {
		return mixedWidths(x, y)
	}
	best := dependence{kind: alwaysSame}
	for i := range min(len(x.indices), len(y.indices)) {
		v := compare(x, y, x.indices[i], y.indices[i])
		d, isDistance := v.distance()
		if other, both := best.distance(); isDistance && both && d != other {
			v = dependence{kind: neverTogether}
		}
		if v.kind < best.kind {
			best = v
		}
	}
	return best
}

// mixedWidths is the GCD test on bytes, for accesses of different sizes such as
// two fields of a struct: do they keep to different parts of each element?
func mixedWidths(x, y *access) dependence {
	a, b := affine{}.plus(x.width, x.indices[0]), affine{}.plus(y.width, y.indices[0])
	period := commonDivisor(a, b)
	gap := b.start - a.start
	if period != 0 {
		gap = (gap%period + period) % period
	}
	switch {
	case period == 0 && (gap >= x.width || -gap >= y.width):
		return dependence{kind: fixedApart}
	case period != 0 && gap >= x.width && period-gap >= y.width:
		return dependence{otherBytes, period}
	}
	return dependence{kind: undecided}
}

// commonDivisor returns a number that divides whatever a and b differ by,
// apart from their starts. It is 0 if they differ by nothing else.
func commonDivisor(a, b affine) int64 {
	divisor := gcd(a.stride, b.stride)
	if cancel(a, b) {
		return divisor
	}
	for _, terms := range [][]term{a.terms, b.terms} {
		for _, t := range terms {
			divisor = gcd(divisor, t.times)
		}
	}
	return divisor & -divisor // an unknown value may wrap round, which only a power of two survives
}

// cancel reports whether the terms of a and b are equal in any two iterations.
func cancel(a, b affine) bool {
	return slices.Equal(a.terms, b.terms) && !slices.ContainsFunc(a.terms, func(t term) bool { return t.varies })
}

// compare tests one index of x against the same one of y. They are equal in
// iterations j of x and k of y if a.stride×j − b.stride×k = gap.
func compare(x, y *access, a, b affine) dependence {
	gap, divisor := b.start-a.start, commonDivisor(a, b)
	switch {
	case !cancel(a, b):
	case divisor == 0 && gap != 0:
		return dependence{kind: fixedApart}
	case divisor == 0:
		return dependence{kind: alwaysSame}
	case a.stride == b.stride:
		return sameStride(x, y, gap, a.stride)
	case b.stride == 0:
		return oneFixed(x, gap, a.stride, func(j int64) bool { return j == 0 && x.place < y.place })
	case a.stride == 0:
		return oneFixed(y, -gap, b.stride, func(k int64) bool {
			return k >= x.runs || k == x.runs-1 && x.place < y.place
		})
	}
	if gap%divisor != 0 {
		return dependence{noCommonMultiple, divisor}
	}
	if len(a.terms)+len(b.terms) == 0 && max(x.runs, y.runs) <= maxStart &&
		(a.below(x.runs, b, y.runs) || b.below(y.runs, a, x.runs)) {
		return dependence{kind: rangesApart}
	}
	return dependence{kind: undecided}
}

// below reports whether a, over its iterations, is less than all that b is over its own.
func (a affine) below(runs int64, b affine, otherRuns int64) bool {
	if max(abs(a.stride), abs(b.stride)) > maxStart {
		return false
	}
	return a.start+max(a.stride, 0)*(runs-1) < b.start+min(b.stride, 0)*(otherRuns-1)
}

// sameStride is the strong SIV test.
func sameStride(x, y *access, gap, stride int64) dependence {
	switch d := gap / stride; {
	case gap%stride != 0:
		return dependence{offStride, abs(stride)}
	case d >= x.runs || -d >= y.runs:
		return dependence{tooFar, abs(d)}
	case d > 0:
		return dependence{yFirst, d}
	case d < 0:
		return dependence{xFirst, d}
	case x.place < y.place:
		return dependence{kind: xFirstInBody}
	}
	return dependence{kind: yFirstInBody}
}

// oneFixed is the weak-zero SIV test.
func oneFixed(moving *access, gap, stride int64, inOrder func(iteration int64) bool) dependence {
	switch k := gap / stride; {
	case gap%stride != 0 || k < 0 || k >= moving.runs:
		return dependence{kind: fixedMissed}
	case inOrder(k):
		return dependence{fixedInOrder, k}
	default:
		return dependence{fixedHit, k}
	}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return abs(a)
}

// words returns a dependence in short, for the table, and as a clause. x and y
// name the groups of the two accesses.
func (v dependence) words(x, y string) (short, clause string) {
	apart := phrase.Count(int(abs(v.n)), "iteration")
	switch v.kind {
	case otherMemory:
		return "different variables", "are in different variables, so they never meet"
	case fixedApart:
		return "ZIV, apart", "keep to different fields or fixed elements, so they never meet (ZIV test)"
	case offStride:
		return "strong SIV, apart", fmt.Sprintf(
			"both move by %d and are out of step, so they never meet (strong SIV test)", v.n)
	case tooFar:
		return "strong SIV, apart", fmt.Sprintf("would meet %s apart, but the loop is not that long (strong SIV test)",
			apart)
	case fixedMissed:
		return "weak-zero SIV, apart",
			"never meet, since the one that moves does not pass the fixed one (weak-zero SIV test)"
	case noCommonMultiple:
		return "GCD, apart", fmt.Sprintf(
			"move by multiples of %d and start no such multiple apart, so they never meet (GCD test)", v.n)
	case otherBytes:
		return "GCD, apart", fmt.Sprintf("keep to different bytes out of every %d, so they never meet (GCD test)", v.n)
	case rangesApart:
		return "ranges apart", "keep to ranges of cells that do not overlap, so they never meet (range test)"
	case neverTogether:
		return "strong SIV, apart", "never meet, since two of their indices never agree at once (strong SIV test)"
	case xFirst:
		return fmt.Sprint("distance ",
				v.n), fmt.Sprintf(
				"meet, but %s reaches each cell %s before %s, and the split keeps that order (strong SIV test)",
				x, apart, y)
	case xFirstInBody:
		return "distance 0", fmt.Sprintf(
			"meet in the same iteration with %s first, and the split keeps that order (strong SIV test)", x)
	case fixedInOrder:
		return "weak-zero SIV, in order", fmt.Sprintf(
			"meet in one cell, but %s is done with it before %s gets there (weak-zero SIV test)", x, y)
	case yFirst:
		return fmt.Sprint("distance +", v.n), fmt.Sprintf(
			"meet, and %s reaches each cell %s before %s, which the split would reverse (strong SIV test)", y, apart, x)
	case yFirstInBody:
		return "distance 0, reversed", fmt.Sprintf(
			"meet in the same iteration with %s first, which the split would reverse (strong SIV test)", y)
	case fixedHit:
		return "weak-zero SIV, meet", fmt.Sprintf(
			"meet in one cell in iteration %d, and %s may touch it before %s does (weak-zero SIV test)", v.n, y, x)
	case alwaysSame:
		return "ZIV, same cell", fmt.Sprintf(
			"touch the same cell in every iteration, so %s gets there before %s's next turn (ZIV test)", y, x)
	case mayAlias:
		return "may alias", "go through addresses that may be the same memory, so their order must be kept"
	}
	return "undecided", fmt.Sprintf("have indices that no test can tell apart, so %s may reach a cell before %s does",
		y, x)
}
