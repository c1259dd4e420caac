//go:build !unix

package shell

import "os/exec"

// Isolate does nothing where there are no process groups. The end of the
// context then kills only the command itself.
func Isolate(*exec.Cmd) {}
