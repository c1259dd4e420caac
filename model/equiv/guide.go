package equiv

import (
	"math/bits"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
)

// A seedInput is a run that reached something new, and so is worth varying.
type seedInput struct {
	side int
	run  *interp.Run
}

// A goal is to make the operands of a comparison equal, or a switch take a case.
// A helper's comparison is a goal for each of its callers, since a fault may lie in any of them.
type goal struct {
	site    int32
	value   uint64
	callers uint64 // see interp.Probe
}

// guided makes inputs for the outcomes that comparisons have not had. It first
// tries the cheap ways, for comparisons that have only gone one way and then for
// the bounds of the others, and last the dear ways.
func (h *search) guided() {
	const inputsPerShare = 48
	shares := 1 + h.routines[0].Variety/inputsPerShare // each way in is a program of its own
	limit := h.spent + shares*h.allowance(guidedSpend)
	var queues [3][]*attempt
	for !h.over() {
		for _, a := range h.attempts(limit) {
			rank := min(bits.OnesCount8(uint8(h.reached[a.from.side].relations[a.goal.site]&^interp.Probed))/2, 1)
			queues[rank] = append(queues[rank], a)
		}
		rank := slices.IndexFunc(queues[:], func(q []*attempt) bool { return len(q) > 0 })
		if rank < 0 || h.spent >= limit {
			return
		}
		a := queues[rank][0]
		if queues[rank] = queues[rank][1:]; rank == 2 {
			a.persist()
		} else if !a.solve() {
			queues[2] = append(queues[2], a)
		}
	}
}

// attempts turns the new leads into attempts. It leaves out those that are
// like one before, be it for the other program or for an earlier pair.
func (h *search) attempts(limit int) (all []*attempt) {
	const triesPerGoal = 2
	if h.pursued == nil {
		h.pursued = map[uint64]bool{}
	}
	for _, l := range h.seeds {
		tries := h.reached[l.side].tries
		for _, p := range l.run.Probes {
			for _, g := range goalsOf(p) {
				if tries[g] == triesPerGoal || int(p.Site) >= len(h.reached[l.side].relations) {
					continue
				}
				a := &attempt{search: h, from: l, probe: p, goal: g, limit: limit, src: l.run.Sources[p.Source-1]}
				key := sem.Mix(sem.Mix(sem.Mix(sem.Mix(l.run.Signature, p.X+p.Y), p.X^p.Y), g.value),
					sem.HashText(a.src.Region)+uint64(a.src.Offset))
				tries[g]++
				if !a.met() && !h.pursued[key] && a.src.Scalar != sem.Ptr {
					h.pursued[key] = true
					all = append(all, a)
				}
			}
		}
	}
	h.seeds = nil
	return all
}

func goalsOf(p interp.Probe) []goal {
	if p.Cases == nil {
		return []goal{{site: p.Site, callers: p.Callers}}
	}
	goals := make([]goal, len(p.Cases.Values))
	for i, v := range p.Cases.Values {
		goals[i] = goal{site: p.Site, value: v}
	}
	return goals
}

// An attempt pursues one goal by changing the scalar that a probe came from.
type attempt struct {
	*search
	from  seedInput
	probe interp.Probe
	goal  goal
	src   interp.Source
	limit int
}

func (a *attempt) met() bool {
	r := &a.reached[a.from.side]
	if a.probe.Cases != nil {
		return r.edges[a.probe.Cases.IDs[a.goal.value]]
	}
	const bothWays = sem.Equal | sem.Unequal
	return r.relations[a.goal.site]&bothWays == bothWays && (a.goal.callers == 0 || r.called[a.goal]&sem.Equal != 0)
}

// done reports whether the goal is met, or the search must end.
func (a *attempt) done() bool { return a.met() || a.spent >= a.limit || a.over() }

// operands returns what a probe compared.
func (a *attempt) operands(p interp.Probe) (x, y uint64) {
	if p.Cases != nil {
		return p.X, a.goal.value
	}
	return p.X, p.Y
}

// try runs with the scalar set to v, and returns what the comparison then saw.
func (a *attempt) try(v uint64) (x, y uint64, ok bool) {
	p, ok := a.tryChange(func(in *interp.Input) { in.SetInEachLane(a.src, v, len(a.from.run.Lanes)) })
	x, y = a.operands(p)
	return x, y, ok
}

// tryChange runs with a change to the input, and returns the probe of the comparison.
func (a *attempt) tryChange(change func(*interp.Input)) (p interp.Probe, ok bool) {
	if a.done() {
		return p, false
	}
	in := a.from.run.Input.Clone()
	change(in)
	run := a.start(in)
	if after := a.consider(run, false); a.from.side == 1 {
		if run = after; run == nil {
			return p, false
		}
	}
	i := slices.IndexFunc(run.Probes, func(p interp.Probe) bool { return p.Site == a.goal.site })
	if i < 0 {
		return p, false
	}
	return run.Probes[i], true
}

// hit tries v, and if that makes the operands equal, its neighbours.
func (a *attempt) hit(v uint64) bool {
	x, y, ok := a.try(v)
	if ok && x == y {
		a.try(v + 1)
		a.try(v - 1)
	}
	return ok && x == y || a.done()
}

// solve tries the value that would do if the operands were linear in the
// scalar, or were the scalar itself.
func (a *attempt) solve() bool {
	if a.isOnWord() && a.solveWord() {
		return true
	}
	v := a.from.run.Input.Get(a.src)
	x, y := a.operands(a.probe)
	if s, own := a.probe.Scalar, a.src.Scalar; s.IsFloat() != own.IsFloat() {
		return false
	} else if s.IsFloat() {
		gap, at := s.Decode(x)-s.Decode(y), own.Decode(v)
		x, y, ok := a.try(own.Encode(at + 1))
		return ok && a.hit(own.Encode(at-gap/(s.Decode(x)-s.Decode(y)-gap))) || a.hit(own.Encode(at-gap)) ||
			a.hit(own.Encode(at+gap))
	}
	if a.isOnWord() && x == y { // only their upper limbs are apart
		return false
	}
	if nextX, nextY, ok := a.try(v + 1); ok {
		if steps, ok := divide(y-x, nextX-nextY-(x-y), a.probe.Scalar.Bits); ok && a.hit(v+steps) {
			return true
		}
	}
	return a.hit(y) || a.hit(x) || a.hit(v^x^y)
}

// divide returns an n for which n times slope is gap, modulo 2 to the width.
func divide(gap, slope uint64, width int) (n uint64, ok bool) {
	gap, slope = gap&sem.Mask(width), slope&sem.Mask(width)
	zeros := bits.TrailingZeros64(slope)
	if slope == 0 || bits.TrailingZeros64(gap) < zeros {
		return 0, false
	}
	if g, s := sem.AsSigned(gap, width), sem.AsSigned(slope, width); g%s == 0 {
		return uint64(g / s), true
	}
	odd := slope >> zeros
	inverse := odd
	for range 5 { // Newton's method doubles the right bits
		inverse *= 2 - odd*inverse
	}
	return gap >> zeros * inverse & sem.Mask(width-zeros), true
}

// persist tries the ways that take many runs: bisection, for operands that
// grow with the scalar, and flipping each field, for those that pick out bits.
func (a *attempt) persist() {
	if a.probe.Scalar.IsFloat() || a.isOnWord() && a.findField() {
		return
	}
	v, width := a.from.run.Input.Get(a.src), a.src.Scalar.Bits
	x, y := a.operands(a.probe)
	start := sem.Order(x, y)
	low, high := v, v
	for shift := 1; shift < width && high == v; shift += 2 {
		if x, y, ok := a.try(v + 1<<shift); ok && sem.Order(x, y) != start {
			high = v + 1<<shift
		}
	}
	for high-low > 1 && !a.done() {
		middle := low + (high-low)/2
		if x, y, ok := a.try(middle); ok && sem.Order(x, y) == start {
			low = middle
		} else {
			high = middle
		}
	}
	if high != v && a.hit(high) {
		return
	}
	for shift := 1; shift < width && !a.hit(v^(x^y)<<shift); {
		shift++
	}
}
