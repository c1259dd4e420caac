// Package redact decides which integer constants may be text, for the anonymizers.
//
// Compilers keep text in numbers in two ways. A wide string is an array with a
// character in each element. A short string that is copied or compared becomes
// one integer, with its characters packed side by side.
package redact

import (
	"bytes"
	"math/big"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Filler is the character that takes the place of text.
const Filler = 'x'

// IsSmall reports whether a value, extended by its sign, is too small to be a character.
func IsSmall(value int64) bool { return -1 <= value && value < ' ' }

// MaySpell reports whether the integers of a vector or a structure may be
// characters: two different ones are printable, or are bytes of UTF-8.
func MaySpell(values []int64) bool {
	var first int64
	for _, v := range values {
		if IsSmall(v) || v < -utf8.RuneSelf || v > unicode.MaxRune || v > 0 && !unicode.IsPrint(rune(v)) {
			continue
		}
		if first != 0 && v != first {
			return true
		}
		first = v
	}
	return false
}

// Packed replaces integers that hold packed text. Equal ones stay equal and
// different ones stay different, so that the cases of a switch remain distinct.
type Packed struct{ replacements map[string]*big.Int }

// Replace returns what stands for the unsigned integer n, and false if n is no text.
func (p *Packed) Replace(n *big.Int) (*big.Int, bool) {
	if !isPacked(n.Bytes()) {
		return nil, false
	}
	if p.replacements == nil {
		p.replacements = map[string]*big.Int{}
	}
	key := string(n.Bytes())
	if p.replacements[key] == nil {
		const threeFillers = Filler<<16 | Filler<<8 | Filler
		p.replacements[key] = big.NewInt(int64(threeFillers + 1 + len(p.replacements)))
	}
	return p.replacements[key], true
}

// isPacked reports whether the bytes of an integer are text, in either byte order.
// Zeros are left out, since they end strings and pad wide characters. One or two
// bytes, and masks such as 0x55555555, are far more often plain numbers.
func isPacked(data []byte) bool {
	text := bytes.ReplaceAll(data, []byte{0}, nil)
	twoWide := len(text) == 2 && len(data) == 5 && data[4] != 0 // 32 bits apart
	if len(text) < 3 && !twoWide || bytes.Count(text, text[:1]) == len(text) {
		return false
	}
	forward := isText(text)
	slices.Reverse(text)
	return forward || isText(text)
}

// isText reports whether data is printable UTF-8. If it is longer than any one
// character, its ends may cut through characters.
func isText(data []byte) bool {
	whole := 0
	for i := 0; i < len(data); {
		c, size := utf8.DecodeRune(data[i:])
		switch {
		case c == utf8.RuneError && !utf8.FullRune(data[i:]):
			i = len(data)
		case c == utf8.RuneError && whole == 0 && !utf8.RuneStart(data[i]):
		case c == utf8.RuneError || !unicode.IsPrint(c) && !unicode.IsSpace(c):
			return false
		default:
			whole += size
		}
		i += size
	}
	return whole == len(data) || len(data) > utf8.UTFMax && whole > len(data)/2
}
