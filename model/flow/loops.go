package flow

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Loop is a set of blocks that can all reach each other. The loops inside it
// are those that remain once its header is taken away.
type Loop struct {
	Header   ir.BlockID   // the entry that the search met first
	Entries  []ir.BlockID // the blocks entered from outside, the header first
	Latches  []ir.BlockID // its blocks that branch to the header
	Blocks   []ir.BlockID // the header first; those of inner loops included
	Parent   *Loop
	Children []*Loop
	Depth    int // 1 for an outermost loop

	first, size int // Blocks, as a run of the forest's order
}

// Irreducible reports whether the loop can be entered at several blocks.
func (l *Loop) Irreducible() bool { return len(l.Entries) > 1 }

// A Forest is the nesting of a graph's loops. A self loop is a loop.
// Unreachable blocks are in no loop, and their edges make no entry.
type Forest struct {
	All []*Loop // each loop directly before those inside it, else in reverse post-order

	innermost []*Loop
	place     []int32
}

// Loops finds the loops of g as Havlak (1997) defines them, in the nearly
// linear time of Ramalingam (1999).
//
// A tangle can have a quadratic number of entries. Once irreducible loops of
// 2^24 blocks in all are listed, outermost first, the Entries of each further
// one hold just its header and one other block.
func Loops(g *Graph) *Forest {
	f := &Forest{innermost: make([]*Loop, g.Len()), place: filled[int32](g.Len(), -1)}
	lf := loopFinder{g: g, forest: f, top: filled(g.Len(), ir.NoBlock), into: filled[int32](g.Len(), -1)}
	waiting := lf.sortEdges()
	for _, h := range slices.Backward(g.preorder) {
		for i := waiting[h]; i >= 0; {
			e := &lf.edges[i]
			to := lf.find(e.to)
			following := e.next
			e.next = lf.into[to]
			lf.into[to] = i
			i = following
		}
		lf.collect(h)
	}
	f.arrange(g)
	lf.listEntries()
	return f
}

// Of returns the innermost loop that holds b, or nil.
func (f *Forest) Of(b ir.BlockID) *Loop { return f.innermost[b] }

// Contains reports whether b is in l or a loop inside it, in constant time.
func (f *Forest) Contains(l *Loop, b ir.BlockID) bool {
	at := int(f.place[b]) - l.first
	return 0 <= at && at < l.size
}

// A loopFinder collapses loops into their headers, innermost first.
type loopFinder struct {
	g      *Graph
	forest *Forest
	top    []ir.BlockID // union-find: towards the header that swallowed a block
	edges  []loopEdge   // all but the back edges
	into   []int32      // by block: the first of the edges into it, or into the loop that it heads
	work   []ir.BlockID
}

// A loopEdge is an edge in a linked list.
type loopEdge struct {
	edge
	next   int32
	inside *Loop // the innermost loop that holds both its ends
}

// sortEdges lists each edge under the nearest common ancestor of its ends in
// the search. No loop with a header below that block holds the edge.
func (lf *loopFinder) sortEdges() (first []int32) {
	g := lf.g
	first, lf.edges = filled[int32](g.Len(), -1), make([]loopEdge, 0, len(g.succs.items))
	var ancestors []int32 // as preorder numbers
	for number, b := range g.preorder {
		for len(ancestors) > 0 && g.preorder[ancestors[len(ancestors)-1]] != g.parent[b] {
			ancestors = ancestors[:len(ancestors)-1]
		}
		ancestors = append(ancestors, int32(number))
		for _, to := range g.Succs(b) {
			if above, back := slices.BinarySearch(ancestors, g.pre[to]); !back {
				common := g.preorder[ancestors[above-1]]
				lf.edges = append(lf.edges, loopEdge{edge: edge{b, to}, next: first[common]})
				first[common] = int32(len(lf.edges) - 1)
			}
		}
	}
	return first
}

func (lf *loopFinder) find(b ir.BlockID) ir.BlockID {
	root := b
	for lf.top[root] != ir.NoBlock {
		root = lf.top[root]
	}
	for b != root {
		b, lf.top[b] = lf.top[b], root
	}
	return root
}

// collect builds the loop that h heads, if any, by walking back from its latches.
func (lf *loopFinder) collect(h ir.BlockID) {
	var latches []ir.BlockID
	for _, p := range lf.g.Preds(h) {
		if lf.g.IsBack(p, h) {
			latches = append(latches, p)
		}
	}
	if latches == nil {
		return
	}
	l := &Loop{Header: h, Entries: []ir.BlockID{h}, Latches: latches, size: 1}
	lf.forest.innermost[h] = l
	lf.work = append(lf.work, latches...)
	for len(lf.work) > 0 {
		b := lf.find(lf.work[len(lf.work)-1])
		lf.work = lf.work[:len(lf.work)-1]
		if b == h {
			continue
		}
		lf.swallow(l, b)
		for i := lf.into[b]; i >= 0; i = lf.edges[i].next {
			lf.edges[i].inside = l
			lf.work = append(lf.work, lf.edges[i].from)
		}
	}
}

// listEntries adds each loop's side entries.
func (lf *loopFinder) listEntries() {
	g, loops := lf.g, lf.forest.All
	reach := filled[int32](g.Len(), math.MaxInt32) // by block: it is an entry of its loops deeper than this
	for _, e := range lf.edges {
		if e.inside == nil {
			reach[e.to] = 0
		} else {
			reach[e.to] = min(reach[e.to], int32(e.inside.Depth))
		}
	}
	farthest := filled(g.Len(), ir.NoBlock) // by header: the other block of its loop with least reach
	offer := func(l *Loop, b ir.BlockID) {
		if l != nil && b != ir.NoBlock && b != l.Header &&
			(farthest[l.Header] == ir.NoBlock || reach[b] < reach[farthest[l.Header]]) {
			farthest[l.Header] = b
		}
	}
	for _, b := range g.RPO {
		offer(lf.forest.innermost[b], b)
	}
	for _, l := range slices.Backward(loops) {
		offer(l.Parent, l.Header)
		offer(l.Parent, farthest[l.Header])
	}
	budget := 1 << 24
	for _, l := range loops {
		side := farthest[l.Header]
		if side == ir.NoBlock || int(reach[side]) >= l.Depth {
			continue
		}
		budget -= l.size
		if budget < 0 {
			l.Entries = append(l.Entries, side)
			continue
		}
		l.Entries = lf.entries(l, reach)
	}
}

// entries returns the header of l and its side entries, in the order of l.Blocks.
func (lf *loopFinder) entries(l *Loop, reach []int32) []ir.BlockID {
	lf.work = append(lf.work[:0], l.Header)
	for _, b := range l.Blocks[1:] {
		if int(reach[b]) < l.Depth {
			lf.work = append(lf.work, b)
		}
	}
	return slices.Clone(lf.work)
}

// swallow adds to l a block, or the whole loop that the block heads.
func (lf *loopFinder) swallow(l *Loop, b ir.BlockID) {
	lf.top[b] = l.Header
	if inner := lf.forest.innermost[b]; inner != nil {
		inner.Parent = l
		l.size += inner.size
	} else {
		lf.forest.innermost[b] = l
		l.size++
	}
}

// arrange orders the blocks so that each loop is one run. A header precedes
// the rest of its loop in reverse post-order.
func (f *Forest) arrange(g *Graph) {
	order := make([]ir.BlockID, len(g.RPO))
	free, freeAtTop := make([]int, g.Len()), 0 // by header: the next place in its run
	for _, b := range g.RPO {
		l := f.innermost[b]
		if l == nil {
			continue
		}
		if l.Header == b {
			next := &freeAtTop
			l.Depth = 1
			if l.Parent != nil {
				next, l.Depth = &free[l.Parent.Header], l.Parent.Depth+1
				l.Parent.Children = append(l.Parent.Children, l)
			}
			l.first, free[b] = *next, *next
			*next += l.size
			l.Blocks = slices.Clip(order[l.first:*next])
			f.All = append(f.All, l)
		}
		f.place[b], order[free[l.Header]] = int32(free[l.Header]), b
		free[l.Header]++
	}
	slices.SortFunc(f.All, func(a, b *Loop) int { return a.first - b.first })
}
