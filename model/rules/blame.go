package rules

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
)

// A blamer finds the one wrong edge or declaration behind a group of violations.
//
// One wrong edge changes who dominates whom, and so breaks rules far from itself:
//
//	  entry           The edge entry → use is the mistake. It breaks def-dominates-use for each
//	  /   \           value of def, and phi-parents in use. Without that edge, all of those
//	def    |          violations are gone, so they are reported as one error, on that edge.
//	  \   /
//	   use
//
// The cause is found by experiment. Each violation names some suspects, which become repair candidates: take an edge
// or a declaration away, or point it elsewhere. A trial makes such a repair in a copy of the function, and checks the
// copy. Block ids survive the edit, so a violation has the same key in both, and it is cured if the copy lacks that
// key. Each candidate is first tried alone. Those that explain something are then applied on top of each other, the
// best first.
//
// The invariant is that each violation ends up in exactly one finding, and that a repair is believed only if it lowers
// the number of violations without merely making their blocks unreachable. So blame never turns an invalid function
// into a valid one. The number of trials is bounded, which keeps the cost linear in the size of the function.
type blamer struct {
	*checker            // of the function as it is
	open     []*finding // those that no repair has explained yet
}

// blame returns the findings of c, with one in place of each group that a single repair cures.
func blame(c *checker) []*finding {
	bl := &blamer{checker: c, open: c.found}
	if !slices.ContainsFunc(bl.open, isError) || c.f.Partial || bl.unstructured() {
		return bl.open
	}
	var causes []*finding
	var made []repair
	left := len(bl.open)
	for _, t := range bl.promisingTrials() {
		if len(bl.open) == 0 {
			break
		}
		last := t.repairs[0]
		if made != nil || t.result == nil {
			t = bl.try(append(slices.Clip(made), last))
		}
		cured, rest, now := bl.compare(t)
		if bl.explains(last, cured, left-now) {
			causes = append(causes, bl.cause(t, cured))
			bl.open = rest
			made = t.repairs
			left = now
		}
	}
	return append(causes, bl.open...)
}

// unstructured reports whether the function seems never to have been given its
// declarations. No one edge is then to blame.
func (bl *blamer) unstructured() bool {
	lacking := 0
	for _, p := range bl.open {
		if isError(p) && (p.Rule == branchNeedsMerge || p.Rule == switchNeedsMerge || p.Rule == backEdgeToLoop) {
			lacking++
		}
	}
	return lacking > searchLimit || lacking > 1 && !slices.ContainsFunc(bl.x.Graph().Blocks, bl.isDeclaredTarget)
}

// promisingTrials tries each suspect alone, and returns those that explain
// something, the best first. Only a perfect one keeps its result.
func (bl *blamer) promisingTrials() []*trial {
	var promising []*trial
	left, spare := map[*trial]int{}, bl.trialBudget()/2
	for _, suspect := range bl.suspects() {
		t := bl.try([]repair{suspect})
		cured, _, now := bl.compare(t)
		if !bl.explains(suspect, cured, len(bl.open)-now) {
			continue
		}
		if suspect.drops() {
			retargets := firstN(declarationRepairs(t.result, suspect), spare)
			spare -= len(retargets)
			if repaired := bl.firstRepair(retargets, now); repaired != nil {
				t = repaired
			} else if !slices.ContainsFunc(cured, suspect.isNamedBy) &&
				!slices.ContainsFunc(cured, isMoreThanCrossing) {
				continue
			}
		}
		if now == 0 {
			return []*trial{t}
		}
		t.result = nil
		left[t] = now
		promising = append(promising, t)
	}
	slices.SortStableFunc(promising, func(a, b *trial) int { return left[a] - left[b] })
	return promising
}

// firstRepair returns the first trial of some repairs that leaves no more than most findings.
func (bl *blamer) firstRepair(repairs []repair, most int) *trial {
	for _, s := range repairs {
		t := bl.try([]repair{s})
		if _, _, left := bl.compare(t); left <= most {
			return t
		}
	}
	return nil
}

// explains reports whether to believe that a repair removed the cause of the findings that it cured. gain is by how
// many it lowered their total. Any single finding can be cured somehow, so such a cure counts only if it also makes an
// orphaned block reachable again.
func (bl *blamer) explains(s repair, cured []*finding, gain int) bool {
	revives := s.decl == nil && s.dest != ir.NoBlock && bl.isOrphan(s.dest)
	if len(cured) < 2 && !revives || !slices.ContainsFunc(cured, isError) {
		return false
	}
	return gain > 1 || gain > 0 && (!s.drops() || slices.ContainsFunc(cured, s.isNamedBy))
}

// isMoreThanCrossing reports whether p is more than an edge across a boundary. Dropping
// a declaration makes all of those legal, so that alone proves nothing.
func isMoreThanCrossing(p *finding) bool { return p.Rule != structuredExit && p.Rule != enterAtHeader }

func isError(p *finding) bool { return p.Severity == Error }

// isNamedBy reports whether p is an error about the very thing that s edits.
func (s repair) isNamedBy(p *finding) bool {
	if s.decl != nil {
		return isError(p) && slices.Contains(p.Instrs, s.decl.ID)
	}
	return isError(p) && slices.Contains(p.Edges, s.Edge)
}

// cause makes one finding of those that the last repair of t cured.
func (bl *blamer) cause(t *trial, cured []*finding) *finding {
	s := t.repairs[len(t.repairs)-1]
	i := slices.IndexFunc(cured, s.isNamedBy)
	if i < 0 {
		i = slices.IndexFunc(cured, isError)
	}
	p := cured[i]
	if s.decl != nil {
		bl.blameDeclaration(p, s)
	} else {
		p = bl.blameEdge(t.result.x, p, s)
	}
	var others []string
	p.covers = nil
	for _, other := range cured {
		p.covers = append(p.covers, other.key)
		if isError(other) && other.Rule != p.Rule && !slices.Contains(others, other.Rule) {
			others = append(others, other.Rule)
		}
	}
	if len(others) > 0 {
		p.also = " This also breaks " + phrase.And(firstN(others, longestList)) + "."
	}
	return p
}

// blameDeclaration makes p a finding about the declaration of s.
func (bl *blamer) blameDeclaration(p *finding, s repair) {
	if !s.drops() || !s.isNamedBy(p) || p.Edges != nil {
		p.advise("The likeliest cause is the merge declaration in " + bl.name(s.From) + ".")
	}
	switch {
	case s.decl != bl.declaration(s.From): // a Fix edits a block's first declaration
	case s.To != ir.NoBlock && s.role == mergeRole:
		p.candidates = []Fix{newFix(SetMerge, s.From, s.To, s.dest)}
	case s.To != ir.NoBlock:
		p.candidates = []Fix{newFix(SetContinue, s.From, s.To, s.dest)}
	case s.dest != ir.NoBlock:
		p.candidates = []Fix{newFix(MoveDeclaration, s.From, ir.NoBlock, s.dest)}
	}
	p.Blocks = slices.Insert(p.Blocks, 0, s.From)
	p.Edges = nil
	p.Line = int(s.decl.Line)
	p.Instrs = []ir.InstrID{s.decl.ID}
}

// blameEdge returns a finding about the edge of s, which is p if that fits.
// The constructs that were meant tell whether the edge enters one from the side.
func (bl *blamer) blameEdge(meant *flow.Facts, p *finding, s repair) *finding {
	e := s.Edge
	first := len(p.Edges) > 0 && p.Edges[0] == e
	if k := sideEntered(meant.Constructs(), e); k != nil && bl.profile.Structured &&
		(!first || p.Rule != structuredExit) {
		p = &finding{Problem: Problem{Rule: entryRule(k, e), Func: bl.f.Name, Edges: []Edge{e}}}
		bl.describeEntry(p.on(e.From, e.To).in(bl.term(e.From)), k, e)
	} else if !first {
		p.advise("The likeliest cause is the edge " + bl.arrow(e) + ".")
		p.Blocks = slices.Insert(p.Blocks, 0, e.From, e.To)
		p.Edges = []Edge{e}
		p.Line = 0
		p.in(bl.term(e.From))
	}
	if s.dest != ir.NoBlock {
		p.candidates = slices.Insert(p.candidates, 0, newFix(Retarget, e.From, e.To, s.dest))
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
