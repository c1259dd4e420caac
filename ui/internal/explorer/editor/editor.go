// Package editor hands text to the user's editor, and looks after the files in
// which that happens. A file is deleted only if its text has been accounted
// for, so text that an editor saves late, or under another name, is never lost.
package editor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cfgstep/cfgstep/passes/external"
)

// Command opens a file at a line in the user's editor. The end of ctx asks the
// editor to stop, and soon after kills it.
func Command(ctx context.Context, path string, line int) external.Process {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("EDITOR")), strings.TrimSpace(os.Getenv("VISUAL")), "vi")
	program := filepath.Base(strings.Fields(editor)[0])
	return external.Shell{Line: editor, Args: arguments(program, path, max(line, 1))}.Interactive(ctx)
}

// arguments returns what makes an editor go to a line.
func arguments(program, path string, line int) []string {
	place := fmt.Sprint(path, ":", line)
	switch program {
	case "code", "codium":
		return []string{"--goto", place}
	case "subl", "zed":
		return []string{place}
	case "notepad":
		return []string{path}
	}
	return []string{fmt.Sprint("+", line), path}
}

// A Folder is a temporary folder of files for the editor. The zero Folder is
// ready to use, and is made when its first file is.
type Folder struct {
	path  string
	files int
	seen  map[[sha256.Size]byte]bool // the texts that Create wrote or Read returned
}

// Path returns where the folder is, or nothing if it was never needed.
func (f *Folder) Path() string { return f.path }

// Create writes text to a new file whose name ends in name, and returns its path.
func (f *Folder) Create(name string, text []byte) (string, error) {
	if f.path == "" {
		path, err := os.MkdirTemp("", "cfgstep-")
		if err != nil {
			return "", err
		}
		f.path, f.seen = path, map[[sha256.Size]byte]bool{}
	}
	f.files++
	f.seen[sha256.Sum256(text)] = true
	path := filepath.Join(f.path, fmt.Sprint("edit", f.files, ".", name))
	return path, os.WriteFile(path, text, 0o600)
}

// Read returns the text of a file. The caller answers for that text from now on.
func (f *Folder) Read(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		f.seen[sha256.Sum256(text)] = true
	}
	return text, err
}

// Keep takes back the caller's answer for a text, so that its file stays.
func (f *Folder) Keep(text []byte) { delete(f.seen, sha256.Sum256(text)) }

// Remove deletes each file whose text has been seen, and then the folder. It
// reports whether other text remains there.
func (f *Folder) Remove() (remains bool, err error) {
	if f.path == "" {
		return false, nil
	}
	entries, err := os.ReadDir(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	for _, entry := range entries {
		path := filepath.Join(f.path, entry.Name())
		if entry.Type().IsRegular() && f.holdsSeenText(path) {
			err = errors.Join(err, os.Remove(path))
		} else {
			remains = true
		}
	}
	if remains || err != nil {
		return remains, err
	}
	return false, os.Remove(f.path)
}

func (f *Folder) holdsSeenText(path string) bool {
	text, err := os.ReadFile(path)
	return err == nil && f.seen[sha256.Sum256(text)]
}
