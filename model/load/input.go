package load

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
)

// The most bytes that an input may have. A log repeats its program for each pass, so it may have more.
const (
	maxSize    = 256 << 20
	maxLogSize = 2 << 30
)

// headSize is how far into a large input its first banner must stand.
const headSize = 16 << 20

func limitFor(head []byte) int {
	if isLog(head[:min(len(head), headSize)]) {
		return maxLogSize
	}
	return maxSize
}

// An Input is the contents of a file, with the name that messages give it.
type Input struct {
	Name string
	Data []byte
}

// ReadFile reads a file, or a pipe that has a path.
func ReadFile(path string) (Input, error) {
	f, err := os.Open(path)
	if err != nil {
		return Input{}, unreadable(path, err)
	}
	defer func() { _ = f.Close() }() // nothing was written
	info, err := f.Stat()
	switch {
	case err != nil:
		return Input{}, unreadable(path, err)
	case info.IsDir():
		return Input{}, inFile(path, errorf("this is a folder; name a file in it"))
	case info.Size() > maxSize:
		head := make([]byte, headSize)
		if _, err := f.ReadAt(head, 0); err != nil {
			return Input{}, unreadable(path, err)
		}
		if limit := limitFor(head); info.Size() > int64(limit) {
			return Input{}, tooLarge(path, limit)
		}
	}
	return readAll(path, f, int(info.Size()))
}

// ReadFrom reads a stream.
func ReadFrom(name string, r io.Reader) (Input, error) { return readAll(name, r, 0) }

// readAll reads in chunks, so that refusing a stream takes no more memory than
// the limit. What is as long as expected is not copied.
func readAll(name string, r io.Reader, expected int) (Input, error) {
	var chunks [][]byte
	limit := maxSize
	for total := 0; total <= limit; {
		chunk := make([]byte, max(expected+1-total, min(total, maxSize/16), 64<<10))
		n, err := io.ReadFull(r, chunk)
		chunks = append(chunks, chunk[:n])
		total += n
		if total > maxSize && limit == maxSize {
			limit = limitFor(headOf(chunks))
		}
		switch {
		case err == nil || total > limit:
		case err != io.EOF && err != io.ErrUnexpectedEOF:
			return Input{}, unreadable(name, err)
		case len(chunks) == 1:
			return Input{name, chunks[0]}, nil
		default:
			return Input{name, slices.Concat(chunks...)}, nil
		}
	}
	return Input{}, tooLarge(name, limit)
}

func headOf(chunks [][]byte) (head []byte) {
	for _, chunk := range chunks {
		head = append(head, chunk[:min(len(chunk), headSize-len(head))]...)
	}
	return head
}

func unreadable(name string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return inFile(name, err)
}

func tooLarge(name string, limit int) error {
	return inFile(name, errorf("the input is larger than the limit of %d MiB", limit>>20))
}
