package viewer

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
)

// FocusOnProblem has the graph show only what the ith problem of the scene's function concerns.
func (v *Viewer) FocusOnProblem(i int) {
	old := v.want.Focus
	if old.Reach != scene.Whole && old.OnProblem && old.Problem == i && old.Of == v.Side().Func {
		return
	}
	v.setFocus(scene.Focus{Reach: scene.Near, OnProblem: true, Problem: i, Of: v.Side().Func})
}

// Unfocus has the graph show the whole function, and reports whether it did not.
func (v *Viewer) Unfocus() bool {
	was := v.want.Focus.Reach != scene.Whole
	if was {
		v.setFocus(scene.Focus{})
	}
	return was
}

// CycleFocus widens the focus, and at last ends it. With none, it starts one:
// on the selected block's problem, or else on that block and the steps' changes.
func (v *Viewer) CycleFocus() {
	side, focus := v.Side(), v.want.Focus
	problem := side.Tables[scene.Problems].RowOf(v.At.Block)
	v.want.View = scene.Graph
	switch {
	case v.Scene.Focused():
		focus.Reach = (focus.Reach + 1) % scene.Reaches
	case problem >= 0:
		focus = scene.Focus{Reach: scene.Near, OnProblem: true, Problem: problem, Of: side.Func}
	default:
		focus = scene.Focus{Reach: scene.Near, Of: side.Func, Opened: []ir.BlockID{v.At.Block}}
	}
	v.setFocus(focus)
}

func (v *Viewer) setFocus(focus scene.Focus) {
	v.want.Focus = focus
	v.want.Overview = false
	v.redraw()
}

// openInFocus gives the selected block a box of its own, if the focus hides it.
// A focus that cannot take it ends.
func (v *Viewer) openInFocus() {
	const mostOpened = 24
	if box := v.Side().Layout.BoxOf(v.At.Block); box != nil && !box.Elided {
		return
	}
	focus := v.want.Focus
	focus.Opened = append(slices.Clip(focus.Opened), v.At.Block)
	if focus.Of != v.Side().Func || len(focus.Opened) > mostOpened {
		v.Unfocus()
		v.WhenDrawn(v.UnfoldSelection)
		return
	}
	v.setFocus(focus)
}

// LeaveOverview goes back to the boxes.
func (v *Viewer) LeaveOverview() {
	v.want.Overview = false
	v.redrawThen(v.UnfoldSelection)
}
