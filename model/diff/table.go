package diff

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A table is what one module's globals are.
//
// Types and constants are the same if they are built alike. Functions,
// variables, undefined names and decorated constants are nominal: two may
// look alike and still differ, so they are paired one to one.
type table struct {
	*ir.Module
	funcs    map[ir.Global]int
	graphs   map[string]int // by name, the functions that are no global, as in DOT and machine IR
	declared []bool
	nominal  []bool

	// annotations are the declarations that say something of a global, such as its
	// decorations. Those of NoGlobal concern the whole module.
	annotations map[ir.Global][]*ir.Instr
	// placeholders are the globals by which annotations refer to locals, by their number.
	placeholders map[uint32]ir.Global

	order, cyclic []ir.Global // each after its parts; and those in or above a cycle
}

func newTable(m *ir.Module) *table {
	t := &table{Module: m, funcs: map[ir.Global]int{}, graphs: map[string]int{},
		annotations: map[ir.Global][]*ir.Instr{}, placeholders: map[uint32]ir.Global{},
		declared: make([]bool, len(m.Globals)), nominal: make([]bool, len(m.Globals))}
	for i, f := range m.Funcs {
		t.funcs[f.Global], t.nominal[f.Global] = i, true
		if f.Global == ir.NoGlobal {
			t.graphs[f.Name] = i
		}
	}
	for _, d := range m.Decls {
		g := d.Defines
		if g != ir.NoGlobal && m.Globals[g].Def == d.Instr {
			t.declared[g] = true
			if m.Globals[g].Type != ir.NoGlobal && d.Effect != ir.Pure && d.Effect != ir.Debug {
				t.nominal[g] = true
			}
			continue
		}
		i := slices.IndexFunc(d.Args, func(o ir.Operand) bool { return o.Kind == ir.GlobalRef })
		if g == ir.NoGlobal && i >= 0 {
			g = ir.Global(d.Args[i].N)
		}
		t.annotations[g] = append(t.annotations[g], d.Instr)
		t.nominal[g] = t.nominal[g] || m.Globals[g].Type != ir.NoGlobal && !isDebug(d.Instr)
	}
	t.findUndefined()
	t.sort()
	return t
}

// findUndefined tells the names that are used without a definition from those
// that only annotations have.
func (t *table) findUndefined() {
	use := func(g ir.Global) { t.nominal[g] = t.nominal[g] || t.Globals[g].Def == nil }
	for g := range t.Globals {
		t.eachPart(ir.Global(g), use)
	}
	for _, f := range t.Funcs {
		use(f.Result)
		for _, v := range f.Values {
			use(v.Type)
		}
		eachUse(f, func(_ *ir.Instr, g ir.Global) { use(g) })
	}
	t.nominal[ir.NoGlobal] = false
	for g, def := range t.Globals {
		if def.Def == nil && !t.nominal[g] && def.Num != 0 {
			t.placeholders[def.Num] = ir.Global(g)
		}
	}
}

// eachUse visits the globals that the code of f uses, debug information aside.
func eachUse(f *ir.Func, visit func(*ir.Instr, ir.Global)) {
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			for _, o := range in.Args {
				if g, ok := o.Global(); ok && !isDebug(in) {
					visit(in, g)
				}
			}
		}
	}
}

// eachPart visits the type and the operands of a global's definition.
func (t *table) eachPart(g ir.Global, visit func(ir.Global)) {
	if def := t.Globals[g]; def.Def != nil {
		visit(def.Type)
		for _, o := range def.Def.Args {
			if part, ok := o.Global(); ok {
				visit(part)
			}
		}
	}
}

// sort orders the types and constants by Kahn's algorithm.
func (t *table) sort() {
	waits := make([]int32, len(t.Globals))
	users := make([][]ir.Global, len(t.Globals))
	plain := func(g ir.Global) bool { return !t.nominal[g] && t.Globals[g].Def != nil }
	for g := range ir.Global(len(t.Globals)) {
		if !plain(g) {
			continue
		}
		t.eachPart(g, func(part ir.Global) {
			if plain(part) {
				waits[g]++
				users[part] = append(users[part], g)
			}
		})
		if waits[g] == 0 {
			t.order = append(t.order, g)
		}
	}
	for i := 0; i < len(t.order); i++ {
		for _, g := range users[t.order[i]] {
			waits[g]--
			if waits[g] == 0 {
				t.order = append(t.order, g)
			}
		}
	}
	for g, n := range waits {
		if n > 0 {
			t.cyclic = append(t.cyclic, ir.Global(g))
		}
	}
}

// deepestCycle is how many levels of a recursive type are compared.
const deepestCycle = 32

// hashAll fills in the hashes of types and constants, given those of
// the nominal globals. Each may be salted with more than its definition.
func (t *table) hashAll(ids, salt []hash) {
	of := func(g ir.Global) hash {
		if salt != nil {
			return t.hashDef(g, ids).mix(salt[g])
		}
		return t.hashDef(g, ids)
	}
	for _, g := range t.order {
		ids[g] = of(g)
	}
	next := make([]hash, len(t.cyclic))
	for round := range deepestCycle + 1 {
		for i, g := range t.cyclic {
			if round > 0 {
				next[i] = of(g)
			}
		}
		for i, g := range t.cyclic {
			ids[g] = next[i]
		}
	}
}

// hashDef hashes the definition of g without its name.
func (t *table) hashDef(g ir.Global, ids []hash) hash {
	def := t.Globals[g]
	if def.Def == nil {
		return 0
	}
	key, _ := t.key(g)
	return hashOperands(hashText(key).mix(ids[def.Type]), def.Def, ids)
}

// key returns the key of a global's definition. If that starts with the name
// that it defines, it is returned without.
func (t *table) key(g ir.Global) (key string, named bool) {
	key = opKey(t.Globals[g].Def)
	if _, rest, ok := strings.Cut(key, " = "); ok && t.declared[g] {
		return rest, true
	}
	return key, false
}

// hashAnnotations hashes what is said of g, in any order, debug information aside.
func (t *table) hashAnnotations(g ir.Global, ids []hash) (sum hash) {
	for _, in := range t.annotations[g] {
		if !isDebug(in) {
			sum += hashInstr(in, ids)
		}
	}
	return sum
}

// linkName returns the name of a nominal global if that is more than a label for
// readers: if its definition spells it, or stands somewhere else.
func (t *table) linkName(g ir.Global) string {
	if i, ok := t.funcs[g]; ok && t.Funcs[i].Entry() != ir.NoBlock {
		return ""
	} else if !ok && t.Globals[g].Def != nil {
		if _, named := t.key(g); !named {
			return ""
		}
	}
	return t.Globals[g].Name
}
