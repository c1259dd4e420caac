//go:build unix

package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileThatCameThroughAPipeWithAPathIsAnInput(t *testing.T) {
	const page = "# Notes\n\n```llvm\ndefine void @f() {\n  ret void\n}\n```\n"
	path := filepath.Join(t.TempDir(), "notes.md")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	if _, err := w.WriteString(page); err != nil {
		t.Fatal(err)
	}
	_ = w.Close()

	var out bytes.Buffer
	args := []string{"apply", fmt.Sprint("/dev/fd/", r.Fd()), "-o", path}
	status := Run(t.Context(), args, strings.NewReader(""), &out, &out)
	if status != 2 || !strings.Contains(out.String(), "it is the input /dev/fd/") {
		t.Errorf("status %d: %s", status, &out)
	}
	if kept, _ := os.ReadFile(path); string(kept) != page {
		t.Errorf("the page became:\n%s", kept)
	}
}
