package load

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"runtime"
)

// spoolInMemory is the most bytes that a spool holds on the heap.
const spoolInMemory = 32 << 20

// A spool collects a text of any length. A long one goes to a file that has no name,
// and is then mapped into memory, so that the system keeps only the pages in use.
type spool struct {
	most   int // bytes on the heap
	buffer bytes.Buffer
	file   *os.File
	writer *bufio.Writer // keeps its first error
	size   int
}

func (s *spool) write(text []byte) (err error) {
	s.size += len(text)
	if s.size <= s.most || !canMap {
		s.buffer.Write(text)
		return nil
	}
	if s.file == nil {
		s.file, err = os.CreateTemp("", "cfgstep")
		if err != nil {
			return noRoom(err)
		}
		_ = os.Remove(s.file.Name()) // it lasts while it is open or mapped
		s.writer = bufio.NewWriterSize(s.file, 1<<20)
		_, _ = s.writer.Write(s.buffer.Bytes())
		s.buffer = bytes.Buffer{}
	}
	_, err = s.writer.Write(text)
	return noRoom(err)
}

// text returns all that was written. It cannot be changed, and is valid while s is reachable.
func (s *spool) text() ([]byte, error) {
	if s.file == nil {
		return s.buffer.Bytes(), nil
	}
	if err := s.writer.Flush(); err != nil {
		return nil, noRoom(err)
	}
	text, err := mapFile(s.file, s.size)
	if err == nil {
		runtime.AddCleanup(s, unmap, text)
	}
	return text, noRoom(err)
}

// close ends the writing. A text stays valid.
func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // text has flushed what is needed
	}
}

func noRoom(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the log is long, and the folder for temporary files cannot take it: %w", err)
}
