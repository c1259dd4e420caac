package scene

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/ui/internal/find"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// Describe returns what there is to say of a block or an instruction. Of a
// block with a problem, that is the problem.
func (s *Side) Describe(at listing.Row) Subject {
	if in := find.Instr(s.Func, at); in != nil {
		return Subject{At: at, Text: append(s.describeInstr(in), s.sourceOf(at)...)}
	}
	if row := s.Tables[Problems].RowOf(at.Block); row >= 0 {
		return s.describeProblem(s.Problems[row])
	}
	text := append(s.describeBlock(at.Block), s.sourceOf(at)...)
	return Subject{At: at, Extent: s.extentAt(at.Block), Text: text}
}

func (s *Side) describeInstr(in *ir.Instr) theme.Line {
	var text strings.Builder
	for _, v := range in.Results {
		uses := find.Uses(s.Module, s.Func, v)
		blocks := slices.CompactFunc(slices.Clone(uses), func(a, b find.Hit) bool { return a.At.Block == b.At.Block })
		if len(uses) == 0 {
			fmt.Fprintf(&text, " %s is not used.", s.Func.Values[v])
		} else {
			names := phrase.Series(blocks, 6, func(h find.Hit) string { return h.Name })
			fmt.Fprintf(&text, " %s has %s, in %s.", s.Func.Values[v], phrase.Count(len(uses), "use"), names)
		}
	}
	text.WriteString(provenance(in.Line, in.Step))
	code := strings.TrimSpace(s.Module.Dialect.Text(s.Module, s.Func, in))
	return theme.Text(code+" ", theme.Strong).Add(text.String(), theme.Plain)
}

func provenance(line, step int32) string {
	switch {
	case step > 0:
		return fmt.Sprintf(" Made by step %d.", step)
	case line > 0:
		return fmt.Sprintf(" Line %d.", line)
	}
	return ""
}

func (s *Side) describeBlock(b ir.BlockID) theme.Line {
	g := s.Facts.Graph()
	var text strings.Builder
	say := func(format string, blocks ...ir.BlockID) {
		if len(blocks) > 0 && blocks[0] != ir.NoBlock {
			fmt.Fprintf(&text, format, s.names(blocks))
		}
	}
	if b == s.Func.Entry() && !s.Func.Partial {
		text.WriteString(" The entry.")
	} else if !g.Reachable(b) && !s.Func.Partial {
		text.WriteString(" Unreachable.")
	}
	say(" Entered from %s.", g.Preds(b)...)
	say(" Goes to %s.", g.Succs(b)...)
	if s.roles.Divergent[b] {
		text.WriteString(" Lanes may part here.")
	}
	if !s.Func.Partial {
		say(" Dominated by %s.", s.Facts.Dom().Idom(b))
		if n := s.Facts.Dom().Size(b) - 1; n > 0 {
			fmt.Fprintf(&text, " Dominates %s.", phrase.Count(n, "other block"))
		}
		if c := s.roles.Nest.Of(b); c != nil {
			fmt.Fprintf(&text, " In the %s %s.", c.Kind, s.Func.Label(c.Head))
		}
	}
	text.WriteString(provenance(s.Func.Block(b).Line, s.Func.Block(b).Step))
	return theme.Text(s.Func.Label(b)+":", theme.Strong).Add(text.String(), theme.Plain)
}

// Dominance points out the blocks that a dominates, and says whether b is one.
// If it is not, it gives a path to b that avoids a.
func (s *Side) Dominance(a, b ir.BlockID) Subject {
	dom := s.Facts.Dom()
	nameA, nameB := s.Func.Label(a), s.Func.Label(b)
	about := Subject{At: LabelOf(b), Holds: func(other ir.BlockID) bool { return dom.Dominates(a, other) }}
	verdict, why := nameA+" does not dominate "+nameB+":", ""
	switch g := s.Facts.Graph(); {
	case s.Func.Partial:
		verdict, why = "This is a fragment:", "what "+nameA+" dominates cannot be told from it."
	case !g.Reachable(a) || !g.Reachable(b):
		why = "no path from the entry reaches one of them."
	case a == b:
		verdict, why = nameA+" dominates no other block.", "Select one to see why; esc ends this."
		if n := dom.Size(a) - 1; n > 0 {
			verdict = fmt.Sprintf("%s dominates %s,", nameA, phrase.Count(n, "other block"))
			why = "drawn with double borders. Select any to see why or why not; esc ends this."
		}
	case b == s.Func.Entry():
		why = "nothing comes before the entry."
	case dom.Dominates(a, b):
		verdict, why = nameA+" dominates "+nameB+":", "every path from the entry to it passes "+nameA+"."
	default:
		about.Path = g.Path(s.Func.Entry(), b, a)
		why = "the path " + s.pathText(about.Path) + " avoids it."
	}
	about.Text = theme.Text(verdict+" ", theme.Strong).Add(why, theme.Plain)
	return about
}

func (s *Side) pathText(path []ir.BlockID) string {
	const start, end = 2, 8
	var names []string
	for i, b := range path {
		if i < start || i >= len(path)-end {
			names = append(names, s.Func.Label(b))
		} else if i == start {
			names = append(names, "…")
		}
	}
	return strings.Join(names, " → ")
}

// FocusRow returns the first block that the steps are about, at the first
// instruction that they name in it. There must be a changed block.
func (s *Side) FocusRow() listing.Row {
	at := LabelOf(s.Changed[0])
	if step := s.Steps.Step(s.Step); step.Func == s.Func.Name && len(step.Instrs) > 0 {
		line := listing.Row{Block: at.Block, Instr: step.Instrs[0], Side: at.Side}
		if find.Instr(s.Func, line) != nil {
			return line
		}
	}
	return at
}
