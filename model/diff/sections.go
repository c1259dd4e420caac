package diff

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Section is what a listing sets side by side: a block and its counterpart,
// with the blocks that were merged into it or split from it. One side is empty
// for a block that the other lacks.
type Section struct {
	Blocks [2][]ir.BlockID
	State  State
	Moved  bool // to another place in the file
}

// A Row is one line of a section: a label or an instruction.
type Row struct {
	State State
	At    [2]Place // Block is NoBlock on a side that lacks it
	// Moved marks an added or removed row whose counterpart stands in another
	// row. At then gives both.
	Moved bool
}

// Sections returns all blocks of both sides, in After's order. The caller must
// not change them.
func (f *Func) Sections() []Section { return f.matched().sections }

// arrange makes the sections. One that only Before has follows the section of
// the block that preceded it.
func (m *matching) arrange() {
	var chains [2]map[ir.BlockID][]ir.BlockID // by leader
	var order [2][]ir.BlockID                 // one block of each chain, and those in none
	for _, s := range sides {
		chains[s] = m.chains(s)
		m.states[s] = make([]State, len(m.funcs[s].Labels))
		order[s] = make([]ir.BlockID, 0, len(m.funcs[s].Labels))
		for b := range m.funcs[s].Blocks() {
			if m.leaders[s][b.ID] == ir.NoBlock {
				order[s] = append(order[s], b.ID)
			}
		}
	}
	place := filled(len(m.funcs[Before].Labels), -1)
	for i, b := range order[Before] {
		place[b] = i
	}
	var pairs [][2]int
	for j, b := range order[After] {
		if m.paired(After, b) {
			pairs = append(pairs, [2]int{place[m.blocks[After][b]], j})
		}
	}
	kept := inOrder(pairs)
	part := func(s Side, i int) []ir.BlockID {
		if blocks := chains[s][order[s][i]]; blocks != nil {
			return blocks
		}
		return order[s][i : i+1 : i+1]
	}
	lost := func(from int) {
		for i := from; i < len(order[Before]) && !m.paired(Before, order[Before][i]); i++ {
			m.addSection(Section{Blocks: [2][]ir.BlockID{Before: part(Before, i)}})
		}
	}
	m.sections = make([]Section, 0, len(order[After]))
	lost(0)
	for j, b := range order[After] {
		if !m.paired(After, b) {
			m.addSection(Section{Blocks: [2][]ir.BlockID{After: part(After, j)}})
			continue
		}
		i := place[m.blocks[After][b]]
		moved := len(kept) == 0 || kept[0][1] != j
		if !moved {
			kept = kept[1:]
		}
		// A fragment lists its blocks in an order of its own.
		moved = moved && m.complete()
		m.addSection(Section{Blocks: [2][]ir.BlockID{part(Before, i), part(After, j)}, Moved: moved})
		lost(i + 1)
	}
}

// paired reports whether the other side shows a counterpart of b.
func (m *matching) paired(s Side, b ir.BlockID) bool {
	return m.funcs[s.Other()].Block(m.blocks[s][b]) != nil
}

// chains lists the blocks of each chain under its leader, in the order in which they run.
func (m *matching) chains(s Side) map[ir.BlockID][]ir.BlockID {
	chains := map[ir.BlockID][]ir.BlockID{}
	for b, leader := range m.leaders[s] {
		if leader != ir.NoBlock {
			chains[leader] = append(chains[leader], ir.BlockID(b))
		}
	}
	for leader, blocks := range chains {
		g := m.facts[s].Graph()
		blocks = append(blocks, leader)
		slices.SortStableFunc(blocks, func(a, b ir.BlockID) int { return g.Index(a) - g.Index(b) })
		chains[leader] = blocks
	}
	return chains
}

func (m *matching) addSection(sec Section) {
	before, after := sec.Blocks[Before], sec.Blocks[After]
	if sec.Moved || len(before) != 1 || len(after) != 1 || !m.sameBlock(before[0], after[0]) {
		sec.State = Changed
	}
	for _, s := range sides {
		if len(sec.Blocks[s.Other()]) == 0 {
			sec.State = onlyOn[s]
			if m.funcs[s.Other()].Partial {
				sec.State = NotShown
			}
		}
	}
	for _, s := range sides {
		for _, b := range sec.Blocks[s] {
			m.states[s][b] = sec.State
			if m.leaders[s][b] != ir.NoBlock {
				m.states[s][b] = onlyOn[s]
			}
		}
	}
	m.sections = append(m.sections, sec)
}

// rows returns the labels and instructions of a section, aligned. Where rows
// were both removed and added, the removed come first.
func (m *matching) rows(sec Section) []Row {
	lines := [2][]Place{m.lines(Before, sec), m.lines(After, sec)}
	rows := make([]Row, 0, max(len(lines[Before]), len(lines[After])))
	if sec.State == Same {
		for i, a := range lines[Before] {
			rows = append(rows, Row{At: [2]Place{a, lines[After][i]}})
		}
		return rows
	}
	var next [2]int
	alone := func(upTo [2]int) {
		for _, s := range sides {
			for _, p := range lines[s][next[s]:upTo[s]] {
				row := Row{State: onlyOn[s]}
				row.At[s] = p
				row.At[s.Other()] = m.counterpart(s, p)
				row.Moved = row.At[s.Other()] != nowhere
				if sec.State == NotShown {
					row.State, row.Moved = NotShown, false
				}
				rows = append(rows, row)
			}
			next[s] = upTo[s] + 1
		}
	}
	for _, p := range m.alignLines(lines) {
		alone(p)
		row := Row{At: [2]Place{lines[Before][p[0]], lines[After][p[1]]}}
		if !m.sameLine(row.At) {
			row.State = Changed
		}
		rows = append(rows, row)
	}
	alone([2]int{len(lines[Before]), len(lines[After])})
	return rows
}

func (m *matching) lines(s Side, sec Section) []Place {
	var lines []Place
	for _, b := range sec.Blocks[s] {
		code := m.shown(s, b)
		lines = append(slices.Grow(lines, len(code)+1), Place{Block: b})
		for _, in := range code {
			lines = append(lines, Place{b, in})
		}
	}
	return lines
}

func (m *matching) counterpart(s Side, p Place) Place {
	switch {
	case m.shares(p.Block):
		return p
	case p.Instr == nil:
		return Place{Block: m.blocks[s][p.Block]}
	case m.instrs[s][p.Instr.ID].Instr == nil:
		return nowhere
	}
	return m.instrs[s][p.Instr.ID]
}

func (m *matching) alignLines(lines [2][]Place) [][2]int {
	index := make(map[Place]int, len(lines[After]))
	for j, p := range lines[After] {
		index[p] = j
	}
	var pairs [][2]int
	for i, p := range lines[Before] {
		if j, ok := index[m.counterpart(Before, p)]; ok {
			pairs = append(pairs, [2]int{i, j})
		}
	}
	return inOrder(pairs)
}

func (m *matching) sameLine(at [2]Place) bool {
	a, b := at[Before], at[After]
	if a.Instr == nil {
		return m.sameSymbol(m.funcs[Before].Labels[a.Block], m.funcs[After].Labels[b.Block])
	}
	return m.sameInstr(a.Instr, b.Instr)
}
