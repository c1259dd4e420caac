package cli

import (
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A form is lines of text under headings.
type form []theme.Line

func (f *form) addLines(heading string, lines ...theme.Line) {
	const indent = 15
	for _, l := range lines {
		*f, heading = append(*f, append(theme.Text("  "+heading, theme.Dim).Pad(indent), l...)), ""
	}
}

func (f *form) add(heading string, texts ...string) {
	for _, text := range texts {
		if text != "" {
			f.addLines(heading, theme.Text(text, theme.Plain))
			heading = ""
		}
	}
}

// triageLines returns a result as text: its summary, and then what backs that.
func triageLines(r *triage.Result, record triageRecord, epilogue string) []theme.Line {
	style := theme.Error
	if r.Verdict == triage.Same {
		style = theme.Good
	} else if r.Verdict < triage.Reconvergence {
		style = theme.Warning
	}
	f := form{theme.Text(record.Verdict, style).Add(strings.TrimPrefix(record.Summary, record.Verdict), theme.Plain)}
	if len(r.Suspects) > 0 {
		f.add("blame", "The log does not show all that these did, so the fault may be theirs: "+strings.Join(phrase.Some(record.Suspects, 8), ", ")+".")
	} else if r.Verdict != triage.Same {
		f.add("caveat", r.Caveat)
	}
	for _, p := range record.Problems {
		f.addLines("", p.line())
	}
	if w := r.Witness; w != nil {
		f.witness(w)
	} else if r.Verdict != triage.Invalid {
		f.evidence(r)
	}
	f.add("replay", record.Replay)
	f.add("also", phrase.Some(record.Others, 8)...)
	f.add("skipped", phrase.Some(record.Skipped, 12)...)
	if len(record.InputProblems) > 0 {
		f.add("note", "The input already breaks these rules, for which no pass is blamed:")
	}
	for _, p := range record.InputProblems[:min(len(record.InputProblems), 10)] {
		f.addLines("", p.line())
	}
	if n := len(record.InputProblems) - 10; n > 0 {
		f.add("", fmt.Sprintf("and %d more, which check lists", n))
	}
	if line, _, _ := strings.Cut(epilogue, "\n"); line != "" {
		f.add("log ends", line)
	}
	return f
}

func (f *form) witness(w *triage.Witness) {
	f.add("input", phrase.SomeOf(w.Input, 24, func(s interp.Setting) string { return fmt.Sprintf("%s = %.400s", s.Name, s.Value) })...)
	for side, heading := range [2]string{"before", "after"} {
		results := w.Results[side]
		if len(results) == 0 {
			results = []string{"no result"}
		}
		f.add(heading, results...)
	}
	f.add("first", w.Parting)
	if w.Meeting != "" {
		demand := "The module does not demand maximal reconvergence, so the specification may allow this."
		if w.Maximal {
			demand = "The module demands maximal reconvergence, so this is a miscompile."
		}
		f.add("lanes", w.Meeting, demand)
	}
	f.add("changes", w.Changes...)
}

func (f *form) evidence(r *triage.Result) {
	e := r.Evidence
	if r.Compared > 0 {
		f.add("compared", phrase.Count(r.Compared, "step")+", each against the last before it that could be run")
	}
	if e.Discarded > 0 && r.Verdict == triage.Same {
		f.add("discarded", phrase.Count(e.Discarded, "more input")+", on which the earlier program has undefined behaviour or does not finish")
	}
	if e.Unfinished > 0 {
		f.add("unfinished", fmt.Sprintf("On %s only the later program does not finish: %s.", phrase.Count(e.Unfinished, "input"), e.Why))
	}
	var missed []string
	for rest := e.Missed; len(rest) > 0 && r.Verdict == triage.Same; {
		n := 1
		for n < len(rest) && rest[n].Function == rest[0].Function {
			n++
		}
		edges := phrase.Each(rest[:n], func(e triage.MissedEdge) string { return e.Edge })
		missed, rest = append(missed, fmt.Sprintf("in %s at step %d: %s", rest[0].Function, rest[0].Step, strings.Join(phrase.Some(edges, 20), ", "))), rest[n:]
	}
	f.add("not reached", phrase.Some(missed, 20)...)
}
