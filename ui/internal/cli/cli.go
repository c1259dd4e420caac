// Package cli is the command line: one file for each command.
package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A status is an exit status. As an error it has nothing more to say.
type status int

const (
	finding  status = 1 // an error in the program, a difference, a pass that failed
	unusable status = 2 // bad usage, or input that cannot be read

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

	passes, function, step, targetEnv string
	structured, json                  bool
}

// Run runs a command line, and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, out: bufio.NewWriterSize(stdout, 64<<10)}
	if isTerminal(stdout) {
		a.style = theme.Terminal()
	}
	root := a.commands()
	root.SetArgs(append([]string{}, args...))
	root.SetOut(a.out)
	root.SetErr(stderr)

	err := guarded(func() error { return root.ExecuteContext(ctx) })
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
	root.AddCommand(a.reduceCommand(), a.runCommand(), a.triageCommand())
	root.Version, root.SilenceErrors, root.SilenceUsage = version(), true, true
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

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(f.Fd())
}

// warn prints one line on standard error, after the results so far.
func (a *app) warn(format string, args ...any) {
	_ = a.out.Flush() // Run reports the error
	fmt.Fprintln(a.stderr, "cfgstep:", theme.Inert(fmt.Sprintf(format, args...)))
}

func (a *app) print(lines ...theme.Line) {
	for _, l := range lines {
		_, _ = a.out.Write(append(a.style.Append(a.out.AvailableBuffer(), l), '\n')) // Run reports the error
	}
}

// printTable prints rows of cells in aligned columns, the first row as a heading.
func (a *app) printTable(rows [][]string) {
	const widest = 32 // a longer cell shifts only its own row
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(theme.Width(cell), widest))
		}
	}
	style := theme.Dim
	for _, row := range rows {
		var line theme.Line
		for i, cell := range row {
			if i < len(row)-1 {
				line = append(line, theme.Text(cell, style).Pad(widths[i]).Add("  ", style)...)
			} else {
				line = line.Add(cell, style)
			}
		}
		a.print(line)
		style = theme.Plain
	}
}

// emit prints one JSON object on a line.
func emit[T any](a *app, object T) error { return json.NewEncoder(a.out).Encode(object) }

// width returns where sentences wrap.
func (a *app) width() int {
	if f, ok := a.stdout.(*os.File); ok {
		if w, _, err := term.GetSize(f.Fd()); err == nil && w > 0 {
			return w
		}
	}
	return 0
}
