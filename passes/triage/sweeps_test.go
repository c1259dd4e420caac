package triage_test

import (
	"bytes"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// movesPayload is a real fault: spirv-opt drops a member of a ray's payload, which moves the next one.
const movesPayload = "spirv/SaschaWillems-Vulkan/glsl/raytracinggltf/closesthit.rchit.spv -Os"

func TestCorpusAgainstSPIRVOpt(t *testing.T) {
	tally, total := map[triage.Verdict]int{}, 0
	for i, f := range peertest.Corpus(t, "spirv") {
		if f.Verdict != "valid" || i%peertest.Scale(16, 1) != 0 {
			continue
		}
		module := peertest.Read(t, f.Path)
		if f.Form != "binary" {
			module = peertest.Run(t, module, "spirv-as", "--target-env", f.Env, "-o", "-", "-")
		}
		for _, level := range []string{"-O", "-Os"}[:peertest.Scale(1, 2)] {
			optimized, err := peertest.Try(t, module, "spirv-opt", "--target-env="+f.Env, level, "-", "-o", "-")
			if err != nil {
				t.Logf("skipped %s: %.80v", f.Name, err)
				continue
			}
			r := search(t, open(t, module, optimized))
			tally[r.Verdict]++
			total++
			if r.Verdict >= triage.Reconvergence && f.Name+" "+level != movesPayload {
				t.Errorf("%s %s: %s", f.Name, level, r.Summary())
			} else if r.Verdict != triage.Same {
				t.Logf("%s %s: %s", f.Name, level, r.Summary())
			}
		}
	}
	if t.Logf("of %d: %v", total, tally); tally[triage.Same]*100 < total*peertest.Scale(75, 97) {
		t.Error("too few are the same")
	}
}

// programs returns the project's C programs as LLVM IR that no pass has seen.
func programs(t testing.TB) (texts [][]byte) {
	for _, name := range []string{"memory.c", "scalars.c"} {
		path := filepath.Join(peertest.Root(t), "model", "interp", "testdata", name)
		texts = append(texts, peertest.Run(t, nil, "clang", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-", path))
	}
	return texts
}

// stderr returns the log that a tool writes.
func stderr(t testing.TB, input []byte, tool string, args ...string) []byte {
	t.Helper()
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), peertest.Tool(t, tool), args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &log
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
	return log.Bytes()
}

func TestCProgramsAgainstOpt(t *testing.T) {
	tally, total := map[triage.Verdict]int{}, 0
	for _, text := range programs(t)[:peertest.Scale(1, 2)] {
		tl := open(t, text, peertest.Run(t, text, "opt", "-O2", "-S"))
		m, _ := tl.At(0)
		for _, f := range m.Funcs {
			if !regexp.MustCompile(`define dso_local .*@` + f.Name + `\(`).Match(text) {
				continue
			}
			r, err := triage.Search(t.Context(), tl, triage.Options{Func: f.Name})
			if err != nil {
				t.Fatal(err)
			}
			if tally[r.Verdict], total = tally[r.Verdict]+1, total+1; r.Verdict != triage.Same {
				t.Errorf("%s: %s", f.Name, r.Summary())
			}
		}
		for _, flag := range []string{"-print-changed", "-print-after-all"}[:peertest.Scale(0, 2)] {
			r := search(t, open(t, stderr(t, text, "opt", "-O2", "-disable-output", flag)))
			if t.Logf("%s: %s in %d steps", flag, r.Summary(), r.Compared); r.Verdict > triage.Suspect {
				t.Errorf("%+v", r.Witness)
			}
		}
	}
	t.Logf("of %d functions: %v", total, tally)
}

// A fault is easy if one of easyInputs exposes it, and hard if only one of hardInputs does.
var (
	easyInputs = []uint32{0, 1, 2}
	hardInputs = []uint32{3, 5, 11, 77, 255, 1000, 65537, 123456789, 0x7fffffff, 0x80000000, 0x9e3779b1, 0xdeadbeef, 0xffffffff}
)

func TestMutants(t *testing.T) {
	const perProgram = 8
	var c [][]byte
	for _, text := range programs(t)[:peertest.Scale(0, 2)] {
		c = append(c, peertest.Run(t, text, "opt", "-S", "-passes=strip-dead-prototypes"), peertest.Run(t, text, "opt", "-S", "-passes=mem2reg,simplifycfg"))
	}
	wrong, found := map[string]int{}, map[string]int{}
	for seed := 0; wrong["easy"] < peertest.Scale(6, 500); seed++ {
		text, judge, size, ssa := []byte(nil), peertest.Runner(peertest.OnLLI), []int{10, 30, 100}[seed/3%3], []string{"--ssa"}[:seed/2%2]
		switch {
		case seed%3 == 0:
			text, judge = peertest.Gencfg(t, "structured", size, seed, ssa...), peertest.OnLavapipe
		case seed%3 == 1 || c == nil:
			text = peertest.Gencfg(t, []string{"reducible", "irreducible"}[seed%2], size, seed, append(ssa, "--format=ll-cpu")...)
		default:
			text = c[seed/3%len(c)]
		}
		rightOnEasy, _ := judge(t, text, easyInputs)
		rightOnHard := sync.OnceValues(func() (string, bool) { return judge(t, text, hardInputs) })
		for i := range uint64(peertest.Scale(3, perProgram)) {
			mutant, kind := peertest.Mutate(rand.New(rand.NewPCG(uint64(seed), i)), text, peertest.FlowMutations)
			got, valid := judge(t, mutant, easyInputs)
			if !valid {
				continue
			}
			level, right := "easy", rightOnEasy
			if got == right {
				level = "hard"
				right, _ = rightOnHard()
				got, _ = judge(t, mutant, hardInputs)
			}
			if got == right {
				continue
			}
			wrong[level]++
			if r := search(t, open(t, text, mutant)); r.Verdict == triage.Differs {
				found[level]++
			} else {
				t.Logf("seed %d, mutant %d, %s, %s: %s", seed, i, level, kind, r.Summary())
			}
		}
	}
	t.Logf("wrong: %v; found: %v", wrong, found)
	for level, count := range wrong {
		if found[level]*100 < count*95 {
			t.Errorf("too few of the %s faults were found", level)
		}
	}
}

func BenchmarkLog(b *testing.B) {
	module := assemble(b, peertest.Gencfg(b, "structured", 300, 1))
	log := stderr(b, module, "spirv-opt", "-O", "--print-all", "-", "-o", filepath.Join(b.TempDir(), "a.spv"))
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		if r := search(b, open(b, log)); !strings.HasPrefix(r.Summary(), "same") {
			b.Fatal(r.Summary())
		}
	}
}
