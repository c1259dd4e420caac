package diff

import "github.com/cfgstep/cfgstep/model/ir"

// A namespace is the labels or the values of both sides.
type namespace[ID ~int32] struct {
	symbols [2][]ir.Symbol
	defined [2][]bool
	mates   [2][]ID
}

// matchUndefined pairs the labels and values that a side uses without showing
// their definition, as a fragment or a broken function does. They go by name,
// or lacking one, by where matched instructions use them.
func (m *matching) matchUndefined() {
	labels := namespace[ir.BlockID]{mates: m.blocks}
	values := namespace[ir.Value]{mates: m.values}
	for s, f := range m.funcs {
		labels.symbols[s] = f.Labels
		labels.defined[s] = make([]bool, len(f.Labels))
		values.symbols[s] = f.Values
		values.defined[s] = make([]bool, len(f.Values))
		for _, v := range f.Params {
			values.defined[s][v] = true
		}
		for b := range f.Blocks() {
			labels.defined[s][b.ID] = true
			for _, in := range b.Instrs {
				for _, v := range in.Results {
					values.defined[s][v] = true
				}
			}
		}
	}
	labels.pairByName()
	values.pairByName()
	for _, to := range m.instrs[Before] {
		if to.Instr == nil {
			continue
		}
		x, y := m.instrs[After][to.Instr.ID].Instr, to.Instr
		for i := range min(len(x.Targets), len(y.Targets)) {
			labels.pairIfUndefined(x.Targets[i], y.Targets[i])
		}
		for i := range min(len(x.Args), len(y.Args)) {
			switch a, b := x.Args[i], y.Args[i]; {
			case a.Kind != b.Kind:
			case a.Kind == ir.LocalRef || a.Kind == ir.Mention:
				values.pairIfUndefined(ir.Value(a.N), ir.Value(b.N))
			case a.Kind == ir.LabelRef:
				labels.pairIfUndefined(ir.BlockID(a.N), ir.BlockID(b.N))
			}
		}
	}
}

func (n *namespace[ID]) pairByName() {
	named := map[string]ID{}
	for _, s := range sides {
		for id, symbol := range n.symbols[s] {
			if symbol.Name == "" || n.mates[s][id] >= 0 {
				continue
			}
			if s == Before {
				named[symbol.Name] = ID(id)
			} else if a, ok := named[symbol.Name]; ok {
				n.pairIfUndefined(a, ID(id))
			}
		}
	}
}

// pairIfUndefined pairs two that are free and not both defined, unless their names differ.
func (n *namespace[ID]) pairIfUndefined(a, b ID) {
	x, y := n.symbols[Before][a].Name, n.symbols[After][b].Name
	if n.mates[Before][a] < 0 && n.mates[After][b] < 0 && (!n.defined[Before][a] || !n.defined[After][b]) &&
		(x == y || x == "" || y == "") {
		n.mates[Before][a], n.mates[After][b] = b, a
	}
}
