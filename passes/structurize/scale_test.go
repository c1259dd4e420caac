package structurize_test

import (
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

// graph returns a program whose blocks 1 to n have the successors given. Block
// 0 leads to the first, and two more blocks end it.
func graph(n int, succs func(b int) []int) peertest.Program {
	p := peertest.Program{Succs: [][]int{{1}}}
	for b := 1; b <= n; b++ {
		p.Succs = append(p.Succs, succs(b))
	}
	p.Succs = append(p.Succs, []int{n + 2}, nil)
	return p
}

// switchOf returns a switch over n cases, each with the successors given.
func switchOf(n int, succs func(b, end int) []int) peertest.Program {
	return graph(n+1, func(b int) []int {
		if b > 1 {
			return succs(b, n+2)
		}
		targets := make([]int, n+1)
		for i := range targets {
			targets[i] = n + 2 - i
		}
		return targets
	})
}

// ladder returns n rungs of two blocks.
func ladder(n int, rung func(at, end int) [2][]int) peertest.Program {
	return graph(2*n, func(b int) []int { return rung(b-(b-1)%2, 2*n+1)[(b-1)%2] })
}

// nest returns n blocks on the way in, and n on the way out.
func nest(n int, in, out func(b, partner int) []int) peertest.Program {
	return graph(2*n, func(b int) []int {
		if b <= n {
			return in(b, 2*n+1-b)
		}
		return out(b, 2*n+1-b)
	})
}

// twoWay is a row of blocks that is entered at both ends and runs both ways.
// Each cycle in it holds another with two entries.
func twoWay(n int) peertest.Program {
	return graph(n, func(b int) []int {
		if b == 1 {
			return []int{2, n}
		}
		return []int{b + 1, max(b-1, 2)}
	})
}

// Each shape is checked as it is, structurized, written, read, and checked and
// structurized again with wrong declarations. A ladder would nest past SPIR-V's
// limit if each test enclosed the rest.
func TestLargeShapes(t *testing.T) {
	long, deep, wide, rungs := peertest.Scale(1000, 100_000), peertest.Scale(100, 1000), peertest.Scale(200, 16_000), peertest.Scale(1100, 8000)
	onward, either := func(b, _ int) []int { return []int{b + 1} }, func(b, other int) []int { return []int{b + 1, other} }
	for name, p := range map[string]peertest.Program{
		"chain":                graph(long, func(b int) []int { return []int{b + 1} }),
		"nested ifs":           nest(deep, either, onward),
		"nested loops":         nest(deep, onward, either),
		"breaks out of all":    nest(deep, func(b, _ int) []int { return []int{b + 1, 2*deep + 1} }, either),
		"switch":               switchOf(wide, func(_, end int) []int { return []int{end} }),
		"cases fall through":   switchOf(wide, onward),
		"cases have two joins": switchOf(wide, func(_, end int) []int { return []int{end, end + 1} }),
		"cases form a cycle":   switchOf(wide, func(b, end int) []int { return []int{2 + (b-1)%wide, end} }),
		"two-way row":          twoWay(long / 5),
		"early returns":        ladder(rungs, func(at, _ int) [2][]int { return [2][]int{{at + 1, at + 2}, nil} }),
		"else if":              ladder(rungs, func(at, end int) [2][]int { return [2][]int{{at + 1, at + 2}, {end}} }),
		"switch default":       ladder(rungs, func(at, end int) [2][]int { return [2][]int{{at + 2, at + 1, end}, {end}} }),
		"loops in a row":       ladder(rungs, func(at, end int) [2][]int { return [2][]int{{at + 1, end}, {at, at + 2}} }),
		"skips":                ladder(rungs, func(at, end int) [2][]int { return [2][]int{{at + 1, at + 2}, {at + 2, min(at+3, end)}} }),
	} {
		t.Run(name, func(t *testing.T) {
			input := read(t, p.Shader(), "spv1.3")
			if valid := rules.Check(input, rules.Options{}) == nil; valid != (name == "chain") {
				t.Errorf("the input is valid: %v", valid)
			}
			_, m := structured(t, input)
			if blocks(m) > 4*len(p.Succs) {
				t.Errorf("%d blocks became %d", len(p.Succs), blocks(m))
			}
			_, broken := record(t, read(t, write(t, m, ".spv"), ""), misdeclare(1))
			if rules.Errors(rules.Check(broken, rules.Options{})) == 0 {
				t.Error("wrong declarations give no error")
			}
			structured(t, broken)
		})
	}
}

// Two switches lead into a ring, each to one half of its blocks.
func TestACycleWithMoreEntriesThanASwitchHasCases(t *testing.T) {
	const first, half = 4, 10_000
	p := graph(first-1+2*half, func(b int) (succs []int) {
		switch {
		case b == 1:
			return []int{2, 3}
		case b >= first:
			return []int{first + (b+1-first)%(2*half), first + 2*half}
		}
		for i := range half {
			succs = append(succs, first+(b-2)*half+i)
		}
		return succs
	})
	input := read(t, p.Shader(), "spv1.3")
	_, m := structured(t, input)
	if err := equiv.Alike(t.Context(), input, m, 64); err != nil {
		t.Error(err)
	}
}

func TestDeepTangleOnLavapipe(t *testing.T) {
	p := twoWay(90)
	p.SSA = true
	_, m := structured(t, read(t, p.Shader(), "spv1.3"))
	var inputs, want []uint32
	for input := uint32(0); len(inputs) < peertest.Scale(1, 8); input++ {
		_, short := p.Simulate(input, 600)
		if hash, ends := p.Simulate(input, 1200); ends && !short { // a walk that long goes deep
			inputs, want = append(inputs, input), append(want, hash, 0, 0)
		}
	}
	wantAnswers(t, m, inputs, want)
}

func BenchmarkRun(b *testing.B) {
	ll, err := llvm.Read(peertest.Gencfg(b, "irreducible", 10_000, 1, "--format=ll"), llvm.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct {
		name   string
		module *ir.Module
	}{
		{"stripped", read(b, peertest.Gencfg(b, "stripped", 10_000, 1, "--ssa"), "vulkan1.1")},
		{"irreducible", read(b, peertest.Gencfg(b, "irreducible", 10_000, 1, "--ssa"), "vulkan1.1")},
		{"irreducible LLVM", ll},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				record(b, c.module, structurize.Run)
			}
		})
	}
}
