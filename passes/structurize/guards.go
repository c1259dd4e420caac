package structurize

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// guardBuilder builds the guards, which share one selector. It holds an edge's
// final destination, so only the first guard on a route needs a store.
type guardBuilder struct {
	*builder
	selector *rewire.Selector
	numbers  map[ir.BlockID]int
	dests    []ir.BlockID // by number
}

// buildGuards builds the guards last first. The route beyond a guard is then
// complete when edges are sent into it, and each edge moves once.
func (b *builder) buildGuards() error {
	var guards []*synthetic
	edges, numbers := map[*synthetic][]*exit{}, map[ir.BlockID]int{}
	for _, s := range slices.Backward(b.synthetics) {
		if s.kind == guard {
			guards = append(guards, s)
			edges[s] = firstGuarded(s)
			for _, e := range edges[s] {
				numbers[e.dest] = 0
			}
		}
	}
	if len(guards) == 0 {
		return nil
	}
	g := &guardBuilder{builder: b, numbers: numbers}
	inPreorder := func(x, y ir.BlockID) int { return b.nodes[x].place - b.nodes[y].place }
	g.dests = slices.SortedFunc(maps.Keys(numbers), inPreorder)
	b.Phase("leave SSA")
	for n, dest := range g.dests {
		numbers[dest] = n
		to := b.entryOf[dest]
		if err := b.DemotePhis(to, "Edges into "+b.Marked(to)+" are about to be rerouted"); err != nil {
			return err
		}
	}
	b.Phase("repair exits")
	g.selector = b.NewSelector("exit")
	for _, s := range guards {
		g.buildGuard(s, edges[s])
	}
	return nil
}

// firstGuarded returns the edges for which s is the first guard.
func firstGuarded(s *synthetic) []*exit {
	var edges []*exit
	for work := slices.Clone(s.in); len(work) > 0; work = work[1:] {
		if e := work[0]; e.source == nil || e.source.kind == stub {
			edges = append(edges, e)
		} else if e.source.kind == forwarder {
			work = append(work, e.source.in...)
		}
	}
	return edges
}

func (g *guardBuilder) buildGuard(s *synthetic, edges []*exit) {
	guarded, onward := g.entryOf[s.guarded], g.target(s.out)
	s.block = g.NewBefore(g.Stem(s.guarded)+"_guard", guarded)
	g.selector.Test(s.block, g.numbers[s.guarded], guarded, onward)
	if c := s.heads; c != nil && c.via != nil {
		g.declare(s.block, ir.SelectionMerge, c.via.block)
	} else if c != nil {
		g.declare(s.block, ir.SelectionMerge, g.entryOf[c.merge])
	}
	if s.ends != nil && s.ends.header != ir.NoBlock {
		g.setMerge(s.ends, s.block)
	}
	for _, e := range edges {
		g.selector.Send(source(e), g.entryOf[e.dest], g.numbers[e.dest], s.block)
	}
	g.Emit(timeline.Step{
		Reason: g.reason(s, edges, onward),
		Blocks: append(append([]ir.BlockID{s.block}, sources(edges)...), guarded),
		Notes:  g.legend(s, edges),
	})
}

func (g *guardBuilder) reason(s *synthetic, edges []*exit, onward ir.BlockID) string {
	guarded, guard := g.Marked(g.entryOf[s.guarded]), g.Marked(s.block)
	test := fmt.Sprintf("That goes to %s if %s is %d, and otherwise to %s.",
		guarded, phrase.Mark(g.selector.Name), g.numbers[s.guarded], g.Marked(onward))
	passing := slices.IndexFunc(edges, func(e *exit) bool { return e.dest != s.guarded })
	if passing < 0 {
		return fmt.Sprintf("Some paths that arrive in front of %s must skip it and go on to %s, "+
			"so all now pass the new block %s first. %s", guarded, g.Marked(onward), guard, test)
	}
	e := edges[passing]
	return fmt.Sprintf("%s jumps straight to %s, but %s. It now sets %s to %d and goes to the new block %s. %s",
		g.Marked(source(e)), g.Marked(g.entryOf[e.dest]), g.obstacle(s), phrase.Mark(g.selector.Name),
		g.numbers[e.dest], guard, test)
}

// obstacle says why no edge may jump over the block that s guards.
func (g *guardBuilder) obstacle(s *synthetic) string {
	guarded := g.Marked(g.entryOf[s.guarded])
	if s.ends == nil || s.ends.header == ir.NoBlock {
		return "must not skip " + guarded + ", where other paths meet first"
	}
	construct := "the if at "
	if s.ends.kind == ir.LoopMerge {
		construct = "the loop at "
	} else if g.isSwitch(s.ends.header) {
		construct = "the switch at "
	}
	return "must leave " + construct + g.Marked(g.headerOf(s.ends)) + " through its merge " + guarded
}

// legend returns notes that say what the numbers in a guard's step stand for.
func (g *guardBuilder) legend(s *synthetic, edges []*exit) func() timeline.Notes {
	used := []int{g.numbers[s.guarded]}
	for _, e := range edges {
		used = append(used, g.numbers[e.dest])
	}
	slices.Sort(used)
	used = slices.Compact(used)
	names := make([]string, len(used))
	for i, n := range used {
		names[i] = g.Name(g.entryOf[g.dests[n]])
	}
	title := g.selector.Name
	return func() timeline.Notes {
		notes := timeline.Notes{Title: title}
		for i, n := range used {
			text := fmt.Sprintf("%d: go to %s", n, names[i])
			notes.Table = append(notes.Table, timeline.Note{Text: text, Key: n + 1, Marked: i == 0})
		}
		return notes
	}
}
