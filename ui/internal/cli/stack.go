package cli

import (
	"github.com/cfgstep/cfgstep/passes/stacklayout"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

var stackStyles = map[string]theme.Style{"start": theme.Dim, "label": theme.Strong, "opcode": theme.Dim, "error": theme.Error}

// showStack lays the function out, whether or not the pass has run. A step of
// the pass that is picked by its number shows the layouts as they then were.
func (a *app) showStack(s subject) error {
	if s.step.Pass == "stack-layout" && s.step.Func == s.Func.Name && s.step.Notes != nil && a.step != "" && a.step != s.step.Pass {
		return a.showCode(s)
	}
	lines, err := stacklayout.Lines(s.m, s.Func)
	for _, line := range lines {
		a.print(theme.Text("  "+line.Shown, stackStyles[line.Kind]))
	}
	return err
}

func (a *app) emitStack(s subject) error {
	type record struct {
		Function string   `json:"function"`
		Block    string   `json:"block"`
		Line     int      `json:"line"`
		Kind     string   `json:"kind"`
		Text     string   `json:"text"`
		Stack    []string `json:"stack"`
	}
	lines, err := stacklayout.Lines(s.m, s.Func)
	for _, line := range lines {
		if err := emit(a, record{s.Func.Name, line.Block, line.Source, line.Kind, line.Text, line.Stack}); err != nil {
			return err
		}
	}
	return err
}
