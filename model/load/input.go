package load

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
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

func readAll(name string, r io.Reader, expected int) (Input, error) {
	r = io.LimitReader(r, maxSize+1)
	var data []byte
	var err error
	if expected == 0 {
		data, err = io.ReadAll(r)
	} else {
		buf := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
		_, err = buf.ReadFrom(r)
		data = buf.Bytes()
	}
	switch {
	case err != nil:
		return Input{}, unreadable(name, err)
	case len(data) > maxSize:
		return Input{}, tooLarge(name)
	}
	return Input{name, data}, nil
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
