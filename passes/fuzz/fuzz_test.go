package fuzz_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/fuzz"
	"github.com/cfgstep/cfgstep/passes/fuzz/generate"
	"github.com/cfgstep/cfgstep/passes/reduce"
	"github.com/cfgstep/cfgstep/passes/triage"
)

func campaign(t testing.TB, opt generate.Options, list string) *fuzz.Campaign {
	t.Helper()
	opt.Blocks, opt.Seed = 24, 1
	programs, err := generate.New(opt)
	if err != nil {
		t.Fatal(err)
	}
	calls, err := passes.Parse(list)
	if err != nil {
		t.Fatal(err)
	}
	compile := func(ctx context.Context, steps *timeline.Timeline) (*timeline.Timeline, error) {
		return passes.Run(ctx, steps, calls, passes.Options{})
	}
	return &fuzz.Campaign{Programs: programs, Compile: compile}
}

func search(t testing.TB, c *fuzz.Campaign, count int) []*fuzz.Group {
	t.Helper()
	tally, err := c.Search(t.Context(), count, func(*fuzz.Tally, *fuzz.Group) error { return nil })
	if err != nil || tally.Tried != count {
		t.Fatalf("tried %d of %d: %v", tally.Tried, count, err)
	}
	return tally.Groups
}

func TestOurStructurizersGiveNothing(t *testing.T) {
	for _, pass := range []string{"structurize", "goto-elim"} {
		for _, opt := range []generate.Options{
			{Form: generate.LLVM}, {Form: generate.DOT}, {Form: generate.Binary, Shape: generate.Irreducible},
		} {
			c := campaign(t, opt, pass)
			c.Structured = true
			for _, g := range search(t, c, c.Programs.Small()+peertest.Scale(20, 5000)) {
				t.Errorf("%s, program %d: %s", opt.Form, g.First, g.Result.Summary())
			}
		}
	}
}

func TestResultsDoNotDependOnTheCores(t *testing.T) {
	peertest.Tool(t, "sed")
	results := func(cores int) (text string) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		c := campaign(t, generate.Options{Form: generate.LLVM}, `exec=sed 's/icmp ult/icmp ugt/; s/i32 1, label/i32 0, label/'`)
		groups := search(t, c, 40)
		if len(groups) < 2 {
			t.Fatalf("%d groups, want one that differs and one that is invalid", len(groups))
		}
		for i, done := range c.Reduce(t.Context(), groups, time.Hour) {
			<-done
			g := groups[i]
			file, _ := c.File(g.Program)
			text += fmt.Sprintln(g.Cause, g.Count, g.First, string(file.Data))
		}
		return text
	}
	if one, many := results(1), results(8); one != many {
		t.Errorf("on one core:\n%s\non eight:\n%s", one, many)
	}
}

func TestItFindsTheWrongResultOfFixIrreducible(t *testing.T) {
	opt := generate.Options{Form: generate.LLVM, Shape: generate.Irreducible}
	line := "LLVM_DISABLE_SYMBOLIZATION=1 " + peertest.Tool(t, "opt") + ` -passes=fix-irreducible -S "$1"`
	c := campaign(t, opt, "exec="+line)
	for _, g := range search(t, c, 40) {
		if g.Cause.Verdict != triage.Differs {
			continue
		}
		<-c.Reduce(t.Context(), []*fuzz.Group{g}, time.Hour)[0]
		if size := reduce.SizeOf(g.Program); !g.IsReduced || size.Blocks > 12 {
			t.Errorf("reduced to %+v", size)
		}
		return
	}
	t.Error("no result differs")
}
