package scene

import (
	"context"
	"sync"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/parallel"
)

// A Side is the program at one step, opened at the scene's function.
type Side struct {
	Point
	Module *ir.Module // nil if there is no such step, or it is unreadable
	Err    error      // why it is unreadable
	Total  Count      // of the whole module

	Func     *ir.Func // nil if it has no body here; then so is most that follows
	Facts    *flow.Facts
	Problems []rules.Problem
	Tables   [Tables]Table

	Focus   []ir.BlockID // what the steps are about, the main block first
	Changed []ir.BlockID // Focus, and then the other blocks that differ
	Edges   []rules.Edge // some of those that the other side lacks

	Layout      *graph.Layout    // in the Graph view
	Map         *graph.Overview  // beside Layout, if the request is for an overview
	Code, Notes *listing.Listing // in the Code and Source views

	Sources *source.Map // of the Main side

	lines        source.Lines
	linesPending bool // they would take a compiler

	origin  *timeline.Source // of the last step that was read
	audit   audit
	roles   *graph.Roles
	inFocus map[ir.BlockID]bool
	marks   map[ir.BlockID]graph.Mark

	graphNotes timeline.Notes // those of its step, in the Graph view
}

// An audit holds the analyses and the problems of each function with a body.
type audit map[*ir.Func]*checked

type checked struct {
	facts    *flow.Facts
	problems []rules.Problem
	roles    func() *graph.Roles
}

// check audits m. A function that is in a known audit is not checked again.
func check(ctx context.Context, m *ir.Module, opt rules.Options, known ...audit) audit {
	a := audit{}
	for _, f := range m.Funcs {
		if !hasBody(f) || ctx.Err() != nil {
			continue
		}
		for _, old := range known {
			if c := old[f]; c != nil {
				a[f] = c
			}
		}
		if a[f] == nil {
			c := &checked{facts: flow.Analyze(f)}
			c.roles = sync.OnceValue(func() *graph.Roles { return graph.RolesOf(m, c.facts) })
			parallel.Do(func() { c.problems = passes.Check(m, c.facts, opt) }, func() {
				c.facts.Constructs() // the checker needs these later, and the panes anyway
				c.facts.Loops()
			})
			a[f] = c
		}
	}
	return a
}

// A Count is how many problems something has.
type Count struct{ Errors, Warnings int }

func (c *Count) add(problems []rules.Problem) {
	errors := rules.Errors(problems)
	c.Errors, c.Warnings = c.Errors+errors, c.Warnings+len(problems)-errors
}

// A Function is one that has a body, with its size and its problems.
type Function struct {
	Name   string
	Blocks int
	Count
}

// Functions returns the side's functions in file order.
func (s *Side) Functions() []Function {
	if s.Module == nil {
		return nil
	}
	var all []Function
	for _, f := range s.Module.Funcs {
		if c := s.audit[f]; c != nil {
			fn := Function{Name: f.Name, Blocks: len(c.facts.Graph().Blocks)}
			fn.add(c.problems)
			all = append(all, fn)
		}
	}
	return all
}

// Checked reports whether any rule governs the function.
func (s *Side) Checked() bool {
	return s.Func != nil && !s.Module.Dialect.Profile(s.Module, s.Func).Unchecked
}

// InFocus reports whether b is among s.Focus.
func (s *Side) InFocus(b ir.BlockID) bool { return s.inFocus[b] }

func (s *Side) body(name string) *ir.Func {
	if s.Module != nil {
		if i := s.Module.FuncNamed(name); i >= 0 && hasBody(s.Module.Funcs[i]) {
			return s.Module.Funcs[i]
		}
	}
	return nil
}

// likeliestFunc returns the first function with an error, or else the largest.
func (s *Side) likeliestFunc() string {
	var best Function
	for _, f := range s.Functions() {
		if f.Errors > 0 {
			return f.Name
		}
		if f.Blocks > best.Blocks {
			best = f
		}
	}
	return best.Name
}

func (s *Side) open(f *ir.Func) {
	for _, fn := range s.Functions() {
		s.Total.Errors, s.Total.Warnings = s.Total.Errors+fn.Errors, s.Total.Warnings+fn.Warnings
	}
	c := s.audit[f]
	if c == nil {
		return
	}
	s.Func, s.roles = f, c.roles()
	s.Facts, s.Problems = c.facts, c.problems
	s.Tables = [Tables]Table{newBlocks(s), newLoops(s), newConstructs(s), newProblems(s)}
}
