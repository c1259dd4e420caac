package splitnodes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
	"github.com/cfgstep/cfgstep/passes/splitnodes"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

var pass = splitnodes.Pass(splitnodes.Growth)

func irreducible(m *ir.Module) bool {
	return slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool {
		return slices.ContainsFunc(flow.Analyze(f).Loops().All, (*flow.Loop).Irreducible)
	})
}

func blocks(m *ir.Module) int {
	return passtest.Count(m, func(in *ir.Instr) bool { return in.Kind.IsTerminator() })
}

func TestGeneratedProgramsUnderLli(t *testing.T) {
	const size = 30
	count, refused := peertest.Scale(4, 500), 0
	var sizes []int
	for seed := range count {
		flags := []string{"--format=ll-cpu", "--ssa"}[:1+seed%2]
		m := passtest.Read(t, peertest.Gencfg(t, "irreducible", size, seed, flags...))
		if !irreducible(m) {
			t.Fatalf("seed %d is reducible", seed)
		}
		tl, after := passtest.Try(t, m, pass)
		if tl.Step(tl.Len() - 1).Failed {
			passtest.Said(t, tl, "the limit is")
			refused++
			continue
		}
		sizes = append(sizes, blocks(after))
		input := fmt.Sprint(seed * 2654435761 % 1000003)
		got := peertest.Run(t, passtest.Write(t, after, ".ll"), "lli", "-O0", "-", input)
		want := peertest.Run(t, passtest.Write(t, m, ".ll"), "lli", "-O0", "-", input)
		if irreducible(after) || string(got) != string(want) {
			t.Errorf("seed %d: lli prints %s for %s; irreducible: %t", seed, got, want, irreducible(after))
		}
	}
	if refused*20 >= count {
		t.Fatalf("%d of %d are refused", refused, count)
	}
	slices.Sort(sizes)
	t.Logf("%d refused; the median result has %d blocks, the largest %d", refused, sizes[len(sizes)/2], slices.Max(sizes))
}

// Random graphs have self loops, repeated targets, switches and unreachable blocks.
func TestEveryStepOnRandomGraphs(t *testing.T) {
	split := 0
	for seed := range uint64(peertest.Scale(150, 1000)) {
		p := peertest.RandomProgram(seed, 8+int(seed%8))
		m := passtest.Read(t, p.Shader())
		if !irreducible(m) || equiv.Alike(t.Context(), m, m, 2) != nil { // some graphs never end
			continue
		}
		split++
		tl, after := passtest.Try(t, m, splitnodes.Pass(100))
		if irreducible(after) {
			t.Fatalf("%s stays irreducible", p)
		}
		for n := range tl.Len() {
			if err := equiv.Alike(t.Context(), m, passtest.At(t, tl, n), 2); err != nil {
				t.Fatalf("%s, step %d: %.600v", p, n, err)
			}
		}
		passtest.Run(t, after, structurize.Run)
	}
	if split < 5 {
		t.Errorf("only %d graphs are irreducible", split)
	}
}

func TestLimit(t *testing.T) {
	var text strings.Builder
	for from := range 9 {
		for to := 1; to < 9; to++ {
			fmt.Fprintf(&text, "b%d -> b%d;", from, to)
		}
	}
	m := passtest.Read(t, "digraph {"+text.String()+"}")
	tl, after := passtest.Try(t, m, pass)
	if !passtest.Said(t, tl, "the limit is 10 times").Failed || blocks(after) != blocks(m) {
		t.Error("a complete graph is not refused")
	}
	if _, after := passtest.Try(t, m, splitnodes.Pass(100)); irreducible(after) {
		t.Error("a higher limit does not help")
	}
}

func TestConvergentOperationsAreNotCopied(t *testing.T) {
	program := func(a, b string) *ir.Module {
		return passtest.Read(t, "declare void @barrier() convergent\ndeclare void @once() noduplicate\n"+
			"define void @inner() {\ncall void @barrier()\nret void\n}\n"+
			"define void @f(i1 %c) {\nbr i1 %c, label %a, label %b\n"+
			"a:\n"+a+"\nbr label %b\nb:\n"+b+"\nbr i1 %c, label %a, label %z\nz:\nret void\n}")
	}
	const direct, indirect = "call void @barrier()", "call void @inner()"
	for _, m := range []*ir.Module{
		program(direct, ""), program("", direct), program("", indirect), program("", "call void @once()"),
	} {
		_, after := passtest.Run(t, m, pass)
		if irreducible(after) || strings.Count(passtest.Text(t, after), "call ") != 2 {
			t.Error(passtest.Text(t, after))
		}
	}
	tl, _ := passtest.Try(t, program(direct, indirect), pass)
	passtest.Said(t, tl, "which lanes run it together")
}
