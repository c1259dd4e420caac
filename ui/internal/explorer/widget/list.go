package widget

import (
	"fmt"

	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A List is a cursor and a window on some rows, which it does not hold.
type List struct {
	Cursor int // negative if no row is under it
	Top    int // the first row in the window
}

// Move moves the cursor by some of n rows. If it was on none, it appears at
// the top of the window.
func (l *List) Move(by, n int) {
	if l.Cursor < 0 {
		l.Cursor = l.Top - min(max(by, 0), 1)
	}
	l.Cursor = min(max(l.Cursor+by, 0), n-1)
}

// Scroll moves a window of some height as little as shows the cursor, with a
// row on each side if there is room, and leaves no gap after the last of n rows.
func (l *List) Scroll(n, height int) {
	l.Cursor = min(l.Cursor, n-1)
	if l.Cursor >= 0 {
		margin := min((height-1)/2, 1)
		l.Top = min(max(l.Top, l.Cursor+margin+1-height), l.Cursor-margin)
	}
	l.Top = max(min(l.Top, n-height), 0)
}

// Lines returns the rows in the window.
func (l List) Lines(n, height int, row func(i int) theme.Line) []theme.Line {
	var lines []theme.Line
	for i := l.Top; i < min(l.Top+height, n); i++ {
		lines = append(lines, row(i))
	}
	return lines
}

// Cursor returns a row as it looks under the cursor of a list that has the focus.
func Cursor(row theme.Line, width int) theme.Line { return row.Fit(width).Styled(theme.Selected) }

// Position says which of n rows a window shows, unless it shows them all.
func Position(top, height, n int) theme.Line {
	if n <= height {
		return nil
	}
	return theme.Text(fmt.Sprintf("%d–%d of %d", top+1, min(top+height, n), n), theme.Dim)
}
