package llvm

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

// This file lowers the integer intrinsics of SSE and AVX that an optimizer turns into plain instructions.

var (
	x86Name  = lazy.Regexp(`^x86\.(?:sse2?|ssse3|sse41|avx2?|avx512)\.([a-z]+)`)
	x86Shift = lazy.Regexp(`^ps(ll|rl|ra)([iv]?)$`)
)

// x86Lane is the bits within which a wider vector is packed or shuffled.
const x86Lane = 128

// x86Intrinsic lowers an intrinsic of x86, given its name after llvm.
func (l lowering) x86Intrinsic(name string) (sem.Value, bool) {
	found := x86Name().FindStringSubmatch(name)
	if found == nil || l.count() == 0 || len(l.arg(0))*l.b.Scalar(l.at(0)).Bits%x86Lane != 0 { // MMX has the same names
		return nil, false
	}
	b, stem := l.b, found[1]
	if shift := x86Shift().FindStringSubmatch(stem); shift != nil {
		return l.x86Shift(shift[1], shift[2]), true
	}
	switch stem {
	case "pmovmskb", "movmsk":
		signs := sem.Map(l.arg(0), func(x sem.Reg) sem.Reg { return topBit(b, x) })
		mask := b.Bitcast(signs, sem.Type{{Bits: len(signs)}})[0]
		return sem.Value{b.Convert(mask, sem.I32, false)}, true
	case "pblendvb", "blendvps", "blendvpd", "blendv":
		return l.each(func(x []sem.Reg) sem.Reg { return b.Select(topBit(b, x[2]), x[1], x[0]) }), true
	case "packsswb", "packssdw", "packuswb", "packusdw":
		return l.x86Pack(strings.HasPrefix(stem, "packss")), true
	case "pmulh", "pmulhu":
		return l.each(func(x []sem.Reg) sem.Reg {
			product := b.Op(sem.Mul, b.Convert(x[0], sem.I32, stem == "pmulh"), b.Convert(x[1], sem.I32, stem == "pmulh"))
			return b.Convert(b.Op(sem.LShr, product, b.Like(product, 16)), b.Scalar(x[0]), false)
		}), true
	case "pmadd":
		return l.x86MultiplyAdd(), true
	case "pshuf":
		return l.x86Shuffle(), true
	}
	return nil, false
}

// topBit returns the sign of an integer or a float.
func topBit(b *sem.Builder, x sem.Reg) sem.Reg {
	return isNegative(b, b.Retype(x, sem.Scalar{Bits: b.Scalar(x).Bits}))
}

// x86Shift shifts by an integer (i), by each element of a vector (v), or else by its low 64 bits. Any count is defined.
func (l lowering) x86Shift(direction, count string) sem.Value {
	b, counts := l.b, l.arg(1)
	if count == "" {
		counts = b.Bitcast(counts, sem.Type{sem.I64, sem.I64})[:1]
	}
	op := map[string]sem.Op{"ll": sem.Shl, "rl": sem.LShr, "ra": sem.AShr}[direction]
	return sem.Each(len(l.arg(0)), func(i int) sem.Reg {
		x, n := l.arg(0)[i], counts[min(i, len(counts)-1)]
		last := b.Like(n, float64(b.Scalar(x).Bits-1))
		shifted := b.Op(op, x, b.Convert(b.Combine(sem.Min, n, last), b.Scalar(x), false))
		if op == sem.AShr {
			return shifted
		}
		return b.Select(b.Compare(sem.Greater, n, last), b.Like(x, 0), shifted)
	})
}

// x86Pack narrows the signed elements of two vectors, and stops at the ends of the new type.
func (l lowering) x86Pack(isSigned bool) (v sem.Value) {
	perLane := x86Lane / l.b.Scalar(l.at(0)).Bits
	for at := 0; at < len(l.arg(0)); at += perLane {
		for _, x := range slices.Concat(l.arg(0)[at:at+perLane], l.arg(1)[at:at+perLane]) {
			v = append(v, l.b.Saturate(x, l.result()[0], isSigned))
		}
	}
	return v
}

// x86MultiplyAdd adds the products of neighbouring elements. Of bytes, the first factor is unsigned and the sum saturates.
func (l lowering) x86MultiplyAdd() sem.Value {
	b, ofBytes := l.b, l.b.Scalar(l.at(0)) == sem.I8
	product := func(i int) sem.Reg {
		return b.Op(sem.Mul, b.Convert(l.arg(0)[i], sem.I32, !ofBytes), b.Convert(l.arg(1)[i], sem.I32, true))
	}
	return sem.Each(len(l.result()), func(i int) sem.Reg {
		sum := b.Op(sem.Add, product(2*i), product(2*i+1))
		if ofBytes {
			return b.Saturate(sum, l.result()[0], true)
		}
		return sum
	})
}

// x86Shuffle picks bytes by the low bits of a second vector, or 0 by its top bit.
func (l lowering) x86Shuffle() sem.Value {
	const perLane = x86Lane / 8
	b := l.b
	return sem.Each(len(l.arg(0)), func(i int) sem.Reg {
		lane, control := l.arg(0)[i/perLane*perLane:][:perLane], l.arg(1)[i]
		picked := b.Extract(lane, b.Op(sem.And, control, b.Like(control, perLane-1)), lane[0])
		return b.Select(topBit(b, control), b.Zero(sem.I8), picked)
	})
}
