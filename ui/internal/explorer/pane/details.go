package pane

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/outline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

const leastDetails = 3

func mostDetails(screen image.Point) int {
	if screen.Y >= 20 {
		return screen.Y/5 + 1
	}
	return screen.Y / 5
}

// problemRows returns the rows that a focus leaves to the details: enough for a
// long message, so that the picture need not change with the text.
func problemRows(screen image.Point) int {
	const longMessage = 640
	return min(max(longMessage/max(screen.X, 1), leastDetails)+1, mostDetails(screen))
}

// fitDetails returns the lines under the panes, on a screen of some size. They
// take a few rows even if they need fewer, so that the panes seldom change size.
func fitDetails(details theme.Line, screen image.Point) []theme.Line {
	most := mostDetails(screen)
	width := max(screen.X-2, 1)
	lines := details.Clip(width * (most + 1)).Wrap(width)
	if len(lines) > most && most > 0 {
		more := theme.Text("… x shows all", theme.Dim)
		lines[most-1] = slices.Concat(lines[most-1].Cut(0, width-more.Width()), more)
	}
	lines = widget.Fill(lines, width, min(max(len(lines), leastDetails), most))
	for i, line := range lines {
		lines[i] = slices.Concat(theme.Text(" ", theme.Plain), line)
	}
	return lines
}

// Details says all about what the user last pointed at: a row, a block or the step.
func (g *Group) Details() theme.Line {
	v := g.v
	switch {
	case v.Console.Notice != nil:
		return v.Console.Notice
	case v.Scene == nil:
		return nil
	}
	if about := v.Highlight(); about != nil {
		if v.Subject == nil && v.Scene.Last > 0 { // an anchor does not hide the steps' reasons
			return widget.Spaced(about.Text, describeSteps(v), g.main.advice())
		}
		if about.Rule != "" && v.Scene.Focused() && v.Scene.Lead == nil {
			return widget.Spaced(about.Text, v.Scene.EditsText())
		}
		return about.Text
	}
	if trace := g.main.trace; trace.shown && trace.details() != nil {
		return trace.details()
	}
	return widget.Spaced(describeSteps(v), g.main.advice())
}

func plain(text string) theme.Line { return theme.Text(text, theme.Plain) }

// describeSteps says what the steps on screen did, and what came of it.
func describeSteps(v *viewer.Viewer) theme.Line {
	if v.Session.AtEpilogue() {
		return plain("The log goes on after its last dump. This is what it says.")
	}
	if v.ShowsOtherSide() {
		return describeBothSides(v)
	}
	s, step := v.Scene, v.Scene.Step()
	verdict := describeVerdict(v)
	parts := []theme.Line{verdict}
	if s.First < s.Last || step.Source != nil || step.Pass == session.EditPass { // one step of a pass says it itself
		parts = append(parts, s.EditsText())
	}
	parts = append(parts, describeReason(v, verdict != nil))
	failed := firstStep(s.Steps, s.First, s.Last, func(s *timeline.Step) bool { return s.Failed })
	if failed != nil && s.First < s.Last {
		lead := theme.Text("It cannot handle "+failed.Func+": ", theme.Error)
		parts = append(parts, lead.Add(failed.Reason, theme.Plain))
	}
	if needs := Needs(s.Steps, s.First, s.Last); needs != "" {
		parts = append(parts, theme.Text("p offers to run "+needs+" first.", theme.Focus))
	}
	if step.Source != nil {
		parts = append(parts, theme.Text(step.Source.Caveat, theme.Warning))
	}
	if step.Source != nil || s.Base != (scene.Point{}) {
		parts = append(parts, describeChange(s))
	}
	if s.Steps.Epilogue != "" && (s.Last == 0 || s.Last == s.Steps.Len()-1) {
		first, _, _ := strings.Cut(strings.TrimSpace(s.Steps.Epilogue), "\n")
		parts = append(parts, theme.Text("The log ends with: "+first, theme.Error))
	}
	return widget.Spaced(parts...)
}

// describeReason says how the program came to the steps on screen.
func describeReason(v *viewer.Viewer, afterVerdict bool) theme.Line {
	s, step := v.Scene, v.Scene.Step()
	sample := v.Session.Sample
	switch {
	case s.First < s.Last && step.Pass == session.EditPass:
		more := phrase.Count(s.Last-s.First, "more step")
		return plain(s.Steps.Step(s.First).Reason).Add(" This edit has "+more+"; [ goes through them.", theme.Dim)
	case s.First < s.Last:
		return plain(describeGroup(s, v.Session.Outline()))
	case s.Base.Steps != nil && s.Base.Steps != s.Steps:
		return plain("Read again.")
	case s.Last == 0 && sample.Name != "":
		return widget.Spaced(theme.Text(sample.Title+".", theme.Strong), withNames(sample.Guide()))
	case s.Last == 0 && step.Source.Line == 0 && v.Side() != nil:
		return plain(describeInput(v.Side()))
	case step.Source != nil && step.Source.Line > 0 && afterVerdict: // its reason only says that it changed
		return nil
	case step.Failed:
		return theme.Text(step.Pass+" cannot handle "+step.Func+": ", theme.Error).Add(step.Reason, theme.Plain)
	}
	return withNames(step.Reason)
}

// withNames colours the names that a sentence marks.
func withNames(sentence string) (line theme.Line) {
	done := 0
	for _, name := range phrase.Marks(sentence) {
		line = line.Add(sentence[done:name[0]], theme.Plain).Add(sentence[name[0]:name[1]], theme.Focus)
		done = name[1]
	}
	return line.Add(sentence[done:], theme.Plain)
}

// Needs returns the passes that would lift the first such refusal among some steps, or nothing.
func Needs(t *timeline.Timeline, first, last int) string {
	if refusal := firstStep(t, first, last, func(s *timeline.Step) bool { return s.Needs != "" }); refusal != nil {
		return refusal.Needs
	}
	return ""
}

// firstStep returns the first of some steps that passes a test, or nil.
func firstStep(t *timeline.Timeline, first, last int, test func(*timeline.Step) bool) *timeline.Step {
	for n := first; n <= last; n++ {
		if test(t.Step(n)) {
			return t.Step(n)
		}
	}
	return nil
}

func describeInput(side *scene.Side) string {
	text := fmt.Sprintf("The input, in %s. %s has %s and %s.", side.Module.Dialect.Name(), side.Func.Name,
		phrase.Count(side.Tables[scene.Blocks].Len, "block"), phrase.Count(side.Tables[scene.Loops].Len, "loop"))
	if n := len(side.Functions()); n > 1 {
		text += fmt.Sprintf(" F picks among the %d functions.", n)
	}
	return text
}

func describeGroup(s *scene.Scene, tree *outline.Tree) string {
	step := s.Step()
	count := phrase.Count(s.Last-s.First+1, "step")
	switch tree.Nodes[tree.Find(s.First, s.Last)].Kind {
	case outline.Idle:
		return fmt.Sprintf("%d passes in a row show no change here.", s.Last-s.First+1)
	case outline.Phase:
		return fmt.Sprintf("The %s of the phase %s, taken together.", count, step.Phase) + describeGrowth(s)
	}
	return fmt.Sprintf("The %s of %s, taken together.", count, step.Pass) + describeGrowth(s)
}

func describeGrowth(s *scene.Scene) string {
	if !s.Paired() {
		return ""
	}
	before := len(s.Sides[diff.Before].Facts.Graph().Blocks)
	after := len(s.Sides[diff.After].Facts.Graph().Blocks)
	if before == after {
		return fmt.Sprintf(" %s keeps its %s.", s.Func, phrase.Count(after, "block"))
	}
	return fmt.Sprintf(" %s goes from %d to %s.", s.Func, before, phrase.Count(after, "block"))
}

// describeChange gives the most telling change in words, and counts the rest.
func describeChange(s *scene.Scene) theme.Line {
	text := ""
	switch {
	case s.Sides[diff.Before].Module == nil:
	case len(s.Words()) > 1:
		text = fmt.Sprintf("%s Diff has %d more.", s.Words()[0].Text, len(s.Words())-1)
	case len(s.Words()) == 1:
		text = s.Words()[0].Text
	case s.Step().Changed || s.Base != (scene.Point{}):
		text = "Nothing but numbering or debug information differs in " + s.Func + "."
	}
	if len(s.Others) > 0 {
		text += " Changed too: " + strings.Join(phrase.Some(s.Others, 5), ", ") + "."
	}
	return theme.Text(strings.TrimSpace(text), theme.Plain)
}
