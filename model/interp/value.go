package interp

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// Kind says how the bits of a scalar are read.
type Kind uint8

// The kinds of scalar.
const (
	Int     Kind = iota // a Boolean has one bit
	Float               // IEEE 754, of 16, 32 or 64 bits
	BFloat              // the upper half of a 32-bit float
	Pointer             // an address of 64 bits
	Choice              // an integer whose seeded inputs are zero half of the time
)

// A Scalar is the type of a register.
type Scalar struct {
	Kind Kind
	Bits int
}

// Common scalars.
var (
	Bool = Scalar{Int, 1}
	I32  = Scalar{Int, 32}
	I64  = Scalar{Int, 64}
	Ptr  = Scalar{Pointer, 64}
)

// IsFloat reports whether s is a floating-point number.
func (s Scalar) IsFloat() bool { return s.Kind == Float || s.Kind == BFloat }

// limbs returns how many cells hold a scalar.
func (s Scalar) limbs() int { return (s.Bits + 63) / 64 }

// limb returns the type of one of those cells.
func (s Scalar) limb(i int) Scalar { return Scalar{s.Kind, min(s.Bits-64*i, 64)} }

// A Type lists the scalars of a value, with every aggregate spread out.
type Type []Scalar

// A Reg holds one scalar in each call of a function.
type Reg int32

// A Value is a register for each scalar of a Type.
type Value []Reg

// A cell holds up to 64 bits at run time. A wider integer takes several, the
// lowest first. Undefined bits have values too, so that a run can go on.
type cell struct {
	bits, undef uint64
	mark        mark
}

// A mark says where a cell came from. A result takes the greatest mark of its
// operands: poison, or else a doubt, or else the input that was read last.
type mark uint32

const (
	firstDoubt   mark = 1 << 16 // the marks below it count the sources of a run
	addressDoubt      = firstDoubt
	nanDoubt          = 2 * firstDoubt
	poison       mark = 1 << 31
)

// arbitrary is what undefined bits hold. It is unlikely to be right by chance.
const arbitrary = 0xA5A5A5A5A5A5A5A5

func ones(width int) uint64 { return 1<<uint(width) - 1 }

func signed(bits uint64, width int) int64 { return int64(bits<<uint(64-width)) >> uint(64-width) }

func undefined(width int) cell { return cell{bits: arbitrary & ones(width), undef: ones(width)} }

func (c cell) poisoned() bool { return c.mark >= poison }

// doubt returns the doubt in a mark, or 0.
func (m mark) doubt() mark { return m &^ poison &^ (firstDoubt - 1) }

// throughAddress returns what a pointer's mark passes on to what it is used
// for: where an object lies does not matter to that.
func (m mark) throughAddress() mark {
	if m < nanDoubt {
		return 0
	}
	return m
}

// refinedBy reports whether a later program may give d where an earlier gave c.
func (c cell) refinedBy(d cell) bool {
	if d.poisoned() {
		return c.poisoned() || c.undef != 0
	}
	return c.poisoned() || (c.bits^d.bits)&^c.undef == 0
}

// mix combines hashes. It is the finalizer of SplitMix64.
func mix(h, x uint64) uint64 {
	h = (h ^ x) + 0x9E3779B97F4A7C15 + h<<7
	h = (h ^ h>>30) * 0xBF58476D1CE4E5B9
	h = (h ^ h>>27) * 0x94D049BB133111EB
	return h ^ h>>31
}

func hashText(s string) uint64 {
	h := uint64(len(s))
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * 0x100000001B3
	}
	return mix(h, 0)
}

// join returns the number in some cells.
func join(cells []cell) *big.Int {
	n := new(big.Int)
	for _, c := range slices.Backward(cells) {
		n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(c.bits))
	}
	return n
}

// spread sets the bits of some cells to n, modulo 2 to the width.
func spread(cells []cell, n *big.Int, width int) {
	rest, low := new(big.Int).Set(n), new(big.Int).SetUint64(ones(64))
	for i := range cells {
		cells[i].bits = new(big.Int).And(rest, low).Uint64() & ones(min(width-64*i, 64))
		rest.Rsh(rest, 64)
	}
}

// summary returns the undefined bits and the mark of some cells together.
func summary(cells []cell) (all cell) {
	for _, c := range cells {
		all.undef, all.mark = all.undef|c.undef, max(all.mark, c.mark)
	}
	return all
}

// numberText returns a scalar as an input is written: unsigned, or with a point.
func numberText(s Scalar, cells []cell) string {
	switch {
	case s.IsFloat():
		text := strconv.FormatFloat(s.decode(cells[0].bits), 'g', -1, max(s.Bits, 32))
		if !strings.ContainsAny(text, ".eIN") {
			text += ".0"
		}
		return text
	case s.Bits > 64:
		return join(cells).String()
	}
	return strconv.FormatUint(cells[0].bits, 10)
}

func (p *Program) scalarText(s Scalar, cells []cell) string {
	switch all := summary(cells); {
	case all.poisoned():
		return "poison"
	case all.undef == ones(min(s.Bits, 64)):
		return "undefined"
	case all.undef != 0:
		return numberText(s, cells) + " (partly undefined)"
	case s.Kind == Pointer:
		return p.addressText(cells[0].bits)
	}
	return numberText(s, cells)
}

// scalarTexts returns each scalar of a value as text.
func (p *Program) scalarTexts(t Type, cells []cell) []string {
	texts := make([]string, len(t))
	for i, s := range t {
		texts[i], cells = p.scalarText(s, cells[:s.limbs()]), cells[s.limbs():]
	}
	return texts
}

// valueText returns a value as text, cut short if it is long.
func (p *Program) valueText(t Type, cells []cell) string {
	const most = 16
	texts := p.scalarTexts(t[:min(len(t), most)], cells)
	if len(t) == 1 {
		return texts[0]
	}
	if len(t) > most {
		texts = append(texts, "…")
	}
	return "(" + strings.Join(texts, ", ") + ")"
}
