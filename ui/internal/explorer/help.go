package explorer

import (
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// showHelp lists the keys.
func showHelp(w *workspace) {
	const column = 11
	d := &widget.Dialog{Title: "Keys", Wide: true, Hang: column}
	group := ""
	for _, b := range bindings() {
		if b.group != group {
			group = b.group
			if d.Text != nil {
				d.Text = append(d.Text, nil)
			}
			d.Text = append(d.Text, theme.Text(group, theme.Title))
		}
		if help := b.Help(); help.Key != "" {
			d.Text = append(d.Text, theme.Text(help.Key, theme.Focus).Pad(column).Add(help.Desc, theme.Plain))
		}
	}
	const mouse = "The mouse clicks and scrolls. Hold shift to select text with it."
	d.Text = append(d.Text, nil, theme.Text(mouse, theme.Dim))
	w.console.Dialog = d
}

// explain shows the details in full, and then the rule or the phase behind them.
func explain(w *workspace) {
	v, s := w.viewer, w.session()
	d := &widget.Dialog{Title: "Explanation", Text: []theme.Line{w.panes.Details()}}
	section := func(title, text string) {
		if text != "" {
			d.Text = append(d.Text, nil, theme.Text(title, theme.Title), theme.Text(text, theme.Plain))
		}
	}
	step := v.Scene.Step()
	if v.Subject != nil && v.Subject.Rule != "" {
		rule, _ := passes.Rule(v.Subject.Rule)
		section("The rule "+v.Subject.Rule, rule.Summary+" "+rule.Explanation)
	} else if pass, ok := passes.Lookup(step.Pass); ok && step.Source == nil {
		section("Phase: "+step.Phase, pass.Explain(step.Phase))
		section("Pass: "+pass.Name, pass.Summary+".")
	}
	if r := s.Review().Verdict(v.Scene.Pair()); r != nil {
		section("Run before and after", r.Summary()+".")
		section("Proof", r.Evidence.Proofs.Describe())
	}
	if s.Last() > 0 {
		section("What to watch in this sample", s.Sample.Guide())
	}
	w.console.Dialog = d
}
