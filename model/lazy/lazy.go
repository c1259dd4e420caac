// Package lazy compiles regular expressions when they are first used. A
// command needs few of them, and to compile all would double its time to start.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that gives the compiled expression. That panics if it is malformed.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
