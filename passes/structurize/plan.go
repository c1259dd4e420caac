package structurize

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A plan is the finished structure, worked out without an edit: the merge of
// every construct, and the synthetic blocks that edges pass on their way out.
//
// The tree is planned from its leaves up. An edge that leaves a subtree is an
// exit. If a break or a continue takes it towards its destination, it is handed
// to that loop or switch. Otherwise it is pending, and goes to the merge of the
// innermost selection. Each construct then looks at the destinations of the
// exits that it has collected, and at the blocks that follow it in the tree:
//
//	the exits go to             so the merge is
//	the block that follows      that block
//	it, and blocks further on   a guard:      exits ─► guard ─► the block that follows
//	                                                     └────► one new exit
//	blocks further on only      a forwarder:  exits ─► forwarder ─► one new exit
//	nowhere                     an unreachable block
//
// The invariant is that no exit passes its nearest destination. Destinations
// are numbered in the tree's preorder, so a guard need only test for the lowest,
// and all the others go on as one exit. That keeps the plan nearly linear.
type plan struct {
	*tree
	selections []*construct // by header
	loops      []*construct // by header
	synthetics []*synthetic // each before those that it leads to

	scopes  []scope
	pending [][]*exit // by block: the exits from its subtree to the next merge out
	nesting []int     // by block: how deep merges that only forward nest in its subtree
}

// A construct is a selection or a loop.
type construct struct {
	header ir.BlockID // NoBlock for a guard's
	kind   ir.Kind    // of its declaration
	merge  ir.BlockID // its merge block; if that is new, the block that it leads to
	via    *synthetic // its merge block, if that is new

	end    int     // for a loop or switch: the first place outside it
	breaks []*exit // for a loop or switch
}

// A scope is what an edge may leave from any depth of selections.
type scope struct{ loop, inSwitch *construct }

// An exit is an edge that leaves a subtree. It may stand for several original
// edges, with different destinations, that have met in a synthetic block.
type exit struct {
	from    ir.BlockID // where it starts, if that is a block of the input
	source  *synthetic // where it starts otherwise
	dest    ir.BlockID // its nearest destination
	farther *dests
	via     *synthetic // where it goes first; nil if straight to dest
}

// A synthetic is a block that the plan adds.
type synthetic struct {
	kind    syntheticKind
	in      []*exit
	out     *exit      // for a guard, the side that goes on
	guarded ir.BlockID // for a guard, the block that it tests for
	ends    *construct // whose merge it is
	heads   *construct // a guard's selection, if it needs one
	block   ir.BlockID // once it is built
}

type syntheticKind uint8

const (
	guard            syntheticKind = iota // tests the selector, and goes to its guarded block or further out
	forwarder                             // a merge block that only jumps on
	stub                                  // a case that only jumps on
	unreachableMerge                      // a merge block that nothing reaches
)

// maxForwarding is how deep merges that only forward may nest. A longer else-if
// ladder goes on behind guards, so that it stays within SPIR-V's limit.
const maxForwarding = 256

func newPlan(t *tree) *plan {
	n := len(t.nodes)
	p := &plan{tree: t, selections: make([]*construct, n), loops: make([]*construct, n),
		scopes: make([]scope, n), pending: make([][]*exit, n), nesting: make([]int, n)}
	for _, b := range t.order {
		p.openConstructs(b)
	}
	for _, b := range slices.Backward(t.order) {
		p.pending[b] = p.planTerminator(b)
		if l := p.loops[b]; l != nil {
			p.pending[b] = p.planMerge(l, l.breaks, t.nodes[b].loop.after, p.scopes[b])
		}
		if parent := t.nodes[b].parent; parent != ir.NoBlock {
			p.nesting[parent] = max(p.nesting[parent], p.nesting[b])
		}
	}
	return p
}

// openConstructs opens the loop and the switch that b heads, and finds b's scope.
func (p *plan) openConstructs(b ir.BlockID) {
	n := &p.nodes[b]
	switch {
	case n.parent == ir.NoBlock:
	case n.role == afterLoop:
		p.scopes[b] = p.scopes[n.parent]
	case n.role == arm && p.isSwitch(n.parent):
		p.scopes[b] = scope{p.inner(n.parent).loop, p.selections[n.parent]}
	default:
		p.scopes[b] = p.inner(n.parent)
	}
	if n.loop != nil {
		p.loops[b] = &construct{header: b, kind: ir.LoopMerge, end: p.end(b, n.loop.after)}
	}
	if p.isSwitch(b) {
		following := p.children(b, nil)[len(n.arms):]
		p.selections[b] = &construct{header: b, kind: ir.SelectionMerge, end: p.end(b, following)}
	}
}

// inner returns the scope of b's terminator, which is inside a loop that b heads.
func (p *plan) inner(b ir.BlockID) scope {
	if l := p.loops[b]; l != nil {
		return scope{loop: l}
	}
	return p.scopes[b]
}

// planTerminator plans b's terminator, once its children are planned, and returns the
// exits that remain.
func (p *plan) planTerminator(b ir.BlockID) []*exit {
	n, in := &p.nodes[b], p.inner(b)
	if p.isSwitch(b) {
		return p.planSwitch(b, in)
	}
	var own []*exit
	for _, to := range p.outward(b) {
		own = p.route(&exit{from: b, dest: to}, in, own)
	}
	_, declared := p.f.Block(b).Find(ir.SelectionMerge)
	needsMerge := len(n.joins) > 0 || len(n.arms) == 2 || len(n.arms) == 1 && declared != nil && len(p.g.Succs(b)) == 2
	if !needsMerge { // it has no second side, or that is a legal exit
		return p.gather(own, n.arms, ir.NoBlock)
	}
	p.selections[b] = &construct{header: b, kind: ir.SelectionMerge}
	if len(n.joins) > 0 {
		return p.planMerge(p.selections[b], p.gather(own, n.arms, ir.NoBlock), n.joins, in)
	}
	last := p.lastArm(b, own)
	if last == ir.NoBlock {
		p.nesting[b]++
		return p.planMerge(p.selections[b], p.gather(own, n.arms, last), nil, in)
	}
	exits := append(p.gather(own, n.arms, last), &exit{from: b, dest: last})
	return p.planMerge(p.selections[b], exits, []ir.BlockID{last}, in)
}

// outward returns the successors of b other than its arms and a loop's header.
func (p *plan) outward(b ir.BlockID) []ir.BlockID {
	return slices.DeleteFunc(slices.Clone(p.g.Succs(b)), func(to ir.BlockID) bool {
		return p.g.IsBack(b, to) || p.nodes[to].parent == b && p.nodes[to].role == arm
	})
}

// gather adds to exits the pending ones of all arms but one.
func (p *plan) gather(exits []*exit, arms []ir.BlockID, except ir.BlockID) []*exit {
	for _, a := range arms {
		if more := p.pending[a]; a != except {
			if len(more) > len(exits) {
				exits, more = more, exits
			}
			exits = append(exits, more...)
		}
	}
	return exits
}

// lastArm picks the side of a branch that will be its merge block when the
// sides never meet, or NoBlock. The other side must leave by legal exits alone.
func (p *plan) lastArm(b ir.BlockID, own []*exit) ir.BlockID {
	arms := p.nodes[b].arms
	large, small := arms[len(arms)-1], arms[0]
	if p.nodes[small].size > p.nodes[large].size {
		large, small = small, large
	}
	switch {
	case len(own) > 0:
		return ir.NoBlock
	case len(arms) == 1 || len(p.pending[small]) == 0:
		return large
	case len(p.pending[large]) == 0:
		return small
	case p.nesting[large] >= maxForwarding:
		return large
	}
	return ir.NoBlock
}

// planSwitch plans a switch. A target must be a case or the merge block, and
// the header can store only one destination, so other edges get a stub.
func (p *plan) planSwitch(b ir.BlockID, outer scope) []*exit {
	c := p.selections[b]
	in, direct := scope{outer.loop, c}, false
	for _, to := range p.outward(b) {
		e := &exit{from: b, dest: to}
		if direct || p.leavesBody(to, in) {
			e = p.add(&synthetic{kind: stub, in: []*exit{e}}, to, nil).out
		} else {
			direct = true
		}
		p.route(e, in, nil)
	}
	return p.planMerge(c, c.breaks, p.nodes[b].joins, outer) // what the cases have pending falls through
}

func (p *plan) continues(dest ir.BlockID, in scope) bool {
	return in.loop != nil && dest == p.nodes[in.loop.header].loop.cont
}

func (p *plan) breaks(dest ir.BlockID, c *construct) bool {
	return c != nil && p.nodes[dest].place >= c.end
}

func (p *plan) leavesBody(dest ir.BlockID, in scope) bool {
	return p.continues(dest, in) || p.breaks(dest, in.loop)
}

// route sends e out by the farthest legal exit that does not pass its nearest
// destination. If that is the end of the innermost selection, e is added to pending.
func (p *plan) route(e *exit, in scope, pending []*exit) []*exit {
	switch {
	case p.breaks(e.dest, in.loop):
		in.loop.breaks = append(in.loop.breaks, e)
	case p.continues(e.dest, in):
		if e.farther != nil { // some continue, and some break
			p.route(p.addGuard([]*exit{e}, e.dest, e.farther).out, in, nil)
		}
	case p.breaks(e.dest, in.inSwitch):
		in.inSwitch.breaks = append(in.inSwitch.breaks, e)
	default:
		pending = append(pending, e)
	}
	return pending
}

// planMerge gives c a merge block for its exits, and lines up the blocks that
// planMerge it. It returns the exits that go further.
func (p *plan) planMerge(c *construct, exits []*exit, following []ir.BlockID, in scope) []*exit {
	if len(exits) == 0 {
		c.endAt(p.add(&synthetic{kind: unreachableMerge}, ir.NoBlock, nil), ir.NoBlock)
		return nil
	}
	nearest, farther := p.destinations(exits)
	if len(following) == 0 {
		if p.continues(nearest, in) && farther != nil {
			c.endAt(p.addGuard(exits, nearest, farther), nearest)
		} else {
			c.endAt(p.add(&synthetic{kind: forwarder, in: exits}, nearest, farther), nearest)
		}
		return p.route(c.via.out, in, nil)
	}
	for range following[1:] {
		g := p.addGuard(exits, nearest, farther)
		c.endAt(g, nearest)
		c = &construct{header: ir.NoBlock, kind: ir.SelectionMerge}
		g.heads, exits = c, p.pending[nearest]
		exits = append(exits, g.out)
		nearest, farther = p.destinations(exits)
	}
	if farther == nil {
		c.merge = nearest
		return p.pending[nearest]
	}
	g := p.addGuard(exits, nearest, farther)
	c.endAt(g, nearest)
	pending := p.route(g.out, in, p.pending[nearest])
	if g.out.via != nil { // the second side is another guard, not a legal exit
		g.heads = &construct{header: ir.NoBlock, kind: ir.SelectionMerge, merge: nearest}
	}
	return pending
}

func (c *construct) endAt(s *synthetic, leadsTo ir.BlockID) {
	c.via = s
	c.merge = leadsTo
	s.ends = c
}

// destinations returns the nearest destination of some exits, and the others.
func (p *plan) destinations(exits []*exit) (ir.BlockID, *dests) {
	var all *dests
	for _, e := range exits {
		all = unite(unite(all, e.farther), &dests{place: p.nodes[e.dest].place, rank: 1})
	}
	nearest, farther := all.pop()
	return p.order[nearest], farther
}

func (p *plan) addGuard(in []*exit, guarded ir.BlockID, others *dests) *synthetic {
	next, farther := others.pop()
	return p.add(&synthetic{kind: guard, in: in, guarded: guarded}, p.order[next], farther)
}

func (p *plan) add(s *synthetic, dest ir.BlockID, farther *dests) *synthetic {
	for _, e := range s.in {
		e.via = s
	}
	s.out = &exit{source: s, dest: dest, farther: farther}
	p.synthetics = append(p.synthetics, s)
	return s
}
