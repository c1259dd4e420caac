package load

import (
	"bytes"
	"slices"
)

// A linePrefix is the shape of what a build server, a test runner or a quoting
// mailer puts before each line.
//
// No such program is known by name. The shape is learnt from one line, by
// cutting its start into words and signs, and it is believed if the lines after
// it have the same shape. Signs must recur exactly. Words and the padding
// between them may vary, as a clock or a counter does:
//
//	learnt from   [ 9:59:59.7] job 9 | ; *** IR Dump After …
//	also fits     [10:00:00.25] job 10 | define void @f() {
type linePrefix struct {
	example []byte   // as it stood on the line that it was learnt from
	tokens  [][]byte // its words and signs
	gap     []byte   // the white space after them
	// namesVary says that words of letters may vary too, as a month or a level of
	// severity does. Such a word fits an opcode as well, so it takes the evidence of
	// a banner, and a sign or a number beside it.
	namesVary bool
}

const (
	maxPrefix     = 400 // bytes
	triedBanners  = 8
	prefixSamples = 4 // lines after a banner, of which all but one must have its prefix
)

// prefixOfLog returns the prefix of a log's lines, or nil. Whatever stands
// before a banner on its line is a candidate.
func prefixOfLog(log []byte) *linePrefix {
	for _, mark := range []string{stars + "IR ", stars + "Dump of IR ", spirvBefore, spirvLast} {
		rest := log
		for range triedBanners {
			i := bytes.Index(rest, []byte(mark))
			if i < 0 {
				break
			}
			head := lastLine(rest[:i])
			rest = afterFirstLine(rest[i:])
			sample := linesAfterBanner(rest)
			if len(head) == 0 && len(sample) > 0 {
				return nil
			}
			if p := learnPrefix(head, sample, prefixSamples-1, true); p != nil {
				return p
			}
		}
	}
	return nil
}

// linesAfterBanner returns the first few lines of text that are neither blank
// nor a banner that starts with a comment sign.
func linesAfterBanner(text []byte) (lines [][]byte) {
	for len(text) > 0 && len(lines) < prefixSamples {
		var line []byte
		line, text = cutLine(text)
		if !isBlank(line) && !contains(line, "; "+stars) && !contains(line, "# "+stars) {
			lines = append(lines, line)
		}
	}
	return lines
}

// prefixOfAll returns the prefix that every line of text has, or nil.
func prefixOfAll(text []byte) *linePrefix {
	lines := slices.DeleteFunc(bytes.Split(text, []byte("\n")), isBlank)
	if len(lines) < prefixSamples-1 {
		return nil
	}
	first := lines[0][:min(len(lines[0]), maxPrefix)]
	return learnPrefix(bytes.TrimSuffix(first, []byte("\r")), lines, len(lines), false)
}

// learnPrefix returns the longest start of head whose shape fits at least
// quorum of some lines, or nil.
func learnPrefix(head []byte, lines [][]byte, quorum int, beforeBanner bool) *linePrefix {
	if len(head) > maxPrefix {
		return nil
	}
	var best *linePrefix
	var p linePrefix
	for rest := head; ; {
		text := bytes.TrimLeft(rest, " \t")
		p.gap, p.example = before(rest, text), before(head, text)
		if n := len(p.example); n > 0 && !isWordByte(p.example[n-1]) && p.fits(lines, quorum) {
			found := p
			best = &found
		}
		if len(text) == 0 {
			return best
		}
		token := firstToken(text)
		p.tokens = append(p.tokens, token)
		p.namesVary = p.namesVary || beforeBanner && !isLetter(token[0])
		rest = text[len(token):]
	}
}

func (p *linePrefix) fits(lines [][]byte, quorum int) bool {
	spare := len(lines) - quorum
	for _, line := range lines {
		if _, ok := p.cut(line); !ok {
			spare--
		}
		if spare < 0 {
			break
		}
	}
	return spare >= 0
}

// cut returns a line without its prefix, and reports whether it has one. If not,
// it returns the part of the line that does not fit.
func (p *linePrefix) cut(line []byte) (rest []byte, ok bool) {
	rest = line
	for _, want := range p.tokens {
		rest = bytes.TrimLeft(rest, " \t")
		token := firstToken(rest)
		if len(token) == 0 || !p.allows(want, token) {
			return rest, false
		}
		rest = rest[len(token):]
	}
	if len(p.tokens) == 0 {
		return bytes.CutPrefix(line, p.gap)
	}
	for _, space := range p.gap { // editors take it from a line that is otherwise empty
		if len(rest) > 0 && rest[0] == space {
			rest = rest[1:]
		}
	}
	return rest, true
}

// allows reports whether a token may stand where the example has want.
func (p *linePrefix) allows(want, token []byte) bool {
	switch {
	case bytes.Equal(want, token):
		return true
	case !isWordByte(want[0]) || !isWordByte(token[0]):
		return false
	case isHash(want) && isHash(token), isInCapitals(want) && isInCapitals(token):
		return true
	}
	return isLetter(token[0]) == isLetter(want[0]) && (p.namesVary || !isLetter(want[0]))
}

// isHash reports whether a word may be the id of a thread or a container, which starts with a digit or a letter by chance.
func isHash(word []byte) bool {
	return len(word) >= 6 && len(bytes.Trim(word, "0123456789abcdefABCDEF")) == 0
}

// isInCapitals reports whether a word may be a level of severity. No opcode of IR is spelled so.
func isInCapitals(word []byte) bool {
	return len(word) >= 3 && !slices.ContainsFunc(word, func(c byte) bool { return c < 'A' || c > 'Z' })
}

// strip returns text without its prefixes. A line that has none stays as it is.
// cutOff reports that the text ends in the middle of one.
func (p *linePrefix) strip(text []byte) (stripped []byte, cutOff bool) {
	stripped = make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		rest, ok := p.cut(line)
		cutOff = len(rest) == 0
		if !ok && !cutOff {
			rest = line
		}
		stripped = append(stripped, rest...)
	}
	return stripped, cutOff
}

// firstToken returns the word that text starts with, or else its first byte. A
// point within a word is a part of it, since a fraction may come and go.
func firstToken(text []byte) []byte {
	n := 0
	for n < len(text) && (isWordByte(text[n]) || n > 0 && text[n] == '.') {
		n++
	}
	return text[:min(max(n, 1), len(text))]
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 || c == '_' }

func isDigit(c byte) bool { return c-'0' < 10 }

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) }
