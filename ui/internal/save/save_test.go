//go:build unix

package save

import (
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestAFileKeepsItsLinkAndPermissions(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	must(t, os.WriteFile(file, []byte("old"), 0o600), os.Chmod(file, 0o664), os.Symlink("file", link), File(link, []byte("new")))
	info, err := os.Lstat(file)
	must(t, err)
	if got := string(peertest.Read(t, file)); got != "new" || info.Mode() != 0o664 {
		t.Errorf("the file holds %q, with mode %v", got, info.Mode())
	}
}

func TestAWriteThatFailsHalfwayLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	var limit syscall.Rlimit
	must(t, os.WriteFile(path, []byte("old"), 0o600), syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	signal.Ignore(syscall.SIGXFSZ)
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := File(path, make([]byte, 2<<20))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	left, _ := os.ReadDir(dir)
	if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path) || len(left) != 1 || string(peertest.Read(t, path)) != "old" {
		t.Errorf("error %v; the folder holds %v", err, left)
	}
}
