package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

func (a *app) applyCommand() *cobra.Command {
	var output string
	cmd := a.takesFiles(&cobra.Command{
		Use:   "apply FILE",
		Short: "Run passes and write the program",
		Long: `Run passes and write the program, as text to standard output or to a file whose
extension picks the form, such as .spv or .spvasm. After stack-layout, Yul is
written as EVM assembly (.evm) or bytecode (.hex).

If a pass cannot handle a function, the exit status is 1. That function is left
as it was, and the program is written only if something else changed.`,
		RunE: func(cmd *cobra.Command, files []string) error { return a.apply(cmd.Context(), files, output) },
	}, false)
	cmd.Flags().StringVarP(&output, "output", "o", "-", "the `file` to write")
	a.stepFlag(cmd)
	return cmd
}

func (a *app) apply(ctx context.Context, files []string, output string) error {
	t, err := a.timeline(ctx, files)
	if err != nil {
		return err
	}
	n, m, err := a.chosen(t)
	if err != nil {
		return err
	}
	failed := a.failures(t, n)
	if failed != nil && save.Outputs(m, t.Step(n)) == nil && !slices.ContainsFunc(t.Spans(), func(s timeline.Span) bool { return s.Changed }) {
		return failed
	}
	data, err := save.EncodeStep(m, t.Step(n), output)
	if err != nil && failed != nil {
		a.warn("nothing is written: %v", err)
		return failed
	} else if err != nil {
		return err
	}
	if output == "-" {
		err = a.printProgram(data)
	} else {
		err = save.File(output, data)
	}
	if err != nil {
		return err
	}
	return failed
}

// printProgram prints a program's text exactly, except to a terminal, where a
// string in it could hold escape sequences.
func (a *app) printProgram(text []byte) error {
	if !isTerminal(a.stdout) {
		_, err := a.out.Write(text)
		return err
	}
	for line := range strings.Lines(string(text)) {
		a.print(theme.Text(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "), theme.Plain))
	}
	return nil
}
