//go:build unix

package save

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// holdSignals delays the signals that end a program until release is called.
func holdSignals() (release func()) {
	held := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(held, s)
		}
	}
	return func() {
		signal.Stop(held)
		select {
		case s := <-held:
			_ = syscall.Kill(os.Getpid(), s.(syscall.Signal)) // a process may always signal itself
			time.Sleep(50 * time.Millisecond)                 // another thread may take it; do not exit first
		default:
		}
	}
}

func duplicate(fd int, name string) (*os.File, error) {
	copied, err := syscall.Dup(fd)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), name), nil
}
