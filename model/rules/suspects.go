package rules

import (
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// suspectHeaders makes suspects of the merge declarations of some headers.
func (p *finding) suspectHeaders(headers ...ir.BlockID) *finding {
	for _, h := range headers {
		p.suspectEdge(h, ir.NoBlock)
	}
	return p
}

// suspectEdge makes a suspect of a branch.
func (p *finding) suspectEdge(from, to ir.BlockID) {
	p.suspects = append(p.suspects, repair{Edge: Edge{from, to}, dest: ir.NoBlock})
}

// suspectExits makes suspects of the first few branches out of b. They may have
// been meant for dest, which may be NoBlock.
func (c *checker) suspectExits(p *finding, b, dest ir.BlockID) {
	for _, to := range firstN(c.x.Graph().Succs(b), longestList) {
		p.suspects = append(p.suspects, repair{Edge: Edge{b, to}, dest: dest})
	}
}

// suspectEntries makes suspects of the first few structured edges into b.
func (c *checker) suspectEntries(p *finding, b ir.BlockID) {
	for _, from := range firstN(c.x.Graph().Preds(b), 2*longestList) {
		p.suspectEdge(from, b)
	}
	for _, h := range []ir.BlockID{c.mergeOf[b], c.continueOf[b]} {
		if h != ir.NoBlock {
			p.suspectHeaders(h)
		}
	}
}

func firstN[T any](list []T, n int) []T { return list[:min(n, len(list))] }

// trialBudget returns how many trials a function of this size may have.
func (bl *blamer) trialBudget() int { return min(max(100_000/len(bl.x.Graph().Blocks), 12), 64) }

// suspects returns the repairs that are worth a trial, the most promising first.
func (bl *blamer) suspects() []repair {
	ranked := firstN(bl.rankSuspects(), bl.trialBudget())
	repairs := bl.orphanRepairs(ranked)
	if len(bl.open) == 1 {
		return repairs
	}
	for _, s := range ranked {
		if s.To == ir.NoBlock {
			repairs = append(repairs, bl.moveOrDrop(s.From)...)
		} else {
			repairs = append(repairs, s)
		}
	}
	return firstN(repairs, bl.trialBudget())
}

// rankSuspects returns the suspects, those that most findings point at first.
func (bl *blamer) rankSuspects() []repair {
	votes := map[repair]int{}
	var all []repair
	vote := func(s repair, weight int) {
		if votes[s] == 0 {
			all = append(all, s)
		}
		votes[s] += weight
	}
	for _, p := range bl.open {
		for _, e := range firstN(p.Edges, longestList) {
			vote(repair{Edge: e, dest: ir.NoBlock}, 2)
			bl.suspectEntries(p, e.To)
		}
		for _, s := range p.suspects {
			if s.dest != ir.NoBlock {
				vote(s, len(bl.open)) // a whole repair is rarely on offer, and mostly right
			} else {
				vote(s, 1)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b repair) int { return cmp.Compare(votes[b], votes[a]) })
	return all
}
