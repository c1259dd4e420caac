package sem

import "github.com/cfgstep/cfgstep/model/ir"

// A Specializer is a Semantics whose module has constants that the user of the program
// may set before it runs. They may size arrays and workgroups, so each choice of them is
// lowered as a Program of its own.
type Specializer interface {
	// Specialize is called before any other method. It gives some parameters other
	// values, by name, and a Builder that serves only to work out constants.
	Specialize(constants *Builder, values map[string]uint64)
	Parameters() []Parameter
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
