package ir

// Integers is the optional part of a Dialect that explains integer arithmetic.
type Integers interface {
	// IntOp returns what in computes from its Args, which are one or two
	// scalar integers, or NoIntOp.
	IntOp(m *Module, f *Func, in *Instr) IntOp
}

// An IntOp is an operation on integers in two's complement.
type IntOp uint8

// The operations. Those from IntNeg on have one operand. An extension to a
// type that is not wider truncates or changes nothing.
const (
	NoIntOp IntOp = iota
	IntAdd
	IntSub
	IntMul
	IntUDiv
	IntSDiv
	IntURem
	IntShl
	IntLShr
	IntAShr
	IntAnd
	IntOr
	IntXor
	IntEq
	IntNe
	IntULt
	IntULe
	IntUGt
	IntUGe
	IntSLt
	IntSLe
	IntSGt
	IntSGe
	IntNeg
	IntZeroExtend
	IntSignExtend
)

// Operands returns how many operands op takes.
func (op IntOp) Operands() int {
	if op >= IntNeg {
		return 1
	}
	return 2
}

// Compares reports whether op gives a Boolean.
func (op IntOp) Compares() bool { return IntEq <= op && op <= IntSGe }

// Signed reads the low bits of x as a signed number. There are 1 to 64.
func Signed(x uint64, bits int) int64 { return int64(x<<(64-bits)) >> (64 - bits) }

// Apply computes op on operands of 1 to 64 bits. The caller truncates the
// result to its type. It reports false where the result is undefined.
func (op IntOp) Apply(a, b uint64, bits int) (uint64, bool) {
	mask := uint64(1)<<bits - 1
	count := b // of a shift, whose type may differ
	a, b = a&mask, b&mask
	sa, sb := Signed(a, bits), Signed(b, bits)
	switch op {
	case IntAdd:
		return a + b, true
	case IntSub:
		return a - b, true
	case IntMul:
		return a * b, true
	case IntUDiv:
		return a / max(b, 1), b != 0
	case IntURem:
		return a % max(b, 1), b != 0
	case IntSDiv:
		if sb == 0 || sb == -1 && a == 1<<(bits-1) {
			return 0, false
		}
		return uint64(sa / sb), true
	case IntShl:
		return a << count, count < uint64(bits)
	case IntLShr:
		return a >> count, count < uint64(bits)
	case IntAShr:
		return uint64(sa >> count), count < uint64(bits)
	case IntAnd:
		return a & b, true
	case IntOr:
		return a | b, true
	case IntXor:
		return a ^ b, true
	case IntNeg:
		return -a, true
	case IntZeroExtend:
		return a, true
	case IntSignExtend:
		return uint64(sa), true
	}
	if !op.Compares() {
		return 0, false
	}
	if [...]bool{a == b, a != b, a < b, a <= b, a > b, a >= b, sa < sb, sa <= sb, sa > sb, sa >= sb}[op-IntEq] {
		return 1, true
	}
	return 0, true
}
