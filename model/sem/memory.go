package sem

import (
	"cmp"
	"math"
	"math/bits"
)

// Offset adds a signed number of bytes to an address.
func (b *Builder) Offset(address, bytes Reg) Reg {
	return b.CheckedOffset(address, b.Convert(bytes, I64, true), 0, false)
}

// CheckedOffset is Offset with a result that is poison if the address wraps in
// one of some ways, or if it must stay in the bounds of its object and does not. If
// bytes has 32 bits or fewer, so has the offset of the result within its object.
func (b *Builder) CheckedOffset(address, bytes Reg, wrap Wrap, inBounds bool) Reg {
	if b.isZero(bytes) {
		return address
	}
	b.sameWidth(address, b.Zero(I64))
	in := b.operation(OpOffset, address, b.Convert(bytes, I64, true))
	in.Flags = uint8(wrap)
	if width := b.Scalar(bytes).Bits; width <= 32 {
		in.Aux = int32(width)
	}
	if !inBounds || b.depth > 0 || b.isInBounds(address, in.B) {
		return b.pure(in, Ptr)
	}
	in.Op = OpInBounds
	return b.effect(in, Ptr)
}

// isInBounds reports whether a constant offset is known to stay within a variable.
func (b *Builder) isInBounds(address, bytes Reg) bool {
	from, fromKnown := b.Known(address)
	n, known := b.Known(bytes)
	g := b.p.ByID[ObjectOf(from)]
	return fromKnown && known && g != nil && max(from, from+n)-AddressOf(g.ID) <= uint64(g.Size) &&
		from+n >= AddressOf(g.ID)
}

// An Access holds what a load or a store promises.
type Access struct {
	Align int64 // of its address, in bytes; 0 for any
	Class *AccessClass
}

// class returns the index of a class in the function being built.
func (b *Builder) class(c *AccessClass) int32 {
	if c == nil {
		return 0
	}
	if b.fn.Classes[len(b.fn.Classes)-1] != c {
		b.fn.Classes = append(b.fn.Classes, c)
	}
	return int32(len(b.fn.Classes) - 1)
}

// Classed builds a call or a copy, all of whose accesses are of a class, unless that is nil.
func (b *Builder) Classed(c *AccessClass, build func()) {
	if c == nil {
		build()
		return
	}
	b.emit(Instr{Op: OpClass, Aux: b.class(c)})
	build()
	b.emit(Instr{Op: OpClass})
}

func log2(align int64) int32 { return int32(bits.TrailingZeros64(uint64(max(align, 1)))) }

// Index adds a signed multiple of a stride to an address.
func (b *Builder) Index(address, index Reg, stride int64) Reg {
	return b.Offset(address, b.Op(Mul, b.Convert(index, I64, true), b.Const(I64, uint64(stride))))
}

// access loads or stores each cell of x.
func (b *Builder) access(op Op, address Reg, offset int64, x Reg, a Access) {
	if offset > math.MaxInt32-MaxBits {
		Refuse("an object may have at most 2 GiB")
	}
	in := Instr{Op: op, A: address, C: Reg(b.class(a.Class)), Flags: uint8(log2(a.Align))}
	s := b.Scalar(x)
	in.Kind = s.Kind
	for i := range s.Limbs() {
		in.Width = uint16(s.Limb(i).Bits)
		in.Dst, in.B = x+Reg(i), x+Reg(i)
		in.Aux = int32(offset) + 8*int32(i)
		b.emit(in)
	}
}

// Load reads a scalar at an offset from an address. Memory is little-endian.
func (b *Builder) Load(address Reg, offset int64, s Scalar) Reg {
	return b.LoadAs(Access{}, address, offset, s)
}

// LoadAs is Load with promises.
func (b *Builder) LoadAs(a Access, address Reg, offset int64, s Scalar) Reg {
	r := b.reg(s)
	b.access(OpLoad, address, offset, r, a)
	return r
}

// Store writes a scalar at an offset from an address.
func (b *Builder) Store(address Reg, offset int64, x Reg) { b.StoreAs(Access{}, address, offset, x) }

// StoreAs is Store with promises.
func (b *Builder) StoreAs(a Access, address Reg, offset int64, x Reg) {
	b.access(OpStore, address, offset, x, a)
}

// A VolatileKind says what a volatile access does.
type VolatileKind uint8

// The kinds of volatile access.
const (
	VolatileLoad VolatileKind = iota
	VolatileStore
	VolatileBulk // a copy or a fill, which a compiler may split as it likes; it has a size if it is surely not empty
)

// Volatile makes an access a result of the run. The value counts only in a store.
func (b *Builder) Volatile(kind VolatileKind, address, value Reg, size int64) {
	s := b.Scalar(value).Limb(0)
	b.emit(Instr{Op: OpVolatile, Flags: uint8(kind), Kind: s.Kind, Width: uint16(s.Bits), A: address, B: value,
		Aux: int32(size)})
}

// IsAligned reports whether an address is a multiple of a power of two, wherever its object lies.
func (b *Builder) IsAligned(address Reg, align int64) Reg {
	if align <= 1 {
		return b.Const(Bool, 1)
	}
	return b.effect(Instr{Op: OpIsAligned, A: address, Aux: log2(align)}, Bool)
}

// A Need is a set of things that some bytes must be, besides being there.
type Need uint8

// The needs.
const (
	Writable Need = 1 << iota
	Lasting       // beyond the return of the function
)

// RequireBytes makes it undefined behaviour unless some bytes exist at an address.
func (b *Builder) RequireBytes(address, size Reg, need Need) {
	b.emit(Instr{Op: OpReaches, A: address, B: size, Flags: uint8(need)})
}

// Allocate returns undefined bytes that last until the function returns.
func (b *Builder) Allocate(size Reg) Reg { return b.AllocateAligned(size, 0, false) }

// AllocateAligned is Allocate for a local that has some alignment and no more,
// and that may be dead until its lifetime starts.
func (b *Builder) AllocateAligned(size Reg, align int64, dead bool) Reg {
	const unlimited = 1 << 30
	return b.effect(Instr{Op: OpAlloca, A: size, Aux: log2(cmp.Or(align, unlimited)), Flags: flag(dead)}, Ptr)
}

// AllocateHeap returns bytes that last until they are freed.
func (b *Builder) AllocateHeap(size Reg, zeroed bool) Reg {
	return b.effect(Instr{Op: OpMalloc, A: size, Flags: flag(zeroed)}, Ptr)
}

// AllocationFails reports whether the heap has no room for a block, as the input may say.
func (b *Builder) AllocationFails() Reg { return b.effect(Instr{Op: OpFails}, Bool) }

// Free ends the life of a block of the heap, and ignores null.
func (b *Builder) Free(address Reg) { b.emit(Instr{Op: OpFree, A: address}) }

// Lifetime starts or ends the life of a local of some size, which is all ones
// for any. Either way, its contents are lost.
func (b *Builder) Lifetime(address, size Reg, starts bool) {
	b.emit(Instr{Op: OpLifetime, A: address, B: size, Flags: flag(starts)})
}

// Invariant promises that the object at an address is not written from now on.
func (b *Builder) Invariant(address Reg) { b.emit(Instr{Op: OpInvariant, A: address}) }

// BeginScope says that the accesses so far are not bound by the promises about a scope.
func (b *Builder) BeginScope(s Scope) { b.emit(Instr{Op: OpScope, Aux: s.ID}) }

// Copy copies bytes between addresses whose ranges may overlap.
func (b *Builder) Copy(to, from, size Reg) { b.emit(Instr{Op: OpCopy, A: to, B: from, C: size}) }

// CopyDisjoint is Copy for ranges that must be equal or must not overlap.
func (b *Builder) CopyDisjoint(to, from, size Reg) {
	b.emit(Instr{Op: OpCopy, A: to, B: from, C: size, Flags: 1})
}

// Set fills bytes with one value.
func (b *Builder) Set(to, value, size Reg) { b.emit(Instr{Op: OpSet, A: to, B: value, C: size}) }

// Length returns how many bytes of an input lie at and after an address. The
// whole length is an input too.
func (b *Builder) Length(address Reg) Reg { return b.effect(Instr{Op: OpLength, A: address}, I32) }

// Narrow returns an address in 32 bits, from which ConvertAddress gets it back.
func (b *Builder) Narrow(address Reg) Reg { return b.effect(Instr{Op: OpNarrow, A: address}, I32) }

// ConvertAddress converts between an address and an integer of any width.
func (b *Builder) ConvertAddress(x Reg, to Scalar) Reg {
	switch from := b.Scalar(x); {
	case b.fn.known[x]:
		if g := b.p.ByID[ObjectOf(b.fn.Template[x].Bits)]; g != nil && from.Kind == Pointer && to.Kind != Pointer {
			g.Align = 0 // the program may work out how aligned it is
		}
	case from.Kind == Pointer && to.Bits == 32:
		return b.Narrow(x)
	case to.Kind == Pointer && from.Bits == 32:
		return b.effect(Instr{Op: OpWiden, A: x}, Ptr)
	case from.Kind == Pointer && to.Kind != Pointer:
		x = b.effect(Instr{Op: OpCastAddress, A: x}, I64)
	case to.Kind == Pointer && from.Kind != Pointer:
		x = b.effect(Instr{Op: OpCastAddress, A: b.Convert(x, I64, false), Flags: 1}, Ptr)
	}
	return b.Convert(x, to, false)
}
