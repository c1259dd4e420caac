package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A cut takes a branch or a merge declaration away, and may put it elsewhere.
type cut struct {
	Edge            // To is NoBlock for a whole declaration
	decl *ir.Instr  // the declaration, if that is what has the edge
	role int        // the edge's index among the declaration's targets
	home ir.BlockID // the edge's new target or the declaration's new block, or NoBlock
}

// drops reports whether s takes a declaration away for good.
func (s cut) drops() bool { return s.decl != nil && s.home == ir.NoBlock }

// A trial is a copy of a function with some cuts made, and what is wrong with it.
type trial struct {
	cuts       []cut
	cutsBranch bool                // some branch now leads nowhere
	stripped   map[ir.BlockID]bool // headers that lack a declaration because of a cut
	result     *checker
}

// forgiven reports whether b lacks a declaration only because a trial cut it.
func (c *checker) forgiven(b ir.BlockID) bool { return c.trial != nil && c.trial.stripped[b] }

// try checks a copy of the function with some cuts made.
func (c *checker) try(cuts []cut) *trial {
	t := &trial{cuts: cuts, stripped: map[ir.BlockID]bool{}}
	e := ir.NewEditor(&ir.Module{Funcs: []*ir.Func{c.f}})
	e.Open(0)
	for _, s := range cuts {
		if s.decl == nil {
			t.cutBranch(e, s)
		} else {
			t.cutDeclaration(e, s)
		}
	}
	t.result = newChecker(c.m, flow.Analyze(e.Func()), c.profile)
	t.result.trial = t
	t.result.checkGraph()
	return t
}

func (t *trial) cutBranch(e *ir.Editor, s cut) {
	b := e.Block(s.From)
	term := b.Term().Copy()
	for i, to := range term.Targets {
		if to == s.To {
			term.Targets[i] = s.home
		}
	}
	e.Replace(s.From, len(b.Instrs)-1, term)
	t.cutsBranch = t.cutsBranch || s.home == ir.NoBlock
}

func (t *trial) cutDeclaration(e *ir.Editor, s cut) {
	switch at := slices.Index(e.Block(s.From).Instrs, s.decl); {
	case at < 0: // an earlier cut took it
	case s.home == ir.NoBlock:
		t.stripped[s.From] = true
		e.Remove(s.From, at)
	case s.To != ir.NoBlock:
		decl := s.decl.Copy()
		decl.Targets[s.role] = s.home
		e.Replace(s.From, at, decl)
	default:
		e.Move(s.From, at, s.home, e.Block(s.home).BodyEnd())
	}
}

// judge sorts the findings of c into those that a trial cures and the rest. A
// finding whose block the cuts made unreachable is hidden, not cured. left
// counts the rest and whatever the cuts newly broke.
func (c *checker) judge(t *trial) (cured, rest []*finding, left int) {
	left = len(t.result.known)
	before, after := c.x.Structural(), t.result.x.Structural()
	for _, p := range c.found {
		_, stays := t.result.known[p.key]
		hidden := !stays && before.Reachable(p.Blocks[0]) && !after.Reachable(p.Blocks[0])
		if hidden {
			left++
		}
		if stays || hidden {
			rest = append(rest, p)
		} else {
			cured = append(cured, p)
		}
	}
	return cured, rest, left
}
