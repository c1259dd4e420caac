package theme

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestInert(t *testing.T) {
	for text, want := range map[string]string{
		`a "b" \n`:       `a "b" \n`,
		"\x1b[2J\r\n\t":  `\x1b[2J\r\n\t`,
		"a\u202eb\u009b": `a\u202eb\u009b`,
		"\xff\xc3":       `\xff\xc3`,
		"循环 e\u0301":     "循环 e\u0301",
		"\u0301x\ufe0f":  `\u0301x\ufe0f`,
	} {
		if got := Inert(text); got != want {
			t.Errorf("Inert(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLinesKeepTheirWidth(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "word", " ", "循", "e\u0301", "\u0301", "\x1b[1m", "\n", "\xff", "│", "▼", "😀", "\u200d"})
	rapid.Check(t, func(t *rapid.T) {
		var l Line
		for i, parts := range rapid.SliceOf(rapid.SliceOf(pieces)).Draw(t, "spans") {
			l = l.Add(strings.Join(parts, ""), Group(i))
		}
		if s := l.String(); Inert(s) != s || !utf8.ValidString(s) || strings.ContainsFunc(s, unicode.IsControl) {
			t.Fatalf("%q is not inert", s)
		}
		width := rapid.IntRange(2, 30).Draw(t, "width")
		if got := ansi.StringWidth(Output{true, true, true}.Render(l.Fit(width))); got != width {
			t.Fatalf("Fit(%d) takes %d cells", width, got)
		}
		if got := l.Cut(0, width).Width() + l.Cut(width, l.Width()).Width(); got != l.Width() {
			t.Fatalf("the halves take %d cells of %d", got, l.Width())
		}
		rows, squeeze := l.Wrap(width), strings.NewReplacer(" ", "", "\n", "").Replace
		if slices.ContainsFunc(rows, func(row Line) bool { return row.Width() > width }) ||
			squeeze(Output{}.Render(rows...)) != squeeze(l.String()) {
			t.Fatalf("Wrap(%d) = %q", width, rows)
		}
	})
}

func TestWrapBreaksAtSpaces(t *testing.T) {
	got := Output{}.Render(Text("one two three ", Plain).Add("seventeen", Error).Wrap(7)...)
	if want := "one two\nthree\nsevente\nen"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutputs(t *testing.T) {
	l := Text("╰─", Error).Add("►", Error).Add(" a", Added)
	t.Setenv("NO_COLOR", "1")
	for out, want := range map[Output]string{
		{}:                           "╰─► a",
		{ASCII: true}:                "'-> a",
		Terminal():                   "\x1b[0;1m╰─►\x1b[0m a",
		{Escapes: true, Color: true}: "\x1b[0;1;31m╰─►\x1b[0;38;5;28m a\x1b[0m",
	} {
		if got := out.Render(l); got != want {
			t.Errorf("%+v: got %q, want %q", out, got, want)
		}
	}
}
