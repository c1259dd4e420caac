package layout

import (
	"cmp"
	"image"
	"slices"
)

// A router gives rows to ranks and tracks, from the top down, and lays wires.
type router struct {
	*Grid
	outs    lists
	tracks  skyline // the first free row of each column
	takenAt []int   // by column: one more than the last rank with a wire coming down there
	trunks  []trunk // for each node, that of its lane and that of its gutter
	nets    []net   // under the current rank
}

// A trunk is the wiring that leads into one node, as far as it has been laid.
type trunk struct {
	bundle
	y   int // where its lane or gutter has got to; 0 before a lane starts
	net int // one more than its index in nets, or 0
}

// A bundle is the edges that share a wire.
type bundle struct{ lead, count int }

// A net is the wires between two ranks that meet on one horizontal.
type net struct {
	bundle
	kind   netKind
	to     int
	edges  []int // those that start in the rank above
	lo, hi int   // the ends of the horizontal
	down   int   // the column by which it goes on
	y      int
}

// The kinds of net, in the order of their tracks.
type netKind uint8

const (
	toGutter netKind = iota
	toBox
	toLane
	toFan
)

func route(g *Grid, outs lists) {
	for v, box := range g.Boxes {
		g.Size.X = max(g.Size.X, box.Max.X, g.nodes[v].lane+1)
	}
	r := router{
		Grid: g, outs: outs, trunks: make([]trunk, 2*len(g.nodes)),
		tracks: newSkyline(g.Size.X + 1), takenAt: make([]int, g.Size.X),
	}
	g.tops = make([]int, len(g.ranks))
	g.Wires = make([]Wire, 0, 4*len(g.edges))
	for rank, row := range g.ranks {
		g.tops[rank] = g.Size.Y
		for _, v := range row {
			g.Boxes[v] = g.Boxes[v].Add(image.Pt(0, g.tops[rank]))
			g.Size.Y = max(g.Size.Y, g.Boxes[v].Max.Y)
		}
		r.collectNets(rank)
		for i := range r.nets {
			r.chooseColumns(&r.nets[i], rank)
		}
		top := g.Size.Y
		if rank+1 < len(g.ranks) {
			g.Size.Y++
		}
		r.assignTracks(top)
		r.makeArrowRow()
		for i := range r.nets {
			r.addWires(&r.nets[i])
		}
	}
}

// collectNets finds the nets under a rank, and the columns by which they come down.
func (r *router) collectNets(rank int) {
	r.nets = r.nets[:0]
	if rank+1 < len(r.ranks) {
		for _, v := range r.ranks[rank+1] {
			if lane := r.nodes[v].lane; lane != none {
				r.pin(r.netOf(toBox, v), lane, rank)
			}
		}
	}
	for _, v := range r.ranks[rank] {
		fan := none
		for _, e := range r.outs.of(v) {
			to := r.edges[e].To
			var i int
			switch span := r.span(e); {
			case r.Exits[e].Side == AtArrow:
				if fan == none {
					fan = r.newNet(toFan, to)
				}
				i = fan
			case span <= 0:
				i = r.netOf(toGutter, to)
				r.pin(i, r.nodes[to].gutter, rank)
			case span > 1:
				i = r.netOf(toLane, to)
			default:
				i = r.netOf(toBox, to)
			}
			r.pin(i, r.Exits[e].X, rank)
			n := &r.nets[i]
			n.edges = append(n.edges, e)
			n.bundle = r.join(n.bundle, bundle{e, 1})
		}
	}
}

func (r *router) trunkOf(kind netKind, to int) *trunk {
	if kind == toGutter {
		return &r.trunks[2*to+1]
	}
	return &r.trunks[2*to]
}

func (r *router) netOf(kind netKind, to int) int {
	t := r.trunkOf(kind, to)
	if t.net == 0 {
		t.net = r.newNet(kind, to) + 1
	}
	return t.net - 1
}

func (r *router) newNet(kind netKind, to int) int {
	i := len(r.nets)
	r.nets = slices.Grow(r.nets, 1)[:i+1]
	r.nets[i] = net{kind: kind, to: to, edges: r.nets[i].edges[:0], lo: r.Size.X}
	return i
}

func (r *router) pin(i, x, rank int) {
	r.takenAt[x] = rank + 1
	r.nets[i].reach(x)
}

func (n *net) reach(x int) {
	n.lo = min(n.lo, x)
	n.hi = max(n.hi, x)
}

func (r *router) join(a, b bundle) bundle {
	if a.count == 0 || b.count > 0 && r.edges[b.lead].Weight > r.edges[a.lead].Weight {
		a.lead = b.lead
	}
	return bundle{a.lead, a.count + b.count}
}

// chooseColumns picks the columns by which n goes on.
func (r *router) chooseColumns(n *net, rank int) {
	target := &r.nodes[n.to]
	switch n.kind {
	case toGutter:
		n.down = target.gutter
	case toLane:
		n.down = target.lane
	case toBox:
		if target.straight {
			n.lo, n.down = n.hi, n.hi
			target.arrow.X = target.lane
			return
		}
		n.down = r.entry(n, rank)
		target.arrow.X = n.down
	case toFan:
		shared := n.lo
		for _, e := range n.edges {
			to := r.edges[e].To
			x := r.Boxes[to].Min.X + inset
			if x != shared && r.takenAt[x] == rank+1 {
				x++
			}
			r.nodes[to].arrow.X = x
			n.reach(x)
		}
		n.down = n.hi
	}
	n.reach(n.down)
}

// entry returns a column into the target of n: under one of its own wires, or
// else a free one towards the near end, if possible with free neighbours.
// Wires are two apart, so of any two columns one is free.
func (r *router) entry(n *net, rank int) int {
	box, best := r.Boxes[n.to], r.Size.X
	consider := func(x int) {
		if box.Min.X < x && x < box.Max.X-1 {
			best = min(best, x)
		}
	}
	consider(r.nodes[n.to].lane)
	for _, e := range n.edges {
		consider(r.Exits[e].X)
	}
	if best < r.Size.X {
		return best
	}
	near, step := box.Min.X+inset, 1
	if n.lo > near {
		near, step = box.Max.X-1-inset, -1
	}
	for x := near; box.Min.X < x && x < box.Max.X-1; x += step {
		if !slices.Contains(r.takenAt[x-1:x+2], rank+1) {
			return x
		}
	}
	if r.takenAt[near] == rank+1 {
		return near + step
	}
	return near
}

// assignTracks gives each net a row. Of nets that run the same way, the one that
// turns down on the outside lies higher, so that they do not cross.
func (r *router) assignTracks(top int) {
	order := func(n net) (class, place int) {
		switch {
		case n.kind == toGutter:
			return 0, n.hi - n.lo
		case n.down < n.hi:
			return 1, n.down
		}
		return 2, -n.down
	}
	slices.SortStableFunc(r.nets, func(a, b net) int {
		classA, placeA := order(a)
		classB, placeB := order(b)
		return cmp.Or(classA-classB, placeA-placeB)
	})
	for i := range r.nets {
		if n := &r.nets[i]; n.lo < n.hi {
			n.y = max(top, r.tracks.highest(n.lo, n.hi+1))
			r.tracks.raise(n.lo, n.hi+1, n.y+1)
			r.Size.Y = max(r.Size.Y, n.y+1)
		}
	}
}

// makeArrowRow makes the last row one for arrows into the rank below. It can
// be that of horizontals that pass over no arrow or label.
func (r *router) makeArrowRow() {
	keepClear := func(lo, hi int) { r.Size.Y = max(r.Size.Y, r.tracks.highest(lo, hi)+1) }
	for _, n := range r.nets {
		target := r.nodes[n.to]
		if n.kind == toBox && target.arrow.X != none {
			keepClear(target.arrow.X, target.arrow.X)
		}
		for _, e := range n.edges {
			if box := r.Boxes[r.edges[e].To]; n.kind == toFan {
				keepClear(box.Min.X, box.Max.X-1)
			} else if n.kind == toBox && target.straight {
				keepClear(r.Exits[e].X, r.Exits[e].X)
			}
		}
	}
}

// addWires adds the wires of n.
func (r *router) addWires(n *net) {
	switch {
	case n.kind == toBox && r.nodes[n.to].straight:
		r.addStraightWires(n)
		return
	case n.lo == n.hi && n.kind == toLane:
		n.y = r.exit(n.lead).Y // no horizontal can pass the joint there
	case n.lo == n.hi:
		n.y = r.Size.Y - 1
	}
	for _, e := range n.edges {
		exit, own := &r.Exits[e], bundle{e, 1}
		exit.track = n.y
		if n.kind == toFan {
			r.arrow(r.edges[e].To, n.y, own)
			own = n.bundle
		}
		if n.kind != toFan || e == n.lead {
			r.wire(r.exit(e), image.Pt(exit.X, n.y), own, false)
		}
	}
	across := n.bundle
	if n.kind != toFan {
		across = r.extend(n)
	}
	r.wire(image.Pt(n.lo, n.y), image.Pt(n.hi, n.y), across, false)
}

// addStraightWires leads each wire of n straight into its box.
func (r *router) addStraightWires(n *net) {
	t, target := r.trunkOf(toBox, n.to), &r.nodes[n.to]
	target.track, target.arrow.Y = r.Size.Y-1, r.Size.Y-1
	if target.lane != none {
		r.wire(image.Pt(target.lane, t.y), target.arrow, t.bundle, true)
	}
	for _, e := range n.edges {
		r.Exits[e].track = target.track
		r.wire(r.exit(e), image.Pt(r.Exits[e].X, target.track), bundle{e, 1}, true)
	}
}

// extend brings the lane or gutter of n down to it, and leads n into its box
// if that is next. It returns the edges on the horizontal of n.
func (r *router) extend(n *net) bundle {
	t := r.trunkOf(n.kind, n.to)
	target := r.nodes[n.to]
	across := n.bundle
	switch {
	case n.kind == toGutter && t.count == 0:
		sideEntry := r.sideEntry(n.to)
		t.y = sideEntry.Y
		r.wire(image.Pt(target.gutter, t.y), sideEntry, n.bundle, true)
		fallthrough
	case n.kind == toGutter:
		r.wire(image.Pt(target.gutter, t.y), image.Pt(target.gutter, n.y), n.bundle, false)
	case t.count > 0:
		r.wire(image.Pt(target.lane, t.y), image.Pt(target.lane, n.y), t.bundle, false)
	}
	*t = trunk{r.join(t.bundle, n.bundle), n.y, 0}
	if n.kind == toBox {
		r.arrow(n.to, n.y, t.bundle)
		across = t.bundle
	}
	return across
}

func (r *router) arrow(v, y int, b bundle) {
	target := &r.nodes[v]
	target.track, target.arrow.Y = y, r.Size.Y-1
	r.wire(image.Pt(target.arrow.X, y), target.arrow, b, true)
}

func (r *router) wire(from, to image.Point, b bundle, arrow bool) {
	if from != to || arrow {
		r.Wires = append(r.Wires, Wire{from, to, b.lead, b.count > 1, arrow})
	}
}
