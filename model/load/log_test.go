package load_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
)

func openLog(t testing.TB, name string) *timeline.Timeline {
	t.Helper()
	return open(t, name, shipped(t, "logs/"+name+".log"))
}

func changedSteps(line *timeline.Timeline) string {
	var steps []string
	for n := range line.Len() {
		if line.Step(n).Changed {
			steps = append(steps, fmt.Sprint(n))
		}
	}
	return strings.Join(steps, " ")
}

// firstBroken parses every step, and returns the pass of the first with an error.
func firstBroken(t *testing.T, line *timeline.Timeline) (pass string) {
	t.Helper()
	for n := range line.Len() {
		if rules.Errors(rules.Check(at(t, line, n), rules.Options{})) > 0 && pass == "" {
			pass = line.Step(n).Pass
		}
	}
	return pass
}

func TestEveryLogOpensAndBreaksWhereItShould(t *testing.T) {
	broken := map[string]string{"llc_print-after-all_invalid_output.log": "spirv-structurizer", "llc_print-after-all_crash.log": "spirv-structurizer"}
	for _, path := range peertest.Cases(t, "logs/*.log") {
		name := filepath.Base(path)
		line := open(t, name, peertest.Read(t, path))
		if got := firstBroken(t, line); got != broken[name] {
			t.Errorf("%s: the first broken step is %q, want %q", name, got, broken[name])
		}
		if crashed := strings.Contains(name, "crash"); crashed != (line.Epilogue != "") ||
			crashed && !strings.HasPrefix(line.Epilogue, "Instruction does not dominate all uses!") {
			t.Errorf("%s: the epilogue is %q", name, line.Epilogue)
		}
	}
}

func TestChangedSteps(t *testing.T) {
	const opt = "1 2 3 4 6 7 9 10 11 12 21 23 25"
	for name, want := range map[string]string{
		"spirv-opt_O_early_return":            "3 4 5 6 8 9 10 16 17 40",
		"spirv-opt_O_miscompile":              "9 10 16 17 22 40",
		"spirv-opt_O_subgroup":                "40",
		"opt_print-changed":                   opt,
		"opt_print-changed_diff":              opt,
		"opt_print-changed_module-scope":      opt,
		"opt_print-before-and-after-all":      opt,
		"opt_print-before-all_module-scope":   opt,
		"opt_print-after-all_module-scope":    opt[2:], // these cannot show what the first pass did
		"opt_print-after-all":                 "2" + opt[5:],
		"opt_print-after-all_unnamed_blocks":  "2" + opt[5:],
		"opt_print-after-all_loop-func-scope": "2" + opt[5:],
		"llc_print-changed_wave_tokens":       "2 6 8 9 11",
	} {
		data := shipped(t, "logs/"+name+".log")
		windows := append([]byte("\ufeffThe log:\r\n"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)
		for _, text := range [][]byte{data, windows} {
			if got := changedSteps(open(t, name, text)); got != want {
				t.Errorf("%s: steps %s change, want %s", name, got, want)
			}
		}
	}
}

func TestSPIRVPassesAreNamedByTheBannerBefore(t *testing.T) {
	line := openLog(t, "spirv-opt_O_miscompile")
	if line.Len() != 45 || line.Step(16).Pass != "ssa-rewrite" {
		t.Errorf("%d steps, and step 16 is %s", line.Len(), line.Step(16).Pass)
	}
	if at(t, line, 16) == at(t, line, 15) || at(t, line, 15) != at(t, line, 14) {
		t.Error("steps should share a module exactly when nothing changed")
	}
}

func TestLinesAreThoseOfTheLog(t *testing.T) {
	for _, path := range peertest.Cases(t, "logs/*.log") {
		data := peertest.Read(t, path)
		lines, line := strings.Split(string(data), "\n"), open(t, path, data)
		for n := range line.Len() {
			for _, f := range at(t, line, n).Funcs {
				for b := range f.Blocks() {
					if name := f.Labels[b.ID].Name; !strings.Contains(lines[b.Line-1], name) {
						t.Fatalf("%s, step %d: block %s is said to be at line %d: %s", path, n, name, b.Line, lines[b.Line-1])
					}
				}
			}
		}
	}
}

func TestLoopIsPartialAndLosesNoBlocks(t *testing.T) {
	line := openLog(t, "opt_print-after-all")
	d := diff.Compare(at(t, line, 9), at(t, line, 10), diff.Options{})
	scan := d.Func(diff.After, "scan")
	if !scan.Funcs[diff.After].Partial || !scan.Changed() {
		t.Error("after LoopRotatePass scan should be partial and changed")
	}
	for _, c := range scan.Changes() {
		if c.Kind == diff.BlockRemoved {
			t.Error(c.Text)
		}
	}
}

func TestHoistingShowsInFragments(t *testing.T) {
	line := openLog(t, "opt_print-after-all")
	changes := diff.Compare(at(t, line, 10), at(t, line, 11), diff.Options{}).Func(diff.After, "scan").Changes()
	if len(changes) != 2 || changes[1].Text != "`mul = n * 7` moved from if.else to for.body.lr.ph and left the loop at for.body." {
		t.Errorf("LICMPass: %v", changes)
	}
}

func TestSuspects(t *testing.T) {
	changed := openLog(t, "opt_print-changed_diff")
	if s := changed.Step(12); s.Pass != "SimpleLoopUnswitchPass" || !s.Source.Hidden || s.Func != "scan" {
		t.Errorf("step 12 is %+v, %+v", s, s.Source)
	}
	if got := changed.Step(21).Source.Suspects; !slices.Equal(got, []int{12}) {
		t.Errorf("the new blocks under IndVarSimplifyPass have suspects %v", got)
	}
	if got := openLog(t, "opt_print-after-all").Step(25).Source.Suspects; !slices.Equal(got, []int{21, 23}) {
		t.Errorf("the first whole dump after two loops has suspects %v", got)
	}
	llc := openLog(t, "llc_print-after-all_crash")
	if split, next := llc.Step(17).Source, llc.Step(18).Source; split.Unlisted != "reg2mem" || next.Unlisted != "" || len(next.Suspects) > 0 {
		t.Errorf("steps 17 and 18 are %+v and %+v", split, next)
	}
	if before := openLog(t, "opt_print-before-all"); !before.Step(before.Len() - 1).Source.Hidden {
		t.Error("-print-before-all does not show the result of its last pass")
	}
}

func TestLogCutAnywhereOpens(t *testing.T) {
	for _, name := range []string{"spirv-opt_O_early_return", "llc_print-after-all_wave_tokens", "opt_print-changed", "opt_print-before-all"} {
		data := shipped(t, "logs/"+name+".log")
		full := open(t, name, data)
		for end := len(data) / 4; end < len(data); end += len(data) / peertest.Scale(150, 5000) {
			line := open(t, name, data[:end])
			m, err := line.At(line.Len() - 1)
			if err != nil {
				t.Errorf("%s cut at byte %d: %v", name, end, err)
			} else if rules.Errors(rules.Check(m, rules.Options{})) > 0 {
				t.Errorf("%s cut at byte %d has errors: %v", name, end, rules.Check(m, rules.Options{})[0].Message)
			}
			for n := range line.Len() {
				if line.Step(n).Changed && !full.Step(n).Changed {
					t.Errorf("%s cut at byte %d: step %d seems to change something", name, end, n)
				}
			}
		}
	}
}

func TestOldBanners(t *testing.T) {
	const f = "define void @f() {\n  br label %1\n\n; <label>:1\n  ret void\n}\n"
	line := open(t, "dxc.log", []byte("*** IR Dump After Lower things on entry ***; ModuleID = 'x'\n"+f+
		"*** IR Dump After Simplify the CFG ***\ndefine void @f() {\n  ret void\n}\n"))
	if s := line.Step(2); line.Step(1).Pass != "Lower things on entry" || s.Pass != "Simplify the CFG" || s.Func != "f" || changedSteps(line) != "2" {
		t.Errorf("the steps are %+v and %+v", line.Step(1), s)
	}
}

func BenchmarkOpenLog(b *testing.B) {
	for _, name := range []string{"spirv-opt_O_miscompile", "opt_O1_print-after-all"} {
		data := shipped(b, "logs/"+name+".log")
		data = bytes.Repeat(data, 5<<20/len(data))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				open(b, name, data)
			}
		})
	}
}

func TestOrderOfReadingDoesNotMatter(t *testing.T) {
	forward, jumping := openLog(t, "opt_O1_print-after-all"), openLog(t, "opt_O1_print-after-all")
	for n := range forward.Len() {
		at(t, jumping, n*37%forward.Len())
		fresh := at(t, openLog(t, "opt_O1_print-after-all"), n)
		for _, line := range []*timeline.Timeline{forward, jumping} {
			if diff.Compare(fresh, at(t, line, n), diff.Options{Debug: true}).Changed() {
				t.Fatalf("step %d depends on which steps were read before", n)
			}
		}
	}
	if before, after := at(t, forward, 7), at(t, forward, 8); before == after || !slices.ContainsFunc(after.Funcs, func(f *ir.Func) bool {
		return f.Entry() != ir.NoBlock && slices.Contains(before.Funcs, f)
	}) {
		t.Error("a pass on one function should leave the other shared")
	}
}

func TestNamesWithCommasInBanners(t *testing.T) {
	const (
		pair  = "define void @\"p<a, b>\"() {\n  ret void\n}\n"
		other = "define void @\"x in function y\"() {\n  ret void\n}\n"
	)
	line := open(t, "a.log", []byte("; *** IR Dump After InlinerPass on (p<a, b>) ***\n"+pair+
		"; *** IR Dump After SROAPass on x in function y ***\n"+other+
		"*** IR Dump After CoroSplitPass on (p<a, b>) omitted because no change ***\n"+
		"; *** IR Dump After InlinerPass on (x in function y, p<a, b>) ***\n"+other+pair))
	m := at(t, line, line.Len()-1)
	for n, want := range []string{m.Funcs[0].Name, m.Funcs[1].Name, m.Funcs[0].Name, ""} {
		if got := line.Step(n + 1).Func; got != want {
			t.Errorf("step %d runs on %q, want %q", n+1, got, want)
		}
	}
	if isDamaged(line) {
		t.Error("the last dump seems to lack a function")
	}
}

func TestQuietDiffsShowTheInputToo(t *testing.T) {
	line := open(t, "a.log", []byte("*** IR Dump After InstCombinePass on f ***\n \n entry:\n"+
		"-  %y = add i32 %x, 0\n-  ret i32 %y\n+  ret i32 %x\n\n"))
	if !diff.Compare(at(t, line, 0), at(t, line, 1), diff.Options{}).Changed() || line.Step(1).Source.Hidden {
		t.Errorf("the change is not shown: %s", line.Step(1).Reason)
	}
	if damage := line.Step(0).Source.Damage; !strings.Contains(damage, "-print-changed=diff") {
		t.Errorf("no advice on the missing signature: %q", damage)
	}
}

func TestADiffThatRepeatsTheEntryIsNotUsed(t *testing.T) {
	const entry = "-  %2 = alloca i32\n-  br label %3\n+  br label %2\n"
	line := open(t, "a.log", []byte("*** IR Dump At Start: ***\n; ModuleID = 'a'\n"+
		"define void @f(i32 %0) {\n  %2 = alloca i32\n  br label %3\n3:\n  ret void\n}\n"+
		"*** IR Dump After SROAPass on f ***\n"+entry+" \n"+entry+"\n"))
	if source := line.Step(1).Source; !source.Hidden || !strings.Contains(source.Damage, "LLVM 14") || breaksRules(line) {
		t.Errorf("step 1 is %+v", source)
	}
}

func TestALogOfLLVM14ChangesOnlyWhereItsDumpsDo(t *testing.T) {
	dump := func(pass, result string) string {
		return "*** IR Dump After " + pass + " on f ***\ndefine i32 @f() {\n  ret i32 " + result + "\n}\n"
	}
	line := open(t, "a.log", []byte(dump("SROAPass", "1")+dump("GVNPass", "2")+dump("DCEPass", "2")))
	if !line.Step(2).Changed || line.Step(3).Changed {
		t.Errorf("the steps say: %s %s", line.Step(2).Reason, line.Step(3).Reason)
	}
}
