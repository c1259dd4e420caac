package structurize

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// convergence is what a function says about which lanes run a block together.
// An operation that uses a loop's token belongs to one iteration, so it must
// stay in the loop's construct. One that uses a token from before the loop
// waits for all iterations, so it must follow.
type convergence struct {
	x          *flow.Facts
	convergent []bool                      // among the blocks that it dominates
	oldest     []ir.BlockID                // the first definition of a token that those blocks use
	users      map[ir.BlockID][]ir.BlockID // of the tokens that a block defines
	definers   map[ir.BlockID][]ir.BlockID // of the tokens that a block uses
}

func isToken(m *ir.Module, f *ir.Func, v ir.Value) bool {
	return m.Dialect.Type(m, f.Values[v].Type).Class == ir.TokenType
}

func newConvergence(m *ir.Module, x *flow.Facts) *convergence {
	g := x.Graph()
	c := &convergence{
		x:          x,
		convergent: make([]bool, g.Len()),
		oldest:     noBlocks(g.Len()),
		users:      map[ir.BlockID][]ir.BlockID{},
		definers:   map[ir.BlockID][]ir.BlockID{},
	}
	home := map[ir.Operand]ir.BlockID{}
	for _, b := range g.RPO {
		for _, in := range x.Func.Block(b).Instrs {
			if in.Effect != ir.Convergent {
				continue
			}
			c.convergent[b] = true
			for _, arg := range in.Args {
				if def, ok := home[arg]; ok {
					c.users[def] = append(c.users[def], b)
					c.definers[b] = append(c.definers[b], def)
					c.noteUse(b, def)
				}
			}
			if len(in.Results) == 1 && isToken(m, x.Func, in.Results[0]) {
				home[in.Results[0].Operand()] = b
			}
		}
	}
	for _, b := range slices.Backward(g.RPO[1:]) {
		parent := x.Dom().Idom(b)
		c.convergent[parent] = c.convergent[parent] || c.convergent[b]
		if c.oldest[b] != ir.NoBlock {
			c.noteUse(parent, c.oldest[b])
		}
	}
	return c
}

func (c *convergence) noteUse(b, def ir.BlockID) {
	if g := c.x.Graph(); c.oldest[b] == ir.NoBlock || g.Index(def) < g.Index(c.oldest[b]) {
		c.oldest[b] = def
	}
}

func (c *convergence) usersOfTokensIn(blocks ...ir.BlockID) []ir.BlockID {
	if len(c.users) == 0 {
		return nil
	}
	var users []ir.BlockID
	for _, b := range blocks {
		users = append(users, c.users[b]...)
	}
	return users
}

// usesOuterToken reports whether a block that root dominates uses a token
// from before the loop with this header.
func (c *convergence) usesOuterToken(root, header ir.BlockID) bool {
	def := c.oldest[root]
	return def != ir.NoBlock && !c.x.Dom().Dominates(header, def)
}

// usesInnerToken reports whether b uses the token of a loop that it is outside.
func (c *convergence) usesInnerToken(b ir.BlockID) bool {
	return slices.ContainsFunc(c.definers[b], func(def ir.BlockID) bool {
		l := c.x.Loops().Of(def)
		return l != nil && !c.x.Loops().Contains(l, b)
	})
}

// heart returns the index of the instruction that gives each iteration of a
// loop its token, or -1. It must stand in the loop's header.
func heart(m *ir.Module, f *ir.Func, header ir.BlockID) int {
	return slices.IndexFunc(f.Block(header).Instrs, func(in *ir.Instr) bool {
		return in.Effect == ir.Convergent && len(in.Results) == 1 && isToken(m, f, in.Results[0])
	})
}
