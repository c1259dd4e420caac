package interp

import (
	"math"
	"math/big"
	"slices"
)

// fraction returns the bits of a float's fraction.
func (s Scalar) fraction() int {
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

func (s Scalar) decode(bits uint64) float64 {
	switch {
	case s.Bits == 64:
		return math.Float64frombits(bits)
	case s.Bits == 32 || s.Kind == BFloat:
		return float64(math.Float32frombits(uint32(bits << (32 - s.Bits))))
	}
	x, exp, fraction := math.NaN(), int(bits>>10&31), float64(bits&1023)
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

// encode rounds x to the nearest float of type s. All NaNs become one.
func (s Scalar) encode(x float64) uint64 {
	switch {
	case math.IsNaN(x):
		return ones(s.Bits-1) &^ ones(s.fraction()-1)
	case s.Bits == 64:
		return math.Float64bits(x)
	case s.Bits == 32:
		return uint64(math.Float32bits(float32(x)))
	}
	fraction := s.fraction()
	sign, infinity, least := math.Float64bits(x)>>63<<15, ones(15)&^ones(fraction), 3-1<<(14-fraction)
	if x == 0 {
		return sign
	} else if math.IsInf(x, 0) {
		return sign | infinity
	}
	_, exp := math.Frexp(x)
	exp = max(exp, least)
	significand := uint64(math.RoundToEven(math.Ldexp(math.Abs(x), fraction+1-exp)))
	return sign | min(uint64(exp-least)<<fraction+significand, infinity)
}

// arithmetic is how a run treats floats. To learn whether a difference is only
// rounding, a run is repeated with each inexact result moved a little.
type arithmetic struct {
	finite  bool
	used    bool
	nudge   int64  // units in the last place; 0 in an ordinary run
	scatter uint64 // if not 0, the state that picks each nudge's direction
}

func (mode *arithmetic) float(in *instr, x, y, z cell) cell {
	s := in.scalar()
	a, b := s.decode(x.bits), s.decode(y.bits)
	var result float64
	exact := mode.nudge == 0
	switch in.op {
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
		f := &mathFunctions[in.aux]
		result = f.eval(a, b, s.decode(z.bits))
		exact = exact || f.exact
	}
	out := mode.round(s, result, exact)
	if out.mark = max(out.mark, x.mark, y.mark, z.mark); x.undef|y.undef|z.undef != 0 {
		out.undef = ones(s.Bits)
	}
	return out
}

func (mode *arithmetic) round(s Scalar, x float64, exact bool) cell {
	out := cell{bits: s.encode(x)}
	mode.used = true
	infinity, magnitude := ones(s.Bits-1)&^ones(s.fraction()), out.bits&ones(s.Bits-1)
	if magnitude > infinity || magnitude == infinity && mode.finite {
		out.mark = nanDoubt
	}
	if mode.nudge == 0 {
		return out
	}
	nudge := mode.nudge
	if mode.scatter != 0 {
		mode.scatter = mix(mode.scatter, 1)
		nudge *= int64(mode.scatter&2) - 1
	}
	if magnitude == 0 && nudge < 0 {
		out.bits ^= 1 << (s.Bits - 1)
	} else if moved := magnitude + uint64(nudge); magnitude != 0 && moved < infinity && (!exact || s.decode(out.bits) != x) {
		out.bits += uint64(nudge)
	}
	return out
}

// convert runs a conversion to or from a float.
func (in *instr) convert(r []cell, mode *arithmetic) {
	from, to, isSigned := in.scalar(), Scalar{Kind(in.aux), int(in.aux >> 8)}, in.flags != 0
	source, out := cellsAt(r, in.a, from.Bits), cellsAt(r, in.dst, to.Bits)
	all := summary(source)
	clear(out)
	switch {
	case !from.IsFloat():
		x, exact := toFloat(source, from.Bits, isSigned, to)
		out[0] = mode.round(to, x, exact)
	case to.IsFloat():
		out[0] = mode.round(to, from.decode(source[0].bits), true)
	case !fromFloat(out, math.Trunc(from.decode(source[0].bits)), to.Bits, isSigned) && all.undef == 0:
		all.mark |= poison
	}
	for i := range out {
		if out[i].mark = max(out[i].mark, all.mark); all.undef != 0 {
			out[i].undef = ones(to.limb(i).Bits)
		}
	}
}

// toFloat returns an integer as a float64 that rounds rightly to type to.
func toFloat(cells []cell, width int, isSigned bool, to Scalar) (x float64, exact bool) {
	if width <= 32 && isSigned {
		return float64(signed(cells[0].bits, width)), true
	} else if width <= 32 {
		return float64(cells[0].bits), true
	}
	n := join(cells)
	if isSigned {
		n = asSigned(n, width)
	}
	rounded := new(big.Float).SetPrec(uint(to.fraction() + 1)).SetInt(n)
	exact = rounded.Acc() == big.Exact
	x, _ = rounded.Float64()
	return x, exact
}

// fromFloat stores a whole number, and reports whether it fits.
func fromFloat(out []cell, x float64, width int, isSigned bool) bool {
	low, high := 0.0, math.Ldexp(1, width)
	if isSigned {
		low, high = -high/2, high/2
	}
	if !(low <= x && x < high) || math.IsInf(x, 0) {
		return false
	}
	if width < 64 {
		out[0].bits = uint64(int64(x)) & ones(width)
	} else {
		n, _ := big.NewFloat(x).Int(nil)
		spread(out, n, width)
	}
	return true
}

type mathFunction struct {
	name  string // as in C
	arity int
	exact bool // it adds no error of its own
	eval  func(x, y, z float64) float64
}

func unary(name string, exact bool, f func(float64) float64) mathFunction {
	return mathFunction{name, 1, exact, func(x, _, _ float64) float64 { return f(x) }}
}

func dyadic(name string, exact bool, f func(x, y float64) float64) mathFunction {
	return mathFunction{name, 2, exact, func(x, y, _ float64) float64 { return f(x, y) }}
}

// ignoringNaN makes f return its other operand when one is a NaN.
func ignoringNaN(f func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		if math.IsNaN(x) {
			return y
		} else if math.IsNaN(y) {
			return x
		}
		return f(x, y)
	}
}

func minimum(x, y float64) float64 { return min(x, y) }
func maximum(x, y float64) float64 { return max(x, y) }

var mathFunctions = []mathFunction{
	unary("floor", true, math.Floor), unary("ceil", true, math.Ceil), unary("trunc", true, math.Trunc),
	unary("round", true, math.Round), unary("roundeven", true, math.RoundToEven),
	unary("rint", true, math.RoundToEven), unary("nearbyint", true, math.RoundToEven),
	unary("sqrt", false, math.Sqrt), unary("cbrt", false, math.Cbrt),
	unary("rsqrt", false, func(x float64) float64 { return 1 / math.Sqrt(x) }),
	unary("sin", false, math.Sin), unary("cos", false, math.Cos), unary("tan", false, math.Tan),
	unary("asin", false, math.Asin), unary("acos", false, math.Acos), unary("atan", false, math.Atan),
	unary("sinh", false, math.Sinh), unary("cosh", false, math.Cosh), unary("tanh", false, math.Tanh),
	unary("asinh", false, math.Asinh), unary("acosh", false, math.Acosh), unary("atanh", false, math.Atanh),
	unary("exp", false, math.Exp), unary("exp2", false, math.Exp2),
	unary("exp10", false, func(x float64) float64 { return math.Pow(10, x) }),
	unary("log", false, math.Log), unary("log2", false, math.Log2), unary("log10", false, math.Log10),
	unary("significand", true, func(x float64) float64 { f, _ := math.Frexp(x); return f }),
	unary("exponent", true, func(x float64) float64 { _, e := math.Frexp(x); return float64(e) }),
	dyadic("atan2", false, math.Atan2), dyadic("pow", false, math.Pow), dyadic("hypot", false, math.Hypot),
	dyadic("fmod", true, math.Mod),
	dyadic("ldexp", true, func(x, y float64) float64 { return math.Ldexp(x, int(max(-1e4, min(y, 1e4)))) }),
	dyadic("fmin", true, ignoringNaN(minimum)), dyadic("fmax", true, ignoringNaN(maximum)),
	dyadic("minimum", true, minimum), dyadic("maximum", true, maximum),
	{"fma", 3, false, math.FMA},
}

func findMath(name string) int {
	return slices.IndexFunc(mathFunctions, func(f mathFunction) bool { return f.name == name })
}

// IsMath reports whether Builder.Math knows a function of this many operands.
func IsMath(name string, arity int) bool {
	if name == "fabs" || name == "copysign" {
		return arity == len(name)/4
	}
	i := findMath(name)
	return i >= 0 && mathFunctions[i].arity == arity
}

// Math applies a function of C's library, such as sin, to floats of one type.
// It also knows rsqrt, and frexp's two results as significand and exponent.
func (b *Builder) Math(name string, args ...Reg) Reg {
	x, last := args[0], args[len(args)-1]
	s := b.Scalar(x)
	switch {
	case name == "fabs":
		return b.Op(And, x, b.Not(b.SignBit(s)))
	case name == "copysign":
		return b.Op(Or, b.Math("fabs", x), b.Op(And, last, b.SignBit(s)))
	case !s.IsFloat():
		return b.Opaque(Opaque{Name: name}, args, Type{s})[0]
	}
	in := b.operation(opMath, x, args[min(1, len(args)-1)])
	if in.c, in.aux = last, int32(findMath(name)); in.aux < 0 {
		Refuse("there is no function %s", name)
	}
	return b.pure(in, s)
}

// SignBit returns the constant that has only its highest bit set.
func (b *Builder) SignBit(s Scalar) Reg {
	if s.Bits <= 64 {
		return b.Const(s, 1<<(s.Bits-1))
	}
	return b.Big(s, new(big.Int).Lsh(big.NewInt(1), uint(s.Bits-1)))
}

// Negate returns minus x, for an integer or a float.
func (b *Builder) Negate(x Reg) Reg {
	s := b.Scalar(x)
	if s.IsFloat() {
		return b.Op(Xor, x, b.SignBit(s))
	}
	return b.Op(Sub, b.Zero(s), x)
}
