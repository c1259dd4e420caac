package sem

import (
	"math"
)

// A Combiner is a way to make one integer or float of two, as reductions and
// atomic operations do.
type Combiner uint8

// The combiners. Min and Max read integers as unsigned, and ignore a NaN.
const (
	Sum Combiner = iota
	Difference
	Product
	Conjunction
	Disjunction
	Parity
	Min
	Max
	SignedMin
	SignedMax
)

// Pick returns x if it stands to y in a relation, and otherwise y.
func (b *Builder) Pick(rel Relation, x, y Reg) Reg { return b.Select(b.Compare(rel, x, y), x, y) }

// Combine returns x combined with y.
func (b *Builder) Combine(how Combiner, x, y Reg) Reg {
	switch isFloat := b.Scalar(x).IsFloat(); {
	case isFloat && how <= Product:
		return b.Op([]Op{FAdd, FSub, FMul}[how], x, y)
	case how <= Parity:
		return b.Op([]Op{Add, Sub, Mul, And, Or, Xor}[how], x, y)
	case isFloat:
		return b.Math([]string{"fmin", "fmax"}[(how-Min)%2], x, y)
	}
	return b.Pick([]Relation{Less, Greater, Signed | Less, Signed | Greater}[how-Min], x, y)
}

// identity returns the constant that a combiner ignores, in the type of x.
func (b *Builder) identity(how Combiner, x Reg) Reg {
	switch s := b.Scalar(x); {
	case how == Product:
		return b.Like(x, 1)
	case s.IsFloat() && how >= Min:
		return b.Like(x, math.Inf(-int(how-Min)%2))
	case how == Conjunction || how == Min:
		return b.Like(x, -1)
	case how == SignedMin:
		return b.Not(b.SignBit(s))
	case how == SignedMax:
		return b.SignBit(s)
	}
	return b.Like(x, 0)
}

// BadDivision reports whether a division or a remainder is by zero, or overflows.
func (b *Builder) BadDivision(op Op, x, y Reg) Reg {
	bad := b.Compare(Equal, y, b.Like(y, 0))
	minusOne := b.Compare(Equal, y, b.Like(y, -1))
	if op == UDiv || op == URem || b.isZero(minusOne) {
		return bad
	}
	return b.Op(Or, bad, b.Op(And, minusOne, b.Compare(Equal, x, b.SignBit(b.Scalar(x)))))
}

// Extract returns the scalar of v at an index that may vary, or else fallback.
func (b *Builder) Extract(v Value, index, fallback Reg) Reg {
	for i, r := range v {
		fallback = b.Select(b.isIndex(index, i), r, fallback)
	}
	return fallback
}

// Insert returns v with x at an index that may vary.
func (b *Builder) Insert(v Value, index, x Reg) Value {
	return Each(len(v), func(i int) Reg { return b.Select(b.isIndex(index, i), x, v[i]) })
}

func (b *Builder) isIndex(index Reg, i int) Reg {
	return b.Compare(Equal, b.Convert(index, I64, false), b.Const(I64, uint64(i)))
}

// Fold combines the scalars of v from left to right.
func (b *Builder) Fold(op Op, v Value) Reg {
	sum := v[0]
	for _, r := range v[1:] {
		sum = b.Op(op, sum, r)
	}
	return sum
}

// Bitcast returns the bits of v, lowest scalar first, as another type.
func (b *Builder) Bitcast(v Value, to Type) Value {
	if len(v) == len(to) {
		return Each(len(v), func(i int) Reg { return b.Retype(v[i], to[i]) })
	}
	from := b.Scalar(v[0]).Bits
	return Each(len(to), func(i int) Reg {
		start, wide := i*to[i].Bits, Scalar{Int, max(from, to[i].Bits)}
		sum := b.Zero(wide)
		for j := start / from; j*from < start+to[i].Bits; j++ {
			op, shift := Shl, j*from-start
			if shift < 0 {
				op, shift = LShr, -shift
			}
			sum = b.Op(Or, sum, b.Op(op, b.resize(v[j], wide, false), b.Const(wide, uint64(shift))))
		}
		return b.resize(sum, to[i], false)
	})
}

// Limits returns the least and the greatest integer of a type.
func (b *Builder) Limits(s Scalar, isSigned bool) (low, high Reg) {
	low = b.Zero(s)
	if isSigned {
		low = b.SignBit(s)
	}
	return low, b.Not(low)
}

// Saturate narrows a signed integer to the nearest one of a type.
func (b *Builder) Saturate(x Reg, to Scalar, isSigned bool) Reg {
	low, high := b.Limits(to, isSigned)
	x = b.Combine(SignedMax, x, b.Convert(low, b.Scalar(x), isSigned))
	return b.Convert(b.Combine(SignedMin, x, b.Convert(high, b.Scalar(x), isSigned)), to, false)
}
