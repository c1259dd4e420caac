package graph

import (
	"image"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lanes"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// Roles say what the declarations of a function make of its blocks. The headers
// are numbered in file order. A header, its merge block and its continue target
// all carry that tag, which so shows what belongs together.
type Roles struct {
	Tags     map[ir.BlockID]string // by header, such as #1
	declared map[ir.BlockID]string // by target, such as merge #1

	Nest      *flow.Nest // the declared constructs, or else the regions that masks mark
	Divergent []bool     // by block: lanes may part at its end
}

// RolesOf returns the roles of the blocks of a function.
func RolesOf(m *ir.Module, x *flow.Facts) *Roles {
	r := declaredRoles(x.Func)
	r.Nest, r.Divergent = lanes.Constructs(m, x), lanes.Divergent(m, x)
	return r
}

func declaredRoles(f *ir.Func) *Roles {
	const widest = 32
	r := &Roles{Tags: map[ir.BlockID]string{}, declared: map[ir.BlockID]string{}}
	add := func(b ir.BlockID, role string) {
		if !strings.HasSuffix(r.declared[b], role) {
			r.declared[b] = clip(join(", ", r.declared[b], role), widest)
		}
	}
	for b := range f.Blocks() {
		for _, decl := range b.Merges() {
			if r.Tags[b.ID] == "" {
				r.Tags[b.ID] = "#" + strconv.Itoa(len(r.Tags)+1)
			}
			add(decl.Targets[0], "merge "+r.Tags[b.ID])
			if decl.Kind == ir.LoopMerge && decl.Targets[1] != b.ID {
				add(decl.Targets[1], "continue "+r.Tags[b.ID])
			}
		}
	}
	return r
}

// divergentSign follows the name of a block at whose end lanes may part.
const divergentSign = " ⋔"

// addBadges gives each box the roles that declarations give its block.
func (d *describer) addBadges() {
	roles := d.o.Roles
	if roles == nil {
		roles = RolesOf(d.m, d.x)
	}
	tags, declared := roles.Tags, roles.declared
	for n := range d.Boxes {
		box := &d.Boxes[n]
		if box.Stub || box.Elided {
			continue
		}
		switch {
		case !box.Fold:
			box.Badge = join(" ", declares(d.f.Block(box.Block)), tags[box.Block])
		case strings.Contains(declared[box.Block], box.Badge):
			box.Badge = ""
		default:
			box.Badge = join(" ", box.Badge, tags[box.Block])
		}
		box.Badge = join(", ", declared[box.Block], box.Badge)
		if !box.Fold && roles.Divergent[box.Block] {
			box.Title += divergentSign
		}
		if box.Style == theme.Dim {
			box.Badge = join(", ", "unreachable", box.Badge)
		}
	}
}

// declares names the constructs that b declares.
func declares(b *ir.Block) string {
	var names string
	for _, decl := range b.Merges() {
		kind := flow.SelectionConstruct
		if decl.Kind == ir.LoopMerge {
			kind = flow.LoopConstruct
		} else if t := b.Term(); t != nil && t.Kind == ir.Switch {
			kind = flow.SwitchConstruct
		}
		if !strings.Contains(names, kind.String()) {
			names = join(", ", names, kind.String())
		}
	}
	return names
}

// A Cluster is the boxes of a construct or a loop, for tools that draw a frame around them.
type Cluster struct {
	ID       int // different for each cluster of a diagram
	Title    string
	Boxes    []int // those that are in none of its children
	Children []*Cluster
}

// Clusters returns the outermost clusters of d, a diagram of the function of x:
// its declared constructs, or if it has none, its loops. A cluster whose head
// is not shown, or that lies too deep to draw, is left to the one around it.
// The blocks that a focus hides stand where the first of them does.
func (d *Diagram) Clusters(x *flow.Facts) []*Cluster {
	root, count := &Cluster{}, 0
	open := func(parent *Cluster, head ir.BlockID, depth int, title string) *Cluster {
		if box := d.BoxOf(head); box == nil || box.Fold || depth > deepestNest {
			return parent
		}
		count++
		c := &Cluster{ID: count, Title: theme.Inert(title)}
		parent.Children = append(parent.Children, c)
		return c
	}
	f, tags := x.Func, declaredRoles(x.Func).Tags
	ofConstruct := map[*flow.Construct]*Cluster{nil: root}
	for _, c := range x.Constructs().All {
		title := c.Kind.String()
		if c.Kind != flow.CaseConstruct && c.Kind != flow.ContinueConstruct {
			title += " " + tags[c.Head] + ", merge " + clip(f.Label(c.Merge), widestName)
		}
		ofConstruct[c] = open(ofConstruct[c.Parent], c.Head, c.Depth, title)
	}
	of := func(b ir.BlockID) *Cluster { return ofConstruct[x.Constructs().Of(b)] }
	if len(x.Constructs().All) == 0 {
		ofLoop := map[*flow.Loop]*Cluster{nil: root}
		for _, l := range x.Loops().All {
			ofLoop[l] = open(ofLoop[l.Parent], l.Header, l.Depth, "loop "+clip(f.Label(l.Header), widestName))
		}
		of = func(b ir.BlockID) *Cluster { return ofLoop[x.Loops().Of(b)] }
	}
	for n := range d.Boxes {
		if box := &d.Boxes[n]; !box.Stub {
			c := of(box.Block)
			c.Boxes = append(c.Boxes, n)
		}
	}
	return root.Children
}

// paintExtent dots the ground around some blocks and the edges among them. An
// edge that leaves them is then seen to leave the dots.
func (l *Layout) paintExtent(c *canvas, holds func(ir.BlockID) bool) {
	inside := func(n int) bool { return !l.Boxes[n].Stub && holds(l.Boxes[n].Block) }
	grown := func(r image.Rectangle, x, y int) image.Rectangle {
		return image.Rect(r.Min.X-x, r.Min.Y-y, r.Max.X+x, r.Max.Y+y)
	}
	for e, edge := range l.Edges {
		from, to := l.grid.Boxes[edge.From], l.grid.Boxes[edge.To]
		isNear := min(from.Min.Y, to.Min.Y) < c.area.Max.Y && max(from.Max.Y, to.Max.Y) >= c.area.Min.Y
		if !isNear || !inside(edge.From) || !inside(edge.To) {
			continue
		}
		route := l.grid.Route(e)
		for i := range route[1:] {
			c.shade(grown(run(route[i], route[i+1]), 2, 0), true)
		}
	}
	near := l.grid.Within(c.area.Inset(-2))
	for _, n := range near {
		if inside(n) {
			c.shade(grown(l.grid.Boxes[n], 2, 1), true)
		}
	}
	for _, n := range near {
		if inside(n) {
			c.shade(l.grid.Boxes[n], false)
		} else {
			c.shade(grown(l.grid.Boxes[n], 1, 0), false)
		}
	}
}
