package ir

// A Dialect is what one language knows about the modules that it read. It may
// hold facts of one file, such as a version, and is immutable. Every method
// accepts a broken module.
type Dialect interface {
	// Name returns the language's name as users know it, such as SPIR-V.
	Name() string
	// Profile says which rules govern f.
	Profile(m *Module, f *Func) Profile
	// Type describes a type. For anything else its Class is OtherType.
	Type(m *Module, t Global) Type
	// Int returns the bits of an integer or Boolean constant that fits in 64.
	Int(m *Module, o Operand) (bits uint64, ok bool)
	// Repeatable reports whether running in again later, on the same operands,
	// gives the same result and does nothing else.
	Repeatable(m *Module, f *Func, in *Instr) bool

	// Text returns any instruction in the language's own syntax, on one line.
	// f is nil for a Decl.
	Text(m *Module, f *Func, in *Instr) string
	// Brief returns a Plain, Halt or Indirect instruction in short form, such
	// as x = a + b. The empty string leaves it out of short listings.
	Brief(m *Module, f *Func, in *Instr) string
	// GlobalText returns a global as an operand in short form: the value of a
	// small constant, or else its name.
	GlobalText(m *Module, g Global) string

	// Forms returns the file extensions, with their dot, that Write knows. The
	// first is text. It is empty for a language that is only viewed.
	Forms() []string
	// Write returns the module in one of Forms.
	Write(m *Module, form string) ([]byte, error)

	// Builder returns a builder that adds to e's module, or nil if passes
	// cannot edit this language.
	Builder(e *Editor) Builder
}

// A Drafter is a Dialect whose text for editing by hand is not the one that it writes.
type Drafter interface {
	// Draft returns m as text in its first form, with names that help a person.
	Draft(m *Module) []byte
	// Adopt takes a module that was read from an edited draft of m, and
	// returns it with the ids and names that m has.
	Adopt(m, edited *Module) (*Module, error)
}

// A Profile says which rules govern a function.
type Profile struct {
	Unchecked       bool // none: its code is only viewed
	Structured      bool // the rules of structured control flow
	Ordered         bool // blocks follow their dominators, and variables come first
	FreeEntry       bool // the entry block may be a branch target
	DistinctTargets bool // the two sides of a branch differ
	Reconverges     bool // maximal reconvergence is demanded
	PhiPerEdge      bool // a phi may repeat a predecessor, with the same value
	CountsEdges     bool // and it lists each predecessor as often as that branches to it
	StrictMentions  bool // a Mention needs a definition that dominates it, as a use does
	UniqueCases     bool // a repeated case is an error, and no mere warning
	Open            bool // a name may be defined somewhere that we cannot see
}

// A Type is the little that passes and rules know of a type.
type Type struct {
	Class    TypeClass
	Bits     int  // of an integer or float
	Storable bool // a variable or a phi may hold it
}

// TypeClass sorts types by what control flow can do with them.
type TypeClass uint8

// The classes. Vectors, aggregates and images are OtherType.
const (
	OtherType TypeClass = iota
	VoidType
	BoolType
	IntType
	FloatType
	PointerType
	TokenType // a convergence token
	AnyType   // the one type of an untyped language; it serves as Boolean and integer
)

// A Builder makes the few instructions that passes add. It records new values,
// types and constants in its editor, for the open function, and reuses those
// that the module has. The caller inserts the instruction. A name is a hint,
// as for Editor.NewValue.
type Builder interface {
	// IntType returns the 32-bit integer type that selectors have.
	IntType() Global
	// BoolType returns the type of conditions.
	BoolType() Global
	// Const returns an integer or Boolean constant.
	Const(t Global, bits uint64) Operand
	// Case returns a constant as a Switch on type t lists it.
	Case(t Global, bits uint64) Operand
	// Undef returns an undefined value.
	Undef(t Global) Operand

	// Variable makes a variable that holds a t. It belongs at the start of
	// the entry block.
	Variable(name string, t Global) Instr
	// Load reads the t at an address.
	Load(name string, t Global, addr Operand) Instr
	Store(addr, v Operand) Instr
	// Equal compares integers. b may be a constant of a Switch.
	Equal(name string, a, b Operand) Instr
	Not(name string, a Operand) Instr
	And(name string, a, b Operand) Instr
	Or(name string, a, b Operand) Instr
	// Select picks between two scalars.
	Select(name string, cond, yes, no Operand) Instr
	// Clone copies in with fresh results, which inherit the decorations of
	// the old. The caller may change the copy's Args and Targets.
	Clone(in *Instr) Instr
}
