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

// suspects returns as many cuts as a function of this size can afford to try,
// those that most findings point at first.
func (c *checker) suspects() []cut {
	votes := map[cut]int{}
	var all []cut
	vote := func(s cut, weight int) {
		if votes[s] == 0 {
			all = append(all, s)
		}
		votes[s] += weight
	}
	var lacking []ir.BlockID
	for _, p := range c.found {
		if p.Rule == branchNeedsMerge || p.Rule == switchNeedsMerge || p.Rule == backEdgeToLoop {
			lacking = append(lacking, p.key.at)
		}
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
	slices.SortFunc(lacking, c.byPlace)

	afford := min(max(100_000/len(c.x.Graph().Blocks), 12), 64)
	var cuts []cut
	for _, s := range few(all, afford) {
		if s.To == ir.NoBlock {
			cuts = append(cuts, c.declarationCuts(s.From, lacking)...)
		} else {
			cuts = append(cuts, s)
		}
	}
	return few(cuts, afford)
}

func (c *checker) byPlace(a, b ir.BlockID) int { return cmp.Compare(c.place[a], c.place[b]) }

// declarationCuts returns the cuts for each declaration of h: moving it to the
// last block before its merge that lacks one, and dropping it.
func (c *checker) declarationCuts(h ir.BlockID, lacking []ir.BlockID) (cuts []cut) {
	for _, decl := range c.f.Block(h).Merges() {
		at, _ := slices.BinarySearchFunc(lacking, decl.Targets[0], c.byPlace)
		if at > 0 && lacking[at-1] != h {
			cuts = append(cuts, cut{Edge{h, ir.NoBlock}, decl, lacking[at-1]})
		}
		cuts = append(cuts, cut{Edge{h, ir.NoBlock}, decl, ir.NoBlock})
	}
	return cuts
}
