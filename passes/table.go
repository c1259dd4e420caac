// Package passes holds the table of passes, and runs them on timelines.
package passes

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/analyses"
	"github.com/cfgstep/cfgstep/passes/copyprop"
	"github.com/cfgstep/cfgstep/passes/fission"
	"github.com/cfgstep/cfgstep/passes/gotoelim"
	"github.com/cfgstep/cfgstep/passes/simplify"
	"github.com/cfgstep/cfgstep/passes/splitnodes"
	"github.com/cfgstep/cfgstep/passes/ssa"
	"github.com/cfgstep/cfgstep/passes/stacklayout"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

// A Pass is one row of the table.
type Pass struct {
	Name    string
	Summary string

	// Formats are outputs of its own. The first is text.
	Formats []Format
	// Views are further views for the show command.
	Views []View

	// check, if set, finds problems whether or not the pass runs.
	check *check
	// run is the pass itself, with any option.
	run runner
	// phases holds a paragraph on each phase, by its name.
	phases map[string]string
	// breaksRules marks a pass whose purpose is an invalid program.
	breaksRules bool
	// structures marks a pass whose result must obey the rules of structure.
	structures bool
	// unstructured marks a pass that changes only graphs that no declarations could
	// make structured, so that it cannot be blamed for a rule of structure.
	unstructured bool
}

// A Format is a kind of file that a pass makes of a program.
type Format struct {
	Extension string // with its dot
	Write     func(*ir.Module) ([]byte, error)
	// WriteAround writes only the unit that holds a function. It is nil if the format has no such units.
	WriteAround func(*ir.Module, *ir.Func) ([]byte, error)
}

// A View shows a function as a pass sees it, whether or not the pass has run.
type View struct {
	Name  string
	Lines func(*ir.Module, *ir.Func) ([]stacklayout.Line, error)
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
		Name:         "split-nodes",
		Summary:      "Make a graph reducible by copying blocks, up to N times its size",
		run:          withOption(positive("limit on growth", splitnodes.Growth), splitnodes.Pass),
		phases:       splitnodes.Phases,
		unstructured: true,
	},
	{
		Name:    "simplify-cfg",
		Summary: "Shrink switches with at most one case, and drop blocks that only jump",
		run:     plain(simplify.Run),
		phases:  simplify.Phases,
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
		run:     withOption(positive("register pressure threshold", 1), fission.Pass),
		phases:  fission.Phases,
	},
	{
		Name:    "stack-layout",
		Summary: "Decide what the EVM's stack holds before each operation of a Yul program",
		Formats: []Format{
			{Extension: ".evm", Write: stacklayout.Assembly},
			{Extension: ".hex", Write: stacklayout.Bytecode, WriteAround: stacklayout.BytecodeAround},
		},
		Views:  []View{{"stack", stacklayout.Lines}},
		check:  &check{stacklayout.TooDeep, stacklayout.Check},
		run:    plain(stacklayout.Run),
		phases: stacklayout.Phases,
	},
	{
		Name:    "dominators",
		Summary: "Find each block's dominators round by round, then the tree and the frontiers",
		run:     plain(analyses.Dominators),
		phases:  analyses.Phases,
	},
	{
		Name:    "loops",
		Summary: "Find the back edges, and grow each natural loop",
		run:     plain(analyses.Loops),
		phases:  analyses.Phases,
	},
	{
		Name:    "t1t2",
		Summary: "Collapse the graph to one node, or to its irreducible core",
		run:     plain(analyses.T1T2),
		phases:  analyses.Phases,
	},
	{
		Name:    "relooper",
		Summary: "Build nested code with labelled breaks along the dominator tree",
		run:     plain(analyses.Relooper),
		phases:  analyses.Phases,
	},
}

// All returns the table.
func All() []Pass { return slices.Clone(table) }

// Lookup returns the pass of a call, such as loop-fission=4.
func Lookup(call string) (Pass, bool) {
	c, err := parseCall(call)
	return c.pass, err == nil
}

// Explain returns a short paragraph on one of the pass's phases. Those that
// differ only by a final number, as rounds do, share theirs.
func (p Pass) Explain(phase string) string { return p.phases[strings.TrimRight(phase, " 0123456789")] }

// Option returns what may follow the pass's name and =.
func (p Pass) Option() Option { return p.run.option }
