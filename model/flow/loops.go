package flow

import (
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

// Loops finds the loops of g as Havlak (1997) defines them. The cost is nearly
// linear, plus, for each side entry, the number of loops that it enters.
func Loops(g *Graph) *Forest {
	f := &Forest{innermost: make([]*Loop, g.Len()), place: filled[int32](g.Len(), -1)}
	finder := loopFinder{g: g, forest: f, top: filled(g.Len(), ir.NoBlock), side: map[ir.BlockID][]edge{}}
	for _, h := range slices.Backward(g.preorder) {
		finder.collect(h)
	}
	f.arrange(g)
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
	top    []ir.BlockID          // union-find: towards the header that swallowed a block
	side   map[ir.BlockID][]edge // by header: the edges that enter its loop elsewhere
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
	var work []edge
	for _, p := range lf.g.Preds(h) {
		if lf.g.IsBack(p, h) {
			work = append(work, edge{p, h})
		}
	}
	if work == nil {
		return
	}
	l := &Loop{Header: h, Entries: []ir.BlockID{h}, size: 1}
	for _, e := range work {
		l.Latches = append(l.Latches, e.from)
	}
	lf.forest.innermost[h] = l
	for len(work) > 0 {
		e := work[len(work)-1]
		work = work[:len(work)-1]
		if !lf.g.Reachable(e.from) {
			continue
		}
		if b := lf.find(e.from); !lf.g.IsBack(e.from, h) { // not under h in the search
			lf.side[h], l.Entries = append(lf.side[h], e), append(l.Entries, e.to)
		} else if b != h {
			lf.swallow(l, b)
			for _, p := range lf.g.Preds(b) {
				work = append(work, edge{p, b})
			}
			work = append(work, lf.side[b]...)
			delete(lf.side, b)
		}
	}
	slices.SortFunc(l.Entries, func(a, b ir.BlockID) int { return int(lf.g.pre[a] - lf.g.pre[b]) })
	l.Entries = slices.Compact(l.Entries)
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
			if l.Depth = 1; l.Parent != nil {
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
