package explorer

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// header returns the top line: where the user is, and how the program fares.
// On a narrow screen, the least needed parts go first.
func header(v *viewer.Viewer, width int) theme.Line {
	name := theme.Text(" cfgstep ", theme.Selected)
	s := v.Scene
	if s == nil {
		return name
	}
	if width < 110 {
		name = nil
	}
	source := s.Steps.Step(s.Steps.Origin(s.Last)).Source
	if source.Command != "" { // its output has no file
		source = s.Steps.Step(0).Source
	}
	origin := filepath.Base(source.File)
	file := widget.Tail(theme.Text(origin, theme.Plain), max(width/3, 24))
	function := theme.Text(s.Func, theme.Strong).Clip(32)
	if side := v.Side(); side != nil && side.Func.Partial {
		function = function.Add(" (partial)", theme.Warning)
	}
	pass, phase := passAndPhase(s, origin)
	if v.ShowsOtherSide() && v.Session.Row() > 0 {
		pass = theme.Text(v.Session.Alignment().Title(v.Session.Row()), theme.Strong)
	}

	gap := theme.Span{Text: "   "}
	crumb := theme.Span{Text: " › ", Style: theme.Dim}
	right := widget.Joined(gap, theme.Text(position(s), theme.Plain), health(s.Side())).Add(" ", theme.Plain)
	var left theme.Line
	for _, dropped := range []*theme.Line{&phase, &file, new(theme.Line)} {
		path := widget.Joined(gap, widget.Joined(crumb, file, function), widget.Joined(crumb, pass, phase))
		left = slices.Concat(name.Add(" ", theme.Plain), path)
		if left.Width()+2+right.Width() <= width {
			break
		}
		*dropped = nil
	}
	return widget.Spread(left, right, width)
}

// passAndPhase returns what the steps on screen have in common. A pass that is
// only the name of their file is left out.
func passAndPhase(s *scene.Scene, file string) (pass, phase theme.Line) {
	step := s.Step()
	if step.Pass != file && s.Steps.SpanOf(s.First) == s.Steps.SpanOf(s.Last) {
		pass = theme.Text(step.Pass, theme.Strong)
	}
	if s.Steps.Step(s.First).Phase == step.Phase {
		phase = theme.Text(step.Phase, theme.Plain)
	}
	return pass, phase
}

func position(s *scene.Scene) string {
	if s.First < s.Last {
		return fmt.Sprintf("steps %d–%d/%d", s.First, s.Last, s.Steps.Len()-1)
	}
	return fmt.Sprintf("step %d/%d", s.Last, s.Steps.Len()-1)
}

// health counts the problems of the whole module, and claims none only if it was checked.
func health(side *scene.Side) theme.Line {
	total := side.Total
	switch {
	case side.Err != nil:
		return theme.Text("✗ unreadable", theme.Error)
	case total.Errors > 0:
		return theme.Text("✗ "+phrase.Count(total.Errors+total.Warnings, "problem"), theme.Error)
	case total.Warnings > 0:
		return theme.Text("⚠ "+phrase.Count(total.Warnings, "warning"), theme.Warning)
	case !side.Checked():
		return theme.Text("not checked", theme.Dim)
	}
	return theme.Text("✓ rules hold", theme.Good)
}
