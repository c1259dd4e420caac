// Package sem says what operations mean, as data.
//
// It is a small IR of scalars. A language lowers each of its instructions to a
// few of these operations, through a Builder. Vectors and aggregates become
// lists of registers. Undefined behaviour, poison, allocation, a call to the
// outside and a point where lanes converge are operations too, so a lowered
// function can be printed, run, or handed to a solver without asking the
// language again.
//
// The arithmetic here is the only one: the interpreter runs it, the Builder
// folds constants with it, and so do the passes. What only the host can do,
// such as printf or keccak256, is a named operation of package host.
//
// A rule of one language, such as an LLVM attribute, belongs in that language's
// lowering, which expresses it with PoisonIf, FailIf and the like. It needs a new
// operation here only if no combination of the present ones can state it.
package sem

import "github.com/cfgstep/cfgstep/model/ir"

// The limits on what can be lowered.
const (
	MaxScalars   = 1 << 16 // in one value
	MaxBits      = 4096    // in one integer
	maxRegisters = 1 << 23 // in one function
)

// A Language is an ir.Dialect whose operations have a meaning.
type Language interface {
	// Semantics returns the meaning of m, for the use of one Program.
	Semantics(m *ir.Module) Semantics
}

// Semantics lowers the operations of one module. Where the module is malformed
// a method may panic, as Refuse does: the instruction is then lowered to
// OpUnsupported.
type Semantics interface {
	Traits() Traits
	// Entries returns the functions at which a run may start.
	Entries() []Entry
	// Start builds what happens in each lane of a run: it reads the arguments,
	// calls e.Func and returns its results.
	Start(b *Builder, e Entry) Value
	// Type returns the scalars that make up a value of type t.
	Type(t ir.Global) Type
	// Constant returns the value of a global. It may use whatever operations
	// the Builder can fold.
	Constant(b *Builder, g ir.Global) Value
	// Lower builds a Plain, Halt or Indirect instruction, and returns the
	// scalars of all its results.
	Lower(b *Builder, in *ir.Instr) Value
}

// A Forker is a Semantics that need not read its module again for another Program.
type Forker interface {
	Fork() Semantics
}

// Traits are the rules in which languages differ.
type Traits struct {
	NullIsInvalid bool // an access near address 0 is undefined behaviour
	FiniteFloats  bool // a compiler may assume that no result is infinite
	LooseFloats   bool // a compiler may fuse and reorder every float operation
	// HasPoison says that LLVM's rules hold: an argument may be poison or undef, a
	// pointer may be anything that its attributes allow, and poison is worse than undef.
	HasPoison bool
	Contract  bool // a run is one call of an EVM contract, whose input is calldata
}

// An Entry is a function at which a run may start.
type Entry struct {
	Name      string // the same in each version of the program
	Func      *ir.Func
	Signature string // versions are compared only if it is equal
	Internal  bool   // only the module calls it, so a pass may change what it does
	Stage     bool   // it is the entry point of a shader
	Main      bool   // a whole program starts here, once, with its globals as they were initialized
	Variety   int    // how many inputs it takes to try each of its ways in, if that is more than usual
	Lanes     int    // in its workgroup; 0 if it has none
	Modes     string // what it tells the stages around it, if the language says. Versions must agree

	Constructors []*ir.Func // that run before it, or when the program ends
}

// ShaderSignature is the signature of a function without arguments or results,
// as LLVM spells it. It lets a shader be compared with its translation.
const ShaderSignature = "void ()"
