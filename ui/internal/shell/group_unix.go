//go:build unix

package shell

import (
	"os/exec"
	"syscall"
)

// Isolate keeps the terminal's Ctrl-C from a command, and has the end of its
// context kill the processes that it started too.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
