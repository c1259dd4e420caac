package mend

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// Retarget makes a block branch to another in place of old. The phis of old lose that edge, and those of the new
// target get a value for it, which the step names. A value whose definition no longer dominates a use goes through a
// variable, in a step of its own.
func Retarget(from, old, to ir.BlockID) timeline.Pass {
	return edit(func(w *rewire.Rewirer) error {
		if err := checkEdge(w, from, old); err != nil {
			return err
		}
		switch {
		case to == old:
			return rewire.RefuseAt(from, "%s already branches to %s.", w.Name(from), w.Name(to))
		case to == w.Func().Entry() && !profile(w).FreeEntry:
			return rewire.RefuseAt(to, "Nothing may branch to the entry block, %s.", w.Name(to))
		case w.HasPad(to):
			return rewire.RefuseAt(to, "%s is an exception pad, to which nothing may branch.", w.Name(to))
		}
		reason := fmt.Sprintf("%s now branches to %s instead of %s.", w.Marked(from), w.Marked(to), w.Marked(old))
		reason += extendPhis(w, from, old, to)
		w.Redirect(from, old, to)
		if at, decl := w.Block(from).Find(ir.SelectionMerge); decl != nil && w.Block(from).Term().Kind == ir.Jump {
			w.Remove(from, at)
			reason += " It has one successor left, and so no merge."
		}
		if w.Block(old) != nil {
			w.DropPhiEntries(old, func(p ir.BlockID) bool { return p == from })
		}
		reason += undefineLost(w)
		finish(w, reason, from, to)
		return w.RepairValues(func(_, _ ir.BlockID) bool { return false })
	})
}

// extendPhis gives the phis of to a value for the edge that is about to move there from old. It returns a sentence
// to add to the step's reason, or nothing.
func extendPhis(w *rewire.Rewirer, from, old, to ir.BlockID) string {
	vars := newVariables(w.Func())
	var choices []string
	for _, phi := range w.Phis(to) {
		if slices.Contains(phi.Targets, from) {
			continue
		}
		value, found := vars.valueOnEdge(phi, from, old)
		if !found {
			value = w.Build().Undef(w.Func().Values[phi.Results[0]].Type)
		}
		longer := phi.Copy()
		longer.Args = append(longer.Args, value)
		longer.Targets = append(longer.Targets, from)
		w.Replace(to, w.IndexOf(to, phi.ID), longer)
		choices = append(choices, w.MarkedValue(phi.Results[0])+" takes "+w.Module().OperandText(w.Func(), value))
	}
	if choices == nil {
		return ""
	}
	return " On that edge, the phi " + phrase.And(choices) + "."
}

// undefineLost puts an undefined value in place of each that can no longer be computed: one that is needed in a
// reachable block and defined in an unreachable one, or a phi with no entries. It returns a sentence, or nothing.
func undefineLost(w *rewire.Rewirer) string {
	g := flow.New(w.Func())
	dead := make([]bool, len(w.Func().Values))
	gone := make([]bool, len(dead))
	for _, b := range g.Blocks {
		for at, in := range slices.Backward(slices.Clone(w.Block(b).Instrs)) {
			for _, v := range in.Results {
				dead[v] = !g.Reachable(b)
			}
			if in.Kind == ir.Phi && len(in.Args) == 0 {
				gone[in.Results[0]] = true
				w.Remove(b, at)
			}
		}
	}
	var lost []ir.Value
	for _, b := range g.Blocks {
		for at, in := range slices.Clone(w.Block(b).Instrs) {
			for i, arg := range in.Args {
				needed := b
				if in.Kind == ir.Phi {
					needed = in.Targets[i]
				}
				v, isLocal := arg.Value()
				isLost := isLocal && (gone[v] || dead[v] && g.Reachable(needed))
				if !isLost {
					continue
				}
				user := w.Block(b).Instrs[at].Copy()
				user.Args[i] = w.Build().Undef(w.Func().Values[v].Type)
				w.Replace(b, at, user)
				if g.Reachable(needed) && !slices.Contains(lost, v) {
					lost = append(lost, v)
				}
			}
		}
	}
	if lost == nil {
		return ""
	}
	const most = 4
	return " No path computes " + phrase.Series(lost, most, w.ValueName) + " now, so those uses are undefined."
}
