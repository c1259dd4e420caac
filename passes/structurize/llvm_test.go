package structurize_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/shape"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

func readLLVM[T string | []byte](t testing.TB, text T) *ir.Module {
	t.Helper()
	m, err := llvm.Read([]byte(text), llvm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// assembles demands that LLVM accepts m, and returns m as it is read back.
func assembles(t *testing.T, m *ir.Module) *ir.Module {
	t.Helper()
	text := write(t, m, ".ll")
	if _, err := peertest.Try(t, text, "llvm-as"); err != nil {
		t.Fatalf("%.600s\n%.4000s", err, text)
	}
	return readLLVM(t, text)
}

// structuredLLVM structurizes a text, and judges what is written for it.
func structuredLLVM[T string | []byte](t *testing.T, text T) *ir.Module {
	t.Helper()
	_, m := structured(t, readLLVM(t, text))
	m = assembles(t, m)
	if problems := rules.Check(m, rules.Options{Structured: true}); rules.Errors(problems) > 0 {
		t.Fatalf("read back: %s", problems[0].Message)
	}
	return m
}

func TestGeneratedLLVMRunsRight(t *testing.T) {
	for _, family := range []string{"structured", "stripped", "reducible", "irreducible", "nested"} {
		for seed := range peertest.Scale(1, 100) {
			for _, flags := range [][]string{{"--format=ll-cpu"}, {"--format=ll-cpu", "--ssa"}} {
				t.Run(fmt.Sprint(family, seed, flags), func(t *testing.T) {
					size, input := 12+(seed*7+20)%60, fmt.Sprint(seed*2654435761%1000003)
					_, m := record(t, structuredLLVM(t, peertest.Gencfg(t, family, size, seed, flags...)), structurize.Strip)
					got := peertest.Words(t, peertest.Run(t, write(t, m, ".ll"), "lli", "-O0", "-", input))
					if want := peertest.Words(t, peertest.Gencfg(t, family, size, seed, append(flags, "--expect", input)...)); !slices.Equal(got, want) {
						t.Errorf("lli prints %v, want %v", got, want)
					}
				})
			}
		}
	}
}

func TestWhatLlcFailsOn(t *testing.T) {
	for _, path := range peertest.Cases(t, "cases/llc_*.ll") {
		t.Run(filepath.Base(path), func(t *testing.T) { checkTokens(t, structuredLLVM(t, peertest.Read(t, path))) })
	}
}

var fixedEdges = regexp.MustCompile(`ends in (invoke|callbr|indirectbr|catchswitch|catchret|cleanupret),`)

// structuredOrRefused lets functions be refused for their fixed edges.
func structuredOrRefused(t *testing.T, text []byte) {
	t.Helper()
	line, m := record(t, readLLVM(t, text), structurize.Run)
	refused := map[string]bool{}
	for n := range line.Len() {
		if s := line.Step(n); s.Failed {
			if refused[s.Func] = true; !fixedEdges.MatchString(s.Reason) {
				t.Errorf("%s is refused: %s", s.Func, s.Reason)
			}
		}
	}
	for _, p := range rules.Check(assembles(t, m), rules.Options{Structured: true}) {
		if p.Severity == rules.Error && !refused[p.Func] {
			t.Errorf("%s: %s", p.Func, p.Message)
		}
	}
}

func TestLLVMCorpus(t *testing.T) {
	for i, file := range peertest.Corpus(t, "llvm") {
		if i%peertest.Scale(5, 1) == 0 {
			t.Run(file.Name, func(t *testing.T) { structuredOrRefused(t, peertest.Read(t, file.Path)) })
		}
	}
}

func TestClangOutput(t *testing.T) {
	for _, args := range []string{"features.c -O2 -g", "features.cpp -O0 -g", "features.c -O0 -g", "features.cpp -O2"}[:peertest.Scale(2, 4)] {
		t.Run(args, func(t *testing.T) {
			flags := strings.Fields("--target=x86_64-linux-gnu -S -emit-llvm -w -o - ../../model/llvm/testdata/" + args)
			structuredOrRefused(t, peertest.Run(t, nil, "clang", flags...))
		})
	}
}

func TestFixedEdgesAreRefusedByName(t *testing.T) {
	for name, code := range map[string]string{
		"invoke":     "invoke void @f() to label %a unwind label %b",
		"callbr":     `callbr void asm "", "!i"() to label %a [label %b]`,
		"indirectbr": "indirectbr ptr blockaddress(@f, %a), [label %a, label %b]",
	} {
		line, _ := record(t, readLLVM(t, "define void @f() {\n"+code+"\na:\nret void\nb:\nret void\n}"), structurize.Run)
		if s := line.Step(line.Len() - 1); !s.Failed || !strings.Contains(s.Reason, "ends in "+name) {
			t.Errorf("%s: %s", name, s.Reason)
		}
	}
}

func TestWhatOnlyLLVMDemands(t *testing.T) {
	for name, body := range map[string]string{
		"a phi entry for each edge": "switch i32 %n, label %a [i32 1, label %b i32 2, label %b i32 3, label %a]\n" +
			"a:\n%p = phi i32 [1, %0], [1, %0], [%q, %b]\nbr i1 %c, label %b, label %z\n" +
			"b:\n%q = phi i32 [2, %0], [2, %0], [%p, %a]\nbr i1 %d, label %a, label %z\nz:\nret void",
		"weights of a branch that becomes a jump": "br i1 %c, label %a, label %a, !prof !0\na:\nbr i1 %d, label %x, label %y, !prof !0\nx:\nret void\ny:\nret void",
		"the address of a dead block":             "store ptr blockaddress(@f, %dead), ptr null\nbr i1 %c, label %x, label %y\ndead:\nbr label %x\nx:\nret void\ny:\nret void",
		"a lifetime that starts in one block and ends past a guard": "br label %outer\nouter:\nbr label %inner\ninner:\nbr i1 %c, label %made, label %next\n" +
			"made:\n%a = alloca i32\ncall void @llvm.lifetime.start.p0(ptr %a)\nbr i1 %d, label %use, label %next\n" +
			"next:\nbr i1 %d, label %inner, label %latch\nlatch:\nbr i1 %c, label %outer, label %z\n" +
			"use:\nstore i32 1, ptr %a\nbr i1 %c, label %spin, label %z\n" +
			"spin:\ncall void @llvm.lifetime.end.p0(ptr %a)\nbr i1 %d, label %spin, label %z\nz:\nret void",
		"a tail call that must be last": "br label %loop\nloop:\nbr i1 %c, label %x, label %more\nmore:\nbr i1 %d, label %loop, label %y\n" +
			"x:\nmusttail call void @f(i1 %c, i1 %d, i32 %n)\nret void\ny:\nret void",
	} {
		t.Run(name, func(t *testing.T) {
			structuredLLVM(t, "define void @f(i1 %c, i1 %d, i32 %n) {\n"+body+"\n}\n!0 = !{!\"branch_weights\", i32 1, i32 9}\n")
		})
	}
}

// graphText returns a graph as an LLVM function, with more code in each block.
func graphText(p peertest.Program, code func(b int) string) string {
	var text strings.Builder
	text.WriteString("declare void @wave() convergent\ndefine void @f(i1 %c, i32 %n) convergent {\n")
	for b, succs := range p.Succs {
		fmt.Fprintf(&text, "b%d:\n%s", b, code(b))
		switch len(succs) {
		case 0:
			text.WriteString("  ret void\n")
		case 1:
			fmt.Fprintf(&text, "  br label %%b%d\n", succs[0])
		case 2:
			fmt.Fprintf(&text, "  br i1 %%c, label %%b%d, label %%b%d\n", succs[0], succs[1])
		default:
			fmt.Fprintf(&text, "  switch i32 %%n, label %%b%d [", succs[0])
			for i, to := range succs[1:] {
				fmt.Fprintf(&text, " i32 %d, label %%b%d", i, to)
			}
			text.WriteString(" ]\n")
		}
	}
	return text.String() + "}\n"
}

// withTokens gives each loop a token, and some blocks a convergent call. A block
// that only one edge out of a loop leads to may go on using that loop's token.
func withTokens(t *testing.T, p peertest.Program, seed uint64) (text string, ok bool) {
	rng := rand.New(rand.NewPCG(seed, 1))
	m := readLLVM(t, graphText(p, func(int) string { return "" }))
	x := flow.Analyze(m.Funcs[1])
	g, loops := x.Graph(), x.Loops()
	if slices.ContainsFunc(loops.All, (*flow.Loop).Irreducible) {
		return "", false
	}
	code, token := map[string]string{}, map[ir.BlockID]ir.BlockID{}
	bundle := func(def ir.BlockID) string { return fmt.Sprintf(" [ \"convergencectrl\"(token %%t%d) ]\n", def) }
	tokenOf := func(l *flow.Loop) ir.BlockID {
		if l == nil {
			return g.RPO[0]
		}
		return l.Header
	}
	for i, b := range g.RPO {
		l, name := loops.Of(b), x.Func.Label(b)
		switch token[b] = tokenOf(l); {
		case i == 0:
			code[name] = fmt.Sprintf("  %%t%d = call token @llvm.experimental.convergence.entry()\n", b)
		case token[b] == b:
			code[name] = fmt.Sprintf("  %%t%d = call token @llvm.experimental.convergence.loop()", b) + bundle(tokenOf(l.Parent))
		case len(g.Preds(b)) == 1 && rng.IntN(2) == 0 && (l == nil || loops.Contains(l, token[g.Preds(b)[0]])):
			token[b] = token[g.Preds(b)[0]]
		}
		if rng.IntN(2) == 0 {
			code[name] += "  call void @wave()" + bundle(token[b])
		}
	}
	return graphText(p, func(b int) string { return code[fmt.Sprint("b", b)] }), true
}

// checkTokens demands that each convergent operation is in the loop construct
// of its token, and in no deeper one. That is how SPIR-V says the same.
func checkTokens(t *testing.T, m *ir.Module) {
	t.Helper()
	for _, f := range m.Funcs {
		nest := flow.Analyze(f).Constructs()
		loopOf := func(c *flow.Construct) ir.BlockID {
			if c == nil || c.Loop == nil {
				return ir.NoBlock
			} else if c.Loop.Kind == flow.ContinueConstruct {
				return c.Loop.Parent.Head
			}
			return c.Loop.Head
		}
		home := map[ir.Operand]ir.BlockID{}
		for b := range f.Blocks() {
			for _, in := range b.Instrs {
				place := loopOf(nest.Of(b.ID))
				if len(in.Results) == 1 && m.Dialect.Type(m, f.Values[in.Results[0]].Type).Class == ir.TokenType {
					home[in.Results[0].Operand()], place = place, loopOf(nest.Around(b.ID))
				}
				for _, arg := range in.Args {
					if want, isToken := home[arg]; isToken && want != place {
						t.Fatalf("%s in %s is not in the loop of its token\n%s", m.Brief(f, in), f.Label(b.ID), write(t, m, ".ll"))
					}
				}
			}
		}
	}
}

func TestTokensKeepTheirLoops(t *testing.T) {
	for seed := range uint64(peertest.Scale(300, 5000)) {
		p := peertest.RandomProgram(seed, 4+int(seed%16))
		if text, ok := withTokens(t, p, seed); ok {
			t.Run(p.String(), func(t *testing.T) {
				if seed%10 == 0 {
					structuredLLVM(t, text)
				}
				_, m := structured(t, readLLVM(t, text))
				checkTokens(t, m)
			})
		}
	}
}

func TestDOT(t *testing.T) {
	for seed := range uint64(peertest.Scale(200, 5000)) {
		p := peertest.RandomProgram(seed, 20)
		var text strings.Builder
		for b, succs := range p.Succs {
			fmt.Fprintf(&text, "b%d;", b)
			for _, to := range succs {
				fmt.Fprintf(&text, "b%d -> b%d;", b, to)
			}
		}
		m, err := shape.ReadDOT([]byte("digraph {root=b0;"+text.String()+"}"), 0)
		if err != nil {
			t.Fatal(err)
		}
		_, m = structured(t, m)
		back, err := shape.ReadDOT(write(t, m, ".dot"), 0)
		if err != nil {
			t.Fatal(err)
		}
		if problems := rules.Check(back, rules.Options{Structured: true}); rules.Errors(problems) > 0 || blocks(back) != blocks(m) {
			t.Fatalf("%s is read back with %d blocks for %d, and %v", p, blocks(back), blocks(m), problems)
		}
	}
}
