package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/external"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/report"
	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/shell"
)

// triageFlags are the flags that only triage has.
type triageFlags struct {
	input  inputFlags
	report string
	all    bool
}

func (a *app) triageCommand() *cobra.Command {
	var flags triageFlags
	cmd := a.takesFiles(&cobra.Command{
		Use:   "triage FILE...",
		Short: "Find the first step that breaks a rule or changes a result",
		Long: `Find the first step that breaks a rule or changes a result, in a pass log, in
several files, in the passes of -p and --exec, or in those of a compiler after --.
It searches for an input that shows the change, unless flags such as --arg or
--buffer give one. In a folder, each file is judged alone, and a table follows.

  crash          the log ends in the compiler's crash              exit status 1
  invalid        a rule is newly broken                                        1
  differs        a result changes, by exact operations only                    1
  reconvergence  each lane takes the same path, but other lanes meet           1
  suspect        a result changes in rounding or by something uninterpreted    3
  unknown        no run finished, or the log is cut off                        3
  same           no difference on the inputs that were tried                   0`,
		Example: `  cfgstep triage --report bug.md -- clang -O2 a.c
  cfgstep triage tests --exec 'opt -passes=gvn -S "$1" -o "$2"'
  cfgstep triage before.ll after.ll`,
		RunE: func(cmd *cobra.Command, files []string) error {
			return a.triage(cmd.Context(), files, &flags)
		},
	}, true)
	flags.input.register(cmd)
	cmd.Flags().BoolVar(&flags.all, "all", false, "go on past a finding, and give each changed step its verdict")
	cmd.Flags().StringVar(&flags.report, "report", "", "also write a `file`: Markdown to paste into an issue, or a page if it ends in .html; - prints it")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) triage(ctx context.Context, files []string, flags *triageFlags) error {
	settings, err := flags.input.settings()
	if err != nil {
		return err
	}
	if a.sources != nil {
		files = phrase.Each(a.sources, external.Compiler.Source)
	}
	if a.sources != nil || slices.ContainsFunc(files, isFolder) {
		return a.triageFolders(ctx, files, flags, triage.Options{Func: a.function, Input: settings})
	}
	if flags.report == save.Stdout && (a.json || flags.all) {
		return errors.New("--report - prints only the report; name a file for it, or leave out --json and --all")
	}
	t, err := a.timeline(ctx, files)
	if err != nil {
		return err
	}
	if t.Len() == 1 {
		return errors.New("there is nothing to compare: give a pass log, several files, or passes with -p or --exec")
	}
	var reportFile save.File
	if flags.report != "" {
		if reportFile, err = a.inputs(t, files).Report(flags.report); err != nil {
			return err
		}
	}
	opt := triage.Options{Func: a.function, Input: settings}
	ctx, stop := interruptible(ctx)
	defer stop()
	r, err := a.search(ctx, t, opt)
	if r == nil || err != nil && ctx.Err() == nil {
		return err
	}
	record := newTriageRecord(t, r, a.replay(files, a.passes, r))
	strongest := r.Verdict
	switch {
	case reportFile.IsPrinted():
	case flags.all && ctx.Err() == nil && len(triage.Judged(t)) > 0:
		strongest, err = a.triageAll(ctx, files, t, r, opt)
	case a.json:
		err = emit(a, record)
	default:
		a.print(triageLines(r, record, t.Epilogue)...)
	}
	if ctx.Err() != nil {
		a.warn("interrupted; the later steps were not judged")
		return interrupted
	}
	if err != nil {
		return err
	}
	if flags.report != "" {
		_ = a.out.Flush() // the verdict need not wait for the reducing; Run reports the error
		reporting := a.reportOptions()
		reporting.Format = report.FormatOf(flags.report)
		meter := a.newMeter()
		reporting.Progress = func(best *ir.Module, _ int) {
			meter.show(func() string { return "reducing for the report: " + sizeText(best) })
		}
		text, err := report.Triage(ctx, t, r, record.Replay, reporting)
		meter.clear()
		if err == nil {
			err = a.write(reportFile, text)
		}
		if err != nil {
			return err
		}
	}
	if strongest != triage.Crash && a.failures(t, t.Len()-1) != nil {
		return finding
	}
	return statusOf(strongest)
}

func statusOf(strongest triage.Verdict) error {
	switch {
	case strongest >= triage.Reconvergence:
		return finding
	case strongest != triage.Same:
		return undecided
	}
	return nil
}

// triageAll prints the verdict on each changed step as it comes, and returns
// the strongest. found is the result of the search over all of them.
func (a *app) triageAll(
	ctx context.Context, files []string, t *timeline.Timeline, found *triage.Result, opt triage.Options,
) (triage.Verdict, error) {
	strongest := found.Verdict
	m, total := a.newMeter(), len(triage.Judged(t))
	done := 0
	for r, err := range triage.All(ctx, t, found, opt) {
		m.clear()
		if err != nil {
			return strongest, err
		}
		strongest = max(strongest, r.Verdict)
		if a.json {
			record := newTriageRecord(t, r, a.replay(files, a.passes, r))
			record.Step, record.Pass = &r.Step, r.Pass
			record.Summary = r.StepSummary()
			err = emit(a, record)
		} else {
			a.print(stepVerdictLine(r))
		}
		if err := cmp.Or(err, a.out.Flush()); err != nil {
			return strongest, err
		}
		done++
		m.show(func() string { return m.bar(triage.Progress{Steps: done, OfSteps: total}) })
	}
	m.clear()
	return strongest, nil
}

// search runs triage, and shows its progress if that takes a while.
func (a *app) search(ctx context.Context, t *timeline.Timeline, opt triage.Options) (r *triage.Result, err error) {
	var progress atomic.Pointer[triage.Progress]
	progress.Store(new(triage.Progress))
	opt.Progress = func(p triage.Progress) { progress.Store(&p) }
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = guarded(func() (err error) { r, err = triage.Search(ctx, t, opt); return err })
	}()
	m := a.newMeter()
	m.follow(done, func() string { return m.bar(*progress.Load()) })
	m.clear()
	return r, err
}

// replay returns the command that shows a finding again, without a search.
func (a *app) replay(files []string, calls []passes.Call, r *triage.Result) string {
	f := cmp.Or(r.Cause, &r.Finding)
	if f.Witness == nil && f.Verdict < triage.Invalid {
		return ""
	}
	words := []string{"cfgstep", "triage"}
	var compiler []string
	if c := a.compilerFor(files); c != nil {
		compiler = append([]string{"--"}, c.Words()...)
		files = nil
	}
	for _, file := range files {
		if strings.HasPrefix(file, "-") && file != "-" {
			file = "./" + file
		}
		words = append(words, file)
	}
	if r.OfPair {
		words = append(words, "--all")
	}
	function := f.Function
	if f.Verdict == triage.Crash { // which may come before any dump of its function
		function = a.function
	}
	if len(calls) > 0 { // --func would also limit the passes
		function = a.function
	}
	words = append(words, a.stageFlags(calls)...)
	for _, flag := range [][]string{{"--target-env", a.targetEnv}, {"--func", function}} {
		if flag[1] != "" {
			words = append(words, flag...)
		}
	}
	if f.Witness != nil {
		words = append(words, settingFlags(f.Witness.Input)...)
	}
	return shell.Join(append(words, compiler...))
}
