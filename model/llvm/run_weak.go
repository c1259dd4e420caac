package llvm

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// An extern_weak symbol is null unless something defines it. Constants may depend on
// that, so it is a parameter of the whole program, such as @hook.defined.

var _ sem.Specializer = (*semantics)(nil)

func (s *semantics) Specialize(_ *sem.Builder, values map[string]uint64) { s.present = values }

func (s *semantics) Parameters() []sem.Parameter { return s.weak }

func (*semantics) Definition(ir.Global) string { return "" }

// isAbsent reports whether a symbol is null in this specialization.
func (s *semantics) isAbsent(g ir.Global) bool {
	if defOf(s.m, g.Operand()).linkage != "extern_weak" {
		return false
	}
	name := spell('@', s.m.Globals[g].Symbol) + ".defined"
	if !slices.ContainsFunc(s.weak, func(p sem.Parameter) bool { return p.Name == name }) {
		s.weak = append(s.weak, sem.Parameter{Name: name, Scalar: sem.Bool, Default: 1})
	}
	isDefined, isSet := s.present[name]
	return isSet && isDefined == 0
}
