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
	return len(preds) == 0 && !c.isDeclaredTarget(b)
}

func (c *checker) orphans() (orphans []ir.BlockID) {
	for _, b := range c.x.Graph().Blocks {
		if c.isOrphan(b) {
			orphans = append(orphans, b)
		}
	}
	return orphans
}

// orphanRepairs returns repairs that lead a branch to an orphan, which is often what
// a wrong branch leaves behind. The branch is one out of the block before the
// orphan, or one of the suspects. Where dead code is common it is no clue.
func (bl *blamer) orphanRepairs(suspects []repair) (repairs []repair) {
	g, orphans := bl.x.Graph(), bl.orphans()
	if len(orphans) > longestList {
		return nil
	}
	for _, orphan := range orphans {
		var edges []Edge
		before := bl.f.Prev(orphan)
		for _, to := range firstN(g.Succs(before), longestList) {
			edges = append(edges, Edge{before, to})
		}
		for _, s := range suspects {
			if s.To != ir.NoBlock && !slices.Contains(edges, s.Edge) {
				edges = append(edges, s.Edge)
			}
		}
		edges = slices.DeleteFunc(edges, func(e Edge) bool {
			emptySide := bl.mergeOf[e.To] == e.From && len(g.Succs(e.From)) > 1
			onlyWayIn := len(bl.x.Structural().Preds(e.To)) < 2 && e.To != bl.f.Entry()
			return emptySide || onlyWayIn
		})
		for _, e := range firstN(edges, bl.trialBudget()/(2*len(orphans))) {
			repairs = append(repairs, repair{Edge: e, dest: orphan})
		}
	}
	return repairs
}

// moveOrDrop returns the repairs for each declaration of h: moving it to the
// block that its targets suit, and dropping it.
func (bl *blamer) moveOrDrop(h ir.BlockID) (repairs []repair) {
	for _, decl := range bl.f.Block(h).Merges() {
		if dest := bl.likelyOwner(decl); dest != ir.NoBlock && dest != h {
			repairs = append(repairs, repair{Edge: Edge{h, ir.NoBlock}, decl: decl, dest: dest})
		}
		repairs = append(repairs, repair{Edge: Edge{h, ir.NoBlock}, decl: decl, dest: ir.NoBlock})
	}
	return repairs
}

// likelyOwner returns a block that lacks a declaration like decl and could use
// this one, or NoBlock: the header of a cycle round its continue target, or
// the nearest branch that dominates its merge.
func (bl *blamer) likelyOwner(decl *ir.Instr) ir.BlockID {
	b := decl.Targets[len(decl.Targets)-1]
	if !bl.defined(b) {
		return ir.NoBlock
	}
	g := bl.x.Graph()
	for steps := 0; !g.Reachable(b) && steps < searchLimit; steps++ { // a dead block stands after its construct
		b = bl.f.Prev(b)
	}
	if decl.Kind == ir.LoopMerge {
		if cycle := bl.x.Loops().Of(b); cycle != nil && bl.declaration(cycle.Header) == nil {
			return cycle.Header
		}
		return ir.NoBlock
	}
	if b == decl.Targets[0] {
		b = bl.x.Dom().Idom(b)
	}
	for b := range dominators(bl.x.Dom(), b, ir.NoBlock) {
		term := bl.term(b)
		if term == nil || bl.declaration(b) != nil {
			continue
		}
		if term.Kind == ir.Switch || term.Kind == ir.Branch && bl.opensSelection(b, decl.Targets[0]) {
			return b
		}
	}
	return ir.NoBlock
}

// opensSelection reports whether the branch in b is no break or continue, unless to merge.
func (bl *blamer) opensSelection(b, merge ir.BlockID) bool {
	return !slices.ContainsFunc(bl.x.Graph().Succs(b), func(to ir.BlockID) bool {
		return to != merge && bl.isDeclaredTarget(to)
	})
}

// declarationRepairs returns repairs that give other targets to the declaration that s drops.
// c has checked the function without it.
func declarationRepairs(c *checker, s repair) (repairs []repair) {
	h, g := s.From, c.x.Graph()
	offer := func(role int, b ir.BlockID) {
		m := repair{Edge{h, s.decl.Targets[role]}, s.decl, role, b}
		if (role == continueRole || b != h) && !c.isDeclaredTarget(b) && !slices.Contains(s.decl.Targets, b) &&
			!slices.Contains(repairs, m) {
			repairs = append(repairs, m)
		}
	}
	next, cycle := c.undeclaredLoops[h]
	cycle = cycle && s.decl.Kind == ir.LoopMerge
	if cycle {
		offer(continueRole, next)
	}
	if merge, ok := c.likelyMerges[h]; ok {
		offer(mergeRole, merge)
	}
	if l := c.x.Loops().Of(h); cycle && l != nil {
		offer(continueRole, l.Latches[0])
		for _, b := range slices.Concat(l.Latches[:1], firstN(l.Blocks, searchLimit)) {
			for _, to := range firstN(g.Succs(b), longestList) {
				if !c.x.Loops().Contains(l, to) {
					offer(mergeRole, to)
				}
			}
		}
	} else {
		children := c.x.StructuralDom().Children(h)
		for _, b := range slices.Backward(children[max(0, len(children)-longestList):]) {
			offer(mergeRole, b)
		}
	}
	repairs = firstN(repairs, longestList)
	for _, b := range firstN(c.orphans(), 2) {
		offer(mergeRole, b)
		offer(len(s.decl.Targets)-1, b)
	}
	return repairs
}
