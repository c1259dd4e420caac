package explorer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/outline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// fitDetails returns the lines under the panes. They take a few rows even if
// they need fewer, so that the panes seldom change size.
func (m *model) fitDetails() []theme.Line {
	most := m.size.Y / 5
	if m.size.Y >= 20 {
		most++
	}
	width := max(m.size.X-2, 1)
	lines := m.details().Clip(width * (most + 1)).Wrap(width)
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

// details says all about what the user last pointed at: a row, a block or the step.
func (m *model) details() theme.Line {
	switch {
	case m.notice != nil:
		return m.notice
	case m.scene == nil:
		return nil
	}
	if about := m.pointedOut(); about != nil {
		if m.subject == nil && m.scene.Last > 0 { // an anchor does not hide the steps' reasons
			return spaced(about.Text, m.story())
		}
		return about.Text
	}
	if trace := m.views.trace; m.views.pane == trace && trace.details() != nil {
		return trace.details()
	}
	return m.story()
}

// story says what the steps on screen did, and what came of it.
func (m *model) story() theme.Line {
	s, step := m.scene, m.scene.Step()
	plain := func(text string) theme.Line { return theme.Text(text, theme.Plain) }
	if m.atEpilogue() {
		return plain("The log goes on after its last dump. This is what it says.")
	}
	parts := []theme.Line{m.reviewStory(), plain(step.Reason)}
	switch {
	case s.First < s.Last:
		parts[1] = plain(m.groupStory())
	case s.Base.Steps != nil && s.Base.Steps != s.Steps:
		parts[1] = plain("Read again.")
	case s.Last == 0 && m.sample.Name != "":
		parts[1] = theme.Text(m.sample.Title+".", theme.Strong).Add(" "+m.sample.Lesson, theme.Plain)
	case s.Last == 0 && step.Source.Line == 0 && m.side() != nil:
		parts[1] = plain(m.inputStory())
	case step.Source != nil && step.Source.Line > 0 && parts[0] != nil: // its reason only says that it changed
		parts[1] = nil
	case step.Failed:
		parts[1] = theme.Text(step.Pass+" cannot handle "+step.Func+": ", theme.Error).Add(step.Reason, theme.Plain)
	}
	if failed := firstStep(s.Steps, s.First, s.Last, func(s *timeline.Step) bool { return s.Failed }); failed != nil && s.First < s.Last {
		parts = append(parts, theme.Text("It cannot handle "+failed.Func+": ", theme.Error).Add(failed.Reason, theme.Plain))
	}
	if needy := firstStep(s.Steps, s.First, s.Last, hasNeeds); needy != nil {
		parts = append(parts, theme.Text("p offers to run "+needy.Needs+" first.", theme.Focus))
	}
	if step.Source != nil {
		parts = append(parts, theme.Text(step.Source.Caveat, theme.Warning))
	}
	if step.Source != nil || s.Base != (scene.Point{}) {
		parts = append(parts, m.changeStory())
	}
	if s.Steps.Epilogue != "" && (s.Last == 0 || s.Last == s.Steps.Len()-1) {
		first, _, _ := strings.Cut(strings.TrimSpace(s.Steps.Epilogue), "\n")
		parts = append(parts, theme.Text("The log ends with: "+first, theme.Error))
	}
	if g, ok := m.views.pane.(*graphView); ok && m.pinned && g.isChangeUnseen() {
		parts = append(parts, theme.Text("The change is out of sight; c goes there.", theme.Focus))
	}
	return spaced(parts...)
}

func hasNeeds(s *timeline.Step) bool { return s.Needs != "" }

// firstStep returns the first of some steps that passes a test, or nil.
func firstStep(t *timeline.Timeline, first, last int, test func(*timeline.Step) bool) *timeline.Step {
	for n := first; n <= last; n++ {
		if test(t.Step(n)) {
			return t.Step(n)
		}
	}
	return nil
}

func (m *model) inputStory() string {
	side := m.side()
	text := fmt.Sprintf("The input, in %s. %s has %s and %s.", side.Module.Dialect.Name(), side.Func.Name,
		phrase.Count(side.Tables[scene.Blocks].Len, "block"), phrase.Count(side.Tables[scene.Loops].Len, "loop"))
	if n := len(side.Functions()); n > 1 {
		text += fmt.Sprintf(" F picks among the %d functions.", n)
	}
	return text
}

func (m *model) groupStory() string {
	s, step := m.scene, m.scene.Step()
	count := phrase.Count(s.Last-s.First+1, "step")
	switch m.tree.Nodes[m.tree.Find(s.First, s.Last)].Kind {
	case outline.Idle:
		return fmt.Sprintf("%d passes in a row show no change here.", s.Last-s.First+1)
	case outline.Phase:
		return fmt.Sprintf("The %s of the phase %s, taken together.", count, step.Phase) + m.growth()
	}
	return fmt.Sprintf("The %s of %s, taken together.", count, step.Pass) + m.growth()
}

func (m *model) growth() string {
	s := m.scene
	if !s.Paired() {
		return ""
	}
	before, after := len(s.Sides[diff.Before].Facts.Graph().Blocks), len(s.Sides[diff.After].Facts.Graph().Blocks)
	if before == after {
		return fmt.Sprintf(" %s keeps its %s.", s.Func, phrase.Count(after, "block"))
	}
	return fmt.Sprintf(" %s goes from %d to %s.", s.Func, before, phrase.Count(after, "block"))
}

// changeStory gives the most telling change in words, and counts the rest.
func (m *model) changeStory() theme.Line {
	s, text := m.scene, ""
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
