// Package watch tells when files have been rewritten. It watches their folders,
// since a watch on a file dies when that is replaced by renaming.
package watch

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quiet is how long a file must be left alone before it counts as rewritten.
const quiet = 120 * time.Millisecond

// A Watcher watches some files, and the targets of those that are links.
type Watcher struct {
	notifier *fsnotify.Watcher
	paths    []string
}

// Files starts to watch files that exist, until ctx ends. If only some of their
// folders can be watched, it returns a Watcher as well as an error.
func Files(ctx context.Context, files []string) (*Watcher, error) {
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = notifier.Close() }) // nothing is left to report to
	w := &Watcher{notifier: notifier}
	for _, file := range files {
		target, _ := filepath.EvalSymlinks(file) // the file was just read
		for _, path := range []string{file, target} {
			path, _ = filepath.Abs(path)
			w.paths = append(w.paths, path)
		}
	}
	return w, w.addFolders()
}

func (w *Watcher) addFolders() (err error) {
	for _, path := range w.paths {
		err = errors.Join(err, w.notifier.Add(filepath.Dir(path)))
	}
	return err
}

// Wait returns true once some of the files have changed and then kept still,
// and false once the watch has ended.
func (w *Watcher) Wait() bool {
	var still <-chan time.Time
	for {
		select {
		case e, open := <-w.notifier.Events:
			if !open {
				return false
			}
			isAffected := func(path string) bool { return path == e.Name || filepath.Dir(path) == e.Name }
			if e.Op != fsnotify.Chmod && slices.ContainsFunc(w.paths, isAffected) {
				still = time.After(quiet)
			}
		case <-w.notifier.Errors: // events were lost
			still = time.After(quiet)
		case <-still:
			if err := w.addFolders(); !errors.Is(err, fs.ErrNotExist) {
				return true
			}
			still = time.After(quiet) // a clean build has removed a folder, and will make it again
		}
	}
}
