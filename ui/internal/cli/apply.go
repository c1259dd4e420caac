package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

func (a *app) applyCommand() *cobra.Command {
	var output string
	var verify bool
	cmd := a.takesFiles(&cobra.Command{
		Use:   "apply FILE",
		Short: "Run passes and write the program",
		Long: `Run passes and write the program, as text to standard output or to a file whose
extension picks the form, such as .spv or .spvasm. After stack-layout, Yul is
written as EVM assembly (.evm) or bytecode (.hex).

If a pass cannot handle a function, the exit status is 1. That function is left
as it was, and the program is written only if something else changed.

With --verify, nothing is written if a pass breaks a rule or changes a result.
Any other finding, such as changed reconvergence, is a warning.`,
		RunE: func(cmd *cobra.Command, files []string) error { return a.apply(cmd.Context(), files, output, verify) },
	}, false)
	cmd.Flags().StringVarP(&output, "output", "o", save.Stdout, "the `file` to write")
	cmd.Flags().BoolVar(&verify, "verify", false, "run the program before and after each pass, as triage does")
	a.stepFlag(cmd)
	return cmd
}

func (a *app) apply(ctx context.Context, files []string, output string, verify bool) error {
	t, err := a.timeline(ctx, files)
	if err != nil {
		return err
	}
	n, m, err := a.chosen(t)
	if err != nil {
		return err
	}
	a.warnOfLog(t, n)
	failed := a.failures(t, n)
	changed := slices.ContainsFunc(t.Spans(), func(s timeline.Span) bool { return s.Changed })
	compiled := !slices.Equal(save.Extensions(save.Formats(m, t.Step(n))), m.Dialect.Forms())
	if ownCrash(t, n) != nil || failed != nil && !changed && !compiled {
		return failed
	}
	var data []byte
	file, err := a.inputs(t, files).Program(output, t, n)
	if err == nil {
		data, err = file.EncodeAround(m, a.function)
	}
	if err != nil && failed != nil {
		a.warn("nothing is written: %v", err)
		return failed
	} else if err != nil {
		return err
	}
	if verify {
		if err := a.verify(ctx, t, n, files); err != nil {
			return err
		}
	}
	if changed && hasForeignMerges(m) {
		a.warn("the result declares merges, which only a SPIR-V target compiles; " +
			"to run it with lli or clang, add the pass strip-merges")
	}
	return cmp.Or(a.write(file.File, data), failed)
}

// A targeted dialect has programs for several machines, of which only some know merge declarations.
type targeted interface{ LowersMerges(*ir.Module) bool }

// hasForeignMerges reports whether m declares a merge that its target cannot compile.
func hasForeignMerges(m *ir.Module) bool {
	if d, ok := m.Dialect.(targeted); !ok || d.LowersMerges(m) {
		return false
	}
	for _, f := range m.Funcs {
		for b := range f.Blocks() {
			if slices.ContainsFunc(b.Instrs, func(in *ir.Instr) bool { return in.Kind.IsMerge() }) {
				return true
			}
		}
	}
	return false
}

// verify triages the passes up to a step, and says on standard error what it
// found. It returns finding if the program must not be written.
func (a *app) verify(ctx context.Context, t *timeline.Timeline, step int, files []string) error {
	if t.Step(step).Transient {
		a.warn("warning: step %d is halfway through a change, so only the steps before that are verified", step)
	}
	for t.Step(step).Transient {
		step--
	}
	t, err := t.Through(step)
	if err != nil {
		return err
	}
	r, err := a.search(ctx, t, triage.Options{Func: a.function})
	if err != nil {
		return err
	}
	switch {
	case r.Verdict == triage.Same:
		a.warn("%s", r.Summary())
		if assumed := r.Evidence.Proofs.Assumes.Clauses(); len(assumed) > 0 {
			a.warn("proofs assume that %s", strings.Join(assumed, "; "))
		}
	case r.Verdict < triage.Differs:
		a.warn("warning: %s", r.Summary())
	default:
		fmt.Fprintln(a.stderr, theme.Output{}.Render(triageLines(r, newTriageRecord(t, r, a.replay(files, a.passes, r)), "")...))
		a.warn("nothing is written")
		return finding
	}
	return nil
}
