package diff

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// pairLoops maps the header of each loop of Before to that of its counterpart:
// the loop with the same header, or else with a block in common.
func (n *narrator) pairLoops() {
	before, after := n.facts[Before].Loops(), n.facts[After].Loops()
	n.loopMates = map[ir.BlockID]ir.BlockID{}
	taken := map[*flow.Loop]bool{}
	for _, byHeader := range []bool{true, false} {
		for _, a := range n.facts[Before].Graph().RPO {
			l, b := before.Of(a), n.image(Before, a)
			if l == nil || b == ir.NoBlock || byHeader && a != l.Header {
				continue
			}
			k := after.Of(b)
			if _, done := n.loopMates[l.Header]; !done && k != nil && !taken[k] && (!byHeader || n.whole(After, k.Header) == b) {
				n.loopMates[l.Header], taken[k] = k.Header, true
			}
		}
	}
}

// loops words the loops that came, went, or changed their number of entries.
func (n *narrator) loops() {
	if !n.reshaped || !n.complete() {
		return
	}
	n.pairLoops()
	kept := map[ir.BlockID]bool{}
	for _, l := range n.facts[Before].Loops().All {
		head, ok := n.loopMates[l.Header]
		if !ok {
			n.add(LoopChanged, n.about(Before, l.Header), func() string { return "The loop at " + n.label(Before, l.Header) + " is gone" })
			continue
		}
		kept[head] = true
		if k := n.facts[After].Loops().Of(head); k.Irreducible() != l.Irreducible() {
			n.add(LoopChanged, subject{l.Entries, k.Entries}, func() string {
				return "The loop entered at " + n.labels(Before, l.Entries) + " is now entered at " + n.labels(After, k.Entries)
			})
		}
	}
	for _, l := range n.facts[After].Loops().All {
		if !kept[l.Header] {
			n.add(LoopChanged, n.about(After, l.Header), func() string { return "Loop added: " + n.labels(After, l.Blocks) })
		}
	}
	n.strandedCode()
}

// loopOf returns the header and depth of the innermost loop around b, or
// NoBlock. A declared loop holds its break blocks too, and so comes first.
func (n *narrator) loopOf(s Side, b ir.BlockID) (header ir.BlockID, depth int) {
	if c := n.facts[s].Constructs().Of(b); c != nil && c.Loop != nil {
		header = c.Loop.Head
	} else if l := n.facts[s].Loops().Of(b); l != nil {
		header = l.Header
	} else {
		return ir.NoBlock, 0
	}
	if l := n.facts[s].Loops().Of(header); l != nil {
		return header, l.Depth
	}
	return header, 1
}

// crossing says which loop code leaves or enters if it moves from a block of
// Before to one of After. It is empty if the code stays in its loop.
func (n *narrator) crossing(a, b ir.BlockID) string {
	if !n.complete() {
		if header := n.leaves(Before, a, b); header != ir.NoBlock {
			return "left the loop at " + n.label(Before, header)
		} else if header := n.leaves(After, b, a); header != ir.NoBlock {
			return "entered the loop at " + n.label(After, header)
		}
		return ""
	}
	if n.loopMates == nil {
		n.pairLoops()
	}
	from, was := n.loopOf(Before, a)
	to, now := n.loopOf(After, b)
	switch mate, ok := n.loopMates[from]; {
	case was == 0 && now == 0, ok && mate == to, was > 0 && now > 0 && n.identity(Before, from) == n.identity(After, to):
		return ""
	case now < was:
		return "left the loop at " + n.label(Before, from)
	case now > was:
		return "entered the loop at " + n.label(After, to)
	}
	return "left the loop at " + n.label(Before, from) + " for that at " + n.label(After, to)
}

// leaves returns the header of the loop around own if the other side shows that
// loop too, without other in it. A fragment shows nothing of the loops around it.
func (n *narrator) leaves(s Side, own, other ir.BlockID) ir.BlockID {
	l, forest := n.facts[s].Loops().Of(own), n.facts[s.Other()].Loops()
	if l == nil || !n.paired(s, l.Header) {
		return ir.NoBlock
	}
	mate := n.blocks[s][l.Header]
	if k := forest.Of(mate); k == nil || k.Header != mate || forest.Contains(k, other) {
		return ir.NoBlock
	}
	return l.Header
}

// movedCode words the instructions that moved, for each pair of blocks.
func (n *narrator) movedCode() {
	for _, way := range n.moves.keys {
		a, b, code := way[Before], way[After], n.moves.of[way]
		kind, crossing := InstrMoved, ""
		if n.image(Before, a) != n.whole(After, b) && code[len(code)-1].Instr.Kind != ir.Phi {
			crossing = n.crossing(a, b)
		}
		if crossing != "" {
			kind, crossing = CrossedLoop, " and "+crossing
		} else if slices.ContainsFunc(code, func(p Place) bool { return p.Instr.Kind.IsMerge() }) {
			kind = MergeChanged
		}
		n.add(kind, subject{{a}, {b}}, func() string {
			if n.image(Before, a) == n.whole(After, b) {
				return "In " + n.label(After, b) + ", " + n.some(After, code) + " moved past other code"
			}
			return capital(n.some(After, code)) + " moved from " + n.label(Before, a) + " to " + n.label(After, b) + crossing
		})
	}
}

// strandedCode words convergent operations that stayed in their block while a
// loop's boundary moved past it. Other lanes then run them together.
func (n *narrator) strandedCode() {
	for b := range n.funcs[After].Blocks() {
		for _, in := range b.Instrs {
			if in.Effect != ir.Convergent {
				continue
			}
			here := Place{b.ID, in}
			was := n.counterpart(After, here)
			if was == nowhere || n.image(Before, was.Block) != n.whole(After, b.ID) {
				continue
			}
			if crossing := n.crossing(was.Block, b.ID); crossing != "" {
				n.add(CrossedLoop, between(was, here), func() string {
					return n.code(After, in) + " in " + n.label(After, b.ID) + " " + crossing
				})
			}
		}
	}
}
