package external

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestACompilersOutputsAreLeftOut(t *testing.T) {
	for line, want := range map[string]string{
		"clang-22 -O2 -MD -MF a.d -c a.c -o a.o -save-temps=obj":          "-O2 -c a.c",
		"/x/arm-linux-clang++ -oa.o -mllvm -print-changed -mllvm -o1 a.c": "-mllvm -o1 a.c",
		"opt -O2 a.ll -o=b.ll --pass-remarks-output r.yaml -opaque":       "-O2 a.ll -opaque",
		"llc-14 -print-after=x a.ll -o a.s -O0":                           "a.ll -O0",
		"spirv-opt -O a.spv -o b.spv --print-all":                         "-O a.spv",
		"rustc a.rs --emit=link --out-dir d -C incremental=i -C lto=off":  "a.rs -C lto=off",
		"ccache clang -O2 -fthin-link-bitcode=a.bc -- -a.c":               "-O2 ./-a.c",
		"clang -Xclang -dependency-file -Xclang a.d -Xclang -O1 a.c":      "-Xclang -O1 a.c",
	} {
		c, ok := ParseCompiler(strings.Fields(line))
		if got := strings.Join(c.args, " "); !ok || got != want {
			t.Errorf("%s leaves %q, want %q", line, got, want)
		}
	}
	for _, name := range []string{"gcc", "opt.ll", "options", "clang.log", "ccache"} {
		if _, ok := ParseCompiler([]string{name}); ok {
			t.Errorf("%s is taken for a compiler", name)
		}
	}
}

func TestClangStopsBeforeAnAssemblerOfPTX(t *testing.T) {
	for flag, want := range map[string]string{"--cuda-device-only": "-S", "--target=nvptx64": "-S", "nvptx.c": "-c"} {
		if got := clangLogging([]string{flag}, "out"); got[2] != want {
			t.Errorf("%s gives %q", flag, got)
		}
	}
}

// inFolderWith makes a folder with some files the current one.
func inFolderWith(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestResponseFilesAreRead(t *testing.T) {
	inFolderWith(t, map[string]string{
		"outer": "\ufeff-MF a.d \"it's \\\"é\\\".c\"\r\n@inner @missing",
		"inner": `-o a.o -DX='a b' c\ d @outer`,
		"rust":  "a b.rs\r\n--emit=link\n-O\n",
	})
	for line, want := range map[string][]string{
		"clang @outer": {`it's "é".c`, "-DX=a b", "c d", "@outer", "@missing"},
		"rustc @rust":  {"a b.rs", "-O"},
	} {
		if c, _ := ParseCompiler(strings.Fields(line)); !slices.Equal(c.args, want) {
			t.Errorf("%s leaves %q, want %q", line, c.args, want)
		}
	}
}

func TestEachSourceGetsItsOwnLine(t *testing.T) {
	inFolderWith(t, map[string]string{"a.c": "", "b.cpp": "", "all.c": "", "lib.a": "", "a.ll": "", "p.so": ""})
	for line, want := range map[string][]string{
		"ccache clang a.c -O2 -include all.c b.cpp lib.a -o x": {
			"a.c: clang a.c -O2 -include all.c lib.a", "b.cpp: clang -O2 -include all.c b.cpp lib.a",
		},
		"opt a.ll -load-pass-plugin p.so": {"a.ll: opt a.ll -load-pass-plugin p.so"},
	} {
		c, _ := ParseCompiler(strings.Fields(line))
		var got []string
		for _, one := range c.Each() {
			got = append(got, one.Source()+": "+strings.Join(one.Words(), " "))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", line, got, want)
		}
	}
}
