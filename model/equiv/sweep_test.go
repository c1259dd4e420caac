package equiv_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// logOf returns what clang prints after each pass.
func logOf(t *testing.T, clang string, args ...string) string {
	t.Helper()
	args = append(args, "-w", "-S", "-emit-llvm", "-o", os.DevNull, "-mllvm", "-print-after-all")
	log, err := exec.CommandContext(t.Context(), peertest.Tool(t, clang), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %.500s", err, log)
	}
	return string(log)
}

// requireNoBlame judges each step of a correct compiler's log, and demands that some percentage be the same.
func requireNoBlame(t *testing.T, log string, percent int) {
	t.Helper()
	changed, same := 0, 0
	steps := open(t, log)
	for r, err := range triage.All(t.Context(), steps, judge(t, steps, triage.Options{}), triage.Options{}) {
		switch {
		case err != nil:
			t.Fatal(err)
		case r.Verdict == triage.NotJudged:
		case r.Verdict == triage.Differs || r.Verdict == triage.Invalid:
			t.Error(r.Summary())
		case r.Verdict != triage.Same:
			t.Log(r.Summary())
			changed++
		case r.Compared > 0:
			changed++
			same++
		}
	}
	t.Logf("%d of %d changed steps are the same", same, changed)
	if changed == 0 || 100*same < percent*changed {
		t.Error("too few steps are the same")
	}
}

// settings returns the compiler and the flags for one of eight ways to make a log.
func settings(n int) (clang string, flags []string) {
	flags = []string{[]string{"-O2", "-O3"}[n/2%2]}
	if n/4%2 == 1 {
		flags = append(flags, "-mllvm", "-print-module-scope")
	}
	return []string{"clang-22", "clang-14"}[n%2], flags
}

func TestLibraryCodeIsNotBlamed(t *testing.T) {
	programs := [][]string{
		{"calls.c"}, {"objects.cpp"}, {"memory.c"}, {"numbers.c"},
		{"numbers.c", "-ffast-math"}, {"objects.cpp", "-m32"}, {"objects.cpp", "--target=powerpc64-linux-gnu"},
	}
	for _, p := range programs[:peertest.Scale(1, len(programs))] {
		for n := range peertest.Scale(1, 8) {
			clang, flags := settings(n)
			t.Run(fmt.Sprint(p, clang, flags), func(t *testing.T) {
				t.Parallel()
				percent := 95
				if len(p) > 1 { // these have more that is approximate
					percent = 85
				}
				args := slices.Concat(flags, p[1:], []string{filepath.Join("testdata", "programs", p[0])})
				requireNoBlame(t, logOf(t, clang, args...), percent)
			})
		}
	}
}

func TestRandomProgramsAreNotBlamed(t *testing.T) {
	const headers = "-I/usr/include/csmith"
	for seed := range peertest.Scale(1, 100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			if _, err := os.Stat(strings.TrimPrefix(headers, "-I")); err != nil {
				peertest.Missing(t, "the headers of csmith")
			}
			csmith := exec.CommandContext(t.Context(), peertest.Tool(t, "csmith"), "--seed", fmt.Sprint(seed+1),
				"--max-funcs", "3", "--max-block-depth", "3", "--max-array-len-per-dim", "4", "--output", "random.c")
			csmith.Dir = t.TempDir() // it leaves a file where it runs
			if out, err := csmith.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			path := filepath.Join(csmith.Dir, "random.c")
			clang, flags := settings(seed)
			module := peertest.Run(t, nil, clang, headers, "-w", "-S", "-emit-llvm", "-o", "-", path)
			printed := printedBy(t, string(module))
			if want := peertest.Run(t, module, strings.Replace(clang, "clang", "lli", 1),
				"-"); printed != string(want) {
				t.Errorf("run prints %q, and lli %q", printed, want)
			}
			requireNoBlame(t, logOf(t, clang, append(flags, headers, path)...), 95)
		})
	}
}

// printedBy runs a module's main. It skips the test if that takes long, as some random programs never end.
func printedBy(t *testing.T, text string) string {
	t.Helper()
	m, err := open(t, text).At(0)
	if err != nil {
		t.Fatal(err)
	}
	p, err := interp.Load(m)
	if err != nil {
		t.Fatal(err)
	}
	run, err := p.Routine("main").Run(t.Context(), interp.Seeded(0), 2_000_000)
	switch {
	case err != nil:
		t.Fatal(err)
	case run.End == interp.Exhausted:
		t.Skip(run.Why)
	}
	return string(run.Lanes[0].Text)
}
