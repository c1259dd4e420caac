// Package termguard keeps Bubble Tea from asking the terminal for its
// background colour before main runs. A terminal that never answers would hold
// up every command for five seconds, and swallow what was typed meanwhile.
//
// Importing the package sets TERM to dumb, which is never asked. It imports
// only syscall, so that Go initializes it before Bubble Tea.
package termguard

import "syscall"

var term, hadTerm = syscall.Getenv("TERM")

func init() {
	_ = syscall.Setenv("TERM", "dumb") // fails only for a malformed name
}

// Restore gives TERM its value back. Call it first thing in the program.
func Restore() {
	if hadTerm {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
