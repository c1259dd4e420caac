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

// These stand in for the terminal's yellow, green and cyan, which are faint on
// white. Each has a contrast of over 4 to 1 with both black and white.
const (
	amber = "38;5;130"
	green = "38;5;28"
	teal  = "38;5;31"
)

var looks = [...]look{
	Dim:         {"2", "2"},
	Strong:      {"1", "1"},
	Title:       {"1", "1"},
	Focus:       {teal, "1"},
	Selected:    {"7", "7"},
	Match:       {"7;" + amber, "1;4"},
	Keyword:     {"35", ""},
	Added:       {green, ""},
	Removed:     {"31", ""},
	Changed:     {amber, ""},
	AddedWord:   {"7;" + green, "7"},
	RemovedWord: {"7;31", "7"},
	Good:        {green, ""},
	Warning:     {amber, ""},
	Error:       {"1;31", "1"},
	TrueEdge:    {green, ""},
	FalseEdge:   {amber, ""},
	BackEdge:    {teal, ""},
	Path:        {"1;35", "1"},
	Extent:      {"35", "2"},

	firstGroup: {teal, ""}, {"35", ""}, {amber, ""}, {green, ""}, {"94", ""}, {"31", ""},
}

// Group returns the style of the nth group, counting from 1. The colours
// repeat. Group 0 is Plain.
func Group(n int) Style {
	if n <= 0 {
		return Plain
	}
	return firstGroup + Style((n-1)%(len(looks)-int(firstGroup)))
}
