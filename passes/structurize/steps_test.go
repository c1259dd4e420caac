package structurize_test

import (
	"fmt"
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

// eachStep calls check with the program at each step of structurize that changes it.
func eachStep(t *testing.T, m *ir.Module, check func(*ir.Module) error) (steps int) {
	t.Helper()
	tl, _ := record(t, m, structurize.Run)
	for n := range tl.Len() {
		if s := tl.Step(n); s.Changed && !s.Transient {
			at, err := tl.At(n)
			if steps++; err == nil {
				err = check(at)
			}
			if err != nil {
				t.Fatalf("step %d, %s: %v", n, s.Reason, err)
			}
		}
	}
	return steps
}

func givesSimulatedHash(t *testing.T, p peertest.Program, m *ir.Module) error {
	program, err := interp.Load(m)
	if err != nil {
		return err
	}
	r := program.Routine("main")
	for x := range uint32(8) {
		want, ends := p.Simulate(x, 300)
		if !ends {
			continue
		}
		in, err := r.Parse([]interp.Setting{{Name: "0:0", Value: fmt.Sprint(x)}})
		if err != nil {
			return err
		}
		run, err := r.Run(t.Context(), in, 1_000_000)
		if err != nil {
			return err
		}
		if got := run.Regions()[0].Words[0]; run.End != interp.Finished || run.Guess != "" || !got.Defined || got.Bits != want {
			return fmt.Errorf("input %d gives %v, want %d %s", x, run.Results(4), want, run.Guess)
		}
	}
	return nil
}

func TestEveryStepKeepsTheResult(t *testing.T) {
	steps := 0
	for seed := range uint64(peertest.Scale(200, 3000)) {
		p := peertest.RandomProgram(seed, []int{6, 12, 40}[seed%3])
		steps += eachStep(t, read(t, p.Shader(), "spv1.3"), func(m *ir.Module) error {
			if err := givesSimulatedHash(t, p, m); err != nil {
				return fmt.Errorf("seed %d, %v: %w", seed, p, err)
			}
			return nil
		})
	}
	t.Logf("ran %d steps", steps)
}

func TestEveryStepBehavesAlikeInEachLanguage(t *testing.T) {
	for _, format := range []string{"ll-cpu", "dot"} {
		for seed := range peertest.Scale(1, 10) {
			text := peertest.Gencfg(t, "irreducible", 12, seed, "--ssa", "--fuel=60", "--format="+format)
			tl, err := load.Timeline(t.Context(), []load.Input{{Name: format, Data: text}}, load.Options{})
			if err != nil {
				t.Fatal(err)
			}
			input, err := tl.At(0)
			if err != nil {
				t.Fatal(err)
			}
			if eachStep(t, input, func(m *ir.Module) error { return equiv.Alike(t.Context(), input, m, 8) }) == 0 {
				t.Error("an irreducible graph took no step")
			}
		}
	}
}
