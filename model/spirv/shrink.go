package spirv

import (
	"fmt"
	"slices"
	"strings"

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
			if def := infoOf(m.Globals[subject].Def); opcodeOf(decl.Instr) == opDecorate && def.class == classConstantCreation {
				s.mark(subject)
			}
		case decl.Defines == ir.NoGlobal:
			s.markUses(nil, decl.Instr)
		}
	}
	for _, f := range m.Funcs {
		if s.funcs[f.Global] = f; wanted(f) {
			s.mark(f.Global)
		}
	}
	if s.drain(); len(entries) > 0 && !slices.ContainsFunc(entries, s.has) {
		s.mark(entries[0])
		s.drain()
	}
	return s.swept()
}

// subjectOf returns the global that a declaration only describes, or NoGlobal.
func subjectOf(m *ir.Module, d ir.Decl) ir.Global {
	first := slices.IndexFunc(d.Args, func(o ir.Operand) bool { return o.Kind == ir.GlobalRef })
	if g := globalAt(d.Args, max(first, 0)); d.Defines == ir.NoGlobal && opcodeOf(d.Instr) != opGroupDecorate && m.Globals[g].Def != nil {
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
			d.Args = slices.DeleteFunc(d.Args, func(o ir.Operand) bool { return o.Kind == ir.GlobalRef && !s.has(ir.Global(o.N)) })
		}
		out.Decls = append(out.Decls, d)
	}
	return &out
}

// Anonymize drops debug and non-semantic instructions and decorations that are
// strings, and calls the entry points main. The ids become numbers.
func (d *dialect) Anonymize(m *ir.Module) (*ir.Module, error) {
	telling := func(in *ir.Instr) bool { return d.tells(m, in) }
	out, renamed := m.Without(telling), 0
	for i, f := range out.Funcs {
		out.Funcs[i] = new(*f)
		out.Funcs[i].Head, out.Funcs[i].Tail = slices.DeleteFunc(slices.Clone(f.Head), telling), slices.DeleteFunc(slices.Clone(f.Tail), telling)
	}
	for i, decl := range out.Decls {
		if at := nameOperand(decl.Instr); at >= 0 {
			name := strings.TrimSuffix(fmt.Sprint("main_", renamed), "_0")
			end := min(at+len(appendString(nil, stringAt(decl.Args[at:]))), len(decl.Args))
			out.Decls[i].Instr, renamed = new(decl.Copy()), renamed+1
			out.Decls[i].Args = slices.Replace(out.Decls[i].Args, at, end, literals(appendString(nil, name)...)...)
		}
	}
	unnamed := *d
	unnamed.generator, unnamed.bound = 0, m.Bound // so that no name counts as a pass's, to be written
	unnamed.header.bound, out.Dialect = m.Bound, &unnamed
	binary, err := unnamed.writeBinary(out)
	if err != nil {
		return nil, err
	}
	return Read(binary, Options{})
}

// tells reports whether an instruction only says where the module came from.
func (d *dialect) tells(m *ir.Module, in *ir.Instr) bool {
	switch name := infoOf(in).name; {
	case in.Effect == ir.Debug, strings.Contains(name, "DecorateString"):
		return true
	case strings.HasPrefix(name, "OpExtInst") && name != "OpExtInstImport":
		return d.sets[m.Globals[globalAt(in.Args, 0)].Num].isNonSemantic()
	case name == "OpExtInstImport":
		return strings.HasPrefix(stringAt(in.Args), "NonSemantic.") || strings.Contains(stringAt(in.Args), "DebugInfo")
	}
	return false
}

// nameOperand returns where the name of an entry point or a linked symbol starts, or -1.
func nameOperand(in *ir.Instr) int {
	const linkageAttributes = 41
	if op := opcodeOf(in); len(in.Args) > 2 && (op == opEntryPoint || op == opDecorate && literalAt(in.Args, 1) == linkageAttributes) {
		return 2
	}
	return -1
}
