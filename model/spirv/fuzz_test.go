package spirv

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

func fuzzSeeds(f testing.TB) (texts [][]byte) {
	for _, path := range peertest.Cases(f, "cases/invalid_*.spvasm") {
		texts = append(texts, mustWrite(f, mustRead(f, peertest.Read(f, path), ""), textForm))
	}
	for seed := range uint64(6) {
		texts = append(texts, peertest.RandomProgram(seed, 8).Shader())
	}
	return append(texts, []byte(numberTypes+"%20 = OpConstant %9 0x1.8p+3\n%21 = OpExtInstImport \"GLSL.std.450\"\n"+
		"%22 = OpExtInst %7 %21 Sin %20\n%23 = OpSpecConstantOp %1 IAdd %20 %20\nOpUnknown(4999, 2) !1"))
}

func FuzzBinary(f *testing.F) {
	for _, text := range fuzzSeeds(f) {
		f.Add(mustWrite(f, mustRead(f, text, ""), binaryForm)[4:])
	}
	f.Fuzz(func(t *testing.T, rest []byte) {
		data := slices.Concat(binaryOf(0)[:4], rest)
		if m := exercise(t, data); m != nil && !bytes.Equal(mustWrite(t, m, binaryForm), data) {
			t.Error("the binary is not written back as it was")
		}
	})
}

func FuzzText(f *testing.F) {
	for _, text := range fuzzSeeds(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) { exercise(t, text) })
}

// Random bytes seldom make a function, so this garbles whole lines and ids.
func TestGarbledFunctions(t *testing.T) {
	seeds := fuzzSeeds(t)
	for seed := range peertest.Scale(400, 50_000) {
		rng := rand.New(rand.NewPCG(uint64(seed), 3))
		lines := strings.Split(string(seeds[seed%len(seeds)]), "\n")
		first := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "OpFunction ") })
		pick := func() int { return max(first, 0) + rng.IntN(len(lines)-max(first, 0)) }
		for range 1 + rng.IntN(4) {
			switch at, other := pick(), pick(); rng.IntN(6) {
			case 0:
				lines[at] = ""
			case 1:
				lines[at], lines[other] = lines[other], lines[at]
			case 2:
				lines = slices.Insert(lines, at, lines[other])
			default:
				if to, from := idsIn(lines[at]), idsIn(lines[other]); len(to) > 0 && len(from) > 0 {
					lines[at] = strings.Replace(lines[at]+" ", to[rng.IntN(len(to))]+" ", from[rng.IntN(len(from))]+" ", 1)
				}
			}
		}
		text := strings.Join(lines, "\n")
		if !t.Run("", func(t *testing.T) { exercise(t, []byte(text)) }) {
			t.Fatalf("seed %d:\n%s", seed, text)
		}
	}
}

func idsIn(line string) []string {
	return slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word[0] != '%' })
}

// exercise takes data through all that a user can do with it, if it is readable.
func exercise(t *testing.T, data []byte) *ir.Module {
	m, err := Read(data, Options{})
	if err != nil {
		if _, placed := errors.AsType[*ir.ReadError](err); !placed || strings.Contains(err.Error(), "\n") {
			t.Fatalf("a bad error: %v", err)
		}
		return nil
	}
	allTexts(m)
	mustRead(t, mustWrite(t, m, textForm), "")
	rules.Check(m, rules.Options{Structured: true})
	tl, err := timeline.Of(m, "input").Record(t.Context(), "structurize", "", structurize.Run)
	if err != nil {
		t.Fatal(err)
	}
	after, err := tl.At(tl.Len() - 1)
	if err != nil {
		t.Fatal(err)
	}
	mustRead(t, mustWrite(t, after, textForm), "")
	for _, p := range rules.Check(after, rules.Options{Structured: true}) {
		if rule, _ := rules.Lookup(p.Rule); rule.Structural() && p.Severity == rules.Error && !tl.Spans()[1].Failed {
			t.Errorf("after structurize: %s", p.Message)
		}
	}
	return m
}
