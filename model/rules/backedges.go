package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// checkBackEdges collects the back edges, and checks that each goes to a loop header.
func (s *structure) checkBackEdges() {
	var headers []ir.BlockID
	note := func(e Edge) {
		if s.latches[e.To] == nil {
			headers = append(headers, e.To)
		}
		s.latches[e.To] = append(s.latches[e.To], e.From)
	}
	for _, b := range s.g.Blocks {
		for _, to := range s.x.Graph().Succs(b) {
			if s.g.IsBack(b, to) {
				note(Edge{b, to})
			}
		}
	}
	if len(s.g.RPO) < len(s.g.Blocks) {
		s.searchUnreachable(note)
	}
	s.checkDeadLoops()
	for _, h := range headers {
		_, decl := s.f.Block(h).Find(ir.LoopMerge)
		if decl != nil && s.defined(decl.Targets[0]) && s.defined(decl.Targets[1]) {
			continue
		}
		s.noteUndeclaredLoop(h)
		if decl != nil || s.gaps.headers[h] || h == s.f.Entry() && !s.profile.FreeEntry {
			continue
		}
		if loop := s.loopWithoutLatch(h); loop != ir.NoBlock {
			s.overshoots[loop] = Edge{s.latches[h][0], h} // checkLatch reports it
		} else if p := s.add(backEdgeToLoop, h, ir.NoBlock); p != nil {
			s.describeCycle(p, h)
		}
	}
}

// loopWithoutLatch returns a block of the undeclared cycle at h that declares a
// loop and has no back edge, or NoBlock. The two faults are one mistake.
func (s *structure) loopWithoutLatch(h ir.BlockID) ir.BlockID {
	for b := range dominators(s.dom, s.latches[h][0], h) {
		k := s.nest.Of(b)
		isHeader := k != nil && k.Kind == flow.LoopConstruct && k.Head == b
		if isHeader && s.latches[b] == nil && s.cycles.Of(b) == s.cycles.Of(h) {
			return b
		}
	}
	return ir.NoBlock
}

// checkDeadLoops finds the unreachable loops that have a reachable continue target.
func (s *structure) checkDeadLoops() {
	for _, h := range s.g.Blocks {
		if s.g.Reachable(h) {
			continue
		}
		_, decl := s.f.Block(h).Find(ir.LoopMerge)
		if decl == nil || !s.defined(decl.Targets[1]) || !s.g.Reachable(decl.Targets[1]) {
			continue
		}
		if p := s.add(headerDominatesContinue, h, ir.NoBlock); p != nil {
			next := decl.Targets[1]
			p.on(next, h).in(decl).suspectHeaders(h)
			p.say("continue not inside", "Loop %s is unreachable, but its continue target %s is not.",
				s.name(h), s.name(next))
			p.advise("A branch to the loop may have been lost.", newFix(DropDeclaration, h, ir.NoBlock, ir.NoBlock))
			s.suspectEntries(p, next)
		}
	}
}

// searchUnreachable finds the back edges among unreachable blocks. Like
// spirv-val it starts from those without predecessors, then from any left.
func (s *structure) searchUnreachable(note func(Edge)) {
	tried := make([]int32, s.g.Len()) // by block: 1 + the successors tried; -1 when done
	for _, anyBlock := range []bool{false, true} {
		for _, root := range s.g.Blocks {
			if s.g.Reachable(root) || tried[root] != 0 || !anyBlock && len(s.g.Preds(root)) > 0 {
				continue
			}
			tried[root] = 1
			for stack := []ir.BlockID{root}; len(stack) > 0; {
				b := stack[len(stack)-1]
				succs := s.g.Succs(b)
				if int(tried[b]) > len(succs) {
					tried[b], stack = -1, stack[:len(stack)-1]
					continue
				}
				to := succs[tried[b]-1]
				tried[b]++
				if tried[to] > 0 && s.branches(Edge{b, to}) {
					note(Edge{b, to})
				} else if tried[to] == 0 && !s.g.Reachable(to) {
					tried[to] = 1
					stack = append(stack, to)
				}
			}
		}
	}
}

// noteUndeclaredLoop records that the cycle at h lacks a usable loop merge. Its likely
// continue target is the last undeclared join on the way to its last latch.
func (s *structure) noteUndeclaredLoop(h ir.BlockID) {
	if s.cycles == nil {
		s.cycles = flow.Loops(s.g)
	}
	latch := s.latches[h][len(s.latches[h])-1]
	s.undeclaredLoops[h] = latch
	for b := range dominators(s.dom, latch, h) {
		if len(s.g.Preds(b)) > 1 && s.mergeOf[b] == ir.NoBlock && s.cycles.Of(b) == s.cycles.Of(h) {
			s.undeclaredLoops[h] = b
			return
		}
	}
}

func (s *structure) describeCycle(p *finding, h ir.BlockID) {
	latches := s.latches[h]
	for _, latch := range latches {
		p.Edges = append(p.Edges, Edge{latch, h})
	}
	p.on(latches[0], h).in(s.term(latches[0]))
	edge, loop := s.arrow(p.Edges[0]), s.x.Loops().Of(h)
	switch {
	case !s.g.Reachable(h):
		p.say("undeclared loop", "The edge %s closes a cycle, but %s is not a loop header.", edge, s.name(h))
		p.advise("The cycle is unreachable, so it never runs.")
	case loop != nil && loop.Irreducible() && slices.Contains(firstN(loop.Entries, searchLimit), h):
		p.on(firstN(loop.Entries, searchLimit)...)
		p.say("irreducible cycle",
			"The edge %s closes an irreducible cycle: the cycle of %s is entered by both %s and %s.",
			edge, s.names(loop.Blocks), s.arrow(s.entryEdge(loop, loop.Entries[0])),
			s.arrow(s.entryEdge(loop, loop.Entries[1])))
		p.advise("No loop merge can describe that. The cycle needs a single header, or copies of its blocks.")
	default:
		p.say("undeclared loop", "The edge %s goes back to a block that is not a loop header.", edge)
		p.advise("A loop needs a loop merge, and one continue target that all its back edges pass.", s.loopFixes(h)...)
	}
}

// entryEdge returns an edge from outside a cycle to one of its entries.
func (c *checker) entryEdge(cycle *flow.Loop, entry ir.BlockID) Edge {
	g := c.x.Graph()
	outside := func(p ir.BlockID) bool { return g.Reachable(p) && !c.x.Loops().Contains(cycle, p) }
	i := slices.IndexFunc(g.Preds(entry), outside)
	return Edge{g.Preds(entry)[i], entry}
}

// loopFixes returns the loop merges that h might declare.
func (s *structure) loopFixes(h ir.BlockID) (fixes []Fix) {
	if len(s.latches[h]) > 1 || s.term(h) == nil {
		return nil
	}
	latch, loop := s.latches[h][0], s.cycles.Of(h)
	var merges []ir.BlockID
	for _, b := range slices.Concat([]ir.BlockID{latch}, firstN(loop.Blocks, searchLimit)) {
		for _, to := range firstN(s.g.Succs(b), searchLimit) {
			leaves := !s.cycles.Contains(loop, to) && !s.isDeclaredTarget(to) && s.dom.Dominates(h, to)
			if leaves && !slices.Contains(merges, to) {
				merges = append(merges, to)
			}
		}
	}
	for _, merge := range append(firstN(merges, longestList), ir.NoBlock) {
		for _, next := range slices.Compact([]ir.BlockID{s.undeclaredLoops[h], latch}) {
			fixes = append(fixes, Fix{Kind: DeclareLoop, Block: h, Old: ir.NoBlock, New: merge, Continue: next})
		}
	}
	return fixes
}
