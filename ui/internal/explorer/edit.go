package explorer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/console"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/editor"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A handEditor takes steps to the user's editor, and what is saved there back
// to the timeline. One serves all sessions, since there is one terminal.
type handEditor struct {
	console *console.Console
	read    session.Reader
	folder  editor.Folder

	signalled context.Context           // ends at a signal, and stops the editor
	isOpen    atomic.Bool               // also read off the loop
	closedAt  atomic.Pointer[time.Time] // likewise; nil until an editor has been closed
}

// edit opens the step on screen in the user's editor. If there is text that is
// not a step yet, it goes on with that instead.
func (e *handEditor) edit(w *workspace) {
	side, drafts := w.viewer.Scene.Side(), &w.session().Drafts
	late := drafts.SavedLate()
	switch {
	case late != nil:
		e.readDraft(w, late, nil)
	case drafts.Unparsed != nil:
		e.run(w, drafts.Unparsed)
	case side.Module == nil:
		e.console.Say("This step cannot be read, so there is nothing to edit.")
	case len(side.Module.Dialect.Forms()) == 0:
		e.console.Fail(fmt.Errorf("%s can be viewed but not written", side.Module.Dialect.Name()))
	default:
		e.editStep(w, side)
	}
}

// editStep opens a new draft at the selected block.
func (e *handEditor) editStep(w *workspace, side *scene.Side) {
	d, err := w.session().NewDraft(&e.folder, side)
	if err != nil {
		e.console.Fail(err)
		return
	}
	block := w.viewer.At.Block
	findLine := func(ctx context.Context, _ func(string)) (int, error) {
		t, err := e.read(ctx, []string{d.Path})
		if err != nil || side.Func == nil {
			return 0, nil // the editor opens at the top
		}
		return lineOf(side, block, t), nil
	}
	console.Start(e.console, &e.console.Foreground, "preparing the text", findLine, func(line int) {
		d.Line = line
		e.run(w, d)
	})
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
	if match := change.Funcs[diff.After].Block(change.Nearest(diff.Before, b)); match != nil {
		return int(match.Line)
	}
	return 0
}

// run gives the terminal to the editor.
func (e *handEditor) run(w *workspace, d *session.Draft) {
	e.console.TypedAhead = nil
	e.isOpen.Store(true)
	e.console.Loop.Queue(tea.Exec(editor.Command(e.signalled, d.Path, d.Line), func(err error) tea.Msg {
		return job.Done(func() {
			if e.signalled.Err() != nil {
				return // a process of the editor may live on, and save yet
			}
			e.closedAt.Store(new(time.Now()))
			e.isOpen.Store(false)
			e.console.Loop.Queue(tea.EnableMouseCellMotion)
			e.readDraft(w, d, err)
		})
	}))
}

// ownsInterrupt reports whether a SIGINT is a Ctrl-C that was meant for the editor.
// On a busy machine, that may have ended the editor before the signal is seen here.
func (e *handEditor) ownsInterrupt() bool {
	const lateness = 2 * time.Second
	if e.isOpen.Load() {
		return true
	}
	closedAt := e.closedAt.Load()
	return closedAt != nil && time.Since(*closedAt) < lateness
}

// readDraft makes a step of what the editor left. An editor that failed leaves
// the draft unparsed, as a typo does.
func (e *handEditor) readDraft(w *workspace, d *session.Draft, failure error) {
	changed := w.session().Drafts.Read(d)
	switch {
	case changed:
		e.parse(w, d, failure)
	case failure != nil:
		e.console.Fail(fmt.Errorf("the editor failed (%w); set EDITOR to the one that you use", failure))
	default:
		e.console.Say("The text is unchanged, so there is no new step. " +
			"If the editor is still open, save there and press e.")
	}
}

func (e *handEditor) parse(w *workspace, d *session.Draft, failure error) {
	parse := func(ctx context.Context, _ func(string)) (*timeline.Timeline, error) {
		if failure != nil {
			return nil, fmt.Errorf("the editor failed (%w)", failure)
		}
		edited, err := e.read(ctx, []string{d.Path})
		if err != nil {
			return nil, err
		}
		m, err := d.Program(edited)
		if err != nil {
			return nil, err
		}
		return session.Edited(d.Of, "Edited by hand.", func() (*ir.Module, error) { return m, nil })
	}
	job.Start(e.console.Loop, &w.loading, "reading your edit", parse, func(t *timeline.Timeline, err error) {
		if err != nil {
			e.askAboutDraft(w, d, err)
			return
		}
		w.session().Drafts.Unparsed = nil
		w.addEdit(t)
	})
}

func (e *handEditor) askAboutDraft(w *workspace, d *session.Draft, err error) {
	if at, ok := errors.AsType[*ir.ReadError](err); ok {
		d.Line = cmp.Or(at.Line, d.Line)
		at.File = ""
	}
	e.console.Dialog = &widget.Dialog{
		Title: "Your edit cannot be read", Text: []theme.Line{theme.Text(err.Error(), theme.Error)},
		Items: []widget.Item{
			{Key: "e", Name: "Return to the text", Do: func() { e.edit(w) }},
			{Key: "l", Name: "Keep it for later", Do: func() { e.console.Say("e returns to your text.") }},
			{Key: "d", Name: "Discard it", Do: func() { w.session().Drafts.Unparsed = nil }},
		},
	}
}

// cleanUp removes the editor's files, except those that may hold the only copy
// of some text. Then it says where they are.
func (e *handEditor) cleanUp(w *workspace) error {
	hasUnwritten := w.holdsUnwritten()
	if hasUnwritten {
		if err := w.session().DraftMended(&e.folder); err != nil {
			return fmt.Errorf("stopped with an unwritten edit, which cannot be kept: %w", err)
		}
	}
	if e.isOpen.Load() {
		return fmt.Errorf("stopped while the editor was open; its file is kept in %s", e.folder.Path())
	}
	if hasUnwritten {
		return fmt.Errorf("stopped with an unwritten edit, which is kept in %s", e.folder.Path())
	}
	remains, err := e.folder.Remove()
	if remains {
		return fmt.Errorf("the editor saved text that is not written; it is kept in %s", e.folder.Path())
	}
	return err
}
