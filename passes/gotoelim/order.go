package gotoelim

import (
	"container/heap"
	"slices"
	"sort"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// largeArm is the size from which the side of a branch goes after a smaller
// one. Otherwise a ladder of tests could nest as deep as it is long.
const largeArm = 64

// farthestExit is for how many loops at most an edge that leaves them waits.
const farthestExit = 32

// An orderer sorts the blocks of a function, all of them reachable.
type orderer struct {
	*flow.Facts
	dependents [][]ir.BlockID // by block: those that wait for it
	waits      []int          // by block: for how many it still waits
	ends       []bool         // by block: it follows a construct or a loop
}

// orderBlocks returns the order in which the blocks become statements. Any
// order is right, but a bad one needs more flags, and parts lanes that the
// input kept together. It is the order of the file, except that a block waits
// for its predecessors, and a merge block for all of its construct. Where
// blocks wait for each other, as in an irreducible cycle, the file decides.
func orderBlocks(m *ir.Module, x *flow.Facts) []ir.BlockID {
	g := x.Graph()
	o := &orderer{x, make([][]ir.BlockID, g.Len()), make([]int, g.Len()), make([]bool, g.Len())}
	for _, b := range g.Blocks {
		for _, to := range g.Succs(b) {
			if !x.Dom().Dominates(to, b) {
				o.before(b, to)
			}
		}
	}
	o.keepConstructs()
	o.keepLoops(m)
	o.smallArmsFirst()
	return o.sort()
}

func (o *orderer) before(a, b ir.BlockID) {
	o.dependents[a] = append(o.dependents[a], b)
	o.waits[b]++
}

// keepConstructs makes the block that ends a declared construct wait for it.
func (o *orderer) keepConstructs() {
	nest := o.Constructs()
	end := make(map[*flow.Construct]ir.BlockID, len(nest.All))
	end[nil] = ir.NoBlock
	for _, c := range nest.All {
		switch {
		case c.Kind == flow.LoopConstruct && c.Continue != c.Head && o.Func.Block(c.Continue) != nil:
			end[c] = c.Continue
		case o.Func.Block(c.Merge) != nil:
			end[c] = c.Merge
		default:
			end[c] = end[c.Parent]
		}
	}
	for _, b := range o.Graph().Blocks {
		if e := end[nest.Of(b)]; e != ir.NoBlock && !o.Dom().Dominates(e, b) {
			o.before(b, e)
			o.ends[e] = true
		}
	}
}

// keepLoops makes what follows a loop that nothing declares wait for its last
// latch: the exit of its header, and one to a large part of the function. Other
// exits may be the work just before a break, and save a flag if they stay. But
// if lanes matter, only those stay that need a token of the loop.
func (o *orderer) keepLoops(m *ir.Module) {
	g, loops := o.Graph(), o.Loops()
	lanes, stays := o.keepTokenUsers(m)
	for _, b := range g.Blocks {
		for _, to := range g.Succs(b) {
			l := loops.Of(b)
			if stays[to] || o.Dom().Dominates(to, b) || l == nil ||
				!lanes && b != l.Header && o.Dom().Size(to) < largeArm {
				continue
			}
			for n := 0; n < farthestExit && l != nil && !loops.Contains(l, to); n, l = n+1, l.Parent {
				if _, decl := o.Func.Block(l.Header).Find(ir.LoopMerge); decl == nil {
					o.before(l.Latches[len(l.Latches)-1], to)
					o.ends[to] = true
				}
			}
		}
	}
}

// keepTokenUsers marks the blocks outside a loop that lead to a use of its
// token, and makes its latch wait for them. It also reports whether the
// function has any convergent operation.
func (o *orderer) keepTokenUsers(m *ir.Module) (lanes bool, stays []bool) {
	stays = make([]bool, o.Graph().Len())
	for use := range tokenUses(m, o.Facts) {
		l := o.Loops().Of(use.def)
		if l == nil || !o.Dom().Dominates(use.def, use.block) {
			continue
		}
		latch := l.Latches[len(l.Latches)-1]
		for b := use.block; !stays[b] && !o.Loops().Contains(l, b); b = o.Dom().Idom(b) {
			stays[b] = true
			if !o.Dom().Dominates(latch, b) {
				o.before(b, latch)
			}
		}
	}
	return convergentBlock(o.Func) != ir.NoBlock, stays
}

// smallArmsFirst makes a large side of a branch wait for a side that is less
// than half its size, so a block is waited for a logarithmic number of times.
func (o *orderer) smallArmsFirst() {
	g, dom := o.Graph(), o.Dom()
	for _, b := range g.Blocks {
		arms := g.Succs(b)
		if len(arms) != 2 || len(g.Preds(arms[0])) > 1 || len(g.Preds(arms[1])) > 1 {
			continue
		}
		for i, small := range arms {
			large := arms[1-i]
			muchLarger := dom.Size(large) >= max(largeArm, 2*dom.Size(small))
			if !o.ends[small] && muchLarger && o.Loops().Of(large) == o.Loops().Of(b) {
				for _, inner := range dom.Subtree(small) {
					o.before(inner, large)
				}
			}
		}
	}
}

func (o *orderer) sort() []ir.BlockID {
	g := o.Graph()
	place, placed := rewire.Places(o.Func, g.Blocks), make([]bool, g.Len())
	// The queue holds places in the file. A block that still waits has len(place) added.
	order := make([]ir.BlockID, 0, len(g.Blocks))
	ready := &queue{sort.IntSlice{0}}
	for len(order) < len(g.Blocks) {
		b := g.Blocks[heap.Pop(ready).(int)%len(place)]
		if placed[b] {
			continue
		}
		order = append(order, b)
		placed[b] = true
		for _, next := range o.dependents[b] {
			o.waits[next]--
			if o.waits[next] == 0 {
				heap.Push(ready, place[next])
			} else if slices.Contains(g.Succs(b), next) {
				heap.Push(ready, place[next]+len(place))
			}
		}
	}
	return order
}

type queue struct{ sort.IntSlice }

func (q *queue) Push(x any) { q.IntSlice = append(q.IntSlice, x.(int)) }

func (q *queue) Pop() any {
	last := q.IntSlice[len(q.IntSlice)-1]
	q.IntSlice = q.IntSlice[:len(q.IntSlice)-1]
	return last
}
