package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A problemRecord is a problem as check prints it.
type problemRecord struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Source   string   `json:"source,omitempty"`
	Step     int      `json:"step"`
	Pass     string   `json:"pass"`
	Function string   `json:"function"`
	Rule     string   `json:"rule"`
	Severity string   `json:"severity"`
	Blocks   []string `json:"blocks"`
	Message  string   `json:"message"`

	unchanged bool // its step left the function as it was
}

func newProblemRecord(
	t *timeline.Timeline, span timeline.Span, sources *source.Map, f *ir.Func, p rules.Problem,
) problemRecord {
	step := t.Step(span.Last)
	return problemRecord{
		File: t.Step(t.Origin(span.Last)).Source.File, Line: p.Line, Step: span.Last, Pass: span.Pass, Function: f.Name,
		Rule: p.Rule, Severity: p.Severity.String(), Blocks: labels(f, p.Blocks), Message: p.Message,
		Source:    sources.Problem(f, p).String(),
		unchanged: span.First > 0 && (!span.Changed || step.Source != nil && step.Func != "" && step.Func != f.Name),
	}
}

func labels(f *ir.Func, blocks []ir.BlockID) []string {
	names := make([]string, len(blocks))
	for i, b := range blocks {
		names[i] = f.Label(b)
	}
	return names
}

func (p problemRecord) line() theme.Line {
	place, style := p.File, theme.Error
	if p.Line > 0 {
		place += fmt.Sprint(":", p.Line)
	}
	if p.Severity == rules.Warning.String() {
		style = theme.Warning
	}
	line := theme.Text(place+": ", theme.Strong).Add(p.Severity+"["+p.Rule+"]", style).Add(": "+p.Message, theme.Plain)
	if p.Source != "" {
		line = line.Add(" (source "+p.Source+")", theme.Strong)
	}
	if p.Step > 0 {
		line = line.Add(fmt.Sprintf(" (step %d, %s)", p.Step, p.Pass), theme.Dim)
	}
	return line
}

// A checkSummary counts what has been reported.
type checkSummary struct {
	files, errors, warnings, unreadable, skipped int

	steps   int // of the files named so far, which together are one timeline
	hasFunc bool
}

func (s *checkSummary) report(a *app, job *checkJob) error {
	if job.inFolder && errors.Is(job.err, load.ErrUnknownFormat) && !load.PromisesProgram(filepath.Ext(job.file)) {
		s.skipped++
		return nil
	}
	if job.err != nil {
		job.failures = append(job.failures, job.err)
	}
	s.files++
	s.hasFunc = s.hasFunc || job.hasFunc
	for _, p := range job.problems {
		if !p.unchanged && p.Severity == rules.Error.String() {
			s.errors++
		} else if !p.unchanged {
			s.warnings++
		}
		if a.json {
			if !job.inFolder {
				p.Step += s.steps
			}
			if err := emit(a, p); err != nil {
				return err
			}
		} else if !p.unchanged {
			a.print(p.line())
		}
	}
	if !job.inFolder {
		s.steps += max(job.steps, 1)
	}
	if job.crash != nil {
		s.errors++
		a.warn("%s: %s", job.file, crashText(job.crash))
	}
	if job.warning != "" {
		s.warnings++
		a.warn("%s", job.warning)
	}
	if len(job.failures) > 0 {
		s.unreadable++
		a.warn("%v", job.failures[0])
	}
	return nil
}

func (s *checkSummary) finish(a *app, several bool) error {
	if several {
		text := fmt.Sprintf("checked %s: %s, %s", phrase.Count(s.files, "file"), phrase.Count(s.errors, "error"), phrase.Count(s.warnings, "warning"))
		if s.unreadable > 0 {
			text += fmt.Sprintf(", %d unreadable", s.unreadable)
		}
		if s.skipped > 0 {
			text += "; passed over " + phrase.Count(s.skipped, "other file")
		}
		a.warn("%s", text)
	}
	switch {
	case s.unreadable > 0:
		return unusable
	case a.function != "" && !s.hasFunc:
		return fmt.Errorf("there is no function %q", a.function)
	case s.errors > 0:
		return finding
	}
	return nil
}
