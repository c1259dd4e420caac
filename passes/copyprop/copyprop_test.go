package copyprop_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/copyprop"
	"github.com/cfgstep/cfgstep/passes/internal/defuse"
	"github.com/cfgstep/cfgstep/passes/internal/locals"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
	"github.com/cfgstep/cfgstep/passes/ssa"
)

// loads returns, for each function, the tracked variable that each load reads.
func loads(t testing.TB, m *ir.Module) map[string][]string {
	t.Helper()
	found := map[string][]string{}
	passtest.Try(t, m, func(r *timeline.Recorder) error {
		e, err := defuse.New(r)
		if err != nil {
			return err
		}
		for _, v := range locals.Find(e).Vars {
			if name, _, _ := strings.Cut(r.Func().Name, "("); v.Escape == "" {
				found[name] = append(found[name], slices.Repeat([]string{v.Name}, len(v.Loads))...)
			}
		}
		return nil
	})
	return found
}

// only returns the steps of one function.
func only(t testing.TB, m *ir.Module, name string) *timeline.Timeline {
	t.Helper()
	at := slices.IndexFunc(m.Funcs, func(f *ir.Func) bool { return f.Name == name || f.Name == name+"(" })
	tl, err := timeline.Of(m, "input").Record(t.Context(), "copy-prop", m.Funcs[at].Name, copyprop.Run)
	if err != nil {
		t.Fatal(err)
	}
	return tl
}

func TestCases(t *testing.T) {
	cases := []struct{ name, code, left, says, leftInLLVM string }{
		{name: "straight line, branch and loop", left: "b b i", says: "this loop stores b",
			code: "int a = 1, b = 2, n = A[0]; if (n > 0) { b = 3; B[0] = b; } B[1] = a + b; for (int i = 0; i < n; i++) { B[2] += a + b; b = i; } B[3] = a;"},
		{name: "both arms store the same", left: "a", says: "only some of them pass the store",
			code: "int a = 0; if (A[0] > 5) a = 1; else a = 1; B[0] = a;"},
		{name: "late store in a loop", left: "a", says: "the next iteration sees that",
			code: "int a = 0; while (A[0]-- > 0) { B[0] += a; a = A[1]; B[1] += a; }"},
		{name: "load after a loop", left: "b", says: "the earlier loop",
			code: "int a = 7, b = 0; while (A[0]-- > 0) { b = A[1]; } B[0] = a; B[1] = b;"},
		{name: "load after a do loop that stores it", code: "int a = 0; do { a = A[1]; } while (A[0]-- > 0); B[0] = a;"},
		{name: "arm that returns", code: "int a = 1; if (A[0] > 5) { a = 2; B[1] = a; return; } B[0] = a;"},
		{name: "continue skips a store", left: "a",
			code: "int a = 1; for (; A[0]-- > 0; B[0] += a) { if (A[0] == 2) continue; a = A[0]; }"},
		{name: "fall-through", left: "a", code: "int a = 1; switch (A[0] & 1) { case 0: a = 2; case 1: B[0] = a; break; default: B[1] = a; }"},
		{name: "store to one lane", code: "ivec4 v = ivec4(1, 2, 3, 4); v.x = A[0]; B[0] = v.y;"},
		{name: "constants from different stores", says: "is known", code: "ivec4 v = ivec4(1, 2, 3, 4); v.y = 9; ivec4 w = v; B[0] = w[A[0] & 3];",
			left: "w", leftInLLVM: "-"},
		{name: "write mask", code: "ivec4 v = ivec4(1, 2, 3, 4), w = ivec4(A[0], A[1], A[2], A[3]) * 2; v.yw = w.xy; B[0] = v.y; B[1] = v.w; B[2] = v.z;"},
		{name: "lanes of one value", code: "ivec4 v, w = ivec4(A[0], A[1], A[2], A[3]) * 2; v = w; v.x = w.y; v.y = w.x; B[0] = (v * w).x;"},
		{name: "lanes of different values", left: "v", leftInLLVM: "-",
			code: "ivec4 v = ivec4(1, 2, 3, 4); v.x = A[0]; B[0] = (v * 2).x;"},
		{name: "swizzle of a mixed load", code: "ivec4 v = ivec4(1, 2, 3, 4); v.x = A[0]; B[0] = (v.zy * 2).x;"},
		{name: "swizzle of a copy of a mixed load", code: "ivec4 v = ivec4(1, 2, 3, 4); v.x = A[0]; ivec4 w = v; B[0] = w.y + 1;", left: "v", leftInLLVM: "-", says: "when it was loaded"},
		{name: "variable index spares other fields", left: "s", says: "has a variable index",
			code: "S s[2]; s[0].p = 1; s[0].q[0] = 2; s[A[0] & 1].p = 3; B[0] = s[0].p; B[1] = s[0].q[0];"},
		{name: "array inside a struct", left: "s", leftInLLVM: "s s", code: "S s; s.p = 1; s.q[0] = 2; s.q[A[0] & 1] = 3; B[0] = s.p; B[1] = s.q[0];"},
		{name: "array of arrays", left: "g", leftInLLVM: "g g", code: "int g[2][2]; g[0][0] = 1; g[1][0] = 2; g[1][A[0] & 1] = 3; B[0] = g[0][0]; B[1] = g[1][0];"},
		{name: "load with a variable index", left: "r", says: "its index is not a constant", code: "int r[2]; r[0] = 1; r[1] = 2; B[0] = r[A[0] & 1];"},
		{name: "folded index", says: "works only on constants", code: "int r[4], i = 1; r[2] = 3; r[3] = 7; B[0] = r[r[i + 1]];"},
		{name: "folded index of a store in a branch",
			code: "int r[2], i = 1; r[0] = 5; if (A[0] > 5) r[i] = 6; B[0] = r[0];"},
		{name: "index out of range in dead code", left: "r", says: "not a constant in range",
			code: "int r[2], i = 7; r[0] = 1; if (i < 2) { r[i] = 2; B[0] = r[i]; return; } B[1] = r[0];"},
		{name: "negative index in dead code", left: "r", code: "int r[2], i = -1; r[0] = 1; if (i >= 0) B[0] = r[i];"},
		{name: "kept load is reused", left: "a", says: "Nothing has stored a since", code: "int a = 0; if (A[0] > 5) a = 1; B[0] = a; B[1] = a;"},
		{name: "copies of each other", left: "a b", code: "int a = 1, b = 2; while (A[0]-- > 0) { int t = a; a = b; b = t; B[0] += a - b; }"},
		{name: "nothing stored", left: "a", says: "nothing has been stored in a", code: "int a; if (A[0] > 99) B[0] = a;"},
	}
	var source passtest.Source
	for _, c := range cases {
		source = append(source, c.code)
	}
	source.Languages(t, func(t *testing.T, m *ir.Module) {
		_, after := passtest.Run(t, m, copyprop.Run)
		left := loads(t, after)
		for i, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				name, llvm := fmt.Sprint("f", i), m.Dialect.Name() == "LLVM IR"
				if llvm && c.leftInLLVM != "" { // clang loads and stores vectors whole, and an index may leave its array
					c.left, c.says = strings.Trim(c.leftInLLVM, "-"), ""
				}
				if got := strings.Join(left[name], " "); got != c.left {
					t.Errorf("loads of %q are left, want %q", got, c.left)
				}
				passtest.Said(t, only(t, m, name), c.says)
			})
		}
		for seed := range uint64(2) {
			source.Agree(t, seed, m, after)
		}
	})
}

func TestWholeAggregates(t *testing.T) {
	source := passtest.Source{
		"S s, u; if (A[0] > 5) s.p = 1; else s.p = 2; u = s; S w = u; B[0] = w.p;",
		"int r[2]; r[0] = 1; r[1] = 2; int q[2] = r; B[0] = q[1];",
	}
	m := source.GLSL(t)
	tl, after := passtest.Run(t, m, copyprop.Run)
	if left := loads(t, after); !slices.Equal(left["f0"], []string{"s"}) || !slices.Equal(left["f1"], []string{"r"}) {
		t.Errorf("left %v", left)
	}
	passtest.Said(t, tl, "all of r, which was not stored as one value")
	source.Agree(t, 0, m, after)
}

func TestRandomProgramsComputeTheSame(t *testing.T) {
	for seed := range uint64(peertest.Scale(1, 60)) {
		source := passtest.Locals(seed, 10)
		source.Languages(t, func(t *testing.T, m *ir.Module) {
			tl, after := passtest.Run(t, m, copyprop.Run)
			if again, _ := passtest.Run(t, after, copyprop.Run); again.Spans()[1].Changed {
				t.Errorf("seed %d: a second run changes the result: %s", seed, passtest.Said(t, again, "becomes").Reason)
			}
			_, clean := passtest.Run(t, after, ssa.Eliminate)
			source.Agree(t, seed, m, after, clean, passtest.At(t, tl, tl.Len()/2))
		})
	}
}

func total(byFunc map[string][]string) (n int) {
	for _, names := range byFunc {
		n += len(names)
	}
	return n
}

func TestCorpusLosesAsManyLoadsAsWithSpirvOpt(t *testing.T) {
	var files, before, ours, theirs int
	for i, file := range peertest.Corpus(t, "spirv") {
		if file.Verdict != "valid" || i%peertest.Scale(5, 1) != 0 {
			continue
		}
		m := passtest.ReadFor(t, peertest.Read(t, file.Path), file.Env)
		_, after := passtest.Run(t, m, copyprop.Run)
		if again, _ := passtest.Run(t, after, copyprop.Run); again.Spans()[1].Changed {
			t.Errorf("%s: a second run changes the result", file.Name)
		}
		optimized := peertest.Run(t, passtest.Write(t, m, ".spv"), "spirv-opt", "--target-env="+file.Env,
			"--eliminate-local-single-block", "--eliminate-local-single-store", "-", "-o", "-")
		we, they := total(loads(t, after)), total(loads(t, passtest.ReadFor(t, optimized, file.Env)))
		if we > they {
			t.Errorf("%s: %d loads are left, and spirv-opt leaves %d", file.Name, we, they)
		}
		files, before, ours, theirs = files+1, before+total(loads(t, m)), ours+we, theirs+they
	}
	t.Logf("%d files, %d loads of tracked variables: copy-prop leaves %d, spirv-opt %d", files, before, ours, theirs)
}

func BenchmarkRun(b *testing.B) { passtest.Benchmark(b, copyprop.Run, false) }

func BenchmarkRunDemoted(b *testing.B) { passtest.Benchmark(b, copyprop.Run, true, ssa.Demote) }
