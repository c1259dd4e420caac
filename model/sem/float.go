package sem

import (
	"math"
	"math/big"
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

// Arithmetic is how a run treats floats. To learn whether a difference is only
// rounding, a run is repeated with each inexact result moved a little.
type Arithmetic struct {
	Finite  bool   // an infinite result is approximate
	Nudge   int64  // units in the last place; 0 in an ordinary run
	Scatter uint64 // if not 0, the state that picks each nudge's direction
	Used    bool   // a float has been computed

	scratch *scratch
}

func (mode *Arithmetic) float(in *Instr, x, y, z Cell) Cell {
	s := in.Scalar()
	a, b := s.Decode(x.Bits), s.Decode(y.Bits)
	var result float64
	exact := mode.Nudge == 0
	switch in.Op {
	case FSub:
		b = -b
		fallthrough
	case FAdd:
		result = a + b
		exact = exact || result-a == b && result-b == a
	case FMul:
		result = a * b
		exact = exact || math.FMA(a, b, -result) == 0
	case FDiv:
		result = a / b
		exact = exact || math.FMA(result, b, -a) == 0
	default:
		f := &mathFunctions[in.Aux]
		result = f.eval(a, b, s.Decode(z.Bits))
		exact = exact || f.exact
	}
	out := mode.round(s, result, exact)
	out.Taint = out.Join(x.Taint).Join(y.Taint).Join(z.Taint)
	if x.Undef|y.Undef|z.Undef != 0 {
		out.Undef = Mask(s.Bits)
	}
	return out
}

// round returns x as a float of type s. exact says that x itself has no error.
func (mode *Arithmetic) round(s Scalar, x float64, exact bool) Cell {
	mode.Used = true
	out := Cell{Bits: s.Encode(x)}
	infinity, magnitude := s.Infinity(), out.Bits&Mask(s.Bits-1)
	if magnitude > infinity || magnitude == infinity && mode.Finite {
		out.Approx = NonFiniteApprox
	}
	if mode.Nudge == 0 {
		return out
	}
	nudge := mode.Nudge
	if mode.Scatter != 0 {
		mode.Scatter = Mix(mode.Scatter, 1)
		nudge *= int64(mode.Scatter&2) - 1
	}
	inexact := !exact || s.Decode(out.Bits) != x
	if magnitude == 0 && nudge < 0 {
		out.Bits ^= 1 << (s.Bits - 1)
	} else if magnitude != 0 && magnitude+uint64(nudge) < infinity && inexact {
		out.Bits += uint64(nudge)
	}
	return out
}

// converted returns the type that an OpConvert gives.
func (in *Instr) converted() Scalar { return Scalar{Kind(in.Aux), int(in.Aux >> 8)} }

// convert runs a conversion to or from a float.
func (in *Instr) convert(r []Cell, mode *Arithmetic) {
	from, to := in.Scalar(), in.converted()
	isSigned := in.Flags != 0
	source, out := CellsAt(r, in.A, from.Bits), CellsAt(r, in.Dst, to.Bits)
	all := Summary(source)
	clear(out)
	switch {
	case !from.IsFloat():
		x, exact := toFloat(source, from.Bits, isSigned, to)
		out[0] = mode.round(to, x, exact)
	case to.IsFloat():
		out[0] = mode.round(to, from.Decode(source[0].Bits), true)
	case !fromFloat(out, math.Trunc(from.Decode(source[0].Bits)), to.Bits, isSigned) && all.Undef == 0:
		all.Poison = true
	}
	for i := range out {
		out[i].Taint = out[i].Join(all.Taint)
		if all.Undef != 0 {
			out[i].Undef = Mask(to.Limb(i).Bits)
		}
	}
}

// toFloat returns an integer as a float64 that rounds rightly to type to.
func toFloat(cells []Cell, width int, isSigned bool, to Scalar) (x float64, exact bool) {
	if width <= 32 && isSigned {
		return float64(AsSigned(cells[0].Bits, width)), true
	} else if width <= 32 {
		return float64(cells[0].Bits), true
	}
	n := new(scratch).load(new(big.Int), cells, width, isSigned)
	rounded := new(big.Float).SetPrec(uint(to.Fraction() + 1)).SetInt(n)
	exact = rounded.Acc() == big.Exact
	x, _ = rounded.Float64()
	return x, exact
}

// fromFloat stores a whole number, and reports whether it fits.
func fromFloat(out []Cell, x float64, width int, isSigned bool) bool {
	low, high := 0.0, math.Ldexp(1, width)
	if isSigned {
		low, high = -high/2, high/2
	}
	if !(low <= x && x < high) || math.IsInf(x, 0) {
		return false
	}
	if width < 64 {
		out[0].Bits = uint64(int64(x)) & Mask(width)
	} else {
		n, _ := big.NewFloat(x).Int(nil)
		SetBig(out, n, width)
	}
	return true
}
