package interp

import (
	"math/bits"
	"slices"
)

// A probe is the first time in a run that a comparison saw a value from the input.
type probe struct {
	site   int32
	s      Scalar
	x, y   uint64
	origin mark
	cases  *switchTable // of a switch, which has no y
}

// probed is set among a site's relations once the run has its probe.
const probed = Signed

func (run *Run) observe(in *instr, x, y *cell) {
	seen := &run.relations[in.aux]
	*seen |= in.relate(x.bits, y.bits)
	if origin := max(x.mark, y.mark); *seen&probed == 0 && origin != 0 && origin < firstDoubt {
		*seen |= probed
		run.probes = append(run.probes, probe{in.aux, in.scalar(), x.bits, y.bits, origin, nil})
	}
}

func (run *Run) observeSwitch(in *instr, table *switchTable, x *cell) {
	if seen := &run.relations[table.site]; *seen&probed == 0 && x.mark != 0 && x.mark < firstDoubt {
		*seen |= probed
		run.probes = append(run.probes, probe{table.site, in.scalar(), x.bits, 0, x.mark, table})
	}
}

// A lead is a run that reached something new, and so is worth varying.
type lead struct {
	side int
	run  *Run
}

// A goal is to make the operands of a comparison equal, or a switch take a case.
type goal struct {
	site  int32
	value uint64
}

// guided makes inputs for the outcomes that comparisons have not had. It first
// tries the cheap ways, for comparisons that have only gone one way and then for
// the bounds of the others, and last the dear ways.
func (h *hunt) guided() {
	limit := h.spent + h.effort()*guidedSpend
	var queues [3][]*attempt
	for !h.over() {
		for _, a := range h.attempts(limit) {
			rank := min(bits.OnesCount8(uint8(h.reached[a.from.side].relations[a.goal.site]&^probed))/2, 1)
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
func (h *hunt) attempts(limit int) (all []*attempt) {
	const triesPerGoal = 2
	if h.pursued == nil {
		h.pursued = map[uint64]bool{}
	}
	for _, l := range h.leads {
		tries := h.reached[l.side].tries
		for _, p := range l.run.probes {
			for _, g := range p.goals() {
				if tries[g] == triesPerGoal {
					continue
				}
				a := &attempt{hunt: h, from: l, probe: p, goal: g, limit: limit, src: l.run.sources[p.origin-1]}
				key := mix(mix(mix(mix(l.run.signature, p.x+p.y), p.x^p.y), g.value), hashText(a.src.region)+uint64(a.src.offset))
				if tries[g]++; !a.met() && !h.pursued[key] {
					h.pursued[key], all = true, append(all, a)
				}
			}
		}
	}
	h.leads = nil
	return all
}

func (p probe) goals() []goal {
	if p.cases == nil {
		return []goal{{site: p.site}}
	}
	goals := make([]goal, len(p.cases.values))
	for i, v := range p.cases.values {
		goals[i] = goal{p.site, v}
	}
	return goals
}

// An attempt pursues one goal by changing the scalar that a probe came from.
type attempt struct {
	*hunt
	from  lead
	probe probe
	goal  goal
	src   source
	limit int
}

func (a *attempt) met() bool {
	r := &a.reached[a.from.side]
	if a.probe.cases != nil {
		return r.edges[a.probe.cases.ids[a.goal.value]]
	}
	return r.relations[a.goal.site]&(Equal|Unequal) == Equal|Unequal
}

// done reports whether the goal is met, or the search must end.
func (a *attempt) done() bool { return a.met() || a.spent >= a.limit || a.over() }

// operands returns what a probe compared.
func (a *attempt) operands(p probe) (x, y uint64) {
	if p.cases != nil {
		return p.x, a.goal.value
	}
	return p.x, p.y
}

// try runs with the scalar set to v, and returns what the comparison then saw.
func (a *attempt) try(v uint64) (x, y uint64, ok bool) {
	if a.done() {
		return 0, 0, false
	}
	in := a.from.run.input.clone()
	in.set(a.src, v)
	run := a.start(in)
	if after := a.consider(run, false); a.from.side == 1 {
		if run = after; run == nil {
			return 0, 0, false
		}
	}
	i := slices.IndexFunc(run.probes, func(p probe) bool { return p.site == a.goal.site })
	if i < 0 {
		return 0, 0, false
	}
	x, y = a.operands(run.probes[i])
	return x, y, true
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
	v := a.from.run.input.get(a.src)
	x, y := a.operands(a.probe)
	if s, own := a.probe.s, a.src.s; s.IsFloat() != own.IsFloat() {
		return false
	} else if s.IsFloat() {
		gap, at := s.decode(x)-s.decode(y), own.decode(v)
		x, y, ok := a.try(own.encode(at + 1))
		return ok && a.hit(own.encode(at-gap/(s.decode(x)-s.decode(y)-gap))) || a.hit(own.encode(at-gap)) || a.hit(own.encode(at+gap))
	}
	if nextX, nextY, ok := a.try(v + 1); ok {
		if steps, ok := divide(y-x, nextX-nextY-(x-y), a.probe.s.Bits); ok && a.hit(v+steps) {
			return true
		}
	}
	return a.hit(y) || a.hit(x) || a.hit(v^x^y)
}

// divide returns an n for which n times slope is gap, modulo 2 to the width.
func divide(gap, slope uint64, width int) (n uint64, ok bool) {
	gap, slope = gap&ones(width), slope&ones(width)
	zeros := bits.TrailingZeros64(slope)
	if slope == 0 || bits.TrailingZeros64(gap) < zeros {
		return 0, false
	}
	if g, s := signed(gap, width), signed(slope, width); g%s == 0 {
		return uint64(g / s), true
	}
	odd := slope >> zeros
	inverse := odd
	for range 5 { // Newton's method doubles the right bits
		inverse *= 2 - odd*inverse
	}
	return gap >> zeros * inverse & ones(width-zeros), true
}

// persist tries the ways that take many runs: bisection, for operands that
// grow with the scalar, and flipping each field, for those that pick out bits.
func (a *attempt) persist() {
	if a.probe.s.IsFloat() {
		return
	}
	v, width := a.from.run.input.get(a.src), a.src.s.Bits
	x, y := a.operands(a.probe)
	start := order(x, y)
	low, high := v, v
	for shift := 1; shift < width && high == v; shift += 2 {
		if x, y, ok := a.try(v + 1<<shift); ok && order(x, y) != start {
			high = v + 1<<shift
		}
	}
	for high-low > 1 && !a.done() {
		middle := low + (high-low)/2
		if x, y, ok := a.try(middle); ok && order(x, y) == start {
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
