package fission

// Register pressure is the most values that are live at once in a loop. It has three
// parts: values that only pass by, values from outside that the loop uses, and the
// peak of the loop's own. The first two are live all through the loop. So liveness
// is computed once for the function, and after a split only inside the two halves.

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// counts reports whether o takes a register. Constants and undefined values do not.
func (s *splitter) counts(o ir.Operand) bool {
	if g, ok := o.Global(); ok {
		return s.memory.IsVariable(s.Module(), g)
	}
	def := s.Def(o)
	return o.Kind == ir.LocalRef && (def == nil || def.Effect != ir.Pure || len(def.Args) > 0)
}

// uses calls visit with each operand in b that counts, and the block that needs
// it: b, or for a phi, the predecessor at whose end it is live.
func (s *splitter) uses(b ir.BlockID, visit func(o ir.Operand, needed ir.BlockID, byPhi bool)) {
	for _, in := range s.Block(b).Instrs {
		for i, o := range in.Args {
			switch {
			case in.Effect == ir.Debug || !s.counts(o):
			case in.Kind == ir.Phi:
				visit(o, in.Targets[i], true)
			default:
				visit(o, b, false)
			}
		}
	}
}

func (s *splitter) homeOf(o ir.Operand) ir.BlockID {
	if def := s.Def(o); def != nil {
		return s.Home(def.ID)
	}
	return ir.NoBlock
}

// reads lists, for each value, the blocks that need it from elsewhere.
type reads struct {
	values []ir.Operand
	blocks map[ir.Operand][]ir.BlockID
}

func (r *reads) add(o ir.Operand, b ir.BlockID) {
	if r.blocks == nil {
		r.blocks = map[ir.Operand][]ir.BlockID{}
	}
	if r.blocks[o] == nil {
		r.values = append(r.values, o)
	}
	r.blocks[o] = append(r.blocks[o], b)
}

// findLiveAfter fills in what is live after each loop. It is the pass's only
// look at the liveness of the whole function.
func (s *splitter) findLiveAfter(loops []*loop) {
	if len(loops) == 0 {
		return
	}
	g := s.Input.Graph()
	loopOf, endAt := make([]*loop, g.Len()), make([][]*loop, g.Len())
	for _, l := range loops {
		l.after = map[ir.Operand]bool{}
		endAt[s.exit(l)] = append(endAt[s.exit(l)], l)
		for _, b := range l.blocks {
			loopOf[b] = l
		}
	}
	var far reads
	related := map[ir.Operand][]*loop{}
	for _, b := range g.RPO {
		s.uses(b, func(o ir.Operand, needed ir.BlockID, _ bool) {
			if !g.Reachable(needed) {
				return
			}
			if l := loopOf[needed]; l != nil && loopOf[b] != l {
				l.after[o], related[o] = true, append(related[o], l)
			}
			if l := loopOf[b]; l != nil && s.homeOf(o) != b {
				related[o] = append(related[o], l)
			}
			if s.homeOf(o) != needed {
				far.add(o, needed)
			}
		})
	}
	live, near := flow.NewLiveness(g.Preds), make([]ir.Operand, g.Len()) // by header: the last value related to it
	for _, o := range far.values {
		home := s.homeOf(o)
		for _, l := range related[o] {
			near[l.header] = o
		}
		for _, b := range live.LiveIn(far.blocks[o], func(b ir.BlockID) bool { return b == home }) {
			for _, l := range endAt[b] {
				if near[l.header] == o || home != ir.NoBlock && loopOf[home] == l {
					l.after[o] = true
				} else {
					l.passing++
				}
			}
		}
	}
}

// refresh renames the values after l that earlier splits have moved.
func (s *splitter) refresh(l *loop) {
	after := make(map[ir.Operand]bool, len(l.after))
	for o := range l.after {
		for to, moved := s.moved[o]; moved; to, moved = s.moved[o] {
			o = to
		}
		after[o] = true
	}
	l.after = after
}

// pressure returns how many values are live at once in l, at most. One from
// outside that is live anywhere in a loop is live all through it.
func (s *splitter) pressure(l *loop) int {
	outside, preds := map[ir.Operand]bool{}, map[ir.BlockID][]ir.BlockID{}
	liveOut := map[ir.BlockID][]ir.Operand{}
	var far reads
	use := func(o ir.Operand, needed ir.BlockID, atEnd bool) {
		switch {
		case !l.has(needed):
		case !s.defines(l, o):
			outside[o] = true
		default:
			if atEnd {
				liveOut[needed] = append(liveOut[needed], o)
			}
			if s.homeOf(o) != needed {
				far.add(o, needed)
			}
		}
	}
	for _, b := range l.blocks {
		s.uses(b, use)
		for _, to := range s.Block(b).Targets() {
			preds[to] = append(preds[to], b)
		}
	}
	for o := range l.after { // the order reaches only sets
		use(o, l.exiting, true)
	}
	s.inside = preds
	for _, o := range far.values {
		home := s.homeOf(o)
		for _, b := range s.live.LiveIn(far.blocks[o], func(b ir.BlockID) bool { return b == home }) {
			for _, p := range preds[b] {
				liveOut[p] = append(liveOut[p], o)
			}
		}
	}
	peak := 0
	for _, b := range l.blocks {
		peak = max(peak, s.peak(l, b, liveOut[b]))
	}
	return l.passing + len(outside) + peak
}

// peak returns the most values of l's own that b needs at once. An instruction
// needs its result, its operands, and whatever is live after it.
func (s *splitter) peak(l *loop, b ir.BlockID, liveOut []ir.Operand) int {
	live := map[ir.Operand]bool{}
	for _, o := range liveOut {
		live[o] = true
	}
	peak := len(live)
	for _, in := range slices.Backward(s.Block(b).Instrs) {
		if in.Kind == ir.Phi || in.Effect == ir.Debug {
			continue
		}
		for _, v := range in.Results {
			if s.counts(v.Operand()) {
				live[v.Operand()] = true
			}
		}
		for _, o := range in.Args {
			if s.counts(o) && s.defines(l, o) {
				live[o] = true
			}
		}
		peak = max(peak, len(live))
		for _, v := range in.Results {
			delete(live, v.Operand())
		}
	}
	return peak
}
