// Package report writes a result of triage for an issue tracker, and a timeline
// as slides, in Markdown or HTML. In a result, whatever comes from the user's files
// stands in a code span or a fence, so it can neither format the page nor mention anybody.
package report

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/external"
	"github.com/cfgstep/cfgstep/passes/reduce"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/shell"
)

// A report stays short enough to read, and for GitHub to take.
const (
	mostLines = 24
	mostDiff  = 120
	width     = 110
)

// Options hold what a report cannot learn from a timeline.
type Options struct {
	Format  Format
	Version string                        // of cfgstep; may be empty
	Timeout time.Duration                 // of one run of an outside command; 0 for none
	Witness func(*triage.Result) []string // the flags that give triage a result's input; may be nil
	// Reproducer, if set, is shown in place of one that is searched for.
	Reproducer *Reproducer
	Progress   func(best *ir.Module, tries int) // of reducing; may be nil
	// NoReproducer leaves the reproducer out, so that no compiler runs again.
	NoReproducer bool
}

// Triage returns the report of a result on t. replay may be empty. If cfgstep
// ran the compiler that is at fault, it runs that again to find a reproducer.
func Triage(ctx context.Context, t *timeline.Timeline, r *triage.Result, replay string, opt Options) ([]byte, error) {
	p := &page{markup: opt.Format.markup()}
	p.add(p.heading(2, p.headline(r)), p.list(append(p.verdict(r), p.setting(ctx, t, r, opt)...)))
	p.add(p.fence("text", wrapped(r.Summary(), r.Caveat)...))
	steps, found := t, &r.Finding
	if r.Crash != nil {
		p.section("Top of the stack", r.Crash.Stack...)
	}
	if r.Cause != nil {
		found = r.Cause
		p.section("Likely cause", found.Summary(), found.Caveat)
	}
	if reproducer := p.reproducer(ctx, t, r, opt); reproducer != nil {
		steps, found = reproducer.Steps, &reproducer.Result.Finding
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if found.Witness != nil {
		p.witness(found)
	}
	p.section("Broken rules", problemTexts(steps, found.Step, found.Problems)...)
	if found.Verdict > triage.Unknown && found.Verdict != triage.Crash {
		if err := p.change(ctx, steps, found); err != nil {
			return nil, err
		}
	}
	if replay != "" {
		p.add(p.heading(3, "Replay"), p.fence("sh", replay))
	}
	p.section("Other findings", phrase.Each(r.Others, func(f triage.Finding) string { return f.Summary() })...)
	if r.Verdict == triage.Same {
		p.section("What the proofs assume", r.Evidence.Proofs.Assumes.Clauses()...)
		p.section("Not proved", phrase.Each(r.Evidence.Proofs.Failures, triage.Unproved.String)...)
		p.section("Edges that no run reached", phrase.Each(r.Evidence.Missed, triage.MissedEdge.String)...)
	}
	p.section("Not judged", phrase.Each(r.Skipped, triage.Skip.String)...)
	p.section("Problems that the input already has", problemTexts(t, r.InputStep, r.InputProblems)...)
	isLineEnd := func(c rune) bool { return c == '\n' || c == '\r' }
	p.section("The log ends with", strings.FieldsFunc(t.Epilogue, isLineEnd)...)
	return p.bytes(opt.Format)
}

var headlines = map[triage.Verdict]string{
	triage.Crash:         "crashes",
	triage.Invalid:       "makes the program invalid",
	triage.Differs:       "changes a result",
	triage.Reconvergence: "changes which lanes meet",
	triage.Suspect:       "may change a result",
	triage.Unknown:       "could not be judged",
	triage.NotJudged:     "was not judged",
}

func (p *page) headline(r *triage.Result) string {
	switch {
	case r.Verdict == triage.Same:
		return "No difference was found"
	case r.Verdict == triage.Crash && r.Pass == "":
		return "The compiler crashes"
	case len(r.Suspects) > 0:
		return p.code(r.Pass) + ", or an earlier pass, " + headlines[r.Verdict]
	}
	return p.code(r.Pass) + " " + headlines[r.Verdict]
}

// facts are the items of the list that opens a report.
type facts []string

func (f *facts) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

func (p *page) verdict(r *triage.Result) (list facts) {
	list.add("Verdict of cfgstep: %s", p.strong(r.Verdict.String()))
	switch {
	case r.Verdict == triage.Same:
	case r.Pass == "":
		list.add("Pass: one after step %d, which the log does not name", r.Before)
	case r.Verdict == triage.Crash:
		list.add("Pass: %s, step %d", p.code(r.Pass), r.Step)
	default:
		list.add("Pass: %s, step %d, compared with step %d", p.code(r.Pass), r.Step, r.Before)
	}
	if r.Function != "" {
		list.add("Function: %s", p.code(r.Function))
	}
	if len(r.Suspects) > 0 {
		suspects := strings.Join(phrase.SomeOf(r.Suspects, 8, triage.StepName.String), ", ")
		list.add("The log does not show all that these did: %s", p.code(suspects))
	}
	return list
}

// setting lists what a reader needs to run the same compiler.
func (p *page) setting(ctx context.Context, t *timeline.Timeline, r *triage.Result, opt Options) (list facts) {
	var words []string
	if compiler := t.Step(0).Source.Compiler; compiler != nil {
		list.add("Command: %s", p.code(shell.Join(compiler)))
		words = append(words, compiler[:min(len(compiler), 2)]...) // the first may be ccache
	}
	if source := t.Step(r.Step).Source; source != nil && source.Bisect.Limit > 0 && r.Verdict > triage.Unknown {
		list.add("The pass first runs with %s", p.code(fmt.Sprint("-opt-bisect-limit=", source.Bisect.Limit)))
	}
	for _, span := range t.Spans() {
		if source := t.Step(span.Last).Source; source != nil {
			words = append(words, strings.Fields(source.Command)...)
		}
	}
	for _, version := range external.Versions(ctx, words) {
		list.add("Version of %s", p.code(version))
	}
	if opt.Version != "" {
		list.add("Version of %s", p.code("cfgstep: "+opt.Version))
	}
	return list
}

// reproducer writes the script that shows the finding, or why there is none.
func (p *page) reproducer(ctx context.Context, t *timeline.Timeline, r *triage.Result, opt Options) *Reproducer {
	if opt.NoReproducer {
		return nil
	}
	reproducer := opt.Reproducer
	if reproducer == nil {
		var err error
		reproducer, err = Reproduce(ctx, t, r, opt)
		if errors.Is(err, reduce.ErrNoFinding) || errors.Is(err, errNoCommand) {
			return nil
		} else if err != nil {
			p.section("No reproducer", err.Error())
			return nil
		}
	}
	text := "This was run, and it shows the fault. What follows it is about this program."
	if !reproducer.IsMinimal {
		text += " " + p.code("cfgstep reduce") + " may make it smaller still."
	}
	p.add(p.heading(3, "Reproducer"), p.paragraph(text), p.fence("sh", strings.Split(reproducer.Script, "\n")...))
	return reproducer
}

func (p *page) witness(r *triage.Finding) {
	w := r.Witness
	var input []string
	for _, s := range w.Input {
		input = append(input, fmt.Sprintf("%s = %.400s", s.Name, s.Value))
	}
	p.section("Input", input...)
	p.say("This witness is %s.", p.plain(w.Describe()))
	p.section(fmt.Sprintf("Result before (step %d)", r.Before), w.Results[diff.Before]...)
	p.section(fmt.Sprintf("Result after (step %d)", r.Step), w.Results[diff.After]...)
	p.section("Where the runs part", w.Divergence, w.Regrouping)
	p.section("Source line", w.Source)
	switch {
	case w.Derivative:
		p.say("A derivative is undefined unless its whole quad runs it.")
	case w.Regrouping != "" && w.Maximal:
		p.say("The module demands maximal reconvergence.")
	case w.Regrouping != "":
		p.say("The module does not demand maximal reconvergence, so the specification may allow this.")
	}
}

// change shows what the step did to the function at fault, or else to the first that it changed.
func (p *page) change(ctx context.Context, t *timeline.Timeline, r *triage.Finding) error {
	moment := scene.Moment{Steps: t, First: r.Before + 1, Last: r.Step, Func: r.Function}
	request := scene.Request{Moment: moment, Follow: r.Verdict != triage.Invalid, Width: 2 * width}
	request.Height = scene.Unbounded
	request.Focus = scene.Focus{Reach: scene.Near}
	if len(r.Problems) > 0 {
		request.Focus.OnProblem, request.Focus.Rule = true, r.Problems[0].Rule
	}
	s, err := scene.Build(ctx, request, nil)
	if err != nil || s.Side().Func == nil {
		return err
	}
	p.section("The changes behind the problem", phrase.Each(s.Edits, func(e scene.Edit) string { return e.Text })...)
	p.section("What changed in "+p.code(s.Func), phrase.Each(s.Words(), func(c diff.Change) string { return c.Text })...)
	for i, side := range s.Sides {
		if !s.Focused() || s.Half() == 0 && diff.Side(i) != s.Main() {
			continue
		}
		p.add(p.heading(3, [2]string{"That part before", "That part after"}[i]), p.graph(side))
	}
	return p.changedLines(ctx, s)
}

// changedLines shows the start of a scene's diff, in the file's own language.
func (p *page) changedLines(ctx context.Context, graph *scene.Scene) error {
	request := graph.Request
	request.View = scene.Diff
	request.Width = 0
	request.Native = true
	s, err := scene.Build(ctx, request, graph)
	if err != nil || s.Lines == nil {
		return err
	}
	var lines []string
	for _, line := range s.Lines.Lines(max(s.Lines.Focus()-3, 0), s.Lines.Focus()+mostDiff) {
		if line.Width() > 0 {
			lines = append(lines, line.Clip(2*width).String())
		}
	}
	p.add(p.folded("The first changed lines", p.fence("diff", lines...)))
	return nil
}
