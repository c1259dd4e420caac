package pseudo

import (
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A Construction is how a function's graph alone gives its nested code, block by block.
type Construction struct {
	Placements []Placement // of the reachable blocks, in the order in which they are made

	x     *flow.Facts
	tree  []Stmt
	folds *folding
}

// A Placement says why a block stands where it does.
type Placement struct {
	Block     ir.BlockID
	Rule      Rule
	Anchor    ir.BlockID // what the rule refers to
	HeadsLoop bool
	Jumps     []Stmt // its breaks, continues and gotos that name a label
}

// A Rule is a way to place a block.
type Rule uint8

// The rules. The anchor is the block's immediate dominator, unless they say otherwise.
const (
	First     Rule = iota // it is the entry, and its own anchor
	Arm                   // inside the if or switch that ends the anchor
	Next                  // after the anchor, which is its one way in
	Join                  // after the anchor, and whatever is nested there
	AfterLoop             // after the loop that the anchor heads
)

// Reloop returns the construction that Build uses for a function that declares nothing.
func Reloop(m *ir.Module, x *flow.Facts) *Construction {
	r := newRelooper(x)
	c := &Construction{x: x, folds: fold(m, x.Func, Options{Fold: true})}
	c.folds.opt.Fold = false // values are folded by now, and each block is to keep a line of its own
	c.tree = write(x, r.placeAll(), c.folds).tree()
	for _, b := range r.g.RPO {
		c.Placements = append(c.Placements, r.placementOf(b))
	}
	for _, s := range c.tree {
		if i := r.g.Index(s.Block); i >= 0 && s.isLabelledJump() {
			c.Placements[i].Jumps = append(c.Placements[i].Jumps, s)
		}
	}
	return c
}

func (s *Stmt) isLabelledJump() bool {
	return s.Name != "" && (s.Kind == Break || s.Kind == Continue || s.Kind == Goto)
}

// placementOf reads off the finished plan which rule placed b.
func (r *relooper) placementOf(b ir.BlockID) Placement {
	p := Placement{Block: b, Rule: Next, Anchor: r.dom.Idom(b), HeadsLoop: r.headsLoop(b)}
	switch {
	case p.Anchor == ir.NoBlock:
		p.Rule, p.Anchor = First, b
	case r.places[b].arm:
		p.Rule = Arm
	case r.places[b].around != r.places[p.Anchor].in:
		p.Rule, p.Anchor = AfterLoop, r.left(b).Header
	case r.ways[b] > 1:
		p.Rule = Join
	}
	return p
}

// Code returns the code once some placements are made. A block whose parent in
// the dominator tree has its place, but which has none itself, shows as a gap.
func (c *Construction) Code(placed int) *Code {
	g := c.x.Graph()
	isPlaced := func(b ir.BlockID) bool { return g.Reachable(b) && g.Index(b) < placed }
	named := map[string]bool{} // the labels that a jump needs so far
	for _, p := range c.Placements[:placed] {
		for _, jump := range p.Jumps {
			named[jump.Name] = true
		}
	}
	var tree []Stmt
	for _, s := range c.tree {
		isNamed := named[c.x.Func.Label(s.Block)]
		isWrapper := s.Kind == Before || s.Kind == LabelStmt || s.Kind == End && s.Key == endsBefore
		switch {
		case isWrapper && !isNamed:
		case isWrapper || isPlaced(s.Block):
			if !isNamed {
				s.Label = ""
			}
			tree = append(tree, s)
		case s.Starts && g.Reachable(s.Block) && isPlaced(c.x.Dom().Idom(s.Block)):
			tree = append(tree, Stmt{Kind: CommentStmt, Name: "…", Origin: Origin{Block: s.Block, Starts: true}})
		}
	}
	return &Code{Layout(tree), c.folds}
}
