package sem

import "cmp"

// Eval computes a pure operation, or OpTest, on the registers of one call.
func (in *Instr) Eval(r []Cell, mode *Arithmetic) {
	if in.Wide {
		in.evalWide(r, mode)
		return
	}
	x, y := &r[in.A], &r[in.B]
	width := int(in.Width)
	out := Cell{Taint: x.Taint}
	if x.Taint != y.Taint {
		out.Taint = x.Join(y.Taint)
	}
	switch in.Op {
	default:
		out.Bits = integer(in.Op, x.Bits, y.Bits, width) & Mask(width)
		if x.Undef|y.Undef != 0 {
			out.Undef = undefinedBits(in.Op, *x, *y, width)
		} else if in.Flags != 0 && wraps(in.Op, x.Bits, y.Bits, out.Bits, width)&Wrap(in.Flags) != 0 {
			out.Poison = true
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
		out.Bits = x.Bits + y.Bits
		if x.Undef|y.Undef != 0 {
			out.Undef = Mask(64)
		} else if id := ObjectOf(x.Bits); id != 0 && id != ObjectOf(out.Bits) {
			out.Poison = true
		}
	case OpMove:
		out = *x
	case OpFreeze:
		out = *x
		if x.Poison {
			out.Undef, out.Poison = Mask(width), false
		}
	case OpApproximate:
		out = *x
		out.Approx = max(x.Approx, ApproxID(in.Aux))
	case OpSelect, OpPoisonIf, OpUndefIf:
		out = *x
		choose(in.Op, &out, y, &r[in.C], width)
	}
	r[in.Dst] = out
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
	if in.Kind == Pointer && (ObjectOf(x.Bits) == ObjectOf(y.Bits) || x.Bits == 0 || y.Bits == 0) {
		out.Taint = out.ThroughAddress()
	}
	if in.Relate(x.Bits, y.Bits)&Relation(in.Flags) != 0 {
		out.Bits = 1
	}
	if either := x.Undef | y.Undef; either != 0 {
		rel := Relation(in.Flags) &^ Signed
		isEquality := !in.Scalar().IsFloat() && (rel == Equal || rel == Unequal)
		if !isEquality || (x.Bits^y.Bits)&^either == 0 {
			out.Undef = 1
		}
	}
}

// choose keeps x or changes it, as c decides.
func choose(op Op, x, y, c *Cell, width int) {
	switch op {
	case OpSelect:
		var unsure uint64
		if c.Undef != 0 {
			unsure = x.Undef | y.Undef | (x.Bits ^ y.Bits)
		}
		if c.Bits == 0 {
			*x = *y
		}
		x.Undef |= unsure
	case OpPoisonIf:
		if c.Undef != 0 {
			x.Undef = Mask(width)
		} else if c.Bits != 0 {
			x.Poison = true
		}
	case OpUndefIf:
		if c.Bits|c.Undef != 0 {
			x.Undef = Mask(width)
		}
	}
	if !c.IsExact() {
		x.Taint = x.Join(c.Taint)
	}
}
