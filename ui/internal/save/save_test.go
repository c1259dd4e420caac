//go:build unix

package save

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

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

func write(path string, data []byte) error {
	file, err := Inputs{}.Report(path)
	if err != nil {
		return err
	}
	return file.Write(data)
}

func TestAReadOnlyFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte("old"), 0o444))
	if err := write(path, []byte("new")); !errors.Is(err, errReadOnly) || string(peertest.Read(t, path)) != "old" {
		t.Errorf("error %v; the file holds %q", err, peertest.Read(t, path))
	}
}

func TestADescriptorIsWrittenAtItsOffset(t *testing.T) {
	dir := t.TempDir()
	file, err := os.Create(filepath.Join(dir, "file"))
	must(t, err)
	descriptor, link := fmt.Sprint("/dev/fd/", file.Fd()), filepath.Join(dir, "link")
	_, err = file.WriteString("a")
	must(t, err, os.Symlink(descriptor, link), write(descriptor, []byte("b")), write(link, []byte("c")))
	_, err = file.WriteString("d")
	must(t, err, file.Close())
	if got := string(peertest.Read(t, file.Name())); got != "abcd" {
		t.Errorf("the file holds %q", got)
	}
}

// The test runs itself as a process that writes for ever, and stops that while
// a temporary file exists.
func TestASignalLeavesNoTemporaryFile(t *testing.T) {
	const variable, size = "CFGSTEP_TEST_WRITES", 8 << 20
	for dir := os.Getenv(variable); dir != ""; {
		must(t, write(filepath.Join(dir, "file"), make([]byte, size)))
	}
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if signal.Ignored(s) { // the child would ignore it too
			continue
		}
		dir := t.TempDir()
		temporary := func() bool {
			names, _ := filepath.Glob(filepath.Join(dir, ".cfgstep-*"))
			return names != nil
		}
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+dir)
		must(t, child.Start())
		for !temporary() {
			time.Sleep(100 * time.Microsecond)
		}
		must(t, child.Process.Signal(s))
		err := child.Wait()
		if child.ProcessState.Sys().(syscall.WaitStatus).Signal() != s || temporary() {
			t.Errorf("%v: the process ends with %v; a temporary file is left: %v", s, err, temporary())
		}
		if got := len(peertest.Read(t, filepath.Join(dir, "file"))); got != size {
			t.Errorf("%v: the file has %d bytes", s, got)
		}
	}
}

func TestAFileKeepsItsLinkAndPermissions(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	must(t, os.WriteFile(file, []byte("old"), 0o600), os.Chmod(file, 0o664), os.Symlink("file", link), write(link, []byte("new")))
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
	err := write(path, make([]byte, 2<<20))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	left, _ := os.ReadDir(dir)
	if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path) || len(left) != 1 || string(peertest.Read(t, path)) != "old" {
		t.Errorf("error %v; the folder holds %v", err, left)
	}
}
