package ir

import "slices"

// A Shrinker is a Dialect that can cut down what lies outside the bodies of
// functions, which an Editor only adds to.
type Shrinker interface {
	// Sweep returns m with only the wanted functions, those that the language
	// demands, and whatever these use.
	Sweep(m *Module, wanted func(*Func) bool) *Module
	// Anonymize returns m without the names, strings and debug information
	// that could tell where it came from.
	Anonymize(m *Module) (*Module, error)
}

// Without returns m without the instructions, in blocks and declarations, that gone selects.
func (m *Module) Without(gone func(*Instr) bool) *Module {
	e := NewEditor(m)
	for i, f := range m.Funcs {
		e.Open(i)
		for b := range f.Blocks() {
			for at, in := range slices.Backward(b.Instrs) {
				if gone(in) {
					e.Remove(b.ID, at)
				}
			}
		}
	}
	out := e.Snapshot()
	out.Decls = slices.DeleteFunc(slices.Clone(m.Decls), func(d Decl) bool { return gone(d.Instr) })
	return out
}
