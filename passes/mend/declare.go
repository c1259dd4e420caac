package mend

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

// The indices of a declaration's targets.
const (
	mergeRole = iota
	continueRole
)

// Declaration returns the first merge declaration of b and its index, or -1 and nil.
func Declaration(b *ir.Block) (int, *ir.Instr) {
	for at, decl := range b.Merges() {
		return at, decl
	}
	return -1, nil
}

// SetMerge makes h declare a merge. If h has no declaration, it becomes the header of a selection.
func SetMerge(h, merge ir.BlockID) timeline.Pass {
	return edit(func(w *rewire.Rewirer) error {
		reason := fmt.Sprintf("%s now declares %s as its merge", w.Marked(h), w.Marked(merge))
		at, decl := Declaration(w.Block(h))
		if decl == nil {
			w.AtEnd(h, ir.Instr{Kind: ir.SelectionMerge, Targets: []ir.BlockID{merge}})
		} else {
			setTarget(w, h, at, mergeRole, merge)
			reason += ", instead of " + w.Marked(decl.Targets[mergeRole])
		}
		w.Step(reason+".", h, merge)
		return nil
	})
}

// SetLoop makes h the header of a loop, with a merge and a continue target.
func SetLoop(h, merge, next ir.BlockID) timeline.Pass {
	return edit(func(w *rewire.Rewirer) error {
		loop := ir.Instr{Kind: ir.LoopMerge, Targets: []ir.BlockID{merge, next}}
		switch at, decl := Declaration(w.Block(h)); {
		case decl == nil:
			w.AtEnd(h, loop)
		case decl.Kind == ir.LoopMerge:
			setTarget(w, h, at, mergeRole, merge)
			setTarget(w, h, at, continueRole, next)
		default:
			w.Remove(h, at)
			w.Insert(h, at, loop)
		}
		w.Step(fmt.Sprintf("%s now declares a loop with the merge %s and the continue target %s.",
			w.Marked(h), w.Marked(merge), w.Marked(next)), h, merge, next)
		return nil
	})
}

// RemoveContinue makes the header of a loop that of a selection with the same merge.
func RemoveContinue(h ir.BlockID) timeline.Pass {
	return edit(func(w *rewire.Rewirer) error {
		at, loop := w.Block(h).Find(ir.LoopMerge)
		if loop == nil {
			return rewire.RefuseAt(h, "%s declares no continue target.", w.Name(h))
		}
		merge := loop.Targets[mergeRole]
		w.Remove(h, at)
		w.Insert(h, at, ir.Instr{Kind: ir.SelectionMerge, Targets: []ir.BlockID{merge}})
		w.Step(fmt.Sprintf("%s now declares a selection with the merge %s, instead of a loop.",
			w.Marked(h), w.Marked(merge)), h)
		return nil
	})
}

// RemoveMerge deletes the declaration of h.
func RemoveMerge(h ir.BlockID) timeline.Pass {
	return edit(func(w *rewire.Rewirer) error {
		at, decl := Declaration(w.Block(h))
		if decl == nil {
			return rewire.RefuseAt(h, "%s declares no merge.", w.Name(h))
		}
		w.Remove(h, at)
		w.Step(fmt.Sprintf("%s no longer declares the merge %s.", w.Marked(h), w.Marked(decl.Targets[mergeRole])), h)
		return nil
	})
}

// Fix applies the fix of a problem, which must have one.
func Fix(p rules.Problem) timeline.Pass {
	return edit(func(w *rewire.Rewirer) error {
		applyFix(w, "The fix for "+p.Rule, *p.Fix)
		return nil
	})
}

func applyFix(w *rewire.Rewirer, what string, fix rules.Fix) {
	reason := what + " is applied: " + fix.Sentence(w.Func())
	firstNew := ir.BlockID(len(w.Func().Labels))
	fix.Apply(w.Editor)
	var focus []ir.BlockID
	for b := firstNew; int(b) < len(w.Func().Labels); b++ {
		focus = append(focus, b)
	}
	w.Step(reason, append(focus, fix.Block)...)
}

// IsSafe reports whether p has a fix that keeps every path. Where lanes reconverge may still change.
func IsSafe(p rules.Problem) bool { return p.Fix != nil && p.Fix.KeepsPaths() }

// FixAll applies safe fixes, one a step, and checks again after each. Where no problem has one, it searches harder.
// It ends, since each step leaves fewer violations.
func FixAll(opt rules.Options) timeline.Pass {
	return edit(func(w *rewire.Rewirer) error {
		for made := 0; ; made++ {
			x := flow.Analyze(w.Snapshot().Funcs[w.Module().FuncNamed(w.Func().Name)])
			problems := rules.CheckFunc(w.Module(), x, opt)
			if i := slices.IndexFunc(problems, IsSafe); i >= 0 {
				applyFix(w, "The fix for "+problems[i].Rule, *problems[i].Fix)
				continue
			}
			fix := rules.Improve(w.Module(), x, opt)
			switch {
			case fix != nil:
				applyFix(w, "A fix that breaks fewer rules", *fix)
			case made == 0:
				return rewire.Refuse("No few edits of the declarations help. Structurize again, or move an edge.")
			default:
				return nil
			}
		}
	})
}

// Restructure replaces all declarations by those of the structurizer. It keeps what the function computes.
func Restructure(r *timeline.Recorder) error {
	if err := structurize.Strip(r); err != nil {
		return err
	}
	return structurize.Run(r)
}
