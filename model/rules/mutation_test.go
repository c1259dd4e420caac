package rules_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
)

// A mutator makes random mistakes in one function.
type mutator struct {
	*ir.Editor
	rng    *rand.Rand
	blocks []ir.BlockID
	edge   rules.Edge // that retargetBranch made last
	log    []string
}

var mistakes = []struct {
	name string
	make func(*mutator) bool
}{
	{"retarget a branch", (*mutator).retargetBranch},
	{"retarget a merge", (*mutator).retargetMerge},
	{"move a merge", (*mutator).moveMerge},
	{"drop a merge", (*mutator).dropMerge},
	{"move a block", (*mutator).moveBlock},
}

// mutate opens a function of m, picking larger ones more often.
func mutate(m *ir.Module, seed int) *mutator {
	mu := &mutator{Editor: ir.NewEditor(m), rng: rand.New(rand.NewPCG(uint64(seed), 2))}
	var owners []int
	for i, f := range m.Funcs {
		for range f.Blocks() {
			owners = append(owners, i)
		}
	}
	mu.Open(owners[mu.rng.IntN(len(owners))])
	mu.blocks = flow.New(mu.Func()).Blocks
	return mu
}

func (mu *mutator) note(verb string, blocks ...ir.BlockID) bool {
	for _, b := range blocks {
		verb += " " + mu.Func().Label(b)
	}
	mu.log = append(mu.log, verb)
	return true
}

func (mu *mutator) anyBlock() ir.BlockID { return mu.blocks[mu.rng.IntN(len(mu.blocks))] }

// near picks a block close to b in the file half the time, since those
// mistakes are the likeliest to be nearly valid.
func (mu *mutator) near(b ir.BlockID) ir.BlockID {
	if i := slices.Index(mu.blocks, b) + mu.rng.IntN(9) - 3; mu.rng.IntN(2) == 0 && 0 <= i && i < len(mu.blocks) {
		return mu.blocks[i]
	}
	return mu.anyBlock()
}

// pick finds a random instruction that has targets and is of a wanted kind.
func (mu *mutator) pick(wanted func(ir.Kind) bool) (b ir.BlockID, at int, ok bool) {
	for range 50 {
		b = mu.anyBlock()
		at = slices.IndexFunc(mu.Block(b).Instrs, func(in *ir.Instr) bool {
			return wanted(in.Kind) && in.Targets != nil
		})
		if at >= 0 {
			return b, at, true
		}
	}
	return b, at, false
}

func (mu *mutator) retarget(wanted func(ir.Kind) bool, verb string) bool {
	b, at, ok := mu.pick(wanted)
	if !ok || len(mu.Block(b).Instrs[at].Targets) == 0 {
		return false
	}
	in := mu.Block(b).Instrs[at].Copy()
	target := &in.Targets[mu.rng.IntN(len(in.Targets))]
	old := *target
	*target = mu.near(b)
	mu.Replace(b, at, in)
	mu.edge = rules.Edge{From: b, To: *target}
	return *target != old && mu.note(verb, b, old, *target)
}

func (mu *mutator) retargetBranch() bool { return mu.retarget(ir.Kind.IsTerminator, "branch") }

func (mu *mutator) retargetMerge() bool { return mu.retarget(ir.Kind.IsMerge, "merge") }

func (mu *mutator) dropMerge() bool {
	b, at, ok := mu.pick(ir.Kind.IsMerge)
	if ok {
		mu.Remove(b, at)
	}
	return ok && mu.note("drop", b)
}

func (mu *mutator) moveMerge() bool {
	b, at, ok := mu.pick(ir.Kind.IsMerge)
	to := mu.near(b)
	if !ok || to == b {
		return false
	}
	mu.Move(b, at, to, len(mu.Block(to).Instrs)-1)
	return mu.note("move merge", b, to)
}

func (mu *mutator) moveBlock() bool {
	b := mu.anyBlock()
	after := mu.near(b)
	if after == b {
		return false
	}
	mu.MoveBlock(b, after)
	return mu.note("move block", b, after)
}

type original struct {
	name, env string
	module    *ir.Module
}

func generated(t *testing.T) (all []original) {
	for seed := range peertest.Scale(8, 120) {
		family := []string{"structured", "nested", "structured", "structured"}[seed%4]
		blocks := []int{12, 25, 60}[seed%3]
		more := []string{"--ssa"}[:seed/4%2]
		text := peertest.Gencfg(t, family, blocks, seed, more...)
		all = append(all,
			original{fmt.Sprint(family, " ", blocks, " seed ", seed, more), "vulkan1.1", read(t, text, "vulkan1.1")})
	}
	return all
}

func shaders(t *testing.T) (all []original) {
	for _, file := range peertest.Corpus(t, "spirv") {
		if data := peertest.Read(t, file.Path); file.Verdict == "valid" && len(data) < 60_000 {
			m := read(t, data, file.Env)
			if slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return len(f.Labels) > 3 }) {
				all = append(all, original{file.Name, file.Env, m})
			}
		}
	}
	return all
}

func large(t *testing.T) []original {
	path := peertest.Cases(t, "cases/large_nested_without_names.spvasm")[0]
	return []original{{"large", "vulkan1.1", read(t, peertest.Read(t, path), "vulkan1.1")}}
}

// sketchy returns the sketches that are valid, or would be but for one edge or
// declaration. Mutations of them reach the odd corners.
func sketchy(t *testing.T) (all []original) {
	for _, s := range sketches(t) {
		if !strings.Contains(s.blocks, "Op") && !strings.Contains(s.blocks, "gone") &&
			!strings.HasPrefix(s.title, "shape") {
			all = append(all, original{s.title, s.env(), read(t, s.assemble(), s.env())})
		}
	}
	return all
}

// agree compares our verdict with the validator's, and reports whether it is "valid".
func agree(t *testing.T, o original, mu *mutator) bool {
	t.Helper()
	m := mu.Snapshot()
	binary, err := m.Dialect.Write(m, ".spv")
	if err != nil {
		t.Fatal(err)
	}
	problems, verdict := check(t, m), peertest.Validate(t, binary, o.env)
	if (rules.Errors(problems) > 0) != (verdict != nil) {
		t.Errorf("%s, %q: the validator says %.300v, and we say:%s", o.name, mu.log, verdict, listing(problems))
	}
	return verdict == nil
}

// TestMutationsAgainstValidator makes up to three mistakes at a time. A mutant
// that is still valid is mutated further, which leads to unusual valid shapes.
func TestMutationsAgainstValidator(t *testing.T) {
	for name, source := range map[string]func(*testing.T) []original{"generated": generated, "corpus": shaders,
		"sketches": sketchy} {
		t.Run(name, func(t *testing.T) {
			originals := source(t)
			valid := 0
			total := peertest.Scale(100, 4000)
			for seed := range total {
				o := &originals[seed%len(originals)]
				mu := mutate(o.module, seed)
				for range max(1, mu.rng.IntN(6)-2) {
					mistakes[max(0, mu.rng.IntN(len(mistakes)+2)-2)].make(mu)
				}
				if agree(t, *o, mu) {
					valid++
					o.module, o.name = mu.Snapshot(), fmt.Sprintf("%s, %q", o.name, mu.log)
				}
			}
			t.Logf("%d mutants of %d modules, %d of them valid", total, len(originals), valid)
		})
	}
}

// A score counts how often something went right.
type score struct{ right, all int }

func (s score) plus(right bool) score {
	if right {
		s.right++
	}
	return score{s.right, s.all + 1}
}

func (s score) atLeast(t *testing.T, what string, percent int) {
	t.Helper()
	t.Logf("%s: %d of %d, %.1f%%", what, s.right, s.all, 100*float64(s.right)/float64(s.all))
	if s.all == 0 || 100*s.right < percent*s.all {
		t.Errorf("%s: below %d%%", what, percent)
	}
}

func errorsOf(t *testing.T, m *ir.Module) []rules.Problem {
	return slices.DeleteFunc(check(t, m), func(p rules.Problem) bool { return p.Severity != rules.Error })
}

func TestOneMistakeGivesOneError(t *testing.T) {
	for _, source := range []struct {
		name    string
		modules func(*testing.T) []original
		mutants int
	}{
		{"generated", generated, peertest.Scale(1000, 10_000)},
		{"corpus", shaders, peertest.Scale(1000, 10_000)},
		{"large", large, peertest.Scale(250, 3000)},
	} {
		t.Run(source.name, func(t *testing.T) {
			originals, scores := source.modules(t), map[string]score{}
			var total, blamed score
			for seed := range source.mutants {
				o := originals[seed/len(mistakes)%len(originals)]
				mu, mistake := mutate(o.module, seed), mistakes[seed%len(mistakes)]
				if !mistake.make(mu) {
					continue
				}
				errors := errorsOf(t, mu.Snapshot())
				if len(errors) == 0 {
					continue
				}
				total, scores[mistake.name] = total.plus(len(errors) == 1), scores[mistake.name].plus(len(errors) == 1)
				if mistake.name == "retarget a branch" {
					blamed = blamed.plus(slices.Index(errors[0].Edges, mu.edge) == 0)
				}
			}
			for _, name := range slices.Sorted(maps.Keys(scores)) {
				scores[name].atLeast(t, name, 95)
			}
			total.atLeast(t, "one error", 99)
			blamed.atLeast(t, "the first edge is the retargeted one", 97)
		})
	}
}

// TestIndependentMistakesAllShow makes two mistakes in one function, each of
// which alone gives one error, on blocks that the other's error does not name.
func TestIndependentMistakesAllShow(t *testing.T) {
	originals := generated(t)
	var shown, exact score
	for seed := range peertest.Scale(600, 10_000) {
		m := originals[seed%len(originals)].module
		both, named := mutate(m, seed), map[ir.BlockID]int{}
		independent := true
		for i := range 2 {
			alone, mistake := mutate(m, 2*seed+i), mistakes[both.rng.IntN(len(mistakes)-1)]
			mistake.make(alone)
			errors := errorsOf(t, alone.Snapshot())
			independent = independent && len(errors) == 1
			if !independent {
				break
			}
			for _, b := range errors[0].Blocks {
				named[b]++
				independent = independent && named[b] == 1
			}
			again := mutate(m, 2*seed+i)
			again.Editor = both.Editor
			independent = independent && mistake.make(again) && slices.Equal(again.log, alone.log)
			both.log = append(both.log, again.log...)
		}
		if independent {
			errors := errorsOf(t, both.Snapshot())
			shown, exact = shown.plus(len(errors) >= 2), exact.plus(len(errors) == 2)
		}
	}
	shown.atLeast(t, "at least two errors", 93)
	exact.atLeast(t, "exactly two errors", 90)
}

func BenchmarkCheck(b *testing.B) {
	valid := read(b, peertest.Gencfg(b, "structured", 10_000, 1), "vulkan1.1")
	mu := mutate(valid, 1)
	mu.retargetBranch()
	for _, c := range []struct {
		name   string
		module *ir.Module
	}{
		{"valid", valid},
		{"one wrong edge", mu.Snapshot()},
		{"no declarations", read(b, peertest.Gencfg(b, "irreducible", 10_000, 1), "vulkan1.1")},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				rules.Check(c.module, rules.Options{})
			}
		})
	}
}
