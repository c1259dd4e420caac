package cli

import (
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lanes"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// label returns the name of a block, or for NoBlock nil, which is JSON's null.
func (s subject) label(b ir.BlockID) *string {
	if b == ir.NoBlock {
		return nil
	}
	return new(s.Func.Label(b))
}

func cell(name *string) string {
	if name == nil {
		return "-"
	}
	return *name
}

func cells(names []string) string {
	if len(names) == 0 {
		return "-"
	}
	return strings.Join(names, ", ")
}

// nested indents a name by its depth, up to where that stops being readable.
func nested(depth int, name string) string { return strings.Repeat("  ", min(depth-1, 40)) + name }

// printRows prints a table, or says that it would be empty.
func (a *app) printRows(rows [][]string, ifEmpty string) error {
	if len(rows) == 1 {
		a.print(theme.Text(ifEmpty, theme.Dim))
	} else {
		a.printTable(rows)
	}
	return nil
}

type blockRecord struct {
	Function        string   `json:"function"`
	Name            string   `json:"name"`
	Line            int32    `json:"line"`
	Succs           []string `json:"succs"`
	Preds           []string `json:"preds"`
	Reachable       bool     `json:"reachable"`
	Idom            *string  `json:"idom"`
	Ipdom           *string  `json:"ipdom"`
	StructuralIdom  *string  `json:"structural_idom"`
	StructuralIpdom *string  `json:"structural_ipdom"`
	Divergent       bool     `json:"divergent"`
}

func (s subject) blocks() (records []blockRecord) {
	g, divergent := s.Graph(), lanes.Divergent(s.m, s.Facts)
	for _, b := range g.Blocks {
		records = append(records, blockRecord{
			s.Func.Name, s.Func.Label(b), s.Func.Block(b).Line, labels(s.Func, g.Succs(b)), labels(s.Func, g.Preds(b)), g.Reachable(b),
			s.label(s.Dom().Idom(b)), s.label(s.PostDom().Idom(b)), s.label(s.StructuralDom().Idom(b)), s.label(s.StructuralPostDom().Idom(b)),
			divergent[b],
		})
	}
	return records
}

func (a *app) emitBlocks(s subject) error { return emitAll(a, s.blocks()) }

func (a *app) showBlocks(s subject) error {
	rows := [][]string{{"block", "dominator", "post-dominator", "successors"}}
	for _, r := range s.blocks() {
		idom := cell(r.Idom)
		if !r.Reachable {
			idom = "(unreachable)"
		}
		successors := cells(r.Succs)
		if r.Divergent {
			successors += " (divergent)"
		}
		rows = append(rows, []string{r.Name, idom, cell(r.Ipdom), successors})
	}
	return a.printRows(rows, "no blocks")
}

type loopRecord struct {
	Function    string   `json:"function"`
	Header      string   `json:"header"`
	Parent      *string  `json:"parent"`
	Depth       int      `json:"depth"`
	Irreducible bool     `json:"irreducible"`
	Entries     []string `json:"entries"`
	Latches     []string `json:"latches"`
	Blocks      []string `json:"blocks"`
}

func (a *app) emitLoops(s subject) error {
	for _, l := range s.Loops().All {
		r := loopRecord{s.Func.Name, s.Func.Label(l.Header), nil, l.Depth, l.Irreducible(),
			labels(s.Func, l.Entries), labels(s.Func, l.Latches), labels(s.Func, l.Blocks)}
		if l.Parent != nil {
			r.Parent = s.label(l.Parent.Header)
		}
		if err := emit(a, r); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) showLoops(s subject) error {
	rows := [][]string{{"header", "blocks", "latches", "kind", "members"}}
	members := s.loopMembers()
	for _, l := range s.Loops().All {
		kind := "natural"
		if l.Irreducible() {
			kind = "irreducible, entered at " + cells(labels(s.Func, l.Entries))
		}
		rows = append(rows, []string{
			nested(l.Depth, s.Func.Label(l.Header)), fmt.Sprint(len(l.Blocks)), cells(labels(s.Func, l.Latches)), kind,
			cells(members[l]),
		})
	}
	return a.printRows(rows, "no loops")
}

// loopMembers lists each loop's own blocks. An inner loop is one member, so that no block is listed twice.
func (s subject) loopMembers() map[*flow.Loop][]string {
	members := map[*flow.Loop][]string{}
	for _, b := range s.Graph().RPO {
		l := s.Loops().Of(b)
		members[l] = append(members[l], s.Func.Label(b))
		if l != nil && l.Header == b {
			members[l.Parent] = append(members[l.Parent], "(loop "+s.Func.Label(b)+")")
		}
	}
	return members
}

func (a *app) showDominators(s subject) error {
	a.print(listing.Dominators(s.Facts).All()...)
	return nil
}

func (a *app) emitDominators(s subject) error {
	type record struct {
		Function  string   `json:"function"`
		Name      string   `json:"name"`
		Reachable bool     `json:"reachable"`
		Idom      *string  `json:"idom"`
		Ipdom     *string  `json:"ipdom"`
		Frontier  []string `json:"frontier"`
	}
	frontiers := flow.Frontiers(s.Graph(), s.Dom())
	for _, b := range s.Graph().Blocks {
		r := record{
			s.Func.Name, s.Func.Label(b), s.Graph().Reachable(b),
			s.label(s.Dom().Idom(b)), s.label(s.PostDom().Idom(b)), labels(s.Func, frontiers[b]),
		}
		if err := emit(a, r); err != nil {
			return err
		}
	}
	return nil
}

type constructRecord struct {
	Function string  `json:"function"`
	Kind     string  `json:"kind"`
	Header   string  `json:"header"`
	Merge    *string `json:"merge"`
	Continue *string `json:"continue"`
	Depth    int     `json:"depth"`
	Size     int     `json:"size"`
}

func (s subject) constructs() (records []constructRecord) {
	for _, c := range lanes.Constructs(s.m, s.Facts).All {
		kind := c.Kind.String()
		if c.Kind == flow.SelectionConstruct {
			kind = "selection"
		}
		records = append(records, constructRecord{s.Func.Name, kind, s.Func.Label(c.Head), s.label(c.Merge), s.label(c.Continue), c.Depth, c.Size})
	}
	return records
}

func (a *app) emitConstructs(s subject) error { return emitAll(a, s.constructs()) }

func (a *app) showConstructs(s subject) error {
	rows := [][]string{{"construct", "blocks", "merge", "continue"}}
	for _, r := range s.constructs() {
		rows = append(rows, []string{nested(r.Depth, r.Kind+" "+r.Header), fmt.Sprint(r.Size), cell(r.Merge), cell(r.Continue)})
	}
	return a.printRows(rows, "no declared constructs")
}
