package interp

import (
	"fmt"
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// nullSize is how far from address 0 an access counts as one through a null pointer.
const nullSize = 4096

// reach returns the object and the offset of an access, which must be valid.
func (l *lane) reach(pointer *sem.Cell, extra, size int64) (*Object, int64) {
	if pointer.Poison {
		l.fail(pointer.Taint, sem.PoisonAddress, "")
	} else if pointer.Undef != 0 {
		l.guess("an address is valid")
	}
	id, offset := sem.ObjectOf(pointer.Bits), sem.OffsetOf(pointer.Bits)+extra
	if id == 0 && offset < nullSize && l.Program.Traits.NullIsInvalid {
		l.fail(pointer.Taint, sem.NullAddress, "")
	}
	o := l.object(id)
	if o == nil {
		l.fail(pointer.Taint, sem.DeadObject, "")
	}
	if o.size >= 0 && (offset < 0 || offset+size > o.size) {
		l.fail(pointer.Taint, sem.OutOfBounds, l.Program.addressText(sem.AddressOf(id)))
	}
	for index := offset >> 6; index <= (offset+size-1)>>6; index++ {
		if o.existing(index) == nil {
			l.hold(pageCost)
		}
	}
	return o, offset
}

func (l *lane) load(pointer *sem.Cell, extra int64, s sem.Scalar) sem.Cell {
	o, offset := l.reach(pointer, extra, int64(s.Bytes()))
	c := l.Read(o, offset, s)
	if len(l.Input.Words) > maxInputWords+l.Input.given {
		l.stop(Exhausted, fmt.Sprintf("it reads more than %d words of input", maxInputWords))
	}
	if pointer.Approx > sem.AddressApprox {
		c.Taint = c.Join(pointer.Taint)
	}
	return c
}

// store returns the object and the offset that it wrote to.
func (l *lane) store(pointer *sem.Cell, extra int64, s sem.Scalar, c sem.Cell) (*Object, int64) {
	o, offset := l.reach(pointer, extra, int64(s.Bytes()))
	if o.Global != nil && o.Global.ReadOnly {
		l.fail(pointer.Taint, sem.WritesConstant, o.Name)
	}
	l.rely(pointer.Taint)
	o.write(offset, s, c)
	return o, offset
}

// stores runs a store, and those straight after it that go on with an array in
// the same page. They need none of its checks.
func (l *lane) stores(f *frame, first *sem.Instr) {
	s := first.Scalar()
	o, offset := l.store(&f.regs[first.A], int64(first.Aux), s, f.regs[first.B])
	if f.fn.Code[f.pc].Op != sem.OpStore {
		return
	}
	p, start := o.page(offset)
	size, room := s.Bytes(), uint(pageSize)
	if o.size >= 0 {
		room = min(room, start+uint(o.size-offset))
	}
	at := start + size
	for ; at+size <= room; at += size {
		in := &f.fn.Code[f.pc]
		if in.Op != sem.OpStore || in.A != first.A || in.Aux != first.Aux+int32(at-start) || in.Scalar() != s {
			break
		}
		p.set(at, size, f.regs[in.B])
		f.pc++
	}
	p.stored(start, min(at, pageSize)-start, s)
}

// count returns a value that says how much memory is meant.
func (l *lane) count(c sem.Cell) int64 {
	l.decide(&c)
	return int64(min(c.Bits, math.MaxInt32))
}

// extent returns how many bytes are to be written at an address. It ends the
// run at once if no run could hold so many.
func (l *lane) extent(to *sem.Cell, size sem.Cell) int64 {
	n := l.count(size)
	if n > int64(maxMemory/pageCost*pageSize) {
		l.reach(to, 0, n)
	}
	return n
}

func (l *lane) copy(to, from *sem.Cell, size sem.Cell) {
	n := l.extent(to, size)
	backwards := to.Bits > from.Bits && sem.ObjectOf(to.Bits) == sem.ObjectOf(from.Bits)
	for i := range n {
		if backwards {
			i = n - 1 - i
		}
		l.spend(byteCost)
		l.store(to, i, sem.I8, l.load(from, i, sem.I8))
	}
}

func (l *lane) set(to *sem.Cell, value, size sem.Cell) {
	for i := range l.extent(to, size) {
		l.spend(byteCost)
		l.store(to, i, sem.I8, value)
	}
}

// lengthAt returns how many bytes lie at and after an address.
func (l *lane) lengthAt(address *sem.Cell) sem.Cell {
	o, offset := l.reach(address, 0, 0)
	if o.Global == nil {
		return sem.Cell{Bits: uint64(o.size - offset)}
	}
	length := l.length(o.Name)
	length.Bits = uint64(max(int64(length.Bits)-offset%sem.ElementStride, 0))
	return length
}

// narrowOffset is how many bits of a 32-bit address are its offset. The others
// number the objects whose addresses the run has narrowed.
const narrowOffset = 20

func (l *lane) narrow(c sem.Cell) sem.Cell {
	if id := sem.ObjectOf(c.Bits); id != 0 {
		slot := slices.Index(l.narrowed, id)
		if slot < 0 {
			slot = len(l.narrowed)
			l.narrowed = append(l.narrowed, id)
		}
		if slot >= 1<<(31-narrowOffset) || c.Bits&sem.Mask(32) >= 1<<narrowOffset {
			l.stop(Unsupported, "an address does not fit in 32 bits")
		}
		c.Bits |= 1<<31 | uint64(slot)<<narrowOffset
		c.Approx = max(c.Approx, sem.AddressApprox)
	}
	c.Bits &= sem.Mask(32)
	c.Undef &= sem.Mask(32)
	return c
}

func (l *lane) widen(c sem.Cell) sem.Cell {
	if slot := c.Bits>>narrowOffset ^ 1<<(31-narrowOffset); slot < uint64(len(l.narrowed)) {
		c.Bits = sem.AddressOf(l.narrowed[slot]) | c.Bits&sem.Mask(narrowOffset)
	}
	return c
}
