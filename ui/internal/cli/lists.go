package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/samples"
)

func (a *app) passesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "passes", Short: "List the passes", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			rows := [][]string{{"pass", "what it does"}}
			for _, p := range passes.All() {
				name, summary := describePass(p)
				rows = append(rows, []string{name, summary})
			}
			a.printTable(rows)
		},
	}
}

func describePass(p passes.Pass) (name, summary string) {
	option := p.Option()
	if option == (passes.Option{}) {
		return p.Name, p.Summary
	}
	return p.Name + "[=" + option.Placeholder + "]", p.Summary + "; " + option.Placeholder + " is the " + option.Meaning
}

func (a *app) samplesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "samples", Short: "List the built-in samples", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			rows := [][]string{{"file", "passes", "what it shows"}}
			for _, s := range samples.All() {
				rows = append(rows, []string{samples.Prefix + s.Name, cmp.Or(s.Passes, "-"), s.Title})
			}
			a.printTable(rows)
		},
	}
}
