package diff

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
)

// longestDetour is how many empty blocks in a row are seen through.
const longestDetour = 16

// identity returns the block of After that b is, or is a part of. For a block
// that went, it returns a number that no block of After has.
func (m *matching) identity(s Side, b ir.BlockID) ir.BlockID {
	if s == After {
		return m.whole(After, b)
	}
	if to := m.image(Before, b); to != ir.NoBlock {
		return to
	}
	return ^b - 1
}

// isDetour reports whether b is an empty block that only its side has.
func (m *matching) isDetour(s Side, b ir.BlockID) bool {
	return m.image(s, b) == ir.NoBlock && m.forwards(s, b) != ir.NoBlock
}

// destination returns where an edge to b leads, past detours.
func (m *matching) destination(s Side, b ir.BlockID) ir.BlockID {
	for i := 0; i < longestDetour && m.isDetour(s, b); i++ {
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
		if keys[i] = hash(i); in.Kind == ir.Switch && i > 0 {
			value := hash(in.Args[i].N)
			if g, ok := in.Args[i].Global(); ok {
				value = m.mod.globalID(s, g)
			}
			keys[i] = value.mix(0)
		}
	}
	return keys
}

func (n *narrator) terminator(a, b Place) {
	x, y := a.Instr, b.Instr
	n.reshaped = true
	sameTest := len(x.Args) > 0 && len(y.Args) > 0 && n.sameOperand(x.Args[0], y.Args[0])
	switch {
	case x.Kind != y.Kind:
		n.add(BranchChanged, between(a, b), func() string {
			return "Block " + n.label(After, b.Block) + " now ends in " + n.code(After, y) + ", not " + n.code(Before, x)
		})
	case x.Kind == ir.Branch && !n.sameDestination(x.Targets[0], y.Targets[0]) &&
		n.sameDestination(x.Targets[0], y.Targets[1]) && n.sameDestination(x.Targets[1], y.Targets[0]):
		kind, test := EdgeRetargeted, ""
		if !sameTest {
			kind, test = BranchChanged, ", with another condition"
		}
		n.add(kind, n.about(After, b.Block, y.Targets[0], y.Targets[1]), func() string {
			return "The targets of " + n.label(After, b.Block) + " are swapped" + test + ": " + n.code(After, y)
		})
	case x.Kind == ir.Switch:
		if n.targets(a, b); !sameTest {
			n.rewritten(BranchChanged, a, b)
		}
	default:
		if n.targets(a, b); !sameOp(x, y) || !slices.EqualFunc(x.Args, y.Args, n.sameOperand) {
			n.rewritten(InstrChanged, a, b)
		}
	}
}

// targets words the edges of a terminator that lead elsewhere, came or went.
func (n *narrator) targets(a, b Place) {
	x, y := a.Instr, b.Instr
	before, after := n.exits(Before, x), n.exits(After, y)
	index := make(map[hash]int, len(before))
	for i, key := range slices.Backward(before) {
		index[key] = i
	}
	common := 0
	for j, key := range after {
		if i, ok := index[key]; ok {
			if common++; !n.sameDestination(x.Targets[i], y.Targets[j]) {
				n.retargeted(a, b, x.Targets[i], j)
			}
		}
	}
	if !slices.Equal(before, after) {
		n.add(BranchChanged, between(a, b), func() string {
			what := "in another order"
			if came, went := len(after)-common, max(len(before)-common, 0); came+went > 0 {
				what = fmt.Sprintf("changed, %d added and %d removed", came, went)
			}
			return "The cases of " + n.label(After, b.Block) + " are " + what + ": " + n.code(After, b.Instr)
		})
	}
}

func (n *narrator) retargeted(a, b Place, was ir.BlockID, slot int) {
	to := b.Instr.Targets[slot]
	if end := n.destination(After, to); n.funcs[After].Block(end) != nil && n.image(After, end) == ir.NoBlock && !n.funcs[Before].Partial {
		n.detours.add(end, b)
		return
	}
	n.add(EdgeRetargeted, subject{{a.Block, was}, {b.Block, to}}, func() string {
		text := n.label(After, b.Block) + " now goes to " + n.label(After, to) + n.condition(b.Instr, slot) + ", not to " + n.label(Before, was)
		if old, kind := n.edgeKind(Before, a.Block, was), n.edgeKind(After, b.Block, to); old != kind {
			return capital(old) + " became " + kind + ": " + text
		}
		return "Block " + text
	})
}

// condition says when a terminator of After takes one of its edges.
func (n *narrator) condition(in *ir.Instr, slot int) string {
	switch {
	case in.Kind == ir.Branch:
		return " when " + n.operand(After, in.Args[0]) + [2]string{" is true", " is false"}[slot]
	case in.Kind == ir.Switch && slot == 0:
		return " by default"
	case in.Kind == ir.Switch:
		return " in case " + n.operand(After, in.Args[slot])
	}
	return ""
}

// edgeKind names an edge by the declared constructs, or lacking any, by loops.
func (n *narrator) edgeKind(s Side, from, to ir.BlockID) string {
	x := n.facts[s]
	switch kind := rules.Classify(x, from, to); {
	case kind == rules.Irregular:
		return "unstructured jump"
	case kind != rules.Plain:
		return kind.String()
	}
	if l := x.Loops().Of(from); l != nil && !x.Loops().Contains(l, to) && len(x.Constructs().All) == 0 {
		return "loop exit"
	}
	return "plain edge"
}

// newTargets words the edges that lead into new code, block by block.
func (n *narrator) newTargets() {
	for _, to := range n.detours.keys {
		var from []ir.BlockID
		for _, p := range n.detours.of[to] {
			from = append(from, p.Block)
		}
		from = slices.Compact(from)
		n.add(EdgeRetargeted, n.about(After, append(from, to)...), func() string {
			verb := " now goes"
			if len(from) > 1 {
				verb = " now go"
			}
			return phrase.Noun(len(from), "Block") + " " + n.labels(After, from) + verb + " to the new block " + n.label(After, to)
		})
	}
}

// construct words what a merge instruction declares.
func (n *narrator) construct(s Side, in *ir.Instr) string {
	if in.Kind == ir.LoopMerge {
		return "a loop that merges at " + n.label(s, in.Targets[0]) + " and continues at " + n.label(s, in.Targets[1])
	}
	return "a selection that merges at " + n.label(s, in.Targets[0])
}

func (n *narrator) merge(a, b Place) {
	x, y := a.Instr, b.Instr
	n.reshaped = true
	for i, role := range []string{"merge block", "continue target"}[:len(y.Targets)] {
		was, now := x.Targets[i], y.Targets[i]
		if !n.sameLabel(was, now) {
			n.add(MergeChanged, subject{{a.Block, was}, {b.Block, now}}, func() string {
				return "The " + role + " of " + n.label(After, b.Block) + " is now " + n.label(After, now) + ", not " + n.label(Before, was)
			})
		}
	}
	if !slices.EqualFunc(argsOf(x), argsOf(y), n.sameOperand) {
		n.add(MergeChanged, between(a, b), func() string {
			return "In " + n.label(After, b.Block) + ", " + n.native(Before, x) + " became " + n.native(After, y)
		})
	}
}
