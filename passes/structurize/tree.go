package structurize

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A tree says where each block will stand. It is the dominator tree, with some
// blocks raised to follow a construct further out. In its preorder every edge
// but a back edge goes forward, and enters a subtree only at the root.
type tree struct {
	f     *ir.Func
	g     *flow.Graph
	dom   *flow.DomTree
	nodes []node // by block
	order []ir.BlockID

	frontiers [][]ir.BlockID
}

// A node lists a block's children in the order in which they stand: arms,
// joins, then for a loop header the continue target and what follows the loop.
type node struct {
	parent    ir.BlockID
	role      role
	arms      []ir.BlockID // inside its construct: the sides of a branch, the cases of a switch
	joins     []ir.BlockID // after its construct
	loop      *loop        // that it heads
	fallsInto ir.BlockID   // for a case: the case that it falls into

	place, size int // its subtree, as a run of the preorder
}

type role uint8

const (
	arm role = iota
	join
	continueTarget
	afterLoop
)

// maxSwitchDepth is how many switches may nest by choice. A deeper one puts its
// largest case after itself, so that a long ladder stays within SPIR-V's limit.
const maxSwitchDepth = 64

func newTree(f *ir.Func, places loopPlaces) *tree {
	g := flow.New(f)
	dom := flow.Dominators(g)
	t := &tree{f: f, g: g, dom: dom, nodes: make([]node, g.Len()), frontiers: flow.Frontiers(g, dom)}
	for _, b := range g.RPO {
		t.nodes[b] = node{parent: dom.Idom(b), fallsInto: ir.NoBlock}
		if isJoin(g, b) {
			t.nodes[b].role = join
		}
	}
	for _, l := range places.loops {
		t.nodes[l.header].loop = l
		if l.cont != l.header {
			t.raise(l.cont, l.header, continueTarget)
		}
		for _, b := range l.after {
			t.raise(b, l.header, afterLoop)
		}
	}
	for _, b := range g.RPO {
		t.keepDeclaredMerge(b, places.regionOf)
	}
	for _, b := range g.RPO[1:] {
		switch parent := &t.nodes[t.nodes[b].parent]; t.nodes[b].role {
		case arm:
			parent.arms = append(parent.arms, b)
		case join:
			parent.joins = append(parent.joins, b)
		}
	}
	t.shapeSwitches()
	t.number()
	return t
}

func (t *tree) raise(b, parent ir.BlockID, as role) { t.nodes[b].parent, t.nodes[b].role = parent, as }

func (t *tree) isSwitch(b ir.BlockID) bool { return t.f.Block(b).Term().Kind == ir.Switch }

// isOutside reports whether b stands outside the selection that h may head.
func (t *tree) isOutside(b, h ir.BlockID) bool {
	n := t.nodes[b]
	return b == h || !t.dom.Dominates(h, b) || !t.dom.Dominates(h, n.parent) ||
		n.parent == h && n.role >= continueTarget
}

// keepDeclaredMerge makes the block that h declares as its merge follow h's
// construct, if no paths join there anyway and nothing else would then have to
// change. So the sound parts of a broken function stay as they are.
func (t *tree) keepDeclaredMerge(h ir.BlockID, regionOf []ir.BlockID) {
	_, decl := t.f.Block(h).Find(ir.SelectionMerge)
	if decl == nil || t.f.Block(h).Term().Kind == ir.Jump {
		return
	}
	merge := decl.Targets[0]
	if t.isOutside(merge, h) || t.nodes[merge].role >= continueTarget || t.nodes[merge].parent != t.dom.Idom(merge) {
		return
	}
	if int(merge) < len(regionOf) && regionOf[merge] != ir.NoBlock && !t.dom.Dominates(regionOf[merge], h) {
		return // an inner loop needs it
	}
	if slices.ContainsFunc(t.frontiers[merge], func(b ir.BlockID) bool { return b != merge && !t.isOutside(b, h) }) {
		return // it leads back into the construct
	}
	reached := false
	for work := []ir.BlockID{h}; len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for _, s := range t.g.Succs(b) {
			if t.isOutside(s, h) && !t.isBreakTarget(s) {
				return
			}
		}
		for _, c := range t.dom.Children(b) {
			switch {
			case t.isOutside(c, h):
			case b == h && c != merge && t.nodes[c].role == join:
				return
			case c == merge:
				reached = true
			default:
				work = append(work, c)
			}
		}
	}
	if reached {
		t.raise(merge, h, join)
	}
}

// isBreakTarget reports whether b is of a kind that edges reach from any depth.
func (t *tree) isBreakTarget(b ir.BlockID) bool {
	n := t.nodes[b]
	return n.role >= continueTarget || n.role == join && t.isSwitch(n.parent)
}

// children returns the children of b in the order in which they stand.
func (t *tree) children(b ir.BlockID, into []ir.BlockID) []ir.BlockID {
	n := &t.nodes[b]
	into = append(append(into, n.arms...), n.joins...)
	if n.loop != nil {
		if n.loop.cont != b {
			into = append(into, n.loop.cont)
		}
		into = append(into, n.loop.after...)
	}
	return into
}

func (t *tree) number() {
	for work := []ir.BlockID{t.f.Entry()}; len(work) > 0; {
		last := len(work) - 1
		b := work[last]
		t.nodes[b].place = len(t.order)
		t.order = append(t.order, b)
		work = t.children(b, work[:last])
		slices.Reverse(work[last:])
	}
	for _, b := range slices.Backward(t.order) {
		n := &t.nodes[b]
		n.size++
		if n.parent != ir.NoBlock {
			t.nodes[n.parent].size += n.size
		}
	}
}

// end returns the place at which the children of b that follow it start.
func (t *tree) end(b ir.BlockID, following []ir.BlockID) int {
	if len(following) > 0 {
		return t.nodes[following[0]].place
	}
	return t.nodes[b].place + t.nodes[b].size
}
