package explorer

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// hostile has names that would move the cursor, or are wide, and a function
// with an undefined label and an unreachable block.
const hostile = `
define i32 @"\1B[2J\0Amain"(i1 %"c\1B]0;x\07") {
"入口のとても長い名前入口のとても長い名前入口のとても長い名前":
  br i1 %"c\1B]0;x\07", label %"a\0D\0Ab", label %"\E2\80\AEright"
"a\0D\0Ab":
  %"😀" = add i32 1, 2
  br label %"\E2\80\AEright"
"\E2\80\AEright":
  br i1 %"c\1B]0;x\07", label %"a\0D\0Ab", label %out
out:
  ret i32 0
}
define void @other() {
  br label %nowhere
dead:
  br label %dead
}
`

var styles = regexp.MustCompile("\x1b\\[[0-9;]*m")

func randomInputs(t *testing.T) [][]string {
	inputs := [][]string{
		nil,
		{tempFile(t, "hostile.ll", []byte(hostile))},
		{tempFile(t, "empty.ll", []byte("declare void @f()\n"))},
		{tempFile(t, "shape.dot", []byte("digraph { a -> b; a -> c; b -> c; c -> b; b -> d }"))},
		peertest.Cases(t, "cases/pair_break_became_continue.*"),
		append(peertest.Cases(t, "cases/llc_ok_loop*"), caseFile(t, "cases/invalid_three*")),
	}
	for _, s := range samples.All() {
		inputs = append(inputs, []string{samples.Prefix + s.Name})
	}
	for _, pattern := range []string{"cases/invalid_three*", "cases/*.yul", "logs/llc_*crash.log", "logs/opt_print-after-all.log", "logs/*early_return.log"} {
		inputs = append(inputs, []string{caseFile(t, pattern)})
	}
	return inputs
}

func TestRandomKeysAndSizesNeverBreakTheScreen(t *testing.T) {
	inputs := randomInputs(t)
	t.Chdir(t.TempDir()) // w writes
	for seed := range peertest.Scale(len(inputs), 20*len(inputs)) {
		files := inputs[seed%len(inputs)]
		t.Run(fmt.Sprint(seed, filepath.Base(strings.Join(files, "+"))), func(t *testing.T) { wander(t, uint64(seed), files) })
	}
}

func wander(t *testing.T, seed uint64, files []string) {
	r := rand.New(rand.NewPCG(seed, 1))
	size := func() (int, int) {
		limit := []int{3, 12, 40, 60, 60}[r.IntN(5)]
		return 1 + r.IntN(3*limit), 1 + r.IntN(limit)
	}
	width, height := size()
	d := launch(t, width, height, "", files...)
	d.cfg.Output = theme.Output{Escapes: true, Color: true, ASCII: seed%5 == 0}
	names := []string{"enter", "enter", "enter", "esc", "esc", "]", "]", "]", "}", "v", "j", "j", "a", "%1"}
	for _, b := range d.keys {
		names = append(names, b.Keys()[0])
	}
	var log []string
	for range peertest.Scale(150, 300) {
		switch n := r.IntN(20); {
		case n == 0:
			width, height = size()
			d.send(tea.WindowSizeMsg{Width: width, Height: height})
		case n <= 2:
			d.send(tea.MouseMsg{X: r.IntN(width), Y: r.IntN(height), Button: []tea.MouseButton{1, 1, 4, 5, 6, 7}[r.IntN(6)]})
		case n == 3:
			d.wait()
		default:
			log = append(log, names[r.IntN(len(names))])
			d.send(keyNamed(log[len(log)-1]))
		}
		for len(d.queue) > 0 && r.IntN(12) > 0 { // now and then, a key overtakes a job
			d.runOne(r.IntN(len(d.queue)))
			checkScreen(t, d, "", log)
		}
		checkScreen(t, d, d.View(), log)
	}
}

func checkScreen(t *testing.T, d *driver, view string, log []string) {
	t.Helper()
	log = log[max(len(log)-10, 0):]
	if text := d.console.Notice.String() + view; strings.Contains(text, "internal error") {
		t.Fatalf("after %q: %s", log, text)
	}
	if view == "" {
		return
	}
	lines := strings.Split(view, "\n")
	if len(lines) != d.size.Y {
		t.Fatalf("after %q: %d lines on a screen of %v", log, len(lines), d.size)
	}
	for _, line := range lines {
		if text := styles.ReplaceAllString(line, ""); ansi.StringWidth(text) != d.size.X || theme.Inert(text) != text {
			t.Fatalf("after %q: on a screen of %v, the line %q", log, d.size, line)
		}
	}
}
