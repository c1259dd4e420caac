package explorer

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/cfgstep/cfgstep/ui/internal/explorer/console"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/pane"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
)

// A workspace is one session with all that shows it. Every key acts on a
// workspace.
type workspace struct {
	cfg     *Config
	console *console.Console
	editor  *handEditor

	viewer  *viewer.Viewer
	panes   *pane.Group
	stepper *viewer.Stepper
	search  *viewer.Search

	loading      job.Slot // makes the next session or timeline
	stopWatching context.CancelFunc
	abandoned    bool // the user has quit, and agreed to lose what is unwritten
}

func newWorkspace(cfg *Config, c *console.Console, e *handEditor) *workspace {
	v := viewer.New(c, cfg.Rules)
	return &workspace{
		cfg: cfg, console: c, editor: e,
		viewer: v, panes: pane.NewGroup(v), stepper: viewer.NewStepper(v), stopWatching: func() {},
	}
}

// session returns nil until something is open.
func (w *workspace) session() *session.Session { return w.viewer.Session }

// jobs returns the slots whose jobs the footer names, the most important first.
func (w *workspace) jobs() []*job.Slot {
	slots := []*job.Slot{&w.loading, &w.console.Foreground, &w.viewer.Drawing, w.panes.Tracing()}
	if s := w.session(); s != nil {
		slots = append(slots, s.Review().Jobs()...)
	}
	return slots
}

// status describes the job that matters most to the user, if any runs.
func (w *workspace) status() (doing string, elapsed time.Duration) {
	for _, slot := range w.jobs() {
		if slot.Busy() {
			return slot.Status()
		}
	}
	return "", 0
}

func (w *workspace) awaitsReview() bool {
	return w.session() != nil && w.session().Review().IsAwaited()
}

// noticeable is how long a job runs before the footer names it.
const noticeable = 120 * time.Millisecond

// isStalled reports whether the user is being kept waiting by a job that Esc stops.
func (w *workspace) isStalled() bool {
	_, elapsed := w.status()
	isWaiting := w.loading.Busy() || w.console.Foreground.Busy() || w.panes.Tracing().Busy() || w.awaitsReview()
	return isWaiting && elapsed >= noticeable
}

// isPreparing reports whether a job is still working on something that a key needs.
func (w *workspace) isPreparing(needs need) bool {
	v := w.viewer
	switch {
	case needs == nothing:
		return false
	case w.awaitsReview() || w.console.Foreground.Busy() || v.IsMidCommand():
		return true
	case needs == aTimeline:
		return w.loading.Busy()
	}
	return v.Drawing.Busy() || w.panes.Tracing().Busy() || v.Scene == nil && w.loading.Busy()
}

// backOut undoes the innermost of the modes that the user is in.
func (w *workspace) backOut() {
	if w.stopJob() {
		return
	}
	v := w.viewer
	switch {
	case v.Anchor != nil:
		v.Anchor = nil
	case w.panes.Enlarged:
		w.panes.Enlarged = false
	case v.Subject != nil || v.Pinned:
		v.Unpin()
	case v.Scene == nil:
	case v.Scene.Overview:
		v.LeaveOverview()
	case v.Scene.Focus.Reach != scene.Whole:
		v.Unfocus()
	case w.panes.ShowsPath():
		w.panes.HidePath()
	default:
		v.ResetComparison()
	}
}

// stopJob stops the job that the user is waiting for, and reports whether there was one.
func (w *workspace) stopJob() bool {
	c := w.console
	switch {
	case w.loading.Busy():
		doing, _ := w.loading.Status()
		w.loading.Cancel()
		if w.session() == nil {
			w.quitOrPick()
		}
		c.Say("Stopped " + doing + ".")
	case c.Foreground.Busy():
		c.Foreground.Cancel()
		c.Say("Stopped.")
	case w.panes.Tracing().Busy():
		w.panes.Tracing().Cancel()
		c.Say("Stopped.")
	default:
		return false
	}
	c.TypedAhead = nil
	return true
}

// quitOrPick leaves a screen that has nothing to show.
func (w *workspace) quitOrPick() {
	if len(w.cfg.Files) == 0 {
		pickFile(w)
	} else {
		w.console.Loop.Queue(tea.Quit)
	}
}

func (w *workspace) askQuit() {
	w.unlessUnwritten("quit", func() {
		w.abandoned = true
		w.console.Loop.Queue(tea.Quit)
	})
}

// holdsUnwritten reports whether the session has unwritten work that the user has not given up.
func (w *workspace) holdsUnwritten() bool {
	return !w.abandoned && w.session() != nil && w.session().HasUnwritten()
}

// unlessUnwritten does something that loses the edits, after asking if there are any.
func (w *workspace) unlessUnwritten(what string, do func()) {
	if !w.holdsUnwritten() {
		do()
		return
	}
	lose := func() {
		w.session().Drafts.GiveUp()
		do()
	}
	w.console.Dialog = &widget.Dialog{Title: "An edit is not written", Items: []widget.Item{
		w.rescueItem(),
		{Key: "y", Name: "Lose it, and " + what, Do: lose},
		{Key: "n", Name: "Go back", Do: func() {}},
	}}
}

// rescueItem returns the choice that leads towards writing the unwritten work.
func (w *workspace) rescueItem() widget.Item {
	s := w.session()
	edit := func() { w.editor.edit(w) }
	switch {
	case s.Drafts.SavedLate() != nil:
		return widget.Item{Key: "e", Name: "Read what the editor saved", Do: edit}
	case s.Drafts.Unparsed != nil:
		return widget.Item{Key: "e", Name: "Return to the text", Do: edit}
	case s.UnwrittenStep() == 0:
		return widget.Item{Key: "U", Name: "Bring it back", Do: w.undoToEdit}
	}
	return widget.Item{Key: "w", Name: "Write it", Do: func() {
		w.viewer.ShowStep(max(s.UnwrittenStep(), s.Last()))
		w.viewer.WhenDrawn(func() { askWrite(w) })
	}}
}
