package report

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/external"
	"github.com/cfgstep/cfgstep/passes/reduce"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/shell"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

const (
	// reducingTime is how long a report waits for a smaller program.
	reducingTime = time.Minute
	// mostProgram is the most bytes of a program in a report. GitHub takes 65,536 characters.
	mostProgram = 40_000
)

// A Reproducer is a script that was seen to show a finding.
type Reproducer struct {
	reduce.Case        // what the script gave
	Script      string // writes the program, runs the command, and runs triage on both
	IsMinimal   bool   // reducing came to its end
}

// Reproduce isolates a finding, reduces it for a minute at most, and tries the script that results.
func Reproduce(ctx context.Context, t *timeline.Timeline, r *triage.Result, opt Options) (*Reproducer, error) {
	s, err := Isolate(ctx, t, r, opt.Timeout)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, reducingTime)
	defer cancel()
	unfinished := s.Reduce(limited, reduce.Options{Progress: opt.Progress})
	reproducer, err := s.Reproducer(ctx, opt)
	if err != nil {
		return nil, err
	}
	reproducer.IsMinimal = unfinished == nil
	return reproducer, nil
}

// Reproducer writes the case as a script, and runs that as it will be printed.
func (s *Isolated) Reproducer(ctx context.Context, opt Options) (*Reproducer, error) {
	setup, err := s.setup()
	if err != nil {
		return nil, err
	}
	line := s.Filter.Placed()
	if !s.Filter.WritesFile() && !strings.Contains(line, "$@") {
		if strings.ContainsAny(line, ";&\n") {
			line = "(" + line + ")"
		}
		line += ` > "$2"`
	}
	script := strings.Join(phrase.Each(strings.Split(setup+line, "\n"), printable), "\n")
	whole := external.Filter{Line: script, Timeout: s.Filter.Timeout}
	tried, err := s.pipeline(whole).Retry(ctx, s.Program, &s.Result.Finding)
	if err != nil {
		return nil, err
	}
	if !showsAgain(s.Result, tried.Result) {
		return nil, fmt.Errorf("the script does not show the fault again, but gives %s", tried.Result.Summary())
	}
	input, output := "reduced"+s.form, "result"+tried.Steps.Step(1).Source.Form
	script = withFileNames(script, input, output)
	if tried.Result.Verdict != triage.Crash {
		words := []string{"cfgstep", "triage", input, output}
		if opt.Witness != nil {
			words = append(words, opt.Witness(tried.Result)...)
		}
		script += "\n" + shell.Join(words)
	}
	return &Reproducer{Case: tried, Script: script, IsMinimal: true}, nil
}

// printable returns a line as a report shows it.
func printable(line string) string { return theme.Inert(strings.ReplaceAll(line, "\t", " ")) }

// setup returns the lines of a script that write the program to "$1".
func (s *Isolated) setup() (string, error) {
	d := s.Program.Dialect
	text, err := d.Write(s.Program, d.Forms()[0])
	if err != nil {
		return "", err
	}
	if len(text) > mostProgram {
		return "", fmt.Errorf("the reduced program has %d bytes, which is too long for a report", len(text))
	}
	end := "EOF"
	for strings.Contains(string(text), end) {
		end += "_"
	}
	writer := `cat > "$1"`
	if s.form == ".spv" {
		module, err := d.Write(s.Program, s.form)
		if err != nil {
			return "", err
		}
		version := binary.LittleEndian.Uint32(module[4:])
		writer = fmt.Sprintf(`spirv-as --preserve-numeric-ids --target-env spv%d.%d - -o "$1"`, version>>16, version>>8&0xff)
	}
	return fmt.Sprintf("%s <<'%s'\n%s\n%[2]s\n", writer, end, strings.TrimSpace(string(text))), nil
}

var otherArgument = lazy.Regexp(`\$\{?[12@*]`)

// withFileNames puts names in place of "$1" and "$2". If a script has a dollar
// sign that is not so plain, the shell is left to do that.
func withFileNames(script, input, output string) string {
	named := strings.NewReplacer(` "$1"`, " "+input, ` "$2"`, " "+output).Replace(script)
	if otherArgument().MatchString(named) || strings.Count(script, `"$1"`) > 2 {
		return fmt.Sprintf("set -- %s %s\n%s", input, output, script)
	}
	return named
}
