package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
)

// TestTheExamplePassCompilesAndRuns adds the package and the row of
// docs/architecture.md to a build of the program, as a newcomer would.
func TestTheExamplePassCompilesAndRuns(t *testing.T) {
	page := string(peertest.Read(t, "docs/architecture.md"))
	source := regexp.MustCompile("(?s)```go\npackage hello\n(.*?)```").FindStringSubmatch(page)
	row := regexp.MustCompile(`(?m)^\{Name: "hello".*$`).FindString(page)
	if source == nil || row == "" {
		t.Fatal("the page has no hello pass, or no row for it")
	}
	table := strings.NewReplacer(
		"import (\n", "import (\n\""+module+"passes/hello\"\n",
		"var table = []Pass{\n", "var table = []Pass{\n"+row+"\n",
	).Replace(string(peertest.Read(t, "passes/table.go")))

	dir := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {
		"passes/hello/hello.go": write("hello.go", "package hello\nimport \""+module+"model/timeline\"\n"+source[1]),
		"passes/table.go":       write("table.go", table),
	}})
	if err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), "go", "run", "-overlay", write("overlay.json", string(overlay)), ".",
		"steps", "--diff", "-p", "hello", "sample:diamond").CombinedOutput()
	if err != nil || !regexp.MustCompile(`(?s)The entry gets a variable\..*\+ +var hello`).Match(output) {
		t.Errorf("%v\n%s", err, output)
	}
}
