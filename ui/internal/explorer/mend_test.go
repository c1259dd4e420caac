package explorer

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// writeAs writes the step on screen under the name that is offered, and returns the file's contents.
func (d *driver) writeAs(pattern string) []byte {
	d.t.Helper()
	d.press("w", "enter").sees("Wrote")
	files, _ := filepath.Glob(pattern)
	if len(files) != 1 {
		d.t.Fatalf("%s matches %v", pattern, files)
	}
	return peertest.Read(d.t, files[0])
}

func (d *driver) wantSameAs(step int) {
	d.t.Helper()
	r := d.session().Review().Verdict(d.viewer().Scene.Pair())
	if r == nil || r.Verdict != triage.Same || r.Compared == 0 || r.Before != step {
		d.t.Fatalf("got %+v, want the same as step %d:\n%s", r, step, d.View())
	}
}

func TestAFailureOfLLCIsMendedInFiveKeys(t *testing.T) {
	source := peertest.Read(t, "testdata/llc_short_circuit.ll")
	llc := exec.CommandContext(t.Context(), peertest.Tool(t, "llc"),
		"-O0", "-filetype=obj", "-print-after-all", "-o", "-")
	var log strings.Builder
	llc.Stdin, llc.Stderr = strings.NewReader(string(source)), &log
	binary, err := llc.Output()
	if err != nil || peertest.Validate(t, binary, "spv1.6") == nil {
		t.Skip("this llc does not make the invalid module")
	}
	t.Chdir(t.TempDir())

	d := explore(t, 80, 24, "", tempFile(t, "llc.log", []byte(log.String()))).press("!")
	bad := d.session().Last()
	d.press("M").sees("header-dominates-merge", "every path stays").press("f")
	d.sees("≡ proved for all inputs", "the last valid one")
	d.wantSameAs(d.steps().Origin(bad - 1))
	mended := d.writeAs("*.ll")
	compiled := peertest.Run(t, mended, "llc", "-O0", "-filetype=obj", "-start-after=spirv-structurizer", "-o", "-")
	if err := peertest.Validate(t, compiled, "spv1.6"); err != nil {
		t.Errorf("the rest of llc, on the mended step: %v", err)
	}

	d = explore(t, 160, 50, "", tempFile(t, "llc.spv", binary)).press("M", "f").sees("≡ proved for all inputs")
	if err := peertest.Validate(t, d.writeAs("*.spv"), "spv1.6"); err != nil {
		t.Errorf("the mended binary: %v", err)
	}
}

const diamond = "digraph { top -> left; top -> right; left -> end; right -> end }"

func TestEachEditOfTheMenuIsAStep(t *testing.T) {
	d := explore(t, 160, 50, "", tempFile(t, "a.dot", []byte(diamond)))
	for i, edit := range []struct{ keys, reason string }{
		{"m enter", "`top` now declares `end` as its merge"},
		{"c right enter", "a loop with the merge `end` and the continue target `right`"},
		{"C", "`top` now declares a selection"},
		{"M", "`top` no longer declares"},
		{"r down enter end enter", "`top` now branches to `end` instead of `right`"},
		{"e enter", "`top` → `left` now passes through the new block `to_left`"},
		{"b", "`to_left` is split"},
	} {
		d.press("M")
		for name := range strings.FieldsSeq(edit.keys) {
			if name == "right" || name == "end" {
				d.paste(name)
			} else {
				d.press(name)
			}
		}
		d.sees(edit.reason)
		if d.steps().Len() != i+2 {
			t.Fatalf("%q leaves %d steps", edit.keys, d.steps().Len())
		}
	}
}

func TestRedoLastsUntilTheNextEdit(t *testing.T) {
	d := explore(t, 80, 24, "", tempFile(t, "a.dot", []byte(diamond)))
	d.press("ctrl+r").sees("nothing to redo")
	d.press("M", "b", "U").misses("top_tail").press("ctrl+r").sees("top_tail")
	if !d.session().HasUnwritten() {
		t.Error("the edit that came back counts as written")
	}
	d.press("U", "M", "m", "enter", "ctrl+r").sees("nothing to redo").misses("top_tail")
}

func TestASignalKeepsAnEditMadeOnTheGraph(t *testing.T) {
	d := explore(t, 80, 24, "", tempFile(t, "a.dot", []byte(diamond))).press("M", "b")
	if err := d.editor.cleanUp(d.workspace); err == nil {
		t.Fatal("nothing says where the edit is")
	}
	files, _ := os.ReadDir(d.editor.folder.Path())
	if len(files) != 1 {
		t.Fatalf("the folder has %v", files)
	}
	text := peertest.Read(t, filepath.Join(d.editor.folder.Path(), files[0].Name()))
	if !strings.Contains(string(text), "top_tail") {
		t.Errorf("it holds\n%s", text)
	}
}

func TestARetargetedEdgeSaysWhatItDidAndWhatDiffers(t *testing.T) {
	const program = `define i32 @f(i1 %c, i32 %n) {
entry:
  br i1 %c, label %work, label %other
other:
  br label %work
work:
  %x = add i32 %n, 1
  br label %end
end:
  ret i32 %x
}`
	d := explore(t, 160, 50, "", tempFile(t, "a.ll", []byte(program))).press("M", "r", "enter").paste("end")
	d.press("enter").sees("`entry` now branches to `end` instead of `work`", "1 more step", "differs", "rules hold")
}

func TestStructurizingAgainMarksNoMergeThatItPutsBack(t *testing.T) {
	d := explore(t, 160, 50, "", caseFile(t, "logs/llc_print-after-all_invalid_output.log")).press("!", "M", "s")
	change := d.viewer().Scene.Change
	for _, section := range change.Sections() {
		states := map[diff.State]bool{}
		for _, row := range change.Lines(section) {
			for _, at := range row.At {
				states[row.State] = states[row.State] || at.Instr != nil && at.Instr.Kind == ir.SelectionMerge
			}
		}
		if states[diff.Removed] && states[diff.Added] {
			t.Errorf("the merge of %v is both removed and added", section.Blocks)
		}
	}
	for b := range d.viewer().Side().Func.Blocks() {
		if name := d.viewer().Side().Func.Label(b.ID); strings.Contains(name, "lor_lhs") || strings.Contains(name, "if_") {
			t.Errorf("the new block %s has lost its dots", name)
		}
	}
}
