package pane

import (
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// verdictLooks holds the mark of each verdict. An invalid pass has its count of errors instead.
var verdictLooks = [...]theme.Span{
	triage.NotJudged:     {Text: "", Style: theme.Dim},
	triage.Same:          {Text: "=", Style: theme.Good},
	triage.Unknown:       {Text: "?", Style: theme.Warning},
	triage.Suspect:       {Text: "≈", Style: theme.Warning},
	triage.Reconvergence: {Text: "≠", Style: theme.Warning},
	triage.Differs:       {Text: "≠", Style: theme.Error},
	triage.Invalid:       {Text: "", Style: theme.Error},
	triage.Crash:         {Text: "!", Style: theme.Error},
}

func markOf(r *triage.Result) theme.Span {
	if r.IsProved() {
		return theme.Span{Text: "≡", Style: theme.Good}
	}
	return verdictLooks[r.Verdict]
}

// passTag returns the marks of the pass that ends at a step.
func passTag(review *session.Review, step int) theme.Line {
	found := review.Finding(step)
	if found.Unreadable {
		return theme.Text("unreadable", theme.Error)
	}
	if r := review.PassVerdict(step); r != nil {
		return widget.Spaced(found.Tag(), theme.Line{markOf(r)})
	}
	return found.Tag()
}

// verdictTag returns the verdict on the steps on screen, in a few words.
func verdictTag(v *viewer.Viewer) theme.Line {
	r := v.Session.Review().Verdict(v.Scene.Pair())
	if r == nil || v.Scene.Against && r.Verdict != triage.Same { // neither of two pipelines need refine the other
		return nil
	}
	text, e := r.Verdict.String(), r.Evidence
	switch {
	case r.IsProved():
		text = r.ProofText()
	case r.Verdict == triage.Same && r.Compared > 0:
		covered := e.Edges - len(e.Missed)
		text = fmt.Sprintf("no difference on %s, %d/%d edges", phrase.Count(e.Inputs, "input"), covered, e.Edges)
	case r.Verdict == triage.Same:
		text = r.Detail()
	}
	return widget.Spaced(theme.Line{markOf(r)}, theme.Text(text, verdictLooks[r.Verdict].Style))
}

// describeVerdict says what is wrong with the steps on screen, if anything.
func describeVerdict(v *viewer.Viewer) theme.Line {
	s := v.Scene
	r := v.Session.Review().Verdict(s.Pair())
	found := v.Session.Review().Finding(s.Last)
	switch {
	case r != nil && r.Verdict > triage.Same:
		text := fmt.Sprintf("%s: %s.", r.Verdict, strings.TrimRight(r.Detail(), ".!"))
		switch {
		case r.Cause != nil:
			text += " Its likely cause: " + r.Cause.Summary() + "."
		case len(r.Suspects) > 0:
			text += " The fault may lie with " + phrase.Series(r.Suspects, 6, triage.StepName.String) + "."
		case r.Caveat != "" && r.Before < s.First-1:
			text += " " + r.Caveat
		}
		return theme.Text(text, verdictLooks[r.Verdict].Style)
	case r != nil && r.Verdict == triage.Same && r.Caveat != "" && r.Before < s.First-1:
		return theme.Text(r.Caveat, theme.Good)
	case found.Rule != "" && s.Steps == v.Session.Steps() && s.First == s.Steps.Spans()[s.Steps.SpanOf(s.Last)].First:
		return theme.Text(fmt.Sprintf("%s now breaks the rule %s.", found.Func, found.Rule), theme.Error)
	}
	return nil
}
