package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A Compiler is the command line of a compiler that cfgstep can get a log from.
type Compiler struct {
	Timeout time.Duration // 0 for none
	Stdin   io.Reader     // for a line that names no input; may be nil

	words  []string // as the user gave them
	family *family
	args   []string // without those that ask for output or for dumps
}

// KnownCompilers lists the compilers that ParseCompiler knows.
const KnownCompilers = "clang, opt, llc, rustc and spirv-opt"

// compilerName matches a program's name, with any prefix for its target and any suffix for its version.
var compilerName = regexp.MustCompile(
	`^(?:(spirv-opt|opt|llc|rustc)|(?:[\w.-]+-)?(clang)(?:\+\+)?)(?:-?\d+(?:\.\d+)*|-[a-z][a-z0-9-]*)?(?:\.exe)?$`)

func familyOf(program string) *family {
	found := compilerName.FindStringSubmatch(filepath.Base(program))
	if found == nil {
		return nil
	}
	return families[found[1]+found[2]]
}

// ParseCompiler reads a command line. It reports whether the first word names a known compiler.
func ParseCompiler(words []string) (Compiler, bool) {
	if len(words) == 0 || familyOf(words[0]) == nil {
		return Compiler{}, false
	}
	f := familyOf(words[0])
	return Compiler{words: words, family: f, args: f.withoutOutputs(words[1:])}, true
}

// Words returns the command line as it was given.
func (c Compiler) Words() []string { return c.words }

// input returns the index of the last argument that is a file, or -1.
func (c Compiler) input() int {
	for i, arg := range slices.Backward(c.args) {
		if isFile(arg) {
			return i
		}
	}
	return -1
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// files returns the files that the line reads, the last first, and then the compiler itself.
func (c Compiler) files() (files []string) {
	for _, arg := range slices.Backward(c.args) {
		if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
			arg = value
		}
		if arg = strings.TrimPrefix(arg, "@"); isFile(arg) {
			files = append(files, arg)
		}
	}
	if path, err := exec.LookPath(c.words[0]); err == nil {
		files = append(files, path)
	}
	return files
}

// Run runs the compiler, and returns the steps of its passes under a name. Its
// output goes to a scratch folder, whatever the line says. A failure after the
// first dump is a crash in the last step; one before it is an error.
func (c Compiler) Run(ctx context.Context, name string, opt load.Options) (*timeline.Timeline, error) {
	dir, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer dir.remove()
	log, end, err := c.log(ctx, dir)
	if err != nil {
		return nil, err
	}
	if !log.HasDumps {
		return nil, c.withoutLog(end, dir.hide(log.Text))
	}
	t, err := load.Timeline(ctx, []load.Input{{Name: name, Data: log.Text}}, opt)
	if err != nil {
		return nil, err
	}
	log.Number(t)
	t.Step(0).Source.Compiler = c.words
	t.Step(0).Source.MadeFrom = c.files()
	t.Step(0).Reason = "The program before the first pass of " + name + "."
	if end.failed() {
		return withCrash(t, end), nil
	}
	return c.withOutput(ctx, t, dir, opt), nil
}

// log runs the compiler, and reads its standard error meanwhile.
func (c Compiler) log(ctx context.Context, dir scratch) (*load.Condensed, ending, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	reader, writer := io.Pipe()
	logs := make(chan *load.Condensed)
	go func() {
		log, err := load.Condense(reader)
		if err != nil {
			cancel(err)
			reader.CloseWithError(err)
		}
		logs <- log
	}()
	end, err := dir.run(ctx, c.Timeout, func(ctx context.Context) *exec.Cmd {
		cmd := exec.CommandContext(ctx, c.words[0], c.family.logging(c.args, dir.file("output"))...)
		cmd.Stderr = writer
		if c.input() < 0 {
			cmd.Stdin = c.Stdin
		}
		return cmd
	})
	if end.signal != "" || end.timeout > 0 { // as a shell would, so that the log ends in a crash
		_, _ = io.WriteString(writer, "\nKilled\n") // the reader has reported its error
	}
	_ = writer.Close() // it cannot fail
	log := <-logs
	if errors.Is(err, exec.ErrNotFound) {
		err = fmt.Errorf("%s is not on PATH", c.words[0])
	}
	return log, end, cmp.Or(context.Cause(ctx), err)
}

// withoutLog returns the error for a compiler that printed no dump.
func (c Compiler) withoutLog(end ending, messages []byte) error {
	if !end.failed() {
		return fmt.Errorf("%s ran no pass on any function; give it a flag such as -O2", c.words[0])
	}
	return fmt.Errorf("%s stopped before its first pass: %s", c.words[0], end.crash(messages).Message)
}

// withCrash makes sure that the steps of a compiler that failed say so.
func withCrash(t *timeline.Timeline, end ending) *timeline.Timeline {
	last := t.Step(t.Len() - 1)
	if crash := last.Source.Crash; crash != nil {
		crash.Line = 0 // the user has no log to look it up in
		if crash.Message == "Killed" {
			crash.Message = end.String()
		}
		return t
	}
	crash := end.crash([]byte(t.Epilogue))
	return t.Extend(timeline.Step{
		Pass: "crash", Kind: timeline.Edit, Reason: "The compiler stops: " + crash.Message, Load: last.Load,
		Source: &timeline.Source{File: last.Source.File, Hidden: true, Crash: crash},
	})
}

// withOutput adds a step for what the compiler wrote, if that is in another language than its log.
func (c Compiler) withOutput(
	ctx context.Context, t *timeline.Timeline, dir scratch, opt load.Options,
) *timeline.Timeline {
	if !c.family.translates {
		return t
	}
	output, err := load.ReadFile(dir.file("output"))
	if err != nil {
		return t
	}
	output.Name = "the output of " + c.words[0]
	opt.FrontEnd = nil
	written, err := load.Timeline(ctx, []load.Input{output}, opt)
	if err != nil || written.Step(0).Source.Form == "" { // machine code, as a rule
		return t
	}
	step := *written.Step(0)
	step.Pass = "output"
	step.Kind = timeline.Edit
	step.Changed = true
	step.Reason = "The program that " + c.words[0] + " writes."
	return t.Extend(step)
}

// RunOn is Run on m in place of the line's own input.
func (c Compiler) RunOn(ctx context.Context, m *ir.Module) (*timeline.Timeline, error) {
	form := Filter{}.Form(m, "")
	data, err := m.Dialect.Write(m, form)
	if err != nil {
		return nil, err
	}
	dir, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer dir.remove()
	input := dir.file("input" + form)
	if err := os.WriteFile(input, data, 0o600); err != nil {
		return nil, err
	}
	c.args = append(c.family.onProgram(c), input)
	return c.Run(ctx, "input"+form, load.Options{})
}
