package structurize

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// dropStale removes the declarations of a block that heads no such construct,
// and all but one of a kind.
func (b *builder) dropStale(block ir.BlockID) {
	wanted := [...]bool{ir.LoopMerge: b.loops[block] != nil, ir.SelectionMerge: b.selections[block] != nil}
	for _, decl := range b.merges(block) {
		if wanted[decl.Kind] {
			wanted[decl.Kind] = false
			continue
		}
		b.Remove(block, b.IndexOf(block, decl.ID))
		why := "it has no two sides that need one"
		if _, other := b.Block(block).Find(decl.Kind); other != nil {
			why = "it has another"
		} else if decl.Kind == ir.LoopMerge {
			why = "no path leads back to it"
		}
		b.Step(fmt.Sprintf("%s no longer declares the merge %s, since %s.",
			b.Marked(block), b.Marked(decl.Targets[0]), why), block)
	}
}

func (b *builder) merges(block ir.BlockID) (decls []*ir.Instr) {
	for _, decl := range b.Block(block).Merges() {
		decls = append(decls, decl)
	}
	return decls
}

// splitHeader puts an empty loop header before a block that heads both a loop
// and a selection.
func (b *builder) splitHeader(old ir.BlockID) {
	if b.loops[old] == nil || b.selections[old] == nil {
		return
	}
	header := b.NewBefore(b.Stem(old)+"_loop", old)
	b.entryOf[old] = header
	b.Funnel(b.g.Preds(old), header, old)
	if at := heart(b.Module(), b.Func(), old); at >= 0 {
		b.Move(old, at, header, b.Block(header).BodyEnd())
	}
	if at, decl := b.Block(old).Find(ir.LoopMerge); decl != nil {
		b.Move(old, at, header, b.Block(header).BodyEnd())
	}
	also := "an if"
	if b.isSwitch(old) {
		also = "a switch"
	}
	b.Step(fmt.Sprintf("A block may start only one construct, but %s starts both a loop and %s. "+
		"The new block %s takes over as the loop's header.",
		b.Marked(old), also, b.Marked(header)), header, old)
}

// headerOf returns the block that holds c's declaration.
func (b *builder) headerOf(c *construct) ir.BlockID {
	if c.kind == ir.LoopMerge {
		return b.entryOf[c.header]
	}
	return c.header
}

// declare makes header's declaration of a kind have these targets and stand
// before the terminator. It keeps any controls, and reports whether it edited.
func (b *builder) declare(header ir.BlockID, kind ir.Kind, targets ...ir.BlockID) bool {
	at, old := b.Block(header).Find(kind)
	last := len(b.Block(header).Instrs) - 1
	if old == nil {
		b.Insert(header, last, ir.Instr{Kind: kind, Targets: targets})
		return true
	}
	retarget, move := !slices.Equal(old.Targets, targets), at != last-1
	if retarget {
		decl := *old
		decl.Targets = targets
		b.Replace(header, at, decl)
	}
	if move {
		b.Move(header, at, header, last-1)
	}
	return retarget || move
}

// setMerge declares c with this merge block.
func (b *builder) setMerge(c *construct, merge ir.BlockID) bool {
	if c.kind == ir.LoopMerge {
		return b.declare(b.headerOf(c), c.kind, merge, b.entryOf[b.nodes[c.header].loop.cont])
	}
	return b.declare(c.header, c.kind, merge)
}

// firstMerge returns the merge block that c is declared with at first: the
// block that it leads to, or a new one if it leads nowhere.
func (b *builder) firstMerge(c *construct) ir.BlockID {
	if c.merge != ir.NoBlock {
		return b.entryOf[c.merge]
	}
	n := b.nodes[c.header]
	c.via.block = b.NewBlock(b.Stem(c.header)+"_merge", b.order[n.place+n.size-1])
	b.Append(c.via.block, ir.Instr{Kind: ir.Unreachable})
	return c.via.block
}

// declareFirst declares c, and ends a step if that was an edit.
func (b *builder) declareFirst(c *construct, reason func(header, merge string) string) {
	header := b.headerOf(c)
	_, old := b.Block(header).Find(c.kind)
	merge := b.firstMerge(c)
	if !b.setMerge(c, merge) {
		return
	}
	why := reason(b.Marked(header), b.Marked(merge))
	_, decl := b.Block(header).Find(c.kind)
	if old != nil && slices.Equal(old.Targets, decl.Targets) {
		why = fmt.Sprintf("A merge declaration must stand directly before the terminator, so that of %s moves there.",
			b.Marked(header))
	} else if old != nil {
		why += fmt.Sprintf(" That replaces a declaration of %s.", b.AllMarked(old.Targets))
	}
	b.Step(why, append([]ir.BlockID{header}, decl.Targets...)...)
}

func (b *builder) declareLoop(h ir.BlockID) {
	c := b.loops[h]
	if c == nil {
		return
	}
	l := b.nodes[h].loop
	b.declareFirst(c, func(header, merge string) string {
		why := fmt.Sprintf("%s branches back to %s, which makes %[2]s a loop header. "+
			"It declares its continue target %[3]s, where each iteration ends",
			b.Marked(l.latch), header, b.Marked(b.entryOf[l.cont]))
		if c.merge == ir.NoBlock {
			return why + ". Nothing breaks out of it, so its merge is the new, unreachable " + merge + "."
		}
		return why + ", and its merge " + merge + ", which comes after the loop."
	})
}

func (b *builder) declareSelection(h ir.BlockID) {
	c := b.selections[h]
	if c == nil {
		return
	}
	sides, several := "sides", "both sides"
	if b.isSwitch(h) {
		sides, several = "cases", "several cases"
	}
	b.declareFirst(c, func(header, merge string) string {
		switch {
		case c.merge == ir.NoBlock:
			return fmt.Sprintf("The %s of %s never meet again, but it needs a merge all the same: the new, "+
				"unreachable %s.", sides, header, merge)
		case b.nodes[c.merge].parent == h && !isJoin(b.g, c.merge):
			return fmt.Sprintf("The %s of %s do not meet in a block of their own. %s",
				sides, header, b.whyArm(h, c.merge))
		case b.nodes[c.merge].parent == h:
			return fmt.Sprintf("%[2]s is the first block that %[3]s of %[1]s can reach, so %[1]s declares it as its merge.",
				header, merge, several)
		}
		return fmt.Sprintf("The %s of %s need a merge, and the first block that they lead to is %s.",
			sides, header, merge)
	})
}

// whyArm says why an arm of h, and no other, is its merge.
func (b *builder) whyArm(h, merge ir.BlockID) string {
	for _, other := range b.nodes[h].arms {
		if other != merge && !b.isSwitch(h) && len(b.pending[other]) == 0 {
			return fmt.Sprintf("The one at %s ends in a break, a continue or a return, "+
				"so the other, %s, can follow the if as its merge.", b.Marked(other), b.Marked(merge))
		}
	}
	return "The code goes on in " + b.Marked(merge) + ", so that becomes its merge."
}
