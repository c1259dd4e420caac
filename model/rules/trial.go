package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A repair is a candidate that the blamer tries. It takes a branch or a merge declaration away, and may put it
// elsewhere.
// Unlike a Fix, it may leave a gap.
type repair struct {
	Edge            // To is NoBlock for a whole declaration
	decl *ir.Instr  // the declaration, if that is what has the edge
	role int        // the edge's index among the declaration's targets
	dest ir.BlockID // the edge's new target or the declaration's new block, or NoBlock
}

// drops reports whether s takes a declaration away for good.
func (s repair) drops() bool { return s.decl != nil && s.dest == ir.NoBlock }

// A trial is a copy of a function with some repairs made, and what is wrong with it.
type trial struct {
	repairs []repair
	result  *checker
}

// try checks a copy of the function with some repairs made.
func (bl *blamer) try(repairs []repair) *trial {
	e := bl.editor()
	made := gaps{headers: map[ir.BlockID]bool{}}
	for _, s := range repairs {
		s.apply(e, &made)
	}
	result := newChecker(bl.m, flow.Analyze(e.Func()), bl.profile)
	result.keysOnly = true
	result.gaps = made
	result.checkGraph()
	return &trial{repairs: repairs, result: result}
}

// apply makes the edit, and notes any gap that it leaves.
func (s repair) apply(e *ir.Editor, made *gaps) {
	instrs := e.Block(s.From).Instrs
	switch at := slices.Index(instrs, s.decl); {
	case s.decl == nil:
		replaceTarget(e, s.From, len(instrs)-1, s.To, s.dest)
		made.branch = made.branch || s.dest == ir.NoBlock
	case at < 0: // an earlier repair took it
	case s.drops():
		made.headers[s.From] = true
		e.Remove(s.From, at)
	case s.To != ir.NoBlock:
		setDeclared(e, s.From, at, s.role, s.dest)
	default:
		e.Move(s.From, at, s.dest, e.Block(s.dest).BodyEnd())
	}
}

// compare sorts the open findings into those that a trial cures and the rest. A
// finding whose block the repairs made unreachable is hidden, not cured. left
// counts the rest and whatever the repairs newly broke.
func (bl *blamer) compare(t *trial) (cured, rest []*finding, left int) {
	left = len(t.result.seen)
	before, after := bl.x.Structural(), t.result.x.Structural()
	for _, p := range bl.open {
		stays := t.result.has(p.key)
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
