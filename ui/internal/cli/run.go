package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A runRecord is a run in JSON. A word that is undefined is null.
type runRecord struct {
	Function string               `json:"function"`
	Return   json.RawMessage      `json:"return"`
	Buffers  map[string][]*uint32 `json:"buffers"`
	Memory   map[string][]*uint32 `json:"memory"`
	Storage  map[string]string    `json:"storage,omitzero"`
	Outcome  string               `json:"outcome,omitempty"`
	Printed  string               `json:"printed,omitempty"`
	Events   []string             `json:"events,omitempty"`
	End      string               `json:"end"`
	Why      string               `json:"why,omitempty"`
	Guessed  string               `json:"uninterpreted,omitempty"`
}

func (a *app) runCommand() *cobra.Command {
	var input inputFlags
	var fuel int
	cmd := a.takesFiles(&cobra.Command{
		Use:   "run FILE",
		Short: "Interpret a program, and print its results",
		Long: `Interpret a program, and print what it returns, writes and prints. It starts at
main or the only entry point, unless --func names another function. Input that
no flag gives is zero. A word is an integer, or a float if it has a point, and
@N skips to word N. In LLVM IR, an argument may also be poison, undef, null,
or an address such as &arg0+4.

The exit status is 1 if the program has undefined behaviour or does not finish.`,
		Example: `  cfgstep run shader.spv --buffer 0:0=1,0,0
  cfgstep run code.ll --func scan --arg 3,1,4 --arg 3 --arg 0
  cfgstep run contract.yul --calldata 0x18160ddd`,
		RunE: func(cmd *cobra.Command, files []string) error { return a.run(cmd.Context(), files, &input, fuel) },
	}, true)
	input.register(cmd)
	cmd.Flags().IntVar(&fuel, "fuel", 40_000_000, "stop after this `number` of operations")
	a.stepFlag(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) run(ctx context.Context, files []string, input *inputFlags, fuel int) error {
	settings, err := input.settings()
	if err != nil {
		return err
	}
	r, failed, err := a.routine(ctx, files)
	if err != nil {
		return err
	}
	in, err := r.Parse(settings)
	if err != nil {
		return err
	}
	for _, s := range settings {
		if !r.Reads(s.Name) {
			return fmt.Errorf("%s does not use %s; its inputs are %s", r.Name, s.Name, inputList(r))
		}
	}
	run, err := r.Run(ctx, in, fuel)
	if err != nil {
		return err
	}
	if err := a.printRun(r, run); err != nil || run.End == interp.Finished {
		return errors.Join(err, failed)
	}
	return finding
}

func inputList(r *interp.Routine) string {
	if names := r.Inputs(); len(names) > 0 {
		return strings.Join(names, ", ")
	}
	return "none"
}

// routine returns what to run, and finding if a pass has failed.
func (a *app) routine(ctx context.Context, files []string) (_ *interp.Routine, failed, err error) {
	t, err := a.timeline(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	n, m, err := a.chosen(t)
	if err != nil {
		return nil, nil, err
	}
	p, err := interp.Load(m)
	if err != nil {
		return nil, nil, err
	}
	entries := slices.DeleteFunc(slices.Clone(p.Entries()), func(e sem.Entry) bool {
		return e.Func.Name != a.function && (a.function != "" || e.Internal && len(p.Entries()) > 1)
	})
	if i := slices.IndexFunc(entries, func(e sem.Entry) bool { return e.Name == "main" || a.function != "" }); i >= 0 {
		entries = entries[i : i+1]
	}
	if len(entries) == 1 {
		return p.Routine(entries[0].Name), a.failures(t, n), nil
	}
	var names []string
	for _, e := range p.Entries()[:min(len(p.Entries()), 20)] {
		names = append(names, e.Func.Name)
	}
	if names == nil {
		return nil, nil, fmt.Errorf("step %d has no function with a body", n)
	}
	return nil, nil, fmt.Errorf("say with --func where to start, such as %s", strings.Join(names, ", "))
}

func (a *app) printRun(r *interp.Routine, run *interp.Run) error {
	if a.json {
		return emit(a, newRunRecord(r, run))
	}
	lines := run.Results(math.MaxInt - 1)
	for _, line := range lines {
		a.print(theme.Text(line, theme.Plain))
	}
	if lines == nil {
		a.warn("%s finishes, with no result", r.Name)
	}
	if run.Guess != "" {
		a.warn("this is one of several outcomes: %s", run.Guess)
	}
	if name := run.Guessed(); name != "" {
		a.warn("the results depend on %s, whose values are made up", name)
	}
	return nil
}

func newRunRecord(r *interp.Routine, run *interp.Run) runRecord {
	record := runRecord{
		Function: r.Func.Name, Return: returnJSON(run.Returned()), Buffers: map[string][]*uint32{}, Memory: map[string][]*uint32{},
		Printed: run.Printed(), Events: run.EventTexts(), End: run.End.String(), Why: run.Why, Guessed: run.Guessed(),
	}
	for _, region := range run.Regions() {
		lists := record.Memory
		if bufferName.MatchString(region.Name) {
			lists = record.Buffers
		}
		addWords(lists, region)
	}
	for _, r := range run.Reports {
		record.addReport(r)
	}
	return record
}

// addReport adds what a contract did. The data with which it halts is what it returns.
func (record *runRecord) addReport(r host.Report) {
	if record.Storage == nil {
		record.Storage = map[string]string{}
	}
	switch r.Kind {
	case "storage":
		record.Storage[r.Key] = r.Text
	case "outcome":
		how, data, _ := strings.Cut(r.Text, " ")
		record.Outcome, record.Return = how, returnJSON([]string{data})
	default:
		record.Events = append(record.Events, r.Name()+" = "+r.Text)
	}
}

// addWords lists a region's words from word 0, with zeros in the gaps. After a
// long gap, or before word 0, a new list starts under the name NAME@WORD.
func addWords(lists map[string][]*uint32, region interp.Region) {
	const longestGap = 1 << 16
	name, next := region.Name, int64(0)
	for _, w := range region.Words {
		if w.Index < next || w.Index-next > longestGap {
			name, next = fmt.Sprint(region.Name, "@", w.Index), w.Index
		}
		for ; next <= w.Index; next++ {
			lists[name] = append(lists[name], new(uint32))
		}
		if last := &lists[name][len(lists[name])-1]; w.Defined {
			**last = w.Bits
		} else {
			*last = nil
		}
	}
}

// returnJSON returns null, a scalar, or a list of scalars. One that is no
// number, such as poison or an address, is a string.
func returnJSON(scalars []string) json.RawMessage {
	items := make([]json.RawMessage, len(scalars))
	for i, text := range scalars {
		items[i] = json.RawMessage(text)
		if !json.Valid(items[i]) || text == "null" {
			items[i], _ = json.Marshal(text) // a string cannot fail
		}
	}
	if len(items) == 1 {
		return items[0]
	}
	if len(items) == 0 {
		items = nil
	}
	list, _ := json.Marshal(items) // each item is valid
	return list
}
