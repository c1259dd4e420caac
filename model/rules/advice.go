package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// An adviser picks the fix of each finding from the candidates that the rules and the blame proposed. It makes a
// candidate's edit in a copy of the function, and checks the copy against every rule. A user may follow one piece of
// advice or all of them, so a fix must work both alone and after those that were chosen before it. No two fixes
// change the same block, so that the user may make them in any order.
type adviser struct {
	base   *checker
	fixed  *checker            // of the function with every fix so far
	edited map[ir.BlockID]bool // the blocks that those fixes change
	budget int                 // trials left
}

// advise gives a Fix to each finding for which a candidate works, as far as the budget goes. c has checked its
// function.
func advise(c *checker, findings []*finding) {
	const blocksInAll, fewest, most = 20_000, 4, 128
	if len(findings) == 0 || len(findings) > most || c.f.Partial { // so many errors call for a pass, not for edits
		return
	}
	a := adviser{base: c, fixed: c, edited: map[ir.BlockID]bool{}}
	a.budget = min(max(blocksInAll/max(len(c.x.Graph().Blocks), 1), fewest), most)
	for _, p := range findings {
		for _, fix := range p.candidates {
			if a.accept(fix, p) {
				p.Fix = &fix
				break
			}
		}
	}
	a.redeclareRest(findings)
}

// accept reports whether a fix works for p, and if so, counts it as made.
func (a *adviser) accept(fix Fix, p *finding) bool {
	if a.edited[fix.Block] {
		return false
	}
	after := a.try(a.base, fix, p)
	if after != nil && a.fixed != a.base {
		after = a.try(a.fixed, fix, p)
	}
	if after == nil {
		return false
	}
	var changed []ir.BlockID
	for b := range after.f.Blocks() {
		if b != a.fixed.f.Block(b.ID) {
			changed = append(changed, b.ID)
		}
	}
	if slices.ContainsFunc(changed, func(b ir.BlockID) bool { return a.edited[b] }) {
		return false
	}
	for _, b := range changed {
		a.edited[b] = true
	}
	a.fixed = after
	return true
}

// try checks a function with a fix applied. It returns nil unless all that p stands for is gone, nothing else is newly
// wrong, and no block has become unreachable, which would only hide its problems.
func (a *adviser) try(before *checker, fix Fix, p *finding) *checker {
	if a.budget == 0 {
		return nil
	}
	a.budget--
	after := before.with(fix)
	if len(outstanding(before, after, p)) > 0 || hidesBlocks(before, after) {
		return nil
	}
	return after
}

// with checks a copy of the function in which a fix is made.
func (c *checker) with(fix Fix) *checker {
	e := c.editor()
	fix.Apply(e)
	after := newChecker(c.m, flow.Analyze(e.Snapshot().Funcs[0]), c.profile)
	after.keysOnly = true
	after.checkGraph()
	after.checkBlocks()
	return after
}

// outstanding returns, in no order, the violations after an edit that p stands for or that are new.
func outstanding(before, after *checker, p *finding) (keys []key) {
	for k := range after.seen {
		asError := key{k.rule, k.at, k.other, Error}
		if slices.Contains(p.covers, k) || !before.has(k) && !before.has(asError) {
			keys = append(keys, k)
		}
	}
	return keys
}

// hidesBlocks reports whether an edit made a block unreachable.
func hidesBlocks(before, after *checker) bool {
	return slices.ContainsFunc(before.x.Structural().RPO, func(b ir.BlockID) bool {
		return !after.x.Structural().Reachable(b)
	})
}

// editor returns an editor that is open on a copy of the function.
func (c *checker) editor() *ir.Editor {
	e := ir.NewEditor(&ir.Module{Funcs: []*ir.Func{c.f}, Bound: c.m.Bound})
	e.Open(0)
	return e
}
