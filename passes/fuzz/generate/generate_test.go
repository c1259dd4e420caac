package generate

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
)

func generator(t *testing.T, opt Options) *Generator {
	t.Helper()
	g, err := New(opt)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func read(t *testing.T, g *Generator, n int) (load.Input, *ir.Module) {
	t.Helper()
	file, err := g.Program(n)
	if err != nil {
		t.Fatal(err)
	}
	steps, err := load.Timeline(t.Context(), []load.Input{file}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := steps.At(0)
	if err != nil {
		t.Fatal(err)
	}
	return file, m
}

// eachKind runs a test on each form and shape, with and without subgroups.
func eachKind(t *testing.T, forms []Form, test func(*testing.T, *Generator)) {
	for _, form := range forms {
		for _, shape := range Shapes {
			for _, subgroup := range []bool{false, true} {
				if subgroup && (form == LLVM || form == DOT) {
					continue
				}
				t.Run(fmt.Sprint(form, "/", shape, "/", subgroup), func(t *testing.T) {
					t.Parallel()
					test(t, generator(t, Options{Form: form, Shape: shape, Blocks: 30, Seed: 7, Subgroup: subgroup}))
				})
			}
		}
	}
}

func TestProgramsKeepTheirPromises(t *testing.T) {
	eachKind(t, Forms, func(t *testing.T, g *Generator) {
		for n := range g.Small() + peertest.Scale(30, 2000) {
			file, m := read(t, g, n)
			if again, _ := g.Program(n); !bytes.Equal(file.Data, again.Data) {
				t.Fatalf("%s is another the second time", file.Name)
			}
			checkGraphs(t, g, file.Name, m)
			if g.Form != DOT {
				checkRuns(t, file.Name, m)
			}
		}
	})
}

func checkGraphs(t *testing.T, g *Generator, name string, m *ir.Module) {
	blocks, isIrreducible := 0, false
	for _, f := range m.Funcs {
		if f.Entry() == ir.NoBlock {
			continue
		}
		x := flow.Analyze(f)
		for b := range f.Blocks() {
			blocks++
			if !x.Graph().Reachable(b.ID) {
				t.Errorf("%s has an unreachable block", name)
			}
		}
		isIrreducible = isIrreducible || slices.ContainsFunc(x.Loops().All, (*flow.Loop).Irreducible)
		for _, id := range rules.Broken(m, x, rules.Options{}) {
			rule, _ := rules.Lookup(id)
			if !g.Form.IsSPIRV() || g.Shape == Structured || !rule.Structural() {
				t.Errorf("%s breaks %s", name, id)
			}
		}
	}
	if blocks > g.Blocks || isIrreducible != (g.Shape == Irreducible) {
		t.Errorf("%s has %d blocks, and irreducible is %v", name, blocks, isIrreducible)
	}
}

func checkRuns(t *testing.T, name string, m *ir.Module) {
	p, err := interp.Load(m)
	if err != nil {
		t.Fatal(name, err)
	}
	for _, e := range p.Entries() {
		for seed := uint64(1); seed < 60 && !e.Internal; seed += 7 {
			run := p.Routine(e.Name).Execute(t.Context(), interp.Seeded(seed), interp.Options{Fuel: 100_000})
			if !run.Usable() {
				t.Fatalf("%s on seed %d: %s%s", name, seed, run.Why, run.Flaw())
			}
		}
	}
}

func TestPeersAcceptThePrograms(t *testing.T) {
	eachKind(t, []Form{LLVM, VulkanLLVM, Binary, Assembly}, func(t *testing.T, g *Generator) {
		if g.Form.IsSPIRV() && g.Shape != Structured {
			return
		}
		for i := range peertest.Scale(8, 300) {
			file, _ := read(t, g, g.Small()*(i%2)+i)
			if !g.Form.IsSPIRV() {
				peertest.Run(t, file.Data, "opt", "-passes=verify", "-disable-output")
				continue
			}
			if g.Form == Assembly {
				file.Data = peertest.Run(t, file.Data, "spirv-as", "--target-env", "vulkan1.1", "-", "-o", "-")
			}
			if err := peertest.Validate(t, file.Data, "vulkan1.1"); err != nil {
				t.Errorf("%s: %v", file.Name, err)
			}
		}
	})
}

// canonical spells a graph in the least of its numberings.
func canonical(g graph) string {
	var least string
	enumerate(func(choose chooser, _ *[]int) {
		names := []int{0}
		for b := 1; b < len(g); b++ {
			names = slices.Insert(names, 1+choose(b), b)
		}
		renamed := make(graph, len(g))
		for b, succs := range g {
			for _, s := range succs {
				renamed[names[b]] = append(renamed[names[b]], names[s])
			}
			slices.Sort(renamed[names[b]])
		}
		if text := fmt.Sprint(renamed); least == "" || text < least {
			least = text
		}
	})
	return least
}

func TestNoSmallGraphIsLeftOut(t *testing.T) {
	for n := 1; n <= smallBlocks; n++ {
		listed := map[string]bool{}
		for _, g := range allGraphs(n) {
			listed[canonical(g)] = true
		}
		wanted := map[string]bool{}
		for edges := range 1 << (n * n) {
			g, isWanted := make(graph, n), true
			for e := range n * n {
				if edges>>e&1 == 1 {
					g[e/n] = append(g[e/n], e%n)
				}
			}
			for b, succs := range g {
				isReached := !g.dominates(-1, b)
				isWanted = isWanted && isReached && len(succs) <= 2 && !slices.Contains(succs, 0)
			}
			if isWanted && g.ranks() != nil {
				wanted[canonical(g)] = true
			}
		}
		for text := range wanted {
			if !listed[text] {
				t.Errorf("%s is missing", text)
			}
		}
		if len(listed) != len(wanted) {
			t.Errorf("%d graphs of %d blocks, want %d", len(listed), n, len(wanted))
		}
	}
}

func TestTheLimitsOnBlocksCanBeMet(t *testing.T) {
	for _, blocks := range []int{FewestBlocks, MostBlocks} {
		for _, shape := range Shapes {
			g := generator(t, Options{Form: LLVM, Shape: shape, Blocks: blocks})
			for n := range 3 {
				file, m := read(t, g, g.Small()+n)
				checkGraphs(t, g, file.Name, m)
				checkRuns(t, file.Name, m)
			}
		}
	}
}
