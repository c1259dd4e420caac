package interp

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// A loopNest has the loops by which lanes reconverge: the declared ones, or if
// some cycle is not declared, the natural ones.
type loopNest struct {
	all     []*loop
	of      []*loop            // by block, the innermost
	byToken map[[2]int32]*loop // by block and index, for an instruction that a token ties to a loop
}

type loop struct {
	index, depth int
	header       ir.BlockID
	parent       *loop
}

func (p *Program) loopsOf(fn *sem.Func) *loopNest {
	if n := p.loops[fn]; n != nil {
		return n
	}
	f, natural := fn.Source, fn.Facts.Loops()
	n := &loopNest{of: make([]*loop, len(f.Labels)), byToken: map[[2]int32]*loop{}}
	p.loops[fn] = n
	undeclared := func(l *flow.Loop) bool {
		i, _ := f.Block(l.Header).Find(ir.LoopMerge)
		return i < 0
	}
	if slices.ContainsFunc(natural.All, undeclared) {
		made := map[*flow.Loop]*loop{}
		for _, l := range natural.All {
			made[l] = n.add(l.Header, made[l.Parent])
		}
		for b := range f.Blocks() {
			n.of[b.ID] = made[natural.Of(b.ID)]
		}
	} else {
		nest, made := fn.Facts.Constructs(), map[*flow.Construct]*loop{}
		for _, c := range nest.All {
			if made[c] = made[c.Parent]; c.Kind == flow.LoopConstruct {
				made[c] = n.add(c.Head, made[c.Parent])
			}
		}
		for b := range f.Blocks() {
			n.of[b.ID] = made[nest.Of(b.ID)]
		}
	}
	n.followTokens(p.Module, fn)
	return n
}

func (n *loopNest) add(header ir.BlockID, parent *loop) *loop {
	l := &loop{index: len(n.all), depth: parent.level() + 1, header: header, parent: parent}
	n.all = append(n.all, l)
	return l
}

func (l *loop) level() int {
	if l == nil {
		return 0
	}
	return l.depth
}

// followTokens ties an operation to the iteration of its convergence token,
// even if it stands outside that token's loop.
func (n *loopNest) followTokens(m *ir.Module, fn *sem.Func) {
	f, home := fn.Source, map[ir.Operand]*loop{}
	for _, id := range fn.Facts.Graph().RPO {
		for i, in := range f.Block(id).Instrs {
			if in.Effect != ir.Convergent {
				continue
			}
			if len(in.Results) == 1 && m.Dialect.Type(m, f.Values[in.Results[0]].Type).Class == ir.TokenType {
				home[in.Results[0].Operand()] = n.of[id]
			}
			for _, o := range in.Args {
				if home[o].level() > n.of[id].level() {
					n.byToken[[2]int32{int32(id), int32(i)}] = home[o]
				}
			}
		}
	}
}

func (n *loopNest) around(s sem.Position, byToken bool) *loop {
	if l := n.byToken[[2]int32{int32(s.Block), s.Index}]; l != nil && byToken {
		return l
	}
	return n.of[s.Block]
}

// cross counts iterations along an edge.
func (n *loopNest) cross(e *sem.Edge, iterations []int32) {
	from, to := n.of[e.From], n.of[e.To]
	for from != to {
		if from.level() > to.level() {
			from = from.parent
		} else {
			iterations[to.index], to = 0, to.parent
		}
	}
	if to != nil && to.header == e.To {
		iterations[to.index]++
	}
}
