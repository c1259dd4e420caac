package structurize_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
)

// wantAnswers validates m, and demands that each input, followed by two zeros,
// becomes its three words.
func wantAnswers(t *testing.T, m *ir.Module, inputs, want []uint32) {
	t.Helper()
	args := []string{filepath.Join(t.TempDir(), "a.spv")}
	if err := os.WriteFile(args[0], validate(t, m, "vulkan1.1"), 0o600); err != nil {
		t.Fatal(err)
	}
	if len(inputs) == 0 {
		return
	}
	for _, input := range inputs {
		args = append(args, fmt.Sprint(input), "0", "0", ",")
	}
	if got := peertest.Words(t, peertest.Run(t, nil, "vkrun", args[:len(args)-1]...)); !slices.Equal(got, want) {
		t.Errorf("inputs %v give %v, want %v", inputs, got, want)
	}
}

// wantHashes tries the first inputs for which p ends.
func wantHashes(t *testing.T, p peertest.Program, m *ir.Module) {
	t.Helper()
	var inputs, want []uint32
	for input := range uint32(32) {
		if hash, ends := p.Simulate(input, 300); ends && len(inputs) < peertest.Scale(1, 16) {
			inputs, want = append(inputs, input), append(want, hash, 0, 0)
		}
	}
	wantAnswers(t, m, inputs, want)
}

// Every other graph is also given wrong declarations, and structurized again.
func TestRandomGraphsOnLavapipe(t *testing.T) {
	for seed := range uint64(peertest.Scale(12, 1200)) {
		p := peertest.RandomProgram(seed, []int{8, 20, 40}[seed%3])
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			_, m := structured(t, read(t, p.LavapipeShader(), "spv1.3"))
			if seed%2 == 1 {
				_, m = structured(t, m, misdeclare(seed))
			}
			wantHashes(t, p, m)
		})
	}
}

func TestGeneratedProgramsOnLavapipe(t *testing.T) {
	inputs := []uint32{0, 1, 2, 3, 4, 5, 6, 7}[:peertest.Scale(1, 8)]
	for _, family := range []string{"stripped", "reducible", "irreducible"} {
		for _, size := range []int{10, 30, 100} {
			for i := range peertest.Scale(1, 400) {
				seed, ssa := i/2, []string{"--ssa"}[:(i+size/10)%2]
				t.Run(fmt.Sprint(family, size, ssa, seed), func(t *testing.T) {
					t.Parallel()
					text := peertest.Gencfg(t, family, size, seed, append(ssa, fmt.Sprint("--answers=", len(inputs)))...)
					answers := bytes.Split(text, []byte("; answer"))[1:]
					_, m := structured(t, read(t, text, "vulkan1.1"))
					wantAnswers(t, m, inputs, peertest.Words(t, bytes.Join(answers, nil)))
				})
			}
		}
	}
}
