package llvm

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cfgstep/cfgstep/model/ir"
)

// maxNumber bounds the numbers of values and blocks, so that passes have room above.
const maxNumber = 1 << 31

// symbol returns the name or number in a local, global or label token. A name
// keeps LLVM's \XX escapes for what cannot be printed, so it is inert text.
func (r *reader) symbol() ir.Symbol {
	text := r.tok.text
	switch {
	case r.tok.kind == tLabel:
		text = text[:len(text)-1]
	case text[0] != '<':
		text = text[1:]
	}
	if text == `""` {
		r.fail("a name cannot be empty")
	}
	if text[0] == '"' {
		return ir.Symbol{Name: quotedName(text)}
	}
	if !isDigit(text[0]) || strings.Trim(text, "0123456789") != "" {
		return ir.Symbol{Name: text}
	}
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil || n >= maxNumber {
		r.fail("the number in %s is too large", r.found())
	}
	r.m.Bound = max(r.m.Bound, uint32(n)+1)
	return ir.Symbol{Num: uint32(n)}
}

// symbolOf is reader.symbol for a token that has been read once, and so is well formed.
func symbolOf(t token) ir.Symbol {
	text := t.text[1:]
	if t.kind == tLabel {
		text = t.text[:len(t.text)-1]
	}
	if text[0] == '"' {
		return ir.Symbol{Name: quotedName(text)}
	}
	if n, err := strconv.ParseUint(text, 10, 32); err == nil {
		return ir.Symbol{Num: uint32(n)}
	}
	return ir.Symbol{Name: text}
}

// quotedName returns the Name that a string with its quotes stands for.
func quotedName(text string) string { return escape(unescape(text[1 : len(text)-1])) }

// unescape returns the bytes that the inside of a quoted string stands for.
func unescape(s string) string {
	b := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' && strings.HasPrefix(s[i+1:], `\`) {
			i++
		} else if c == '\\' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		b = append(b, c)
	}
	return string(b)
}

var quoteEscapes = strings.NewReplacer(`\`, `\5C`, `"`, `\22`)

// escape returns the inside of a quoted string that stands for s.
func escape(s string) string { return string(appendPrintable(nil, quoteEscapes.Replace(s))) }

// appendPrintable appends s with \XX for each byte that is not printable text.
func appendPrintable(b []byte, s string) []byte {
	for len(s) > 0 {
		c, n := utf8.DecodeRuneInString(s)
		if unicode.IsPrint(c) && c != utf8.RuneError {
			b = append(b, s[:n]...)
		} else {
			for _, c := range []byte(s[:n]) {
				b = fmt.Appendf(b, `\%02X`, c)
			}
		}
		s = s[n:]
	}
	return b
}

// appendSymbol appends s as the file spells it, without a sigil.
func appendSymbol(b []byte, s ir.Symbol) []byte {
	if s.Name == "" {
		return strconv.AppendUint(b, uint64(s.Num), 10)
	}
	bare := !isDigit(s.Name[0])
	for i := 0; bare && i < len(s.Name); i++ {
		bare = nameBytes[s.Name[i]]
	}
	if bare {
		return append(b, s.Name...)
	}
	return append(append(append(b, '"'), s.Name...), '"')
}

// spell returns s as the file spells it.
func spell(sigil byte, s ir.Symbol) string { return string(appendSymbol([]byte{sigil}, s)) }

// globalName returns the name to show for a function or a global variable.
func globalName(s ir.Symbol) string {
	if s.Name == "" {
		return spell('@', s)
	}
	return s.Name
}

// ShownName returns the Name of the function that LLVM's messages call raw.
func ShownName(raw string) string {
	if strings.ContainsFunc(raw, func(c rune) bool { return c > unicode.MaxASCII || !nameBytes[c] }) {
		return escape(raw)
	}
	return raw
}

// DefinedName returns the Name of the function that a line defines.
func DefinedName(line []byte) string {
	l := lexer{src: string(line)}
	for l.next() != tGlobal {
		if l.tok.kind == tEnd {
			return ""
		}
	}
	switch name := l.tok.text[1:]; {
	case name[0] == '"':
		return quotedName(name)
	case strings.Trim(name, "0123456789") != "":
		return name
	}
	return l.tok.text
}
