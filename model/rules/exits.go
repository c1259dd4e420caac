package rules

import (
	"strconv"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// checkEdges checks every branch against the constructs that it leaves or enters.
func (s *structure) checkEdges() {
	if len(s.nest.All) == 0 {
		return
	}
	for _, b := range s.g.Blocks {
		if s.g.Reachable(b) {
			for _, to := range s.x.Graph().Succs(b) {
				s.checkEdge(s.nest.Of(b), Edge{b, to})
			}
		}
	}
}

func (s *structure) checkEdge(k *flow.Construct, e Edge) {
	inContinue := k != nil && k.Loop != nil && k.Loop.Kind == flow.ContinueConstruct
	if s.g.IsBack(e.From, e.To) {
		if inContinue && e.To == declarer(k.Loop) {
			s.checkContinueEdge(k, e)
		} else if own := s.nest.Of(e.To); k != nil && k != own && s.isLatchOf(own, e) {
			s.illegalExit(k, e)
		}
		return
	}
	switch kind := crossing(s.nest, k, e); {
	case kind == Break && inContinue:
		s.checkContinueEdge(k, e)
	case kind == FallThrough:
		if s.inLiveCase(k, e.From) {
			s.fallthroughs[k.Head] = append(s.fallthroughs[k.Head], e)
		}
	case kind == Irregular:
		s.irregular(k, e)
	case kind == Plain && k != nil && k == k.Loop && s.isLatchOf(k, Edge{e.From, declarer(k)}):
		s.illegalExit(k, e) // a continue construct ends at its back-edge block
	}
}

// isLatchOf reports whether e is the one back edge of a loop, and is rightly
// placed after the continue target. k is the loop or its continue construct.
func (s *structure) isLatchOf(k *flow.Construct, e Edge) bool {
	if k == nil || k != k.Loop || declarer(k) != e.To || !s.defined(k.Continue) || k.Continue == k.Merge {
		return false
	}
	if !s.dom.Dominates(e.To, k.Continue) || k.Continue == e.To && e.From != e.To {
		return false
	}
	latches := s.latches[e.To]
	return len(latches) == 1 && latches[0] == e.From && s.dom.Dominates(k.Continue, e.From)
}

// irregular reports an edge that crosses a boundary in no permitted way.
func (s *structure) irregular(k *flow.Construct, e Edge) {
	for k != nil && (!s.defined(k.Merge) || k.Kind == flow.LoopConstruct && !s.defined(k.Continue)) {
		k = k.Parent
		if crossing(s.nest, k, e) != Irregular { // where it ends is unknown
			return
		}
	}
	arrives := s.nest.Around(e.To)
	switch {
	case s.followsFromMissingMerge(e):
	case k != nil && k.Kind == flow.SwitchConstruct && k.Head == e.From: // checkSwitch reports it
	case k == nil || arrives.Within(k):
		s.illegalEntry(arrives, e)
	case k.Kind == flow.CaseConstruct && arrives == k.Parent && !s.inLiveCase(k, e.From):
		if p := s.warn(structuredExit, k.Head, e.To); p != nil {
			p.Edges = []Edge{e}
			s.describeExit(p.on(e.From, e.To).in(s.term(e.From)), k, e)
		}
	case arrives != nil && !k.Within(arrives) && k.Kind != flow.ContinueConstruct &&
		(arrives.Head != e.To || !k.Within(arrives.Parent)):
		s.illegalEntry(arrives, e)
	default:
		s.illegalExit(k, e)
	}
}

// illegalEntry reports an edge from outside into the middle of k.
func (s *structure) illegalEntry(k *flow.Construct, e Edge) {
	if skip, ok := s.skipOf(k, e); ok {
		s.illegalExit(s.nest.Of(skip.From), skip)
	} else if p := s.addEdge(entryRule(k, e), e.From, e.To, e); p != nil {
		s.describeEntry(p, k, e)
	}
}

// skipOf returns a branch that jumps over the merge of k to the target of e,
// if e leads there from that merge. Such a branch draws its target into k, so
// that e only seems to enter. The order of the file tells which was meant.
func (s *structure) skipOf(k *flow.Construct, e Edge) (Edge, bool) {
	if !s.defined(k.Merge) || !s.dom.Dominates(k.Merge, e.From) || s.place[e.To] < s.place[k.Merge] ||
		s.isDeclaredTarget(e.To) {
		return e, false
	}
	for _, from := range firstN(s.x.Graph().Preds(e.To), searchLimit) {
		if s.nest.Of(from).Within(k) && s.place[from] < s.place[k.Merge] {
			return Edge{from, e.To}, true
		}
	}
	return e, false
}

func entryRule(k *flow.Construct, e Edge) string {
	if k.Kind == flow.ContinueConstruct && k.Head == e.To {
		return continueEntry
	}
	return enterAtHeader
}

func (c *checker) describeEntry(p *finding, k *flow.Construct, e Edge) {
	from, to := c.name(e.From), c.name(e.To)
	if k.Kind == flow.CaseConstruct || k.Kind == flow.ContinueConstruct {
		k = k.Parent
	}
	p.on(k.Head).suspectHeaders(k.Head)
	toHeader := newFix(Retarget, e.From, e.To, k.Head)
	if p.Rule == continueEntry {
		p.say("continues from outside", "%s branches to %s, the continue target of %s, from outside that loop.",
			from, to, c.construct(k))
		p.advise("A loop is entered only at its header.", toHeader)
		return
	}
	also := ""
	if cycle := c.x.Loops().Of(e.To); cycle != nil && cycle.Irreducible() && !c.x.Loops().Contains(cycle, e.From) {
		also = ", which makes a cycle irreducible"
	}
	p.say("enters a "+noun(k.Kind), "%s jumps to %s, into the middle of %s%s.", from, to, c.construct(k), also)
	p.advise("A construct is entered only at its header.", toHeader)
}

// illegalExit reports an edge out of k. Edges from k to one block are one problem.
func (s *structure) illegalExit(k *flow.Construct, e Edge) {
	rule := structuredExit
	if k == k.Loop && (k.Kind == flow.ContinueConstruct || k.Continue == k.Head) {
		rule = continueExit
	}
	if s.followsFromMissingMerge(e) {
		return
	}
	if p := s.addEdge(rule, k.Head, e.To, e); p != nil {
		s.describeExit(p, k, e)
	}
}

func (s *structure) describeExit(p *finding, k *flow.Construct, e Edge) {
	from := s.name(e.From)
	to := s.name(e.To)
	inner := s.construct(k)
	p.on(k.Head).suspectHeaders(declarer(k))
	if k.Loop != nil {
		p.suspectHeaders(declarer(k.Loop))
	}
	if k.Switch != nil {
		p.suspectHeaders(k.Switch.Head)
	}
	arrives, loops := s.nest.Around(e.To), s.loopsLeft(k, e.To)
	leaveBy := func(merge ir.BlockID) Fix { return newFix(LeaveByMerge, e.From, e.To, merge) }
	switch {
	case p.Rule == continueExit:
		p.say("leaves continue construct", "%s branches to %s from the continue construct of loop %s.",
			from, to, s.name(declarer(k)))
		p.advise("That may lead only to the loop's header or its merge.", newFix(Retarget, e.From, e.To, k.Merge))
	case loops > 1:
		count := strconv.Itoa(loops)
		if loops == searchLimit {
			count += " or more"
		}
		p.say("leaves "+count+" loops",
			"%s jumps to %s, out of %s loops at once. From loop %s it may only break to %s or continue at %s.",
			from, to, count, s.name(declarer(k.Loop)), s.name(k.Loop.Merge), s.name(k.Loop.Continue))
		p.advise("Leaving several loops takes a flag that each merge tests.", leaveBy(k.Loop.Merge))
	case loops == 1, k.Kind == flow.LoopConstruct:
		p.say("skips loop merge", "%s jumps to %s, out of loop %s but not through its merge %s.",
			from, to, s.name(declarer(k.Loop)), s.name(k.Loop.Merge))
		p.advise("A loop is left only through its merge.", leaveBy(k.Loop.Merge))
	case k.Kind == flow.CaseConstruct:
		p.say("leaves its case",
			"%s jumps to %s, out of %s of switch %s. A case may only fall into another, break to %s, or break or "+
				"continue a loop.", from, to, inner, s.name(k.Parent.Head), s.name(k.Merge))
		p.advise("Code that cases share belongs after the merge, or is copied.", leaveBy(k.Merge))
	case arrives != nil && arrives.Kind == flow.CaseConstruct && arrives.Head == e.To && k.Switch == arrives.Parent:
		p.say("nested fall-through", "%s falls into case %s from inside %s.", from, to, inner)
		p.advise("A case falls through only after its inner constructs have merged.", leaveBy(k.Merge))
	default:
		p.say("skips a merge", "%s jumps to %s, out of %s but not through its merge %s.",
			from, to, inner, s.name(k.Merge))
		p.advise("Skipping the code after a merge takes a flag.", leaveBy(k.Merge))
	}
}

// declarer returns the block whose merge declaration made k.
func declarer(k *flow.Construct) ir.BlockID {
	if k.Kind == flow.CaseConstruct || k.Kind == flow.ContinueConstruct {
		return k.Parent.Head
	}
	return k.Head
}

// loopsLeft counts the loops round k that do not hold b, up to searchLimit.
func (s *structure) loopsLeft(k *flow.Construct, b ir.BlockID) int {
	n := 0
	for ; k != nil && k.Loop != nil && n < searchLimit; k = k.Parent {
		k = k.Loop
		if k.Kind == flow.ContinueConstruct {
			k = k.Parent
		}
		if s.nest.Of(b).Within(k) {
			break
		}
		n++
	}
	return n
}
