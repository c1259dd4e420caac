package load

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyALogMayBeLargerThanAProgram(t *testing.T) {
	const program, log = "define void @f() {\n", "; *** IR Dump After SROAPass on f ***\n"
	for _, c := range []struct {
		head    string
		size    int64
		refusal string
	}{
		{program, maxSize + 1, "256 MiB"}, {log, maxSize + 1, ""}, {log, maxLogSize + 1, "2048 MiB"},
	} {
		path := filepath.Join(t.TempDir(), "sparse")
		if err := os.WriteFile(path, []byte(c.head), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Truncate(path, c.size); err != nil {
			t.Fatal(err)
		}
		in, err := ReadFile(path)
		switch {
		case c.refusal == "" && int64(len(in.Data)) != c.size:
			t.Errorf("a log of %d bytes is not read: %v", c.size, err)
		case c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)):
			t.Errorf("%d bytes that start with %q give %v", c.size, c.head, err)
		}
	}
}
