package splitnodes

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// mostTried bounds the entries of one cycle that are tried as its header, since each try walks the cycle.
const mostTried = 16

// A plan is one way to leave a cycle with one entry.
type plan struct {
	cycle      *flow.Loop
	header     ir.BlockID
	blocks     []ir.BlockID // to copy: the other entries, and then each block after one of its predecessors
	convergent ir.BlockID   // the first of them that must not be copied, or NoBlock
}

// cheapest returns the plan with the fewest copies, of those that may be carried out if any may.
func (s *splitter) cheapest(l *flow.Loop) plan {
	best := s.planFor(l, l.Entries[0])
	for _, header := range l.Entries[1:min(len(l.Entries), mostTried)] {
		p := s.planFor(l, header)
		if p.convergent == ir.NoBlock && (best.convergent != ir.NoBlock || len(p.blocks) < len(best.blocks)) {
			best = p
		}
	}
	return best
}

func (s *splitter) planFor(l *flow.Loop, header ir.BlockID) plan {
	p := plan{cycle: l, header: header, convergent: ir.NoBlock}
	seen := map[ir.BlockID]bool{header: true}
	visit := func(blocks []ir.BlockID) {
		for _, b := range blocks {
			if !seen[b] && s.x.Loops().Contains(l, b) {
				seen[b] = true
				p.blocks = append(p.blocks, b)
			}
		}
	}
	visit(l.Entries)
	for done := 0; done != len(p.blocks); done++ { // the list grows meanwhile
		visit(s.x.Graph().Succs(p.blocks[done]))
	}
	if i := slices.IndexFunc(p.blocks, s.isConvergent); i >= 0 {
		p.convergent = p.blocks[i]
	}
	return p
}

// isConvergent reports whether b, or a function that it calls, holds an
// operation that depends on which lanes run it together.
func (s *splitter) isConvergent(b ir.BlockID) bool {
	return slices.ContainsFunc(s.Block(b).Instrs, s.converges)
}

func (s *splitter) converges(in *ir.Instr) bool {
	if in.Effect != ir.Call {
		return in.Effect == ir.Convergent
	}
	return slices.ContainsFunc(in.Args, func(o ir.Operand) bool {
		g, ok := o.Global()
		return ok && s.functionConverges(g)
	})
}

func (s *splitter) functionConverges(g ir.Global) bool {
	if known, ok := s.convergent[g]; ok {
		return known
	}
	s.convergent[g] = false // for a function that calls itself
	funcs := s.Module().Funcs
	if i := slices.IndexFunc(funcs, func(f *ir.Func) bool { return f.Global == g }); i >= 0 {
		for b := range funcs[i].Blocks() {
			s.convergent[g] = s.convergent[g] || slices.ContainsFunc(b.Instrs, s.converges)
		}
	}
	return s.convergent[g]
}
