package triage

import (
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/equiv"
)

// coverage holds, by function and step, the edges that no run has taken.
type coverage map[string]map[int]gaps

type gaps struct {
	edges  int
	missed []MissedEdge
}

// add takes in one comparison's runs of a step.
func (c coverage) add(step int, functions []equiv.Coverage) {
	for _, fn := range functions {
		f, now := fn.Func, gaps{edges: fn.Edges}
		if c[f.Name] == nil {
			c[f.Name] = map[int]gaps{}
		}
		old, seen := c[f.Name][step]
		still := map[MissedEdge]bool{}
		for _, e := range old.missed {
			still[e] = true
		}
		for _, e := range fn.Missed {
			if missed := (MissedEdge{step, f.Name, f.Label(e[0]) + " → " + f.Label(e[1])}); !seen || still[missed] {
				now.missed = append(now.missed, missed)
			}
		}
		c[f.Name][step] = now
	}
}

// worst adds up the earliest version of each function in which most edges were missed.
func (c coverage) worst() (edges int, missed []MissedEdge) {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		versions := c[name]
		byMissed := func(a, b int) int { return len(versions[a].missed) - len(versions[b].missed) }
		step := slices.MaxFunc(slices.Sorted(maps.Keys(versions)), byMissed)
		edges += versions[step].edges
		missed = append(missed, versions[step].missed...)
	}
	return edges, missed
}
