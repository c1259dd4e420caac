// Package save writes files so that a failure never damages what was there.
package save

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// File replaces the contents of path in one move. It follows a symbolic link,
// keeps the file's permissions, and writes straight to a device or a pipe.
func File(path string, data []byte) error {
	err := replace(path, data)
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // without the temporary name
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func replace(path string, data []byte) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0)
	}
	mode := fs.FileMode(0o666)
	if err == nil {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		mode = old.Mode().Perm()
	}
	tmp, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".cfgstep-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if old != nil {
		_ = tmp.Chmod(mode) // past the umask; some file systems have no modes
	}
	if _, err = tmp.Write(data); err == nil {
		err = tmp.Sync()
	}
	if closed := tmp.Close(); err == nil {
		err = closed
	}
	if err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(tmp.Name()) // the first error is the one to report
	}
	return err
}

// languageForms are the extensions that promise a language.
var languageForms = []string{".spv", ".spvasm", ".ll", ".bc", ".mir", ".dot", ".gv", ".yul", ".evm", ".hex"}

// Encode returns m in the form that path's extension picks. An extension that
// names no language, or an empty path, picks text.
func Encode(m *ir.Module, path string) ([]byte, error) {
	forms, form := m.Dialect.Forms(), strings.ToLower(filepath.Ext(path))
	switch {
	case len(forms) == 0:
		return nil, fmt.Errorf("%s can be viewed but not written", m.Dialect.Name())
	case slices.Contains(forms, form):
	case slices.Contains(languageForms, form):
		return nil, fmt.Errorf("%s: %s is written as %s, never as %s", path, m.Dialect.Name(), strings.Join(forms, " or "), form)
	default:
		form = forms[0]
	}
	return m.Dialect.Write(m, form)
}
