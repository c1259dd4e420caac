package load_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

// survives takes whatever opens through the checker, the diff and a pass.
func survives(t *testing.T, data []byte) {
	t.Setenv("PATH", "") // no compiler
	line, err := try(t, "in", data)
	if err != nil {
		if _, ok := errors.AsType[*ir.ReadError](err); !ok {
			t.Fatalf("not a ReadError: %v", err)
		}
		return
	}
	var last *ir.Module
	for n := range line.Len() {
		for _, suspect := range line.Step(n).Source.Suspects {
			if suspect < 1 || suspect >= n {
				t.Fatalf("step %d suspects step %d", n, suspect)
			}
		}
		m, _ := line.At(n)
		if m != nil && m != last {
			rules.Check(m, rules.Options{Structured: true})
			compare(last, m)
		}
		last = m
	}
	if last == nil {
		return
	}
	if line, err = line.Record(t.Context(), "structurize", "", structurize.Run); err != nil {
		t.Fatal(err)
	}
	m := at(t, line, line.Len()-1)
	for _, form := range m.Dialect.Forms() {
		_, _ = m.Dialect.Write(m, form) // a fragment is not written
	}
}

func compare(before, after *ir.Module) {
	if before != nil {
		d := diff.Compare(before, after, diff.Options{})
		d.Changes()
		for _, f := range d.Funcs {
			f.Changes()
		}
	}
}

const (
	seedLoop = "\n; Preheader:\na:\n  br label %b\n\n; Loop:\nb:\n  br i1 %c, label %b, label %z\n\n; Exit blocks\nz:\n  ret void\n"
	seedFunc = "define void @f(i1 %c) {\na:\n  br label %b\nb:\n  %p = phi i32 [ 0, %a ], [ 1, %b ]\n  br i1 %c, label %b, label %z\nz:\n  ret void\n}\n"
	seedMIR  = "# Machine code for function f: IsSSA\nbb.1.a:\n  successors: %bb.1, %bb.2\n  OpLoopMerge %bb.2, %bb.1, 0\nbb.2:\n# End machine code for function f.\n"
	seedSPV  = "%f = OpFunction %void None %t\n%a = OpLabel\nOpBranch %b\n%b = OpLabel\nOpBranchConditional %c %b %z\n%z = OpLabel\nOpReturn\nOpFunctionEnd\n"
)

func FuzzLog(f *testing.F) {
	module := "; ModuleID = 'm'\n@g = global i32 0\n" + seedFunc + "define void @h() {\n  ret void\n}\n"
	for _, when := range []string{"Before", "After"} {
		f.Add(fmt.Appendf(nil, "; *** IR Dump %s A on [module] ***\n%s; *** IR Dump %[1]s L on loop %%b in function f ***\n%[3]s"+
			"; *** IR Dump %[1]s InlinerPass on (f, h) ***\n%[4]s; *** IR Dump %[1]s B on [module] ***\n; ModuleID = 'm'\n%[4]s"+
			"# *** IR Dump %[1]s Select (isel) ***:\n%[5]sStack dump:\n", when, module, seedLoop, seedFunc, seedMIR))
	}
	f.Add([]byte("*** IR Dump At Start ***\n" + module + "*** IR Pass LoopPass invalidated ***\n*** IR Dump After A on f filtered out ***\n" +
		"*** IR Dump After B on f ***\n \n a:\n-  br label %b\n+  ret void\n\n*** IR Dump After C on [module] ***\n\n*** IR for function [module] ***\n \n-  ret void\n+  unreachable\n"))
	f.Add([]byte("; IR before pass a\n" + seedSPV + "; IR before pass b=1\n" + strings.Replace(seedSPV, "%b %z", "%z %b", 1) + "; IR after last pass\n" + seedSPV + "error: x\n"))
	f.Fuzz(survives)
}

func FuzzLLVM(f *testing.F) {
	for _, path := range append(peertest.Cases(f, "cases/llc_*.ll"), "../llvm/testdata/dxc.ll") {
		f.Add(peertest.Read(f, path))
	}
	f.Add([]byte("Look:\n```\n" + seedFunc + "```\n"))
	f.Add([]byte(seedLoop))
	f.Add([]byte(strings.Replace(seedFunc, "  br i1", "  call void (...) @llvm.spv.loop.merge(ptr blockaddress(@f, %z), ptr blockaddress(@f, %b), i32 0)\n  br i1", 1)))
	f.Fuzz(survives)
}

func FuzzDOT(f *testing.F) {
	f.Add([]byte("digraph { a -> b; a -> c; b -> d; c -> b; b -> c }"))
	f.Add([]byte(`strict digraph g { root=a; node [shape=record]; a [label="{a:|{<s0>T|<s1>F}}"]; a:s0 -> {b, c} -> a; /* x */ c [label=<x<br/>y>]; ` +
		`a -> d [label=merge style=dashed]; a -> c [label=continue style=dotted]; b -> d [label=3]; b -> e [label=default] }`))
	f.Add([]byte(`digraph "CFG for 'f' function" { n [shape=record,label="{a:\l br i1 x\l... y|{<s0>def|<s1>1}}"]; n:s0 -> m; n:s1 -> n }`))
	f.Add([]byte(`digraph { legend_merge_src -> legend_merge_dest [style=dashed]; 5 [label="5\nFn main entry"]; 5 -> 6; 5 -> 7 [style=dashed]; 6 -> 7 }`))
	f.Fuzz(survives)
}

func TestInputPastALimitIsRefused(t *testing.T) {
	for name, text := range map[string]string{
		"at most 256 deep":   "@g = global " + strings.Repeat("[1 x ", 1e6),
		"subgraphs 100 deep": "digraph " + strings.Repeat("{", 1e6),
		"at most 500000":     "digraph { {" + nodes(1100) + "} -> {" + nodes(1100) + "} }",
		"limit of 1000000":   strings.Repeat("; IR before pass a\n", 1e6+2),
	} {
		if _, err := try(t, "in", []byte(text)); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("want %s, got %v", name, err)
		}
	}
}

func nodes(n int) string {
	var text bytes.Buffer
	for i := range n {
		fmt.Fprintf(&text, "n%d ", i)
	}
	return text.String()
}

func BenchmarkOpenLLVM(b *testing.B) {
	for _, blocks := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(blocks), func(b *testing.B) {
			data := peertest.Gencfg(b, "irreducible", blocks, 1, "--format=ll", "--ssa")
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				open(b, "a.ll", data)
			}
		})
	}
}
