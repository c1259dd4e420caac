package layout

import "slices"

// rank returns the rank of each node, and its parent in the tree that guides
// placement. The parent is the nearest common ancestor of all that must lie
// above the node: its immediate dominator, or after a barrier the head of what
// the barrier closes. The parent of a root is len(g.Nodes).
func rank(g *Graph, outs lists) (ranks, parents []int) {
	order, arcs := search(g, outs)
	arcs = append(arcs, g.Arcs...)
	n, all := len(g.Nodes), len(g.Nodes)+g.Barriers
	r := ranker{
		arcs: arcs, below: group(all, len(arcs), func(a int) int { return arcs[a].Above }),
		waiting: make([]int, all), ranks: make([]int, all), parents: slices.Repeat([]int{none}, all),
		tree: newTree(n), nodes: n,
	}
	for _, a := range arcs {
		r.waiting[a.Below]++
	}
	// The first node in order that is still waiting has all its edges settled.
	// It is a root, or waits for a barrier that cannot be had.
	for _, v := range order {
		if r.waiting[v] == settled {
			continue
		}
		if r.parents[v] == none {
			r.ranks[v], r.parents[v] = r.height, n
		}
		r.settle(v)
	}
	return r.ranks[:n], r.parents[:n]
}

// search goes depth-first from each node not yet seen. It returns each tree in
// reverse post-order, and as arcs the edges that lead on in that order.
func search(g *Graph, outs lists) (order []int, arcs []Arc) {
	n := len(g.Nodes)
	order = make([]int, 0, n)
	arcs = make([]Arc, 0, len(g.Edges)+len(g.Arcs))
	seen, tried := make([]bool, n), make([]int, n)
	var stack []int
	for root := range n {
		if seen[root] {
			continue
		}
		first := len(order)
		seen[root] = true
		stack = append(stack, root)
		for len(stack) > 0 {
			v := stack[len(stack)-1]
			if tried[v] == len(outs.of(v)) {
				order = append(order, v)
				stack = stack[:len(stack)-1]
				continue
			}
			to := g.Edges[outs.of(v)[tried[v]]].To
			tried[v]++
			if !seen[to] {
				seen[to] = true
				stack = append(stack, to)
			}
		}
		slices.Reverse(order[first:])
	}
	index := make([]int, n)
	for i, v := range order {
		index[v] = i
	}
	for _, e := range g.Edges {
		if index[e.From] < index[e.To] {
			arcs = append(arcs, Arc{e.From, e.To})
		}
	}
	return order, arcs
}

// A ranker is a topological sort of nodes and barriers.
type ranker struct {
	arcs           []Arc
	below          lists
	waiting        []int // arcs from what is not yet settled
	ranks, parents []int
	tree           tree
	nodes, height  int
}

const settled = -1

// settle fixes v, and whatever then has nothing left to wait for.
func (r *ranker) settle(v int) {
	r.waiting[v] = settled
	for work := []int{v}; len(work) > 0; {
		v = work[len(work)-1]
		work = work[:len(work)-1]
		ancestor := r.parents[v]
		if v < r.nodes {
			r.tree.add(v, ancestor)
			ancestor = v
			r.height = max(r.height, r.ranks[v]+1)
		}
		for _, a := range r.below.of(v) {
			if w := r.arcs[a].Below; r.waiting[w] != settled && r.lower(w, r.ranks[v], ancestor) {
				work = append(work, w)
			}
		}
	}
}

// lower applies one arc to w, and reports whether it was the last.
func (r *ranker) lower(w, rank, ancestor int) bool {
	if w < r.nodes {
		rank++
	}
	if r.parents[w] != none {
		ancestor = r.tree.common(ancestor, r.parents[w])
	}
	r.ranks[w] = max(r.ranks[w], rank)
	r.parents[w] = ancestor
	r.waiting[w]--
	if r.waiting[w] == 0 {
		r.waiting[w] = settled
	}
	return r.waiting[w] == settled
}

// A tree grows by leaves and finds common ancestors in logarithmic time, with
// the jump pointers of Myers (1983). Its root is the last entry.
type tree []treeNode

type treeNode struct{ parent, jump, depth int }

func newTree(n int) tree { return append(make(tree, n, n+1), treeNode{n, n, 0}) }

func (t tree) add(v, parent int) {
	p, jump := t[parent], parent
	if j := t[p.jump]; p.depth-j.depth == j.depth-t[j.jump].depth {
		jump = j.jump
	}
	t[v] = treeNode{parent, jump, p.depth + 1}
}

func (t tree) common(a, b int) int {
	if t[a].depth < t[b].depth {
		a, b = b, a
	}
	for t[a].depth > t[b].depth {
		if t[t[a].jump].depth >= t[b].depth {
			a = t[a].jump
		} else {
			a = t[a].parent
		}
	}
	for a != b {
		if t[a].jump != t[b].jump {
			a, b = t[a].jump, t[b].jump
		} else {
			a, b = t[a].parent, t[b].parent
		}
	}
	return a
}
