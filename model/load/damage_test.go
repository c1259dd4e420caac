package load_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// eachLog runs a test on each shipped log.
func eachLog(t *testing.T, test func(t *testing.T, log []byte, clean *timeline.Timeline)) {
	for _, path := range peertest.Cases(t, "logs/*.log") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			log := peertest.Read(t, path)
			test(t, log, open(t, "a.log", log))
		})
	}
}

// stamped returns a prefix from a clock that passes into the next year.
func stamped(layout string) func(int) string {
	start := time.Date(2025, 12, 31, 23, 59, 58, 0, time.UTC)
	return func(n int) string { return start.Add(time.Duration(n) * 25 * time.Millisecond).Format(layout) }
}

func counted(format string) func(int) string {
	return func(n int) string { return fmt.Sprintf(format, n+1) }
}

func fixed(prefix string) func(int) string { return func(int) string { return prefix } }

// prefixes give the prefix of each line by its index.
var prefixes = []func(int) string{
	stamped("2006-01-02T15:04:05.0000000Z "), stamped("[2006-01-02T15:04:05.000Z] "), stamped(time.RFC3339Nano + " "),
	stamped("[15:04:05] "), stamped("15:04:05  "), stamped("[15:04:05]"), stamped("Jan _2 15:04:05 host opt[71]: "),
	stamped("Mon Jan 2 3:04:05 PM MST 2006 "), stamped("build\tRun tests\t2006-01-02T15:04:05Z "),
	stamped("01-02 15:04:05.000  4711  4712 W stderr  : "), stamped("2006-01-02 15:04:05,000 - INFO - "),
	func(n int) string { return fmt.Sprintf("[%9.6f] ", float64(n)/7) },
	func(n int) string { return fmt.Sprintf("#8 %.4g ", float64(n)/7) },
	func(n int) string { return fmt.Sprintf("[%08x] ", uint32(n)*2654435761) },
	func(n int) string { return []string{"INFO ", "WARN ", "DEBUG "}[n%3] },
	counted("%d: "), counted("%d:"), counted("%6d\t"), counted("[%d/9999] "), counted("%4d | "), counted("a.log:%d:"),
	fixed("> "), fixed("> > "), fixed(">"), fixed("# | "), fixed("12: "), fixed("# "), fixed("// "), fixed("; "), fixed("+"),
	fixed("  "), fixed("\t"), fixed("stderr "), fixed("remote: "), fixed("web_1  | "), fixed("│ "), fixed("1>"),
	fixed("\x1b[36mweb |\x1b[0m "), fixed("warning: sys@0.1.0: "),
}

// withPrefix returns a log with a prefix on each line, and no space at the end of any.
func withPrefix(log []byte, prefix func(int) string) []byte {
	var out bytes.Buffer
	for n, line := range slices.Collect(bytes.Lines(log)) {
		out.WriteString(strings.TrimRight(prefix(n)+string(line), " \t\n") + "\n")
	}
	return out.Bytes()
}

// outline returns all that a timeline says of its steps, but for their programs.
func outline(line *timeline.Timeline) (steps []string) {
	for n := 1; n < line.Len(); n++ {
		s := line.Step(n)
		steps = append(steps, fmt.Sprint(s.Reason, s.Source.Suspects, s.Source.Damage, s.Source.Crash != nil))
	}
	return steps
}

func TestAPrefixOnEachLineChangesNothing(t *testing.T) {
	eachLog(t, func(t *testing.T, log []byte, clean *timeline.Timeline) {
		for _, prefix := range prefixes {
			got, err := try(t, "a.log", withPrefix(log, prefix))
			if err != nil || !slices.Equal(outline(got), outline(clean)) || got.Epilogue != clean.Epilogue {
				t.Errorf("the steps differ under %q (%v)", prefix(0), err)
				continue
			}
			sameTimeline(t, clean, got)
		}
	})
}

var strays = []string{
	"warning: some message from another job", "[12/340] Building CXX object lib/CMakeFiles/a.dir/a.cpp.o",
	"make[2]: Leaving directory '/src'", "  CC      kernel/fork.o", "   Compiling libc v0.2.1", "-- Configuring done",
	"a.c:3:7: warning: unused variable 'x' [-Wunused-variable]\n    3 |   int x;\n      |       ^", "Summary:",
	`Optimizing "a.spv`, "PASS: LLVM :: CodeGen/a.ll (1 of 2)", "+ echo done", "Segmentation fault", "100% tests passed",
	"call the owner",
}

// irPart returns a log up to its machine IR, which is neither checked nor run.
func irPart(log []byte) []byte {
	part, _, _ := bytes.Cut(log, []byte("# Machine code"))
	return part
}

func TestStrayLinesChangeNothing(t *testing.T) {
	eachLog(t, func(t *testing.T, log []byte, clean *timeline.Timeline) {
		random := rand.New(rand.NewPCG(1, uint64(len(log))))
		places := bytes.Count(irPart(log), []byte("\n")) - 20 // not in the crash report or the last lines
		if places <= 0 {
			return
		}
		for range peertest.Scale(3, 30) {
			lines := strings.SplitAfter(string(log), "\n")
			for _, stray := range strays {
				lines = slices.Insert(lines, random.IntN(places), stray+"\n")
			}
			got := open(t, "a.log", []byte(strings.Join(lines, "")))
			for n, step := range outline(got) {
				if step != outline(clean)[n] {
					t.Fatalf("step %d is %s, want %s\n%s", n+1, step, outline(clean)[n], around(lines, got.Step(n+1).Source.Line))
				}
				if got.Step(n+1).Changed && diff.Compare(at(t, clean, n+1), at(t, got, n+1), diff.Options{}).Changed() {
					t.Fatalf("step %d has another program\n%s", n+1, around(lines, got.Step(n+1).Source.Line))
				}
			}
		}
	})
}

// around returns the first stray from a line on, with its neighbours.
func around(lines []string, from int) string {
	isStray := func(line string) bool { return slices.Contains(strays, strings.TrimSuffix(line, "\n")) }
	i := from + max(slices.IndexFunc(lines[from:], isStray), 0)
	return strings.Join(lines[max(i-2, 0):min(i+3, len(lines))], "")
}

// breaksRules reports whether some step of a timeline that can be read has an error.
func breaksRules(line *timeline.Timeline) bool {
	for n := range line.Len() {
		if n > 0 && !line.Step(n).Changed {
			continue
		}
		m, err := line.At(n)
		if err == nil && rules.Errors(rules.Check(m, rules.Options{})) > 0 {
			return true
		}
	}
	return false
}

func TestAMessageInsideALineBreaksNoRule(t *testing.T) {
	eachLog(t, func(t *testing.T, log []byte, clean *timeline.Timeline) {
		if breaksRules(clean) {
			return
		}
		random := rand.New(rand.NewPCG(2, uint64(len(log))))
		for range peertest.Scale(10, 100) {
			i, stray := random.IntN(len(irPart(log))), strays[random.IntN(4)]
			got, err := try(t, "a.log", slices.Concat(log[:i], []byte(stray+"\n"), log[i:]))
			if err == nil && breaksRules(got) {
				t.Fatalf("%q between %q and %q", stray, log[max(i-60, 0):i], log[i:min(i+40, len(log))])
			}
		}
	})
}

func TestASecondCompilerThatInterruptsAFunctionIsNamed(t *testing.T) {
	head, tail, _ := bytes.Cut(shipped(t, "logs/opt_print-after-all.log"), []byte("  ret "))
	other := shipped(t, "logs/llc_print-after-all_wave_tokens.log")
	_, err := try(t, "a.log", slices.Concat(head, other, []byte("  ret "), tail))
	if err == nil || !strings.HasPrefix(err.Error(), "a.log:1:") || !strings.Contains(err.Error(), "two compilers") {
		t.Errorf("got %v", err)
	}
}

func isDamaged(line *timeline.Timeline) bool {
	return slices.ContainsFunc(line.Spans(), func(s timeline.Span) bool {
		source := line.Step(s.Last).Source
		return source.Damage != "" || source.Crash != nil
	})
}

// LLVM marks no end, so a log of its that stops between two dumps may be whole.
func TestACutIsNoticed(t *testing.T) {
	eachLog(t, func(t *testing.T, log []byte, clean *timeline.Timeline) {
		if clean.Epilogue == "" && isDamaged(clean) {
			t.Error("the whole log seems to be damaged")
		}
		random := rand.New(rand.NewPCG(3, uint64(len(log))))
		dumps := len(log) - len(clean.Epilogue) - 1
		for range peertest.Scale(60, 600) {
			i := random.IntN(dumps)
			if random.IntN(2) == 0 {
				i = bytes.LastIndexByte(log[:i], '\n') + 1
			}
			lost := bytes.TrimLeft(log[i:dumps], "\n;# ")
			mayBeWhole := len(lost) == 0 || bytes.HasPrefix(lost, []byte("*** IR ")) && (i == 0 || log[i-1] == '\n' || log[i] == '\n')
			dump := log[max(bytes.LastIndex(log[:i], []byte("*** IR ")), 0):i]
			nextLine, _, _ := bytes.Cut(lost, []byte("\n"))
			isRepeated := bytes.Contains(nextLine, []byte("; preds")) && bytes.Contains(dump, nextLine) // an exit block may be
			mayBeWhole = mayBeWhole || isRepeated
			got, err := try(t, "a.log", log[:i])
			if err == nil && got.Len() > 1 && !isDamaged(got) && !mayBeWhole {
				t.Fatalf("a cut between %q and %q is missed", log[max(i-60, 0):i], log[i:min(i+40, len(log))])
			}
		}
	})
}

func TestACutBetweenDumpsIsNoticedWhereMoreMustFollow(t *testing.T) {
	for name, banner := range map[string]string{
		"opt_O1_print-after-all":         "; *** IR Dump After InlinerPass",
		"opt_O2_print-changed":           "*** IR Dump After InlinerPass",
		"opt_print-before-and-after-all": "; *** IR Dump After LICMPass",
		"spirv-opt_O_miscompile":         "; IR before pass ssa-rewrite",
	} {
		head, _, _ := bytes.Cut(shipped(t, "logs/"+name+".log"), []byte(banner))
		if !isDamaged(open(t, name, head)) {
			t.Errorf("%s seems whole", name)
		}
	}
	log := withPrefix(shipped(t, "logs/opt_print-after-all.log"), stamped(time.RFC3339+" "))
	if !isDamaged(open(t, "a.log", append(log, "2026-01"...))) {
		t.Error("a log that ends inside a prefix seems whole")
	}
}

func TestALogOfLLCThatStopsBeforeItsLastFunctionIsDoneIsCutOff(t *testing.T) {
	const f, g = "define void @f() {\n  ret void\n}\n", "define void @g() {\n  ret void\n}\n"
	log := []byte("*** IR Dump After Lowering (pre-isel-intrinsic-lowering) ***\n; ModuleID = 'a'\n" + f + g)
	for i, dump := range []string{f, f, g, g} {
		pass := []string{"Expand (atomic-expand)", "Prepare (codegenprepare)"}[i%2]
		log = append(log, "*** IR Dump After "+pass+" ***\n"+dump...)
		if got, want := isDamaged(open(t, "a.log", log)), i < 3; got != want {
			t.Errorf("after %d dumps of functions: damaged is %v, want %v", i+1, got, want)
		}
	}
	const module = "; ModuleID = 'a'\n" + f + g
	filtered := "*** IR Dump After Lowering (pre-isel-intrinsic-lowering) ***\n" + module +
		"*** IR Dump After Prepare (codegenprepare) *** (function: f)\n" + module
	if isDamaged(open(t, "a.log", []byte(filtered))) {
		t.Error("a log that follows only f seems cut off")
	}
}

func TestADeathIsKnownByWhatAnyParentPrints(t *testing.T) {
	const log = "; *** IR Dump After SROAPass on f ***\ndefine void @f() {\n  ret void\n}\n"
	for line, want := range map[string]bool{
		"Error: Process completed with exit code 139.":                      true,
		"make: *** [Makefile:3: a.o] Error 134":                             true,
		"# error: command failed with exit status: -11":                     true,
		"Process finished with exit code 0xC0000005":                        true,
		"Command terminated by signal 11":                                   true,
		"fish: Job 1, 'opt' terminated by signal SIGSEGV":                   true,
		"timeout: the monitored command dumped core":                        true,
		"AddressSanitizer:DEADLYSIGNAL":                                     true,
		"Program received signal SIGSEGV, Segmentation fault.":              true,
		"* thread #1, stop reason = EXC_BAD_ACCESS (code=1)":                true,
		"CalledProcessError: Command 'opt' died with <Signals.SIGSEGV: 11>": true,
		"==12== Process terminating with default action of signal 11":       true,
		"Terminated": true,

		"Error: Process completed with exit code 1.": false,
		"make: *** [Makefile:3: a.o] Error 2":        false,
		"compilation terminated.":                    false,
		"    3 |   // core dumped":                   false,
		`  OpName %1 "core dumped"`:                  false,
	} {
		steps := open(t, "a.log", []byte(log+line+"\n"))
		if got := steps.Step(steps.Len()-1).Source.Crash != nil; got != want {
			t.Errorf("%q: crash is %v, want %v", line, got, want)
		}
	}
}

func TestCrashReports(t *testing.T) {
	const (
		llvmLog  = "; *** IR Dump After SROAPass on f ***\ndefine void @f() {\n  ret void\n}\n"
		spirvLog = "; IR before pass merge-return\n" + seedSPV
		assert   = "opt: lib/IR/Value.cpp:9: void f(): Assertion `New && \"null\"' failed."
		abort    = "spirv-opt: source/opt/cfg.cpp:9: void f(): Assertion `b' failed."
		handler  = "Stack dump:\n0.\tProgram arguments: opt\n #0 0x1 llvm::sys::PrintStackTrace(int) (/l/libLLVM.so+0x1)\n" +
			" #1 0x2 (/l/libLLVM.so+0x2)\n #2 0x3 __restore_rt (/l/libc.so.6+0x3)\n"
	)
	for log, want := range map[string]*timeline.Crash{
		llvmLog + assert + "\nStack dump:\n1.\tRunning pass \"function(gvn)\" on module \"a\"\n2.\tRunning pass \"gvn<>\" on function \"f\"\n": {
			Pass: "gvn<>", Func: "f", Message: assert,
		},
		llvmLog + handler + " #3 0x4 llvm::Value::use(int) a.cpp:3:4\n #4 0x5 llvm::GVNPass::run(llvm::Function&) (/l/libLLVM.so+0x5)\n": {
			Pass: "GVNPass", Message: "the compiler died in llvm::Value::use", Stack: []string{"llvm::Value::use", "llvm::GVNPass::run"},
		},
		llvmLog + "fatal error: error in backend: Cannot select: t1\n":   {Message: "fatal error: error in backend: Cannot select: t1"},
		llvmLog + "rustc-LLVM ERROR: out of memory\n" + llvmLog:          {Message: "rustc-LLVM ERROR: out of memory"},
		llvmLog + "thread 'rustc' (7) panicked at a.rs:1:2:\nno type\n":  {Message: "thread 'rustc' (7) panicked at a.rs:1:2: no type"},
		llvmLog + "Segmentation fault (core dumped)\n":                   {Message: "Segmentation fault (core dumped)"},
		llvmLog + "a.sh: line 2:  71 Killed                  opt a.ll\n": {Message: "a.sh: line 2: 71 Killed opt a.ll"},
		llvmLog + "make: *** [Makefile:2: a.o] Aborted\n":                {Message: "make: *** [Makefile:2: a.o] Aborted"},
		spirvLog + abort + "\nAborted\n":                                 {Pass: "merge-return", Message: abort},
		spirvLog + abort + "\n" + spirvLog:                               {Pass: "merge-return", Message: abort},
		spirvLog + "zsh: segmentation fault  spirv-opt a\n":              {Pass: "merge-return", Message: "zsh: segmentation fault spirv-opt a"},

		llvmLog + "Segmentation fault\n" + llvmLog:                        nil, // of another process, since the log goes on
		llvmLog + "\t.text\n\t.asciz\t\"Segmentation fault\"\nabort:\n":   nil,
		llvmLog + "warning: 2 stores killed, see \"Stack dump:\" above\n": nil,
	} {
		line := open(t, "a.log", []byte(log))
		var got *timeline.Crash
		for n := range line.Len() {
			if c := line.Step(n).Source.Crash; c != nil {
				got = &timeline.Crash{Pass: c.Pass, Func: c.Func, Message: c.Message, Stack: append([]string(nil), c.Stack...)}
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v, of\n%s", got, want, log)
		}
	}
}
