package structurize

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// A loop is a natural loop, with what its construct will hold.
type loop struct {
	header ir.BlockID
	cont   ir.BlockID   // its continue target
	latch  ir.BlockID   // its one back-edge block
	after  []ir.BlockID // blocks that it dominates but that follow it, in reverse post-order
}

// loopPlaces is where the loops, and the paths that leave them, belong.
type loopPlaces struct {
	loops []*loop
	// regionOf gives the header of the last loop whose region took in a block
	// from outside the natural loop.
	regionOf []ir.BlockID
}

// A placer decides, for each path that leaves a loop, whether it stays in the
// loop's construct, as in if (c) { work; break; }, or follows it.
//
// A loop's region is its natural loop, and whatever a declared merge or a
// convergence token adds. An exit root is a block outside the region whose
// immediate dominator is inside; all that it dominates goes where it goes.
type placer struct {
	*rewire.Rewirer
	loopPlaces
	g         *flow.Graph
	dom       *flow.DomTree
	forest    *flow.Forest
	frontiers [][]ir.BlockID
	lanes     *convergence
	holdsLoop []bool       // among the blocks that it dominates
	taken     []bool       // follows an outer loop, or is its continue target
	rootOf    []ir.BlockID // the header of the last loop that it is an exit root of
}

func noBlocks(n int) []ir.BlockID { return slices.Repeat([]ir.BlockID{ir.NoBlock}, n) }

// placeLoops places the loops of a reducible function, outermost first, and
// gives a continue block to each whose latch cannot serve as one.
func placeLoops(w *rewire.Rewirer, x *flow.Facts) loopPlaces {
	g, dom := x.Graph(), x.Dom()
	p := &placer{
		Rewirer: w, g: g, dom: dom, forest: x.Loops(),
		frontiers: flow.Frontiers(g, dom), lanes: newConvergence(w.Module(), x),
		holdsLoop: make([]bool, g.Len()), taken: make([]bool, g.Len()), rootOf: noBlocks(g.Len()),
	}
	p.regionOf = noBlocks(g.Len())
	for _, l := range p.forest.All {
		for b := l.Header; b != ir.NoBlock && !p.holdsLoop[b]; b = dom.Idom(b) {
			p.holdsLoop[b] = true
		}
	}
	var natural []*flow.Loop
	for _, b := range g.RPO {
		if l := p.forest.Of(b); l != nil && l.Header == b {
			natural = append(natural, l)
			p.loops = append(p.loops, p.place(l))
		}
	}
	w.Phase("continue blocks")
	for i, l := range p.loops {
		if l.cont == ir.NoBlock {
			p.addContinue(l, natural[i].Latches)
		}
	}
	return p.loopPlaces
}

func (p *placer) place(l *flow.Loop) *loop {
	declaredMerge, declaredContinue := ir.NoBlock, ir.NoBlock
	if _, decl := p.Block(l.Header).Find(ir.LoopMerge); decl != nil {
		declaredMerge, declaredContinue = decl.Targets[0], decl.Targets[1]
	}
	p.growRegion(l, declaredMerge)
	roots, direct := p.exits(l)
	placed := &loop{header: l.Header, cont: ir.NoBlock, latch: ir.NoBlock}

	work := []ir.BlockID{declaredMerge}
	if !slices.Contains(roots, declaredMerge) {
		work = p.followers(l, roots, direct)
	}
	for _, r := range roots {
		if p.lanes.usesOuterToken(r, l.Header) {
			work = append(work, r)
		}
	}
	for len(work) > 0 { // whatever a follower leads to must follow too
		r := work[len(work)-1]
		work = work[:len(work)-1]
		if p.isRoot(l, r) && !p.taken[r] {
			p.taken[r] = true
			placed.after = append(placed.after, r)
			work = append(work, p.frontiers[r]...)
		}
	}
	slices.SortFunc(placed.after, func(a, b ir.BlockID) int { return p.g.Index(a) - p.g.Index(b) })

	if p.latchCanContinue(l) {
		placed.latch, placed.cont = l.Latches[0], l.Latches[0]
		if p.isValidContinue(l, declaredContinue) {
			placed.cont = declaredContinue
		}
		p.taken[placed.cont] = true
	}
	return placed
}

func (p *placer) inRegion(l *flow.Loop, b ir.BlockID) bool {
	return p.forest.Contains(l, b) || p.regionOf[b] == l.Header
}

func (p *placer) isRoot(l *flow.Loop, b ir.BlockID) bool { return p.rootOf[b] == l.Header }

// growRegion adds to l's region every block on a path from the loop to its
// declared merge, or to a use of a token that the region defines.
func (p *placer) growRegion(l *flow.Loop, merge ir.BlockID) {
	work := p.lanes.usersOfTokensIn(l.Blocks...)
	if merge != ir.NoBlock && p.dom.Dominates(l.Header, merge) && !p.inRegion(l, merge) {
		for _, b := range p.g.Preds(merge) {
			if !p.dom.Dominates(merge, b) {
				work = append(work, b)
			}
		}
	}
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		if !p.inRegion(l, b) && p.dom.Dominates(l.Header, b) {
			p.regionOf[b] = l.Header
			work = append(append(work, p.g.Preds(b)...), p.lanes.usersOfTokensIn(b)...)
		}
	}
}

// exits returns l's exit roots, and the other blocks that its region branches to.
func (p *placer) exits(l *flow.Loop) (roots, direct []ir.BlockID) {
	region := []ir.BlockID{l.Header}
	for i := 0; i < len(region); i++ {
		for _, c := range p.dom.Children(region[i]) {
			switch {
			case p.taken[c]:
			case p.inRegion(l, c):
				region = append(region, c)
			default:
				p.rootOf[c] = l.Header
				roots = append(roots, c)
			}
		}
	}
	for _, b := range region {
		for _, s := range p.g.Succs(b) {
			if !p.isRoot(l, s) && !p.inRegion(l, s) {
				direct = append(direct, s)
			}
		}
	}
	return roots, direct
}

// followers picks the exit roots that follow l. If it can, it picks so that
// all edges out of the construct have one destination, and need no selector.
func (p *placer) followers(l *flow.Loop, roots, direct []ir.BlockID) []ir.BlockID {
	var final, escaping []ir.BlockID // lead to no other root; lead past all roots
	outside := direct
	for _, r := range roots {
		before, isFinal := len(outside), true
		for _, to := range p.frontiers[r] {
			if !p.isRoot(l, to) {
				outside = append(outside, to)
			} else if to != r {
				isFinal = false
			}
		}
		if isFinal {
			final = append(final, r)
		}
		if len(outside) > before {
			escaping = append(escaping, r)
		}
	}
	switch {
	case len(roots) == 0:
		return nil
	case len(outside) == 0:
		return []ir.BlockID{p.mainExit(l, final)}
	case len(direct) == 0 && len(escaping) == 1 && slices.Contains(final, escaping[0]):
		return escaping
	case slices.Min(outside) == slices.Max(outside) && !slices.ContainsFunc(roots, p.mustFollow):
		return nil
	}
	return slices.DeleteFunc(slices.Clone(roots), func(r ir.BlockID) bool {
		return !p.mustFollow(r) && !isJoin(p.g, r) && !p.leftByLatch(l, r)
	})
}

// mustFollow reports whether r leads to code that does not belong in another
// loop: a loop, which would deepen the nest, or a convergent operation.
func (p *placer) mustFollow(r ir.BlockID) bool { return p.holdsLoop[r] || p.lanes.convergent[r] }

func (p *placer) leftByLatch(l *flow.Loop, r ir.BlockID) bool {
	return len(l.Latches) == 1 && slices.Contains(p.g.Succs(l.Latches[0]), r)
}

// mainExit picks the root that most looks like the code after the loop.
func (p *placer) mainExit(l *flow.Loop, roots []ir.BlockID) ir.BlockID {
	rank := func(r ir.BlockID) []int {
		return []int{oneIf(p.lanes.convergent[r]), oneIf(p.holdsLoop[r]), oneIf(isJoin(p.g, r)),
			p.dom.Size(r), oneIf(p.leftByLatch(l, r)), -p.g.Index(p.dom.Idom(r))}
	}
	return slices.MaxFunc(roots, func(a, b ir.BlockID) int { return slices.Compare(rank(a), rank(b)) })
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// isJoin reports whether several forward edges meet at b.
func isJoin(g *flow.Graph, b ir.BlockID) bool {
	n := 0
	for _, p := range g.Preds(b) {
		n += oneIf(!g.IsBack(p, b))
		if n > 1 {
			return true
		}
	}
	return false
}

// latchCanContinue reports whether l has one latch, whose only other edge, if it has
// one, leaves the construct.
func (p *placer) latchCanContinue(l *flow.Loop) bool {
	latch := l.Latches[0]
	if len(l.Latches) > 1 || p.forest.Of(latch) != l || p.Block(latch).Term().Kind == ir.Switch ||
		p.lanes.usesInnerToken(latch) {
		return false
	}
	return !slices.ContainsFunc(p.g.Succs(latch), func(s ir.BlockID) bool {
		return s != l.Header && (p.inRegion(l, s) || p.isRoot(l, s)) && !p.taken[s]
	})
}

// isValidContinue reports whether every path from a declared continue target
// leads to the latch, and every path to the latch passes it. A switch in an
// inner loop rules it out too: its merge may be a dead end, which no continue
// construct may hold.
func (p *placer) isValidContinue(l *flow.Loop, cont ir.BlockID) bool {
	latch := l.Latches[0]
	if cont == ir.NoBlock || cont == l.Header || p.forest.Of(cont) != l || !p.dom.Dominates(cont, latch) {
		return false
	}
	return !slices.ContainsFunc(l.Blocks, func(b ir.BlockID) bool {
		return b != latch && p.dom.Dominates(cont, b) &&
			(p.forest.Of(b) != l && p.Block(b).Term().Kind == ir.Switch ||
				slices.ContainsFunc(p.g.Succs(b), func(s ir.BlockID) bool { return !p.forest.Contains(l, s) }))
	})
}

func (p *placer) addContinue(l *loop, latches []ir.BlockID) {
	l.cont = p.NewBlock(p.Stem(l.header)+"_continue", latches[len(latches)-1])
	l.latch = l.cont
	p.Funnel(latches, l.cont, l.header)
	why := fmt.Sprintf("A loop has one back edge, but %s each branch back to %s. They now meet in %s.",
		p.AllMarked(latches), p.Marked(l.header), p.Marked(l.cont))
	if len(latches) == 1 {
		why = fmt.Sprintf("The block with a loop's back edge may only repeat or leave the loop, and %s does more. "+
			"Its edge to %s now passes %s.",
			p.Marked(latches[0]), p.Marked(l.header), p.Marked(l.cont))
	}
	p.Step(why, append([]ir.BlockID{l.cont, l.header}, latches...)...)
}
