package explorer

import (
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

func (m *model) showHelp() {
	const column = 11
	d := &widget.Dialog{Title: "Keys", Wide: true, Hang: column}
	group := ""
	for _, b := range m.keys {
		if b.group != group {
			if group = b.group; d.Text != nil {
				d.Text = append(d.Text, nil)
			}
			d.Text = append(d.Text, theme.Text(group, theme.Title))
		}
		if help := b.Help(); help.Key != "" {
			d.Text = append(d.Text, theme.Text(help.Key, theme.Focus).Pad(column).Add(help.Desc, theme.Plain))
		}
	}
	d.Text = append(d.Text, nil, theme.Text("The mouse clicks and scrolls. Hold shift to select text with it.", theme.Dim))
	m.dialog = d
}

// explain shows the details in full, and then the rule or the phase behind them.
func (m *model) explain() {
	d := &widget.Dialog{Title: "Explanation", Text: []theme.Line{m.details()}}
	section := func(title, text string) {
		if text != "" {
			d.Text = append(d.Text, nil, theme.Text(title, theme.Title), theme.Text(text, theme.Plain))
		}
	}
	step := m.scene.Step()
	if m.subject != nil && m.subject.Rule != "" {
		rule, _ := passes.Rule(m.subject.Rule)
		section("The rule "+m.subject.Rule, rule.Summary+" "+rule.Explanation)
	} else if pass, ok := passes.Lookup(step.Pass); ok && step.Source == nil {
		section("Phase: "+step.Phase, pass.Explain(step.Phase))
		section("Pass: "+pass.Name, pass.Summary+".")
	}
	if r := m.verdicts[m.scene.Pair()]; r != nil {
		section("Run before and after", r.Summary()+".")
	}
	if m.last > 0 {
		section("What to watch in this sample", m.sample.Lesson)
	}
	m.dialog = d
}
