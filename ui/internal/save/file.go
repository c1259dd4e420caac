package save

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
)

// A File is a path that Inputs has cleared for writing.
type File struct {
	path   string // as the user gave it
	target string // with its symbolic links followed
	stream bool
}

// Stdout is the path of a File that its caller prints.
const Stdout = "-"

var errReadOnly = errors.New("the file is read-only")

// newFile checks what can be checked before the contents are made.
func newFile(path string) (File, error) {
	if path == Stdout {
		return File{path: path, stream: true}, nil
	}
	f := File{path: path}
	var err error
	if f.target, err = followLinks(path); err != nil {
		return File{}, f.explain(err)
	}
	info, err := os.Stat(f.target)
	switch {
	case descriptorPath.MatchString(f.target):
		f.stream = true
	case err != nil: // a new file
	case info.IsDir():
		return File{}, f.explain(errors.New("it is a folder"))
	case !info.Mode().IsRegular():
		f.stream = true
	case isReadOnly(f.target, info):
		return File{}, f.explain(errReadOnly)
	}
	return f, nil
}

// IsPrinted reports whether the path was Stdout, so that there is no file.
func (f File) IsPrinted() bool { return f.path == Stdout }

// IsStream reports whether the file is a device, a pipe or an open descriptor.
// A second write to one adds to the first.
func (f File) IsStream() bool { return f.stream }

// Write replaces the file's contents in one move, and keeps its permissions. A
// stream is written in place, and is never truncated.
func (f File) Write(data []byte) error {
	if f.stream {
		return f.explain(writeStream(f.target, data))
	}
	return f.explain(replace(f.target, data))
}

func (f File) explain(err error) error {
	if err == nil {
		return nil
	}
	cause := cmp.Or(errors.Unwrap(err), err) // without the temporary name
	return fmt.Errorf("cannot write %s: %w", f.path, cause)
}

// isReadOnly also goes by the mode, since root may open any file.
func isReadOnly(path string, info fs.FileInfo) bool {
	if info.Mode().Perm()&0o222 == 0 {
		return true
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		_ = file.Close() // nothing was written
	}
	return errors.Is(err, fs.ErrPermission)
}

// descriptorPath matches where /dev/stdout and its like lead. It captures the
// process, if the path names one, and the descriptor.
var descriptorPath = regexp.MustCompile(`^(?:/dev|/proc/(\d+)(?:/task/\d+)?)/fd/(\d+)$`)

// followLinks is filepath.EvalSymlinks, except that the last file need not
// exist, and that it stops at a descriptor rather than at the file behind it.
func followLinks(path string) (string, error) {
	const mostLinks = 255
	for range mostLinks {
		dir, name := filepath.Split(path) // not cleaned: link/.. is not .
		dir, err := filepath.EvalSymlinks(cmp.Or(dir, "."))
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		link, err := os.Readlink(path)
		if err != nil || descriptorPath.MatchString(path) {
			return path, nil
		}
		if filepath.IsAbs(link) {
			path = link
		} else {
			path = dir + string(filepath.Separator) + link
		}
	}
	return "", errors.New("too many symbolic links")
}

func writeStream(path string, data []byte) error {
	file, err := openStream(path)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}

// openStream duplicates a descriptor of this process, and so writes at the
// offset that the shell and other commands share.
func openStream(path string) (*os.File, error) {
	match := descriptorPath.FindStringSubmatch(path)
	if match == nil || match[1] != "" && match[1] != strconv.Itoa(os.Getpid()) {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	fd, err := strconv.Atoi(match[2])
	if err != nil {
		return nil, err
	}
	return duplicate(fd, path)
}

// replacing is held while a temporary file exists.
var replacing sync.Mutex

// Wait returns once no file is half written. Call it before the program ends
// if another goroutine may be writing.
func Wait() {
	replacing.Lock()
	defer replacing.Unlock()
}

// replace writes a temporary file beside path, and renames it.
func replace(path string, data []byte) error {
	replacing.Lock()
	defer replacing.Unlock()
	release := holdSignals()
	defer release()

	mode := fs.FileMode(0o666)
	old, err := os.Stat(path)
	if err == nil {
		mode = old.Mode().Perm()
	}
	name := filepath.Join(filepath.Dir(path), ".cfgstep-"+rand.Text())
	tmp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if old != nil {
		_ = tmp.Chmod(mode) // past the umask; some file systems have no modes
	}
	_, err = tmp.Write(data)
	err = cmp.Or(err, tmp.Sync(), tmp.Close())
	if err == nil {
		err = os.Rename(name, path)
	}
	if err != nil {
		_ = os.Remove(name) // the first error is the one to report
	}
	return err
}
