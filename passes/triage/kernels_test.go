package triage_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/lanes"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// kernelGrammar makes OpenCL kernels in which each lane writes only its own words. A capital
// letter after $ is a rule. The first alternative of each leads to no deeper nesting.
var kernelGrammar = map[byte][]string{
	'V': {"a", "b", "id", "n", "m", "s", "g", "(unsigned)c", "(unsigned)w", "3", "in[id]", "in[n & 7]"},
	'E': {"$V", "$V", "($V + $E)", "($V ^ $E)", "($V * $V)", "($E - $V)", "($V & $E)", "($V / ($V | 1))"},
	'C': {"(id + $V) & 1", "$E & 2", "$V < $V", "n > 2", "id == 5", "(id + a) % 3 == 1", "($C) && ($C)", "($C) || ($C)"},
	'S': {
		"out[id * 4 + 1] += $E;", "a = $E;", "b += $E;", "s += n;", "if ($C) { $S $S }", "if ($C) { $S } else { $S $S }",
		"for (unsigned i = 0; i < ($V & 3) && ++fuel < 40; i++) { $S $L }", "do { $S $L } while (($C) && ++fuel < 9);",
		"switch ($E & 3) { case 0: $S break; case 1: $S case 2: $S break; default: $S }",
		"if ($C) { out[id * 4 + 2] = $E; return; }", "if ($C) { $S goto end; }",
	},
	'L': {"b ^= $V;", "if ($C) break; $S", "if ($C) continue; $S", "$S"},
	'P': {
		"", "", "b += __builtin_amdgcn_readfirstlane(id + n);", "a += __builtin_amdgcn_workgroup_size_x() * g;",
		"unsigned p[4] = {n, m, id, 1}; p[id & 3] += 2; a += p[n & 3];", "__sync_fetch_and_add(out + 999, id);",
		`local unsigned t[64]; t[id] = id * n; __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
		__builtin_amdgcn_s_barrier(); a += t[id ^ 1];`,
	},
}

const kernelTemplate = `kernel void k(global unsigned *out, char c, global const unsigned *restrict in, unsigned n, short w, unsigned m) {
	unsigned id = __builtin_amdgcn_workitem_id_x(), g = __builtin_amdgcn_workgroup_id_x(), a = id, b = m, s = 0, fuel = 0;
	$P $S if (id & 1) { out[id * 4 + 3] += a; $S } $S $S
end: out[id * 4] = a + b + s;
}`

func expand(random *rand.Rand, text string, depth int) string {
	const deepest = 4
	return regexp.MustCompile(`\$[A-Z]`).ReplaceAllStringFunc(text, func(rule string) string {
		choices := kernelGrammar[rule[1]]
		if depth > deepest && rule != "$V" {
			choices = choices[:1]
		}
		return expand(random, choices[random.IntN(len(choices))], depth+1)
	})
}

// kernel returns clang's IR for a seed. Seeds vary the size of a wave, the level of optimization and whether values have names.
func kernel(t *testing.T, seed int) []byte {
	source := expand(rand.New(rand.NewPCG(uint64(seed), 0)), kernelTemplate, 1)
	code := peertest.Run(t, []byte(source), "clang-22", "-w", "-x", "cl", "-target", "amdgcn-amd-amdhsa", "-nogpulib",
		"-mcpu="+[]string{"gfx900", "gfx1030"}[seed%2], fmt.Sprint("-O", 1+seed/2%2),
		[]string{"-fdiscard-value-names", "-fno-discard-value-names"}[min(seed%3, 1)], "-S", "-emit-llvm", "-", "-o", "-")
	return peertest.Run(t, code, "opt-22", "-S", "-passes=internalize,globaldce", "-internalize-public-api-list=k")
}

// messages returns what a tool of LLVM's prints on standard error.
func messages(t *testing.T, input []byte, tool string, args ...string) []byte {
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), peertest.Tool(t, tool), args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &log
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
	return log.Bytes()
}

func backEndLog(t *testing.T, code []byte, more ...string) []byte {
	return messages(t, code, "llc-22", append(more, "-print-after-all", "-stop-before=amdgpu-isel", "-o", "-")...)
}

func TestKernelsAgainstLLC(t *testing.T) {
	for seed := range peertest.Scale(2, 100) {
		r := search(t, open(t, backEndLog(t, kernel(t, seed), []string{"-print-before-all", "-O2", "-O2"}[seed%3])))
		if r.Verdict != triage.Same || len(r.Vacuous) > 0 {
			t.Errorf("seed %d: %s", seed, r.Summary())
		}
	}
}

// The back end weakens the barrier of a workgroup that is one wave.
func TestKernelsOfARequiredSize(t *testing.T) {
	const source = `__attribute__((reqd_work_group_size(8, 8, 1))) kernel void k(global int *out, local int *t, long n) {
		int x = __builtin_amdgcn_workitem_id_x() + 8 * __builtin_amdgcn_workitem_id_y();
		t[x] = x * n; __builtin_amdgcn_s_barrier(); if (x < 40) out[x] = t[63 - x] * (short)n; }`
	code := peertest.Run(t, []byte(source), "clang-22", "-x", "cl", "-target", "amdgcn-amd-amdhsa", "-nogpulib",
		"-mcpu=gfx900", "-O2", "-S", "-emit-llvm", "-", "-o", "-")
	if r := search(t, open(t, backEndLog(t, code))); r.Verdict != triage.Same || len(r.Vacuous) > 0 {
		t.Error(r.Summary())
	}
}

var twoWays = regexp.MustCompile(`(br i1 %[\w.]+), (label %[\w.]+), (label %[\w.]+)`)

func TestAWrongEdgeIsBlamedOnStructurizeCFG(t *testing.T) {
	const banner = "*** IR Dump After Structurize control flow"
	count, blamed := peertest.Scale(1, 20), 0
	for seed := range count {
		log := backEndLog(t, kernel(t, seed))
		start := bytes.LastIndex(log, []byte(banner))
		at := twoWays.FindIndex(log[start:])
		from, to := start+at[0], start+at[1]
		wrong := slices.Concat(log[:from], twoWays.ReplaceAll(log[from:to], []byte("$1, $3, $2")), log[to:])
		if r := search(t, open(t, wrong)); r.Verdict == triage.Differs && strings.Contains(r.Summary(), ", structurizecfg") {
			blamed++
		} else {
			t.Logf("seed %d: %s", seed, r.Summary())
		}
	}
	if blamed < count-count/10 { // a branch may make no difference
		t.Errorf("only %d of %d were blamed", blamed, count)
	}
}

func TestDivergenceAgreesWithLLVM(t *testing.T) {
	counts := map[bool]int{}
	for seed := range peertest.Scale(3, 100) {
		tl := open(t, backEndLog(t, kernel(t, seed), "-print-module-scope"))
		for _, step := range []int{0, tl.Len() - 1} {
			m, err := tl.At(step)
			if err != nil {
				t.Fatal(err)
			}
			code, err := m.Dialect.Write(m, ".ll")
			if err != nil {
				t.Fatal(err)
			}
			x := flow.Analyze(m.Funcs[m.FuncNamed("k")])
			divergent := lanes.Divergent(m, x)
			blocks := strings.Split(string(messages(t, code, "opt-22", "-passes=print<uniformity>", "-disable-output")), "\nBLOCK ")
			for i, b := range x.Graph().Blocks {
				if len(x.Graph().Succs(b)) < 2 {
					continue
				}
				_, end, _ := strings.Cut(blocks[i+1], "TERMINATORS")
				want := strings.Contains(end, "DIVERGENT")
				counts[want]++
				if divergent[b] != want {
					t.Errorf("seed %d, step %d, block %s: LLVM says %t", seed, step, x.Func.Label(b), want)
				}
			}
		}
	}
	t.Logf("%d divergent branches and %d uniform ones", counts[true], counts[false])
}
