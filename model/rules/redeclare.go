package rules

import (
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A structurizer that fails has mostly got the branches right and the declarations wrong: a merge is missing, stands
// in the wrong header, or is shared with a path from outside. Putting that right may take several edits, each of which
// breaks a rule until the next is made. The search in this file is best-first over short sequences of edits that keep
// every path. It edits only the headers near the violations that are outstanding, and offers each header only the
// merges that the dominator tree allows: one of its children, or a new block where its subtree is left.

const (
	mostEdits   = 4 // in one fix
	mostHeaders = 6 // that one expansion edits
)

// A partialFix is a sequence of edits, and what is still wrong after it.
type partialFix struct {
	edits  []Fix
	result *checker
	left   []key
}

// A search looks for edits that remove one problem.
type search struct {
	base       *checker
	problem    *finding
	frozen     map[ir.BlockID]bool // headers that it may not edit
	isDone     func(partialFix) bool
	budget     int // trials left
	expansions int
}

// redeclareRest searches for a fix for each error of structure that has none. Each gets an equal share of the
// trials that are left, so that a hopeless one cannot starve the others.
func (a *adviser) redeclareRest(findings []*finding) {
	const blocksInAll, most, expansions = 40_000, 400, 5
	if !a.base.profile.Structured || (&blamer{checker: a.base, open: findings}).unstructured() {
		return
	}
	s := search{base: a.base, frozen: a.edited, expansions: expansions}
	left := min(blocksInAll/max(len(a.base.x.Graph().Blocks), 1), most)
	a.budget = left
	s.isDone = func(f partialFix) bool { return len(f.left) == 0 && a.accept(*chain(f.edits), s.problem) }
	open := slices.DeleteFunc(slices.Clone(findings), func(p *finding) bool {
		rule, _ := Lookup(p.Rule)
		return p.Fix != nil || !isError(p) || !rule.Structural()
	})
	for i, p := range open {
		share := left / (len(open) - i)
		s.problem, s.budget = p, share
		p.Fix = s.run()
		left -= share - s.budget
	}
}

// run returns the first fix with which the search is done, or nil.
func (s *search) run() *Fix {
	queue := []partialFix{{result: s.base, left: s.problem.covers}}
	for range s.expansions {
		if len(queue) == 0 {
			break
		}
		from := queue[0]
		queue = queue[1:]
		for _, edit := range s.nextEdits(from) {
			if s.budget == 0 {
				return nil
			}
			s.budget--
			next := partialFix{edits: append(slices.Clip(from.edits), edit), result: from.result.with(edit)}
			next.left = outstanding(s.base, next.result, s.problem)
			switch {
			case hidesBlocks(s.base, next.result):
			case s.isDone(next):
				return chain(next.edits)
			case len(next.edits) < mostEdits:
				queue = append(queue, next)
			}
		}
		slices.SortStableFunc(queue, func(x, y partialFix) int { return cmp.Compare(x.cost(), y.cost()) })
		queue = slices.Clone(firstN(queue, s.expansions))
	}
	return nil
}

func (f partialFix) cost() int { return 2*len(f.left) + len(f.edits) }

// chain makes one fix of several, each of one or two edits.
func chain(edits []Fix) (first *Fix) {
	for _, edit := range slices.Backward(edits) {
		if edit.Then != nil {
			second := *edit.Then
			second.Then = first
			first = &second
		}
		edit.Then = first
		first = &edit
	}
	return first
}

// nextEdits returns the edits that may follow others. They name no block that an edit made, since its id depends on which
// other fixes the user has applied.
func (s *search) nextEdits(from partialFix) (edits []Fix) {
	isNew := func(b ir.BlockID) bool { return b != ir.NoBlock && !s.base.defined(b) }
	near := from.result.headersNear(from.left, s.problem.Blocks)
	headers := slices.DeleteFunc(near, func(h ir.BlockID) bool {
		return isNew(h) || s.frozen[h] || slices.ContainsFunc(from.edits, func(e Fix) bool { return e.Block == h })
	})
	for _, h := range firstN(headers, mostHeaders) {
		hasSharedCase := len(sharedCases(from.result.x, h)) > 0
		for _, edit := range from.result.declarationsFor(h) {
			if isNew(edit.Old) || isNew(edit.New) {
				continue
			}
			edits = append(edits, edit)
			if hasSharedCase && edit.Kind != DropDeclaration {
				split := newFix(AddCaseBlocks, h, ir.NoBlock, ir.NoBlock)
				split.Then = &edit
				edits = append(edits, split)
			}
		}
	}
	return edits
}

// headersNear returns the reachable blocks that have or may need a declaration, among those that some violations
// name, some others, and the headers of the constructs round both.
func (c *checker) headersNear(keys []key, others []ir.BlockID) (headers []ir.BlockID) {
	var near []ir.BlockID
	for _, k := range keys {
		near = append(near, k.at, k.other)
	}
	slices.Sort(near)
	near = slices.DeleteFunc(append(near, others...), func(b ir.BlockID) bool { return !c.defined(b) })
	for _, b := range slices.Clone(near) {
		if k := c.x.Constructs().Around(b); k != nil {
			near = append(near, declarer(k))
		}
	}
	g := c.x.Graph()
	for _, b := range near {
		isHeader := c.declaration(b) != nil || len(g.Succs(b)) > 1
		if isHeader && g.Reachable(b) && !slices.Contains(headers, b) {
			headers = append(headers, b)
		}
	}
	return headers
}

// declarationsFor returns the edits that give h another merge, or none.
func (c *checker) declarationsFor(h ir.BlockID) (edits []Fix) {
	g, dom := c.x.Graph(), c.x.Dom()
	decl := c.declaration(h)
	if decl != nil && decl.Kind == ir.SelectionMerge && !c.endsInSwitch(h) {
		edits = append(edits, newFix(DropDeclaration, h, ir.NoBlock, ir.NoBlock))
	}
	children := slices.Clone(dom.Children(h))
	slices.Reverse(children)
	for _, child := range firstN(children, 2) {
		switch {
		case c.isDeclaredTarget(child):
			edits = append(edits, newFix(DeclareNewMerge, h, ir.NoBlock, child))
		case decl == nil:
			edits = append(edits, newFix(DeclareSelection, h, ir.NoBlock, child))
		default:
			edits = append(edits, newFix(SetMerge, h, decl.Targets[mergeRole], child))
		}
	}
	var exits []ir.BlockID
	for _, b := range dom.Subtree(h) {
		for _, to := range g.Succs(b) {
			leaves := !dom.Dominates(h, to) && !g.IsBack(b, to)
			if leaves && len(exits) < longestList && !slices.Contains(exits, to) {
				exits = append(exits, to)
			}
		}
	}
	for _, to := range exits {
		edits = append(edits, newFix(DeclareNewMerge, h, ir.NoBlock, to))
	}
	if !slices.ContainsFunc(exits, func(to ir.BlockID) bool { return !c.isDeclaredTarget(to) }) {
		edits = append(edits, newFix(DeclareNewMerge, h, ir.NoBlock, ir.NoBlock))
	}
	return edits
}

// Improve returns a fix that keeps every path and leaves f with fewer violations, or nil if it finds none. Unlike the
// Fix of a Problem, it may trade some violations for others, which gets past mistakes that are tangled together. It
// takes much longer than a check.
func Improve(m *ir.Module, x *flow.Facts, opt Options) *Fix {
	const blocksInAll, most, expansions = 300_000, 3000, 40
	c := newChecker(m, x, opt.profile(m, x.Func))
	if !c.profile.Structured || c.f.Partial {
		return nil
	}
	c.checkGraph()
	c.checkBlocks()
	budget := min(blocksInAll/max(len(x.Graph().Blocks), 1), most)
	for _, p := range c.found {
		share := min(budget, most/4)
		s := search{base: c, problem: p, budget: share, expansions: expansions}
		s.isDone = func(f partialFix) bool {
			return len(f.result.seen) < len(c.seen) && !slices.ContainsFunc(f.left, func(k key) bool {
				// What crosses a construct that lacks its declaration is hidden, and not mended.
				return !c.has(k) && (k.rule == branchNeedsMerge || k.rule == switchNeedsMerge)
			})
		}
		if fix := s.run(); fix != nil {
			return fix
		}
		budget -= share - s.budget
		if budget == 0 {
			break
		}
	}
	return nil
}

func (c *checker) endsInSwitch(b ir.BlockID) bool {
	return c.term(b) != nil && c.term(b).Kind == ir.Switch
}
