package passes

import (
	"context"
	"errors"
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
		tl, err := Run(t.Context(), timeline.Of(m, "input"), []Call{{c.pass, "test", c.pass.run.standard}}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		span, reason := tl.Spans()[1], tl.Step(1).Reason
		if discarded := c.rule != ""; span.Failed != discarded || span.Changed == discarded || !strings.Contains(reason, c.rule) {
			t.Errorf("%s: got %+v, %q", c.name, span, reason)
		}
	}
}

func TestARowMayTakeTheWholeModule(t *testing.T) {
	read := func(graph string) (*ir.Module, error) {
		return spirv.Read(peertest.ParseProgram(graph, false).Shader(), spirv.Options{})
	}
	graph := typedOption[string]{parse: func(text string) (string, bool) { return text, true }}
	row := Pass{Name: "replace", run: wholeModule(graph, func(graph string) ModulePass {
		return func(_ context.Context, p Program) (Program, error) {
			switch graph {
			case "":
				return p, nil
			case "nothing":
				return Program{}, errors.New("no graph")
			}
			m, err := read(graph)
			return Program{Module: m}, err
		}
	})}
	input, err := read("0>1")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]timeline.Kind{
		"replace": timeline.Finding, "replace=nothing": timeline.Refusal, "replace=0>1,2; 1>3; 2>3": timeline.Edit,
	} {
		call, err := row.call(text)
		if err != nil {
			t.Fatal(err)
		}
		next, err := parseCall("structurize")
		if err != nil {
			t.Fatal(err)
		}
		tl, err := Run(t.Context(), timeline.Of(input, "input"), []Call{call, next}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		m, err := tl.At(1)
		spans, replaced := tl.Spans(), want == timeline.Edit
		if err != nil || tl.Step(1).Kind != want || (m != input) != replaced || spans[1].Failed != (want == timeline.Refusal) {
			t.Errorf("%s gives %+v (%v)", text, spans[1], err)
		}
		if replaced && !spans[2].Changed {
			t.Errorf("the pass after %s did not get its result", text)
		}
	}
}
