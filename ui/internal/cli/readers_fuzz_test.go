package cli

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// fuzzCommands takes any input through its reader, the checker, the layout,
// one pass, the diff and the writer. None may panic, or print what is not inert.
func fuzzCommands(f *testing.F, seeds ...[]byte) {
	all := passes.All()
	for i, seed := range seeds {
		f.Add(seed, uint8(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, which uint8) {
		t.Setenv("PATH", "") // whatever looks like source code is not for this test
		ctx, files, pass := t.Context(), []string{"-"}, all[int(which)%len(all)].Name
		// Not through Run: cobra never forgets a command's completions, and the fuzzer makes millions.
		for i, command := range []func(*app) error{
			func(a *app) error {
				a.passes = nil
				return a.show(ctx, files, showFlags{view: "graph", format: "text"})
			},
			func(a *app) error { return a.show(ctx, files, showFlags{view: "graph", format: "text"}) },
			func(a *app) error { return a.steps(ctx, files, stepsFlags{diff: true}) },
			func(a *app) error { a.out.Reset(io.Discard); return a.apply(ctx, files, "-", false) },
		} {
			var out bytes.Buffer
			a := &app{stdin: bytes.NewReader(data), stdout: &out, stderr: &out, out: bufio.NewWriter(&out), stages: []stage{{text: pass}}}
			err := command(a)
			a.warn("%v", err)
			if text := out.String(); strings.Contains(text, "internal error") && !bytes.Contains(data, []byte("internal error")) ||
				strings.ContainsAny(text, "\x1b\r\a\u202e") {
				t.Fatalf("command %d with %s: %s", i, pass, theme.Inert(text))
			}
			if i == 0 && err != nil {
				return
			}
		}
	})
}

// small returns the starts of the inputs that match some patterns.
func small(f *testing.F, patterns ...string) (seeds [][]byte) {
	for _, pattern := range patterns {
		for _, path := range peertest.Cases(f, pattern) {
			data := peertest.Read(f, path)
			seeds = append(seeds, data[:min(len(data), 6000)])
		}
	}
	return seeds
}

func FuzzAssembly(f *testing.F) {
	fuzzCommands(f, small(f, "cases/invalid_*", "cases/pair_*before*")...)
}
func FuzzLLVM(f *testing.F) { fuzzCommands(f, small(f, "cases/*.ll")...) }
func FuzzYul(f *testing.F)  { fuzzCommands(f, small(f, "cases/*.yul")...) }
func FuzzLog(f *testing.F)  { fuzzCommands(f, small(f, "logs/*.log")...) }

func FuzzDOT(f *testing.F) {
	fuzzCommands(f, []byte("digraph { a -> b; a -> c; b -> c; c -> b; b -> d }"),
		[]byte(`digraph "f" { n1 [shape=record,label="{entry:\l|{<s0>T|<s1>F}}"]; n1:s0 -> n2; n1:s1 -> {n2 n3} [style=dashed]; subgraph x { n3 -> n3 } }`))
}

func FuzzBinary(f *testing.F) {
	var seeds [][]byte
	for _, path := range peertest.Cases(f, "cases/pair_*before*") {
		out := f.TempDir() + "/a.spv"
		if Run(f.Context(), []string{"apply", path, "-o", out}, nil, io.Discard, io.Discard) != 0 {
			f.Fatal("cannot assemble", path)
		}
		seeds = append(seeds, peertest.Read(f, out))
	}
	fuzzCommands(f, seeds...)
}
