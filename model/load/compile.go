package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/timeline"
)

// sourceWindow is how many bytes at the start of a file may show it to be source code.
const sourceWindow = 64 << 10

var (
	glslVersion = pattern(`(?m)^[ \t]*#[ \t]*version[ \t]+\d{3}\b`)
	cCode       = pattern(`(?m)^[ \t]*(#[ \t]*include[ \t]*[<"]|(template[ \t]*<|(static|extern|inline|const|unsigned|signed|struct|enum|` +
		`void|bool|_Bool|char|short|int|long|float|double|auto|\w+_t)\b)[^;(){}=]*\([^;{}]*\)[\w\s]*\{)`)

	stages = []string{"vert", "frag", "comp", "geom", "tesc", "tese", "mesh", "task", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall"}

	clangLanguages = map[string]string{"c": "c", "h": "c", "i": "c", "C": "c++", "cc": "c++", "cpp": "c++", "cxx": "c++", "hpp": "c++", "cl": "cl"}
)

func isSource(text []byte) bool {
	text = text[:min(len(text), sourceWindow)]
	return !isBinary(text) && (glslVersion().Match(text) || cCode().Match(text))
}

// A compiler is a program on PATH, and how to make it write IR.
type compiler struct {
	names   []string // the best first
	args    []string
	install string
}

// compile runs glslang or clang on source code, and reads what it writes.
func compile(ctx context.Context, name string, source excerpt, opt Options) (*timeline.Timeline, error) {
	ext := strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(name, ".glsl")), ".")
	c, sure := clang(ext), clangLanguages[ext] != "" || hasPrefix(source.text, "#include")
	if slices.Contains(stages, ext) || glslVersion().Match(source.text) {
		c, sure = glslang(ext, source.text, opt), true
	}
	output, command, err := c.run(ctx, name, source)
	if err != nil {
		if !sure { // many languages look like C
			return nil, unknown{errorf("%v", err)}
		}
		return nil, err
	}
	l := languageOf(output)
	if l == nil {
		return nil, errorf("%s wrote no program", command)
	}
	m, err := l.read(excerpt{text: output}, opt)
	if err != nil {
		return nil, errorf("in what %s wrote: %v", command, err)
	}
	t := timeline.Of(m, name+" (compiled)")
	t.Step(0).Reason = fmt.Sprintf("%s, as %s compiles it.", name, command)
	t.Step(0).Source.Caveat = "Line numbers are those of the compiler's output."
	return t, nil
}

func clang(ext string) compiler {
	const oldest, newest = 11, 30
	c := compiler{names: []string{"clang"}, args: []string{"-S", "-emit-llvm", "-x", "c", "-"},
		install: "C is compiled by clang, which is not on PATH; install it (apt install clang, brew install llvm)"}
	if language, ok := clangLanguages[ext]; ok {
		c.args[3] = language
	}
	for version := newest; version >= oldest; version-- {
		c.names = append(c.names, fmt.Sprint("clang-", version))
	}
	return c
}

func glslang(stage string, source []byte, opt Options) compiler {
	switch {
	case slices.Contains(stages, stage):
	case contains(source, "local_size_"):
		stage = "comp"
	case contains(source, "gl_Position"):
		stage = "vert"
	default:
		stage = "frag"
	}
	c := compiler{names: []string{"glslang", "glslangValidator"}, args: []string{"-V", "--stdin", "-S", stage},
		install: "GLSL is compiled by glslang, which is not on PATH; install it (apt install glslang-tools, brew install glslang, or the Vulkan SDK)"}
	for env := range strings.FieldsSeq(strings.Replace(opt.TargetEnv, "spv", " spirv", 1)) {
		c.args = append(c.args, "--target-env", env)
	}
	return c
}

// run returns what the compiler writes, and its command line. It runs in the
// folder of the source, where included files are.
func (c compiler) run(ctx context.Context, name string, source excerpt) (output []byte, command string, err error) {
	i := slices.IndexFunc(c.names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if i < 0 {
		return nil, "", errors.New(c.install)
	}
	dir, err := os.MkdirTemp("", "cfgstep")
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = os.RemoveAll(dir) }() // the system clears what is left
	out := filepath.Join(dir, "out")
	cmd := exec.CommandContext(ctx, c.names[i], append(c.args, "-o", out)...)
	cmd.Stdin = bytes.NewReader(append(bytes.Repeat([]byte("\n"), source.skip), source.text...))
	if _, err := os.Stat(name); err == nil {
		cmd.Dir = filepath.Dir(name)
	}
	command = c.names[i] + " " + strings.Join(c.args, " ")
	if printed, err := cmd.CombinedOutput(); err != nil {
		return nil, "", fmt.Errorf("%s failed: %s", command, firstComplaint(printed, err))
	}
	output, err = os.ReadFile(out)
	return output, command, err
}

func firstComplaint(printed []byte, exit error) string {
	for line := range strings.Lines(string(printed)) {
		if strings.Contains(strings.ToLower(line), "error") {
			return strings.NewReplacer("<stdin>:", "line ", "ERROR: 0:", "line ", "ERROR: stdin:", "line ").Replace(strings.TrimSpace(line))
		}
	}
	return exit.Error()
}
