// Package ir is the one program representation that every language is read
// into. It is lossless: an instruction keeps its language's opcode and
// operands. Only control flow has one form for all languages, and broken
// control flow is representable.
//
// A reader fills in a Module once. From then on the module and everything it
// points to is immutable, and so safe to share between goroutines. An Editor
// makes new modules that share whatever did not change.
package ir

import "strconv"

// Global identifies something that belongs to the whole module: a type, a
// constant, a global variable or a function. It indexes Module.Globals.
type Global int32

// NoGlobal is the zero Global. It names nothing.
const NoGlobal Global = 0

// A Symbol is how the user's file refers to a value, a block or a global.
type Symbol struct {
	Name string // without sigil or quotes; empty if the file only numbers it
	Num  uint32 // the file's own number, where the language has one
	Type Global // of a value
}

// String returns the name to show: the file's name, or else its number, as %7.
func (s Symbol) String() string {
	if s.Name != "" {
		return s.Name
	}
	return "%" + strconv.FormatUint(uint64(s.Num), 10)
}

// A GlobalDef is one entry of the module's table of globals. A constant that
// the language writes inline has a Def that is not among Module.Decls.
type GlobalDef struct {
	Symbol
	Def *Instr // nil if the module uses the name without defining it
}

// A Decl is an instruction outside every function.
type Decl struct {
	*Instr
	Defines Global // NoGlobal if it has no result
}

// A Module is one program.
type Module struct {
	Dialect Dialect
	Globals []GlobalDef // by Global; entry 0 is unused
	Decls   []Decl      // in file order, then those that passes added
	Funcs   []*Func     // in file order, with those that have no body
	Bound   uint32      // above every Symbol.Num; new symbols count up from it
}

// FuncNamed returns the index of the first function shown as name, or -1.
func (m *Module) FuncNamed(name string) int {
	for i, f := range m.Funcs {
		if f.Name == name {
			return i
		}
	}
	return -1
}

// TypeOf returns the type of an operand of f, or NoGlobal if it has none.
func (m *Module) TypeOf(f *Func, o Operand) Global {
	switch o.Kind {
	case LocalRef, Mention:
		return f.Values[o.N].Type
	case GlobalRef:
		return m.Globals[o.N].Type
	}
	return NoGlobal
}
