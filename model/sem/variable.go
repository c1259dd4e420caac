package sem

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// An address has an object's id in its upper half, and a signed offset below.
// The id of a variable is a hash of its name, so that two programs agree on it.
// Below FirstVariable, each id is an input of its own.
const (
	FirstVariable = 1 << 16
	firstConstant = 1 << 29    // a compiler may merge these variables with their equals
	FirstUnnamed  = 0x2ABCDEF1 // locals and blocks of the heap
	LastUnnamed   = 0x7ABCDEF1
)

func isMergeable(id uint32) bool { return firstConstant <= id && id < FirstUnnamed }

// ObjectOf returns the id of the object into which an address points.
func ObjectOf(address uint64) uint32 { return uint32((address + 1<<31) >> 32) }

// OffsetOf returns how far into its object an address points.
func OffsetOf(address uint64) int64 { return int64(int32(address)) }

// AddressOf returns where an object starts.
func AddressOf(id uint32) uint64 { return uint64(id) << 32 }

// Fill says what a variable holds where it was neither initialized nor written.
type Fill uint8

// The fills.
const (
	Unset    Fill = iota // undefined bits
	Zeroed               // zeros
	Given                // the input of the variable's name
	Preset               // zeros; an input may replace these and the initial values
	Optional             // zeros; a user may replace these, and no search does
)

// A Variable is memory that lasts for a whole run.
type Variable struct {
	Name    string // the same in each version of the program, if it is an input or observed
	Size    int64  // in bytes; 0 if any offset will do
	Fill    Fill
	PerLane bool
	Flat    bool // it is an input of each lane, but the same throughout a quad
	// Interpolation says how a fragment's input is worked out. Versions that read it must agree.
	Interpolation string
	// Slots is the range of the components that it takes in its stage's inputs or outputs, at four to a location.
	Slots         [2]int64
	Space         Spaces // whose barriers order it; if 0, the device's if it is observed, or else the workgroup's
	Observed      bool   // what is written to it is a result
	ReadOnly      bool
	Ambient       bool          // it stands for a register of the device, which no promise about memory covers
	Exported      bool          // the outside knows it by its name
	Passed        bool          // a caller owns it, and the input may make it short or constant
	Align         int64         // in bytes; 0 if it is as aligned as its address
	Approximation Approximation // on which its contents and its being observed rest
	Func          *ir.Func      // the function whose address it stands for
	Mergeable     bool          // a compiler may replace that function by an equal one
}

// IsInput reports whether the input of a run may give the variable its contents.
func (v *Variable) IsInput() bool { return v.Fill >= Given }

// IsNamed reports whether the variable is the same one in each version of the program.
func (v *Variable) IsNamed() bool { return v.Observed || v.IsInput() || v.Exported || v.Func != nil }

// VariableID returns the id that a named variable has, unless another took it first.
func VariableID(name string) uint32 {
	return FirstVariable + uint32(HashText(name)%(firstConstant-2*FirstVariable))
}

// HasMerged reports whether p has the function with an id in place of one of an earlier version,
// which may be nil. Of the old one, it has kept at most a call of the new.
func (p *Program) HasMerged(old *Global, id uint32) bool {
	if old == nil || !old.Mergeable || p.ByID[id] == nil || p.ByID[id].Func == nil {
		return false
	}
	i := p.Module.FuncNamed(old.Func.Name)
	if i < 0 {
		return true
	}
	kept := p.Module.Funcs[i]
	if kept.Entry() == ir.NoBlock {
		return false
	}
	code := kept.Block(kept.Entry()).Instrs
	return len(code) == 2 && slices.Contains(code[0].Args, p.ByID[id].Func.Global.Operand())
}

// A Global is a Variable of one Program.
type Global struct {
	Variable
	ID      uint32
	Approx  ApproxID
	Initial []Initializer
	Callee  *Func // the lowering of Func

	FoldsAddresses bool // its initial value depends on where a run puts a variable

	uses []*Global // whose addresses it is initialized with
}

// An Initializer gives some bytes of a variable their value at the start of a run.
type Initializer struct {
	Offset int64
	Scalar Scalar // of up to 64 bits
	Cell   Cell
}

// declare returns the variable of v's name, and whether it is new.
func (p *Program) declare(v Variable) (*Global, bool) {
	if old := p.Globals[v.Name]; old != nil {
		return old, false
	}
	g := &Global{Variable: v, Approx: p.ApproxID(v.Approximation)}
	g.ID = VariableID(v.Name)
	if v.ReadOnly && !v.IsNamed() {
		g.ID = firstConstant + g.ID/4
	}
	for p.ByID[g.ID] != nil {
		g.ID++
	}
	if v.Func != nil {
		g.Callee = p.function(v.Func)
	}
	p.Globals[v.Name] = g
	p.ByID[g.ID] = g
	return g, true
}

// Address returns the address of a variable. Variables of one name are the
// same, and fresh reports that this is its first use.
func (b *Builder) Address(v Variable) (address Reg, fresh bool) {
	g, fresh := b.p.declare(v)
	address, cells := b.constant(Ptr)
	cells[0] = Cell{Bits: AddressOf(g.ID)}
	b.fn.globals = append(b.fn.globals, g)
	if !g.IsNamed() {
		cells[0].Approx = AddressApprox
	}
	return address, fresh
}

// Initializing lets build initialize a variable, with a Builder of its own, so that
// the constants take no room in the function being built.
func (b *Builder) Initializing(address Reg, build func(b *Builder, address Reg)) {
	own, cell := b.p.newBuilder(&Func{}), b.fn.Template[address]
	own.depth = b.depth + 1
	address, cells := own.constant(Ptr)
	cells[0] = cell
	g := b.p.ByID[ObjectOf(cell.Bits)]
	if why := own.attempt(func() { build(own, address) }); why != "" {
		g.Approx = b.p.ApproxID(Approximation{Unmodelled, "the initial value of " + g.Name + ", since " + why})
		g.Fill = Given
	}
	g.uses, g.FoldsAddresses = own.fn.globals, own.fn.FoldsAddresses
}

// Initialize sets what a variable holds at an offset when a run starts.
func (b *Builder) Initialize(address Reg, offset int64, x Reg) {
	if !b.fn.known[x] {
		Refuse("an initial value is not a constant")
	}
	g, s := b.p.ByID[ObjectOf(b.fn.Template[address].Bits)], b.Scalar(x)
	for i, c := range CellsAt(b.fn.Template, x, s.Bits) {
		g.Initial = append(g.Initial, Initializer{offset + 8*int64(i), s.Limb(i), c})
	}
}

// ArgumentName returns the name of the input that is a function's argument.
func ArgumentName(position int) string { return fmt.Sprint("arg", position) }

// PointerSuffix ends the name of the input that holds the value of a pointer
// argument. The input of the argument's own name is what it points to.
const PointerSuffix = ".pointer"

// IsFirstCall reports, in Semantics.Start, whether no call of an entry precedes this one.
func (b *Builder) IsFirstCall() bool { return b.call == 0 }

// Argument reads an argument from the input, in Semantics.Start. A pointer
// points to an input of its own, which is observed. If the language has poison,
// the input may make it point elsewhere.
func (b *Builder) Argument(position int, t Type) Value {
	name := ArgumentName(position)
	if b.call > 0 {
		name = fmt.Sprintf("call%d.%s", b.call+1, name)
	}
	if len(t) == 1 && t[0].Kind == Pointer {
		varies := b.p.Traits.HasPoison && !b.routine.Main
		own, _ := b.Address(Variable{Name: name, Fill: Given})
		g := b.p.Globals[name] // another entry may have declared it, for a number
		g.Observed, g.Passed = true, b.p.Traits.HasPoison
		if !varies {
			return Value{own}
		}
		name += PointerSuffix
	}
	address, _ := b.Address(Variable{Name: name, Fill: Given})
	b.routine.Arguments[name] = t
	var offset int64
	return Map(t, func(s Scalar) Reg {
		r := b.Load(address, offset, s)
		offset += 4 * int64(s.Words())
		return r
	})
}

// Construct builds operations that run before the input can replace what Preset variables hold.
func (b *Builder) Construct(build func()) {
	b.emit(Instr{Op: OpPresets})
	build()
	b.emit(Instr{Op: OpPresets, Flags: 1})
}

// Number declares an input that is written as one number of any width.
func (b *Builder) Number(name string, s Scalar) {
	b.Address(Variable{Name: name, Fill: Given})
	b.routine.Arguments[name] = Type{s}
}

// ElementStride is how far apart the buffers of an array of buffers lie in
// their one input.
const ElementStride = 1 << 20

// Buffer returns the variable for a shader's resource, which is named SET:BINDING.
func Buffer(set, binding uint64) Variable {
	const largest = 1 << 28
	return Variable{Name: fmt.Sprint(set, ":", binding), Size: largest, Fill: Given, Observed: true}
}
