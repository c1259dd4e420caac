package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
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
