package analyses

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A domSet is a set of blocks as a list, latest in reverse post-order first.
// Equal sets are one pointer, and sets share their tails, so a round takes
// little memory though it has a set for each block. nil is the set of all blocks.
type domSet struct {
	block ir.BlockID
	rest  *domSet // nil after the entry, which every set has
	size  int
}

// A dominance solves Dom(b) = {b} ∪ the intersection of Dom(p) over the
// predecessors p, by going round the blocks in reverse post-order until no set shrinks.
type dominance struct {
	analysis
	sets     []*domSet // by block
	interned map[domSet]*domSet
	log      []*domSet // each set that a block was given; it starts with that block
}

// Dominators finds each block's dominators by iteration, then the tree that
// they form, and then the dominance frontiers.
func Dominators(r *timeline.Recorder) error {
	a, err := begin(r, "start")
	if err != nil {
		return err
	}
	d := &dominance{analysis: a, sets: make([]*domSet, a.g.Len()), interned: map[domSet]*domSet{}}
	entry := a.g.RPO[0]
	d.assign(d.with(entry, nil))
	d.show(fmt.Sprintf("Each block gets the set of its dominators. Only %s dominates %[1]s. The other sets start as "+
		"all blocks and shrink, in rounds that visit the blocks in reverse post-order.", a.name(entry)), entry)
	for n, changed := 1, true; changed; n++ {
		changed = d.round(n)
	}
	d.tree()
	d.frontiers()
	return nil
}

func (d *dominance) with(b ir.BlockID, rest *domSet) *domSet {
	set := domSet{b, rest, 1}
	if rest != nil {
		set.size += rest.size
	}
	if d.interned[set] == nil {
		d.interned[set] = &set
	}
	return d.interned[set]
}

func (d *dominance) intersect(x, y *domSet) *domSet {
	if x == nil {
		return y
	}
	var common []ir.BlockID
	for y != nil && x != y {
		switch order := d.g.Index(x.block) - d.g.Index(y.block); {
		case order > 0:
			x = x.rest
		case order < 0:
			y = y.rest
		default:
			common = append(common, x.block)
			x, y = x.rest, y.rest
		}
	}
	for _, b := range slices.Backward(common) {
		x = d.with(b, x)
	}
	return x
}

func (d *dominance) assign(set *domSet) {
	d.sets[set.block] = set
	d.log = append(d.log, set)
}

// round visits every block but the entry, and reports whether a set changed.
func (d *dominance) round(n int) (changed bool) {
	d.Phase(fmt.Sprint("round ", n))
	for _, b := range d.g.RPO[1:] {
		var common *domSet
		for _, p := range d.preds(b) {
			common = d.intersect(common, d.sets[p])
		}
		if set := d.with(b, common); set != d.sets[b] {
			reason := d.explain(set)
			d.assign(set)
			d.show(reason, append(blocks(b), d.preds(b)...)...)
			changed = true
		}
	}
	if !changed {
		d.show(fmt.Sprintf("Round %d works out every set again, and none shrinks. So the sets are final.", n))
	}
	return changed
}

// explain says why a block is about to get a set.
func (d *dominance) explain(set *domSet) string {
	b := set.block
	preds := d.preds(b)
	known := slices.DeleteFunc(slices.Clone(preds), func(p ir.BlockID) bool { return d.sets[p] == nil })
	unknown := slices.DeleteFunc(slices.Clone(preds), func(p ir.BlockID) bool { return d.sets[p] != nil })
	if old := d.sets[b]; old != nil {
		lost := firstLost(old, set)
		lacking := preds[slices.IndexFunc(preds, func(p ir.BlockID) bool { return !d.has(d.sets[p], lost) })]
		return fmt.Sprintf("%s is reached from %s, whose set has turned out to lack %s. So a path to %[1]s avoids "+
			"%[3]s, and its set shrinks to %s.", d.name(b), d.name(lacking), d.name(lost), d.spell(set))
	}
	switch {
	case len(preds) == 1:
		return fmt.Sprintf("%s is reached only from %s, so it takes that block's set and adds itself.",
			d.name(b), d.name(preds[0]))
	case len(unknown) == 0:
		return fmt.Sprintf("%s is reached from %s. It takes what their sets have in common, %s, and adds itself.",
			d.name(b), d.names(preds), d.spell(set.rest))
	}
	return fmt.Sprintf("%s is reached from %s. This round has yet to come to %s, where \"all blocks\" rules nothing "+
		"out. So for now %[1]s takes %[4]s from %[5]s, and adds itself.",
		d.name(b), d.names(preds), d.names(unknown), d.spell(set.rest), d.names(known))
}

// firstLost returns a block of a set that a smaller one lacks.
func firstLost(old, set *domSet) ir.BlockID {
	for old.block == set.block {
		old, set = old.rest, set.rest
	}
	return old.block
}

func (d *dominance) has(set *domSet, b ir.BlockID) bool {
	for d.g.Index(set.block) > d.g.Index(b) {
		set = set.rest
	}
	return set.block == b
}

// spell writes a set from the entry down. Of a large one it keeps the end, where sets differ.
func (d *dominance) spell(set *domSet) string {
	if set == nil {
		return "all blocks"
	}
	var names []string
	for ; set != nil && (len(names) < mostNamed || set.size == 1); set = set.rest {
		names = append(names, d.label(set.block))
	}
	if set != nil {
		names = append(names, phrase.Count(set.size, "other"))
	}
	slices.Reverse(names)
	return "{" + strings.Join(names, ", ") + "}"
}

func (d *dominance) show(reason string, focus ...ir.BlockID) {
	log := d.log
	d.say(reason, focus, func(b *board) {
		sets := make([]*domSet, d.g.Len())
		for _, set := range log {
			sets[set.block] = set
		}
		for _, block := range d.g.RPO {
			b.write(block, 0, d.spell(sets[block]))
		}
		for _, pred := range focus[min(1, len(focus)):min(len(focus), mostNamed)] {
			b.point(pred, focus[0])
		}
	})
}

// idom returns the immediate dominator of b, or NoBlock, once the sets are final.
func (d *dominance) idom(b ir.BlockID) ir.BlockID {
	if rest := d.sets[b].rest; rest != nil {
		return rest.block
	}
	return ir.NoBlock
}

const treeTitle = "Dominator tree"

func (d *dominance) tree() {
	d.Phase("tree")
	d.say("In each set, the last block before the block itself is its immediate dominator, or idom. "+
		"With that as its parent, the blocks form the dominator tree.", nil, func(b *board) {
		b.write(d.g.RPO[0], 0, "the root")
		for _, block := range d.g.RPO[1:] {
			b.write(block, 0, "idom "+d.label(d.idom(block)))
		}
		b.Title, b.Table = treeTitle, d.domTree(ir.NoBlock)
	})
}
