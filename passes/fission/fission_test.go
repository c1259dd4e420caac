package fission_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/fission"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
	"github.com/cfgstep/cfgstep/passes/ssa"
)

func inSSA(t testing.TB, m *ir.Module) *ir.Module {
	t.Helper()
	_, m = passtest.Run(t, m, ssa.Promote, ssa.Eliminate)
	return m
}

func named(m *ir.Module, name string) *ir.Func {
	return m.Funcs[slices.IndexFunc(m.Funcs, func(f *ir.Func) bool { return f.Name == name || f.Name == name+"(" })]
}

func loops(f *ir.Func) int { return len(flow.Analyze(f).Loops().All) }

func each(body string) string { return "for (int i = 1; i < 11; i++) { " + body + " }" }

// A row is some code, how many loops it ends with, and what a step says of it.
type row struct {
	code  string
	loops int
	says  string
}

// classics holds the loops that spirv-opt was tried on, with the right answers.
var classics = []row{
	{each("A[i] = B[i]; C[i] = A[i];"), 2, "in the same iteration with A first"},
	{each("A[i] = B[i]; C[i] = A[i - 1];"), 2, "A reaches each cell 1 iteration before B"},
	{each("A[i] = B[i]; C[i] = A[i + 1];"), 1, "B reaches each cell 1 iteration before A"},
	{each("C[i] = A[i]; A[i + 1] = B[i];"), 1, "would reverse"},
	{each("C[i] = A[i]; A[i - 1] = B[i];"), 2, "keeps that order"},
	{each("A[i] = B[i]; if (i > 3) C[i] = 1;"), 2, ""},
	{each("A[i] = B[i]; if (D[i] > 0) C[i] = 1;"), 1, "control set holds the load"},
	{"for (int i = 0; i < D[0]; i++) { A[i] = B[i]; C[i] = 1; }", 1, "control set holds the load"},
	{each("int j = i + 1; A[j] = B[i]; C[j] = D[i];"), 1, "only one group"},
	{"int t = 0; " + each("t += B[i]; C[i] = D[i];") + " A[0] = t;", 2, "later code takes its values"},
	{each("A[i] = 1; A[i + 1] = 2;"), 1, "would reverse"},
	{each("A[0] = B[i]; C[i] = A[0];"), 1, "the same cell in every iteration"},
	{"for (int i = 0; i < 10; i++) { A[i] = B[i]; C[i] = A[9 - i]; }", 1, "no test can tell apart"},
	{"for (int i = 0; i < 20; i += 2) { A[i] = B[i]; C[i] = A[i + 2]; }", 1, "1 iteration before A"},
	{"int i = 0; do { A[i] = 1; C[i] = D[i + 2]; i++; D[i] = 7; } while (i < 10);", 1, "control set holds the store"},
	{"int i = 0, t; do { t = B[i]; A[i] = t; C[i] = D[i]; i++; } while (i < 10); D[20] = t;", 2, "later code takes its values"},
	{"for (int i = 0; i != 10; i++) { A[i] = B[i]; C[i] = A[3]; }", 1, "in iteration 3"},
}

var more = []row{
	{each("A[i] = 1; B[i] = 2; C[i] = 3;"), 3, ""},
	{each("A[i] = B[i]; C[i] = A[i + 1]; D[i] = i;"), 2, "the next one is tried"},
	{each("B[i] = 1; A[i] = B[i + 1]; C[i] = A[i + 1];"), 1, "every cut is illegal"},
	{each("A[0] = i; A[1] = i;"), 2, "ZIV test"},
	{each("A[2 * i] = 1; C[i] = A[2 * i + 3];"), 2, "out of step"},
	{each("A[2 * i] = 1; C[i] = A[21 - 2 * i];"), 2, "GCD test"},
	{"for (int i = 0; i < 7; i++) { A[2 * i] = 1; C[i] = A[4 * i + 1]; }", 2, "GCD test"},
	{"for (int i = 0; i < 7; i++) { A[2 * i] = 1; C[i] = A[4 * i + 2]; }", 1, "no test can tell apart"},
	{each("A[i] = 1; A[i + 10] = 2;"), 2, "the loop is not that long"},
	{each("A[i] = 1; A[31 - i] = 2;"), 2, "range test"},
	{each("A[i] = 1; A[i + 9] = 2;"), 1, "9 iterations before"},
	{"int i = 1; do { A[i] = 1; A[i + 10] = 2; } while (i++ < 11);", 1, "10 iterations before"},
	{each("A[i] = 1; A[11] = i;"), 2, "does not pass the fixed one"},
	{each("A[i] = 1; C[i] = A[1];"), 2, "is done with it"},
	{"for (int i = 10; i > 0; i--) { A[i] = B[i]; C[i] = A[i + 1]; }", 2, "keeps that order"},
	{"for (int i = 10; i > 0; i--) { A[i] = B[i]; C[i] = A[i - 1]; }", 1, "would reverse"},
	{"int n = D[0]; " + each("A[i + n] = 1; A[i + n - 1] = 2;"), 2, "keeps that order"},
	{"int n = D[0], k = D[1]; " + each("A[i + n] = 1; A[i + k] = 2;"), 1, "no test can tell apart"},
	{"int t = 0; " + each("t = t * 3 + A[i + 1]; A[i + 1] = 5;") + " B[0] = t;", 2, ""},
	{"int t = 0; " + each("A[i] = 5; t = t * 3 + A[i];") + " B[0] = t;", 1, "in the same iteration with B first"},
	{"for (int k = 0; k < 3; k++) " + each("A[i] += k; C[i] += i * k;"), 3, "only innermost loops"},
	{"if (D[0] > 5) B[0] = 1; " + each("A[i] = 1; C[i] = 2;") + each("A[i] += 1; C[i] += 2;"), 4, ""},
	{each("A[i] = 1; if (i == 3) continue; C[i] = 2;"), 2, ""},
	{each("switch (i & 3) { case 0: A[i] = 1; case 1: B[i] = 2; break; default: C[i] = 3; }"), 3, ""},
	{each("A[i] = 1; if (i == 3) break; C[i] = 2;"), 1, "one way out"},
	{each("A[i] = 1; if (i == 3) return; C[i] = 2;"), 1, "one way out"},
	{"int e = 0; " + each("A[i] = 1; bump(REF(e)); C[i] = 2;"), 1, "is a call"},
}

func TestRows(t *testing.T) {
	rows := slices.Concat(classics, more)
	var source passtest.Source
	for _, r := range rows {
		source = append(source, r.code)
	}
	source.Languages(t, func(t *testing.T, input *ir.Module) {
		m := inSSA(t, input)
		for i, r := range rows {
			t.Run(r.code, func(t *testing.T) {
				name := fmt.Sprint("f", i)
				tl, err := timeline.Of(m, "input").Record(t.Context(), "loop-fission", named(m, name).Name, fission.Pass(1))
				if err != nil {
					t.Fatal(err)
				}
				if got := loops(named(passtest.At(t, tl, tl.Len()-1), name)); got != r.loops {
					t.Errorf("%d loops, want %d; the last step: %s", got, r.loops, tl.Step(tl.Len()-1).Reason)
				}
				passtest.Said(t, tl, r.says)
			})
		}
		_, after := passtest.Run(t, m, fission.Pass(1))
		source.Agree(t, 0, input, after)
	})
}

// randomLoops returns functions whose loops often touch the same cells.
func randomLoops(seed uint64, n int) passtest.Source {
	return passtest.Random(seed, n, 4, "int t = 1, u = 2, n = D[31] & 3; $L $L D[30] = t; D[29] = u;", map[byte][]string{
		'k': {"0", "1", "2", "3", "5"},
		'i': {"i", "i", "i + $k", "i + $k", "i + $k", "$k", "2 * i + $k", "9 - i + $k", "i + n", "i + 10", "(i * i) & 7"},
		'm': {"A[i]", "A[$i]", "A[$i]", "B[$i]", "B[$i]", "C[$i]", "D[$i]"},
		'x': {"i", "$k", "$m", "$m + i", "$m * 3 + $k", "n"},
		's': {"C[i] = i;", "$m = $x;", "$m = $x;", "$m = $x;", "$m += $x;", "t = t * 3 + $x;", "u = $x;", "if (i > $k) { $s }", "if ((i & 1) == 0) { $s } else { $s }", "$s $s"},
		'L': {
			"for (int i = 0; i < 9; i++) { $s $s }", "for (int i = $k; i <= 9; i += 2) { $s $s $s }", "for (int i = 9; i > $k; i--) { $s $s }",
			"for (int i = n; i != 6; i++) { $s $s $s }", "{ int i = 0; do { $s $s i++; } while (i < 3 + $k); }", "for (int i = 0; i < 2; i++) { $s $s $s }",
			"if (n > 0) { $L }", "for (int k@ = 0; k@ < 2; k@++) { $L }",
		},
	})
}

func TestRandomLoopsComputeTheSame(t *testing.T) {
	peertest.Tool(t, "glslang")
	splits := 0
	for seed := range uint64(peertest.Scale(1, 100)) {
		source := randomLoops(seed, 30)
		source.Languages(t, func(t *testing.T, input *ir.Module) {
			m := inSSA(t, input)
			_, after := passtest.Run(t, m, fission.Pass(1))
			for i, f := range after.Funcs {
				splits += loops(f) - loops(m.Funcs[i])
			}
			source.Agree(t, seed, input, after)
		})
	}
	if t.Logf("%d splits", splits); splits == 0 {
		t.Error("nothing was split")
	}
}

func TestEveryStepThatIsNotTransientComputesTheSame(t *testing.T) {
	judged := 0
	for seed := range uint64(peertest.Scale(2, 100)) {
		tl, _ := passtest.Run(t, inSSA(t, randomLoops(seed+1000, 4).GLSL(t)), fission.Pass(1))
		judged += passtest.EveryStepAlike(t, tl)
	}
	if judged == 0 {
		t.Error("nothing was split")
	}
}

const fourBuffers = `layout(binding = 0) buffer a { int A[]; }; layout(binding = 1) buffer b { int B[]; };
layout(binding = 2) %s buffer c { int C[]; }; layout(binding = %d) buffer d { int D[]; };
void main() { for (int i = 0; i < 10; i++) { A[i] = B[i]; C[i] = D[i]; %s } }`

func TestThresholdAndTransientSteps(t *testing.T) {
	m := inSSA(t, passtest.GLSL(t, fmt.Sprintf(fourBuffers, "", 3, "")))
	if tl, _ := passtest.Run(t, m, fission.Pass(7)); tl.Spans()[1].Changed {
		t.Error("split at a threshold of 7")
	}
	tl, _ := passtest.Run(t, m, fission.Pass(6))
	passtest.Said(t, tl, "The pressure was 7, and is now 7 in the loop at")
	passtest.Said(t, tl, " and 5 in the loop at")
	var transient []bool
	for n := range tl.Len() {
		if s := tl.Step(n); s.Changed {
			transient = append(transient, s.Transient)
			passtest.Accept(t, passtest.At(t, tl, n))
		}
	}
	if !slices.Equal(transient, []bool{false, true, true, false}) {
		t.Errorf("the edits are transient as %v", transient)
	}
}

func TestShaderRefusals(t *testing.T) {
	for _, c := range []struct {
		qualifier  string
		binding    int
		more, says string
	}{
		{"", 0, "", "may be the same memory"},
		{"volatile", 3, "", "is volatile"},
		{"", 3, "atomicAdd(D[0], 1);", "atomic"},
		{"", 3, "barrier();", "depends on other invocations"},
	} {
		tl, _ := passtest.Run(t, inSSA(t, passtest.GLSL(t, fmt.Sprintf(fourBuffers, c.qualifier, c.binding, c.more))), fission.Pass(1))
		if passtest.Said(t, tl, c.says); tl.Spans()[1].Changed {
			t.Errorf("%+v is split", c)
		}
	}
	input := passtest.GLSL(t, fmt.Sprintf(fourBuffers, "", 3, ""))
	tl, _ := passtest.Run(t, input, fission.Pass(1))
	if s := tl.Step(tl.Len() - 1); s.Kind != timeline.Refusal || s.Needs != "mem2reg,dce" {
		t.Errorf("without SSA form, the last step is %+v", s)
	}
	text := passtest.Text(t, inSSA(t, input))
	tl, _ = passtest.Run(t, passtest.Read(t, strings.Replace(text, "OpDecorate", "OpDecorate %"+lastBuffer(t, input)+" Aliased\nOpDecorate", 1)), fission.Pass(1))
	passtest.Said(t, tl, "may be the same memory")
}

// lastBuffer returns the id of the last global variable.
func lastBuffer(t *testing.T, m *ir.Module) (id string) {
	for line := range strings.Lines(passtest.Text(t, m)) {
		if name, rest, _ := strings.Cut(line, " = OpVariable"); strings.Contains(rest, "StorageBuffer") {
			id = name[1:]
		}
	}
	return id
}

func TestPointersInC(t *testing.T) {
	const loop = "{ for (int i = 0; i < n; i++) { %s } }"
	for _, c := range []struct {
		head, body string
		loops      int
	}{
		{"void f(int *a, int *b, int n)", "a[i] = 1; b[i] = 2;", 1},
		{"void f(int *restrict a, int *b, int n)", "a[i] = 1; b[i] = 2;", 2},
		{"void f(int *a, int n)", "a[i + 1] = 1; a[i] = 2;", 2},
		{"void f(int *a, int n)", "a[i + 1] = 1; ((short *)a)[i] = 2;", 1},
		{"int a[4][4]; void f(int n)", "a[1][i] = 1; a[1][i + 4] = 2;", 1},
		{"int a[4][4]; void f(int n)", "a[0][i] = 1; a[1][i] = 2;", 1},
		{"struct { char c; double d; int e; } s[9]; void f(int n)", "s[i].d = 1; s[i].c = 2;", 2},
		{"struct { char c; double d; int e; } s[9]; void f(int n)", "s[i].d = 1; ((char *)s)[24 * i + 39] = 2;", 1},
		{"struct { int c; int d; } s[9]; void f(int n)", "s[i].d = 1; s[i + 1].c = 2;", 2},
		{"int a[300], b[300]; void f(int n)", "a[i] = 1; b[i] = 2;", 2},
		{"int a[300]; void f(int n)", "a[(unsigned char)i] = 1; a[(unsigned char)i] = 2;", 1},
	} {
		_, m := passtest.Run(t, inSSA(t, passtest.C(t, c.head+fmt.Sprintf(loop, c.body), "-g")), fission.Pass(1))
		if passtest.Accept(t, m); loops(named(m, "f")) != c.loops {
			t.Errorf("%s %s: %d loops, want %d", c.head, c.body, loops(named(m, "f")), c.loops)
		}
	}
}

// chain returns a function of n loops in a row. Each has two blocks to enter
// it from, and a store to a cell of its own under each of some conditions.
func chain(n, conditions int) string {
	var text strings.Builder
	text.WriteString("@a = global [100000 x i32] zeroinitializer\ndefine void @f(i1 %c) {\nentry:\n br label %s0\n")
	for l := range n {
		fmt.Fprintf(&text, "s%d:\n br i1 %%c, label %%t%[1]d, label %%h%[1]d\nt%[1]d:\n br label %%h%[1]d\n", l)
		fmt.Fprintf(&text, "h%d:\n %%i%[1]d = phi i32 [ 0, %%s%[1]d ], [ 1, %%t%[1]d ], [ %%n%[1]d, %%j%[1]d.%d ]\n br label %%j%[1]d.0\n", l, conditions)
		for k := range conditions {
			fmt.Fprintf(&text, "j%d.%d:\n br i1 %%c, label %%w%[1]d.%[2]d, label %%j%[1]d.%[3]d\n", l, k, k+1)
			fmt.Fprintf(&text, "w%d.%d:\n %%p%[1]d.%[2]d = getelementptr i32, ptr @a, i32 %[2]d\n store i32 %%i%[1]d, ptr %%p%[1]d.%[2]d\n br label %%j%[1]d.%[3]d\n", l, k, k+1)
		}
		fmt.Fprintf(&text, "j%d.%d:\n %%n%[1]d = add i32 %%i%[1]d, 1\n %%m%[1]d = icmp slt i32 %%n%[1]d, 9\n br i1 %%m%[1]d, label %%h%[1]d, label %%s%[3]d\n", l, conditions, l+1)
	}
	return text.String() + fmt.Sprintf("s%d:\n ret void\n}\n", n)
}

func TestPreheaderAndLimits(t *testing.T) {
	for _, c := range []struct {
		conditions int
		says       string
	}{{2, "one place to be entered from"}, {200, "copied as much as it may"}, {2001, "at most 2000 are tested"}} {
		tl, m := passtest.Run(t, passtest.Read(t, chain(1, c.conditions)), fission.Pass(1))
		passtest.Said(t, tl, c.says)
		passtest.Accept(t, m)
	}
}

func BenchmarkSplits(b *testing.B) {
	for _, c := range []struct{ loops, conditions int }{{1250, 2}, {5, 1000}} {
		b.Run(fmt.Sprint(c.loops, "_loops"), func(b *testing.B) {
			m := passtest.Read(b, chain(c.loops, c.conditions))
			b.ReportAllocs()
			for b.Loop() {
				tl, _ := passtest.Try(b, m, fission.Pass(1))
				b.ReportMetric(float64(tl.Len()), "steps")
			}
		})
	}
}

func BenchmarkPass(b *testing.B) { passtest.Benchmark(b, fission.Pass(1), true) }
