// Package shell runs command lines that the user wrote, and writes some for the user to run.
package shell

import (
	"context"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
)

var usesArguments = regexp.MustCompile(`\$\{?[1@*]`)

// Command returns a command that has the shell run a line on some arguments.
// They are appended, unless the line places them itself, as with "$1". They
// are never read as shell syntax. On Windows the line is split at spaces.
func Command(ctx context.Context, line string, args ...string) *exec.Cmd {
	if words := strings.Fields(line); runtime.GOOS == "windows" && len(words) > 0 {
		return exec.CommandContext(ctx, words[0], append(words[1:], args...)...)
	}
	if !usesArguments.MatchString(line) {
		line = strings.TrimSpace(line) + ` "$@"`
	}
	return exec.CommandContext(ctx, "sh", append([]string{"-c", line, "sh"}, args...)...)
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// Join joins words for a POSIX shell.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
