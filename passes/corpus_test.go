package passes

import (
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
	"github.com/cfgstep/cfgstep/passes/triage"
)

func run(t testing.TB, m *ir.Module, list string) *timeline.Timeline {
	t.Helper()
	calls, err := Parse(list)
	if err != nil {
		t.Fatal(err)
	}
	tl, err := Run(t.Context(), timeline.Of(m, "input"), calls, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return tl
}

// lists returns each pass of the table alone, and some random sequences. A pass
// that breaks the rules is followed by the one that restores them.
func lists(seed uint64, random int) []string {
	var alone []string
	for _, p := range table {
		if p.breaksRules {
			p.Name += ",structurize"
		}
		alone = append(alone, p.Name)
	}
	all := append([]string{"mem2reg,dce,loop-fission"}, alone...)
	rng := rand.New(rand.NewPCG(seed, 0))
	for range random {
		sequence := make([]string, 2+rng.IntN(5))
		for i := range sequence {
			sequence[i] = alone[rng.IntN(len(alone))]
		}
		all = append(all, strings.Join(sequence, ","))
	}
	return all
}

// A tally counts what a sweep saw, by name.
type tally struct {
	sync.Mutex
	counts map[string]int
}

func (c *tally) add(what string) {
	c.Lock()
	defer c.Unlock()
	c.counts[what]++
}

// allowedRefusals lists, by pass, a part of each reason for which it may refuse a valid function. Each is a limit that
// the pass's page states.
var allowedRefusals = map[string][]string{
	"structurize":  {"whose edges cannot be rerouted"},
	"goto-elim":    {"whose edges cannot be rerouted"},
	"split-nodes":  {"whose edges cannot be rerouted", "which lanes run it together", "times its"},
	"stack-layout": {"needs Yul"},
}

// checkRefusals fails for each refusal that is not allowed, and reports whether there was any refusal.
func checkRefusals(t *testing.T, tl *timeline.Timeline, list string, seen *tally) (refused bool) {
	for n := range tl.Len() {
		s := tl.Step(n)
		if !s.Failed {
			continue
		}
		refused = true
		seen.add("functions refused by " + s.Pass)
		given := func(reason string) bool { return strings.Contains(s.Reason, reason) }
		if !slices.ContainsFunc(allowedRefusals[s.Pass], given) {
			t.Errorf("-p %s: %s refuses %s: %s", list, s.Pass, s.Func, s.Reason)
		}
	}
	return refused
}

// vulkanFor gives the first Vulkan that takes each version of SPIR-V.
var vulkanFor = map[string]string{
	"spv1.0": "vulkan1.0", "spv1.1": "vulkan1.1", "spv1.2": "vulkan1.1", "spv1.3": "vulkan1.1",
	"spv1.4": "vulkan1.1spv1.4", "spv1.5": "vulkan1.2", "spv1.6": "vulkan1.3",
}

// strictestEnv returns the Vulkan environment of a module if it is valid there, and else its own. Vulkan only adds
// rules.
func strictestEnv(t *testing.T, m *ir.Module, env string) string {
	if vulkan, ok := vulkanFor[env]; ok && passtest.Objection(t, m, vulkan) == nil {
		return vulkan
	}
	return env
}

// judge runs passes on a valid module. If they change it, spirv-val or llvm-as
// must accept the result, and triage must find nothing against it. A result
// that is among those judged already is skipped.
func judge(t *testing.T, m *ir.Module, env, list string, seen *tally, judged map[string]bool) {
	tl := run(t, m, list)
	refused := checkRefusals(t, tl, list, seen)
	seen.add("lists run")
	changed := false
	for _, span := range tl.Spans()[1:] {
		if span.Changed {
			changed = true
			seen.add("changes by " + span.Pass)
		}
	}
	mergesLost := refused && strings.Contains(list, "strip-merges")
	if !changed || mergesLost {
		return
	}
	after := passtest.At(t, tl, tl.Len()-1)
	text := passtest.Text(t, after)
	if judged[text] {
		return
	}
	judged[text] = true
	if err := passtest.Objection(t, after, env); err != nil {
		t.Errorf("-p %s: %.600v", list, err)
	}
	result, err := triage.Pair(t.Context(), tl, 0, tl.Len()-1, triage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	seen.add("results that triage calls " + result.Verdict.String())
	if result.Verdict >= triage.Differs {
		t.Errorf("-p %s: %.600s", list, result.Summary())
	} else if result.Verdict >= triage.Suspect {
		t.Logf("-p %s: %.600s", list, result.Summary())
	}
}

func TestCorpus(t *testing.T) {
	seen := &tally{counts: map[string]int{}}
	t.Cleanup(func() {
		for _, what := range slices.Sorted(maps.Keys(seen.counts)) {
			t.Log(seen.counts[what], what)
		}
		const sample = 10 // files, among which each of these passes has work to do
		for _, pass := range []string{"structurize", "goto-elim", "mem2reg", "reg2mem", "copy-prop", "dce"} {
			if seen.counts["files"] >= sample && seen.counts["changes by "+pass] == 0 {
				t.Errorf("%s changed no file", pass)
			}
		}
	})
	for i, file := range append(peertest.Corpus(t, "spirv"), peertest.Corpus(t, "llvm")...) {
		if file.Verdict != "valid" && file.Verdict != "accepted" || i%peertest.Scale(24, 1) != 0 {
			continue
		}
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			env := file.Env
			if file.Verdict == "accepted" {
				env = ""
			}
			m := passtest.ReadFor(t, peertest.Read(t, file.Path), env)
			env = strictestEnv(t, m, env)
			seen.add("files")
			if strings.HasPrefix(env, "vulkan") {
				seen.add("files judged for Vulkan")
			}
			judged := map[string]bool{}
			for _, list := range lists(uint64(crc32.ChecksumIEEE([]byte(file.Name))), peertest.Scale(2, 4)) {
				judge(t, m, env, list, seen, judged)
			}
		})
	}
}

func TestBrokenInputIsHandledOrRefused(t *testing.T) {
	for _, path := range append(peertest.Cases(t, "cases/invalid_*"), peertest.Cases(t, "cases/*.ll")...) {
		m := passtest.Read(t, peertest.Read(t, path))
		for _, list := range lists(1, 4) {
			tl := run(t, m, list)
			for n := range tl.Len() {
				if s := tl.Step(n); s.Reason == "" {
					t.Errorf("%s -p %s: step %d gives no reason", path, list, n)
				} else if _, err := Parse(s.Needs); err != nil {
					t.Errorf("%s -p %s: step %d needs %v", path, list, n, err)
				}
			}
		}
	}
}
