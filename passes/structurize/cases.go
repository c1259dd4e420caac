package structurize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// shapeSwitches decides which blocks are the cases of each switch, and which
// follow it. Inner switches go first: a fall-through may start after one.
func (t *tree) shapeSwitches() {
	depth := make([]int, len(t.nodes))
	for _, b := range t.g.RPO[1:] {
		n := t.nodes[b]
		depth[b] = depth[n.parent] + oneIf(n.role == arm && t.isSwitch(n.parent))
	}
	for _, s := range slices.Backward(t.g.RPO) {
		if t.isSwitch(s) {
			t.keepFallThroughs(s)
			t.promoteCase(s, depth[s] >= maxSwitchDepth)
		}
	}
}

// keepFallThroughs turns into cases the joins that one case may fall into. It
// leaves one join to be the merge block, if there is any.
func (t *tree) keepFallThroughs(s ir.BlockID) {
	n := &t.nodes[s]
	merge := ir.NoBlock
	if _, decl := t.f.Block(s).Find(ir.SelectionMerge); decl != nil && slices.Contains(n.joins, decl.Targets[0]) {
		merge = decl.Targets[0]
	}
	var rest []ir.BlockID
	for i, b := range n.joins {
		from := t.fallsFrom(s, b)
		if from == ir.NoBlock || b == merge || len(rest) == 0 && i == len(n.joins)-1 {
			rest = append(rest, b)
			continue
		}
		t.nodes[from].fallsInto = b
		t.nodes[b].role = arm
		n.arms = append(n.arms, b)
	}
	n.joins = rest
}

// fallsFrom returns the case of s that may fall into b, or NoBlock. The edge
// must be b's only other one, and come from the very end of that case.
func (t *tree) fallsFrom(s, b ir.BlockID) ir.BlockID {
	var preds []ir.BlockID
	for _, p := range t.g.Preds(b) {
		if !t.g.IsBack(p, b) {
			preds = append(preds, p)
		}
	}
	if len(preds) != 2 || !slices.Contains(preds, s) {
		return ir.NoBlock
	}
	at := preds[1-slices.Index(preds, s)] // the other one
	if t.isSwitch(at) || t.nodes[at].loop != nil || len(t.children(at, nil)) > 0 {
		return ir.NoBlock
	}
	for ; t.nodes[at].parent != s; at = t.nodes[at].parent {
		if !t.endsParent(at) {
			return ir.NoBlock
		}
	}
	if t.nodes[at].role != arm || t.nodes[at].fallsInto != ir.NoBlock {
		return ir.NoBlock
	}
	return at
}

// endsParent reports whether b can stand last, outside its parent's constructs.
func (t *tree) endsParent(b ir.BlockID) bool {
	parent := t.nodes[b].parent
	following := t.nodes[parent].joins
	if l := t.nodes[parent].loop; l != nil {
		following = l.after
	} else if len(following) == 0 {
		return !t.isSwitch(parent)
	}
	return len(following) > 0 && following[len(following)-1] == b
}

// promoteCase makes the largest case the merge block of a switch that has
// none, if no other case leads anywhere or the switch is too deep.
func (t *tree) promoteCase(s ir.BlockID, deep bool) {
	n := &t.nodes[s]
	if len(n.joins) > 0 || len(n.arms) == 0 {
		return
	}
	largest := slices.MaxFunc(n.arms, func(a, b ir.BlockID) int { return t.dom.Size(a) - t.dom.Size(b) })
	leadsOn := func(b ir.BlockID) bool { return b != largest && len(t.frontiers[b]) > 0 }
	if deep || len(n.arms) == len(t.g.Succs(s)) && !slices.ContainsFunc(n.arms, leadsOn) {
		n.arms = slices.DeleteFunc(n.arms, func(b ir.BlockID) bool { return b == largest })
		n.joins, t.nodes[largest].role = []ir.BlockID{largest}, join
	}
}

// orderCases lists the cases of s so that each that falls through stands just
// before the one that it falls into, and each target's values stand together.
func (b *builder) orderCases(s ir.BlockID) {
	term := b.Block(s).Term()
	next, fallenInto := map[ir.BlockID]ir.BlockID{}, map[ir.BlockID]bool{}
	for _, c := range b.nodes[s].arms {
		if to := b.nodes[c].fallsInto; to != ir.NoBlock {
			next[b.entryOf[c]], fallenInto[b.entryOf[to]] = b.entryOf[to], true
		}
	}
	rank := map[ir.BlockID]int{}
	for _, c := range append(slices.Clone(term.Targets[1:]), term.Targets[0]) {
		if _, ranked := rank[c]; !ranked && !fallenInto[c] {
			for more := true; more; c, more = next[c] {
				rank[c] = len(rank)
			}
		}
	}
	order := make([]int, len(term.Targets)-1)
	for i := range order {
		order[i] = i + 1
	}
	if listedInOrder(term.Targets, next) {
		return
	}
	byRank := func(i, j int) int { return cmp.Compare(rank[term.Targets[i]], rank[term.Targets[j]]) }
	slices.SortStableFunc(order, byRank)
	sorted := term.Copy()
	for i, from := range order {
		sorted.Args[i+1] = term.Args[from]
		sorted.Targets[i+1] = term.Targets[from]
	}
	b.SetTerm(s, sorted)
	why := "The values that lead to one case must be listed together"
	if len(next) > 0 {
		why = "A case may fall only into the one listed next"
	}
	b.Step(fmt.Sprintf("%s, so %s now lists its cases in the order %s. Each value still goes where it did.",
		why, b.Marked(s), b.AllMarked(slices.Compact(slices.Clone(sorted.Targets[1:])))), s)
}

// listedInOrder reports whether a switch's targets need no reordering. A case
// that falls into an unlisted default must precede whatever that falls into.
func listedInOrder(targets []ir.BlockID, next map[ir.BlockID]ir.BlockID) bool {
	listed := slices.Compact(slices.Clone(targets[1:]))
	place := map[ir.BlockID]int{}
	for i, c := range listed {
		place[c] = i
	}
	for i, c := range listed {
		to, falls := next[c]
		if _, isListed := place[to]; falls && !isListed {
			to, falls = next[to]
		}
		if place[c] != i || falls && place[to] != i+1 {
			return false
		}
	}
	return true
}
