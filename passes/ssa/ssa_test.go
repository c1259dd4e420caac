package ssa_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/copyprop"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
	"github.com/cfgstep/cfgstep/passes/ssa"
)

func isPhi(in *ir.Instr) bool { return in.Kind == ir.Phi }

func isVariable(in *ir.Instr) bool { return in.Effect == ir.Variable }

// crossings counts the operands that are neither variables nor of their own block.
func crossings(m *ir.Module) (n int) {
	for _, f := range m.Funcs {
		home := map[ir.Operand]ir.BlockID{}
		for b := range f.Blocks() {
			for _, in := range b.Instrs {
				if len(in.Results) > 0 && !isVariable(in) && m.Dialect.Type(m, f.Values[in.Results[0]].Type).Storable {
					home[in.Results[0].Operand()] = b.ID
				}
			}
		}
		for b := range f.Blocks() {
			for _, in := range b.Instrs {
				for _, o := range in.Args {
					if at, ok := home[o]; ok && at != b.ID {
						n++
					}
				}
			}
		}
	}
	return n
}

func TestRandomProgramsComputeTheSame(t *testing.T) {
	for seed := range uint64(peertest.Scale(1, 40)) {
		source := passtest.Locals(seed+1000, 8)
		source.Languages(t, func(t *testing.T, m *ir.Module) {
			_, promoted := passtest.Run(t, m, ssa.Promote, ssa.Eliminate)
			_, demoted := passtest.Run(t, promoted, ssa.Demote)
			if before, phis, far := passtest.Count(promoted, isPhi), passtest.Count(demoted, isPhi), crossings(demoted); before == 0 || phis+far > 0 {
				t.Errorf("seed %d: of %d phis reg2mem leaves %d, and %d uses in other blocks", seed, before, phis, far)
			}
			if again, _ := passtest.Run(t, promoted, ssa.Eliminate); again.Spans()[1].Changed {
				t.Errorf("seed %d: a second dce finds more", seed)
			}
			_, back := passtest.Run(t, demoted, ssa.Promote)
			source.Agree(t, seed, m, promoted, demoted, back)
		})
	}
}

func TestEveryStepComputesTheSame(t *testing.T) {
	for seed := range uint64(peertest.Scale(1, 30)) {
		source := passtest.Locals(seed, 1)
		tl, _ := passtest.Run(t, source.GLSL(t), []timeline.Pass{copyprop.Run, ssa.Promote}[seed%2], ssa.Eliminate, ssa.Promote, ssa.Demote)
		if passtest.EveryStepAlike(t, tl) == 0 {
			t.Errorf("seed %d: no edit", seed)
		}
	}
}

func TestIrreducibleGraphsComputeTheSame(t *testing.T) {
	for seed := range peertest.Scale(2, 100) {
		flags := []string{"--format=ll-cpu", "--ssa"}[:1+seed%2]
		m := passtest.Read(t, peertest.Gencfg(t, "irreducible", 60, seed, flags...))
		want := peertest.Words(t, peertest.Gencfg(t, "irreducible", 60, seed, append(flags, "--expect=7")...))
		tl, _ := passtest.Run(t, m, ssa.Demote, copyprop.Run, ssa.Promote, ssa.Eliminate)
		for _, span := range tl.Spans()[1:] {
			if got := passtest.Execute(t, passtest.At(t, tl, span.Last), 7); !slices.Equal(got, want) {
				t.Fatalf("seed %d, step %d: got %d, want %d", seed, span.Last, got, want)
			}
		}
	}
}

func TestPromotesAsMuchAsLLVM(t *testing.T) {
	for seed := range uint64(peertest.Scale(1, 20)) {
		m := passtest.Locals(seed, 10).C(t, "-Xclang", "-disable-O0-optnone")
		theirs := passtest.Read(t, peertest.Run(t, passtest.Write(t, m, ".ll"), "opt", "-S", "-passes=mem2reg"))
		_, ours := passtest.Run(t, m, ssa.Promote)
		if we, they := passtest.Count(ours, isVariable), passtest.Count(theirs, isVariable); we > they {
			t.Errorf("seed %d: %d variables are left, and opt leaves %d", seed, we, they)
		}
	}
}

func TestDebugInformationAndLifetimes(t *testing.T) {
	source := passtest.Locals(7, 3)
	for _, c := range []struct {
		name, follows string
		compile       func(t *testing.T) *ir.Module
	}{
		{"glslang", "DebugValue", func(t *testing.T) *ir.Module { return source.GLSL(t, "-gVS") }},
		{"clang", "#dbg_value(i32 1,", func(t *testing.T) *ir.Module { return source.C(t, "-g", "-O1", "-Xclang", "-disable-llvm-passes") }},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := c.compile(t)
			tl, promoted := passtest.Run(t, m, ssa.Promote)
			passtest.Said(t, tl, "debug information follows its values")
			_, swept := passtest.Run(t, m, copyprop.Run, ssa.Eliminate)
			_, demoted := passtest.Run(t, promoted, ssa.Eliminate, ssa.Demote)
			if text := passtest.Text(t, promoted); !strings.Contains(text, c.follows) {
				t.Errorf("no %s in the result", c.follows)
			}
			if text := passtest.Text(t, swept); strings.Contains(text, "(ptr poison") {
				t.Error("dce left a note on a variable that it deleted")
			}
			source.Agree(t, 0, m, promoted, swept, demoted)
		})
	}
}

func function(body string) string {
	return "declare i32 @g(ptr)\ndeclare i32 @handler(...)\ndefine i32 @f(i32 %n, i1 %c) personality ptr @handler {\nentry:\n" + strings.ReplaceAll(body, "; ", "\n") + "\n}\n"
}

func TestCases(t *testing.T) {
	const (
		counter = "%i = alloca i32; store i32 0, ptr %i; br label %l; l:; %x = load i32, ptr %i; %y = add i32 %x, 1; store i32 %y, ptr %i; br i1 %c, label %l, label %e; e:; ret i32 %n"
		invoke  = "%r = invoke i32 @g(ptr null) to label %ok unwind label %pad; ok:; br label %e; pad:; %p = phi i32 [ %n, %entry ]; %l = landingpad i32 cleanup; br label %e; e:; %z = phi i32 [ %r, %ok ], [ %p, %pad ]; ret i32 %z"
	)
	for _, c := range []struct {
		name                 string
		pass                 timeline.Pass
		body, has, not, says string
	}{
		{"no phi where the variable is dead", ssa.Promote,
			"%a = alloca i32; br i1 %c, label %t, label %e; t:; store i32 1, ptr %a; br label %e; e:; store i32 2, ptr %a; %x = load i32, ptr %a; ret i32 %x", "ret i32 2", "phi", ""},
		{"load before any store", ssa.Promote, "%a = alloca i32; %x = load i32, ptr %a; ret i32 %x", "ret i32 undef", "alloca", "is undefined"},
		{"one store, later in the loop", ssa.Promote,
			"%a = alloca i32; br label %l; l:; %x = load i32, ptr %a; store i32 %n, ptr %a; br i1 %c, label %l, label %e; e:; ret i32 %x", "[ undef, %entry ], [ %n, %l ]", "alloca", ""},
		{"repeated and unreachable edges", ssa.Promote,
			"%a = alloca i32; store i32 1, ptr %a; switch i32 %n, label %t [ i32 0, label %e i32 1, label %e ]; t:; store i32 2, ptr %a; br label %e; dead:; %d = load i32, ptr %a; br label %e; e:; %x = load i32, ptr %a; ret i32 %x",
			"[ 1, %entry ], [ 1, %entry ], [ 2, %t ], [ undef, %dead ]", "alloca", "No path reaches"},
		{"escaping variable", ssa.Promote, "%a = alloca i32; store i32 1, ptr %a; %x = call i32 @g(ptr %a); ret i32 %x", "store i32 1", "phi", "gets its address"},
		{"volatile variable", ssa.Promote, "%a = alloca i32; store i32 1, ptr %a; %x = load volatile i32, ptr %a; ret i32 %x", "store i32 1", "phi", "is volatile"},
		{"variable used in parts", ssa.Promote, "%a = alloca [2 x i32]; store i32 1, ptr %a; %x = load i32, ptr %a; ret i32 %x", "store i32 1", "phi", "copy-prop can"},
		{"handler", ssa.Demote, invoke, "%p = phi", "%z = phi", "The phis of pad stay"},
		{"phis that swap", ssa.Demote,
			"br label %l; l:; %a = phi i32 [ 1, %entry ], [ %b, %l ]; %b = phi i32 [ 2, %entry ], [ %a, %l ]; br i1 %c, label %l, label %e; e:; ret i32 %a", "store i32 %a, ptr %b_var", "phi", ""},
		{"cycle through memory", ssa.Eliminate, counter, "br i1 %c", "%i", "only by a cycle"},
		{"cycle through a phi", ssa.Eliminate,
			"br label %l; l:; %x = phi i32 [ 0, %entry ], [ %y, %l ]; %y = add i32 %x, 1; br i1 %c, label %l, label %e; e:; ret i32 %n", "br i1 %c", "%x", "only by a cycle"},
		{"effects stay", ssa.Eliminate,
			"%a = alloca i32; store i32 1, ptr %a; %x = call i32 @g(ptr %a); %y = load volatile i32, ptr %a; %z = load i32, ptr %a; ret i32 0", "store i32 1, ptr %a\n  %x = call i32 @g(ptr %a)\n  %y = load volatile", "%z", ""},
		{"unreachable block", ssa.Eliminate, "br label %e; dead:; br label %e; e:; %p = phi i32 [ 1, %entry ], [ 2, %dead ]; ret i32 %p", "[ 1, %entry ]", "dead", "No path"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tl, m := passtest.Run(t, passtest.Read(t, function(c.body)), c.pass)
			if text := passtest.Text(t, m); !strings.Contains(text, c.has) || strings.Contains(text, c.not) {
				t.Errorf("want %q and no %q in\n%s", c.has, c.not, text)
			}
			passtest.Said(t, tl, c.says)
			passtest.Accept(t, m)
		})
	}
}

func TestBrokenInputIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ body, says, needs string }{
		{"%a = alloca i32; br label %nowhere", "no block of this function", ""},
		{"%a = alloca i32; br label %entry", "run structurize first", "structurize"},
	} {
		tl, _ := passtest.Try(t, passtest.Read(t, function(c.body)), ssa.Promote)
		if s := passtest.Said(t, tl, c.says); !s.Failed || s.Needs != c.needs {
			t.Errorf("%s: %+v", c.body, s)
		}
	}
	tl, _ := passtest.Run(t, passtest.Read(t, function("%a = alloca i32; store i32 %x, ptr %a; %x = load i32, ptr %a; ret i32 %x")), ssa.Promote, copyprop.Run)
	passtest.Said(t, tl, "can run before x is defined")
}

func TestWidePhiIsRewrittenOnce(t *testing.T) {
	const cases = 300
	var arms, labels, entries strings.Builder
	for i := range cases {
		fmt.Fprintf(&labels, " i32 %d, label %%b%[1]d", i)
		fmt.Fprintf(&arms, "b%d:; store i32 %[1]d, ptr %%a; %%x%[1]d = load i32, ptr %%a; br label %%e; ", i)
		fmt.Fprintf(&entries, ", [ %%x%d, %%b%[1]d ]", i)
	}
	m := passtest.Read(t, function(fmt.Sprintf("%%a = alloca i32; switch i32 %%n, label %%e [%s ]; %se:; %%p = phi i32 [ 0, %%entry ]%s; ret i32 %%p", &labels, &arms, &entries)))
	for _, pass := range []timeline.Pass{ssa.Promote, copyprop.Run} {
		tl, after := passtest.Run(t, m, pass)
		passtest.Said(t, tl, "all their replacements at once")
		if text := passtest.Text(t, after); strings.Contains(text, "load") || !strings.Contains(text, "[ 299, %b299 ]") {
			t.Errorf("loads are left:\n%.300s", text)
		}
		passtest.Accept(t, after)
	}
}

func BenchmarkPromote(b *testing.B) { passtest.Benchmark(b, ssa.Promote, false) }

func BenchmarkPromoteDemoted(b *testing.B) { passtest.Benchmark(b, ssa.Promote, true, ssa.Demote) }

func BenchmarkDemote(b *testing.B) { passtest.Benchmark(b, ssa.Demote, true) }

func BenchmarkEliminate(b *testing.B) {
	passtest.Benchmark(b, ssa.Eliminate, true, ssa.Demote, copyprop.Run)
}
