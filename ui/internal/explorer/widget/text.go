package widget

import (
	"slices"

	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// Spaced joins the lines that are not empty, with a space between them.
func Spaced(parts ...theme.Line) theme.Line { return Joined(theme.Span{Text: " "}, parts...) }

// Joined joins the lines that are not empty.
func Joined(between theme.Span, parts ...theme.Line) (all theme.Line) {
	for _, part := range parts {
		if part.Width() == 0 {
			continue
		}
		if all != nil {
			all = append(all, between)
		}
		all = append(all, part...)
	}
	return all
}

// Tail returns the end of a file's name, which is what tells dumps apart.
func Tail(name theme.Line, width int) theme.Line {
	if name.Width() <= width {
		return name
	}
	return slices.Concat(theme.Text("…", theme.Dim), name.Cut(name.Width()-width+1, name.Width()))
}

// Hint returns some keys, and a word for what they do.
func Hint(keys, what string) theme.Line {
	return theme.Text(keys, theme.Strong).Add(" "+what, theme.Dim)
}
