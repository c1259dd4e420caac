package theme

import (
	"encoding/json"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// JSON returns v on one line. Beyond what JSON demands, it escapes the controls
// that a terminal obeys and those that reorder text, so the line is safe to print.
func JSON[T any](v T) ([]byte, error) {
	raw, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	out := make([]byte, 0, len(raw)+1)
	for _, r := range string(raw) {
		if r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out, nil
}
