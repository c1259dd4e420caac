package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/external"
	"github.com/cfgstep/cfgstep/passes/reduce"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/report"
	"github.com/cfgstep/cfgstep/ui/internal/save"
)

type reduceFlags struct {
	rule, test, output string
	anonymize          bool
}

func (a *app) reduceCommand() *cobra.Command {
	var flags reduceFlags
	cmd := a.takesFiles(&cobra.Command{
		Use:   "reduce FILE (--exec COMMAND | --rule ID | --test COMMAND) -o OUT",
		Short: "Write a small program with the same fault",
		Long: `Drop functions, edges, blocks, instructions, arguments, attributes and metadata
while the fault stays. The program may be invalid, and gains no new kind of problem.

With --exec, or a compiler's command line after --, the fault is what triage
finds: the same verdict in the same pass, without new undefined behaviour. With
--rule, a rule must still fire, and with --test, a command must still exit with 0.

The shell runs a test with the path of a candidate appended, or where it says
"$1". The candidate has the form of OUT. OUT always holds the best result so
far, so Ctrl-C loses nothing.`,
		Example: `  cfgstep reduce a.ll --exec 'opt -passes=gvn -S "$1" -o "$2"' -o small.ll
  cfgstep reduce -o small.ll -- clang -O2 a.c
  cfgstep reduce shader.spv --rule structured-exit -o small.spvasm
  cfgstep reduce a.ll --test 'llc "$1" -o /dev/null 2>&1 | grep -q "Stack dump"' -o small.ll`,
		RunE: func(cmd *cobra.Command, files []string) error { return a.reduce(cmd.Context(), files, flags) },
	}, false)
	cmd.Flags().StringVar(&flags.rule, "rule", "", "keep the rule of this `id` firing")
	cmd.Flags().StringVar(&flags.test, "test", "", "keep this `command` exiting with 0")
	cmd.Flags().BoolVar(&flags.anonymize, "anonymize", false, "strip names, strings and debug information")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "the `file` to write")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	var ids []string
	for _, r := range rules.All() {
		ids = append(ids, cobra.CompletionWithDesc(r.ID, r.Summary))
	}
	complete(cmd, "rule", ids...)
	a.stepFlag(cmd)
	a.structuredFlag(cmd)
	return cmd
}

func (a *app) reduce(ctx context.Context, files []string, flags reduceFlags) error {
	keepsFinding := flags.rule == "" && flags.test == "" && a.startsPrograms()
	if !keepsFinding && flags.rule == "" && flags.test == "" && !flags.anonymize {
		return errors.New("reduce needs --exec, --rule, --test, --anonymize, or a compiler's command line after --")
	}
	t, err := a.timeline(ctx, files)
	if err != nil {
		return err
	}
	n, m, err := a.chosen(t)
	if err != nil {
		return err
	}
	var isolated *report.Isolated
	if keepsFinding {
		isolated, err = a.isolate(ctx, t)
		if err != nil {
			return err
		}
		n, m = isolated.Step, isolated.Program
	}
	if len(m.Dialect.Forms()) == 0 {
		return fmt.Errorf("%s can be viewed but not written", m.Dialect.Name())
	}
	output, err := a.inputs(t, files).Program(flags.output, t, n)
	if err != nil {
		return err
	}
	if _, err := output.Encode(m); err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	keeper := &keeper{app: a, output: output, meter: a.newMeter(), saved: m, savedAt: time.Now()}
	opt := reduce.Options{Rule: flags.rule, Rules: rules.Options{Structured: a.structured}, Anonymize: flags.anonymize, Progress: keeper.note}
	if flags.test != "" {
		dir, err := os.MkdirTemp("", "cfgstep-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }() // the result matters more
		candidate := filepath.Join(dir, "candidate"+filepath.Ext(flags.output))
		opt.Test = (&tester{flags.test, a.timeout, output, candidate, map[[sha256.Size]byte]bool{}}).run
	}
	var best *ir.Module
	if keepsFinding {
		err = isolated.Reduce(ctx, opt)
		best = isolated.Program
	} else {
		best, err = reduce.Run(ctx, m, opt)
	}
	if flags.anonymize && best == m && err != nil {
		best = nil // its names must not be written
	}
	keeper.meter.clear()
	if best == nil && ctx.Err() != nil {
		return interrupted
	} else if best == nil {
		return err
	}
	if unwritten := a.writeProgram(best, output); unwritten != nil {
		return unwritten
	}
	a.warn("wrote %s: %s, from %s", flags.output, sizeText(best), sizeText(m))
	if keepsFinding {
		a.warn("after %s: %s", phrase.Count(isolated.Runs, "test"), isolated.Result.Summary())
	}
	if ctx.Err() != nil {
		a.warn("interrupted; reduce that file to go on")
		return interrupted
	}
	return err
}

// isolate finds the fault of a timeline, and the one command that shows it.
func (a *app) isolate(ctx context.Context, t *timeline.Timeline) (*report.Isolated, error) {
	r, err := a.search(ctx, t, triage.Options{Func: a.function})
	if err != nil {
		return nil, err
	}
	return report.Isolate(ctx, t, r, a.timeout)
}

func sizeText(m *ir.Module) string {
	s := reduce.SizeOf(m)
	return fmt.Sprintf("%s, %s, %s", phrase.Count(s.Funcs, "function"), phrase.Count(s.Blocks, "block"), phrase.Count(s.Instrs, "instruction"))
}

func (a *app) writeProgram(m *ir.Module, output save.Program) error {
	data, err := output.Encode(m)
	if err != nil {
		return err
	}
	return a.write(output.File, data)
}

// A keeper shows progress, and saves the best result every second or so.
type keeper struct {
	*app
	output  save.Program
	meter   *meter
	saved   *ir.Module
	savedAt time.Time
}

func (k *keeper) note(best *ir.Module, tries int) {
	k.meter.show(func() string { return fmt.Sprintf("%s after %d tries", sizeText(best), tries) })
	if best != k.saved && time.Since(k.savedAt) > time.Second && !k.output.IsStream() {
		k.saved, k.savedAt = best, time.Now()
		_ = k.writeProgram(best, k.output) // the last write reports the error
	}
}

// A tester runs the user's command, once for each distinct candidate.
type tester struct {
	test    string
	timeout time.Duration
	program save.Program // gives the candidate its form
	path    string
	answers map[[sha256.Size]byte]bool
}

func (t *tester) run(ctx context.Context, m *ir.Module) (bool, error) {
	data, err := t.program.Encode(m)
	if err != nil {
		return false, err
	}
	key := sha256.Sum256(data)
	if answer, known := t.answers[key]; known {
		return answer, nil
	}
	if err := os.WriteFile(t.path, data, 0o600); err != nil {
		return false, err
	}
	limited, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	status, err := external.Shell{Line: t.test, Args: []string{t.path}}.Run(limited)
	switch first := len(t.answers) == 0; {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case err != nil:
		return false, err
	case first && limited.Err() != nil:
		return false, fmt.Errorf("the test takes more than %v on the input; raise --timeout", t.timeout)
	case first && status.NotRun():
		return false, fmt.Errorf("the shell cannot find or run the test %q", t.test)
	}
	t.answers[key] = status == 0
	return status == 0, nil
}
