package shape_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/shape"
	"github.com/cfgstep/cfgstep/model/spirv"
)

func readDOT[T string | []byte](t testing.TB, text T) *ir.Module {
	t.Helper()
	m, err := shape.ReadDOT([]byte(text), 0)
	if err != nil || !shape.IsDOT([]byte(text)) {
		t.Fatalf("not DOT (%v): %s", err, text)
	}
	return m
}

// outline returns each block with its merges and its terminator.
func outline(m *ir.Module) string {
	var lines []string
	for _, f := range m.Funcs {
		for b := range f.Blocks() {
			for _, in := range b.Instrs[b.BodyEnd():] {
				lines = append(lines, f.Label(b.ID)+": "+m.Brief(f, in))
			}
		}
	}
	return strings.Join(lines, "; ")
}

func TestTypedByHand(t *testing.T) {
	for text, want := range map[string]string{
		"digraph { a -> b; a -> c; b -> d; c -> b }":                                                      "a: if a? goto b else c; b: goto d; c: goto b; d: return",
		"digraph { x -> y; s -> x }":                                                                      "s: goto x; x: goto y; y: return",
		"digraph { root=b; a -> b -> a }":                                                                 "b: goto a; a: goto b",
		"// c\nDiGraph g { a -> {b, c} /* ; */ }":                                                         "a: if a? goto b else c; b: return; c: return",
		"digraph { if.then->%5 -> loop-head→1a --> -2 [penwidth=1.5] }":                                   "if.then: goto %5; %5: goto loop-head; loop-head: goto 1a; 1a: goto -2; -2: return",
		"digraph {\n\u00a0\u00a0a\u00a0-> <b>; b -> \"c\" + \"d\" }":                                      "a: goto b; b: goto cd; cd: return",
		`digraph { a -> c2 -> c; c2 [label=c] }`:                                                          "a: goto c2; c2: goto c; c: return",
		"strict digraph { a -> b; a -> b }":                                                               "a: goto b; b: return",
		"digraph { a -> b [label=no]; a -> c [label=yes] }":                                               "a: if a? goto c else b; b: return; c: return",
		"digraph { a -> b [style=invis]; a -> c }":                                                        "a: goto c; b: return; c: return",
		`digraph { 1 [label="top\nx = 1"]; 1 -> "größe \"q\"" }`:                                          `top: goto größe "q"; größe "q": return`,
		"digraph { a -> b [label=7]; a -> c [label=default]; a -> a [label=-1] }":                         "a: switch a? {7: b, -1: a, default: c}; b: return; c: return",
		"digraph { h -> m [label=merge style=dashed]; h -> h [label=continue style=dotted]; h -> {h m} }": "h: loop: merge m, continue h; h: if h? goto h else m; m: return",
	} {
		m := readDOT(t, text)
		if got := outline(m); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
		written, err := m.Dialect.Write(m, ".dot")
		if got := outline(readDOT(t, written)); err != nil || got != want {
			t.Errorf("%s reads back as %s (%v)", text, got, err)
		}
		t.Run("Graphviz", func(t *testing.T) { peertest.Run(t, written, "dot", "-Tcanon") })
	}
}

func TestErrorsHaveTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"digraph {\n a -> b\n a -> ;\n}": "line 13:",
		"digraph {\n}":                   "line 11: the graph has no nodes",
		"digraph {\n a -> b":             "line 12:8: in DOT: the text ends before",
		"digraph {\n a.1 -> b, c -> d }": `line 12: in DOT: write ; between edges`,
		"digraph {\n a [label=\"b]\n}":   `line 12:11: in DOT: this string runs to the end`,
		"digraph { a -> Node }":          `line 11:16: in DOT: "Node" is a keyword`,
		"digraph { a - > b }":            `line 11:13: in DOT: "-" cannot stand here`,
	} {
		if _, err := shape.ReadDOT([]byte(text), 10); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestTooLargeAGraphIsRefusedBeforeItIsParsed(t *testing.T) {
	nodes := []byte("digraph { = ")
	for i := range 250_000 {
		nodes = fmt.Appendf(nodes, "%d ", i)
	}
	for _, text := range []string{string(nodes), "digraph { = a" + strings.Repeat("->a", 500_001)} {
		if _, err := shape.ReadDOT([]byte(text), 0); err == nil || !strings.Contains(err.Error(), "at most 250000 names, 500000 edges") {
			t.Errorf("%.30s gives %v", text, err)
		}
	}
}

// edges returns the targets of each block's merges and terminator, by position.
func edges(f *ir.Func) (all []string) {
	var order []ir.BlockID
	for b := range f.Blocks() {
		order = append(order, b.ID)
	}
	for b := range f.Blocks() {
		for _, in := range b.Instrs[b.BodyEnd():] {
			for _, to := range in.Targets {
				all = append(all, fmt.Sprint(slices.Index(order, b.ID), in.Kind.IsMerge(), slices.Index(order, to)))
			}
		}
	}
	return all
}

func TestGraphsThatToolsWrite(t *testing.T) {
	for seed := range peertest.Scale(1, 20) {
		module := peertest.Run(t, peertest.Gencfg(t, "structured", 60, seed), "spirv-as", "-", "-o", "-")
		want, err := spirv.Read(module, spirv.Options{})
		if got := readDOT(t, peertest.Run(t, module, "spirv-cfg", "-")); err != nil || !slices.Equal(edges(got.Funcs[0]), edges(want.Funcs[0])) {
			t.Errorf("seed %d: spirv-cfg's graph is read as %s (%v)", seed, outline(got), err)
		}
		text, prefix := peertest.Gencfg(t, "irreducible", 60, seed, "--format=ll-cpu"), filepath.Join(t.TempDir(), "g")
		if want, err = llvm.Read(text, llvm.Options{}); err != nil {
			t.Fatal(err)
		}
		for _, pass := range []string{"dot-cfg", "dot-cfg-only"} {
			peertest.Run(t, text, "opt", "-disable-output", "-passes="+pass, "-cfg-dot-filename-prefix="+prefix)
			got := readDOT(t, peertest.Read(t, prefix+".f.dot"))
			if f := got.Funcs[0]; f.Name != "f" || f.Label(f.Entry()) != "b0" || !slices.Equal(edges(f), edges(want.Funcs[want.FuncNamed("f")])) {
				t.Errorf("seed %d: the graph of %s is read as %s", seed, pass, outline(got))
			}
		}
	}
}

func TestMachineIR(t *testing.T) {
	const text = `# Machine code for function f: IsSSA
bb.1.entry:
  successors: %bb.2(0x80000000); %bb.2(100.00%)
16B	bb.2.head (ir-block-address-taken %ir-block.head):
; predecessors: %bb.1
  successors: %bb.2, %bb.3
  OpLoopMerge %bb.3, %bb.2, 0
bb.3:
  OpReturn
`
	m, err := shape.ReadMachine(shape.Dump{Text: []byte(text + shape.MachineEnd + "f.\n")})
	if err != nil {
		t.Fatal(err)
	}
	f := m.Funcs[0]
	if got := fmt.Sprint(f.Name, edges(f)); got != "f[0 false 1 1 true 2 1 true 1 1 false 1 1 false 2]" || !m.Dialect.Profile(m, f).Unchecked {
		t.Error(got)
	}
	if _, err := shape.ReadMachine(shape.Dump{Text: []byte(text)}); err == nil {
		t.Error("a function without its last line is read")
	}
}
