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

// signalOf names the signal that killed a process, or that a shell reports of its child.
func signalOf(exit *exec.ExitError) string {
	const shellOffset, lastSignal = 128, 31
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return status.Signal().String()
	}
	if n := exit.ExitCode() - shellOffset; n > 0 && n <= lastSignal {
		return syscall.Signal(n).String()
	}
	return ""
}
