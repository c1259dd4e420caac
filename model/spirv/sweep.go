package spirv

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A sweeper marks the globals that some functions need.
type sweeper struct {
	m      *ir.Module
	funcs  map[ir.Global]*ir.Func
	about  map[ir.Global][]*ir.Instr // the declarations that describe a global and go with it
	marked idSet
	work   []ir.Global
}

// Sweep keeps one entry point at least, and the workgroup's size.
func (d *dialect) Sweep(m *ir.Module, wanted func(*ir.Func) bool) *ir.Module {
	if d.opaque { // unexplained words may refer to anything
		return m
	}
	s := &sweeper{m: m, funcs: map[ir.Global]*ir.Func{}, about: map[ir.Global][]*ir.Instr{}}
	var entries []ir.Global
	for _, decl := range m.Decls {
		switch subject := subjectOf(m, decl); {
		case opcodeOf(decl.Instr) == opEntryPoint:
			entries = append(entries, subject)
		case subject != ir.NoGlobal:
			s.about[subject] = append(s.about[subject], decl.Instr)
			if def := infoOf(m.Globals[subject].Def); opcodeOf(decl.Instr) == opDecorate &&
				def.class == classConstantCreation {
				s.mark(subject)
			}
		case decl.Defines == ir.NoGlobal:
			s.markUses(nil, decl.Instr)
		}
	}
	for _, f := range m.Funcs {
		s.funcs[f.Global] = f
		if wanted(f) {
			s.mark(f.Global)
		}
	}
	s.drain()
	if len(entries) > 0 && !slices.ContainsFunc(entries, s.has) {
		s.mark(entries[0])
		s.drain()
	}
	return s.swept()
}

// subjectOf returns the global that a declaration only describes, or NoGlobal.
func subjectOf(m *ir.Module, d ir.Decl) ir.Global {
	first := slices.IndexFunc(d.Args, func(o ir.Operand) bool { return o.Kind == ir.GlobalRef })
	if g := globalAt(d.Args, max(first, 0)); d.Defines == ir.NoGlobal && opcodeOf(d.Instr) != opGroupDecorate &&
		m.Globals[g].Def != nil {
		return g
	}
	return ir.NoGlobal
}

func (s *sweeper) has(g ir.Global) bool { return s.marked.has(uint32(g)) }

func (s *sweeper) mark(g ir.Global) {
	if !s.has(g) {
		s.marked.add(uint32(g))
		s.work = append(s.work, g)
	}
}

func (s *sweeper) markUses(f *ir.Func, in *ir.Instr) {
	if result := resultOf(s.m, f, in); result != nil {
		s.mark(result.Type)
	}
	for _, o := range in.Args {
		if g, ok := o.Global(); ok {
			s.mark(g)
		}
	}
}

func (s *sweeper) drain() {
	for ; len(s.work) > 0; s.work = s.work[1:] {
		g := s.work[0]
		s.mark(s.m.Globals[g].Type)
		if f := s.funcs[g]; f != nil {
			for in := range instructions(f) {
				s.markUses(f, in)
			}
		} else if def := s.m.Globals[g].Def; def != nil {
			s.markUses(nil, def)
		}
		for _, in := range s.about[g] {
			s.markUses(nil, in)
		}
	}
}

func (s *sweeper) swept() *ir.Module {
	out := *s.m
	out.Funcs = slices.DeleteFunc(slices.Clone(out.Funcs), func(f *ir.Func) bool { return !s.has(f.Global) })
	out.Decls = nil
	for _, d := range s.m.Decls {
		if g := max(d.Defines, subjectOf(s.m, d)); g != ir.NoGlobal && !s.has(g) {
			continue
		}
		if opcodeOf(d.Instr) == opEntryPoint { // its interface lists only what is left
			d.Instr = new(d.Copy())
			d.Args = slices.DeleteFunc(d.Args, func(o ir.Operand) bool {
				return o.Kind == ir.GlobalRef && !s.has(ir.Global(o.N))
			})
		}
		out.Decls = append(out.Decls, d)
	}
	return &out
}
