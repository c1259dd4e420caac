package interp

import "math/bits"

// Op is an operation on scalars.
type Op uint8

// The operations that languages use. Each is total: division by zero gives 0,
// and a long shift moves every bit out.
const (
	Add Op = iota
	Sub
	Mul
	UDiv
	SDiv
	URem
	SRem
	And
	Or
	Xor
	Shl
	LShr
	AShr
	OnesCount
	LeadingZeros
	TrailingZeros
	Reverse
	FAdd
	FSub
	FMul
	FDiv

	opMath // aux indexes mathFunctions
	opConvert
	opCompare
	opResize // aux is the new width
	opOffset
	opMove
	opSelect
	opPoisonIf
	opUndefIf
	opFreeze

	// The rest need a lane.
	opTest // opCompare at the site aux
	opLoad // at a, plus aux
	opStore
	opAction // aux indexes function.actions
	opMeet
	opBarrier
	opCall
	opJump // aux indexes function.edges
	opBranch
	opSwitch
	opReturn
)

func (op Op) rounds() bool { return FAdd <= op && op <= opConvert }

// Wrap is a set of ways in which Add, Sub, Mul and Shl can overflow.
type Wrap uint8

// The ways to overflow.
const (
	SignedWrap Wrap = 1 << iota
	UnsignedWrap
)

// Relation is a set of outcomes of a comparison.
type Relation uint8

// The outcomes. Signed is not one, but says how integers are read.
const (
	Less Relation = 1 << iota
	Equal
	Greater
	Unordered
	Signed
	Unequal = Less | Greater
)

// An instr is one operation on registers.
type instr struct {
	op           Op
	flags        uint8 // a Wrap or a Relation
	kind         Kind  // with width, the type of a
	width        uint16
	dst, a, b, c Reg
	aux          int32
}

func (in *instr) scalar() Scalar { return Scalar{in.kind, int(in.width)} }

// eval runs an operation that needs nothing but its registers.
func (in *instr) eval(r []cell, mode *arithmetic) {
	x, y, width := &r[in.a], &r[in.b], int(in.width)
	out := cell{mark: max(x.mark, y.mark)}
	switch {
	case in.op == opConvert:
		in.convert(r, mode)
		return
	case in.widest() > 64:
		in.evalWide(r)
		return
	case in.op <= Reverse:
		out.bits = integer(in.op, x.bits, y.bits, width) & ones(width)
		if x.undef|y.undef != 0 {
			out.undef = undefinedBits(in.op, *x, *y, width)
		} else if in.flags != 0 && wraps(in.op, x.bits, y.bits, out.bits, width)&Wrap(in.flags) != 0 {
			out.mark |= poison
		}
	case in.op <= opMath:
		out = mode.float(in, *x, *y, r[in.c])
	case in.op == opCompare || in.op == opTest:
		out = in.compare(*x, *y)
	case in.op == opResize:
		out.bits, out.undef = x.bits, x.undef
		if in.flags != 0 {
			out.bits, out.undef = uint64(signed(x.bits, width)), uint64(signed(x.undef, width))
		}
		out.bits, out.undef = out.bits&ones(int(in.aux)), out.undef&ones(int(in.aux))
	case in.op == opOffset:
		if out.bits = x.bits + y.bits; x.undef|y.undef != 0 {
			out.undef = ones(64)
		} else if id := objectOf(x.bits); id != 0 && id != objectOf(out.bits) {
			out.mark |= poison
		}
	default:
		out = choose(in.op, *x, *y, r[in.c], width)
	}
	r[in.dst] = out
}

func integer(op Op, x, y uint64, width int) uint64 {
	if y == 0 && UDiv <= op && op <= SRem {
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
		return uint64(signed(x, width) / signed(y, width))
	case URem:
		return x % y
	case SRem:
		return uint64(signed(x, width) % signed(y, width))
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
		return uint64(signed(x, width) >> y)
	case OnesCount:
		return uint64(bits.OnesCount64(x))
	case LeadingZeros:
		return uint64(width - bits.Len64(x))
	case TrailingZeros:
		return uint64(min(bits.TrailingZeros64(x), width))
	}
	return bits.Reverse64(x) >> (64 - width)
}

// undefinedBits returns the bits of a result that undefined operands can change.
func undefinedBits(op Op, x, y cell, width int) uint64 {
	either := x.undef | y.undef
	switch op {
	case And:
		return either & (x.bits | x.undef) & (y.bits | y.undef)
	case Or:
		return either &^ (x.bits &^ x.undef) &^ (y.bits &^ y.undef)
	case Xor:
		return either
	case Add, Sub, Mul: // carries only move up
		return (either | -either) & ones(width)
	case Shl, LShr, AShr:
		if y.undef == 0 {
			return integer(op, x.undef, y.bits, width) & ones(width)
		}
	}
	return ones(width)
}

// wraps returns the ways in which x op y overflowed to give z.
func wraps(op Op, x, y, z uint64, width int) (ways Wrap) {
	sx, sy, sz := signed(x, width), signed(y, width), signed(z, width)
	var asSigned, asUnsigned bool
	switch op {
	case Add:
		asSigned, asUnsigned = (sx^sz)&(sy^sz) < 0, z < x
	case Sub:
		asSigned, asUnsigned = (sx^sy)&(sx^sz) < 0, x < y
	case Mul:
		high, low := bits.Mul64(x, y)
		asSigned, asUnsigned = sx != 0 && (sz/sx != sy || sx*sy != sz || sx == -1 && sy < 0 && sz < 0), high != 0 || low != z
	case Shl:
		asSigned, asUnsigned = sz>>y != sx, z>>y != x
	}
	if asSigned {
		ways |= SignedWrap
	}
	if asUnsigned {
		ways |= UnsignedWrap
	}
	return ways
}

func order[T int | int64 | uint64 | float64](x, y T) Relation {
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

// relate returns how x stands to y.
func (in *instr) relate(x, y uint64) Relation {
	switch s := in.scalar(); {
	case s.IsFloat():
		return order(s.decode(x), s.decode(y))
	case Relation(in.flags)&Signed != 0:
		return order(signed(x, s.Bits), signed(y, s.Bits))
	}
	return order(x, y)
}

func (in *instr) compare(x, y cell) cell {
	out := cell{mark: max(x.mark, y.mark)}
	if in.kind == Pointer && (objectOf(x.bits) == objectOf(y.bits) || x.bits == 0 || y.bits == 0) {
		out.mark = out.mark.throughAddress()
	}
	if in.relate(x.bits, y.bits)&Relation(in.flags) != 0 {
		out.bits = 1
	}
	if either := x.undef | y.undef; either != 0 {
		rel := Relation(in.flags) &^ Signed
		if in.scalar().IsFloat() || rel != Equal && rel != Unequal || (x.bits^y.bits)&^either == 0 {
			out.undef = 1
		}
	}
	return out
}

// choose runs the operations that pass on x or y, as c decides.
func choose(op Op, x, y, c cell, width int) cell {
	switch op {
	case opMove:
		return x
	case opFreeze:
		if x.poisoned() {
			x.undef, x.mark = ones(width), x.mark&^poison
		}
		return x
	case opSelect:
		if c.bits == 0 {
			x, y = y, x
		}
		if c.undef != 0 {
			x.undef |= y.undef | x.bits ^ y.bits
		}
	case opPoisonIf:
		if c.undef != 0 {
			x.undef = ones(width)
		} else if c.bits != 0 {
			x.mark |= poison
		}
	case opUndefIf:
		if c.bits|c.undef != 0 {
			x.undef = ones(width)
		}
	}
	if c.mark >= firstDoubt {
		x.mark = max(x.mark, c.mark)
	}
	return x
}
