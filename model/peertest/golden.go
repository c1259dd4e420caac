package peertest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Updating reports whether CFGSTEP_UPDATE is set. Tests then rewrite the files
// that they would compare with.
func Updating() bool { return os.Getenv("CFGSTEP_UPDATE") != "" }

// Golden checks that a file holds some text.
func Golden(t testing.TB, path, got string) {
	t.Helper()
	if Updating() {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if string(Read(t, path)) != got {
		t.Errorf("%s is out of date; CFGSTEP_UPDATE=1 rewrites it as:\n%s", path, got)
	}
}

// Generated checks the part of a page in docs that is made from a table in the code.
func Generated(t testing.TB, page, got string) {
	t.Helper()
	const start, end = "<!-- generated -->\n", "<!-- end -->\n"
	path := filepath.Join(Root(t), "docs", page)
	before, rest, _ := strings.Cut(string(Read(t, path)), start)
	_, after, _ := strings.Cut(rest, end)
	Golden(t, path, before+start+got+end+after)
}
