package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// checkOrder checks that each block follows its dominator in the file.
func (c *checker) checkOrder() {
	dom := c.x.Dom()
	for _, b := range c.x.Graph().Blocks {
		if d := dom.Idom(b); d != ir.NoBlock && c.place[d] > c.place[b] {
			if p := c.add(blockOrder, d, ir.NoBlock); p != nil {
				p.on(b, d)
				p.say("before its dominator", "%s is written before %s, although every path to it passes %[2]s.",
					c.name(b), c.name(d))
				p.advise("A block is written after the blocks that dominate it.", newFix(MoveBlock, d, ir.NoBlock, b))
				c.suspectEntries(p, b)
			}
		}
	}
}

// A site is where an instruction stands. The zero site is nowhere.
type site struct {
	block ir.BlockID
	order int32 // in the function, from 1; a parameter has -1
}

// uses checks operands against the sites of their definitions.
type uses struct {
	*checker
	defs  []site // by value
	paths *pathFinder
}

// checkUses checks that every operand is defined, and on every path to its use.
func (c *checker) checkUses() {
	u := uses{c, make([]site, len(c.f.Values)), &pathFinder{g: c.x.Graph(), dom: c.x.Dom()}}
	for _, v := range c.f.Params {
		u.defs[v] = site{c.f.Entry(), -1}
	}
	order := int32(0)
	for b := range c.f.Blocks() {
		for _, list := range [...][]*ir.Instr{b.Instrs, b.Stray} {
			for _, in := range list {
				order++
				for _, v := range in.Results {
					u.defs[v] = site{b.ID, order}
				}
			}
		}
	}
	order = 0
	for b := range c.f.Blocks() {
		for _, in := range b.Instrs {
			order++
			for i, arg := range in.Args {
				v, local := arg.Value()
				g, global := arg.Global()
				mustDominate := local || arg.Kind == ir.Mention && c.profile.StrictMentions
				if mustDominate && u.defs[v].order != 0 {
					u.checkUse(site{b.ID, order}, in, i, u.defs[v])
				} else if local || global && g != ir.NoGlobal && c.m.Globals[g].Def == nil {
					u.undefined(b.ID, in, arg)
				}
			}
		}
		order += int32(len(b.Stray))
	}
}

func (u uses) undefined(b ir.BlockID, in *ir.Instr, arg ir.Operand) {
	if u.profile.Open || u.f.Partial {
		return
	}
	name := ir.BlockID(arg.N<<1) | ir.BlockID(arg.Kind&1) // one error for each name
	if p := u.add(defDominatesUse, ir.NoBlock, name); p != nil {
		p.on(b).in(in)
		p.say("undefined value", "%s uses %s, which is defined neither in this function nor globally.",
			u.name(b), u.operand(arg))
	}
}

// checkUse checks operand i of an instruction.
func (u uses) checkUse(at site, in *ir.Instr, i int, def site) {
	g, needed := u.x.Graph(), at.block
	if in.Kind == ir.Phi {
		needed = in.Targets[i]
	}
	early := in.Kind != ir.Phi && def.order >= at.order
	switch live := g.Reachable(at.block) && g.Reachable(needed); {
	case def.order < 0:
	case early && (live && def.block == at.block || !live && u.profile.Ordered && !u.entryUncertain()):
		if p := u.add(defDominatesUse, def.block, def.block); p != nil {
			p.on(at.block, def.block).in(in)
			p.say("used too early", "%s uses %s before the line of %s that defines it.",
				u.name(at.block), u.operand(in.Args[i]), u.name(def.block))
		}
	case live && !u.f.Partial && !u.paths.dom.Dominates(def.block, needed):
		if in.Kind == ir.Phi && u.badTerm[needed] || !g.Reachable(def.block) && (u.entryUncertain() || u.gaps.branch) {
			return // the branch may have led through the definition
		}
		if p := u.add(defDominatesUse, def.block, ir.NoBlock); p != nil {
			u.describeUse(p.on(at.block, def.block).in(in), in, i, def.block, needed)
		}
	case live && !u.f.Partial:
		u.checkInvokeResult(at, in, i, def.block, needed)
	}
}

// checkInvokeResult checks a use that its definition's block dominates. If an invoke defines the value, it exists only
// on the edge of the normal return, so that edge must dominate the use too.
func (u uses) checkInvokeResult(at site, in *ir.Instr, i int, def, needed ir.BlockID) {
	invoke := u.term(def)
	if invoke == nil || len(invoke.Results) == 0 || len(invoke.Targets) == 0 ||
		invoke.Results[0].Operand() != in.Args[i] {
		return
	}
	normal := Edge{def, invoke.Targets[0]}
	if u.m.EHOf(invoke).Kind != ir.Invoke || !u.defined(normal.To) {
		return
	}
	if normal == (Edge{needed, at.block}) || u.edgeDominates(normal, needed) {
		return
	}
	if p := u.add(defDominatesUse, def, ir.NoBlock); p != nil {
		p.on(at.block, def).in(in).say("invoke did not return",
			"%s uses %s, the result of the invoke in %s, on a path that avoids the edge %s.",
			u.name(at.block), u.operand(in.Args[i]), u.name(def), u.arrow(normal))
		p.advise("The result exists only when the call returns normally.")
	}
}

// edgeDominates reports whether every path from the entry to b takes e.
func (u uses) edgeDominates(e Edge, b ir.BlockID) bool {
	g, dom := u.paths.g, u.paths.dom
	return dom.Dominates(e.To, b) && !slices.ContainsFunc(g.Preds(e.To), func(from ir.BlockID) bool {
		return from != e.From && g.Reachable(from) && !dom.Dominates(e.To, from)
	})
}

func (u uses) describeUse(p *finding, in *ir.Instr, i int, def, needed ir.BlockID) {
	value, use := u.operand(in.Args[i]), "used in "+u.name(needed)
	if in.Kind == ir.Phi {
		use = "taken from " + u.name(needed) + " by phi " + u.result(in) + " in " + u.name(p.Blocks[0])
	}
	if !u.paths.g.Reachable(def) {
		u.suspectLostBranch(p, def, needed)
		p.say("definition never runs", "%s is %s, but no path reaches %s, which defines it.", value, use, u.name(def))
		p.advise("A branch to that block may have been lost.")
		return
	}
	way := u.paths.around(def, needed)
	if len(way.edges) == 0 {
		p.say("used too early", "%s is %s, which runs before %s defines it.", value, use, u.name(def))
		p.advise("A value from an earlier iteration comes through a phi.")
		return
	}
	u.blamePath(p, way)
	p.say("skips a definition", "%s is defined in %s and %s, but the path %s avoids %[2]s, by the edge %[5]s.",
		value, u.name(def), use, u.pathText(way), u.arrow(way.edges[0]))
	p.advise("The value needs a phi where the paths join, or an earlier definition.")
}

// suspectLostBranch suspects the branch that used to lead to an unreachable
// definition. It probably stands just before the unreachable blocks in the file.
func (u uses) suspectLostBranch(p *finding, def, use ir.BlockID) {
	g := u.paths.g
	for range searchLimit {
		def = u.f.Prev(def)
		if g.Reachable(def) {
			u.suspectExits(p, def, ir.NoBlock)
			break
		}
	}
	u.suspectEntries(p, use)
}
