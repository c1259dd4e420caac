package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/external"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/save"
)

// read returns the contents of a path, of - for standard input, or of a sample.
func (a *app) read(file string) (load.Input, error) {
	if name, ok := strings.CutPrefix(file, samples.Prefix); ok {
		s, err := samples.Find(name)
		if err != nil {
			return load.Input{}, err
		}
		data, err := s.Data()
		return load.Input{Name: file, Data: data}, err
	}
	if file == "-" {
		return load.ReadFrom(save.StdinName, a.stdin)
	}
	return load.ReadFile(file)
}

// open reads files as one timeline.
func (a *app) open(ctx context.Context, files []string) (*timeline.Timeline, error) {
	if compiler := a.compilerFor(files); compiler != nil {
		return compiler.Run(ctx, files[0], load.Options{TargetEnv: a.targetEnv})
	}
	inputs := make([]load.Input, len(files))
	for i, file := range files {
		var err error
		if inputs[i], err = a.read(file); err != nil {
			return nil, err
		}
	}
	return load.Timeline(ctx, inputs, load.Options{TargetEnv: a.targetEnv, FrontEnd: external.Compile})
}

// inputs returns the files of t, which every write must start from.
func (a *app) inputs(t *timeline.Timeline, files []string) save.Inputs {
	return save.InputsOf(t, files, a.stdin)
}

// calls checks the flags that need no input, and returns the passes to run.
func (a *app) calls() ([]passes.Call, error) {
	if err := (load.Options{TargetEnv: a.targetEnv}).Check(); err != nil {
		return nil, err
	}
	var err error
	a.passes, err = a.parseStages()
	return a.passes, err
}

// timeline opens files and runs the passes on them.
func (a *app) timeline(ctx context.Context, files []string) (*timeline.Timeline, error) {
	calls, err := a.calls()
	if err != nil {
		return nil, err
	}
	t, err := a.open(ctx, files)
	if err != nil {
		return nil, err
	}
	if a.function, err = t.FindFunc(a.function); err != nil {
		return nil, err
	}
	return passes.Run(ctx, t, calls, passes.Options{Func: a.function})
}

// functions returns those of m's functions with a body that --func admits.
func (a *app) functions(m *ir.Module) []*ir.Func {
	var funcs []*ir.Func
	for _, f := range m.Funcs {
		if f.Entry() != ir.NoBlock && (a.function == "" || a.function == f.Name) {
			funcs = append(funcs, f)
		}
	}
	return funcs
}

// chosen returns the step that --step picks, by default the last, and its program.
func (a *app) chosen(t *timeline.Timeline) (int, *ir.Module, error) {
	n := t.Len() - 1
	if a.step != "" {
		var err error
		if n, err = t.Find(a.step); err != nil {
			return 0, nil, err
		}
	}
	m, err := t.At(n)
	return n, m, err
}

// ownCrash returns the step, up to last, at which a program that cfgstep ran has crashed, or nil.
func ownCrash(t *timeline.Timeline, last int) *timeline.Step {
	ranCompiler := t.Step(0).Source.Compiler != nil
	for n := range last + 1 {
		if s := t.Step(n); s.Failed && s.Func == "" || ranCompiler && s.Source != nil && s.Source.Crash != nil {
			return s
		}
	}
	return nil
}

func crashText(s *timeline.Step) string {
	if s.Failed {
		return s.Pass + " crashes: " + s.Reason
	}
	return cmp.Or(s.Source.Crash.Pass, "the compiler") + " crashes: " + s.Source.Crash.Message
}

// logWarning says why a log does not show a whole run up to step last, or returns "".
func logWarning(t *timeline.Timeline, last int) string {
	own := ownCrash(t, last)
	for n := range last + 1 {
		switch s := t.Step(n); {
		case s.Source == nil || s == own:
		case s.Source.Crash != nil:
			return fmt.Sprintf("%s: warning: at step %d, %s", s.Source.File, n, crashText(s))
		case s.Source.Damage != "" && own == nil:
			return fmt.Sprintf("%s: warning: %s", s.Source.File, s.Source.Damage)
		}
	}
	return ""
}

// warnOfLog prints the logWarning, for a command whose output would not show it.
func (a *app) warnOfLog(t *timeline.Timeline, last int) {
	if warning := logWarning(t, last); warning != "" {
		a.warn("%s", warning)
	}
}

// failures names each function that a pass could not handle up to step last, and
// a program that crashed when cfgstep ran it. It returns finding if there was one.
func (a *app) failures(t *timeline.Timeline, last int) error {
	var result error
	for n := range last + 1 {
		if s := t.Step(n); s.Failed && s.Func != "" {
			a.warn("%s cannot handle %s: %s", s.Pass, s.Func, s.Reason)
			result = finding
		}
	}
	if s := ownCrash(t, last); s != nil {
		a.warn("%s", crashText(s))
		result = finding
	}
	return result
}
