package sem

import "github.com/cfgstep/cfgstep/model/ir"

// Integers is the optional part of an ir.Dialect that lets a pass reason about
// integer arithmetic. A language answers from the tables that lower it.
type Integers interface {
	// IntOp returns what in computes from its Args, if that is one operation
	// on one or two scalar integers. Otherwise its Op is NoOp.
	IntOp(m *ir.Module, f *ir.Func, in *ir.Instr) IntOp
}

// An IntOp is arithmetic, an extension or a comparison of integers.
type IntOp struct {
	Op       Op
	Relation Relation // of OpCompare
}

// Fold computes the operation on constants of 1 to 64 bits. The caller cuts the
// result to its type. It reports false for the operands that languages leave
// undefined: a division by zero or one that overflows, and a shift by the width
// or more.
func (o IntOp) Fold(x, y uint64, width int) (result uint64, defined bool) {
	if o.Op.IsShift() && y >= uint64(width) {
		return 0, false
	}
	x &= Mask(width)
	y &= Mask(width)
	overflows := (o.Op == SDiv || o.Op == SRem) && x == 1<<(width-1) && y == Mask(width)
	if o.Op.IsDivision() && y == 0 || overflows {
		return 0, false
	}
	r := []Cell{{Bits: x}, {Bits: y}}
	in := Instr{Op: o.Op, Flags: uint8(o.Relation), Width: uint16(width), B: 1, Aux: 64}
	in.Eval(r, new(Arithmetic))
	return r[0].Bits, true
}
