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
			if meet(decl.Targets); decl.Kind == ir.SelectionMerge {
				declared = true
				if !s.defined(decl.Targets[0]) {
					s.lacking[b] = true
				}
			}
		}
		term := s.term(b)
		if term == nil || term.Kind != ir.Branch && term.Kind != ir.Switch {
			continue
		}
		switch fresh := meet(term.Targets); {
		case declared:
		case s.forgiven(b):
			s.lacking[b] = true
		case term.Kind == ir.Switch:
			s.lacking[b] = true
			if p := s.add(switchNeedsMerge, b, ir.NoBlock); p != nil {
				p.on(b).in(term).say("needs a merge", "The switch in %s has no selection merge. %s", s.name(b), s.suggestMerge(p, b))
			}
		default:
			s.checkBranch(b, term, fresh == 2)
		}
	}
}

// checkBranch checks a two-way branch that has no selection merge.
func (s *structure) checkBranch(b ir.BlockID, term *ir.Instr, fresh bool) {
	yes, no := term.Targets[0], term.Targets[1]
	if yes == no || s.doubted[b] || !fresh && (s.claimed(yes) || s.claimed(no)) || s.excused(Edge{b, yes}) || s.excused(Edge{b, no}) {
		return
	}
	var p *finding
	if fresh {
		s.lacking[b] = true
		p = s.add(branchNeedsMerge, b, ir.NoBlock)
	} else {
		p = s.warn(branchNeedsMerge, b, ir.NoBlock)
	}
	if p != nil {
		s.doubtExits(p, b, ir.NoBlock)
		if loop := s.nest.Of(b); loop != nil {
			p.doubt(loop.Head)
		}
		p.on(b).in(term).say("needs a merge", "%s branches to %s and %s with no selection merge. %s",
			s.name(b), s.name(yes), s.name(no), s.suggestMerge(p, b))
	}
}

// suggestMerge says in a sentence what b should declare.
func (s *structure) suggestMerge(p *finding, b ir.BlockID) string {
	if s.declaration(b) != nil {
		return "Its loop merge does not count: move the branch to a new block inside the loop, and declare a merge there."
	}
	for _, join := range slices.Backward(s.dom.Children(b)) {
		if len(s.g.Preds(join)) > 1 && !s.claimed(join) {
			p.on(join)
			return "Declare " + s.name(join) + ", where the paths meet, as its merge."
		}
	}
	if succs := s.g.Succs(b); len(succs) == 2 {
		for i, side := range succs {
			if other := succs[1-i]; len(s.g.Succs(other)) == 0 && len(s.g.Preds(other)) == 1 && s.dom.Idom(side) == b && !s.claimed(side) {
				p.on(side)
				return "Nothing follows " + s.name(other) + ", so declare " + s.name(side) + " as its merge."
			}
		}
	}
	return "Declare one, adding a block where the paths should meet if need be."
}

// excused reports whether a missing declaration, which is reported, would make
// an edge legal by naming its target as merge or continue target.
func (s *structure) excused(e Edge) bool {
	above := s.dom.Idom(e.To)
	if _, header := s.bare[e.To]; header && s.g.IsBack(e.From, e.To) {
		return true
	}
	if s.claimed(e.To) || above == ir.NoBlock {
		return false
	}
	if s.lacking[above] && above != e.From && s.guessMerge(above, e.To) {
		return true
	}
	if h := s.wrapperOf(above); h != ir.NoBlock && s.guessMerge(h, e.To) {
		return true
	}
	if s.cycles == nil || s.cycles.Of(above) == nil {
		return false
	}
	loop := s.cycles.Of(above)
	next, bare := s.bare[loop.Header]
	return bare && (e.To == next || !s.cycles.Contains(loop, e.To) && s.guessMerge(loop.Header, e.To))
}

// wrapperOf returns a switch that lacks its merge, has one target and
// dominates b, or NoBlock. Such a switch exists to be broken out of.
func (s *structure) wrapperOf(b ir.BlockID) ir.BlockID {
	for steps := 0; len(s.lacking) > 0 && b != ir.NoBlock && steps < farthestLook; b, steps = s.dom.Idom(b), steps+1 {
		if len(s.x.Graph().Succs(b)) == 1 && s.lacking[b] && s.term(b).Kind == ir.Switch {
			return b
		}
	}
	return ir.NoBlock
}

// guessMerge reports whether b may be the merge that h lacks. The first guess stands.
func (s *structure) guessMerge(h, b ir.BlockID) bool {
	if _, guessed := s.guesses[h]; !guessed {
		s.guesses[h] = b
	}
	return s.guesses[h] == b
}
