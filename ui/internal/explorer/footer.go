package explorer

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/bubbles/spinner"

	"github.com/cfgstep/cfgstep/ui/internal/explorer/pane"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

var spinnerStyle = spinner.Line

// footer returns the bottom line: the keys that matter here, and what is running.
func footer(w *workspace, keys []binding, width int) theme.Line {
	margin := theme.Text(" ", theme.Plain)
	var busy theme.Line
	if doing, elapsed := w.status(); elapsed >= noticeable {
		frame := spinnerStyle.Frames[int(elapsed/spinnerStyle.FPS)%len(spinnerStyle.Frames)]
		busy = theme.Text(frame+" ", theme.Focus).Add(doing+" ", theme.Dim)
		if w.isStalled() {
			seconds := theme.Text(fmt.Sprintf("%.1f s  ", elapsed.Seconds()), theme.Dim)
			return slices.Concat(margin, busy, seconds, widget.Hint("esc", "stop"))
		}
	} else if w.stepper.IsPlaying() {
		busy = theme.Text("▶ playing ", theme.Focus)
	}
	busy = busy.Clip(width / 3)

	var optional, always []theme.Line
	if d := w.console.Dialog; d != nil {
		optional = dialogHints(d)
		always = []theme.Line{widget.Hint("esc", "close")}
	} else {
		optional = keyHints(keys, usefulKeys(w)...)
		if s := w.viewer.Scene; s != nil && s.Focused() {
			optional = slices.Insert(optional, 0, widget.Hint(".", "widen"))
		}
		if endsSample(w) {
			optional = slices.Insert(optional, 0, widget.Hint("o", "next sample"))
		}
		always = keyHints(keys, "?", "q")
	}
	for {
		line := slices.Concat(margin, widget.Joined(theme.Span{Text: "  "}, slices.Concat(optional, always)...))
		if len(optional) == 0 || line.Width()+1+busy.Width() <= width {
			return widget.Spread(line, busy, width)
		}
		optional = optional[:len(optional)-1]
	}
}

// endsSample reports whether the last step of a sample is on screen, and the course goes on.
func endsSample(w *workspace) bool {
	if w.viewer.Scene == nil {
		return false
	}
	s := w.session()
	_, hasNext := s.Sample.Next()
	return hasNext && s.Last() == s.Steps().Len()-1
}

func dialogHints(d *widget.Dialog) []theme.Line {
	switch {
	case len(d.Items) > 0:
		return []theme.Line{widget.Hint("↓ ↑", "move"), widget.Hint("enter", "choose")}
	case d.Field != nil:
		return []theme.Line{widget.Hint("enter", "accept")}
	}
	return []theme.Line{widget.Hint("↓ ↑", "scroll")}
}

// keyHints returns the hint of each binding that is named by its first key.
func keyHints(keys []binding, names ...string) (hints []theme.Line) {
	for _, name := range names {
		b := keys[slices.IndexFunc(keys, func(b binding) bool { return b.Keys()[0] == name })]
		label := b.Help().Key
		if name == "v" { // the way back is not worth the room
			label = name
		}
		hints = append(hints, widget.Hint(label, b.hint))
	}
	return hints
}

// usefulKeys lists the keys to hint at, the most useful first.
func usefulKeys(w *workspace) (keys []string) {
	v, s := w.viewer, w.session()
	if v.Scene == nil {
		return nil
	}
	add := func(when bool, names ...string) {
		if when {
			keys = append(keys, names...)
		}
	}
	several := s.Steps().Len() > 1
	view := v.Scene.View
	bad := s.Review().BadSteps()
	onProblems := w.panes.Focus() == pane.Problems
	add(several, "]", "}")
	add(s.Alignment() != nil, "=")
	add(len(bad) > 0 && bad[0] != s.Last(), "!")
	add(len(v.Scene.Side().Problems) > 0, "M")
	add(slices.Contains(bad, s.Last()), "R")
	add(s.CanRedo(), "ctrl+r")
	add(s.UnwrittenStep() > 0, "w", "U")
	add(onProblems && w.panes.Rows(pane.Problems) > 0, "x", "e")
	add(!several, "p")
	add(true, "v", "tab")
	add(v.Scene.Paired() && v.Scene.Half() == 0 && view != scene.Diff, "b")
	add(true, "/")
	add(several, "p", " ")
	add(several && !onProblems, "x")
	add(v.CanGoBack(), "u")
	add(view == scene.Graph && !v.Scene.Focused(), ".")
	add(view == scene.Graph, "t", "z", "d")
	add(view == scene.Code, "S")
	add(true, "i", "s", "F", "+")
	return keys
}
