package save

import (
	"io"
	"io/fs"
	"os"

	"github.com/cfgstep/cfgstep/model/timeline"
)

// StdinName is the name under which standard input is loaded.
const StdinName = "<stdin>"

// An origin is where an input was read.
type origin struct {
	stat    func() (fs.FileInfo, error)
	content timeline.Checksum
}

// statOf returns the way to look up the file of this name. The file - is stdin.
func statOf(name string, stdin io.Reader) func() (fs.FileInfo, error) {
	if name != "-" {
		return func() (fs.FileInfo, error) { return os.Stat(name) }
	}
	file, _ := stdin.(*os.File) // a nil file has no status
	return file.Stat
}

// is reports whether the regular file at path is what was read: by identity if
// that was a file, and by content if it came through a pipe. It is asked at each
// write, since a build or an earlier write may have put another file under the name.
func (o origin) is(path string, info fs.FileInfo) bool {
	own, err := o.stat()
	if err == nil && own.Mode().IsRegular() {
		return os.SameFile(own, info)
	}
	if info.Size() != o.content.Size {
		return false
	}
	data, err := os.ReadFile(path)
	return err == nil && timeline.ChecksumOf(data) == o.content
}
