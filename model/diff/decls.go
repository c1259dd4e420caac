package diff

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// classify reports what changed outside the bodies of functions.
func (d *Module) classify() *report {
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
		d.reportDecls(&r, subject{}, extra)
		return &r
	}
	if before.Dialect.Name() != after.Dialect.Name() {
		r.add(DeclChanged, subject{}, languageChanged{})
	} else if !d.fragment[Before] && !d.fragment[After] {
		for s, names := range d.declared {
			if len(names) > 0 {
				r.add(GlobalChanged, subject{}, prototypesOnlyOn{Side(s), names})
			}
		}
		d.compareAnnotations(&r, ir.NoGlobal, ir.NoGlobal)
		typesChanged := d.compareTypes(&r)
		d.compareNominals(&r, typesChanged)
	}
	return &r
}

func (d *Module) compareAnnotations(r *report, a, b ir.Global) {
	t := d.globals.tables
	d.compareDecls(r, subject{}, [2][]*ir.Instr{t[Before].annotations[a], t[After].annotations[b]})
}

// compareTypes reports what is said differently of types that are built alike.
// It returns whether it found anything.
func (d *Module) compareTypes(r *report) bool {
	type look struct{ built, annotations hash }
	g := d.globals
	var types [2][]ir.Global
	var looks [2][]look
	spare := map[look]int{} // how many more Before has than After
	for s, t := range g.tables {
		for global := range ir.Global(len(t.Globals)) {
			annotated := t.Globals[global].Def != nil && t.annotations[global] != nil
			if !t.nominal[global] && (t.declared[global] || annotated) {
				l := look{g.ids[s][global], 0}
				for _, in := range d.counted(t.annotations[global]) {
					l.annotations += hashInstr(in, g.ids[s])
				}
				types[s] = append(types[s], global)
				looks[s] = append(looks[s], l)
				if Side(s) == Before {
					spare[l]++
				} else {
					spare[l]--
				}
			}
		}
	}
	count, waiting := r.total[DeclChanged], map[hash][]ir.Global{}
	for _, s := range sides {
		for i, l := range looks[s] {
			switch alike := waiting[l.built]; {
			case s == Before && spare[l] > 0:
				spare[l]--
				waiting[l.built] = append(alike, types[s][i])
			case s == After && spare[l] < 0 && len(alike) > 0:
				spare[l]++
				waiting[l.built] = alike[1:]
				d.compareAnnotations(r, alike[0], types[s][i])
			}
		}
	}
	return r.total[DeclChanged] > count
}

// layouts hashes each type with the annotations on it and on its parts.
func (g *globals) layouts(s Side) []hash {
	t := g.tables[s]
	ids, salt := slices.Clone(g.ids[s]), make([]hash, len(t.Globals))
	for global := range t.annotations {
		salt[global] = t.hashAnnotations(global, g.ids[s])
	}
	t.hashAll(ids, salt)
	return ids
}

// compareNominals reports the variables that came, went or changed, and the
// annotations on them and on functions.
func (d *Module) compareNominals(r *report, typesChanged bool) {
	g := d.globals
	layouts := [2][]hash{g.layouts(Before), g.layouts(After)}
	for _, s := range sides {
		t := g.tables[s]
		for own := range ir.Global(len(t.Globals)) {
			mate := g.mates[s][own]
			if mate == ir.NoGlobal && t.nominal[own] && t.declared[own] {
				r.add(GlobalChanged, subject{}, declOnlyOn{s, t.Globals[own].Def})
			}
			if mate == ir.NoGlobal || s == Before {
				continue
			}
			d.compareAnnotations(r, mate, own)
			was, now := g.tables[Before].Globals[mate], t.Globals[own]
			annotated := t.annotations[own] != nil || g.tables[Before].annotations[mate] != nil
			switch {
			case d.Options.Debug && was.Name != now.Name && !annotated:
				r.add(DebugChanged, subject{}, globalRenamed{was.Symbol, now.Symbol})
			case !t.declared[own] || was.Def == nil:
			case g.tables[Before].hashDef(mate, g.ids[Before]) != t.hashDef(own, g.ids[After]):
				if d.sameGlobal(was.Type, now.Type) {
					r.add(DeclChanged, subject{}, declChanged{was.Def, now.Def})
				} else {
					r.add(DeclChanged, subject{}, globalRetyped{now.Symbol})
				}
			case !typesChanged && layouts[Before][was.Type] != layouts[After][now.Type]:
				r.add(DeclChanged, subject{}, globalRedecorated{now.Symbol})
			}
		}
	}
}

// counted returns the declarations that count.
func (d *Module) counted(decls []*ir.Instr) []*ir.Instr {
	return Shown(&ir.Block{Instrs: decls}, d.Options.Debug)
}

// compareDecls reports the difference between two sets of declarations.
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
	d.reportDecls(r, about, decls)
}

// reportDecls reports declarations that only one side has. One that went and one
// that came with the same operation are one that changed.
func (d *Module) reportDecls(r *report, about subject, only [2][]*ir.Instr) {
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
	paired := map[*ir.Instr]bool{}
	for _, p := range Align(ops[Before], ops[After]) {
		x, y := only[Before][p[Before]], only[After][p[After]]
		paired[x], paired[y] = true, true
		r.add(kind(y), about, declChanged{x, y})
	}
	for _, s := range sides {
		for _, in := range only[s] {
			if !paired[in] {
				r.add(kind(in), about, declOnlyOn{s, in})
			}
		}
	}
}
