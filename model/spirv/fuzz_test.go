package spirv

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

func fuzzSeeds(f *testing.F) (texts [][]byte) {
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
		data := append(binaryOf(0)[:4], rest...)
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
