package generate

import (
	"math/rand/v2"
	"slices"
)

// A graph lists the successors of each block. Block 0 is the entry.
type graph [][]int

// randomGraph returns a graph of n blocks in a shape other than Structured.
func randomGraph(rng *rand.Rand, n int, shape Shape) graph {
	for {
		g := forwardGraph(rng, n)
		for range 1 + rng.IntN(1+n/4) {
			from := 1 + rng.IntN(n-2)
			to := max(1, from-rng.IntN(2+rng.IntN(12)))
			g.addBackEdge(from, to, shape)
		}
		if g.shape() == shape {
			for _, succs := range g {
				rng.Shuffle(len(succs), func(i, j int) { succs[i], succs[j] = succs[j], succs[i] })
			}
			return g
		}
	}
}

// forwardGraph returns a graph without cycles, in which every block is reached.
func forwardGraph(rng *rand.Rand, n int) graph {
	g := make(graph, n)
	reached := make([]bool, n)
	switchOdds := []int{0, 1, 3}[rng.IntN(3)] // in 20; some passes refuse all switches
	for b := range n - 1 {
		count := 1 + rng.IntN(2)
		switch roll := rng.IntN(20); {
		case roll < switchOdds:
			count = 3 + rng.IntN(2)
		case roll == 19 && reached[b+1]:
			count = 0
		}
		for i := range count {
			to := min(b+1+rng.IntN(2+rng.IntN(7)), n-1)
			if i == 0 && !reached[b+1] {
				to = b + 1
			}
			if count > 2 || !slices.Contains(g[b], to) {
				g[b] = append(g[b], to)
			}
			reached[to] = true
		}
	}
	return g
}

// addBackEdge adds an edge from the nearest block that only jumps. To keep a
// graph reducible, it goes further back, to a block that dominates its source.
func (g graph) addBackEdge(from, to int, shape Shape) {
	for from >= to && len(g[from]) != 1 {
		from--
	}
	if from < to {
		return
	}
	for shape == Reducible && !g.dominates(to, from) {
		to--
	}
	if to > 0 {
		g[from] = append(g[from], to)
	}
}

// dominates reports whether every path from the entry to b passes a.
func (g graph) dominates(a, b int) bool {
	seen := make([]bool, len(g))
	var visit func(int)
	visit = func(at int) {
		if at != a && !seen[at] {
			seen[at] = true
			for _, s := range g[at] {
				visit(s)
			}
		}
	}
	visit(0)
	return !seen[b]
}

// shape returns Reducible if each edge that closes a cycle in a depth-first search goes to a dominator.
func (g graph) shape() Shape {
	seen, onPath := make([]bool, len(g)), make([]bool, len(g))
	shape := Reducible
	var visit func(int)
	visit = func(b int) {
		seen[b], onPath[b] = true, true
		for _, s := range g[b] {
			if !seen[s] {
				visit(s)
			} else if onPath[s] && !g.dominates(s, b) {
				shape = Irreducible
			}
		}
		onPath[b] = false
	}
	visit(0)
	return shape
}

// ranks numbers the blocks from 1, so that each returns or has a successor of a
// lower rank. Later blocks come first where they can. It is nil if some block cannot reach a return.
func (g graph) ranks() []int {
	ranks := make([]int, len(g))
	isRanked := func(b int) bool { return ranks[b] > 0 }
	for rank := range g {
		b := len(g) - 1
		for b >= 0 && (isRanked(b) || len(g[b]) > 0 && !slices.ContainsFunc(g[b], isRanked)) {
			b--
		}
		if b < 0 {
			return nil
		}
		ranks[b] = rank + 1
	}
	return ranks
}

// fromGraph gives a graph its code. A branch that could go to a rank as high
// as its own uses fuel, and without fuel it goes down. So every run ends.
func (b *builder) fromGraph(g graph) {
	ranks := g.ranks()
	blocks := make([]*block, len(g))
	for i := range blocks {
		blocks[i] = new(block)
	}
	for i, targets := range g {
		if i == 0 {
			b.begin(blocks[0])
		} else {
			b.place(blocks[i])
			b.work()
		}
		var succs []*block
		down, climbs := 0, false
		for k, s := range targets {
			succs = append(succs, blocks[s])
			if ranks[s] < ranks[i] {
				down = k
			} else {
				climbs = true
			}
		}
		switch {
		case len(succs) == 0:
			b.ret()
		case len(succs) == 1:
			b.leave(nil, succs...)
		case climbs: // no switch does
			b.leave(b.emit(opBoth, b.condition(), b.burnFuel()), succs[1-down], succs[down])
		case len(succs) == 2:
			b.leave(b.condition(), succs...)
		default:
			b.leaveBySwitch(b.selector(), succs)
		}
	}
	b.finish()
}

// burnFuel returns whether there is any left.
func (b *builder) burnFuel() *value {
	const tank = 12
	burnt := b.emit(opAdd, b.get(fuel), constant(1))
	b.set(fuel, burnt)
	return b.compare(unsignedLess, burnt, constant(tank))
}
