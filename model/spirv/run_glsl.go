package spirv

import (
	"math"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

func add(b *sem.Builder, x, y reg) reg { return b.Op(sem.FAdd, x, y) }
func sub(b *sem.Builder, x, y reg) reg { return b.Op(sem.FSub, x, y) }
func mul(b *sem.Builder, x, y reg) reg { return b.Op(sem.FMul, x, y) }

// clampToUnit limits a float to the range from low to 1.
func clampToUnit(b *sem.Builder, x reg, low float64) reg {
	return b.Math("fmin", b.Math("fmax", x, b.Like(x, low)), b.Like(x, 1))
}

func scaled(factor float64) scalarFunc {
	return func(b *sem.Builder, x []reg) reg { return mul(b, x[0], b.Like(x[0], factor)) }
}

func sign(how sem.Relation) scalarFunc {
	return func(b *sem.Builder, x []reg) reg {
		zero := b.Like(x[0], 0)
		return b.Select(b.Compare(how|greater, x[0], zero), b.Like(zero, 1), b.Select(b.Compare(how|less, x[0], zero), b.Like(zero, -1), zero))
	}
}

// within makes a function undefined where its first operand stands in a relation to a bound.
func within(name string, outside sem.Relation, bound float64) scalarFunc {
	return func(b *sem.Builder, x []reg) reg {
		return b.UndefIf(b.Compare(outside, x[0], b.Like(x[0], bound)), b.Math(name, x...))
	}
}

func withinUnit(name string, outside sem.Relation) scalarFunc {
	return func(b *sem.Builder, x []reg) reg {
		return b.UndefIf(b.Compare(outside, b.Math("fabs", x[0]), b.Like(x[0], 1)), b.Math(name, x...))
	}
}

// nearest rounds to a whole number. At a half, a device may go either way.
func nearest(b *sem.Builder, x reg) reg {
	r := b.Math("roundeven", x)
	isHalf := b.Compare(equal, b.Math("fabs", sub(b, x, r)), b.Like(x, 0.5))
	return b.OpenIf(isHalf, r, "the direction in which a half is rounded")
}

func highestBit(b *sem.Builder, x reg) reg {
	return b.Op(sem.Sub, b.Like(x, float64(b.Scalar(x).Bits-1)), b.Op(sem.LeadingZeros, x, x))
}

var glslFormulas = map[string]scalarFunc{
	"FAbs": mathFunc("fabs"), "Round": func(b *sem.Builder, x []reg) reg { return nearest(b, x[0]) },
	"FSign": sign(0), "SSign": sign(asSigned),
	"Radians": scaled(math.Pi / 180), "Degrees": scaled(180 / math.Pi),
	"Sqrt": within("sqrt", less, 0), "InverseSqrt": within("rsqrt", less|equal, 0), "Acosh": within("acosh", less, 1),
	"Log": within("log", less|equal, 0), "Log2": within("log2", less|equal, 0),
	"Pow": func(b *sem.Builder, x []reg) reg {
		zeroBase := b.Op(sem.And, isZero(b, x[0]), b.Compare(less|equal, x[1], b.Like(x[1], 0)))
		return b.UndefIf(zeroBase, within("pow", less, 0)(b, x))
	},
	"Atan2": func(b *sem.Builder, x []reg) reg {
		return b.UndefIf(b.Op(sem.And, isZero(b, x[0]), isZero(b, x[1])), b.Math("atan2", x...))
	},
	"Asin": withinUnit("asin", greater), "Acos": withinUnit("acos", greater), "Atanh": withinUnit("atanh", greater|equal),
	"SAbs":  func(b *sem.Builder, x []reg) reg { return b.Pick(asSigned|greater, x[0], b.Negate(x[0])) },
	"Fract": func(b *sem.Builder, x []reg) reg { return sub(b, x[0], b.Math("floor", x[0])) },
	"FMix": func(b *sem.Builder, x []reg) reg {
		return add(b, mul(b, x[0], sub(b, b.Like(x[2], 1), x[2])), mul(b, x[1], x[2]))
	},
	"Step": func(b *sem.Builder, x []reg) reg {
		return b.Select(b.Compare(less, x[1], x[0]), b.Like(x[1], 0), b.Like(x[1], 1))
	},
	"SmoothStep": func(b *sem.Builder, x []reg) reg {
		t := clampToUnit(b, b.Op(sem.FDiv, sub(b, x[2], x[0]), sub(b, x[1], x[0])), 0)
		reversed := b.Compare(greater|equal, x[0], x[1])
		return b.UndefIf(reversed, mul(b, mul(b, t, t), sub(b, b.Like(t, 3), add(b, t, t))))
	},
	"Ldexp": func(b *sem.Builder, x []reg) reg {
		s := b.Scalar(x[0])
		exponent, largest := b.Convert(x[1], s, true), math.Ldexp(1, s.Bits-s.Fraction()-2)
		r := b.UndefIf(b.Compare(greater, exponent, b.Like(x[0], largest)), b.Math("ldexp", x[0], exponent))
		return b.OpenIf(b.Compare(less, exponent, b.Like(x[0], 2-largest)), r, "whether Ldexp flushes to zero")
	},
	"FindILsb": func(b *sem.Builder, x []reg) reg {
		return highestBit(b, b.Op(sem.And, x[0], b.Negate(x[0])))
	},
	"FindUMsb": func(b *sem.Builder, x []reg) reg { return highestBit(b, x[0]) },
	"FindSMsb": func(b *sem.Builder, x []reg) reg {
		return highestBit(b, b.Pick(asSigned|greater, x[0], b.Not(x[0])))
	},
}

// glsl lowers an instruction of GLSL.std.450, or returns nil.
func (l lowering) glsl(name string) sem.Value {
	kind := strings.Replace(name[:1], "N", "F", 1)
	switch {
	case l.onHandles():
		return nil
	case glslFormulas[name] != nil:
		return l.each(glslFormulas[name])
	case sem.IsMath(strings.ToLower(name), len(l.args)):
		return l.each(mathFunc(strings.ToLower(name)))
	case name[1:] == "Min" || name[1:] == "Max":
		return l.each(func(b *sem.Builder, x []reg) reg { return combine(b, kind+name[1:], x[0], x[1]) })
	case name[1:] == "Clamp":
		return l.each(func(b *sem.Builder, x []reg) reg {
			crossed := b.Compare(map[string]sem.Relation{"S": asSigned}[kind]|greater, x[1], x[2])
			return b.UndefIf(crossed, combine(b, kind+"Min", combine(b, kind+"Max", x[0], x[1]), x[2]))
		})
	case strings.HasPrefix(name, "Modf") || strings.HasPrefix(name, "Frexp"):
		return l.twoParts(name)
	case strings.HasPrefix(name, "Pack"):
		return l.pack(name)
	case strings.HasPrefix(name, "Unpack"):
		return l.unpack(name)
	}
	return l.geometry(name)
}

// twoParts lowers Modf and Frexp, which store their second part or return both.
func (l lowering) twoParts(name string) sem.Value {
	b, returned := l.b, strings.HasSuffix(name, "Struct")
	var first, second sem.Value
	for _, x := range l.arg(0) {
		if strings.HasPrefix(name, "Modf") {
			first, second = append(first, sub(b, x, b.Math("trunc", x))), append(second, b.Math("trunc", x))
		} else {
			first, second = append(first, b.Math("significand", x)), append(second, b.Convert(b.Math("exponent", x), sem.I32, true))
		}
	}
	if returned {
		return append(first, second...)
	}
	l.store(b, l.at(1), l.pointee(1), l.layoutAt(1), second)
	return first
}

// norm returns the type of each part of a packed word, and its value for 1.0.
func norm(name string, parts int) (s sem.Scalar, unit, least float64) {
	s = sem.Scalar{Bits: 32 / parts}
	if strings.Contains(name, "Snorm") {
		return s, math.Ldexp(1, s.Bits-1) - 1, -1
	}
	return s, math.Ldexp(1, s.Bits) - 1, 0
}

func (l lowering) pack(name string) sem.Value {
	b, v := l.b, l.arg(0)
	s, unit, least := norm(name, len(v))
	return b.Bitcast(sem.Map(v, func(x reg) reg {
		switch name {
		case "PackDouble2x32":
			return x
		case "PackHalf2x16":
			return b.Convert(x, half, false)
		}
		return b.Convert(nearest(b, mul(b, clampToUnit(b, x, least), b.Like(x, unit))), s, least < 0)
	}), l.Type(l.t))
}

func (l lowering) unpack(name string) sem.Value {
	b, t := l.b, l.Type(l.t)
	s, unit, least := norm(name, len(t))
	switch name {
	case "UnpackDouble2x32":
		return b.Bitcast(l.arg(0), t)
	case "UnpackHalf2x16":
		return sem.Map(b.Bitcast(l.arg(0), sem.Type{half, half}), func(x reg) reg { return b.Convert(x, t[0], false) })
	}
	return sem.Map(b.Bitcast(l.arg(0), slices.Repeat(sem.Type{s}, len(t))), func(x reg) reg {
		x = b.Convert(x, t[0], least < 0)
		return clampToUnit(b, b.Op(sem.FDiv, x, b.Like(x, unit)), least)
	})
}

func (l lowering) geometry(name string) sem.Value {
	b, x := l.b, l.arg(0)
	length := func(v sem.Value) sem.Value { return sem.Value{b.Math("sqrt", dot(b, v, v))} }
	times := func(v sem.Value, k reg) sem.Value { return zip(b, sem.FMul, v, sem.Value{k}) }
	switch name {
	case "Length":
		return length(x)
	case "Distance":
		return length(zip(b, sem.FSub, x, l.arg(1)))
	case "Normalize":
		return divided(b, x, length(x)[0])
	case "Cross":
		y := l.arg(1)
		return sem.Each(3, func(i int) reg { return sub(b, mul(b, x[(i+1)%3], y[(i+2)%3]), mul(b, y[(i+1)%3], x[(i+2)%3])) })
	case "FaceForward":
		facing := b.Compare(less, dot(b, l.arg(2), l.arg(1)), b.Like(x[0], 0))
		return sem.Map(x, func(r reg) reg { return b.Select(facing, r, b.Negate(r)) })
	case "Reflect":
		d := dot(b, l.arg(1), x)
		return zip(b, sem.FSub, x, times(l.arg(1), add(b, d, d)))
	case "Refract":
		d, eta, one := dot(b, l.arg(1), x), b.Convert(l.at(2), b.Scalar(x[0]), false), b.Like(x[0], 1)
		k := sub(b, one, mul(b, mul(b, eta, eta), sub(b, one, mul(b, d, d))))
		v := zip(b, sem.FSub, times(x, eta), times(l.arg(1), add(b, mul(b, eta, d), b.Math("sqrt", k))))
		return sem.Map(v, func(r reg) reg { return b.Select(b.Compare(less, k, b.Like(k, 0)), b.Like(k, 0), r) })
	case "Determinant", "MatrixInverse":
		return l.inverse(name == "Determinant")
	}
	return nil
}

func (l lowering) inverse(determinantOnly bool) sem.Value {
	const largest = 4
	m := l.columns(0)
	if len(m) > largest {
		return nil
	}
	whole := determinant(l.b, m)
	if determinantOnly {
		return sem.Value{whole}
	}
	return divided(l.b, sem.Each(len(m)*len(m), func(i int) reg { return cofactor(l.b, m, i%len(m), i/len(m)) }), whole)
}

// divided returns v over a divisor, and is undefined if that is zero.
func divided(b *sem.Builder, v sem.Value, divisor reg) sem.Value {
	undefined := isZero(b, divisor)
	return sem.Map(v, func(x reg) reg { return b.UndefIf(undefined, b.Op(sem.FDiv, x, divisor)) })
}

func determinant(b *sem.Builder, m []sem.Value) reg {
	if len(m) == 1 {
		return m[0][0]
	}
	return dot(b, m[0], sem.Each(len(m), func(row int) reg { return cofactor(b, m, 0, row) }))
}

func cofactor(b *sem.Builder, m []sem.Value, column, row int) reg {
	var minor []sem.Value
	for i, c := range m {
		if i != column {
			minor = append(minor, slices.Concat(c[:row], c[row+1:]))
		}
	}
	if (column+row)%2 == 1 {
		return b.Negate(determinant(b, minor))
	}
	return determinant(b, minor)
}
