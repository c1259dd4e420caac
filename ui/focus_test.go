//go:build unix

package ui_test

import (
	"fmt"
	"image"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
)

// firstProblem returns the first problem of the first step of a file that has an error, and its function.
func firstProblem(t *testing.T, path string) (*rules.Problem, *ir.Func) {
	steps, err := load.Timeline(t.Context(), []load.Input{{Name: path, Data: peertest.Read(t, path)}}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for n := range steps.Len() {
		m, err := steps.At(n)
		if err != nil {
			continue
		}
		problems := rules.Check(m, rules.Options{})
		if i := slices.IndexFunc(problems, func(p rules.Problem) bool { return p.Severity == rules.Error }); i >= 0 {
			return &problems[i], m.Funcs[m.FuncNamed(problems[i].Func)]
		}
	}
	return nil, nil
}

var namedHeader = regexp.MustCompile(`(?:election|[lL]oop|witch) ([\w.%]*\w)`)

// mustSee returns the names of a problem's first block, the ends of its guilty
// edge, the first header that its message calls one, and that header's merge.
func mustSee(p *rules.Problem, f *ir.Func) []string {
	names := []string{f.Label(p.Blocks[0])}
	if len(p.Edges) > 0 {
		names = append(names, f.Label(p.Edges[0].From), f.Label(p.Edges[0].To))
	}
	for _, match := range namedHeader.FindAllStringSubmatch(p.Message, -1) {
		for b := range f.Blocks() {
			for _, decl := range b.Merges() {
				if f.Label(b.ID) == match[1] {
					return append(names, match[1], f.Label(decl.Targets[0]))
				}
			}
		}
	}
	return names
}

// hasWholeBox reports whether the screen has a box of that name, with all four corners and both sides.
func hasWholeBox(screen, name string) bool {
	top := regexp.MustCompile(`[┌┏╔] (?:[+~-] )?` + regexp.QuoteMeta(name) + ` [^┐┓╗│]*[┐┓╗]`)
	lines := strings.Split(screen, "\n")
	for y, line := range lines {
		for _, at := range top.FindAllStringIndex(line, -1) {
			left, right := len([]rune(line[:at[0]])), len([]rune(line[:at[1]]))-1
			for _, below := range lines[y+1:] {
				row := []rune(below + strings.Repeat(" ", right+1))
				sides := string([]rune{row[left], row[right]})
				if slices.Contains([]string{"└┘", "┗┛", "╚╝"}, sides) {
					return true
				}
				if !slices.Contains([]string{"││", "┃┃", "║║"}, sides) {
					break
				}
			}
		}
	}
	return false
}

// showsFaultWhole opens a file at both sizes, sends some keys, and judges the frame that has the problem.
func showsFaultWhole(t *testing.T, path, keys string, p *rules.Problem, f *ir.Func) {
	for _, size := range []image.Point{{80, 24}, {160, 50}} {
		term := start(t, setup{size: size}, path).sees("step 0/").send(keys).sees("error["+p.Rule+"]", "widen")
		for _, name := range mustSee(p, f) {
			if screen := term.text(); !hasWholeBox(screen, name) {
				t.Errorf("%s is not whole at %v:\n%s", name, size, screen)
			}
		}
		term.send("q").exits(0)
	}
}

func TestTheFirstFrameShowsTheFaultWhole(t *testing.T) {
	t.Parallel()
	for _, path := range slices.Concat(peertest.Cases(t, "cases/invalid_*"), peertest.Cases(t, "cases/*.output.spvasm")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			p, f := firstProblem(t, path)
			showsFaultWhole(t, path, "", p, f)
		})
	}
}

func TestTheFirstFrameShowsAFaultOfLLCWhole(t *testing.T) {
	t.Parallel()
	llc, dir := peertest.Tool(t, "llc"), t.TempDir()
	wanted, found := peertest.Scale(3, 50), 0
	for seed := 1; found < wanted && seed <= 10*wanted; seed++ {
		family, blocks := [...]string{"structured", "reducible"}[seed%2], 20+seed*7%41
		cmd := exec.CommandContext(t.Context(), llc, "-O0", "-print-after-all", "-stop-after=spirv-structurizer",
			"-o", filepath.Join(dir, "out"))
		cmd.Stdin = strings.NewReader(string(peertest.Gencfg(t, family, blocks, seed, "--format", "ll")))
		log, _ := cmd.CombinedOutput() // it may crash
		path := write(t, dir, "llc.log", string(log))
		if p, f := firstProblem(t, path); p != nil {
			found++
			t.Run(fmt.Sprint(family, blocks, "-", seed), func(t *testing.T) { showsFaultWhole(t, path, "!", p, f) })
		}
	}
	if found < wanted {
		t.Skipf("this llc breaks a rule on only %d of the graphs", found)
	}
}
