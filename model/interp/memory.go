package interp

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// nullSize is how far from address 0 an access counts as one through a null pointer.
const nullSize = 4096

// isNull reports whether an address is one that no object has.
func (l *lane) isNull(address uint64) bool {
	return address+nullSize < 2*nullSize && l.Program.Traits.NullIsInvalid && !l.allowsNull()
}

// allowsNull reports whether the function in progress takes address 0 to be valid.
func (l *lane) allowsNull() bool { return l.top().fn.NullIsValid }

// reach returns the object and the offset of an access, which must be in its bounds.
func (l *lane) reach(pointer *sem.Cell, extra, size int64) (*Object, int64) {
	if !pointer.IsDefined() || pointer.Tag.IsAstray() {
		if pointer.IsPoison() || pointer.Tag.IsAstray() || pointer.IsPlainUndef() && l.Program.Traits.HasPoison {
			l.fail(pointer.Taint, sem.PoisonAddress, "")
		}
		l.guess("an address is valid")
	}
	id, offset := sem.ObjectOf(pointer.Bits), sem.OffsetOf(pointer.Bits)+extra
	if id == 0 && l.isNull(pointer.Bits) {
		l.fail(pointer.Taint, sem.NullAddress, "")
	}
	o := l.object(id)
	if o == nil || o.Freed {
		l.fail(sem.Taint{Approx: pointer.Approx}, sem.DeadObject, "")
	}
	if offset < o.Low || offset+size > o.High {
		l.refuseOversized(o)
		l.fail(pointer.Taint, sem.OutOfBounds, l.Program.addressText(sem.AddressOf(id)))
	}
	if o.watched {
		if o.released {
			l.fail(sem.Taint{Approx: pointer.Approx}, sem.DeadObject, "")
		}
		o.need(offset, offset+size)
	}
	return o, offset
}

// need notes that the run relies on a range being within the object.
func (o *Object) need(from, to int64) {
	if from < 0 || o.Reach < 0 {
		o.Reach = -1
	} else {
		o.Reach = max(o.Reach, to)
	}
}

// isAligned reports whether an address into an object is a multiple of 2 to some power.
func isAligned(o *Object, address uint64, log uint8) bool {
	return address&sem.Mask(int(log)) == 0 && (o == nil || log <= o.align)
}

// checked returns the object and the offset of a load or a store, after the checks that both need.
func (l *lane) checked(f *frame, in *sem.Instr) (*Object, int64) {
	pointer, size := &f.regs[in.A], int64(in.Width+7)/8
	o, offset := l.reach(pointer, int64(in.Aux), size)
	if !isAligned(o, pointer.Bits, in.Flags) {
		l.breach(pointer.Taint, sem.Misaligned)
	}
	if in.C != 0 && l.AuditClasses {
		l.auditClass(f, f.fn.Classes[in.C], o, offset, size, in.Op == sem.OpStore)
	}
	if l.races != nil && !l.helper {
		l.track(f, in, o, offset)
	}
	return o, offset
}

func (l *lane) load(pointer *sem.Cell, extra int64, s sem.Scalar) sem.Cell {
	o, offset := l.reach(pointer, extra, int64(s.Bytes()))
	return l.loadFrom(pointer, o, offset, s)
}

func (l *lane) loadFrom(pointer *sem.Cell, o *Object, offset int64, s sem.Scalar) sem.Cell {
	if l.auditing {
		l.audit(pointer.Tag, o, offset, int64(s.Bytes()), false)
	}
	if o.dead {
		return sem.Cell{Taint: sem.Taint{Flags: sem.Poison}}
	}
	c := l.Read(o, offset, s)
	if c.IsPoison() && l.ReadPoison && !l.isAllPoison(o, offset, s) {
		c.Flags = c.Flags&^sem.Poison | sem.MaybePoison
	}
	if c.Source != 0 {
		l.limitInput()
	} else if l.Program.Traits.HasPoison { // the input has chosen what is read
		c.Source = pointer.Source
	}
	if pointer.Approx > sem.AddressApprox {
		c.Approx = max(c.Approx, pointer.Approx)
	}
	return c
}

// isAllPoison reports whether each byte of a scalar is. Compilers copy memory as wide
// integers, as if poison in one byte did not spread, and are not blamed where the input put it there.
func (l *lane) isAllPoison(o *Object, offset int64, s sem.Scalar) bool {
	for i := range int64(s.Bytes()) {
		if !l.Read(o, offset+i, sem.I8).IsPoison() {
			return false
		}
	}
	return true
}

// willWrite checks that a range within an object may be written.
func (l *lane) willWrite(pointer *sem.Cell, o *Object, offset, size int64) {
	if o.watched {
		switch {
		case o.readOnly:
			l.fail(sem.Taint{Approx: pointer.Approx}, sem.WritesConstant, o.Name)
		case o.dead:
			l.fail(sem.Taint{}, sem.DeadObject, "")
		case o.invariant:
			l.tolerate("it writes memory that was promised to be invariant")
		}
		o.Wrote = true
	}
	if l.auditing {
		l.audit(pointer.Tag, o, offset, size, true)
	}
	if pointer.Approx > sem.AddressApprox {
		l.Approx = max(l.Approx, pointer.Approx)
	}
	if l.Memory > maxMemory {
		l.hold(0)
	}
}

func (l *lane) store(pointer *sem.Cell, extra int64, s sem.Scalar, c sem.Cell) {
	o, offset := l.reach(pointer, extra, int64(s.Bytes()))
	l.willWrite(pointer, o, offset, int64(s.Bytes()))
	o.write(offset, s, c)
}

// stores runs a store, and those straight after it that go on with an array in
// the same page. They need none of its checks.
func (l *lane) stores(f *frame, first *sem.Instr) {
	s, value := first.Scalar(), f.regs[first.B]
	isPadded := s.Bits%8 != 0 && l.Program.Traits.HasPoison
	if isPadded { // LLVM does not say what becomes of the rest of the last byte
		value.Undef |= sem.Mask(8*int(s.Bytes())) &^ sem.Mask(s.Bits)
	}
	o, offset := l.checked(f, first)
	if l.helper && isShared(o) {
		return
	}
	l.willWrite(&f.regs[first.A], o, offset, int64(s.Bytes()))
	if first.C != 0 && l.FindsClashes && l.auditing {
		l.watchClashes(f, first, o, offset, &value)
	}
	o.write(offset, s, value)
	if value.Tag != 0 && l.auditing {
		l.noteStored(value.Tag, o, offset)
	}
	needsChecks := o.watched || l.auditing || l.Watch != nil || l.races != nil && isShared(o)
	if f.fn.Code[f.pc].Op != sem.OpStore || needsChecks || isPadded {
		return
	}
	p, start := o.page(offset)
	size := s.Bytes()
	room := uint(min(pageSize, int64(start)+o.High-offset))
	at := start + size
	for ; at+size <= room; at += size {
		in := &f.fn.Code[f.pc]
		goesOn := in.Op == sem.OpStore && in.A == first.A && in.Aux == first.Aux+int32(at-start)
		if !goesOn || in.Scalar() != s || in.Flags > first.Flags {
			break
		}
		p.set(at, size, f.regs[in.B])
		f.pc++
	}
	p.stored(start, min(at, pageSize)-start, s)
}

// offsetInBounds runs an OpInBounds.
func (l *lane) offsetInBounds(in *sem.Instr, x, y *sem.Cell) sem.Cell {
	out := sem.Cell{Taint: x.Join(y.Taint)}
	in.Offset(&out, x, y)
	if out.Undef != 0 {
		out.Flags |= sem.MaybePoison
		return out
	}
	if y.Bits == 0 {
		return out
	}
	id := sem.ObjectOf(x.Bits)
	from, to := sem.OffsetOf(x.Bits), sem.OffsetOf(out.Bits)
	o := l.object(id)
	l.refuseOversized(o)
	switch {
	case id != sem.ObjectOf(out.Bits) || x.Tag.IsAstray() || id == 0 && (x.Bits == 0 || out.Bits == 0) && l.isNull(0):
		out.Flags |= sem.Poison
	case o == nil: // its bounds went with it
	case min(from, to) < o.Low || max(from, to) > o.High:
		out.Flags |= sem.Poison
	case o.watched:
		o.need(min(from, to), max(from, to))
	}
	return out
}

// castAddress runs an OpCastAddress. A program that has an address as a number can align it by hand.
func (l *lane) castAddress(c sem.Cell, toPointer bool) sem.Cell {
	if c.Approx != 0 || c.Bits >= sem.AddressOf(sem.FirstVariable) {
		if slot, _ := l.unnamedSlot(sem.ObjectOf(c.Bits)); slot != nil && *slot != nil {
			(*slot).align = fullyAligned
		} else if l.Program.ByID[sem.ObjectOf(c.Bits)] != nil {
			l.object(sem.ObjectOf(c.Bits)).align = fullyAligned
		}
	}
	if toPointer || c.Tag.IsAstray() {
		c.Tag = sem.AnyTag
	}
	return c
}

// testAlignment runs an OpIsAligned.
func (l *lane) testAlignment(address sem.Cell, log uint8) sem.Cell {
	out := sem.Cell{Taint: address.Taint, Undef: min(address.Undef&sem.Mask(int(log)), 1)}
	if out.Approx == sem.AddressApprox {
		out.Approx = 0
	}
	var o *Object
	if id := sem.ObjectOf(address.Bits); id >= sem.FirstVariable && address.IsDefined() {
		o = l.object(id)
	}
	out.Bits = uint64(count(isAligned(o, address.Bits, log)))
	return out
}

// requireBytes runs an OpReaches.
func (l *lane) requireBytes(address, size sem.Cell, need sem.Need) {
	if size.Bits == 0 {
		return
	}
	writable := need&sem.Writable != 0
	var o *Object
	if address.IsDefined() && !address.Tag.IsAstray() && !l.isNull(address.Bits) {
		o = l.object(sem.ObjectOf(address.Bits))
	}
	l.refuseOversized(o)
	from := sem.OffsetOf(address.Bits)
	to := from + int64(min(size.Bits, math.MaxUint32))
	if o != nil {
		o.pinned = true
	}
	switch {
	case address.Flags&sem.MaybePoison != 0 || address.Undef != 0 && !address.IsPlainUndef():
		l.guess("an address is valid")
	case o == nil || o.Freed || o.released || from < o.Low || to > o.High || writable && o.readOnly:
		l.breach(address.Taint, sem.NotDereferenceable)
	case need&sem.Lasting != 0 && int(o.depth) == len(l.frames):
		l.breach(sem.Taint{}, sem.NotDereferenceable)
	case o.watched:
		o.need(from, to)
		o.Wrote = o.Wrote || writable
	}
}

// count returns a value that says how much memory is meant.
func (l *lane) count(c sem.Cell) int64 {
	l.decide(&c)
	return int64(min(c.Bits, math.MaxInt32))
}

// lengthAt returns how many bytes lie at and after an address.
func (l *lane) lengthAt(address *sem.Cell) sem.Cell {
	o, offset := l.reach(address, 0, 0)
	if o.Global == nil {
		return sem.Cell{Bits: uint64(o.High - offset)}
	}
	length := l.length(o.Name, int(offset%sem.ElementStride))
	length.Bits = uint64(max(int64(length.Bits)-offset%sem.ElementStride, 0))
	return length
}

// narrowOffset is how many bits of a 32-bit address are its offset. The others
// number the objects whose addresses the run has narrowed.
const narrowOffset = 20

func (l *lane) narrow(c sem.Cell) sem.Cell {
	c = l.castAddress(c, false)
	if id := sem.ObjectOf(c.Bits); id != 0 {
		slot := slices.Index(l.narrowed, id)
		if slot < 0 {
			slot = len(l.narrowed)
			l.narrowed = append(l.narrowed, id)
		}
		if slot >= 1<<(31-narrowOffset) || c.Bits&sem.Mask(32) >= 1<<narrowOffset {
			l.stop(Unsupported, "an address does not fit in 32 bits")
		}
		c.Bits |= 1<<31 | l.placed(uint64(slot))<<narrowOffset
		c.Approx = max(c.Approx, sem.AddressApprox)
	}
	c.Bits &= sem.Mask(32)
	c.Undef &= sem.Mask(32)
	return c
}

// placed returns where the object in a slot lies, and the other way round.
func (run *Run) placed(slot uint64) uint64 {
	if run.Mirrored {
		return slot ^ sem.Mask(31-narrowOffset)
	}
	return slot
}

// Widen returns the address for which 32 bits stand in this run. A number that
// no address went into stands for itself, or an input could hit an object by chance.
func (run *Run) Widen(c sem.Cell) sem.Cell {
	slot := run.placed(c.Bits>>narrowOffset ^ 1<<(31-narrowOffset))
	if c.Approx != 0 && slot < uint64(len(run.narrowed)) {
		c.Bits = sem.AddressOf(run.narrowed[slot]) | c.Bits&sem.Mask(narrowOffset)
	}
	c.Tag = sem.AnyTag
	return c
}
