package load

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
)

func TestALongLogIsReadFromAFileWithoutAName(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	const passes = 50
	var log strings.Builder
	for n := range passes {
		fmt.Fprintf(&log, "BISECT: running pass (%d) add on f\n", n+1)
		for i, timing := range []string{"Before", "After"} {
			fmt.Fprintf(&log, "; *** IR Dump %s AddPass on f ***\n; ModuleID = 'a'\n", timing)
			fmt.Fprintf(&log, "define i32 @f() {\n  ret i32 %d\n}\n", n+i)
		}
	}
	s := &spool{most: 500}
	c, err := condense(strings.NewReader(log.String()), s)
	if err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 || canMap && s.buffer.Len() > 0 {
		t.Errorf("%d files are left, and %d bytes are on the heap", len(left), s.buffer.Len())
	}
	steps, err := c.Timeline(t.Context(), "log", Options{})
	if err != nil || steps.Len() != passes+1 {
		t.Fatal(steps, err)
	}
	for n := range steps.Len() {
		runtime.GC() // only the steps hold the text now
		m, err := steps.At(n)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := m.Dialect.Write(m, ".ll")
		if limit := steps.Step(n).Source.Bisect.Limit; limit != n || !contains(text, fmt.Sprintf("ret i32 %d\n", n)) {
			t.Errorf("step %d has the number %d, and is\n%s", n, limit, text)
		}
	}
}
