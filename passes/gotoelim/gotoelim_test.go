package gotoelim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/gotoelim"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
)

// eliminate runs the pass, and demands a result that breaks no rule of
// structure, has no goto, and has each instruction of the input once.
func eliminate(t testing.TB, m *ir.Module) (*timeline.Timeline, *ir.Module) {
	t.Helper()
	tl, after := passtest.Run(t, m, gotoelim.Run)
	for _, p := range rules.Check(after, rules.Options{Structured: true}) {
		t.Fatalf("%s[%s]: %s\n%.6000s", p.Severity, p.Rule, p.Message, passtest.Text(t, after))
	}
	if tree := lastTree(tl); strings.Contains(tree, "goto ") {
		t.Fatalf("a goto is left:\n%s", tree)
	}
	for i, f := range after.Funcs {
		checkNothingIsCopied(t, after, m.Funcs[i], f)
	}
	return tl, after
}

// checkNothingIsCopied allows as new code only what handles flags, variables
// and case values, and addresses or images that no variable can hold.
func checkNothingIsCopied(t testing.TB, m *ir.Module, before, after *ir.Func) {
	t.Helper()
	for b := range after.Blocks() {
		var old, kept []ir.InstrID
		for _, in := range b.Instrs {
			if in.Kind != ir.Plain || in.Effect == ir.Variable {
				continue
			}
			if in.ID < before.Instrs {
				kept = append(kept, in.ID)
			} else if in.Effect != ir.Load && in.Effect != ir.Store {
				if typ := m.Dialect.Type(m, after.Values[in.Results[0]].Type); typ.Storable && typ.Class != ir.BoolType && typ.Class != ir.PointerType && typ.Class != ir.AnyType {
					t.Fatalf("%s is new", m.Brief(after, in))
				}
			}
		}
		if was := before.Block(b.ID); was != nil {
			for _, in := range was.Instrs {
				if in.Kind <= ir.Phi && in.Effect != ir.Variable {
					old = append(old, in.ID)
				}
			}
		}
		if !slices.Equal(old, kept) {
			t.Fatalf("%s had the instructions %v, and now has %v", after.Label(b.ID), old, kept)
		}
	}
}

func text(notes timeline.Notes) string {
	var out strings.Builder
	for _, n := range notes.Listing {
		mark := "  "
		if n.Marked {
			mark = "> "
		}
		if out.WriteString(mark + strings.Repeat("  ", n.Indent) + n.Text); n.Aside != "" {
			out.WriteString("  ; " + n.Aside)
		}
		out.WriteString("\n")
	}
	return out.String()
}

func lastTree(tl *timeline.Timeline) string {
	for n := tl.Len() - 1; n > 0; n-- {
		if notes := tl.Step(n).Notes; notes != nil {
			return text(notes())
		}
	}
	return ""
}

// dot returns a graph as a shape, in which block n is named bn.
func dot(t testing.TB, p peertest.Program) *ir.Module {
	t.Helper()
	var nodes, edges strings.Builder
	for b, succs := range p.Succs {
		fmt.Fprintf(&nodes, "b%d;", b)
		for _, to := range succs {
			fmt.Fprintf(&edges, "b%d -> b%d;", b, to)
		}
	}
	return passtest.Read(t, "digraph {root=b0;"+nodes.String()+edges.String()+"}")
}

// outline returns the control statements of the last tree, and the blocks
// between them, on one line.
func outline(tl *timeline.Timeline) string {
	var words []string
	for line := range strings.Lines(lastTree(tl)) {
		line = strings.TrimSpace(line[1:])
		if _, name, ok := strings.Cut(line, "; "); ok {
			words = append(words, name)
		} else if strings.ContainsAny(line, "{}") || strings.Contains(line, "break") || strings.HasPrefix(line, "goto_") || line == "return" {
			words = append(words, line)
		}
	}
	return strings.Join(words, " ")
}

func TestShapes(t *testing.T) {
	for _, c := range []struct{ name, graph, want string }{
		{"if", "0>1,2; 1>2", "b0 if (c0) { b1 } b2 return"},
		{"else", "0>1,2; 1>3; 2>3", "b0 if (c0) { b1 } else { b2 } b3 return"},
		{"else if", "0>1,2; 1>5; 2>3,4; 3>5; 4>5", "b0 if (c0) { b1 } else { b2 if (c2) { b3 } else { b4 } } b5 return"},
		{"early return", "0>1,2", "b0 if (c0) { b1 return } b2 return"},
		{"self loop", "0>1; 1>1,2", "b0 do { b1 } while (c1) b2 return"},
		{"endless loop", "0>1; 1>1", "b0 do { b1 } while (true)"},
		{"while", "0>1; 1>2,3; 2>1", "b0 do { b1 if (!c1) break b2 } while (true) b3 return"},
		{"while with its exit first in the file", "0>1; 1>3,2; 3>1", "b0 do { b1 if (!c1) break b3 } while (true) b2 return"},
		{"work before a break", "0>1; 1>2; 2>3,4; 3>5; 4>1,5", "b0 do { b1 b2 if (c2) { b3 break } b4 } while (c4) b5 return"},
		{"two back edges", "0>1; 1>1,2; 2>1,3", "b0 do { do { b1 } while (c1) b2 } while (c2) b3 return"},
		{"both sides alike", "0>1,1; 1>1,2", "b0 do { b1 } while (c1) b2 return"},
		{"unreachable cycle", "0>3,4; 1>2; 2>1,3; 3>4", "b0 if (c0) { b3 } b4 return"},
		{"blocks in reverse", "0>3; 3>2; 2>1", "b0 b3 b2 b1 return"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := peertest.ParseProgram(c.graph, true)
			tl, _ := eliminate(t, passtest.Read(t, p.Shader()))
			if got := outline(tl); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			eliminate(t, dot(t, p))
		})
	}
}

func TestRandomGraphsObeyTheRules(t *testing.T) {
	for seed := range uint64(peertest.Scale(400, 10000)) {
		p := peertest.RandomProgram(seed, []int{6, 12, 40}[seed%3])
		ok := t.Run("", func(t *testing.T) {
			_, m := eliminate(t, passtest.Read(t, p.Shader()))
			if seed%4 == 0 {
				eliminate(t, m)
				_, m = eliminate(t, dot(t, p))
				if problems := rules.Check(passtest.Read(t, passtest.Text(t, m)), rules.Options{Structured: true}); len(problems) > 0 {
					t.Errorf("the graph as it is read back: %s", problems[0].Message)
				}
			}
		})
		if !ok {
			t.Fatalf("seed %d: %v", seed, p)
		}
	}
}

const rungs = 1500

func ladder(rung func(at, end int) [][]int) peertest.Program {
	p := peertest.Program{Succs: [][]int{{1}}}
	for len(p.Succs) < 2*rungs {
		p.Succs = append(p.Succs, rung(len(p.Succs), 2*rungs+1)...)
	}
	p.Succs = append(p.Succs, nil)
	return p
}

// Shapes that would nest past SPIR-V's limit if each test enclosed the rest.
func TestLongShapesStayShallow(t *testing.T) {
	const n = rungs
	wide, late := peertest.Program{Succs: make([][]int, n+2)}, peertest.Program{Succs: make([][]int, 2*n+1)}
	for i := range n {
		wide.Succs[0], wide.Succs[i+1] = append(wide.Succs[0], i+1), []int{n + 1}
		late.Succs[i] = []int{i + 1, 2*n - i}
	}
	for name, p := range map[string]peertest.Program{
		"early returns": ladder(func(at, _ int) [][]int { return [][]int{{at + 1, at + 2}, nil} }),
		"else if":       ladder(func(at, end int) [][]int { return [][]int{{at + 1, at + 2}, {end}} }),
		"loops":         ladder(func(at, end int) [][]int { return [][]int{{at + 1, end}, {at, at + 2}} }),
		"skips":         ladder(func(at, end int) [][]int { return [][]int{{at + 1, at + 2}, {at + 2, min(at+3, end)}} }),
		"continues":     ladder(func(at, _ int) [][]int { return [][]int{{at + 1, at + 2}, {1}} }),
		"switch":        wide,
		"late returns":  late,
	} {
		t.Run(name, func(t *testing.T) {
			_, m := eliminate(t, dot(t, p))
			if blocks := passtest.Count(m, func(in *ir.Instr) bool { return in.Kind.IsTerminator() }); blocks > 5*len(p.Succs) {
				t.Errorf("%d blocks became %d", len(p.Succs), blocks)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	const n = 1100
	crossing, nest := peertest.Program{Succs: make([][]int, 2*n+1)}, peertest.Program{Succs: make([][]int, 2*n+1)}
	for i := range n {
		crossing.Succs[i], crossing.Succs[n+i] = []int{i + 1, n + 1 + i*389%n}, []int{n + i + 1, 1 + i*577%n}
		nest.Succs[i], nest.Succs[n+i] = []int{i + 1, 2*n - i}, []int{n + i + 1}
	}
	for words, m := range map[string]*ir.Module{
		"limit on growth":              dot(t, crossing),
		"nest more than 1023 deep":     dot(t, nest),
		"ends in indirectbr":           passtest.Read(t, "define void @f() {\nindirectbr ptr blockaddress(@f, %a), [label %a]\na:\nret void\n}"),
		"has no terminator":            passtest.Read(t, strings.Replace(string(peertest.ParseProgram("0>1", false).Shader()), "OpReturn\n", "", 1)),
		"uses the convergence token t": passtest.Read(t, withTokens("0>1; 1>1,2; 2>1,3", map[int]int{1: 0}, nil)),
	} {
		tl, after := passtest.Try(t, m, gotoelim.Run)
		if s := passtest.Said(t, tl, words); !s.Failed || tl.Len() != 2 || !slices.Equal(after.Funcs, m.Funcs) {
			t.Errorf("%q is not the only step, or has edits", s.Reason)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for _, family := range []string{"structured", "reducible", "irreducible"} {
		m := passtest.Read(b, peertest.Gencfg(b, family, 10000, 1, "--ssa"))
		b.Run(family, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				tl, _ := passtest.Try(b, m, gotoelim.Run)
				passtest.Said(b, tl, "written back")
				b.ReportMetric(float64(tl.Len()), "steps")
			}
		})
	}
}

func BenchmarkStep(b *testing.B) {
	tl, _ := eliminate(b, passtest.Read(b, peertest.Gencfg(b, "irreducible", 10000, 1)))
	n := tl.Len() * 3 / 4
	b.Run("blocks", func(b *testing.B) {
		for b.Loop() {
			passtest.At(b, tl, n)
		}
	})
	b.Run("listing", func(b *testing.B) {
		for b.Loop() {
			tl.Step(n).Notes()
		}
	})
}

func TestElseIf(t *testing.T) {
	m := passtest.C(t, `void a(void), b(void), c(void); int g(int);
void f(int x) { if (x < 1) a(); else if (g(x) < 2) b(); else if (x == 7) c(); else { a(); if (x) b(); } a(); }`)
	tl, _ := passtest.Run(t, m, gotoelim.Run)
	tree := lastTree(tl)
	if strings.Count(tree, "} else if (") != 2 || !strings.Contains(tree, "} else if (g(*x.addr) < 2) {") {
		t.Error(tree)
	}
}
