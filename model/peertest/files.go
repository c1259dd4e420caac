package peertest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Root returns the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod above the working directory")
	return ""
}

// Read returns the contents of a file that must exist.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Cases returns the paths of the project's own inputs that match a pattern,
// such as cases/invalid_*.spvasm or logs/*.log. At least one must match.
func Cases(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(Root(t), "model", "peertest", "testdata", pattern))
	if len(paths) == 0 {
		t.Fatalf("no input matches %s (%v)", pattern, err)
	}
	return paths
}

// Shared returns the path of reference files in the folder shared beside the
// checkout. That folder is no part of the project and nothing installs it, so a
// clone without it skips the test. If it is there, it must be complete.
func Shared(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(Root(t), "..", "shared")
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		t.Skipf("needs ../shared/%s", name)
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "../shared/"+name)
	}
	return path
}

// A CorpusFile is one row of the corpus's manifest.
type CorpusFile struct {
	Name    string // relative to the corpus
	Path    string
	Verdict string // of the real tool: valid, invalid-cfg, accepted and so on
	Env     string // SPIR-V's target environment
	Form    string // binary, assembly or text
}

// Corpus returns the public test files of one language: spirv, llvm or yul.
// They are read in place, from shared/corpus beside the checkout.
func Corpus(t testing.TB, language string) []CorpusFile {
	t.Helper()
	dir := Shared(t, "corpus")
	manifest := Read(t, filepath.Join(dir, "MANIFEST.tsv"))
	var files []CorpusFile
	for line := range strings.Lines(string(manifest)) {
		if row := strings.Split(line, "\t"); strings.HasPrefix(row[0], language+"/") {
			files = append(files, CorpusFile{row[0], filepath.Join(dir, row[0]), row[5], row[6], row[9]})
		}
	}
	return files
}
