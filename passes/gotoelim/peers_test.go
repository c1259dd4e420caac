package gotoelim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/passes/gotoelim"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

// Even seeds run on lavapipe and odd ones under lli; each takes turns with SSA.
func TestGeneratedProgramsRunRight(t *testing.T) {
	for _, family := range []string{"structured", "stripped", "reducible", "irreducible", "nested"} {
		for seed := range peertest.Scale(2, 200) {
			t.Run(fmt.Sprint(family, seed), func(t *testing.T) {
				t.Parallel()
				size, input := 12+(seed*7+20)%60, uint32(seed)*2654435761%1000003
				flags := []string{[]string{"--format=spvasm", "--format=ll-cpu"}[seed%2], "--ssa"}[:2-seed/2%2]
				_, m := eliminate(t, passtest.Read(t, peertest.Gencfg(t, family, size, seed, flags...)))
				var got []uint32
				if seed%2 == 0 {
					got = passtest.Execute(t, m, input, 0, 0)[1:]
				} else {
					passtest.Accept(t, m)
					_, m = passtest.Try(t, m, structurize.Strip) // lli has no meaning for the merge intrinsics
					got = passtest.Execute(t, m, input)
				}
				want := peertest.Words(t, peertest.Gencfg(t, family, size, seed, append(flags, "--expect", fmt.Sprint(input))...))
				if !slices.Equal(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
			})
		}
	}
}

func TestRandomGraphsOnLavapipe(t *testing.T) {
	for seed := range uint64(peertest.Scale(8, 500)) {
		p := peertest.RandomProgram(seed, []int{8, 20, 40}[seed%3])
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			_, m := eliminate(t, passtest.Read(t, p.LavapipeShader()))
			for input := range uint32(50) {
				if want, ends := p.Simulate(input, 500); ends {
					if got := passtest.Execute(t, m, input); got[0] != want {
						t.Errorf("input %d gives %d, want %d", input, got[0], want)
					}
					return
				}
			}
			passtest.Accept(t, m)
		})
	}
}

func TestCorpus(t *testing.T) {
	lowered, refused, verdicts := 0, 0, map[equiv.Verdict]int{}
	for i, file := range append(peertest.Corpus(t, "spirv"), peertest.Corpus(t, "llvm")...) {
		if !slices.Contains([]string{"valid", "invalid-cfg", "accepted"}, file.Verdict) || i%peertest.Scale(12, 1) != 0 {
			continue
		}
		t.Run(file.Name, func(t *testing.T) {
			env := file.Env
			if file.Verdict == "accepted" {
				env = ""
			}
			input := passtest.ReadFor(t, peertest.Read(t, file.Path), env)
			tl, m := passtest.Try(t, input, gotoelim.Run)
			declined := map[string]bool{}
			for n := range tl.Len() {
				if s := tl.Step(n); s.Failed {
					refused, declined[s.Func] = refused+1, true
					if t.Log(s.Reason); !strings.Contains(s.Reason, "whose edges cannot be rerouted") {
						t.Errorf("%s is refused", s.Func)
					}
				} else if s.Phase == "lower" {
					lowered++
				}
			}
			for _, p := range rules.Check(m, rules.Options{Structured: true}) {
				if p.Severity == rules.Error && !declined[p.Func] {
					t.Errorf("%s: %s", p.Func, p.Message)
				}
			}
			if err := passtest.Objection(t, m, env); err != nil {
				t.Errorf("%.600v", err)
			}
			if file.Verdict != "invalid-cfg" && tl.Spans()[1].Changed {
				neverDiffers(t, input, m, verdicts)
			}
		})
	}
	t.Logf("%d functions lowered, %d refused; verdicts on entries: %v", lowered, refused, verdicts)
}

// neverDiffers searches for an input on which an entry behaves differently.
// That is slow for one that never ends, so the quick tests take no entry.
func neverDiffers(t *testing.T, before, after *ir.Module, verdicts map[equiv.Verdict]int) {
	t.Helper()
	earlier, later := program(t, before), program(t, after)
	for _, e := range earlier.Entries()[:peertest.Scale(0, len(earlier.Entries()))] {
		search := equiv.Searcher{Inputs: 1}
		outcome, err := search.Compare(t.Context(), earlier.Routine(e.Name), later.Routine(e.Name))
		if verdicts[outcome.Verdict]++; err != nil || outcome.Verdict > equiv.Unknown {
			t.Errorf("%s has the verdict %v (%v)", e.Name, outcome.Verdict, err)
		}
	}
}

func TestYulCorpus(t *testing.T) {
	verdicts := map[equiv.Verdict]int{}
	for i, file := range peertest.Corpus(t, "yul") {
		if file.Verdict != "accepted" || i%peertest.Scale(4, 1) != 0 {
			continue
		}
		t.Run(file.Name, func(t *testing.T) {
			input := passtest.ReadFor(t, peertest.Read(t, file.Path), "")
			if tl, m := eliminate(t, input); tl.Spans()[1].Changed {
				neverDiffers(t, input, m, verdicts)
			}
		})
	}
	t.Logf("verdicts on entries: %v", verdicts)
}

func TestCompiledStatements(t *testing.T) {
	for seed := range uint64(peertest.Scale(1, 20)) {
		source := passtest.Locals(seed, 4)
		source.Languages(t, func(t *testing.T, m *ir.Module) {
			_, after := eliminate(t, m)
			if m.Dialect.Forms()[0] == ".ll" {
				_, after = passtest.Try(t, after, structurize.Strip)
			}
			source.Agree(t, seed, m, after)
		})
	}
}
