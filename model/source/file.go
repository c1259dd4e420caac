package source

import (
	"crypto/md5"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
)

const maxSize = 16 << 20 // of a file that is read

// The reasons for which a file has no text, as predicates of its name.
var (
	ErrNotFound   = errors.New("was not found beside the program or in the current folder")
	ErrNotRegular = errors.New("is not a regular file")
	ErrTooLarge   = fmt.Errorf("is larger than %d MiB", maxSize>>20)
	ErrChanged    = errors.New("has changed since it was compiled")
)

// A File is a file of source code. Its text is read when it is first needed.
type File struct {
	Name string // as the module has it

	text   func() (string, error)
	starts func() []int          // of the lines, in bytes
	lines  func() map[int]string // by number, which #line can make sparse
}

// newFile returns the file that a module describes. beside is the module's own folder.
func newFile(described ir.SourceFile, beside string) *File {
	f := &File{Name: described.Name}
	f.text = sync.OnceValues(func() (string, error) { return find(described, beside) })
	f.starts = sync.OnceValue(func() (starts []int) {
		text, _ := f.text()
		at := 0
		for line := range strings.Lines(text) {
			starts = append(starts, at)
			at += len(line)
		}
		return starts
	})
	f.lines = sync.OnceValue(func() map[int]string {
		text, _ := f.text()
		return numberLines(strings.TrimPrefix(text, "\ufeff"), f.Name)
	})
	return f
}

// Err says why the file has no text, or is nil if it has.
func (f *File) Err() error {
	_, err := f.text()
	return err
}

// Line returns the text of a line, if the file has that line.
func (f *File) Line(number int) (string, bool) {
	text, ok := f.lines()[number]
	return text, ok
}

// lineAt returns the line of a byte, or 0 if the file does not have the excerpt there.
func (f *File) lineAt(offset int, excerpt string) int {
	text, _ := f.text()
	if offset >= len(text) || !strings.HasPrefix(text[offset:], excerpt) {
		return 0
	}
	return sort.SearchInts(f.starts(), offset+1)
}

// find returns the text that the module holds, or else that of the first likely file that fits the description.
func find(file ir.SourceFile, beside string) (string, error) {
	if file.Text != "" {
		return file.Text, nil
	}
	name := filepath.FromSlash(strings.ReplaceAll(file.Name, `\`, "/"))
	paths := []string{name}
	if !filepath.IsAbs(name) {
		paths = []string{filepath.Join(beside, file.Dir, name), filepath.Join(beside, name), name}
		if filepath.IsAbs(file.Dir) {
			paths[0] = filepath.Join(file.Dir, name)
		}
	}
	reason := ErrNotFound
	for _, path := range append(paths, filepath.Join(beside, filepath.Base(name))) {
		text, err := readRegular(path)
		if err == nil && !hasSum(text, file.MD5) {
			err = ErrChanged
		}
		if err == nil {
			return text, nil
		}
		if errors.Is(reason, ErrNotFound) {
			reason = err
		}
	}
	return "", reason
}

// readRegular reads as much as a file is said to hold, so that neither a pipe nor a file of the kernel can block it.
func readRegular(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", ErrNotFound
	case !info.Mode().IsRegular():
		return "", ErrNotRegular
	case info.Size() > maxSize:
		return "", ErrTooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot be read: %w", err)
	}
	defer func() { _ = file.Close() }() // nothing was written
	data, err := io.ReadAll(io.LimitReader(file, info.Size()))
	if err != nil {
		return "", fmt.Errorf("cannot be read: %w", err)
	}
	return string(data), nil
}

// hasSum reports whether text has a checksum, with either kind of line ending. Any text has the empty one.
func hasSum(text, want string) bool {
	matches := func(text string) bool {
		sum := md5.Sum([]byte(text))
		return strings.EqualFold(hex.EncodeToString(sum[:]), want)
	}
	if want == "" || matches(text) {
		return true
	}
	unix := strings.ReplaceAll(text, "\r\n", "\n")
	return matches(unix) || matches(strings.ReplaceAll(unix, "\n", "\r\n"))
}

var lineDirective = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*#\s*(?:line\s+)?(\d+)(?:\s+"([^"]*)"|\s|$)`)
})

// numberLines splits a text into lines as a compiler numbers them. A #line
// directive moves those that follow, or gives them to another file. glslang puts
// one between its own remarks and the text that it embeds.
func numberLines(text, name string) map[int]string {
	lines := map[int]string{}
	number, own := 1, true
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		var directive []string
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			directive = lineDirective().FindStringSubmatch(line)
		}
		if directive != nil {
			number, _ = strconv.Atoi(directive[1])
			if directive[2] != "" {
				own = filepath.Base(directive[2]) == filepath.Base(name)
			}
			continue
		}
		if own {
			lines[number] = line
		}
		number++
	}
	return lines
}
