package interp

import (
	"fmt"
	"math"
	"slices"
)

// Address returns the address of a variable. Variables of one name are the
// same, and fresh reports that this is its first use.
func (b *Builder) Address(v Variable) (address Reg, fresh bool) {
	own, fresh := b.p.variable(v)
	address, cells := b.constant(Ptr)
	if cells[0] = (cell{bits: addressOf(own.id)}); !own.Observed && !own.isInput() && own.Func == nil {
		cells[0].mark = addressDoubt
	}
	if own.Func != nil {
		b.fn.callees = append(b.fn.callees, b.p.function(own.Func))
	}
	return address, fresh
}

// Initialize sets what a variable holds at an offset when a run starts.
func (b *Builder) Initialize(address Reg, offset int64, x Reg) {
	if !b.known[x] {
		Refuse("an initial value is not a constant")
	}
	v, s := b.p.byID[objectOf(b.fn.template[address].bits)], b.Scalar(x)
	for i := range s.limbs() {
		v.initial.write(offset+8*int64(i), s.limb(i), b.fn.template[int(x)+i])
	}
}

// ArgumentName returns the name of the input that is a function's argument.
func ArgumentName(position int) string { return fmt.Sprint("arg", position) }

// Argument reads an argument from the input, in Semantics.Start. A pointer
// points to an input of its own, which is observed.
func (b *Builder) Argument(position int, t Type) Value {
	name, offset := ArgumentName(position), int64(0)
	pointee := func(name string) Reg {
		address, _ := b.Address(Variable{Name: name, Fill: Given, Observed: true})
		return address
	}
	if len(t) == 1 && t[0].Kind == Pointer {
		return Value{pointee(name)}
	}
	b.routine.arguments[name] = t
	address := pointee(name)
	return Map(t, func(s Scalar) Reg {
		offset += 4 * int64(wordsOf(s))
		return b.Load(address, offset-4*int64(wordsOf(s)), s)
	})
}

// Offset adds a signed number of bytes to an address.
func (b *Builder) Offset(address, bytes Reg) Reg {
	if bits, ok := b.Known(bytes); ok && bits == 0 {
		return address
	}
	b.sameWidth(address, b.Zero(I64))
	return b.pure(b.operation(opOffset, address, b.Convert(bytes, I64, true)), Ptr)
}

// Index adds a signed multiple of a stride to an address.
func (b *Builder) Index(address, index Reg, stride int64) Reg {
	return b.Offset(address, b.Op(Mul, b.Convert(index, I64, true), b.Const(I64, uint64(stride))))
}

func (b *Builder) access(op Op, address Reg, offset int64, x Reg) {
	s := b.Scalar(x)
	if offset > math.MaxInt32-MaxBits {
		Refuse("an object may have at most 2 GiB")
	}
	for i := range s.limbs() {
		r := x + Reg(i)
		b.emit(instr{op: op, kind: s.Kind, width: uint16(s.limb(i).Bits), dst: r, a: address, b: r, aux: int32(offset) + 8*int32(i)})
	}
}

// Load reads a scalar at an offset from an address. Memory is little-endian.
func (b *Builder) Load(address Reg, offset int64, s Scalar) Reg {
	r := b.reg(s)
	b.access(opLoad, address, offset, r)
	return r
}

// Store writes a scalar at an offset from an address.
func (b *Builder) Store(address Reg, offset int64, x Reg) { b.access(opStore, address, offset, x) }

// computed adds an action that gives one scalar.
func (b *Builder) computed(s Scalar, f func(l *lane, r []cell) cell) Reg {
	dst := b.reg(s)
	b.action(func(l *lane, r []cell) { r[dst] = f(l, r) })
	return dst
}

// count returns a value that says how much memory is meant.
func (l *lane) count(c cell) int64 {
	l.decide(&c)
	return int64(min(c.bits, math.MaxInt32))
}

// Allocate returns undefined bytes that last until the function returns.
func (b *Builder) Allocate(size Reg) Reg {
	return b.computed(Ptr, func(l *lane, r []cell) cell { return l.allocate(l.count(r[size])) })
}

// AllocateHeap returns bytes that last until they are freed.
func (b *Builder) AllocateHeap(size Reg, zeroed bool) Reg {
	return b.computed(Ptr, func(l *lane, r []cell) cell {
		l.spend(slowCost)
		l.hold(pageCost)
		id := firstHeap + l.allocations
		l.allocations++
		l.shared[id] = &object{size: l.count(r[size]), zeroed: zeroed}
		return cell{bits: addressOf(id), mark: addressDoubt}
	})
}

// Free ends the life of what AllocateHeap gave, and ignores any other address.
func (b *Builder) Free(address Reg) {
	b.action(func(l *lane, r []cell) {
		if id := objectOf(r[address].bits); id >= firstHeap && l.shared[id] != nil {
			l.memory -= pageCost * (1 + len(l.shared[id].pages))
			delete(l.shared, id)
		}
	})
}

// Forget makes a local undefined again.
func (b *Builder) Forget(address Reg) {
	b.action(func(l *lane, r []cell) {
		if id := objectOf(r[address].bits); id >= firstLocal && int(id-firstLocal) < len(l.locals) {
			l.memory -= pageCost * len(l.object(id).pages)
			l.object(id).forget()
		}
	})
}

var byteScalar = Scalar{Int, 8}

// extent returns how many bytes are to be written at an address. It ends the
// run at once if no run could hold so many.
func (l *lane) extent(to *cell, size cell) int64 {
	n := l.count(size)
	if n > int64(maxMemory/pageCost*pageSize) {
		l.reach(to, 0, n)
	}
	return n
}

// Copy copies bytes between addresses whose ranges may overlap.
func (b *Builder) Copy(to, from, size Reg) {
	b.action(func(l *lane, r []cell) {
		n, backwards := l.extent(&r[to], r[size]), r[to].bits > r[from].bits && objectOf(r[to].bits) == objectOf(r[from].bits)
		for i := range n {
			if backwards {
				i = n - 1 - i
			}
			l.spend(byteCost)
			l.store(&r[to], i, byteScalar, l.load(&r[from], i, byteScalar))
		}
	})
}

// Set fills bytes with one value.
func (b *Builder) Set(to, value, size Reg) {
	b.action(func(l *lane, r []cell) {
		for i := range l.extent(&r[to], r[size]) {
			l.spend(byteCost)
			l.store(&r[to], i, byteScalar, r[value])
		}
	})
}

// Length returns how many bytes of an input lie at and after an address. The
// whole length is an input too.
func (b *Builder) Length(address Reg) Reg {
	return b.computed(I32, func(l *lane, r []cell) cell {
		o, offset := l.reach(&r[address], 0, 0)
		if o.v == nil {
			return cell{bits: uint64(o.size - offset)}
		}
		length := l.length(o.name)
		length.bits = uint64(max(int64(length.bits)-offset%ElementStride, 0))
		return length
	})
}

// ElementStride is how far apart the buffers of an array of buffers lie in
// their one input.
const ElementStride = 1 << 20

// narrowOffset is how many bits of a 32-bit address are its offset. The others
// number the objects whose addresses the run has narrowed.
const narrowOffset = 20

// Narrow returns an address in 32 bits, from which widen gets it back.
func (b *Builder) Narrow(address Reg) Reg {
	return b.computed(I32, func(l *lane, r []cell) cell {
		c := r[address]
		if id := objectOf(c.bits); id != 0 {
			slot := slices.Index(l.narrowed, id)
			if slot < 0 {
				slot, l.narrowed = len(l.narrowed), append(l.narrowed, id)
			}
			if slot >= 1<<(31-narrowOffset) || c.bits&ones(32) >= 1<<narrowOffset {
				l.stop(Unsupported, "an address does not fit in 32 bits")
			}
			c.bits, c.mark = c.bits|1<<31|uint64(slot)<<narrowOffset, max(c.mark, addressDoubt)
		}
		c.bits, c.undef = c.bits&ones(32), c.undef&ones(32)
		return c
	})
}

// widen returns the address that 32 bits stand for.
func (b *Builder) widen(x Reg) Reg {
	return b.computed(Ptr, func(l *lane, r []cell) cell {
		c := r[x]
		if slot := c.bits>>narrowOffset ^ 1<<(31-narrowOffset); slot < uint64(len(l.narrowed)) {
			c.bits = addressOf(l.narrowed[slot]) | c.bits&ones(narrowOffset)
		}
		return c
	})
}

// Buffer returns the variable for a shader's resource, which is named SET:BINDING.
func Buffer(set, binding uint64) Variable {
	const largest = 1 << 28
	return Variable{Name: fmt.Sprint(set, ":", binding), Size: largest, Fill: Given, Observed: true}
}
