package llvm

import (
	"cmp"
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

func (l lowering) load(a sem.Access, address sem.Reg, t *typ) sem.Value {
	b := l.b
	scalars, slots := l.scalars(t), l.slots(t)
	if whole, ok := l.packed(t); ok {
		return l.bitcast(b, sem.Value{l.loadScalar(a, address, slot{Scalar: whole[0]}, whole[0])}, scalars)
	}
	return sem.Each(len(slots), func(i int) sem.Reg {
		return l.loadScalar(a, address, slots[i], scalars[i])
	})
}

func (l lowering) store(a sem.Access, address sem.Reg, t *typ, v sem.Value) {
	b := l.b
	if whole, ok := l.packed(t); ok {
		b.StoreAs(a, address, 0, l.inMemoryOrder(b, l.bitcast(b, v, whole)[0]))
		return
	}
	slots, filled := l.slots(t), int64(0)
	for _, slot := range slots {
		filled += int64(slot.Bytes())
	}
	if size := l.shape(t).size; filled < size && (t.kind == structType || t.kind == arrayType) {
		// Its padding becomes undefined.
		b.Set(address, b.Undef(sem.I8), b.Const(sem.I64, uint64(size)))
	}
	for i, slot := range slots {
		x := l.inMemoryOrder(b, v[i])
		if b.Scalar(x).Kind == sem.Pointer && slot.Bits < 64 {
			x = b.Narrow(x)
		}
		b.StoreAs(a, address, slot.offset, x)
	}
}

var alignText = lazy.Regexp(`, *align (\d+)`)

// writtenAlign returns the alignment that an instruction or a variable states, or 0.
func writtenAlign(f *form) int64 {
	at := strings.LastIndex(f.text, "align ")
	if at < 0 {
		return 0
	}
	match := alignText().FindStringSubmatch(f.text[max(at-2, 0):])
	if match == nil {
		return 0
	}
	return number(match[1])
}

// access returns what the instruction promises of its access to a t.
func (l lowering) access(t *typ) sem.Access {
	if l.isForDevice() && writtenAlign(l.f) == 0 {
		return sem.Access{Class: l.meta.class}
	}
	return sem.Access{Align: cmp.Or(writtenAlign(l.f), l.shape(t).align), Class: l.meta.class}
}

// noteVolatile makes the access a result, if it is volatile.
func (l lowering) noteVolatile(kind sem.VolatileKind, t *typ, v sem.Value) {
	if l.has(volatile) && len(v) > 0 {
		l.b.Volatile(kind, l.at(0), v[0], l.shape(t).size)
	}
}

var orderingWord = lazy.Regexp(`\b(acquire|release|acq_rel|seq_cst)\b`)

// orderedMemory is memory, with what an atomic access or a fence means to the other lanes of a device.
func (l lowering) orderedMemory() (v sem.Value) {
	if !l.isForDevice() || !l.has(atomic) && l.f.name != "atomicrmw" && l.f.name != "cmpxchg" && l.f.name != "fence" {
		return l.memory()
	}
	orders := orderingWord().MatchString(l.f.text)
	if orders {
		l.b.Fence(sem.AllSpaces)
	}
	if l.f.name == "fence" {
		return nil
	}
	l.b.Atomically(func() { v = l.memory() })
	if orders {
		l.b.Fence(sem.AllSpaces)
	}
	return v
}

func (l lowering) memory() sem.Value {
	b, f := l.b, l.f
	switch f.name {
	case "alloca":
		size := b.Const(sem.I64, uint64(l.shape(f.typ).size))
		if len(l.args) > 0 {
			size = b.Op(sem.Mul, size, b.Convert(l.at(0), sem.I64, false))
		}
		return sem.Value{b.AllocateAligned(size, cmp.Or(writtenAlign(f), l.preferredAlign(f.typ)), l.scoped)}
	case "load":
		v := l.load(l.access(f.typ), l.at(0), f.typ)
		l.noteVolatile(sem.VolatileLoad, f.typ, v)
		return v
	case "store":
		l.store(l.access(f.typ), l.at(0), f.typ, l.arg(1))
		l.noteVolatile(sem.VolatileStore, f.typ, l.arg(1))
	case "getelementptr":
		return l.each(l.elementPointer)
	case "cmpxchg":
		t := l.typeAt(1)
		old := l.load(l.access(t), l.at(0), t)[0]
		same := b.Test(sem.Equal, old, l.at(1))
		l.store(l.access(t), l.at(0), t, sem.Value{b.Select(same, l.at(2), old)})
		l.noteVolatile(sem.VolatileStore, t, l.arg(2))
		return sem.Value{old, same}
	case "atomicrmw":
		old := l.load(l.access(l.t), l.at(0), l.t)
		updated := sem.Each(len(old), func(i int) sem.Reg { return update(b, f.pred, old[i], l.arg(1)[i]) })
		l.store(l.access(l.t), l.at(0), l.t, updated)
		l.noteVolatile(sem.VolatileStore, l.t, updated)
		return old
	case "va_arg":
		return l.vaArg(l.at(0), f.typ)
	}
	return nil
}

// elementPointer lowers a getelementptr, for one address and its indices.
func (l lowering) elementPointer(x []sem.Reg) sem.Reg {
	b, t := l.b, l.f.typ
	var wrap sem.Wrap
	if l.has(inBounds | noUnsignedSignedWrap) {
		wrap |= sem.SignedWrap
	}
	if l.has(noUnsignedWrap) {
		wrap |= sem.UnsignedWrap
	}
	address := x[0]
	for i, index := range x[1:] {
		var bytes sem.Reg
		if i > 0 && t.kind == structType {
			field, _ := b.Known(index)
			bytes = b.Const(sem.I64, uint64(l.offset(t, field)))
			t = t.elems[field]
		} else {
			var stride int64
			if i > 0 {
				if t.kind == vectorType { // its elements have no padding
					stride = int64(l.stored(t.elems[0]).Bytes())
				}
				t = t.elems[0]
			}
			if n, known := b.Known(index); known && n == 0 && b.Scalar(index).Bits <= 64 {
				continue
			}
			bytes = l.scaled(index, cmp.Or(stride, l.shape(t).size), wrap)
		}
		address = b.CheckedOffset(address, bytes, wrap, l.has(inBounds) && !l.isForDevice())
	}
	return address
}

// scaled returns an index times a stride, computed in the width that the target has for indices.
func (l lowering) scaled(index sem.Reg, stride int64, wrap sem.Wrap) sem.Reg {
	b := l.b
	s := sem.Scalar{Bits: l.target.pointer(l.typeAt(0).scalar().n).indexBits}
	narrow := b.Convert(index, s, true)
	for _, way := range []sem.Wrap{sem.SignedWrap, sem.UnsignedWrap} {
		if wrap&way != 0 && b.Scalar(index).Bits > s.Bits {
			restored := b.Convert(narrow, b.Scalar(index), way == sem.SignedWrap)
			narrow = b.PoisonIf(b.Compare(sem.Unequal, restored, index), narrow)
		}
	}
	if stride == 1 {
		return narrow
	}
	return b.Checked(sem.Mul, wrap, narrow, b.Const(s, uint64(stride)))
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
