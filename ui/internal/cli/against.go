package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/passes/align"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

func againstFlags(cmd *cobra.Command) {
	cmd.Flags().StringArray("against", nil, "set the passes of another log or `file` beside these; repeat it for several files")
	cmd.Flags().String("against-passes", "", "the other side's `list` of passes; without --against, on the same input")
}

// otherSide returns what --against and --against-passes ask for, or nil if neither is given.
func (a *app) otherSide(cmd *cobra.Command, files []string) (*align.Request, error) {
	flags := cmd.Flags()
	if !flags.Changed("against") && !flags.Changed("against-passes") {
		return nil, nil
	}
	a.defaultToSamplePasses(files)
	others, err := flags.GetStringArray("against")
	switch {
	case err != nil:
		return nil, err
	case len(files) == 0:
		return nil, errors.New("--against and --against-passes need a first file to compare with")
	case slices.Contains(others, "-"):
		return nil, errors.New("only the first side can be standard input")
	}
	other := &align.Request{Files: others}
	if flags.Changed("against-passes") {
		other.Passes, err = passes.Parse(flags.Lookup("against-passes").Value.String())
	} else {
		other.Passes, err = a.calls()
	}
	return other, err
}

type sideRecord struct {
	Step    int    `json:"step"`
	Pass    string `json:"pass"` // empty if the side runs none in this row
	Changed bool   `json:"changed"`
}

type partingRecord struct {
	Function string `json:"function"`
	Differs  string `json:"differs"`
}

type rowRecord struct {
	sideRecord
	Function string          `json:"function"`
	Against  sideRecord      `json:"against"`
	Differs  string          `json:"differs"`
	Parts    []partingRecord `json:"parts,omitempty"`
	Changes  []string        `json:"changes,omitempty"`
	Error    string          `json:"error,omitempty"`
}

// stepsAgainst prints two timelines side by side.
func (a *app) stepsAgainst(ctx context.Context, files []string, req *align.Request, flags stepsFlags) error {
	calls, err := a.calls()
	if err != nil {
		return err
	}
	input, err := a.open(ctx, files)
	if err != nil {
		return err
	}
	if a.function, err = input.FindFunc(a.function); err != nil {
		return err
	}
	own, err := passes.Run(ctx, input, calls, passes.Options{Func: a.function})
	if err != nil {
		return err
	}
	other, err := req.Run(ctx, input, a.open, a.function)
	if err != nil {
		return err
	}
	p := rowPrinter{app: a, Alignment: align.New(own, other, a.function), flags: flags, names: req.Names(files, calls)}
	if a.json {
		err = p.emitRows(ctx)
	} else {
		err = p.printRows(ctx)
	}
	if err != nil {
		return err
	}
	a.warnOfLog(own, own.Len()-1)
	a.warnOfLog(other, other.Len()-1)
	ownFailure, otherFailure := a.failures(own, own.Len()-1), a.failures(other, other.Len()-1)
	if ownFailure != nil {
		return ownFailure
	}
	return otherFailure
}

// A rowPrinter prints an alignment.
type rowPrinter struct {
	*app
	*align.Alignment
	flags stepsFlags
	names [2]string
	quiet int // rows that changed nothing, and wait to share a line
}

func (p *rowPrinter) emitRows(ctx context.Context) error {
	for o := range p.Compare(ctx, 0) {
		row := p.Rows[o.Row]
		var sides [2]sideRecord
		for side, span := range row.Spans {
			sides[side].Step = span.Last
			if row.Ran[side] {
				sides[side].Pass, sides[side].Changed = span.Pass, span.Changed
			}
		}
		r := rowRecord{sideRecord: sides[align.Own], Function: row.Func, Against: sides[align.Other]}
		r.Differs = o.Relation.String()
		for _, parting := range o.Partings {
			r.Parts = append(r.Parts, partingRecord{parting.Func, parting.Relation.String()})
			if p.flags.diff {
				r.Changes = append(r.Changes, o.Changes(parting)...)
			}
		}
		if o.Err != nil {
			r.Error = o.Err.Error()
		}
		if err := emit(p.app, r); err != nil {
			return err
		}
	}
	return ctx.Err()
}

const passColumn = 28

var relationMarks = [...]theme.Span{
	align.Same: {Text: "=", Style: theme.Good}, align.Code: {Text: "~", Style: theme.Changed},
	align.Graph: {Text: "≠", Style: theme.Warning},
}

func (p *rowPrinter) printRows(ctx context.Context) error {
	heading := theme.Text(p.names[align.Own]+"  ", theme.Title).Pad(stepIndent + passColumn)
	p.print(indented(heading.Add(p.names[align.Other], theme.Title)))
	var first [align.Graph + 1]string // where the sides are first that far apart
	unread, apart := 0, 0
	for o := range p.Compare(ctx, 0) {
		p.printRow(o)
		apart = o.Apart
		if o.Err != nil {
			unread++
		}
		for _, parting := range o.Partings {
			for r := align.Code; r <= parting.Relation; r++ {
				if first[r] == "" {
					first[r] = p.place(o.Row, parting)
				}
			}
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	p.endQuiet()
	p.print(nil, theme.Text(conclusion(first[align.Code], first[align.Graph]), theme.Strong))
	if first[align.Code] != "" {
		p.print(theme.Text(fmt.Sprintf("Functions that differ at the end: %d.", apart), theme.Plain))
	}
	if unread > 0 {
		p.print(theme.Text(phrase.Count(unread, "row")+" could not be read, and so not compared.", theme.Warning))
	}
	return p.printCosts()
}

func conclusion(code, graph string) string {
	switch {
	case code == "":
		return "No difference shows after any pass."
	case graph == "":
		return "They first differ " + code + ". No graph is seen to differ."
	case graph == code:
		return "They first differ " + code + "."
	}
	return "They first differ " + code + ", and their graphs " + graph + "."
}

func (p *rowPrinter) place(row int, parting align.Parting) string {
	where := "outside the functions"
	if parting.Func != "" {
		where = "in " + parting.Func
	}
	if row == 0 {
		return where + " in the inputs"
	}
	spans := p.Rows[row].Spans
	own, other := spans[align.Own].Last, spans[align.Other].Last
	return fmt.Sprintf("%s after %s (steps %d and %d)", where, p.Title(row), own, other)
}

func (p *rowPrinter) printRow(o align.Outcome) {
	row := p.Rows[o.Row]
	if o.Diff == nil && o.Err == nil {
		p.quiet++
		return
	}
	p.endQuiet()
	line := slices.Concat(passCell(row.Spans[align.Own], row.Ran[align.Own]),
		passCell(row.Spans[align.Other], row.Ran[align.Other]))
	if o.Err != nil {
		p.print(line.Add("? "+o.Err.Error(), theme.Error))
		return
	}
	p.print(append(line, relationMarks[o.Relation]).Add(strings.TrimRight(" "+row.Func, " "), theme.Plain))
	for _, parting := range o.Partings {
		text := theme.Text(parting.String(), theme.Warning)
		if p.flags.diff {
			text = text.Add(" From "+p.names[align.Other]+" to "+p.names[align.Own]+":", theme.Plain)
		}
		p.hang(theme.Line{}.Pad(stepIndent), text)
		switch {
		case !p.flags.diff:
		case parting.Func == "" || !inOneLanguage(o.Diff):
			p.hang(theme.Line{}.Pad(stepIndent), theme.Text(strings.Join(o.Changes(parting), " "), theme.Plain))
		default:
			opt := listing.Options{Native: p.flags.native, Width: max(p.width()-stepIndent, 0)}
			p.printIndented(listing.Diff(o.Diff, parting.Func, opt))
		}
	}
}

func passCell(span timeline.Span, ran bool) theme.Line {
	var cell theme.Line
	switch {
	case ran && span.Changed:
		cell = theme.Text(fmt.Sprintf("%5d ● ", span.Last), theme.Changed).Add(span.Pass, theme.Plain)
	case ran:
		cell = theme.Text(fmt.Sprintf("%5d   %s", span.Last, span.Pass), theme.Dim)
	}
	return cell.Clip(stepIndent + passColumn - 1).Pad(stepIndent + passColumn)
}

func (p *rowPrinter) endQuiet() {
	if p.quiet > 0 {
		p.print(indented(theme.Text(phrase.Count(p.quiet, "row")+" with no change on either side.", theme.Dim)))
	}
	p.quiet = 0
}

// printCosts prints what our own passes have cost each function, if a side ends with one.
func (p *rowPrinter) printCosts() error {
	own, other := p.Steps[align.Own], p.Steps[align.Other]
	if own.Step(own.Len()-1).Source != nil && other.Step(other.Len()-1).Source != nil {
		return nil
	}
	m, err := own.At(own.Len() - 1)
	if err != nil {
		return err
	}
	methods := []method{{p.names[align.Own], own}, {p.names[align.Other], other}}
	for _, f := range p.functions(m) {
		p.print(nil, title(f))
		if err := p.app.printCosts(f.Name, methods); err != nil {
			return err
		}
	}
	return nil
}
