package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
)

// A narrator words the differences that a matching shows.
type narrator struct {
	*matching
	report

	pairs     [][2]Place // matched instructions that changed or moved
	moves     groups[[2]ir.BlockID]
	lone      [2]groups[ir.BlockID] // instructions without a counterpart
	detours   groups[ir.BlockID]    // terminators that now go to this new block
	loopMates map[ir.BlockID]ir.BlockID
	reshaped  bool // an edge, a block or a merge declaration changed
}

// groups lists instructions by a key, in the order in which keys first came.
type groups[K comparable] struct {
	keys []K
	of   map[K][]Place
}

func (g *groups[K]) add(k K, p Place) {
	if g.of == nil {
		g.of = map[K][]Place{}
	}
	if g.of[k] == nil {
		g.keys = append(g.keys, k)
	}
	g.of[k] = append(g.of[k], p)
}

func describe(m *matching, state State) []Change {
	n := &narrator{matching: m}
	if state != Changed {
		name := m.funcs[Before].Name + m.funcs[After].Name // one is empty
		n.add(FuncChanged, subject{}, func() string { return "Function " + name + " " + state.String() })
		return n.changes()
	}
	if !m.sameSignature() {
		n.add(FuncChanged, subject{}, func() string { return "The signature or attributes of " + m.funcs[After].Name + " changed" })
	}
	for _, sec := range m.sections {
		if sec.State.differs() {
			n.section(sec)
		}
	}
	n.newTargets()
	n.wholeBlocks()
	n.loops()
	n.movedCode()
	n.loneCode()
	n.suspectPhis()
	return n.changes()
}

// label names a block. As everywhere in the words, what both sides have goes by
// its name in After.
func (n *narrator) label(s Side, b ir.BlockID) string {
	if s == After {
		return n.funcs[After].Label(b)
	} else if mate := n.blocks[Before][b]; mate != ir.NoBlock {
		return n.label(After, mate)
	}
	return n.gone(n.funcs[Before].Labels[b])
}

// gone names something that only Before has. Its name may now mean another thing.
func (n *narrator) gone(s ir.Symbol) string {
	namesake := func(other ir.Symbol) bool { return other.Name == s.Name && (s.Name != "" || other.Num == s.Num) }
	if f := n.funcs[After]; !n.mod.Options.SameIDs && (slices.ContainsFunc(f.Labels, namesake) || slices.ContainsFunc(f.Values, namesake)) {
		return "old " + s.String()
	}
	return s.String()
}

func (n *narrator) labels(s Side, blocks []ir.BlockID) string {
	return listed(blocks, func(b ir.BlockID) string { return n.label(s, b) })
}

func (n *narrator) operand(s Side, o ir.Operand) string {
	if v, ok := o.Value(); ok && s == Before {
		if mate := n.values[Before][v]; mate != noValue {
			return n.operand(After, mate.Operand())
		}
		return n.gone(n.funcs[Before].Values[v])
	}
	return n.mod.Modules[s].OperandText(n.funcs[s], o)
}

func (n *narrator) code(s Side, in *ir.Instr) string {
	if text := n.mod.Modules[s].Brief(n.funcs[s], in); text != "" {
		return quoted(text)
	}
	return n.native(s, in)
}

// about returns the subject of some blocks of one side, with their counterparts.
func (n *narrator) about(s Side, blocks ...ir.BlockID) subject {
	var sub subject
	for _, b := range blocks {
		if n.funcs[s].Block(b) == nil {
			continue
		}
		if sub[s] = append(sub[s], b); n.paired(s, n.whole(s, b)) {
			sub[s.Other()] = append(sub[s.Other()], n.image(s, b))
		}
	}
	return sub
}

func between(a, b Place) subject { return subject{{a.Block}, {b.Block}} }

func (n *narrator) section(sec Section) {
	n.reshaped = n.reshaped || len(sec.Blocks[Before]) != 1 || len(sec.Blocks[After]) != 1
	if sec.State == Changed {
		n.reshaping(sec)
	}
	for _, r := range n.rows(sec) {
		a, b := r.At[Before], r.At[After]
		switch {
		case r.State == Changed && a.Instr == nil:
			n.symbols(between(a, b), n.funcs[Before].Labels[a.Block], n.funcs[After].Labels[b.Block])
		case a.Instr == nil && b.Instr == nil || r.State == Same:
		case r.State == Changed || r.State == Added && r.Moved:
			n.pair(a, b, r.Moved)
		case !r.Moved && sec.State == Changed:
			s := After
			if r.State == Removed {
				s = Before
			}
			n.single(s, r.At[s], sec)
		}
	}
}

// reshaping words a section's merge, split or move.
func (n *narrator) reshaping(sec Section) {
	before, after := sec.Blocks[Before], sec.Blocks[After]
	if len(before) > 1 {
		host := n.whole(Before, before[0])
		guests := slices.DeleteFunc(slices.Clone(before), func(b ir.BlockID) bool { return b == host })
		n.add(BlockMerged, sec.Blocks, func() string {
			return phrase.Noun(len(guests), "Block") + " " + n.labels(Before, guests) + " merged into " + n.label(After, n.image(Before, host))
		})
	}
	if len(after) > 1 {
		n.add(BlockSplit, sec.Blocks, func() string {
			return "Block " + n.label(Before, n.image(After, after[0])) + " split into " + n.labels(After, after)
		})
	}
	if sec.Moved {
		n.add(BlockMoved, sec.Blocks, func() string {
			b, place := n.whole(After, after[0]), "first"
			if prev := n.funcs[After].Prev(b); prev != ir.NoBlock {
				place = "after " + n.label(After, prev)
			}
			return "Block " + n.label(After, b) + " now comes " + place + " in the file"
		})
	}
}

// wholeBlocks words the blocks that came or went with all their code.
func (n *narrator) wholeBlocks() {
	for s, kind := range [2]Kind{BlockRemoved, BlockAdded} {
		s := Side(s)
		var others []ir.BlockID
		for _, b := range n.unmatched(s) {
			if n.hosts[s][b] != ir.NoBlock {
				continue
			}
			to := n.forwards(s, b)
			if to == ir.NoBlock || len(n.facts[s].Graph().Preds(b)) == 0 {
				others = append(others, b)
				continue
			}
			from := n.facts[s].Graph().Preds(b)
			n.add(kind, n.about(s, slices.Concat([]ir.BlockID{b, to}, from)...), func() string {
				return fmt.Sprintf("Empty block %s %s on the way from %s to %s", n.label(s, b), onlyOn[s], n.labels(s, from), n.label(s, to))
			})
		}
		if len(others) > 0 {
			n.addFirst(kind, n.about(s, others...), func() string {
				return phrase.Noun(len(others), "Block") + " " + n.labels(s, others) + " " + onlyOn[s].String()
			})
		}
	}
}

// single notes an instruction that only one side of a matched block has.
func (n *narrator) single(s Side, p Place, sec Section) {
	switch in := p.Instr; {
	case in.Kind.IsMerge():
		n.reshaped = true
		n.add(MergeChanged, n.about(s, append([]ir.BlockID{p.Block}, in.Targets...)...), func() string {
			return "Block " + n.label(s, p.Block) + [2]string{" no longer heads ", " now heads "}[s] + n.construct(s, in)
		})
	case in.Kind == ir.Jump && len(sec.Blocks[s]) > 1 && slices.Contains(sec.Blocks[s], in.Targets[0]):
	default:
		n.reshaped = n.reshaped || in.Kind.IsTerminator()
		n.lone[s].add(p.Block, p)
	}
}

// pair words the difference between an instruction and its counterpart.
func (n *narrator) pair(a, b Place, moved bool) {
	n.pairs = append(n.pairs, [2]Place{a, b})
	x, y := a.Instr, b.Instr
	if moved && (y.Kind != ir.Phi || n.image(Before, a.Block) != n.whole(After, b.Block)) {
		n.moves.add([2]ir.BlockID{a.Block, b.Block}, b)
	}
	switch {
	case n.sameInstr(x, y):
	case x.Kind.IsTerminator() && y.Kind.IsTerminator():
		n.terminator(a, b)
	case x.Kind == y.Kind && x.Kind.IsMerge():
		n.merge(a, b)
	case x.Kind == ir.Phi && y.Kind == ir.Phi:
		if !moved || n.image(Before, a.Block) == n.whole(After, b.Block) {
			n.phi(a, b)
		}
	default:
		n.rewritten(InstrChanged, a, b)
	}
}

// rewritten words a change to an instruction's operation or operands.
func (n *narrator) rewritten(kind Kind, a, b Place) {
	x, y := a.Instr, b.Instr
	var changed []int
	alike := sameOp(x, y) && len(x.Args) == len(y.Args) && len(x.Targets) == len(y.Targets)
	for i := 0; alike && i < len(x.Args); i++ {
		if !n.sameOperand(x.Args[i], y.Args[i]) {
			changed = append(changed, i)
		}
	}
	if alike && len(changed) == 0 && n.relabelled(a, b) {
		return
	}
	n.add(kind, between(a, b), func() string {
		where, was, now := "In "+n.label(After, b.Block)+", ", n.code(Before, x), n.code(After, y)
		if len(changed) == 1 && x.Args[changed[0]].Kind != ir.Literal {
			if old, arg := n.operand(Before, x.Args[changed[0]]), n.operand(After, y.Args[changed[0]]); old != arg {
				return where + now + " uses " + arg + " in place of " + old
			}
		}
		if was == now { // the short form hides it
			was, now = n.native(Before, x), n.native(After, y)
		}
		return where + was + " became " + now
	})
}

func (n *narrator) native(s Side, in *ir.Instr) string {
	m := n.mod.Modules[s]
	return quoted(strings.TrimSpace(m.Dialect.Text(m, n.funcs[s], in)))
}

// relabelled words what differs between the results of two instructions, their
// types aside, and reports whether anything does.
func (n *narrator) relabelled(a, b Place) (found bool) {
	for i := range min(len(a.Instr.Results), len(b.Instr.Results)) {
		found = n.symbols(between(a, b), n.funcs[Before].Values[a.Instr.Results[i]], n.funcs[After].Values[b.Instr.Results[i]]) || found
	}
	return found
}

// symbols is relabelled for any two local symbols.
func (n *narrator) symbols(about subject, x, y ir.Symbol) bool {
	old, was := n.mod.globals.localRemarks(Before, x)
	remarks, now := n.mod.globals.localRemarks(After, y)
	if was != now {
		n.mod.compareDecls(&n.report, about, [2][]*ir.Instr{old, remarks})
	}
	renamed := n.mod.Options.Debug && x.Name != y.Name
	if renamed {
		n.add(DebugChanged, about, func() string { return quoted(x.String()) + " renamed " + quoted(y.String()) })
	}
	return renamed || was != now
}

// loneCode words, block by block, the instructions that came or went.
func (n *narrator) loneCode() {
	for s, kind := range [2]Kind{InstrRemoved, InstrAdded} {
		s := Side(s)
		for _, b := range n.lone[s].keys {
			n.add(kind, n.about(s, b), func() string {
				return "In " + n.label(s, b) + ", " + n.some(s, n.lone[s].of[b]) + " " + onlyOn[s].String()
			})
		}
	}
}

// some names a few instructions, or else counts them and names the one that
// does most.
func (n *narrator) some(s Side, places []Place) string {
	if !slices.ContainsFunc(places, func(p Place) bool { return p.Instr.Kind != ir.Phi }) {
		return phrase.Noun(len(places), "phi") + " " + listed(places, func(p Place) string {
			return n.funcs[s].Values[p.Instr.Results[0]].String()
		})
	}
	if len(places) <= 2 {
		return listed(places, func(p Place) string { return n.code(s, p.Instr) })
	}
	weight := func(p Place) int {
		return slices.Index([]ir.Effect{ir.Debug, ir.Variable, ir.Pure, ir.Load, ir.Other, ir.Store, ir.Call, ir.Convergent}, p.Instr.Effect)
	}
	most := slices.MaxFunc(places, func(p, q Place) int { return weight(p) - weight(q) })
	return fmt.Sprintf("%s and %d more instructions", n.code(s, most.Instr), len(places)-1)
}
