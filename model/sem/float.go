package sem

import (
	"math"
)

// Fraction returns how many bits a float's fraction has.
func (s Scalar) Fraction() int {
	switch {
	case s.Kind == BFloat:
		return 7
	case s.Bits == 16:
		return 10
	case s.Bits == 32:
		return 23
	}
	return 52
}

// Infinity returns the bits of the positive infinity of a float type.
func (s Scalar) Infinity() uint64 { return Mask(s.Bits-1) &^ Mask(s.Fraction()) }

// isNaN reports whether some bits are those of a NaN.
func (s Scalar) isNaN(bits uint64) bool { return bits&Mask(s.Bits-1) > s.Infinity() }

func (s Scalar) isSubnormal(bits uint64) bool {
	return bits&s.Infinity() == 0 && bits&Mask(s.Fraction()) != 0
}

// isSurelyNaN reports whether c is a NaN, of which at most the sign and the payload are open.
func (s Scalar) isSurelyNaN(c Cell) bool {
	return s.isNaN(c.Bits) && c.Undef&s.Infinity() == 0 && (c.Flags&Unstable == 0 || s.isNaN(c.Bits&^c.Undef))
}

// Decode returns the float of type s that has some bits.
func (s Scalar) Decode(bits uint64) float64 {
	switch {
	case s.Bits == 64:
		return math.Float64frombits(bits)
	case s.Bits == 32 || s.Kind == BFloat:
		return float64(math.Float32frombits(uint32(bits << (32 - s.Bits))))
	}
	exp, fraction := int(bits>>10&31), float64(bits&1023)
	x := math.NaN()
	switch {
	case exp == 0:
		x = math.Ldexp(fraction, -24)
	case exp < 31:
		x = math.Ldexp(1024+fraction, exp-25)
	case fraction == 0:
		x = math.Inf(1)
	}
	return math.Copysign(x, 1-float64(bits>>14&2))
}

// Encode rounds x to the nearest float of type s. All NaNs become one.
func (s Scalar) Encode(x float64) uint64 {
	switch {
	case math.IsNaN(x):
		return Mask(s.Bits-1) &^ Mask(s.Fraction()-1)
	case s.Bits == 64:
		return math.Float64bits(x)
	case s.Bits == 32:
		return uint64(math.Float32bits(float32(x)))
	}
	sign := math.Float64bits(x) >> 63 << 15
	if x == 0 {
		return sign
	} else if math.IsInf(x, 0) {
		return sign | s.Infinity()
	}
	fraction := s.Fraction()
	leastExp := 3 - 1<<(14-fraction)
	_, exp := math.Frexp(x)
	exp = max(exp, leastExp)
	significand := uint64(math.RoundToEven(math.Ldexp(math.Abs(x), fraction+1-exp)))
	return sign | min(uint64(exp-leastExp)<<fraction+significand, s.Infinity())
}
