package sem

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Specializer is a Semantics whose module has constants that the user of the program
// may set before it runs. They may size arrays and workgroups, so each choice of them is
// lowered as a Program of its own.
type Specializer interface {
	// Specialize is called before any other method. It gives some parameters other
	// values, by name, and a Builder that serves only to work out constants.
	Specialize(constants *Builder, values map[string]uint64)
	Parameters() []Parameter
	// Definition returns the text that defines a constant, if it may depend on Parameters. Otherwise it is empty.
	Definition(g ir.Global) string
}

// A Parameter is such a constant.
type Parameter struct {
	Name    string // the same in each version of the program
	Scalar  Scalar
	Default uint64
	Peers   []uint64 // the numbers with which the program compares it, and others that its uses suggest
}

// Parameters returns the constants that can be set.
func (p *Program) Parameters() []Parameter {
	if s, ok := p.semantics.(Specializer); ok {
		return s.Parameters()
	}
	return nil
}

// unfolded returns a constant as an instruction sees it. One that depends on Parameters keeps
// its value for a run, but nothing is folded with it, so that a proof can hold for every value.
func (b *Builder) unfolded(g ir.Global) Value {
	v := b.global(g)
	s, ok := b.p.semantics.(Specializer)
	if !ok || b.depth > 0 || !b.fn.HasBlocks() {
		return v
	}
	definition := s.Definition(g)
	if definition == "" {
		return v
	}
	if b.fn.Unfolded == nil {
		b.fn.Unfolded, b.fn.Settable = map[ir.Global]Value{}, map[Reg]string{}
	}
	if b.fn.Unfolded[g] == nil {
		b.fn.Unfolded[g] = b.regs(b.TypeOf(v))
		from := b.fn.Cells(v)
		for i, r := range b.fn.Cells(b.fn.Unfolded[g]) {
			b.fn.Template[r] = b.fn.Template[from[i]]
			b.fn.Settable[r] = fmt.Sprint(i, " of ", definition)
		}
	}
	return b.fn.Unfolded[g]
}

// Evaluate returns the value and the type of a constant, if it is one defined scalar.
func (b *Builder) Evaluate(g ir.Global) (bits uint64, s Scalar, ok bool) {
	b.attempt(func() {
		if v := b.global(g); len(v) == 1 {
			bits, ok = b.Known(v[0])
			s = b.Scalar(v[0])
		}
	})
	return bits, s, ok
}
