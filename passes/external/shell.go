package external

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/cfgstep/cfgstep/model/lazy"
)

// A Shell is a command line that the user wrote, with the arguments to run it on.
// They are appended, unless the line places them itself, as with "$1". They are
// never read as shell syntax. On Windows the line is split at spaces.
type Shell struct {
	Line string
	Args []string
}

// A Status is how a command ended: its exit status, or -1 if a signal killed it.
type Status int

// NotRun reports whether the shell could not find the command, or could not execute it.
func (s Status) NotRun() bool { return s == 126 || s == 127 }

// Run runs the line apart from the terminal, and discards what it prints. The
// end of ctx kills it with all that it started. Run fails only if no shell starts.
func (s Shell) Run(ctx context.Context) (Status, error) {
	cmd := s.command(ctx)
	isolate(cmd)
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return Status(exit.ExitCode()), nil
	}
	if err != nil && ctx.Err() != nil {
		return -1, nil
	}
	return 0, err
}

// Interactive returns the line as a process that is to be given the terminal.
// The end of ctx asks it to stop, and soon after kills it.
func (s Shell) Interactive(ctx context.Context) Process {
	cmd := s.command(ctx)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	return Process{cmd}
}

var usesArguments = lazy.Regexp(`\$\{?[1@*]`)

func (s Shell) command(ctx context.Context) *exec.Cmd {
	if words := strings.Fields(s.Line); runtime.GOOS == "windows" && len(words) > 0 {
		return exec.CommandContext(ctx, words[0], append(words[1:], s.Args...)...)
	}
	line := s.Line
	if !usesArguments().MatchString(line) {
		line = strings.TrimSpace(line) + ` "$@"`
	}
	return exec.CommandContext(ctx, "sh", append([]string{"-c", line, "sh"}, s.Args...)...)
}

// A Process has not started yet. Whoever owns the terminal connects its streams and runs it.
type Process struct{ cmd *exec.Cmd }

// SetStdin connects standard input.
func (p Process) SetStdin(r io.Reader) { p.cmd.Stdin = r }

// SetStdout connects standard output.
func (p Process) SetStdout(w io.Writer) { p.cmd.Stdout = w }

// SetStderr connects standard error.
func (p Process) SetStderr(w io.Writer) { p.cmd.Stderr = w }

// Run starts the process and waits for it.
func (p Process) Run() error { return p.cmd.Run() }
