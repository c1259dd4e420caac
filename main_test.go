package main

import (
	"encoding/json"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
)

const module = "github.com/cfgstep/cfgstep/"

// mayImport holds the rules of docs/architecture.md.
func mayImport(from, to string) bool {
	layers := []string{"model", "samples", "passes", "ui", "docs", "."}
	layer := func(pkg string) int { return slices.Index(layers, strings.Split(pkg, "/")[0]) }
	within := func(pkg, dir string) bool { return pkg == dir || strings.HasPrefix(pkg, dir+"/") }
	for _, language := range []string{"model/spirv", "model/llvm", "model/yul", "model/shape"} {
		if within(from, language) && (to == "model/interp" || to == "model/equiv") {
			return false
		}
		if within(to, language) {
			return within(from, language) || from == "model/load" || from == "passes/stacklayout"
		}
	}
	switch {
	case to == "model/peertest":
		return strings.HasSuffix(from, "test")
	case to == "passes":
		return layer(from) > layer(to) || from == "passes/align" || strings.HasSuffix(from, "test")
	case within(from, "model/sem"):
		return to == "model/ir" || to == "model/flow" || to == "model/sem" || to == "model/lazy"
	case from == "model/interp":
		return to == "model/ir" || to == "model/flow" || within(to, "model/sem")
	case from == "model/ir":
		return false
	}
	return layer(from) >= layer(to)
}

// mayImportLibrary says who may know a terminal, and who may start a process.
func mayImportLibrary(from, library string) bool {
	switch {
	case strings.Contains(library, "charmbracelet"):
		return strings.HasPrefix(from, "ui") || strings.HasPrefix(from, "docs")
	case library == "os/exec":
		return from == "passes/external" || from == "docs/bench" || strings.HasSuffix(from, "test")
	}
	return true
}

func TestImportsRunOneWayAndPackagesAreDocumented(t *testing.T) {
	documented := map[string]bool{}
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly|parser.ParseComments)
		if err != nil {
			return err
		}
		from := path.Dir(filepath.ToSlash(name))
		documented[from] = documented[from] || file.Doc != nil
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			to, ours := strings.CutPrefix(imported, module)
			if ours && !mayImport(from, to) || !ours && !mayImportLibrary(from, imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		return nil
	})
	if err != nil || len(documented) == 0 {
		t.Fatal("no package was read:", err)
	}
	for pkg, ok := range documented {
		if !ok {
			t.Errorf("%s has no doc comment", pkg)
		}
	}
}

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
