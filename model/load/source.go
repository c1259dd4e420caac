package load

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A FrontEnd compiles source code to a language that load reads.
type FrontEnd func(context.Context, Source) (Compiled, error)

// A Source is the code that a front end is given.
type Source struct {
	Language  SourceLanguage
	File      string // as the user named it; included files are beside it
	Text      []byte // with its lines numbered as in File
	Stage     string // of GLSL, named by its extension: vert, comp, rgen
	TargetEnv string // as in Options
	Lines     bool   // ask for debug information that gives the line of each instruction
}

// Compiled is what a front end made.
type Compiled struct {
	Program []byte
	Command string // that made it, to show to the user
}

// A SourceLanguage is a language that must be compiled before it is read.
type SourceLanguage uint8

// The source languages. HLSL is recognised only to say what to do with it.
const (
	C SourceLanguage = iota + 1
	CPlusPlus
	OpenCL
	GLSL
	Bitcode // LLVM's
	hlsl
)

// sourceWindow is how many bytes at the start of a file may show it to be source code.
const sourceWindow = 64 << 10

var (
	glslVersion = lazy.Regexp(`(?m)^[ \t]*#[ \t]*version[ \t]+\d{3}\b`)
	hlslCode    = lazy.Regexp(`\[numthreads\s*\(|:\s*SV_[A-Za-z]+\d?\s*[,;){\r\n]|:\s*register\s*\([a-z]\d|` +
		`(?m)^\s*(cbuffer\s+\w+\s*[{:]|(RW)?(StructuredBuffer\s*<|ByteAddressBuffer\s))|` +
		`\)\s*:\s*(COLOR|POSITION)\d?\s*\{`)
	cppCode = lazy.Regexp(`(?m)^[ \t]*(#[ \t]*include[ \t]*<\w+>|template[ \t]*<|using namespace |` +
		`(namespace|class)\s+\w+\s*[{:]|extern "C" .*\()`)
	cDirective = lazy.Regexp(`(?m)^[ \t]*#[ \t]*include[ \t]*[<"]`)

	// cCode matches a line that only C and its relatives have: a typedef, or the
	// definition of a function that starts with a keyword.
	cCode = lazy.Regexp(`(?m)^[ \t]*(typedef\s[^;]*;|(static|extern|inline|const|unsigned|signed|struct|enum|` +
		`void|bool|_Bool|char|short|int|long|float|double|auto|\w+_t)\b[^;(){}=]*\([^;{}]*\)[\w\s]*\{)`)

	// cFunction matches the definition of any function, and some prose too.
	cFunction = lazy.Regexp(`\w\s*\([^;{}]*\)([\w\s*,\[\]]*;)*[\w\s]*\{(\s*\}|[^;]*;)`)
)

// sourceLanguageOf tells the language of source code, or returns 0. Extension
// and content both count, since source code may start with anything.
func sourceLanguageOf(text []byte, extension string) SourceLanguage {
	text = text[:min(len(text), sourceWindow)]
	named := sourceExtensions[extension]
	switch {
	case isBinary(text) || isBlank(text):
		return 0
	case named != 0:
		return named
	case glslVersion().Match(text):
		return GLSL
	case hlslCode().Match(text):
		return hlsl
	case slices.Contains(shaderStages, extension):
		return GLSL
	case !cDirective().Match(text) && !cCode().Match(text) && !cppCode().Match(text):
		return 0
	}
	return cOrCPlusPlus(text)
}

func cOrCPlusPlus(text []byte) SourceLanguage {
	if cppCode().Match(text[:min(len(text), sourceWindow)]) && !contains(text, "__cplusplus") {
		return CPlusPlus
	}
	return C
}

// mayBeC reports whether text that is nothing else is worth a try as C.
func mayBeC(text []byte, extension string) bool {
	text = text[:min(len(text), sourceWindow)]
	return slices.Contains([]string{"", ".h", ".txt"}, extension) && !isBinary(text) && cFunction().Match(text)
}

// extensionOf returns the extension that tells a file's language: .comp for a.comp.glsl.
func extensionOf(name string) string { return filepath.Ext(strings.TrimSuffix(name, ".glsl")) }

// stageHints are words that give away the stage of a shader, the most telling first.
var stageHints = []struct {
	stage string
	words func() *regexp.Regexp
}{
	{"task", lazy.Regexp(`\bEmitMeshTasksEXT|\bgl_TaskCountNV`)},
	{"mesh", lazy.Regexp(`\bmax_primitives\b`)},
	{"comp", lazy.Regexp(`\blocal_size_`)},
	{"geom", lazy.Regexp(`\bmax_vertices\b`)},
	{"tesc", lazy.Regexp(`\(\s*vertices\s*=`)},
	{"tese", lazy.Regexp(`\bgl_TessCoord\b`)},
	{"rint", lazy.Regexp(`\breportIntersection`)},
	{"rahit", lazy.Regexp(`\bignoreIntersection|\bterminateRay`)},
	{"rchit", lazy.Regexp(`\bhitAttribute|\bgl_HitT`)},
	{"rmiss", lazy.Regexp(`\brayPayloadIn`)},
	{"rcall", lazy.Regexp(`\bcallableDataIn`)},
	{"rgen", lazy.Regexp(`\btraceRay|\bgl_LaunchID`)},
	{"vert", lazy.Regexp(`\bgl_Position\b|\bgl_VertexIndex\b`)},
}

// shaderStage returns the stage that the extension names, or else a guess.
func shaderStage(text []byte, extension string) string {
	if slices.Contains(shaderStages, extension) {
		return extension[1:]
	}
	for _, hint := range stageHints {
		if hint.words().Match(text) {
			return hint.stage
		}
	}
	return "frag"
}

// compile hands source code to the front end, and reads what that makes.
func compile(ctx context.Context, name string, code find, opt Options) (*timeline.Timeline, error) {
	if code.source == hlsl {
		return nil, unknown{errorf("this is HLSL; compile it first, and open the result: " +
			"dxc -spirv -T PROFILE -E ENTRY FILE -Fo out.spv")}
	}
	if opt.FrontEnd == nil {
		return nil, errorf("this is source code, and there is no front end to compile it")
	}
	blankLines := []byte(strings.Repeat("\n", code.skip))
	text := slices.Concat(blankLines, code.text)
	source := Source{Language: code.source, File: name, Text: text, TargetEnv: opt.TargetEnv}
	if code.source == GLSL {
		source.Stage = shaderStage(code.text, code.extension)
	}
	compiled, err := opt.FrontEnd(ctx, source)
	if err != nil && code.isGuess() {
		return nil, unknown{errorf("%v", err)}
	}
	if err != nil {
		return nil, err
	}
	m, err := compiled.read(opt)
	if err != nil {
		return nil, err
	}
	t := timeline.Of(m, name+" (compiled)")
	t.Step(0).Reason = fmt.Sprintf("%s, as %s compiles it.", name, compiled.Command)
	t.Step(0).Source.Caveat = "Line numbers are those of the compiler's output."
	t.Step(0).Source.Compilation = &timeline.Compilation{
		Code: ir.SourceFile{Name: name, Text: string(text)},
		WithLines: sync.OnceValues(func() (*ir.Module, error) {
			return compileWithLines(context.WithoutCancel(ctx), source, opt) // loading is over by then
		}),
	}
	return t, nil
}

// disassemble has the front end turn bitcode into text, and reads that.
func disassemble(ctx context.Context, in Input, opt Options) (*timeline.Timeline, error) {
	compiled, err := opt.FrontEnd(ctx, Source{Language: Bitcode, File: in.Name, Text: in.Data})
	if err != nil {
		return nil, err
	}
	m, err := compiled.read(opt)
	if err != nil {
		return nil, err
	}
	t := timeline.Of(m, in.Name)
	t.Step(0).Source.Caveat = "Line numbers are those of the text that llvm-dis prints."
	return t, nil
}

func compileWithLines(ctx context.Context, source Source, opt Options) (*ir.Module, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	source.Lines = true
	compiled, err := opt.FrontEnd(ctx, source)
	if err != nil {
		return nil, err
	}
	return compiled.read(opt)
}

func (c Compiled) read(opt Options) (*ir.Module, error) {
	l := languageOf(c.Program)
	if l == nil {
		return nil, errorf("%s wrote no program", c.Command)
	}
	m, err := l.read(excerpt{text: c.Program}, opt)
	if err != nil {
		return nil, errorf("in what %s wrote: %v", c.Command, err)
	}
	return m, nil
}

// isGuess reports whether source code may be in one of the many languages that look like C.
func (code find) isGuess() bool {
	if code.source == GLSL {
		return !glslVersion().Match(code.text)
	}
	return sourceExtensions[code.extension] == 0 && !hasPrefix(code.text, "#include")
}
