package spirv

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// A lowering is one instruction being given its meaning.
type lowering struct {
	*semantics
	b      *sem.Builder
	op     *opInfo
	args   []ir.Operand
	t      ir.Global // of the result
	effect ir.Effect
}

func (l lowering) arg(i int) sem.Value    { return l.b.Operand(l.args[i]) }
func (l lowering) at(i int) sem.Reg       { return l.arg(i)[0] }
func (l lowering) typeAt(i int) ir.Global { return l.m.TypeOf(l.b.Func(), l.args[i]) }
func (l lowering) scalarType() sem.Scalar { return l.Type(l.t)[0] }

func (s *semantics) Lower(b *sem.Builder, in *ir.Instr) sem.Value {
	l := lowering{s, b, infoOf(in), in.Args, ir.NoGlobal, in.Effect}
	s.relyOnInstruction(b, in)
	if !s.d.physical {
		b.Floats = sem.FlushesOperands | sem.FlushesResults
	}
	if len(in.Results) > 0 {
		l.t = b.Func().Values[in.Results[0]].Type
		if l.op.code == opCopyObject && l.layoutAt(0).stride > 0 {
			s.matrices[pointerKey{b.Func(), in.Results[0].Operand()}] = l.layoutAt(0)
		}
		copiesIndexed := l.op.code == opCopyObject && s.indexed[pointerKey{b.Func(), in.Args[0]}]
		if copiesIndexed || l.op.code == opImageTexelPointer && s.indexesImages {
			s.indexed[pointerKey{b.Func(), in.Results[0].Operand()}] = true
		}
	}
	switch wrap := s.wraps(b.Func(), in); {
	case l.op.code == opKill || l.op.code == opTerminateInvocation:
		b.Discard()
		return nil
	case in.Kind == ir.Halt:
		b.Halt(l.op.name, l.values(), false)
		return nil
	case wrap != 0 && !l.onHandles():
		return l.withoutWrap(wrap)
	}
	if v, ok := l.memory(in.Results); ok {
		return v
	}
	if isMadeUp(in) || l.op.class == classComposite && s.isRelaxed(b.Func(), in) { // see sem.Variant
		return b.MakeUp(l.lower)
	}
	return l.lower()
}

func (l lowering) lower() sem.Value {
	if f := componentwise(l.op.code); f != nil && !l.onHandles() {
		return l.each(f)
	}
	families := []func() (sem.Value, bool){l.composite, l.arithmetic, l.conversion, l.control, l.fragment, l.image, l.ray}
	for _, family := range families {
		if v, ok := family(); ok {
			return v
		}
	}
	switch {
	case l.op.class == classAtomic:
		return l.atomic()
	case l.effect == ir.Convergent:
		return l.convergent()
	case l.op.class == classMemory && l.effect == ir.Pure:
		if v, ok := l.memory(nil); ok {
			return v
		}
	}
	return l.opaque(l.op.name)
}

// onHandles reports whether the instruction works on something like a
// cooperative matrix, whose parts we do not hold.
func (l lowering) onHandles() bool {
	return l.shape(l.t).handle || len(l.args) > 0 && l.shape(l.typeAt(0)).handle
}

// values returns the scalars of the operands that are values.
func (l lowering) values() (v sem.Value) {
	for i, o := range l.args {
		if o.Kind == ir.LocalRef || o.Kind == ir.GlobalRef && l.typeAt(i) != ir.NoGlobal {
			v = append(v, l.arg(i)...)
		} else if o.Kind == ir.Literal {
			v = append(v, l.b.Const(sem.I32, uint64(o.N)))
		}
	}
	return v
}

// opaque lowers an instruction as uninterpreted.
func (l lowering) opaque(name string) sem.Value {
	op := sem.Opaque{Name: name}
	switch {
	case containsAny(name, "Clock", "RayQueryGet", "HitObjectGet", "HitObjectIs"):
		op.Stateful = true
	case l.t == ir.NoGlobal || len(l.Type(l.t)) == 0:
		op.Event = true
	case l.effect == ir.Other && l.op.class != classImage && !containsAny(name, "Fetch", "Read", "Load"), l.effect == ir.Call:
		op.Event, op.Stateful, op.Removable = true, l.effect != ir.Call, !containsAny(name, "Proceed", "Report")
	}
	return l.b.Opaque(op, l.values(), l.Type(l.t))
}

// A scalarFunc computes one component of a result from those of the operands.
type scalarFunc func(b *sem.Builder, x []sem.Reg) sem.Reg

// each applies f to each component of the operands. An operand
// that is a scalar serves for every component.
func (l lowering) each(f scalarFunc) sem.Value {
	operands := make([]sem.Value, len(l.args))
	for i := range operands {
		operands[i] = l.arg(i)
	}
	t := l.Type(l.t)
	return sem.Each(len(t), func(i int) sem.Reg {
		r := f(l.b, sem.Map(operands, func(v sem.Value) sem.Reg { return v[min(i, len(v)-1)] }))
		if s := l.b.Scalar(r); !s.IsFloat() && !t[i].IsFloat() {
			return l.b.Convert(r, t[i], false)
		}
		return r
	})
}

// part returns the range of scalars that some indices pick out of a t.
func (l lowering) part(t ir.Global, indices []ir.Operand) (from, to int64) {
	for _, o := range indices {
		sh, i := l.shape(t), int64(o.N)
		if sh.code == opTypeStruct {
			for _, member := range sh.parts[:i] {
				from += l.shape(member).count
			}
			t = sh.parts[i]
		} else {
			t = sh.parts[0]
			from += i * l.shape(t).count
		}
	}
	return from, from + l.shape(t).count
}

func (l lowering) composite() (sem.Value, bool) {
	b := l.b
	if l.op.class == classComposite && l.op.code != opCopyObject && len(l.args) > 0 && (l.isCooperative(l.t) || l.isCooperative(l.typeAt(0))) {
		return nil, false
	}
	switch l.op.code {
	case opUndef:
		return sem.Map(l.Type(l.t), b.Undef), true
	case opPoisonKHR:
		return sem.Map(l.Type(l.t), b.Poison), true
	case opFreezeKHR:
		return sem.Map(l.arg(0), b.Freeze), true
	case opCopyObject, opCopyLogical, opExpectKHR, opImage:
		return l.arg(0), true
	case opCompositeConstruct, opConstantComposite, opSpecConstantComposite, opSampledImage:
		if l.isCooperative(l.t) {
			return sem.Value{b.Convert(b.Retype(l.at(0), sem.Scalar{Bits: b.Scalar(l.at(0)).Bits}), sem.I64, false)}, true
		}
		return b.Operands(l.args), true
	case opCompositeConstructReplicateEXT, opConstantCompositeReplicateEXT, opSpecConstantCompositeReplicateEXT:
		return slices.Repeat(l.arg(0), len(l.Type(l.t))/len(l.arg(0))), true
	case opCompositeExtract:
		from, to := l.part(l.typeAt(0), l.args[1:])
		return l.arg(0)[from:to:len(l.arg(0))], true
	case opCompositeInsert:
		from, to := l.part(l.t, l.args[2:])
		return slices.Concat(l.arg(1)[:from], l.arg(0), l.arg(1)[to:]), true
	case opVectorShuffle:
		both := b.Operands(l.args[:2])
		return sem.Map(l.args[2:], func(o ir.Operand) sem.Reg {
			if o.N == noLiteral {
				return b.Undef(l.scalarType())
			}
			return both[o.N]
		}), true
	case opVectorExtractDynamic:
		return sem.Value{b.Extract(l.arg(0), l.at(1), b.Undef(l.scalarType()))}, true
	case opVectorInsertDynamic:
		outside := b.Compare(sem.Equal|sem.Greater, l.at(2), b.Like(l.at(2), float64(len(l.arg(0)))))
		return sem.Map(b.Insert(l.arg(0), l.at(2), l.at(1)), func(r sem.Reg) sem.Reg { return b.UndefIf(outside, r) }), true
	case opTranspose:
		return slices.Concat(transpose(l.columns(0))...), true
	case opSelect:
		cond, yes, no := l.arg(0), l.arg(1), l.arg(2)
		return sem.Each(len(yes), func(i int) sem.Reg { return b.Select(cond[min(i, len(cond)-1)], yes[i], no[i]) }), true
	}
	return nil, false
}

func (l lowering) isCooperative(t ir.Global) bool {
	def := defOf(l.m, t)
	return def != nil && containsAny(def.Op.String(), "Cooperative", "VectorId")
}

func (l lowering) conversion() (sem.Value, bool) {
	b, code := l.b, l.op.code
	if l.op.class != classConversion || l.onHandles() {
		return nil, false
	}
	to := l.scalarType()
	convert := func(f func(x sem.Reg) sem.Reg) (sem.Value, bool) { return sem.Map(l.arg(0), f), true }
	switch code {
	case opConvertFToU, opConvertFToS:
		return convert(func(x sem.Reg) sem.Reg { return b.Freeze(b.Convert(x, to, code == opConvertFToS)) })
	case opConvertSToF, opConvertUToF, opUConvert, opSConvert, opFConvert:
		isFloat := code == opConvertSToF || code == opConvertUToF || code == opFConvert
		if isFloat && (!to.IsFloat() || code == opFConvert && !b.Scalar(l.at(0)).IsFloat()) {
			return nil, false // a float of 8 bits
		}
		return convert(func(x sem.Reg) sem.Reg { return b.Convert(x, to, code == opConvertSToF || code == opSConvert) })
	case opQuantizeToF16:
		return convert(func(x sem.Reg) sem.Reg {
			y := b.Convert(b.Convert(x, half, false), to, false)
			return b.Select(b.Compare(sem.Less, b.Math("fabs", y), b.Like(y, 0x1p-14)), b.Math("copysign", b.Zero(to), y), y)
		})
	case opConvertPtrToU, opConvertUToPtr, opPtrCastToGeneric, opGenericCastToPtr, opGenericCastToPtrExplicit:
		return convert(func(x sem.Reg) sem.Reg { return b.ConvertAddress(x, to) })
	case opBitcast:
		return b.Bitcast(l.arg(0), l.Type(l.t)), true
	}
	return nil, false
}

var half = sem.Scalar{Kind: sem.Float, Bits: 16}

// control lowers calls, barriers and what has no meaning at run time.
func (l lowering) control() (sem.Value, bool) {
	b := l.b
	switch l.op.code {
	case opMemoryBarrier:
		b.Fence(l.spaces(1))
	case opNop, opLifetimeStart, opLifetimeStop, opAssumeTrueKHR, opBeginInvocationInterlockEXT, opEndInvocationInterlockEXT:
	case opFunctionCall:
		f := l.funcs[globalAt(l.args, 0)]
		if f == nil || f.Entry() == ir.NoBlock {
			l.args = l.args[1:]
			return l.opaque(l.m.Globals[f.Global].String()), true
		}
		return b.Call(f, b.Operands(l.args[1:]), l.Type(l.t)), true
	case opFunctionPointerCallINTEL:
		return b.CallAddress(l.at(0), b.Operands(l.args[1:]), l.Type(l.t), sem.Outside{Name: "an indirect call", Known: true}), true
	case opControlBarrier:
		if scope, _ := b.Known(l.at(0)); scope == scopeSubgroup {
			b.SubgroupBarrier(l.op.name)
		} else if l.isOnly(patchStage) { // it orders the outputs, whatever it says
			b.BarrierFor(l.spaces(2) | sem.WorkgroupSpace)
		} else {
			b.BarrierFor(l.spaces(2))
		}
	case opEmitVertex, opEmitStreamVertex:
		b.Opaque(sem.Opaque{Name: l.op.name, Event: true}, append(l.values(), l.outputs()...), nil)
	case opExtInst, opExtInstWithForwardRefsKHR:
		return l.extended(), true
	default:
		return nil, false
	}
	return nil, true
}

// outputs loads the output variables, in the order of their names. One that the
// code does not use is left out, since a pass may remove it.
func (l lowering) outputs() (v sem.Value) {
	used := map[string]ir.Global{}
	for _, f := range l.m.Funcs {
		for in := range instructions(f) {
			for _, o := range in.Args {
				if class, _ := variableClass(l.m, o); class == storageOutput {
					_, t := pointerOf(l.m, l.m.Globals[o.N].Type)
					used[l.place(ir.Global(o.N), t)] = ir.Global(o.N)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(used)) {
		_, t := pointerOf(l.m, l.m.Globals[used[name]].Type)
		v = append(v, l.load(l.b, l.b.Operand(used[name].Operand())[0], t, matrixLayout{})...)
	}
	return v
}

// extended lowers an instruction of an extended set.
func (l lowering) extended() sem.Value {
	set, number := l.d.sets[l.m.Globals[globalAt(l.args, 0)].Num], l.args[1].N
	l.args = l.args[2:]
	inst := set.numbered(number)
	switch {
	case set.isNonSemantic() && (inst == nil || inst.name != "DebugPrintf"):
		return nil
	case inst == nil:
		return l.opaque(fmt.Sprint(set.name, " ", number))
	case set.name == "GLSL.std.450":
		if v := l.glsl(inst.name); v != nil {
			return v
		}
	case set.name == "OpenCL.std":
		if v, ok := l.openCL(inst.name); ok {
			return v
		}
	}
	return l.opaque(inst.name)
}
