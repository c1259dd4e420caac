package diff

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
)

// mostForwarders is how many empty blocks in a row are seen through.
const mostForwarders = 16

// identity returns the block of After that b is, or is a part of. For a block
// that went, it returns a number that no block of After has.
func (m *matching) identity(s Side, b ir.BlockID) ir.BlockID {
	if s == After {
		return m.leaderOf(After, b)
	}
	if to := m.image(Before, b); to != ir.NoBlock {
		return to
	}
	return ^b - 1
}

// isUnmatchedForwarder reports whether b is an empty block that only its side has.
func (m *matching) isUnmatchedForwarder(s Side, b ir.BlockID) bool {
	return m.image(s, b) == ir.NoBlock && m.forwards(s, b) != ir.NoBlock
}

// destination returns where an edge to b leads, past unmatched forwarders.
func (m *matching) destination(s Side, b ir.BlockID) ir.BlockID {
	for i := 0; i < mostForwarders && m.isUnmatchedForwarder(s, b); i++ {
		b = m.forwards(s, b)
	}
	return b
}

func (m *matching) sameDestination(a, b ir.BlockID) bool {
	return m.identity(Before, m.destination(Before, a)) == m.identity(After, m.destination(After, b))
}

// exits returns a key for each target of an instruction: its case, or its index.
func (m *matching) exits(s Side, in *ir.Instr) []hash {
	keys := make([]hash, len(in.Targets))
	for i := range keys {
		keys[i] = hash(i)
		if in.Kind == ir.Switch && i > 0 {
			value := hash(in.Args[i].N)
			if g, ok := in.Args[i].Global(); ok {
				value = m.mod.globalID(s, g)
			}
			keys[i] = value.mix(0)
		}
	}
	return keys
}

func (c *classifier) terminator(a, b Place) {
	x, y := a.Instr, b.Instr
	c.reshaped = true
	sameTest := len(x.Args) > 0 && len(y.Args) > 0 && c.sameOperand(x.Args[0], y.Args[0])
	switch {
	case x.Kind != y.Kind:
		c.add(BranchChanged, between(a, b), terminatorReplaced{a, b})
	case x.Kind == ir.Branch && !c.sameDestination(x.Targets[0], y.Targets[0]) &&
		c.sameDestination(x.Targets[0], y.Targets[1]) && c.sameDestination(x.Targets[1], y.Targets[0]):
		kind := EdgeRetargeted
		if !sameTest {
			kind = BranchChanged
		}
		c.add(kind, c.about(After, b.Block, y.Targets[0], y.Targets[1]), targetsSwapped{b, sameTest})
	case x.Kind == ir.Switch:
		c.targets(a, b)
		if !sameTest {
			c.rewritten(BranchChanged, a, b)
		}
	default:
		c.targets(a, b)
		if !sameOp(x, y) || !slices.EqualFunc(x.Args, y.Args, c.sameOperand) {
			c.rewritten(InstrChanged, a, b)
		}
	}
}

// targets reports the edges of a terminator that lead elsewhere, came or went.
func (c *classifier) targets(a, b Place) {
	x, y := a.Instr, b.Instr
	before, after := c.exits(Before, x), c.exits(After, y)
	index := make(map[hash]int, len(before))
	for i, key := range slices.Backward(before) {
		index[key] = i
	}
	common := 0
	for j, key := range after {
		if i, ok := index[key]; ok {
			common++
			if !c.sameDestination(x.Targets[i], y.Targets[j]) {
				c.retargeted(a, b, x.Targets[i], j)
			}
		}
	}
	if !slices.Equal(before, after) {
		c.add(BranchChanged, between(a, b), casesChanged{b, len(after) - common, max(len(before)-common, 0)})
	}
}

func (c *classifier) retargeted(a, b Place, was ir.BlockID, slot int) {
	to := b.Instr.Targets[slot]
	end := c.destination(After, to)
	if !c.paired(After, b.Block) && !c.funcs[Before].Partial {
		c.add(EdgeRetargeted, subject{{a.Block, was}, {b.Block, to}}, edgeMoved{instrPair{a, b}, slot, was})
		return
	}
	if c.funcs[After].Block(end) != nil && c.image(After, end) == ir.NoBlock && !c.funcs[Before].Partial {
		c.toNewBlock.add(end, b)
		return
	}
	classes := [2]edgeClass{c.classOf(Before, a.Block, was), c.classOf(After, b.Block, to)}
	c.add(EdgeRetargeted, subject{{a.Block, was}, {b.Block, to}}, edgeRetargeted{b, slot, was, classes})
}

func (m *matching) classOf(s Side, from, to ir.BlockID) edgeClass {
	x := m.facts[s]
	class := edgeClass{kind: rules.Classify(x, from, to)}
	if class.kind == rules.Plain {
		l := x.Loops().Of(from)
		class.loopExit = l != nil && !x.Loops().Contains(l, to) && len(x.Constructs().All) == 0
	}
	return class
}

// newTargets reports the edges that lead into new code, block by block.
func (c *classifier) newTargets() {
	for _, to := range c.toNewBlock.keys {
		var from []ir.BlockID
		for _, p := range c.toNewBlock.of[to] {
			from = append(from, p.Block)
		}
		from = slices.Compact(from)
		c.add(EdgeRetargeted, c.about(After, append(from, to)...), edgesToNewBlock{from, to})
	}
}

func (c *classifier) merge(a, b Place) {
	x, y := a.Instr, b.Instr
	c.reshaped = true
	for i := range y.Targets {
		was, now := x.Targets[i], y.Targets[i]
		if !c.sameLabel(was, now) {
			c.add(MergeChanged, subject{{a.Block, was}, {b.Block, now}}, mergeRetargeted{instrPair{a, b}, i})
		}
	}
	if !slices.EqualFunc(argsOf(x), argsOf(y), c.sameOperand) {
		c.add(MergeChanged, between(a, b), mergeControlChanged{a, b})
	}
}
