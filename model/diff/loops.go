package diff

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// pairLoops maps the header of each loop of Before to that of its counterpart:
// the loop with the same header, or else with a block in common.
func (c *classifier) pairLoops() {
	before, after := c.facts[Before].Loops(), c.facts[After].Loops()
	c.loopMates = map[ir.BlockID]ir.BlockID{}
	taken := map[*flow.Loop]bool{}
	for _, byHeader := range []bool{true, false} {
		for _, a := range c.facts[Before].Graph().RPO {
			l, b := before.Of(a), c.image(Before, a)
			if l == nil || b == ir.NoBlock || byHeader && a != l.Header {
				continue
			}
			k := after.Of(b)
			_, done := c.loopMates[l.Header]
			if !done && k != nil && !taken[k] && (!byHeader || c.leaderOf(After, k.Header) == b) {
				c.loopMates[l.Header], taken[k] = k.Header, true
			}
		}
	}
}

// loops reports the loops that came, went, or changed their number of entries.
func (c *classifier) loops() {
	if !c.reshaped || !c.complete() {
		return
	}
	c.pairLoops()
	kept := map[ir.BlockID]bool{}
	for _, l := range c.facts[Before].Loops().All {
		head, ok := c.loopMates[l.Header]
		if !ok {
			c.add(LoopChanged, c.about(Before, l.Header), loopRemoved{l.Header})
			continue
		}
		kept[head] = true
		if k := c.facts[After].Loops().Of(head); k.Irreducible() != l.Irreducible() {
			entries := subject{l.Entries, k.Entries}
			c.add(LoopChanged, entries, loopEntriesChanged{entries})
		}
	}
	for _, l := range c.facts[After].Loops().All {
		if !kept[l.Header] {
			c.add(LoopChanged, c.about(After, l.Header), loopAdded{l.Blocks})
		}
	}
	c.convergentCode()
}

// loopOf returns the header and depth of the innermost loop around b, or
// NoBlock. A declared loop holds its break blocks too, and so comes first.
func (c *classifier) loopOf(s Side, b ir.BlockID) (header ir.BlockID, depth int) {
	if inner := c.facts[s].Constructs().Of(b); inner != nil && inner.Loop != nil {
		header = inner.Loop.Head
	} else if l := c.facts[s].Loops().Of(b); l != nil {
		header = l.Header
	} else {
		return ir.NoBlock, 0
	}
	if l := c.facts[s].Loops().Of(header); l != nil {
		return header, l.Depth
	}
	return header, 1
}

// crossing returns the loops that code leaves and enters if it moves from a
// block of Before to one of After.
func (c *classifier) crossing(a, b ir.BlockID) loopCrossing {
	if !c.complete() {
		if header := c.leaves(Before, a, b); header != ir.NoBlock {
			return loopCrossing{left: header, entered: ir.NoBlock}
		}
		return loopCrossing{left: ir.NoBlock, entered: c.leaves(After, b, a)}
	}
	if c.loopMates == nil {
		c.pairLoops()
	}
	from, oldDepth := c.loopOf(Before, a)
	to, newDepth := c.loopOf(After, b)
	mate, paired := c.loopMates[from]
	switch {
	case oldDepth == 0 && newDepth == 0, paired && mate == to:
		return noCrossing
	case oldDepth > 0 && newDepth > 0 && c.identity(Before, from) == c.identity(After, to):
		return noCrossing
	case newDepth < oldDepth:
		return loopCrossing{left: from, entered: ir.NoBlock}
	case newDepth > oldDepth:
		return loopCrossing{left: ir.NoBlock, entered: to}
	}
	return loopCrossing{left: from, entered: to}
}

// leaves returns the header of the loop around own if the other side shows that
// loop too, without other in it. A fragment shows nothing of the loops around it.
func (c *classifier) leaves(s Side, own, other ir.BlockID) ir.BlockID {
	l, forest := c.facts[s].Loops().Of(own), c.facts[s.Other()].Loops()
	if l == nil || !c.paired(s, l.Header) {
		return ir.NoBlock
	}
	mate := c.blocks[s][l.Header]
	if k := forest.Of(mate); k == nil || k.Header != mate || forest.Contains(k, other) {
		return ir.NoBlock
	}
	return l.Header
}

// movedCode reports the instructions that moved, for each pair of blocks.
func (c *classifier) movedCode() {
	for _, way := range c.moves.keys {
		a := way[Before]
		b := way[After]
		code := c.moves.of[way]
		reordered := c.image(Before, a) == c.leaderOf(After, b)
		crossing := noCrossing
		if !reordered && code[len(code)-1].Instr.Kind != ir.Phi {
			crossing = c.crossing(a, b)
		}
		kind := InstrMoved
		if crossing != noCrossing {
			kind = CrossedLoop
		} else if slices.ContainsFunc(code, func(p Place) bool { return p.Instr.Kind.IsMerge() }) {
			kind = MergeChanged
		}
		if reordered {
			c.add(kind, subject{{a}, {b}}, codeReordered{b, code})
		} else {
			c.add(kind, subject{{a}, {b}}, codeMoved{a, b, code, crossing})
		}
	}
}

// convergentCode reports convergent operations that stayed in their block while a
// loop's boundary moved past it. Other lanes then run them together.
func (c *classifier) convergentCode() {
	for b := range c.funcs[After].Blocks() {
		for _, in := range b.Instrs {
			if in.Effect != ir.Convergent {
				continue
			}
			here := Place{b.ID, in}
			was := c.counterpart(After, here)
			if was == nowhere || c.image(Before, was.Block) != c.leaderOf(After, b.ID) {
				continue
			}
			if crossing := c.crossing(was.Block, b.ID); crossing != noCrossing {
				c.add(CrossedLoop, between(was, here), convergentCrossed{here, crossing})
			}
		}
	}
}
