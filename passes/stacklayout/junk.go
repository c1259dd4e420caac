package stacklayout

// Code that never returns need not clean up its stack, so dead slots may stay at
// the bottom as junk where that costs less gas than popping them. All paths into a
// block must agree on the height of that junk. It is therefore added only in a block
// that ends the run, or behind a bridge: an edge that is the only way into the part
// of the graph below it.

import "slices"

// maxJunk is the most junk that is kept under a layout. Without a bound, a
// long run of statements would pile it up until the EVM's stack overflows.
const maxJunk = 128

// A junkPile is junk that stays at the bottom of the stack from some block on.
// The blocks below share it, so that adding to it costs nothing for each.
type junkPile struct {
	height int
	step   int // that made it so high
	under  *junkPile
}

// heightAt returns the height as it was at a step. The nil pile has none.
func (p *junkPile) heightAt(step int) int {
	for ; p != nil; p = p.under {
		if p.step <= step {
			return p.height
		}
	}
	return 0
}

// pileAt returns the junk that the layout of a place stands on.
func (p *place) pileAt() *junkPile {
	if p.isLabel() {
		return p.block.inherited
	}
	return p.block.pile
}

// final returns the layout of a place with its junk.
func (p *place) final() stack { return p.layout.onJunk(p.pileAt().heightAt(lastStep)) }

// keepJunk leaves slots on the stack where popping them would cost more. Every
// block that one which adds junk leads to can be entered only through it, so
// all paths to a block bring the same pile.
func (l *layouter) keepJunk() {
	l.phase(junkPhase)
	l.markJunkAllowed()
	if entry := l.blocks[0]; !l.IsCode() && !l.CanReturn && entry.allowsJunk {
		entry.inherited = l.pileUp(&entry.entry, nil, l.arguments, entry.entry.layout)
	}
	for _, b := range l.breadthFirst {
		b.pile = b.inherited
		if b.allowsJunk {
			b.pile = l.pileUp(b.first(), b.inherited, b.entry.final(), b.first().final())
		}
		for _, to := range b.succs {
			to.inherited = b.pile
		}
	}
}

// pileUp returns the pile under which the shuffle to a place is cheapest.
func (l *layouter) pileUp(at *place, pile *junkPile, from, to stack) *junkPile {
	if slices.Equal(from, to) {
		return pile
	}
	l.at = at
	height, plain := pile.heightAt(lastStep), l.cost(from, to, l.gas)
	best, least := 0, plain
	for n := 1; n <= min(len(from), maxJunk)-height; n++ {
		if cost := l.cost(from, to.onJunk(n), l.gas); cost < least {
			best, least = n, cost
		}
	}
	if best == 0 {
		return pile
	}
	pile = &junkPile{height + best, l.steps + 1, pile}
	l.explainJunk(at, best, plain, least)
	return pile
}

func (l *layouter) gas(m move) int {
	switch {
	case l.excess(m) > 0:
		return outOfReach
	case m.kind == pop, m.kind == supply && m.depth < 0 && !l.rematerializable(m.slot):
		return 2 // POP, or PUSH0 for a return variable that is not set yet
	}
	return 3
}

// markJunkAllowed marks the blocks that lead to no return, and either end the run
// or are entered by a bridge.
func (g *graph) markJunkAllowed() {
	exit := &block{}
	for _, b := range g.blocks {
		b.allowsJunk = b.kind == ends || b.kind == terminates
		if b.kind == returns {
			exit.preds = append(exit.preds, b)
		}
	}
	g.markBridges()
	for _, b := range search(exit, func(b *block) []*block { return b.preds }) {
		b.allowsJunk = false
	}
}

// markBridges marks the block behind each edge whose removal would split the
// undirected graph. Such an edge is in every search tree, and nothing below it
// has another edge to a block above.
func (g *graph) markBridges() {
	type frame struct {
		b    *block
		rest []*block
	}
	number, low := make([]int, len(g.blocks)), make([]int, len(g.blocks))
	var path []frame
	count := 0
	enter := func(b, parent *block) {
		count++
		number[b.index], low[b.index] = count, count
		neighbours := slices.Concat(b.preds, b.succs)
		if i := slices.Index(neighbours, parent); i >= 0 {
			neighbours = slices.Delete(neighbours, i, i+1)
		}
		path = append(path, frame{b, neighbours})
	}
	for enter(g.blocks[0], nil); len(path) > 1 || len(path[0].rest) > 0; {
		top := &path[len(path)-1]
		b := top.b
		if len(top.rest) == 0 {
			path = path[:len(path)-1]
			parent := path[len(path)-1].b.index
			low[parent], b.allowsJunk = min(low[parent], low[b.index]), b.allowsJunk || low[b.index] > number[parent]
			continue
		}
		next := top.rest[0]
		top.rest = top.rest[1:]
		if number[next.index] == 0 {
			enter(next, b)
		} else {
			low[b.index] = min(low[b.index], number[next.index])
		}
	}
}
