package rules

import (
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// One wrong edge changes who dominates whom, and so breaks rules far from
// itself. Causes are found by experiment: cut a suspect out of a copy of the
// function, check the copy, and see which findings are gone. If several are,
// they are reported as one. The experiments are few, so the cost stays linear;
// when they run out, the remaining findings are reported each on its own.

// A cut takes away a branch, or, if To is NoBlock, the merge declarations of From.
type cut Edge

// A trial is a copy of a function with some cuts made, and what is wrong with it.
type trial struct {
	cuts       []cut
	cutsBranch bool
	stripped   map[ir.BlockID]bool // headers that lack a declaration because of a cut
	result     *checker
}

// suspectsTried returns how many suspects a function of some size can afford.
func suspectsTried(blocks int) int { return min(max(200_000/blocks, 12), 64) }

// forgiven reports whether b lacks a declaration only because a trial cut it.
func (c *checker) forgiven(b ir.BlockID) bool { return c.trial != nil && c.trial.stripped[b] }

// doubtEntries makes suspects of the structured edges into b, if they are few.
func (c *checker) doubtEntries(p *finding, b ir.BlockID) {
	preds := c.x.Graph().Preds(b)
	for _, from := range preds[:min(len(preds), 2*longestList)] {
		p.suspects = append(p.suspects, cut{from, b})
	}
	for _, h := range []ir.BlockID{c.mergeOf[b], c.continueOf[b]} {
		if h != ir.NoBlock {
			p.doubt(h)
		}
	}
}

// keepCauses replaces each group of findings that one cut cures by one finding.
func (c *checker) keepCauses() {
	if len(c.found) < 2 || c.f.Partial {
		return
	}
	type rated struct {
		cut
		left int
	}
	var hopeful []rated
	for _, suspect := range c.suspects() {
		t := c.try([]cut{suspect})
		if cured, left := c.judge(t); len(cured) > 1 && left < len(c.found) {
			if hopeful = append(hopeful, rated{suspect, left}); left == 0 {
				break
			}
		}
	}
	slices.SortStableFunc(hopeful, func(a, b rated) int { return a.left - b.left })
	var cuts []cut
	var causes []*finding
	for _, h := range hopeful {
		if len(c.found) < 2 {
			break
		}
		t := c.try(append(slices.Clip(cuts), h.cut))
		cured, _ := c.judge(t)
		if len(cured) > 1 && slices.ContainsFunc(cured, isError) {
			cuts, causes = t.cuts, append(causes, c.cause(t, cured))
			c.found = slices.DeleteFunc(c.found, t.cures(c))
		}
	}
	c.found = append(causes, c.found...)
}

func isError(p *finding) bool { return p.Severity == Error }

// suspects returns the cuts worth trying, those that most findings point at first.
func (c *checker) suspects() []cut {
	votes := map[cut]int{}
	var all []cut
	vote := func(s cut, weight int) {
		if votes[s] == 0 {
			all = append(all, s)
		}
		votes[s] += weight
	}
	for _, p := range c.found {
		for _, e := range p.Edges[:min(len(p.Edges), longestList)] {
			vote(cut(e), 3)
			c.doubtEntries(p, e.To)
		}
		for _, s := range p.suspects {
			vote(s, 1)
		}
	}
	slices.SortStableFunc(all, func(a, b cut) int { return cmp.Compare(votes[b], votes[a]) })
	return all[:min(len(all), suspectsTried(len(c.x.Graph().Blocks)))]
}

// try checks a copy of the function with some cuts made.
func (c *checker) try(cuts []cut) *trial {
	t := &trial{cuts: cuts, stripped: map[ir.BlockID]bool{}}
	e := ir.NewEditor(&ir.Module{Funcs: []*ir.Func{c.f}})
	e.Open(0)
	for _, s := range cuts {
		instrs := e.Block(s.From).Instrs
		if s.To == ir.NoBlock {
			t.stripped[s.From] = true
			for i, in := range slices.Backward(slices.Clone(instrs)) {
				if in.Kind.IsMerge() {
					e.Remove(s.From, i)
				}
			}
			continue
		}
		t.cutsBranch = true
		term := instrs[len(instrs)-1].Copy()
		for i, to := range term.Targets {
			if to == s.To {
				term.Targets[i] = ir.NoBlock
			}
		}
		e.Replace(s.From, len(instrs)-1, term)
	}
	t.result = newChecker(c.m, flow.Analyze(e.Func()), c.profile)
	t.result.trial = t
	t.result.checkGraph()
	return t
}

// cures returns a test of whether a finding of c is gone. One that is only
// hidden, because the cuts made its block unreachable, is not.
func (t *trial) cures(c *checker) func(*finding) bool {
	return func(p *finding) bool {
		if _, stays := t.result.known[p.key]; stays {
			return false
		}
		return !slices.ContainsFunc(p.Blocks[:1], func(b ir.BlockID) bool {
			return c.x.Structural().Reachable(b) && !t.result.x.Structural().Reachable(b)
		})
	}
}

// judge returns the findings that a trial cures, and how many it leaves or adds.
func (c *checker) judge(t *trial) (cured []*finding, left int) {
	cures := t.cures(c)
	left = len(t.result.known)
	for _, p := range c.found {
		if cures(p) {
			cured = append(cured, p)
		} else if _, counted := t.result.known[p.key]; !counted {
			left++
		}
	}
	return cured, left
}

// cause makes one finding of those that the last cut of t cured.
func (c *checker) cause(t *trial, cured []*finding) *finding {
	last := t.cuts[len(t.cuts)-1]
	fit := func(p *finding) int {
		switch {
		case !isError(p):
			return 0
		case last.To == ir.NoBlock && slices.Contains(p.Instrs, c.declaration(last.From).ID):
			return 3
		case slices.Contains(p.Edges, Edge(last)):
			return 2
		}
		return 1
	}
	best := slices.MaxFunc(cured, func(a, b *finding) int { return fit(a) - fit(b) })
	if last.To != ir.NoBlock {
		best = c.blameEdge(t, best, Edge(last))
	} else if fit(best) < 3 || best.Edges != nil {
		best.Message += " The likeliest cause is the merge declaration in " + c.name(last.From) + "."
		best.Blocks, best.Edges = slices.Insert(best.Blocks, 0, last.From), nil
		best.Line = 0
		best.in(c.declaration(last.From))
	}
	var others []string
	for _, p := range cured {
		if isError(p) && p.Rule != best.Rule && !slices.Contains(others, p.Rule) {
			others = append(others, p.Rule)
		}
	}
	if len(others) > 0 {
		best.Message += " The same mistake breaks " + sentence(others[:min(len(others), longestList)]) + "."
	}
	return best
}

// blameEdge returns a finding about e, which is p if that can be made to fit.
// The trial's constructs are the ones that were meant, so they tell whether e
// enters one from the side.
func (c *checker) blameEdge(t *trial, p *finding, e Edge) *finding {
	if nest := t.result.x.Constructs(); c.profile.Structured {
		k := nest.Around(e.To)
		rule := enterAtHeader
		if k != nil && k.Head == e.To { // a case or a continue target
			if k.Kind == flow.ContinueConstruct {
				rule = continueEntry
			}
			k = k.Parent
		}
		if k != nil && !nest.Of(e.From).Within(k) {
			p = &finding{Problem: Problem{Rule: rule, Func: c.f.Name, Edges: []Edge{e}}}
			c.describeEntry(p.on(e.From, e.To).in(c.term(e.From)), k, e)
			return p
		}
	}
	if len(p.Edges) == 0 || p.Edges[0] != e {
		p.Message += " The likeliest cause is the edge " + c.arrow(e) + "."
		p.Blocks, p.Edges = slices.Insert(p.Blocks, 0, e.From, e.To), []Edge{e}
	}
	return p
}
