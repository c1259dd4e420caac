package sem

import "strings"

// This file holds the operations that order the accesses of different lanes.
// Two accesses to one byte race unless both read, both are atomic, or these
// operations put one before the other.

// Spaces is a set of kinds of memory that lanes share.
type Spaces uint8

// The spaces.
const (
	WorkgroupSpace Spaces = 1 << iota // variables that the outside does not see
	DeviceSpace                       // those that it does, such as buffers
	ImageSpace                        // images, if the language orders them apart
	AllSpaces      = WorkgroupSpace | DeviceSpace | ImageSpace
)

// String lists the spaces.
func (s Spaces) String() string {
	var names []string
	for i, name := range []string{"workgroup", "device", "image"} {
		if s>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// An AtomicScope is the lanes among which an access is atomic.
type AtomicScope uint8

// The scopes, from the widest.
const (
	NotAtomic AtomicScope = iota
	DeviceScope
	WorkgroupScope
	SubgroupScope
)

// Barrier is BarrierFor all memory.
func (b *Builder) Barrier() { b.BarrierFor(AllSpaces) }

// BarrierFor makes a lane wait for the others of its workgroup, which must all come to
// this same barrier. It orders the accesses to some spaces, and to those of a Fence before it.
func (b *Builder) BarrierFor(s Spaces) {
	b.emit(Instr{Op: OpBarrier, Flags: uint8(s)})
	b.fn.waits = true
}

// SubgroupBarrier orders the accesses of the lanes that converge at it.
func (b *Builder) SubgroupBarrier(name string) {
	b.converge(ConvergencePoint{Name: name, Orders: true}, nil)
}

// Fence releases and acquires. What a lane did before a fence is ordered before what
// another does after one, if between them the first wrote an atomic that the second read.
func (b *Builder) Fence(s Spaces) { b.emit(Instr{Op: OpFence, Flags: uint8(s)}) }

// Atomically builds loads and stores that are one relaxed atomic access.
func (b *Builder) Atomically(build func()) { b.AtomicallyIn(DeviceScope, build) }

// AtomicallyIn is Atomically for the lanes of a scope. To the others, the accesses are plain ones.
func (b *Builder) AtomicallyIn(s AtomicScope, build func()) {
	b.emit(Instr{Op: OpAtomic, Flags: uint8(s)})
	build()
	b.emit(Instr{Op: OpAtomic})
	b.fn.lanes = max(b.fn.lanes, QuadSize)
}

// RequireUniform promises that all lanes of a subgroup that come here together use the same
// resource. It is given by its handle, or by an address in it.
func (b *Builder) RequireUniform(resource Reg) {
	if !b.fn.known[resource] {
		b.emit(Instr{Op: OpUniform, A: resource})
		b.fn.lanes = SubgroupSize
	}
}
