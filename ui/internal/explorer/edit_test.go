package explorer

import (
	"os"
	"testing"
)

// editTo stands in for an editor that saves some text as the step on screen.
func (d *driver) editTo(text string) *driver {
	edited, err := d.session().NewDraft(&d.editor.folder, d.viewer().Scene.Side())
	if err != nil {
		d.t.Fatal(err)
	}
	if err := os.WriteFile(edited.Path, []byte(text), 0o600); err != nil {
		d.t.Fatal(err)
	}
	return d.does(func() { d.editor.readDraft(d.workspace, edited, nil) })
}

func (d *driver) does(change func()) *driver {
	d.queue = append(d.queue, d.handle(change))
	d.finish()
	return d
}

func TestAnUnwrittenEditIsNeverReplacedSilently(t *testing.T) {
	for name, replace := range map[string]func(*driver){
		"a reload":     func(d *driver) { d.does(d.workspace.reload) },
		"a pass":       func(d *driver) { d.press("[", "p", "structurize", "enter") },
		"another edit": func(d *driver) { d.press("[").editTo("digraph { a -> other }") },
	} {
		t.Run(name, func(t *testing.T) {
			d := explore(t, 80, 24, "", tempFile(t, "a.dot", []byte("digraph { a -> b }")))
			replace(d.editTo("digraph { a -> mine }").sees("mine"))
			d.sees("U brings it back")
			d.session().Wrote(d.session().Point()) // any newer edit
			if d.press("q").quit {
				t.Fatal("it quits without asking")
			}
			d.sees("An edit is not written").press("U").sees("mine")
		})
	}
}
