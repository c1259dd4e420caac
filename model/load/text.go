package load

import (
	"bytes"
)

// An excerpt is some whole lines of a file.
type excerpt struct {
	text []byte
	skip int // how many lines come before it
}

// cutLine returns the first line, without its ending, and the text after it.
func cutLine(text []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(text, []byte("\n"))
	return bytes.TrimSuffix(line, []byte("\r")), rest
}

// before returns the part of text that precedes rest, which is its end.
func before(text, rest []byte) []byte { return text[:len(text)-len(rest)] }

// split returns the lines of e before rest, which is its end, and rest.
func (e excerpt) split(rest []byte) (head, tail excerpt) {
	head = excerpt{before(e.text, rest), e.skip}
	return head, excerpt{rest, e.skip + countLines(head.text)}
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }
