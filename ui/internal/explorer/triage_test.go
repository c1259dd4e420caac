package explorer

import (
	"os"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
)

func TestOneKeyGoesToThePassThatBreaksARule(t *testing.T) {
	for _, log := range []string{"logs/llc_print-after-all_invalid_output.log", "logs/llc_print-after-all_crash.log"} {
		d := explore(t, 120, 40, "", caseFile(t, log)).sees("unchanged").press("!").sees("error[")
		if step := d.viewer().Scene.Step(); step.Pass != "spirv-structurizer" {
			t.Errorf("%s: the first bad step is %s", log, step.Pass)
		}
	}
	explore(t, 80, 24, "", caseFile(t, "logs/spirv-opt_O_early_return.log")).press("!").sees("No pass adds a problem", "step 0/")
}

func TestALogThatEndsInACrashShowsIt(t *testing.T) {
	explore(t, 80, 24, "", caseFile(t, "logs/llc_print-after-all_crash.log")).sees("The log ends with").press("1", "G").sees("LLVM ERROR: Broken function")
}

func TestOneKeyGoesOnToTheCrash(t *testing.T) {
	d := explore(t, 160, 40, "", caseFile(t, "logs/llc_print-after-all_crash.log")).press("!", "!")
	d.sees("! crash", "Module Verifier", "Its likely cause: invalid at step 18")
}

func TestAWrongRepairIsComparedWithTheLastValidStep(t *testing.T) {
	t.Chdir(t.TempDir())
	const head = "define i32 @f(i1 %c) {\nentry:\n  br i1 %c, label %a, label %join\na:\n  br label %join\njoin:\n"
	files := []string{"valid.ll", "broken.ll", "mended.ll"}
	for i, edge := range []string{"2, %a", "2, %join", "1, %a"} {
		text := head + "  %r = phi i32 [ " + edge + " ], [ 5, %entry ]\n  ret i32 %r\n}\n"
		if err := os.WriteFile(files[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	d := explore(t, 160, 40, "", files...).press("]", "]").sees("≠ differs", "was 2 and is now 1", "the last valid")
	d.press("R").sees("report on step 2").press("enter")
	text, err := os.ReadFile(d.session().Stem() + ".report.md")
	if err != nil || !strings.HasPrefix(string(text), "## `mended.ll` changes a result") {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestTheFirstBadStepIsFoundEvenIfAskedForAtOnce(t *testing.T) {
	d := launch(t, 80, 24, "", "sample:miscompile")
	d.send(keyNamed("!V"))
	d.finish()
	d.sees("step 16/44", "≠ differs", "was 15 and is now 10", "input 0:0 = 1", "≠ *%65 = 15", "≠ *%65 = 10")
}

func TestEachPassAndEachStepGetsAVerdict(t *testing.T) {
	d := explore(t, 80, 24, "", breakSample)
	if row := strings.Split(d.View(), "\n")[d.cellOf("structurize").Y]; !strings.Contains(row, "≡│") {
		t.Errorf("the pass has no verdict: %s", row)
	}
	for range d.steps().Len() - 1 {
		d.press("]").sees("≡ proved for all inputs")
	}
	d = explore(t, 80, 24, "", caseFile(t, "logs/spirv-opt_O_subgroup.log")).press("!").sees("step 40/", "≠ reconvergence")
	d.press("V").sees("{0-3}", "with lanes")
}

func TestTheTraceIsWalkedAndItsInputChanged(t *testing.T) {
	d := explore(t, 160, 50, "", peertest.Cases(t, "cases/pair_break_became_continue.before*")[0], peertest.Cases(t, "cases/pair_break_became_continue.after*")[0])
	d.press("]", "V").sees("≠ done", "≠ latch").selects("latch").press("k").selects("leave").press("g").selects("entry")
	d.press("j", "j").sees("3 of ")
	d.press("enter", "ctrl+u", "0:0 = 9, 0", "enter").sees("input 0:0 = 9,0", "both runs give the same results")
	d.press("enter", "ctrl+u", "0:0 = nonsense", "enter").sees("This cannot be run", "nonsense")
	d.press("enter", "ctrl+u", "enter").sees("≠ latch")
	d.press("[").sees("One run").misses("≠ latch")
}

func TestAReportIsOfTheFirstBadPass(t *testing.T) {
	t.Chdir(t.TempDir())
	explore(t, 80, 24, "", "sample:miscompile").press("R", "enter").sees("Wrote miscompile.report.md")
	text, err := os.ReadFile("miscompile.report.md")
	if err != nil || !strings.HasPrefix(string(text), "## `ssa-rewrite` changes a result") || !strings.Contains(string(text), "replay [sample:miscompile]") {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestTheExplorerOffersWhatAPassNeeds(t *testing.T) {
	d := explore(t, 80, 24, "reg2mem,loop-fission", "sample:loop-fission").press("}", "}").sees("p offers to run mem2reg")
	d.press("p").sees("Run what it needs").press("enter")
	if spans := d.steps().Spans(); spans[len(spans)-1].Pass != "loop-fission" || !spans[len(spans)-1].Changed {
		t.Errorf("the passes are now %v", d.session().Calls())
	}
}
