package triage_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/passes/triage"
)

// slowLog returns a log of a main that takes some thousands of operations. Each
// step changes it, and from step wrong to step mended it returns another result.
func slowLog(steps, wrong, mended int) string {
	var log strings.Builder
	for step := 1; step <= steps; step++ {
		addend := 0
		if wrong <= step && step < mended {
			addend = 1
		}
		fmt.Fprintf(&log, `; *** IR Dump After P%d on main ***
define i32 @main() {
entry:
  %%unused = add i32 0, %[1]d
  br label %%loop
loop:
  %%i = phi i32 [0, %%entry], [%%j, %%loop]
  %%j = add i32 %%i, 1
  %%more = icmp ult i32 %%j, 10000
  br i1 %%more, label %%loop, label %%done
done:
  %%r = add i32 %%j, %d
  ret i32 %%r
}
`, step, addend)
	}
	return log.String()
}

func TestLongLogsAreRunInGroups(t *testing.T) {
	t.Parallel()
	search := func(wrong, mended int) *triage.Result {
		r, err := triage.Search(t.Context(), open(t, slowLog(200, wrong, mended)), triage.WithBudget(1_000_000))
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	r := search(999, 999)
	if r.Verdict != triage.Same || r.Compared != 199 || r.Groups > 50 || !strings.Contains(r.Summary(), "groups") {
		t.Errorf("%s, with %d steps in %d groups", r.Summary(), r.Compared, r.Groups)
	}
	for _, mended := range []int{44, 999} {
		r = search(43, mended)
		if r.Verdict != triage.Differs || r.Pass != "P43" || r.Before != 42 || len(r.Suspects) > 0 {
			t.Errorf("%s, against step %d", r.Summary(), r.Before)
		}
	}
}

// threeFunctions returns a module in which each function is right or wrong. The
// wrong spoilt needs poison to show it, and the wrong latent returns poison.
func threeFunctions(wrong ...string) string {
	text := `define i1 @spoilt(i1 noundef %a, i1 %b) { %r = {{select i1 %a, i1 %b, i1 false|and i1 %a, %b}}
  ret i1 %r }
--define i8 @latent(i8 %x) { %r = add {{|nsw}} i8 %x, 1
  ret i8 %r }
--define i8 @plain(i8 %x) { ret i8 {{1|2}} }
--define i32 @main() { ret i32 {{0|1}} }
`
	var module strings.Builder
	for function := range strings.SplitSeq(text, "--") {
		side := 0
		for _, name := range wrong {
			if strings.Contains(function, "@"+name+"(") {
				side = 1
			}
		}
		module.WriteString(variants(function)[side])
	}
	return module.String()
}

func TestTheUsersOwnBugComesFirst(t *testing.T) {
	order := []string{"spoilt", "latent", "plain", "main"}
	kinds := []triage.WitnessKind{triage.PoisonInput, triage.Latent, triage.Ordinary, triage.Ordinary}
	files := []string{threeFunctions()}
	for i, name := range order {
		files = append(files, threeFunctions(order[:i+1]...))
		r := search(t, open(t, files...))
		if r.Verdict != triage.Differs || r.Function != name || r.Step != i+1 || len(r.Others) != i {
			t.Fatalf("want %s and %d others, got %s and %v", name, i, r.Summary(), r.Others)
		}
		if r.Witness.Kind != kinds[i] || r.Witness.FromMain != (name == "main") {
			t.Errorf("the witness of %s is %s", name, r.Witness.Describe())
		}
	}
}

func TestTheAnswerIsTheSameOnAnyNumberOfCores(t *testing.T) {
	line := open(t, threeFunctions(), threeFunctions("spoilt", "latent"), threeFunctions("spoilt", "latent", "plain"))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := search(t, line)
	runtime.GOMAXPROCS(8)
	if together := search(t, line); !reflect.DeepEqual(alone, together) {
		t.Errorf("one core finds %+v, and eight find %+v", alone, together)
	}
}

func TestAnInterruptedSearchSaysWhatItKnows(t *testing.T) {
	for first, want := range map[string]string{
		threeFunctions("latent"):                       "differs at step 1",
		threeFunctions() + "\n@unused = global i8 0\n": "unknown after step 1: triage was interrupted",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		stopAtOne := func(p triage.Progress) {
			if p.Steps == 1 {
				cancel()
			}
		}
		line := open(t, threeFunctions(), first, threeFunctions("latent", "main"))
		r, err := triage.Search(ctx, line, triage.Options{Progress: stopAtOne})
		cancel()
		if !errors.Is(err, context.Canceled) || !strings.HasPrefix(r.Summary(), want) {
			t.Errorf("want %s, got %s (%v)", want, r.Summary(), err)
		}
	}
}
