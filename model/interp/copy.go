package interp

import (
	"github.com/cfgstep/cfgstep/model/sem"
)

// destination returns the object and the offset at which some bytes are to be written.
func (l *lane) destination(to *sem.Cell, n int64) (*Object, int64) {
	o, offset := l.reach(to, 0, n)
	if n/pageSize*int64(pageCost) > maxMemory {
		l.hold(maxMemory + 1)
	}
	l.willWrite(to, o, offset, n)
	l.spend(int(n))
	return o, offset
}

func (l *lane) copy(to, from *sem.Cell, n int64, disjoint bool) {
	if n == 0 {
		return
	}
	src, at := l.reach(from, 0, n)
	dst, offset := l.destination(to, n)
	if l.auditing {
		l.audit(from.Tag, src, at, n, false)
	}
	overlaps := src == dst && offset != at && offset < at+n && at < offset+n
	if overlaps && disjoint {
		l.breach(to.Join(from.Taint), sem.OverlappingCopy)
	}
	if from.Approx > sem.AddressApprox {
		l.Approx = max(l.Approx, from.Approx)
	}
	if src.dead {
		l.fillBytes(dst, offset, n, sem.Cell{Taint: sem.Taint{Flags: sem.Poison}})
		return
	}
	l.materialize(from, src, at, n)
	source := &src.bytes
	if overlaps {
		source = new(bytes)
		copyBytes(source, at, &src.bytes, at, n)
	}
	copyBytes(&dst.bytes, offset, source, at, n)
}

// materialize fills in a range that is about to be copied. Where the input gives
// it, each other aligned word is drawn as a pointer, since its type is not known.
func (l *lane) materialize(pointer *sem.Cell, o *Object, from, n int64) {
	for at := from; at < from+n; {
		p, place := o.page(at)
		if span := spanOf(int64(place), int64(place)+from+n-at); p.present&span == span {
			at += pageSize - int64(place)
			continue
		}
		s := sem.I8
		switch left := from + n - at; {
		case at%8 == 0 && left >= 8 && l.Input.Seed != 0 && sem.Mix(l.Input.Seed, uint64(at))%2 == 0:
			s = sem.Ptr
		case at%4 == 0 && left >= 4:
			s = sem.I32
		}
		l.loadFrom(pointer, o, at, s)
		at += int64(s.Bytes())
	}
}

func copyBytes(dst *bytes, to int64, src *bytes, from, n int64) {
	for n > 0 {
		p, at := dst.page(to)
		q, place := src.page(from)
		size := uint(min(n, int64(pageSize-max(at, place))))
		p.copyFrom(at, q, place, size)
		p.stored(at, size, sem.I8)
		to += int64(size)
		from += int64(size)
		n -= int64(size)
	}
}

func (l *lane) set(to *sem.Cell, value sem.Cell, n int64) {
	if n > 0 {
		o, offset := l.destination(to, n)
		l.fillBytes(o, offset, n, value)
	}
}

func (l *lane) fillBytes(o *Object, offset, n int64, value sem.Cell) {
	const everyByte = 0x0101010101010101
	value.Bits = value.Bits & 0xFF * everyByte
	value.Undef = value.Undef & 0xFF * everyByte
	for ; n > 0; n, offset = n-8, offset+8 {
		o.write(offset, sem.Scalar{Bits: 8 * int(min(n, 8))}, value)
	}
	l.hold(0)
}
