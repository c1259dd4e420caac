package load_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
)

func fence(tag, text string) string { return "Then:\n```" + tag + "\n" + text + "```\n" }

func TestListingsAreATimeline(t *testing.T) {
	const (
		first  = "define void @first() {\n  ret void\n}\n"
		second = "define void @second() {\n  ret void\n}\n"
		graph  = "digraph picture { a -> b }\n"
		cut    = "define void @cut() {\n  br label\n}\n"
	)
	margin := func(margin, text string) string {
		return margin + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+margin) + "\n"
	}
	for text, want := range map[string]string{
		fence("", first) + margin("> ", fence("", cut)):                   "first a.md:11",
		fence("", first) + "\n" + margin("    ", cut) + "So.\n":           "first a.md:10",
		"1. Do\n\n" + margin("    ", fence("", first)+fence("", second)):  "first second",
		fence("", first) + "<p><pre><code>\n" + cut + "</code></pre>\n":   "first a.md:10",
		"<pre>\ndigraph picture { a -&gt; b }</pre>\n" + fence("", first): "picture first",

		fence("sh", "cat > a.ll <<'EOF'\n"+first+"EOF\ncat <<END >b.ll\n"+second+"END\nopt a.ll\n"): "first second",

		fence("", first) + fence("diff", "  a:\n-   br label %b\n+   ret void\n"): "first",
		fence("llvm", first) + fence("", second):                                  "first second",
		fence("", first) + fence("", "$ opt -S a.ll\n"+second):                    "first second",
		fence("", first) + fence("", graph) + fence("", second):                   "first second picture",
		fence("c", "int f() {}\n") + fence("", first) + fence("sh", "ls\n"):       "first",
		fence("", first) + fence("", cut):                                         "first a.md:11",
		fence("llvm", cut) + fence("dot", graph):                                  "picture a.md:5",
		fence("", graph) + fence("js", "{ let x = 1 }\n"):                         "picture",
	} {
		steps := open(t, "a.md", []byte(text))
		var got []string
		for n := range steps.Len() {
			m, err := steps.At(n)
			if err != nil {
				place := strings.Split(err.Error(), ":")
				got = append(got, place[0]+":"+place[1])
				continue
			}
			got = append(got, m.Funcs[0].Name)
			if form := steps.Step(n).Source.Form; form != "" {
				t.Errorf("a listing has the form %s", form)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %s, want %s, of\n%s", got, want, text)
		}
	}
}

func TestShadersInArrays(t *testing.T) {
	want := open(t, "a", shipped(t, "cases/invalid_break_out_of_two_loops.spvasm"))
	m := at(t, want, 0)
	module, err := m.Dialect.Write(m, ".spv")
	if err != nil {
		t.Fatal(err)
	}
	want = open(t, "a", module)
	words := func(format string) (list string) {
		for word := range slices.Chunk(module, 4) {
			list += fmt.Sprintf(format, binary.LittleEndian.Uint32(word))
		}
		return list
	}
	octets := func(format string) (list string) {
		for _, b := range module {
			list += fmt.Sprintf(format, b)
		}
		return list
	}
	header := "#include <stdint.h>\nconst uint32_t shader[] = {\n" + words("0x%08x,") + "\n};\n"
	for _, text := range []string{
		header,
		"{" + words("0x%08x,\n") + "}",
		"// 16.1\n\t" + words("0x%08x,"),
		"static const int sizes[2] = {1, 2};\nunsigned code[] = { /* magic */ " + words("%du, // word\n") + "};",
		"unsigned char a_spv[] = {\n" + octets("0x%02x, ") + "};\nunsigned int a_spv_len = 1;\n",
		"const CODE: &[u8] = &[" + octets("%d, ") + "];",
		"const CODE: [u32; 9] = [0x0723_0203_u32, " + strings.TrimPrefix(words("%#xu32, "), "0x7230203u32, ") + "];",
		octets("0x%02x, "),
	} {
		got := open(t, "a.h", []byte(text))
		sameTimeline(t, want, got)
		if form := got.Step(0).Source.Form; form != "" {
			t.Errorf("an array has the form %s", form)
		}
	}
	if steps := open(t, "a.c", []byte(header+header)).Len(); steps != 2 {
		t.Errorf("two arrays give %d steps", steps)
	}
	_, err = try(t, "a.h", []byte(strings.Replace(header, "\n};", "\nLAST };", 1)))
	if err == nil || !strings.HasPrefix(err.Error(), `a.h:4: the SPIR-V in the array of line 3 has "LAST"`) {
		t.Errorf("a macro in the array gives %v", err)
	}
}

func TestArraysThatGlslangWrites(t *testing.T) {
	compile := func(flags ...string) []byte {
		path := t.TempDir() + "/out"
		peertest.Run(t, []byte(shader), "glslang", append([]string{"--stdin", "-S", "comp", "-V", "-o", path}, flags...)...)
		return peertest.Read(t, path)
	}
	want := open(t, "a", compile())
	sameTimeline(t, want, open(t, "a", compile("-x")))
	sameTimeline(t, want, open(t, "a", compile("--vn", "code")))
}

func TestBinaryFilesAreNamedAndNotQuoted(t *testing.T) {
	log := shipped(t, "logs/opt_print-changed.log")
	var tarred, zipped, gzipped bytes.Buffer
	tarFile := tar.NewWriter(&tarred)
	zipFile := zip.NewWriter(&zipped)
	gzipFile := gzip.NewWriter(&gzipped)
	_, zipErr := zipFile.Create("a.log")
	headerErr := tarFile.WriteHeader(&tar.Header{Name: "a.log", Size: int64(len(log))})
	_, tarErr := tarFile.Write(log)
	if err := errors.Join(zipErr, headerErr, tarErr, tarFile.Close(), zipFile.Close(), gzipFile.Close()); err != nil {
		t.Fatal(err)
	}
	for data, want := range map[string]string{
		tarred.String(): "a tar archive", zipped.String(): "a zip archive", gzipped.String(): "a gzip archive",
		"\x7fELF\x02\x01": "an ELF object", "abc\x00\x01": "a binary file", "\x81\x02\x9b": "a binary file",
	} {
		_, err := try(t, "a", []byte(data))
		if !errors.Is(err, load.ErrUnknownFormat) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), `\`) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestWhatTheFrontEndIsGiven(t *testing.T) {
	const hlsl = "RWStructuredBuffer<uint> b;\n[numthreads(1, 1, 1)]\nvoid main(uint3 id : SV_DispatchThreadID) { }\n"
	for _, c := range []struct {
		name, text string
		language   load.SourceLanguage // 0 if it is refused as HLSL
		stage      string
	}{
		{"-", "typedef unsigned uint;\nuint f(uint n) { return n; }", load.C, ""},
		{"-", "#define T int\nT f(T n)\n{\n  return n;\n}", load.C, ""},
		{"-", "T f()\n{\n}\n", load.C, ""},
		{"-", "f(a, b) int a, b; { return a; }", load.C, ""},
		{"a.c", "BEGIN return 0; END", load.C, ""},
		{"a.c", "/*\n```\ndigraph { a }\n```\n*/ int x;", load.C, ""},
		{"a.h", "#include <vector>\n", load.CPlusPlus, ""},
		{"a.md", fence("cpp", "S::S() {}\n"), load.CPlusPlus, ""},
		{"a.cl", "kernel void f() {}", load.OpenCL, ""},
		{"-", shader, load.GLSL, "comp"},
		{"a.rgen.glsl", shader, load.GLSL, "rgen"},
		{"-", hlsl, 0, ""},
		{"a.comp", hlsl, 0, ""},
		{"a.hlsl", "float f(float x) { return x; }", 0, ""},
	} {
		var got load.Source
		frontEnd := func(_ context.Context, source load.Source) (load.Compiled, error) {
			got = source
			return load.Compiled{Program: []byte("define void @f() {\n  ret void\n}\n")}, nil
		}
		steps, err := load.Timeline(t.Context(), []load.Input{{Name: c.name, Data: []byte(c.text)}}, load.Options{FrontEnd: frontEnd})
		refused := err != nil && strings.Contains(err.Error(), "this is HLSL")
		if got.Language != c.language || got.Stage != c.stage || refused != (c.language == 0) {
			t.Errorf("%s, %q: got language %d, stage %q, error %v", c.name, c.text, got.Language, got.Stage, err)
		}
		if err == nil && steps.Step(0).Source.Form != "" {
			t.Errorf("%s has a form", c.name)
		}
	}
}
