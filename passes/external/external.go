// Package external runs the programs outside cfgstep: the front ends that
// compile source code, and the command lines that a user gives. No other package
// starts a process.
//
// A Tool is a program on PATH that turns one file into another. A Filter is
// any command as a pass. A Compiler is the command line of a known compiler,
// which is made to print a log of its own passes.
package external

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A Tool is a program that reads standard input, and writes the file that -o names.
type Tool struct {
	Names   []string // by which it may be on PATH, the best first
	Missing string   // the message if it is not, which says how to install it
}

// A Job is one run of a tool.
type Job struct {
	Args  []string // without -o
	Dir   string   // to run in; empty for the current folder
	Input []byte
}

// A Result is what a job gave.
type Result struct {
	Command string // as a user would type it, without -o
	Output  []byte
}

// A Failure is the error of a tool that ran and did not succeed.
type Failure struct {
	Command string
	Printed string // on standard output and standard error
	Exit    error
}

// Error returns the command with the first error that it printed, or else with how it ended.
func (f *Failure) Error() string {
	for line := range strings.Lines(f.Printed) {
		if strings.Contains(strings.ToLower(line), "error") {
			return fmt.Sprintf("%s failed: %s", f.Command, strings.TrimSpace(line))
		}
	}
	return fmt.Sprintf("%s failed: %v", f.Command, f.Exit)
}

// Run runs the tool to its end, or until ctx ends.
func (t Tool) Run(ctx context.Context, job Job) (Result, error) {
	i := slices.IndexFunc(t.Names, IsProgram)
	if i < 0 {
		return Result{}, errors.New(t.Missing)
	}
	dir, err := newScratch()
	if err != nil {
		return Result{}, err
	}
	defer dir.remove()
	outputFile := dir.file("out")

	cmd := exec.CommandContext(ctx, t.Names[i], slices.Concat(job.Args, []string{"-o", outputFile})...)
	cmd.Dir = job.Dir
	cmd.Stdin = bytes.NewReader(job.Input)
	command := t.Names[i] + " " + strings.Join(job.Args, " ")
	printed, err := cmd.CombinedOutput()
	if err != nil {
		return Result{}, &Failure{Command: command, Printed: string(printed), Exit: err}
	}
	output, err := os.ReadFile(outputFile)
	return Result{Command: command, Output: output}, err
}

// IsProgram reports whether a name is on PATH, or is the path of an executable.
func IsProgram(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}
