package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// inLiveCase reports whether branches alone lead from the head of case k to b,
// a block in it. spirv-val looks for a case's exits only in such blocks.
func (s *structure) inLiveCase(k *flow.Construct, b ir.BlockID) bool {
	plain := s.x.Graph()
	if plain.Reachable(b) {
		return true
	}
	if s.liveFrom == nil { // by block: the least RPO index from which branches lead to it
		s.liveFrom = make([]int32, s.g.Len())
		for i, at := range s.g.RPO {
			s.liveFrom[at] = int32(i)
			for _, p := range plain.Preds(at) {
				if s.g.Reachable(p) && s.g.Index(p) < i {
					s.liveFrom[at] = min(s.liveFrom[at], s.liveFrom[p])
				}
			}
		}
	}
	return int(s.liveFrom[b]) <= s.g.Index(k.Head)
}

// checkSwitch checks the cases of k and how they fall into each other.
func (s *structure) checkSwitch(k *flow.Construct) {
	h := k.Head
	fallsFrom := map[ir.BlockID]Edge{} // by case: the first edge into it from another
	sound := true
	for _, t := range s.x.Graph().Succs(h) {
		if t != k.Merge && !s.dom.Dominates(h, t) {
			s.undominatedCase(k, t)
			continue
		}
		if s.dom.Idom(t) != h || len(s.fallthroughs[t]) == 0 {
			continue
		}
		e := s.fallthroughs[t][0]
		if i := slices.IndexFunc(s.fallthroughs[t], func(other Edge) bool { return other.To != e.To }); i >= 0 {
			sound = false
			second := s.fallthroughs[t][i]
			if p := s.addEdge(caseOneFallthrough, t, ir.NoBlock, second); p != nil {
				p.Edges = append(p.Edges, e)
				p.on(t, e.To, h)
				p.say("second fall-through",
					"Case %s of switch %s falls into both %s and %s, and may fall into one.",
					s.name(t), s.name(h), s.name(e.To), s.name(second.To))
				p.advise("", newFix(Retarget, second.From, second.To, k.Merge),
					newFix(Retarget, e.From, e.To, k.Merge))
			}
		} else if first, taken := fallsFrom[e.To]; taken {
			sound = false
			s.sharedCase(k, first, e)
		} else {
			fallsFrom[e.To] = e
		}
	}
	if sound && !s.badTerm[h] {
		s.checkCaseOrder(k)
	}
}

func (s *structure) sharedCase(k *flow.Construct, first, second Edge) {
	// The case that is listed just before the target is the likelier to be meant.
	if targets := s.term(k.Head).Targets; len(targets) <= searchLimit {
		if i := slices.Index(targets[1:], first.To); i > 0 && targets[i] == s.nest.Of(second.From).Head {
			first, second = second, first
		}
	}
	if p := s.addEdge(caseOnePredecessor, first.To, ir.NoBlock, second); p != nil {
		p.Edges = append(p.Edges, first)
		p.on(first.From, k.Head)
		p.say("second fall-through", "Cases %s and %s of switch %s both fall into %s, and only one may.",
			s.name(s.nest.Of(first.From).Head), s.name(s.nest.Of(second.From).Head), s.name(k.Head), s.name(first.To))
		p.advise("Code that cases share belongs after the merge, or is copied.")
	}
}

// undominatedCase reports a target of switch k that its header does not dominate.
func (s *structure) undominatedCase(k *flow.Construct, t ir.BlockID) {
	e := Edge{k.Head, t}
	if s.g.IsBack(e.From, e.To) && s.latches[t] != nil && s.declaration(t) == nil {
		return // reported as a back edge
	}
	if p := s.addEdge(switchDominatesCases, k.Head, t, e); p != nil {
		way := s.paths.around(k.Head, t)
		s.blamePath(p, path{edges: append([]Edge{e}, way.edges...)})
		p.suspectHeaders(k.Head).say("case not inside",
			"Switch %s lists %s, which is also reached without passing the switch, on the path %s.",
			s.name(k.Head), s.name(t), s.pathText(way))
		p.advise("A case must be a block of its own, even if it only branches on.")
	}
}

// checkCaseOrder checks the order in which switch k lists its targets.
func (s *structure) checkCaseOrder(k *flow.Construct) {
	targets := s.term(k.Head).Targets
	byDefault, listed := targets[0], targets[1:]
	hidden := !slices.Contains(listed, byDefault)
	runs := slices.Compact(slices.Clone(listed))
	first := make(map[ir.BlockID]int, len(runs))
	for i, t := range slices.Backward(runs) {
		first[t] = i
	}
	for i, t := range runs {
		if t == k.Merge {
			continue
		}
		if first[t] != i {
			if p := s.warn(caseLabelsAdjacent, k.Head, ir.NoBlock); p != nil {
				p.on(k.Head, t).in(s.term(k.Head))
				p.say("cases listed apart", "Switch %s lists %s in several places, with %s in between.",
					s.name(k.Head), s.name(t), s.name(runs[i-1]))
				p.advise("The listings of one case belong together.")
			}
		}
		if len(s.fallthroughs[t]) == 0 || s.dom.Idom(t) != k.Head {
			continue
		}
		rule, edges := fallthroughOrder, s.fallthroughs[t][:1:1]
		if edges[0].To == byDefault && hidden {
			if len(s.fallthroughs[byDefault]) == 0 {
				continue
			}
			rule = fallthroughDefaultOrder
			edges = append(edges, s.fallthroughs[byDefault][0])
		}
		var p *finding
		if next := edges[len(edges)-1].To; i+1 == len(runs) || runs[i+1] != next {
			p = s.add(rule, t, ir.NoBlock)
		} else if first[next] < first[t] {
			p = s.warn(rule, t, ir.NoBlock)
		}
		if p != nil {
			s.describeOrder(p, k.Head, edges, runs[i+1:])
		}
	}
}

// describeOrder describes a case that takes some edges to another, and is
// listed before the cases in later.
func (s *structure) describeOrder(p *finding, h ir.BlockID, edges []Edge, later []ir.BlockID) {
	t, next := p.key.at, edges[len(edges)-1].To
	via, fault := "", s.name(t)+" last"
	if len(edges) > 1 {
		via = " through the default " + s.name(edges[0].To)
	}
	if p.Severity == Warning {
		fault = s.name(next) + " earlier too"
	} else if len(later) > 0 {
		fault = s.name(later[0]) + " after " + s.name(t)
	}
	p.Edges = edges
	if len(later) > 0 && s.defined(later[0]) {
		p.suspectEdge(h, later[0])
	}
	p.on(h, t, next).in(s.term(h))
	p.say("falls out of order", "Case %s falls%s into %s, but switch %s lists %s.",
		s.name(t), via, s.name(next), s.name(h), fault)
	p.advise("A case is listed directly before the case that it falls into.", newFix(ListCaseAfter, h, t, next))
}
