package explorer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/spinner"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

var spinnerStyle = spinner.Line

var crumb = theme.Span{Text: " › ", Style: theme.Dim}

// header returns the top line: where the user is, and how the program fares.
// On a narrow screen, the least needed parts go first.
func (m *model) header() theme.Line {
	name := theme.Text(" cfgstep ", theme.Selected)
	if m.scene == nil {
		return name
	}
	s, step := m.scene, m.scene.Step()
	origin := s.Steps.Step(s.Steps.Origin(s.Last)).Source.File
	file, function := tail(theme.Text(filepath.Base(origin), theme.Plain), max(m.size.X/3, 24)), theme.Text(s.Func, theme.Strong).Clip(32)
	if side := m.side(); side != nil && side.Func.Partial {
		function = function.Add(" (partial)", theme.Warning)
	}
	pass, phase := theme.Text(step.Pass, theme.Strong), theme.Text(step.Phase, theme.Plain)
	if step.Pass == filepath.Base(origin) {
		pass = nil
	}
	count := fmt.Sprintf("step %d/%d", s.Last, s.Steps.Len()-1)
	if s.First < s.Last {
		count = fmt.Sprintf("steps %d–%d/%d", s.First, s.Last, s.Steps.Len()-1)
		if s.Steps.Step(s.First).Phase != step.Phase {
			phase = nil
		}
		if s.Steps.SpanOf(s.First) != s.Steps.SpanOf(s.Last) {
			pass = nil
		}
	}
	gap := theme.Span{Text: "   "}
	right := joined(gap, theme.Text(count, theme.Plain), m.health()).Add(" ", theme.Plain)
	if m.size.X < 110 {
		name = nil
	}
	var left theme.Line
	for _, spare := range []*theme.Line{&phase, &file, new(theme.Line)} {
		left = slices.Concat(name.Add(" ", theme.Plain), joined(gap, joined(crumb, file, function), joined(crumb, pass, phase)))
		if left.Width()+2+right.Width() <= m.size.X {
			break
		}
		*spare = nil
	}
	return widget.Spread(left, right, m.size.X)
}

// tail returns the end of a file's name, which is what tells dumps apart.
func tail(name theme.Line, width int) theme.Line {
	if name.Width() <= width {
		return name
	}
	return slices.Concat(theme.Text("…", theme.Dim), name.Cut(name.Width()-width+1, name.Width()))
}

// health counts the problems of the whole module, and claims none only if it was checked.
func (m *model) health() theme.Line {
	side := m.scene.Side()
	switch total := side.Total; {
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

// doing returns the job that matters most to the user, if any runs.
func (m *model) doing() (string, time.Duration) {
	for _, slot := range []*job.Slot{&m.loading, &m.errand, &m.drawing, &m.tracing, &m.counting, &m.judging} {
		if slot.Busy() {
			return slot.Status()
		}
	}
	return "", 0
}

// noticeable is how long a job runs before the footer names it.
const noticeable = 120 * time.Millisecond

// isStalled reports whether the user is being kept waiting by a job that Esc stops.
func (m *model) isStalled() bool {
	_, elapsed := m.doing()
	return elapsed >= noticeable && (m.loading.Busy() || m.errand.Busy() || m.tracing.Busy() || m.isSought)
}

// footer returns the bottom line: the keys that matter here, and what is running.
func (m *model) footer() theme.Line {
	var busy theme.Line
	if doing, elapsed := m.doing(); elapsed >= noticeable {
		frame := spinnerStyle.Frames[int(elapsed/spinnerStyle.FPS)%len(spinnerStyle.Frames)]
		busy = theme.Text(frame+" ", theme.Focus).Add(doing+" ", theme.Dim)
		if m.isStalled() {
			return slices.Concat(theme.Text(" ", theme.Plain), busy, theme.Text(fmt.Sprintf("%.1f s  ", elapsed.Seconds()), theme.Dim), hint("esc", "stop"))
		}
	} else if m.isPlaying() {
		busy = theme.Text("▶ playing ", theme.Focus)
	}
	hints, keep := m.hints()
	busy = busy.Clip(m.size.X / 3)
	for {
		line := slices.Concat(theme.Text(" ", theme.Plain), joined(theme.Span{Text: "  "}, hints...))
		if len(hints) <= keep || line.Width()+1+busy.Width() <= m.size.X {
			return widget.Spread(line, busy, m.size.X)
		}
		hints = slices.Delete(hints, len(hints)-keep-1, len(hints)-keep)
	}
}

func hint(keys, what string) theme.Line {
	return theme.Text(keys, theme.Strong).Add(" "+what, theme.Dim)
}

// hints returns the footer's entries, and how many at the end always stay.
func (m *model) hints() (hints []theme.Line, keep int) {
	if d := m.dialog; d != nil {
		switch {
		case len(d.Items) > 0:
			hints = append(hints, hint("↓ ↑", "move"), hint("enter", "choose"))
		case d.Field != nil:
			hints = append(hints, hint("enter", "accept"))
		default:
			hints = append(hints, hint("↓ ↑", "scroll"))
		}
		return append(hints, hint("esc", "close")), 1
	}
	for _, name := range append(m.usefulKeys(), "?", "q") {
		b := m.keys[slices.IndexFunc(m.keys, func(b binding) bool { return b.Keys()[0] == name })]
		label := b.Help().Key
		if name == "v" || name == "down" {
			label = strings.Join(strings.Fields(label)[:len(b.Keys())], " ")
		}
		hints = append(hints, hint(label, b.hint))
	}
	return hints, 2
}

// usefulKeys lists the keys to hint at, the most useful first.
func (m *model) usefulKeys() (keys []string) {
	if m.scene == nil {
		return nil
	}
	add := func(when bool, names ...string) {
		if when {
			keys = append(keys, names...)
		}
	}
	several, view := m.steps.Len() > 1, m.scene.View
	add(several, "]", "}")
	bad := m.badSteps()
	add(len(bad) > 0 && bad[0] != m.last, "!")
	add(slices.Contains(bad, m.last), "R")
	add(m.unwritten > 0, "w", "U")
	add(m.focus == problemsPane && m.panes[problemsPane].rows() > 0, "x", "e")
	add(!several, "p")
	add(true, "v", "tab")
	add(m.scene.Paired() && m.scene.Half() == 0 && view != scene.Diff, "b")
	add(true, "/")
	add(several, "p", " ")
	add(several && m.focus != problemsPane, "x")
	add(len(m.history) > 0, "u")
	add(view == scene.Graph, "t", "z", "d")
	add(view == scene.Code, "S")
	add(true, "i", "s", "F", "+")
	return keys
}
