package passes

import (
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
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
	all, rng := append(alone, "mem2reg,dce,loop-fission"), rand.New(rand.NewPCG(seed, 0))
	for range random {
		sequence := make([]string, 2+rng.IntN(5))
		for i := range sequence {
			sequence[i] = alone[rng.IntN(len(alone))]
		}
		all = append(all, strings.Join(sequence, ","))
	}
	return all
}

// refusals counts the functions that passes declined, and fails the test for
// one that the driver had to take back.
func refusals(t *testing.T, tl *timeline.Timeline) (n int64) {
	t.Helper()
	for i := range tl.Len() {
		if s := tl.Step(i); s.Failed {
			if n++; strings.Contains(s.Reason, "would break the rule") {
				t.Errorf("%s in %s: %s", s.Pass, s.Func, s.Reason)
			}
		}
	}
	return n
}

func TestCorpus(t *testing.T) {
	var files, runs, judged, refused atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d files, %d lists of passes, %d changed results judged, %d refusals", files.Load(), runs.Load(), judged.Load(), refused.Load())
	})
	for i, file := range append(peertest.Corpus(t, "spirv"), peertest.Corpus(t, "llvm")...) {
		if file.Verdict != "valid" && file.Verdict != "accepted" || i%peertest.Scale(16, 1) != 0 {
			continue
		}
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			env := file.Env
			if file.Verdict == "accepted" {
				env = ""
			}
			m := passtest.ReadFor(t, peertest.Read(t, file.Path), env)
			files.Add(1)
			for _, list := range lists(uint64(crc32.ChecksumIEEE([]byte(file.Name))), peertest.Scale(2, 8)) {
				tl := run(t, m, list)
				runs.Add(1)
				n, changed := refusals(t, tl), false
				refused.Add(n)
				for _, span := range tl.Spans() {
					changed = changed || span.Changed
				}
				if !changed || n > 0 && strings.Contains(list, "strip-merges") { // the merges may not be back
					continue
				}
				judged.Add(1)
				if err := passtest.Objection(t, passtest.At(t, tl, tl.Len()-1), env); err != nil {
					t.Errorf("-p %s: %.600v", list, err)
				}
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
