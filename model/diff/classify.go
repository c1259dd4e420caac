package diff

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A classifier turns the differences that a matching shows into findings.
type classifier struct {
	*matching
	report

	pairs         [][2]Place // matched instructions that changed or moved
	moves         groups[[2]ir.BlockID]
	unmatchedCode [2]groups[ir.BlockID] // instructions without a counterpart
	toNewBlock    groups[ir.BlockID]    // terminators that now go to this new block
	loopMates     map[ir.BlockID]ir.BlockID
	reshaped      bool // an edge, a block or a merge declaration changed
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

// classify reports how a function was changed, or that it was added or removed.
func classify(m *matching, state State) *report {
	c := &classifier{matching: m}
	if state != Changed {
		side := Side(slices.Index(onlyOn[:], state))
		c.add(FuncChanged, subject{}, funcOnlyOn{side})
		return &c.report
	}
	if !m.sameSignature() {
		c.add(FuncChanged, subject{}, signatureChanged{})
	}
	for _, sec := range m.sections {
		if sec.State.differs() {
			c.section(sec)
		}
	}
	c.newTargets()
	c.wholeBlocks()
	c.loops()
	c.movedCode()
	c.addedAndRemovedCode()
	c.suspectPhis()
	return &c.report
}

// about returns the subject of some blocks of one side, with their counterparts.
func (c *classifier) about(s Side, blocks ...ir.BlockID) subject {
	var sub subject
	for _, b := range blocks {
		if c.funcs[s].Block(b) == nil {
			continue
		}
		sub[s] = append(sub[s], b)
		if c.paired(s, c.leaderOf(s, b)) {
			sub[s.Other()] = append(sub[s.Other()], c.image(s, b))
		}
	}
	return sub
}

func between(a, b Place) subject { return subject{{a.Block}, {b.Block}} }

func (c *classifier) section(sec Section) {
	c.reshaped = c.reshaped || len(sec.Blocks[Before]) != 1 || len(sec.Blocks[After]) != 1
	if sec.State == Changed {
		c.chainOrMove(sec)
	}
	for _, r := range c.rows(sec) {
		a, b := r.At[Before], r.At[After]
		switch {
		case r.State == Changed && a.Instr == nil:
			c.symbols(between(a, b), c.funcs[Before].Labels[a.Block], c.funcs[After].Labels[b.Block])
		case a.Instr == nil && b.Instr == nil || r.State == Same:
		case r.State == Changed || r.State == Added && r.Moved:
			c.pair(a, b, r.Moved)
		case !r.Moved && sec.State == Changed:
			s := After
			if r.State == Removed {
				s = Before
			}
			c.unmatchedInstr(s, r.At[s], sec)
		}
	}
}

// chainOrMove reports a section's merge, split or move.
func (c *classifier) chainOrMove(sec Section) {
	before, after := sec.Blocks[Before], sec.Blocks[After]
	if len(before) > 1 {
		leader := c.leaderOf(Before, before[0])
		absorbed := slices.DeleteFunc(slices.Clone(before), func(b ir.BlockID) bool { return b == leader })
		c.add(BlockMerged, sec.Blocks, blocksMerged{absorbed, c.image(Before, leader)})
	}
	if len(after) > 1 {
		c.add(BlockSplit, sec.Blocks, blockSplit{c.image(After, after[0]), after})
	}
	if sec.Moved {
		c.add(BlockMoved, sec.Blocks, blockMoved{c.leaderOf(After, after[0])})
	}
}

// wholeBlocks reports the blocks that came or went with all their code.
func (c *classifier) wholeBlocks() {
	for s, kind := range [2]Kind{BlockRemoved, BlockAdded} {
		s := Side(s)
		var others []ir.BlockID
		for _, b := range c.unmatched(s) {
			if c.leaders[s][b] != ir.NoBlock {
				continue
			}
			to := c.forwards(s, b)
			if to == ir.NoBlock || len(c.facts[s].Graph().Preds(b)) == 0 {
				others = append(others, b)
				continue
			}
			from := c.facts[s].Graph().Preds(b)
			c.add(kind, c.about(s, slices.Concat([]ir.BlockID{b, to}, from)...), forwarderOnlyOn{s, b, to, from})
		}
		if len(others) > 0 {
			c.addFirst(kind, c.about(s, others...), blocksOnlyOn{s, others})
		}
	}
}

// unmatchedInstr reports an instruction that only one side of a matched block has.
func (c *classifier) unmatchedInstr(s Side, p Place, sec Section) {
	switch in := p.Instr; {
	case in.Kind.IsMerge():
		c.reshaped = true
		c.add(MergeChanged, c.about(s, append([]ir.BlockID{p.Block}, in.Targets...)...), constructOnlyOn{s, p})
	case in.Kind == ir.Jump && len(sec.Blocks[s]) > 1 && slices.Contains(sec.Blocks[s], in.Targets[0]):
	default:
		c.reshaped = c.reshaped || in.Kind.IsTerminator()
		c.unmatchedCode[s].add(p.Block, p)
	}
}

// pair reports the difference between an instruction and its counterpart.
func (c *classifier) pair(a, b Place, moved bool) {
	c.pairs = append(c.pairs, [2]Place{a, b})
	x, y := a.Instr, b.Instr
	if moved && (y.Kind != ir.Phi || c.image(Before, a.Block) != c.leaderOf(After, b.Block)) {
		c.moves.add([2]ir.BlockID{a.Block, b.Block}, b)
	}
	switch {
	case c.sameInstr(x, y):
	case x.Kind.IsTerminator() && y.Kind.IsTerminator():
		c.terminator(a, b)
	case x.Kind == y.Kind && x.Kind.IsMerge():
		c.merge(a, b)
	case x.Kind == ir.Phi && y.Kind == ir.Phi:
		if !moved || c.image(Before, a.Block) == c.leaderOf(After, b.Block) {
			c.phi(a, b)
		}
	default:
		c.rewritten(InstrChanged, a, b)
	}
}

// rewritten reports a change to an instruction's operation or operands.
func (c *classifier) rewritten(kind Kind, a, b Place) {
	x, y := a.Instr, b.Instr
	var changed []int
	alike := sameOp(x, y) && len(x.Args) == len(y.Args) && len(x.Targets) == len(y.Targets)
	for i := 0; alike && i < len(x.Args); i++ {
		if !c.sameOperand(x.Args[i], y.Args[i]) {
			changed = append(changed, i)
		}
	}
	if alike && len(changed) == 0 && c.resultSymbols(a, b) {
		return
	}
	c.add(kind, between(a, b), instrRewritten{instrPair{a, b}, changed})
}

// resultSymbols reports what differs between the results of two instructions, their
// types aside. It returns whether anything does.
func (c *classifier) resultSymbols(a, b Place) (found bool) {
	for i := range min(len(a.Instr.Results), len(b.Instr.Results)) {
		was := c.funcs[Before].Values[a.Instr.Results[i]]
		now := c.funcs[After].Values[b.Instr.Results[i]]
		if c.symbols(between(a, b), was, now) {
			found = true
		}
	}
	return found
}

// symbols is resultSymbols for any two local symbols.
func (c *classifier) symbols(about subject, x, y ir.Symbol) bool {
	old, was := c.mod.globals.localAnnotations(Before, x)
	annotations, now := c.mod.globals.localAnnotations(After, y)
	if was != now {
		c.mod.compareDecls(&c.report, about, [2][]*ir.Instr{old, annotations})
	}
	renamed := c.mod.Options.Debug && x.Name != y.Name
	if renamed {
		c.add(DebugChanged, about, localRenamed{x, y})
	}
	return renamed || was != now
}

// addedAndRemovedCode reports, block by block, the instructions that came or went.
func (c *classifier) addedAndRemovedCode() {
	for s, kind := range [2]Kind{InstrRemoved, InstrAdded} {
		s := Side(s)
		for _, b := range c.unmatchedCode[s].keys {
			c.add(kind, c.about(s, b), codeOnlyOn{s, b, c.unmatchedCode[s].of[b]})
		}
	}
}
