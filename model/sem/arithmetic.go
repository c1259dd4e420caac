package sem

import "fmt"

// This file holds the Builder's methods that add one pure operation.

// operation returns an instruction that works in the type of x.
func (b *Builder) operation(op Op, x, y Reg) Instr {
	s := b.Scalar(x)
	return Instr{Op: op, Kind: s.Kind, Width: uint16(s.Bits), A: x, B: y, C: x}
}

func (b *Builder) sameWidth(x, y Reg) {
	if b.Scalar(x).Bits != b.Scalar(y).Bits {
		Refuse("its operands differ in width")
	}
}

// Op returns x op y. An operation of one operand ignores y.
func (b *Builder) Op(op Op, x, y Reg) Reg { return b.Checked(op, 0, x, y) }

// Checked is Op with a result that is poison if it wraps in one of the given ways.
func (b *Builder) Checked(op Op, wrap Wrap, x, y Reg) Reg {
	b.sameWidth(x, y)
	s := b.Scalar(x)
	if op.rounds() && !s.IsFloat() {
		name := fmt.Sprintf("arithmetic %d on %d-bit floats", op-FAdd, s.Bits)
		return b.Opaque(Opaque{Name: name}, Value{x, y}, Type{s})[0]
	}
	in := b.operation(op, x, y)
	in.Flags = uint8(wrap)
	if op.rounds() {
		in.Flags = uint8(b.Floats)
	}
	return b.pure(in, s)
}

// Not inverts each bit.
func (b *Builder) Not(x Reg) Reg {
	x = b.Retype(x, Scalar{Int, b.Scalar(x).Bits})
	return b.Op(Xor, x, b.Like(x, -1))
}

// Negate returns minus x, for an integer or a float.
func (b *Builder) Negate(x Reg) Reg {
	if s := b.Scalar(x); s.IsFloat() {
		return b.Op(Xor, x, b.SignBit(s))
	}
	return b.Op(Neg, x, x)
}

// Compare reports whether x stands to y in one of some relations.
func (b *Builder) Compare(rel Relation, x, y Reg) Reg {
	b.sameWidth(x, y)
	in := b.operation(OpCompare, x, y)
	in.Flags = uint8(rel)
	return b.pure(in, Bool)
}

// Test is Compare for a comparison that the program itself makes. The search
// for inputs tries to make it come out in every way.
func (b *Builder) Test(rel Relation, x, y Reg) Reg {
	r := b.Compare(rel, x, y)
	switch s := b.Scalar(x); {
	case b.fn.known[r] || s.Bits == 1 || s.Kind == Pointer:
	case s.Bits <= 64:
		in := &b.fn.Code[len(b.fn.Code)-1]
		in.Op = OpTest
		in.Aux = b.site(x, y)
	default: // the search goes by the lowest cells
		b.effect(Instr{Op: OpTest, Width: 64, Flags: uint8(rel), A: x, B: y, C: x, Aux: b.site(x, y)}, Bool)
	}
	return r
}

// site numbers a comparison, and notes its constants.
func (b *Builder) site(operands ...Reg) int32 {
	for _, r := range operands {
		if bits, ok := b.Known(r); ok && !b.Scalar(r).IsFloat() {
			b.p.Constants = append(b.p.Constants, bits)
		}
	}
	b.p.SiteCount++
	return b.p.SiteCount - 1
}

// byLimb applies an operation to each cell of its operands A and B, with the one cell C.
func (b *Builder) byLimb(in Instr) Reg {
	b.sameWidth(in.A, in.B)
	s := b.Scalar(in.A)
	r := b.reg(s)
	in.Dst = r
	for i := range s.Limbs() {
		in.Width = uint16(s.Limb(i).Bits)
		b.compute(in)
		in.Dst++
		in.A++
		in.B++
	}
	return r
}

// Select returns yes or no.
func (b *Builder) Select(cond, yes, no Reg) Reg {
	switch bits, ok := b.Known(cond); {
	case ok && bits != 0:
		return yes
	case ok:
		return no
	}
	return b.byLimb(Instr{Op: OpSelect, A: yes, B: no, C: cond})
}

// PoisonIf returns x, or poison if cond holds.
func (b *Builder) PoisonIf(cond, x Reg) Reg { return b.spoil(OpPoisonIf, cond, x) }

// UndefIf returns x, or an undefined value if cond holds.
func (b *Builder) UndefIf(cond, x Reg) Reg { return b.spoil(OpUndefIf, cond, x) }

func (b *Builder) spoil(op Op, cond, x Reg) Reg {
	if b.isZero(cond) {
		return x
	}
	return b.byLimb(Instr{Op: op, A: x, B: x, C: cond})
}

// Freeze turns poison and undef into a value that is arbitrary but fixed.
func (b *Builder) Freeze(x Reg) Reg { return b.byLimb(Instr{Op: OpFreeze, A: x, B: x, C: x}) }

// Retype returns the bits of x as another scalar of the same width.
func (b *Builder) Retype(x Reg, to Scalar) Reg {
	if b.Scalar(x) == to {
		return x
	}
	return b.resize(x, to, false)
}

func (b *Builder) resize(x Reg, to Scalar, signExtend bool) Reg {
	in := b.operation(OpZeroExtend, x, x)
	if signExtend {
		in.Op = OpSignExtend
	}
	in.Aux = int32(to.Bits)
	return b.pure(in, to)
}

// Convert returns the number x as another type. isSigned says how to read the
// integer among them. A float that an integer cannot hold gives poison.
func (b *Builder) Convert(x Reg, to Scalar, isSigned bool) Reg {
	from := b.Scalar(x)
	switch {
	case from == to:
		return x
	case !from.IsFloat() && !to.IsFloat():
		return b.resize(x, to, isSigned)
	}
	in := b.operation(OpConvert, x, x)
	in.Aux = int32(to.Bits)<<8 | int32(to.Kind)
	in.Flags = flag(isSigned) | uint8(b.Floats)
	return b.pure(in, to)
}
