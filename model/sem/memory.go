package sem

import "math"

// Offset adds a signed number of bytes to an address.
func (b *Builder) Offset(address, bytes Reg) Reg {
	if b.isZero(bytes) {
		return address
	}
	b.sameWidth(address, b.Zero(I64))
	return b.pure(b.operation(OpOffset, address, b.Convert(bytes, I64, true)), Ptr)
}

// Index adds a signed multiple of a stride to an address.
func (b *Builder) Index(address, index Reg, stride int64) Reg {
	return b.Offset(address, b.Op(Mul, b.Convert(index, I64, true), b.Const(I64, uint64(stride))))
}

// access loads or stores each cell of x.
func (b *Builder) access(op Op, address Reg, offset int64, x Reg) {
	if offset > math.MaxInt32-MaxBits {
		Refuse("an object may have at most 2 GiB")
	}
	s := b.Scalar(x)
	for i := range s.Limbs() {
		r := x + Reg(i)
		at := int32(offset) + 8*int32(i)
		b.emit(Instr{Op: op, Kind: s.Kind, Width: uint16(s.Limb(i).Bits), Dst: r, A: address, B: r, Aux: at})
	}
}

// Load reads a scalar at an offset from an address. Memory is little-endian.
func (b *Builder) Load(address Reg, offset int64, s Scalar) Reg {
	r := b.reg(s)
	b.access(OpLoad, address, offset, r)
	return r
}

// Store writes a scalar at an offset from an address.
func (b *Builder) Store(address Reg, offset int64, x Reg) { b.access(OpStore, address, offset, x) }

// Allocate returns undefined bytes that last until the function returns.
func (b *Builder) Allocate(size Reg) Reg { return b.effect(Instr{Op: OpAlloca, A: size}, Ptr) }

// AllocateHeap returns bytes that last until they are freed.
func (b *Builder) AllocateHeap(size Reg, zeroed bool) Reg {
	return b.effect(Instr{Op: OpMalloc, A: size, Flags: flag(zeroed)}, Ptr)
}

// Free ends the life of what AllocateHeap gave, and ignores any other address.
func (b *Builder) Free(address Reg) { b.emit(Instr{Op: OpFree, A: address}) }

// Forget makes a local undefined again.
func (b *Builder) Forget(address Reg) { b.emit(Instr{Op: OpForget, A: address}) }

// Copy copies bytes between addresses whose ranges may overlap.
func (b *Builder) Copy(to, from, size Reg) { b.emit(Instr{Op: OpCopy, A: to, B: from, C: size}) }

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
	case from.Kind == Pointer && to.Bits == 32:
		return b.Narrow(x)
	case to.Kind == Pointer && from.Bits == 32:
		return b.effect(Instr{Op: OpWiden, A: x}, Ptr)
	}
	return b.Convert(x, to, false)
}
