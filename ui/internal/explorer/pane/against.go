package pane

import (
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/passes/align"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// describeBothSides says how two pipelines compare, and what each has just done.
func describeBothSides(v *viewer.Viewer) theme.Line {
	s := v.Scene
	parts := []theme.Line{describeRelation(s)}
	for _, side := range []diff.Side{align.Other, align.Own} {
		name := theme.Text(v.Session.SideNames()[side]+":", theme.Strong)
		parts = append(parts, name, describeSide(v, side))
	}
	if s.Costs == nil && s.Differs() {
		parts = append(parts, theme.Text("From the one to the other:", theme.Dim), describeChange(s))
	}
	if s.Costs != nil && s.First == s.Last && s.Step().Source == nil {
		parts = append(parts, withNames(s.Step().Reason))
	}
	return widget.Spaced(parts...)
}

func describeRelation(s *scene.Scene) theme.Line {
	switch {
	case s.Change == nil || s.Change.State() == diff.NotShown:
		return theme.Text("One side does not show "+s.Func+" here.", theme.Dim)
	case s.Relation == align.Same:
		return theme.Text("No difference shows in "+s.Func+".", theme.Good)
	}
	return theme.Text(align.Parting{Func: s.Func, Relation: s.Relation}.String(), theme.Warning)
}

// describeSide gives what one side has cost, or else the pass that it has run.
func describeSide(v *viewer.Viewer, side diff.Side) theme.Line {
	s, a := v.Scene, v.Session.Alignment()
	row := a.Rows[v.Session.Row()]
	span := row.Spans[side]
	for n := span.First; n <= span.Last && span.Failed; n++ {
		if step := a.Steps[side].Step(n); step.Failed && (step.Func == s.Func || step.Func == "") {
			return theme.Text(step.Pass+" fails: ", theme.Error).Add(step.Reason, theme.Plain)
		}
	}
	switch {
	case s.Costs != nil:
		c := s.Costs[side]
		return plain(fmt.Sprintf("blocks %d, copies %d, flags %d, depth %d.", c.Blocks, c.Copies, c.Flags, c.Depth))
	case v.Session.Row() == 0:
		return plain("the input.")
	case !row.Ran[side]:
		return plain("runs no such pass here.")
	}
	return plain(strings.TrimSpace(a.Steps[side].Step(span.Last).Reason))
}
