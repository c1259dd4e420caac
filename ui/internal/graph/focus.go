package graph

import (
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A Focus picks the blocks that a picture shows. The rest is elided so that
// the paths stay true: the picture leads from one shown block to another
// exactly if the function does so without passing a third.
//
// Merging the hidden blocks that touch would invent paths. So each hidden block
// gets the set of shown blocks that it leads to, and the edges into hidden
// blocks with the same set share a stub, whose edges are that set.
//
//	a → x → y → b          a → ( 3 blocks ) → b
//	    ╰─→ z → c                   ╰───────→ c
//
// Inside a loop whose header is hidden, every block leads to every other. Wires
// for that would bury the picture, so a box names the earlier blocks that it
// reaches only in the next round of such a loop, after ↑.
type Focus struct {
	Blocks  []ir.BlockID // distinct and defined; at most MostInFocus
	Dashed  bool         // a dashed edge stands for hidden blocks, which takes less room than a stub
	Stacked bool         // no two blocks stand side by side
}

// MostInFocus is how many blocks a Focus can show.
const MostInFocus = 64

// A boxSet has a bit for each block of a focus.
type boxSet uint64

// An elision is what a describer knows of the blocks that a focus hides.
type elision struct {
	shown []ir.BlockID   // in reverse post-order, the unreachable ones last
	leads []boxSet       // by hidden block
	stubs map[int]boxSet // by box
}

// blocks yields the blocks of a set.
func (e *elision) blocks(set boxSet) iter.Seq[ir.BlockID] {
	return func(yield func(ir.BlockID) bool) {
		for set != 0 && yield(e.shown[bits.TrailingZeros64(uint64(set))]) {
			set &= set - 1
		}
	}
}

// addFocusBoxes adds a box for each block of the focus, and the stubs.
func (d *describer) addFocusBoxes() {
	g, entry := d.x.Graph(), d.f.Entry()
	d.nodes = slices.Repeat([]int{noNode}, g.Len())
	d.shown = slices.Clone(d.o.Focus.Blocks)
	place := func(b ir.BlockID) int { return (g.Index(b) + g.Len() + 1) % (g.Len() + 1) }
	slices.SortStableFunc(d.shown, func(a, b ir.BlockID) int { return place(a) - place(b) })
	d.findLeads()
	d.stubs = map[int]boxSet{}
	var heads []ir.BlockID
	forks := bits.OnesCount64(uint64(d.leads[entry])) > 1
	if !slices.Contains(d.shown, entry) && (forks || !d.o.Focus.Dashed) {
		d.addElided(entry)
		heads = append(heads, entry)
	}
	for _, b := range d.shown {
		box := d.addBox(b)
		d.o.fill(box, d.m, d.f, false)
		if !g.Reachable(b) {
			box.Style = theme.Dim
		}
	}
	if d.o.Focus.Dashed {
		for _, b := range heads {
			d.Boxes[d.nodes[b]].Title = d.f.Label(b) + " …"
		}
		return
	}
	stubOf := map[[2]boxSet]int{}
	for _, b := range d.shown {
		for _, to := range g.Succs(b) {
			if d.nodes[to] != noNode {
				continue
			}
			key := [2]boxSet{d.leads[to], d.nextRound(to, d.leads[to])}
			if _, ok := stubOf[key]; !ok {
				stubOf[key] = d.addElided(to)
			}
			d.nodes[to] = stubOf[key]
			heads = append(heads, to)
		}
	}
	d.fillStubs(heads)
}

// findLeads spreads each shown block backwards over the hidden ones.
func (d *describer) findLeads() {
	g := d.x.Graph()
	d.leads = make([]boxSet, g.Len())
	isShown := make([]bool, g.Len())
	for i, b := range d.shown {
		isShown[b] = true
		d.leads[b] = 1 << i
	}
	for work := slices.Clone(d.shown); len(work) > 0; work = work[1:] {
		b := work[0]
		for _, from := range g.Preds(b) {
			if !isShown[from] && d.leads[b]&^d.leads[from] != 0 {
				d.leads[from] |= d.leads[b]
				work = append(work, from)
			}
		}
	}
}

func (d *describer) addElided(head ir.BlockID) int {
	box := d.addBox(head)
	box.Fold, box.Elided = true, true
	box.Style = theme.Dim
	d.stubs[d.nodes[head]] = d.leads[head]
	return d.nodes[head]
}

// fillStubs gives each hidden block to the stub that reaches it first, and
// names a stub of several blocks by their number.
func (d *describer) fillStubs(heads []ir.BlockID) {
	counts := make([]int, len(d.Boxes))
	for work := heads; len(work) > 0; work = work[1:] {
		n := d.nodes[work[0]]
		counts[n]++
		for _, to := range d.x.Graph().Succs(work[0]) {
			if d.nodes[to] == noNode {
				d.nodes[to] = n
				work = append(work, to)
			}
		}
	}
	for n, count := range counts {
		if count > 1 {
			d.Boxes[n].Title = phrase.Count(count, "block")
		}
	}
}

// addElidedEdges adds an edge from box n to each block of a set that it has no edge to yet.
func (d *describer) addElidedEdges(n int, set boxSet, mark string, latest []int) {
	later := d.nextRound(d.Boxes[n].Block, set)
	d.Boxes[n].nextRound |= later
	for to := range d.blocks(set &^ later) {
		target := d.nodes[to]
		if latest[target] < d.first[n] {
			latest[target] = len(d.Edges)
			d.Edges = append(d.Edges, Edge{From: n, To: target, Style: theme.Dim, Elided: true})
		}
		if e := &d.Edges[latest[target]]; e.Elided {
			e.Mark = clip(join(",", e.Mark, mark), widestMark)
		}
	}
}

// nextRound returns those of a set that come no later than from, and do not head a loop around it.
func (d *describer) nextRound(from ir.BlockID, set boxSet) (earlier boxSet) {
	g, loops := d.x.Graph(), d.x.Loops()
	for i, to := range d.shown {
		loop := loops.Of(to)
		isAround := loop != nil && loop.Header == to && loops.Contains(loop, from)
		if g.Index(to) <= g.Index(from) && !isAround {
			earlier |= 1 << i
		}
	}
	return earlier & set
}

// nameNextRounds writes into each box the blocks that it leads to without a wire.
func (d *describer) nameNextRounds() {
	for n := range d.Boxes {
		box := &d.Boxes[n]
		if box.nextRound == 0 {
			continue
		}
		names := phrase.SomeOf(slices.Collect(d.blocks(box.nextRound)), 3, d.f.Label)
		text := clip("↑ "+strings.Join(names, ", "), widestName)
		switch {
		case box.Elided:
			box.Title += " " + text
		case d.o.Focus.Stacked: // there is no row to spare
			box.Title += " ↑"
		default:
			box.Lines = append(slices.Clip(box.Lines), theme.Text(text, theme.Dim))
		}
	}
}

// isBypassed reports whether the picture has dashed edges in place of b.
func (d *describer) isBypassed(b ir.BlockID) bool {
	return d.o.Focus != nil && d.nodes[b] == noNode && d.f.Block(b) != nil
}

// inFocus puts each merge block under its header, and stacks the blocks if that is asked for.
func (f barriers) inFocus(focus *Focus) {
	last := noNode
	for n := range f.Boxes {
		box := &f.Boxes[n]
		if box.Elided || box.Stub {
			continue
		}
		if focus.Stacked && last != noNode {
			f.arc(last, n)
		}
		last = n
		for _, decl := range f.x.Func.Block(box.Block).Merges() {
			if merge := f.node(decl.Targets[0]); merge > n && !f.Boxes[merge].Elided {
				f.arc(n, merge)
			}
		}
	}
}
