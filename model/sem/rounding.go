package sem

import (
	"math"
	"math/big"
)

// Strictness is a set of rules that a float operation keeps. Without them a
// compiler may round otherwise, change the sign of a zero, and so on.
type Strictness uint8

// The rules. They share Instr.Flags with convertSigned.
const (
	convertSigned = 1

	StrictRounding Strictness = 1 << iota // the result is rounded as IEEE 754 says
	StrictZeros                           // the sign of a zero counts
	StrictNaNs                            // a NaN arises where IEEE 754 says, with any sign and payload

	// These are no rules, but licences.
	FlushesOperands // a subnormal operand may be taken as zero
	FlushesResults  // a subnormal result may become a zero of its sign
	FlushesSign     // or a positive zero
)

// Arithmetic is how a run makes the choices that a language leaves open. To learn
// whether a difference is only rounding, a run is repeated with each inexact
// result moved a little. To learn what undef can do, it is repeated with other bits.
type Arithmetic struct {
	Finite  bool   // an infinite result is approximate
	Nudge   int64  // units in the last place; 0 in an ordinary run
	Scatter uint64 // if not 0, the state that picks each nudge's direction
	Filling uint64 // if not 0, what each use of undef gets: one of the fillings below, or else the state of random bits
	Used    bool   // a float has been computed that a nudge would move

	scratch *scratch
}

// The fillings that are not random.
const (
	FillOnes = 1 + iota
	FillZeros
	FillAlike // the bits of the other operand
	FillApart // their complement
)

func (mode *Arithmetic) float(in *Instr, x, y, z Cell) Cell {
	s, rules := in.Scalar(), Strictness(in.Flags)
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
		exact = exact || math.FMA(a, b, -result) == 0 && (result != 0 || a == 0 || b == 0)
	case FDiv:
		result = a / b
		fraction, _ := math.Frexp(math.Abs(b)) // a shader may multiply by the reciprocal, which only a power of 2 has exactly
		exact = exact || math.FMA(result, b, -a) == 0 && (!mode.Finite || fraction == 0.5)
	default:
		f := &mathFunctions[in.Aux]
		result = f.eval(a, b, s.Decode(z.Bits))
		exact = exact || f.exact
		if !exact && mode.Finite && !math.IsInf(result, 0) {
			result += mode.slack(f, result)
		}
	}
	out := mode.round(s, rules, result, exact)
	for _, operand := range [...]*Cell{&x, &y, &z} {
		s.inherit(&out, *operand, s, rules)
	}
	return out
}

// inherit passes on to a float result of type s what one operand lacks in exactness.
func (s Scalar) inherit(out *Cell, operand Cell, from Scalar, rules Strictness) {
	out.Taint = out.Join(operand.Taint)
	if operand.Bits&from.Infinity() != from.Infinity() && operand.Undef == 0 && rules&FlushesOperands == 0 {
		return
	}
	switch signalling := (operand.Bits&^operand.Undef)>>(from.Fraction()-1)&1 == 0; {
	case operand.Undef != 0 && !from.isSurelyNaN(operand):
		out.Undef = Mask(s.Bits)
	case from.isNaN(operand.Bits) && signalling && rules&StrictNaNs != 0:
		if s.isNaN(out.Bits) { // it may stay signalling
			out.Undef |= Mask(s.Fraction())
		} else { // as from minnum or pow, which may also give a NaN
			out.Approx = max(out.Approx, NonFiniteApprox)
		}
	case from.isSubnormal(operand.Bits) && rules&FlushesOperands != 0:
		out.Approx = max(out.Approx, denormalApprox)
	}
	if rules&(StrictNaNs|StrictRounding) == StrictNaNs && operand.Bits&from.Infinity() == from.Infinity() {
		out.Approx = max(out.Approx, NonFiniteApprox)
	}
}

// round returns x as a float of type s. exact says that x itself has no error.
func (mode *Arithmetic) round(s Scalar, rules Strictness, x float64, exact bool) Cell {
	out := Cell{Bits: s.Encode(x)}
	sign := uint64(1) << (s.Bits - 1)
	infinity, magnitude := s.Infinity(), out.Bits&^sign
	switch loose := rules&(StrictNaNs|StrictRounding) == StrictNaNs; {
	case magnitude > infinity && rules&StrictNaNs != 0 && !loose:
		out.Undef = sign | Mask(s.Fraction()-1)
	case magnitude > infinity, magnitude == infinity && (mode.Finite || loose):
		out.Approx = NonFiniteApprox
	case rules&FlushesSign != 0 && s.isSubnormal(out.Bits):
		out.Undef = out.Bits
	case rules&FlushesResults != 0 && s.isSubnormal(out.Bits) && mode.Finite: // a shader may branch on it
		out.Approx = denormalApprox
	case rules&FlushesResults != 0 && s.isSubnormal(out.Bits):
		out.Undef = magnitude
	}
	if rules&(StrictRounding|StrictZeros) == StrictRounding|StrictZeros {
		return out
	}
	mode.Used = true
	if mode.Nudge == 0 {
		return out
	}
	nudge := mode.Nudge
	if mode.Scatter != 0 {
		mode.Scatter = Mix(mode.Scatter, 1)
		nudge *= int64(mode.Scatter&2) - 1
	}
	inexact := rules&StrictRounding == 0 && (!exact || s.Decode(out.Bits) != x)
	if magnitude == 0 && nudge < 0 && rules&StrictZeros == 0 {
		out.Bits ^= sign
	} else if (magnitude != 0 || rules&StrictNaNs != 0) && magnitude+uint64(nudge) < infinity && inexact {
		out.Bits += uint64(nudge)
	}
	return out
}

// convert runs a conversion to or from a float.
func (in *Instr) convert(r []Cell, mode *Arithmetic) {
	from, to := in.Scalar(), in.converted()
	isSigned, rules := in.Flags&convertSigned != 0, Strictness(in.Flags)
	source, out := CellsAt(r, in.A, from.Bits), CellsAt(r, in.Dst, to.Bits)
	all := Summary(source)
	clear(out)
	switch {
	case !from.IsFloat():
		x, exact := toFloat(source, from.Bits, isSigned, to)
		out[0] = mode.round(to, rules, x, exact)
	case to.IsFloat():
		out[0] = mode.round(to, rules, from.Decode(source[0].Bits), true)
		to.inherit(&out[0], source[0], from, rules)
		out[0].derive()
		return
	case all.Undef != 0 && !from.isSurelyNaN(source[0]):
		fromFloat(out, math.Trunc(from.Decode(source[0].Bits)), to.Bits, isSigned)
		all.Flags |= MaybePoison
	case !fromFloat(out, math.Trunc(from.Decode(source[0].Bits)), to.Bits, isSigned):
		all.Flags |= Poison
	}
	for i := range out {
		out[i].Taint = out[i].Join(all.Taint)
		if all.Undef != 0 {
			out[i].Undef = Mask(to.Limb(i).Bits)
		}
		out[i].derive()
	}
}

// converted returns the type that an OpConvert gives.
func (in *Instr) converted() Scalar { return Scalar{Kind(in.Aux), int(in.Aux >> 8)} }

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
