package diff

import "github.com/cfgstep/cfgstep/model/ir"

// matchByID matches two snapshots of one timeline. It reads the instructions
// only of blocks that the snapshots do not share.
func (m *matching) matchByID() {
	before, after := m.funcs[Before], m.funcs[After]
	for v := range ir.Value(min(len(before.Values), len(after.Values))) {
		m.pairValues(v, v)
	}
	for b := range ir.BlockID(min(len(before.Labels), len(after.Labels))) {
		if (before.Block(b) == nil) == (after.Block(b) == nil) {
			m.pairBlocks(b, b)
		}
	}
	old := map[ir.InstrID]Place{}
	definers := map[ir.Value]int{} // how many more instructions define it after than before
	for _, s := range sides {
		for b := range m.funcs[s].Blocks() {
			if m.shares(b.ID) {
				continue
			}
			for _, in := range m.shown(s, b.ID) {
				if s == Before {
					old[in.ID] = Place{b.ID, in}
				} else if was, ok := old[in.ID]; ok {
					m.pairInstrs(was, Place{b.ID, in})
				}
				for _, v := range in.Results {
					definers[v] += 2*int(s) - 1
				}
			}
		}
	}
	for v, more := range definers {
		if more != 0 && int(v) < min(len(before.Values), len(after.Values)) {
			m.values[Before][v], m.values[After][v] = noValue, noValue
		}
	}
	m.pairRedeclared()
	m.chainByEdges()
	m.chainByCode()
}

// pairRedeclared pairs a block's merge declaration with one that was put in its place.
func (m *matching) pairRedeclared() {
	for b := range m.funcs[After].Blocks() {
		if m.funcs[Before].Block(b.ID) == nil || m.shares(b.ID) {
			continue
		}
		was, now := m.unpairedMerge(Before, b.ID), m.unpairedMerge(After, b.ID)
		if was != nil && now != nil && was.Kind == now.Kind {
			m.pairInstrs(Place{b.ID, was}, Place{b.ID, now})
		}
	}
}

func (m *matching) unpairedMerge(s Side, b ir.BlockID) *ir.Instr {
	for _, decl := range m.funcs[s].Block(b).Merges() {
		if m.instrs[s][decl.ID].Instr == nil {
			return decl
		}
	}
	return nil
}
