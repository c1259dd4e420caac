package sem

import (
	"math"
	"slices"
)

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

func fraction(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(0, x)
	}
	return math.Copysign(x-math.Trunc(x), x)
}

func positiveDifference(x, y float64) float64 {
	if x <= y {
		return 0
	}
	return x - y
}

var mathFunctions = []mathFunction{
	unary("floor", true, math.Floor), unary("ceil", true, math.Ceil), unary("trunc", true, math.Trunc),
	unary("round", true, math.Round), unary("roundeven", true, math.RoundToEven),
	unary("rint", true, math.RoundToEven), unary("nearbyint", true, math.RoundToEven),
	unary("canonicalize", true, func(x float64) float64 { return x }),
	unary("sqrt", false, math.Sqrt), unary("cbrt", false, math.Cbrt),
	unary("rsqrt", false, func(x float64) float64 { return 1 / math.Sqrt(x) }),
	unary("sin", false, math.Sin), unary("cos", false, math.Cos), unary("tan", false, math.Tan),
	unary("asin", false, math.Asin), unary("acos", false, math.Acos), unary("atan", false, math.Atan),
	unary("sinh", false, math.Sinh), unary("cosh", false, math.Cosh), unary("tanh", false, math.Tanh),
	unary("asinh", false, math.Asinh), unary("acosh", false, math.Acosh), unary("atanh", false, math.Atanh),
	unary("exp", false, math.Exp), unary("exp2", false, math.Exp2),
	unary("exp10", false, func(x float64) float64 { return math.Pow(10, x) }),
	unary("log", false, math.Log), unary("log2", false, math.Log2), unary("log10", false, math.Log10),
	unary("expm1", false, math.Expm1), unary("log1p", false, math.Log1p), unary("logb", true, math.Logb),
	unary("erf", false, math.Erf), unary("erfc", false, math.Erfc), unary("tgamma", false, math.Gamma),
	unary("fraction", true, fraction),
	dyadic("remainder", true, math.Remainder), dyadic("fdim", false, positiveDifference),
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
// It also knows rsqrt, modf's fraction, and frexp's two results as significand and exponent.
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
	in := b.operation(OpMath, x, args[min(1, len(args)-1)])
	in.C = last
	in.Flags = uint8(b.Floats)
	in.Aux = int32(findMath(name))
	if in.Aux < 0 {
		Refuse("there is no function %s", name)
	}
	if !mathFunctions[in.Aux].exact && name != "sqrt" && name != "fma" { // libraries round the others as they like
		in.Flags &^= uint8(StrictRounding)
	}
	if name == "fmin" || name == "fmax" {
		in.Flags &^= uint8(StrictZeros)
	}
	return b.pure(in, s)
}
