package structurize_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/spirv"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

func read(t testing.TB, text []byte, env string) *ir.Module {
	t.Helper()
	m, err := spirv.Read(text, spirv.Options{TargetEnv: env})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func record(t testing.TB, m *ir.Module, passes ...timeline.Pass) (*timeline.Timeline, *ir.Module) {
	t.Helper()
	tl := timeline.Of(m, "input")
	for _, pass := range passes {
		var err error
		if tl, err = tl.Record(t.Context(), "structurize", "", pass); err != nil {
			t.Fatal(err)
		}
	}
	m, err := tl.At(tl.Len() - 1)
	if err != nil {
		t.Fatal(err)
	}
	return tl, m
}

// structured runs passes, and demands a result that breaks no rule at all.
func structured(t testing.TB, m *ir.Module, passes ...timeline.Pass) (*timeline.Timeline, *ir.Module) {
	t.Helper()
	tl, m := record(t, m, append(passes, structurize.Run)...)
	for n := range tl.Len() {
		if s := tl.Step(n); s.Failed {
			t.Fatalf("refused: %s", s.Reason)
		}
	}
	changed := tl.Spans()[len(tl.Spans())-1].Changed
	for _, p := range rules.Check(m, rules.Options{Structured: true}) {
		if p.Severity == rules.Error || changed && len(m.Funcs) == 1 {
			t.Fatalf("%s[%s]: %s\n%.6000s", p.Severity, p.Rule, p.Message, write(t, m, m.Dialect.Forms()[0]))
		}
	}
	return tl, m
}

func write(t testing.TB, m *ir.Module, form string) []byte {
	t.Helper()
	data, err := m.Dialect.Write(m, form)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func validate(t testing.TB, m *ir.Module, env string) []byte {
	t.Helper()
	module := write(t, m, ".spv")
	if err := peertest.Validate(t, module, env); err != nil {
		t.Fatal(err)
	}
	return module
}

func blocks(m *ir.Module) int {
	n := 0
	for _, f := range m.Funcs {
		for range f.Blocks() {
			n++
		}
	}
	return n
}

func hasPhase(tl *timeline.Timeline, phase string) bool {
	for n := range tl.Len() {
		if tl.Step(n).Phase == phase {
			return true
		}
	}
	return false
}

func TestShapes(t *testing.T) {
	for _, c := range []struct {
		name, graph string
		added       int
	}{
		{"diamond", "0>1,2; 1>3; 2>3", 0},
		{"early returns", "0>1,2; 2>3,4; 4>5,6", 0},
		{"while with break and continue", "0>1; 1>2,6; 2>6,3; 3>5,4; 4>5; 5>1", 0},
		{"one-block loop", "0>1; 1>1,2", 0},
		{"work before a break", "0>1; 1>2,5; 2>3,4; 3>5; 4>1", 0},
		{"fall-through out of order", "0>4,1,2,3; 1>3; 2>4; 3>4", 0},
		{"fall-through by way of the default", "0>2,3,1,4; 1>2; 2>3; 3>4", 0},
		{"short circuit", "0>1,3; 1>2,3; 2>4; 3>4", 1},
		{"break out of two loops", "0>1; 1>2; 2>5,3; 3>2,4; 4>1,5", 1},
		{"endless loop whose header branches", "0>1; 1>2,3; 2>4; 3>4; 4>1", 2},
		{"switch that leaves a loop", "0>1; 1>2,1,3", 5},
		{"irreducible", "0>1,2; 1>2,3; 2>1", 3},
		{"exit past a deeper member", "0>3,1; 1>3,2; 2>4,3", 0},
		{"successor that is a header", "0>1,4; 1>3,2; 2>4,2; 3>4", 2},
		{"three-way funnel", "0>1,2; 1>3,5; 2>3,4; 3>5,4; 4>5", 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, ssa := range []bool{false, true} {
				p := peertest.ParseProgram(c.graph, ssa)
				_, m := structured(t, read(t, p.Shader(), "spv1.3"))
				if added := blocks(m) - len(p.Succs); added != c.added {
					t.Errorf("added %d blocks, want %d", added, c.added)
				}
			}
		})
	}
}

func TestRandomGraphsObeyTheRules(t *testing.T) {
	for seed := range uint64(peertest.Scale(500, 100000)) {
		p := peertest.RandomProgram(seed, []int{6, 12, 40}[seed%3])
		ok := t.Run("", func(t *testing.T) {
			_, m := structured(t, read(t, p.Shader(), "spv1.3"))
			if again, _ := record(t, m, structurize.Run); again.Spans()[1].Changed {
				t.Error("a second run changes the result")
			}
			structured(t, m, structurize.Strip)
		})
		if !ok {
			t.Fatalf("seed %d: %v", seed, p)
		}
	}
}

func TestGrowth(t *testing.T) {
	for family, most := range map[string]float64{"stripped": 1.15, "reducible": 2.0, "irreducible": 2.4} {
		var growth []float64
		plain, seeds := 0, peertest.Scale(3, 200)
		for seed := range seeds {
			tl, m := structured(t, read(t, peertest.Gencfg(t, family, 100, seed), "vulkan1.1"))
			growth = append(growth, float64(blocks(m))/100)
			if !hasPhase(tl, "repair exits") {
				plain++
			}
		}
		slices.Sort(growth)
		t.Logf("%s: median growth %.2f, at most %.2f; %d of %d need no selector", family, growth[seeds/2], growth[seeds-1], plain, seeds)
		if growth[seeds/2] > most || family == "stripped" && plain*100 < seeds*95 {
			t.Errorf("%s misses its target", family)
		}
	}
}

func TestCorpusIsRebuilt(t *testing.T) {
	for _, file := range peertest.Corpus(t, "spirv") {
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			m := read(t, peertest.Read(t, file.Path), file.Env)
			switch file.Verdict {
			case "valid":
				_, m = structured(t, m, structurize.Strip)
				validate(t, m, file.Env)
			case "invalid-cfg":
				_, m = structured(t, m)
				validate(t, m, file.Env)
			}
		})
	}
}

func TestInvalidCases(t *testing.T) {
	for _, path := range append(peertest.Cases(t, "cases/invalid_*.spvasm"), peertest.Cases(t, "cases/llc_*.output.spvasm")...) {
		t.Run(path[strings.LastIndex(path, "cases"):], func(t *testing.T) {
			m := read(t, peertest.Read(t, path), "vulkan1.3")
			if strings.Contains(path, "invalid_") && !strings.Contains(path, "llc_") {
				m = read(t, peertest.Read(t, path), "vulkan1.1")
			}
			if strings.Contains(path, "phi_names_old_predecessor") {
				tl, _ := record(t, m, structurize.Run)
				if s := tl.Step(1); !s.Failed || !strings.Contains(s.Reason, "edge from split") {
					t.Errorf("want a refusal that names the edge, got %q", s.Reason)
				}
				return
			}
			_, m = structured(t, m)
			validate(t, m, "spv1.6")
		})
	}
}
