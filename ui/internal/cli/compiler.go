package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/passes"
)

// runsCompilers makes a command safe for outside programs. These do not get the
// terminal's Ctrl-C, so a signal must end their context before it ends cfgstep.
func (a *app) runsCompilers(cmd *cobra.Command) {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if a.timeout <= 0 {
			return errors.New("--timeout must be more than 0")
		}
		isExplorer := !cmd.HasParent() && isTerminal(a.stdout) // which has its own handler
		if isExplorer || !a.startsPrograms() {
			return run(cmd, files)
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends cfgstep at once
		cmd.SetContext(ctx)
		err := run(cmd, files)
		if ctx.Err() != nil {
			return interrupted
		}
		return err
	}
}

func (a *app) startsPrograms() bool {
	calls, _ := a.parseStages() // the command reports the error
	return slices.ContainsFunc(calls, passes.Call.IsExec)
}
