//go:build !unix

package save

import (
	"errors"
	"os"
)

// holdSignals does nothing where a program cannot raise a signal again.
func holdSignals() (release func()) { return func() {} }

func duplicate(int, string) (*os.File, error) { return nil, errors.ErrUnsupported }
