package cli

import (
	"slices"

	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// lineStyles are those of the kinds of line in the view of a pass.
var lineStyles = map[string]theme.Style{
	"start": theme.Dim, "label": theme.Strong, "opcode": theme.Dim, "error": theme.Error,
}

// A passView is a view that a row of the table of passes brings.
type passView struct{ passes.View }

func viewsOfPasses() []view {
	var all []view
	for _, p := range passes.All() {
		for _, v := range p.Views {
			all = append(all, view{v.Name, passView{v}.show, passView{v}.emit})
		}
	}
	return all
}

// show prints the view, whether or not its pass has run. A step of that pass
// which is picked by its number shows the pass's notes as they then were.
func (v passView) show(a *app, s subject) error {
	pass, _ := passes.Lookup(s.step.Pass)
	isOwnStep := slices.ContainsFunc(pass.Views, func(own passes.View) bool { return own.Name == v.Name })
	pickedByNumber := a.step != "" && a.step != s.step.Pass
	if isOwnStep && pickedByNumber && s.step.Func == s.Func.Name && s.step.Notes != nil {
		return a.showCode(s)
	}
	lines, err := v.Lines(s.m, s.Func)
	for _, line := range lines {
		a.print(theme.Text("  "+line.Shown, lineStyles[line.Kind]))
	}
	return err
}

func (v passView) emit(a *app, s subject) error {
	type record struct {
		Function string   `json:"function"`
		Block    string   `json:"block"`
		Line     int      `json:"line"`
		Kind     string   `json:"kind"`
		Text     string   `json:"text"`
		Stack    []string `json:"stack"`
	}
	lines, err := v.Lines(s.m, s.Func)
	for _, line := range lines {
		if err := emit(a, record{s.Func.Name, line.Block, line.Source, line.Kind, line.Text, line.Stack}); err != nil {
			return err
		}
	}
	return err
}
