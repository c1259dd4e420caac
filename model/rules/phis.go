package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// checkPhiParents checks that each phi lists the predecessors of its block.
// It says nothing about a block whose terminator is doubted.
func (c *checker) checkPhiParents() {
	g := c.x.Graph()
	predOf := noBlocks(g.Len())
	listed := make([]listing, g.Len())
	for b := range c.f.Blocks() {
		if b.ID == c.f.Entry() && !c.profile.FreeEntry && !c.f.Partial {
			continue // another rule forbids both its phis and its predecessors
		}
		sure := 0
		for _, p := range g.Preds(b.ID) {
			if predOf[p] = b.ID; !c.doubted[p] {
				sure++
			}
		}
		for _, in := range b.Instrs {
			if in.Kind == ir.Phi && !c.checkPhi(b.ID, in, sure, predOf, listed) {
				break
			}
		}
	}
}

// A listing is where a block was last named by a phi.
type listing struct {
	phi *ir.Instr
	at  int
}

// checkPhi reports whether a phi lists all sure predecessors of b, and no other block.
func (c *checker) checkPhi(b ir.BlockID, phi *ir.Instr, sure int, predOf []ir.BlockID, listed []listing) bool {
	var strangers, repeats []ir.BlockID
	for i, from := range phi.Targets {
		switch before := listed[from]; {
		case c.doubted[from], c.f.Partial && !c.defined(from):
		case predOf[from] != b:
			strangers = append(strangers, from)
		case before.phi != phi:
			listed[from] = listing{phi, i}
			sure--
		case !c.profile.PhiPerEdge || c.operand(phi.Args[before.at]) != c.operand(phi.Args[i]):
			repeats = append(repeats, from)
		}
	}
	if sure == 0 && strangers == nil && repeats == nil {
		return true
	}
	if p := c.add(phiParents, b, ir.NoBlock); p != nil {
		missing := slices.DeleteFunc(slices.Clone(c.x.Graph().Preds(b)), func(from ir.BlockID) bool {
			return c.doubted[from] || listed[from].phi == phi
		})
		c.describePhi(p, phi, missing, strangers, repeats)
	}
	return false
}

func (c *checker) describePhi(p *finding, phi *ir.Instr, missing, strangers, repeats []ir.BlockID) {
	b := p.key.at
	p.on(b).on(missing...).on(strangers...).on(repeats...).in(phi)
	for _, from := range missing {
		p.Edges = append(p.Edges, Edge{from, b})
	}
	if len(strangers) == 1 && c.defined(strangers[0]) {
		c.doubtExits(p, strangers[0], b)
	}
	name, block := c.result(phi), c.name(b)
	switch {
	case len(missing) > 0 && len(strangers) > 0:
		p.say("wrong phi parent", "Phi %s in %s takes a value from %s, with no such edge, and none from %s. It should probably name %[4]s instead.",
			name, block, c.names(strangers), c.names(missing))
	case len(missing) > 0:
		p.say("no phi value", "Phi %s in %s has no value for the branch from %s. Add one, unless that branch should go elsewhere.",
			name, block, c.names(missing))
	case len(strangers) == 1 && len(c.x.Graph().Succs(strangers[0])) > 0:
		succs := c.x.Graph().Succs(strangers[0])
		for _, to := range few(succs, longestList) {
			p.Edges = append(p.Edges, Edge{strangers[0], to})
		}
		p.say("misses a phi", "Phi %s in %s takes a value from %s, which branches only to %s. Delete that entry, or restore the branch to %[2]s.",
			name, block, c.name(strangers[0]), c.names(succs))
	case len(strangers) > 0:
		p.say("stale phi parent", "Phi %s in %s takes a value from %s, with no such edge. Delete that entry, or restore the branch.",
			name, block, c.names(strangers))
	default:
		p.say("repeated phi parent", "Phi %s in %s has several values from %s. Keep one.", name, block, c.names(repeats))
	}
}
