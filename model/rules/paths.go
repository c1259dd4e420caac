package rules

import (
	"iter"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// searchLimit bounds every search that serves only one problem's message.
const searchLimit = 64

// dominators yields b and then its dominators, nearest first. It ends before stop, or after searchLimit blocks.
func dominators(dom *flow.DomTree, b, stop ir.BlockID) iter.Seq[ir.BlockID] {
	return func(yield func(ir.BlockID) bool) {
		for range searchLimit {
			if b == stop || b == ir.NoBlock || !yield(b) {
				return
			}
			b = dom.Idom(b)
		}
	}
}

// A pathFinder shows why one block does not dominate another, in logarithmic
// time: it crosses whole dominator chains without listing them.
type pathFinder struct {
	g    *flow.Graph
	dom  *flow.DomTree
	jump []ir.BlockID // by block: a dominator, spaced as in Myers's random-access stack (1983)
}

// A path leads round a block.
type path struct {
	blocks []ir.BlockID // NoBlock stands for a stretch that is left out
	edges  []Edge       // those that join the paths through the block come first
}

// around returns the last part of a path from the entry to target that does
// not pass avoid. Both are reachable, and avoid does not dominate target. The
// path has no edges if target dominates avoid.
func (pf *pathFinder) around(avoid, target ir.BlockID) path {
	way := path{blocks: []ir.BlockID{target}}
	for at := target; !pf.dom.Dominates(at, avoid); {
		if len(way.edges) == longestList {
			way.blocks = append(way.blocks, ir.NoBlock)
			break
		}
		top := pf.highestNonDominator(at, avoid)
		if top != at {
			if !slices.Equal(pf.g.Preds(at), []ir.BlockID{top}) {
				way.blocks = append(way.blocks, ir.NoBlock)
			}
			way.blocks = append(way.blocks, top)
		}
		from, joins := pf.entrance(top, avoid)
		way.edges = append(way.edges, Edge{from, top})
		if joins {
			slices.Reverse(way.edges)
		}
		way.blocks = append(way.blocks, from)
		at = from
	}
	slices.Reverse(way.blocks)
	return way
}

// entrance returns the earliest predecessor of b that can be reached without
// passing avoid, and whether another cannot.
func (pf *pathFinder) entrance(b, avoid ir.BlockID) (from ir.BlockID, joins bool) {
	from = ir.NoBlock
	for i, p := range pf.g.Preds(b) {
		switch {
		case i >= searchLimit && from != ir.NoBlock:
			return from, joins
		case pf.dom.Dominates(avoid, p):
			joins = true
		case pf.g.Reachable(p) && !pf.dom.Dominates(b, p) && (from == ir.NoBlock || pf.g.Index(p) < pf.g.Index(from)):
			from = p
		}
	}
	return from, joins
}

// highestNonDominator returns the highest dominator of b that does not dominate other.
func (pf *pathFinder) highestNonDominator(b, other ir.BlockID) ir.BlockID {
	for !pf.dom.Dominates(pf.dom.Idom(b), other) {
		if pf.jump == nil {
			pf.link()
		}
		if far := pf.jump[b]; pf.dom.Dominates(far, other) {
			b = pf.dom.Idom(b)
		} else {
			b = far
		}
	}
	return b
}

func (pf *pathFinder) link() {
	pf.jump = make([]ir.BlockID, pf.g.Len())
	depth := make([]int32, pf.g.Len())
	for _, b := range pf.dom.Preorder {
		up := pf.dom.Idom(b)
		if up == ir.NoBlock {
			pf.jump[b] = b
			continue
		}
		depth[b], pf.jump[b] = depth[up]+1, up
		if far := pf.jump[up]; depth[up]-depth[far] == depth[far]-depth[pf.jump[far]] {
			pf.jump[b] = pf.jump[far]
		}
	}
}

func (c *checker) pathText(way path) string {
	words := make([]string, len(way.blocks))
	for i, b := range way.blocks {
		words[i] = "…"
		if b != ir.NoBlock {
			words[i] = c.name(b)
		}
	}
	return strings.Join(words, " → ")
}

// blamePath makes the first edge of a path guilty, and the others suspects.
func (c *checker) blamePath(p *finding, way path) {
	for i, e := range way.edges {
		switch {
		case !c.branches(e):
			p.suspectHeaders(e.From)
		case i == 0:
			p.on(e.From, e.To).Edges = []Edge{e}
		default:
			p.suspectEdge(e.From, e.To)
		}
	}
}

// branches reports whether a structured edge is a branch too.
func (c *checker) branches(e Edge) bool {
	succs, preds := c.x.Graph().Succs(e.From), c.x.Graph().Preds(e.To)
	if len(succs) < len(preds) {
		return slices.Contains(succs, e.To)
	}
	return slices.Contains(preds, e.From)
}
