package spirv

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
)

// Short names, for the formulas of these files.
type reg = interp.Reg

const (
	less, equal, greater = interp.Less, interp.Equal, interp.Greater
	unordered, asSigned  = interp.Unordered, interp.Signed
)

var plainOps = map[opcode]interp.Op{
	opIAdd: interp.Add, opISub: interp.Sub, opIMul: interp.Mul,
	opFAdd: interp.FAdd, opFSub: interp.FSub, opFMul: interp.FMul, opFDiv: interp.FDiv,
	opVectorTimesScalar: interp.FMul, opMatrixTimesScalar: interp.FMul,
	opBitwiseAnd: interp.And, opBitwiseOr: interp.Or, opBitwiseXor: interp.Xor,
	opLogicalAnd: interp.And, opLogicalOr: interp.Or, opLogicalNotEqual: interp.Xor,
	opBitCount: interp.OnesCount, opBitReverse: interp.Reverse,
}

var relations = map[opcode]interp.Relation{
	opIEqual: equal, opINotEqual: less | greater, opLogicalEqual: equal,
	opULessThan: less, opULessThanEqual: less | equal, opUGreaterThan: greater, opUGreaterThanEqual: greater | equal,
	opSLessThan: asSigned | less, opSLessThanEqual: asSigned | less | equal,
	opSGreaterThan: asSigned | greater, opSGreaterThanEqual: asSigned | greater | equal,
	opFOrdEqual: equal, opFOrdNotEqual: less | greater, opLessOrGreater: less | greater,
	opFOrdLessThan: less, opFOrdLessThanEqual: less | equal, opFOrdGreaterThan: greater, opFOrdGreaterThanEqual: greater | equal,
	opFUnordEqual: unordered | equal, opFUnordNotEqual: unordered | less | greater,
	opFUnordLessThan: unordered | less, opFUnordLessThanEqual: unordered | less | equal,
	opFUnordGreaterThan: unordered | greater, opFUnordGreaterThanEqual: unordered | greater | equal,
	opOrdered: less | equal | greater, opUnordered: unordered, opIsNan: unordered,
}

// componentwise returns the meaning of an opcode that treats each component alike, or nil.
func componentwise(code opcode) scalarFunc {
	if op, ok := plainOps[code]; ok {
		return func(b *interp.Builder, x []reg) reg { return b.Op(op, x[0], x[len(x)-1]) }
	}
	if rel, ok := relations[code]; ok {
		return func(b *interp.Builder, x []reg) reg { return b.Test(rel, x[0], x[len(x)-1]) }
	}
	return formulas[code]
}

var formulas = map[opcode]scalarFunc{
	opSNegate:    func(b *interp.Builder, x []reg) reg { return b.Negate(x[0]) },
	opFNegate:    func(b *interp.Builder, x []reg) reg { return b.Negate(x[0]) },
	opNot:        func(b *interp.Builder, x []reg) reg { return b.Not(x[0]) },
	opLogicalNot: func(b *interp.Builder, x []reg) reg { return b.Not(x[0]) },
	opUDiv:       division(interp.UDiv), opSDiv: division(interp.SDiv), opUMod: division(interp.URem), opSRem: division(interp.SRem),
	opSMod: func(b *interp.Builder, x []reg) reg {
		return withSignOf(b, division(interp.SRem)(b, x), x[1])
	},
	opFRem: mathFunc("fmod"), opFmaKHR: mathFunc("fma"),
	opFMod: func(b *interp.Builder, x []reg) reg {
		return b.Op(interp.FSub, x[0], b.Op(interp.FMul, x[1], b.Math("floor", b.Op(interp.FDiv, x[0], x[1]))))
	},
	opShiftLeftLogical: shift(interp.Shl), opShiftRightLogical: shift(interp.LShr), opShiftRightArithmetic: shift(interp.AShr),
	opIsInf:    magnitude(equal),
	opIsFinite: magnitude(less),
	opSignBitSet: func(b *interp.Builder, x []reg) reg {
		return b.Compare(less, b.Math("copysign", b.Like(x[0], 1), x[0]), b.Like(x[0], 0))
	},
	opBitFieldInsert: func(b *interp.Builder, x []reg) reg {
		mask, offset, outside := bitField(b, x[0], x[2], x[3])
		mask = b.Op(interp.Shl, mask, offset)
		return b.UndefIf(outside, b.Op(interp.Or, b.Op(interp.And, x[0], b.Not(mask)), b.Op(interp.And, b.Op(interp.Shl, x[1], offset), mask)))
	},
	opBitFieldUExtract: func(b *interp.Builder, x []reg) reg {
		mask, offset, outside := bitField(b, x[0], x[1], x[2])
		return b.UndefIf(outside, b.Op(interp.And, b.Op(interp.LShr, x[0], offset), mask))
	},
	opBitFieldSExtract: func(b *interp.Builder, x []reg) reg {
		mask, offset, outside := bitField(b, x[0], x[1], x[2])
		sign := b.Op(interp.Xor, mask, b.Op(interp.LShr, mask, b.Like(mask, 1)))
		return b.UndefIf(outside, b.Op(interp.Sub, b.Op(interp.Xor, b.Op(interp.And, b.Op(interp.LShr, x[0], offset), mask), sign), sign))
	},
}

func mathFunc(name string) scalarFunc {
	return func(b *interp.Builder, x []reg) reg { return b.Math(name, x...) }
}

// division gives an undefined value for a divisor of 0, and where it overflows.
func division(op interp.Op) scalarFunc {
	return func(b *interp.Builder, x []reg) reg {
		return b.UndefIf(b.BadDivision(op, x[0], x[1]), b.Op(op, x[0], x[1]))
	}
}

// withSignOf moves a remainder to the side of zero on which the divisor is.
func withSignOf(b *interp.Builder, rest, divisor reg) reg {
	zero := b.Like(rest, 0)
	opposite := b.Op(interp.Xor, b.Compare(asSigned|less, rest, zero), b.Compare(asSigned|less, divisor, zero))
	return b.Select(b.Op(interp.And, opposite, b.Compare(less|greater, rest, zero)), b.Op(interp.Add, rest, divisor), rest)
}

func shift(op interp.Op) scalarFunc {
	return func(b *interp.Builder, x []reg) reg {
		s := b.Scalar(x[0])
		return b.UndefIf(b.Compare(greater|equal, x[1], b.Like(x[1], float64(s.Bits))), b.Op(op, x[0], b.Convert(x[1], s, false)))
	}
}

func magnitude(rel interp.Relation) scalarFunc {
	return func(b *interp.Builder, x []reg) reg {
		return b.Compare(rel, b.Math("fabs", x[0]), b.Like(x[0], math.Inf(1)))
	}
}

// bitField returns count low bits and the offset in the type of x, and whether
// the field lies outside x.
func bitField(b *interp.Builder, x, offset, count reg) (mask, shift, outside reg) {
	s, one := b.Scalar(x), b.Like(x, 1)
	end := b.Op(interp.Add, b.Convert(offset, interp.I64, false), b.Convert(count, interp.I64, false))
	mask = b.Op(interp.Sub, b.Op(interp.Shl, one, b.Convert(count, s, false)), one)
	return mask, b.Convert(offset, s, false), b.Compare(greater, end, b.Const(interp.I64, uint64(s.Bits)))
}

func zip(b *interp.Builder, op interp.Op, x, y interp.Value) interp.Value {
	return interp.Each(len(x), func(i int) reg { return b.Op(op, x[i], y[min(i, len(y)-1)]) })
}

func dot(b *interp.Builder, x, y interp.Value) reg {
	return b.Fold(interp.FAdd, zip(b, interp.FMul, x, y))
}

// columns returns the columns of a matrix operand.
func (l lowering) columns(i int) []interp.Value {
	v := l.arg(i)
	return slices.Collect(slices.Chunk(v, max(len(v)/int(l.shape(l.typeAt(i)).length), 1)))
}

func transpose(columns []interp.Value) []interp.Value {
	rows := make([]interp.Value, len(columns[0]))
	for i := range rows {
		rows[i] = interp.Map(columns, func(column interp.Value) reg { return column[i] })
	}
	return rows
}

// product returns the dot product of each row with each column, column by column.
func product(b *interp.Builder, rows, columns []interp.Value) (v interp.Value) {
	for _, column := range columns {
		v = append(v, interp.Map(rows, func(row interp.Value) reg { return dot(b, row, column) })...)
	}
	return v
}

// arithmetic lowers what mixes components, or gives two results.
func (l lowering) arithmetic() (interp.Value, bool) {
	b := l.b
	one := func(i int) []interp.Value { return []interp.Value{l.arg(i)} }
	switch l.op.code {
	case opDot:
		return product(b, one(0), one(1)), true
	case opVectorTimesMatrix:
		return product(b, one(0), l.columns(1)), true
	case opMatrixTimesVector:
		return product(b, transpose(l.columns(0)), one(1)), true
	case opMatrixTimesMatrix:
		return product(b, transpose(l.columns(0)), l.columns(1)), true
	case opOuterProduct:
		return product(b, transpose(one(0)), transpose(one(1))), true
	case opAny:
		return interp.Value{b.Fold(interp.Or, l.arg(0))}, true
	case opAll:
		return interp.Value{b.Fold(interp.And, l.arg(0))}, true
	case opIAddCarry:
		return l.doubled(interp.Add, false), true
	case opISubBorrow:
		v := l.doubled(interp.Sub, false)
		return append(v[:len(v)/2], interp.Map(v[len(v)/2:], b.Negate)...), true
	case opUMulExtended, opSMulExtended:
		return l.doubled(interp.Mul, l.op.code == opSMulExtended), true
	}
	return nil, false
}

// doubled computes in twice the width, and returns the low halves and then the high.
func (l lowering) doubled(op interp.Op, isSigned bool) interp.Value {
	b, s := l.b, l.scalarType()
	wide := interp.Scalar{Bits: 2 * s.Bits}
	var low, high interp.Value
	for i, x := range l.arg(0) {
		halves := b.Bitcast(interp.Value{b.Op(op, b.Convert(x, wide, isSigned), b.Convert(l.arg(1)[i], wide, isSigned))}, interp.Type{s, s})
		low, high = append(low, halves[0]), append(high, halves[1])
	}
	return append(low, high...)
}
