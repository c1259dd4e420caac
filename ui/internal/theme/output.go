package theme

import (
	"os"
	"strings"
)

// An Output says what the reader of some text can show. The zero Output is
// plain Unicode text, as for a file.
type Output struct {
	Escapes bool // bold, faint and reverse
	Color   bool // with Escapes, colours too
	ASCII   bool // lines, arrows and marks are replaced by ASCII, cell for cell
}

// Terminal returns the Output of a terminal. It honours NO_COLOR.
func Terminal() Output { return Output{Escapes: true, Color: os.Getenv("NO_COLOR") == ""} }

// Render returns the lines, separated by newlines.
func (o Output) Render(lines ...Line) string {
	var out []byte
	for i, l := range lines {
		if i > 0 {
			out = append(out, '\n')
		}
		out = o.Append(out, l)
	}
	return string(out)
}

// Append adds l to out, with one escape for each run of a style.
func (o Output) Append(out []byte, l Line) []byte {
	current := ""
	for _, s := range l {
		if s.Text == "" {
			continue
		}
		if next := o.parameters(s.Style); next != current {
			out, current = appendEscape(out, next), next
		}
		text := Inert(s.Text)
		if o.ASCII {
			text = strings.Map(toASCII, text)
		}
		out = append(out, text...)
	}
	if current != "" {
		out = appendEscape(out, "")
	}
	return out
}

func (o Output) parameters(s Style) string {
	switch {
	case !o.Escapes:
		return ""
	case o.Color:
		return looks[s].color
	}
	return looks[s].mono
}

func appendEscape(out []byte, parameters string) []byte {
	if parameters == "" {
		return append(out, "\x1b[0m"...)
	}
	return append(append(append(out, "\x1b[0;"...), parameters...), 'm')
}

// asciiGlyphs lists, for an ASCII character, the glyphs that it replaces.
var asciiGlyphs = map[rune]string{
	'-': "─┄╌–—", '|': "│┆╎", '+': "┌┐└┘├┤┬┴┼╔╗╚╝╤╟╢", '.': "╭╮·", '\'': "╰╯",
	'=': "━═", '#': "┃┏┓┗┛┯┷┠┨║█▌", '~': "…≈", '*': "●•×", 'o': "○",
	'v': "▼▾↓✓", '^': "▲▴↑", '>': "►▶▸→›»", '<': "◄◀◂←‹«", 'x': "✗", '!': "⚠≠",
}

var asciiOf = func() map[rune]rune {
	table := map[rune]rune{}
	for ascii, glyphs := range asciiGlyphs {
		for _, g := range glyphs {
			table[g] = ascii
		}
	}
	return table
}()

func toASCII(r rune) rune {
	if ascii, ok := asciiOf[r]; ok {
		return ascii
	}
	return r
}
