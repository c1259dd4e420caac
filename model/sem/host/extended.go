package host

import (
	"math"
	"math/big"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds the arithmetic of the x87's long double.

// Extended is the register that holds one: 64 bits of significand, 15 of exponent, and the sign.
var Extended = sem.Scalar{Bits: 80}

// The operations on such numbers.
const (
	// ExtendedArithmetic has +, -, * or / as its data.
	ExtendedArithmetic = "long double arithmetic"
	// ExtendedCompare gives the sem.Relation in which two stand, as a byte.
	ExtendedCompare = "long double comparison"
	// ToExtended takes a double, or a signed integer of any width.
	ToExtended = "to long double"
	// ExtendedToFloat has the name of the result's scalar as its data.
	ExtendedToFloat = "long double to float"
	// ExtendedToInteger gives a signed integer of ExtendedIntegerBits, or poison.
	ExtendedToInteger = "long double to integer"

	ExtendedIntegerBits = 192
)

const (
	extendedBias    = 16383
	extendedSpecial = 0x7fff // the exponent of an infinity or a NaN
	extendedSign    = 0x8000
)

var extendedOps = map[string]Op{
	ExtendedArithmetic: (*Call).extendedArithmetic,
	ExtendedCompare: func(c *Call) {
		x, y := decodeExtended(c.args), decodeExtended(c.args[2:])
		c.results[0].Bits = uint64(sem.Unordered)
		if !x.isNaN && !y.isNaN {
			c.results[0].Bits = uint64(sem.Order(x.Cmp(y.Float), 0))
		}
	},
	ToExtended: func(c *Call) {
		s := c.site.Types[0]
		if s.IsFloat() {
			c.giveExtended(decodeFloat(s, c.args[0].Bits))
			return
		}
		n := sem.BigOf(c.args)
		if n.Bit(s.Bits-1) != 0 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(s.Bits)))
		}
		c.giveExtended(float{Float: newExtended().SetInt(n)})
	},
	ExtendedToFloat: func(c *Call) {
		x, s := decodeExtended(c.args), sem.F64
		rounded, _ := x.Float64()
		if c.site.Data == sem.F32.String() {
			single, _ := x.Float32()
			rounded, s = float64(single), sem.F32
		}
		c.results[0].Bits = s.Encode(rounded)
		if x.isNaN {
			c.results[0] = sem.Cell{Bits: s.Encode(math.NaN()), Taint: sem.Taint{Approx: sem.NonFiniteApprox}}
		}
	},
	ExtendedToInteger: func(c *Call) {
		x := decodeExtended(c.args)
		if x.isNaN || x.IsInf() || x.MantExp(nil) >= ExtendedIntegerBits {
			c.taken.Flags |= sem.Poison
			return
		}
		n, _ := x.Int(nil)
		sem.SetBig(c.results, n, ExtendedIntegerBits)
	},
}

// A float is a number of any precision, or a NaN with the sign of that number.
type float struct {
	*big.Float
	isNaN bool
}

func newExtended() *big.Float { return new(big.Float).SetPrec(64) }

func decodeFloat(s sem.Scalar, bits uint64) float {
	x := s.Decode(bits)
	if math.IsNaN(x) {
		return float{big.NewFloat(1 - 2*float64(bits>>(s.Bits-1))), true}
	}
	return float{Float: big.NewFloat(x)}
}

func decodeExtended(cells []sem.Cell) float {
	significand, exponent := cells[0].Bits, int(cells[1].Bits&extendedSpecial)
	x := float{Float: newExtended().SetUint64(significand)}
	x.SetMantExp(x.Float, max(exponent, 1)-extendedBias-63)
	if exponent == extendedSpecial {
		x.SetInf(false)
		x.isNaN = significand<<1 != 0
	}
	if cells[1].Bits&extendedSign != 0 {
		x.Neg(x.Float)
	}
	return x
}

// giveExtended makes a number of up to 64 significant bits the result.
func (c *Call) giveExtended(x float) {
	low, high := &c.results[0], &c.results[1]
	switch exponent := x.MantExp(nil) - 1 + extendedBias; {
	case x.isNaN:
		low.Bits, high.Bits = 3<<62, extendedSpecial
		c.taken.Approx = max(c.taken.Approx, sem.NonFiniteApprox)
	case x.IsInf() || exponent >= extendedSpecial:
		low.Bits, high.Bits = 1<<63, extendedSpecial
	case x.Sign() != 0:
		scaled := newExtended().SetMantExp(x.Float, 63+extendedBias-max(exponent, 1))
		low.Bits, _ = scaled.Abs(scaled).Uint64()
		high.Bits = uint64(max(exponent, 0))
		if exponent < 1 {
			c.taken.Approx = max(c.taken.Approx, c.ApproxID(sem.Approximation{Kind: sem.Rounding}))
		}
	}
	if x.Signbit() {
		high.Bits |= extendedSign
	}
}

func (c *Call) extendedArithmetic() {
	const cost = 32
	c.Spend(cost, 0)
	x, y := decodeExtended(c.args), decodeExtended(c.args[2:])
	if c.site.Data == "-" {
		y.Neg(y.Float)
	}
	r := float{newExtended(), x.isNaN || y.isNaN}
	apply := r.Add
	switch c.site.Data {
	case "*":
		apply = r.Mul
		r.isNaN = r.isNaN || x.IsInf() && y.Sign() == 0 || x.Sign() == 0 && y.IsInf()
	case "/":
		apply = r.Quo
		r.isNaN = r.isNaN || x.IsInf() && y.IsInf() || x.Sign() == 0 && y.Sign() == 0
	default:
		r.isNaN = r.isNaN || x.IsInf() && y.IsInf() && x.Sign() != y.Sign()
	}
	if !r.isNaN {
		apply(x.Float, y.Float)
	}
	c.giveExtended(r)
}
