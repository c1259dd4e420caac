package sem

import "cmp"

// Eval computes a pure operation, or OpTest, on the registers of one call.
func (in *Instr) Eval(r []Cell, mode *Arithmetic) {
	x, y := &r[in.A], &r[in.B]
	if in.Wide {
		in.evalWide(r, mode)
		return
	}
	undefined := x.Undef|y.Undef != 0
	if undefined && mode.Filling != 0 && (in.Op < OpMove || in.Op == OpTest) {
		x = mode.refill(*x, y.Bits)
		y = mode.refill(*y, x.Bits)
		r[in.A].Bits, r[in.B].Bits = x.Bits, y.Bits // so that a minimum picks the bits that it compared
	}
	if undefined && in.A == in.B && x.Flags == 0 && in.cancels() { // a frozen value equals itself
		x = &Cell{Bits: x.Bits, Taint: x.Taint}
		y, undefined = x, false
	}
	width := int(in.Width)
	out := Cell{Taint: x.Taint}
	if x.Taint != y.Taint {
		out.Taint = x.Join(y.Taint)
	}
	switch in.Op {
	default:
		out.Bits = integer(in.Op, x.Bits, y.Bits, width) & Mask(width)
		if undefined {
			out.Undef = undefinedBits(in.Op, *x, *y, width)
			if in.Flags != 0 && mayWrap(in, *x, *y) {
				out.Flags |= MaybePoison
			}
		} else if in.Flags != 0 && wraps(in.Op, x.Bits, y.Bits, out.Bits, width)&Wrap(in.Flags) != 0 {
			out.Flags |= Poison
		}
		if out.Approx == MagnitudeApprox {
			out.Approx = magnitudeUsedApprox
			if (in.Op == LShr || in.Op == AShr) && y.Bits == uint64(width-1) { // it takes the sign
				out.Approx = 0
			}
		}
		if out.Approx == AddressApprox && in.Op == Sub && x.Approx == y.Approx && isSameObject(x.Bits, y.Bits) {
			out.Approx = 0 // a distance within one object is the same wherever that lies
		}
	case FAdd, FSub, FMul, FDiv, OpMath:
		out = mode.float(in, *x, *y, r[in.C])
	case OpConvert:
		in.convert(r, mode)
		return
	case OpCompare, OpTest:
		in.compare(&out, x, y)
	case OpZeroExtend:
		out.Bits = x.Bits & Mask(int(in.Aux))
		out.Undef = x.Undef & Mask(int(in.Aux))
	case OpSignExtend:
		out.Bits = uint64(AsSigned(x.Bits, width)) & Mask(int(in.Aux))
		out.Undef = uint64(AsSigned(x.Undef, width)) & Mask(int(in.Aux))
	case OpOffset:
		in.Offset(&out, x, y)
	case OpMove, OpSelect, OpPoisonIf, OpUndefIf, OpFreeze, OpApproximate, OpSuspect:
		out = *x
		in.pass(&out, y, &r[in.C])
		if in.Op == OpFreeze && mode.Filling != 0 && x.Flags != 0 {
			out.Bits = out.Bits&^out.Undef | mode.fill(0)&out.Undef
		}
		r[in.Dst] = out
		return
	}
	if undefined {
		out.derive()
	}
	r[in.Dst] = out
}

func isSameObject(x, y uint64) bool {
	return ObjectOf(x) == ObjectOf(y) && ObjectOf(x) >= FirstVariable
}

// refill returns a copy of c in which undef has other bits, as it may at each use.
func (mode *Arithmetic) refill(c Cell, other uint64) *Cell {
	if c.IsPlainUndef() {
		c.Bits = c.Bits&^c.Undef | mode.fill(other)&c.Undef
	}
	return &c
}

// fill returns the bits for one use of undef, whose operation has another operand.
func (mode *Arithmetic) fill(other uint64) uint64 {
	switch mode.Filling {
	case FillOnes:
		return Mask(64)
	case FillZeros:
		return 0
	case FillAlike:
		return other
	case FillApart:
		return ^other
	}
	mode.Filling = max(Mix(mode.Filling, 1), FillApart+1)
	return mode.Filling
}

// cancels reports whether an operation gives one result for any two equal operands.
func (in *Instr) cancels() bool {
	return in.Op == Sub || in.Op == Xor || (in.Op == OpCompare || in.Op == OpTest) && !in.Scalar().IsFloat()
}

// Offset sets out, which has the taint of both operands, to the address x plus y.
// An address that leaves its object still belongs to it, and can come back.
func (in *Instr) Offset(out, x, y *Cell) {
	out.Bits = x.Bits + y.Bits
	out.Tag = x.Tag
	if x.Undef|y.Undef != 0 {
		out.Undef = Mask(64)
		if in.Flags != 0 {
			out.Flags |= MaybePoison
		}
		return
	}
	if in.Aux != 0 { // offsets are narrow, and wrap around within the object
		out.Bits = AddressOf(ObjectOf(x.Bits)) + uint64(AsSigned(out.Bits, int(in.Aux)))
		if Wrap(in.Flags)&UnsignedWrap != 0 && int64(y.Bits) < 0 || in.Flags != 0 && out.Bits != x.Bits+y.Bits {
			out.Flags |= MaybePoison
		}
		return
	}
	carries := out.Bits < x.Bits
	if Wrap(in.Flags)&UnsignedWrap != 0 && carries || Wrap(in.Flags)&SignedWrap != 0 && carries != (int64(y.Bits) < 0) {
		out.Flags |= Poison
	}
	switch from, to := ObjectOf(x.Bits), ObjectOf(out.Bits); {
	case from == to || from == 0 && !x.Tag.IsAstray():
	case x.Tag == astray|Tag(to):
		out.Tag = AnyTag
	case !x.Tag.IsAstray():
		out.Tag = astray | Tag(from)
	}
}

// Order returns how x stands to y.
func Order[T cmp.Ordered](x, y T) Relation {
	switch {
	case x < y:
		return Less
	case x > y:
		return Greater
	case x == y:
		return Equal
	}
	return Unordered
}

// Relate returns how x stands to y, as the comparison in reads them.
func (in *Instr) Relate(x, y uint64) Relation {
	switch s := in.Scalar(); {
	case s.IsFloat():
		return Order(s.Decode(x), s.Decode(y))
	case Relation(in.Flags)&Signed != 0:
		return Order(AsSigned(x, s.Bits), AsSigned(y, s.Bits))
	}
	return Order(x, y)
}

// compare fills in out, which has the taint of both operands.
func (in *Instr) compare(out, x, y *Cell) {
	rel := Relation(in.Flags)
	if in.Relate(x.Bits, y.Bits)&rel != 0 {
		out.Bits = 1
	}
	isEquality := rel&^Signed == Equal || rel&^Signed == Unequal
	if out.Approx == AddressApprox && in.Width == 64 && isPlacedAlike(x.Bits, y.Bits, isEquality) {
		out.Approx = 0
	}
	if out.Approx == MagnitudeApprox && in.testsSign(y) {
		out.Approx = 0
	}
	if x.Undef|y.Undef != 0 && in.mayGoEitherWay(x, y, isEquality) {
		out.Undef = 1
	}
}

// testsSign reports whether a comparison with y gives one answer for all positive numbers,
// and one for all negative ones.
func (in *Instr) testsSign(y *Cell) bool {
	holds := func(x uint64) bool { return in.Relate(x&Mask(int(in.Width)), y.Bits)&Relation(in.Flags) != 0 }
	most := Mask(int(in.Width) - 1)
	return y.Approx == 0 && (y.Bits+1)&most <= 2 && holds(1) == holds(most) && holds(^uint64(0)) == holds(^most)
}

// isPlacedAlike reports whether two addresses compare alike wherever their objects lie.
func isPlacedAlike(x, y uint64, isEquality bool) bool {
	a, b := ObjectOf(x), ObjectOf(y)
	if a == b || x == 0 || y == 0 {
		return max(a, b) >= FirstVariable
	}
	return isEquality && max(a, b) >= FirstVariable && (!isMergeable(a) || !isMergeable(b))
}

// mayGoEitherWay reports whether undefined bits can change a comparison.
func (in *Instr) mayGoEitherWay(x, y *Cell, isEquality bool) bool {
	s := in.Scalar()
	switch {
	case s.IsFloat():
		return !s.isSurelyNaN(*x) && !s.isSurelyNaN(*y)
	case isEquality:
		return (x.Bits^y.Bits)&^(x.Undef|y.Undef) == 0
	}
	var sign uint64
	if Relation(in.Flags)&Signed != 0 {
		sign = 1 << (s.Bits - 1)
	}
	holds := func(a, b uint64) bool { return Order(a, b)&Relation(in.Flags) != 0 }
	a, b := x.Bits^sign, y.Bits^sign
	return holds(a&^x.Undef, b|y.Undef) != holds(a|x.Undef, b&^y.Undef)
}

// pass runs the operations that hand on x, or else y, as c decides.
func (in *Instr) pass(x, y, c *Cell) {
	all := Mask(int(in.Width))
	switch in.Op {
	case OpMove:
		return
	case OpFreeze:
		if x.Flags&(Poison|MaybePoison) != 0 {
			x.Undef = all
		}
		x.Flags = 0
		return
	case OpApproximate:
		x.Approx = max(x.Approx, ApproxID(in.Aux))
		return
	case OpSuspect:
		if x.Source != 0 {
			x.Flags |= MaybePoison
		}
		return
	case OpSelect:
		other := *y
		if c.Bits == 0 {
			other, *x = *x, *y
		}
		if c.Undef != 0 {
			x.Undef |= other.Undef | (x.Bits ^ other.Bits)
			x.Flags |= (other.Flags | c.Flags) &^ Poison
			if other.IsPoison() {
				x.Flags |= MaybePoison
			}
			x.derive()
		}
	case OpPoisonIf:
		if c.Undef != 0 {
			x.Flags |= MaybePoison
		} else if c.Bits != 0 {
			x.Flags |= Poison
		}
	case OpUndefIf:
		if c.Bits|c.Undef != 0 {
			x.Undef = all
		}
	}
	x.Flags |= c.Flags & (Poison | MaybePoison)
	x.Approx = max(x.Approx, c.Approx)
}
