package ir

// The interfaces of this file are optional parts of a Dialect, for passes that
// follow data rather than control. Their methods accept a broken module.

// Memory is what a language knows about addresses. Without it, a variable is
// one value that is loaded and stored whole.
type Memory interface {
	// Holds returns the type in the variable that in makes, or NoGlobal, and
	// the value that it starts with, if it has one.
	Holds(m *Module, f *Func, in *Instr) (t Global, init []Operand)
	// Path reports whether in only computes an address inside another.
	Path(m *Module, f *Func, in *Instr) (Path, bool)
	// Marks reports whether in only says when a variable is in use, or where
	// a debugger finds it.
	Marks(m *Module, in *Instr) bool
	// Conceals reports whether in may use values that its Args do not show.
	Conceals(m *Module, in *Instr) bool
	// IsVariable reports whether g is the address of a global variable.
	IsVariable(m *Module, g Global) bool
	// NoAlias returns a test of two different addresses of f that no Path made:
	// is all that can be reached from one out of reach of the other?
	NoAlias(m *Module, f *Func) func(a, b Operand) bool
}

// A Path leads from an address to a part of what is there.
type Path struct {
	Base    Operand
	Type    Global    // what Base is taken to point to
	Step    []Operand // at most one index, which moves Base by whole Types
	Indices []Operand // then one for each level of Type
}

// A Layout belongs to a language whose addresses count bytes, so that an index
// may run past the end of its own array into whatever follows.
type Layout interface {
	// Stride returns the distance between neighbours in an array of t.
	Stride(m *Module, t Global) (bytes uint64, ok bool)
	// Offset returns where a field of a struct starts.
	Offset(m *Module, t Global, field int) (bytes uint64, ok bool)
}

// Composites is what a language knows about vectors, arrays and structs.
type Composites interface {
	// Shape describes a type. For a scalar it is zero.
	Shape(m *Module, t Global) Shape
	// Member returns the type of a part of t, or NoGlobal, and how a path
	// spells it, as in .x or [2].
	Member(m *Module, t Global, i int) (part Global, spelling string)
	// Extracts reports whether the result of in is a part of another value.
	Extracts(m *Module, f *Func, in *Instr) (Part, bool)
	// Lanes returns where each component of in's result comes from, if in only
	// gathers components into a vector.
	Lanes(m *Module, f *Func, in *Instr) []Part
	// Constant reports whether g is a constant that nothing can specialize.
	Constant(m *Module, g Global) bool
}

// A Shape says how a type divides.
type Shape struct {
	Kind ShapeKind
	Len  int // 0 if it is not known
}

// ShapeKind sorts types by how they are indexed.
type ShapeKind uint8

// The kinds of shape. A matrix is an array of vectors.
const (
	Scalar ShapeKind = iota
	Vector
	Array
	Struct
)

// A Part is a value, or with a Path, something inside it.
type Part struct {
	Of   Operand
	Path []int
}

// A Composer is the Builder of a language that has Composites.
type Composer interface {
	// ConstantPart returns part i of a Constant, if it can be named.
	ConstantPart(g Global, i int) (Operand, bool)
	// ConstantVector returns the vector of type t with these Constant lanes.
	ConstantVector(t Global, lanes []Operand) Operand
	// Extract returns the instructions that compute a part, the last its value.
	Extract(name string, p Part) []Instr
	// Swizzle makes a vector of type t from lanes of another.
	Swizzle(name string, t Global, of Operand, lanes []int) Instr
}

// An Annotator is a Builder that can keep a debugger informed.
type Annotator interface {
	// DebugValue returns the instruction which says that a source variable now
	// has a value, if mark is one that gives that variable's address.
	DebugValue(mark *Instr, v Operand) (Instr, bool)
}

// A Masker is the Builder of a language that forbids some constants where it
// allows any other value.
type Masker interface {
	// Mask returns an instruction that copies c, if user may not take c itself.
	Mask(user *Instr, c Operand) (Instr, bool)
}
