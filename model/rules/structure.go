package rules

import (
	"slices"
	"strconv"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// structure checks the rules of structured control flow. Its graph and its
// dominators are the structural ones.
type structure struct {
	*checker
	g     *flow.Graph
	dom   *flow.DomTree
	nest  *flow.Nest
	paths *pathFinder

	latches      map[ir.BlockID][]ir.BlockID // by target: the sources of back edges
	fallthroughs map[ir.BlockID][]Edge       // by case: its edges to other cases
	missingMerge map[ir.BlockID]bool         // blocks that lack a selection merge
	overshoots   map[ir.BlockID]Edge         // by loop without a back edge: an edge that goes back to an earlier block
	cycles       *flow.Forest                // nil until a cycle lacks its loop merge
	liveFrom     []int32                     // see inLiveCase
}

func (c *checker) checkStructure() {
	s := &structure{checker: c, g: c.x.Structural(), dom: c.x.StructuralDom(), nest: c.x.Constructs(),
		latches: map[ir.BlockID][]ir.BlockID{}, fallthroughs: map[ir.BlockID][]Edge{},
		missingMerge: map[ir.BlockID]bool{}, overshoots: map[ir.BlockID]Edge{}}
	s.paths = &pathFinder{g: s.g, dom: s.dom}
	s.checkBackEdges()
	s.checkSelections()
	s.checkEdges()
	s.checkLoops()
	for _, k := range s.nest.All {
		if k.Kind != flow.CaseConstruct && k.Kind != flow.ContinueConstruct {
			s.checkMerge(k)
		}
		if k.Kind == flow.SwitchConstruct {
			s.checkSwitch(k)
		}
	}
	s.checkDepth()
}

// checkMerge checks that the header of k strictly dominates its merge.
func (s *structure) checkMerge(k *flow.Construct) {
	h, merge := k.Head, k.Merge
	if !s.defined(merge) || h != merge && s.dom.Dominates(h, merge) {
		return
	}
	if s.has(key{mergeUnique, h, merge, Error}) {
		return
	}
	if outer := k.Parent; outer != nil && outer.Loop != nil && outer.Loop.Continue == merge &&
		outer.Loop.Kind == flow.LoopConstruct {
		if p := s.add(nestedMergeInside, h, ir.NoBlock); p != nil {
			p.on(h, merge, outer.Loop.Head).in(s.declaration(h)).suspectHeaders(h, outer.Loop.Head)
			p.say("merge outside loop",
				"%s lies in the body of %s, but its merge %s is that loop's continue target.",
				s.name(h), s.construct(outer.Loop), s.name(merge))
			p.advise("Its merge must lie in the loop's body too.", newFix(AddMergeBlock, h, merge, ir.NoBlock))
		}
		return
	}
	p := s.add(headerDominatesMerge, h, ir.NoBlock)
	if p == nil {
		return
	}
	way := s.paths.around(h, merge)
	s.blamePath(p, way)
	switch {
	case len(p.Edges) > 0:
		e := p.Edges[0]
		p.in(s.term(e.From)).say("bypasses a header",
			"The path %s reaches the merge of %s without passing its header.", s.pathText(way), s.construct(k))
		p.advise("Either that path has a wrong edge, or the header needs a merge block of its own.",
			newFix(AddMergeBlock, h, merge, ir.NoBlock))
	case len(way.edges) > 0:
		p.say("merge not inside",
			"%s declares the merge %s, but the declaration in %s leads there without passing %[1]s (%[4]s).",
			s.name(h), s.name(merge), s.name(way.edges[0].From), s.pathText(way))
		p.advise("Each header needs a merge block of its own.", newFix(AddMergeBlock, h, merge, ir.NoBlock))
	case h == merge:
		p.say("its own merge", "%s names itself as its merge.", s.name(h))
		p.advise("The merge must be a later block, where its paths meet.")
	default:
		p.say("merge before header", "%s declares the merge %s, which is passed on every path to %[1]s.",
			s.name(h), s.name(merge))
		p.advise("The merge must be a later block, where its paths meet.")
	}
	p.on(h, merge).in(s.declaration(h)).suspectHeaders(h)
}

// checkDepth checks the limit on nesting. A header is outside its own construct.
func (s *structure) checkDepth() {
	if !slices.ContainsFunc(s.nest.All, func(k *flow.Construct) bool { return k.Depth > deepestNest }) {
		return
	}
	depth := make(map[*flow.Construct]int, len(s.nest.All))
	for _, k := range s.nest.All {
		depth[k] = depth[k.Parent]
		if k.Kind != flow.CaseConstruct && k.Kind != flow.ContinueConstruct {
			depth[k]++
		}
	}
	for _, b := range s.x.Graph().RPO {
		d := depth[s.nest.Around(b)]
		if s.continueOf[b] == b {
			d++
		}
		if d > deepestNest {
			if p := s.add(limits, ir.NoBlock, ir.NoBlock); p != nil {
				p.on(b)
				p.say("nested too deeply", "%s lies inside %s constructs, and SPIR-V allows %s.",
					s.name(b), strconv.Itoa(d), strconv.Itoa(deepestNest))
				p.advise("The inner ones can go in a function of their own.")
			}
			return
		}
	}
}
