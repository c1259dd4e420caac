package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/samples"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

type stepsFlags struct{ diff, native, debug bool }

type stepRecord struct {
	Step     int    `json:"step"`
	Pass     string `json:"pass"`
	Phase    string `json:"phase"`
	Kind     string `json:"kind"`
	Function string `json:"function"`
	Reason   string `json:"reason"`
	Changed  bool   `json:"changed"`

	Caveat   string   `json:"caveat,omitempty"`
	Changes  []string `json:"changes,omitempty"`
	Epilogue string   `json:"epilogue,omitempty"`
}

func (a *app) stepsCommand() *cobra.Command {
	var flags stepsFlags
	cmd := a.takesFiles(&cobra.Command{
		Use:   "steps FILE...",
		Short: "Print the timeline, with the reason for each step",
		Long: `Print the timeline, with the reason for each step. Step 0 is the input. A sample
runs its own passes unless -p gives others.`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if name, ok := strings.CutPrefix(files[0], samples.Prefix); ok && len(files) == 1 && !cmd.Flags().Changed("passes") {
				s, _ := samples.Find(name) // reading it reports the error
				a.passes = s.Passes
			}
			return a.steps(cmd.Context(), files, flags)
		},
	}, true)
	cmd.Flags().BoolVar(&flags.diff, "diff", false, "show what each step changed")
	cmd.Flags().BoolVar(&flags.native, "native", false, "show code in the language's own syntax")
	cmd.Flags().BoolVar(&flags.debug, "debug-info", false, "count debug information and names as changes")
	a.jsonFlag(cmd)
	a.asciiFlag(cmd)
	return cmd
}

func (a *app) steps(ctx context.Context, files []string, flags stepsFlags) error {
	t, err := a.timeline(ctx, files)
	if err != nil {
		return err
	}
	heading := ""
	for n := range t.Len() {
		s := t.Step(n)
		if a.function != "" && s.Func != "" && s.Func != a.function {
			continue
		}
		var d *diff.Module
		if flags.diff && n > 0 {
			if d, err = stepDiff(t, n, flags.debug); err != nil {
				a.warn("step %d cannot be compared: %v", n, err)
			}
		}
		if a.json {
			if err := emit(a, newStepRecord(t, n, d)); err != nil {
				return err
			}
			continue
		}
		heading = a.printStep(t, n, heading)
		if d != nil {
			a.printDiff(listing.Diff(d, a.function, listing.Options{Native: flags.native, Width: max(a.width()-stepIndent, 0), Step: s, Base: t.Step(n - 1)}))
		}
	}
	if !a.json && t.Epilogue != "" {
		a.print(nil, theme.Text("The log ends with:", theme.Error))
		for line := range strings.Lines(t.Epilogue) {
			a.print(indented(theme.Text(strings.TrimRight(line, "\r\n"), theme.Plain)))
		}
	}
	return a.failures(t, t.Len()-1)
}

func stepDiff(t *timeline.Timeline, n int, debug bool) (*diff.Module, error) {
	before, err := t.At(n - 1)
	if err != nil {
		return nil, err
	}
	after, err := t.At(n)
	if err != nil {
		return nil, err
	}
	return diff.Compare(before, after, diff.Options{SameIDs: t.Step(n).Source == nil, Debug: debug}), nil
}

func newStepRecord(t *timeline.Timeline, n int, d *diff.Module) stepRecord {
	s := t.Step(n)
	r := stepRecord{Step: n, Pass: s.Pass, Phase: s.Phase, Kind: s.Kind.String(), Function: s.Func, Reason: s.Reason, Changed: s.Changed}
	if s.Source != nil {
		r.Caveat = s.Source.Caveat
	}
	if n == t.Len()-1 {
		r.Epilogue = t.Epilogue
	}
	if d != nil {
		for _, c := range d.Changes() {
			r.Changes = append(r.Changes, c.Text)
		}
		for _, f := range d.Funcs {
			for _, c := range f.Changes() {
				r.Changes = append(r.Changes, c.Text)
			}
		}
	}
	return r
}

const stepIndent = 8

func indented(l theme.Line) theme.Line { return append(theme.Line{}.Pad(stepIndent), l...) }

// printStep prints a step under the heading of its pass, function and phase,
// unless that is the last one printed. It returns the heading.
func (a *app) printStep(t *timeline.Timeline, n int, last string) string {
	s, heading := t.Step(n), ""
	text := theme.Text(s.Reason, theme.Plain)
	if s.Source == nil {
		heading = strings.TrimSuffix(strings.Join([]string{s.Pass, s.Func, s.Phase}, " › "), " › ")
		if heading = strings.TrimSuffix(heading, " › "); heading != last {
			a.print(nil, theme.Text(heading, theme.Title))
		}
	} else if s.Source.Caveat != "" {
		text = text.Add(" "+s.Source.Caveat, theme.Warning)
	}
	mark, style := " ", theme.Dim
	if s.Kind == timeline.Refusal {
		mark, style = "✗", theme.Warning
	} else if s.Changed {
		mark, style = "●", theme.Changed
	}
	lines := []theme.Line{text}
	if width := a.width(); width > stepIndent {
		lines = text.Wrap(width - stepIndent)
	}
	a.print(append(theme.Text(fmt.Sprintf("%5d %s ", n, mark), style), lines[0]...))
	for _, l := range lines[1:] {
		a.print(indented(l))
	}
	return heading
}

func (a *app) printDiff(l *listing.Listing) {
	if l.Len() == 0 {
		return
	}
	a.print(nil)
	for i := range l.Len() {
		if line := l.Line(i); line.Width() > 0 {
			a.print(indented(line))
		} else {
			a.print(nil)
		}
	}
	a.print(nil)
}
