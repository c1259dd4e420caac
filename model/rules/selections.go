package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// checkSelections finds the branches that lack a selection merge. spirv-val
// lets one pass if it met either target earlier in reverse post-order, as a
// merge, a continue target or one of a choice of targets. The specification
// accepts only the first two, so the third is a warning.
func (s *structure) checkSelections() {
	met := make([]bool, s.g.Len())
	meet := func(targets []ir.BlockID) (fresh int) {
		for _, t := range targets {
			if s.defined(t) && !met[t] {
				met[t] = true
				fresh++
			}
		}
		return fresh
	}
	for _, b := range s.g.RPO {
		declared := false
		for _, decl := range s.f.Block(b).Merges() {
			meet(decl.Targets)
			if decl.Kind == ir.SelectionMerge {
				declared = true
				if !s.defined(decl.Targets[0]) {
					s.missingMerge[b] = true
				}
			}
		}
		term := s.term(b)
		if term == nil || term.Kind != ir.Branch && term.Kind != ir.Switch {
			continue
		}
		switch fresh := meet(term.Targets); {
		case declared:
		case s.gaps.headers[b]:
			s.missingMerge[b] = true
		case term.Kind == ir.Switch:
			s.missingMerge[b] = true
			if p := s.add(switchNeedsMerge, b, ir.NoBlock); p != nil {
				p.on(b).in(term).say("needs a merge", "The switch in %s has no selection merge.", s.name(b))
				s.adviseMerge(p, b)
			}
		default:
			s.checkBranch(b, term, fresh == 2)
		}
	}
}

// checkBranch checks a two-way branch that has no selection merge.
func (s *structure) checkBranch(b ir.BlockID, term *ir.Instr, fresh bool) {
	yes, no := term.Targets[0], term.Targets[1]
	if yes == no || s.badTerm[b] {
		return
	}
	breaksOrContinues := !fresh && (s.isDeclaredTarget(yes) || s.isDeclaredTarget(no))
	if breaksOrContinues || s.followsFromMissingMerge(Edge{b, yes}) || s.followsFromMissingMerge(Edge{b, no}) {
		return
	}
	var p *finding
	if fresh {
		s.missingMerge[b] = true
		p = s.add(branchNeedsMerge, b, ir.NoBlock)
	} else {
		p = s.warn(branchNeedsMerge, b, ir.NoBlock)
	}
	if p != nil {
		s.suspectExits(p, b, ir.NoBlock)
		if loop := s.nest.Of(b); loop != nil {
			p.suspectHeaders(loop.Head)
		}
		p.on(b).in(term)
		p.say("needs a merge", "%s branches to %s and %s with no selection merge.", s.name(b), s.name(yes), s.name(no))
		s.adviseMerge(p, b)
	}
}

// adviseMerge proposes merges for b: the joins that it dominates, the last first, and then its own successors.
func (s *structure) adviseMerge(p *finding, b ir.BlockID) {
	if s.declaration(b) != nil {
		p.advise("Its loop merge does not count: the branch needs a block of its own inside the loop, with a " +
			"selection merge.")
		return
	}
	var joins, sides []Fix
	for _, child := range slices.Backward(s.dom.Children(b)) {
		fix := newFix(DeclareSelection, b, ir.NoBlock, child)
		switch {
		case s.isDeclaredTarget(child):
		case len(s.g.Preds(child)) > 1:
			joins = append(joins, fix)
		case len(s.g.Succs(child)) > 0: // a side that ends at once is the body of the selection
			sides = append(sides, fix)
		}
	}
	candidates := firstN(append(joins, sides...), longestList)
	p.advise("It needs one, which may have to be a new block where its paths meet.", candidates...)
}

// followsFromMissingMerge reports whether a missing declaration, which is reported, would make
// an edge legal by naming its target as merge or continue target.
func (s *structure) followsFromMissingMerge(e Edge) bool {
	above := s.dom.Idom(e.To)
	if _, header := s.undeclaredLoops[e.To]; header && s.g.IsBack(e.From, e.To) {
		return true
	}
	if s.isDeclaredTarget(e.To) || above == ir.NoBlock {
		return false
	}
	if s.missingMerge[above] && above != e.From && s.guessMerge(above, e.To) {
		return true
	}
	if h := s.wrapperOf(above); h != ir.NoBlock && s.guessMerge(h, e.To) {
		return true
	}
	if s.cycles == nil || s.cycles.Of(above) == nil {
		return false
	}
	loop := s.cycles.Of(above)
	next, undeclaredLoops := s.undeclaredLoops[loop.Header]
	return undeclaredLoops && (e.To == next || !s.cycles.Contains(loop, e.To) && s.guessMerge(loop.Header, e.To))
}

// wrapperOf returns a switch that lacks its merge, has one target and
// dominates b, or NoBlock. Such a switch exists to be broken out of.
func (s *structure) wrapperOf(b ir.BlockID) ir.BlockID {
	if len(s.missingMerge) == 0 {
		return ir.NoBlock
	}
	for b := range dominators(s.dom, b, ir.NoBlock) {
		if len(s.x.Graph().Succs(b)) == 1 && s.missingMerge[b] && s.term(b).Kind == ir.Switch {
			return b
		}
	}
	return ir.NoBlock
}

// guessMerge reports whether b may be the merge that h lacks. The first guess stands.
func (s *structure) guessMerge(h, b ir.BlockID) bool {
	if _, guessed := s.likelyMerges[h]; !guessed {
		s.likelyMerges[h] = b
	}
	return s.likelyMerges[h] == b
}
