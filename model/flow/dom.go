package flow

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A DomTree is a dominator tree, or a forest of post-dominators. A block that
// is unreachable, or for post-dominators one that reaches no exit, is not in
// it: it has no parent, dominates nothing and is dominated by nothing.
type DomTree struct {
	Preorder []ir.BlockID // parents first, and children in reverse post-order

	idom        []ir.BlockID
	children    lists
	first, size []int32
}

// Dominators returns the dominator tree of g, in O(edges log blocks).
func Dominators(g *Graph) *DomTree {
	t := &DomTree{idom: immediateDominators(g)}
	t.number(g.RPO)
	return t
}

// postDominators returns the post-dominators of g, over paths that end in a
// block without successors. A block whose paths share no block is a root.
func postDominators(g *Graph) *DomTree {
	exit := ir.BlockID(g.Len())
	var edges []edge
	for _, b := range g.Blocks {
		if len(g.Succs(b)) == 0 {
			edges = append(edges, edge{exit, b})
		}
		for _, s := range g.Succs(b) {
			edges = append(edges, edge{s, b})
		}
	}
	reverse := newGraph(g.Len()+1, []ir.BlockID{exit}, edges)
	t := &DomTree{idom: immediateDominators(reverse)[:exit]}
	for b, d := range t.idom {
		if d == exit {
			t.idom[b] = ir.NoBlock
		}
	}
	t.number(reverse.RPO[1:])
	return t
}

// immediateDominators is the simple form of the algorithm of Lengauer and
// Tarjan (1979). It works on preorder numbers.
func immediateDominators(g *Graph) []ir.BlockID {
	n := len(g.preorder)
	forest := newLinkEval(n)
	semi, idom := forest.semi, make([]int32, n)
	bucket, nextInBucket := filled[int32](n, -1), make([]int32, n)
	for w := int32(n) - 1; w > 0; w-- {
		b := g.preorder[w]
		for _, p := range g.Preds(b) {
			if g.Reachable(p) {
				semi[w] = min(semi[w], semi[forest.eval(g.pre[p])])
			}
		}
		nextInBucket[w], bucket[semi[w]] = bucket[semi[w]], w
		parent := g.pre[g.parent[b]]
		forest.ancestor[w] = parent
		for v := bucket[parent]; v >= 0; v = nextInBucket[v] {
			idom[v] = forest.eval(v)
			if semi[idom[v]] >= semi[v] {
				idom[v] = parent
			}
		}
		bucket[parent] = -1
	}
	result := filled(g.Len(), ir.NoBlock)
	for w := 1; w < n; w++ {
		if idom[w] != semi[w] {
			idom[w] = idom[idom[w]]
		}
		result[g.preorder[w]] = g.preorder[idom[w]]
	}
	return result
}

// linkEval is the forest with path compression that Lengauer and Tarjan use.
type linkEval struct{ ancestor, best, semi, path []int32 }

func newLinkEval(n int) *linkEval {
	f := &linkEval{ancestor: filled[int32](n, -1), best: make([]int32, n)}
	for i := range f.best {
		f.best[i] = int32(i)
	}
	f.semi = slices.Clone(f.best)
	return f
}

// eval returns the vertex of least semidominator from v up to below its root.
func (f *linkEval) eval(v int32) int32 {
	f.path = f.path[:0]
	for u := v; f.ancestor[u] >= 0 && f.ancestor[f.ancestor[u]] >= 0; u = f.ancestor[u] {
		f.path = append(f.path, u)
	}
	for _, u := range slices.Backward(f.path) {
		a := f.ancestor[u]
		if f.semi[f.best[a]] < f.semi[f.best[u]] {
			f.best[u] = f.best[a]
		}
		f.ancestor[u] = f.ancestor[a]
	}
	return f.best[v]
}

// number lays the tree out in preorder. In order, parents precede children.
func (t *DomTree) number(order []ir.BlockID) {
	n := len(t.idom)
	t.first, t.size = filled[int32](n, -1), make([]int32, n)
	for _, b := range slices.Backward(order) {
		t.size[b]++
		if t.idom[b] != ir.NoBlock {
			t.size[t.idom[b]] += t.size[b]
		}
	}
	t.Preorder = make([]ir.BlockID, len(order))
	edges := make([]edge, 0, len(order))
	free, freeAtTop := make([]int32, n), int32(0)
	for _, b := range order {
		next := &freeAtTop
		if d := t.idom[b]; d != ir.NoBlock {
			next = &free[d]
			edges = append(edges, edge{d, b})
		}
		t.first[b] = *next
		free[b] = *next + 1
		t.Preorder[*next] = b
		*next += t.size[b]
	}
	t.children = group(n, edges)
}

// Idom returns the parent of b, or NoBlock.
func (t *DomTree) Idom(b ir.BlockID) ir.BlockID { return t.idom[b] }

// Children returns the blocks whose parent is b, in reverse post-order.
func (t *DomTree) Children(b ir.BlockID) []ir.BlockID { return t.children.of(b) }

// Size returns how many blocks b dominates, itself included.
func (t *DomTree) Size(b ir.BlockID) int { return int(t.size[b]) }

// Subtree returns the blocks that b dominates, itself first.
func (t *DomTree) Subtree(b ir.BlockID) []ir.BlockID {
	first := max(t.first[b], 0)
	return slices.Clip(t.Preorder[first : first+t.size[b]])
}

// Dominates reports whether b is a or lies under it, in constant time.
func (t *DomTree) Dominates(a, b ir.BlockID) bool {
	return t.first[a] <= t.first[b] && t.first[b] < t.first[a]+t.size[a]
}

// Frontiers returns the dominance frontier of each block: the targets of the
// edges that leave the blocks it dominates or return to it. t must be the
// dominator tree of g.
func Frontiers(g *Graph, t *DomTree) [][]ir.BlockID {
	var edges []edge
	last := filled(g.Len(), ir.NoBlock)
	for _, b := range g.RPO {
		for _, p := range g.Preds(b) {
			for ; p != t.idom[b] && g.Reachable(p) && last[p] != b; p = t.idom[p] {
				last[p] = b
				edges = append(edges, edge{p, b})
			}
		}
	}
	grouped, frontiers := group(g.Len(), edges), make([][]ir.BlockID, g.Len())
	for _, b := range g.RPO {
		frontiers[b] = grouped.of(b)
	}
	return frontiers
}
