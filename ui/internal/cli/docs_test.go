package cli

import (
	"cmp"
	"fmt"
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
			if !strings.Contains(" false 0 [] ", " "+f.DefValue+" ") && f.DefValue != "" {
				usage += fmt.Sprintf(" (default `%s`)", f.DefValue)
			}
			fmt.Fprintf(&text, "%s| `%s` | %s |\n", heading, strings.TrimSpace(name), usage)
			heading = ""
		})
	}
	peertest.Generated(t, "commands.md", text.String())
}

func TestTheManualListsThePasses(t *testing.T) {
	text := "| Pass | What it does |\n| --- | --- |\n"
	for _, p := range passes.All() {
		name, summary := describePass(p)
		text += fmt.Sprintf("| `%s` | %s |\n", name, summary)
	}
	peertest.Generated(t, "passes.md", text)
}

func TestTheManualListsTheSamples(t *testing.T) {
	text := "| Sample | Subject | What to watch |\n| --- | --- | --- |\n"
	for _, s := range samples.All() {
		text += fmt.Sprintf("| `%s` | %s | %s |\n", s.Name, s.Title, s.Lesson)
	}
	peertest.Generated(t, "teaching.md", text)
}
