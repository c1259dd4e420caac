package rules

import (
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lanes"
)

var maskNames = map[ir.MaskOp]string{
	ir.MaskIf: "amdgcn.if", ir.MaskElse: "amdgcn.else", ir.MaskLoop: "amdgcn.loop", ir.MaskEnd: "amdgcn.end.cf",
}

// checkMasks checks that the lanes which a mark switches off are switched on again, once, where they wait.
func (c *checker) checkMasks() {
	if c.f.Partial {
		return
	}
	regions, strays := lanes.Regions(c.m, c.x)
	for _, r := range regions {
		c.checkRegion(r)
	}
	for _, mark := range strays {
		if p := c.add(masksPaired, mark.Block, mark.Block); p != nil {
			p.in(mark.Instr).on(mark.Block).say("no region", "The %s in %s takes a mask that ends no region.",
				maskNames[mark.Op], c.name(mark.Block))
		}
	}
}

func (c *checker) checkRegion(r *lanes.Region) {
	fail := func(at lanes.Mark, brief, format string, args ...string) {
		if p := c.add(masksPaired, r.Block, ir.NoBlock); p != nil {
			args = append([]string{maskNames[r.Op], c.name(r.Block)}, args...)
			p.in(at.Instr).on(at.Block, r.Block, r.Rejoin).say(brief, "The %s in %s "+format, args...)
		}
	}
	switch {
	case r.Rejoin == ir.NoBlock:
		fail(r.Mark, "no branch", "gives a flag on which that block does not branch.")
	case !c.defined(r.Rejoin) || !c.defined(r.Start):
	case r.Op == ir.MaskLoop && !c.x.Dom().Dominates(r.Start, r.Block):
		fail(r.Mark, "no loop", "sends the lanes that go on to %s, which heads no loop around it.", c.name(r.Start))
	case len(r.Closers) == 0 && c.isDeadEnd(r.Rejoin):
	case len(r.Closers) == 0:
		fail(r.Mark, "never ended", "switches lanes off, and nothing switches them on again. They wait in %s.",
			c.name(r.Rejoin))
	case len(r.Closers) > 1:
		fail(r.Closers[1], "ended twice", "is ended in %s, and again in %s.",
			c.name(r.Closers[0].Block), c.name(r.Closers[1].Block))
	case r.Closers[0].Block != r.Rejoin:
		fail(r.Closers[0], "ended elsewhere", "is ended in %s, but its lanes wait in %s.",
			c.name(r.Closers[0].Block), c.name(r.Rejoin))
	case !c.x.PostDom().Dominates(r.Rejoin, r.Block):
		fail(r.Mark, "end is bypassed", "is ended in %s, but a path from it avoids that block.", c.name(r.Rejoin))
	}
}

// isDeadEnd reports whether a block holds only phis and an unreachable.
func (c *checker) isDeadEnd(b ir.BlockID) bool {
	block := c.f.Block(b)
	return block.BodyStart() == len(block.Instrs)-1 && block.Instrs[block.BodyStart()].Kind == ir.Unreachable
}
