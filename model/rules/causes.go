package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
)

// keepCauses replaces each group of findings that one cut cures by one finding.
//
// One wrong edge changes who dominates whom, and so breaks rules far from
// itself. Its cause is found by experiment: cut a suspect out of a copy of the
// function, check the copy, and see which findings are gone. The experiments
// are few, so the cost stays linear. What they do not explain is reported as found.
func (c *checker) keepCauses() {
	if !slices.ContainsFunc(c.found, isError) || c.f.Partial || c.unstructured() {
		return
	}
	var causes []*finding
	var made []cut
	left := len(c.found)
	for _, t := range c.hopefulTrials() {
		if len(c.found) == 0 {
			break
		}
		last := t.cuts[0]
		if made != nil || t.result == nil {
			t = c.try(append(slices.Clip(made), last))
		}
		if cured, rest, now := c.judge(t); c.explains(last, cured, left-now) {
			causes = append(causes, c.cause(t, cured))
			c.found, made, left = rest, t.cuts, now
		}
	}
	c.found = append(causes, c.found...)
}

// unstructured reports whether the function seems never to have been given its
// declarations. No one edge is then to blame.
func (c *checker) unstructured() bool {
	lacking := 0
	for _, p := range c.found {
		if isError(p) && (p.Rule == branchNeedsMerge || p.Rule == switchNeedsMerge || p.Rule == backEdgeToLoop) {
			lacking++
		}
	}
	return lacking > farthestLook || lacking > 1 && !slices.ContainsFunc(c.x.Graph().Blocks, c.claimed)
}

// hopefulTrials tries each suspect alone, and returns those that explain
// something, the best first. Only a perfect one keeps its result.
func (c *checker) hopefulTrials() []*trial {
	var hopeful []*trial
	left, spare := map[*trial]int{}, c.afford()/2
	for _, suspect := range c.suspects() {
		t := c.try([]cut{suspect})
		cured, _, now := c.judge(t)
		if !c.explains(suspect, cured, len(c.found)-now) {
			continue
		}
		if suspect.drops() {
			mends := few(t.result.mends(suspect), spare)
			spare -= len(mends)
			if mended := c.firstCure(mends, now); mended != nil {
				t = mended
			} else if !slices.ContainsFunc(cured, suspect.named) && !slices.ContainsFunc(cured, isNoExit) {
				continue
			}
		}
		if now == 0 {
			return []*trial{t}
		}
		hopeful, left[t], t.result = append(hopeful, t), now, nil
	}
	slices.SortStableFunc(hopeful, func(a, b *trial) int { return left[a] - left[b] })
	return hopeful
}

// firstCure returns the first trial of some cuts that leaves no more than most findings.
func (c *checker) firstCure(cuts []cut, most int) *trial {
	for _, s := range cuts {
		t := c.try([]cut{s})
		if _, _, left := c.judge(t); left <= most {
			return t
		}
	}
	return nil
}

// explains reports whether to believe that a cut removed the cause of some
// findings, given by how many it lowered the total. Any finding can be cured
// somehow, so a cure for just one counts only if it revives an orphan too.
func (c *checker) explains(s cut, cured []*finding, gain int) bool {
	revives := s.decl == nil && s.home != ir.NoBlock && c.isOrphan(s.home)
	if len(cured) < 2 && !revives || !slices.ContainsFunc(cured, isError) {
		return false
	}
	return gain > 1 || gain > 0 && (!s.drops() || slices.ContainsFunc(cured, s.named))
}

// isNoExit reports whether p is more than an edge across a boundary. Dropping
// a declaration makes all of those legal, so that alone proves nothing.
func isNoExit(p *finding) bool { return p.Rule != structuredExit && p.Rule != enterAtHeader }

func isError(p *finding) bool { return p.Severity == Error }

// named reports whether p is an error about the very thing that s cuts.
func (s cut) named(p *finding) bool {
	if s.decl != nil {
		return isError(p) && slices.Contains(p.Instrs, s.decl.ID)
	}
	return isError(p) && slices.Contains(p.Edges, s.Edge)
}

// cause makes one finding of those that the last cut of t cured.
func (c *checker) cause(t *trial, cured []*finding) *finding {
	s := t.cuts[len(t.cuts)-1]
	i := slices.IndexFunc(cured, s.named)
	if i < 0 {
		i = slices.IndexFunc(cured, isError)
	}
	p := cured[i]
	if s.decl != nil {
		c.blameDeclaration(p, s)
	} else {
		p = c.blameEdge(t.result.x, p, s)
	}
	var others []string
	for _, other := range cured {
		if isError(other) && other.Rule != p.Rule && !slices.Contains(others, other.Rule) {
			others = append(others, other.Rule)
		}
	}
	if len(others) > 0 {
		p.also = " This also breaks " + phrase.And(few(others, longestList)) + "."
	}
	return p
}

func (c *checker) blameDeclaration(p *finding, s cut) {
	switch {
	case s.To != ir.NoBlock:
		p.on(s.home).fix = c.name(s.From) + " should probably declare " + c.name(s.home) + " as its " +
			[...]string{"merge", "continue target"}[s.role] + ", instead of " + c.name(s.To) + "."
	case s.home != ir.NoBlock:
		p.on(s.home).fix = "The merge declaration in " + c.name(s.From) + " probably belongs in " + c.name(s.home) + "."
	case !s.named(p) || p.Edges != nil:
		p.fix = "The likeliest cause is the merge declaration in " + c.name(s.From) + ", which may name the wrong block."
	}
	p.Blocks, p.Edges, p.Line = slices.Insert(p.Blocks, 0, s.From), nil, int(s.decl.Line)
	p.Instrs = []ir.InstrID{s.decl.ID}
}

// blameEdge returns a finding about the edge of s, which is p if that fits.
// The constructs that were meant tell whether the edge enters one from the side.
func (c *checker) blameEdge(meant *flow.Facts, p *finding, s cut) *finding {
	e := s.Edge
	first := len(p.Edges) > 0 && p.Edges[0] == e
	if k := sideEntered(meant.Constructs(), e); k != nil && c.profile.Structured && (!first || p.Rule != structuredExit) {
		p = &finding{Problem: Problem{Rule: entryRule(k, e), Func: c.f.Name, Edges: []Edge{e}}}
		c.describeEntry(p.on(e.From, e.To).in(c.term(e.From)), k, e)
	} else if !first {
		p.fix = "The likeliest cause is the edge " + c.arrow(e) + "."
		p.Blocks, p.Edges, p.Line = slices.Insert(p.Blocks, 0, e.From, e.To), []Edge{e}, 0
		p.in(c.term(e.From))
	}
	if s.home != ir.NoBlock {
		p.on(s.home).fix = c.name(e.From) + " should probably branch to " + c.name(s.home) + " instead of " + c.name(e.To) + "."
	}
	return p
}

// sideEntered returns the construct that e enters other than at its header, or nil.
func sideEntered(nest *flow.Nest, e Edge) *flow.Construct {
	k := nest.Around(e.To)
	outer := k
	if k != nil && k.Head == e.To { // a case or a continue target
		outer = k.Parent
	}
	if k == nil || nest.Of(e.From).Within(outer) {
		return nil
	}
	return k
}
