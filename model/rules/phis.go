package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
)

// checkPhiParents checks that each phi lists the predecessors of its block.
// It says nothing about a block whose terminator is wrong.
func (c *checker) checkPhiParents() {
	g := c.x.Graph()
	predOf := noBlocks(g.Len())
	listed := make([]phiEntry, g.Len())
	for b := range c.f.Blocks() {
		if b.ID == c.f.Entry() && !c.profile.FreeEntry && !c.f.Partial {
			continue // another rule forbids both its phis and its predecessors
		}
		unlisted := 0
		for _, p := range g.Preds(b.ID) {
			predOf[p] = b.ID
			if !c.badTerm[p] {
				unlisted++
			}
		}
		for _, in := range b.Instrs {
			if in.Kind == ir.Phi && !c.checkPhi(b.ID, in, unlisted, predOf, listed) {
				break
			}
		}
	}
}

// A phiEntry is where a block was last named by a phi.
type phiEntry struct {
	phi *ir.Instr
	at  int
}

// checkPhi reports whether a phi lists no block but the predecessors of b, and each of those whose terminator is
// sound. They number unlisted.
func (c *checker) checkPhi(b ir.BlockID, phi *ir.Instr, unlisted int, predOf []ir.BlockID, listed []phiEntry) bool {
	var nonPreds, repeats []ir.BlockID
	for i, from := range phi.Targets {
		switch before := listed[from]; {
		case c.badTerm[from], c.f.Partial && !c.defined(from):
		case predOf[from] != b:
			nonPreds = append(nonPreds, from)
		case before.phi != phi:
			listed[from] = phiEntry{phi, i}
			unlisted--
		case !c.profile.PhiPerEdge || c.operand(phi.Args[before.at]) != c.operand(phi.Args[i]):
			repeats = append(repeats, from)
		}
	}
	if unlisted == 0 && nonPreds == nil && repeats == nil {
		return true
	}
	if p := c.add(phiParents, b, ir.NoBlock); p != nil {
		missing := slices.DeleteFunc(slices.Clone(c.x.Graph().Preds(b)), func(from ir.BlockID) bool {
			return c.badTerm[from] || listed[from].phi == phi
		})
		c.describePhi(p, phi, missing, nonPreds, repeats)
	}
	return false
}

func (c *checker) describePhi(p *finding, phi *ir.Instr, missing, nonPreds, repeats []ir.BlockID) {
	b := p.key.at
	p.on(b).on(missing...).on(nonPreds...).on(repeats...).in(phi)
	for _, from := range missing {
		p.Edges = append(p.Edges, Edge{from, b})
	}
	if len(nonPreds) == 1 && c.defined(nonPreds[0]) {
		c.suspectExits(p, nonPreds[0], b)
	}
	name, block := c.result(phi), c.name(b)
	switch {
	case len(missing) > 0 && len(nonPreds) > 0:
		p.say("wrong phi parent", "Phi %s in %s takes a value from %s, with no such edge, and none from %s.",
			name, block, c.names(nonPreds), c.names(missing))
		p.advise("A phi names the block that each edge now comes from.",
			newFix(RenamePhiParent, b, nonPreds[0], missing[0]))
	case len(missing) > 0:
		p.say("no phi value", "Phi %s in %s has no value for the branch from %s.", name, block, c.names(missing))
		p.advise("It needs one, unless that branch should go elsewhere.")
	case len(nonPreds) == 1 && len(c.x.Graph().Succs(nonPreds[0])) > 0:
		succs := c.x.Graph().Succs(nonPreds[0])
		for _, to := range firstN(succs, longestList) {
			p.Edges = append(p.Edges, Edge{nonPreds[0], to})
		}
		p.say("misses a phi", "Phi %s in %s takes a value from %s, which branches only to %s.",
			name, block, c.name(nonPreds[0]), c.names(succs))
		p.advise("Either the entry is stale, or the branch is wrong.",
			newFix(DropPhiParent, b, nonPreds[0], ir.NoBlock))
	case len(nonPreds) > 0:
		p.say("stale phi parent", "Phi %s in %s takes a value from %s, with no such edge.",
			name, block, c.names(nonPreds))
		p.advise("Either the entry is stale, or a branch is missing.",
			newFix(DropPhiParent, b, nonPreds[0], ir.NoBlock))
	default:
		p.say("repeated phi parent", "Phi %s in %s has several values from %s.", name, block, c.names(repeats))
		p.advise("A predecessor gives one value.")
	}
}

// checkPhiCounts checks that each phi lists a predecessor once for each edge from it.
func (c *checker) checkPhiCounts() {
	edges := make([][]ir.BlockID, len(c.f.Labels)) // by block: the source of each edge into it
	for b := range c.f.Blocks() {
		for _, to := range b.Targets() {
			edges[to] = append(edges[to], b.ID)
		}
	}
	for b := range c.f.Blocks() {
		for _, in := range b.Instrs {
			if in.Kind != ir.Phi || c.has(key{phiParents, b.ID, ir.NoBlock, Error}) {
				continue
			}
			// Every predecessor is listed, so the counts can differ only if some block repeats.
			if preds := len(c.x.Graph().Preds(b.ID)); len(in.Targets) > preds || len(edges[b.ID]) > preds {
				c.checkPhiCount(b.ID, in, edges[b.ID])
			}
		}
	}
}

func (c *checker) checkPhiCount(b ir.BlockID, phi *ir.Instr, sources []ir.BlockID) {
	edges, entries := tally(sources), tally(phi.Targets)
	for _, from := range sources {
		if entries[from] == edges[from] || entries[from] == 0 || c.badTerm[from] {
			continue
		}
		if p := c.add(phiParents, b, ir.NoBlock); p != nil {
			p.Edges = []Edge{{from, b}}
			p.on(b, from).in(phi).say("wrong phi count", "Phi %s in %s has %s from %s, which has %s to it.",
				c.result(phi), c.name(b), phrase.Count(entries[from],
					"value"), c.name(from), phrase.Count(edges[from], "edge"))
			p.advise("A phi repeats its entry for each edge from one predecessor.")
		}
		return
	}
}

func tally(blocks []ir.BlockID) map[ir.BlockID]int {
	counts := map[ir.BlockID]int{}
	for _, b := range blocks {
		counts[b]++
	}
	return counts
}
