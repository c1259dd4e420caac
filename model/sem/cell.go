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
}

// A Taint holds what a value passes on to all that is computed from it.
type Taint struct {
	Poison bool
	Approx ApproxID // an approximation on which it depends
	Source SourceID // the input on which it depends
}

// A SourceID numbers the scalars that one run has read from its input, from 1.
type SourceID uint16

// Join returns the taint of a value that depends on two others. Of two
// approximations or two sources, it names the later.
func (t Taint) Join(u Taint) Taint {
	switch {
	case t.Poison == u.Poison:
		return Taint{t.Poison, max(t.Approx, u.Approx), max(t.Source, u.Source)}
	case t.Poison: // the result is poison whatever the other value is
		return t
	}
	return u
}

// IsExact reports whether a value is neither poison nor approximate.
func (t Taint) IsExact() bool { return !t.Poison && t.Approx == 0 }

// ThroughAddress returns what a pointer passes on to what it is used for. Where
// an object lies does not matter to that.
func (t Taint) ThroughAddress() Taint {
	if !t.Poison && t.Approx <= AddressApprox {
		return Taint{}
	}
	return t
}

// IsDefined reports whether c is neither poison nor has undefined bits.
func (c Cell) IsDefined() bool { return c.Undef == 0 && !c.Poison }

// RefinedBy reports whether a later program may give d where an earlier gave c.
func (c Cell) RefinedBy(d Cell) bool {
	if d.Poison {
		return !c.IsDefined()
	}
	return c.Poison || (c.Bits^d.Bits)&^c.Undef == 0
}

// arbitrary is what undefined bits hold. It is unlikely to be right by chance.
const arbitrary = 0xA5A5A5A5A5A5A5A5

// UndefinedCell returns a cell of a width whose bits are all undefined.
func UndefinedCell(width int) Cell { return Cell{Bits: arbitrary & Mask(width), Undef: Mask(width)} }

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
