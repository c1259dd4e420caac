package stacklayout

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/yul"
)

// A graph is one function as the stack machine sees it. It has only the blocks
// that control can come to, and a switch is a chain of tests.
type graph struct {
	*yul.Function
	slotTable
	program   *yul.Program
	arguments stack // with which it is called: the return address, then the last parameter
	results   stack // its return variables

	blocks       []*block // in file order
	breadthFirst []*block // breadth-first, the zero side first
	places       []*place // in file order: each block's label, operations and exit
}

// A place is a point of the code at which the stack has a layout.
type place struct {
	block  *block
	op     *operation // nil at a label or an exit
	index  int        // in graph.places
	line   int32
	instr  *ir.Instr // the statement that it is part of; nil at a label
	part   *ir.Instr // the call or the assignment within that
	layout stack     // without the junk that its block stands on
	past   []version

	moves   []move // the shuffle to it
	start   stack  // from which that begins
	emitted int    // the step from which the moves are known; 0 if they are not
	fault   *fault
}

// An operation takes its inputs off the top, and leaves its outputs there.
// It is an assignment unless it calls something.
type operation struct {
	place     // just before it
	in, out   stack
	builtin   *yul.Builtin
	callee    *yul.Function
	name      string // of the callee, as the source has it
	recursive bool
}

type exitKind uint8

const (
	ends       exitKind = iota // the object's code runs out
	terminates                 // the last operation does not return
	returns
	jumps
	branches
)

type block struct {
	name        string
	source      ir.BlockID
	index       int // in graph.blocks
	entry, exit place
	ops         []*operation

	kind         exitKind
	cond         slot
	succs, preds []*block // a branch lists its zero side first

	finished   bool
	allowsJunk bool // junk may stay on the stack from here on
	inherited  *junkPile
	pile       *junkPile // inherited, with what this block adds
}

func (p *place) isLabel() bool { return p == &p.block.entry }

func (b *block) jumpsBack() bool { return b.kind == jumps && b.succs[0].index <= b.index }

// first returns the place that follows the label.
func (b *block) first() *place {
	if len(b.ops) > 0 {
		return &b.ops[0].place
	}
	return &b.exit
}

// link keeps those of the blocks that the first leads to, and numbers them.
func (g *graph) link(all []*block) {
	g.breadthFirst = search(all[0], func(b *block) []*block { return b.succs })
	for _, b := range g.breadthFirst {
		b.index = 1
	}
	g.blocks = slices.DeleteFunc(all, func(b *block) bool { return b.index == 0 })
	for i, b := range g.blocks {
		b.index = i
		for _, to := range b.succs {
			to.preds = append(to.preds, b)
		}
		g.addPlace(b, &b.entry)
		for _, op := range b.ops {
			g.addPlace(b, &op.place)
			op.op = op
		}
		g.addPlace(b, &b.exit)
	}
}

func (g *graph) addPlace(b *block, p *place) {
	p.block, p.index = b, len(g.places)
	g.places = append(g.places, p)
}

// search returns the blocks that next leads to from root, breadth-first.
func search(root *block, next func(*block) []*block) []*block {
	found, seen := []*block{root}, map[*block]bool{root: true}
	for i := 0; i < len(found); i++ {
		for _, b := range next(found[i]) {
			if !seen[b] {
				seen[b] = true
				found = append(found, b)
			}
		}
	}
	return found
}
