package viewer

import (
	"maps"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
)

func (v *Viewer) hasGraph() bool { return v.Side() != nil && v.Side().Layout != nil }

// requireGraph reports whether a graph is on screen, and if not says that it must be.
func (v *Viewer) requireGraph() bool {
	if !v.hasGraph() {
		v.Console.Say("That key is for the Graph view; v goes there.")
	}
	return v.hasGraph()
}

var detailNotices = [...]string{
	graph.Summary: "Boxes show the end of their code.",
	graph.Full:    "Boxes show all their code.",
	graph.Names:   "Boxes show only their names.",
}

// CycleDetail changes how much code a box shows. After the least comes the overview.
func (v *Viewer) CycleDetail() {
	if !v.requireGraph() {
		return
	}
	v.want.Focus = scene.Focus{}
	if v.want.Overview {
		v.want.Overview = false
	} else {
		v.want.Overview = v.want.Detail == graph.Names
		v.want.Detail = (v.want.Detail + 1) % (graph.Names + 1)
	}
	if v.want.Overview {
		v.Console.Say("Each block is a row. It runs on into the next at ↓, and its other edges are on the left.")
	} else {
		v.Console.Say(detailNotices[v.want.Detail])
	}
	v.redraw()
}

// ToggleFold folds the construct or loop around the selection, or unfolds one level of it.
func (v *Viewer) ToggleFold() {
	if !v.requireGraph() {
		return
	}
	side := v.Side()
	box := side.Layout.BoxOf(v.At.Block)
	if v.Scene.Focused() {
		if box == nil || box.Elided {
			v.openInFocus()
		} else {
			v.Unfocus()
			v.WhenDrawn(v.ToggleFold)
		}
		return
	}
	folds := map[ir.BlockID]bool{}
	maps.Copy(folds, v.want.Folds)
	if box.Fold {
		delete(folds, box.Block)
		maps.Copy(folds, graph.InnerFolds(side.Facts, box.Block))
	} else {
		head := graph.FoldHead(side.Facts, box.Block)
		if head == ir.NoBlock {
			v.Console.Say(side.Func.Label(box.Block) + " is in no construct or loop.")
			return
		}
		folds[head] = true
	}
	v.setFolds(folds)
}

// ToggleAllFolds folds every outermost construct and loop, or unfolds all.
func (v *Viewer) ToggleAllFolds() {
	switch {
	case !v.requireGraph():
	case len(v.want.Folds) > 0:
		v.setFolds(nil)
	default:
		v.setFolds(graph.OuterFolds(v.Side().Facts))
	}
}

// setFolds redraws with other folds. A selection that they hide goes to its fold's head.
func (v *Viewer) setFolds(folds map[ir.BlockID]bool) {
	v.want.Folds = folds
	v.want.Focus, v.want.Overview = scene.Focus{}, false
	v.redrawThen(func() {
		if v.hasGraph() {
			v.Select(scene.LabelOf(v.Side().Layout.BoxOf(v.At.Block).Block))
		}
	})
}

// UnfoldSelection opens the folds that hide the selected block.
func (v *Viewer) UnfoldSelection() {
	if v.Side().Func.Block(v.At.Block) == nil {
		return
	}
	if v.Scene.Focused() {
		v.openInFocus()
		return
	}
	rest := graph.Unfold(v.Side().Facts, v.want.Folds, v.At.Block)
	if len(rest) == len(v.want.Folds) {
		return
	}
	subject := v.Subject
	v.want.Folds = rest
	v.redrawThen(func() {
		v.Subject = subject
		v.MoveTo(v.At)
	})
}
