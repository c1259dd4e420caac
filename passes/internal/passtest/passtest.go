// Package passtest holds what the tests of several passes share.
package passtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// Env is the SPIR-V environment of generated programs.
const Env = "vulkan1.1"

// ReadFor returns the module in a file's contents, for a SPIR-V environment.
func ReadFor(t testing.TB, data []byte, env string) *ir.Module {
	t.Helper()
	tl, err := load.Timeline(t.Context(), []load.Input{{Name: "input", Data: data}}, load.Options{TargetEnv: env})
	if err != nil {
		t.Fatal(err)
	}
	return At(t, tl, 0)
}

// Read is ReadFor in Env.
func Read[T string | []byte](t testing.TB, data T) *ir.Module {
	t.Helper()
	return ReadFor(t, []byte(data), Env)
}

// GLSL returns what glslang makes of a compute shader, which lacks its first lines.
func GLSL(t testing.TB, source string, flags ...string) *ir.Module {
	t.Helper()
	dir := t.TempDir()
	in, out := filepath.Join(dir, "a.comp"), filepath.Join(dir, "a.spv")
	if err := os.WriteFile(in, []byte("#version 450\nlayout(local_size_x = 1) in;\n"+source), 0o600); err != nil {
		t.Fatal(err)
	}
	peertest.Run(t, nil, "glslang", append(flags, "-V", "--target-env", Env, in, "-o", out)...)
	return Read(t, peertest.Read(t, out))
}

// C returns what clang makes of a program without optimizing it.
func C(t testing.TB, source string, flags ...string) *ir.Module {
	t.Helper()
	flags = append(flags, "-w", "-S", "-emit-llvm", "-fno-discard-value-names", "-xc", "-", "-o", "-")
	return Read(t, peertest.Run(t, []byte(source), "clang", flags...))
}

// At returns the program at a step.
func At(t testing.TB, tl *timeline.Timeline, n int) *ir.Module {
	t.Helper()
	m, err := tl.At(n)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Try runs passes, and returns their steps and their result.
func Try(t testing.TB, m *ir.Module, passes ...timeline.Pass) (*timeline.Timeline, *ir.Module) {
	t.Helper()
	tl := timeline.Of(m, "input")
	for _, pass := range passes {
		var err error
		tl, err = tl.Record(t.Context(), "pass", "", pass)
		if err != nil {
			t.Fatal(err)
		}
	}
	return tl, At(t, tl, tl.Len()-1)
}

// Run is Try for passes that must handle every function and break no rule.
func Run(t testing.TB, m *ir.Module, passes ...timeline.Pass) (*timeline.Timeline, *ir.Module) {
	t.Helper()
	tl, after := Try(t, m, passes...)
	for n := range tl.Len() {
		if s := tl.Step(n); s.Failed {
			t.Fatalf("refused: %s", s.Reason)
		}
	}
	problems := rules.Check(after, rules.Options{})
	if rules.Errors(problems) > rules.Errors(rules.Check(m, rules.Options{})) {
		t.Fatalf("%s\n%.6000s", problems[0].Message, Text(t, after))
	}
	return tl, after
}

// Write returns a module in one of its language's forms.
func Write(t testing.TB, m *ir.Module, form string) []byte {
	t.Helper()
	data, err := m.Dialect.Write(m, form)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Text returns a module as text.
func Text(t testing.TB, m *ir.Module) string {
	t.Helper()
	return string(Write(t, m, m.Dialect.Forms()[0]))
}

func isLLVM(m *ir.Module) bool { return m.Dialect.Forms()[0] == ".ll" }

// Objection returns what spirv-val or llvm-as has against a module, or nil.
func Objection(t testing.TB, m *ir.Module, env string) error {
	t.Helper()
	if isLLVM(m) {
		_, err := peertest.Try(t, Write(t, m, ".ll"), "llvm-as", "-o", os.DevNull)
		return err
	}
	return peertest.Validate(t, Write(t, m, ".spv"), env)
}

// Accept ends the test if there is an Objection in Env.
func Accept(t testing.TB, m *ir.Module) {
	t.Helper()
	if err := Objection(t, m, Env); err != nil {
		t.Fatal(err)
	}
}

// Execute returns the buffer that lavapipe leaves when it starts with some
// words, or the words that a program prints under lli with those arguments.
func Execute(t testing.TB, m *ir.Module, words ...uint32) []uint32 {
	t.Helper()
	Accept(t, m)
	if isLLVM(m) {
		args := append([]string{"-O0", "-"}, strings.Fields(strings.Trim(fmt.Sprint(words), "[]"))...)
		return peertest.Words(t, peertest.Run(t, Write(t, m, ".ll"), "lli", args...))
	}
	out, err := peertest.Lavapipe(t, Write(t, m, ".spv"), words...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// EveryStepAlike demands that each edit of a timeline, unless it is transient,
// breaks no rule and leaves a program that the interpreter cannot tell from the
// input. It returns how many it judged.
func EveryStepAlike(t testing.TB, tl *timeline.Timeline) (judged int) {
	t.Helper()
	for n := range tl.Len() {
		s := tl.Step(n)
		if !s.Changed || s.Transient {
			continue
		}
		m := At(t, tl, n)
		if problems := rules.Check(m, rules.Options{}); rules.Errors(problems) > 0 {
			t.Fatalf("step %d, %s\n%s", n, s.Reason, problems[0].Message)
		}
		if err := equiv.Alike(t.Context(), At(t, tl, 0), m, 4); err != nil {
			t.Fatalf("step %d, %s\n%.2000v", n, s.Reason, err)
		}
		judged++
	}
	return judged
}

// Count returns how many instructions of a module pass a test.
func Count(m *ir.Module, test func(*ir.Instr) bool) (n int) {
	for _, f := range m.Funcs {
		for b := range f.Blocks() {
			for _, in := range b.Instrs {
				if test(in) {
					n++
				}
			}
		}
	}
	return n
}

// Said returns the first step whose reason holds some words, with or without the marks of names, or ends the test.
func Said(t testing.TB, tl *timeline.Timeline, words string) *timeline.Step {
	t.Helper()
	var all []string
	for n := range tl.Len() {
		reason := tl.Step(n).Reason
		if strings.Contains(reason, words) || strings.Contains(strings.ReplaceAll(reason, "`", ""), words) {
			return tl.Step(n)
		}
		all = append(all, reason)
	}
	t.Fatalf("no step says %q:\n%.6000s", words, strings.Join(all, "\n"))
	return nil
}

// Benchmark times a pass on generated functions of 10,000 blocks, in SSA form
// or with variables, after some other passes have prepared them.
func Benchmark(b *testing.B, pass timeline.Pass, ssa bool, prepare ...timeline.Pass) {
	for _, family := range []string{"structured", "nested", "irreducible"} {
		flags := []string{"--format=ll"}
		if ssa {
			flags = append(flags, "--ssa")
		}
		b.Run(family, func(b *testing.B) {
			_, m := Try(b, Read(b, peertest.Gencfg(b, family, 10000, 1, flags...)), prepare...)
			b.ReportAllocs()
			for b.Loop() {
				tl, _ := Try(b, m, pass)
				b.ReportMetric(float64(tl.Len()), "steps")
			}
		})
	}
}
