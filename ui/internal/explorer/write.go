package explorer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// stem returns the name of the first file, without folder or extension.
func (m *model) stem() string {
	name := filepath.Base(strings.TrimPrefix(m.files[0], samples.Prefix))
	if name == "-" {
		return "stdin"
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func (m *model) stepFileName(side *scene.Side, extension string) string {
	return fmt.Sprintf("%s.step%d%s", m.stem(), side.Step, extension)
}

func (m *model) askWrite() {
	side := m.scene.Side()
	if side.Module == nil {
		m.say("This step cannot be read, so there is nothing to write.")
		return
	}
	forms := save.Extensions(save.Formats(side.Module, side.Steps.Step(side.Step)))
	if len(forms) == 0 {
		m.say(side.Module.Dialect.Name() + " can be viewed but not written.")
		return
	}
	form := forms[0]
	for _, f := range forms {
		if f == filepath.Ext(m.files[0]) {
			form = f
		}
	}
	title := fmt.Sprintf("Write step %d as %s", side.Step, strings.Join(forms, " or "))
	prepare := func(path string) (output, error) {
		program, err := m.inputs.Program(path, side.Steps, side.Step)
		encode := func(context.Context) ([]byte, error) { return program.Encode(side.Module) }
		return output{program.File, encode}, err
	}
	m.askPath(title, m.stepFileName(side, form), prepare, func() {
		if side.Steps == m.steps && side.Step >= m.unwritten {
			m.unwritten = 0
		}
	})
}

// askReportPath asks where to write the report that contents makes.
func (m *model) askReportPath(title string, contents func(context.Context) ([]byte, error)) {
	prepare := func(path string) (output, error) {
		file, err := m.inputs.Report(path)
		return output{file, contents}, err
	}
	m.askPath(title, m.stem()+".report.md", prepare, func() {})
}

// An output is a file that may be written, and what makes its contents.
type output struct {
	file     save.File
	contents func(context.Context) ([]byte, error)
}

// write returns how many bytes it wrote.
func (o output) write(ctx context.Context, _ func(string)) (int, error) {
	data, err := o.contents(ctx)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return 0, err
	}
	return len(data), o.file.Write(data)
}

// askPath asks for a path, and again before it replaces a file. It writes the
// output that prepare gives for the path, and then calls done.
func (m *model) askPath(title, suggestion string, prepare func(path string) (output, error), done func()) {
	submit := func(path string) {
		path = expandHome(path)
		if path == "" {
			return
		}
		if path == save.Stdout { // the screen is there
			path = "./" + path
		}
		out, err := prepare(path)
		if err != nil {
			m.fail(err)
			return
		}
		write := func() {
			start(m, &m.errand, "writing "+path, out.write, func(size int) {
				done()
				m.say(fmt.Sprintf("Wrote %s, %d bytes.", path, size))
			})
		}
		if _, err := os.Stat(path); err != nil {
			write()
			return
		}
		m.dialog = &widget.Dialog{Title: path + " exists", Items: []widget.Item{
			{Key: "n", Name: "Pick another name", Do: func() { m.askPath(title, path, prepare, done) }},
			{Key: "y", Name: "Replace it", Do: write},
		}}
	}
	m.dialog = &widget.Dialog{Title: title, Field: widget.NewField(suggestion), Submit: submit}
}

// mostCopied is how many cells are copied whole. Terminals drop a longer
// clipboard, so of a larger view only the screenful is copied.
const mostCopied = 64 << 10

// copyView puts the main pane on the clipboard, through the terminal.
func (m *model) copyView() {
	var text bytes.Buffer
	plain, what := theme.Output{ASCII: m.cfg.Output.ASCII}, "the whole view"
	lines := m.views.whole()
	if lines == nil {
		lines, what = m.panelOf(mainPane, m.arrange().main.Size()).Lines, "what is on screen"
	}
	for _, line := range lines {
		text.WriteString(strings.TrimRight(plain.Render(line), " ") + "\n")
	}
	if _, err := io.WriteString(m.cfg.Terminal, ansi.SetSystemClipboard(text.String())); err != nil {
		m.fail(err)
		return
	}
	m.say(fmt.Sprintf("Sent %s, %s, to the terminal's clipboard (OSC 52).", what, phrase.Count(len(lines), "line")))
}

// whole returns all the lines of the view, or nil if they are too many to copy.
func (v *views) whole() []theme.Line {
	const usualWidth = 40
	switch p := v.pane.(type) {
	case *graphView:
		if size := p.layout().Size(); size.X*size.Y <= mostCopied {
			return p.layout().Paint(graph.View{Area: image.Rectangle{Max: size}, Selected: ir.NoBlock})
		}
	case *textView:
		if (p.text.Len()+p.notes.Len())*usualWidth <= mostCopied {
			return append(p.text.All(), p.notes.All()...)
		}
	}
	return nil
}
