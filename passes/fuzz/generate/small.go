package generate

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// The most blocks of a small graph. There are far fewer structured graphs than others.
const (
	smallBlocks           = 4
	smallStructuredBlocks = 5
)

// A smallGraph is one of those that come before the seeded ones.
type smallGraph struct {
	blocks int
	build  func(*builder)
}

// smallGraphs lists the graphs of some shapes by their size.
func smallGraphs(shapes []Shape, most int) (small []smallGraph) {
	if slices.Contains(shapes, Structured) {
		for n := 1; n <= min(most, smallStructuredBlocks); n++ {
			small = append(small, nestings(n)...)
		}
	}
	for n := 1; n <= min(most, smallBlocks); n++ {
		for _, g := range allGraphs(n) {
			if slices.Contains(shapes, g.shape()) {
				small = append(small, smallGraph{n, func(b *builder) { b.fromGraph(g) }})
			}
		}
	}
	slices.SortStableFunc(small, func(x, y smallGraph) int { return cmp.Compare(x.blocks, y.blocks) })
	return small
}

// enumerate calls try once for each sequence of answers that a chooser could
// give it, by counting them up like an odometer. It also passes the answers so far.
func enumerate(try func(choose chooser, answers *[]int)) {
	var answers, limits []int
	for {
		asked := 0
		try(func(n int) int {
			if asked == len(answers) {
				answers, limits = append(answers, 0), append(limits, n)
			}
			asked++
			return answers[asked-1]
		}, &answers)
		last := len(answers) - 1
		for last >= 0 && answers[last] == limits[last]-1 {
			last--
		}
		if last < 0 {
			return
		}
		answers, limits = answers[:last+1], limits[:last+1]
		answers[last]++
	}
}

// nestings lists the structured functions of n blocks.
func nestings(n int) (small []smallGraph) {
	seen := map[string]bool{}
	rng := rand.New(rand.NewPCG(0, 0))
	enumerate(func(choose chooser, answers *[]int) {
		b := newBuilder(new(program), rng)
		b.structured(choose, n)
		outline := b.outline()
		if seen[outline] {
			return
		}
		seen[outline] = true
		script := slices.Clone(*answers)
		small = append(small, smallGraph{n, func(b *builder) { b.structured(replay(script), n) }})
	})
	return small
}

func replay(answers []int) chooser {
	return func(int) int {
		answer := answers[0]
		answers = answers[1:]
		return answer
	}
}

// outline spells a function's graph, whichever way round its branches are.
func (f *function) outline() string {
	var text strings.Builder
	for _, b := range f.blocks {
		var succs []int
		for _, s := range b.succs {
			succs = append(succs, s.index)
		}
		slices.Sort(succs)
		fmt.Fprint(&text, succs, len(b.cases))
	}
	return text.String()
}

// allGraphs lists the graphs of n blocks that jump, branch or return, in which
// every block lies on a path from the entry to a return. Blocks are numbered as a
// breadth-first search meets them, so that few graphs come twice.
func allGraphs(n int) (graphs []graph) {
	enumerate(func(choose chooser, _ *[]int) {
		var g graph
		for met := 1; len(g) < met; {
			var succs []int
			for range choose(3) {
				to := 1 + choose(met)
				if to == n || len(succs) > 0 && to <= succs[0] {
					return
				}
				met = max(met, to+1)
				succs = append(succs, to)
			}
			g = append(g, succs)
		}
		if len(g) == n && g.ranks() != nil {
			graphs = append(graphs, g)
		}
	})
	return graphs
}
