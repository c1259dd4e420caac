package spirv

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// openCLAsGLSL holds the instructions of OpenCL.std that GLSL.std.450 has under another name.
var openCLAsGLSL = map[string]string{
	"s_abs": "SAbs", "s_min": "SMin", "u_min": "UMin", "s_max": "SMax", "u_max": "UMax", "s_clamp": "SClamp", "u_clamp": "UClamp",
	"fmin_common": "FMin", "fmax_common": "FMax", "fclamp": "FClamp", "mix": "FMix", "step": "Step", "smoothstep": "SmoothStep",
	"degrees": "Degrees", "radians": "Radians", "length": "Length", "distance": "Distance", "normalize": "Normalize",
}

// product24 multiplies integers that must fit in 24 bits.
func product24(isSigned bool) scalarFunc {
	return func(b *sem.Builder, x []reg) reg {
		r := b.Op(sem.Mul, x[0], x[1])
		for _, factor := range x[:2] {
			low := b.Convert(b.Convert(factor, sem.Scalar{Bits: 24}, false), b.Scalar(factor), isSigned)
			r = b.UndefIf(b.Compare(less|greater, low, factor), r)
		}
		return b.Fold(sem.Add, append(sem.Value{r}, x[2:]...))
	}
}

// upperProduct gives the upper half of a product, plus a third operand if there is one.
func upperProduct(isSigned bool) scalarFunc {
	return func(b *sem.Builder, x []reg) reg {
		s := b.Scalar(x[0])
		wide := sem.Scalar{Bits: 2 * s.Bits}
		r := b.Op(sem.Mul, b.Convert(x[0], wide, isSigned), b.Convert(x[1], wide, isSigned))
		return b.Fold(sem.Add, append(b.Bitcast(sem.Value{r}, sem.Type{s, s})[1:], x[2:]...))
	}
}

// saturating adds or subtracts, and stops at the ends of the type.
func saturating(op sem.Op, isSigned bool) scalarFunc {
	return func(b *sem.Builder, x []reg) reg {
		s := b.Scalar(x[0])
		widen := func(r reg) reg { return b.Convert(r, sem.Scalar{Bits: s.Bits + 2}, isSigned) }
		return b.Saturate(b.Op(op, widen(x[0]), widen(x[1])), s, isSigned)
	}
}

func bitCount(op sem.Op) scalarFunc {
	return func(b *sem.Builder, x []reg) reg { return b.Op(op, x[0], x[0]) }
}

var openCLFormulas = map[string]scalarFunc{
	"clz": bitCount(sem.LeadingZeros), "ctz": bitCount(sem.TrailingZeros), "popcount": bitCount(sem.OnesCount),
	"s_mul24": product24(true), "s_mad24": product24(true), "u_mul24": product24(false), "u_mad24": product24(false),
	"s_mul_hi": upperProduct(true), "s_mad_hi": upperProduct(true), "u_mul_hi": upperProduct(false), "u_mad_hi": upperProduct(false),
	"s_add_sat": saturating(sem.Add, true), "u_add_sat": saturating(sem.Add, false),
	"s_sub_sat": saturating(sem.Sub, true), "u_sub_sat": saturating(sem.Sub, false),
	"u_abs":  func(_ *sem.Builder, x []reg) reg { return x[0] },
	"mad":    mathFunc("fma"),
	"powr":   glslFormulas["Pow"],
	"divide": func(b *sem.Builder, x []reg) reg { return b.Op(sem.FDiv, x[0], x[1]) },
	"recip":  func(b *sem.Builder, x []reg) reg { return b.Op(sem.FDiv, b.Like(x[0], 1), x[0]) },
	"rotate": func(b *sem.Builder, x []reg) reg {
		last := b.Like(x[0], float64(b.Scalar(x[0]).Bits-1))
		left, right := b.Op(sem.And, x[1], last), b.Op(sem.And, b.Negate(x[1]), last)
		return b.Op(sem.Or, b.Op(sem.Shl, x[0], left), b.Op(sem.LShr, x[0], right))
	},
}

// openCL lowers an instruction of OpenCL.std, if it knows it. A native one is taken to be as precise as the others.
func (l lowering) openCL(name string) (sem.Value, bool) {
	b := l.b
	name = strings.TrimPrefix(name, "native_")
	switch {
	case openCLAsGLSL[name] != "":
		v := l.glsl(openCLAsGLSL[name])
		return v, v != nil
	case openCLFormulas[name] != nil:
		return l.each(openCLFormulas[name]), true
	case sem.IsMath(name, len(l.args)) && name != "ldexp":
		return l.each(mathFunc(name)), true
	case name == "select": // a vector goes by the top bit of each component
		picks := less | greater
		if len(l.arg(2)) > 1 {
			picks = asSigned | less
		}
		return l.each(func(b *sem.Builder, x []reg) reg {
			return b.Select(b.Compare(picks, x[2], b.Like(x[2], 0)), x[1], x[0])
		}), true
	case name == "vloadn":
		t := l.Type(l.t)
		size := int64(t[0].Bytes())
		address := b.Index(l.at(1), l.at(0), size*int64(len(t)))
		return sem.Each(len(t), func(i int) reg { return b.Load(address, int64(i)*size, t[i]) }), true
	case name == "vstoren":
		v := l.arg(0)
		size := int64(b.Scalar(v[0]).Bytes())
		address := b.Index(l.at(2), l.at(1), size*int64(len(v)))
		for i, x := range v {
			b.Store(address, int64(i)*size, x)
		}
		return nil, true
	}
	return nil, false
}
