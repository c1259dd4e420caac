package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// Run runs the compiler, and returns the steps of its passes under a name. Its
// output goes to a scratch folder, whatever the line says. A failure after the
// first dump is a crash in the last step; one before it is an error.
func (c Compiler) Run(ctx context.Context, name string, opt load.Options) (*timeline.Timeline, error) {
	if now, ok := ParseCompiler(c.words); ok { // a response file may have changed
		c.args, c.responses = now.args, now.responses
	}
	if each := c.Each(); len(each) > 1 {
		return nil, fmt.Errorf("the line compiles %d files, and only triage takes several; leave one, such as %s",
			len(each), each[0].Source())
	}
	return c.run(ctx, name, opt)
}

func (c Compiler) run(ctx context.Context, name string, opt load.Options) (*timeline.Timeline, error) {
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
		return nil, c.withoutLog(end, dir.hide(log.Text()))
	}
	t, err := log.Timeline(ctx, name, opt)
	if err != nil {
		return nil, err
	}
	if m, err := t.At(0); err == nil && len(m.Funcs) == 0 && c.Source() == "" && !end.failed() {
		return nil, fmt.Errorf("%s got no function to compile; name its input file on the line", c.program)
	}
	t.Step(0).Source.Compiler = c.words
	t.Step(0).Source.MadeFrom = c.files()
	t.Step(0).Reason = "The program before the first pass of " + name + "."
	t.Epilogue = string(dir.hide([]byte(strings.TrimSpace(strings.TrimSuffix(t.Epilogue, killed)))))
	if end.failed() {
		return withCrash(t, end), nil
	}
	return c.withOutput(ctx, t, dir, opt), nil
}

// killed is what a shell prints of a process that a signal ended.
const killed = "Killed"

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
		cmd := exec.CommandContext(ctx, c.program, c.family.logging(c.args, dir.file("output"))...)
		cmd.Env = append(cmd.Environ(), "CCACHE_DISABLE=1") // ccache may stand on PATH under a compiler's name
		cmd.Stderr = writer
		if c.Source() == "" {
			cmd.Stdin = c.Stdin
		}
		return cmd
	})
	if end.signal != "" || end.timeout > 0 { // as a shell would, so that the log ends in a crash
		_, _ = io.WriteString(writer, "\n"+killed+"\n") // the reader has reported its error
	}
	_ = writer.Close() // it cannot fail
	log := <-logs
	if errors.Is(err, exec.ErrNotFound) {
		err = fmt.Errorf("%s is not on PATH", c.program)
	}
	return log, end, cmp.Or(context.Cause(ctx), err)
}

// withoutLog returns the error for a compiler that printed no dump.
func (c Compiler) withoutLog(end ending, messages []byte) error {
	stopsEarly := func(arg string) bool { return slices.Contains([]string{"-E", "-M", "-MM", "-fsyntax-only"}, arg) }
	if i := slices.IndexFunc(c.args, stopsEarly); i >= 0 && !end.failed() {
		return fmt.Errorf("with %s, %s stops before its first pass; leave that flag out", c.args[i], c.program)
	}
	if !end.failed() {
		return fmt.Errorf("%s ran no pass on any function; give it a flag such as -O2", c.program)
	}
	return fmt.Errorf("%s stopped before its first pass: %s", c.program, end.crash(messages).Message)
}

// withCrash makes sure that the steps of a compiler that failed say so.
func withCrash(t *timeline.Timeline, end ending) *timeline.Timeline {
	last := t.Step(t.Len() - 1)
	if crash := last.Source.Crash; crash != nil {
		end.complete(crash)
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
	output.Name = "the output of " + c.program
	opt.FrontEnd = nil
	written, err := load.Timeline(ctx, []load.Input{output}, opt)
	if err != nil || written.Step(0).Source.Form == "" { // machine code, as a rule
		return t
	}
	step := *written.Step(0)
	step.Pass = "output"
	step.Kind = timeline.Edit
	step.Changed = true
	step.Reason = "The program that " + c.program + " writes."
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
	return c.run(ctx, "input"+form, load.Options{})
}
