package llvm

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// The memory of a run is little-endian. For a big-endian target, each load and
// store of a number swaps its bytes. Pointers are not swapped, so that a run can
// still follow them. What could tell the difference is approximate: a cast
// between pointers and integers, variable arguments, and most library functions.

var bigEndian = unmodelled("a big-endian data layout")

// bitcast returns the bits of v as another type. On a big-endian target, the first element has the highest bits.
func (s *semantics) bitcast(b *sem.Builder, v sem.Value, to sem.Type) sem.Value {
	if !s.target.bigEndian {
		return b.Bitcast(v, to)
	}
	return reversed(b.Bitcast(reversed(v), to))
}

func reversed(v sem.Value) sem.Value {
	v = slices.Clone(v)
	slices.Reverse(v)
	return v
}

func (s *semantics) isSwapped(x sem.Scalar) bool {
	return s.target.bigEndian && x.Kind != sem.Pointer && x.Bytes() > 1
}

func inWholeBytes(x sem.Scalar) sem.Scalar { return sem.Scalar{Bits: 8 * int(x.Bytes())} }

// swapBytes reverses the bytes of an integer.
func swapBytes(b *sem.Builder, x sem.Reg) sem.Reg {
	s := b.Scalar(x)
	bytes := b.Bitcast(sem.Value{x}, slices.Repeat(sem.Type{sem.I8}, int(s.Bytes())))
	return b.Bitcast(reversed(bytes), sem.Type{s})[0]
}

// inMemoryOrder returns what is stored for a scalar.
func (s *semantics) inMemoryOrder(b *sem.Builder, x sem.Reg) sem.Reg {
	scalar := b.Scalar(x)
	if !s.isSwapped(scalar) {
		return x
	}
	if scalar.Bits%8 != 0 { // nothing says what fills its last byte
		x = b.Approximate(x, bigEndian)
	}
	return swapBytes(b, b.Convert(b.Retype(x, sem.Scalar{Bits: scalar.Bits}), inWholeBytes(scalar), false))
}

// loadScalar loads a scalar that is held in a slot.
func (l lowering) loadScalar(a sem.Access, address sem.Reg, at slot, s sem.Scalar) sem.Reg {
	b := l.b
	if !l.isSwapped(s) {
		return b.ConvertAddress(b.LoadAs(a, address, at.offset, at.Scalar), s)
	}
	x := swapBytes(b, b.LoadAs(a, address, at.offset, inWholeBytes(s)))
	return b.Retype(b.Convert(x, sem.Scalar{Bits: s.Bits}, false), s)
}
