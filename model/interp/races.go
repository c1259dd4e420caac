package interp

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// Races are found by order, whichever way the lanes happened to take turns.
//
// Each word of shared memory remembers a few accesses. A barrier begins a new epoch of
// the spaces that it orders, and all that is older is forgotten. Within an epoch,
// order comes from vector clocks, which only fences and subgroup barriers advance:
//
//	lane 0:  store x ─► fence ─► atomic f
//	                                │ f carries lane 0's clock at its fence
//	lane 1:                      atomic f ─► fence ─► load x
//
// A run with one lane has none of this.

// A clock holds, for each lane, how many of its periods lie in the past. It is nil if none do.
type clock []int32

// joined returns the later of two clocks in each lane. Clocks are never changed in place.
func (c clock) joined(d clock) clock {
	if c == nil {
		return d
	}
	if d == nil || &c[0] == &d[0] {
		return c
	}
	c = slices.Clone(c)
	for i := range c {
		c[i] = max(c[i], d[i])
	}
	return c
}

// An ordering is what one lane knows of the order of accesses.
type ordering struct {
	period   int32 // how often it has published its clock
	past     clock
	released clock // its clock at its last fence
	pending  clock // what its atomics have read, for its next fence
	atomic   bool  // it is inside an atomic access
	spoilt   bool  // the load in progress gives undef
}

// A sharedAccess is a load or a store of some bytes of one word.
type sharedAccess struct {
	lane, period  int32
	bytes         uint8 // a mask
	store, atomic bool
	value         uint64 // that is stored
	fn            *sem.Func
	pc            int32
}

// A wordHistory holds the accesses to a word in one epoch.
type wordHistory struct {
	epoch    int32
	accesses []sharedAccess
	released clock // by the atomic stores to it
}

// A raceDetector holds the accesses of one run.
type raceDetector struct {
	words  map[uint64]*wordHistory // by address
	epochs [sem.AllSpaces]int32    // by space
	fenced sem.Spaces              // those that the next barrier orders
}

// isShared reports whether other lanes can reach an object.
func isShared(o *Object) bool { return o.Global != nil && !o.Global.PerLane }

// track checks a load or a store against the earlier accesses of other lanes.
func (l *lane) track(f *frame, in *sem.Instr, o *Object, offset int64) {
	if !isShared(o) || o.readOnly || o.input && !o.Global.Observed || l.Hazards[DataRace] != "" {
		return
	}
	a := sharedAccess{lane: int32(l.index), period: l.order.period, atomic: l.order.atomic, fn: f.fn, pc: f.pc - 1}
	if in.Op == sem.OpStore {
		a.store = true
		a.value = sem.Mix(f.regs[in.B].Bits, uint64(offset))
	}
	end := offset + int64(in.Scalar().Bytes())
	for word := offset &^ 3; word < end; word += 4 {
		a.bytes = uint8(spanOf(offset-word, end-word) & 0xF)
		l.trackWord(a, o, word)
	}
}

func (l *lane) history(o *Object, word int64) *wordHistory {
	const cost = 256
	space, address := sem.WorkgroupSpace, sem.AddressOf(o.ID)+uint64(word)
	if o.Global.Observed {
		space = sem.DeviceSpace
	}
	h := l.races.words[address]
	if h == nil {
		l.hold(cost)
		h = new(wordHistory)
		l.races.words[address] = h
	}
	if epoch := l.races.epochs[space]; h.epoch != epoch {
		h.epoch, h.accesses = epoch, h.accesses[:0]
	}
	return h
}

func (l *lane) trackWord(a sharedAccess, o *Object, word int64) {
	const remembered = 3 // of each kind
	h := l.history(o, word)
	alike, last := 0, -1
	for i, old := range h.accesses {
		if l.racesWith(old, a) && !l.excuses(old, a) {
			const text = "has a data race on word %d of %s: %s, and %s, with nothing to order them"
			l.Hazards[DataRace] = fmt.Sprintf(text, word/4, variableText(o), old, a)
			return
		}
		if old.store == a.store && old.atomic == a.atomic && old.bytes == a.bytes {
			alike++
			last = i
			if old.lane == a.lane {
				alike = remembered
				break
			}
		}
	}
	if alike >= remembered {
		h.accesses = slices.Delete(h.accesses, last, last+1)
	}
	h.accesses = append(h.accesses, a)
	switch {
	case a.atomic && a.store:
		h.released = h.released.joined(l.order.released)
	case a.atomic:
		l.order.pending = l.order.pending.joined(h.released)
	}
}

// racesWith reports whether an access of the lane races with an older one. Two stores of one
// value do not.
func (l *lane) racesWith(old, a sharedAccess) bool {
	switch {
	case old.lane == a.lane || old.bytes&a.bytes == 0 || old.atomic && a.atomic:
		return false
	case l.order.past != nil && old.period < l.order.past[old.lane]:
		return false
	case old.store && a.store:
		return old.value != a.value
	}
	return old.store != a.store
}

// excuses reports whether a race is only a load's under LLVM's rules, which let a compiler add
// one that is not used. Such a load gives undef, if all its bytes are raced for.
func (l *lane) excuses(old, a sharedAccess) bool {
	if old.store == a.store || !l.Program.Traits.HasPoison {
		return false
	}
	l.LoadRaced = true
	l.order.spoilt = l.order.spoilt || l.RacingLoadsAreUndef && old.store && a.bytes&^old.bytes == 0
	return true
}

// spoil makes the result of a load undef, if a race has been excused for it.
func (l *lane) spoil(c *sem.Cell, s sem.Scalar) {
	l.order.spoilt = false
	if s.Bytes() <= 4 {
		*c = sem.Cell{Undef: sem.Mask(s.Bits), Taint: sem.Taint{Flags: sem.Unstable}}
	}
}

func (a sharedAccess) String() string {
	verb := "loads"
	if a.store {
		verb = "stores"
	}
	if a.atomic {
		verb += " atomically"
	}
	return fmt.Sprintf("lane %d %s %s", a.lane, verb, siteText(a.fn, a.pc))
}

// publish ends the lane's period, and returns its clock.
func (l *lane) publish() clock {
	l.order.period++
	now := make(clock, len(l.Lanes))
	copy(now, l.order.past)
	now[l.index] = l.order.period
	l.spend(len(now) / 8)
	return now
}

// fence runs an OpFence.
func (l *lane) fence(s sem.Spaces) {
	if l.races == nil {
		return
	}
	l.races.fenced |= s
	l.order.past = l.order.past.joined(l.order.pending)
	l.order.released = l.publish()
}

// synchronize puts all that some lanes have done before all that they will do.
func synchronize(lanes []*lane) {
	var all clock
	for _, l := range lanes {
		all = all.joined(l.publish())
	}
	for _, l := range lanes {
		l.order.past = all
	}
}

// passBarrier begins a new epoch of the spaces that a barrier orders.
func (d *raceDetector) passBarrier(s sem.Spaces) {
	for _, space := range []sem.Spaces{sem.WorkgroupSpace, sem.DeviceSpace} {
		if (s|d.fenced)&space != 0 {
			d.epochs[space]++
		}
	}
	d.fenced = 0
}
