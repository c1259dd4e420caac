package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/samples"
)

// takesFiles gives a command the flags that say how to read and what to run,
// and demands at least one file, and at most one unless several is set.
func (a *app) takesFiles(cmd *cobra.Command, several bool) *cobra.Command {
	a.takesPasses(cmd)
	flags := cmd.Flags()
	flags.StringVar(&a.function, "func", "", "take only the function of this `name`")
	flags.StringVar(&a.targetEnv, "target-env", "", "the `version` of SPIR-V text, such as spv1.3 or vulkan1.1")
	cmd.Args = func(cmd *cobra.Command, files []string) error {
		if len(files) == 0 {
			return fmt.Errorf("%s needs a file, - for standard input, or %sNAME", cmd.Name(), samples.Prefix)
		}
		if len(files) > 1 && !several {
			return fmt.Errorf("%s takes one file, not %d", cmd.Name(), len(files))
		}
		return nil
	}
	return cmd
}

// takesPasses gives a command -p, --exec and --timeout.
func (a *app) takesPasses(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.VarP(stageFlag{&a.stages, false}, "passes", "p", "passes to run, as a `list` such as strip-merges,structurize")
	flags.Var(stageFlag{&a.stages, true}, "exec", "a `command` to run as a pass, from \"$1\" to \"$2\" or standard output")
	flags.DurationVar(&a.timeout, "timeout", passes.DefaultTimeout, "stop an outside command that runs longer")
	var names []string
	for _, p := range passes.All() {
		names = append(names, cobra.CompletionWithDesc(p.Name, p.Summary))
	}
	complete(cmd, "passes", names...)
}

func complete(cmd *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// stepFlag adds --step, which takes the numbers that the steps command lists.
func (a *app) stepFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.step, "step", "", "a step's `number`, or a pass's name for its end")
	cmd.PreRun = func(_ *cobra.Command, files []string) {
		if a.step != "" {
			a.defaultToSamplePasses(files)
		}
	}
}

// defaultToSamplePasses has a lone sample run its own passes, unless others are given.
func (a *app) defaultToSamplePasses(files []string) {
	if len(files) != 1 || len(a.stages) > 0 {
		return
	}
	if name, ok := strings.CutPrefix(files[0], samples.Prefix); ok {
		sample, _ := samples.Find(name) // reading it reports the error
		a.stages = []stage{{text: sample.Passes}}
	}
}

func (a *app) jsonFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print one JSON object a line")
}

func (a *app) structuredFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.structured, "structured", false, "apply SPIR-V's structure rules to every function")
}

func (a *app) asciiFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.style.ASCII, "ascii", false, "draw lines with ASCII characters")
}
