package cli

import (
	"github.com/spf13/cobra"
)

func (a *app) exploreCommand() *cobra.Command {
	cmd := a.takesFiles(&cobra.Command{
		Use:   "cfgstep [FILE...]",
		Short: "Explore control-flow graphs, and step through compiler passes",
		Long: `cfgstep shows a program's blocks, loops and merge constructs, and steps through
passes one edit at a time.

FILE is a path, - for standard input, or sample:NAME. Several files, or one
compiler log, are a timeline. With no file, cfgstep offers its samples. With no
terminal, it prints what show prints.`,
		Example: `  cfgstep sample:two-level-break
  cfgstep shader.spv -p strip-merges,structurize
  spirv-opt -O --print-all a.spv -o b.spv 2>&1 | cfgstep -`,
	}, true)
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		return a.show(cmd.Context(), files, showFlags{view: "graph", format: "text"})
	}
	a.stepFlag(cmd)
	a.structuredFlag(cmd)
	a.asciiFlag(cmd)
	return cmd
}
