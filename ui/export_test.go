package ui_test

import (
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
)

var (
	exportedNode = regexp.MustCompile(`(?m)^ +(b\d+) ?\[(?:label=)?"(?:[+~-] )?([^ "\\<]+)`)
	exportedEdge = regexp.MustCompile(`(?m)^ +(b\d+) --?>(?:\|"[^"]*"\|)? (b\d+)`)
	entityCode   = regexp.MustCompile(`#\d+;`)
)

// checkEdges checks that the edges among the blocks that a DOT or Mermaid text draws are exactly those of f.
func checkEdges(t *testing.T, text string, f *ir.Func) {
	t.Helper()
	text = entityCode.ReplaceAllStringFunc(text, func(code string) string {
		n, _ := strconv.Atoi(strings.Trim(code, "#;"))
		return string(rune(n))
	})
	blocks := map[string]*ir.Block{}
	for _, node := range exportedNode.FindAllStringSubmatch(text, -1) {
		isStub := regexp.MustCompile(`(?m)^ +(style ` + node[1] + ` .*dash|` + node[1] + ` \[.*dashed)`).MatchString(text)
		for b := range f.Blocks() {
			if f.Label(b.ID) == node[2] && !isStub {
				blocks[node[1]] = b
			}
		}
	}
	got, want := map[string]bool{}, map[string]bool{}
	for _, edge := range exportedEdge.FindAllStringSubmatch(text, -1) {
		if blocks[edge[1]] != nil && blocks[edge[2]] != nil {
			got[edge[1]+" "+edge[2]] = true
		}
	}
	for from, a := range blocks {
		for to, b := range blocks {
			if slices.Contains(a.Targets(), b.ID) {
				want[from+" "+to] = true
			}
		}
	}
	if len(blocks) == 0 || !maps.Equal(got, want) {
		t.Errorf("among %d blocks the edges are %v, want %v\n%s", len(blocks), got, want, text)
	}
}

func mainAt(t *testing.T, path string, step int) *ir.Func {
	steps, err := load.Timeline(t.Context(), []load.Input{{Name: path, Data: peertest.Read(t, path)}}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := steps.At(step)
	if err != nil {
		t.Fatal(err)
	}
	return m.Funcs[m.FuncNamed("main")]
}

func printed(t *testing.T, args ...string) string {
	out, _ := exec.CommandContext(t.Context(), binary(t), args...).Output() // a finding is a status too
	return string(out)
}

func TestExportsDrawExactlyTheEdgesAmongTheirBlocks(t *testing.T) {
	t.Parallel()
	for _, path := range slices.Concat(peertest.Cases(t, "cases/invalid_*"), peertest.Cases(t, "cases/*.output.spvasm")) {
		for _, view := range []string{"graph", "focus"} {
			for _, format := range []string{"dot", "mermaid"} {
				checkEdges(t, printed(t, "show", path, "--view", view, "--format", format), mainAt(t, path, 0))
			}
		}
	}
}

func TestAReportLeadsWithTheEditsAndDrawsEveryEdge(t *testing.T) {
	t.Parallel()
	log := peertest.Cases(t, "logs/llc_print-after-all_invalid_output.log")[0]
	path := filepath.Join(t.TempDir(), "report.md")
	printed(t, "triage", log, "--report", path)
	report := string(peertest.Read(t, path))
	charts := regexp.MustCompile("(?s)```mermaid\n(.*?)```").FindAllStringSubmatch(report, -1)
	if len(charts) != 2 || !strings.Contains(report, "if.else.new.exit declares the merge new.merge.") {
		t.Fatalf("it lacks a graph or the edit:\n%s", report)
	}
	checkEdges(t, charts[0][1], mainAt(t, log, 17))
	checkEdges(t, charts[1][1], mainAt(t, log, 18))
}

func TestAChartTooLargeForMermaidIsSaidToBe(t *testing.T) {
	t.Parallel()
	for blocks, want := range map[int]bool{100: false, 600: true} {
		cmd := exec.CommandContext(t.Context(), binary(t), "show", "-", "--format", "mermaid")
		cmd.Stdin = strings.NewReader(string(peertest.Gencfg(t, "structured", blocks, 1)))
		out, err := cmd.CombinedOutput()
		if err != nil || strings.Contains(string(out), "maxEdges") != want {
			t.Errorf("%d blocks: %v; a warning is wanted: %v", blocks, err, want)
		}
	}
}
