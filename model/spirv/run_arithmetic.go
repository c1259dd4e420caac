package spirv

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// Short names, for the formulas of these files.
type reg = sem.Reg

const (
	less, equal, greater = sem.Less, sem.Equal, sem.Greater
	unordered, asSigned  = sem.Unordered, sem.Signed
)

var plainOps = map[opcode]sem.Op{
	opIAdd: sem.Add, opISub: sem.Sub, opIMul: sem.Mul,
	opFAdd: sem.FAdd, opFSub: sem.FSub, opFMul: sem.FMul, opFDiv: sem.FDiv,
	opVectorTimesScalar: sem.FMul, opMatrixTimesScalar: sem.FMul,
	opBitwiseAnd: sem.And, opBitwiseOr: sem.Or, opBitwiseXor: sem.Xor,
	opLogicalAnd: sem.And, opLogicalOr: sem.Or, opLogicalNotEqual: sem.Xor,
	opBitCount: sem.OnesCount, opBitReverse: sem.Reverse, opSNegate: sem.Neg,
	opUDiv: sem.UDiv, opSDiv: sem.SDiv, opUMod: sem.URem, opSRem: sem.SRem,
	opShiftLeftLogical: sem.Shl, opShiftRightLogical: sem.LShr, opShiftRightArithmetic: sem.AShr,
}

var relations = map[opcode]sem.Relation{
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

func (d *dialect) IntOp(m *ir.Module, f *ir.Func, in *ir.Instr) sem.IntOp {
	if in.Effect != ir.Pure || len(in.Args) == 0 || len(in.Results) != 1 {
		return sem.IntOp{}
	}
	from, to := d.Type(m, m.TypeOf(f, in.Args[0])), d.Type(m, f.Values[in.Results[0]].Type)
	switch code := opcodeOf(in); {
	case from.Class != ir.IntType || to.Class != ir.IntType && to.Class != ir.BoolType:
		return sem.IntOp{}
	case code == opUConvert:
		return sem.IntOp{Op: sem.OpZeroExtend}
	case code == opSConvert || code == opBitcast:
		return sem.IntOp{Op: sem.OpSignExtend}
	case relations[code] != 0:
		return sem.IntOp{Op: sem.OpCompare, Relation: relations[code]}
	default:
		return sem.IntOp{Op: plainOps[code]}
	}
}

// componentwise returns the meaning of an opcode that treats each component alike, or nil.
func componentwise(code opcode) scalarFunc {
	switch op := plainOps[code]; {
	case op.IsDivision():
		return division(op)
	case op.IsShift():
		return shift(op)
	case op != sem.NoOp:
		return func(b *sem.Builder, x []reg) reg { return b.Op(op, x[0], x[len(x)-1]) }
	}
	if rel, ok := relations[code]; ok {
		return func(b *sem.Builder, x []reg) reg { return b.Test(rel, x[0], x[len(x)-1]) }
	}
	return formulas[code]
}

var formulas = map[opcode]scalarFunc{
	opFNegate:    func(b *sem.Builder, x []reg) reg { return b.Negate(x[0]) },
	opNot:        func(b *sem.Builder, x []reg) reg { return b.Not(x[0]) },
	opLogicalNot: func(b *sem.Builder, x []reg) reg { return b.Not(x[0]) },
	opSMod: func(b *sem.Builder, x []reg) reg {
		return withSignOf(b, division(sem.SRem)(b, x), x[1])
	},
	opFmaKHR: mathFunc("fma"),
	opFRem:   func(b *sem.Builder, x []reg) reg { return b.UndefIf(isZero(b, x[1]), b.Math("fmod", x...)) },
	opFMod: func(b *sem.Builder, x []reg) reg {
		return b.UndefIf(isZero(b, x[1]), sub(b, x[0], mul(b, x[1], b.Math("floor", b.Op(sem.FDiv, x[0], x[1])))))
	},
	opIsInf:    magnitude(equal),
	opIsFinite: magnitude(less),
	opSignBitSet: func(b *sem.Builder, x []reg) reg {
		return b.Compare(less, b.Math("copysign", b.Like(x[0], 1), x[0]), b.Like(x[0], 0))
	},
	opBitFieldInsert: func(b *sem.Builder, x []reg) reg {
		mask, offset, outside := bitField(b, x[0], x[2], x[3])
		mask = b.Op(sem.Shl, mask, offset)
		return b.UndefIf(outside, b.Op(sem.Or, b.Op(sem.And, x[0], b.Not(mask)), b.Op(sem.And, b.Op(sem.Shl, x[1], offset), mask)))
	},
	opBitFieldUExtract: func(b *sem.Builder, x []reg) reg {
		mask, offset, outside := bitField(b, x[0], x[1], x[2])
		return b.UndefIf(outside, b.Op(sem.And, b.Op(sem.LShr, x[0], offset), mask))
	},
	opBitFieldSExtract: func(b *sem.Builder, x []reg) reg {
		mask, offset, outside := bitField(b, x[0], x[1], x[2])
		sign := b.Op(sem.Xor, mask, b.Op(sem.LShr, mask, b.Like(mask, 1)))
		return b.UndefIf(outside, b.Op(sem.Sub, b.Op(sem.Xor, b.Op(sem.And, b.Op(sem.LShr, x[0], offset), mask), sign), sign))
	},
}

// withoutWrap lowers an instruction whose result is poison if it overflows in some ways.
func (l lowering) withoutWrap(wrap sem.Wrap) sem.Value {
	op := plainOps[l.op.code]
	if !slices.Contains([]sem.Op{sem.Add, sem.Sub, sem.Mul, sem.Shl, sem.Neg}, op) {
		return l.lower()
	}
	return l.each(func(b *sem.Builder, x []reg) reg {
		switch op {
		case sem.Neg:
			return b.Checked(sem.Sub, wrap, b.Like(x[0], 0), x[0])
		case sem.Shl:
			tooFar := b.Compare(greater|equal, x[1], b.Like(x[1], float64(b.Scalar(x[0]).Bits)))
			return b.UndefIf(tooFar, b.Checked(op, wrap, x[0], b.Convert(x[1], b.Scalar(x[0]), false)))
		}
		return b.Checked(op, wrap, x[0], x[1])
	})
}

func isZero(b *sem.Builder, x reg) reg { return b.Compare(equal, x, b.Like(x, 0)) }

func mathFunc(name string) scalarFunc {
	return func(b *sem.Builder, x []reg) reg { return b.Math(name, x...) }
}

// division gives an undefined value for a divisor of 0, and where it overflows.
func division(op sem.Op) scalarFunc {
	return func(b *sem.Builder, x []reg) reg {
		return b.UndefIf(b.BadDivision(op, x[0], x[1]), b.Op(op, x[0], x[1]))
	}
}

// withSignOf moves a remainder to the side of zero on which the divisor is.
func withSignOf(b *sem.Builder, rest, divisor reg) reg {
	zero := b.Like(rest, 0)
	opposite := b.Op(sem.Xor, b.Compare(asSigned|less, rest, zero), b.Compare(asSigned|less, divisor, zero))
	return b.Select(b.Op(sem.And, opposite, b.Compare(less|greater, rest, zero)), b.Op(sem.Add, rest, divisor), rest)
}

func shift(op sem.Op) scalarFunc {
	return func(b *sem.Builder, x []reg) reg {
		s := b.Scalar(x[0])
		return b.UndefIf(b.Compare(greater|equal, x[1], b.Like(x[1], float64(s.Bits))), b.Op(op, x[0], b.Convert(x[1], s, false)))
	}
}

func magnitude(rel sem.Relation) scalarFunc {
	return func(b *sem.Builder, x []reg) reg {
		return b.Compare(rel, b.Math("fabs", x[0]), b.Like(x[0], math.Inf(1)))
	}
}

// bitField returns count low bits and the offset in the type of x, and whether
// the field lies outside x.
func bitField(b *sem.Builder, x, offset, count reg) (mask, shift, outside reg) {
	s, one := b.Scalar(x), b.Like(x, 1)
	end := b.Op(sem.Add, b.Convert(offset, sem.I64, false), b.Convert(count, sem.I64, false))
	mask = b.Op(sem.Sub, b.Op(sem.Shl, one, b.Convert(count, s, false)), one)
	return mask, b.Convert(offset, s, false), b.Compare(greater, end, b.Const(sem.I64, uint64(s.Bits)))
}

func zip(b *sem.Builder, op sem.Op, x, y sem.Value) sem.Value {
	return sem.Each(len(x), func(i int) reg { return b.Op(op, x[i], y[min(i, len(y)-1)]) })
}

func dot(b *sem.Builder, x, y sem.Value) reg {
	return b.Fold(sem.FAdd, zip(b, sem.FMul, x, y))
}

// columns returns the columns of a matrix operand.
func (l lowering) columns(i int) []sem.Value {
	v := l.arg(i)
	return slices.Collect(slices.Chunk(v, max(len(v)/int(l.shape(l.typeAt(i)).length), 1)))
}

func transpose(columns []sem.Value) []sem.Value {
	rows := make([]sem.Value, len(columns[0]))
	for i := range rows {
		rows[i] = sem.Map(columns, func(column sem.Value) reg { return column[i] })
	}
	return rows
}

// product returns the dot product of each row with each column, column by column.
func product(b *sem.Builder, rows, columns []sem.Value) (v sem.Value) {
	for _, column := range columns {
		v = append(v, sem.Map(rows, func(row sem.Value) reg { return dot(b, row, column) })...)
	}
	return v
}

// arithmetic lowers what mixes components, or gives two results.
func (l lowering) arithmetic() (sem.Value, bool) {
	b := l.b
	one := func(i int) []sem.Value { return []sem.Value{l.arg(i)} }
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
		return sem.Value{b.Fold(sem.Or, l.arg(0))}, true
	case opAll:
		return sem.Value{b.Fold(sem.And, l.arg(0))}, true
	case opIAddCarry:
		return l.doubled(sem.Add, false), true
	case opISubBorrow:
		v := l.doubled(sem.Sub, false)
		return append(v[:len(v)/2], sem.Map(v[len(v)/2:], b.Negate)...), true
	case opUMulExtended, opSMulExtended:
		return l.doubled(sem.Mul, l.op.code == opSMulExtended), true
	}
	return nil, false
}

// doubled computes in twice the width, and returns the low halves and then the high.
func (l lowering) doubled(op sem.Op, isSigned bool) sem.Value {
	b, s := l.b, l.scalarType()
	wide := sem.Scalar{Bits: 2 * s.Bits}
	var low, high sem.Value
	for i, x := range l.arg(0) {
		halves := b.Bitcast(sem.Value{b.Op(op, b.Convert(x, wide, isSigned), b.Convert(l.arg(1)[i], wide, isSigned))}, sem.Type{s, s})
		low, high = append(low, halves[0]), append(high, halves[1])
	}
	return append(low, high...)
}
