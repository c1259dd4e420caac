package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/external"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/report"
	"github.com/cfgstep/cfgstep/ui/internal/shell"
)

// runsCompilers lets a command take a compiler's command line after --, which it
// then sees as the name of one file. Outside programs do not get the terminal's
// Ctrl-C, so a signal must end their context before it ends cfgstep.
func (a *app) runsCompilers(cmd *cobra.Command) {
	check, run := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if err := a.findCompiler(cmd, args); err != nil || a.compiler != nil {
			return err
		}
		return check(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if a.compiler != nil {
			files = []string{shell.Join(a.compiler.Words())}
		}
		if a.timeout <= 0 {
			return errors.New("--timeout must be more than 0")
		}
		isExplorer := !cmd.HasParent() && isTerminal(a.stdout) // which has its own handler
		if isExplorer || !a.startsPrograms() {
			return run(cmd, files)
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		cmd.SetContext(ctx)
		err := run(cmd, files)
		if ctx.Err() != nil {
			return interrupted
		}
		return err
	}
}

// findCompiler reads what follows --. That may also be files, whose names start with a dash.
func (a *app) findCompiler(cmd *cobra.Command, args []string) error {
	dash := cmd.ArgsLenAtDash()
	if dash < 0 || dash == len(args) {
		return nil
	}
	words := slices.Clone(args[dash:])
	for _, file := range args[:dash] {
		if !slices.Contains(words, file) {
			words = append(words, file)
		}
	}
	compiler, ok := external.ParseCompiler(words)
	if !ok {
		if external.IsProgram(words[0]) && len(words) > 1 && !isProgramFile(words[0]) {
			return fmt.Errorf("after --, cfgstep knows %s; run %s with --exec", external.KnownCompilers, words[0])
		}
		if _, isLine := external.ParseCompiler(strings.Fields(words[0])); isLine && !exists(words[0]) {
			return errors.New("after --, give the compiler's command line without quotes around it")
		}
		return nil
	}
	if f, isFile := a.stdin.(*os.File); !isFile || !isTerminal(f) {
		compiler.Stdin = a.stdin
	}
	if cmd.Flags().Changed("timeout") { // a whole build may take long
		compiler.Timeout = a.timeout
	}
	a.compiler = &compiler
	if each := compiler.Each(); len(each) > 1 {
		a.sources = each
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isProgramFile reports whether a name is that of a program that cfgstep reads, even if it is executable.
func isProgramFile(name string) bool { return load.FormOf(filepath.Ext(name)) != "" }

// compilerFor returns the command line that some files stand for: that after --,
// or its part for one of several sources. It is nil if they are files.
func (a *app) compilerFor(files []string) *external.Compiler {
	if a.compiler == nil || len(files) != 1 {
		return nil
	}
	if files[0] == shell.Join(a.compiler.Words()) {
		return a.compiler
	}
	for _, c := range a.sources {
		if files[0] == c.Source() {
			return &c
		}
	}
	return nil
}

// reportOptions returns what a report needs to know of this run.
func (a *app) reportOptions() report.Options {
	witness := func(r *triage.Result) []string {
		if r.Witness == nil {
			return nil
		}
		return append([]string{"--func", r.Function}, settingFlags(r.Witness.Input)...)
	}
	return report.Options{Version: version(), Timeout: a.timeout, Witness: witness}
}

func (a *app) startsPrograms() bool {
	calls, _ := a.parseStages() // the command reports the error
	return a.compiler != nil || slices.ContainsFunc(calls, passes.Call.IsExec)
}
