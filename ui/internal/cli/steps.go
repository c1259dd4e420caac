package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/report"
	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

type stepsFlags struct {
	diff, native, debug bool
	report              string
}

type stepRecord struct {
	Step     int    `json:"step"`
	Pass     string `json:"pass"`
	Phase    string `json:"phase"`
	Kind     string `json:"kind"`
	Function string `json:"function"`
	Reason   string `json:"reason"`
	Changed  bool   `json:"changed"`

	Caveat   string   `json:"caveat,omitempty"`
	Changes  []string `json:"changes,omitempty"`
	Epilogue string   `json:"epilogue,omitempty"`
}

func (a *app) stepsCommand() *cobra.Command {
	var flags stepsFlags
	cmd := a.takesFiles(&cobra.Command{
		Use:   "steps FILE...",
		Short: "Print the timeline, with the reason for each step",
		Long: `Print the timeline, with the reason for each step. Step 0 is the input. A sample
runs its own passes unless -p gives others.`,
		RunE: func(cmd *cobra.Command, files []string) error {
			other, err := a.otherSide(cmd, files)
			if err != nil {
				return err
			}
			if other != nil && flags.report != "" {
				return errors.New("--report makes slides of one timeline; leave out --against and --against-passes")
			}
			if other != nil {
				return a.stepsAgainst(cmd.Context(), files, other, flags)
			}
			a.defaultToSamplePasses(files)
			return a.steps(cmd.Context(), files, flags)
		},
	}, true)
	cmd.Flags().BoolVar(&flags.diff, "diff", false, "show what each step changed")
	cmd.Flags().BoolVar(&flags.native, "native", false, "show code in the language's own syntax")
	cmd.Flags().BoolVar(&flags.debug, "debug-info", false, "count debug information and names as changes")
	cmd.Flags().StringVar(&flags.report, "report", "", "also write slides to a `file`: a page if it ends in .html, or else Markdown; - prints them")
	againstFlags(cmd)
	a.jsonFlag(cmd)
	a.asciiFlag(cmd)
	return cmd
}

func (a *app) steps(ctx context.Context, files []string, flags stepsFlags) error {
	if flags.report == save.Stdout && a.json {
		return errors.New("--report - prints only the slides; name a file for them, or leave out --json")
	}
	t, err := a.timeline(ctx, files)
	if err != nil {
		return err
	}
	if flags.report != "" {
		if err := a.writeSlides(ctx, t, files, flags); err != nil {
			return err
		}
	}
	if flags.report == save.Stdout {
		return a.failures(t, t.Len()-1)
	}
	p := stepPrinter{app: a, t: t, known: checked{}}
	for n := range t.Len() {
		s := t.Step(n)
		if a.function != "" && s.Func != "" && s.Func != a.function {
			continue
		}
		var d *diff.Module
		base := n - 1
		if flags.diff && n > 0 && (s.Changed || s.Source == nil) {
			if d, base, err = stepDiff(t, n, flags.debug); err != nil {
				a.warn("step %d cannot be compared: %v", n, err)
			}
		}
		if a.json {
			if err := emit(a, newStepRecord(t, n, d)); err != nil {
				return err
			}
			continue
		}
		p.step(n)
		if d != nil {
			if base != n-1 {
				a.print(indented(theme.Text(fmt.Sprintf("Compared with step %d, since which only loops were shown.", base), theme.Dim)))
			}
			a.printDiff(d, listing.Options{Native: flags.native, Width: max(a.width()-stepIndent, 0), Step: s, Base: t.Step(base)})
		}
	}
	p.endQuiet()
	if !a.json && t.Epilogue != "" {
		a.print(nil, theme.Text("The log ends with:", theme.Error))
		for line := range strings.Lines(t.Epilogue) {
			a.print(indented(theme.Text(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", " "), theme.Plain)))
		}
	}
	return a.failures(t, t.Len()-1)
}

func (a *app) writeSlides(ctx context.Context, t *timeline.Timeline, files []string, flags stepsFlags) error {
	file, err := a.inputs(t, files).Report(flags.report)
	if err != nil {
		return err
	}
	lesson := report.Lesson{Steps: t, Func: a.function, Native: flags.native, Debug: flags.debug}
	source := t.Step(0).Source.File
	lesson.Title = filepath.Base(source)
	for _, sample := range samples.All() {
		isAsTaught := len(a.stages) == 1 && a.stages[0].text == sample.Passes
		if source == samples.Prefix+sample.Name && isAsTaught {
			lesson.Title, lesson.Intro = sample.Title, sample.Lesson
		}
	}
	text, err := report.Slides(ctx, lesson, report.FormatOf(flags.report))
	if err != nil {
		return err
	}
	return a.write(file, text)
}

// stepDiff compares step n with its base.
func stepDiff(t *timeline.Timeline, n int, debug bool) (d *diff.Module, base int, err error) {
	base = t.Base(n)
	before, err := t.At(base)
	if err != nil {
		return nil, base, err
	}
	after, err := t.At(n)
	if err != nil {
		return nil, base, err
	}
	return diff.Compare(before, after, diff.Options{SameIDs: t.Step(n).Source == nil, Debug: debug}), base, nil
}

func newStepRecord(t *timeline.Timeline, n int, d *diff.Module) stepRecord {
	s := t.Step(n)
	r := stepRecord{Step: n, Pass: s.Pass, Phase: s.Phase, Kind: s.Kind.String(), Function: s.Func, Reason: s.Reason, Changed: s.Changed}
	if s.Source != nil {
		r.Caveat = s.Source.Caveat
	}
	if n == t.Len()-1 {
		r.Epilogue = t.Epilogue
	}
	if d != nil {
		for _, c := range d.Changes() {
			r.Changes = append(r.Changes, c.Text)
		}
	}
	if d != nil && inOneLanguage(d) {
		for _, f := range d.Funcs {
			for _, c := range f.Changes() {
				r.Changes = append(r.Changes, c.Text)
			}
		}
	}
	return r
}

const stepIndent = 8

func indented(l theme.Line) theme.Line { return append(theme.Line{}.Pad(stepIndent), l...) }

// A stepPrinter prints steps as text.
type stepPrinter struct {
	*app
	t       *timeline.Timeline
	heading string // the last one printed
	quiet   []int  // passes of a log that changed nothing, and wait to share a line
	known   checked
	errors  int // at the last step that was read
}

// step prints a step. One of our own stands under the heading of its pass,
// function and phase.
func (p *stepPrinter) step(n int) {
	s := p.t.Step(n)
	if s.Source != nil && s.Kind == timeline.Edit && !s.Changed && !s.Source.Hidden && s.Source.Caveat == "" {
		p.quiet = append(p.quiet, n)
		return
	}
	p.endQuiet()
	text := theme.Text(s.Reason, theme.Plain)
	if s.Source == nil {
		heading := strings.Join(slices.DeleteFunc([]string{s.Pass, s.Func, s.Phase}, func(part string) bool { return part == "" }), " › ")
		if heading != p.heading {
			p.print(nil, theme.Text(heading, theme.Title))
		}
		p.heading = heading
	} else {
		if news := p.problemNews(n); news != "" {
			text = text.Add(" "+news, theme.Error)
		}
		if s.Source.Caveat != "" {
			text = text.Add(" "+s.Source.Caveat, theme.Warning)
		}
	}
	mark, style := " ", theme.Dim
	if s.Kind == timeline.Refusal {
		mark, style = "✗", theme.Warning
	} else if s.Changed {
		mark, style = "●", theme.Changed
	}
	p.hang(theme.Text(fmt.Sprintf("%5d %s ", n, mark), style), text)
}

// problemNews says how many errors a step that was read has, if that has changed.
func (p *stepPrinter) problemNews(n int) string {
	m, err := p.t.At(n)
	if err != nil {
		return "It cannot be read: " + err.Error() + "."
	}
	count := 0
	for _, f := range p.functions(m) {
		if m.Dialect.Profile(m, f).Unchecked {
			return ""
		}
		count += rules.Errors(p.known.problems(m, f, rules.Options{}))
	}
	was := p.errors
	switch p.errors = count; {
	case count == was:
		return ""
	case n == 0:
		return fmt.Sprintf("Errors: %d.", count)
	}
	return fmt.Sprintf("Errors: %d, was %d.", count, was)
}

// endQuiet prints the passes that changed nothing.
func (p *stepPrinter) endQuiet() {
	if len(p.quiet) == 0 {
		return
	}
	const most = 11
	text := p.t.Step(p.quiet[0]).Reason
	if len(p.quiet) > 1 {
		names := phrase.SomeOf(p.quiet, most, func(n int) string { return p.t.Step(n).Pass })
		text = fmt.Sprintf("No change up to step %d: %s.", p.quiet[len(p.quiet)-1], strings.Join(names, ", "))
	}
	p.hang(theme.Text(fmt.Sprintf("%5d   ", p.quiet[0]), theme.Dim), theme.Text(text, theme.Dim))
	p.quiet = p.quiet[:0]
}

// hang prints text beside a step's number.
func (a *app) hang(number, text theme.Line) {
	lines := []theme.Line{text}
	if width := a.width(); width > stepIndent {
		lines = text.Wrap(width - stepIndent)
	}
	a.print(append(number, lines[0]...))
	for _, l := range lines[1:] {
		a.print(indented(l))
	}
}

func (a *app) printDiff(d *diff.Module, opt listing.Options) {
	if !inOneLanguage(d) {
		a.print(indented(theme.Text(d.Changes()[0].Text, theme.Dim)))
		return
	}
	l := listing.Diff(d, a.function, opt)
	if l.Len() == 0 {
		if opt.Step.Source != nil && !opt.Step.Source.Hidden {
			a.print(indented(theme.Text("No change in meaning that the diff can see.", theme.Dim)))
		}
		return
	}
	a.printIndented(l)
}

func (a *app) printIndented(l *listing.Listing) {
	a.print(nil)
	for i := range l.Len() {
		if line := l.Line(i); line.Width() > 0 {
			a.print(indented(line))
		} else {
			a.print(nil)
		}
	}
	a.print(nil)
}

func inOneLanguage(d *diff.Module) bool {
	return d.Modules[diff.Before].Dialect.Name() == d.Modules[diff.After].Dialect.Name()
}
