package explorer

import (
	"testing"

	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/align"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
)

const (
	unfolded = "define i32 @f(i32 %x) {\nentry:\n  %y = add i32 %x, 0\n  br label %end\nend:\n  ret i32 %y\n}\n"
	folded   = "define i32 @f(i32 %x) {\nentry:\n  br label %end\nend:\n  ret i32 %x\n}\n"
	merged   = "define i32 @f(i32 %x) {\nentry:\n  ret i32 %x\n}\n"
)

func dumpAfter(pass, code string) string { return "; *** IR Dump After " + pass + " on f ***\n" + code }

func exploreAgainst(t *testing.T, file, list string, other align.Request) *driver {
	d := launch(t, 160, 50, "", file)
	d.workspace.open(session.Request{Files: []string{file}, Passes: must(passes.Parse(list)), Against: &other})
	d.finish()
	return d
}

func TestTwoLogsStepTogether(t *testing.T) {
	start := dumpAfter("VerifierPass", unfolded)
	own := tempFile(t, "a.log", []byte(start+dumpAfter("InstCombinePass", folded)+dumpAfter("SimplifyCFGPass", merged)))
	other := tempFile(t, "b.log", []byte(start+dumpAfter("EarlyCSEPass", folded)+dumpAfter("InstCombinePass", folded)))
	d := exploreAgainst(t, own, "", align.Request{Files: []string{other}})
	d.sees("The code of f differs", "b.log: step 2", "a.log: step 1", "a.log: runs no such pass")
	d.press("]").sees("No difference shows in f", "b.log: step 3", "a.log: step 2")
	d.press("[").sees("b.log: step 2", "a.log: step 1")
	d.press("=").sees("The graph of f differs", "b.log: step 3", "a.log: step 3")
	d.press("=").sees("part nowhere after this")
	d.press("esc").misses("b.log").sees("before: step 2")
	d.press("=").sees("b.log: step 3")
	if _, err := d.session().Inputs.Program(other, d.steps(), 0); err == nil {
		t.Error("the other side's log may be overwritten")
	}
}

func TestTwoMethodsShowTheirCosts(t *testing.T) {
	file := tempFile(t, "g.dot", []byte("digraph g { s -> a; s -> b; a -> b; b -> a; b -> z }"))
	d := exploreAgainst(t, file, "split-nodes", align.Request{Passes: must(passes.Parse("structurize"))})
	d.sees("split-nodes against structurize", "split-nodes: blocks 5, copies 1, flags 0")
	d.press("{").sees("No difference shows in g")
	d.press("]").sees("split-nodes: step 1")
}
