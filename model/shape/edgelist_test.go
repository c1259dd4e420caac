package shape

import (
	"strings"
	"testing"
)

func TestAListOfEdgesNeedsNoDigraph(t *testing.T) {
	for _, text := range []string{
		"a -> b; a -> c", "a->b\r\na->c\r\n", "// my graph\n\na → b\na → c // the last",
		`"a" -> b [label="x y" color=red]` + "\na -> c", "a -> {b; c}", "a -> {b c}",
	} {
		m, err := ReadDOT([]byte(text), 0)
		if err != nil || !IsDOT([]byte(text)) {
			t.Fatalf("%q: %v", text, err)
		}
		if f := m.Funcs[0]; f.Label(f.Entry()) != "a" || len(f.Block(f.Entry()).Targets()) != 2 {
			t.Errorf("%q is read as another graph", text)
		}
	}
	for _, text := range []string{"O0 -> O2\n\ndefine void @f() {", "before -> after\nOpCapability Shader", "a", "->"} {
		if IsDOT([]byte(text)) {
			t.Errorf("%q is taken for a graph", text)
		}
	}
	if _, err := ReadDOT([]byte("a -> b\nb -> ;\nc -> d"), 0); err == nil || !strings.Contains(err.Error(), "2") {
		t.Errorf("the error does not name line 2: %v", err)
	}
}
