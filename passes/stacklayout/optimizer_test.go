package stacklayout

import (
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/copyprop"
	"github.com/cfgstep/cfgstep/passes/gotoelim"
	"github.com/cfgstep/cfgstep/passes/ssa"
	"github.com/cfgstep/cfgstep/passes/structurize"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// judge returns what triage makes of two versions of a program.
func judge(t *testing.T, before, after string, opt triage.Options) *triage.Result {
	t.Helper()
	later := *timeline.Of(read(t, after), "after.yul").Step(0)
	later.Kind, later.Changed = timeline.Edit, true
	r, err := triage.Search(t.Context(), timeline.Of(read(t, before), "before.yul").Extend(later), opt)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAContractThatCallsOthers(t *testing.T) {
	text := string(peertest.Read(t, "testdata/relay.sol"))
	faults := [][2]string{{"total + data.length", "1 + data.length"}, {"had ^ address(this).balance", "had ^ had"}}
	sources := []source{{Text: text, Solidity: true, Optimize: true}}
	for _, fault := range faults[:peertest.Scale(1, len(faults))] {
		sources = append(sources, source{Text: strings.Replace(text, fault[0], fault[1], 1), Solidity: true, Optimize: true})
	}
	all := askPeer[compiled](t, "compile", sources)
	for i, c := range all {
		if c.Error != "" {
			t.Fatal(c.Error)
		}
		r := judge(t, "IR:\n"+all[0].IR, "Optimized IR:\n"+c.Yul, triage.Options{})
		if want := []triage.Verdict{triage.Same, triage.Differs}[min(i, 1)]; r.Verdict != want {
			t.Errorf("version %d: %s", i, r.Summary())
		}
	}
}

func TestAContractBeforeAndAfterTheOptimizer(t *testing.T) {
	c := askPeer[compiled](t, "compile", []source{{Text: string(peertest.Read(t, "testdata/token.sol")), Solidity: true, Optimize: true}})[0]
	if c.Error != "" {
		t.Fatal(c.Error)
	}
	before, after := "IR:\n"+c.IR, "Optimized IR:\n"+c.Yul
	replayAll(t, "the IR", read(t, before))
	replayAll(t, "the optimized IR", read(t, after))
	r := judge(t, before, after, triage.Options{})
	if t.Log(r.Summary()); r.Verdict != triage.Same || len(r.Evidence.Missed)*4 > r.Evidence.Edges {
		t.Errorf("a false alarm, or too little is covered: %v", r.Evidence.Missed)
	}
	for _, fault := range [][3]string{{"77)", "78)", "outcome"}, {"log3(", "log3(32, 0, 0, 0, 0) log3(", "log 1"}} {
		broken := strings.Replace(strings.Replace(after, "0x4d)", "77)", 1), fault[0], fault[1], 1)
		r := judge(t, before, broken, triage.Options{})
		if r.Verdict != triage.Differs || r.Witness.What != fault[2] {
			t.Fatalf("with %s: %s", fault[1], r.Summary())
		}
		if again := judge(t, before, broken, triage.Options{Input: r.Witness.Input}); again.Summary() != r.Summary() {
			t.Errorf("the input %v gives %s, not %s", r.Witness.Input, again.Summary(), r.Summary())
		}
	}
}

func TestTheOptimizerRaisesNoAlarm(t *testing.T) {
	sweep := func(t *testing.T, sources []source) {
		for i := range sources {
			sources[i].Optimize = true
		}
		verdicts := map[triage.Verdict]int{}
		for i, c := range askPeer[compiled](t, "compile", sources) {
			if c.Error != "" {
				continue
			}
			r := judge(t, sources[i].Text, c.Yul, triage.Options{})
			if verdicts[r.Verdict]++; r.Verdict > triage.Unknown {
				t.Errorf("%s: %s", sources[i].name, r.Summary())
			}
		}
		t.Log(verdicts)
	}
	t.Run("generated", func(t *testing.T) { sweep(t, generated(peertest.Scale(2, 200))) })
	if !isQuick() {
		t.Run("corpus", func(t *testing.T) { sweep(t, accepted(t, false)) })
	}
}

func TestOurPassesKeepWhatYulDoes(t *testing.T) {
	lists := [][]timeline.Pass{{structurize.Run, copyprop.Run}, {gotoelim.Run}, {ssa.Promote, ssa.Eliminate, gotoelim.Run}, {copyprop.Run, structurize.Run}}
	for i, s := range generated(peertest.Scale(4, 200)) {
		steps := record(t, read(t, s.Text), lists[(i+i/4+1)%len(lists)]...)
		r, err := triage.Search(t.Context(), steps, triage.Options{})
		if err != nil || r.Verdict != triage.Same || slices.ContainsFunc(steps.Spans(), func(s timeline.Span) bool { return s.Failed }) {
			t.Errorf("%s: %v, %v", s.name, r.Summary(), err)
		}
	}
}
