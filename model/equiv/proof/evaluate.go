package proof

import (
	"fmt"
	"math/bits"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
)

// This file gives the terms of the operations that need nothing but registers.
// A test holds them to sem.Instr.Eval.

// ResultWidth returns how many bits a pure operation gives.
func ResultWidth(in *sem.Instr) int {
	switch in.Op {
	case sem.OpZeroExtend, sem.OpSignExtend:
		return int(in.Aux)
	case sem.OpConvert:
		return int(in.Aux >> 8)
	case sem.OpCompare, sem.OpTest:
		return 1
	}
	return int(in.Width)
}

// Exact returns the bits that an operation on integers or addresses gives for
// defined operands, and whether it gives poison. It returns None for any other.
func Exact(c *smt.Context, in *sem.Instr, x, y smt.Term) (result, poison smt.Term) {
	switch {
	case sem.Add <= in.Op && in.Op <= sem.Reverse && in.Op != sem.Pow:
		result = integer(c, in.Op, x, y)
		return result, wraps(c, in, x, y, result)
	case (in.Op == sem.OpCompare || in.Op == sem.OpTest) && !in.Scalar().IsFloat():
		signed := sem.Relation(in.Flags)&sem.Signed != 0
		return related(c, sem.Relation(in.Flags), c.Less(x, y, signed), c.Eq(x, y), c.Less(y, x, signed)), smt.False
	case in.Op == sem.OpZeroExtend || in.Op == sem.OpSignExtend:
		return c.Resize(x, int(in.Aux), in.Op == sem.OpSignExtend), smt.False
	case (in.Op == sem.OpOffset || in.Op == sem.OpInBounds) && in.Aux == 0:
		result, poison = c.Add(x, y), smt.False
		if sem.Wrap(in.Flags)&sem.UnsignedWrap != 0 {
			poison = c.Less(result, x, false)
		}
		if sem.Wrap(in.Flags)&sem.SignedWrap != 0 {
			poison = c.Or(poison, c.Xor(c.Less(result, x, false), c.Sign(y)))
		}
		return result, poison
	}
	return smt.None, smt.None
}

// related returns whether a comparison holds, of whose three outcomes just one does.
func related(c *smt.Context, rel sem.Relation, less, equal, greater smt.Term) smt.Term {
	switch rel & (sem.Unequal | sem.Equal) {
	case 0:
		return smt.False
	case sem.Less:
		return less
	case sem.Equal:
		return equal
	case sem.Greater:
		return greater
	}
	return c.Not(related(c, ^rel, less, equal, greater))
}

func integer(c *smt.Context, op sem.Op, x, y smt.Term) smt.Term {
	zero := c.Const(c.Width(x), 0)
	switch op {
	case sem.Add:
		return c.Add(x, y)
	case sem.Sub:
		return c.Sub(x, y)
	case sem.Mul:
		return c.Mul(x, y)
	case sem.UDiv:
		return c.Ite(c.IsZero(y), zero, c.UDiv(x, y))
	case sem.SDiv:
		return c.Ite(c.IsZero(y), zero, c.SDiv(x, y))
	case sem.URem:
		return c.Ite(c.IsZero(y), zero, c.URem(x, y))
	case sem.SRem:
		return c.Ite(c.IsZero(y), zero, c.SRem(x, y))
	case sem.And:
		return c.And(x, y)
	case sem.Or:
		return c.Or(x, y)
	case sem.Xor:
		return c.Xor(x, y)
	case sem.Shl:
		return c.Shl(x, y)
	case sem.LShr:
		return c.LShr(x, y)
	case sem.AShr:
		return c.AShr(x, y)
	case sem.Neg:
		return c.Neg(x)
	}
	return bitByBit(c, op, x)
}

// bitByBit counts or reverses the bits of x.
func bitByBit(c *smt.Context, op sem.Op, x smt.Term) smt.Term {
	width := c.Width(x)
	narrow := bits.Len(uint(width))
	result := c.Const(narrow, uint64(width))
	for i := range width {
		switch bit := c.Extract(x, i, 1); {
		case op == sem.LeadingZeros:
			result = c.Ite(bit, c.Const(narrow, uint64(width-1-i)), result)
		case op == sem.TrailingZeros:
			result = c.Ite(c.Extract(x, width-1-i, 1), c.Const(narrow, uint64(width-1-i)), result)
		case op == sem.OnesCount:
			result = c.Sub(result, c.Resize(c.Not(bit), narrow, false))
		case i == 0:
			result = bit
		default:
			result = c.Concat(result, bit)
		}
	}
	return c.Resize(result, width, false)
}

// wraps returns whether x op y overflowed to give z, in a way that the flags forbid.
func wraps(c *smt.Context, in *sem.Instr, x, y, z smt.Term) smt.Term {
	overflows := func(signed bool) smt.Term {
		switch wide := 2 * c.Width(x); {
		case in.Op == sem.Add && signed:
			return c.And(c.Xor(c.Sign(x), c.Sign(z)), c.Xor(c.Sign(y), c.Sign(z)))
		case in.Op == sem.Add:
			return c.Less(z, min(x, y), false)
		case in.Op == sem.Sub && signed:
			return c.And(c.Xor(c.Sign(x), c.Sign(y)), c.Xor(c.Sign(x), c.Sign(z)))
		case in.Op == sem.Sub:
			return c.Less(x, y, false)
		case in.Op == sem.Mul:
			return c.Not(c.Eq(c.Mul(c.Resize(x, wide, signed), c.Resize(y, wide, signed)), c.Resize(z, wide, signed)))
		case in.Op == sem.Shl && signed:
			return c.Not(c.Eq(c.AShr(z, y), x))
		case in.Op == sem.Shl:
			return c.Not(c.Eq(c.LShr(z, y), x))
		}
		return smt.False
	}
	poison := smt.False
	if sem.Wrap(in.Flags)&sem.SignedWrap != 0 {
		poison = overflows(true)
	}
	if sem.Wrap(in.Flags)&sem.UnsignedWrap != 0 {
		poison = c.Or(poison, overflows(false))
	}
	return poison
}

// evaluate returns the result of a pure operation other than a move or a freeze.
// It has the operands that the operation reads, in the order A, B, C.
func (a *algebra) evaluate(o *operation, operands []value) value {
	x, y := operands[0], operands[len(operands)-1]
	if o.Op == sem.Xor && o.Width == 1 && y == defined(smt.True) {
		return a.negated(x)
	}
	if o.Op == sem.OpCompare && sem.Relation(o.Flags)&sem.Greater != 0 { // a test and its opposite get one shape
		opposite := *o
		opposite.Flags ^= uint8(sem.Unequal | sem.Equal)
		if o.Scalar().IsFloat() {
			opposite.Flags ^= uint8(sem.Unordered)
		}
		return a.negated(a.evaluate(&opposite, operands))
	}
	switch o.Op {
	case sem.OpSelect:
		return a.derive(o.how(), a.choose(y, x, operands[1]), operands...)
	case sem.OpUndefIf:
		undef := a.undef(a.Width(x.bits))
		id := a.choose(y, undef, x)
		id.poison = a.Or(x.poison, y.poison)
		return a.derive(o.how(), id, x, y, undef)
	}
	id := a.terms(o, operands)
	for _, operand := range operands {
		id.poison = a.Or(id.poison, operand.poison)
		switch {
		case a.Width(id.bits) < 64 || operand.origin == smt.None || operand.origin == id.origin:
		case id.origin == smt.None:
			id.origin = operand.origin
		default:
			id.origin = a.Apply("origin", originWidth, id.origin, operand.origin)
		}
	}
	return a.derive(o.how(), id, operands...)
}

func (a *algebra) choose(cond, yes, no value) identity {
	id := identity{
		bits:   a.Ite(cond.bits, yes.bits, no.bits),
		poison: a.Or(cond.poison, a.Ite(cond.bits, yes.poison, no.poison)),
	}
	if yes.origin != smt.None || no.origin != smt.None {
		id.origin = a.Ite(cond.bits, a.originOf(yes), a.originOf(no))
	}
	return id
}

// terms returns the bits of a result, and whether the operation itself makes it poison.
func (a *algebra) terms(o *operation, operands []value) identity {
	x, y := operands[0], operands[len(operands)-1]
	id := identity{poison: smt.False}
	switch {
	case o.Op == sem.OpPoisonIf:
		return identity{bits: x.bits, poison: y.bits}
	case o.Op == sem.OpSuspect:
		a.assumes |= UnshownIsUnchanged
		return identity{bits: x.bits, poison: a.Apply("suspect", 1, x.bits)}
	case o.Op == sem.OpIsAligned:
		id.bits = a.isAligned(x.bits, int(o.Aux))
		return id
	case o.Op == sem.OpCompare && o.Scalar().IsFloat():
		id.bits = a.compareFloats(&o.Instr, x.bits, y.bits)
		return id
	}
	id.bits, id.poison = Exact(a.Context, &o.Instr, x.bits, y.bits)
	if id.bits == smt.None {
		id = a.uninterpreted(o, operands)
	}
	if o.Op == sem.OpInBounds {
		leaves := a.Apply("leaves its object", 1, a.originOf(x), x.bits, y.bits)
		id.poison = a.Or(id.poison, a.And(leaves, a.Not(a.IsZero(y.bits))))
	}
	return id
}

func (a *algebra) isAligned(address smt.Term, log int) smt.Term {
	if log == 0 {
		return smt.True
	}
	return a.IsZero(a.Extract(address, 0, log))
}

// uninterpreted gives the terms of an operation of which only this is known: equal operands give equal results.
func (a *algebra) uninterpreted(o *operation, operands []value) identity {
	args := bitsOf(operands)
	if o.Op == sem.FAdd || o.Op == sem.FMul {
		args[0], args[1] = min(args[0], args[1]), max(args[0], args[1])
	}
	if sem.FAdd <= o.Op && o.Op <= sem.OpConvert {
		a.assumes |= FloatsRepeat
	}
	name := fmt.Sprint(o.Op, o.Flags, o.Kind, o.Aux, o.approximation)
	id := identity{bits: a.Apply(name, ResultWidth(&o.Instr), args...), poison: smt.False}
	isOffset := o.Op == sem.OpOffset || o.Op == sem.OpInBounds
	if isOffset && o.Flags != 0 || o.Op == sem.OpConvert && !(sem.Scalar{Kind: sem.Kind(o.Aux)}).IsFloat() {
		id.poison = a.Apply("poison from "+name, 1, args...)
	}
	return id
}

func bitsOf(values []value) []smt.Term {
	terms := make([]smt.Term, len(values))
	for i, v := range values {
		terms[i] = v.bits
	}
	return terms
}

// compareFloats knows what a NaN is. Of other numbers it knows only that they have some order.
func (a *algebra) compareFloats(in *sem.Instr, x, y smt.Term) smt.Term {
	s, rel := in.Scalar(), sem.Relation(in.Flags)
	isNaN := func(t smt.Term) smt.Term {
		return a.Less(a.Const(s.Bits-1, s.Infinity()), a.Extract(t, 0, s.Bits-1), false)
	}
	name := fmt.Sprint("less ", s)
	below, above := a.Apply(name, 1, x, y), a.Apply(name, 1, y, x)
	ordered := related(a.Context, rel, a.And(below, a.Not(above)), a.Eq(below, above), a.And(above, a.Not(below)))
	unordered := a.Or(isNaN(x), isNaN(y))
	if rel&sem.Unordered != 0 {
		return a.Or(unordered, ordered)
	}
	return a.And(a.Not(unordered), ordered)
}

// freeze returns a value that is x if that is defined, and otherwise any. The
// earlier program's nth freeze of a value picks what the later's nth does.
func (a *algebra) freeze(x value, n int64) value {
	kind := sort{width: a.Width(x.bits), pointer: x.origin != smt.None}
	picked := a.leaf(symbol{kind: choiceSymbol, n: [2]int64{n}, of: x.identity}, kind)
	kept := defined(x.bits)
	kept.origin = x.origin
	v := defined(smt.None)
	v.identity = a.choose(defined(a.isDefined(x)), kept, picked)
	return v
}

// joined returns the one value of several cells, the lowest first.
func (a *algebra) joined(cells []value) value {
	id := identity{bits: cells[0].bits, poison: cells[0].poison, origin: cells[0].origin}
	for _, cell := range cells[1:] {
		id.bits = a.Concat(cell.bits, id.bits)
		id.poison = a.Or(id.poison, cell.poison)
	}
	return a.derive([2]int64{-1}, id, cells...)
}

// limb returns a cell of a wide value.
func (a *algebra) limb(v value, i int) value {
	id := identity{bits: a.Extract(v.bits, 64*i, min(a.Width(v.bits)-64*i, 64)), poison: v.poison, origin: v.origin}
	return a.derive([2]int64{-2, int64(i)}, id, v)
}
