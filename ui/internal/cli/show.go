package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

type showFlags struct {
	view, format  string
	native, debug bool
}

// A subject is one function at one step, as a view is asked to show it.
type subject struct {
	showFlags
	*flow.Facts
	m       *ir.Module
	step    *timeline.Step
	at      scene.Point
	ctx     context.Context
	sources *source.Map
}

// A view prints a function, as text or as JSON.
type view struct {
	name       string
	text, json func(*app, subject) error
}

var views = append([]view{
	{"graph", (*app).showGraph, (*app).emitBlocks},
	{"focus", (*app).showFocus, (*app).emitBlocks},
	{"overview", (*app).showOverview, (*app).emitBlocks},
	{"code", (*app).showCode, (*app).emitCode},
	{"pseudo", (*app).showPseudo, (*app).emitPseudo},
	{"source", (*app).showSource, (*app).emitSource},
	{"blocks", (*app).showBlocks, (*app).emitBlocks},
	{"dominators", (*app).showDominators, (*app).emitDominators},
	{"loops", (*app).showLoops, (*app).emitLoops},
	{"constructs", (*app).showConstructs, (*app).emitConstructs},
}, viewsOfPasses()...)

var formats = []string{"text", "dot", "mermaid"}

func viewNames() (names []string) {
	for _, v := range views {
		names = append(names, v.name)
	}
	return names
}

func (a *app) showCommand() *cobra.Command {
	var flags showFlags
	cmd := a.takesFiles(&cobra.Command{
		Use:   "show FILE...",
		Short: "Print a view of one step, by default the last",
		RunE:  func(cmd *cobra.Command, files []string) error { return a.show(cmd.Context(), files, flags) },
	}, true)
	cmd.Flags().StringVar(&flags.view, "view", "graph", "what to show: "+strings.Join(viewNames(), ", "))
	cmd.Flags().StringVar(&flags.format, "format", "text", "how to write the graph: "+strings.Join(formats, ", "))
	cmd.Flags().BoolVar(&flags.native, "native", false, "show code in the language's own syntax")
	cmd.Flags().BoolVar(&flags.debug, "debug-info", false, "show debug instructions")
	complete(cmd, "view", viewNames()...)
	complete(cmd, "format", formats...)
	a.stepFlag(cmd)
	a.structuredFlag(cmd)
	a.jsonFlag(cmd)
	a.asciiFlag(cmd)
	return cmd
}

// printer returns the function that prints what the flags ask for.
func (a *app) printer(flags showFlags) (func(*app, subject) error, error) {
	i := slices.Index(viewNames(), flags.view)
	switch {
	case i < 0:
		return nil, fmt.Errorf("unknown view %q; the views are %s", flags.view, strings.Join(viewNames(), ", "))
	case !slices.Contains(formats, flags.format):
		return nil, fmt.Errorf("unknown format %q; the formats are %s", flags.format, strings.Join(formats, ", "))
	case flags.format != "text" && (flags.view != "graph" && flags.view != "focus" || a.json):
		return nil, fmt.Errorf("--format %s goes only with --view graph or focus, and not with --json", flags.format)
	case a.json:
		return views[i].json, nil
	}
	return views[i].text, nil
}

func (a *app) show(ctx context.Context, files []string, flags showFlags) error {
	show, err := a.printer(flags)
	if err != nil {
		return err
	}
	t, err := a.timeline(ctx, files)
	if err != nil {
		return err
	}
	n, m, err := a.chosen(t)
	if err != nil {
		return err
	}
	funcs := a.functions(m)
	switch {
	case len(funcs) > 0:
	case a.function != "":
		a.warn("at step %d, the function %s has no body", n, a.function)
	default:
		a.warn("step %d has no function with a body", n)
	}
	at := scene.Point{Steps: t, Step: n}
	if flags.view == "focus" && len(funcs) > 0 {
		if funcs, err = a.concerned(ctx, at, funcs); err != nil {
			return err
		}
	}
	sources := source.At(t, n, nil)
	for i, f := range funcs {
		if !a.json && i > 0 {
			a.print(nil)
		}
		if !a.json && flags.format == "text" {
			a.print(title(f))
		}
		if err := show(a, subject{flags, flow.Analyze(f), m, t.Step(n), at, ctx, sources}); err != nil {
			return err
		}
	}
	return a.failures(t, n)
}

func title(f *ir.Func) theme.Line {
	line := theme.Text("function "+f.Name, theme.Title)
	if f.Partial {
		line = line.Add(" (partial: the input has only these blocks)", theme.Warning)
	}
	return line
}

func (a *app) problems(s subject) []rules.Problem {
	return passes.Check(s.m, s.Facts, rules.Options{Structured: a.structured})
}

func (a *app) showGraph(s subject) error {
	opt := graph.Options{Detail: graph.Full, Native: s.native, HideDebug: !s.debug}
	if a.step != "" { // without it, the result is what is wanted, not the working of the last step
		opt.Notes = graph.NotesOf(s.step, s.Func)
	}
	if s.format != "text" && a.step != "" {
		return a.exportStep(s)
	}
	if s.format != "text" {
		return a.export(s, s.Facts, graph.Describe(s.m, s.Facts, a.problems(s), opt))
	}
	return graph.Build(s.m, s.Facts, a.problems(s), opt).Write(a.out, a.style)
}

func (a *app) showCode(s subject) error {
	code := listing.Code(s.m, s.Func, listing.Options{Native: s.native, Debug: s.debug, Width: a.width(), Step: s.step})
	for i := range code.Len() {
		a.print(code.Line(i))
	}
	if table := listing.Table(s.step); table.Len() > 0 && s.step.Func == s.Func.Name {
		a.print(nil)
		a.print(table.All()...)
	}
	return nil
}

func (a *app) emitCode(s subject) error {
	type record struct {
		Function string `json:"function"`
		Block    string `json:"block"`
		Line     int32  `json:"line"`
		Text     string `json:"text"`
		Source   string `json:"source,omitempty"`
	}
	lines := s.sources.Func(s.Func)
	for b := range s.Func.Blocks() {
		for _, in := range b.Instrs {
			if in.Effect == ir.Debug && !s.debug || s.m.Nested(s.Func, in) {
				continue
			}
			text := s.m.Dialect.Text(s.m, s.Func, in)
			r := record{s.Func.Name, s.Func.Label(b.ID), in.Line, text, lines.Of(in.ID).String()}
			if err := emit(a, r); err != nil {
				return err
			}
		}
	}
	return nil
}
