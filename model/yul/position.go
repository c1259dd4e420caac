package yul

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A mark is a comment that gives the position of the tokens from there on.
type mark struct {
	at int32
	ir.Position
}

const quotedPattern = `"(?:[^"\\\n]|\\.)*"`

var (
	// tagPattern matches @use-src 0:"a.sol", 1:"b.sol" and @src 0:57:943 "contract A {...".
	tagPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`@use-src((?:[\s,]*\d+:` + quotedPattern + `)*)|` +
			`@src\s+(-?\d+):(-?\d+):-?\d+(?:[ \t]+(` + quotedPattern + `))?`)
	})
	filePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d+):(` + quotedPattern + `)`) })

	// contractPattern matches the names that solc gives to the objects of a contract.
	contractPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_\d+(_deployed)?$`) })
	// variablePattern matches the name that solc gives to a variable of Solidity.
	variablePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^var_(.+?)(?:_\d+)?(?:_(?:mpos|slot|offset|length|address|functionSelector))?$`)
	})
)

// Locate implements ir.Locator, from solc's @src comments. They count bytes, not lines.
func (p *Program) Locate(*ir.Module) func(*ir.Func) []ir.Position {
	return func(f *ir.Func) []ir.Position {
		fn := p.Function(f)
		if fn == nil || len(p.marks()) == 0 {
			return nil
		}
		all := make([]ir.Position, f.Instrs)
		for id := range fn.offsets {
			all[id] = p.Position(fn, ir.InstrID(id))
		}
		return all
	}
}

// Position returns where in Solidity an instruction that was read comes from.
func (p *Program) Position(fn *Function, id ir.InstrID) ir.Position {
	marks := p.marks()
	after := sort.Search(len(marks), func(i int) bool { return marks[i].at > fn.offsets[id] })
	if after == 0 {
		return ir.Position{}
	}
	return marks[after-1].Position
}

// readMarks returns the marks of a text in order. Each object starts without a position.
func readMarks(src string) (marks []mark) {
	if !strings.Contains(src, "@use-src") {
		return nil
	}
	files := map[string]*ir.SourceFile{} // by index
	named := map[string]*ir.SourceFile{}
	l := lexer{src: src}
	for l.at < len(src) {
		start := l.at
		t := l.scan()
		gap := src[start:t.at]
		if t.text == "object" && strings.HasPrefix(strings.TrimSpace(src[l.at:min(l.at+8, len(src))]), `"`) {
			clear(files)
			marks = append(marks, mark{at: t.at})
		}
		if !strings.Contains(gap, "@") {
			continue
		}
		for _, tag := range tagPattern().FindAllStringSubmatch(gap, -1) {
			for _, entry := range filePattern().FindAllStringSubmatch(tag[1], -1) {
				name := unquoted(strings.ReplaceAll(entry[2], `\/`, "/"))
				if named[name] == nil {
					named[name] = &ir.SourceFile{Name: name}
				}
				files[entry[1]] = named[name]
			}
			marks = append(marks, mark{t.at, position(files[tag[2]], tag[3], tag[4])})
		}
	}
	return marks
}

func position(file *ir.SourceFile, offset, snippet string) ir.Position {
	n, err := strconv.ParseInt(offset, 10, 32)
	if file == nil || err != nil || n < 0 {
		return ir.Position{}
	}
	excerpt := strings.TrimSuffix(unquoted(strings.ReplaceAll(snippet, `*\/`, "*/")), "...")
	return ir.Position{File: file, Offset: int32(n), Excerpt: excerpt}
}

// unquoted returns the contents of a string, or nothing if it is malformed.
func unquoted(literal string) string {
	text, _ := strconv.Unquote(literal)
	return text
}

// FromSolidity reports whether solc made an object from a contract.
func (p *Program) FromSolidity(o *Object) bool {
	return contractPattern().MatchString(o.Name) && len(p.marks()) > 0
}

// HasMemoryGuard reports whether an object calls memoryguard, which lets solc move its variables to memory.
func (o *Object) HasMemoryGuard() bool {
	isGuard := func(in *ir.Instr) bool { return in.Op != nil && in.Op.String() == "memoryguard" }
	for _, fn := range o.Funcs {
		for b := range fn.Func.Blocks() {
			if slices.ContainsFunc(b.Instrs, isGuard) {
				return true
			}
		}
	}
	return false
}

// SolidityName returns the variable of Solidity that solc named a variable of Yul after, if there is one.
func SolidityName(name string) (string, bool) {
	match := variablePattern().FindStringSubmatch(name)
	if match == nil || strings.Trim(match[1], "_0123456789") == "" {
		return "", false
	}
	return match[1], true
}
