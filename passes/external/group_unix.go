//go:build unix

package external

import (
	"os/exec"
	"syscall"
)

// isolate keeps the terminal's Ctrl-C from a command, and has the end of its
// context kill the processes that it started too.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
