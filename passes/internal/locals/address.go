package locals

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// Any stands in a path for an index that is not a constant within its range.
const Any = -1

// maxDepth limits a path. A variable that is indexed deeper is not tracked.
const maxDepth = 32

// An Address is a part of a variable.
type Address struct {
	Var  *Var
	Path []int // an index for each level
	Type ir.Global

	lost bool // it may be anywhere in Var, and Path is one Any
}

func (a Address) anywhere() Address {
	a.Path, a.lost = []int{Any}, true
	return a
}

func (s *Set) address(o ir.Operand) (Address, bool) {
	if v, ok := o.Value(); ok {
		a, ok := s.addresses[v]
		return a, ok
	}
	return Address{}, false
}

// Touches returns what in reads or writes, if it is a load or a store. The Var
// is nil unless that is in a variable of the set, and ok is false unless the
// types agree too.
func (s *Set) Touches(in *ir.Instr) (a Address, ok bool) {
	if in.Kind != ir.Plain || in.Effect != ir.Load && in.Effect != ir.Store {
		return Address{}, false
	}
	a, ok = s.address(in.Args[0])
	if !ok || s.memory == nil {
		return a, ok
	}
	return s.settle(a, s.accessed(in))
}

// Follow reports whether in computes an address in a variable of the set, and
// works that out from its operands as they are now.
func (s *Set) Follow(in *ir.Instr) bool {
	if s.memory == nil || s.composites == nil || len(in.Results) != 1 {
		return false
	}
	p, ok := s.memory.Path(s.e.Module(), s.e.Func(), in)
	if !ok {
		return false
	}
	a, ok := s.address(p.Base)
	if !ok {
		return false
	}
	a, ok = s.settle(a, p.Type)
	if !ok {
		return false
	}
	for _, step := range p.Step {
		a = s.step(a, step)
	}
	for _, index := range p.Indices {
		n, known := s.e.Int(index)
		a, ok = s.descend(a, n, known)
		if !ok {
			return false
		}
	}
	s.addresses[in.Results[0]] = a
	return true
}

// settle finds the t at an address. Where addresses count bytes, a composite
// has the same one as its first part.
func (s *Set) settle(a Address, t ir.Global) (_ Address, ok bool) {
	for range maxDepth {
		if a.Type == t || s.layout == nil {
			break
		}
		a, ok = s.descend(a, 0, true)
		if !ok {
			break
		}
	}
	return a, a.Type == t
}

func within(n int64, shape ir.Shape) bool {
	return 0 <= n && (n < int64(shape.Len) || shape.Len == 0 && n < math.MaxInt32)
}

func (s *Set) descend(a Address, n int64, known bool) (Address, bool) {
	m := s.e.Module()
	shape := s.composites.Shape(m, a.Type)
	known = known && within(n, shape) && (shape.Len > 0 || s.layout == nil)
	if shape.Kind == ir.Scalar || shape.Kind == ir.Struct && !known || len(a.Path) == maxDepth {
		return a, false
	}
	index := Any
	if known {
		index = int(n)
	}
	a.Type, _ = s.composites.Member(m, a.Type, max(index, 0))
	if a.lost || !known && s.layout != nil && len(a.Path) > 0 { // it may run on into the next field or row
		return a.anywhere(), true
	}
	a.Path = append(slices.Clip(a.Path), index)
	return a, true
}

// step moves an address sideways, which is followed only along the variable's
// own elements.
func (s *Set) step(a Address, by ir.Operand) Address {
	n, known := s.e.Int(by)
	if known && n == 0 {
		return a
	}
	shape := s.composites.Shape(s.e.Module(), a.Var.Type)
	if a.lost || len(a.Path) != 1 || shape.Kind == ir.Struct {
		return a.anywhere()
	}
	n += int64(a.Path[0])
	if !known || a.Path[0] == Any || !within(n, shape) {
		n = Any
	}
	a.Path = []int{int(n)}
	return a
}

// Declared returns the variable that in makes, or nil.
func (s *Set) Declared(in *ir.Instr) *Var {
	if in.Effect != ir.Variable || len(in.Results) != 1 {
		return nil
	}
	return s.addresses[in.Results[0]].Var
}
