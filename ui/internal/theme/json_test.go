package theme

import (
	"encoding/json"
	"testing"
)

func TestJSONEscapesControlsAndKeepsTheValue(t *testing.T) {
	const text = "é\x1b\x7f\u009b\u202e\u2066\u061c\u200f\\日"
	line, err := JSON(text)
	if want := `"é\u001b\u007f\u009b\u202e\u2066\u061c\u200f\\日"`; err != nil || string(line) != want {
		t.Fatalf("got %s, %v; want %s", line, err, want)
	}
	var back string
	if err := json.Unmarshal(line, &back); err != nil || back != text {
		t.Errorf("it reads back as %q, %v", back, err)
	}
}
