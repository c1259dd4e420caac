package diff

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// matchByContent matches two functions whose ids are unrelated.
//
// Each function is read as two labelled graphs: its blocks with their edges,
// and its instructions with their operands. A label hashes what a node says
// without its ids, so renumbering changes neither graph. Instructions that are
// unique on both sides vote for their blocks, and a pairing of the blocks grows
// from those votes. The instructions are paired next, by preference inside
// paired blocks, and their results with them.
//
// The matching is one to one at every point, and no pair is taken back, though a chain may change its leader.
// A bad guess can make the diff longer but cannot hide a change, since sameInstr
// compares each pair operand by operand afterwards.
func (m *matching) matchByContent() {
	if m.matchByPosition() {
		return
	}
	m.reset()
	c := [2]*content{m.contentOf(Before), m.contentOf(After)}
	instrs := newPairing([2]*graph{&c[Before].instrs, &c[After].instrs})
	m.matchBlocks(c, instrs.anchors)
	m.chainByEdges()
	m.matchInstrs(c, instrs)
	m.chainByCode()
	m.leadByName()
	m.matchExits()
	m.matchUndefined()
}

// matchByPosition pairs everything by its position, and reports whether the two
// functions are then the same. So renumbering alone never rests on a guess.
func (m *matching) matchByPosition() bool {
	blocks := [2][]*ir.Block{slices.Collect(m.funcs[Before].Blocks()), slices.Collect(m.funcs[After].Blocks())}
	if len(blocks[Before]) != len(blocks[After]) {
		return false
	}
	m.matchParams()
	for i, a := range blocks[Before] {
		b := blocks[After][i]
		xs, ys := m.shown(Before, a.ID), m.shown(After, b.ID)
		if !slices.EqualFunc(xs, ys, sameOp) {
			return false
		}
		m.pairBlocks(a.ID, b.ID)
		for j, x := range xs {
			m.pairWithResults(Place{a.ID, x}, Place{b.ID, ys[j]})
		}
	}
	m.matchUndefined()
	differs := func(a *ir.Block) bool { return !m.sameBlock(a.ID, m.blocks[Before][a.ID]) }
	return !slices.ContainsFunc(blocks[Before], differs)
}

func (m *matching) pairWithResults(a, b Place) {
	m.pairInstrs(a, b)
	for i := range min(len(a.Instr.Results), len(b.Instr.Results)) {
		m.pairValues(a.Instr.Results[i], b.Instr.Results[i])
	}
}

// matchParams pairs parameters by position, or by type if some came or went.
func (m *matching) matchParams() {
	var keys [2][]hash
	before, after := m.funcs[Before].Params, m.funcs[After].Params
	for s, f := range m.funcs {
		keys[s] = make([]hash, len(f.Params))
		for i, v := range f.Params {
			if len(before) != len(after) {
				keys[s][i] = m.mod.globalID(Side(s), f.Values[v].Type).mix(hashText(stem(f.Values[v].Name)))
			}
		}
	}
	for _, p := range Align(keys[Before], keys[After]) {
		m.pairValues(before[p[0]], after[p[1]])
	}
}

// A content is one side of a function as two graphs. Jumps say nothing of
// their own, and are left out of the instructions.
type content struct {
	blocks, instrs graph

	blockOf  []ir.BlockID // by node
	placeOf  []Place      // by node
	nodeOf   []node       // by BlockID
	sketches [][]hash     // by node: the lowest labels of a block's instructions, sorted
}

func (m *matching) contentOf(s Side) *content {
	const sketchSize = 24
	f := m.funcs[s]
	c := &content{nodeOf: filled(len(f.Labels), noNode), placeOf: make([]Place, 0, f.Instrs)}
	ids := m.mod.globals.ids[s]
	definer := filled(len(f.Values), noNode)
	for b := range f.Blocks() {
		first, label := c.instrs.len(), hash(1)
		for _, in := range m.shown(s, b.ID) {
			if in.Kind == ir.Jump {
				continue
			}
			var symbol ir.Symbol
			h := hashInstr(in, ids)
			for _, v := range in.Results {
				symbol = f.Values[v]
				definer[v] = c.instrs.len()
				h = h.mix(ids[symbol.Type])
			}
			c.instrs.add(h, symbol)
			c.placeOf = append(c.placeOf, Place{b.ID, in})
			label = label.mix(h)
		}
		sketch := slices.Clone(c.instrs.labels[first:])
		slices.Sort(sketch)
		c.sketches = append(c.sketches, sketch[:min(len(sketch), sketchSize)])
		c.nodeOf[b.ID] = c.blocks.add(label, f.Labels[b.ID])
		c.blockOf = append(c.blockOf, b.ID)
	}
	for _, v := range f.Params {
		definer[v] = c.instrs.add(ids[f.Values[v].Type], f.Values[v])
	}
	c.referToValues(definer)
	for n, b := range c.blockOf {
		for _, in := range f.Block(b).Instrs {
			if in.Kind != ir.Phi {
				for i, role := range m.exits(s, in) {
					c.blocks.refer(node(n), c.nodeOf[in.Targets[i]], uint16(role.mix(hash(in.Kind))))
				}
			}
		}
	}
	return c
}

func (c *content) referToValues(definer []node) {
	for n, p := range c.placeOf {
		for i, o := range p.Instr.Args {
			if p.Instr.Kind == ir.Phi {
				i = 0
			}
			if o.Kind == ir.LocalRef || o.Kind == ir.Mention {
				c.instrs.refer(node(n), definer[o.N], uint16(i))
			}
		}
	}
}

// matchBlocks pairs blocks. Instructions that are anchors vote for their blocks.
func (m *matching) matchBlocks(c [2]*content, anchors []node) {
	const mostVotes, forEntry = 4, 12
	p := newPairing([2]*graph{&c[Before].blocks, &c[After].blocks})
	votes := map[[2]node]int{}
	var voted [][2]node
	for a, b := range anchors[:len(c[Before].placeOf)] {
		if b != noNode && int(b) < len(c[After].placeOf) {
			pair := [2]node{c[Before].nodeOf[c[Before].placeOf[a].Block], c[After].nodeOf[c[After].placeOf[b].Block]}
			votes[pair]++
			if votes[pair] == 1 {
				voted = append(voted, pair)
			}
		}
	}
	complete := m.complete()
	p.affinity = func(a, b node) int {
		score := similarity(c[Before].sketches[a], c[After].sketches[b]) + 2*min(votes[[2]node{a, b}], mostVotes)
		if complete && a == 0 && b == 0 {
			score += forEntry
		}
		return score
	}
	p.propose(0, 0)
	for _, pair := range voted {
		p.propose(pair[Before], pair[After])
	}
	p.run(p.byLabel, p.byLabel)
	p.pairNamesakes()
	for a, b := range p.mates[Before] {
		if b != noNode {
			m.pairBlocks(c[Before].blockOf[a], c[After].blockOf[b])
		}
	}
}

// similarity scores two blocks by the share of their code that they have in
// common: from 2 for none, to 4 for empty blocks and 7 for equal long ones.
func similarity(a, b []hash) int {
	all, common := len(a)+len(b), 0
	if all == 0 {
		return 4
	}
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a = a[1:]
			b = b[1:]
			common++
		}
	}
	return 2 + (min(common+2, 5)*2*common+all/2)/all
}

// matchInstrs pairs instructions. Two whose blocks are paired, or belong to
// paired chains, need less evidence than any others.
func (m *matching) matchInstrs(c [2]*content, p *pairing) {
	home := func(s Side, n node) ir.BlockID {
		if s == Before {
			return m.image(s, c[s].placeOf[n].Block)
		}
		return m.leaderOf(s, c[s].placeOf[n].Block)
	}
	p.affinity = func(a, b node) int {
		if int(a) >= len(c[Before].placeOf) || int(b) >= len(c[After].placeOf) {
			return never
		}
		x, y := c[Before].placeOf[a], c[After].placeOf[b]
		samePlace := home(Before, a) == home(After, b)
		if !samePlace && (!m.shows(Before, x.Block) || !m.shows(After, y.Block)) {
			return never
		}
		return instrAffinity(x.Instr, y.Instr, p.byLabel(Before, a) == p.byLabel(After, b), samePlace)
	}
	m.matchParams()
	for i, v := range m.funcs[Before].Params {
		if j := slices.Index(m.funcs[After].Params, m.values[Before][v]); j >= 0 {
			p.accept(node(len(c[Before].placeOf)+i), node(len(c[After].placeOf)+j))
		}
	}
	inBlock := func(key keyFunc) keyFunc {
		return func(s Side, n node) hash {
			if int(n) >= len(c[s].placeOf) {
				return 0
			}
			return key(s, n).mix(hash(home(s, n)))
		}
	}
	byOp := func(s Side, n node) hash { return hashText(mnemonic(c[s].placeOf[n].Instr)) }
	p.run(inBlock(p.byLabel), inBlock(p.byLabel), inBlock(byOp))
	for a, b := range p.mates[Before][:len(c[Before].placeOf)] {
		if b != noNode {
			m.pairWithResults(c[Before].placeOf[a], c[After].placeOf[b])
		}
	}
}

// shows reports whether the other side would show b, if it has it.
func (m *matching) shows(s Side, b ir.BlockID) bool {
	return !m.funcs[s.Other()].Partial || m.paired(s, b)
}

func instrAffinity(x, y *ir.Instr, sameLabel, samePlace bool) int {
	score := 0
	switch {
	case x.Kind != y.Kind || len(x.Results) != len(y.Results) || isDebug(x) != isDebug(y):
		return never
	case sameLabel:
		score = 6
	case x.Kind != ir.Plain || mnemonic(x) == mnemonic(y):
		score = 3
	case !samePlace:
		return never
	case x.Effect != y.Effect && (x.Effect != ir.Pure && y.Effect != ir.Pure || len(x.Results) == 0):
		return never
	}
	switch {
	case x.Effect == ir.Variable: // all stand together, so let their uses be matched first
		return score + 1
	case samePlace:
		return score + 4
	case x.Kind > ir.Phi && x.Kind != ir.Branch && x.Kind != ir.Switch:
		return never
	}
	return score - 2
}

// matchExits pairs the terminators that are left: that of a block with that
// of its counterpart, or of the last block of its chain.
func (m *matching) matchExits() {
	chains := [2]map[ir.BlockID][]ir.BlockID{m.chains(Before), m.chains(After)}
	exit := func(s Side, b ir.BlockID) Place {
		if blocks := chains[s][b]; blocks != nil {
			b = blocks[len(blocks)-1]
		}
		if in := m.funcs[s].Block(b).Term(); in != nil && m.instrs[s][in.ID].Instr == nil {
			return Place{b, in}
		}
		return nowhere
	}
	for a := range m.funcs[Before].Blocks() {
		if m.paired(Before, a.ID) {
			if x, y := exit(Before, a.ID), exit(After, m.blocks[Before][a.ID]); x != nowhere && y != nowhere {
				m.pairWithResults(x, y)
			}
		}
	}
}
