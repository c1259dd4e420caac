package triage_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/passes/triage"
)

// after returns the dump of f after a pass.
func after(pass, body string) string {
	return fmt.Sprintf("; *** IR Dump After %s on f ***\ndefine i32 @f(i32 %%x) {\nentry:\n%s}\n", pass, body)
}

const (
	addsOne     = "  %y = add i32 %x, 1\n  ret i32 %y\n"
	addsOneToo  = "  %y = add i32 1, %x\n  ret i32 %y\n"
	addsTwo     = "  %y = add i32 %x, 2\n  ret i32 %y\n"
	usesItself  = "  %y = add i32 %y, 1\n  ret i32 %y\n"
	crashReport = "LLVM ERROR: no\nStack dump:\n1.\tRunning pass \"gvn\" on function \"f\"\n"
)

func TestCrashesAndDamageAreWeighed(t *testing.T) {
	start := after("A", addsOne)
	cutOff := strings.TrimSuffix(after("C", addsOne), "}\n")
	for _, c := range []struct{ log, want, cause string }{
		{start + crashReport, "crash at step 2, gvn, in f: LLVM ERROR: no", ""},
		{start + "Segmentation fault\n", "crash after step 1: Segmentation fault", ""},
		{start + after("B", usesItself) + crashReport, "crash at step 3, gvn", "invalid at step 2, B"},
		{start + after("B", addsTwo) + crashReport, "crash at step 3, gvn", "differs at step 2, B"},
		{start + after("B", addsOneToo) + cutOff, "unknown at step 3, C: the log is cut off", ""},
		{start + after("B", addsTwo) + cutOff, "differs at step 2, B", ""},
		{start + after("B", "  %y = add i32 %x, 1\nwarning: a\n  ret i32 %y\n"), "same", ""},
		{start + after("B", "  %y = add i32 %x, warning: a\n1\n  ret i32 %y\n"), "unknown at step 2, B: the dump that", ""},
		{start + after("B", addsOneToo) + after("C", "  br label\n"), "unknown at step 3, C: its result cannot be read", ""},
	} {
		r := search(t, open(t, c.log))
		cause := ""
		if r.Cause != nil {
			cause = r.Cause.Summary()
		}
		if !strings.HasPrefix(r.Summary(), c.want) || !strings.HasPrefix(cause, c.cause) || (cause == "") != (c.cause == "") {
			t.Errorf("got %s, caused by %q, for\n%s", r.Summary(), cause, c.log)
		}
	}
}

func TestInstrumentationIsNoFaultAndHidesNone(t *testing.T) {
	const sanitizer = "ThreadSanitizerPass"
	start := after("A", addsOne)
	for log, want := range map[string]string{
		start + after("B", addsOneToo) + after(sanitizer, addsTwo):    "same",
		start + after("B", addsTwo) + after(sanitizer, addsOne):       "differs at step 2, B",
		start + after(sanitizer, addsTwo) + after("C", addsOne):       "differs at step 3, C",
		start + after("B", addsOneToo) + after(sanitizer, usesItself): "invalid at step 3, " + sanitizer,
	} {
		if got := search(t, open(t, log)).Summary(); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s, for\n%s", got, want, log)
		}
	}
}

func TestAllGoesOnAndComparesWithTheLastValidStep(t *testing.T) {
	line := open(t, after("A", addsOne)+after("B", usesItself)+after("C", addsOneToo)+after("D", addsOneToo)+
		after("E", usesItself)+after("F", addsTwo)+crashReport)
	var got []string
	for r, err := range triage.All(t.Context(), line, search(t, line), triage.Options{}) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(r.Pass, " ", r.Verdict, " against ", r.Before))
	}
	want := []string{"B invalid against 0", "C same against 1", "E invalid against 4", "F differs against 4", "gvn crash against 6"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// In the module, !0 is another node, and #1 another group, than in the later dumps of f.
func TestNumbersOfAFunctionDumpAreNotLookedUpInAnOlderModule(t *testing.T) {
	const (
		f = "define i8 @f(ptr %%p) {\n  %%v = load i8, ptr %%p, !range !%d\n  call void @ext(i8 1) #%[1]d\n  ret i8 %%v\n}\n"

		rest = "declare void @ext(i8)\nattributes #0 = { noreturn }\nattributes #1 = { nounwind }\n" +
			"!0 = !{i8 7, i8 8}\n!1 = !{i8 0, i8 2}\n"
	)
	log := "*** IR Dump At Start ***\n; ModuleID = 'a'\n" + fmt.Sprintf(f, 1) + rest +
		"*** IR Dump After A on f ***\n" + strings.Replace(fmt.Sprintf(f, 0), "  ret", "  %dead = add i8 1, 1\n  ret", 1)
	if r := search(t, open(t, log)); r.Verdict != triage.Same || r.Compared != 1 {
		t.Error(r.Summary())
	}
}

func TestAFunctionDumpMayRelyOnAnAlignmentThatItDoesNotShow(t *testing.T) {
	const f = "define i32 @f() {\n  %%v = load i32, ptr @g, align %d\n  ret i32 %%v\n}\n"
	log := "*** IR Dump At Start ***\n; ModuleID = 'a'\n@g = global i32 7, align 1\n" + fmt.Sprintf(f, 1) +
		"*** IR Dump After A on f ***\n" + fmt.Sprintf(f, 4)
	if r := search(t, open(t, log)); r.Verdict != triage.Same || r.Compared != 1 {
		t.Error(r.Summary())
	}
}
