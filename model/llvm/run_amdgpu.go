package llvm

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

const widestWave = 64

// amdgpuIntrinsic lowers an intrinsic of AMDGPU, given its name after llvm.
func (l lowering) amdgpuIntrinsic(name string) (sem.Value, bool) {
	name, ok := strings.CutPrefix(name, "amdgcn.")
	if !ok {
		return nil, false
	}
	if f := l.amdgpuArithmetic(name); f != nil {
		return l.each(f), true
	}
	if v, ok := l.maskIntrinsic(name); ok {
		return v, true
	}
	b := l.b
	var r sem.Reg
	switch axis := int(name[len(name)-1] - 'x'); name {
	case "workitem.id.x", "workitem.id.y", "workitem.id.z":
		r = b.Load(addressOf(b, workItemIDs), 4*int64(axis), sem.I32)
	case "workgroup.id.x", "workgroup.id.y", "workgroup.id.z":
		r = b.Workgroup(axis)
	case "kernarg.segment.ptr":
		r = addressOf(b, kernargSegment)
	case "implicitarg.ptr":
		r = addressOf(b, implicitArguments)
	case "dispatch.ptr":
		r = addressOf(b, dispatchPacket)
	case "mbcnt.lo":
		below := b.Op(sem.And, l.at(0), b.Below())
		r = b.Op(sem.Add, l.at(1), b.Op(sem.OnesCount, below, below))
	case "mbcnt.hi": // a subgroup here has no upper half
		r = l.at(1)
	case "writelane":
		here := b.Compare(sem.Equal, l.at(1), b.SubgroupLane())
		return sem.Each(len(l.arg(0)), func(i int) sem.Reg { return b.Select(here, l.arg(0)[i], l.arg(2)[i]) }), true
	case "ds.bpermute": // it takes the offset of a lane in bytes
		lane := b.Op(sem.And, b.Op(sem.LShr, l.at(0), b.Const(sem.I32, 2)), b.Const(sem.I32, widestWave-1))
		return b.Converge("@llvm.amdgcn.ds.bpermute", l.arg(1)).Shuffle(lane), true
	case "s.barrier", "s.barrier.wait":
		b.Barrier()
		return nil, true
	case "wave.barrier":
		l.waveBarrier()
		return nil, true
	case "unreachable":
		b.Fail(sem.ReachesUnreachable)
		return nil, true
	case "s.barrier.signal", "s.waitcnt", "s.nop", "s.sleep", "s.setprio", "sched.barrier", "sched.group.barrier":
		return nil, true
	default:
		return nil, false
	}
	return sem.Value{r}, true
}

// waveBarrier makes a wave's lanes wait for each other. The back end puts one in place
// of s.barrier if the workgroup is one wave, which is several subgroups here.
func (l lowering) waveBarrier() {
	if _, most := l.flatSize(l.head(l.b.Func())); most <= widestWave {
		l.b.Barrier()
	} else {
		l.b.SubgroupBarrier("@llvm.amdgcn.wave.barrier")
	}
}

// maskIntrinsic lowers the marks of divergent control flow. On the device they pass
// around masks of lanes that are switched off until later. Each lane runs alone
// here, so its mask holds only its own bit. That is exact if the marks are paired,
// which the checker sees to.
//
//	if(c)               c, and a mask of the lanes that skip the branch
//	else(mask)          whether the lane skipped it, and a mask of those that did not
//	if.break(c, mask)   the mask, and the lanes that leave the loop now
//	loop(mask)          whether the lane has left
func (l lowering) maskIntrinsic(name string) (sem.Value, bool) {
	b := l.b
	isSet := func(mask sem.Reg) sem.Reg { return b.Compare(sem.Unequal, mask, b.Like(mask, 0)) }
	branch := func(taken sem.Reg) sem.Value { return sem.Value{taken, b.Convert(b.Not(taken), l.result()[1], false)} }
	switch name {
	case "if":
		return branch(l.at(0)), true
	case "else":
		return branch(isSet(l.at(0))), true
	case "if.break":
		return sem.Value{b.Op(sem.Or, b.Convert(l.at(0), l.result()[0], false), l.at(1))}, true
	case "loop":
		return sem.Value{isSet(l.at(0))}, true
	}
	return nil, name == "end.cf"
}

// amdgpuMath holds the instructions that are a function of sem.Builder.Math.
var amdgpuMath = map[string]string{
	"rsq": "rsqrt", "sqrt": "sqrt", "log": "log2", "exp2": "exp2", "ldexp": "ldexp", "frexp.mant": "significand",
}

// amdgpuArithmetic returns an instruction into which the back end expands ordinary arithmetic, or nil.
func (l lowering) amdgpuArithmetic(name string) func(x []sem.Reg) sem.Reg {
	b := l.b
	if function, ok := amdgpuMath[name]; ok {
		return func(x []sem.Reg) sem.Reg {
			return b.Math(function, sem.Map(x, func(r sem.Reg) sem.Reg { return b.Convert(r, b.Scalar(x[0]), true) })...)
		}
	}
	switch name {
	case "mul.u24", "mul", "mulhi.u24", "mulhi": // i24 has gone with the types
		return func(x []sem.Reg) sem.Reg {
			isSigned := !strings.HasSuffix(name, "u24")
			low := func(r sem.Reg) sem.Reg {
				return b.Convert(b.Convert(r, sem.Scalar{Bits: 24}, false), sem.I64, isSigned)
			}
			product := b.Op(sem.Mul, low(x[0]), low(x[1]))
			if strings.HasPrefix(name, "mulhi") {
				product = b.Op(sem.LShr, product, b.Const(sem.I64, 32))
			}
			return b.Convert(product, l.result()[0], false)
		}
	case "rcp":
		return func(x []sem.Reg) sem.Reg { return b.Op(sem.FDiv, b.Like(x[0], 1), x[0]) }
	case "fdiv.fast":
		return func(x []sem.Reg) sem.Reg { return b.Op(sem.FDiv, x[0], x[1]) }
	case "fmad.ftz":
		return func(x []sem.Reg) sem.Reg { return b.Op(sem.FAdd, b.Op(sem.FMul, x[0], x[1]), x[2]) }
	case "fract":
		return func(x []sem.Reg) sem.Reg { return b.Op(sem.FSub, x[0], b.Math("floor", x[0])) }
	case "frexp.exp":
		return func(x []sem.Reg) sem.Reg { return b.Convert(b.Math("exponent", x[0]), l.result()[0], true) }
	}
	return nil
}
