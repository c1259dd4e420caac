package rules_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
)

func TestCases(t *testing.T) {
	want := map[string][]string{
		"invalid_shared_merge_block":                    {"error merge-unique entry and inner both declare join"},
		"invalid_missing_selection_merge":               {"error branch-needs-merge entry branches to left and right with no selection merge. Declare join"},
		"invalid_back_edge_to_plain_block":              {"error back-edge-to-loop give top a loop merge with merge done and continue target latch"},
		"invalid_break_out_of_two_loops":                {"error structured-exit found jumps to outer_done, out of 2 loops"},
		"invalid_selection_exit_skips_merge":            {"error structured-exit early jumps to outer_join, out of selection inner but not through its merge inner_join"},
		"invalid_header_does_not_dominate_merge":        {"error header-dominates-merge entry → bypass → inner_join"},
		"invalid_loop_and_selection_merge_in_one_block": {"error merge-position head holds more than one merge declaration. Each declaration needs"},
		"invalid_switch_fallthrough_order":              {"error fallthrough-order lists two after one. List three directly after one"},
		"invalid_use_not_dominated_after_new_break":     {"error def-dominates-use next is defined in body and used in done, but the path guard → done"},
		"invalid_phi_names_old_predecessor":             {"error phi-parents Phi r in join takes a value from left, with no such edge, and none from split"},
		"invalid_block_before_its_dominator":            {"error block-order second is written before first"},
		"invalid_irreducible_two_entry_loop":            {"error back-edge-to-loop irreducible cycle: the cycle of ping and pong is entered by both entry → ping and entry → pong"},
		"invalid_three_independent_violations": {"error merge-unique entry and a_inner", "error branch-needs-merge b_head",
			"error structured-exit c_early jumps to c_outer_join"},
		"llc_invalid_early_returns.output":              {"error header-dominates-merge Give if_else_new_exit a merge block of its own"},
		"llc_invalid_switch_fallthrough_in_loop.output": {"error branch-needs-merge for_body_new_exit branches to unreachable and sw_epilog"},
		"llc_invalid_return_from_nested_loops.output": {"error one-back-edge the edge new_header_new_exit → for_cond goes back past it",
			"error switch-needs-merge new_header_new_exit"},
	}
	for _, path := range peertest.Cases(t, "cases/*.spvasm") {
		name := strings.TrimSuffix(filepath.Base(path), ".spvasm")
		t.Run(name, func(t *testing.T) {
			problems := check(t, read(t, peertest.Read(t, path), "vulkan1.3"))
			expect(t, problems, want[name]...)
		})
	}
}

func TestWholeModules(t *testing.T) {
	for name, want := range map[string]string{
		"debug_before_phi":   "error phi-position Move the phis to the start of m",
		"debug_before_value": "error def-dominates-use e uses late before",
		"global_uses_local":  "error def-dominates-use A global declaration uses shallow",
	} {
		expect(t, check(t, read(t, peertest.Read(t, "testdata/"+name+".spvasm"), "vulkan1.3")), want)
	}
}

func TestCorpus(t *testing.T) {
	for _, file := range peertest.Corpus(t, "spirv") {
		problems := check(t, read(t, peertest.Read(t, file.Path), file.Env))
		if (rules.Errors(problems) > 0) != (file.Verdict == "invalid-cfg") {
			t.Errorf("%s is %s, but has %d problems:%s", file.Name, file.Verdict, len(problems), listing(problems))
		} else if problems != nil {
			t.Log(file.Name, listing(problems))
		}
	}
}

// profiled is a dialect with another profile.
type profiled struct {
	ir.Dialect
	profile ir.Profile
}

func (d profiled) Profile(*ir.Module, *ir.Func) ir.Profile { return d.profile }

func TestProfiles(t *testing.T) {
	const (
		twice      = "a: if b b | b: %p = OpPhi %int %one %a %one %a; ret"
		conflict   = "a: %v = OpIAdd %int %one %one; if b b | b: %p = OpPhi %int %one %a %v %a; ret"
		unknown    = "a: %w = OpIAdd %int %v %v; OpBranchConditional %c %b %b | b: ret"
		disordered = "a: goto c | b: %v = OpVariable %ptr Function; ret | c: goto b"
		bare       = "a: if x y | x: ret | y: ret"
	)
	for _, c := range []struct {
		profile ir.Profile
		opt     rules.Options
		blocks  string
		want    []string
	}{
		{profile: ir.Profile{PhiPerEdge: true}, blocks: twice},
		{profile: ir.Profile{PhiPerEdge: true}, blocks: conflict, want: []string{"error phi-parents"}},
		{profile: ir.Profile{Unchecked: true}, opt: rules.Options{Structured: true}, blocks: conflict},
		{profile: ir.Profile{Open: true}, blocks: unknown},
		{blocks: unknown, want: []string{"error def-dominates-use uses v", "error def-dominates-use uses c"}},
		{profile: ir.Profile{FreeEntry: true}, blocks: "a: goto a"},
		{blocks: disordered},
		{profile: ir.Profile{Ordered: true}, blocks: disordered, want: []string{"error block-order", "error variable-position"}},
		{blocks: bare},
		{opt: rules.Options{Structured: true}, blocks: bare, want: []string{"error branch-needs-merge"}},
	} {
		m := *draw(t, c.blocks)
		m.Dialect = profiled{m.Dialect, c.profile}
		expect(t, rules.Check(&m, c.opt), c.want...)
	}
}

func TestPartialFunction(t *testing.T) {
	for blocks, want := range map[string][]string{
		"h: %p = OpPhi %int %one %gone %v %b; loop m c; if b m | b: %v = OpIAdd %int %p %far; if h away": nil,
		"h: goto b | b: %p = OpPhi %int %one %gone; ret":                                                 {"error phi-parents branch from h"},
	} {
		m := draw(t, blocks)
		m.Funcs[0].Partial = true
		expect(t, check(t, m), want...)
	}
}

func TestLongNamesAndListsAreCut(t *testing.T) {
	long := strings.Repeat("x", 5000)
	var blocks strings.Builder
	for i := range 500 {
		fmt.Fprintf(&blocks, "%s%d: goto m | ", long, i)
	}
	expect(t, check(t, draw(t, "a: goto m | "+blocks.String()+"m: %p = OpPhi %int %one %a; ret")), "error phi-parents … and 497 more")
}

func TestEveryRuleHasAnExample(t *testing.T) {
	examples := string(peertest.Read(t, "testdata/sketches.txt")) + string(peertest.Read(t, "testdata/llvm.txt"))
	elsewhere := []string{"limits", "masks-paired"} // see TestLimits, and package lanes
	for _, r := range rules.All() {
		if !strings.Contains(examples, " "+r.ID+" ") && !slices.Contains(elsewhere, r.ID) {
			t.Errorf("no sketch breaks %s", r.ID)
		}
	}
}

func TestTheManualListsTheRules(t *testing.T) {
	text := []byte("| Rule | Applies to | What must hold | Why |\n| --- | --- | --- | --- |\n")
	for _, r := range rules.All() {
		text = fmt.Appendf(text, "| `%s` | %s | %s | %s |\n", r.ID, r.Scope, r.Summary, r.Explanation)
	}
	peertest.Generated(t, "rules.md", string(text))
}
