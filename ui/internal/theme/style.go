// Package theme is styled text for the terminal. A style names a role, and
// its colour reads on a dark background and on a light one.
// Whatever measures or prints a Line makes its text inert first.
package theme

// A Style is the role of some text.
type Style uint8

// The styles. Group gives more.
const (
	Plain Style = iota
	Dim
	Strong
	Title
	Focus    // the border of the focused pane or the selected box
	Selected // the row under the cursor
	Match    // what a search found
	Keyword
	Added
	Removed
	Changed
	AddedWord // the tokens that differ within a line
	RemovedWord
	Good
	Warning
	Error
	TrueEdge
	FalseEdge
	BackEdge
	Path   // blocks and edges that are pointed out
	Extent // the ground of a construct or loop

	firstGroup
)

// A look is a style's SGR parameters, with colour and without.
type look struct{ color, mono string }

// amber stands in for the terminal's yellow, which is faint on white. It has a
// contrast of about 4.5 to 1 with both black and white.
const amber = "38;5;130"

var looks = [...]look{
	Dim:         {"2", "2"},
	Strong:      {"1", "1"},
	Title:       {"1", "1"},
	Focus:       {"36", "1"},
	Selected:    {"7", "7"},
	Match:       {"7;" + amber, "1;4"},
	Keyword:     {"35", ""},
	Added:       {"32", ""},
	Removed:     {"31", ""},
	Changed:     {amber, ""},
	AddedWord:   {"7;32", "7"},
	RemovedWord: {"7;31", "7"},
	Good:        {"32", ""},
	Warning:     {amber, ""},
	Error:       {"1;31", "1"},
	TrueEdge:    {"32", ""},
	FalseEdge:   {amber, ""},
	BackEdge:    {"36", ""},
	Path:        {"1;35", "1"},
	Extent:      {"35", "2"},

	firstGroup: {"36", ""}, {"35", ""}, {amber, ""}, {"32", ""}, {"94", ""}, {"31", ""},
}

// Group returns the style of the nth group, counting from 1. The colours
// repeat. Group 0 is Plain.
func Group(n int) Style {
	if n <= 0 {
		return Plain
	}
	return firstGroup + Style((n-1)%(len(looks)-int(firstGroup)))
}
