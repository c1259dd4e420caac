package explorer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/editor"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// editing is the state of hand edits.
type editing struct {
	folder    editor.Folder
	drafts    []*draft // all that this document has given to the editor
	draft     *draft   // an edit that could not be read yet
	discarded bool     // the user agreed to lose what is unwritten

	signalled    context.Context // ends at a signal, and stops the editor
	editorIsOpen atomic.Bool
}

// A draft is a step, as a file in the editor.
type draft struct {
	of       scene.Point
	path     string
	original []byte
	lastRead []byte
	line     int // where the editor opens
}

// savedLate returns the newest draft that was saved after its editor had
// returned, as one with a window of its own does at once.
func (m *model) savedLate() *draft {
	for _, d := range slices.Backward(m.drafts) {
		if text, err := os.ReadFile(d.path); err == nil && !bytes.Equal(text, d.lastRead) {
			return d
		}
	}
	return nil
}

// edit opens the step on screen in the user's editor. If there is text that is
// not a step yet, it goes on with that instead.
func (m *model) edit() {
	side := m.scene.Side()
	switch late := m.savedLate(); {
	case late != nil:
		m.readDraft(late, nil)
	case m.draft != nil:
		m.runEditor(m.draft)
	case side.Module == nil:
		m.say("This step cannot be read, so there is nothing to edit.")
	case len(side.Module.Dialect.Forms()) == 0:
		m.fail(fmt.Errorf("%s can be viewed but not written", side.Module.Dialect.Name()))
	default:
		m.editStep(side)
	}
}

func (m *model) editStep(side *scene.Side) {
	d, err := m.newDraft(side)
	if err != nil {
		m.fail(err)
		return
	}
	block, open := m.at.Block, m.cfg.Open
	start(m, &m.errand, "preparing the text", func(ctx context.Context, _ func(string)) (int, error) {
		t, err := open(ctx, []string{d.path})
		if err != nil || side.Func == nil {
			return 0, nil // the editor opens at the top
		}
		return lineOf(side, block, t), nil
	}, func(line int) {
		d.line = line
		m.runEditor(d)
	})
}

// newDraft writes a step as text for the editor.
func (m *model) newDraft(side *scene.Side) (*draft, error) {
	form := side.Module.Dialect.Forms()[0]
	text, err := side.Module.Dialect.Write(side.Module, form)
	if incomplete, ok := errors.AsType[*ir.IncompleteError](err); ok && incomplete.Draft != nil {
		text = incomplete.Draft
	} else if err != nil {
		return nil, err
	}
	path, err := m.folder.Create(m.stepFileName(side, form), text)
	if err != nil {
		return nil, err
	}
	d := &draft{of: side.Point, path: path, original: text, lastRead: text}
	m.drafts = append(m.drafts, d)
	return d, nil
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

func (m *model) runEditor(d *draft) {
	m.pending = nil
	m.editorIsOpen.Store(true)
	m.later(tea.ExecProcess(editor.Command(m.signalled, d.path, d.line), func(err error) tea.Msg {
		return job.Done(func() {
			if m.signalled.Err() != nil {
				return // a process of the editor may live on, and save yet
			}
			m.editorIsOpen.Store(false)
			m.later(tea.EnableMouseCellMotion)
			m.readDraft(d, err)
		})
	}))
}

// readDraft makes a step of what the editor left. An editor that failed
// leaves a draft, as a typo does.
func (m *model) readDraft(d *draft, failure error) {
	open := m.cfg.Open
	text, err := m.folder.Read(d.path)
	d.lastRead = text
	if m.draft != nil && m.draft != d {
		m.folder.Keep(m.draft.lastRead)
	}
	if err == nil && bytes.Equal(text, d.original) {
		m.draft = nil
		if failure != nil {
			m.fail(fmt.Errorf("the editor failed (%w); set EDITOR to the one that you use", failure))
		} else {
			m.say("The text is unchanged, so there is no new step. If the editor is still open, save there and press e.")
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

func (m *model) hasUnwritten() bool {
	return m.unwritten > 0 || m.draft != nil || m.setAside || m.savedLate() != nil
}

// unlessUnwritten does something that loses the edits, after asking if there are any.
func (m *model) unlessUnwritten(what string, do func()) {
	if !m.hasUnwritten() {
		do()
		return
	}
	keep := widget.Item{Key: "e", Name: "Return to the text", Do: m.edit}
	switch {
	case m.savedLate() != nil:
		keep.Name = "Read what the editor saved"
	case m.draft != nil:
	case m.unwritten == 0:
		keep = widget.Item{Key: "U", Name: "Bring it back", Do: m.undoToEdit}
	default:
		keep = widget.Item{Key: "w", Name: "Write it", Do: func() {
			m.showStep(max(m.unwritten, m.last))
			m.whenDrawn(m.askWrite)
		}}
	}
	lose := func() {
		for _, d := range m.drafts {
			_, _ = m.folder.Read(d.path) // a file that cannot be read is not deleted
		}
		do()
	}
	m.dialog = &widget.Dialog{Title: "An edit is not written", Items: []widget.Item{
		keep, {Key: "y", Name: "Lose it, and " + what, Do: lose}, {Key: "n", Name: "Go back", Do: func() {}},
	}}
}

func (m *model) askQuit() {
	m.unlessUnwritten("quit", func() {
		m.discarded = true
		m.later(tea.Quit)
	})
}

// cleanUp removes the editor's files, except those that may hold the only copy
// of some text. Then it says where they are.
func (m *model) cleanUp() error {
	if m.editorIsOpen.Load() {
		return fmt.Errorf("stopped while the editor was open; its file is kept in %s", m.folder.Path())
	}
	if m.hasUnwritten() && !m.discarded {
		return fmt.Errorf("stopped with an unwritten edit, which is kept in %s", m.folder.Path())
	}
	remains, err := m.folder.Remove()
	if remains {
		return fmt.Errorf("the editor saved text that is not written; it is kept in %s", m.folder.Path())
	}
	return err
}
