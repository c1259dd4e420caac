package graph

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/graph/layout"
)

// barriers adds to a graph what keeps the code after a construct or loop under it.
type barriers struct {
	*layout.Graph
	*Diagram
	x *flow.Facts
}

// newBarrier returns a barrier that lies no lower than outer, unless that is 0.
func (f barriers) newBarrier(outer int) int {
	barrier := len(f.Nodes) + f.Barriers
	f.Barriers++
	if outer != 0 {
		f.arc(barrier, outer)
	}
	return barrier
}

func (f barriers) arc(above, below int) {
	f.Arcs = append(f.Arcs, layout.Arc{Above: above, Below: below})
}

// follow puts b under a barrier or node, unless it is in the same box as head.
func (f barriers) follow(above int, head, b ir.BlockID) {
	if n := f.node(b); n != noNode && n != f.node(head) {
		f.arc(above, n)
	}
}

// underConstructs puts each merge block under its construct. An unreachable
// continue target stays with its loop.
func (f barriers) underConstructs() {
	nest := f.x.Constructs()
	barrierOf := make(map[*flow.Construct]int, len(nest.All))
	for _, c := range nest.All {
		barrierOf[c] = f.newBarrier(barrierOf[c.Parent])
		if c.Kind != flow.CaseConstruct && c.Kind != flow.ContinueConstruct {
			f.follow(barrierOf[c], c.Head, c.Merge)
		}
		if c.Kind == flow.LoopConstruct && !f.x.Graph().Reachable(c.Continue) {
			f.follow(f.node(c.Head), c.Head, c.Continue)
		}
	}
	for _, b := range f.x.Graph().Blocks {
		if c := nest.Of(b); c != nil {
			f.arc(f.node(b), barrierOf[c])
		}
	}
}

// underLoops puts under each loop that is not declared the targets of the
// edges that leave it.
func (f barriers) underLoops() {
	g, forest := f.x.Graph(), f.x.Loops()
	barrierOf := make([]int, g.Len()) // by header
	for _, loop := range forest.All {
		outer := 0
		if loop.Parent != nil {
			outer = barrierOf[loop.Parent.Header]
		}
		barrierOf[loop.Header] = f.newBarrier(outer)
	}
	under := make([]*flow.Loop, g.Len()) // the last loop that each block was put under
	for _, b := range g.RPO {
		from := b
		if f.sideExit(b) {
			from = g.Preds(b)[0]
		}
		inner := forest.Of(from)
		if inner == nil {
			continue
		}
		f.arc(f.node(b), barrierOf[inner.Header])
		for _, to := range g.Succs(b) {
			if forest.Contains(inner, to) || g.IsBack(b, to) || f.sideExit(to) ||
				under[to] != nil && forest.Contains(under[to], from) {
				continue
			}
			loop := inner
			for loop.Parent != nil && !forest.Contains(loop.Parent, to) {
				loop = loop.Parent
			}
			under[to] = loop
			if !heads(f.x, loop.Header) {
				f.follow(barrierOf[loop.Header], loop.Header, to)
			}
		}
	}
}

// sideExit reports whether b is a lone block on a way out of the middle of a
// loop, such as an early return. It is drawn with the loop.
func (f barriers) sideExit(b ir.BlockID) bool {
	g, forest := f.x.Graph(), f.x.Loops()
	if len(g.Preds(b)) != 1 {
		return false
	}
	from := g.Preds(b)[0]
	loop := forest.Of(from)
	if loop == nil || from == loop.Header || forest.Contains(loop, b) {
		return false
	}
	return !slices.Contains(g.Succs(from), loop.Header) && f.x.Dom().Size(b) == 1
}
