package llvm

import (
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// bundles lowers the operand bundles of a call. Those of llvm.assume state attributes.
func (l lowering) bundles(in *ir.Instr, assumes bool) {
	b, rest := l.b, in.Args[1+len(l.f.params):]
	for _, bundle := range l.f.bundles {
		operands := rest[:bundle.operands]
		rest = rest[bundle.operands:]
		switch {
		case inertBundles[bundle.tag]:
		case !assumes || !assume(b, bundle.tag, b.Operands(operands)):
			b.Rely(unmodelled("the operand bundle " + bundle.tag))
		}
	}
}

// assume lowers a bundle of llvm.assume, and reports whether it knows the tag.
func assume(b *sem.Builder, tag string, x sem.Value) bool {
	isNull := func() sem.Reg { return b.Compare(sem.Equal, x[0], b.Zero(sem.Ptr)) }
	switch tag {
	case "noundef":
		for _, r := range x {
			b.RequireDefined(r)
		}
	case "nonnull":
		b.FailIf(isNull(), sem.FalseAssumption)
	case "dereferenceable":
		b.RequireBytes(x[0], b.Convert(x[1], sem.I64, false), 0)
	case "dereferenceable_or_null":
		b.RequireBytes(x[0], b.Select(isNull(), b.Zero(sem.I64), b.Convert(x[1], sem.I64, false)), 0)
	case "align":
		pointer := x[0]
		if len(x) > 2 {
			pointer = b.Offset(pointer, b.Negate(x[2]))
		}
		b.FailIf(isMisaligned(b, pointer, x[1]), sem.Misaligned)
	default:
		return false
	}
	return true
}

// isMisaligned reports whether a pointer lacks an alignment. One that is no power of two holds only of null.
func isMisaligned(b *sem.Builder, pointer, align sem.Reg) sem.Reg {
	if n, known := b.Known(align); known && n&(n-1) == 0 {
		return b.Not(b.IsAligned(pointer, int64(n)))
	}
	align = b.Convert(align, sem.I64, false)
	zero, below := b.Zero(sem.I64), b.Op(sem.Sub, align, b.Like(align, 1))
	isPower := b.Compare(sem.Equal, b.Op(sem.And, align, below), zero)
	mask := b.Select(isPower, below, b.Like(align, -1))
	return b.Compare(sem.Unequal, b.Op(sem.And, b.ConvertAddress(pointer, sem.I64), mask), zero)
}
