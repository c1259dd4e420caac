package explorer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/shell"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// editing is the state of hand edits.
type editing struct {
	folder    string // holds the files given to the editor; made when first needed
	drafts    int    // how many there have been; it keeps their files apart
	draft     *draft // an edit that could not be read yet
	discarded bool   // the user agreed to lose what is unwritten
}

// A draft is a step, as a file in the editor.
type draft struct {
	of       scene.Point
	path     string
	original []byte
	line     int // where the editor opens
}

// edit opens the step on screen in the user's editor, or returns to a draft.
func (m *model) edit() {
	side, at, open := m.scene.Side(), m.at.Block, m.cfg.Open
	if m.draft != nil {
		m.runEditor(m.draft)
		return
	}
	if side.Module == nil {
		m.say("This step cannot be read, so there is nothing to edit.")
		return
	}
	text, err := save.Encode(side.Module, "")
	if err == nil && m.folder == "" {
		m.folder, err = os.MkdirTemp("", "cfgstep-")
	}
	if err != nil {
		m.fail(err)
		return
	}
	m.drafts++
	name := fmt.Sprint("edit", m.drafts, ".", m.stepFileName(side, side.Module.Dialect.Forms()[0]))
	d := &draft{of: side.Point, path: filepath.Join(m.folder, name), original: text}
	start(m, &m.errand, "preparing the text", func(ctx context.Context, _ func(string)) (*draft, error) {
		if err := save.File(d.path, text); err != nil {
			return nil, err
		}
		if t, err := open(ctx, []string{d.path}); err == nil && side.Func != nil {
			d.line = lineOf(side, at, t)
		}
		return d, nil
	}, m.runEditor)
}

// lineOf returns the line at which a block stands in its program as read back, or 0.
func lineOf(side *scene.Side, b ir.BlockID, readBack *timeline.Timeline) int {
	again, err := readBack.At(0)
	if err != nil {
		return 0
	}
	change := diff.Compare(side.Module, again, diff.Options{}).Func(diff.Before, side.Func.Name)
	if change == nil || change.Funcs[diff.After] == nil {
		return 0
	}
	if twin := change.Funcs[diff.After].Block(change.Nearest(diff.Before, b)); twin != nil {
		return int(twin.Line)
	}
	return 0
}

// editorCommand opens a file at a line in the user's editor.
func editorCommand(ctx context.Context, path string, line int) *exec.Cmd {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("EDITOR")), strings.TrimSpace(os.Getenv("VISUAL")), "vi")
	args := []string{fmt.Sprint("+", max(line, 1)), path}
	switch place := fmt.Sprint(path, ":", max(line, 1)); filepath.Base(strings.Fields(editor)[0]) {
	case "code", "codium":
		args = []string{"--goto", place}
	case "subl", "zed":
		args = []string{place}
	case "notepad":
		args = []string{path}
	}
	return shell.Command(ctx, editor, args...)
}

func (m *model) runEditor(d *draft) {
	m.pending = nil
	m.later(tea.ExecProcess(editorCommand(m.ctx, d.path, d.line), func(err error) tea.Msg {
		return job.Done(func() {
			m.later(tea.EnableMouseCellMotion)
			m.readDraft(d, err)
		})
	}))
}

// readDraft makes a step of what the editor left. An editor that failed
// leaves a draft, as a typo does.
func (m *model) readDraft(d *draft, failure error) {
	open := m.cfg.Open
	if text, err := os.ReadFile(d.path); err == nil && bytes.Equal(text, d.original) {
		if m.draft = nil; failure != nil {
			m.fail(fmt.Errorf("the editor failed (%w); set EDITOR to the one that you use", failure))
		} else {
			m.say("The text is unchanged, so there is no new step.")
		}
		return
	}
	m.draft = d
	m.later(job.Start(m.ctx, &m.loading, "reading your edit", func(ctx context.Context, _ func(string)) (*timeline.Timeline, error) {
		if failure != nil {
			return nil, fmt.Errorf("the editor failed (%w)", failure)
		}
		edited, err := open(ctx, []string{d.path})
		if err != nil {
			return nil, err
		}
		base, err := d.of.Steps.Through(d.of.Step)
		if err != nil {
			return nil, err
		}
		return base.Extend(timeline.Step{
			Pass: "edit", Kind: timeline.Edit, Changed: true, Reason: "Edited by hand.",
			Source: &timeline.Source{File: "edit"}, Load: edited.Step(0).Load,
		}), nil
	}, m.acceptEdit))
}

func (m *model) acceptEdit(t *timeline.Timeline, err error) {
	if err != nil {
		m.askAboutDraft(err)
		return
	}
	m.remember()
	m.dropStepsAfter(t.Len() - 2)
	m.draft, m.unwritten, m.isBranched = nil, t.Len()-1, true
	m.setSteps(t, t.Len()-1, t.Len()-1)
}

func (m *model) askAboutDraft(err error) {
	if at, ok := errors.AsType[*ir.ReadError](err); ok {
		m.draft.line, at.File = cmp.Or(at.Line, m.draft.line), ""
	}
	m.dialog = &widget.Dialog{
		Title: "Your edit cannot be read", Text: []theme.Line{theme.Text(err.Error(), theme.Error)},
		Items: []widget.Item{
			{Key: "e", Name: "Return to the text", Do: m.edit},
			{Key: "l", Name: "Keep it for later", Do: func() { m.say("e returns to your text.") }},
			{Key: "d", Name: "Discard it", Do: func() { m.draft = nil }},
		},
	}
}

func (m *model) hasUnwritten() bool { return m.unwritten > 0 || m.draft != nil || m.setAside }

// unlessUnwritten does something that loses the edits, after asking if there are any.
func (m *model) unlessUnwritten(what string, do func()) {
	if !m.hasUnwritten() {
		do()
		return
	}
	keep := widget.Item{Key: "e", Name: "Return to the text", Do: m.edit}
	switch {
	case m.draft != nil:
	case m.unwritten == 0:
		keep = widget.Item{Key: "U", Name: "Bring it back", Do: m.undoToEdit}
	default:
		keep = widget.Item{Key: "w", Name: "Write it", Do: func() {
			m.showStep(max(m.unwritten, m.last))
			m.whenDrawn(m.askWrite)
		}}
	}
	m.dialog = &widget.Dialog{Title: "An edit is not written", Items: []widget.Item{
		keep, {Key: "y", Name: "Lose it, and " + what, Do: do}, {Key: "n", Name: "Go back", Do: func() {}},
	}}
}

func (m *model) askQuit() {
	m.unlessUnwritten("quit", func() {
		m.discarded = true
		m.later(tea.Quit)
	})
}

// cleanUp removes the editor's files, unless the explorer was stopped while one
// held unwritten work. Then it says where that is.
func (m *model) cleanUp() error {
	if m.folder == "" {
		return nil
	}
	if m.hasUnwritten() && !m.discarded {
		return fmt.Errorf("stopped with an unwritten edit, which is kept in %s", m.folder)
	}
	return os.RemoveAll(m.folder)
}
