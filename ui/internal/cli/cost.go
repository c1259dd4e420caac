package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/cost"
)

var usualMethods = []string{"structurize", "goto-elim", "split-nodes", "split-nodes,structurize"}

// A method is a list of passes, with the timeline that it makes.
type method struct {
	name  string
	steps *timeline.Timeline
}

type costRecord struct {
	Function string `json:"function"`
	Method   string `json:"method"`
	Refused  bool   `json:"refused"`
	Blocks   int    `json:"blocks"`
	Copies   int    `json:"copies"`
	Flags    int    `json:"flags"`
	Depth    int    `json:"depth"`
	Breaks   int    `json:"labelled_breaks"`
	Gotos    int    `json:"gotos"`
}

func (a *app) costCommand() *cobra.Command {
	var lists []string
	cmd := a.takesFiles(&cobra.Command{
		Use:   "cost FILE",
		Short: "Compare ways to restructure by the blocks, copies, flags and depth that each costs",
		RunE:  func(cmd *cobra.Command, files []string) error { return a.cost(cmd.Context(), files, lists) },
	}, false)
	cmd.Flags().StringArrayVarP(&lists, "method", "m", nil, "a `list` of passes to compare; repeat it for each row")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) cost(ctx context.Context, files, lists []string) error {
	if lists == nil {
		lists = usualMethods
	}
	start, err := a.timeline(ctx, files)
	if err != nil {
		return err
	}
	_, m, err := a.chosen(start)
	if err != nil {
		return err
	}
	methods := []method{{"input", start}}
	for _, list := range lists {
		calls, err := passes.Parse(list)
		if err != nil {
			return err
		}
		t, err := passes.Run(ctx, start, calls, passes.Options{Func: a.function})
		if err != nil {
			return err
		}
		methods = append(methods, method{list, t})
	}
	for i, f := range a.functions(m) {
		if !a.json && i > 0 {
			a.print(nil)
		}
		if !a.json {
			a.print(title(f))
		}
		if err := a.printCosts(f.Name, methods); err != nil {
			return err
		}
	}
	return a.failures(start, start.Len()-1)
}

// printCosts prints one function's table. A method that refuses it gets no figures, and its reason is a warning.
func (a *app) printCosts(function string, methods []method) error {
	var records []costRecord
	rows := [][]string{{"method", "blocks", "copies", "flags", "depth", "labelled breaks", "gotos"}}
	for _, m := range methods {
		c, found, err := cost.Of(m.steps, m.steps.Len()-1, function)
		if err != nil {
			return err
		}
		refusal := m.refusal(function, methods[0].steps.Len())
		if refusal != nil {
			a.warn("%s cannot handle %s: %s", refusal.Pass, function, refusal.Reason)
		}
		if refusal != nil || !found {
			records = append(records, costRecord{Function: function, Method: m.name, Refused: true})
			rows = append(rows, []string{m.name, "-", "-", "-", "-", "-", "-"})
			continue
		}
		record := costRecord{function, m.name, false, c.Blocks, c.Copies, c.Flags, c.Depth, c.Breaks, c.Gotos}
		records = append(records, record)
		row := []string{m.name}
		for _, n := range []int{c.Blocks, c.Copies, c.Flags, c.Depth, c.Breaks, c.Gotos} {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, row)
	}
	if a.json {
		return emitAll(a, records)
	}
	a.printTable(rows)
	return nil
}

// refusal returns the first step from some number on at which a pass declines a function, or nil.
func (m method) refusal(function string, first int) *timeline.Step {
	for n := first; n < m.steps.Len(); n++ {
		if s := m.steps.Step(n); s.Failed && (s.Func == function || s.Func == "") {
			return s
		}
	}
	return nil
}
