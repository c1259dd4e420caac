package sem

import (
	"math/rand/v2"
	"testing"
)

// The operations on one cell and those on many are written apart, so each checks the other.
func TestWideArithmeticAgreesWithNarrow(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		width := 1 + rng.IntN(64)
		operand := func() Cell {
			near := []uint64{0, 1 << (width - 1), uint64(width), rng.Uint64()}[rng.IntN(4)]
			return Cell{Bits: (near + uint64(rng.IntN(5)) - 2) & Mask(width)}
		}
		in := Instr{Op: Add + Op(rng.IntN(int(Reverse))), Width: uint16(width), B: 1, Dst: 2}
		switch rng.IntN(8) {
		case 0:
			in.Op, in.Flags = OpCompare, uint8(Relation(rng.IntN(32))&^Unordered)
		case 1:
			in.Op, in.Aux = OpZeroExtend+Op(rng.IntN(2)), 1+rng.Int32N(64)
		}
		narrow := []Cell{operand(), operand(), {}}
		if in.Op <= Mul || in.Op == Shl && narrow[1].Bits < uint64(width) {
			in.Flags = uint8(rng.IntN(4))
		}
		wide := []Cell{narrow[0], narrow[1], {}}
		in.Eval(narrow, new(Arithmetic))
		in.evalWide(wide, new(Arithmetic))
		if narrow[2] != wide[2] {
			t.Fatalf("%v of i%d %v with flags %d is %v on one cell and %v on many", in.Op, width, narrow[:2],
				in.Flags, narrow[2], wide[2])
		}
	}
}

func TestFoldLeavesWhatIsUndefined(t *testing.T) {
	for _, c := range []struct {
		op         IntOp
		x, y, want uint64
		defined    bool
	}{
		{IntOp{Op: Add}, 200, 100, 44, true},
		{IntOp{Op: SDiv}, 0xf6, 3, 0xfd, true},
		{IntOp{Op: OpSignExtend}, 0x80, 0x80, 0xffffffffffffff80, true},
		{IntOp{OpCompare, Signed | Less}, 0xff, 0, 1, true},
		{IntOp{Op: UDiv}, 1, 0, 0, false},
		{IntOp{Op: SRem}, 0x80, 0xff, 0, false},
		{IntOp{Op: Shl}, 1, 256, 0, false},
	} {
		if got, defined := c.op.Fold(c.x, c.y, 8); got != c.want || defined != c.defined {
			t.Errorf("%v of %d and %d gives %d, %v", c.op, c.x, c.y, got, defined)
		}
	}
}

func TestEveryOperationHasAName(t *testing.T) {
	for op := Add; op <= OpUnsupported; op++ {
		if op.String() == "" {
			t.Errorf("operation %d has none", op)
		}
	}
}
