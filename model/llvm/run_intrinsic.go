package llvm

import (
	"math"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// typeSuffix matches the part of an intrinsic's name that spells its types.
var typeSuffix = lazy.Regexp(`\.((nx)?v\d+|[ifpa]\d|bf16|s_|sl_|tspirv\.|tdx\.).*$`)

// intrinsic lowers an intrinsic that we know exactly, given its name after llvm.
func (l lowering) intrinsic(name string) (sem.Value, bool) {
	name = typeSuffix().ReplaceAllString(strings.Replace(name, "reduce.v2.", "reduce.", 1), "")
	if isExtended(l.t) {
		return l.extendedIntrinsic(name)
	}
	if l.t.isWideFloat() || slices.ContainsFunc(l.types, (*typ).isWideFloat) {
		return nil, false
	}
	if f := l.integerIntrinsic(name); f != nil {
		return l.each(f), true
	}
	for _, family := range []func(string) (sem.Value, bool){
		l.floatIntrinsic, l.numberIntrinsic, l.vectorIntrinsic, l.mixedIntrinsic, l.hint,
		l.x86Intrinsic, l.amdgpuIntrinsic, l.shaderIntrinsic, l.waveIntrinsic,
	} {
		if v, ok := family(name); ok {
			return v, true
		}
	}
	return nil, false
}

func absolute(b *sem.Builder, x, leastIsPoison sem.Reg) sem.Reg {
	r := b.Pick(sem.Signed|sem.Greater, x, b.Negate(x))
	return b.PoisonIf(b.Op(sem.And, leastIsPoison, isNegative(b, r)), r)
}

// doubled computes an operation that a name such as sadd gives in twice the
// width, where it cannot overflow.
func doubled(b *sem.Builder, name string, x []sem.Reg) (r sem.Reg, isSigned bool) {
	wide, isSigned := sem.Scalar{Bits: 2*b.Scalar(x[0]).Bits + 1}, name[0] == 's'
	return b.Op(binaryOps[name[1:4]], b.Convert(x[0], wide, isSigned), b.Convert(x[1], wide, isSigned)), isSigned
}

func (l lowering) integerIntrinsic(name string) func(x []sem.Reg) sem.Reg {
	b := l.b
	switch name {
	case "smin", "smax", "umin", "umax":
		return func(x []sem.Reg) sem.Reg { // poison in either operand spoils it
			return b.Select(b.Compare(sem.Equal, x[0], x[1]), x[0], b.Combine(combiners[name], x[0], x[1]))
		}
	case "abs":
		return func(x []sem.Reg) sem.Reg { return absolute(b, x[0], x[1]) }
	case "ctpop":
		return func(x []sem.Reg) sem.Reg { return b.Op(sem.OnesCount, x[0], x[0]) }
	case "bitreverse":
		return func(x []sem.Reg) sem.Reg { return b.Op(sem.Reverse, x[0], x[0]) }
	case "ctlz", "cttz":
		op := map[string]sem.Op{"ctlz": sem.LeadingZeros, "cttz": sem.TrailingZeros}[name]
		return func(x []sem.Reg) sem.Reg {
			return b.PoisonIf(b.Op(sem.And, x[1], b.Compare(sem.Equal, x[0], b.Like(x[0], 0))), b.Op(op, x[0], x[0]))
		}
	case "bswap":
		return func(x []sem.Reg) sem.Reg {
			bytes := b.Bitcast(x, slices.Repeat(sem.Type{{Bits: 8}}, b.Scalar(x[0]).Bits/8))
			slices.Reverse(bytes)
			return b.Bitcast(bytes, b.TypeOf(x))[0]
		}
	case "fshl", "fshr":
		return func(x []sem.Reg) sem.Reg {
			width := b.Like(x[0], float64(b.Scalar(x[0]).Bits))
			left := b.Op(sem.URem, x[2], width)
			if name == "fshr" {
				left = b.Op(sem.Sub, width, left)
			}
			return b.Op(sem.Or, b.Op(sem.Shl, x[0], left), b.Op(sem.LShr, x[1], b.Op(sem.Sub, width, left)))
		}
	case "scmp", "ucmp":
		how := map[string]sem.Relation{"scmp": sem.Signed}[name]
		return func(x []sem.Reg) sem.Reg {
			is := func(rel sem.Relation) sem.Reg {
				return b.Convert(b.Test(how|rel, x[0], x[1]), l.result()[0], false)
			}
			return b.Op(sem.Sub, is(sem.Greater), is(sem.Less))
		}
	case "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat":
		return func(x []sem.Reg) sem.Reg {
			r, isSigned := doubled(b, name, x)
			return b.Saturate(r, b.Scalar(x[0]), isSigned)
		}
	}
	return nil
}

func (l lowering) math(name string) sem.Value {
	return l.each(func(x []sem.Reg) sem.Reg {
		last := len(x) - 1
		x[last] = l.b.Convert(x[last], l.b.Scalar(x[0]), true) // of powi and ldexp
		return l.assuming(l.looseZero(l.b.Math(name, sem.Map(x, l.looseZero)...)), x)
	})
}

var mathAliases = map[string]string{
	"minnum": "fmin", "maxnum": "fmax", "minimumnum": "fmin", "maximumnum": "fmax", "powi": "pow", "spv.rsqrt": "rsqrt",
}

func (l lowering) floatIntrinsic(name string) (sem.Value, bool) {
	b := l.b
	if alias, ok := mathAliases[name]; ok {
		name = alias
	}
	switch {
	case sem.IsMath(name, l.count()):
		return l.math(name), true
	case name == "fmuladd":
		b.Floats &^= sem.StrictRounding | sem.StrictZeros // it may be fused or not
		return l.each(func(x []sem.Reg) sem.Reg {
			return l.assuming(b.Op(sem.FAdd, b.Op(sem.FMul, x[0], x[1]), x[2]), x)
		}), true
	case name == "is.fpclass" && b.Scalar(l.at(0)).IsFloat():
		return l.each(func(x []sem.Reg) sem.Reg { return inClass(b, x[0], x[1]) }), true
	}
	return nil, false
}

// mixedIntrinsic lowers those that touch memory, mix elements or give two results.
func (l lowering) mixedIntrinsic(name string) (sem.Value, bool) {
	b := l.b
	switch {
	case strings.HasSuffix(name, ".with.overflow"):
		var results, overflows sem.Value
		for i, x := range l.arg(0) {
			wide, isSigned := doubled(b, name, []sem.Reg{x, l.arg(1)[i]})
			r := b.Convert(wide, b.Scalar(x), false)
			results, overflows = append(results, r), append(overflows, b.Compare(sem.Unequal, b.Convert(r, b.Scalar(wide), isSigned), wide))
		}
		return append(results, overflows...), true
	case name == "memcpy" || name == "memcpy.inline":
		l.noteBulk()
		b.CopyDisjoint(l.at(0), l.at(1), l.at(2))
	case name == "memmove":
		l.noteBulk()
		b.Copy(l.at(0), l.at(1), l.at(2))
	case name == "memset" || name == "memset.inline":
		l.noteBulk()
		b.Set(l.at(0), l.at(1), l.at(2))
	case name == "lifetime.start" || name == "lifetime.end":
		size := b.Const(sem.I64, math.MaxUint64)
		if l.count() > 1 {
			size = l.at(0)
		}
		b.Lifetime(l.at(l.count()-1), size, name == "lifetime.start")
	case name == "invariant.start":
		b.Invariant(l.at(1))
		return sem.Map(l.result(), b.Zero), true
	case name == "experimental.noalias.scope.decl":
		for _, scope := range l.scopes(l.metadataAt(0)) {
			b.BeginScope(scope)
		}
	case name == "eh.typeid.for":
		return b.Host(host.TypeID, "", l.all(), l.result()), true
	case name == "is.constant":
		return sem.Value{b.Approximate(b.Zero(sem.Bool), unmodelled("@llvm.is.constant"))}, true
	case name == "objectsize": // that it is not known is always an answer, but a pass may find a better one
		unknown := b.Convert(b.Not(l.at(1)), l.result()[0], true)
		return sem.Value{b.Approximate(unknown, unmodelled("@llvm.objectsize"))}, true
	case name == "ptrmask":
		return l.each(func(x []sem.Reg) sem.Reg {
			address := b.ConvertAddress(x[0], sem.I64)
			cleared := b.Op(sem.And, address, b.Convert(b.Not(x[1]), sem.I64, false))
			return b.Offset(x[0], b.Negate(cleared))
		}), true
	case name == "experimental.memset.pattern":
		l.noteBulk()
		b.If(b.Compare(sem.Unequal, l.at(2), b.Like(l.at(2), 0)), func() {
			l.store(sem.Access{}, l.at(0), l.typeAt(1), l.arg(1))
			b.Host(host.Repeat, "", sem.Value{l.at(0), b.Const(sem.I64, uint64(l.shape(l.typeAt(1)).size)), l.at(2)}, nil)
		})
	case name == "stacksave":
		return b.Host(host.StackSave, "", nil, l.result()), true
	case name == "stackrestore":
		b.Host(host.StackRestore, "", l.all(), nil)
	case name == "va_start":
		l.vaStart(l.at(0))
	case name == "va_copy":
		b.Copy(l.at(0), l.at(1), b.Const(sem.I64, uint64(l.vaList().size)))
	case name == "assume":
		b.FailIf(b.Not(l.at(0)), sem.FalseAssumption)
	case name == "trap" || name == "ubsantrap":
		b.Halt("@llvm."+name, nil, false)
	case name == "load.relative":
		id := b.Convert(b.Load(b.Offset(l.at(0), l.at(1)), 0, sem.I32), sem.I64, false) // see relativeTarget
		return sem.Value{b.Retype(b.Op(sem.Shl, id, b.Const(sem.I64, 32)), sem.Ptr)}, true
	case strings.HasPrefix(name, "coro.") || strings.HasPrefix(name, "masked."):
		sem.Refuse("it is not modelled")
	default:
		return nil, false
	}
	return nil, true
}

// noteBulk notes a copy or a fill if its last argument says that it is volatile.
func (l lowering) noteBulk() {
	if l.b.Scalar(l.at(2)).Bits > 64 {
		sem.Refuse("its length has more than 64 bits")
	}
	if isVolatile, _ := l.b.Known(l.at(l.count() - 1)); isVolatile != 0 {
		size, known := l.b.Known(l.at(2))
		l.b.Volatile(sem.VolatileBulk, l.at(0), l.at(0), int64(count(known && size > 0)))
	}
}

// metadataAt returns the node that an argument names, or nothing if its number cannot be looked up.
func (l lowering) metadataAt(i int) string {
	if l.body.alone {
		return ""
	}
	return defOf(l.m, l.args[1+i]).text
}

var (
	identities = wordSet(`expect expect.with.probability launder.invariant.group strip.invariant.group ssa.copy
		threadlocal.address annotation ptr.annotation arithmetic.fence spv.track.constant spv.ptrcast`)
	remarks = wordSet(`va_end invariant.end donothing sideeffect prefetch var.annotation fake.use
		pseudoprobe spv.unreachable spv.init.global
		spv.unref.global spv.assign.type spv.assign.ptr.type spv.assign.name spv.assign.decoration spv.value.md spv.switch
		spv.lifetime.start spv.lifetime.end experimental.convergence.entry experimental.convergence.loop experimental.convergence.anchor`)
)

// hint lowers the intrinsics that only inform the compiler.
func (l lowering) hint(name string) (sem.Value, bool) {
	if identities[name] {
		return l.arg(0), true
	}
	return sem.Map(l.result(), l.b.Zero), remarks[name]
}

// shaderIntrinsic lowers what the SPIR-V and DirectX back ends use for
// built-ins, buffers and ordinary instructions.
func (l lowering) shaderIntrinsic(name string) (sem.Value, bool) {
	b := l.b
	name, ok := strings.CutPrefix(strings.Replace(name, "dx.", "spv.", 1), "spv.")
	if !ok {
		return nil, false
	}
	var r sem.Reg
	switch name {
	case "flattened.thread.id.in.group":
		r = b.Lane()
	case "thread.id.in.group", "thread.id", "group.id":
		n, _ := b.Known(l.at(0))
		axis := int(n)
		local, global := b.Position(l.size, axis)
		r = map[string]sem.Reg{"thread.id.in.group": local, "thread.id": global, "group.id": b.Workgroup(axis)}[name]
	case "resource.handlefrombinding":
		set, _ := b.Known(l.at(0))
		binding, _ := b.Known(l.at(1))
		r, _ = b.Address(sem.Buffer(set, binding))
		r = b.Index(r, l.at(3), sem.ElementStride)
	case "resource.getpointer":
		element := l.typeAt(0).elems[0]
		if element.is(arrayType) {
			element = element.elems[0]
		}
		r = b.Index(l.at(0), b.Convert(l.at(1), sem.I64, false), l.shape(element).size)
	case "group.memory.barrier.with.group.sync":
		b.Barrier()
		return nil, true
	case "bitcast":
		return b.Bitcast(l.arg(0), l.result()), true
	case "const.composite", "undef":
		return sem.Map(l.result(), b.Undef), len(l.result()) == 1
	case "gep", "load", "store", "alloca", "insertv", "extractv", "insertelt", "extractelt", "cmpxchg":
		sem.Refuse("the back end's own form of an instruction is not modelled")
	default:
		return nil, false
	}
	return sem.Value{b.Convert(r, l.result()[0], false)}, true
}

// waveIntrinsic lowers the operations on a subgroup.
func (l lowering) waveIntrinsic(name string) (sem.Value, bool) {
	b := l.b
	_, op, isWave := strings.Cut(name, ".wave.")
	if alias, ok := map[string]string{"amdgcn.ballot": "ballot", "amdgcn.readfirstlane": "first", "amdgcn.readlane": "readlane"}[name]; ok {
		op, isWave = alias, true
	}
	if !isWave {
		return nil, false
	}
	meet := func() *sem.Group { return b.Converge("@llvm."+name, slices.Concat(l.values[:min(1, l.count())]...)) }
	if how, ok := combiners[strings.TrimPrefix(op, "reduce.")]; ok {
		return meet().Reduce(how), true
	} else if how, ok := combiners[strings.TrimPrefix(op, "prefix.")]; ok {
		return meet().ReduceAmong(how, b.Below()), true
	}
	var r sem.Reg
	switch op {
	case "first":
		g := meet()
		return g.From(g.First()), true
	case "readlane":
		return meet().Shuffle(l.at(1)), true
	case "ballot":
		r = meet().Ballot()
	case "active.countbits":
		r = meet().Ballot()
		r = b.Op(sem.OnesCount, r, r)
	case "is.first.lane":
		r = b.Compare(sem.Equal, meet().First(), b.SubgroupLane())
	case "getlaneindex":
		r = b.SubgroupLane()
	case "get.lane.count":
		r = b.Const(sem.I32, sem.SubgroupSize)
	default:
		return nil, false
	}
	v := sem.Map(l.result(), b.Zero)
	v[0] = b.Convert(r, l.result()[0], false)
	return v, true
}
