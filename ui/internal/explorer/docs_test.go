package explorer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/samples"
)

func TestTheManualListsTheKeys(t *testing.T) {
	var text strings.Builder
	group, bound := "", map[string]bool{}
	for _, b := range bindings() {
		if b.group != group {
			group = b.group
			fmt.Fprintf(&text, "\n| %s | |\n| --- | --- |\n", group)
		}
		if help := b.Help(); help.Key != "" {
			fmt.Fprintf(&text, "| `%s` | %s |\n", strings.ReplaceAll(help.Key, " ", "` `"), help.Desc)
		}
		for _, k := range b.Keys() {
			if bound[k] {
				t.Errorf("%q is bound twice", k)
			}
			bound[k] = true
		}
	}
	peertest.Generated(t, "explorer.md", text.String())
}

func TestEverySampleIsReadableAndExplainedAt80x24(t *testing.T) {
	for _, s := range samples.All() {
		d := explore(t, 80, 24, "", samples.Prefix+s.Name).sees(s.Guide())
		for more := true; more; _, more = d.session().Outline().NextStep(d.session().Last(), 1) {
			step := d.misses("x shows all").press("]").misses("x shows all").viewer().Scene.Step()
			if step.Phase != "" {
				d.press("x").sees("Phase: " + step.Phase).press("esc")
			}
		}
	}
}
