package pseudo

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A plan says where each block stands, and nothing of how control gets there.
// Any plan can be written out; a good one needs no goto.
type plan struct {
	top    *sequence
	places []place // by block
}

// A sequence is the statements between two braces, or of one case.
type sequence struct {
	items []item

	// What the writer knows while it is inside.
	open    bool
	control int    // the index of the statement that ends the item at hand
	spans   []span // the outermost before-statements so far
}

// An item is a block's code with the statement that ends it, or the whole loop
// that the block heads.
type item struct {
	block ir.BlockID
	loop  bool
}

// A place is where a block stands, and what hangs from it.
type place struct {
	in              *sequence // that holds its code
	around          *sequence // that holds its loop if it heads one, and else its code
	continuing      *sequence
	loop, selection *ir.Instr  // the declarations that are shown as statements
	armOf           ir.BlockID // the block in whose statement it begins an arm or a case
	arm             bool       // there is such a block
}

func newPlan(g *flow.Graph) *plan { return &plan{&sequence{}, make([]place, g.Len())} }

// put appends b to a sequence, inside a loop of its own if it heads one.
func (p *plan) put(b ir.BlockID, seq *sequence, headsLoop bool) {
	at := &p.places[b]
	at.around, at.in = seq, seq
	if headsLoop {
		seq.items = append(seq.items, item{b, true})
		at.in = &sequence{}
	}
	at.in.items = append(at.in.items, item{block: b})
}

// putRest puts last the blocks that have no place, which are unreachable.
func (p *plan) putRest(g *flow.Graph) {
	for _, b := range g.Blocks {
		if p.places[b].in == nil {
			p.put(b, p.top, false)
		}
	}
}

// asDeclared puts each block where its structural dominator is, unless that is
// a header and declares it to be an arm, a case, a continue target or a merge.
func asDeclared(x *flow.Facts) *plan {
	g, dom := x.Structural(), x.StructuralDom()
	all := newPlan(g)
	places := all.places
	for _, b := range g.RPO {
		p, block := &places[b], x.Func.Block(b)
		seq := all.top
		if h := dom.Idom(b); h != ir.NoBlock {
			seq = places[h].sequenceFor(b, p)
		}
		_, p.loop = block.Find(ir.LoopMerge)
		all.put(b, seq, p.loop != nil)
		if !isConditional(block) {
			continue
		}
		merge := ir.NoBlock
		if _, decl := block.Find(ir.SelectionMerge); decl != nil {
			p.selection, merge = decl, decl.Targets[0]
		} else if c := x.Constructs().Of(b); leavesSelection(block, c) {
			merge = c.Merge // it skips the rest of its arm, which is an if that needs no declaration
		}
		for _, to := range block.Targets() {
			ofLoop := p.loop != nil && slices.Contains(p.loop.Targets, to)
			if merge != ir.NoBlock && to != merge && dom.Idom(to) == b && !ofLoop {
				places[to].arm, places[to].armOf = true, b
			}
		}
	}
	all.putRest(g)
	return all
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
func (p *plan) switchTargets(g *flow.Graph, b *ir.Block) []*switchTarget {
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
		for _, pred := range g.Preds(c.to) {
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
func (p *plan) armOf(header, to ir.BlockID) *sequence {
	if p.places[to].arm && p.places[to].armOf == header {
		return p.places[to].around
	}
	return nil
}
