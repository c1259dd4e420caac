package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// isOrphan reports whether nothing declares b or branches to it, but for the
// back edge of a loop that it heads.
func (c *checker) isOrphan(b ir.BlockID) bool {
	preds := c.x.Graph().Preds(b)
	if len(preds) > 1 || b == c.f.Entry() || c.mergeOf[b] != ir.NoBlock {
		return false
	}
	if _, loop := c.f.Block(b).Find(ir.LoopMerge); loop != nil && len(preds) == 1 {
		return c.place[preds[0]] >= c.place[b]
	}
	return len(preds) == 0 && !c.claimed(b)
}

func (c *checker) orphans() (orphans []ir.BlockID) {
	for _, b := range c.x.Graph().Blocks {
		if c.isOrphan(b) {
			orphans = append(orphans, b)
		}
	}
	return orphans
}

// adoptions returns cuts that lead a branch to an orphan, which is often what
// a wrong branch leaves behind. The branch is one out of the block before the
// orphan, or one of the suspects. Where dead code is common it is no clue.
func (c *checker) adoptions(suspects []cut) (cuts []cut) {
	g, orphans := c.x.Graph(), c.orphans()
	if len(orphans) > longestList {
		return nil
	}
	for _, orphan := range orphans {
		var edges []Edge
		before := c.f.Prev(orphan)
		for _, to := range few(g.Succs(before), longestList) {
			edges = append(edges, Edge{before, to})
		}
		for _, s := range suspects {
			if s.To != ir.NoBlock && !slices.Contains(edges, s.Edge) {
				edges = append(edges, s.Edge)
			}
		}
		edges = slices.DeleteFunc(edges, func(e Edge) bool { // neither an if's empty side, nor a block's only way in
			return c.mergeOf[e.To] == e.From && len(g.Succs(e.From)) > 1 || len(c.x.Structural().Preds(e.To)) < 2 && e.To != c.f.Entry()
		})
		for _, e := range few(edges, c.afford()/(2*len(orphans))) {
			cuts = append(cuts, cut{Edge: e, home: orphan})
		}
	}
	return cuts
}

// declarationCuts returns the cuts for each declaration of h: moving it to the
// block that its targets suit, and dropping it.
func (c *checker) declarationCuts(h ir.BlockID) (cuts []cut) {
	for _, decl := range c.f.Block(h).Merges() {
		if home := c.homeOf(decl); home != ir.NoBlock && home != h {
			cuts = append(cuts, cut{Edge: Edge{h, ir.NoBlock}, decl: decl, home: home})
		}
		cuts = append(cuts, cut{Edge: Edge{h, ir.NoBlock}, decl: decl, home: ir.NoBlock})
	}
	return cuts
}

// homeOf returns a block that lacks a declaration like decl and could use
// this one, or NoBlock: the header of a cycle round its continue target, or
// the nearest branch that dominates its merge.
func (c *checker) homeOf(decl *ir.Instr) ir.BlockID {
	b := decl.Targets[len(decl.Targets)-1]
	if !c.defined(b) {
		return ir.NoBlock
	}
	g := c.x.Graph()
	for steps := 0; !g.Reachable(b) && steps < farthestLook; steps++ { // a dead block stands after its construct
		b = c.f.Prev(b)
	}
	if decl.Kind == ir.LoopMerge {
		if cycle := c.x.Loops().Of(b); cycle != nil && c.declaration(cycle.Header) == nil {
			return cycle.Header
		}
		return ir.NoBlock
	}
	if b == decl.Targets[0] {
		b = c.x.Dom().Idom(b)
	}
	for steps := 0; b != ir.NoBlock && steps < farthestLook; b, steps = c.x.Dom().Idom(b), steps+1 {
		if term := c.term(b); term != nil && c.declaration(b) == nil && (term.Kind == ir.Switch || term.Kind == ir.Branch && c.opens(b, decl.Targets[0])) {
			return b
		}
	}
	return ir.NoBlock
}

// opens reports whether the branch in b is no break or continue, unless to merge.
func (c *checker) opens(b, merge ir.BlockID) bool {
	return !slices.ContainsFunc(c.x.Graph().Succs(b), func(to ir.BlockID) bool { return to != merge && c.claimed(to) })
}

// mends returns cuts that give other targets to the declaration that s drops.
// c has checked the function without it.
func (c *checker) mends(s cut) (cuts []cut) {
	h, g := s.From, c.x.Graph()
	offer := func(role int, b ir.BlockID) {
		m := cut{Edge{h, s.decl.Targets[role]}, s.decl, role, b}
		if (role > 0 || b != h) && !c.claimed(b) && !slices.Contains(s.decl.Targets, b) && !slices.Contains(cuts, m) {
			cuts = append(cuts, m)
		}
	}
	next, cycle := c.bare[h]
	if cycle = cycle && s.decl.Kind == ir.LoopMerge; cycle {
		offer(1, next)
	}
	if merge, ok := c.guesses[h]; ok {
		offer(0, merge)
	}
	if l := c.x.Loops().Of(h); cycle && l != nil {
		offer(1, l.Latches[0])
		for _, b := range slices.Concat(l.Latches[:1], few(l.Blocks, farthestLook)) {
			for _, to := range few(g.Succs(b), longestList) {
				if !c.x.Loops().Contains(l, to) {
					offer(0, to)
				}
			}
		}
	} else {
		children := c.x.StructuralDom().Children(h)
		for _, b := range slices.Backward(children[max(0, len(children)-longestList):]) {
			offer(0, b)
		}
	}
	cuts = few(cuts, longestList)
	for _, b := range few(c.orphans(), 2) {
		offer(0, b)
		offer(len(s.decl.Targets)-1, b)
	}
	return cuts
}
