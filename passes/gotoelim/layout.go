package gotoelim

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A layout is one version of the tree, cut into basic blocks.
type layout struct {
	version version
	blocks  []*basicBlock
	of      []*basicBlock // by statement; nil for one that nothing reaches
	deepest *stmt         // the first statement that nests past the limit, if any
}

// A basicBlock is the statements that make one basic block.
type basicBlock struct {
	stmts    []*stmt
	owner    *stmt   // gives the block its id: its codeStmt, or else its first statement
	to       []*stmt // where it goes: when the last statement's test holds, and when it does not
	header   *stmt   // the ifStmt or doStmt that it declares, if any
	declares []*stmt // the merge, then any continue target
}

func (r *basicBlock) tail() *stmt { return r.stmts[len(r.stmts)-1] }

// deepestNest is how deep SPIR-V lets constructs nest.
const deepestNest = 1023

// A node is a statement as a block of its own.
type node struct {
	to       []*stmt
	declares []*stmt
	preds    int
	pinned   bool     // it is a merge block, so it starts a block
	kept     bool     // it is in a block even if no earlier statement leads to it
	slots    [4]*stmt // holds to and declares
}

// layOut cuts a version into blocks. exits tells whether a block's code ends
// the function. Each statement is first a node, and then straight runs fuse.
func (t *tree) layOut(v version, exits func(ir.BlockID) bool) *layout {
	l := &layout{version: v, of: make([]*basicBlock, len(t.stmts))}
	lines := make([]*stmt, 0, len(t.stmts))
	for s := range t.at(v) {
		lines = append(lines, s)
	}
	nodes := l.connect(lines, exits)
	var r *basicBlock
	for i, s := range lines {
		n := &nodes[s.id]
		if n.preds == 0 && !n.kept {
			continue
		}
		if r == nil || !r.canAppend(s, n, exits) {
			r = &basicBlock{stmts: lines[i:i], owner: s}
			l.blocks = append(l.blocks, r)
		}
		r.stmts = append(r.stmts, s)
		r.to = n.to
		l.of[s.id] = r
		if s.kind == codeStmt {
			r.owner = s
		}
		if n.declares != nil {
			r.header, r.declares = s, n.declares
		}
	}
	return l
}

// connect gives each statement its successors, and counts the edges of those
// that can be reached.
func (l *layout) connect(lines []*stmt, exits func(ir.BlockID) bool) []node {
	nodes := make([]node, len(l.of))
	l.bracket(lines, nodes)
	for i, s := range lines[:len(lines)-1] {
		n, next := &nodes[s.id], lines[i+1]
		if s.kind == jumpStmt && next.kind == jumpStmt {
			next = next.to
		}
		switch s.kind {
		case jumpStmt:
			n.slots[0] = s.to
		case gotoStmt:
			n.slots[0] = s.flag.label
		}
		switch {
		case s.kind == codeStmt && exits(s.block):
		case s.kind == ifStmt && n.slots[0] == next: // it is empty
			n.to = n.slots[:1]
			n.declares = nil
			nodes[next.id].pinned = false
		case s.kind == ifStmt:
			n.to = append(n.slots[:0], next, n.slots[0])
		case n.slots[0] == nil || n.slots[0] == next:
			n.to = append(n.slots[:0], next)
		case s.cond == always:
			n.to = n.slots[:1]
		default:
			n.to = append(n.slots[:1], next)
		}
		if n.pinned || s.kind == codeStmt || s.kind == labelStmt || s.kind == doStmt {
			n.kept = true
		}
		if n.preds > 0 || n.kept {
			for _, to := range n.to {
				nodes[to.id].preds++
			}
		}
	}
	return nodes
}

// bracket pairs up the lines of each if and loop. It puts in slots[0] where a
// line leads other than to the next, and notes what each header declares.
func (l *layout) bracket(lines []*stmt, nodes []node) {
	var ends, loopEnds, ifs, loops []*stmt
	for i, s := range slices.Backward(lines) {
		n := &nodes[s.id]
		switch s.kind {
		case endIf:
			ends = append(ends, s)
			ifs = append(ifs, s)
			n.pinned = true
		case elseStmt:
			n.slots[0] = ends[len(ends)-1]
			ifs[len(ifs)-1] = lines[i+1]
		case ifStmt:
			last := len(ends) - 1
			n.slots[0] = ifs[last]
			n.declares = append(n.slots[2:2], ends[last])
			ends, ifs = ends[:last], ifs[:last]
		case whileStmt:
			loopEnds = append(loopEnds, lines[i+1])
			loops = append(loops, s)
			n.kept, nodes[lines[i+1].id].pinned = true, true
		case breakStmt:
			n.slots[0] = loopEnds[len(loops)-1]
		case doStmt:
			last := len(loops) - 1
			nodes[loops[last].id].slots[0] = s
			n.declares = append(n.slots[2:2], loopEnds[last], loops[last])
			loopEnds, loops = loopEnds[:last], loops[:last]
		}
		if len(ends)+len(loops) > deepestNest {
			l.deepest = s
		}
	}
}

// canAppend reports whether s can go on the end of r. A block declares one
// construct at most, and a merge block is no continue target.
func (r *basicBlock) canAppend(s *stmt, n *node, exits func(ir.BlockID) bool) bool {
	if len(r.to) != 1 || r.to[0] != s || n.preds != 1 || n.pinned {
		return false
	}
	switch s.kind {
	case doStmt:
		return false
	case codeStmt:
		return r.owner.kind != codeStmt && (r.header == nil || !exits(s.block))
	case ifStmt, endFunc:
		return r.header == nil
	case whileStmt:
		return r.stmts[0].kind != endIf && r.stmts[0].kind != endDo
	}
	return true
}

// skeleton returns the layout as a function of empty blocks, for analyses.
// The blocks of f keep their ids.
func (l *layout) skeleton(f *ir.Func) (*ir.Func, func(*stmt) ir.BlockID) {
	bare := &ir.Func{}
	for range f.Labels {
		bare.AddLabel(ir.Symbol{})
	}
	ids := make([]ir.BlockID, len(l.of))
	for _, r := range l.blocks {
		ids[r.owner.id] = r.owner.block
		if r.owner.kind != codeStmt {
			ids[r.owner.id] = bare.AddLabel(ir.Symbol{})
		}
	}
	id := func(s *stmt) ir.BlockID { return ids[l.of[s.id].owner.id] }
	for _, r := range l.blocks {
		bare.Append(&ir.Block{ID: id(r.owner), Instrs: []*ir.Instr{{Kind: ir.Switch, Targets: blocksOf(r.to, id)}}})
	}
	return bare, id
}

func blocksOf(stmts []*stmt, id func(*stmt) ir.BlockID) []ir.BlockID {
	blocks := make([]ir.BlockID, len(stmts))
	for i, s := range stmts {
		blocks[i] = id(s)
	}
	return blocks
}
