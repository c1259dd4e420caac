package pseudo

import (
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A relooper plans a function from its graph alone, after Ramsey, "Beyond
// Relooper" (2022). It takes the blocks in reverse post-order, and places each
// by its immediate dominator:
//
//   - A block with one way in begins an arm of that dominator.
//   - A join comes after the dominator, in the same sequence.
//   - What a loop leads to comes after the loop.
//
// A forward edge then goes to a later item of an enclosing sequence, which a
// break can reach, and a back edge to the head of an enclosing loop:
//
//	a ─► b ─► c ─┐       before e {
//	│    │       ▼         if (a) { if (b) { c; break to e } }
//	└────┴► d ─► e         d
//	                     }
//	                     e
//
// That leaves goto for the cycles that have several entries. The rest of this
// file chooses among right answers the one that is indented least.
type relooper struct {
	*plan
	f     *ir.Func
	g     *flow.Graph
	dom   *flow.DomTree
	loops *flow.Forest

	natural map[*flow.Loop]*flow.Loop // the innermost loop with one entry round each
	ways    []int32                   // by block: its predecessors, but for latches
	rejoins []ir.BlockID              // by block: the first that follows what it dominates, or NoBlock
	sequel  map[*flow.Loop]ir.BlockID // the exit under which most code hangs
	fallsOn map[*sequence]bool        // the cases that fall into another
}

func reloop(x *flow.Facts) *plan { return newRelooper(x).placeAll() }

func newRelooper(x *flow.Facts) *relooper {
	g := x.Graph()
	r := &relooper{plan: newPlan(g), f: x.Func, g: g, dom: x.Dom(), loops: x.Loops(), fallsOn: map[*sequence]bool{}}
	r.findNaturalLoops()
	r.findJoins()
	r.findSequels()
	return r
}

func (r *relooper) placeAll() *plan {
	for _, b := range r.g.RPO {
		r.put(b, r.sequenceFor(b), r.headsLoop(b))
	}
	r.putRest(r.g)
	return r.plan
}

func (r *relooper) findNaturalLoops() {
	r.natural = make(map[*flow.Loop]*flow.Loop, len(r.loops.All))
	for _, l := range r.loops.All {
		r.natural[l] = l
		if l.Irreducible() {
			r.natural[l] = r.natural[l.Parent]
		}
	}
}

func (r *relooper) loopOf(b ir.BlockID) *flow.Loop { return r.natural[r.loops.Of(b)] }

func (r *relooper) headsLoop(b ir.BlockID) bool {
	l := r.loops.Of(b)
	return l != nil && l.Header == b && !l.Irreducible()
}

// findJoins fills in ways and rejoins. An edge to b leaves the subtrees on the
// path from its source up to the dominator of b.
func (r *relooper) findJoins() {
	r.ways, r.rejoins = make([]int32, r.g.Len()), make([]ir.BlockID, r.g.Len())
	above := make([]ir.BlockID, r.g.Len()) // skips ancestors whose answer is known
	for _, b := range r.g.RPO {
		r.rejoins[b], above[b] = ir.NoBlock, r.dom.Idom(b)
	}
	for _, b := range r.g.RPO {
		h := r.dom.Idom(b)
		for _, from := range r.g.Preds(b) {
			if !r.g.Reachable(from) || r.dom.Dominates(b, from) {
				continue
			}
			r.ways[b]++
			for at := from; !r.dom.Dominates(at, h); {
				next := above[at]
				if r.rejoins[at] == ir.NoBlock {
					r.rejoins[at] = b
				}
				if r.dom.Dominates(h, next) {
					above[at] = h
				}
				at = next
			}
		}
	}
}

// left returns the outermost loop that holds the dominator of b and not b, or nil.
func (r *relooper) left(b ir.BlockID) (outermost *flow.Loop) {
	for l := r.loopOf(r.dom.Idom(b)); l != nil && !r.loops.Contains(l, b); l = r.natural[l.Parent] {
		outermost = l
	}
	return outermost
}

func (r *relooper) findSequels() {
	r.sequel = map[*flow.Loop]ir.BlockID{}
	weight := func(l *flow.Loop, b ir.BlockID) int {
		if r.ways[b] > 1 || r.dom.Idom(b) == l.Header {
			return 2*r.dom.Size(b) + 1
		}
		return 2 * r.dom.Size(b)
	}
	for _, b := range r.g.RPO[min(1, len(r.g.RPO)):] {
		if l := r.left(b); l != nil {
			if best, ok := r.sequel[l]; !ok || weight(l, b) > weight(l, best) {
				r.sequel[l] = b
			}
		}
	}
}

// sequenceFor returns the sequence that b belongs in. Its dominator has a place.
func (r *relooper) sequenceFor(b ir.BlockID) *sequence {
	h := r.dom.Idom(b)
	if h == ir.NoBlock {
		return r.top
	}
	block := r.f.Block(h)
	switch l := r.left(b); {
	case l != nil && (!r.isPrivate(h, b) || !isConditional(block)):
		return r.places[l.Header].around
	case !isConditional(block),
		block.Term().Kind == ir.Branch && (r.ways[b] > 1 || r.carriesOn(block, b)),
		block.Term().Kind == ir.Switch && r.ways[b] > 1 && !r.joinCase(h, b):
		return r.places[h].in
	}
	r.places[b].arm, r.places[b].armOf = true, h
	return &sequence{}
}

// isPrivate reports whether b can stand inside the statement that ends h.
func (r *relooper) isPrivate(h, b ir.BlockID) bool {
	if r.ways[b] != 1 || r.dom.Idom(b) != h {
		return false
	}
	l := r.left(b)
	return l == nil || r.sequel[l] != b
}

// carriesOn reports whether b, one side of the branch that ends h, is better
// written after the if than in it. That is so if the other side leaves early.
func (r *relooper) carriesOn(h *ir.Block, b ir.BlockID) bool {
	other := h.Targets()[0]
	if other == b {
		other = h.Targets()[1]
	}
	if r.f.Block(other) == nil {
		return true
	}
	if l := r.loopOf(h.ID); l != nil && r.loops.Contains(l, b) != r.loops.Contains(l, other) {
		return r.loops.Contains(l, b)
	}
	mine, theirs := r.rejoins[b], other
	if r.isPrivate(h.ID, other) {
		theirs = r.rejoins[other]
	} else if r.dom.Dominates(other, h.ID) {
		return true
	}
	switch {
	case mine == ir.NoBlock && theirs == ir.NoBlock:
		larger := r.dom.Size(b) - r.dom.Size(other)
		return larger > 0 || larger == 0 && b == h.Targets()[1]
	case mine == ir.NoBlock || theirs == ir.NoBlock:
		return theirs == ir.NoBlock
	}
	// If the dominator's own joins tie the sides together, they are an if and an else.
	tied := r.isPrivate(h.ID, other) && r.dom.Idom(theirs) == h.ID
	return !tied && r.g.Index(mine) < r.g.Index(theirs)
}

// joinCase makes b a case of the switch that ends h, if its one other way in
// is from the end of another case. It reports whether it did.
func (r *relooper) joinCase(h, b ir.BlockID) bool {
	preds := r.g.Preds(b)
	if len(preds) != 2 || preds[0] != h && preds[1] != h || r.rejoins[b] == ir.NoBlock || r.dom.Idom(r.rejoins[b]) != h {
		return false
	}
	from := preds[0]
	if from == h {
		from = preds[1]
	}
	seq := r.places[from].in
	if seq == nil || r.fallsOn[seq] || r.f.Block(from).Term().Kind != ir.Jump || r.armOf(h, seq.items[0].block) != seq {
		return false
	}
	r.fallsOn[seq] = true
	return true
}
