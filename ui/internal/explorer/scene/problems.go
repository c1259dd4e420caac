package scene

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// newProblems lists the problems of the side's function, and then one row for
// each other function that has some, going round the file from this one.
func newProblems(s *Side) Table {
	all := s.Functions()
	own := slices.IndexFunc(all, func(f Function) bool { return f.Name == s.Func.Name })
	others := slices.Concat(all[own+1:], all[:own])
	others = slices.DeleteFunc(others, func(f Function) bool { return f.Count == Count{} })
	t := Table{Len: len(s.Problems) + len(others), rowOf: s.indexRows(func(ir.BlockID) int { return -1 })}
	for i, p := range slices.Backward(s.Problems) {
		if len(p.Blocks) > 0 {
			t.rowOf[p.Blocks[0]] = int32(i)
		}
	}
	t.Row = func(i int) (text, tag theme.Line) {
		if i >= len(s.Problems) {
			f := others[i-len(s.Problems)]
			return theme.Text("in "+f.Name, theme.Dim), f.Tag()
		}
		p := s.Problems[i]
		text = severityMark(p).Add(" ", theme.Plain)
		if len(p.Blocks) > 0 {
			text = text.Add(s.Func.Label(p.Blocks[0])+": ", theme.Strong)
		}
		return text.Add(cmp.Or(p.Brief, p.Rule), theme.Plain), nil
	}
	t.Subject = func(i int) Subject {
		if i < len(s.Problems) {
			return s.describeProblem(s.Problems[i])
		}
		f := others[i-len(s.Problems)]
		return Subject{At: LabelOf(ir.NoBlock), Func: f.Name, Text: theme.Text(f.Name+" has ", theme.Plain).
			Add(phrase.Count(f.Errors+f.Warnings, "problem")+". Enter goes there.", theme.Plain)}
	}
	return t
}

func severityMark(p rules.Problem) theme.Line {
	if p.Severity == rules.Warning {
		return theme.Text("⚠", theme.Warning)
	}
	return theme.Text("✗", theme.Error)
}

func (s *Side) describeProblem(p rules.Problem) Subject {
	blamed := finder(p.Blocks)
	text := theme.Text(fmt.Sprintf("%s[%s]", p.Severity, p.Rule), severityMark(p)[0].Style)
	if s.lines != nil {
		if line := s.Sources.Problem(s.Func, p); line.Number > 0 {
			text = text.Add(" at ", theme.Plain).Add(line.String(), theme.Keyword)
		}
	}
	return Subject{
		At:     placeOf(p),
		Rule:   p.Rule,
		Holds:  func(b ir.BlockID) bool { return blamed(b) >= 0 },
		Extent: s.extentOfProblem(&p),
		Edges:  p.Edges[:min(len(p.Edges), mostEdges)],
		Text:   text.Add(": "+p.Message, theme.Plain),
	}
}

// ProblemAmong describes the problem that has the most of some blocks, or else
// the first of those blocks.
func (s *Side) ProblemAmong(blocks []ir.BlockID) (about Subject) {
	most := 0
	for _, p := range s.Problems {
		isElsewhere := func(b ir.BlockID) bool { return !slices.Contains(p.Blocks, b) }
		shared := slices.DeleteFunc(slices.Clone(blocks), isElsewhere)
		if len(shared) > most {
			most, about = len(shared), s.describeProblem(p)
		}
	}
	if most == 0 && len(blocks) > 0 {
		return s.Describe(LabelOf(blocks[0]))
	}
	return about
}

// Tag returns the count in a few cells: the errors, or else the warnings, or nothing.
func (c Count) Tag() theme.Line {
	switch {
	case c.Errors > 0:
		return theme.Text(fmt.Sprint("✗", c.Errors), theme.Error)
	case c.Warnings > 0:
		return theme.Text(fmt.Sprint("⚠", c.Warnings), theme.Warning)
	}
	return nil
}
