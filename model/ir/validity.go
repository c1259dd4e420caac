package ir

// The interfaces of this file are optional parts of a Dialect or a Builder. They tell the checker and the passes what
// a
// language demands beyond the common form of the IR. Their methods accept a broken module.

// Exceptions is what a language knows about exception handling.
type Exceptions interface {
	// EH describes the part that in plays. For most instructions it is zero.
	EH(m *Module, in *Instr) EH
	// HasPersonality reports whether f names the routine that its pads need.
	HasPersonality(f *Func) bool
}

// An EH is the part that an instruction plays in exception handling.
type EH struct {
	Kind EHKind
	// Scope is the token of the pad that a pad is nested in, that a call runs in, or that a return leaves.
	// It is zero for none.
	Scope Operand
	// Unwinds says that the last of the instruction's Targets is where an exception goes.
	Unwinds bool
	// NeverThrows marks an invoke of an intrinsic, whose unwind edge need not respect the nesting of pads.
	NeverThrows bool
}

// EHKind names the instructions of exception handling, as LLVM does.
type EHKind uint8

// The kinds. Those from LandingPad on are pads.
const (
	NoEH   EHKind = iota
	Invoke        // its result exists only on the edge to its first target
	Resume
	CatchRet
	CleanupRet
	LandingPad
	CatchSwitch
	CatchPad
	CleanupPad
)

// IsPad reports whether an instruction of this kind receives exceptions. Only phis may precede it in its block.
func (k EHKind) IsPad() bool { return k >= LandingPad }

// EHOf describes an instruction of any language.
func (m *Module) EHOf(in *Instr) EH {
	if exceptions, ok := m.Dialect.(Exceptions); ok {
		return exceptions.EH(m, in)
	}
	return EH{}
}

// A Validator finds the mistakes that only the language's own opcodes and ids show.
type Validator interface {
	// MayPrecedePhi reports whether a Debug instruction may stand before a phi or a variable.
	MayPrecedePhi(m *Module, in *Instr) bool
	// Flaws returns those of f, in file order.
	Flaws(m *Module, f *Func) []Flaw
}

// A Flaw is a mistake that a Validator found. The checker words it.
type Flaw struct {
	Kind    FlawKind
	Block   BlockID // the nearest one
	Instr   *Instr  // nil if the block's label is at fault
	Operand Operand // what the kind says, if anything
	Line    int32   // set if the mistake stands outside the function
}

// FlawKind sorts flaws.
type FlawKind uint8

// The kinds of flaw.
const (
	Redefined        FlawKind = iota // the id of Operand, or of the label, has another definition
	UsedByGlobal                     // a declaration outside every function uses Operand
	UsedOutsideBlock                 // Operand may be used only in the block that defines it
	OutsideBlock                     // Instr belongs in a block, and stands in none
	InsideBlock                      // Instr stands in a block, and belongs in none
	Malformed                        // Instr lacks an operand, or has one too many
	NotAValue                        // Operand is a label or a type
	BadPhiType                       // no phi may have the type Operand
	BadCase                          // Operand is no constant of the selector's type
	BadAddress                       // Operand is no pointer, and Instr branches to it
	BadBlockAddress                  // Operand is the address of the entry, or of no block
	NoReturnAfter                    // Instr is a call whose result must be returned at once, and is not
)

// A Spiller is the Builder of a language in which a plain store and load may not bring a value back as it was.
type Spiller interface {
	// SlotType returns the type in which a variable holds a t. That is t itself, unless no variable may have it.
	SlotType(t Global) Global
	// Convert turns a value into type t, where one of the two types is the other's SlotType.
	Convert(name string, t Global, v Operand) Instr
	// Inherit gives a value the marks that it needs to stand in for another, such as NonUniform.
	Inherit(heir, original Value)
}
