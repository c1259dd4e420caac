// Package locals finds the variables of a function that nothing but its own
// loads and stores can reach, and says which part each access touches.
package locals

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/defuse"
)

// A Var is one variable, as it was when Find ran.
type Var struct {
	Index int // in Set.Vars
	Name  string
	Decl  ir.InstrID
	Type  ir.Global
	Init  []ir.Operand // its first value, if it has one

	Loads, Stores []ir.InstrID // in file order
	Helpers       []ir.InstrID // addresses and marks, each after what it uses

	// Escape is a clause that says why the variable is not tracked, or is empty.
	Escape string
	// Partial is such a clause if some access touches less than all of it.
	Partial string
	// Culprit is the instruction that Escape or Partial speaks of.
	Culprit ir.InstrID
}

// Whole reports whether v is tracked, and is only loaded and stored in one piece.
func (v *Var) Whole() bool { return v.Escape == "" && v.Partial == "" }

// A Set holds the variables of a function.
type Set struct {
	Vars []*Var // in file order

	e          *defuse.Editor
	memory     ir.Memory // these three are nil if the language lacks them
	composites ir.Composites
	layout     ir.Layout
	addresses  map[ir.Value]Address
}

// Find returns the variables of a function whose input e has not edited yet.
func Find(e *defuse.Editor) *Set {
	s := &Set{e: e, addresses: map[ir.Value]Address{}}
	d := e.Module().Dialect
	s.memory, _ = d.(ir.Memory)
	s.composites, _ = d.(ir.Composites)
	s.layout, _ = d.(ir.Layout)
	for b := range e.Func().Blocks() {
		for _, in := range b.Instrs {
			if in.Effect == ir.Variable && len(in.Results) == 1 {
				v := &Var{Index: len(s.Vars), Name: e.ValueName(in.Results[0]), Decl: in.ID}
				s.Vars = append(s.Vars, v)
				s.survey(v, in)
			}
		}
	}
	return s
}

func (s *Set) survey(v *Var, decl *ir.Instr) {
	e := s.e
	if s.memory != nil {
		v.Type, v.Init = s.memory.Holds(e.Module(), e.Func(), decl)
		if !e.Describe(v.Type).Storable {
			s.escapes(v, decl, "values of its type cannot be passed around freely")
		} else if len(v.Init) > 0 && v.Init[0].Kind != ir.GlobalRef {
			s.escapes(v, decl, "its initializer is not a constant")
		}
	}
	s.addresses[decl.Results[0]] = Address{Var: v, Type: v.Type}
	for work := slices.Clone(decl.Results); len(work) > 0; work = work[1:] {
		for _, id := range e.Users(work[0]) {
			if in := e.Instr(id); s.classify(v, work[0], in) {
				work = append(work, in.Results[0])
			}
		}
	}
	slices.SortFunc(v.Loads, e.Compare)
	slices.SortFunc(v.Stores, e.Compare)
}

func (s *Set) escapes(v *Var, in *ir.Instr, why string) {
	if v.Escape == "" {
		v.Escape, v.Culprit = why, in.ID
	}
}

// classify files a user of an address in v, and reports whether it makes another.
func (s *Set) classify(v *Var, addr ir.Value, in *ir.Instr) bool {
	e := s.e
	onlyFirst := len(in.Args) > 0 && !slices.Contains(in.Args[1:], addr.Operand())
	switch {
	case s.marks(in):
		v.Helpers = append(v.Helpers, in.ID)
	case in.Effect == ir.Debug:
	case in.Kind == ir.Plain && onlyFirst && (in.Effect == ir.Load || in.Effect == ir.Store):
		s.access(v, in)
	case onlyFirst && s.Follow(in):
		v.Helpers = append(v.Helpers, in.ID)
		return true
	case in.Kind == ir.Plain && in.Effect == ir.Pure && len(in.Results) == 1 && s.onlyMarked(in.Results[0]):
		v.Helpers = append(append(v.Helpers, in.ID), e.Users(in.Results[0])...)
	case in.Effect == ir.Call:
		s.escapes(v, in, "the call "+e.Quote(in)+" gets its address")
	case in.Effect == ir.Other:
		s.escapes(v, in, e.Quote(in)+" is volatile, atomic or otherwise no plain load or store")
	default:
		s.escapes(v, in, e.Quote(in)+" makes an address that cannot be followed")
	}
	return false
}

func (s *Set) marks(in *ir.Instr) bool { return s.memory != nil && s.memory.Marks(s.e.Module(), in) }

// onlyMarked reports whether v serves marks alone, as a cast for a lifetime does.
func (s *Set) onlyMarked(v ir.Value) bool {
	users := s.e.Users(v)
	return len(users) > 0 && !slices.ContainsFunc(users, func(id ir.InstrID) bool { return !s.marks(s.e.Instr(id)) })
}

func (s *Set) access(v *Var, in *ir.Instr) {
	e := s.e
	if in.Effect == ir.Load {
		v.Loads = append(v.Loads, in.ID)
	} else {
		v.Stores = append(v.Stores, in.ID)
	}
	if in.Effect == ir.Store && !s.defined(in.Args[1], in.ID) {
		s.escapes(v, in, fmt.Sprintf("%s can run before %s is defined", e.Quote(in), e.Text(in.Args[1])))
	}
	if s.memory == nil {
		v.Type = s.accessed(in)
	}
	switch a, agrees := s.Touches(in); {
	case !agrees:
		s.escapes(v, in, e.Quote(in)+" treats it as another type")
	case len(a.Path) > 0 && v.Whole():
		v.Partial, v.Culprit = e.Quote(in)+" touches only a part of it", in.ID
	}
}

// defined reports whether o has its value whenever an instruction runs.
func (s *Set) defined(o ir.Operand, user ir.InstrID) bool {
	e := s.e
	def, at := e.Def(o), e.Home(user)
	switch {
	case def == nil || !e.Input.Graph().Reachable(at):
		return true
	case e.Home(def.ID) == at:
		return e.Compare(def.ID, user) < 0
	}
	return e.Input.Dom().Dominates(e.Home(def.ID), at)
}

// accessed returns the type that a load or a store moves.
func (s *Set) accessed(in *ir.Instr) ir.Global {
	if in.Effect == ir.Load {
		return s.e.TypeOf(in.Results[0].Operand())
	}
	return s.e.TypeOf(in.Args[1])
}
