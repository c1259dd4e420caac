package explorer

import (
	"context"
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/report"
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

// reviewTag returns the marks of the pass that ends at a step.
func (m *model) reviewTag(step int) theme.Line {
	if m.findings[step].Unreadable {
		return theme.Text("unreadable", theme.Error)
	}
	tag := m.findings[step].Tag()
	if r := m.verdicts[m.pairOf(m.steps.Spans()[m.steps.SpanOf(step)])]; r != nil {
		tag = spaced(tag, theme.Line{verdictLooks[r.Verdict]})
	}
	return tag
}

// verdictTag returns the verdict on the steps on screen, in a few words.
func (m *model) verdictTag() theme.Line {
	r := m.verdicts[m.scene.Pair()]
	if r == nil {
		return nil
	}
	text, e := r.Verdict.String(), r.Evidence
	switch {
	case r.Verdict == triage.Same && r.Compared > 0:
		text = fmt.Sprintf("no difference on %s, %d/%d edges", phrase.Count(e.Inputs, "input"), e.Edges-len(e.Missed), e.Edges)
	case r.Verdict == triage.Same:
		text = r.Detail()
	}
	return spaced(theme.Line{verdictLooks[r.Verdict]}, theme.Text(text, verdictLooks[r.Verdict].Style))
}

// reviewStory says what is wrong with the steps on screen, if anything.
func (m *model) reviewStory() theme.Line {
	s := m.scene
	r, found := m.verdicts[s.Pair()], m.findings[s.Last]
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
	case found.Rule != "" && s.Steps == m.steps && s.First == m.steps.Spans()[m.steps.SpanOf(s.Last)].First:
		return theme.Text(fmt.Sprintf("%s now breaks the rule %s.", found.Func, found.Rule), theme.Error)
	}
	return nil
}

// askReport writes a report of the steps on screen if they are bad, and else of all.
func (m *model) askReport() {
	pair, only := m.scene.Pair(), m.only
	t, _, _ := pair.Timeline()
	r, title := m.verdicts[pair], fmt.Sprintf("Write a report on step %d", m.last)
	if r == nil || r.Verdict < triage.Suspect {
		t, r, title = m.steps, nil, "Write a report on all passes"
	}
	if t.Len() == 1 {
		m.say("There is nothing to compare yet: p adds a pass, and e an edit.")
		return
	}
	replay, files, list := m.cfg.Replay, m.files, passList(m.calls)
	canReplay := t == m.steps && !m.isBranched
	m.askReportPath(title, func(ctx context.Context) ([]byte, error) {
		var err error
		result, command := r, ""
		if result == nil {
			if result, err = triage.Search(ctx, t, triage.Options{Func: only}); err != nil {
				return nil, err
			}
		}
		if canReplay {
			command = replay(files, list, result)
		}
		return report.Markdown(ctx, t, result, command)
	})
}

func passList(calls []passes.Call) string {
	names := make([]string, len(calls))
	for i, c := range calls {
		names[i] = c.String()
	}
	return strings.Join(names, ",")
}
