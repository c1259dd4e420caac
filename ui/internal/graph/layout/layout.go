// Package layout places the boxes and wires of a directed graph on a grid of
// cells. It takes its order from the graph and never minimises crossings, so a
// small edit makes a small change. The cost is O((nodes + edges) log nodes).
//
//	  ┌──────────┐     Nodes are ranked by longest path, then placed down a tree
//	╭►│          │     against a skyline. All long edges to one node share a lane,
//	│ └─┬──────┬─┘     and all upward edges to it share a gutter on its left.
//	│   ▼      │       Between two ranks, the edges to one node form a net, which
//	│ ┌──────┐ │       has one horizontal. Nets never share a column there, so
//	│ └─┬────┘ │       where wires meet without one of them ending, they cross.
//	╰───╯      ▼
//	┌────────────┐
//
// It is a layered layout in three phases, each of which only adds to the last:
//
//  1. rank.go gives each node a layer, so that every edge goes down except those
//     that close a cycle. It also builds the tree, much like the dominator tree.
//  2. place.go gives out columns, in the tree's preorder. The skyline holds the
//     first free column of each rank and only moves right, so nothing overlaps
//     and nothing that is placed has to move again.
//  3. route.go gives out rows, from the top. Between two ranks it is a channel
//     router: each net takes the first track that is free along its width.
package layout

import (
	"image"
	"sort"
)

// A Graph is what is laid out. Node 0 is the entry.
type Graph struct {
	Nodes []image.Point // the least size of each box, with its border
	Edges []Edge        // by source, then as ordered there; no two are parallel

	// A barrier is a virtual node that lies no higher than what has an arc to
	// it. Barriers are numbered on from the nodes. An arc that contradicts the
	// edges is ignored.
	Barriers int
	Arcs     []Arc

	Stretch int // the width to which a box may grow to keep a wire straight

	// DropLanes starts the lane of a box that has no children straight under it,
	// and so pushes aside what is placed later. Otherwise lanes go round.
	DropLanes bool
}

// An Edge is a wire from the bottom of one box to another box.
type Edge struct {
	From, To int
	Label    int // cells to keep for its text, at least 1
	Weight   int // the heaviest edge on a shared wire leads it
}

// An Arc asks that a node or barrier be placed under another.
type Arc struct{ Above, Below int }

// A Grid is a finished layout.
type Grid struct {
	Size  image.Point
	Boxes []image.Rectangle // by node
	Exits []Exit            // by edge
	Wires []Wire
	Order []int // the nodes, each arm whole and before what follows it

	edges []Edge
	nodes []node
	ranks [][]int // each from left to right
	tops  []int   // the first row of each rank
}

// An Exit is where an edge leaves the bottom border of its source.
type Exit struct {
	X     int
	Side  Side
	track int // the row of its first horizontal
}

// Side says where the label of an edge has room.
type Side uint8

// The sides.
const (
	Rightward Side = iota // in the border, starting at the exit
	Leftward              // in the border, ending at the exit
	AtArrow               // right of the arrow, since the exit is shared
)

// A Wire is a horizontal or vertical run of cells, both ends included.
type Wire struct {
	From, To image.Point
	Edge     int  // the edge that leads it
	Shared   bool // other edges use it too
	Arrow    bool // To is an arrowhead
}

// A node is what the phases find out about one box.
type node struct {
	rank         int
	lane, gutter int         // columns, or none
	arrow        image.Point // above the box
	track        int         // the row of the horizontal that leads to arrow
	straight     bool        // each wire from above has its own arrow, in that row
}

const none = -1

// Arrange lays g out. It accepts any graph.
func Arrange(g *Graph) *Grid {
	n := len(g.Nodes)
	grid := &Grid{
		Boxes: make([]image.Rectangle, n), Exits: make([]Exit, len(g.Edges)),
		edges: g.Edges, nodes: make([]node, n),
	}
	outs := group(n, len(g.Edges), func(e int) int { return g.Edges[e].From })
	ranks, parents := rank(g, outs)
	for v := range n {
		grid.nodes[v] = node{rank: ranks[v], lane: none, gutter: none}
	}
	place(g, grid, outs, parents)
	route(grid, outs)
	return grid
}

// WireLength returns the cells that all wires take, which measures how tangled they are.
func (g *Grid) WireLength() (length int) {
	for _, w := range g.Wires {
		size := image.Rectangle{w.From, w.To}.Canon().Size()
		length += size.X + size.Y
	}
	return length
}

// Beside returns the node that is some places to the right of v in its rank.
func (g *Grid) Beside(v, places int) (int, bool) {
	row := g.ranks[g.nodes[v].rank]
	i := places + sort.Search(len(row), func(i int) bool { return g.Boxes[row[i]].Min.X >= g.Boxes[v].Min.X })
	if i < 0 || i >= len(row) {
		return 0, false
	}
	return row[i], true
}

// Within returns the nodes whose boxes overlap r.
func (g *Grid) Within(r image.Rectangle) []int {
	var found []int
	for k := max(sort.SearchInts(g.tops, r.Min.Y+1)-1, 0); k < len(g.tops) && g.tops[k] < r.Max.Y; k++ {
		row := g.ranks[k]
		i := sort.Search(len(row), func(i int) bool { return g.Boxes[row[i]].Max.X > r.Min.X })
		for ; i < len(row) && g.Boxes[row[i]].Min.X < r.Max.X; i++ {
			if g.Boxes[row[i]].Overlaps(r) {
				found = append(found, row[i])
			}
		}
	}
	return found
}

// Route returns the corners of edge e, from its exit to its arrowhead.
func (g *Grid) Route(e int) []image.Point {
	to := g.edges[e].To
	exit, target := g.Exits[e], g.nodes[to]
	points := []image.Point{g.exit(e), {exit.X, exit.track}}
	switch span := g.span(e); {
	case span <= 0:
		sideEntry := g.sideEntry(to)
		return append(points, image.Pt(target.gutter, exit.track), image.Pt(target.gutter, sideEntry.Y), sideEntry)
	case span == 1 && target.straight:
		return points
	case span > 1:
		points = append(points, image.Pt(target.lane, exit.track), image.Pt(target.lane, target.track))
	}
	return append(points, image.Pt(target.arrow.X, target.track), target.arrow)
}

// exit returns the cell of the border by which edge e leaves.
func (g *Grid) exit(e int) image.Point {
	return image.Pt(g.Exits[e].X, g.Boxes[g.edges[e].From].Max.Y-1)
}

// span returns how many ranks edge e descends. Without descent it takes a gutter.
func (g *Grid) span(e int) int {
	return g.nodes[g.edges[e].To].rank - g.nodes[g.edges[e].From].rank
}

// sideEntry returns the arrowhead by which a gutter enters the side of v.
func (g *Grid) sideEntry(v int) image.Point {
	box := g.Boxes[v]
	return box.Min.Add(image.Pt(-1, min(max(box.Dy()-2, 0), 1)))
}

// lists holds a list of items for each key, in a single array.
type lists struct{ start, items []int }

func (l lists) of(key int) []int { return l.items[l.start[key]:l.start[key+1]] }

// group lists the items from 0 to n under their keys, in order.
func group(keys, n int, key func(item int) int) lists {
	l := lists{make([]int, keys+2), make([]int, n)}
	for item := range n {
		l.start[key(item)+2]++
	}
	for k := 2; k < len(l.start); k++ {
		l.start[k] += l.start[k-1]
	}
	for item := range n {
		next := &l.start[key(item)+1]
		l.items[*next] = item
		*next++
	}
	return l
}
