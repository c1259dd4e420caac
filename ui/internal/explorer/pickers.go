package explorer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/outline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// listedExtensions are those of the files that the picker offers. Any other
// can be opened by typing its path.
var listedExtensions = strings.Fields(".spv .spvasm .ll .yul .dot .gv .log .c .comp .frag .vert")

// pickFile offers the samples, and the programs in the working directory.
func (m *model) pickFile() {
	open := func(file string) {
		m.unlessUnwritten("open "+file, func() {
			cfg := Config{Files: []string{file}, Open: m.cfg.Open}
			if m.steps == nil {
				cfg.Passes = m.cfg.Passes
			}
			m.open(cfg)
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
	m.dialog = widget.NewPicker("Open a sample or a file", items)
	m.dialog.Submit, m.dialog.Empty = func(path string) { open(expandHome(path)) }, "Enter opens this path."
	if i := slices.IndexFunc(samples.All(), func(s samples.Sample) bool { return s.Name == m.sample.Name }); i >= 0 {
		m.dialog.Point((i + 1) % len(samples.All()))
	}
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

// quitOrPick leaves a screen that has nothing to show.
func (m *model) quitOrPick() {
	if len(m.cfg.Files) == 0 {
		m.pickFile()
	} else {
		m.later(tea.Quit)
	}
}

// pickPass offers the passes. If the step on screen is a refusal that other
// passes would lift, it first offers to run those and try again.
func (m *model) pickPass() {
	var items []widget.Item
	span := m.steps.Spans()[m.steps.SpanOf(m.last)]
	if needy := firstStep(m.steps, span.First, span.Last, hasNeeds); needy != nil {
		list := needy.Needs + "," + span.Pass
		items = append(items, widget.Item{
			Name: list, Detail: theme.Text("Run what it needs, and try again", theme.Focus), Do: func() { m.addPasses(span.First-1, list) },
		})
	}
	after := m.passBase()
	for _, p := range passes.All() {
		items = append(items, widget.Item{Name: p.Name, Detail: theme.Text(p.Summary, theme.Dim), Do: func() { m.addPasses(after, p.Name) }})
	}
	m.dialog = widget.NewPicker(fmt.Sprintf("Add a pass after step %d (%s)", after, m.steps.Step(after).Pass), items)
	m.dialog.Wide, m.dialog.Submit = true, func(list string) { m.addPasses(after, list) }
	m.dialog.Empty = "Enter runs this as a list, such as mem2reg,loop-fission=4."
}

// pickFunction offers the functions. Stepping then keeps to the one picked.
func (m *model) pickFunction() {
	keepTo := func(name string) func() {
		return func() {
			if m.only = name; name != "" {
				m.want.Func = name
			}
			m.tree = outline.New(m.steps, m.only)
			m.showNode(m.tree.Find(m.first, m.last), true)
		}
	}
	var items []widget.Item
	current := 0
	for i, f := range m.scene.Side().Functions() {
		detail := spaced(theme.Text(phrase.Count(f.Blocks, "block"), theme.Dim), f.Tag())
		if slices.Contains(m.scene.Others, f.Name) {
			detail = detail.Add("  changed", theme.Changed)
		}
		if items = append(items, widget.Item{Name: f.Name, Detail: detail, Do: keepTo(f.Name)}); f.Name == m.scene.Func {
			current = i
		}
	}
	if m.only != "" {
		items = append(items, widget.Item{Name: "(any)", Detail: theme.Text("go wherever the steps lead", theme.Dim), Do: keepTo("")})
	}
	m.dialog = widget.NewPicker("Show a function", items)
	m.dialog.Point(current)
}
