package llvm

import (
	"math"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// This file lowers saturation, fixed point, the parts of floats, and x86_fp80.

func (l lowering) numberIntrinsic(name string) (sem.Value, bool) {
	b := l.b
	switch name {
	case "sshl.sat", "ushl.sat":
		return l.each(func(x []sem.Reg) sem.Reg {
			s, isSigned := b.Scalar(x[0]), name[0] == 's'
			wide := sem.Scalar{Bits: 2*s.Bits + 1}
			r := b.Saturate(b.Op(sem.Shl, b.Convert(x[0], wide, isSigned), b.Convert(x[1], wide, false)), s, isSigned)
			return b.PoisonIf(b.Compare(sem.Greater|sem.Equal, x[1], b.Like(x[1], float64(s.Bits))), r)
		}), true
	case "smul.fix", "umul.fix", "smul.fix.sat", "umul.fix.sat":
		return l.each(func(x []sem.Reg) sem.Reg { return fixedProduct(b, name, x) }), true
	case "fptosi.sat", "fptoui.sat":
		return l.each(func(x []sem.Reg) sem.Reg { return truncateSaturating(b, x[0], l.result()[0], name[4] == 's') }), true
	case "lround", "llround", "lrint", "llrint":
		return l.each(func(x []sem.Reg) sem.Reg { // what does not fit gives some number, and no poison
			s, rounded := l.result()[0], b.Math(strings.TrimLeft(name, "l"), x[0])
			fits := b.Compare(sem.Less, b.Math("fabs", rounded), b.Like(rounded, math.Ldexp(1, s.Bits-1)))
			return b.Select(fits, b.Convert(rounded, s, true), b.Freeze(b.Undef(s)))
		}), true
	case "frexp":
		return l.split(host.Frexp), true
	case "modf":
		return l.split(host.Modf), true
	case "sincos":
		return l.split(func(b *sem.Builder, x sem.Reg) (sem.Reg, sem.Reg) { return b.Math("sin", x), b.Math("cos", x) }), true
	}
	return nil, false
}

// fixedProduct multiplies in fixed point. Which way it rounds is up to the target.
func fixedProduct(b *sem.Builder, name string, x []sem.Reg) sem.Reg {
	s := b.Scalar(x[0])
	product, isSigned := doubled(b, name, x)
	scale := b.Convert(x[2], b.Scalar(product), false)
	scaled := b.Op(sem.AShr, product, scale)
	r := b.Saturate(scaled, s, isSigned)
	if !strings.HasSuffix(name, ".sat") {
		r = b.PoisonIf(b.Compare(sem.Unequal, b.Convert(r, b.Scalar(scaled), isSigned), scaled), r)
	}
	isExact := b.Compare(sem.Equal, b.Op(sem.Shl, scaled, scale), product)
	return b.Select(isExact, r, b.Approximate(r, unmodelled("the rounding of @llvm."+name)))
}

func truncateSaturating(b *sem.Builder, x sem.Reg, to sem.Scalar, isSigned bool) sem.Reg {
	low, high := b.Limits(to, isSigned)
	above := math.Ldexp(1, to.Bits-count(isSigned))
	below := -above * float64(count(isSigned))
	r := b.Select(b.Compare(sem.Greater|sem.Equal, x, b.Like(x, above)), high, b.Convert(x, to, isSigned))
	r = b.Select(b.Compare(sem.Less|sem.Equal, x, b.Like(x, below)), low, r)
	return b.Select(b.Compare(sem.Unordered, x, x), b.Zero(to), r)
}

// split lowers an intrinsic with two results for each element.
func (l lowering) split(parts func(*sem.Builder, sem.Reg) (sem.Reg, sem.Reg)) sem.Value {
	var firsts, seconds sem.Value
	for _, x := range l.arg(0) {
		first, second := parts(l.b, x)
		firsts = append(firsts, first)
		seconds = append(seconds, l.b.Convert(second, l.result()[len(l.arg(0))], true))
	}
	return slices.Concat(firsts, seconds)
}

func isExtended(t *typ) bool { return t.scalar().is(floatType) && t.scalar().n == 80 }

// extended lowers an instruction on x86_fp80, if it is one that we know.
func (l lowering) extended() (sem.Value, bool) {
	isOther := func(t *typ) bool {
		return t.scalar().is(floatType) && !isExtended(t) && t.scalar().n != 32 && t.scalar().n != 64
	}
	if isOther(l.t) || isOther(l.typeAt(0)) || l.f.name == "frem" || l.has(fastMath) {
		return nil, false
	}
	b, to := l.b, l.result()[0]
	return l.each(func(x []sem.Reg) sem.Reg {
		switch name := l.f.name; {
		case name == "fneg":
			return b.Op(sem.Xor, x[0], b.SignBit(to))
		case name == "fcmp":
			outcome := b.Host(host.ExtendedCompare, "", x, sem.Type{sem.I8})[0]
			return b.Test(sem.Unequal, b.Op(sem.And, outcome, b.Const(sem.I8, uint64(relation(l.f)))), b.Zero(sem.I8))
		case name == "fptrunc":
			return b.Host(host.ExtendedToFloat, to.String(), x, sem.Type{to})[0]
		case name == "fptosi" || name == "fptoui":
			whole := b.Host(host.ExtendedToInteger, "", x, sem.Type{{Bits: host.ExtendedIntegerBits}})[0]
			r := b.Convert(whole, to, true)
			return b.PoisonIf(b.Compare(sem.Unequal, b.Convert(r, b.Scalar(whole), name == "fptosi"), whole), r)
		case name == "uitofp":
			x[0] = b.Convert(x[0], sem.Scalar{Bits: b.Scalar(x[0]).Bits + 1}, false)
		case len(x) == 2:
			return extendedArithmetic(b, name, x[0], x[1])
		}
		return b.Host(host.ToExtended, "", x, sem.Type{to})[0]
	}), true
}

func extendedArithmetic(b *sem.Builder, opcode string, x, y sem.Reg) sem.Reg {
	sign := map[string]string{"fadd": "+", "fsub": "-", "fmul": "*", "fdiv": "/"}[opcode]
	return b.Host(host.ExtendedArithmetic, sign, sem.Value{x, y}, sem.Type{host.Extended})[0]
}

// extendedIntrinsic lowers the intrinsics on x86_fp80 that ordinary arithmetic gives rise to.
func (l lowering) extendedIntrinsic(name string) (sem.Value, bool) {
	b := l.b
	switch name {
	case "fabs", "copysign":
		return l.each(func(x []sem.Reg) sem.Reg { return b.Math(name, x...) }), true
	case "fmuladd": // the x87 cannot fuse them, but a compiler that folds constants may
		return l.each(func(x []sem.Reg) sem.Reg {
			r := extendedArithmetic(b, "fadd", extendedArithmetic(b, "fmul", x[0], x[1]), x[2])
			return b.Approximate(r, sem.Approximation{Kind: sem.Rounding})
		}), true
	}
	return nil, false
}
