package rules

import (
	"slices"
	"strconv"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// checkLoops checks each loop's continue target and back edge.
func (s *structure) checkLoops() {
	unsure := map[ir.BlockID]bool{} // loop headers whose back edge a block with a wrong terminator may be
	for _, b := range s.g.RPO {
		if k := s.nest.Of(b); s.badTerm[b] && k != nil && k.Loop != nil {
			if k.Loop.Kind == flow.ContinueConstruct || k.Loop.Continue == b {
				unsure[declarer(k.Loop)] = true
			}
		}
	}
	var scanned *flow.Construct
	for _, k := range s.nest.All {
		switch {
		case k.Kind == flow.LoopConstruct && s.defined(k.Continue) && k.Continue != k.Merge:
			if s.checkContinueTarget(k) && (s.latches[k.Head] != nil || !unsure[k.Head]) {
				s.checkLatch(k)
			}
		case k.Kind == flow.ContinueConstruct && (scanned == nil || !k.Within(scanned)) &&
			s.soleLatch(k) != ir.NoBlock:
			scanned = k
			s.checkContinueEnds(k)
		}
	}
}

// soleLatch returns the back-edge block of a continue construct, if its loop
// has exactly one and that lies in the construct.
func (s *structure) soleLatch(k *flow.Construct) ir.BlockID {
	if latches := s.latches[declarer(k)]; len(latches) == 1 && s.dom.Dominates(k.Head, latches[0]) {
		return latches[0]
	}
	return ir.NoBlock
}

// checkContinueTarget reports whether a loop's header dominates its continue target.
func (s *structure) checkContinueTarget(k *flow.Construct) bool {
	h, next := k.Head, k.Continue
	if s.dom.Dominates(h, next) {
		return true
	}
	report := s.add
	if s.entryPassesForLatch(h, next) {
		report = s.warn
	}
	p := report(headerDominatesContinue, h, ir.NoBlock)
	if p == nil {
		return false
	}
	way := s.paths.around(h, next)
	s.blamePath(p, way)
	switch {
	case len(p.Edges) > 0 && p.Edges[0].To == next:
		p.Rule = continueEntry
		s.describeEntry(p.in(s.term(p.Edges[0].From)), k, p.Edges[0])
	case len(way.edges) == 0:
		p.say("continue before loop", "The continue target %s of loop %s is passed on every path to %[2]s.",
			s.name(next), s.name(h))
		p.advise("It must be a block that only this loop leads to.")
	default:
		p.say("continue not inside",
			"The continue target %s of loop %s is reached without passing %[2]s, on the path %[3]s.",
			s.name(next), s.name(h), s.pathText(way))
		p.advise("It must be a block that only this loop leads to.")
	}
	p.on(h, next).in(s.declaration(h)).suspectHeaders(h)
	if cycle := s.x.Loops().Of(h); cycle != nil && cycle.Header != h { // it is entered past its header
		for _, from := range firstN(s.x.Graph().Preds(cycle.Header), longestList) {
			if !s.x.Loops().Contains(cycle, from) {
				p.suspects = append(p.suspects, repair{Edge: Edge{from, cycle.Header}, dest: h})
			}
		}
	}
	return false
}

// entryPassesForLatch reports whether spirv-val takes the entry's jump to h for a
// back edge. It does if the entry is the continue target, because its search
// then starts at a dead block that leads to h.
func (s *structure) entryPassesForLatch(h, next ir.BlockID) bool {
	preds := s.g.Preds(h)
	return next == s.f.Entry() && slices.Equal(s.g.Succs(next), []ir.BlockID{h}) && len(preds) > 1 &&
		!slices.ContainsFunc(preds, func(p ir.BlockID) bool { return p != next && s.g.Reachable(p) })
}

// checkLatch checks that a loop has one back edge, from its continue construct.
func (s *structure) checkLatch(k *flow.Construct) {
	h := k.Head
	next := k.Continue
	latches := s.latches[k.Head]
	if len(latches) == 0 {
		if p := s.add(oneBackEdge, h, ir.NoBlock); p != nil {
			s.describeNoLatch(p, k)
		}
		return
	}
	// Blame a latch that the continue target does not lead to, if there is one.
	wrong := latches[max(0, slices.IndexFunc(latches, func(b ir.BlockID) bool { return !s.dom.Dominates(next, b) }))]
	e := Edge{wrong, h}
	switch {
	case len(latches) > 1:
		if p := s.addEdge(oneBackEdge, h, ir.NoBlock, e); p != nil {
			p.on(latches...)
			p.say("extra back edge", "Loop %s has %s back edges, from %s, and may have one.",
				s.name(h), strconv.Itoa(len(latches)), s.names(latches))
			p.advise("Every path to the next iteration must pass the continue target.",
				newFix(Retarget, wrong, h, next))
			s.suspectEntries(p, h)
		}
	case !s.dom.Dominates(next, wrong):
		if p := s.addEdge(continueDominatesBackEdge, h, ir.NoBlock, e); p != nil {
			way := s.paths.around(next, wrong)
			s.blamePath(p, way)
			p.on(next).suspectHeaders(h)
			p.say("skips continue target",
				"The back edge %s is reached without passing the continue target %s, on the path %s.",
				s.arrow(e), s.name(next), s.pathText(way))
			p.advise("Every path to the next iteration must pass the continue target.",
				newFix(SetContinue, h, next, wrong))
		}
	case next == h && wrong != h:
		report := s.add
		if s.repeatsForever(k, wrong) {
			report = s.warn
		}
		if p := report(backEdgePostDominatesContinue, h, ir.NoBlock); p != nil {
			p.on(h, wrong).in(s.declaration(h)).suspectHeaders(h)
			p.say("wrong continue target",
				"Loop %s is its own continue target, which only a loop of one block may be.", s.name(h))
			p.advise("The continue target must lead to the back edge on every path.",
				newFix(SetContinue, h, next, wrong))
		}
	}
}

// repeatsForever reports whether the back edge of loop k comes after its merge, and every path takes it. spirv-val lets
// the header of such a loop be its continue target.
func (s *structure) repeatsForever(k *flow.Construct, latch ir.BlockID) bool {
	if !s.defined(k.Merge) || !s.dom.Dominates(k.Merge, latch) || len(s.g.Succs(latch)) > 1 {
		return false
	}
	outside := func(b ir.BlockID) bool { return !s.dom.Dominates(k.Head, b) }
	return !slices.ContainsFunc(s.dom.Subtree(k.Head), func(b ir.BlockID) bool {
		succs := s.g.Succs(b)
		return len(succs) == 0 || slices.ContainsFunc(succs, outside)
	})
}

func (s *structure) describeNoLatch(p *finding, k *flow.Construct) {
	if e, ok := s.overshoots[k.Head]; ok {
		p.Edges, p.suspects = []Edge{e}, []repair{{Edge: e, dest: k.Head}}
		p.on(k.Head, e.From, e.To).in(s.declaration(k.Head)).suspectHeaders(k.Head)
		p.say("misses its header",
			"Loop %s has no back edge: the edge %s goes back past it, to a block that is not a loop header.",
			s.name(k.Head), s.arrow(e))
		p.advise("Either that edge is wrong, or the loop merge is in the wrong block.",
			newFix(Retarget, e.From, e.To, k.Head), newFix(MoveDeclaration, k.Head, ir.NoBlock, e.To))
		return
	}
	last := k.Continue
	if last != k.Head {
		last = s.dom.Subtree(last)[s.dom.Size(last)-1]
	}
	var candidates []Fix
	if succs := s.x.Graph().Succs(last); len(succs) == 1 {
		candidates = append(candidates, newFix(Retarget, last, succs[0], k.Head))
		p.Edges = []Edge{{last, succs[0]}}
	} else if term := s.term(last); term != nil && term.Kind == ir.Unreachable {
		candidates = append(candidates, newFix(MakeJump, last, ir.NoBlock, k.Head))
	}
	s.suspectExits(p, last, k.Head)
	p.on(k.Head, k.Continue, last).in(s.declaration(k.Head)).suspectHeaders(k.Head)
	p.say("no back edge", "Loop %s has no back edge: its continue target %s never leads back to it.",
		s.name(k.Head), s.name(k.Continue))
	p.advise("A loop needs its back edge even if that can never run.",
		append(candidates, newFix(DropDeclaration, k.Head, ir.NoBlock, ir.NoBlock))...)
}

// checkContinueEnds checks that no path ends inside an outermost continue construct.
func (s *structure) checkContinueEnds(outer *flow.Construct) {
	for _, b := range s.dom.Subtree(outer.Head) {
		k := outer
		if inner := s.nest.Of(b).Loop; inner.Kind == flow.ContinueConstruct {
			k = inner
		}
		latch := s.soleLatch(k)
		if len(s.g.Succs(b)) > 0 || s.badTerm[b] || latch == ir.NoBlock || s.dom.Dominates(latch, b) {
			continue
		}
		if p := s.add(backEdgePostDominatesContinue, b, ir.NoBlock); p != nil {
			p.on(b, k.Head, latch).in(s.term(b)).suspectHeaders(declarer(k))
			p.say("ends in continue",
				"%s ends a path inside the continue construct %s of loop %s, where every path must reach the back "+
					"edge in %s.", s.name(b), s.name(k.Head), s.name(declarer(k)), s.name(latch))
			p.advise("Such code belongs in the loop's body.")
			s.suspectEntries(p, b)
		}
	}
}

// checkContinueEdge checks an edge from a continue construct to its loop's
// header or merge. It starts in k, which may be a selection inside.
func (s *structure) checkContinueEdge(k *flow.Construct, e Edge) {
	loop := k.Loop
	switch latch := s.soleLatch(loop); {
	case latch == ir.NoBlock, latch != e.From && s.dom.Dominates(latch, e.From): // reported at the latch
	case e.From != latch:
		if p := s.addEdge(backEdgePostDominatesContinue, e.From, e.To, e); p != nil {
			p.on(loop.Head, latch).suspectHeaders(declarer(loop))
			p.say("breaks too early",
				"%s breaks to %s from the continue construct %s, which only its back-edge block %s may do.",
				s.name(e.From), s.name(e.To), s.name(loop.Head), s.name(latch))
			p.advise("Any other test belongs in the loop's body.")
		}
	case k != loop && e.To != loop.Merge:
		s.illegalExit(k, e)
	}
}
