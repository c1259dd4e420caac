package analyses

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A collapser applies the two rules of Hecht and Ullman (1972) until neither
// applies. The order makes no difference to what is left.
//
//	T1:  a ⟲      =>  a        an edge from a node to itself goes
//	T2:  a ─► b   =>  ab       a node with one predecessor merges into it
//
// A node is a set of blocks, and is known by the block at which it is entered.
type collapser struct {
	analysis
	preds, succs []map[ir.BlockID]bool // by node; nil for a block that was merged
	log          []edge                // from b to a for T2, and from a to itself for T1
}

// T1T2 collapses the graph to one node if it is reducible, and else to its irreducible core.
func T1T2(r *timeline.Recorder) error {
	a, err := begin(r, "collapse")
	if err != nil {
		return err
	}
	c := &collapser{analysis: a}
	c.preds, c.succs = make([]map[ir.BlockID]bool, a.g.Len()), make([]map[ir.BlockID]bool, a.g.Len())
	for _, b := range a.g.RPO {
		c.preds[b], c.succs[b] = setOf(a.preds(b)), setOf(a.g.Succs(b))
	}
	c.show("Each block starts as a node of its own. T1 removes an edge from a node to itself, " +
		"and T2 merges a node into its only predecessor.")
	// The last blocks go first, so that inner regions collapse before those round them.
	for work := slices.Clone(a.g.RPO); len(work) > 0; {
		b := work[len(work)-1]
		work = append(work[:len(work)-1], c.reduce(b)...)
	}
	c.conclude()
	return nil
}

func setOf(list []ir.BlockID) map[ir.BlockID]bool {
	set := make(map[ir.BlockID]bool, len(list))
	for _, b := range list {
		set[b] = true
	}
	return set
}

func (c *collapser) inOrder(set map[ir.BlockID]bool) []ir.BlockID {
	return slices.SortedFunc(maps.Keys(set), func(a, b ir.BlockID) int { return c.g.Index(a) - c.g.Index(b) })
}

// reduce applies the rules to a node, and returns the nodes to which they may newly apply.
func (c *collapser) reduce(b ir.BlockID) []ir.BlockID {
	if c.preds[b][b] {
		delete(c.preds[b], b)
		delete(c.succs[b], b)
		c.log = append(c.log, edge{b, b})
		c.show(fmt.Sprintf("T1: the node %s has an edge to itself, which is removed. "+
			"It was a loop that is entered only at %[1]s.", c.name(b)), b)
	}
	if len(c.preds[b]) != 1 || b == c.g.RPO[0] {
		return nil
	}
	into, succs := c.inOrder(c.preds[b])[0], c.inOrder(c.succs[b])
	delete(c.succs[into], b)
	for _, s := range succs {
		delete(c.preds[s], b)
		c.preds[s][into], c.succs[into][s] = true, true
	}
	c.preds[b], c.succs[b] = nil, nil
	c.log = append(c.log, edge{b, into})
	reason := fmt.Sprintf("T2: the only way into the node %s is from %s, so it merges into %[2]s.",
		c.name(b), c.name(into))
	if slices.Contains(succs, into) {
		reason += fmt.Sprintf(" Its edge back to %s now leads from that node to itself.", c.name(into))
	}
	c.show(reason, into, b)
	return succs
}

func (c *collapser) conclude() {
	c.Phase("verdict")
	left := slices.DeleteFunc(slices.Clone(c.g.RPO[1:]), func(b ir.BlockID) bool { return c.preds[b] == nil })
	if len(left) == 0 {
		c.show("One node is left, so the graph is reducible: each of its cycles has a single entry.", c.g.RPO[0])
		return
	}
	c.show(fmt.Sprintf("Neither rule applies: %s each have several predecessors, and no edge to themselves. "+
		"So the graph is irreducible, and this is its core. The pass split-nodes would make it reducible.",
		c.names(left)), left...)
}

func (c *collapser) show(reason string, focus ...ir.BlockID) {
	log := c.log
	c.say(reason, focus, func(b *board) {
		b.Regions = c.regionsAfter(log)
		members := map[ir.BlockID][]ir.BlockID{}
		for _, block := range c.g.RPO {
			head := b.Regions.Head[block]
			members[head] = append(members[head], block)
		}
		b.Title = "Nodes"
		for _, block := range c.g.RPO {
			if head := b.Regions.Head[block]; head != block {
				b.write(block, 0, "in "+c.label(head))
				continue
			}
			text := c.braces(members[block])
			b.write(block, 0, text)
			b.Table = append(b.Table, timeline.Note{Text: text, Key: int(block) + 1})
		}
	})
}

// regionsAfter replays some of the log.
func (c *collapser) regionsAfter(log []edge) *timeline.Regions {
	r := &timeline.Regions{Head: map[ir.BlockID]ir.BlockID{}, Looping: map[ir.BlockID]bool{}}
	for _, b := range c.g.RPO {
		r.Head[b] = b
	}
	// An edge back to a head is still there if its source came in after the last T1 on that head.
	lastT1, cameIn := map[ir.BlockID]int{}, map[ir.BlockID]int{}
	for i, e := range slices.Backward(log) {
		switch {
		case e.from == e.to:
			lastT1[e.to] = max(lastT1[e.to], i+1)
		case r.Head[e.to] == e.to:
			r.Head[e.from], cameIn[e.from] = e.to, i+1
		default:
			r.Head[e.from], cameIn[e.from] = r.Head[e.to], cameIn[e.to]
		}
	}
	for _, b := range c.g.RPO {
		head := r.Head[b]
		if cameIn[b] >= lastT1[head] && slices.Contains(c.g.Succs(b), head) {
			r.Looping[head] = true
		}
	}
	return r
}
