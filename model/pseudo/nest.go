package pseudo

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A sequence is the statements between two braces, or of one case.
type sequence struct{ items []item }

// An item is a block's code with the statement that ends it, or the whole loop
// that the block heads.
type item struct {
	block ir.BlockID
	loop  bool
}

// A scope says where control goes from a sequence without a goto. Each is
// NoBlock if there is no such place.
type scope struct {
	follow    ir.BlockID // past the end
	breaks    ir.BlockID // by break
	breakLoop ir.BlockID // by break loop, from inside a switch
	continues ir.BlockID // by continue
	nextCase  ir.BlockID // by fallthrough
}

// A place is where a block stands, and what hangs from it.
type place struct {
	in              *sequence // that holds its code
	around          *sequence // that holds its loop if it heads one, and else its code
	continuing      *sequence
	loop, selection *ir.Instr // the declarations that are shown as statements
	arm             bool      // it begins an arm or a case of its dominator
	labelled        bool      // a goto names it
}

// arrange puts each block in a sequence. A block goes where its structural
// dominator is, unless that is a header and declares it to be an arm, a case, a
// continue target or a merge. Unreachable blocks come last.
func arrange(x *flow.Facts) (*sequence, []place) {
	g, dom := x.Structural(), x.StructuralDom()
	top := &sequence{}
	places, order := make([]place, g.Len()), g.RPO
	if len(x.Constructs().All) == 0 {
		order = nil
	}
	for _, b := range order {
		p, block := &places[b], x.Func.Block(b)
		p.around = top
		if h := dom.Idom(b); h != ir.NoBlock {
			p.around = places[h].sequenceFor(b, p)
		}
		p.in = p.around
		_, p.loop = block.Find(ir.LoopMerge)
		if p.loop != nil {
			p.around.items = append(p.around.items, item{b, true})
			p.in = &sequence{}
		}
		p.in.items = append(p.in.items, item{block: b})
		merge := ir.NoBlock
		if _, decl := block.Find(ir.SelectionMerge); decl != nil && isConditional(block) {
			p.selection, merge = decl, decl.Targets[0]
		} else if c := x.Constructs().Of(b); isConditional(block) && leavesSelection(block, c) {
			merge = c.Merge // it skips the rest of its arm, which is an if that needs no declaration
		}
		for _, to := range x.Graph().Succs(b) {
			ofLoop := p.loop != nil && slices.Contains(p.loop.Targets, to)
			if merge != ir.NoBlock && to != merge && dom.Idom(to) == b && !ofLoop {
				places[to].arm = true
			}
		}
	}
	for _, b := range g.Blocks {
		if p := &places[b]; p.in == nil {
			p.in = top
			p.around = top
			top.items = append(top.items, item{block: b})
		}
	}
	return top, places
}

// leavesSelection reports whether c is a selection, and b branches to its merge.
func leavesSelection(b *ir.Block, c *flow.Construct) bool {
	return c != nil && c.Kind == flow.SelectionConstruct && slices.Contains(b.Targets(), c.Merge)
}

// isConditional reports whether b ends in a switch, or in a branch whose sides differ.
func isConditional(b *ir.Block) bool {
	term := b.Term()
	return term != nil && (term.Kind == ir.Switch || term.Kind == ir.Branch && term.Targets[0] != term.Targets[1])
}

// sequenceFor returns the sequence for a block that h immediately dominates.
func (h *place) sequenceFor(b ir.BlockID, p *place) *sequence {
	switch {
	case p.arm:
		return &sequence{}
	case h.loop != nil && b == h.loop.Targets[0]:
		return h.around
	case h.loop != nil && b == h.loop.Targets[1]:
		h.continuing = &sequence{}
		return h.continuing
	}
	return h.in
}

// A switchTarget is a target of a switch, with the indices of the operands that
// select it. Index 0 is the default.
type switchTarget struct {
	to      ir.BlockID
	indices []int
	body    *sequence     // nil if the target stands elsewhere
	next    *switchTarget // that it falls into
	follows bool          // another falls into it
}

// switchTargets returns the targets of the switch that ends b as it lists them,
// with the default last, except that a case comes just after the one that falls into it.
func (p *builder) switchTargets(b *ir.Block) []*switchTarget {
	var listed []*switchTarget
	byTarget := map[ir.BlockID]*switchTarget{}
	byBody := map[*sequence]*switchTarget{}
	targets := b.Targets()
	for n := range targets {
		i := (n + 1) % len(targets)
		c := byTarget[targets[i]]
		if c == nil {
			c = &switchTarget{to: targets[i], body: p.armOf(b.ID, targets[i])}
			listed = append(listed, c)
			byTarget[c.to] = c
			byBody[c.body] = c
		}
		c.indices = append(c.indices, i)
	}
	for _, c := range listed {
		if c.body == nil {
			continue
		}
		for _, pred := range p.Graph().Preds(c.to) {
			if from := byBody[p.places[pred].in]; from != nil && from != c && from.next == nil && !c.follows {
				from.next, c.follows = c, true
			}
		}
	}
	var ordered []*switchTarget
	for _, inCycle := range []bool{false, true} {
		for _, c := range listed {
			for start := c.follows == inCycle; start && c != nil && byTarget[c.to] != nil; c = c.next {
				ordered = append(ordered, c)
				delete(byTarget, c.to)
			}
		}
	}
	return ordered
}

// armOf returns the sequence that a target begins inside the statement of a
// header, or nil.
func (p *builder) armOf(header, to ir.BlockID) *sequence {
	if p.places[to].arm && p.StructuralDom().Idom(to) == header {
		return p.places[to].around
	}
	return nil
}
