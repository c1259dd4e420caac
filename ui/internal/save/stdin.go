package save

import (
	"hash/maphash"
	"io"
	"io/fs"
	"os"
)

// StdinName is the name under which standard input is loaded.
const StdinName = "<stdin>"

// Stdin reads standard input, and can tell afterwards which file that was:
// by identity if it was redirected, and by content if it came through a pipe.
type Stdin struct {
	Source io.Reader

	size int64
	hash maphash.Hash
}

func (s *Stdin) Read(p []byte) (int, error) {
	n, err := s.Source.Read(p)
	s.size += int64(n)
	_, _ = s.hash.Write(p[:n]) // it never fails
	return n, err
}

// cameFrom reports whether the regular file at path is what was read.
func (s *Stdin) cameFrom(path string, info fs.FileInfo) bool {
	if file, ok := s.Source.(*os.File); ok {
		if own, err := file.Stat(); err == nil && own.Mode().IsRegular() {
			return os.SameFile(own, info)
		}
	}
	if info.Size() != s.size {
		return false
	}
	data, err := os.ReadFile(path)
	return err == nil && maphash.Bytes(s.hash.Seed(), data) == s.hash.Sum64()
}
