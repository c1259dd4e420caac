package rules

import (
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// doubt makes suspects of the merge declarations of some headers.
func (p *finding) doubt(headers ...ir.BlockID) *finding {
	for _, h := range headers {
		p.doubtEdge(h, ir.NoBlock)
	}
	return p
}

// doubtEdge makes a suspect of a branch.
func (p *finding) doubtEdge(from, to ir.BlockID) {
	p.suspects = append(p.suspects, cut{Edge: Edge{from, to}, home: ir.NoBlock})
}

// doubtExits makes suspects of the first few branches out of b. They may have
// been meant for home, which may be NoBlock.
func (c *checker) doubtExits(p *finding, b, home ir.BlockID) {
	for _, to := range few(c.x.Graph().Succs(b), longestList) {
		p.suspects = append(p.suspects, cut{Edge: Edge{b, to}, home: home})
	}
}

// doubtEntries makes suspects of the first few structured edges into b.
func (c *checker) doubtEntries(p *finding, b ir.BlockID) {
	for _, from := range few(c.x.Graph().Preds(b), 2*longestList) {
		p.doubtEdge(from, b)
	}
	for _, h := range []ir.BlockID{c.mergeOf[b], c.continueOf[b]} {
		if h != ir.NoBlock {
			p.doubt(h)
		}
	}
}

func few[T any](list []T, n int) []T { return list[:min(n, len(list))] }

// afford returns how many trials a function of this size may have.
func (c *checker) afford() int { return min(max(100_000/len(c.x.Graph().Blocks), 12), 64) }

// suspects returns the cuts that are worth a trial, the most promising first.
func (c *checker) suspects() []cut {
	ranked := few(c.rankSuspects(), c.afford())
	cuts := c.adoptions(ranked)
	if len(c.found) == 1 {
		return cuts
	}
	for _, s := range ranked {
		if s.To == ir.NoBlock {
			cuts = append(cuts, c.declarationCuts(s.From)...)
		} else {
			cuts = append(cuts, s)
		}
	}
	return few(cuts, c.afford())
}

// rankSuspects returns the suspects, those that most findings point at first.
func (c *checker) rankSuspects() []cut {
	votes := map[cut]int{}
	var all []cut
	vote := func(s cut, weight int) {
		if votes[s] == 0 {
			all = append(all, s)
		}
		votes[s] += weight
	}
	for _, p := range c.found {
		for _, e := range few(p.Edges, longestList) {
			vote(cut{Edge: e, home: ir.NoBlock}, 2)
			c.doubtEntries(p, e.To)
		}
		for _, s := range p.suspects {
			if s.home != ir.NoBlock {
				vote(s, len(c.found)) // a whole repair is rarely on offer, and mostly right
			} else {
				vote(s, 1)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b cut) int { return cmp.Compare(votes[b], votes[a]) })
	return all
}
