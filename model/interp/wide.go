package interp

import (
	"math/big"
	"slices"
)

// cellsAt returns the cells of the scalar of a width that starts at a register.
func cellsAt(r []cell, at Reg, width int) []cell { return r[at : int(at)+(width+63)/64] }

// asSigned reads a number of a width in two's complement.
func asSigned(n *big.Int, width int) *big.Int {
	if n.Bit(width-1) == 0 {
		return n
	}
	return new(big.Int).Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(width)))
}

// fits reports whether a width can hold a number.
func fits(n *big.Int, width int, isSigned bool) bool {
	if !isSigned {
		return n.Sign() >= 0 && n.BitLen() <= width
	}
	if n.Sign() < 0 {
		n = new(big.Int).Not(n)
	}
	return n.BitLen() < width
}

// widest returns the width of the operands, or of the result if that is more.
func (in *instr) widest() int {
	if in.op == opResize {
		return max(int(in.width), int(in.aux))
	}
	return int(in.width)
}

// wideCost returns how many narrow operations take as long as a wide one.
func (in *instr) wideCost() int {
	if in.op == Reverse || in.op == OnesCount {
		return 4 * in.widest()
	}
	return 2*slowCost + in.widest()/2
}

// evalWide is eval for integers of more than 64 bits.
func (in *instr) evalWide(r []cell) {
	width := int(in.width)
	xs, ys := cellsAt(r, in.a, width), cellsAt(r, in.b, width)
	all := summary(slices.Concat(xs, ys))
	z, size := in.wide(join(xs), join(ys))
	if in.op <= Reverse && all.undef == 0 && in.wrapsWide(join(xs), join(ys), z) {
		all.mark |= poison
	}
	out := make([]cell, (size+63)/64)
	if all.undef != 0 {
		spread(out, in.wideUndefined(xs, ys), size)
	}
	for i := range out {
		out[i] = cell{undef: out[i].bits, mark: all.mark}
	}
	spread(out, z, size)
	copy(r[in.dst:], out)
}

// wideUndefined returns the bits of a result that undefined operands can change.
func (in *instr) wideUndefined(xs, ys []cell) *big.Int {
	mask := slices.Clone(xs)
	for i := range mask {
		if mask[i].bits = xs[i].undef; And <= in.op && in.op <= Xor {
			mask[i].bits = undefinedBits(in.op, xs[i], ys[i], 64)
		}
	}
	switch {
	case And <= in.op && in.op <= Xor:
		return join(mask)
	case in.op == opResize || Shl <= in.op && in.op <= AShr && summary(ys).undef == 0:
		z, _ := in.wide(join(mask), join(ys))
		return z
	}
	return big.NewInt(-1)
}

// wrapsWide reports whether z, the unbounded result, overflows as in forbids.
func (in *instr) wrapsWide(x, y, z *big.Int) bool {
	width := int(in.width)
	if Wrap(in.flags)&UnsignedWrap != 0 && !fits(z, width, false) {
		return true
	}
	if Wrap(in.flags)&SignedWrap == 0 {
		return false
	}
	if in.op != Shl {
		y = asSigned(y, width)
	}
	z, _ = in.wide(asSigned(x, width), y)
	return !fits(z, width, true)
}

// wide returns the result before it is cut to its width, and that width.
func (in *instr) wide(x, y *big.Int) (*big.Int, int) {
	z, width, shift := new(big.Int), int(in.width), uint(in.width)
	if y.IsUint64() {
		shift = uint(min(y.Uint64(), uint64(width)))
	}
	if in.op == SDiv || in.op == SRem || in.op == AShr || in.op > Reverse && Relation(in.flags)&Signed != 0 {
		x, y = asSigned(x, width), asSigned(y, width)
	}
	if y.Sign() == 0 && UDiv <= in.op && in.op <= SRem {
		return z, width
	}
	switch in.op {
	case Add:
		z.Add(x, y)
	case Sub:
		z.Sub(x, y)
	case Mul:
		z.Mul(x, y)
	case UDiv, SDiv:
		z.Quo(x, y)
	case URem, SRem:
		z.Rem(x, y)
	case And:
		z.And(x, y)
	case Or:
		z.Or(x, y)
	case Xor:
		z.Xor(x, y)
	case Shl:
		z.Lsh(x, shift)
	case LShr, AShr:
		z.Rsh(x, shift)
	case opResize:
		return x, int(in.aux)
	case opCompare:
		if order(x.Cmp(y), 0)&Relation(in.flags) != 0 {
			z.SetInt64(1)
		}
		return z, 1
	default:
		z = wideBits(in.op, x, width)
	}
	return z, width
}

// wideBits counts or reverses the bits of x.
func wideBits(op Op, x *big.Int, width int) *big.Int {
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
