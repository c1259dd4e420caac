package interp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
)

const fuel = 50_000_000

func read(t testing.TB, text []byte) *ir.Module {
	t.Helper()
	tl, err := load.Timeline(t.Context(), []load.Input{{Name: "input", Data: text}}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := tl.At(0)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func routine(t testing.TB, text []byte, name string) *interp.Routine {
	t.Helper()
	p, err := interp.Load(read(t, text))
	if err != nil {
		t.Fatal(err)
	}
	r := p.Routine(name)
	if r == nil {
		t.Fatalf("there is no entry %s", name)
	}
	return r
}

// input parses settings that are written as name=value.
func input(t testing.TB, r *interp.Routine, texts ...string) *interp.Input {
	t.Helper()
	var settings []interp.Setting
	for _, text := range texts {
		name, value, _ := strings.Cut(text, "=")
		settings = append(settings, interp.Setting{Name: name, Value: value})
	}
	in, err := r.Parse(settings)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func run(t testing.TB, r *interp.Routine, texts ...string) *interp.Run {
	t.Helper()
	result, err := r.Run(t.Context(), input(t, r, texts...), fuel)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// buffer runs a shader on the words at 0:0, and returns them afterwards.
func buffer(t testing.TB, r *interp.Routine, words ...uint32) []interp.Word {
	t.Helper()
	result := run(t, r, "0:0="+strings.Trim(fmt.Sprint(words), "[]"))
	if result.End != interp.Finished {
		t.Fatal(result.Why)
	}
	return result.Regions()[0].Words
}

func bitsOf(words []interp.Word) (bits []uint32) {
	for _, w := range words {
		bits = append(bits, w.Bits)
	}
	return bits
}

func TestRandomGraphsGiveTheSimulatedHash(t *testing.T) {
	for seed := range uint64(peertest.Scale(300, 5000)) {
		p := peertest.RandomProgram(seed, 30)
		r := routine(t, p.Shader(), "main")
		for x := range uint32(4) {
			if want, ends := p.Simulate(x, 500); ends {
				if got := buffer(t, r, x)[0].Bits; got != want {
					t.Fatalf("seed %d, input %d: got %d, want %d", seed, x, got, want)
				}
			}
		}
	}
}

func TestGeneratedProgramsAgreeWithThePeers(t *testing.T) {
	for i, family := range []string{"structured", "stripped", "reducible", "irreducible", "nested"} {
		for seed := range peertest.Scale(1, 12) {
			t.Run(fmt.Sprint(family, seed), func(t *testing.T) {
				t.Parallel()
				size, x := []int{30, 10, 100, 300}[seed%4], uint32(7*seed+1)
				gen := func(more ...string) []byte {
					return peertest.Gencfg(t, family, size, seed, append(more, []string{"--ssa"}[:(seed/4+i)%2]...)...)
				}
				expected, shader, cpu := gen("--expect", fmt.Sprint(x)), gen(), gen("--format=ll-cpu")
				want := append([]uint32{x}, peertest.Words(t, expected)...)
				for _, text := range [][]byte{shader, gen("--format=ll")} {
					if got := bitsOf(buffer(t, routine(t, text, "main"), x, 0, 0)); !slices.Equal(got, want) {
						t.Errorf("got %v, and gencfg expects %v", got, want)
					}
				}
				f := run(t, routine(t, cpu, "f"), fmt.Sprint("arg0=", x))
				got := fmt.Sprintln(f.Returned()[0], f.Regions()[0].Words[0].Bits)
				if lli := peertest.Run(t, cpu, "lli", "-", fmt.Sprint(x)); got != string(lli) ||
					got != string(expected) {
					t.Errorf("got %q, lli gives %q and gencfg expects %q", got, lli, expected)
				}
				if family == "structured" || family == "nested" && size <= 30 {
					module := peertest.Run(t, shader, "spirv-as", "--target-env", "vulkan1.1", "-o", "-", "-")
					if got, err := peertest.Lavapipe(t, module, x, 0, 0); err != nil || !slices.Equal(got, want) {
						t.Errorf("lavapipe gives %v, not %v (%v)", got, want, err)
					}
				}
			})
		}
	}
}

func BenchmarkRun(b *testing.B) {
	r := routine(b, peertest.Gencfg(b, "structured", 1000, 1), "main")
	ops := 0
	for seed := uint64(1); b.Loop(); seed++ {
		result, _ := r.Run(b.Context(), interp.Seeded(seed), fuel)
		ops += result.Ops
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(ops), "ns/operation")
}
