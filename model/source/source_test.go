package source_test

import (
	"crypto/md5"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/external"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, name string) (*ir.Module, *source.Map) {
	t.Helper()
	inputs := []load.Input{{Name: name, Data: peertest.Read(t, name)}}
	steps, err := load.Timeline(t.Context(), inputs, load.Options{FrontEnd: external.Compile})
	if err != nil {
		t.Fatal(err)
	}
	m, err := steps.At(0)
	if err != nil {
		t.Fatal(err)
	}
	return m, source.At(steps, 0, nil)
}

// each visits the instructions that are not debug information, in file order.
func each(m *ir.Module, sources *source.Map, visit func(*ir.Func, *ir.Instr, source.Line)) {
	for _, f := range m.Funcs {
		for b := range f.Blocks() {
			for _, in := range b.Instrs {
				if in.Effect != ir.Debug {
					visit(f, in, sources.Func(f).Of(in.ID))
				}
			}
		}
	}
}

// In these programs the compiler itself says where four stores are: each stores 7000 plus its line.
const (
	shader = `#version 450
layout(binding = 0) buffer B { int g, n; };
void other() { g = 7000 + __LINE__; }
void main() {
	for (int i = 0; i < n; i++) {
		if (i > 2)
			g = 7000 + __LINE__;
		other();
	}
	g = 7000 + __LINE__;
#line 90
	g = 7000 + __LINE__;
}
`
	c = `volatile int g;
static inline void other(void) { g = 7000 + __LINE__; }
void f(int n) {
	for (int i = 0; i < n; i++) {
		if (g > 2)
			g = 7000 + __LINE__;
		other();
	}
	g = 7000 + __LINE__;
#line 90
	g = 7000 + __LINE__;
}
`
	rust = `#[no_mangle]
pub fn f(g: &mut u32, n: u32) {
    *g = const { 7000 + line!() };
    for i in 0..n {
        if i > 2 {
            *g = const { 7000 + line!() };
        }
        *g = const { 7000 + line!() };
    }
    *g = const { 7000 + line!() };
}
`
)

func TestLinesAreThoseThatTheCompilerCounted(t *testing.T) {
	for _, c := range []struct{ file, text, command string }{
		{"a.comp", shader, ""},
		{"a.comp", shader, "glslang -V -g"},
		{"a.comp", shader, "glslang -V -g --target-env vulkan1.3"},
		{"a.comp", shader, "glslang -V -gV"},
		{"a.comp", shader, "glslang -V -gVS"},
		{"a.comp", strings.ReplaceAll(shader, "\n", "\r\n"), "glslang -V -gVS"},
		{"a.comp", shader + "// " + strings.Repeat("long ", 60_000), "glslang -V -g"},
		{"a.c", c, ""},
		{"a.c", c, "clang -g -S -emit-llvm"},
		{"a.c", "\ufeff" + c, "clang -g -O1 -S -emit-llvm"},
		{"a.c", c, "clang -g -gembed-source -S -emit-llvm"},
		{"a.rs", rust, "rustc -g --crate-type lib --emit llvm-ir"},
	} {
		t.Run(c.file+" "+c.command, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, c.file, c.text)
			program := c.file
			if words := strings.Fields(c.command); len(words) > 0 {
				program = "out"
				peertest.Run(t, nil, words[0], append(words[1:], c.file, "-o", program)...)
			} else {
				peertest.Tool(t, map[string]string{"a.c": "clang", "a.comp": "glslang"}[c.file])
			}
			m, sources := open(t, program)
			if strings.Contains(c.command, "-gVS") || strings.Contains(c.command, "embed") {
				write(t, c.file, "the module holds the text")
			}
			stores := map[uint64]bool{}
			each(m, sources, func(_ *ir.Func, in *ir.Instr, line source.Line) {
				if in.Op == nil || !strings.HasSuffix(strings.ToLower(in.Op.String()), "store") {
					return
				}
				for _, arg := range in.Args {
					n, ok := m.Dialect.Int(m, arg)
					if !ok || n < 7000 {
						continue
					}
					stores[n] = true
					if want := fmt.Sprint(c.file, ":", n-7000); line.String() != want || !strings.Contains(line.Text(), "7000") {
						t.Errorf("the store of %s is at %s: %q", want, line, line.Text())
					}
				}
			})
			if len(stores) != 4 {
				t.Errorf("found the stores %v, want four", stores)
			}
		})
	}
}

func TestEveryInstructionHasTheLineThatLLVMPrints(t *testing.T) {
	annotation := regexp.MustCompile(`\[debug line = (?:[^:\]]*\.\w+:)?([1-9]\d*)`)
	for file, command := range map[string]string{
		"a.c": "clang -g -O2 -S -emit-llvm", "a.rs": "rustc -g --crate-type lib --emit llvm-ir",
	} {
		t.Run(file, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, file, map[string]string{"a.c": c, "a.rs": rust}[file])
			words := strings.Fields(command)
			peertest.Run(t, nil, words[0], append(words[1:], file, "-o", "a.ll")...)
			bitcode, err := peertest.Try(t, peertest.Read(t, "a.ll"), "llvm-as")
			if err != nil {
				t.Skip("this llvm-as is older than the compiler")
			}
			var got, want []string
			for _, match := range annotation.FindAllSubmatch(peertest.Run(t, bitcode, "llvm-dis", "--show-annotations"), -1) {
				want = append(want, string(match[1]))
			}
			m, sources := open(t, "a.ll")
			each(m, sources, func(_ *ir.Func, _ *ir.Instr, line source.Line) {
				if line.Number > 0 {
					got = append(got, fmt.Sprint(line.Number))
				}
			})
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("got  %v\nwant %v", got, want)
			}
		})
	}
}

func TestCompiledCodeHasNoDebugInformation(t *testing.T) {
	peertest.Tool(t, "glslang")
	t.Chdir(t.TempDir())
	write(t, "a.comp", shader)
	m, sources := open(t, "a.comp")
	if sources.Func(m.Funcs[0]) == nil {
		t.Fatal("there are no lines")
	}
	text, err := m.Dialect.Write(m, ".spvasm")
	if err != nil || strings.Contains(string(text), "OpLine") || strings.Contains(string(text), "__LINE__") {
		t.Errorf("%v\n%s", err, text)
	}
}

const function = "define void @f() !dbg !1 {\n  ret void, !dbg !2\n}\n"

func module(file string) string {
	return function + "!0 = !DIFile(" + file + ")\n!1 = distinct !DISubprogram(name: \"line: 7\", file: !0)\n" +
		"!2 = !DILocation(line: 2, scope: !1)\n"
}

func TestAFunctionPrintedAloneHasNoLines(t *testing.T) {
	for _, alone := range []bool{false, true} {
		m, err := llvm.ReadPieces([]llvm.Piece{
			{Text: []byte(module(`filename: "a.c"`))}, {Text: []byte(function), Alone: alone},
		})
		if err != nil {
			t.Fatal(err)
		}
		if lines := source.At(timeline.Of(m, "a.ll"), 0, nil).Func(m.Funcs[0]); (lines == nil) != alone {
			t.Errorf("alone is %v, and the lines are %v", alone, lines)
		}
	}
}

func TestOnlyTheFileThatWasCompiledIsShown(t *testing.T) {
	const text = "one\ntwo\n"
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a.c"), text)
	write(t, filepath.Join(dir, "windows.c"), "one\r\ntwo\r\n")
	write(t, filepath.Join(dir, "edited.c"), "zero\n"+text)
	write(t, filepath.Join(dir, "large.c"), strings.Repeat(" ", 16<<20+1))
	if err := os.Mkdir(filepath.Join(dir, "folder.c"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]error{
		"a.c": nil, "windows.c": nil, "moved/a.c": nil,
		"edited.c": source.ErrChanged, "large.c": source.ErrTooLarge, "folder.c": source.ErrNotRegular,
		"gone.c": source.ErrNotFound,
	} {
		program := filepath.Join(dir, "a.ll")
		write(t, program, module(fmt.Sprintf(`filename: %q, checksumkind: CSK_MD5, checksum: "%x"`, name, md5.Sum([]byte(text)))))
		m, sources := open(t, program)
		line := sources.Func(m.Funcs[0]).OfBlock(m.Funcs[0].Block(0))
		if line.String() != name+":2" || !errors.Is(line.File.Err(), want) || (line.Text() == "two") != (want == nil) {
			t.Errorf("%s: got %s, %q, %v", name, line, line.Text(), line.File.Err())
		}
	}
}

func TestOffsetsOfYulNeedTheFileThatTheyCount(t *testing.T) {
	const code = `/// @use-src 0:"a.sol"
object "A_1" { code {
	/// @src 0:4:7  "two"
	sstore(/** @src 0:8:13  "three" */ sload(0), /** @src -1:-1:-1 */ caller())
} object "B" { code { stop() } } }`
	t.Chdir(t.TempDir())
	write(t, "a.yul", code)
	for text, want := range map[string]string{"one\ntwo\nthree\n": "sload a.sol:3 sstore a.sol:2", "\none\ntwo\nthree\n": ""} {
		write(t, "a.sol", text)
		var got []string
		m, sources := open(t, "a.yul")
		each(m, sources, func(_ *ir.Func, in *ir.Instr, line source.Line) {
			if line.Number > 0 {
				got = append(got, in.Op.String(), line.String())
			}
		})
		if strings.Join(got, " ") != want {
			t.Errorf("with %q, got %v", text, got)
		}
	}
}
