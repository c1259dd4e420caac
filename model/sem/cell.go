package sem

import (
	"math/big"
	"math/bits"
)

// A Cell holds up to 64 bits of a value. A wider integer takes several, the
// lowest first.
type Cell struct {
	Bits  uint64 // undefined bits have values too, so that a run can go on
	Undef uint64 // the bits that a later program may replace by any others
	Taint
	Tag Tag // of a pointer
}

// A Taint holds what a value passes on to all that is computed from it.
type Taint struct {
	Flags  Flags
	Approx ApproxID // an approximation on which it depends
	Source SourceID // the input on which it depends
}

// Flags say in what way a value is not defined. Undefined bits without any flag
// are arbitrary but fixed, as those of a frozen value are.
type Flags uint8

// The flags.
const (
	Poison      Flags = 1 << iota
	MaybePoison       // it is poison for some choice of undefined bits, or by a promise that is not shown
	Unstable          // its undefined bits may differ at each use, as those of LLVM's undef do
	Derived           // it was computed from such bits, so not every choice of its own need be possible
)

// A Tag says which parameter a pointer is derived from. The interpreter hands
// them out. It is 0 for none.
type Tag uint32

const (
	// AnyTag is that of a pointer that was an integer, and so may be derived from any.
	AnyTag Tag = astray - 1
	// astray marks a pointer that has left its object, whose id is in the other bits.
	astray Tag = 1 << 31
)

// IsAstray reports whether a pointer has gone so far that its address is another object's.
func (t Tag) IsAstray() bool { return t >= astray }

// A SourceID numbers the scalars that one run has read from its input, from 1.
type SourceID uint16

// Join returns the taint of a value that depends on two others. Of two
// approximations or two sources, it names the later.
func (t Taint) Join(u Taint) Taint {
	return Taint{t.Flags | u.Flags, max(t.Approx, u.Approx), max(t.Source, u.Source)}
}

// IsPoison reports whether a value is poison for certain.
func (t Taint) IsPoison() bool { return t.Flags&Poison != 0 }

// IsExact reports whether a value is neither poison nor approximate.
func (t Taint) IsExact() bool { return t.Flags&(Poison|MaybePoison) == 0 && t.Approx == 0 }

// ThroughAddress returns what a pointer passes on to what it is used for. Where
// an object lies does not matter to that.
func (t Taint) ThroughAddress() Taint {
	if t.Approx <= AddressApprox {
		return Taint{Flags: t.Flags}
	}
	return t
}

// IsDefined reports whether c is neither poison nor has undefined bits.
func (c Cell) IsDefined() bool { return c.Undef == 0 && c.Flags&(Poison|MaybePoison) == 0 }

// IsPlainUndef reports whether each use of c may choose its undefined bits freely.
func (c Cell) IsPlainUndef() bool { return c.Undef != 0 && c.Flags&(Unstable|Derived) == Unstable }

// derive notes that c was computed from undefined bits.
func (c *Cell) derive() {
	if c.Undef == 0 {
		c.Flags &^= Unstable | Derived
	} else if c.Flags&Unstable != 0 {
		c.Flags |= Derived
	}
}

// RefinedBy reports whether a later program may give the bits of d where an
// earlier gave c. Poison counts as no worse than undefined bits.
func (c Cell) RefinedBy(d Cell) bool {
	if d.IsPoison() {
		return !c.IsDefined()
	}
	return c.Flags&(Poison|MaybePoison) != 0 || c.allows(d.Bits)
}

// allows reports whether c may have some bits.
func (c Cell) allows(bits uint64) bool {
	if c.Approx == MagnitudeApprox && Order(int32(c.Bits), 0) == Order(int32(bits), 0) {
		return true
	}
	return (c.Bits^bits)&^c.Undef == 0
}

// StrictlyRefinedBy is RefinedBy under LLVM's order: poison is worse than undef,
// and undef is worse than any fixed value.
func (c Cell) StrictlyRefinedBy(d Cell) bool {
	switch {
	case c.Flags&(Poison|MaybePoison) != 0:
		return true
	case d.IsPoison():
		return false
	case d.IsPlainUndef() && (c.Flags&Unstable == 0 || d.Undef&^c.Undef != 0):
		return false
	}
	return c.allows(d.Bits)
}

// arbitrary is what undefined bits hold. It is unlikely to be right by chance.
const arbitrary = 0xA5A5A5A5A5A5A5A5

// UndefinedCell returns a cell of a width whose bits are all undefined.
func UndefinedCell(width int) Cell {
	return Cell{Bits: arbitrary & Mask(width), Undef: Mask(width), Taint: Taint{Flags: Unstable}}
}

// Summary returns the undefined bits and the taint of some cells together.
func Summary(cells []Cell) (all Cell) {
	for i := range cells {
		all.Undef |= cells[i].Undef
		all.Taint = all.Join(cells[i].Taint)
	}
	return all
}

// Mask returns a number whose lowest width bits are set.
func Mask(width int) uint64 { return 1<<uint(width) - 1 }

// AsSigned reads the lowest 1 to 64 bits of x in two's complement.
func AsSigned(x uint64, width int) int64 { return int64(x<<uint(64-width)) >> uint(64-width) }

// BigOf returns the number in some cells.
func BigOf(cells []Cell) *big.Int { return loadBig(new(big.Int), cells) }

// loadBig sets n to the number in some cells. It reuses n's memory.
func loadBig(n *big.Int, cells []Cell) *big.Int {
	words := n.Bits()[:0]
	for i := range cells {
		for shift := 0; shift < 64; shift += bits.UintSize {
			words = append(words, big.Word(cells[i].Bits>>shift))
		}
	}
	return n.SetBits(words)
}

// SetBig sets the bits of some cells to n, modulo 2 to the width.
func SetBig(cells []Cell, n *big.Int, width int) {
	words := n.Bits()
	var borrow uint64
	for i := range cells {
		var limb uint64
		for shift := 0; shift < 64 && len(words) > 0; shift += bits.UintSize {
			limb |= uint64(words[0]) << shift
			words = words[1:]
		}
		if n.Sign() < 0 {
			limb, borrow = bits.Sub64(0, limb, borrow)
		}
		cells[i].Bits = limb & Mask(min(width-64*i, 64))
	}
}
