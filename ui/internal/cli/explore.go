package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/passes/align"
	"github.com/cfgstep/cfgstep/ui/internal/explorer"
)

func (a *app) exploreCommand() *cobra.Command {
	cmd := a.takesFiles(&cobra.Command{
		Use:   "cfgstep [FILE... | -- COMPILER...]",
		Short: "Explore control-flow graphs, and step through compiler passes",
		Long: `cfgstep shows a program's blocks, loops and merge constructs, and steps through
passes one edit at a time.

FILE is a path, - for standard input, or sample:NAME. Several files, or one
compiler log, are a timeline. With no file, cfgstep offers its samples. With no
terminal, it prints what show prints.

After -- comes a command line of clang, opt, llc, rustc or spirv-opt. cfgstep runs
it, and reads its passes. This works with every command.`,
		Example: `  cfgstep sample:two-level-break
  cfgstep shader.spv -p strip-merges,structurize
  cfgstep -- spirv-opt -O a.spv`,
	}, true)
	var watch bool
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if err := mistypedCommand(cmd, files); err != nil {
			return err
		}
		other, err := a.otherSide(cmd, files)
		if err != nil {
			return err
		}
		if isTerminal(a.stdout) {
			return a.explore(cmd.Context(), files, other, watch)
		}
		if other != nil {
			return a.stepsAgainst(cmd.Context(), files, other, stepsFlags{})
		}
		if len(files) == 0 {
			return errors.New("with no terminal, cfgstep needs a file or a command; see cfgstep --help")
		}
		return a.show(cmd.Context(), files, showFlags{view: "graph", format: "text"})
	}
	cmd.Flags().BoolVar(&watch, "watch", false, "reload whenever a file is rewritten")
	againstFlags(cmd)
	a.stepFlag(cmd)
	a.structuredFlag(cmd)
	a.asciiFlag(cmd)
	return cmd
}

// mistypedCommand returns an error if the first argument is no file, but nearly a command.
func mistypedCommand(root *cobra.Command, files []string) error {
	if len(files) == 0 {
		return nil
	}
	root.SuggestionsMinimumDistance = 2
	if _, err := os.Stat(files[0]); err != nil && files[0] != "-" && root.ArgsLenAtDash() < 0 {
		if near := root.SuggestionsFor(files[0]); len(near) > 0 {
			return fmt.Errorf("%s is neither a file nor a command; did you mean %s?", files[0], near[0])
		}
	}
	return nil
}

func (a *app) explore(ctx context.Context, files []string, other *align.Request, watch bool) error {
	calls, err := a.calls()
	if err != nil {
		return err
	}
	if slices.Contains(files, "-") {
		if watch {
			return errors.New("--watch needs files, not standard input")
		}
		if f, ok := a.stdin.(*os.File); ok && isTerminal(f) { // what is pasted must not be taken for keys
			a.warn("reading the terminal; end the text with Ctrl-D")
			pasted, err := a.read("-")
			if err != nil {
				return err
			}
			a.stdin = bytes.NewReader(pasted.Data)
		}
	}
	return explorer.Run(ctx, explorer.Config{
		Files: files, Stdin: a.stdin, Open: a.open, Replay: a.replay, Report: a.reportOptions(),
		Passes: calls, Func: a.function, Step: a.step, Against: other,
		Rules: rules.Options{Structured: a.structured}, Watch: watch, Output: a.style, Terminal: a.stdout,
	})
}
