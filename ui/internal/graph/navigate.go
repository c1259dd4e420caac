package graph

import (
	"image"

	"github.com/cfgstep/cfgstep/model/ir"
)

// At returns the block whose box covers a cell, or NoBlock. For a fold that is
// its head. Here and below, a stub is never an answer.
func (l *Layout) At(p image.Point) ir.BlockID { return l.Nearest(p, run(p, p)) }

// Nearest returns the block closest to p among those whose boxes reach into
// an area, or NoBlock.
func (l *Layout) Nearest(p image.Point, area image.Rectangle) ir.BlockID {
	return l.closest(l.grid.Within(area), func(r image.Rectangle) int {
		return 3*gap(p.Y, r.Min.Y, r.Max.Y) + gap(p.X, r.Min.X, r.Max.X)
	})
}

// Beside returns the block that is some boxes to the right of b in its rank,
// to the left if places is negative, or NoBlock.
func (l *Layout) Beside(b ir.BlockID, places int) ir.BlockID {
	if n := l.node(b); n != noNode {
		if other, ok := l.grid.Beside(n, places); ok && !l.Boxes[other].Stub {
			return l.Boxes[other].Block
		}
	}
	return ir.NoBlock
}

// Along returns the block that one move down from b leads to, or up if dir is
// -1: preferred if an edge leads there, or else the closest that one leads to,
// or else the closest of all. At the end of the picture it returns NoBlock.
func (l *Layout) Along(b ir.BlockID, dir int, preferred ir.BlockID) ir.BlockID {
	n := l.node(b)
	if n == noNode {
		return ir.NoBlock
	}
	here := l.grid.Boxes[n]
	ahead := func(other int) bool { return (l.grid.Boxes[other].Min.Y-here.Min.Y)*dir > 0 }
	var candidates []int
	for _, e := range l.Edges {
		if dir < 0 {
			e.From, e.To = e.To, e.From
		}
		if e.From == n && ahead(e.To) && !l.Boxes[e.To].Stub {
			candidates = append(candidates, e.To)
			if e.To == l.node(preferred) {
				return l.Boxes[e.To].Block
			}
		}
	}
	if candidates == nil {
		for other := range l.Boxes {
			if ahead(other) {
				candidates = append(candidates, other)
			}
		}
	}
	return l.closest(candidates, func(r image.Rectangle) int {
		return (r.Min.Y-here.Min.Y)*dir*l.Size().X + gap(here.Min.X, r.Min.X, r.Max.X)
	})
}

func (l *Layout) closest(nodes []int, distance func(image.Rectangle) int) ir.BlockID {
	best, least := ir.NoBlock, 0
	for _, n := range nodes {
		if d := distance(l.grid.Boxes[n]); !l.Boxes[n].Stub && (best == ir.NoBlock || d < least) {
			best, least = l.Boxes[n].Block, d
		}
	}
	return best
}

// gap returns how far x lies outside the cells from lo up to hi.
func gap(x, lo, hi int) int { return max(lo-x, x-hi+1, 0) }
