package explorer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/pane"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// listedExtensions are those of the files that the picker offers. Any other
// can be opened by typing its path.
var listedExtensions = strings.Fields(".spv .spvasm .ll .yul .dot .gv .log .c .comp .frag .vert")

// pickFile offers the samples, and the programs in the working directory.
func pickFile(w *workspace) {
	open := func(file string) {
		w.unlessUnwritten("open "+file, func() {
			req := session.Request{Files: []string{file}}
			if w.session() == nil {
				req.Passes = w.cfg.Passes
			}
			w.open(req)
		})
	}
	var items []widget.Item
	for _, s := range samples.All() {
		file := samples.Prefix + s.Name
		items = append(items, widget.Item{Name: file, Detail: theme.Text(s.Title, theme.Dim), Do: func() { open(file) }})
	}
	entries, _ := os.ReadDir(".") // the samples remain
	for _, e := range entries {
		if !e.IsDir() && slices.Contains(listedExtensions, filepath.Ext(e.Name())) {
			items = append(items, widget.Item{Name: e.Name(), Do: func() { open(e.Name()) }})
		}
	}
	d := widget.NewPicker("Open a sample or a file", items)
	d.Submit = func(path string) { open(expandHome(path)) }
	d.Empty = "Enter opens this path."
	if s := w.session(); s != nil && s.Sample.Name != "" { // the course goes on with the next
		i := slices.Index(samples.All(), s.Sample)
		d.Point((i + 1) % len(samples.All()))
	}
	w.console.Dialog = d
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

// pickPass offers the passes. If the step on screen is a refusal that other
// passes would lift, it first offers to run those and try again.
func pickPass(w *workspace) {
	var items []widget.Item
	offer := func(list string, after int, detail theme.Line) {
		items = append(items, widget.Item{Name: list, Detail: detail, Do: func() { w.addPasses(after, list) }})
	}
	s, t := w.session(), w.session().Steps()
	span := t.Spans()[t.SpanOf(s.Last())]
	if needs := pane.Needs(t, span.First, span.Last); needs != "" {
		offer(needs+","+span.Pass, span.First-1, theme.Text("Run what it needs, and try again", theme.Focus))
	}
	after := s.PassBase()
	for _, p := range passes.All() {
		offer(p.Name, after, theme.Text(p.Summary, theme.Dim))
	}
	d := widget.NewPicker(fmt.Sprintf("Add a pass after step %d (%s)", after, t.Step(after).Pass), items)
	d.Wide = true
	d.Submit = func(list string) { w.addPasses(after, list) }
	d.Empty = "Enter runs this as a list, such as mem2reg,loop-fission=4."
	w.console.Dialog = d
}

// pickFunction offers the functions. Stepping then keeps to the one picked.
func pickFunction(v *viewer.Viewer) {
	var items []widget.Item
	current := 0
	for i, f := range v.Scene.Side().Functions() {
		detail := widget.Spaced(theme.Text(phrase.Count(f.Blocks, "block"), theme.Dim), f.Tag())
		if slices.Contains(v.Scene.Others, f.Name) {
			detail = detail.Add("  changed", theme.Changed)
		}
		items = append(items, widget.Item{Name: f.Name, Detail: detail, Do: func() { v.KeepTo(f.Name) }})
		if f.Name == v.Scene.Func {
			current = i
		}
	}
	if v.Session.Only() != "" {
		detail := theme.Text("go wherever the steps lead", theme.Dim)
		items = append(items, widget.Item{Name: "(any)", Detail: detail, Do: func() { v.KeepTo("") }})
	}
	v.Console.Dialog = widget.NewPicker("Show a function", items)
	v.Console.Dialog.Point(current)
}
