package host

import (
	"math"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// mathRows returns math.h, for doubles and for floats. No function sets errno.
func mathRows() rows {
	all := rows{}
	for suffix, letter := range map[string]string{"": "d", "f": "f"} {
		add := func(name string, f Function) {
			f.Signature = strings.ReplaceAll(f.Signature, "x", letter)
			all[name+suffix] = f
		}
		for signature, names := range map[string]string{
			"x:x": `fabs floor ceil trunc round roundeven rint nearbyint sqrt cbrt sin cos tan asin acos atan sinh cosh
				tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 log10 log1p logb erf erfc tgamma`,
			"x:xx":  "copysign atan2 pow hypot fmod remainder fmin fmax fdim",
			"x:xxx": "fma",
			"x:xi":  "ldexp",
			"l:x":   "lround llround lrint llrint",
		} {
			for name := range strings.FieldsSeq(names) {
				add(name, Function{Signature: signature, Intrinsic: name})
			}
		}
		add("scalbn", Function{Signature: "x:xi", Intrinsic: "ldexp"})
		add("frexp", computes("x:xp", storingSecond(Frexp)))
		add("modf", computes("x:xp", storingSecond(Modf)))
		add("sincos", lowers(":xpp", func(b *sem.Builder, x sem.Value) sem.Value {
			b.Store(x[1], 0, b.Math("sin", x[0]))
			b.Store(x[2], 0, b.Math("cos", x[0]))
			return nil
		}))
		add("ilogb", counts("i:x", (*Call).ilogb))
		add("nextafter", counts("x:xx", (*Call).nextafter))
	}
	return all
}

func storingSecond(split func(*sem.Builder, sem.Reg) (sem.Reg, sem.Reg)) func(*sem.Builder, sem.Value) sem.Reg {
	return func(b *sem.Builder, x sem.Value) sem.Reg {
		first, second := split(b, x[0])
		b.Store(x[1], 0, second)
		return first
	}
}

// Frexp returns the significand of a float and its exponent, which is open unless the float is finite.
func Frexp(b *sem.Builder, x sem.Reg) (significand, exponent sem.Reg) {
	exponent = b.Convert(b.Math("exponent", x), sem.I32, true)
	isFinite := b.Compare(sem.Less, b.Math("fabs", x), b.Like(x, math.Inf(1)))
	return b.Math("significand", x), b.Select(isFinite, exponent, b.Undef(sem.I32))
}

// Modf returns the fraction of a float and its whole part.
func Modf(b *sem.Builder, x sem.Reg) (fraction, whole sem.Reg) {
	return b.Math("fraction", x), b.Math("trunc", x)
}

func (c *Call) ilogb() int64 {
	x := c.site.Types[0].Decode(c.args[0].Bits)
	if math.IsNaN(x) {
		return math.MinInt32
	}
	return int64(math.Ilogb(x))
}

func (c *Call) nextafter() int64 {
	s := c.site.Types[0]
	x, y := s.Decode(c.args[0].Bits), s.Decode(c.args[1].Bits)
	switch {
	case x == y:
		return int64(c.args[1].Bits)
	case s == sem.F32:
		return int64(s.Encode(float64(math.Nextafter32(float32(x), float32(y)))))
	}
	return int64(s.Encode(math.Nextafter(x, y)))
}
