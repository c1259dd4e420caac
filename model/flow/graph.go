// Package flow answers questions about a function's control flow: orders,
// dominators, loops and declared constructs. It accepts any graph. Results are
// indexed by ir.BlockID, are immutable, and belong to one snapshot.
package flow

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Graph is a function's blocks and edges, with a depth-first search from the
// entry in successor order. Repeated edges count once, and an edge to an
// undefined label is left out.
type Graph struct {
	Blocks []ir.BlockID // in file order
	RPO    []ir.BlockID // the reachable blocks in reverse post-order

	succs, preds lists
	preorder     []ir.BlockID
	parent       []ir.BlockID // in the search tree
	pre, end     []int32      // a subtree is the run pre to end; -1 if unreachable
	rpo          []int32
}

// lists holds one list of blocks for each block, in a single array.
type lists struct {
	start []int32
	items []ir.BlockID
}

func (l lists) of(b ir.BlockID) []ir.BlockID {
	return l.items[l.start[b]:l.start[b+1]:l.start[b+1]]
}

type edge struct{ from, to ir.BlockID }

// group lists the target of each edge under its source, in order.
func group(n int, edges []edge) lists {
	l := lists{make([]int32, n+2), make([]ir.BlockID, len(edges))}
	for _, e := range edges {
		l.start[e.from+2]++
	}
	for i := 2; i < len(l.start); i++ {
		l.start[i] += l.start[i-1]
	}
	for _, e := range edges {
		l.items[l.start[e.from+1]] = e.to
		l.start[e.from+1]++
	}
	return l
}

func filled[T ~int32](n int, v T) []T { return slices.Repeat([]T{v}, n) }

// New returns the graph of f's branch edges.
func New(f *ir.Func) *Graph { return ofFunc(f, false) }

// newStructural returns the graph of f's structured edges: those from each
// header to its merge block and continue target, then the branch edges. So in
// its RPO a construct's blocks come before its merge.
func newStructural(f *ir.Func) *Graph { return ofFunc(f, true) }

func ofFunc(f *ir.Func, declared bool) *Graph {
	n := len(f.Labels)
	blocks, edges := make([]ir.BlockID, 0, n), make([]edge, 0, 2*n)
	lastFrom := filled(n, ir.NoBlock)
	add := func(from ir.BlockID, targets []ir.BlockID) {
		for _, to := range targets {
			if f.Block(to) != nil && lastFrom[to] != from {
				lastFrom[to] = from
				edges = append(edges, edge{from, to})
			}
		}
	}
	for b := range f.Blocks() {
		blocks = append(blocks, b.ID)
		if declared {
			for _, merge := range b.Merges() {
				add(b.ID, merge.Targets)
			}
		}
		add(b.ID, b.Targets())
	}
	return newGraph(n, blocks, edges)
}

// newGraph makes a graph whose entry is the first of blocks. It consumes edges.
func newGraph(n int, blocks []ir.BlockID, edges []edge) *Graph {
	g := &Graph{Blocks: blocks, succs: group(n, edges)}
	for i, e := range edges {
		edges[i] = edge{e.to, e.from}
	}
	g.preds = group(n, edges)
	g.pre = filled[int32](n, -1)
	g.end = filled[int32](n, -1)
	g.rpo = filled[int32](n, -1)
	g.parent = filled(n, ir.NoBlock)
	if len(blocks) > 0 {
		g.search(blocks[0])
	}
	return g
}

func (g *Graph) search(entry ir.BlockID) {
	g.preorder, g.RPO = make([]ir.BlockID, 0, len(g.Blocks)), make([]ir.BlockID, 0, len(g.Blocks))
	tried := make([]int32, g.Len())
	for b := entry; b != ir.NoBlock; {
		if g.pre[b] < 0 {
			g.pre[b] = int32(len(g.preorder))
			g.preorder = append(g.preorder, b)
		}
		if succs := g.Succs(b); int(tried[b]) < len(succs) {
			next := succs[tried[b]]
			tried[b]++
			if g.pre[next] < 0 {
				g.parent[next], b = b, next
			}
			continue
		}
		g.end[b] = int32(len(g.preorder))
		g.RPO = append(g.RPO, b)
		b = g.parent[b]
	}
	slices.Reverse(g.RPO)
	for i, b := range g.RPO {
		g.rpo[b] = int32(i)
	}
}

// Len returns the length of a slice indexed by the function's BlockIDs.
func (g *Graph) Len() int { return len(g.pre) }

// Succs returns the successors of b in the order of its terminator.
func (g *Graph) Succs(b ir.BlockID) []ir.BlockID { return g.succs.of(b) }

// Preds returns the predecessors of b in file order, unreachable ones included.
func (g *Graph) Preds(b ir.BlockID) []ir.BlockID { return g.preds.of(b) }

// Reachable reports whether a path leads from the entry to b.
func (g *Graph) Reachable(b ir.BlockID) bool { return g.pre[b] >= 0 }

// Index returns the place of b in RPO, or -1 if it is unreachable.
func (g *Graph) Index(b ir.BlockID) int { return int(g.rpo[b]) }

// IsBack reports whether an edge goes to an ancestor of its source in the
// search, or to the source itself. It is false for unreachable blocks.
func (g *Graph) IsBack(from, to ir.BlockID) bool {
	return g.pre[to] <= g.pre[from] && g.pre[from] < g.end[to]
}

// Path returns a shortest path from one block to another that does not pass
// avoid, which may be NoBlock. It returns nil if there is none.
func (g *Graph) Path(from, to, avoid ir.BlockID) []ir.BlockID {
	if from == avoid || to == avoid {
		return nil
	}
	next := map[ir.BlockID]ir.BlockID{to: ir.NoBlock}
	for queue := []ir.BlockID{to}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == from {
			var path []ir.BlockID
			for b := from; b != ir.NoBlock; b = next[b] {
				path = append(path, b)
			}
			return path
		}
		for _, p := range g.Preds(queue[0]) {
			if _, seen := next[p]; !seen && p != avoid {
				next[p] = queue[0]
				queue = append(queue, p)
			}
		}
	}
	return nil
}
