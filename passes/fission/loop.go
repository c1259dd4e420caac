package fission

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// A loop is a candidate: it has one entry, one exit edge and no loop inside.
// It is kept up to date through splits, since no analysis is run again.
type loop struct {
	header  ir.BlockID
	blocks  []ir.BlockID // the header first; only edges to it go backward
	order   map[ir.BlockID]int
	exiting ir.BlockID
	entries []ir.BlockID // the blocks outside that branch to the header
	namedBy []ir.InstrID // the merge declarations outside that name the header
	letter  int          // of its first group

	// Of the values that are live on the exit edge, after holds those that the
	// loop may use or define, and passing counts the rest.
	after   map[ir.Operand]bool
	passing int

	unfit *timeline.Step // why it is no candidate after all
}

func (l *loop) has(b ir.BlockID) bool {
	_, ok := l.order[b]
	return ok
}

func (l *loop) setBlocks(blocks []ir.BlockID) {
	l.header = blocks[0]
	l.blocks = blocks
	l.order = make(map[ir.BlockID]int, len(blocks))
	for i, b := range blocks {
		l.order[b] = i
	}
}

// exit returns the block after the loop.
func (s *splitter) exit(l *loop) ir.BlockID {
	targets := s.Block(l.exiting).Targets()
	return targets[slices.IndexFunc(targets, func(b ir.BlockID) bool { return !l.has(b) })]
}

// defines reports whether o is computed in l.
func (s *splitter) defines(l *loop, o ir.Operand) bool {
	def := s.Def(o)
	return def != nil && l.has(s.Home(def.ID))
}

// survey returns every loop of the input.
func (s *splitter) survey() (loops []*loop) {
	g := s.Input.Graph()
	place, namedBy := rewire.Places(s.Input.Func, g.Blocks), map[ir.BlockID][]ir.InstrID{}
	for _, b := range g.Blocks {
		for _, decl := range s.Block(b).Merges() {
			for _, to := range decl.Targets {
				namedBy[to] = append(namedBy[to], decl.ID)
			}
		}
	}
	structured := s.Module().Dialect.Profile(s.Module(), s.Func()).Structured
	for _, found := range s.Input.Loops().All {
		l := &loop{header: found.Header}
		loops = append(loops, l)
		switch _, decl := s.Block(l.header).Find(ir.LoopMerge); {
		case len(found.Children) > 0:
			s.reject(l, "", "has a loop inside it, and only innermost loops are split")
			l.unfit.Kind = timeline.Finding
		case found.Irreducible():
			s.reject(l, "structurize", "can be entered at several blocks; run structurize first")
		case l.header == s.Func().Entry():
			s.reject(l, "structurize", "starts in the first block; run structurize first")
		case structured && decl == nil:
			s.reject(l, "structurize", "declares no merge block; run structurize first")
		default:
			l.setBlocks(inReadingOrder(g, found, place))
			l.namedBy = slices.DeleteFunc(namedBy[l.header], func(id ir.InstrID) bool { return l.has(s.Home(id)) })
			if why := s.findEdges(l); why != "" {
				s.reject(l, "", why)
			} else if why := s.checkMerges(l); why != "" {
				s.reject(l, "", why)
			}
		}
	}
	return loops
}

func (s *splitter) reject(l *loop, needs, why string) {
	l.unfit = &timeline.Step{
		Kind: timeline.Refusal, Needs: needs, Blocks: []ir.BlockID{l.header},
		Reason: fmt.Sprintf("The loop at %s %s.", s.Name(l.header), why),
	}
}

// inReadingOrder returns a loop's blocks in file order if only its back edges
// go backward there, and otherwise in reverse post-order.
func inReadingOrder(g *flow.Graph, l *flow.Loop, place []int) []ir.BlockID {
	for _, b := range l.Blocks[1:] {
		if slices.ContainsFunc(g.Preds(b), func(p ir.BlockID) bool { return place[p] >= place[b] }) {
			return l.Blocks
		}
	}
	return slices.SortedFunc(slices.Values(l.Blocks), func(a, b ir.BlockID) int { return place[a] - place[b] })
}

// findEdges finds the ways into l and out of it, or says in a clause what is
// wrong with them.
func (s *splitter) findEdges(l *loop) string {
	g := s.Input.Graph()
	var exits []ir.BlockID
	for _, b := range l.blocks {
		for _, p := range g.Preds(b) {
			switch term := s.Block(p).Term(); {
			case !g.Reachable(p):
				return fmt.Sprintf("has an edge from %s, which no path reaches", s.Name(p))
			case term.Kind == ir.Indirect:
				return fmt.Sprintf("has an edge from the %s in %s, which cannot be rerouted", term.Op, s.Name(p))
			case !l.has(p):
				l.entries = append(l.entries, p)
			}
		}
		if slices.ContainsFunc(g.Succs(b), func(to ir.BlockID) bool { return !l.has(to) }) {
			exits = append(exits, b)
		}
	}
	switch {
	case len(exits) == 0:
		return "never ends, so a second loop would never start"
	case len(exits) > 1:
		return fmt.Sprintf("can be left from %s, and only a loop with one way out is split", s.Names(exits))
	case s.Block(exits[0]).Term().Kind != ir.Branch:
		return fmt.Sprintf("is left by the switch in %s, not by a two-way branch", s.Name(exits[0]))
	}
	l.exiting = exits[0]
	return ""
}

// checkMerges says in a clause if l declares a block that a copy of it would lack.
func (s *splitter) checkMerges(l *loop) string {
	exit := s.exit(l)
	for _, b := range l.blocks {
		for _, decl := range s.Block(b).Merges() {
			targets := decl.Targets
			if b == l.header && decl.Kind == ir.LoopMerge {
				if targets[0] != exit {
					return fmt.Sprintf("is left for %s rather than for its merge block, %s", s.Name(exit),
						s.Name(targets[0]))
				}
				targets = targets[1:]
			}
			if at := slices.IndexFunc(targets, func(to ir.BlockID) bool { return !l.has(to) }); at >= 0 {
				return fmt.Sprintf("has a declaration in %s that names %s, which is not part of its cycle", s.Name(b),
					s.Name(targets[at]))
			}
		}
	}
	return ""
}
