package load_test

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// logOf returns the timeline of both output streams of a tool, which may fail.
func logOf(t *testing.T, input []byte, command string) *timeline.Timeline {
	t.Helper()
	args := strings.Fields(command)
	cmd := exec.CommandContext(t.Context(), peertest.Tool(t, args[0]), args[1:]...)
	cmd.Stdin, cmd.Env = bytes.NewReader(input), append(cmd.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	log, _ := cmd.CombinedOutput()
	return open(t, command, log)
}

func unoptimized(t *testing.T, flag string) []byte {
	return peertest.Run(t, nil, "clang", "-O1", flag, "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-", "testdata/loops.c")
}

// differing returns the whole functions of got whose code is not that in want.
func differing(want, got *ir.Module) (names []string) {
	for _, f := range diff.Compare(want, got, diff.Options{}).Funcs {
		if a, b := f.Funcs[diff.Before], f.Funcs[diff.After]; a != nil && b != nil && !b.Partial && b.Entry() != ir.NoBlock &&
			slices.ContainsFunc(f.Changes(), func(c diff.Change) bool { return c.Kind != diff.FuncChanged }) {
			names = append(names, b.Name)
		}
	}
	return names
}

// agrees compares a log with one of the same run that has the whole module
// before and after each pass. Wherever line claims to know, it must be right.
func agrees(t *testing.T, line, truth *timeline.Timeline) {
	t.Helper()
	if line.Len() != truth.Len() {
		t.Fatalf("%d steps, want %d", line.Len(), truth.Len())
	}
	for n := 1; n < line.Len(); n++ {
		s, want := line.Step(n), truth.Step(n)
		m := at(t, line, n)
		sure := len(s.Source.Suspects) == 0 && s.Source.Unlisted == "" && !s.Source.Hidden
		switch {
		case s.Pass != want.Pass:
			t.Fatalf("step %d is %s, want %s", n, s.Pass, want.Pass)
		case s.Changed && sure && !want.Changed:
			t.Errorf("step %d, which changes nothing, says: %s", n, s.Reason)
		case !sure || m.Dialect.Name() != "LLVM IR" || !s.Changed && !want.Changed:
		case slices.Contains(differing(at(t, truth, n), m), s.Func):
			t.Errorf("step %d (%s) shows other code than the pass left", n, s.Reason)
		case !s.Changed && s.Func != "" && slices.Contains(differing(at(t, truth, n-1), at(t, truth, n)), s.Func) && !m.Funcs[m.FuncNamed(s.Func)].Partial:
			t.Errorf("step %d, which changes code, says: %s", n, s.Reason)
		}
	}
	if pass := firstBroken(t, line); pass != "" {
		t.Errorf("%s seems to break a rule", pass)
	}
}

const everything = " -print-before-all -print-after-all -print-module-scope"

func TestFreshLogsOfOpt(t *testing.T) {
	for _, flag := range []string{"-g0", "-g", "-fno-discard-value-names"}[:peertest.Scale(1, 3)] {
		input := unoptimized(t, flag)
		opt := []string{"opt -passes=function(sroa),cgscc(inline,argpromotion,function(loop-mssa(loop-rotate,licm),simplifycfg)),globaldce ", "opt -O3 "}[peertest.Scale(0, 1)]
		truth := logOf(t, input, opt+"-disable-output"+everything)
		for _, flags := range []string{
			"-S -print-after-all", "-S -print-before-all", "-S -print-changed",
			"-S -print-after-all -print-before-all", "-S -print-after-all -print-loop-func-scope",
			"-S -print-changed=diff", "-S -print-changed=cdiff", "-S -print-changed -print-before-changed",
			"-S -print-after-all -print-module-scope", "-S -print-before-all -print-module-scope", "-S -print-changed -print-module-scope",
			"-S -print-changed -filter-passes=licm,sroa",
			"-S -print-after-all -print-pass-numbers", "-S -print-after-all -debug-pass-manager", "-disable-output -print-after-all -pass-remarks=.*",
		}[:peertest.Scale(6, 15)] {
			t.Run(flag+" "+flags, func(t *testing.T) {
				line := logOf(t, input, opt+flags)
				agrees(t, line, truth)
				if strings.Contains(line.Epilogue, "define ") {
					t.Errorf("the tool's output is taken for a message: %.200s", line.Epilogue)
				}
			})
		}
	}
}

func TestFreshLogsOfLlc(t *testing.T) {
	input, llc := unoptimized(t, "-g0"), []string{"llc -O0 -filter-print-funcs=größe,peek ", "llc -O2 "}[peertest.Scale(0, 1)]
	truth := logOf(t, input, llc+everything)
	for _, flags := range []string{"-print-after-all", "-print-before-all", "-print-after-all -print-before-all", "-print-after-all -print-module-scope"}[:peertest.Scale(1, 4)] {
		t.Run(flags, func(t *testing.T) {
			line := logOf(t, input, llc+flags)
			if agrees(t, line, truth); line.Epilogue != "" {
				t.Errorf("the tool's output is taken for a message: %.200s", line.Epilogue)
			}
		})
	}
	for _, flags := range []string{"-print-changed", "-print-changed=diff"}[:peertest.Scale(1, 2)] {
		line := logOf(t, input, llc+flags)
		if m := at(t, line, line.Len()-1); m.Dialect.Name() != "machine IR" || len(m.Funcs) != peertest.Scale(2, 6) || m.FuncNamed("größe") < 0 {
			t.Errorf("%s ends with %d functions of %s", flags, len(m.Funcs), m.Dialect.Name())
		}
	}
}

func TestFilteredFunctions(t *testing.T) {
	line := logOf(t, unoptimized(t, "-g0"), "opt -O2 -disable-output -print-after-all -filter-print-funcs=größe")
	if m := at(t, line, line.Len()-1); len(m.Funcs) != 1 || m.Funcs[0].Name != "größe" || firstBroken(t, line) != "" || changedSteps(line) == "" {
		t.Errorf("the last step has %d functions; the changing steps are %s", len(m.Funcs), changedSteps(line))
	}
}

func TestCrashes(t *testing.T) {
	input := unoptimized(t, "-g0")
	for flag, last := range map[string]string{
		"-print-after-all": "trigger-crash-function", "-print-before-all": "TriggerCrashFunctionPass",
		"-print-changed": "trigger-crash-function", "-print-on-crash": "TriggerCrashFunctionPass",
	} {
		line := logOf(t, input, "opt -disable-output -passes=sroa,trigger-crash-function "+flag)
		if c := line.Step(line.Len() - 1).Source.Crash; c == nil || c.Pass != last || c.Func == "" {
			t.Errorf("%s: the crash is %+v", flag, c)
		}
		if got := line.Step(line.Len() - 1).Pass; got != last || !strings.Contains(line.Epilogue, "Stack dump:") || firstBroken(t, line) != "" {
			t.Errorf("%s: the last pass is %s, and the epilogue %q", flag, got, line.Epilogue)
		}
	}
}

func TestFreshLogOfSPIRVOpt(t *testing.T) {
	text := shipped(t, "cases/spirv_opt_ssa_rewrite_drops_add.before.spvasm")
	module := peertest.Run(t, text, "spirv-as", "--target-env", "vulkan1.1", "-", "-o", "-")
	line := logOf(t, module, "spirv-opt -O --print-all - -o -")
	want := at(t, open(t, "out", peertest.Run(t, module, "spirv-opt", "-O", "-", "-o", "-")), 0)
	if diff.Compare(want, at(t, line, line.Len()-1), diff.Options{}).Changed() || line.Epilogue != "" {
		t.Errorf("the last step is not what spirv-opt writes, or has the epilogue %q", line.Epilogue)
	}
}

// Every step of a real run must be readable, and none may seem to break a rule.
func TestLogsOfTheCorpus(t *testing.T) {
	for i, file := range peertest.Corpus(t, "llvm") {
		if i%peertest.Scale(30, 1) != 0 {
			continue
		}
		t.Run(file.Name, func(t *testing.T) {
			text := peertest.Read(t, file.Path)
			if _, err := peertest.Try(t, text, "opt", "-disable-output"); err != nil || firstBroken(t, open(t, "a", text)) != "" {
				t.Skip("the input is not valid")
			}
			for _, flag := range []string{"-print-changed", "-print-after-all", "-print-before-all"} {
				line := logOf(t, text, "opt -O1 -disable-output "+flag)
				if pass := firstBroken(t, line); pass != "" && !bytes.Contains(text, []byte("llvm.spv.")) {
					t.Errorf("%s: %s seems to break a rule", flag, pass)
				}
			}
		})
	}
}
