package llvm_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/peertest"
)

func read[T string | []byte](t testing.TB, text T) *ir.Module {
	t.Helper()
	m, err := llvm.Read([]byte(text), llvm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func write(t testing.TB, m *ir.Module) []byte {
	t.Helper()
	text, err := m.Dialect.Write(m, ".ll")
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func canonical(t *testing.T, text []byte) string {
	t.Helper()
	return string(peertest.Run(t, peertest.Run(t, text, "llvm-as"), "llvm-dis"))
}

func sameLines(t *testing.T, got, want string) {
	t.Helper()
	g, w := strings.Split(got+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i := range min(len(g), len(w)) {
		if g[i] != w[i] {
			t.Fatalf("line %d:\n got %s\nwant %s", i+1, g[i], w[i])
		}
	}
}

// describe calls everything that shows an instruction, and checks that each
// result is one line of printable text.
func describe(t *testing.T, m *ir.Module) {
	t.Helper()
	show := func(f *ir.Func, in *ir.Instr) {
		for _, text := range []string{m.Dialect.Text(m, f, in), m.Brief(f, in), key(in)} {
			if strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c == 0x7f }) {
				t.Fatalf("control character in %q", text)
			}
		}
	}
	for _, d := range m.Decls {
		show(nil, d.Instr)
	}
	for _, g := range m.Globals {
		if g.Def != nil {
			show(nil, g.Def)
		}
	}
	for _, f := range m.Funcs {
		for _, in := range slices.Concat(f.Head, instrs(f), f.Tail) {
			show(f, in)
		}
	}
}

func key(in *ir.Instr) string { return in.Op.(interface{ Key() string }).Key() }

func instrs(f *ir.Func) (all []*ir.Instr) {
	for b := range f.Blocks() {
		all = append(all, b.Instrs...)
	}
	return all
}

// spill stores every storable result in a new variable and loads it back,
// which LLVM accepts only if each type is right.
func spill(m *ir.Module) *ir.Module {
	e := ir.NewEditor(m)
	for i, f := range m.Funcs {
		if f.Entry() == ir.NoBlock {
			continue
		}
		e.Open(i)
		for b := range f.Blocks() {
			spillBlock(e, b)
		}
	}
	return e.Snapshot()
}

func spillBlock(e *ir.Editor, b *ir.Block) {
	if slices.ContainsFunc(b.Instrs, func(in *ir.Instr) bool {
		return in.Op != nil && (in.Op.String() == "catchswitch" || strings.HasPrefix(key(in), "musttail"))
	}) {
		return // nothing may be added to these
	}
	m, build := e.Module(), e.Build()
	for _, in := range b.Instrs {
		if len(in.Results) == 0 || in.Kind.IsTerminator() || strings.Contains(m.Brief(e.Func(), in), "coro.end") {
			continue // llvm-as upgrades coro.end to return nothing
		}
		v := in.Results[0]
		t := e.Func().Values[v].Type
		if typ := m.Dialect.Type(m, t); typ.Class == ir.TokenType {
			continue
		} else if !typ.Storable {
			t = ir.NoGlobal // which LLVM rejects
		}
		slot := e.Insert(e.Func().Entry(), 0, build.Variable("slot", t)).Results[0].Operand()
		e.Insert(b.ID, e.Block(b.ID).BodyEnd(), build.Store(slot, v.Operand()))
		e.Insert(b.ID, e.Block(b.ID).BodyEnd(), build.Load("back", t, slot))
	}
}

// judge has LLVM compare a text with what is written for it, and check the types.
func judge(t *testing.T, text []byte) {
	t.Helper()
	if !llvm.IsText(text) {
		t.Error("IsText is false")
	}
	m := read(t, text)
	describe(t, m)
	for _, f := range m.Funcs {
		for _, in := range instrs(f) {
			if in.Effect == ir.Other && m.Brief(f, in) == m.Dialect.Text(m, f, in) {
				t.Errorf("line %d is not understood: %s", in.Line, m.Brief(f, in))
			}
		}
	}
	sameLines(t, canonical(t, write(t, m)), canonical(t, text))
	peertest.Run(t, write(t, spill(m)), "llvm-as")
}

func TestCorpus(t *testing.T) {
	stride := peertest.Scale(4, 1)
	for i, file := range peertest.Corpus(t, "llvm") {
		t.Run(file.Name, func(t *testing.T) {
			if text := peertest.Read(t, file.Path); i%stride == 0 {
				judge(t, text)
			} else {
				describe(t, read(t, text))
			}
		})
	}
}

func TestCases(t *testing.T) {
	for _, path := range append(peertest.Cases(t, "cases/*.ll"), "testdata/syntax.ll", "testdata/dxc.ll") {
		t.Run(filepath.Base(path), func(t *testing.T) { judge(t, peertest.Read(t, path)) })
	}
}

func TestClangOutput(t *testing.T) {
	for _, args := range []string{
		"features.c -O0 -g", "features.c -O2", "features.c -O2 -g -ffast-math -fno-discard-value-names",
		"features.cpp -O0 -g", "features.cpp -O2", "features.cpp -O1 -g --target=x86_64-windows-msvc",
	} {
		t.Run(args, func(t *testing.T) {
			flags := strings.Fields("--target=x86_64-linux-gnu -S -emit-llvm -w -o - testdata/" + args)
			judge(t, peertest.Run(t, nil, "clang", flags...))
		})
	}
}

func TestLineEndsAndIndentationDoNotMatter(t *testing.T) {
	text := peertest.Read(t, peertest.Cases(t, "cases/llc_ok_wave*.ll")[0])
	want := string(write(t, read(t, text)))
	sameLines(t, want, string(text))
	sameLines(t, string(write(t, read(t, bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))))), want)
	sameLines(t, string(write(t, read(t, bytes.ReplaceAll(text, []byte("\n  "), []byte("\n\n\t"))))), want)
}
