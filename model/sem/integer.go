package sem

import "math/bits"

// integer computes an operation on integers of up to 64 bits. The caller cuts
// the result to the width.
func integer(op Op, x, y uint64, width int) uint64 {
	if y == 0 && op.IsDivision() {
		return 0
	}
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case UDiv:
		return x / y
	case SDiv:
		return uint64(AsSigned(x, width) / AsSigned(y, width))
	case URem:
		return x % y
	case SRem:
		return uint64(AsSigned(x, width) % AsSigned(y, width))
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case Shl:
		return x << y
	case LShr:
		return x >> y
	case AShr:
		return uint64(AsSigned(x, width) >> y)
	case Pow:
		return power(x, y)
	case Neg:
		return -x
	case OnesCount:
		return uint64(bits.OnesCount64(x))
	case LeadingZeros:
		return uint64(width - bits.Len64(x))
	case TrailingZeros:
		return uint64(min(bits.TrailingZeros64(x), width))
	}
	return bits.Reverse64(x) >> (64 - width)
}

func power(base, exponent uint64) uint64 {
	result := uint64(1)
	for ; exponent != 0; exponent >>= 1 {
		if exponent&1 != 0 {
			result *= base
		}
		base *= base
	}
	return result
}

// undefinedBits returns the bits of a result that undefined operands can change.
func undefinedBits(op Op, x, y Cell, width int) uint64 {
	either := x.Undef | y.Undef
	switch op {
	case And:
		return either & (x.Bits | x.Undef) & (y.Bits | y.Undef)
	case Or:
		return either &^ (x.Bits &^ x.Undef) &^ (y.Bits &^ y.Undef)
	case Xor:
		return either
	case Add, Sub, Neg: // carries only move up
		return (either | -either) & Mask(width)
	case Mul: // and the low zeros of one factor shift the other
		lowest := min(bits.TrailingZeros64(x.Undef)+bits.TrailingZeros64(y.Bits|y.Undef),
			bits.TrailingZeros64(y.Undef)+bits.TrailingZeros64(x.Bits|x.Undef))
		return Mask(width) &^ Mask(lowest)
	case UDiv:
		return Mask(bits.Len64(x.Bits | x.Undef))
	case URem:
		return Mask(bits.Len64(y.Bits | y.Undef))
	case OnesCount, LeadingZeros, TrailingZeros:
		return Mask(bits.Len(uint(width))) & Mask(width)
	case Shl, LShr, AShr:
		if y.Undef == 0 {
			return integer(op, x.Undef, y.Bits, width) & Mask(width)
		}
		if op == LShr {
			return Mask(bits.Len64(x.Bits | x.Undef))
		}
	}
	return Mask(width)
}

// mayWrap reports whether some choice of undefined bits may make an operation
// overflow in a way that its flags forbid. It tries the ends of both ranges.
func mayWrap(in *Instr, x, y Cell) bool {
	width := int(in.Width)
	ends := func(c Cell) [4]uint64 {
		low, high := c.Bits&^c.Undef, c.Bits|c.Undef
		sign := c.Undef & (1 << (width - 1))
		return [4]uint64{low, high, low | sign, high &^ sign}
	}
	for _, a := range ends(x) {
		for _, b := range ends(y) {
			if wraps(in.Op, a, b, integer(in.Op, a, b, width)&Mask(width), width)&Wrap(in.Flags) != 0 {
				return true
			}
		}
	}
	return false
}

// wraps returns the ways in which x op y overflowed to give z.
func wraps(op Op, x, y, z uint64, width int) (ways Wrap) {
	sx := AsSigned(x, width)
	sy := AsSigned(y, width)
	sz := AsSigned(z, width)
	var asSigned, asUnsigned bool
	switch op {
	case Add:
		asSigned = (sx^sz)&(sy^sz) < 0
		asUnsigned = z < x
	case Sub:
		asSigned = (sx^sy)&(sx^sz) < 0
		asUnsigned = x < y
	case Mul:
		high, low := bits.Mul64(x, y)
		asSigned = sx != 0 && (sz/sx != sy || sx*sy != sz || sx == -1 && sy < 0 && sz < 0)
		asUnsigned = high != 0 || low != z
	case Shl:
		asSigned = sz>>y != sx
		asUnsigned = z>>y != x
	}
	if asSigned {
		ways |= SignedWrap
	}
	if asUnsigned {
		ways |= UnsignedWrap
	}
	return ways
}
