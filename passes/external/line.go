package external

// This file reads a compiler's command line as a build system writes it.

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/load"
)

// A Compiler is the command line of a compiler that cfgstep can get a log from.
type Compiler struct {
	Timeout time.Duration // 0 for none
	Stdin   io.Reader     // for a line that names no input; may be nil

	words     []string // as the user gave them
	program   string
	family    *family
	args      []string // with response files read, and without those that ask for output or for dumps
	responses []string // the response files
}

// KnownCompilers lists the compilers that ParseCompiler knows.
const KnownCompilers = "clang, opt, llc, rustc and spirv-opt"

// compilerName matches a program's name, with any prefix for its target and any suffix for its version.
var compilerName = lazy.Regexp(
	`^(?:(spirv-opt|opt|llc|rustc)|(?:[\w.-]+-)?(clang)(?:\+\+)?)(?:-?\d+(?:\.\d+)*|-[a-z][a-z0-9-]*)?(?:\.exe)?$`)

// launchers stand before a compiler to cache its work or to send it elsewhere. A log needs neither.
var launchers = []string{"ccache", "sccache", "buildcache", "distcc", "icecc"}

func familyOf(program string) *family {
	found := compilerName().FindStringSubmatch(filepath.Base(program))
	if found == nil {
		return nil
	}
	return families[found[1]+found[2]]
}

// familyBehind is familyOf, but also follows a link such as cc.
func familyBehind(program string) *family {
	if f := familyOf(program); f != nil {
		return f
	}
	path, _ := exec.LookPath(program) // what is not found has no family
	target, _ := filepath.EvalSymlinks(path)
	return familyOf(target)
}

// ParseCompiler reads a command line. It reports whether that runs a known compiler.
func ParseCompiler(words []string) (Compiler, bool) {
	line := words
	for len(line) > 0 && slices.Contains(launchers, strings.TrimSuffix(filepath.Base(line[0]), ".exe")) {
		line = line[1:]
	}
	if len(line) == 0 {
		return Compiler{}, false
	}
	c := Compiler{words: words, program: line[0], family: familyBehind(line[0])}
	if c.family == nil {
		return Compiler{}, false
	}
	c.args = c.family.withoutOutputs(withoutEndOfFlags(c.expand(line[1:], nil)))
	return c, true
}

// Words returns the command line as it was given.
func (c Compiler) Words() []string { return c.words }

// expand puts the words of each response file in its place. One that cannot be
// read, or is among those that are open, is left for the compiler to complain of.
func (c *Compiler) expand(args, open []string) (expanded []string) {
	for _, arg := range args {
		path, isResponse := strings.CutPrefix(arg, "@")
		if !isResponse || c.family.split == nil || slices.Contains(open, path) {
			expanded = append(expanded, arg)
			continue
		}
		file, err := load.ReadFile(path)
		if err != nil {
			expanded = append(expanded, arg)
			continue
		}
		c.responses = append(c.responses, path)
		words := c.family.split(strings.TrimPrefix(string(file.Data), "\ufeff"))
		expanded = append(expanded, c.expand(words, append(open, path))...)
	}
	return expanded
}

// splitQuoted reads a response file as LLVM's tools do: quotes of both kinds hold
// spaces, and a backslash escapes the next character, even between quotes.
func splitQuoted(text string) (words []string) {
	var word []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || c > unicode.MaxASCII || !unicode.IsSpace(rune(c)):
			word = append(word, c)
		case len(word) > 0:
			words = append(words, string(word))
			word = nil
		}
	}
	if len(word) > 0 {
		words = append(words, string(word))
	}
	return words
}

// splitLines reads a response file as rustc does.
func splitLines(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' || c == '\r' })
}

// withoutEndOfFlags takes out a --, so that more flags can be appended. The files after it stay files.
func withoutEndOfFlags(args []string) []string {
	end := slices.Index(args, "--")
	if end < 0 {
		return args
	}
	kept := slices.Clone(args[:end])
	for _, file := range args[end+1:] {
		if strings.HasPrefix(file, "-") && file != "-" {
			file = "./" + file
		}
		kept = append(kept, file)
	}
	return kept
}

var (
	sourceName = lazy.Regexp(`(?i)\.(c|cc|cp|cpp|cxx|c\+\+|cppm|ii?|mm?|cl|cu|hip|hlsl|rs|ll|bc|mir|spv)$`)
	// takesFile matches the flags whose next word may be a file, and is not the input.
	takesFile = lazy.Regexp(`^--?(include|imacros|main-file-name|Xclang|mlink-\S+|load|load-pass-plugin)$`)
)

// sources returns the indices of the arguments that are to be compiled.
// If no file has the name of a source, that is the last file.
func (c Compiler) sources() (sources []int) {
	var last []int
	for i, arg := range c.args {
		if !isFile(arg) || i > 0 && takesFile().MatchString(c.args[i-1]) {
			continue
		}
		last = []int{i}
		if sourceName().MatchString(arg) {
			sources = append(sources, i)
		}
	}
	if len(sources) == 0 {
		return last
	}
	return sources
}

// Each returns a line for each source file of a line that compiles several, and else that line.
func (c Compiler) Each() (each []Compiler) {
	sources := c.sources()
	if c.family != clangDriver || len(sources) < 2 {
		return []Compiler{c}
	}
	for _, kept := range sources {
		one := c
		one.args = nil
		for i, arg := range c.args {
			if i == kept || !slices.Contains(sources, i) {
				one.args = append(one.args, arg)
			}
		}
		one.words = append([]string{c.program}, one.args...)
		each = append(each, one)
	}
	return each
}

// Source returns the file that the line compiles, or "" if that is standard input.
func (c Compiler) Source() string {
	if sources := c.sources(); len(sources) > 0 {
		return c.args[sources[0]]
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// files returns the files that the line reads, its source first, and then the compiler itself.
func (c Compiler) files() (files []string) {
	for _, arg := range slices.Concat([]string{c.Source()}, c.args, c.responses) {
		if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
			arg = value
		}
		if isFile(arg) && !slices.Contains(files, arg) {
			files = append(files, arg)
		}
	}
	if path, err := exec.LookPath(c.program); err == nil {
		files = append(files, path)
	}
	return files
}
