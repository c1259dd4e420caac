package llvm

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// Pair returns the two programs in a module that defines @src and @tgt, as the
// tests of Alive2 do, or nil. The names may share any suffix, and there may be
// several such pairs. m was read from text, whose first line came after some others.
//
// Each program lacks the other's functions, and has all lines where they were.
// The functions of the second take the names of the first, so that they match.
func Pair(m *ir.Module, text []byte, linesBefore int) [][]byte {
	defined := map[string]*ir.Func{}
	for _, f := range m.Funcs {
		if len(f.Tail) > 0 {
			defined[f.Name] = f
		}
	}
	var versions [2][]*ir.Func
	renamed := map[string]string{}
	for _, f := range m.Funcs {
		suffix, ok := strings.CutPrefix(f.Name, "src")
		if ok && defined[f.Name] != nil && defined["tgt"+suffix] != nil {
			versions[0] = append(versions[0], f)
			versions[1] = append(versions[1], defined["tgt"+suffix])
			renamed["tgt"+suffix] = spell('@', m.Globals[f.Global].Symbol)
		}
	}
	if len(renamed) == 0 || defined["main"] != nil { // a program that runs both is no pair
		return nil
	}
	texts := make([][]byte, len(versions))
	for side := range versions {
		lines := slices.Collect(bytes.Lines(text))
		for _, f := range versions[1-side] {
			for line := f.Head[0].Line; line <= f.Tail[0].Line; line++ {
				lines[int(line)-linesBefore-1] = []byte("\n")
			}
		}
		texts[side] = renameGlobals(string(slices.Concat(lines...)), renamed)
	}
	return texts
}

func renameGlobals(text string, renamed map[string]string) (out []byte) {
	copied := 0
	for l := (lexer{src: text}); l.next() != tEnd; {
		if l.tok.kind == tGlobal && renamed[symbolOf(l.tok).Name] != "" {
			out = append(out, text[copied:l.tok.pos]...)
			out = append(out, renamed[symbolOf(l.tok).Name]...)
			copied = l.pos
		}
	}
	return append(out, text[copied:]...)
}
