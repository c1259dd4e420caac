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
// Nothing orders the accesses of different workgroups. A run with one lane has none of this.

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
	released clock           // its clock at its last fence
	pending  clock           // what its atomics have read, for its next fence
	scope    sem.AtomicScope // of the atomic access in progress
	spoilt   bool            // the load in progress gives undef
}

// A sharedAccess is a load or a store of some bytes of one word.
type sharedAccess struct {
	lane, period int32
	workgroup    uint8
	bytes        uint8 // a mask
	store        bool
	scope        sem.AtomicScope
	value        uint64 // that is stored
	fn           *sem.Func
	pc           int32
}

// A wordHistory holds the accesses to a word in one epoch.
type wordHistory struct {
	epoch    int32
	accesses []sharedAccess
	former   []sharedAccess // one of each kind from earlier epochs, if another workgroup follows
	released clock          // by the atomic stores to it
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
	a := sharedAccess{lane: int32(l.index), period: l.order.period, workgroup: l.workgroup, scope: l.order.scope}
	a.fn, a.pc = f.fn, f.pc-1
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
	space, address := spaceOf(o.Global), sem.AddressOf(o.ID)+uint64(word)
	h := l.races.words[address]
	if h == nil {
		l.hold(cost)
		h = new(wordHistory)
		l.races.words[address] = h
	}
	if epoch := l.races.epochs[space]; h.epoch != epoch {
		if space != sem.WorkgroupSpace && l.Input.workgroups() > 1 {
			h.retire()
		}
		h.epoch, h.accesses = epoch, h.accesses[:0]
	}
	return h
}

func spaceOf(g *sem.Global) sem.Spaces {
	switch {
	case g.Space != 0:
		return g.Space
	case g.Observed:
		return sem.DeviceSpace
	}
	return sem.WorkgroupSpace
}

// retire keeps what the next workgroup needs of an epoch that has ended.
func (h *wordHistory) retire() {
	for _, a := range h.accesses {
		if a.workgroup == 0 && !slices.ContainsFunc(h.former, a.isLike) {
			h.former = append(h.former, a)
		}
	}
}

func (a sharedAccess) isLike(b sharedAccess) bool {
	return a.store == b.store && a.scope == b.scope && a.bytes == b.bytes
}

// isAtomicWith reports whether each of two accesses is atomic in a scope that holds the other.
func (a sharedAccess) isAtomicWith(b sharedAccess) bool {
	switch narrower := max(a.scope, b.scope); {
	case a.scope == sem.NotAtomic || b.scope == sem.NotAtomic:
		return false
	case a.workgroup != b.workgroup:
		return narrower == sem.DeviceScope
	default:
		return narrower != sem.SubgroupScope || a.lane/sem.SubgroupSize == b.lane/sem.SubgroupSize
	}
}

func (l *lane) trackWord(a sharedAccess, o *Object, word int64) {
	const remembered = 3 // of each kind
	h := l.history(o, word)
	for _, old := range h.former {
		if old.workgroup != a.workgroup && l.racesWith(old, a) && l.noteRace(old, a, o, word) {
			return
		}
	}
	alike, last := 0, -1
	for i, old := range h.accesses {
		if l.racesWith(old, a) && l.noteRace(old, a, o, word) {
			return
		}
		if old.isLike(a) {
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
	case a.scope == sem.NotAtomic:
	case a.store:
		h.released = h.released.joined(l.order.released)
	default:
		l.order.pending = l.order.pending.joined(h.released)
	}
}

// racesWith reports whether an access of the lane races with an older one. Two stores of one
// value do not.
func (l *lane) racesWith(old, a sharedAccess) bool {
	switch {
	case old.bytes&a.bytes == 0 || old.isAtomicWith(a):
		return false
	case old.workgroup == a.workgroup && (old.lane == a.lane || l.order.past != nil && old.period < l.order.past[old.lane]):
		return false
	case old.store && a.store:
		return old.value != a.value
	}
	return old.store != a.store
}

// noteRace records a race, and reports whether it is a hazard. LLVM's rules let a compiler add a
// load that is not used. So there a load's race is none, and it gives undef if all its bytes are raced for.
func (l *lane) noteRace(old, a sharedAccess, o *Object, word int64) bool {
	describe := func() string {
		const text = "has a data race on word %d of %s: %s, and %s, with nothing to order them"
		return fmt.Sprintf(text, word/4, variableText(o), old, a)
	}
	if old.store == a.store || !l.Program.Traits.HasPoison {
		l.Hazards[DataRace] = describe()
		return true
	}
	if l.LoadRace == "" {
		l.LoadRace = describe()
	}
	l.order.spoilt = l.order.spoilt || l.RacingLoadsAreUndef && old.store && a.bytes&^old.bytes == 0
	return false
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
	verb += [...]string{"", " atomically", " atomically within its workgroup", " atomically within its subgroup"}[a.scope]
	if a.workgroup > 0 {
		verb = "of the next workgroup " + verb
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
	for _, space := range []sem.Spaces{sem.WorkgroupSpace, sem.DeviceSpace, sem.ImageSpace} {
		if (s|d.fenced)&space != 0 {
			d.epochs[space]++
		}
	}
	d.fenced = 0
}
