package spirv

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A scope holds the names in use, each with the next suffix to try for it.
type scope map[string]int

// claim takes name, or if it is in use here or in outer, the first free one of
// name_0, name_1 and so on. Unlike an id, that suffix survives renumbering.
func (s scope) claim(name string, outer scope) string {
	free := name
	for s.has(free) || outer.has(free) {
		free = name + "_" + strconv.Itoa(s[name])
		s[name]++
	}
	s[free] = 0
	return free
}

func (s scope) has(name string) bool {
	_, ok := s[name]
	return ok
}

// nameSymbols gives each numbered id its OpName, and each function a name.
func (d *dialect) nameSymbols(m *ir.Module, spelled idTable[string], ids int) {
	var given idTable[string]
	for _, decl := range m.Decls {
		if opcodeOf(decl.Instr) != opName {
			continue
		}
		if g := globalAt(decl.Args, 0); g != ir.NoGlobal && m.Globals[g].Name == "" && m.Globals[g].Num != 0 {
			if given.dense == nil {
				given = newIDTable[string](ids + 1)
			}
			name := given.at(m.Globals[g].Num)
			*name = cmp.Or(*name, stringAt(decl.Args[1:]))
		}
	}
	if given.dense != nil {
		d.applyNames(m, given)
	}
	nameFuncs(m)
	d.members = sync.OnceValue(func() map[member]string { return memberNames(m) })
	d.spelling = sync.OnceValue(func() *spelling {
		if d.text || d.opaque { // unexplained words may refer to ids by number
			return &spelling{names: spelled}
		}
		return spellNames(m, len(given.dense))
	})
}

func (d *dialect) applyNames(m *ir.Module, given idTable[string]) {
	name := func(symbols iter.Seq[*ir.Symbol], outer scope) scope {
		names := scope{}
		for s := range symbols {
			if s.Name != "" {
				names[s.Name] = 0
			}
		}
		for s := range symbols {
			if given.get(s.Num) != "" {
				s.Name = names.claim(given.get(s.Num), outer)
			}
		}
		return names
	}
	isLocal := func(g *ir.GlobalDef) bool { return g.Def == nil && d.defined.has(g.Num) }
	globals := name(func(yield func(*ir.Symbol) bool) {
		for i := range m.Globals {
			if g := &m.Globals[i]; !isLocal(g) && !yield(&g.Symbol) {
				return
			}
		}
	}, nil)
	for _, f := range m.Funcs {
		name(locals(f), globals)
	}
	for i := range m.Globals {
		if g := &m.Globals[i]; isLocal(g) {
			g.Name = cmp.Or(g.Name, given.get(g.Num))
		}
	}
}

func locals(f *ir.Func) iter.Seq[*ir.Symbol] {
	return func(yield func(*ir.Symbol) bool) {
		for _, symbols := range [][]ir.Symbol{f.Labels, f.Values} {
			for i := range symbols {
				if !yield(&symbols[i]) {
					return
				}
			}
		}
	}
}

// nameFuncs shows a function by its symbol, or if that has no name, by the
// name of its entry point.
func nameFuncs(m *ir.Module) {
	entries, names := map[ir.Global]string{}, scope{}
	for _, d := range m.Decls {
		if g := globalAt(d.Args, 1); g != ir.NoGlobal && opcodeOf(d.Instr) == opEntryPoint {
			entries[g] = cmp.Or(entries[g], stringAt(d.Args[2:]))
		}
	}
	for _, f := range m.Funcs {
		if name := m.Globals[f.Global].Name; name != "" {
			f.Name = names.claim(name, nil)
		}
	}
	for _, f := range m.Funcs {
		if f.Global == ir.NoGlobal {
			f.Name = names.claim("(no function)", nil)
		} else if f.Name == "" {
			f.Name = names.claim(cmp.Or(entries[f.Global], m.Globals[f.Global].String()), nil)
		}
	}
}

// A spelling says how assembly writes the ids of the file.
type spelling struct {
	names idTable[string] // empty for an id that is written as its number
	taken scope           // the names that are not those of symbols too

	complete bool // names has the ids that passes made too
}

// spellNames makes assembly names from a binary's. They must be identifiers,
// and distinct in the whole module.
func spellNames(m *ir.Module, ids int) *spelling {
	sp := &spelling{names: newIDTable[string](ids), taken: scope{}}
	if ids == 0 {
		return sp
	}
	spell := func(s *ir.Symbol) {
		if s.Name != "" && sp.names.get(s.Num) == "" {
			*sp.names.at(s.Num) = sp.taken.claim(identifier(s.Name), nil)
		}
	}
	for i := range m.Globals {
		if m.Globals[i].Def != nil {
			spell(&m.Globals[i].Symbol)
		}
	}
	for _, f := range m.Funcs {
		for s := range locals(f) {
			spell(s)
		}
	}
	return sp
}

func identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if r < 0x80 && isNameByte(byte(r)) {
			return r
		}
		return '_'
	}, name)
	if isDigit(name[0]) {
		return "_" + name
	}
	return name
}

// A member is a field of a struct type.
type member struct {
	of    ir.Global
	index uint32
}

func memberNames(m *ir.Module) map[member]string {
	names := map[member]string{}
	for _, d := range m.Decls {
		if opcodeOf(d.Instr) == opMemberName && len(d.Args) > 2 {
			names[member{globalAt(d.Args, 0), d.Args[1].N}] = stringAt(d.Args[2:])
		}
	}
	return names
}
