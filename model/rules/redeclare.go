package rules

import (
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A structurizer that fails has mostly got the branches right and the declarations wrong: a merge is missing, stands
// in the wrong header, or is shared with a path from outside. Putting that right may take several edits, each of which
// breaks a rule until the next is made. The search in this file is best-first over short sequences of edits that keep
// every path. It edits only the headers near the violations that are outstanding, and offers each header only the
// merges that the dominator tree allows: one of its children, or a new block where its subtree is left.

const (
	mostEdits      = 4 // in one fix
	mostExpansions = 5 // for one finding
	mostHeaders    = 6 // that one expansion edits
)

// A partialFix is a sequence of edits, and what is still wrong after it.
type partialFix struct {
	edits  []Fix
	result *checker
	left   []key
}

// redeclareRest searches for a fix for each error of structure that has none.
func (a *adviser) redeclareRest(findings []*finding) {
	const blocksInAll, most = 40_000, 400
	if !a.base.profile.Structured || (&blamer{checker: a.base, open: findings}).unstructured() {
		return
	}
	a.budget = min(blocksInAll/max(len(a.base.x.Graph().Blocks), 1), most)
	for _, p := range findings {
		rule, _ := Lookup(p.Rule)
		if p.Fix == nil && isError(p) && rule.Structural() {
			p.Fix = a.redeclare(p)
		}
	}
}

// redeclare returns a fix for p that keeps every path, or nil.
func (a *adviser) redeclare(p *finding) *Fix {
	queue := []partialFix{{result: a.base, left: p.covers}}
	for range mostExpansions {
		if len(queue) == 0 {
			break
		}
		from := queue[0]
		queue = queue[1:]
		for _, edit := range a.nextEdits(from, p) {
			if a.budget == 0 {
				return nil
			}
			a.budget--
			next := partialFix{edits: append(slices.Clip(from.edits), edit), result: from.result.with(edit)}
			next.left = outstanding(a.base, next.result, p)
			switch {
			case hidesBlocks(a.base, next.result):
			case len(next.left) == 0:
				fix := chain(next.edits)
				if a.accept(*fix, p) {
					return fix
				}
			case len(next.edits) < mostEdits:
				queue = append(queue, next)
			}
		}
		slices.SortStableFunc(queue, func(x, y partialFix) int { return cmp.Compare(x.cost(), y.cost()) })
	}
	return nil
}

func (s partialFix) cost() int { return 2*len(s.left) + len(s.edits) }

// chain makes one fix of several.
func chain(edits []Fix) (first *Fix) {
	for _, edit := range slices.Backward(edits) {
		edit.Then = first
		first = &edit
	}
	return first
}

// nextEdits returns the edits that may follow s. They name no block that an edit made, since its id depends on which
// other fixes the user has applied.
func (a *adviser) nextEdits(s partialFix, p *finding) (edits []Fix) {
	isNew := func(b ir.BlockID) bool { return b != ir.NoBlock && !a.base.defined(b) }
	headers := slices.DeleteFunc(s.result.headersNear(s.left, p.Blocks), func(h ir.BlockID) bool {
		return isNew(h) || a.edited[h] || slices.ContainsFunc(s.edits, func(e Fix) bool { return e.Block == h })
	})
	for _, h := range firstN(headers, mostHeaders) {
		edits = append(edits, s.result.declarationsFor(h)...)
	}
	return slices.DeleteFunc(edits, func(e Fix) bool { return isNew(e.Old) || isNew(e.New) })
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
	if decl != nil && decl.Kind == ir.SelectionMerge {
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
	if exits == nil {
		edits = append(edits, newFix(DeclareNewMerge, h, ir.NoBlock, ir.NoBlock))
	}
	return edits
}
