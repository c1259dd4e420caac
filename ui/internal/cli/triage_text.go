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
		*f = append(*f, append(theme.Text("  "+heading, theme.Dim).Pad(indent), l...))
		heading = ""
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

// verdictLine returns a summary with its first word, the verdict, in colour.
func verdictLine(v triage.Verdict, summary string) theme.Line {
	style := theme.Error
	switch {
	case v == triage.NotJudged:
		style = theme.Dim
	case v == triage.Same:
		style = theme.Good
	case v < triage.Reconvergence:
		style = theme.Warning
	}
	return theme.Text(v.String(), style).Add(strings.TrimPrefix(summary, v.String()), theme.Plain)
}

// stepVerdictLine returns the line of one step under --all.
func stepVerdictLine(r *triage.Result) theme.Line {
	line := verdictLine(r.Verdict, r.StepSummary())
	if r.Verdict > triage.Same && r.Caveat != "" {
		line = line.Add(". "+r.Caveat, theme.Dim)
	}
	return line
}

// triageLines returns a result as text: its summary, and then what backs that.
func triageLines(r *triage.Result, record triageRecord, epilogue string) []theme.Line {
	f := form{verdictLine(r.Verdict, record.Summary)}
	f.finding(&r.Finding, &record)
	if r.Cause != nil {
		f.addLines("likely cause", verdictLine(r.Cause.Verdict, record.Cause.Summary))
		f.finding(r.Cause, record.Cause)
	}
	if r.Witness == nil && r.Verdict < triage.Invalid {
		f.evidence(r)
	}
	if record.BisectLimit > 0 {
		f.add("bisect", fmt.Sprintf("-opt-bisect-limit=%d is the lowest that runs this pass", record.BisectLimit))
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
	if r.Verdict != triage.Crash {
		line, _, _ := strings.Cut(epilogue, "\n")
		f.add("log ends", line)
	}
	return f
}

// finding adds what backs one finding.
func (f *form) finding(found *triage.Finding, record *triageRecord) {
	if len(found.Suspects) > 0 {
		suspects := strings.Join(phrase.Some(record.Suspects, 8), ", ")
		f.add("blame", "The log does not show all that these did, so the fault may be theirs: "+suspects+".")
	} else if found.Verdict != triage.Same {
		f.add("caveat", found.Caveat)
	}
	for _, p := range record.Problems {
		f.addLines("", p.line())
	}
	if found.Witness != nil {
		f.witness(found.Witness)
	}
	if c := found.Crash; c != nil {
		if c.Line > 0 {
			f.add("reported", fmt.Sprintf("from line %d of the log", c.Line))
		}
		f.add("stack", c.Stack...)
	}
}

func (f *form) witness(w *triage.Witness) {
	setting := func(s interp.Setting) string { return fmt.Sprintf("%s = %.400s", s.Name, s.Value) }
	f.add("witness", w.Describe())
	f.add("input", phrase.SomeOf(w.Input, 24, setting)...)
	for side, heading := range [2]string{"before", "after"} {
		results := w.Results[side]
		if len(results) == 0 {
			results = []string{"no result"}
		}
		f.add(heading, results...)
	}
	f.add("runs diverge", w.Divergence)
	f.add("source", w.Source)
	if w.Regrouping != "" {
		demand := "The module does not demand maximal reconvergence, so the specification may allow this."
		if w.Derivative {
			demand = "A derivative is undefined unless its whole quad runs it, so this is a miscompile."
		} else if w.Maximal {
			demand = "The module demands maximal reconvergence, so this is a miscompile."
		}
		f.add("lanes", w.Regrouping, demand)
	}
	f.add("changes", w.Changes...)
}

func (f *form) evidence(r *triage.Result) {
	e := r.Evidence
	if r.Groups < r.Compared {
		f.add("compared", fmt.Sprintf("%d steps, by the ends of %s; %d of the %d between those ran on a few inputs; --all searches each",
			r.Compared, phrase.Count(r.Groups, "group"), r.Probed, r.Compared-r.Groups))
	} else if r.Compared > 0 {
		f.add("compared", phrase.Count(r.Compared, "step")+", each against the last before it that could be run")
	}
	if r.Verdict == triage.Same {
		f.add("assumed", e.Proofs.Assumes.Clauses()...)
		f.add("not proved", phrase.Each(e.Proofs.Failures, triage.Unproved.String)...)
	}
	if e.Rounded && r.Verdict == triage.Same {
		f.add("rounding", "some floats changed, by no more than Vulkan lets a compiler round otherwise")
	}
	if e.Discarded > 0 && r.Verdict == triage.Same {
		f.add("discarded", phrase.Count(e.Discarded, "more input")+
			", on which the earlier program has undefined behaviour or does not finish")
	}
	if e.Unfinished > 0 {
		f.add("unfinished", fmt.Sprintf("On %s only the later program does not finish: %s.",
			phrase.Count(e.Unfinished, "input"), e.Why))
	}
	const mostFunctions, mostEdges = 4, 6
	var missed []string
	for rest := e.Missed; len(rest) > 0 && r.Verdict == triage.Same; {
		n := 1
		for n < len(rest) && rest[n].Function == rest[0].Function {
			n++
		}
		edges := phrase.Each(rest[:n], func(e triage.MissedEdge) string { return e.Edge })
		list := strings.Join(phrase.Some(edges, mostEdges), ", ")
		missed = append(missed, fmt.Sprintf("in %s at step %d: %s", rest[0].Function, rest[0].Step, list))
		rest = rest[n:]
	}
	f.add("not reached", phrase.Some(missed, mostFunctions)...)
}
