package external

import (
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
	} {
		c, ok := ParseCompiler(strings.Fields(line))
		if got := strings.Join(c.args, " "); !ok || got != want {
			t.Errorf("%s leaves %q, want %q", line, got, want)
		}
	}
	for _, name := range []string{"gcc", "opt.ll", "options", "clang.log"} {
		if _, ok := ParseCompiler([]string{name}); ok {
			t.Errorf("%s is taken for a compiler", name)
		}
	}
}
