package llvm

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// A shape says how a type lies in registers and in memory.
type shape struct {
	scalars     sem.Type // nil until asked for
	count       int64    // of scalars, or more than any value has
	size, align int64
	offsets     []int64 // of fields
	pointers    bool    // it holds one
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

func (s *semantics) shape(t *typ) *shape {
	sh, seen := s.shapes[t]
	if sh != nil {
		return sh
	}
	if t == nil || seen || t.kind == unseenType || t.kind == opaqueType || t.scalable {
		sem.Refuse("the size of a type is not known")
	}
	s.shapes[t], sh = nil, &shape{align: 1}
	switch t.kind {
	case voidType, metadataType, funcType:
	case structType:
		for _, field := range t.elems {
			part := s.shape(field)
			if !t.packed {
				sh.size, sh.align = roundUp(sh.size, part.align), max(sh.align, part.align)
			}
			sh.offsets = append(sh.offsets, sh.size)
			sh.size, sh.count, sh.pointers = sh.size+part.size, sh.count+part.count, sh.pointers || part.pointers
		}
	case arrayType, vectorType:
		part, n := s.shape(t.elems[0]), int64(min(t.n, math.MaxInt32))
		sh.size, sh.align, sh.count, sh.pointers = n*part.size, part.align, n*part.count, part.pointers
		if width := n * int64(s.stored(t.elems[0]).Bits); t.kind == vectorType {
			sh.size, sh.align = (width+7)/8, s.target.alignment("v", width)
		}
	default:
		width, letter := int64(s.stored(t).Bits), "i"
		if t.kind != intType {
			letter = "f"
		}
		sh.scalars, sh.count, sh.pointers = sem.Type{scalarOf(t)}, 1, t.kind == pointerType
		sh.size, sh.align = (width+7)/8, s.target.alignment(letter, width)
	}
	sh.size, sh.count = min(roundUp(sh.size, sh.align), math.MaxInt32), min(sh.count, sem.MaxScalars+1)
	s.shapes[t] = sh
	return sh
}

// scalarOf returns the register for a type without parts. Floats of more than
// 64 bits are only moved, so they are held as integers.
func scalarOf(t *typ) sem.Scalar {
	switch {
	case t.kind == pointerType:
		return sem.Ptr
	case t.text == "bfloat":
		return sem.Scalar{Kind: sem.BFloat, Bits: 16}
	case t.kind == floatType && t.n <= 64:
		return sem.Scalar{Kind: sem.Float, Bits: int(t.n)}
	case t.kind == intType || t.kind == floatType:
		return sem.Scalar{Bits: int(t.n)}
	}
	return sem.I64
}

// stored returns how a type without parts is held in memory.
func (s *semantics) stored(t *typ) sem.Scalar {
	if t.kind == pointerType && s.target.pointerBits(t.n) < 64 {
		return sem.I32
	}
	return scalarOf(t)
}

func (s *semantics) Type(g ir.Global) sem.Type { return s.scalars(typeOf(s.m, g)) }

func (s *semantics) scalars(t *typ) sem.Type {
	sh := s.shape(t)
	if sh.count > sem.MaxScalars {
		sem.Refuse("a value may have at most %d scalars", sem.MaxScalars)
	}
	if sh.scalars == nil && sh.count > 0 {
		for _, part := range t.elems {
			sh.scalars = append(sh.scalars, s.scalars(part)...)
		}
		if t.kind != structType {
			sh.scalars = slices.Repeat(sh.scalars, int(t.n))
		}
	}
	return sh.scalars
}

// offset returns where a field or an element lies.
func (s *semantics) offset(t *typ, i uint64) int64 {
	if t.kind == structType {
		return s.shape(t).offsets[i]
	}
	return int64(i) * s.shape(t.elems[0]).size
}

// A slot is where memory holds one scalar of a value, and as what.
type slot struct {
	sem.Scalar
	offset int64
}

func (s *semantics) slots(t *typ) (all []slot) {
	switch {
	case len(s.scalars(t)) == 0:
		return nil
	case t.kind != structType && t.kind != arrayType && t.kind != vectorType:
		return []slot{{Scalar: s.stored(t)}}
	}
	n := t.n
	if t.kind == structType {
		n = uint64(len(t.elems))
	}
	for i := range n {
		for _, part := range s.slots(t.elem(i)) {
			all = append(all, slot{part.Scalar, part.offset + s.offset(t, i)})
		}
	}
	return all
}

// packed returns the integer as which memory holds a vector whose elements do
// not fill their bytes, such as <8 x i1>.
func (s *semantics) packed(t *typ) (sem.Type, bool) {
	if t.is(vectorType) && t.elems[0].kind == intType && int64(t.elems[0].n) != 8*s.shape(t.elems[0]).size {
		return sem.Type{{Bits: int(t.n * t.elems[0].n)}}, true
	}
	return nil, false
}

func (l lowering) load(address sem.Reg, t *typ) sem.Value {
	b, scalars, slots := l.b, l.scalars(t), l.slots(t)
	if whole, ok := l.packed(t); ok {
		return b.Bitcast(sem.Value{b.Load(address, 0, whole[0])}, scalars)
	}
	return sem.Each(len(slots), func(i int) sem.Reg {
		return b.ConvertAddress(b.Load(address, slots[i].offset, slots[i].Scalar), scalars[i])
	})
}

func (l lowering) store(address sem.Reg, t *typ, v sem.Value) {
	b := l.b
	if whole, ok := l.packed(t); ok {
		b.Store(address, 0, b.Bitcast(v, whole)[0])
		return
	}
	for i, slot := range l.slots(t) {
		x := v[i]
		if b.Scalar(x).Bits > slot.Bits {
			x = b.Narrow(x)
		}
		b.Store(address, slot.offset, x)
	}
}

func (l lowering) memory() sem.Value {
	b, f := l.b, l.f
	switch f.name {
	case "alloca":
		size := b.Const(sem.I64, uint64(l.shape(f.typ).size))
		if len(l.args) > 0 {
			size = b.Op(sem.Mul, size, b.Convert(l.at(0), sem.I64, false))
		}
		return sem.Value{b.Allocate(size)}
	case "load":
		v := l.load(l.at(0), f.typ)
		if bounds := l.bounds(f); bounds != nil {
			return sem.Map(v, func(x sem.Reg) sem.Reg { return limited(b, x, bounds) })
		}
		if hasRange(f) {
			b.Rely(sem.Approximation{Kind: sem.NotShown, Subject: "the !range of a load"})
		}
		return v
	case "store":
		l.store(l.at(0), f.typ, l.arg(1))
	case "getelementptr":
		return l.elementPointer(f.typ)
	case "cmpxchg":
		old := l.load(l.at(0), l.typeAt(1))[0]
		same := b.Test(sem.Equal, old, l.at(1))
		l.store(l.at(0), l.typeAt(1), sem.Value{b.Select(same, l.at(2), old)})
		return sem.Value{old, same}
	case "atomicrmw":
		old := l.load(l.at(0), l.t)
		l.store(l.at(0), l.t, sem.Each(len(old), func(i int) sem.Reg { return update(b, f.pred, old[i], l.arg(1)[i]) }))
		return old
	case "va_arg":
		sem.Refuse("variable arguments are not modelled")
	}
	return nil
}

func (l lowering) elementPointer(source *typ) sem.Value {
	b := l.b
	return l.each(func(x []sem.Reg) sem.Reg {
		t, address := source, x[0]
		for i, index := range x[1:] {
			if i > 0 && t.kind == structType {
				field, _ := b.Known(index)
				address, t = b.Offset(address, b.Const(sem.I64, uint64(l.offset(t, field)))), t.elems[field]
				continue
			}
			if i > 0 {
				t = t.elems[0]
			}
			if n, known := b.Known(index); !known || n != 0 {
				address = b.Index(address, index, l.shape(t).size)
			}
		}
		return address
	})
}

// combiners names the ways to combine two scalars, as atomicrmw and reductions do.
var combiners = byWord(map[sem.Combiner]string{
	sem.Sum: "add fadd sum usum", sem.Difference: "sub fsub", sem.Product: "mul fmul product uproduct",
	sem.Conjunction: "and all", sem.Disjunction: "or any", sem.Parity: "xor",
	sem.Min: "umin fmin", sem.Max: "umax fmax", sem.SignedMin: "smin min", sem.SignedMax: "smax max",
})

// update returns what an atomicrmw stores.
func update(b *sem.Builder, name string, old, x sem.Reg) sem.Reg {
	if how, ok := combiners[name]; ok {
		return b.Combine(how, old, x)
	}
	switch name {
	case "xchg":
		return x
	case "nand":
		return b.Not(b.Op(sem.And, old, x))
	}
	return b.Opaque(sem.Opaque{Name: "atomicrmw " + name}, sem.Value{old, x}, sem.Type{b.Scalar(x)})[0]
}
