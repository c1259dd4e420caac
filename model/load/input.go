package load

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
)

// maxSize is the most bytes that an input may have.
const maxSize = 256 << 20

// An Input is the contents of a file, with the name that messages give it.
type Input struct {
	Name string
	Data []byte
}

// ReadFile reads a file, or a pipe that has a path, of at most 256 MiB.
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
		return Input{}, tooLarge(path)
	}
	return readAll(path, f, int(info.Size()))
}

// ReadFrom reads a stream of at most 256 MiB.
func ReadFrom(name string, r io.Reader) (Input, error) { return readAll(name, r, 0) }

// readAll reads in chunks, so that refusing a stream takes no more memory than
// the limit. What is as long as expected is not copied.
func readAll(name string, r io.Reader, expected int) (Input, error) {
	var chunks [][]byte
	for total := 0; total <= maxSize; {
		chunk := make([]byte, max(expected+1-total, min(total, maxSize/16), 64<<10))
		n, err := io.ReadFull(r, chunk)
		chunks = append(chunks, chunk[:n])
		total += n
		switch {
		case err == nil || total > maxSize:
		case err != io.EOF && err != io.ErrUnexpectedEOF:
			return Input{}, unreadable(name, err)
		case len(chunks) == 1:
			return Input{name, chunks[0]}, nil
		default:
			return Input{name, slices.Concat(chunks...)}, nil
		}
	}
	return Input{}, tooLarge(name)
}

func unreadable(name string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return inFile(name, err)
}

func tooLarge(name string) error {
	return inFile(name, errorf("the input is larger than the limit of %d MiB", maxSize>>20))
}
