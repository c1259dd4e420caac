// Package cli is the command line: one file for each command.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/external"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A status is an exit status. As an error it has nothing more to say.
type status int

const (
	finding   status = 1 // an error in the program, a difference, a pass that failed
	unusable  status = 2 // bad usage, or input that cannot be read
	undecided status = 3 // triage could not decide

	interrupted status = 130
)

func (s status) Error() string { return fmt.Sprint("exit status ", int(s)) }

// An app is one run of the command: its streams, and the flags that several
// commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	out            *bufio.Writer // keeps its first error until Run flushes it
	style          theme.Output

	function, step, targetEnv string
	structured, json          bool

	compiler *external.Compiler  // after --
	sources  []external.Compiler // its line for each source file, if it has several
	stages   []stage
	timeout  time.Duration
	passes   []passes.Call // of the stages, once calls has read them
}

// Run runs a command line, and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	a.out = bufio.NewWriterSize(stdout, 64<<10)
	if isTerminal(stdout) {
		a.style = theme.Terminal()
	}
	root := a.commands()
	root.SetArgs(append([]string{}, args...))
	root.SetOut(a.out)
	root.SetErr(stderr)

	ctx, cancel := context.WithCancel(ctx)
	err := guarded(func() error { return root.ExecuteContext(ctx) })
	cancel()
	external.Wait()
	if unwritten := a.out.Flush(); unwritten != nil {
		err = unwritten
	}
	if s, ok := errors.AsType[status](err); ok || err == nil {
		return int(s)
	}
	a.warn("%v", err)
	return int(unusable)
}

func (a *app) commands() *cobra.Command {
	root := a.exploreCommand()
	root.AddCommand(a.checkCommand(), a.applyCommand(), a.stepsCommand(), a.showCommand(), a.passesCommand(), a.samplesCommand())
	root.AddCommand(a.costCommand(), a.reduceCommand(), a.runCommand(), a.triageCommand())
	for _, cmd := range append(root.Commands(), root) {
		if cmd.Flags().Lookup("exec") != nil {
			a.runsCompilers(cmd)
		}
	}
	root.AddCommand(a.fuzzCommand())
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	return root
}

// guarded turns a panic, which is our bug, into an error.
func guarded(run func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error: %v", p)
		}
	}()
	return run()
}

// version returns the module's version, which Go derives from the commit. A build
// that Go could not stamp is told from others by when it was made.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	path, _ := os.Executable() // Stat reports the error
	file, err := os.Stat(path)
	if err != nil {
		return "unknown"
	}
	return "unreleased-" + file.ModTime().UTC().Format("2006-01-02T15:04Z")
}
