package explorer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/console"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/watch"
)

// This file has the commands that replace a workspace's session or its
// timeline. Each runs its slow half in the loading slot, so one at a time.

// open makes a new session. It shows the input at once, while its passes run.
func (w *workspace) open(req session.Request) {
	open := func(ctx context.Context, _ func(string)) (*session.Session, error) {
		return session.Open(ctx, w.console, w.cfg.Open, req)
	}
	console.Start(w.console, &w.loading, "reading "+strings.Join(req.Files, ", "), open, func(s *session.Session) {
		w.stopWatching()
		w.search = viewer.NewSearch(w.viewer, w.panes.Details)
		w.viewer.Show(s)
		if w.cfg.Watch {
			w.watch()
		}
		switch {
		case req.Step != "":
		case req.Against != nil:
			w.stepper.GoToFirstDifference()
		case len(s.Calls()) > 0:
			w.runPasses(s.Steps(), s.Calls(), s.PassesRan)
		}
	})
}

// runPasses runs passes on t, and shows the session once use has given it the result.
func (w *workspace) runPasses(t *timeline.Timeline, calls []passes.Call, use func(*timeline.Timeline)) {
	only := w.session().Only()
	run := func(ctx context.Context, report func(string)) (*timeline.Timeline, error) {
		progress := func(pass, function string) {
			report(fmt.Sprintf("running %s on %s", pass, cmp.Or(function, "the module")))
		}
		return passes.Run(ctx, t, calls, passes.Options{Func: only, Progress: progress})
	}
	console.Start(w.console, &w.loading, "running "+calls[0].String(), run, func(t *timeline.Timeline) {
		use(t)
		w.viewer.Sync()
	})
}

// addPasses runs a list of passes after a step, and goes to their first step.
func (w *workspace) addPasses(after int, list string) {
	s := w.session()
	calls, err := passes.Parse(list)
	if err != nil {
		w.console.Fail(err)
		return
	}
	base, err := s.Steps().Through(after)
	if err != nil {
		w.console.Fail(err)
		return
	}
	if len(calls) == 0 {
		return
	}
	w.runPasses(base, calls, func(t *timeline.Timeline) {
		displaced := s.AddPasses(t, after, calls)
		w.warnIfDisplaced(displaced)
	})
}

// addEdit goes to a timeline from session.Edited or session.Mended.
func (w *workspace) addEdit(t *timeline.Timeline) {
	displaced := w.session().AddEdit(t)
	w.warnIfDisplaced(displaced)
	w.viewer.Sync()
}

func (w *workspace) warnIfDisplaced(displaced bool) {
	if displaced {
		w.console.Warn("This replaces an edit of yours that is not written. U brings it back.")
	}
}

// undo takes back the last edit or added pass.
func (w *workspace) undo() {
	undone := w.session().Undo()
	if !undone {
		w.console.Say("There is no edit or added pass to undo.")
		return
	}
	w.viewer.Sync()
	w.console.Say("Undone.")
}

// redo brings back what undo took.
func (w *workspace) redo() {
	redone := w.session().Redo()
	if !redone {
		w.console.Say("There is nothing to redo.")
		return
	}
	w.viewer.Sync()
	w.console.Say("Redone.")
}

func (w *workspace) undoToEdit() {
	w.session().UndoToEdit()
	w.viewer.Sync()
	w.console.Say("Undone.")
}

// watch reloads the session whenever one of its files is rewritten.
func (w *workspace) watch() {
	loop := w.console.Loop
	ctx, cancel := context.WithCancel(loop.Context())
	w.stopWatching = cancel
	isSample := func(file string) bool { return strings.HasPrefix(file, samples.Prefix) }
	files := slices.DeleteFunc(slices.Clone(w.session().AllFiles()), isSample)
	if source := w.session().Steps().Step(0).Source; source.Compiler != nil {
		files = slices.Concat(source.MadeFrom, files[1:])
	}
	watcher, err := watch.Files(ctx, files)
	if err != nil {
		w.console.Fail(fmt.Errorf("cannot watch: %w", err))
	}
	if watcher == nil {
		return
	}
	var wait tea.Cmd
	wait = func() tea.Msg {
		if !watcher.Wait() {
			return nil
		}
		return job.Done(func() {
			if ctx.Err() == nil {
				w.reload()
				loop.Queue(wait)
			}
		})
	}
	loop.Queue(wait)
}

// reload reads the files again, and compares the step on screen with what it was.
func (w *workspace) reload() {
	c, s := w.console, w.session()
	doing := "reading " + strings.Join(s.Files, ", ")
	job.Start(c.Loop, &w.loading, doing, s.Reread(w.cfg.Open), func(read session.Reading, err error) {
		if err != nil {
			c.Warn("Still showing the last good version: " + err.Error())
			return
		}
		was := s.Point()
		displaced := s.Reload(read)
		c.Notice = nil
		w.warnIfDisplaced(displaced)
		if s.Drafts.Unparsed != nil {
			c.Say("Read again. e returns to your text, which is an edit of the older version.")
		}
		w.viewer.SyncAgainst(was)
	})
}
