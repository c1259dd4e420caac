package triage_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/structurize"
	"github.com/cfgstep/cfgstep/passes/triage"
)

func open[T string | []byte](t testing.TB, files ...T) *timeline.Timeline {
	t.Helper()
	inputs := make([]load.Input, len(files))
	for i, data := range files {
		inputs[i] = load.Input{Name: fmt.Sprint("file", i), Data: []byte(data)}
	}
	tl, err := load.Timeline(t.Context(), inputs, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return tl
}

func search(t testing.TB, tl *timeline.Timeline) *triage.Result {
	t.Helper()
	r, err := triage.Search(t.Context(), tl, triage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func file(t testing.TB, name string) []byte { return peertest.Read(t, peertest.Cases(t, name)[0]) }

func assemble(t testing.TB, text []byte) []byte {
	return peertest.Run(t, text, "spirv-as", "--target-env", "vulkan1.1", "-o", "-", "-")
}

// confirm runs both shaders on a witness, and demands the results that it reports.
func confirm(t *testing.T, w *triage.Witness, shaders [2][]byte) {
	t.Helper()
	if len(w.Input) != 1 || w.Input[0].Name != "0:0" || slices.Equal(w.Results[0], w.Results[1]) {
		t.Fatalf("the input %v gives %v", w.Input, w.Results)
	}
	for side, text := range shaders {
		got, err := peertest.Lavapipe(t, assemble(t, text), peertest.Words(t, []byte(strings.ReplaceAll(w.Input[0].Value, ",", " ")))...)
		if want := "0:0 = " + strings.ReplaceAll(strings.Trim(fmt.Sprint(got), "[]"), " ", ", "); err != nil || w.Results[side][0] != want {
			t.Errorf("on %v we get %v, and lavapipe %s (%v)", w.Input, w.Results[side], want, err)
		}
	}
}

func TestPairsAreConfirmedOnLavapipe(t *testing.T) {
	for name, divergence := range map[string]string{
		"pair_wrong_phi_after_block_merge": "In join, `r = phi(",
		"pair_break_became_continue":       "After leave, control went to done and now goes to latch.",
		"pair_illegal_loop_fission":        "In body, `a = *pa` gives",
		"pair_differs_for_one_input":       "gives 4099, where it gave 1.",
		"spirv_opt_ssa_rewrite_drops_add":  "stores 10, where it stored 15.",
		"pair_subgroup_op_left_loop":       "",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pair := [2][]byte{file(t, "cases/"+name+".before.spvasm"), file(t, "cases/"+name+".after.spvasm")}
			r, want := search(t, open(t, pair[:]...)), triage.Differs
			if divergence == "" {
				want = triage.Reconvergence
			}
			if r.Verdict != want || r.Step != 1 || !strings.Contains(r.Witness.Divergence, divergence) {
				t.Fatalf("%s\n%+v", r.Summary(), r.Witness)
			}
			confirm(t, r.Witness, pair)
		})
	}
}

func TestFixIrreducibleIsConfirmedOnLLI(t *testing.T) {
	before, after := file(t, "cases/opt_fix*.before.ll"), file(t, "cases/opt_fix*.after.ll")
	all := search(t, open(t, before, after))
	if all.Verdict != triage.Differs || all.Function != "main" || len(all.Others) != 1 || all.Others[0].Function != "f" {
		t.Fatal(all.Summary(), all.Others)
	}
	r := all.Others[0]
	x := r.Witness.Input[0].Value
	if a, b := peertest.Run(t, before, "lli", "-", x), peertest.Run(t, after, "lli", "-", x); slices.Equal(a, b) {
		t.Errorf("lli prints %s for both on %s", a, x)
	}
}

func TestLogs(t *testing.T) {
	want := map[string]string{
		"spirv-opt_O_miscompile.log":             "differs at step 16, ssa-rewrite, in main: word 1 of 0:0 was 15 and is now 10",
		"spirv-opt_O_subgroup.log":               "reconvergence at step 40, merge-blocks",
		"llc_print-after-all_crash.log":          "Module Verifier, in main: LLVM ERROR: Broken function found",
		"llc_print-after-all_invalid_output.log": "invalid at step 18, spirv-structurizer",
		"llc_print-changed_wave_tokens.log":      "machine IR cannot be run",
	}
	for _, path := range peertest.Cases(t, "logs/*.log") {
		name := filepath.Base(path)
		if want[name] == "" && peertest.Scale(0, 1) == 0 && !strings.Contains(name, "tokens") && name != "opt_print-changed.log" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := search(t, open(t, peertest.Read(t, path)))
			if text := r.Summary(); !strings.Contains(text, want[name]) || want[name] == "" && (r.Verdict != triage.Same || r.Evidence.Missed != nil) {
				t.Error(text)
			}
		})
	}
}

// A fault that first shows after partial dumps may be theirs.
func TestBlameNamesWhatTheLogHides(t *testing.T) {
	log := string(file(t, "logs/opt_print-after-all.log"))
	at := strings.LastIndex(log, "IR Dump After SimplifyCFGPass on scan")
	tl := open(t, log[:at]+strings.ReplaceAll(log[at:], "xor i32", "or i32"))
	r := search(t, tl)
	names := fmt.Sprint(r.Suspects)
	if r.Verdict != triage.Differs || r.Pass != "SimplifyCFGPass" || !strings.Contains(names, "IndVarSimplifyPass") || strings.Contains(names, "SROA") {
		t.Fatalf("%s; suspects %s", r.Summary(), names)
	}
	if !strings.Contains(fmt.Sprint(r.Skipped), "only a part of scan") {
		t.Errorf("skipped %v", r.Skipped)
	}
	for step := 1; step < tl.Len(); step++ {
		p, err := triage.Pair(t.Context(), tl, step-1, step, triage.Options{})
		partial := slices.ContainsFunc(r.Skipped, func(s triage.Skip) bool {
			return slices.Contains(s.Steps, triage.StepName{Step: step, Pass: tl.Step(step).Pass})
		})
		if err != nil || (p.Verdict == triage.Differs) != (step == r.Step) || partial && p.Verdict != triage.NotJudged {
			t.Errorf("step %d alone: %s (%v)", step, p.Summary(), err)
		}
	}
}

// A function dump may use a global that only the next whole module defines.
func TestALaterModuleSettlesASuspect(t *testing.T) {
	const module = "; ModuleID = 'a'\nsource_filename = \"a\"\n\n@t = private constant i32 7\ndefine i32 @f() {\n  %r = load i32, ptr @t\n  ret i32 %r\n}\n"
	_, function, _ := strings.Cut(strings.ReplaceAll(module, "@t", "@u"), "7\n")
	log := "*** IR Dump At Start ***\n" + module + "*** IR Dump After APass on f ***\n" + function
	if r := search(t, open(t, log)); r.Verdict != triage.Suspect || r.Witness.Through != "@u, whose definition is not shown" {
		t.Error(r.Summary())
	}
	log += "*** IR Dump After BPass on [module] ***\n" + strings.ReplaceAll(module, "@t", "@u")
	if r := search(t, open(t, log)); r.Verdict != triage.Same {
		t.Error(r.Summary())
	}
}

func TestProblemsOfTheInputAreNotBlamed(t *testing.T) {
	broken := file(t, "cases/invalid_missing_selection_merge.spvasm")
	r := search(t, open(t, broken, append([]byte("; again\n"), broken...)))
	if r.Verdict != triage.Same || len(r.InputProblems) != 1 {
		t.Errorf("%s, with %v", r.Summary(), r.InputProblems)
	}
}

func record(t *testing.T, tl *timeline.Timeline, name string, pass timeline.Pass) *timeline.Timeline {
	t.Helper()
	tl, err := tl.Record(t.Context(), name, "", pass)
	if err != nil {
		t.Fatal(err)
	}
	return tl
}

func TestOurPassesMayBreakARuleForAWhile(t *testing.T) {
	stripped := record(t, open(t, file(t, "cases/pair_break_became_continue.before.spvasm")), "strip", structurize.Strip)
	if r := search(t, stripped); r.Verdict != triage.Invalid {
		t.Error(r.Summary())
	}
	tl := record(t, stripped, "structurize", structurize.Run)
	if r := search(t, tl); r.Verdict != triage.Same || r.Compared != 2 {
		t.Error(r.Summary())
	}
	for step := 1; step < tl.Len(); step++ {
		if r, err := triage.Pair(t.Context(), tl, step-1, step, triage.Options{}); err != nil || r.Verdict != triage.Same {
			t.Errorf("step %d: %s (%v)", step, r.Summary(), err)
		}
	}
}

func TestTraceShowsWhereRunsPart(t *testing.T) {
	tl := open(t, file(t, "cases/pair_break*.before.spvasm"), file(t, "cases/pair_break*.after.spvasm"))
	trace := func(input []interp.Setting) *triage.Traces {
		tr, err := triage.Trace(t.Context(), tl, 0, 1, "", input)
		if err != nil {
			t.Fatal(err)
		}
		return tr
	}
	tr := trace([]interp.Setting{{Name: "0:0", Value: "2, 0"}})
	for side, want := range []string{"done", "latch"} {
		if v := tr.Runs[side].Visits[tr.DivergesAt[side]]; v.Func.Label(v.Block) != want || tr.Verdict != triage.Differs {
			t.Errorf("%s: side %d parts at %s", tr.Verdict, side, v.Func.Label(v.Block))
		}
	}
	if tr = trace([]interp.Setting{{Name: "0:0", Value: "9"}}); tr.Verdict != triage.Same || tr.DivergesAt != [2]int{-1, -1} {
		t.Errorf("input 9 gives %s at %v", tr.Verdict, tr.DivergesAt)
	}
	first := trace(nil)
	if again := trace(first.Input); !slices.Equal(first.Input, again.Input) || !slices.Equal(first.Runs[1].Results(9), again.Runs[1].Results(9)) {
		t.Errorf("the input %v comes back as %v", first.Input, again.Input)
	}
}

func TestTraceGroupsLanes(t *testing.T) {
	tl := open(t, file(t, "cases/pair_subgroup*.before.spvasm"), file(t, "cases/pair_subgroup*.after.spvasm"))
	tr, err := triage.Trace(t.Context(), tl, 0, 1, "main", []interp.Setting{{Name: "0:0", Value: "5,9,5,5"}})
	if err != nil {
		t.Fatal(err)
	}
	var visits []string
	for _, v := range tr.Runs[0].Visits {
		visits = append(visits, v.Func.Label(v.Block)+" "+interp.LaneList(v.Lanes))
	}
	const want = "entry 0-3; head 0-3; pick 0-3; serve 0, 2, 3; wait 1; latch 1; head 1; pick 1; serve 1; done 0-3"
	if got := strings.Join(visits, "; "); got != want {
		t.Errorf("the visits are %s", got)
	}
	if v := tr.Runs[0].Visits[tr.DivergesAt[0]]; tr.DivergesAt[0] != 3 || v.Data(0)[0].String() != "3" {
		t.Errorf("they part at %v, with %v", tr.DivergesAt, v.Data(0))
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := triage.Search(ctx, open(t, file(t, "logs/spirv-opt_O_miscompile.log")), triage.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
