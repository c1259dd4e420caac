package passes

import (
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/spirv"
	"github.com/cfgstep/cfgstep/model/timeline"
)

func TestResultsAreVerified(t *testing.T) {
	harmless := func(r *timeline.Recorder) error {
		r.Append(r.NewBlock("dead", r.Func().Entry()), ir.Instr{Kind: ir.Unreachable})
		r.Step("A block is added.")
		return nil
	}
	harmful := func(r *timeline.Recorder) error {
		r.NewBlock("open", r.Func().Entry())
		r.Step("A block is begun.")
		return nil
	}
	m, err := spirv.Read(peertest.ParseProgram("0>1,2; 1>3; 2>3", false).Shader(), spirv.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name string
		pass Pass
		rule string // for which the result is discarded
	}{
		{"an old fault stays", Pass{run: plain(harmless)}, ""},
		{"a new fault", Pass{run: plain(harmful)}, "block-shape"},
		{"a fault on purpose", Pass{run: plain(harmful), breaksRules: true}, ""},
		{"an old fault that should have gone", Pass{run: plain(harmless), structures: true}, "branch-needs-merge"},
	} {
		tl, err := Run(t.Context(), timeline.Of(m, "input"), []Call{{pass: c.pass, text: "test"}}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		span, reason := tl.Spans()[1], tl.Step(1).Reason
		if discarded := c.rule != ""; span.Failed != discarded || span.Changed == discarded || !strings.Contains(reason, c.rule) {
			t.Errorf("%s: got %+v, %q", c.name, span, reason)
		}
	}
}
