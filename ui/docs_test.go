//go:build unix

package ui_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
)

var (
	console = regexp.MustCompile("(?s)```console\n(.*?)```")
	link    = regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
	peer    = regexp.MustCompile(`\b(spirv-(?:val|opt|as)|glslang)\b`)
)

func pages(t *testing.T) []string {
	docs, _ := filepath.Glob(filepath.Join(peertest.Root(t), "docs", "*.md"))
	return append(docs, filepath.Join(peertest.Root(t), "README.md"))
}

// TestTheManualsCommandsRun runs each page's console blocks in one folder. A
// command must print the lines that follow it, where … stands for any text.
func TestTheManualsCommandsRun(t *testing.T) {
	binary(t)
	for _, page := range pages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			dir := t.TempDir()
			for _, block := range console.FindAllStringSubmatch(string(peertest.Read(t, page)), -1) {
				for _, exchange := range strings.Split("\n"+block[1], "\n$ ")[1:] {
					line, want, _ := strings.Cut(exchange, "\n")
					runAsShown(t, dir, line, want)
				}
			}
		})
	}
}

func runAsShown(t *testing.T, dir, line, want string) {
	for _, tool := range peer.FindAllString(line, -1) {
		peertest.Tool(t, tool)
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+binDir+":"+os.Getenv("PATH"))
	out, _ := cmd.CombinedOutput() // many show a finding
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	pattern := regexp.MustCompile(` ?… ?`).ReplaceAllString(regexp.QuoteMeta(words(want)), ".*")
	if !regexp.MustCompile("^" + pattern + "$").MatchString(words(string(out))) {
		t.Errorf("$ %s\n%s\nbut the page shows\n%s", line, out, want)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	linked := map[string]bool{}
	for _, page := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(string(peertest.Read(t, page)), -1) {
			target := filepath.Join(filepath.Dir(page), m[1])
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
			}
			linked[target] = true
		}
	}
	for _, page := range pages(t) {
		if !linked[page] && filepath.Base(page) != "README.md" {
			t.Errorf("nothing links to %s", page)
		}
	}
}
