package interp

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// schedule runs a workgroup to its end.
//
// Each lane runs alone until it needs the others, so the order of accesses to
// memory does not depend on the shape of the graph. Lanes meet at a convergent
// operation if they come to it by the same calls, in the same iteration of each
// loop around it. Those who are furthest behind go first, as nobody can still
// be on the way to join them.
func (run *Run) schedule(lanes []*lane) {
	groups := slices.Collect(slices.Chunk(lanes, SubgroupSize))
	if run.backwards {
		slices.Reverse(groups)
	}
	for busy := true; busy; {
		for _, group := range groups {
			for run.advanceAll(group); run.meetNext(group); {
				run.advanceAll(group)
			}
		}
		busy = false
		for _, l := range lanes {
			if l.state == waiting {
				l.state, busy = ready, true
			}
		}
	}
}

func (run *Run) advanceAll(group []*lane) {
	for i := range group {
		if run.backwards {
			i = len(group) - 1 - i
		}
		group[i].advance()
	}
}

// meetNext lets the hindmost lanes that wait at a convergent operation run it.
func (run *Run) meetNext(group []*lane) bool {
	var first []*lane
	var least []int32
	for _, l := range group {
		if l.state != meeting {
			continue
		}
		key := l.position(l.top().pc-1, true)
		l.spend(len(key))
		if c := slices.Compare(key, least); first == nil || c < 0 {
			first, least = append(first[:0], l), key
		} else if c == 0 {
			first = append(first, l)
		}
	}
	if first != nil {
		run.meet(first)
	}
	return first != nil
}

// position says how far a lane is, if its innermost call is at pc. Positions
// compare as the order of execution.
func (l *lane) position(pc int32, byToken bool) (key []int32) {
	for i := range l.frames {
		f, at := &l.frames[i], pc
		if i < len(l.frames)-1 {
			at = f.pc - 1
		}
		if f.iterations != nil {
			start := len(key)
			for loop := f.fn.loops.around(f.fn.spotAt(at), byToken || i < len(l.frames)-1); loop != nil; loop = loop.parent {
				key = append(key, f.iterations[loop.index], f.fn.starts[loop.header])
			}
			slices.Reverse(key[start:])
		}
		key = append(key, at)
	}
	return key
}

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

func (fn *function) findLoops(m *ir.Module) {
	if fn.loops != nil {
		return
	}
	f, natural := fn.source, fn.facts.Loops()
	n := &loopNest{of: make([]*loop, len(f.Labels)), byToken: map[[2]int32]*loop{}}
	fn.loops = n
	if slices.ContainsFunc(natural.All, func(l *flow.Loop) bool { i, _ := f.Block(l.Header).Find(ir.LoopMerge); return i < 0 }) {
		made := map[*flow.Loop]*loop{}
		for _, l := range natural.All {
			made[l] = n.add(l.Header, made[l.Parent])
		}
		for b := range f.Blocks() {
			n.of[b.ID] = made[natural.Of(b.ID)]
		}
	} else {
		nest, made := fn.facts.Constructs(), map[*flow.Construct]*loop{}
		for _, c := range nest.All {
			if made[c] = made[c.Parent]; c.Kind == flow.LoopConstruct {
				made[c] = n.add(c.Head, made[c.Parent])
			}
		}
		for b := range f.Blocks() {
			n.of[b.ID] = made[nest.Of(b.ID)]
		}
	}
	n.followTokens(m, fn)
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
func (n *loopNest) followTokens(m *ir.Module, fn *function) {
	f, home := fn.source, map[ir.Operand]*loop{}
	for _, id := range fn.facts.Graph().RPO {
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

func (n *loopNest) around(s spot, byToken bool) *loop {
	if l := n.byToken[[2]int32{int32(s.block), s.index}]; l != nil && byToken {
		return l
	}
	return n.of[s.block]
}

// cross counts iterations along an edge.
func (n *loopNest) cross(e *edge, iterations []int32) {
	from, to := n.of[e.from], n.of[e.to]
	for from != to {
		if from.level() > to.level() {
			from = from.parent
		} else {
			iterations[to.index], to = 0, to.parent
		}
	}
	if to != nil && to.header == e.to {
		iterations[to.index]++
	}
}
