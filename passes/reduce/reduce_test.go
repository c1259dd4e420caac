package reduce_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/passes/reduce"
)

func read(t *testing.T, data []byte, env string) *ir.Module {
	t.Helper()
	steps, err := load.Timeline(t.Context(), []load.Input{{Name: "input", Data: data}}, load.Options{TargetEnv: env})
	if err != nil {
		t.Fatal(err)
	}
	m, err := steps.At(0)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func write(t *testing.T, m *ir.Module, form string) []byte {
	t.Helper()
	data, err := m.Dialect.Write(m, form)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func run(t *testing.T, m *ir.Module, opt reduce.Options) *ir.Module {
	t.Helper()
	small, err := reduce.Run(t.Context(), m, opt)
	if err != nil {
		t.Fatal(err)
	}
	return small
}

func reported(m *ir.Module) (ids []string) {
	for _, p := range rules.Check(m, rules.Options{}) {
		ids = append(ids, p.Rule)
	}
	return ids
}

// keepsOnly reduces m by a rule, and checks the result as it is read back.
func keepsOnly(t *testing.T, m *ir.Module, rule string) (blocks int) {
	t.Helper()
	text := write(t, run(t, m, reduce.Options{Rule: rule}), ".spvasm")
	small, before := read(t, text, ""), reported(m)
	if now := reported(small); !slices.Contains(now, rule) || slices.ContainsFunc(now, func(id string) bool { return !slices.Contains(before, id) }) {
		t.Fatalf("%v became %v:\n%s", before, now, text)
	}
	return reduce.SizeOf(small).Blocks
}

func TestARetargetedBranchAmongAThousandBlocks(t *testing.T) {
	text := string(peertest.Read(t, peertest.Cases(t, "cases/large_nested*")[0]))
	jumps := regexp.MustCompile(`OpBranch (%\d+)`).FindAllStringSubmatchIndex(text, -1)
	labels := regexp.MustCompile(`(%\d+) = OpLabel`).FindAllStringSubmatch(text, -1)
	var sizes []int
	for seed := range peertest.Scale(6, 300) {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		jump := jumps[r.IntN(len(jumps))]
		to := r.IntN(len(labels))
		if seed%2 == 0 { // nearby
			to = min(max(strings.Count(text[:jump[0]], "OpLabel")+r.IntN(40)-20, 0), len(labels)-1)
		}
		m := read(t, []byte(text[:jump[2]]+labels[to][1]+text[jump[3]:]), "")
		if ids := reported(m); len(ids) > 0 {
			if sizes = append(sizes, keepsOnly(t, m, ids[0])); sizes[len(sizes)-1] > 12 {
				t.Errorf("seed %d, %v: %d blocks are left", seed, ids, sizes[len(sizes)-1])
			}
		}
	}
	slices.Sort(sizes)
	t.Logf("%d faults; blocks left: median %d, most %d", len(sizes), sizes[len(sizes)/2], slices.Max(sizes))
}

func TestEveryInvalidCaseKeepsItsRule(t *testing.T) {
	for _, path := range peertest.Cases(t, "cases/invalid_*") {
		m := read(t, peertest.Read(t, path), "")
		for _, rule := range reported(m) {
			if blocks := keepsOnly(t, m, rule); blocks > 8 {
				t.Errorf("%s, %s: %d blocks are left", filepath.Base(path), rule, blocks)
			}
		}
	}
}

// everyCandidate reduces m by a test that says yes at random, and has a real
// tool judge a share of the candidates and the result.
func everyCandidate(t *testing.T, m *ir.Module, judge func(*ir.Module) error) {
	r, tries := rand.New(rand.NewPCG(1, 2)), 0
	var failure error
	small := run(t, m, reduce.Options{Test: func(_ context.Context, c *ir.Module) (bool, error) {
		if tries++; tries%5 == 2 && tries < 30 && failure == nil {
			failure = judge(c)
		}
		return tries == 1 || tries < 200 && r.IntN(4) == 0, nil
	}})
	if err := errors.Join(failure, judge(small)); err != nil {
		t.Error(err)
	}
}

func someOfCorpus(t *testing.T, language string, test func(*testing.T, peertest.CorpusFile, *ir.Module)) {
	for i, file := range peertest.Corpus(t, language) {
		if (file.Verdict == "valid" || file.Verdict == "accepted") && i%peertest.Scale(16, 1) == 0 {
			t.Run(file.Name, func(t *testing.T) { test(t, file, read(t, peertest.Read(t, file.Path), strings.Trim(file.Env, "-"))) })
		}
	}
}

func TestValidShadersStayValid(t *testing.T) {
	someOfCorpus(t, "spirv", func(t *testing.T, file peertest.CorpusFile, m *ir.Module) {
		judge := func(c *ir.Module) error { return peertest.Validate(t, write(t, c, ".spv"), file.Env) }
		everyCandidate(t, m, judge)
		if err := judge(run(t, m, reduce.Options{Anonymize: true})); err != nil {
			t.Error("anonymized:", err)
		}
	})
}

func verify(t *testing.T, m *ir.Module) error {
	_, err := peertest.Try(t, write(t, m, ".ll"), "llvm-as", "--disable-output")
	return err
}

func TestValidLLVMStaysValid(t *testing.T) {
	someOfCorpus(t, "llvm", func(t *testing.T, _ peertest.CorpusFile, m *ir.Module) {
		everyCandidate(t, m, func(c *ir.Module) error { return verify(t, c) })
		if err := verify(t, run(t, m, reduce.Options{Anonymize: true})); err != nil {
			t.Error("anonymized:", err)
		}
	})
}

func TestACrashOfLLC(t *testing.T) {
	for seed := range peertest.Scale(1, 6) {
		family := []string{"irreducible", "reducible"}[seed%2]
		m := read(t, peertest.Gencfg(t, family, 100, seed, "--format=ll"), "")
		crashes := func(_ context.Context, c *ir.Module) (bool, error) {
			_, err := peertest.Try(t, write(t, c, ".ll"), "llc", "-O0", "-filetype=null", "--disable-symbolication")
			return err != nil && strings.Contains(err.Error(), "Stack dump"), nil
		}
		tries := 0
		small := run(t, m, reduce.Options{Test: crashes, Progress: func(_ *ir.Module, n int) { tries = n }})
		t.Logf("%s, seed %d: %+v after %d tries", family, seed, reduce.SizeOf(small), tries)
		if err := verify(t, small); err != nil || reduce.SizeOf(small).Blocks > 15 {
			t.Errorf("%v:\n%s", err, write(t, small, ".ll"))
		}
	}
}

const secretSource = `
struct SecretType { int secretField; virtual int secretMethod(); };
int secretGlobal = 3;
extern int secretImport(const char *);
inline int secretInline(int secretParam) { static int secretStatic; return secretStatic += secretParam; }
int secretFunction(SecretType *secretArg) {
  int secretLocal = 0;
  try { for (int i = 0; i < secretGlobal; i++) secretLocal += secretArg->secretMethod() + secretInline(i); }
  catch (...) { goto secretLabel; }
secretLabel:
  return secretImport("a secret string") + secretLocal + secretArg->secretField;
}`

const secretShader = `#version 450
#extension GL_EXT_debug_printf : enable
layout(binding = 0) buffer SecretBlock { uint secretField[]; } secretBuffer;
uint secretFunction(uint secretParam) { return secretParam + 1; }
void main() { uint secretLocal = secretFunction(secretBuffer.secretField[0]); debugPrintfEXT("secret %u", secretLocal); }`

func TestAnonymizeLeavesNoName(t *testing.T) {
	const escapes = "void secretUse(int *); void secretOwner() { int secretLocal = 1; secretUse(&secretLocal); }"
	inputs := [][]byte{peertest.Run(t, []byte(escapes), "clang", "-xc", "-g", "-O1", "-S", "-emit-llvm", "-o", "-", "-")}
	for _, level := range []string{"-O0", "-O2"} {
		inputs = append(inputs, peertest.Run(t, []byte(secretSource), "clang", "-xc++", "-g", level, "-fno-discard-value-names", "-fdebug-compilation-dir=secret", "-S", "-emit-llvm", "-o-", "-"))
	}
	for _, debug := range []string{"-g", "-gVS"} {
		out := filepath.Join(t.TempDir(), "a.spv")
		peertest.Run(t, []byte(secretShader), "glslang", "-V", debug, "-e", "secretEntry", "--source-entrypoint", "main", "--stdin", "-S", "comp", "-o", out)
		inputs = append(inputs, peertest.Read(t, out))
	}
	for _, input := range inputs {
		m := run(t, read(t, input, ""), reduce.Options{Anonymize: true})
		text := write(t, m, m.Dialect.Forms()[0])
		if !bytes.Contains(input, []byte("secret")) || bytes.Contains(bytes.ToLower(text), []byte("secret")) {
			t.Errorf("a name is left:\n%s", text)
		}
		if len(m.Dialect.Forms()) == 1 {
			if err := verify(t, m); err != nil {
				t.Errorf("%v\n%s", err, text)
			}
		} else if err := peertest.Validate(t, write(t, m, ".spv"), "vulkan1.1"); err != nil {
			t.Errorf("%v\n%s", err, text)
		}
	}
}

func TestCancellingGivesTheBestSoFar(t *testing.T) {
	m := read(t, peertest.Read(t, peertest.Cases(t, "cases/large_nested*")[0]), "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	best, err := reduce.Run(ctx, m, reduce.Options{Test: func(_ context.Context, c *ir.Module) (bool, error) {
		blocks := reduce.SizeOf(c).Blocks
		if 300 < blocks && blocks < 900 {
			cancel()
		}
		return blocks > 300, nil
	}})
	if !errors.Is(err, context.Canceled) || reduce.SizeOf(best).Blocks >= 900 {
		t.Errorf("%+v, %v", reduce.SizeOf(best), err)
	}
}
