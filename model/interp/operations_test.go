package interp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/peertest"
)

func closeEnough(got, want uint32) bool {
	x, y := float64(math.Float32frombits(got)), float64(math.Float32frombits(want))
	return math.Abs(x-y) <= 2e-3*max(1, math.Abs(y))
}

func TestShadersAgreeWithLavapipe(t *testing.T) {
	for name, size := range map[string]int{"integers": 320, "floats": 280, "lanes": 8 + 16*70} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			module := peertest.GLSL(t, "testdata/"+name+".comp")
			plain := routine(t, module, "main")
			optimized := routine(t, peertest.Run(t, module, "spirv-opt", "-O", "-", "-o", "-"), "main")
			for seed := range uint64(peertest.Scale(2, 20)) {
				rng, words := rand.New(rand.NewPCG(seed, 1)), make([]uint32, size)
				for i := range 8 {
					words[i] = rng.Uint32() >> (seed % 3 * rng.Uint64N(16))
				}
				want, err := peertest.Lavapipe(t, module, words...)
				if err != nil {
					t.Fatal(err)
				}
				for _, r := range []*interp.Routine{plain, optimized} {
					got, undefined := buffer(t, r, words...), 0
					for i, w := range got {
						if !w.Defined {
							undefined++
						} else if w.Bits != want[i] && (name != "floats" || i < 8 || !closeEnough(w.Bits, want[i])) {
							t.Errorf("seed %d, word %d: got %s (%#x), and lavapipe %#x", seed, i, w.Text, w.Bits, want[i])
						}
					}
					if len(got) != size || undefined > size/25 || undefined > 0 && name != "lanes" {
						t.Fatalf("seed %d: %d words, of which %d are undefined", seed, len(got), undefined)
					}
				}
			}
			if guessed := run(t, plain).Guessed(); guessed != "" {
				t.Errorf("%s is uninterpreted", guessed)
			}
		})
	}
}

func wantAsLLI(t *testing.T, text []byte) {
	t.Helper()
	got, want := run(t, routine(t, text, "main")), strings.Split(string(peertest.Run(t, text, "lli", "-")), "\n")
	if got.End != interp.Finished || got.Guessed() != "" || got.Guess != "" {
		t.Fatalf("%s %s %s", got.Why, got.Guessed(), got.Guess)
	}
	lines := strings.Split(got.Printed(), "\n")
	for i := range min(len(lines), len(want)) {
		if lines[i] != want[i] {
			t.Errorf("line %d is %q, and lli prints %q", i+1, lines[i], want[i])
		}
	}
	if len(lines) != len(want) || len(lines) < 10 {
		t.Errorf("%d lines, and lli prints %d", len(lines), len(want))
	}
}

func TestCProgramsAgreeWithLLI(t *testing.T) {
	paths := []string{"testdata/scalars.c", "testdata/memory.c"}
	if runtime.GOARCH == "amd64" {
		paths = append(paths, "testdata/x86.c")
	}
	for _, path := range paths {
		for _, level := range []string{"-O2", "-O0", "-O3"}[:peertest.Scale(1, 3)] {
			t.Run(path+level, func(t *testing.T) {
				t.Parallel()
				wantAsLLI(t, peertest.Run(t, nil, "clang", level, "-S", "-emit-llvm", "-o", "-", path))
			})
		}
	}
}

// Each line computes %r from %a, %b and a shift %s, all of type T. %b is odd and positive.
var integerOperations = []string{
	"add T %a, %b", "sub T %a, %b", "mul T %a, %b", "udiv T %a, %b", "sdiv T %a, %b", "urem T %a, %b", "srem T %a, %b",
	"and T %a, %b", "or T %a, %b", "xor T %a, %b", "shl T %a, %s", "lshr T %a, %s", "ashr T %a, %s", "freeze T %a",
	"call T @llvm.smin.T(T %a, T %b)", "call T @llvm.umax.T(T %a, T %b)", "call T @llvm.abs.T(T %a, i1 false)",
	"call T @llvm.ctpop.T(T %a)", "call T @llvm.ctlz.T(T %s, i1 false)", "call T @llvm.cttz.T(T %s, i1 false)", "call T @llvm.bitreverse.T(T %a)",
	"call T @llvm.fshl.T(T %a, T %b, T %s)", "call T @llvm.fshr.T(T %a, T %b, T %s)", "call T @llvm.scmp.T.T(T %a, T %b)",
	"call T @llvm.sadd.sat.T(T %a, T %b)", "call T @llvm.ssub.sat.T(T %a, T %b)", "call T @llvm.uadd.sat.T(T %a, T %b)", "call T @llvm.usub.sat.T(T %a, T %b)",
	"icmp slt T %a, %b; zext i1 %t to T", "icmp uge T %a, %b; sext i1 %t to T", "trunc T %a to i2; sext i2 %t to T",
	"call {T, i1} @llvm.smul.with.overflow.T(T %a, T %s); extractvalue {T, i1} %t, 1; zext i1 %t to T",
	"call {T, i1} @llvm.usub.with.overflow.T(T %a, T %b); extractvalue {T, i1} %t, 1; zext i1 %t to T",
	"sitofp T %a to double; fmul double %t, 0.25; fptosi double %t to T",
	"uitofp T %s to half; fdiv half %t, 3.0; fpext half %t to float; frem float %t, 7.0; fptoui float %t to T",
	"insertelement <3 x T> splat (T 1), T %a, i32 2; shufflevector <3 x T> %t, <3 x T> poison, <2 x i32> <i32 2, i32 0>; call T @llvm.vector.reduce.add(<2 x T> %t)",
	"store T %a, ptr %p; load T, ptr %p",
}

func TestEveryWidthAgreesWithLLI(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString("@format = constant [5 x i8] c\"%lx\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n")
	var calls []string
	for _, width := range []int{5, 64, 100, 8, 16, 32, 33, 63, 65, 128, 256}[:peertest.Scale(3, 11)] {
		typed := strings.NewReplacer("T", fmt.Sprint("i", width)).Replace
		text.WriteString(typed(fmt.Sprintf("define void @T(i300 %%x, i300 %%y) {\n%%p = alloca T\n%%a = trunc i300 %%x to T\n%%c = trunc i300 %%y to T\n"+
			"%%d = lshr T %%c, 1\n%%b = or T %%d, 1\n%%s = urem T %%c, %d\n", width)))
		n := 0
		for _, operation := range integerOperations {
			steps := operation + fmt.Sprintf("; zext T %%t to i300; urem i300 %%t, %d; trunc i300 %%t to i64; call i32 (ptr, ...) @printf(ptr @format, i64 %%t)", uint64(1<<61-1))
			for step := range strings.SplitSeq(typed(steps), "; ") {
				if step = strings.ReplaceAll(step, "%t", fmt.Sprintf("%%v%d", n)); !strings.HasPrefix(step, "store") {
					n++
					step = fmt.Sprintf("%%v%d = %s", n, step)
				}
				text.WriteString(step + "\n")
			}
		}
		text.WriteString("ret void\n}\n")
		for range 12 {
			number := func() string {
				return fmt.Sprintf("u0x%x%016x%016x%016x", rng.Uint64(), rng.Uint64(), rng.Uint64(), rng.Uint64())
			}
			calls = append(calls, typed("call void @T(i300 ")+number()+", i300 "+number()+")\n")
		}
	}
	wantAsLLI(t, []byte(text.String()+"define i32 @main() {\n"+strings.Join(calls, "")+"ret i32 0\n}\n"))
}
