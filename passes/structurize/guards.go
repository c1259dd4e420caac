package structurize

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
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
	var guards []*station
	edges, numbers := map[*station][]*exit{}, map[ir.BlockID]int{}
	for _, s := range slices.Backward(b.stations) {
		if s.kind == guard {
			guards, edges[s] = append(guards, s), firstGuarded(s)
			for _, e := range edges[s] {
				numbers[e.dest] = 0
			}
		}
	}
	if len(guards) == 0 {
		return nil
	}
	g := &guardBuilder{builder: b, numbers: numbers}
	g.dests = slices.SortedFunc(maps.Keys(numbers), func(x, y ir.BlockID) int { return b.nodes[x].place - b.nodes[y].place })
	b.Phase("leave SSA")
	for n, dest := range g.dests {
		numbers[dest] = n
		to := b.landing[dest]
		if err := b.DemotePhis(to, "Edges into "+b.Name(to)+" are about to be rerouted"); err != nil {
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
func firstGuarded(s *station) []*exit {
	var edges []*exit
	for work := slices.Clone(s.in); len(work) > 0; work = work[1:] {
		if e := work[0]; e.station == nil || e.station.kind == stub {
			edges = append(edges, e)
		} else if e.station.kind == forwarder {
			work = append(work, e.station.in...)
		}
	}
	return edges
}

func (g *guardBuilder) buildGuard(s *station, edges []*exit) {
	mine, onward := g.landing[s.mine], g.target(s.out)
	s.block = g.NewBefore(g.Stem(s.mine)+"_guard", mine)
	g.selector.Test(s.block, g.numbers[s.mine], mine, onward)
	if c := s.heads; c != nil && c.via != nil {
		g.declare(s.block, ir.SelectionMerge, c.via.block)
	} else if c != nil {
		g.declare(s.block, ir.SelectionMerge, g.landing[c.merge])
	}
	if s.ends != nil && s.ends.header != ir.NoBlock {
		g.setMerge(s.ends, s.block)
	}
	for _, e := range edges {
		g.selector.Send(source(e), g.landing[e.dest], g.numbers[e.dest], s.block)
	}
	g.Emit(timeline.Step{
		Reason: g.reason(s, edges, onward),
		Blocks: append(append([]ir.BlockID{s.block}, sources(edges)...), mine),
		Notes:  g.legend(s, edges),
	})
}

func (g *guardBuilder) reason(s *station, edges []*exit, onward ir.BlockID) string {
	mine, guard := g.Name(g.landing[s.mine]), g.Name(s.block)
	test := fmt.Sprintf("That goes to %s if %s is %d, and otherwise to %s.", mine, g.selector.Name, g.numbers[s.mine], g.Name(onward))
	passing := slices.IndexFunc(edges, func(e *exit) bool { return e.dest != s.mine })
	if passing < 0 {
		return fmt.Sprintf("Some paths that arrive in front of %s are bound for a later block, so they all pass the new block %s first. %s", mine, guard, test)
	}
	e := edges[passing]
	return fmt.Sprintf("%s jumps straight to %s, but %s. It now sets %s = %d and goes to the new block %s. %s",
		g.Name(source(e)), g.Name(g.landing[e.dest]), g.obstacle(s), g.selector.Name, g.numbers[e.dest], guard, test)
}

// obstacle says why no edge may jump over the block that s guards.
func (g *guardBuilder) obstacle(s *station) string {
	mine := g.Name(g.landing[s.mine])
	if s.ends == nil || s.ends.header == ir.NoBlock {
		return "must not skip " + mine + ", where other paths meet first"
	}
	construct := "the if at "
	if s.ends.kind == ir.LoopMerge {
		construct = "the loop at "
	} else if g.isSwitch(s.ends.header) {
		construct = "the switch at "
	}
	return "must leave " + construct + g.Name(g.headerOf(s.ends)) + " through its merge " + mine
}

// legend returns notes that say what the numbers in a guard's step stand for.
func (g *guardBuilder) legend(s *station, edges []*exit) func() timeline.Notes {
	used := []int{g.numbers[s.mine]}
	for _, e := range edges {
		used = append(used, g.numbers[e.dest])
	}
	slices.Sort(used)
	used = slices.Compact(used)
	names := make([]string, len(used))
	for i, n := range used {
		names[i] = g.Name(g.landing[g.dests[n]])
	}
	title := g.selector.Name
	return func() timeline.Notes {
		notes := timeline.Notes{Title: title}
		for i, n := range used {
			notes.Table = append(notes.Table, timeline.Note{Text: fmt.Sprintf("%d: go to %s", n, names[i]), Key: n + 1, Marked: i == 0})
		}
		return notes
	}
}
