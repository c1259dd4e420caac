package diff

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// When a pass merges or splits blocks, several blocks of one side are a single
// block of the other. They form a chain. One of them, the leader, is matched
// with that block, and the others refer to the leader:
//
//	Before:  a ─► b ─► c     a is the leader of b and c
//	After:   a               a is the image of all three
//
// An edge or a phi that names any member is then compared as if it named the leader.

// leaderOf returns the leader of b's chain, or b if it is in none.
func (m *matching) leaderOf(s Side, b ir.BlockID) ir.BlockID {
	if leader := m.leaders[s][b]; leader != ir.NoBlock {
		return leader
	}
	return b
}

// image returns the block of the other side that b is, or is a part of.
func (m *matching) image(s Side, b ir.BlockID) ir.BlockID { return m.blocks[s][m.leaderOf(s, b)] }

// unmatched returns the blocks of a side that the other side does not have,
// and would show if it had.
func (m *matching) unmatched(s Side) []ir.BlockID {
	if m.funcs[s.Other()].Partial {
		return nil
	}
	var blocks []ir.BlockID
	for b := range m.funcs[s].Blocks() {
		if !m.paired(s, b.ID) {
			blocks = append(blocks, b.ID)
		}
	}
	return blocks
}

// chainByEdges guesses leaders from the graph alone. Blocks that always run one
// after the other form a chain, and an unmatched one belongs to the nearest
// matched one before it, or else after it. A new block that only jumps is
// in no chain.
func (m *matching) chainByEdges() {
	for _, s := range sides {
		if len(m.unmatched(s)) == 0 {
			continue
		}
		g := m.facts[s].Graph()
		adopt := func(b, by ir.BlockID) {
			if m.image(s, b) == ir.NoBlock && m.paired(s, m.leaderOf(s, by)) &&
				(s == Before || m.forwards(s, b) == ir.NoBlock) {
				m.leaders[s][b] = m.leaderOf(s, by)
			}
		}
		var links [][2]ir.BlockID
		for _, b := range g.RPO {
			if preds := g.Preds(b); len(preds) == 1 && len(g.Succs(preds[0])) == 1 && b != g.RPO[0] {
				links = append(links, [2]ir.BlockID{preds[0], b})
				adopt(b, preds[0])
			}
		}
		for i := range links {
			link := links[len(links)-1-i]
			adopt(link[0], link[1])
		}
	}
}

// chainByCode settles leaders once instructions are matched: a block belongs
// where most of its code is on the other side. A block that held only a jump
// keeps the leader of its chain.
func (m *matching) chainByCode() {
	for _, s := range sides {
		for _, b := range m.unmatched(s) {
			if m.forwards(s, b) == ir.NoBlock {
				m.leaders[s][b] = m.leaderByCode(s, b)
			}
		}
	}
}

// leadByName makes a member of a chain its leader if it has the name of the block that the chain stands for.
// Otherwise a name that both sides have would be shown as added or removed.
func (m *matching) leadByName() {
	for _, s := range sides {
		for leader, members := range m.chains(s) {
			whole := m.blocks[s][leader]
			name := m.funcs[s.Other()].Labels[whole].Name
			i := slices.IndexFunc(members, func(b ir.BlockID) bool { return m.funcs[s].Labels[b].Name == name })
			if name == "" || i < 0 || m.funcs[s].Labels[leader].Name == name {
				continue
			}
			namesake := members[i]
			for _, b := range members {
				m.leaders[s][b] = namesake
			}
			m.leaders[s][namesake] = ir.NoBlock
			m.blocks[s][leader] = ir.NoBlock
			m.blocks[s][namesake], m.blocks[s.Other()][whole] = whole, namesake
		}
	}
}

// leaderByCode returns the block whose counterpart has most of the matched code
// of b, if that is a fair share of b and the two blocks run in turn.
func (m *matching) leaderByCode(s Side, b ir.BlockID) ir.BlockID {
	code := m.shown(s, b)
	held := map[ir.BlockID]int{}
	best := ir.NoBlock
	for _, in := range code {
		if to := m.instrs[s][in.ID]; to.Instr != nil && in.Kind != ir.Phi && in.Kind != ir.Jump {
			held[to.Block]++
			if held[to.Block] > held[best] {
				best = to.Block
			}
		}
	}
	if best == ir.NoBlock {
		return ir.NoBlock
	}
	leader := m.blocks[s.Other()][best]
	if leader == ir.NoBlock || leader == m.leaders[s][b] {
		return leader
	}
	loops, dom := m.facts[s].Loops(), m.facts[s].Dom()
	fairShare := held[best] > 1 && 2*held[best] >= len(code)-1
	if fairShare && loops.Of(b) == loops.Of(leader) && (dom.Dominates(leader, b) || dom.Dominates(b, leader)) {
		return leader
	}
	return ir.NoBlock
}

// forwards returns the target of a block that holds only a jump, or NoBlock.
func (m *matching) forwards(s Side, b ir.BlockID) ir.BlockID {
	block := m.funcs[s].Block(b)
	if block == nil {
		return ir.NoBlock
	}
	for _, in := range block.Instrs {
		if in.Kind == ir.Jump {
			return in.Targets[0]
		} else if !isDebug(in) {
			break
		}
	}
	return ir.NoBlock
}
