package rules

import (
	"github.com/cfgstep/cfgstep/model/ir"
)

// checkOrder checks that each block follows its dominator in the file.
func (c *checker) checkOrder() {
	dom := c.x.Dom()
	for _, b := range c.x.Graph().Blocks {
		if d := dom.Idom(b); d != ir.NoBlock && c.place[d] > c.place[b] {
			if p := c.add(blockOrder, d, ir.NoBlock); p != nil {
				p.on(b, d).say("before its dominator",
					"%s is written before %s, although every path to it passes %[2]s. Move %[2]s up, or %[1]s down; no branch needs to change.", c.name(b), c.name(d))
				c.doubtEntries(p, b)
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
				if v, ok := arg.Value(); ok && u.defs[v].order != 0 {
					u.checkUse(site{b.ID, order}, in, i, u.defs[v])
				} else if g, global := arg.Global(); ok || global && g != ir.NoGlobal && c.m.Globals[g].Def == nil {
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
		p.on(b).in(in).say("undefined value", "%s uses %s, which is defined neither in this function nor globally. Define it, or use another value.",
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
	case early && (live && def.block == at.block || !live && u.profile.Ordered && !u.entryInDoubt()):
		if p := u.add(defDominatesUse, def.block, def.block); p != nil {
			p.on(at.block, def.block).in(in).say("used too early", "%s uses %s before the line of %s that defines it. Move the definition before the use.",
				u.name(at.block), u.operand(in.Args[i]), u.name(def.block))
		}
	case live && !u.f.Partial && !u.paths.dom.Dominates(def.block, needed):
		if in.Kind == ir.Phi && u.doubted[needed] || !g.Reachable(def.block) && (u.entryInDoubt() || u.trial != nil && u.trial.cutsBranch) {
			return // the branch may have led through the definition
		}
		if p := u.add(defDominatesUse, def.block, ir.NoBlock); p != nil {
			u.describeUse(p.on(at.block, def.block).in(in), in, i, def.block, needed)
		}
	}
}

func (u uses) describeUse(p *finding, in *ir.Instr, i int, def, needed ir.BlockID) {
	value, use := u.operand(in.Args[i]), "used in "+u.name(needed)
	if in.Kind == ir.Phi {
		use = "taken from " + u.name(needed) + " by phi " + u.result(in) + " in " + u.name(p.Blocks[0])
	}
	if !u.paths.g.Reachable(def) {
		u.doubtOrphan(p, def, needed)
		p.say("definition never runs", "%s is %s, but no path reaches %s, which defines it. Restore the branch to %[3]s, or move the definition.",
			value, use, u.name(def))
		return
	}
	way := u.paths.around(def, needed)
	if len(way.edges) == 0 {
		p.say("used too early", "%s is %s, which runs before %s defines it. Move the definition up, or carry the value round the loop in a phi.",
			value, use, u.name(def))
		return
	}
	u.blamePath(p, way)
	guilty := way.edges[0]
	p.say("skips a definition", "%s is defined in %s and %s, but the path %s avoids %[2]s. Add a phi in %[5]s with a value for the edge %[6]s, or move the definition up.",
		value, u.name(def), use, u.pathText(way), u.name(guilty.To), u.arrow(guilty))
}

// doubtOrphan suspects the branch that used to lead to an unreachable
// definition. It probably stands just before the unreachable blocks in the file.
func (u uses) doubtOrphan(p *finding, def, use ir.BlockID) {
	g := u.paths.g
	for range farthestLook {
		if def = u.f.Prev(def); g.Reachable(def) {
			u.doubtExits(p, def, ir.NoBlock)
			break
		}
	}
	u.doubtEntries(p, use)
}
