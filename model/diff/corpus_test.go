package diff

import (
	"regexp"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
)

// eachValid visits one in so many of the corpus's good files, or with
// CFGSTEP_FULL all. SPIR-V comes as a binary.
func eachValid(t *testing.T, language string, oneIn int, visit func(t *testing.T, data []byte)) {
	for i, file := range peertest.Corpus(t, language) {
		if file.Verdict != "valid" && file.Verdict != "accepted" || i%peertest.Scale(oneIn, 1) != 0 {
			continue
		}
		t.Run(file.Name, func(t *testing.T) {
			data := peertest.Read(t, file.Path)
			if file.Form == "assembly" {
				data = peertest.Run(t, data, "spirv-as", "--target-env", file.Env, "--preserve-numeric-ids", "-", "-o", "-")
			}
			visit(t, data)
		})
	}
}

func tried(t *testing.T, data []byte, tool string, args ...string) []byte {
	t.Helper()
	if tool == "spirv-opt" {
		args = append(args, "--skip-validation", "-", "-o", "-")
	}
	out, err := peertest.Try(t, data, tool, args...)
	if err != nil {
		t.Skipf("%.200q", err)
	}
	return out
}

func wantSame(t *testing.T, what string, before, after *ir.Module) {
	t.Helper()
	if d := Compare(before, after, Options{}); d.Changed() {
		t.Errorf("%s:\n%s", what, words(d))
	}
}

func TestRenumberingIsNoChange(t *testing.T) {
	eachValid(t, "spirv", 10, func(t *testing.T, data []byte) {
		original, compact := read(t, data), read(t, tried(t, data, "spirv-opt", "--compact-ids"))
		wantSame(t, "compacted", original, compact)
		bare, bareCompact := read(t, tried(t, data, "spirv-opt", "--strip-debug")), read(t, tried(t, data, "spirv-opt", "--strip-debug", "--compact-ids"))
		wantSame(t, "names lost", original, bareCompact)
		wantSame(t, "names gained", bare, compact)
		wantSame(t, "no names", bare, bareCompact)
		wantSame(t, "friendly names", bareCompact, read(t, tried(t, data, "spirv-dis", "-")))
	})
}

// The names of struct types, and of blocks whose address leaves their function,
// are part of the instructions that use them.
var needsNames = regexp.MustCompile(`(?m)^%.* = type |^@.*blockaddress`)

func TestRenamingIsNoChange(t *testing.T) {
	eachValid(t, "llvm", 20, func(t *testing.T, data []byte) {
		data = tried(t, data, "opt", "-S")
		original := read(t, data)
		wantSame(t, "named", original, read(t, tried(t, data, "opt", "-S", "-passes=instnamer")))
		if !needsNames.Match(data) {
			wantSame(t, "stripped", original, read(t, tried(t, data, "opt", "-S", "-passes=strip")))
		}
	})
}

// spirv-opt's passes keep the ids of what they keep, and so know the answer.
func TestRealPassesAreMatchedWithoutIds(t *testing.T) {
	var right, all, suspects int
	eachValid(t, "spirv", 20, func(t *testing.T, data []byte) {
		for _, passes := range [][]string{{"--ssa-rewrite"}, {"--merge-return", "--inline-entry-points-exhaustive"}, {"--eliminate-dead-branches", "--merge-blocks"}, {"--eliminate-dead-code-aggressive"}} {
			data = tried(t, data, "spirv-opt", "--strip-debug")
			next := tried(t, data, "spirv-opt", passes...)
			before, after := read(t, data), read(t, next)
			truth := read(t, next)
			forgetNames(after)
			d := Compare(before, after, Options{})
			checkConsistent(t, d)
			for _, f := range d.Funcs {
				if f.State() != Changed {
					continue
				}
				if f.Changes()[0].Kind == PhiSuspect {
					suspects++
					t.Log(f.Changes()[0].Text)
				}
				kept := truth.Funcs[truth.FuncNamed(f.Name)]
				r, n := keptValues(f, kept)
				right, all = right+r, all+n
			}
			data = next
		}
	})
	t.Logf("%d of %d values matched as their ids say; %d functions with a phi in doubt", right, all, suspects)
	if right < all*97/100 {
		t.Errorf("only %d of %d values are matched as their ids say", right, all)
	}
}

// keptValues counts the values that keep their id in truth, which is After with
// its ids, and those of them that are matched so.
func keptValues(f *Func, truth *ir.Func) (right, all int) {
	byID := map[uint32]ir.Value{}
	for v, s := range truth.Values {
		byID[s.Num] = ir.Value(v)
	}
	for v, s := range f.Funcs[Before].Values {
		if want, ok := byID[s.Num]; ok {
			all++
			if f.matched().values[Before][v] == want {
				right++
			}
		}
	}
	return right, all
}

// forgetNames gives every symbol a new number and no name.
func forgetNames(m *ir.Module) {
	forget := func(s *ir.Symbol) { s.Name, s.Num = "", 2*m.Bound-s.Num }
	for i := range m.Globals[1:] {
		forget(&m.Globals[i+1].Symbol)
	}
	for _, f := range m.Funcs {
		for _, symbols := range [][]ir.Symbol{f.Labels, f.Values} {
			for i := range symbols {
				forget(&symbols[i])
			}
		}
	}
}
