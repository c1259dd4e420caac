package passtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Source is a list of function bodies that are both GLSL and C. Function n
// sees the ints A, B, C and D, which are arrays of Cells that are its own.
type Source []string

// Cells is the length of each array of a Source.
const Cells = 32

// Words returns the seeded contents of all arrays. Each is small, so that it
// can serve as an index or a count.
func (s Source) Words(seed uint64) []uint32 {
	rng, words := rand.New(rand.NewPCG(seed, 1)), make([]uint32, len(s)*4*Cells)
	for i := range words {
		words[i] = rng.Uint32N(12)
	}
	return words
}

func (s Source) functions(empty string) (definitions, calls string) {
	for n, body := range s {
		for _, array := range []string{"A[", "B[", "C[", "D["} {
			body = strings.ReplaceAll(body, array, fmt.Sprintf("m[%d].%s", n, array))
		}
		definitions += fmt.Sprintf("void f%d(%s) {\n%s\n}\n", n, empty, body)
		calls += fmt.Sprintf("f%d(); ", n)
	}
	return definitions, calls
}

var sourceTypes = fmt.Sprintf("struct M { int A[%d]; int B[%[1]d]; int C[%[1]d]; int D[%[1]d]; };\n", Cells) +
	"struct S { int p; int q[3]; ivec4 r; };\n"

// GLSL compiles the functions as a shader that runs them all on its buffer.
func (s Source) GLSL(t testing.TB, flags ...string) *ir.Module {
	t.Helper()
	definitions, calls := s.functions("")
	return GLSL(t, fmt.Sprintf("#define REF(x) x\n#define INT int\n#define UINT uint\n%slayout(binding = 0, std430) buffer Buffer { M m[%d]; };\n"+
		"void bump(inout int x) { x += 1; }\n%svoid main() { %s}\n", sourceTypes, len(s), definitions, calls), flags...)
}

// C compiles the functions as a program that fills the arrays from its
// arguments, runs them all and prints the arrays.
func (s Source) C(t testing.TB, flags ...string) *ir.Module {
	t.Helper()
	definitions, calls := s.functions("void")
	return C(t, fmt.Sprintf(`int printf(const char *, ...); int atoi(const char *);
typedef int ivec4 __attribute__((ext_vector_type(4))), ivec2 __attribute__((ext_vector_type(2)));
typedef struct S S;
#define ivec4(...) ((ivec4){__VA_ARGS__})
#define REF(x) &x
#define INT (int)
#define UINT (uint)
typedef unsigned uint;
%sstruct M m[%d];
void bump(int *x) { *x += 1; }
%sint main(int n, char **words) {
	for (int i = 1; i < n; i++) ((int *)m)[i - 1] = atoi(words[i]);
	%s
	for (int i = 1; i < n; i++) printf("%%u ", ((int *)m)[i - 1]);
}
`, sourceTypes, len(s), definitions, calls), append(flags, "-fwrapv")...)
}

// Languages runs a test on the functions as each compiler makes them.
func (s Source) Languages(t *testing.T, test func(t *testing.T, m *ir.Module)) {
	t.Helper()
	t.Run("glslang", func(t *testing.T) { test(t, s.GLSL(t)) })
	t.Run("clang", func(t *testing.T) { test(t, s.C(t)) })
}

// Agree demands that other versions of the program leave what the first does.
func (s Source) Agree(t testing.TB, seed uint64, first *ir.Module, others ...*ir.Module) {
	t.Helper()
	want := Execute(t, first, s.Words(seed)...)
	for version, m := range others {
		got := Execute(t, m, s.Words(seed)...)
		if len(got) != len(want) || len(want) != len(s)*4*Cells {
			t.Fatalf("version %d gives %d words, and the first %d", version, len(got), len(want))
		}
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("version %d leaves %d in %c[%d], not %d:\n%s", version, got[i], 'A'+i/Cells%4, i%Cells, want[i], s[i/Cells/4])
			}
		}
	}
}

// A writer makes random code from templates, in which $x stands for a random
// choice among the templates of x.
type writer struct {
	rng     *rand.Rand
	choices map[byte][]string
	loops   int
}

// write expands a template. Past some depth it takes the first choice, which
// must lead to no other of its kind. Each @ becomes the number of a new loop.
func (w *writer) write(template string, depth int) string {
	if strings.Contains(template, "@") {
		w.loops++
		template = strings.ReplaceAll(template, "@", fmt.Sprint(w.loops))
	}
	parts := strings.Split(template, "$")
	for i, part := range parts[1:] {
		list := w.choices[part[0]]
		choice := list[w.rng.IntN(len(list))]
		if depth <= 0 && strings.Contains(choice, "$") {
			choice = list[0]
		}
		parts[i+1] = w.write(choice, depth-1) + part[1:]
	}
	return strings.Join(parts, "")
}

// Random returns n functions that expand a template, with at most some levels
// of choices.
func Random(seed uint64, n, levels int, template string, choices map[byte][]string) (s Source) {
	w := &writer{rng: rand.New(rand.NewPCG(seed, 0)), choices: choices}
	for range n {
		s = append(s, w.write(template, levels))
	}
	return s
}

// Locals returns n random functions that work on scalars, vectors, arrays and
// structs, in every kind of statement, and end by storing them all.
func Locals(seed uint64, n int) Source {
	const start = `int a = 1, b = A[0], c = 2, e = 0; ivec4 v = ivec4(1, 2, 3, 4), w = ivec4(A[1], A[2], A[3], A[4]);
int r[4]; int g[2][2]; S s, u;
r[0] = 3; r[1] = 0; r[2] = A[5]; r[3] = 1; g[0][0] = 1; g[0][1] = 2; g[1][0] = 3; g[1][1] = A[6];
s.p = 5; s.q[0] = 6; s.q[1] = 7; s.q[2] = 8; s.r = w; u.p = 1; u.q[0] = 2; u.q[1] = 3; u.q[2] = 4; u.r = v;
`
	const end = `C[0] = a; C[1] = b; C[2] = c; C[3] = e; C[4] = v.x; C[5] = v.y; C[6] = v.z; C[7] = v.w; C[8] = w.x; C[9] = w.y; C[10] = w.z;
C[11] = r[0]; C[12] = r[1]; C[13] = r[2]; C[14] = r[3]; C[15] = g[0][1]; C[16] = g[1][0]; C[17] = s.p; C[18] = s.q[1]; C[19] = s.r.y; C[20] = u.q[2];`
	return Random(seed, n, 5, start+strings.Repeat("$s\n", 10)+end, map[byte][]string{
		'k': {"0", "1", "2", "3"},
		'i': {"$k", "$k", "($x & 3)", "(c & 3)"},
		'l': {"a", "b", "c", "e", "v.x", "v.y", "w.z", "w.x", "r[$i]", "r[$i]", "g[$i & 1][$i & 1]", "g[1][$i & 1]", "s.p", "s.q[1]", "s.q[$i & 1]", "s.r.y", "u.q[2]", "v[$i]"},
		'x': {"$k", "$l", "$l", "$l", "($x + $x)", "($l * 3)", "($l ^ $k)", "A[$k]", "($V).z"},
		'V': {"v", "w", "v", "s.r", "u.r", "v.wzyx", "w.xxyy", "ivec4($k, $k, $k, $k)", "ivec4($x, $x, $x, $x)", "($V + $V)", "($V).yxwz"},
		'c': {"A[$k] > 5", "($x & 1) == 0", "$x < $x"},
		'j': {"", "", "if ($c) break;", "if ($c) continue;", "if ($c) { $s break; }"},
		's': {
			"a = b + 1;", "$l = $x;", "$l = $x;", "$l = $k;", "$l = $k;", "B[$k] = B[$k] * 3 + $x;", "B[$k] += $l;", "v = $V;", "w = $V;", "s.r = $V;",
			"v.yw = ($V).xz;", "w.xy = w.yx;", "v.x = w.y; v.y = w.x; v.z = w.w; v.w = w.z;", "$s $s", "$s $s $s",
			"if ($c) { $s }", "if ($c) { $s } else { $s }", "if (A[7] > 9) { $s return; }",
			"for (int i@ = 0; i@ < A[$k] % 4; i@++) { $s $j $s }", "{ int n@ = 0; do { n@++; $s $j $s } while (n@ < 3); }",
			"switch ($x & 3) { case 0: $s case 1: $s break; case 2: break; default: $s }",
			"bump(REF(e));", "{ int t@ = $x; $s $l = t@; }", "if (A[8] > 9) { u = s; }",
		},
	})
}
