package llvm

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file lowers the intrinsics that mix the elements of vectors, or access memory under a mask.

func (l lowering) vectorIntrinsic(name string) (sem.Value, bool) {
	b := l.b
	name = strings.TrimPrefix(name, "experimental.")
	if how, ok := strings.CutPrefix(name, "vector.reduce."); ok {
		return l.reduce(how)
	}
	switch name {
	case "masked.load", "masked.gather", "masked.expandload":
		mask, otherwise := l.arg(l.count()-2), l.arg(l.count()-1)
		loaded := make(sem.Value, len(mask))
		l.underMask(name, 0, mask, l.t, func(i int, a sem.Access, address sem.Reg) {
			loaded[i] = l.load(a, address, l.t.elems[0])[0]
		})
		return sem.Each(len(mask), func(i int) sem.Reg { return b.Select(mask[i], loaded[i], otherwise[i]) }), true
	case "masked.store", "masked.scatter", "masked.compressstore":
		l.underMask(name, 1, l.arg(l.count()-1), l.typeAt(0), func(i int, a sem.Access, address sem.Reg) {
			l.store(a, address, l.typeAt(0).elems[0], l.arg(0)[i:i+1])
		})
		return nil, true
	case "vector.reverse":
		v := slices.Clone(l.arg(0))
		slices.Reverse(v)
		return v, true
	case "vector.extract":
		at, _ := b.Known(l.at(1))
		return slices.Clip(l.arg(0))[at:][:len(l.result())], true
	case "vector.insert":
		at, _ := b.Known(l.at(2))
		v := slices.Clone(l.arg(0))
		copy(v[at:], l.arg(1))
		return v, true
	case "vector.interleave2":
		return sem.Each(len(l.result()), func(i int) sem.Reg { return l.arg(i % 2)[i/2] }), true
	case "vector.deinterleave2":
		half := len(l.arg(0)) / 2
		return sem.Each(2*half, func(i int) sem.Reg { return l.arg(0)[i%half*2+i/half] }), true
	case "stepvector":
		return sem.Each(len(l.result()), func(i int) sem.Reg { return b.Const(l.result()[0], uint64(i)) }), true
	case "get.active.lane.mask":
		left := b.Op(sem.Sub, b.Pick(sem.Greater, l.at(1), l.at(0)), l.at(0))
		return sem.Each(len(l.result()), func(i int) sem.Reg { return b.Compare(sem.Less, b.Like(left, float64(i)), left) }), true
	case "cttz.elts":
		mask, s := l.arg(0), l.result()[0]
		first := b.PoisonIf(l.at(1), b.Const(s, uint64(len(mask))))
		for i, x := range slices.Backward(mask) {
			first = b.Select(b.Compare(sem.Unequal, x, b.Like(x, 0)), b.Const(s, uint64(i)), first)
		}
		return sem.Value{first}, true
	case "vector.extract.last.active":
		last := l.at(2)
		for i, x := range l.arg(0) {
			last = b.Select(l.arg(1)[i], x, last)
		}
		return sem.Value{last}, true
	}
	return nil, false
}

func (l lowering) reduce(name string) (sem.Value, bool) {
	b := l.b
	how, ok := combiners[name]
	combine := func(x, y sem.Reg) sem.Reg { return b.Combine(how, x, y) }
	if name == "fminimum" || name == "fmaximum" {
		combine = func(x, y sem.Reg) sem.Reg { return b.Math(name[1:], x, y) }
	} else if !ok {
		return nil, false
	}
	v := l.all()
	r := v[0]
	for _, x := range v[1:] {
		r = combine(r, x)
	}
	return sem.Value{l.assuming(r, v)}, true
}

// underMask builds an access to each element of a vector of type t that a mask selects.
// Before LLVM 22, the alignment follows the address as an argument.
func (l lowering) underMask(name string, pointerArg int, mask sem.Value, t *typ, build func(int, sem.Access, sem.Reg)) {
	b, addresses := l.b, l.arg(pointerArg)
	if _, isPacked := l.packed(t); isPacked {
		sem.Refuse("its elements do not fill their bytes")
	}
	var a sem.Access
	if l.count() == 4 {
		align, _ := b.Known(l.at(pointerArg + 1))
		a.Align = int64(align)
	}
	stride, next := b.Const(sem.I64, uint64(l.offset(t, 1))), addresses[0]
	if name == "masked.load" || name == "masked.store" { // it is that of the whole vector
		next = b.PoisonIf(b.Not(b.IsAligned(next, a.Align)), next)
		a.Align = 0
	}
	for i, on := range mask {
		if len(addresses) > 1 {
			next = addresses[i]
		}
		b.If(on, func() { build(i, a, next) })
		step := stride
		if name == "masked.expandload" || name == "masked.compressstore" {
			step = b.Select(on, stride, b.Zero(sem.I64))
		}
		next = b.Offset(next, step)
	}
}
