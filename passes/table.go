// Package passes holds the table of passes, and runs them on timelines.
package passes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/copyprop"
	"github.com/cfgstep/cfgstep/passes/fission"
	"github.com/cfgstep/cfgstep/passes/gotoelim"
	"github.com/cfgstep/cfgstep/passes/ssa"
	"github.com/cfgstep/cfgstep/passes/stacklayout"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

// A Pass is one row of the table.
type Pass struct {
	Name    string
	Summary string
	Arg     string // what the number in name=N means; empty if it takes none

	// Formats are outputs of its own. The first is text.
	Formats []Format

	// check, if set, finds problems whether or not the pass runs.
	check *check
	// run makes the pass. Its argument is 1 unless the user gives another.
	run func(arg int) timeline.Pass
	// phases holds a paragraph on each phase, by its name.
	phases map[string]string
	// breaksRules marks a pass whose purpose is an invalid program.
	breaksRules bool
	// structures marks a pass whose result must obey the rules of structure.
	structures bool
}

// A Format is a kind of file that a pass makes of a program.
type Format struct {
	Extension string // with its dot
	Write     func(*ir.Module) ([]byte, error)
}

var table = []Pass{
	{
		Name:       "structurize",
		Summary:    "Give any graph the merge declarations and single exits that SPIR-V demands",
		run:        plain(structurize.Run),
		phases:     structurize.Phases,
		structures: true,
	},
	{
		Name:       "goto-elim",
		Summary:    "Turn any graph into a tree of if, else and do … while, by moving each goto to its label",
		run:        plain(gotoelim.Run),
		phases:     gotoelim.Phases,
		structures: true,
	},
	{
		Name:        "strip-merges",
		Summary:     "Remove every merge declaration, so that a shader can be structurized again",
		run:         plain(structurize.Strip),
		phases:      structurize.Phases,
		breaksRules: true,
	},
	{
		Name:    "mem2reg",
		Summary: "Replace variables by the values stored in them, with phis where those meet",
		run:     plain(ssa.Promote),
		phases:  ssa.Phases,
	},
	{
		Name:    "reg2mem",
		Summary: "Turn phis, and values that cross blocks, into variables",
		run:     plain(ssa.Demote),
		phases:  ssa.Phases,
	},
	{
		Name:    "dce",
		Summary: "Delete the code, variables and blocks that nothing needs",
		run:     plain(ssa.Eliminate),
		phases:  ssa.Phases,
	},
	{
		Name:    "copy-prop",
		Summary: "Replace loads by the values last stored, component by component",
		run:     plain(copyprop.Run),
		phases:  copyprop.Phases,
	},
	{
		Name:    "loop-fission",
		Summary: "Split loops in two where that is legal and more than N values are live at once",
		Arg:     "register pressure threshold",
		run:     fission.Pass,
		phases:  fission.Phases,
	},
	{
		Name:    "stack-layout",
		Summary: "Decide what the EVM's stack holds before each operation of a Yul program",
		Formats: []Format{{".evm", stacklayout.Assembly}, {".hex", stacklayout.Bytecode}},
		check:   &check{stacklayout.TooDeep, stacklayout.Check},
		run:     plain(stacklayout.Run),
		phases:  stacklayout.Phases,
	},
}

func plain(run timeline.Pass) func(int) timeline.Pass {
	return func(int) timeline.Pass { return run }
}

// All returns the table.
func All() []Pass { return slices.Clone(table) }

// Lookup returns the pass of a call, such as loop-fission=4.
func Lookup(call string) (Pass, bool) {
	c, err := parseCall(call)
	return c.pass, err == nil
}

// Explain returns a short paragraph on one of the pass's phases.
func (p Pass) Explain(phase string) string { return p.phases[phase] }

// A Call is a pass with its argument.
type Call struct {
	pass Pass
	text string
	arg  int
}

// String returns the call as the user wrote it.
func (c Call) String() string { return c.text }

// Parse reads a list such as mem2reg,loop-fission=4. It may be empty.
func Parse(list string) ([]Call, error) {
	var calls []Call
	for text := range strings.SplitSeq(list, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		call, err := parseCall(text)
		if err != nil {
			return nil, err
		}
		calls = append(calls, call)
	}
	return calls, nil
}

func parseCall(text string) (Call, error) {
	name, arg, hasArg := strings.Cut(text, "=")
	i := slices.IndexFunc(table, func(p Pass) bool { return p.Name == name })
	if i < 0 {
		var names []string
		for _, p := range table {
			names = append(names, p.Name)
		}
		return Call{}, fmt.Errorf("unknown pass %q; the passes are %s", name, strings.Join(names, ", "))
	}
	if !hasArg {
		return Call{table[i], text, 1}, nil
	}
	if table[i].Arg == "" {
		return Call{}, fmt.Errorf("pass %s takes no argument", name)
	}
	n, err := strconv.Atoi(arg)
	if err != nil || n < 1 {
		return Call{}, fmt.Errorf("in %q, the %s must be a whole number from 1 up", text, table[i].Arg)
	}
	return Call{table[i], text, n}, nil
}
