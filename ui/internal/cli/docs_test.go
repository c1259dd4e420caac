package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/samples"
)

func TestTheManualListsTheCommands(t *testing.T) {
	root := new(app).commands()
	var text strings.Builder
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		use := strings.TrimPrefix(cmd.CommandPath()+strings.TrimPrefix(cmd.Use, cmd.Name()), "cfgstep cfgstep")
		fmt.Fprintf(&text, "\n### `%s`\n\n%s\n", use, cmp.Or(cmd.Long, cmd.Short+"."))
		heading := "\n| Flag | Meaning |\n| --- | --- |\n"
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			arg, usage := pflag.UnquoteUsage(f)
			name := strings.TrimPrefix(fmt.Sprintf("-%s, --%s %s", f.Shorthand, f.Name, strings.ToUpper(arg)), "-, ")
			if !slices.Contains([]string{"", "false", "0", "[]"}, f.DefValue) {
				usage += fmt.Sprintf(" (default `%s`)", f.DefValue)
			}
			fmt.Fprintf(&text, "%s| `%s` | %s |\n", heading, strings.TrimSpace(name), usage)
			heading = ""
		})
	}
	peertest.Generated(t, "commands.md", text.String())
}

func TestTheManualListsThePasses(t *testing.T) {
	text := []byte("| Pass | What it does |\n| --- | --- |\n")
	for _, p := range passes.All() {
		name, summary := describePass(p)
		text = fmt.Appendf(text, "| `%s` | %s |\n", name, summary)
	}
	peertest.Generated(t, "passes.md", string(text))
}

func TestTheManualListsTheSamples(t *testing.T) {
	text := []byte("| Sample | Subject | What to watch |\n| --- | --- | --- |\n")
	for _, s := range samples.All() {
		text = fmt.Appendf(text, "| `%s` | %s | %s |\n", s.Name, s.Title, s.Guide())
	}
	peertest.Generated(t, "teaching.md", string(text))
}
