package sem

import (
	"math/big"
	"slices"
)

// This file carries the integer operations past 64 bits, through math/big.

// scratch holds numbers whose memory is reused from one operation to the next.
type scratch struct{ x, y, z, rest, modulus big.Int }

// CellsAt returns the cells of the scalar of a width that starts at a register.
func CellsAt(r []Cell, at Reg, width int) []Cell { return r[at : int(at)+(width+63)/64] }

// Fits reports whether a width can hold a number.
func Fits(n *big.Int, width int, isSigned bool) bool {
	if !isSigned {
		return n.Sign() >= 0 && n.BitLen() <= width
	}
	if n.Sign() < 0 {
		n = new(big.Int).Not(n)
	}
	return n.BitLen() < width
}

// resultWidth returns the width of what an integer operation gives.
func (in *Instr) resultWidth() int {
	switch {
	case in.Op.isResize():
		return int(in.Aux)
	case in.Op == OpCompare:
		return 1
	}
	return int(in.Width)
}

// WideCost returns about how many narrow operations take as long as a wide one.
func (in *Instr) WideCost() int {
	width := max(int(in.Width), in.resultWidth())
	switch {
	case in.Op == Reverse || in.Op == OnesCount:
		return 4 * width
	case in.Op == Pow:
		return 16 * width
	case in.Op == Mul || in.Op.IsDivision():
		return 16 + width/4
	}
	return 8 + width/16
}

func (in *Instr) evalWide(r []Cell, mode *Arithmetic) {
	if in.Op == OpConvert {
		in.convert(r, mode)
		return
	}
	if mode.scratch == nil {
		mode.scratch = new(scratch)
	}
	s := mode.scratch
	xs := CellsAt(r, in.A, int(in.Width))
	ys := CellsAt(r, in.B, int(in.Width))
	out := CellsAt(r, in.Dst, in.resultWidth())
	x, y := Summary(xs), Summary(ys)
	taint := x.Join(y.Taint)
	clear(out)
	if x.Undef|y.Undef != 0 {
		SetBig(out, s.undefinedBits(in, xs, ys), in.resultWidth())
		if in.Op <= Reverse && in.Flags != 0 {
			taint.Flags |= MaybePoison
		}
	} else if in.Op <= Reverse && in.Flags != 0 && s.wraps(in, xs, ys) {
		taint.Flags |= Poison
	}
	for i := range out {
		out[i] = Cell{Undef: out[i].Bits, Taint: taint}
		out[i].derive()
	}
	isSigned := in.Op == SDiv || in.Op == SRem || in.Op == AShr || in.Op == OpSignExtend ||
		in.Op == OpCompare && Relation(in.Flags)&Signed != 0
	SetBig(out, s.compute(in, xs, ys, isSigned), in.resultWidth())
}

// undefinedBits returns the bits of a result that undefined operands can change.
func (s *scratch) undefinedBits(in *Instr, xs, ys []Cell) *big.Int {
	mask := slices.Clone(xs)
	for i := range mask {
		mask[i].Bits = xs[i].Undef
		if in.Op.isBitwise() {
			mask[i].Bits = undefinedBits(in.Op, xs[i], ys[i], 64)
		}
	}
	switch {
	case in.Op.isBitwise():
		return BigOf(mask)
	case in.Op.isResize() || in.Op.IsShift() && Summary(ys).Undef == 0:
		return s.compute(in, mask, ys, in.Op == AShr || in.Op == OpSignExtend)
	}
	return big.NewInt(-1)
}

// wraps reports whether an operation overflows in a way that its flags forbid.
func (s *scratch) wraps(in *Instr, xs, ys []Cell) bool {
	overflows := func(way Wrap) bool {
		isSigned := way == SignedWrap
		return Wrap(in.Flags)&way != 0 && !Fits(s.compute(in, xs, ys, isSigned), int(in.Width), isSigned)
	}
	return overflows(UnsignedWrap) || overflows(SignedWrap)
}

// twoTo returns 2 to the width.
func (s *scratch) twoTo(width int) *big.Int {
	return s.modulus.Lsh(s.modulus.SetUint64(1), uint(width))
}

func (s *scratch) load(n *big.Int, cells []Cell, width int, isSigned bool) *big.Int {
	loadBig(n, cells)
	if isSigned && n.Bit(width-1) != 0 {
		n.Sub(n, s.twoTo(width))
	}
	return n
}

// compute returns the result of an operation before it is cut to its width.
func (s *scratch) compute(in *Instr, xs, ys []Cell, isSigned bool) *big.Int {
	width := int(in.Width)
	x := s.load(&s.x, xs, width, isSigned)
	y := s.load(&s.y, ys, width, isSigned && !in.Op.IsShift())
	z := s.z.SetUint64(0)
	shift := uint(width)
	if y.IsUint64() {
		shift = uint(min(y.Uint64(), uint64(width)))
	}
	if y.Sign() == 0 && in.Op.IsDivision() {
		return z
	}
	switch in.Op {
	case Add:
		return z.Add(x, y)
	case Sub:
		return z.Sub(x, y)
	case Mul:
		return z.Mul(x, y)
	case UDiv, SDiv:
		z.QuoRem(x, y, &s.rest)
		return z
	case URem, SRem:
		z.QuoRem(x, y, &s.rest)
		return &s.rest
	case And:
		return z.And(x, y)
	case Or:
		return z.Or(x, y)
	case Xor:
		return z.Xor(x, y)
	case Shl:
		return z.Lsh(x, shift)
	case LShr, AShr:
		return z.Rsh(x, shift)
	case Pow:
		return z.Exp(x, y, s.twoTo(width))
	case Neg:
		return z.Neg(x)
	case OpZeroExtend, OpSignExtend:
		return x
	case OpCompare:
		if Order(x.Cmp(y), 0)&Relation(in.Flags) != 0 {
			z.SetUint64(1)
		}
		return z
	}
	return countBits(in.Op, x, width)
}

// countBits counts or reverses the bits of x.
func countBits(op Op, x *big.Int, width int) *big.Int {
	switch {
	case op == LeadingZeros || op == TrailingZeros && x.Sign() == 0:
		return big.NewInt(int64(width - x.BitLen()))
	case op == TrailingZeros:
		return big.NewInt(int64(x.TrailingZeroBits()))
	}
	reversed, count := new(big.Int), int64(0)
	for i := range width {
		reversed.SetBit(reversed, width-1-i, x.Bit(i))
		count += int64(x.Bit(i))
	}
	if op == Reverse {
		return reversed
	}
	return big.NewInt(count)
}
