package reduce

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// A cut is one way of making a function smaller. It may leave phis and uses
// dangling, for repair to put right, and need not check that it keeps the rules.
type cut struct {
	perInstr bool // its sites are instructions rather than blocks
	apply    func(c *cutter, b *ir.Block, instr ir.InstrID)
}

func onBlocks(apply func(*cutter, *ir.Block)) cut {
	return cut{apply: func(c *cutter, b *ir.Block, _ ir.InstrID) { apply(c, b) }}
}

// cuts are ordered by how much one can take away.
var cuts = []cut{
	onBlocks((*cutter).returnLast),
	onBlocks((*cutter).stop),
	onBlocks((*cutter).skip),
	onBlocks((*cutter).startAt),
	{perInstr: true, apply: func(c *cutter, _ *ir.Block, id ir.InstrID) { c.toDelete[id] = true }},
	onBlocks(func(c *cutter, b *ir.Block) { c.keepOne(b, 0) }),
	onBlocks(func(c *cutter, b *ir.Block) { c.keepOne(b, len(b.Targets())-1) }),
	onBlocks((*cutter).isolate),
	onBlocks((*cutter).unloop),
	onBlocks((*cutter).undeclare),
	onBlocks((*cutter).absorb),
	onBlocks((*cutter).bypass),
	forward(0),
	forward(1),
	{perInstr: true, apply: (*cutter).makeOne},
	{perInstr: true, apply: (*cutter).dropParameterUses},
}

// A site is where a cut may apply.
type site struct {
	fn    int
	block ir.BlockID
	instr ir.InstrID
}

func (k cut) sites(m *ir.Module) (sites []site) {
	for fn, f := range m.Funcs {
		for b := range f.Blocks() {
			if !k.perInstr {
				sites = append(sites, site{fn: fn, block: b.ID})
				continue
			}
			for _, in := range b.Instrs {
				if in.Kind == ir.Plain || in.Kind == ir.Phi {
					sites = append(sites, site{fn, b.ID, in.ID})
				}
			}
		}
	}
	return sites
}

// applied returns m with the cut made at some sites, or nil if that cannot be repaired.
func (k cut) applied(m *ir.Module, sites []site) *ir.Module {
	e := ir.NewEditor(m)
	for len(sites) > 0 && e.Build() != nil {
		fn := sites[0].fn
		e.Open(fn)
		c := newCutter(e)
		for ; len(sites) > 0 && sites[0].fn == fn; sites = sites[1:] {
			if b := e.Block(sites[0].block); b != nil {
				k.apply(c, b, sites[0].instr)
			}
		}
		if (e.Func() != c.old.Func || len(c.toDelete)+len(c.dropped) > 0) && !c.repair() {
			return nil
		}
	}
	return e.Snapshot()
}

// A cutter edits one function.
type cutter struct {
	*ir.Editor
	old *flow.Facts // before any cut

	toDelete   map[ir.InstrID]bool       // instructions to drop, if they can be
	dropped    map[ir.BlockID]bool       // blocks to delete, if nothing leads to them
	same       map[ir.Value]ir.Operand   // what stands for a value that is gone
	mergedInto map[ir.BlockID]ir.BlockID // the block that absorbed another
}

func newCutter(e *ir.Editor) *cutter {
	return &cutter{e, flow.Analyze(e.Func()), map[ir.InstrID]bool{}, map[ir.BlockID]bool{}, map[ir.Value]ir.Operand{},
		map[ir.BlockID]ir.BlockID{}}
}

// end gives a block another terminator, and takes away the declarations that go with a choice.
func (c *cutter) end(b *ir.Block, term ir.Instr) {
	if b.Term() == nil {
		return
	}
	c.Replace(b.ID, len(b.Instrs)-1, term)
	if term.Kind != ir.Switch {
		c.dropInstrs(b.ID, func(in *ir.Instr) bool {
			return in.Kind == ir.SelectionMerge || in.Kind == ir.LoopMerge && term.Kind != ir.Jump
		})
	}
}

func (c *cutter) dropInstrs(b ir.BlockID, gone func(*ir.Instr) bool) {
	for i, in := range slices.Backward(c.Block(b).Instrs) {
		if gone(in) {
			c.Remove(b, i)
		}
	}
}

// stop makes a block return.
func (c *cutter) stop(b *ir.Block) {
	if len(b.Targets()) == 0 {
		return
	}
	term := ir.Instr{Kind: ir.Return}
	if !c.returnsNothing() {
		if value, ok := c.placeholder(c.Func().Result); ok {
			term.Args = []ir.Operand{value}
		} else {
			term.Kind = ir.Unreachable
		}
	}
	c.end(b, term)
}

func (c *cutter) returnsNothing() bool {
	m, result := c.Module(), c.Func().Result
	return result == ir.NoGlobal || m.Dialect.Type(m, result).Class == ir.VoidType
}

// skip sends a block straight to the end of what it opens.
func (c *cutter) skip(b *ir.Block) {
	to := c.old.PostDom().Idom(b.ID)
	for _, merge := range b.Merges() {
		to = merge.Targets[0]
		break
	}
	if c.Block(to) != nil && !slices.Equal(b.Targets(), []ir.BlockID{to}) {
		c.end(b, rewire.Jump(to))
		c.undeclare(b)
	}
}

// startAt sends the entry straight to a block: of several, to the first.
func (c *cutter) startAt(b *ir.Block) {
	if entry := c.Block(c.Func().Entry()); c.Func() == c.old.Func && b != entry && !c.isPinned(b.ID) {
		c.end(entry, rewire.Jump(b.ID))
	}
}

func (c *cutter) keepOne(b *ir.Block, i int) {
	if len(b.Targets()) > 1 && (i == 0 || b.Term().Kind != ir.Indirect) {
		c.end(b, rewire.Jump(b.Targets()[i]))
	}
}

// dropEdges takes away the edges from one block to another, unless it has no others.
func (c *cutter) dropEdges(from, to ir.BlockID) bool {
	b := c.Block(from)
	other := slices.IndexFunc(b.Targets(), func(t ir.BlockID) bool { return t != to })
	if other < 0 || !slices.Contains(b.Targets(), to) || b.Term().Kind == ir.Indirect {
		return false
	}
	term := rewire.Jump(b.Targets()[other])
	if old := b.Term(); old.Kind == ir.Switch {
		term = ir.Instr{Op: old.Op, Kind: ir.Switch, Args: old.Args[:1:1], Targets: term.Targets}
		for i := other + 1; i < len(old.Targets); i++ {
			if old.Targets[i] != to {
				term.Args = append(term.Args, old.Args[i])
				term.Targets = append(term.Targets, old.Targets[i])
			}
		}
	}
	c.end(b, term)
	return true
}

// isolate takes away the edges into a block, and so too a block that has none.
func (c *cutter) isolate(b *ir.Block) {
	c.dropped[b.ID] = true
	for _, from := range c.old.Graph().Preds(b.ID) {
		c.dropEdges(from, b.ID)
	}
}

// unloop makes the body of a loop run once, and lead to its merge block if it has one.
func (c *cutter) unloop(header *ir.Block) {
	_, merge := header.Find(ir.LoopMerge)
	for _, from := range c.old.Graph().Preds(header.ID) {
		switch {
		case !c.old.Structural().IsBack(from, header.ID) || c.dropEdges(from, header.ID):
		case merge != nil:
			c.end(c.Block(from), rewire.Jump(merge.Targets[0]))
		default:
			c.stop(c.Block(from))
		}
	}
	if merge != nil {
		c.dropEdges(header.ID, merge.Targets[0])
		c.undeclare(header)
	}
}

func (c *cutter) undeclare(b *ir.Block) {
	c.dropInstrs(b.ID, func(in *ir.Instr) bool { return in.Kind.IsMerge() })
}

// isPinned reports whether a block is the target of an edge that cannot be
// moved, as a landing pad is.
func (c *cutter) isPinned(b ir.BlockID) bool {
	return slices.ContainsFunc(c.old.Graph().Preds(b), func(from ir.BlockID) bool {
		return c.old.Func.Block(from).Term().Kind == ir.Indirect
	})
}

// onlyJump returns the target of a block that jumps elsewhere and declares nothing.
func (c *cutter) onlyJump(b *ir.Block) (ir.BlockID, bool) {
	if t := b.Term(); t != nil && t.Kind == ir.Jump && t.Targets[0] != b.ID && c.Block(t.Targets[0]) != nil {
		return t.Targets[0], b.BodyEnd() == len(b.Instrs)-1
	}
	return ir.NoBlock, false
}

// absorb moves the code of a block's only successor into it.
func (c *cutter) absorb(b *ir.Block) {
	next, ok := c.onlyJump(b)
	if !ok || len(c.old.Structural().Preds(next)) != 1 || next == c.Func().Entry() {
		return
	}
	c.Remove(b.ID, len(b.Instrs)-1)
	for len(c.Block(next).Instrs) > 0 {
		if in := c.Block(next).Instrs[0]; in.Kind == ir.Phi && len(in.Args) > 0 {
			c.same[in.Results[0]] = in.Args[0]
			c.Remove(next, 0)
		} else {
			c.Move(next, 0, b.ID, len(c.Block(b.ID).Instrs))
		}
	}
	c.RemoveBlock(next)
	c.mergedInto[next] = b.ID
}

// bypass leads the edges into a block, and the declarations of it, to its only successor.
func (c *cutter) bypass(b *ir.Block) {
	to, ok := c.onlyJump(b)
	if !ok || c.isPinned(b.ID) {
		return
	}
	for _, from := range c.old.Structural().Preds(b.ID) {
		for i, in := range c.Block(from).Instrs {
			if in.Kind == ir.Phi || !slices.Contains(in.Targets, b.ID) {
				continue
			}
			moved := in.Copy()
			for j, t := range moved.Targets {
				if t == b.ID {
					moved.Targets[j] = to
				}
			}
			c.Replace(from, i, moved)
		}
		if slices.Contains(c.Block(from).Targets(), to) {
			c.passOn(from, b, to)
		}
	}
}

// passOn gives the phis of a block, for a new edge from another, what they got from it by way of a third.
func (c *cutter) passOn(from ir.BlockID, through *ir.Block, to ir.BlockID) {
	for i, phi := range c.Block(to).Instrs {
		j := slices.Index(phi.Targets, through.ID)
		if phi.Kind != ir.Phi || j < 0 || slices.Contains(phi.Targets, from) {
			continue
		}
		value := phi.Args[j]
		for _, in := range through.Instrs {
			k := slices.Index(in.Targets, from)
			if in.Kind == ir.Phi && k >= 0 && in.Results[0].Operand() == phi.Args[j] {
				value = in.Args[k]
			}
		}
		longer := phi.Copy()
		longer.Args = append(longer.Args, value)
		longer.Targets = append(longer.Targets, from)
		c.Replace(to, i, longer)
	}
}
