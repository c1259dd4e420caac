package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/report"
	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/shell"
)

// A triageRecord is a result in JSON.
type triageRecord struct {
	Verdict  string `json:"verdict"`
	Step     *int   `json:"step"` // null for same
	Pass     string `json:"pass"`
	Function string `json:"function"`
	Replay   string `json:"replay"`
	Summary  string `json:"summary"`

	Suspects      []string          `json:"suspects,omitempty"`
	Problems      []problemRecord   `json:"problems,omitempty"`
	Input         map[string]string `json:"input,omitempty"`
	Before        []string          `json:"before,omitempty"`
	After         []string          `json:"after,omitempty"`
	Parting       string            `json:"first_difference,omitempty"`
	Through       string            `json:"through,omitempty"`
	Maximal       *bool             `json:"maximal_reconvergence,omitempty"`
	Others        []string          `json:"others,omitempty"`
	InputProblems []problemRecord   `json:"input_problems,omitempty"`
	Skipped       []string          `json:"skipped,omitempty"`
	Inputs        int               `json:"inputs"`
	Edges         int               `json:"edges"`
	Missed        []string          `json:"edges_not_reached,omitempty"`
}

func (a *app) triageCommand() *cobra.Command {
	var input inputFlags
	var reportPath string
	cmd := a.takesFiles(&cobra.Command{
		Use:   "triage FILE...",
		Short: "Find the first step that breaks a rule or changes a result",
		Long: `Find the first step that breaks a rule or changes a result, in a pass log, in
several files, or in the passes of -p. It searches for an input that shows the
change, unless flags such as --arg or --buffer give one.

  invalid        a rule is newly broken                            exit status 1
  differs        a result changes, by exact operations only                    1
  reconvergence  each lane takes the same path, but other lanes meet           1
  suspect        a result changes in rounding or by something uninterpreted    3
  unknown        no run finished                                               3
  same           no difference on the inputs that were tried                   0`,
		Example: `  spirv-opt -O --print-all a.spv -o b.spv 2> opt.log; cfgstep triage opt.log
  cfgstep triage before.ll after.ll`,
		RunE: func(cmd *cobra.Command, files []string) error {
			return a.triage(cmd.Context(), files, &input, reportPath)
		},
	}, true)
	input.register(cmd)
	cmd.Flags().StringVar(&reportPath, "report", "", "also write a Markdown `file` to paste into an issue")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) triage(ctx context.Context, files []string, input *inputFlags, reportPath string) error {
	settings, err := input.settings()
	if err != nil {
		return err
	}
	t, err := a.timeline(ctx, files)
	if err != nil {
		return err
	}
	if t.Len() == 1 {
		return errors.New("there is nothing to compare: give a pass log, several files, or passes with -p")
	}
	var reportFile save.File
	if reportPath != "" {
		if reportFile, err = a.inputs(t, files).Report(reportPath); err != nil {
			return err
		}
	}
	r, err := a.search(ctx, t, triage.Options{Func: a.function, Input: settings})
	if err != nil {
		return err
	}
	record := newTriageRecord(t, r, a.replay(files, a.passes, r))
	if !a.json {
		a.print(triageLines(r, record, t.Epilogue)...)
	} else if err := emit(a, record); err != nil {
		return err
	}
	if reportPath != "" {
		text, err := report.Markdown(ctx, t, r, record.Replay)
		if err == nil {
			err = a.writeFile(reportFile, text)
		}
		if err != nil {
			return err
		}
	}
	switch failed := a.failures(t, t.Len()-1); {
	case r.Verdict >= triage.Reconvergence || failed != nil:
		return finding
	case r.Verdict != triage.Same:
		return undecided
	}
	return nil
}

// search runs triage, and says so if that takes a while.
func (a *app) search(ctx context.Context, t *timeline.Timeline, opt triage.Options) (r *triage.Result, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = guarded(func() (err error) { r, err = triage.Search(ctx, t, opt); return err })
	}()
	m := a.newMeter()
	m.await(done, "running the program before and after each pass")
	m.clear()
	return r, err
}

// replay returns the command that shows a finding again, without a search.
func (a *app) replay(files []string, passes string, r *triage.Result) string {
	if r.Witness == nil && r.Verdict != triage.Invalid {
		return ""
	}
	words := []string{"cfgstep", "triage"}
	for _, file := range files {
		if strings.HasPrefix(file, "-") && file != "-" {
			file = "./" + file
		}
		words = append(words, file)
	}
	function := r.Function
	if passes != "" { // --func would also limit the passes
		function = a.function
	}
	for _, flag := range [][]string{{"-p", passes}, {"--target-env", a.targetEnv}, {"--func", function}} {
		if flag[1] != "" {
			words = append(words, flag...)
		}
	}
	if r.Witness != nil {
		words = append(words, settingFlags(r.Witness.Input)...)
	}
	return shell.Join(words)
}

func problemRecords(t *timeline.Timeline, step int, problems []rules.Problem) (records []problemRecord) {
	m, err := t.At(step)
	if err != nil {
		return nil
	}
	for _, p := range problems {
		records = append(records, newProblemRecord(t, t.Spans()[t.SpanOf(step)], m.Funcs[m.FuncNamed(p.Func)], p))
	}
	return records
}

func newTriageRecord(t *timeline.Timeline, r *triage.Result, replay string) triageRecord {
	record := triageRecord{
		Verdict: r.Verdict.String(), Function: r.Function, Replay: replay, Summary: r.Summary(),
		Suspects: phrase.Each(r.Suspects, triage.StepName.String), Inputs: r.Evidence.Inputs, Edges: r.Evidence.Edges,
		Problems: problemRecords(t, r.Step, r.Problems), InputProblems: problemRecords(t, r.InputStep, r.InputProblems),
		Others:  phrase.Each(r.Others, func(f triage.Finding) string { return f.Summary() }),
		Skipped: phrase.Each(r.Skipped, triage.Skip.String),
	}
	if r.Verdict == triage.Same {
		record.Missed = phrase.Each(r.Evidence.Missed, func(e triage.MissedEdge) string { return fmt.Sprintf("%s: %s (step %d)", e.Function, e.Edge, e.Step) })
	} else {
		record.Step, record.Pass = &r.Step, r.Pass
	}
	if w := r.Witness; w != nil {
		record.Input = map[string]string{}
		for _, s := range w.Input {
			record.Input[s.Name] = s.Value
		}
		record.Before, record.After, record.Through = w.Results[0], w.Results[1], w.Through
		if record.Parting = cmp.Or(w.Parting, w.Meeting); w.Meeting != "" {
			record.Maximal = &w.Maximal
		}
	}
	return record
}
