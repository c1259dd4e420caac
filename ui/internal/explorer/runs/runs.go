// Package runs sets two runs of a program side by side, a row for each block
// that they visit.
package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A Table is two traces, aligned. It is immutable.
type Table struct {
	*triage.Traces
	Part int // the row at which the runs part, or -1

	rows    [][2]int // indices of visits, or none; one past the last stands for the run's end
	changes *diff.Module
}

const none = -1

// New runs two steps as triage.Trace does, and aligns the runs.
func New(
	ctx context.Context, t *timeline.Timeline, before, after int, function string, input []interp.Setting,
) (*Table, error) {
	traces, err := triage.Trace(ctx, t, before, after, function, input)
	if err != nil {
		return nil, err
	}
	old, errOld := t.At(before)
	now, errNow := t.At(after)
	if err := cmp.Or(errOld, errNow); err != nil {
		return nil, err
	}
	changes := diff.Compare(old, now, diff.Options{SameIDs: t.Origin(before) == t.Origin(after)})
	table := &Table{Traces: traces, Part: none, changes: changes}
	var next [2]int
	ends := [2]int{len(traces.Runs[0].Visits), len(traces.Runs[1].Visits)}
	if part := traces.DivergesAt; part[0] >= 0 && part != ends {
		table.align(next, part)
		table.Part, table.rows = len(table.rows), append(table.rows, part)
		next = [2]int{min(part[0]+1, ends[0]), min(part[1]+1, ends[1])}
	}
	table.align(next, ends)
	if traces.DivergesAt == ends {
		table.Part = len(table.rows)
	}
	table.rows = append(table.rows, ends)
	return table, nil
}

// align adds the rows of some visits. Where the runs are at different blocks,
// the one that will sooner be where the other is goes on alone.
func (t *Table) align(at, end [2]int) {
	const lookahead = 16
	for at[0] < end[0] || at[1] < end[1] {
		var skip [2]int
		for d := 0; d < lookahead && at[0] < end[0] && at[1] < end[1]; d++ {
			if at[1]+d < end[1] && t.match(at[0], at[1]+d) {
				skip[1] = d
				break
			} else if at[0]+d < end[0] && t.match(at[0]+d, at[1]) {
				skip[0] = d
				break
			}
		}
		row := [2]int{none, none}
		for side := range row {
			if at[side] < end[side] && skip[1-side] == 0 {
				row[side] = at[side]
				at[side]++
			}
		}
		t.rows = append(t.rows, row)
	}
}

func (t *Table) match(before, after int) bool {
	a, b := &t.Runs[0].Visits[before], &t.Runs[1].Visits[after]
	change := t.changes.Func(diff.Before, a.Func.Name)
	return change != nil && change.Name == b.Func.Name && change.Block(diff.Before, a.Block) == b.Block
}

// Visits reports whether a run enters a function.
func (t *Table) Visits(function string) bool {
	return slices.ContainsFunc(t.Runs[:], func(run *interp.Trace) bool {
		return slices.ContainsFunc(run.Visits, func(v interp.Visit) bool { return v.Func.Name == function })
	})
}

// Len returns the number of rows. The last holds the runs' results.
func (t *Table) Len() int { return len(t.rows) }

// Visit returns what one run does in a row, or nil.
func (t *Table) Visit(row int, side diff.Side) *interp.Visit {
	if i := t.rows[row][side]; i != none && i < len(t.Runs[side].Visits) {
		return &t.Runs[side].Visits[i]
	}
	return nil
}

// Name returns one run's cell of a row: its block, and its lanes if there are several.
func (t *Table) Name(row int, side diff.Side) theme.Line {
	v := t.Visit(row, side)
	switch {
	case t.rows[row][side] == none:
		return nil
	case v == nil && t.Runs[side].Cut:
		return theme.Text("(goes on unrecorded)", theme.Dim)
	case v == nil:
		return theme.Text("(end)", theme.Dim)
	}
	line := theme.Text(strings.Repeat(" ", min(v.Depth, 8)), theme.Plain)
	if v.Depth > 0 {
		line = line.Add(v.Func.Name+" › ", theme.Dim)
	}
	line = line.Add(v.Func.Label(v.Block), theme.Plain)
	if v.Resumed {
		line = line.Add(" again", theme.Dim)
	}
	if len(t.Runs[side].Visits[0].Lanes) > 1 {
		line = line.Add(" {"+interp.LaneList(v.Lanes)+"}", theme.Keyword)
	}
	return line
}

// Path returns the edges that one run has taken in a function, up to a row.
func (t *Table) Path(row int, side diff.Side, function string) (edges []rules.Edge) {
	const recent = 2000                                       // rows, since this is asked for each frame
	last, seen := map[int]ir.BlockID{}, map[rules.Edge]bool{} // last is by lane
	for r := max(row-recent, 0); r <= row; r++ {
		v := t.Visit(r, side)
		if v == nil || v.Func.Name != function {
			continue
		}
		for _, lane := range v.Lanes {
			from, ok := last[lane]
			if e := (rules.Edge{From: from, To: v.Block}); ok && !v.Resumed && !seen[e] {
				seen[e] = true
				edges = append(edges, e)
			}
			last[lane] = v.Block
		}
	}
	return edges
}

// Values returns what one run computes in a row, or at its end, its results.
// Whatever the other run does otherwise is marked.
func (t *Table) Values(row int, side diff.Side) (lines []theme.Line) {
	const mostResults = 24
	v := t.Visit(row, side)
	if v == nil && t.rows[row][side] != none {
		others := t.Runs[side.Other()].Results(mostResults)
		for _, text := range t.Runs[side].Results(mostResults) {
			lines = append(lines, marked(text, !slices.Contains(others, text) && t.Verdict != triage.Same))
		}
	}
	if v == nil {
		return lines
	}
	data := make([][]interp.Datum, len(v.Lanes))
	for lane := range data {
		data[lane] = v.Data(lane)
	}
	for i, datum := range data[0] {
		var texts []string
		differs := false
		for lane, own := range data {
			if i < len(own) {
				texts, differs = append(texts, own[i].String()), differs || t.differs(row, side, v.Lanes[lane], own[i])
			}
		}
		if !slices.ContainsFunc(texts, func(text string) bool { return text != texts[0] }) {
			texts = texts[:1]
		}
		subject := subjectOf(t.changes.Modules[side], v.Func, datum.Instr)
		lines = append(lines, marked(subject+strings.Join(texts, " | "), differs))
	}
	return lines
}

func marked(text string, differs bool) theme.Line {
	if differs {
		return theme.Text("≠ "+text, theme.Error)
	}
	return theme.Text("  "+text, theme.Plain)
}

// subjectOf returns what stands before the value of an instruction.
func subjectOf(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	switch {
	case len(in.Results) > 0:
		return f.Values[in.Results[0]].String() + " = "
	case in.Kind == ir.Return:
		return "return "
	case in.Kind == ir.Branch:
		return "if "
	case in.Kind == ir.Switch:
		return "switch "
	}
	return fmt.Sprintf("*%s = ", m.OperandText(f, in.Args[0]))
}

// differs reports whether the other run, in the same row and lane, has another
// value for the counterpart of an instruction.
func (t *Table) differs(row int, side diff.Side, lane int, own interp.Datum) bool {
	v, other := t.Visit(row, side), t.Visit(row, side.Other())
	change := t.changes.Func(side, v.Func.Name)
	if other == nil || change == nil || !slices.Contains(other.Lanes, lane) {
		return false
	}
	counterpart, ok := change.Instr(side, v.Block, own.Instr.ID)
	if !ok || counterpart.Block != other.Block {
		return false
	}
	return slices.ContainsFunc(other.Data(slices.Index(other.Lanes, lane)), func(d interp.Datum) bool {
		pair := [2]interp.Datum{d, d}
		pair[side] = own
		return d.Instr.ID == counterpart.Instr.ID && !pair[diff.Before].RefinedBy(pair[diff.After])
	})
}
