package listing_test

import (
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/gotoelim"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
)

func eliminated(t *testing.T) *timeline.Timeline {
	t.Helper()
	sample, err := samples.Find("goto-elim")
	if err != nil {
		t.Fatal(err)
	}
	data, err := sample.Data()
	if err != nil {
		t.Fatal(err)
	}
	m, err := llvm.Read(data, llvm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	tl, err := timeline.Of(m, "input").Record(t.Context(), "goto-elim", "", gotoelim.Run)
	if err != nil {
		t.Fatal(err)
	}
	return tl
}

func pseudoAt(t *testing.T, tl *timeline.Timeline, n int, problems ...listing.Problem) (*listing.Listing, *ir.Func) {
	t.Helper()
	m, err := tl.At(n)
	if err != nil {
		t.Fatal(err)
	}
	f := m.Funcs[m.FuncNamed("open")]
	return listing.Pseudo(m, flow.Analyze(f), listing.Options{Step: tl.Step(n), Problems: problems}), f
}

func TestTheSelectionWorksInPseudoCode(t *testing.T) {
	tl := eliminated(t)
	for n := range tl.Len() {
		l, f := pseudoAt(t, tl, n)
		for b := range f.Blocks() {
			for _, in := range b.Instrs {
				at := l.Find(listing.Row{Block: b.ID, Instr: in.ID, Side: l.Row(0).Side})
				if at < 0 || l.Row(at).Block != b.ID || in.Effect == ir.Call && !strings.Contains(l.Line(at).String(), "()") {
					t.Errorf("step %d: instruction %d of %s is at row %d", n, in.ID, f.Label(b.ID), at)
				}
			}
		}
		if s := tl.Step(n); s.Phase == "move gotos" && !strings.HasPrefix(s.Reason, "Close") {
			if focus, heading := l.Line(l.Focus()).String(), l.Line(0).String(); !strings.Contains(focus, "goto fetch") || !strings.Contains(heading, "1 goto left") {
				t.Errorf("step %d has the heading %q and keeps %q in view", n, heading, focus)
			}
		}
	}
}

func TestAProblemStandsUnderItsLineOfPseudoCode(t *testing.T) {
	tl := eliminated(t)
	_, f := pseudoAt(t, tl, 0)
	entry := f.Block(f.Entry())
	l, _ := pseudoAt(t, tl, 0,
		listing.Problem{Block: entry.ID, Instr: entry.Term().ID, Message: "of the branch"},
		listing.Problem{Block: ir.NoBlock, Instr: listing.NoInstr, Message: "of the function"})
	for i, want := range []string{"function open", "of the function", "before check {", "if (!stale) break to check", "of the branch"} {
		if got := l.Line(i).String(); !strings.Contains(got, want) {
			t.Errorf("row %d is %q, want %q", i, got, want)
		}
	}
}
