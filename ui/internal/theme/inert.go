package theme

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Inert returns s with a visible escape, such as \x1b or \u202e, in place of
// whatever could move the cursor, reorder text, hide, or is not UTF-8. Inert
// text is returned as it is.
func Inert(s string) string {
	if simple(s) {
		return s
	}
	var out strings.Builder
	afterLetter := false // an accent on anything else could join a neighbour's cell
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		mark := unicode.IsMark(r)
		shown := strconv.IsGraphic(r) && (afterLetter || !mark) && !unicode.In(r, invisible...)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case shown:
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
		afterLetter, s = shown && (mark || unicode.IsLetter(r)), s[size:]
	}
	return out.String()
}

var invisible = []*unicode.RangeTable{unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point}

// simple reports whether s is inert and takes one cell for each rune. It knows
// only ASCII and what pictures are drawn with.
func simple(s string) bool {
	const blanks = "        " // pictures are mostly these
	for i, size := 0, 0; i < len(s); i += size {
		r := rune(s[i])
		size = 1
		if r == ' ' && strings.HasPrefix(s[i:], blanks) {
			size = len(blanks)
		} else if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(s[i:])
		}
		if (r < ' ' || r > '~') && (r < '─' || r > '◯') && r != '…' && r != '✗' && r != '→' {
			return false
		}
	}
	return true
}

// Width returns how many cells s takes once it is inert.
func Width(s string) int {
	if simple(s) {
		return utf8.RuneCountInString(s)
	}
	width := 0
	for _, w := range Cells(s) {
		width += w
	}
	return width
}

// Cells yields each character of the inert form of s, with its width in cells.
func Cells(s string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		oneEach := simple(s)
		for rest := Inert(s); rest != ""; {
			_, size := utf8.DecodeRuneInString(rest)
			char, width := rest[:size], 1
			if !oneEach {
				char, width = ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
			}
			rest = rest[len(char):]
			if !yield(char, width) {
				return
			}
		}
	}
}
