package simplify

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// shrinkSwitches turns each switch into a jump or a branch if it can be one. A
// case that goes where the default does counts as none. No path changes, so the
// facts from before the first edit serve for all.
func shrinkSwitches(w *rewire.Rewirer) {
	w.Phase("shrink switches")
	x := flow.Analyze(w.Func())
	for _, b := range x.Graph().RPO {
		term := w.Block(b).Term()
		if term == nil || term.Kind != ir.Switch {
			continue
		}
		var cases []int
		for i, to := range term.Targets {
			if to != term.Targets[0] {
				cases = append(cases, i)
			}
		}
		isUndefined := func(to ir.BlockID) bool { return w.Block(to) == nil }
		switch {
		case len(cases) > 1 || slices.ContainsFunc(term.Targets, isUndefined) || isNeeded(w, x, b, len(cases)):
		case len(cases) == 0:
			toJump(w, b)
		default:
			toBranch(w, b, cases[0])
		}
	}
}

// isNeeded reports whether an edge is legal only because b declares a switch.
func isNeeded(w *rewire.Rewirer, x *flow.Facts, b ir.BlockID, cases int) bool {
	_, merge := declared(w.Block(b))
	if merge == ir.NoBlock {
		return false
	}
	g, own := x.Graph(), x.Constructs().Of(b)
	if w.Block(merge) == nil || !g.Reachable(merge) && cases == 0 {
		return true // the declaration is all that holds the merge block in place
	}
	for _, to := range g.Succs(b) {
		fallsInto := func(p ir.BlockID) bool { return p != b && !x.StructuralDom().Dominates(to, p) }
		if to != merge && slices.ContainsFunc(g.Preds(to), fallsInto) {
			return true
		}
	}
	return slices.ContainsFunc(g.Preds(merge), func(p ir.BlockID) bool {
		if p == b || x.StructuralDom().Dominates(merge, p) {
			return false
		}
		c := x.Constructs().Of(p)
		isNested := c == nil || c.Kind != flow.CaseConstruct || c.Parent != own
		return isNested || cases == 0 && len(g.Succs(p)) > 1
	})
}

func toJump(w *rewire.Rewirer, b ir.BlockID) {
	to := w.Block(b).Targets()[0]
	w.SetTerm(b, rewire.Jump(to))
	setPhiEntries(w, to, b, b)
	reason := fmt.Sprintf("The switch in %s goes to %s whatever the value, so it becomes a jump",
		w.Marked(b), w.Marked(to))
	if at, _ := declared(w.Block(b)); at >= 0 {
		w.Remove(b, at)
		reason += ", which declares no merge"
	}
	w.Step(reason+".", b, to)
}

func toBranch(w *rewire.Rewirer, b ir.BlockID, only int) {
	term := w.Block(b).Term()
	yes, no := term.Targets[only], term.Targets[0]
	cond := w.Compute(b, w.Build().Equal("is_"+w.Stem(yes), term.Args[0], term.Args[only]))
	w.SetTerm(b, ir.Instr{Kind: ir.Branch, Args: []ir.Operand{cond}, Targets: []ir.BlockID{yes, no}})
	setPhiEntries(w, no, b, b)
	w.Step(fmt.Sprintf("The switch in %s has one case besides its default, so it becomes a test for %s: "+
		"true goes to %s, and false to %s.",
		w.Marked(b), w.Module().OperandText(w.Func(), term.Args[only]), w.Marked(yes), w.Marked(no)), b, yes, no)
}
