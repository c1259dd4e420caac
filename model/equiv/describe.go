package equiv

import (
	"bytes"
	"fmt"
	"strings"
)

// firstOtherLine quotes the first line of text that other does not have there.
func firstOtherLine(text, other []byte) string {
	for line := range bytes.Lines(text) {
		rest, same := bytes.CutPrefix(other, line)
		if other = rest; !same || !bytes.HasSuffix(line, []byte("\n")) {
			return fmt.Sprintf("%.200q", strings.TrimSuffix(string(line), "\n"))
		}
	}
	return "nothing more"
}

// excerpt returns a text, or if it is long, the part where it departs from another.
func excerpt(text, other string) string {
	const longest, lead = 160, 64
	same := 0
	for same < min(len(text), len(other)) && text[same] == other[same] {
		same++
	}
	if same > longest-lead {
		text = fmt.Sprintf("%.16s…%s", text, text[same-lead:])
	}
	if len(text) > longest {
		return text[:longest] + "…"
	}
	return text
}
