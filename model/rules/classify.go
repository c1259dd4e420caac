package rules

import (
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// EdgeKind says what an edge means among the declared constructs.
type EdgeKind uint8

// The kinds of edge.
const (
	Plain       EdgeKind = iota // stays in its construct, or goes to its selection's merge
	Break                       // to the innermost loop's merge
	Continue                    // to the innermost loop's continue target
	BackEdge                    // closes a cycle, declared or not
	FallThrough                 // from a case to another of its switch
	SwitchBreak                 // to the innermost switch's merge
	Irregular                   // crosses a construct's boundary in none of those ways
)

func (k EdgeKind) String() string {
	return [...]string{"plain", "break", "continue", "back edge", "fall-through", "switch break", "irregular"}[k]
}

// Classify returns the kind of a branch, in constant time. It describes and
// does not judge: the guilty edges are those of the Problems. An edge from a
// structurally unreachable block, or to an undefined one, is Plain.
func Classify(x *flow.Facts, from, to ir.BlockID) EdgeKind {
	g := x.Structural()
	if x.Func.Block(from) == nil || x.Func.Block(to) == nil || !g.Reachable(from) {
		return Plain
	}
	if g.IsBack(from, to) {
		return BackEdge
	}
	return crossing(x.Constructs(), x.Constructs().Of(from), Edge{from, to})
}

// crossing classifies an edge that is no back edge, and starts in construct k.
func crossing(nest *flow.Nest, k *flow.Construct, e Edge) EdgeKind {
	arrives := nest.Around(e.To)
	if k == nil {
		if arrives == nil {
			return Plain
		}
		return Irregular
	}
	entersCase := arrives != nil && arrives.Kind == flow.CaseConstruct && arrives.Head == e.To
	switch {
	case k.Kind == flow.SelectionConstruct && e.To == k.Merge:
		return Plain
	case k.Kind == flow.SwitchConstruct && (e.To == k.Merge && e.From == k.Head || entersCase && arrives.Parent == k):
		return Plain
	case k.Switch != nil && e.To == k.Switch.Merge:
		return SwitchBreak
	case k.Loop != nil && e.To == k.Loop.Merge:
		return Break
	case k.Loop != nil && e.To == k.Loop.Continue:
		return Continue
	case arrives == k:
		return Plain
	case entersCase && k.Kind == flow.CaseConstruct && arrives.Parent == k.Parent:
		return FallThrough
	}
	return Irregular
}
