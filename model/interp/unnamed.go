package interp

import "github.com/cfgstep/cfgstep/model/sem"

// This file makes and ends the objects that have no name: locals, and blocks of the heap.

// A series is a kind of unnamed object. Each is numbered by itself, so that a
// block keeps its address when a pass adds or removes locals.
type series uint32

const (
	localSeries series = iota
	heapSeries
	outsideSeries // the blocks that outside calls return
	seriesCount
)

// unnamedSlot returns the place in Run.unnamed of an object that the run has made, or else nil.
func (run *Run) unnamedSlot(id uint32) (slot **Object, s series) {
	distance := id - sem.FirstUnnamed
	if run.Mirrored {
		distance = sem.LastUnnamed - id
	}
	number := distance / idStride
	s, index := series(number)%seriesCount, number/uint32(seriesCount)
	if distance%idStride != 0 || index >= uint32(len(run.unnamed[s])) {
		return nil, s
	}
	return &run.unnamed[s][index], s
}

// allocate makes an unnamed object. Its id is never used again.
func (l *lane) allocate(s series, size int64, align uint8) (*Object, sem.Cell) {
	const slot = 8
	l.hold(pageCost + slot)
	distance := idStride * uint32(seriesCount*series(len(l.unnamed[s]))+s)
	id := sem.FirstUnnamed + distance
	if l.Mirrored {
		id = sem.LastUnnamed - distance
	}
	var o *Object
	if n := len(l.spare); n > 0 {
		o, l.spare = l.spare[n-1], l.spare[:n-1]
	} else {
		o = new(Object)
	}
	o.header = header{ID: id, High: size, align: align, born: l.calls}
	o.held = &l.Memory
	l.unnamed[s] = append(l.unnamed[s], o)
	return o, sem.Cell{Bits: sem.AddressOf(id), Taint: sem.Taint{Approx: sem.AddressApprox}}
}

// allocateLocal makes an object that lasts until the function returns.
func (l *lane) allocateLocal(size int64, align uint8, dead bool) sem.Cell {
	o, address := l.allocate(localSeries, size, align)
	o.depth = int32(len(l.frames))
	o.dead, o.watched = dead, dead
	l.locals = append(l.locals, o)
	return address
}

// mallocAlign is the log of the alignment that C's malloc gives.
const mallocAlign = 4

func (l *lane) allocateHeap(size int64, align uint8, zeroed bool) sem.Cell {
	l.spend(slowCost)
	o, address := l.allocate(heapSeries, size, align)
	o.zeroed = zeroed
	if size >= unsized {
		o.oversized, o.High = true, 0
	}
	if l.Partner == nil { // a real malloc might fail; only a compiler may assume that it does not
		l.refuseOversized(o)
	}
	return address
}

func (l *lane) refuseOversized(o *Object) {
	if o != nil && o.oversized {
		l.stop(Exhausted, "it needs a block of 2 GiB or more")
	}
}

// IsBlock reports whether an id is that of a block of the heap, which may have been freed.
func (run *Run) IsBlock(id uint32) bool {
	slot, s := run.unnamedSlot(id)
	return slot != nil && s == heapSeries
}

// failingSetting names the input that says which call of malloc or calloc fails, from 1.
const failingSetting = "malloc.fails"

// allocationFails runs an OpFails. A compiler may drop an allocation, or assume
// that it succeeds. So once one can fail, each is a choice, and the later program
// need only agree with some way in which they go.
func (l *lane) allocationFails() sem.Cell {
	l.allocations++
	if _, given := l.Input.Words[Place{failingSetting, 0}]; l.allocations == 1 && (given || !l.Routine.Main) {
		l.failing = l.readInput(Source{failingSetting, 0, sem.I32, FailureRole}).Bits
	}
	if l.failing == 0 {
		return sem.Cell{}
	}
	l.Steered = true
	fails := sem.Cell{Bits: uint64(count(l.allocations == l.failing))}
	if l.Partner == nil { // nothing is being compared
		return fails
	}
	return *l.choose(&fails)
}

// release ends the life of an unnamed object.
func (l *lane) release(o *Object) {
	slot, _ := l.unnamedSlot(o.ID)
	*slot = nil
	o.forget()
	o.ID = 0
	l.Memory -= pageCost
	l.spare = append(l.spare, o)
}

func (l *lane) free(address sem.Cell) {
	if address.Bits == 0 && address.IsDefined() {
		return
	}
	o, offset := l.reach(&address, 0, 0)
	isPassed := o.Global != nil && o.Global.Passed && !o.readOnly
	if offset != 0 || o.IsLocal() || o.Global != nil && !isPassed || o.ID == sem.ObjectOf(0) {
		l.fail(address.Taint, sem.BadFree, "")
	}
	if l.auditing {
		l.auditFree(address.Tag, o)
	}
	if isPassed {
		o.Freed, o.Wrote = true, true
		return
	}
	l.release(o)
}

// lifetime starts or ends the life of a local. Of any other object, it spoils the bytes.
func (l *lane) lifetime(address, size sem.Cell, starts bool) {
	if !address.IsDefined() {
		return
	}
	o := l.object(sem.ObjectOf(address.Bits))
	switch {
	case o == nil:
	case !o.IsLocal():
		o.Discarded = true
	case sem.OffsetOf(address.Bits) == 0 && size.Bits >= uint64(o.High):
		o.forget()
		o.layers = nil
		o.dead, o.watched = !starts, !starts
		o.invariant = false
		o.escaped = 0
		l.top().forgetAccesses(o)
	}
}
