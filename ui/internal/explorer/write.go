package explorer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/console"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/report"
	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// askWrite writes the program on screen.
func askWrite(w *workspace) {
	s, side := w.session(), w.viewer.Scene.Side()
	if side.Module == nil {
		w.console.Say("This step cannot be read, so there is nothing to write.")
		return
	}
	forms := save.Extensions(save.Formats(side.Module, side.Steps.Step(side.Step)))
	if len(forms) == 0 {
		w.console.Say(side.Module.Dialect.Name() + " can be viewed but not written.")
		return
	}
	form := filepath.Ext(s.Files[0])
	if !slices.Contains(forms, form) {
		form = forms[0]
	}
	prompt := pathPrompt{
		console: w.console,
		title:   fmt.Sprintf("Write step %d as %s", side.Step, strings.Join(forms, " or ")),
		prepare: func(path string) (output, error) {
			program, err := s.Inputs.Program(path, side.Steps, side.Step)
			encode := func(context.Context) ([]byte, error) { return program.Encode(side.Module) }
			return output{program.File, encode}, err
		},
		written: func() { s.Wrote(side.Point) },
	}
	prompt.ask(s.FileName(side.Step, form))
}

// askReport writes a report of the steps on screen if they are bad, and else of all.
func askReport(w *workspace) {
	s, pair := w.session(), w.viewer.Scene.Pair()
	t, _, _ := pair.Timeline()
	verdict := s.Review().Verdict(pair)
	title := fmt.Sprintf("Write a report on step %d", s.Last())
	if verdict == nil || verdict.Verdict < triage.Suspect {
		t, verdict = s.Steps(), nil
		title = "Write a report on all passes"
	}
	if t.Len() == 1 {
		w.console.Say("There is nothing to compare yet: p adds a pass, and e an edit.")
		return
	}
	prompt := pathPrompt{
		console: w.console,
		title:   title,
		prepare: func(path string) (output, error) {
			file, err := s.Inputs.Report(path)
			return output{file, reportOn(w, t, verdict, report.FormatOf(path))}, err
		},
		written: func() {},
	}
	prompt.ask(s.Stem() + ".report.md")
}

// reportOn returns what makes the report of a verdict, or without one, of a search through t.
func reportOn(
	w *workspace, t *timeline.Timeline, verdict *triage.Result, format report.Format,
) func(context.Context) ([]byte, error) {
	reporting := w.cfg.Report
	reporting.Format = format
	s := w.session()
	opt := triage.Options{Func: s.Only()}
	files, calls := s.Files, s.Calls()
	canReplay := t == s.Steps() && s.CanReplay()
	return func(ctx context.Context) (_ []byte, err error) {
		result := verdict
		if result == nil {
			if result, err = triage.Search(ctx, t, opt); err != nil {
				return nil, err
			}
		}
		command := ""
		if canReplay {
			command = w.cfg.Replay(files, calls, result)
		}
		return report.Triage(ctx, t, result, command, reporting)
	}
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

// A pathPrompt asks for a path, and again before it replaces a file.
type pathPrompt struct {
	console *console.Console
	title   string
	prepare func(path string) (output, error)
	written func()
}

func (p pathPrompt) ask(suggestion string) {
	p.console.Dialog = &widget.Dialog{Title: p.title, Field: widget.NewField(suggestion), Submit: p.submit}
}

func (p pathPrompt) submit(path string) {
	path = expandHome(path)
	if path == "" {
		return
	}
	if path == save.Stdout { // the screen is there
		path = "./" + path
	}
	out, err := p.prepare(path)
	if err != nil {
		p.console.Fail(err)
		return
	}
	if _, err := os.Stat(path); err != nil {
		p.write(path, out)
		return
	}
	p.console.Dialog = &widget.Dialog{Title: path + " exists", Items: []widget.Item{
		{Key: "n", Name: "Pick another name", Do: func() { p.ask(path) }},
		{Key: "y", Name: "Replace it", Do: func() { p.write(path, out) }},
	}}
}

func (p pathPrompt) write(path string, out output) {
	console.Start(p.console, &p.console.Foreground, "writing "+path, out.write, func(size int) {
		p.written()
		p.console.Say(fmt.Sprintf("Wrote %s, %d bytes.", path, size))
	})
}

// copyView puts the main pane on the clipboard, through the terminal.
func copyView(w *workspace) {
	lines, what := w.panes.WholeView(), "the whole view"
	if lines == nil {
		lines, what = w.panes.VisibleView(), "what is on screen"
	}
	var text strings.Builder
	plain := theme.Output{ASCII: w.cfg.Output.ASCII}
	for _, line := range lines {
		text.WriteString(strings.TrimRight(plain.Render(line), " ") + "\n")
	}
	if _, err := io.WriteString(w.cfg.Terminal, ansi.SetSystemClipboard(text.String())); err != nil {
		w.console.Fail(err)
		return
	}
	count := phrase.Count(len(lines), "line")
	w.console.Say(fmt.Sprintf("Sent %s, %s, to the terminal's clipboard (OSC 52).", what, count))
}
