//go:build !unix

package external

import "os/exec"

// isolate does nothing where there are no process groups. The end of the
// context then kills only the command itself.
func isolate(*exec.Cmd) {}

func signalOf(*exec.ExitError) string { return "" }
