package llvm

// An operation of DXIL is a call of a function named dx.op.…, whose first argument is
// its opcode. One that is not lowered here stays uninterpreted.

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// The opcodes that are in no table.
const (
	dxLoadInput, dxStoreOutput                  = 4, 5
	dxAbs, dxSaturate                           = 6, 7
	dxFraction                                  = 22
	dxReverse, dxCountBits                      = 30, 31
	dxFirstLow, dxFirstHigh, dxFirstSignedHigh  = 32, 33, 34
	dxAddCarry, dxSubBorrow                     = 44, 45
	dxFloatMad, dxSignedMad, dxUnsignedMad      = 46, 48, 49
	dxSignedField, dxUnsignedField, dxSetField  = 51, 52, 53
	dxDot2, dxDot3, dxDot4                      = 54, 55, 56
	dxBarrier, dxDiscard                        = 80, 82
	dxCoarseX, dxCoarseY, dxFineX, dxFineY      = 83, 84, 85, 86
	dxThreadID, dxGroupID                       = 93, 94
	dxThreadIDInGroup, dxFlattenedID            = 95, 96
	dxMakeDouble, dxSplitDouble                 = 101, 102
	dxIsFirstLane, dxLaneIndex, dxLaneCount     = 110, 111, 112
	dxAny, dxAll, dxAllEqual, dxBallot          = 113, 114, 115, 116
	dxReadLane, dxReadFirst                     = 117, 118
	dxReduce, dxReduceBits, dxPrefix            = 119, 120, 121
	dxQuadRead, dxQuadSwap                      = 122, 123
	dxFirstBitcast, dxLastBitcast               = 124, 129
	dxToHalf, dxFromHalf                        = 130, 131
	dxCountLanes, dxCountLanesBelow, dxIsHelper = 135, 136, 221
	dxSignedDot4, dxUnsignedDot4                = 163, 164
	dxBarrierByType, dxBarrierByHandle          = 244, 245
)

// dxilMath holds the opcodes that are a function of sem.Builder.Math.
var dxilMath = map[uint64]string{
	dxAbs: "fabs", 12: "cos", 13: "sin", 14: "tan", 15: "acos", 16: "asin", 17: "atan", 18: "cosh", 19: "sinh", 20: "tanh",
	21: "exp2", 23: "log2", 24: "sqrt", 25: "rsqrt", 26: "roundeven", 27: "floor", 28: "ceil", 29: "trunc",
	35: "fmax", 36: "fmin", 47: "fma",
}

// dxilClasses holds IsNaN, IsInf, IsFinite and IsNormal, as masks of llvm.is.fpclass.
var dxilClasses = map[uint64]uint64{8: 0x3, 9: 0x204, 10: 0x1f8, 11: 0x108}

var dxilExtremes = map[uint64]sem.Combiner{37: sem.SignedMax, 38: sem.SignedMin, 39: sem.Max, 40: sem.Min}

// dxilInputs names the opcodes that read a system value of the stage.
var dxilInputs = map[uint64]string{
	90: "SV_SampleIndex", 91: "SV_Coverage", 92: "SV_InnerCoverage", 100: "SV_GSInstanceID",
	107: "SV_OutputControlPointID", 108: "SV_PrimitiveID", 138: "SV_ViewID",
}

// A dxilCall is an operation being lowered. Its arguments are those after the opcode.
type dxilCall struct {
	lowering
	in     *ir.Instr
	name   string
	opcode uint64
}

// dxilOperation lowers a call of dx.op, if it knows the opcode.
func (l lowering) dxilOperation(in *ir.Instr, name string) (sem.Value, bool) {
	if in == nil || l.count() == 0 {
		return nil, false
	}
	c := dxilCall{lowering: l, in: in, name: "@" + name}
	c.opcode = c.constant(0)
	c.values, c.types = l.values[1:], l.types[1:]
	for _, family := range []func() (sem.Value, bool){c.arithmetic, c.stage, c.wave, c.resource, c.texture} {
		if v, ok := family(); ok {
			return v, true
		}
	}
	for i, v := range c.values { // or an operand that does not apply would make the result undefined
		if !c.isGiven(i) {
			c.values[i] = sem.Map(c.b.TypeOf(v), c.b.Zero)
		}
	}
	return nil, false
}

// constant returns an argument that must be one.
func (c dxilCall) constant(i int) uint64 {
	n, known := c.b.Known(c.at(i))
	if !known {
		sem.Refuse("an operand of %s is not a constant", c.name)
	}
	return n
}

func (c dxilCall) arithmetic() (sem.Value, bool) {
	b, x := c.b, c.all()
	if function, ok := dxilMath[c.opcode]; ok {
		return sem.Value{b.Math(function, x...)}, true
	} else if mask, ok := dxilClasses[c.opcode]; ok {
		return sem.Value{inClass(b, x[0], b.Const(sem.I32, mask))}, true
	} else if how, ok := dxilExtremes[c.opcode]; ok {
		return sem.Value{b.Combine(how, x[0], x[1])}, true
	} else if dxFirstBitcast <= c.opcode && c.opcode <= dxLastBitcast || c.opcode == dxMakeDouble || c.opcode == dxSplitDouble {
		return b.Bitcast(x, c.result()), true
	}
	half := sem.Scalar{Kind: sem.Float, Bits: 16}
	var r sem.Reg
	switch c.opcode {
	case dxSaturate:
		r = b.Math("fmin", b.Math("fmax", x[0], b.Like(x[0], 0)), b.Like(x[0], 1))
	case dxFraction:
		r = b.Op(sem.FSub, x[0], b.Math("floor", x[0]))
	case dxReverse:
		r = b.Op(sem.Reverse, x[0], x[0])
	case dxCountBits:
		r = b.Op(sem.OnesCount, x[0], x[0])
	case dxFirstLow:
		r = firstBit(b, sem.TrailingZeros, x[0])
	case dxFirstHigh:
		r = firstBit(b, sem.LeadingZeros, x[0])
	case dxFirstSignedHigh:
		r = firstBit(b, sem.LeadingZeros, b.Select(isNegative(b, x[0]), b.Not(x[0]), x[0]))
	case dxFloatMad:
		r = b.Op(sem.FAdd, b.Op(sem.FMul, x[0], x[1]), x[2])
	case dxSignedMad, dxUnsignedMad:
		r = b.Op(sem.Add, b.Op(sem.Mul, x[0], x[1]), x[2])
	case dxSignedField, dxUnsignedField, dxSetField:
		r = c.bitField(x)
	case dxDot2, dxDot3, dxDot4:
		n := len(x) / 2
		r = b.Fold(sem.FAdd, sem.Each(n, func(i int) sem.Reg { return b.Op(sem.FMul, x[i], x[n+i]) }))
	case dxAddCarry:
		sum := b.Op(sem.Add, x[0], x[1])
		return sem.Value{sum, b.Compare(sem.Less, sum, x[0])}, true
	case dxSubBorrow:
		return sem.Value{b.Op(sem.Sub, x[0], x[1]), b.Compare(sem.Less, x[0], x[1])}, true
	case dxSignedDot4, dxUnsignedDot4:
		bytes := sem.Map(b.Bitcast(x[1:], slices.Repeat(sem.Type{sem.I8}, 8)), func(r sem.Reg) sem.Reg {
			return b.Convert(r, sem.I32, c.opcode == dxSignedDot4)
		})
		r = b.Fold(sem.Add, append(sem.Each(4, func(i int) sem.Reg { return b.Op(sem.Mul, bytes[i], bytes[4+i]) }), x[0]))
	case dxToHalf:
		r = b.Retype(b.Convert(x[0], half, false), sem.Scalar{Bits: half.Bits})
		exact := b.Compare(sem.Equal, b.Convert(b.Retype(r, half), sem.F32, false), x[0])
		r = b.OpenIf(b.Not(exact), r, "how "+c.name+" rounds")
	case dxFromHalf:
		r = b.Retype(b.Convert(x[0], sem.Scalar{Bits: half.Bits}, false), half)
	default:
		return nil, false
	}
	return sem.Value{b.Convert(r, c.result()[0], false)}, true
}

// firstBit counts the zeros at one end of x, in 32 bits. It gives -1 if all bits are zero.
func firstBit(b *sem.Builder, count sem.Op, x sem.Reg) sem.Reg {
	n := b.Convert(b.Op(count, x, x), sem.I32, false)
	return b.Select(b.Compare(sem.Equal, x, b.Like(x, 0)), b.Like(n, -1), n)
}

// bitField takes a width, an offset and a value, and to set a field, the bits around it.
func (c dxilCall) bitField(x sem.Value) sem.Reg {
	b := c.b
	one, last := b.Like(x[2], 1), b.Like(x[2], float64(b.Scalar(x[2]).Bits-1))
	width, offset := b.Op(sem.And, x[0], last), b.Op(sem.And, x[1], last)
	mask := b.Op(sem.Sub, b.Op(sem.Shl, one, width), one)
	switch c.opcode {
	case dxSetField:
		mask = b.Op(sem.Shl, mask, offset)
		return b.Op(sem.Or, b.Op(sem.And, b.Op(sem.Shl, x[2], offset), mask), b.Op(sem.And, x[3], b.Not(mask)))
	case dxUnsignedField:
		return b.Op(sem.And, b.Op(sem.LShr, x[2], offset), mask)
	}
	sign := b.Op(sem.Xor, mask, b.Op(sem.LShr, mask, one))
	field := b.Op(sem.And, b.Op(sem.AShr, x[2], offset), mask)
	return b.Op(sem.Sub, b.Op(sem.Xor, field, sign), sign)
}

// stage lowers what a shader gets from its stage, and what it gives back.
func (c dxilCall) stage() (sem.Value, bool) {
	b := c.b
	if name, ok := dxilInputs[c.opcode]; ok {
		v := sem.Variable{Name: "in." + name, PerLane: true, Fill: sem.Given, Flat: name != "SV_Coverage"}
		return sem.Value{b.Load(addressOf(b, v), 0, c.result()[0])}, true
	}
	switch c.opcode {
	case dxLoadInput:
		return sem.Value{b.Load(c.component(inputSignature), 0, c.result()[0])}, true
	case dxStoreOutput:
		b.Store(c.component(outputSignature), 0, c.at(3))
	case dxThreadID, dxThreadIDInGroup:
		size, ok := c.threadsOf(b.Func())
		if !ok {
			size = c.size
		}
		local, global := b.Position(size, int(c.constant(0)))
		if c.opcode == dxThreadID {
			return sem.Value{global}, true
		}
		return sem.Value{local}, true
	case dxGroupID:
		return sem.Value{b.Workgroup(int(c.constant(0)))}, true
	case dxFlattenedID:
		return sem.Value{b.Lane()}, true
	case dxBarrier:
		const waits, ordersDevice, ordersWorkgroup = 1, 2 | 4, 8
		mode := c.constant(0)
		c.barrier(mode&waits != 0, mode&ordersDevice != 0, mode&ordersWorkgroup != 0)
	case dxBarrierByType:
		const waits, ordersDevice, ordersWorkgroup = 1, 1, 2
		c.barrier(c.constant(1)&waits != 0, c.constant(0)&ordersDevice != 0, c.constant(0)&ordersWorkgroup != 0)
	case dxBarrierByHandle:
		const waits = 1
		c.barrier(c.constant(1)&waits != 0, true, false)
	case dxDiscard:
		b.DemoteIf(c.at(0))
	case dxIsHelper:
		return sem.Value{b.IsDemoted()}, true
	case dxCoarseX, dxCoarseY:
		return b.Derivatives(c.name, sem.Coarse, c.arg(0))[c.opcode-dxCoarseX], true
	case dxFineX, dxFineY:
		return b.Derivatives(c.name, sem.Fine, c.arg(0))[c.opcode-dxFineX], true
	default:
		return nil, false
	}
	return nil, true
}

// component returns the address of a column in a row of an element, and for an input, of a vertex.
func (c dxilCall) component(signature int) sem.Reg {
	const columnSize, rowSize, vertexSize = 4, 16, 512
	b := c.b
	name, interpolation := c.element(b.Func(), signature, c.constant(0))
	v := sem.Variable{Name: "out." + name, PerLane: true, Observed: true}
	if signature == inputSignature {
		v = sem.Variable{Name: "in." + name, PerLane: true, Fill: sem.Given}
		v.Interpolation, v.Flat = interpolation, interpolation == flatInterpolation
	}
	address := b.Index(b.Index(addressOf(b, v), c.at(1), rowSize), c.at(2), columnSize)
	if signature == inputSignature && c.isGiven(3) {
		address = b.Index(address, c.at(3), vertexSize)
	}
	return address
}

// isGiven reports whether there is an argument other than undef, which stands for one that does not apply.
func (c dxilCall) isGiven(i int) bool {
	const calleeAndOpcode = 2
	if i >= c.count() {
		return false
	}
	name := defOf(c.m, c.args[calleeAndOpcode+i]).name
	return name != "undef" && name != "poison"
}

func (c dxilCall) barrier(waits, ordersDevice, ordersWorkgroup bool) {
	var spaces sem.Spaces
	if ordersDevice {
		spaces |= sem.DeviceSpace
	}
	if ordersWorkgroup {
		spaces |= sem.WorkgroupSpace
	}
	if waits {
		c.b.BarrierFor(spaces)
	} else {
		c.b.Fence(spaces)
	}
}

// wave lowers the operations on a subgroup or a quad.
func (c dxilCall) wave() (sem.Value, bool) {
	b := c.b
	meet := func() *sem.Group { return b.Converge(c.name, slices.Concat(c.values[:min(1, c.count())]...)) }
	count := func(mask sem.Reg) sem.Reg { return b.Op(sem.OnesCount, mask, mask) }
	var r sem.Reg
	switch c.opcode {
	case dxIsFirstLane:
		r = b.Compare(sem.Equal, meet().First(), b.SubgroupLane())
	case dxLaneIndex:
		r = b.SubgroupLane()
	case dxLaneCount:
		r = b.Const(sem.I32, sem.SubgroupSize)
	case dxAny:
		r = meet().Reduce(sem.Disjunction)[0]
	case dxAll:
		r = meet().Reduce(sem.Conjunction)[0]
	case dxAllEqual:
		r = meet().AllEqual()
	case dxBallot:
		r = meet().Ballot()
	case dxReadLane:
		r = meet().Shuffle(c.at(1))[0]
	case dxReadFirst:
		g := meet()
		r = g.From(g.First())[0]
	case dxReduce:
		r = meet().Reduce(c.combiner())[0]
	case dxPrefix:
		r = meet().ReduceAmong(c.combiner(), b.Below())[0]
	case dxReduceBits:
		r = meet().Reduce([]sem.Combiner{sem.Conjunction, sem.Disjunction, sem.Parity}[c.constant(1)])[0]
	case dxQuadRead:
		first := b.Op(sem.And, b.SubgroupLane(), b.Not(b.Const(sem.I32, sem.QuadSize-1)))
		r = meet().From(b.Op(sem.Add, first, c.at(1)))[0]
	case dxQuadSwap: // across x, across y, or both
		r = meet().From(b.Op(sem.Xor, b.SubgroupLane(), b.Const(sem.I32, c.constant(1)+1)))[0]
	case dxCountLanes:
		r = count(meet().Ballot())
	case dxCountLanesBelow:
		r = count(b.Op(sem.And, meet().Ballot(), b.Below()))
	default:
		return nil, false
	}
	v := sem.Map(c.result(), b.Zero)
	v[0] = r
	return v, true
}

// combiner reads the operation of a reduction, and then whether it is unsigned.
func (c dxilCall) combiner() sem.Combiner {
	if c.constant(2) == 0 && !c.b.Scalar(c.at(0)).IsFloat() {
		return []sem.Combiner{sem.Sum, sem.Product, sem.SignedMin, sem.SignedMax}[c.constant(1)]
	}
	return []sem.Combiner{sem.Sum, sem.Product, sem.Min, sem.Max}[c.constant(1)]
}
