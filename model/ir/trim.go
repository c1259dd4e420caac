package ir

import (
	"cmp"
	"slices"
)

// A Trimmer is a Dialect that can take away what an Editor cannot reach, such
// as attributes, parameters, or the statements of a language that is written from its text.
type Trimmer interface {
	// Trimmings returns one function for each kind of thing, which finds those of a module.
	Trimmings() []func(*Module) Trimming
	// WritesEdits reports whether Write takes a module that an Editor has changed.
	WritesEdits() bool
}

// A Trimming is some things that a module may be able to do without.
type Trimming struct {
	Count int
	// Without returns the module without some of them, by their indices, or nil
	// if that is no program. Its ids may be new.
	Without func(indices []int) *Module
}

// A Splice replaces the bytes of a text from From up to To.
type Splice struct {
	From, To int
	With     string
}

// TextTrimming returns the Trimming in which each thing goes by some splices.
// Of two splices that overlap, the one that starts first is made.
func TextTrimming(text string, things [][]Splice, read func([]byte) (*Module, error)) Trimming {
	without := func(indices []int) *Module {
		var splices []Splice
		for _, i := range indices {
			splices = append(splices, things[i]...)
		}
		slices.SortFunc(splices, func(a, b Splice) int { return cmp.Or(a.From-b.From, b.To-a.To) })
		var out []byte
		done := 0
		for _, s := range splices {
			if s.From >= done {
				out = append(append(out, text[done:s.From]...), s.With...)
				done = s.To
			}
		}
		m, err := read(append(out, text[done:]...))
		if err != nil {
			return nil
		}
		return m
	}
	return Trimming{len(things), without}
}
