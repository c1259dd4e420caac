package spirv

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// deepestType is how deep types may nest in a program that is run.
const deepestType = 256

// A shape says how a type lies in registers and in memory. Without explicit
// offsets and strides, each scalar has its natural alignment.
type shape struct {
	code    opcode
	scalars sem.Type // nil until asked for
	count   int64    // of scalars, or more than any value has
	size    int64
	align   int64
	length  int64 // of an array, vector or matrix; -1 if only known at run time
	stride  int64
	parts   []ir.Global // the element, or the members
	offsets []int64     // of members
	handle  bool        // it stands for an image, a sampler or the like, or an array of them
}

// A matrixLayout is what a member's decorations say of the matrices in it.
type matrixLayout struct {
	stride   int64
	rowMajor bool
}

type pointerKey struct {
	f *ir.Func
	o ir.Operand
}

func (s *semantics) shape(t ir.Global) *shape { return s.nestedShape(t, 0) }

func (s *semantics) nestedShape(t ir.Global, depth int) *shape {
	if known := s.shapes[t]; known != nil {
		return known
	}
	def := defOf(s.m, t)
	if t != ir.NoGlobal && def == nil || depth > deepestType {
		sem.Refuse("the type %s is not defined, or nests more than %d deep", s.m.Globals[t], deepestType)
	}
	sh := &shape{code: opcodeOf(def), align: 1}
	switch sh.code {
	case opNop, opTypeVoid:
	case opTypeVector, opTypeMatrix, opTypeArray, opTypeRuntimeArray:
		s.sequence(sh, t, s.nestedShape(globalAt(def.Args, 0), depth+1))
	case opTypeStruct:
		for i := range def.Args {
			member := s.nestedShape(globalAt(def.Args, i), depth+1)
			offset := roundUp(sh.size, member.align)
			if explicit, ok := s.decoration(t, i, decorationOffset); ok {
				offset = int64(explicit)
			}
			sh.parts, sh.offsets = append(sh.parts, globalAt(def.Args, i)), append(sh.offsets, offset)
			sh.size, sh.align, sh.count = max(sh.size, offset+member.size), max(sh.align, member.align), sh.count+member.count
		}
		sh.size = roundUp(sh.size, sh.align)
	default:
		sh.scalars, sh.handle = s.scalar(t, def)
		sh.count, sh.align = int64(len(sh.scalars)), int64(sh.scalars[0].Bits+7)/8
		sh.size = sh.count * sh.align
	}
	sh.size, sh.count = min(sh.size, math.MaxInt32), min(sh.count, sem.MaxScalars+1)
	s.shapes[t] = sh
	return sh
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// scalar returns the registers of a type that has no parts.
func (s *semantics) scalar(t ir.Global, def *ir.Instr) (_ sem.Type, handle bool) {
	switch number := numberOf(s.m, t); opcodeOf(def) {
	case opTypeBool:
		return sem.Type{sem.Bool}, false
	case opTypePointer, opTypeUntypedPointerKHR:
		return sem.Type{sem.Ptr}, false
	case opTypeInt, opTypeFloat:
		scalar := sem.Scalar{Bits: int(max(def.Args[0].N, 1))}
		if number.fraction == 7 {
			scalar.Kind = sem.BFloat
		} else if number.fraction >= 10 {
			scalar.Kind = sem.Float
		}
		return sem.Type{scalar}, false
	case opTypeSampledImage:
		return sem.Type{sem.I64, sem.I64}, true
	}
	return sem.Type{sem.I64}, true
}

func (s *semantics) sequence(sh *shape, t ir.Global, element *shape) {
	def := defOf(s.m, t)
	sh.parts, sh.align, sh.stride, sh.handle = []ir.Global{globalAt(def.Args, 0)}, element.align, element.size, element.handle
	if stride, ok := s.decoration(t, whole, decorationArrayStride); ok {
		sh.stride = int64(stride)
	} else if _, explicit := s.decoration(sh.parts[0], 0, decorationOffset); explicit && element.code == opTypeStruct && s.isBlock(sh.parts[0]) {
		sh.stride = sem.ElementStride
	} else if isDescriptor(s.m, sh.parts[0]) {
		sh.stride = sem.ElementStride
	}
	switch sh.code {
	case opTypeRuntimeArray:
		sh.length, sh.count = -1, sem.MaxScalars+1
		return
	case opTypeArray:
		n, scalar, _ := s.constants.Evaluate(globalAt(def.Args, 1))
		if s.specialized != nil && sem.AsSigned(n, scalar.Bits) <= 0 {
			sem.Refuse("the length of an array is not positive")
		}
		sh.length = int64(min(n, math.MaxInt32))
	default:
		sh.length = int64(min(def.Args[1].N, math.MaxInt32))
	}
	if sh.size, sh.count = sh.length*sh.stride, sh.length*element.count; sh.code == opTypeVector && s.d.physical {
		sh.size = roundUp(sh.length, 2) * sh.stride
		sh.align = max(sh.size, 1)
	}
}

func (s *semantics) isBlock(t ir.Global) bool {
	_, isBlock := s.decoration(t, whole, decorationBlock)
	_, isBuffer := s.decoration(t, whole, decorationBufferBlock)
	return isBlock || isBuffer
}

func (s *semantics) Type(t ir.Global) sem.Type {
	sh := s.shape(t)
	if sh.count > sem.MaxScalars {
		sem.Refuse("a value may have at most %d scalars", sem.MaxScalars)
	}
	if sh.scalars == nil && sh.count > 0 {
		for _, part := range sh.parts {
			sh.scalars = append(sh.scalars, s.Type(part)...)
		}
		if sh.code != opTypeStruct {
			sh.scalars = slices.Repeat(sh.scalars, int(sh.length))
		}
	}
	return sh.scalars
}

// member returns the matrix layout of a struct's member.
func (s *semantics) member(t ir.Global, i int) matrixLayout {
	stride, _ := s.decoration(t, i, decorationMatrixStride)
	_, rowMajor := s.decoration(t, i, decorationRowMajor)
	return matrixLayout{int64(stride), rowMajor}
}

// stride returns how far apart the elements of an array, matrix or vector lie.
func (s *semantics) stride(sh *shape, matrices matrixLayout) int64 {
	switch {
	case matrices.stride == 0:
	case sh.code == opTypeMatrix && matrices.rowMajor:
		return s.shape(sh.parts[0]).stride
	case sh.code == opTypeMatrix || sh.code == opTypeVector && matrices.rowMajor:
		return matrices.stride
	}
	return sh.stride
}

// offsets returns where in memory each scalar of a type lies.
func (s *semantics) offsets(t ir.Global, matrices matrixLayout) (all []int64) {
	add := func(part []int64, base int64) {
		for _, offset := range part {
			all = append(all, base+offset)
		}
	}
	switch sh := s.shape(t); {
	case len(s.Type(t)) == 0:
	case sh.code == opTypeStruct:
		for i, part := range sh.parts {
			add(s.offsets(part, s.member(t, i)), sh.offsets[i])
		}
	case sh.parts != nil:
		element := s.offsets(sh.parts[0], matrices)
		for i := range sh.length {
			add(element, i*s.stride(sh, matrices))
		}
	default:
		all = []int64{0, sh.align}[:sh.count]
	}
	return all
}

func (s *semantics) load(b *sem.Builder, address sem.Reg, t ir.Global, matrices matrixLayout) sem.Value {
	offsets, scalars := s.offsets(t, matrices), s.Type(t)
	return sem.Each(len(offsets), func(i int) sem.Reg { return b.Load(address, offsets[i], scalars[i]) })
}

func (s *semantics) store(b *sem.Builder, address sem.Reg, t ir.Global, matrices matrixLayout, v sem.Value) {
	for i, offset := range s.offsets(t, matrices) {
		b.Store(address, offset, v[i])
	}
}

func (l lowering) layoutAt(i int) matrixLayout { return l.matrices[pointerKey{l.b.Func(), l.args[i]}] }

func (l lowering) pointee(i int) ir.Global {
	_, t := pointerOf(l.m, l.typeAt(i))
	return t
}

// loadFrom reads a t through an operand. The handle of a resource is the
// address of its descriptor.
func (l lowering) loadFrom(i int, t ir.Global) sem.Value {
	if class, _ := pointerOf(l.m, l.typeAt(i)); class == storageUniformConstant && l.shape(t).handle {
		offsets := l.offsets(t, matrixLayout{})
		return sem.Map(offsets, func(offset int64) sem.Reg {
			if isDescriptor(l.m, t) || l.shape(t).stride == sem.ElementStride { // an image and its sampler share one
				offset -= offset % sem.ElementStride
			}
			return l.b.Retype(l.b.Offset(l.at(i), l.b.Const(sem.I64, uint64(offset))), sem.I64)
		})
	}
	v := l.load(l.b, l.accessThrough(i), t, l.layoutAt(i))
	if g, isGlobal := l.args[i].Global(); isGlobal && l.builtIn(g) == helperBuiltIn {
		v[0] = l.b.Op(sem.Or, v[0], l.b.IsDemoted())
	}
	return v
}

// memory lowers the instructions on variables and pointers, and reports
// whether it knows this one.
func (l lowering) memory(result []ir.Value) (sem.Value, bool) {
	b := l.b
	switch code := l.op.code; code {
	case opVariable, opUntypedVariableKHR:
		_, t := pointerOf(l.m, l.t)
		initializer := l.args[1:]
		if code == opUntypedVariableKHR {
			t, initializer = globalAt(l.args, 1), l.args[2:]
		}
		address := b.Allocate(b.Const(sem.I64, uint64(l.shape(t).size)))
		if len(initializer) > 0 {
			l.store(b, address, t, matrixLayout{}, b.Operand(initializer[0]))
		}
		return sem.Value{address}, true
	case opLoad:
		return l.loadFrom(0, l.t), true
	case opStore:
		l.store(b, l.accessThrough(0), l.typeAt(1), l.layoutAt(0), l.arg(1))
	case opCopyMemory:
		t := max(l.pointee(0), l.pointee(1))
		l.store(b, l.at(0), t, l.layoutAt(0), l.loadFrom(1, t))
	case opCopyMemorySized:
		b.Copy(l.at(0), l.at(1), l.at(2))
	case opAccessChain, opInBoundsAccessChain, opPtrAccessChain, opInBoundsPtrAccessChain:
		return l.chain(l.pointee(0), 0, result), true
	case opUntypedAccessChainKHR, opUntypedInBoundsAccessChainKHR, opUntypedPtrAccessChainKHR, opUntypedInBoundsPtrAccessChainKHR:
		return l.chain(globalAt(l.args, 0), 1, result), true
	case opArrayLength:
		block, member := l.shape(l.pointee(0)), l.args[1].N
		bytes := b.Length(b.Offset(l.at(0), b.Const(sem.I64, uint64(block.offsets[member]))))
		return sem.Value{b.Convert(b.Op(sem.UDiv, bytes, b.Const(sem.I32, uint64(l.shape(block.parts[member]).stride))), l.scalarType(), false)}, true
	case opPtrEqual:
		return sem.Value{b.Compare(sem.Equal, l.at(0), l.at(1))}, true
	case opPtrNotEqual:
		return sem.Value{b.Compare(sem.Unequal, l.at(0), l.at(1))}, true
	case opPtrDiff:
		bytes := b.Retype(b.Op(sem.Sub, l.at(0), l.at(1)), sem.I64)
		return sem.Value{b.Convert(b.Op(sem.SDiv, bytes, b.Const(sem.I64, uint64(l.step(0, l.pointee(0))))), l.scalarType(), true)}, true
	default:
		return nil, false
	}
	return nil, true
}

// step returns how far apart the t lie that an operand points among.
func (l lowering) step(i int, t ir.Global) int64 {
	if stride, ok := l.decoration(l.typeAt(i), whole, decorationArrayStride); ok {
		return int64(stride)
	}
	return l.shape(t).size
}

// chain follows the indices after the operand base, which points to a t. In a
// shader, an index out of bounds gives an address that must not be used.
func (l lowering) chain(t ir.Global, base int, result []ir.Value) sem.Value {
	b, address, matrices, next := l.b, l.at(base), l.layoutAt(base), base+1
	if containsAny(l.op.name, "PtrAccess") {
		address, next = b.Index(address, l.at(next), l.step(base, t)), next+1
	}
	indexed := l.indexed[pointerKey{b.Func(), l.args[base]}]
	for i := next; i < len(l.args); i++ {
		sh, index := l.shape(t), l.at(i)
		if sh.code == opTypeStruct {
			member, _ := b.Known(index)
			address, t, matrices = b.Offset(address, b.Const(sem.I64, uint64(sh.offsets[member]))), sh.parts[member], l.member(t, int(member))
			continue
		}
		if sh.parts == nil { // a part of a cooperative matrix
			address = b.Opaque(sem.Opaque{Name: l.op.name}, sem.Value{address, index}, sem.Type{sem.Ptr})[0]
			continue
		}
		address, t = b.Index(address, index, l.stride(sh, matrices)), sh.parts[0]
		if _, known := b.Known(index); !known && sh.stride == sem.ElementStride && !sh.handle {
			indexed = true
		}
		if !l.d.physical {
			length := b.Const(sem.I64, min(uint64(sh.length), math.MaxInt32))
			address = b.PoisonIf(b.Compare(sem.Equal|sem.Greater, b.Convert(index, sem.I64, false), length), address)
		}
	}
	if indexed && len(result) > 0 {
		l.indexed[pointerKey{b.Func(), result[0].Operand()}] = true
	}
	if matrices.stride > 0 && len(result) > 0 {
		l.matrices[pointerKey{b.Func(), result[0].Operand()}] = matrices
	}
	return sem.Value{address}
}

// spaces returns the memory that an operand of memory semantics orders.
func (l lowering) spaces(i int) (s sem.Spaces) {
	bits, known := l.b.Known(l.at(i))
	if !known {
		return sem.AllSpaces
	}
	if bits&orderWorkgroup != 0 {
		s |= sem.WorkgroupSpace
	}
	if bits&orderDevice != 0 {
		s |= sem.DeviceSpace
	}
	if bits&orderImage != 0 {
		s |= sem.ImageSpace
	}
	return s
}

// scope returns the lanes that an operand of scope takes in.
func (l lowering) scope(i int) sem.AtomicScope {
	switch scope, _ := l.b.Known(l.at(i)); scope {
	case scopeWorkgroup:
		return sem.WorkgroupScope
	case scopeSubgroup, scopeInvocation:
		return sem.SubgroupScope
	}
	return sem.DeviceScope
}

// atomic lowers an atomic instruction, with the fences that its semantics imply.
func (l lowering) atomic() (old sem.Value) {
	b, address := l.b, l.accessThrough(0)
	order, _ := b.Known(l.at(2))
	if order&orderRelease != 0 {
		b.Fence(l.spaces(2))
	}
	b.AtomicallyIn(l.scope(1), func() { old = l.update(address) })
	if order&orderAcquire != 0 {
		b.Fence(l.spaces(2))
	}
	return sem.Map(old, func(r reg) reg { return b.UndefIf(b.IsDemoted(), r) })
}

// update lowers the access of an atomic instruction. Lanes run one at a time, so it is a load and a store.
func (l lowering) update(address reg) sem.Value {
	b := l.b
	switch l.op.code {
	case opAtomicStore:
		l.store(b, address, l.typeAt(3), matrixLayout{}, l.arg(3))
		return nil
	case opAtomicFlagClear, opAtomicFlagTestAndSet:
		return l.opaque(l.op.name)
	}
	old := l.load(b, address, l.t, matrixLayout{})
	if l.op.code == opAtomicLoad {
		return old
	}
	l.store(b, address, l.t, matrixLayout{}, sem.Each(len(old), func(i int) sem.Reg {
		switch x := old[i]; l.op.code {
		case opAtomicExchange:
			return l.arg(3)[i]
		case opAtomicCompareExchange, opAtomicCompareExchangeWeak:
			return b.Select(b.Test(sem.Equal, x, l.at(5)), l.at(4), x)
		case opAtomicIIncrement:
			return b.Op(sem.Add, x, b.Like(x, 1))
		case opAtomicIDecrement:
			return b.Op(sem.Sub, x, b.Like(x, 1))
		default:
			return combine(b, l.op.name, x, l.arg(3)[i])
		}
	}))
	return old
}
