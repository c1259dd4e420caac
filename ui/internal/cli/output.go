package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"

	"github.com/cfgstep/cfgstep/ui/internal/save"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(f.Fd())
}

// warn prints one line on standard error, after the results so far.
func (a *app) warn(format string, args ...any) {
	_ = a.out.Flush() // Run reports the error
	fmt.Fprintln(a.stderr, "cfgstep:", theme.Inert(fmt.Sprintf(format, args...)))
}

func (a *app) print(lines ...theme.Line) {
	for _, l := range lines {
		_, _ = a.out.Write(append(a.style.Append(a.out.AvailableBuffer(), l), '\n')) // Run reports the error
	}
}

// printTable prints rows of cells in aligned columns, the first row as a heading.
func (a *app) printTable(rows [][]string) {
	const widest = 32 // a longer cell shifts only its own row
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(theme.Width(cell), widest))
		}
	}
	style := theme.Dim
	for _, row := range rows {
		var line theme.Line
		for i, cell := range row {
			if i < len(row)-1 {
				line = append(line, theme.Text(cell, style).Pad(widths[i]).Add("  ", style)...)
			} else {
				line = line.Add(cell, style)
			}
		}
		a.print(line)
		style = theme.Plain
	}
}

// emit prints one JSON object on a line.
func emit[T any](a *app, object T) error {
	line, err := theme.JSON(object)
	if err != nil {
		return err
	}
	_, err = a.out.Write(append(line, '\n'))
	return err
}

func emitAll[T any](a *app, objects []T) error {
	for _, object := range objects {
		if err := emit(a, object); err != nil {
			return err
		}
	}
	return nil
}

// width returns where sentences wrap.
func (a *app) width() int {
	if f, ok := a.stdout.(*os.File); ok {
		if w, _, err := term.GetSize(f.Fd()); err == nil && w > 0 {
			return w
		}
	}
	return 0
}

// write saves a text, or for - prints it: exactly, except to a
// terminal, where a string in it could hold escape sequences.
func (a *app) write(output save.File, text []byte) error {
	if !output.IsPrinted() {
		_ = a.out.Flush() // the file may be /dev/stdout; Run reports the error
		return output.Write(text)
	}
	if !isTerminal(a.stdout) {
		_, err := a.out.Write(text)
		return err
	}
	for line := range strings.Lines(string(text)) {
		a.print(theme.Text(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "), theme.Plain))
	}
	return nil
}
