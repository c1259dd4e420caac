package external

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A Filter is a shell line that turns one program into another. "$1" is its
// input, which is appended if the line does not place it. Its output is the file
// "$2", or else what it prints.
type Filter struct {
	Line    string
	Timeout time.Duration // 0 for none
}

// A Crashed is the error of a command that failed, ran out of time or wrote no program.
type Crashed struct{ *timeline.Crash }

func (c Crashed) Error() string { return c.Message }

var (
	// ErrNotRun is wrapped by the error for a command that never got to see the program.
	ErrNotRun = errors.New("cannot run")
	// ErrNotFound is wrapped too if no program could change that.
	ErrNotFound = errors.New("the shell cannot find or execute it")
)

var (
	usesOutput = lazy.Regexp(`\$\{?2`)
	lostOutput = lazy.Regexp(`\s-o\s*("")?\s*$`)
	quoted     = lazy.Regexp(`\\.|'[^']*'|"(\\.|[^"\\])*"`)
	// needsBinary matches a line that starts with one of the tools that read no SPIR-V text, or with a wrapper around one.
	needsBinary = lazy.Regexp(`^\s*((env|nice|time|timeout|valgrind|-\S+|\d\S*|\w+=\S*)\s+)*(\S*/)?spirv-(opt|val|dis|cross|link|lint|remap)\b`)
)

// Form returns the form in which the line is given m. That is held, the form of
// the file that m came from, or without one, the form that compilers write.
func (f Filter) Form(m *ir.Module, held string) string {
	forms := m.Dialect.Forms()
	switch {
	case len(forms) == 0:
		return ""
	case slices.Contains(forms, held) && !needsBinary().MatchString(f.Line):
		return held
	}
	return forms[len(forms)-1]
}

// Placed returns the line with its input in place.
func (f Filter) Placed() string {
	if usesArguments().MatchString(f.expanded()) || runtime.GOOS == "windows" {
		return f.Line
	}
	line := strings.TrimSpace(f.Line)
	if i := firstPipe(line); i >= 0 {
		return strings.TrimSpace(line[:i]) + ` "$1" ` + line[i:]
	}
	return line + ` "$1"`
}

// expanded returns the line without what single quotes hide from the shell, such as awk's $1.
func (f Filter) expanded() string {
	return quoted().ReplaceAllStringFunc(f.Line, func(text string) string {
		if text[0] == '\'' {
			return ""
		}
		return text
	})
}

// firstPipe returns the index of the first | that joins two commands of a line, or -1.
func firstPipe(line string) int {
	bare := quoted().ReplaceAllStringFunc(line, func(text string) string { return strings.Repeat("_", len(text)) })
	depth := 0
	for i, c := range strings.ReplaceAll(bare, "||", "__") {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == '|' && depth == 0:
			return i
		}
	}
	return -1
}

// Check returns an error for a line whose "$1" and "$2" the user's own shell has already replaced by nothing.
func (f Filter) Check() error {
	switch {
	case strings.TrimSpace(f.Line) == "":
		return errors.New("the command is empty")
	case lostOutput().MatchString(f.Line) && !usesArguments().MatchString(f.Line):
		return errors.New(`-o names no file; put the command in single quotes, so that your shell leaves "$1" and "$2" in it`)
	}
	return nil
}

// WritesFile reports whether the line names "$2".
func (f Filter) WritesFile() bool { return usesOutput().MatchString(f.expanded()) }

// Run returns what the line makes of m, and the form in which it wrote that. It
// returns m itself if the program is the same. held is as for Form.
func (f Filter) Run(ctx context.Context, m *ir.Module, held string) (*ir.Module, string, error) {
	form := f.Form(m, held)
	if form == "" {
		return nil, "", fmt.Errorf("%w %s: %s can be viewed but not written", ErrNotRun, f.Line, m.Dialect.Name())
	}
	input, err := m.Dialect.Write(m, form)
	if err != nil {
		return nil, "", f.notRun(err)
	}
	output, err := f.transform(ctx, input, form)
	if err != nil || bytes.Equal(output.Data, input) {
		return m, form, err
	}
	t, err := load.Timeline(ctx, []load.Input{output}, load.Options{FrontEnd: Compile})
	var result *ir.Module
	if err == nil {
		result, err = t.At(t.Len() - 1)
	}
	if err != nil {
		return nil, "", Crashed{&timeline.Crash{Message: "it wrote no program that can be read: " + err.Error()}}
	}
	return result, t.Step(0).Source.Form, nil
}

func (f Filter) notRun(why error) error { return fmt.Errorf("%w %s: %w", ErrNotRun, f.Line, why) }

// transform runs the line on the contents of a file.
func (f Filter) transform(ctx context.Context, input []byte, form string) (load.Input, error) {
	dir, err := newScratch()
	if err != nil {
		return load.Input{}, f.notRun(err)
	}
	defer dir.remove()
	inputFile, outputFile := dir.file("input"+form), dir.file("output"+form)
	if err := os.WriteFile(inputFile, input, 0o600); err != nil {
		return load.Input{}, f.notRun(err)
	}
	var messages tail
	var printed capped
	end, err := dir.run(ctx, f.Timeout, func(ctx context.Context) *exec.Cmd {
		cmd := Shell{f.Placed(), []string{inputFile, outputFile}}.command(ctx)
		cmd.Stdout, cmd.Stderr = &printed, &messages
		if f.WritesFile() {
			cmd.Stdout = &messages
		}
		return cmd
	})
	switch {
	case printed.isFull:
		return load.Input{}, Crashed{&timeline.Crash{Message: errTooMuch.Error()}}
	case err != nil:
		return load.Input{}, f.notRun(err)
	case end.status.NotRun():
		said := cmp.Or(complaint(messages.data), end.String())
		return load.Input{}, f.notRun(fmt.Errorf("%w (%s)", ErrNotFound, said))
	case end.failed():
		return load.Input{}, Crashed{end.crash(dir.hide(messages.data))}
	}
	output, err := load.ReadFile(outputFile)
	if _, missing := os.Stat(outputFile); missing != nil {
		output, err = load.ReadFrom("", bytes.NewReader(printed.data))
	}
	if err == nil && len(output.Data) == 0 {
		err = errors.New(`it wrote nothing to "$2" or to standard output`)
	}
	if err != nil {
		return load.Input{}, Crashed{&timeline.Crash{Message: string(dir.hide([]byte(err.Error())))}}
	}
	output.Name = "output"
	if bytes.IndexByte(output.Data, 0) < 0 { // a binary must keep its length
		output.Data = dir.hide(output.Data)
	}
	return output, nil
}

const mostPrinted = 256 << 20

var errTooMuch = fmt.Errorf("it printed more than the limit of %d MiB", mostPrinted>>20)

// A capped is a buffer that refuses more than mostPrinted bytes.
type capped struct {
	data   []byte
	isFull bool
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.data)+len(p) > mostPrinted {
		c.isFull = true
		return 0, errTooMuch
	}
	c.data = append(c.data, p...)
	return len(p), nil
}
