package explorer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/fsnotify/fsnotify"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// quiet is how long a file must be left alone before it is read again.
const quiet = 120 * time.Millisecond

// watch reloads the document whenever one of its files is rewritten. It watches
// their folders, since a watch on a file dies when that is replaced by renaming.
func (m *model) watch() {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		m.fail(fmt.Errorf("cannot watch: %w", err))
		return
	}
	var paths []string
	for _, file := range m.files {
		if strings.HasPrefix(file, samples.Prefix) {
			continue
		}
		target, _ := filepath.EvalSymlinks(file) // the file was just read
		for _, path := range []string{file, target} {
			path, _ = filepath.Abs(path)
			paths = append(paths, path)
		}
	}
	if err := watchFolders(watcher, paths); err != nil {
		m.fail(fmt.Errorf("cannot watch: %w", err))
	}
	ctx, cancel := context.WithCancel(m.ctx)
	m.stopWatching = cancel
	context.AfterFunc(ctx, func() { _ = watcher.Close() }) // nothing is left to report to
	var wait tea.Cmd
	wait = func() tea.Msg {
		if !rewritten(watcher, paths) {
			return nil
		}
		return job.Done(func() {
			if ctx.Err() == nil {
				m.reload()
				m.later(wait)
			}
		})
	}
	m.later(wait)
}

func watchFolders(watcher *fsnotify.Watcher, paths []string) (err error) {
	for _, path := range paths {
		err = errors.Join(err, watcher.Add(filepath.Dir(path)))
	}
	return err
}

// rewritten waits until some of the paths have changed and then kept still. It
// returns false once the watcher is closed.
func rewritten(watcher *fsnotify.Watcher, paths []string) bool {
	var still <-chan time.Time
	for {
		select {
		case e, open := <-watcher.Events:
			if !open {
				return false
			}
			isAffected := func(path string) bool { return path == e.Name || filepath.Dir(path) == e.Name }
			if e.Op != fsnotify.Chmod && slices.ContainsFunc(paths, isAffected) {
				still = time.After(quiet)
			}
		case <-watcher.Errors: // events were lost
			still = time.After(quiet)
		case <-still:
			if err := watchFolders(watcher, paths); !errors.Is(err, fs.ErrNotExist) {
				return true
			}
			still = time.After(quiet) // a clean build has removed a folder, and will make it again
		}
	}
}

// reload reads the files again, and compares the step on screen with what it was.
func (m *model) reload() {
	open, files, only, old := m.cfg.Open, m.files, m.only, m.version
	m.later(job.Start(m.ctx, &m.loading, "reading "+strings.Join(files, ", "), func(ctx context.Context, _ func(string)) (*timeline.Timeline, error) {
		t, err := open(ctx, files)
		if err != nil {
			return nil, err
		}
		if isCutShort(t, old.steps) {
			return nil, errors.New("the file stops before its end")
		}
		return passes.Run(ctx, t, old.calls, passes.Options{Func: only})
	}, func(t *timeline.Timeline, err error) {
		if err != nil {
			m.notice = theme.Text("Still showing the last good version: "+err.Error(), theme.Warning)
			return
		}
		if m.unwritten > 0 {
			m.remember()
		}
		m.inputs = save.InputsOf(t, files, nil)
		was := scene.Point{Steps: m.steps, Step: m.last}
		last := samePlace(was, t)
		m.notice, m.isBaseMarked, m.isBranched = nil, false, false
		if m.dropStepsAfter(0); m.draft != nil {
			m.say("Read again. e returns to your text, which is an edit of the older version.")
		}
		m.setSteps(t, last, last)
		m.want.Base, m.stepped = was, true
		m.redraw()
	}))
}

// samePlace returns the step of t that is as far into its pass as another
// timeline's step is. The end of a pass stays its end.
func samePlace(was scene.Point, t *timeline.Timeline) int {
	i := was.Steps.SpanOf(was.Step)
	old, now := was.Steps.Spans()[i], t.Spans()[min(i, len(t.Spans())-1)]
	if was.Step == old.Last {
		return now.Last
	}
	return min(now.First+was.Step-old.First, now.Last)
}

// isCutShort reports whether the first program of t looks half written, where
// that of old did not. Readers open such text, since they refuse little.
func isCutShort(t, old *timeline.Timeline) bool {
	isWhole := func(t *timeline.Timeline) bool {
		m, err := t.At(0)
		if err != nil || len(m.Funcs) == 0 {
			return false
		}
		last := m.Funcs[len(m.Funcs)-1]
		return last.Entry() == ir.NoBlock && len(m.Funcs) > 1 || len(last.Tail) > 0
	}
	return !isWhole(t) && isWhole(old)
}
