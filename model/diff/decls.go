package diff

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
)

// describe words what changed outside the bodies of functions.
func (d *Module) describe() []Change {
	var r report
	before, after := d.Modules[Before], d.Modules[After]
	if d.Options.SameIDs { // a pass only appends
		var extra [2][]*ir.Instr
		for s, m := range d.Modules {
			for _, decl := range m.Decls[min(len(before.Decls), len(after.Decls)):] {
				if decl.Defines == ir.NoGlobal && !isDebug(decl.Instr) {
					extra[s] = append(extra[s], decl.Instr)
				}
			}
		}
		d.wordDecls(&r, subject{}, extra)
		return r.changes()
	}
	if was, now := before.Dialect.Name(), after.Dialect.Name(); was != now {
		r.add(DeclChanged, subject{}, func() string { return "The program is now " + now + ", not " + was })
	} else if !d.fragment[Before] && !d.fragment[After] {
		for s, names := range d.declared {
			if len(names) > 0 {
				r.add(GlobalChanged, subject{}, func() string {
					return phrase.Noun(len(names), "Declaration") + " of " + listed(names, func(name string) string { return name }) + " " + onlyOn[s].String()
				})
			}
		}
		d.compareDecls(&r, subject{}, [2][]*ir.Instr{d.globals.tables[Before].remarks[ir.NoGlobal], d.globals.tables[After].remarks[ir.NoGlobal]})
		d.compareIndividuals(&r, d.compareTypes(&r))
	}
	return r.changes()
}

func (d *Module) compareRemarks(r *report, a, b ir.Global) {
	t := d.globals.tables
	d.compareDecls(r, subject{}, [2][]*ir.Instr{t[Before].remarks[a], t[After].remarks[b]})
}

// compareTypes words what is said differently of types that are built alike.
// It reports whether it found anything.
func (d *Module) compareTypes(r *report) bool {
	type look struct{ built, remarks hash }
	g := d.globals
	var types [2][]ir.Global
	var looks [2][]look
	spare := map[look]int{} // how many more Before has than After
	for s, t := range g.tables {
		for global := range ir.Global(len(t.Globals)) {
			if !t.individual[global] && (t.declared[global] || t.Globals[global].Def != nil && t.remarks[global] != nil) {
				l := look{g.ids[s][global], 0}
				for _, in := range d.counted(t.remarks[global]) {
					l.remarks += hashInstr(in, g.ids[s])
				}
				types[s], looks[s], spare[l] = append(types[s], global), append(looks[s], l), spare[l]+1-2*s
			}
		}
	}
	count, waiting := r.total[DeclChanged], map[hash][]ir.Global{}
	for _, s := range sides {
		for i, l := range looks[s] {
			switch alike := waiting[l.built]; {
			case s == Before && spare[l] > 0:
				spare[l], waiting[l.built] = spare[l]-1, append(alike, types[s][i])
			case s == After && spare[l] < 0 && len(alike) > 0:
				spare[l], waiting[l.built] = spare[l]+1, alike[1:]
				d.compareRemarks(r, alike[0], types[s][i])
			}
		}
	}
	return r.total[DeclChanged] > count
}

// layouts hashes each type with the remarks on it and on its parts.
func (g *globals) layouts(s Side) []hash {
	t := g.tables[s]
	ids, salt := slices.Clone(g.ids[s]), make([]hash, len(t.Globals))
	for global := range t.remarks {
		salt[global] = t.hashRemarks(global, g.ids[s])
	}
	t.hashAll(ids, salt)
	return ids
}

// compareIndividuals words the variables that came, went or changed, and the
// remarks on them and on functions.
func (d *Module) compareIndividuals(r *report, typesChanged bool) {
	g := d.globals
	layouts := [2][]hash{g.layouts(Before), g.layouts(After)}
	for _, s := range sides {
		t := g.tables[s]
		for own := range ir.Global(len(t.Globals)) {
			mate := g.mates[s][own]
			if mate == ir.NoGlobal && t.individual[own] && t.declared[own] {
				r.add(GlobalChanged, subject{}, func() string { return d.declText(s, t.Globals[own].Def) + " " + onlyOn[s].String() })
			}
			if mate == ir.NoGlobal || s == Before {
				continue
			}
			d.compareRemarks(r, mate, own)
			was, now := g.tables[Before].Globals[mate], t.Globals[own]
			switch {
			case d.Options.Debug && was.Name != now.Name && t.remarks[own] == nil && g.tables[Before].remarks[mate] == nil:
				r.add(DebugChanged, subject{}, func() string { return "Global " + was.String() + " renamed " + now.String() })
			case !t.declared[own] || was.Def == nil:
			case g.tables[Before].hashDef(mate, g.ids[Before]) != t.hashDef(own, g.ids[After]):
				r.add(DeclChanged, subject{}, func() string {
					if !d.sameGlobal(was.Type, now.Type) {
						return "The type of " + now.String() + " changed"
					}
					return d.declText(Before, was.Def) + " became " + d.declText(After, now.Def)
				})
			case !typesChanged && layouts[Before][was.Type] != layouts[After][now.Type]:
				r.add(DeclChanged, subject{}, func() string { return "The type of " + now.String() + " is decorated differently" })
			}
		}
	}
}

// counted returns the declarations that count.
func (d *Module) counted(decls []*ir.Instr) []*ir.Instr {
	return Shown(&ir.Block{Instrs: decls}, d.Options.Debug)
}

// compareDecls words the difference between two sets of declarations.
func (d *Module) compareDecls(r *report, about subject, decls [2][]*ir.Instr) {
	if len(decls[Before])+len(decls[After]) == 0 {
		return
	}
	has := map[hash][2]bool{}
	for s := range decls {
		decls[s] = d.counted(decls[s])
		for _, in := range decls[s] {
			h := hashInstr(in, d.globals.ids[s])
			on := has[h]
			on[s] = true
			has[h] = on
		}
	}
	for _, s := range sides {
		decls[s] = slices.DeleteFunc(slices.Clone(decls[s]), func(in *ir.Instr) bool {
			return has[hashInstr(in, d.globals.ids[s])][s.Other()]
		})
	}
	d.wordDecls(r, about, decls)
}

// wordDecls words declarations that only one side has. One that went and one
// that came with the same operation are one that changed.
func (d *Module) wordDecls(r *report, about subject, only [2][]*ir.Instr) {
	kind := func(in *ir.Instr) Kind {
		if isDebug(in) {
			return DebugChanged
		}
		return DeclChanged
	}
	var ops [2][]string
	for s := range only {
		for _, in := range only[s] {
			ops[s] = append(ops[s], mnemonic(in))
		}
	}
	worded := map[*ir.Instr]bool{}
	for _, p := range Align(ops[Before], ops[After]) {
		x, y := only[Before][p[Before]], only[After][p[After]]
		worded[x], worded[y] = true, true
		r.add(kind(y), about, func() string { return d.declText(Before, x) + " became " + d.declText(After, y) })
	}
	for _, s := range sides {
		for _, in := range only[s] {
			if !worded[in] {
				r.add(kind(in), about, func() string { return d.declText(s, in) + " " + onlyOn[s].String() })
			}
		}
	}
}

func (d *Module) declText(s Side, in *ir.Instr) string {
	m := d.Modules[s]
	return quoted(strings.TrimSpace(m.Dialect.Text(m, nil, in)))
}
