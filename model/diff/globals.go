package diff

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// globals is the matching of two modules' globals.
type globals struct {
	tables [2]*table
	ids    [2][]hash      // equal for globals that are the same
	mates  [2][]ir.Global // of the nominal globals

	// While nominal globals are paired, they are the nodes of two graphs.
	graphs  [2]*graph
	members [2][]member
}

// A member is a nominal global, with hashes in which all others look alike.
type member struct {
	global           ir.Global
	fn               *ir.Func
	def, annotations hash
}

func matchGlobals(mods [2]*ir.Module) *globals {
	g := &globals{}
	for _, s := range sides {
		t := newTable(mods[s])
		g.tables[s] = t
		g.ids[s] = make([]hash, len(t.Globals))
		g.mates[s] = make([]ir.Global, len(t.Globals))
		t.hashAll(g.ids[s], nil)
		g.gather(s)
	}
	for a, b := range g.pairNominals() {
		if b != noNode {
			x, y := g.members[Before][a].global, g.members[After][b].global
			g.mates[Before][x], g.mates[After][y] = y, x
		}
	}
	for _, s := range sides {
		for _, m := range g.members[s] {
			g.ids[s][m.global] = hash(s).mix(hash(m.global))
			if mate := g.mates[s][m.global]; s == After && mate != ir.NoGlobal {
				g.ids[s][m.global] = g.ids[Before][mate]
			}
		}
		g.tables[s].hashAll(g.ids[s], nil)
	}
	g.resolveByName()
	g.graphs, g.members = [2]*graph{}, [2][]member{}
	return g
}

// gather makes the graph of a side's nominal globals: variables, then functions.
func (g *globals) gather(s Side) {
	t := g.tables[s]
	ids := g.ids[s]
	graph := &graph{}
	nodeOf := filled(len(t.Globals), noNode)
	add := func(global ir.Global, f *ir.Func) {
		m := member{global, f, t.hashDef(global, ids), t.hashAnnotations(global, ids)}
		label := m.def.mix(m.annotations).mix(hashText(t.linkName(global)))
		symbol := t.Globals[global].Symbol
		if f != nil {
			label = label.mix(hashBody(f, ids))
			if f.Name != symbol.String() { // that of its entry point
				symbol.Name = f.Name
			}
		}
		nodeOf[global] = graph.add(label, symbol)
		g.members[s] = append(g.members[s], m)
	}
	for global, nominal := range t.nominal {
		if _, isFunc := t.funcs[ir.Global(global)]; nominal && !isFunc {
			add(ir.Global(global), nil)
		}
	}
	for _, f := range t.Funcs {
		if f.Global != ir.NoGlobal {
			add(f.Global, f)
		}
	}
	for n, m := range g.members[s] {
		t.eachPart(m.global, func(part ir.Global) { graph.refer(node(n), nodeOf[part], 0) })
		if m.fn == nil {
			continue
		}
		// The role of a use is the code that leads up to it.
		seen, recent := map[ir.Global]bool{}, hash(0)
		eachUse(m.fn, func(in *ir.Instr, used ir.Global) {
			if nodeOf[used] != noNode && !seen[used] {
				seen[used] = true
				graph.refer(node(n), nodeOf[used], uint16(recent.mix(hashInstr(in, ids))))
			}
			recent = ids[used]
		})
	}
	g.graphs[s] = graph
}

func hashBody(f *ir.Func, ids []hash) (h hash) {
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			if !isDebug(in) {
				h = h.mix(hashInstr(in, ids))
			}
		}
	}
	return h
}

// pairNominals returns the mate of each member of Before.
func (g *globals) pairNominals() []node {
	before, after := g.graphs[Before], g.graphs[After]
	if slices.Equal(before.labels, after.labels) && slices.Equal(before.refs, after.refs) {
		byPosition := make([]node, before.len())
		for n := range byPosition {
			byPosition[n] = node(n)
		}
		return byPosition
	}
	p := newPairing(g.graphs)
	p.affinity = g.affinity
	if a, b := g.soleFunc(Before), g.soleFunc(After); a != noNode && b != noNode {
		p.accept(a, b)
	}
	byName := func(s Side, n node) hash { return hashText(g.graphs[s].symbols[n].String()) }
	byAnnotations := func(s Side, n node) hash { return g.members[s][n].annotations }
	byDef := func(s Side, n node) hash { return g.members[s][n].def }
	p.run(p.byLabel, byName, byAnnotations, byDef)
	return p.mates[Before]
}

// soleFunc returns the only function that has a body, or noNode.
func (g *globals) soleFunc(s Side) node {
	sole := noNode
	for n, m := range g.members[s] {
		if m.fn != nil && m.fn.Entry() != ir.NoBlock {
			if sole != noNode {
				return noNode
			}
			sole = node(n)
		}
	}
	return sole
}

func (g *globals) affinity(a, b node) int {
	x, y := g.members[Before][a], g.members[After][b]
	before, after := g.tables[Before], g.tables[After]
	defs := [2]*ir.Instr{before.Globals[x.global].Def, after.Globals[y.global].Def}
	was, now := before.linkName(x.global), after.linkName(y.global)
	sameInitializer := x.def == y.def && x.fn == nil && defs[Before] != nil && len(defs[Before].Args) > 0
	switch {
	case was != "" && now != "" && was != now && !sameInitializer:
		return never // only a variable with a value of its own can be renamed
	case (was != "" || now != "") && before.Globals[x.global].Name == after.Globals[y.global].Name:
		return topScore
	case defs[Before] == nil || defs[After] == nil:
		return 4
	case (x.fn == nil) != (y.fn == nil):
		return never
	}
	score := 2
	if x.def == y.def {
		score += 2
	}
	if x.annotations == y.annotations && x.annotations != 0 {
		score += 4
	}
	sameVariable := x.fn == nil && x.def == y.def && x.annotations == y.annotations
	was, now = before.Globals[x.global].Name, after.Globals[y.global].Name
	switch {
	case sameVariable || g.graphs[Before].labels[a] == g.graphs[After].labels[b]:
		score += 3
	case x.fn != nil && was != "" && was == now: // inlining may leave a function nothing else
		score += 3
	case was != "" && now != "" && stem(was) != stem(now):
		score -= 6
	}
	return score
}

// resolveByName lets a type or constant that a fragment only names be its
// namesake on the other side.
func (g *globals) resolveByName() {
	for _, s := range sides {
		lacking := map[string]ir.Global{}
		for _, m := range g.members[s] {
			if def := g.tables[s].Globals[m.global]; def.Def == nil && g.mates[s][m.global] == ir.NoGlobal {
				lacking[def.String()] = m.global
			}
		}
		other := g.tables[s.Other()]
		for global := 0; len(lacking) > 0 && global < len(other.Globals); global++ {
			own, ok := lacking[other.Globals[global].String()]
			if ok && other.declared[global] && !other.nominal[global] {
				g.ids[s][own] = g.ids[s.Other()][global]
			}
		}
	}
}

// funcBefore returns the index in Before of the counterpart of f, or -1.
func (g *globals) funcBefore(f *ir.Func) int {
	before := g.tables[Before]
	if f.Global != ir.NoGlobal {
		if i, ok := before.funcs[g.mates[After][f.Global]]; ok && before.Funcs[i].Global != ir.NoGlobal {
			return i
		}
		return -1
	}
	if i, ok := before.graphs[f.Name]; ok {
		return i
	}
	if len(before.graphs) == 1 && len(g.tables[After].graphs) == 1 { // it was renamed
		return before.funcs[ir.NoGlobal]
	}
	return -1
}

// localAnnotations returns the annotations on a value or a block, and their hash.
func (g *globals) localAnnotations(s Side, local ir.Symbol) ([]*ir.Instr, hash) {
	if g == nil {
		return nil, 0
	}
	t := g.tables[s]
	if placeholder, ok := t.placeholders[local.Num]; ok {
		return t.annotations[placeholder], t.hashAnnotations(placeholder, g.ids[s])
	}
	return nil, 0
}
