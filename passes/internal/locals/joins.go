package locals

import (
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/defuse"
)

// A Join is a block where a path through a store meets one that may miss it.
type Join struct {
	Block ir.BlockID
	Store ir.InstrID

	From  ir.BlockID // whose frontier holds it: the block of the store, or a join of the round before
	Round int        // from 1
}

// A Joiner finds iterated dominance frontiers, as in Cytron et al. (1991).
type Joiner struct {
	e         *defuse.Editor
	frontiers [][]ir.BlockID
	queued    []int // by block: the last question that took its frontier
	found     []int // and the last that found it
	asked     int
}

// NewJoiner returns a Joiner for a function whose edges e has not changed.
func NewJoiner(e *defuse.Editor) *Joiner {
	g := e.Input.Graph()
	return &Joiner{e: e, queued: make([]int, g.Len()), found: make([]int, g.Len())}
}

// Frontier returns the dominance frontier of a block, once Joins has been called.
func (j *Joiner) Frontier(b ir.BlockID) []ir.BlockID { return j.frontiers[b] }

// Joins returns the joins of some stores, each block once. A block that does
// not matter is left out, and so is what could only be found by way of it.
func (j *Joiner) Joins(stores []ir.InstrID, matters func(ir.BlockID) bool) (joins []Join) {
	if j.frontiers == nil {
		j.frontiers = flow.Frontiers(j.e.Input.Graph(), j.e.Input.Dom())
	}
	j.asked++
	var work []Join
	queue := func(at Join) {
		if j.queued[at.Block] != j.asked {
			j.queued[at.Block] = j.asked
			work = append(work, at)
		}
	}
	for _, id := range stores {
		queue(Join{Block: j.e.Home(id), Store: id})
	}
	for ; len(work) > 0; work = work[1:] {
		for _, b := range j.frontiers[work[0].Block] {
			if j.found[b] != j.asked && matters(b) {
				j.found[b] = j.asked
				join := Join{Block: b, Store: work[0].Store, From: work[0].Block, Round: work[0].Round + 1}
				joins = append(joins, join)
				queue(join)
			}
		}
	}
	return joins
}
