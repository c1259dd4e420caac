package layout

import (
	"cmp"
	"image"
	"math"
	"slices"
)

const (
	inset    = 2 // from the side of a box to its outermost exit or entry
	labelGap = 2 // between the labels of two exits
	leastBox = 2*inset + 2
	leastFan = 3 // this many targets that nothing else enters share one exit
	tallArm  = 3 // an arm this many ranks taller than its siblings goes first
)

// A placer gives columns to boxes, lanes, gutters and exits. Each rank fills
// from left to right, so a box hands out its exits from left to right too,
// each as its target is placed, and their wires do not cross.
type placer struct {
	*Grid
	outs, ins lists
	borders   []border
	sky       skyline // the first free column of each rank
	leaves    []int   // by rank: the boxes still to come that have no children
	stretch   int
}

// A border is the bottom of a box, while its exits are being placed.
type border struct {
	placed   bool
	next     int // the first free column
	reserved int // columns that the exits still to come need
	exits    int
	fanExit  int // the column of the shared exit, or 0
}

func place(g *Graph, grid *Grid, outs lists, parents []int) {
	n := len(g.Nodes)
	p := placer{
		Grid: grid, outs: outs, ins: group(n, len(g.Edges), func(e int) int { return g.Edges[e].To }),
		borders: make([]border, n), stretch: g.Stretch,
	}
	height := 0
	for v, size := range g.Nodes {
		p.Boxes[v].Max = image.Pt(max(size.X, leastBox), size.Y)
		height = max(height, p.nodes[v].rank+1)
	}
	for v := range n {
		p.measure(v)
	}
	p.sky = newSkyline(height)
	p.ranks = make([][]int, height)
	children, bottoms := p.arms(parents, height)
	p.leaves = make([]int, height)
	for v, nd := range p.nodes {
		if bottoms[v] == nd.rank {
			p.leaves[nd.rank]++
		}
	}
	starts := make([]int, n+1)
	for work := []int{n}; len(work) > 0; {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if v < n {
			p.Order = append(p.Order, v)
			starts[v] = p.put(v, starts[parents[v]], bottoms[v])
			if g.DropLanes && len(children.of(v)) == 0 {
				p.dropLanes(v)
			}
		}
		for _, child := range slices.Backward(children.of(v)) {
			work = append(work, child)
		}
	}
}

// measure makes room for the labels of the edges from v.
func (p *placer) measure(v int) {
	private := func(e int) bool { return p.span(e) == 1 && len(p.ins.of(p.edges[e].To)) == 1 }
	fan := 0
	for _, e := range p.outs.of(v) {
		if private(e) {
			fan++
		}
	}
	b := &p.borders[v]
	if fan >= leastFan {
		b.reserved, b.exits = 1+labelGap, 1
	}
	for _, e := range p.outs.of(v) {
		if edge := p.edges[e]; fan >= leastFan && private(e) {
			p.Exits[e].Side = AtArrow
			p.Boxes[edge.To].Max.X = max(p.Boxes[edge.To].Max.X, edge.Label+inset+3)
		} else {
			b.reserved, b.exits = b.reserved+edge.Label+labelGap, b.exits+1
		}
	}
	p.Boxes[v].Max.X = max(p.Boxes[v].Max.X, b.reserved-labelGap+2*inset)
}

// arms returns the children of each node in the order of their placement, and
// the lowest rank of each subtree.
func (p *placer) arms(parents []int, height int) (children lists, bottoms []int) {
	n := len(parents)
	bottoms = make([]int, n+1)
	for _, v := range slices.Backward(group(height, n, func(v int) int { return p.nodes[v].rank }).items) {
		bottoms[v] = max(bottoms[v], p.nodes[v].rank)
		bottoms[parents[v]] = max(bottoms[parents[v]], bottoms[v])
	}
	firstEdge := func(v int) int {
		if ins := p.ins.of(v); len(ins) > 0 {
			return ins[0]
		}
		return len(p.edges)
	}
	children = group(n+1, n, func(v int) int { return parents[v] })
	for v := range n + 1 {
		arms := children.of(v)
		slices.SortFunc(arms, func(a, b int) int {
			return cmp.Or(p.nodes[a].rank-p.nodes[b].rank, firstEdge(a)-firstEdge(b), a-b)
		})
		p.tallestFirst(arms, bottoms)
	}
	return children, bottoms
}

// tallestFirst keeps a run of early returns from making a staircase.
func (p *placer) tallestFirst(arms, bottoms []int) {
	tallest, others := 0, 0
	for i := 1; i < len(arms) && p.nodes[arms[i]].rank == p.nodes[arms[0]].rank; i++ {
		others = max(others, min(bottoms[arms[i]], bottoms[arms[tallest]]))
		if bottoms[arms[i]] > bottoms[arms[tallest]] {
			tallest = i
		}
	}
	if tallest == 0 {
		return
	}
	returns := others == p.nodes[arms[0]].rank && len(p.outs.of(arms[0])) == 0
	if returns || bottoms[arms[tallest]] >= others+tallArm {
		first := arms[tallest]
		copy(arms[1:], arms[:tallest])
		arms[0] = first
	}
}

// put places v with its lane and gutter, no further left than start and clear
// of everything down to the rank bottom. It returns where it started.
func (p *placer) put(v, start, bottom int) int {
	nd, ins := &p.nodes[v], p.ins.of(v)
	highest := none
	latch := none
	direct := 0
	for _, e := range ins {
		switch span := p.span(e); {
		case span <= 0:
			latch = max(latch, nd.rank-span)
		case span == 1:
			direct++
		case highest == none || span > p.span(highest):
			highest = e
		}
	}
	if highest != none && nd.lane == none {
		p.putLane(highest)
	}
	start = max(start, p.sky.highest(nd.rank, max(bottom, latch)))
	x := start
	if latch != none {
		nd.gutter, x = start, start+2
		p.sky.raise(nd.rank, latch, x)
	}
	box := &p.Boxes[v]
	*box = box.Add(image.Pt(x, 0))
	p.sky.raise(nd.rank, nd.rank, box.Max.X+1)
	p.ranks[nd.rank] = append(p.ranks[nd.rank], v)
	if bottom == nd.rank {
		p.leaves[nd.rank]--
	}
	p.connect(v, direct)
	p.straighten(v)
	return start
}

// straighten lets every wire from above drop straight into v, if v can be made
// to lie under them all.
func (p *placer) straighten(v int) {
	nd, box := &p.nodes[v], p.Boxes[v]
	lo, hi := math.MaxInt, 0
	for _, e := range p.ins.of(v) {
		x := nd.lane
		if p.span(e) == 1 {
			x = p.Exits[e].X
		}
		if p.Exits[e].Side == AtArrow {
			return
		} else if p.span(e) > 0 {
			lo = min(lo, x)
			hi = max(hi, x)
		}
	}
	grow := hi + inset + 1 - box.Max.X
	nd.straight = lo > box.Min.X && (grow <= 0 || p.widen(v, grow))
}

// putLane reserves the lane that starts with edge e: straight under its exit
// if that can be, or else beside its source.
func (p *placer) putLane(e int) {
	from, target := p.edges[e].From, &p.nodes[p.edges[e].To]
	top, bottom := p.nodes[from].rank+1, target.rank-1
	free := p.sky.highest(top, bottom)
	if p.borders[from].placed {
		p.putExit(e, free, math.MaxInt, true)
	}
	target.lane = p.Exits[e].X
	if !p.borders[from].placed || target.lane < free {
		top--
		target.lane = p.sky.highest(top, bottom)
	}
	p.sky.raise(top, bottom, target.lane+2)
}

// dropLanes reserves the lanes that start at v, for targets that are yet to be placed.
func (p *placer) dropLanes(v int) {
	for _, e := range p.outs.of(v) {
		to := p.edges[e].To
		isLonger := func(other int) bool { return p.span(other) > p.span(e) }
		isFirst := !p.borders[to].placed && p.nodes[to].lane == none
		if p.span(e) > 1 && isFirst && !slices.ContainsFunc(p.ins.of(to), isLonger) {
			p.putLane(e)
		}
	}
}

// connect places the exits of the edges between v and the boxes before it.
func (p *placer) connect(v, direct int) {
	box := p.Boxes[v]
	p.borders[v].placed, p.borders[v].next = true, box.Min.X+inset
	for _, e := range p.outs.of(v) {
		if p.borders[p.edges[e].To].placed {
			p.putExit(e, 0, math.MaxInt, false)
		}
	}
	for _, e := range p.ins.of(v) {
		switch {
		case !p.borders[p.edges[e].From].placed || p.Exits[e].X != 0:
		case p.span(e) == 1:
			p.putExit(e, box.Min.X+inset, box.Max.X-1-inset, direct == 1)
		default:
			p.putExit(e, 0, math.MaxInt, false)
		}
	}
}

// putExit gives e the next exit of its source, between two columns if it can.
// The last of several exits keeps to the right.
func (p *placer) putExit(e, lo, hi int, mayStretch bool) {
	from := p.edges[e].From
	exit := &p.Exits[e]
	label := p.edges[e].Label
	b, box := &p.borders[from], &p.Boxes[from]
	if exit.Side == AtArrow {
		exit.X, label = b.fanExit, 1
		if exit.X != 0 {
			return
		}
	} else if b.exits > 1 && b.reserved == label+labelGap {
		exit.Side = Leftward
	}
	first, last := b.next, box.Max.X-inset-b.reserved+labelGap
	if exit.Side == Leftward {
		first, last = first+label-1, last+label-1
	}
	// Growing would push a leaf aside, and the box above would grow to reach that.
	mayStretch = mayStretch && p.leaves[p.nodes[from].rank] == 0
	if grow := lo - last; grow > 0 && mayStretch && p.widen(from, grow) {
		last = lo
	}
	exit.X = min(max(first, lo), last)
	switch exit.Side {
	case Leftward:
		exit.X = last
		if first <= hi {
			exit.X = min(last, hi)
		}
	case AtArrow:
		b.fanExit = exit.X
	}
	b.next, b.reserved = exit.X+label+labelGap, b.reserved-label-labelGap
}

// widen grows v to the right, if nothing stands there and it stays in bounds.
func (p *placer) widen(v, grow int) bool {
	box, rank := &p.Boxes[v], p.nodes[v].rank
	if box.Dx()+grow > p.stretch || p.sky.highest(rank, rank) > box.Max.X+1 {
		return false
	}
	box.Max.X += grow
	p.sky.raise(rank, rank, box.Max.X+1)
	return true
}
