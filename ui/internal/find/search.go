package find

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// The ranks of a match, the best first.
const (
	exactName = iota
	exactNumber
	inName
	inCode
	inStep
	ranks
)

// Most is how many matches of each rank a search keeps.
const Most = 500

type searcher struct {
	m       *ir.Module
	current string
	query   string // in lower case
	bare    string // without a sigil, as typed
	found   [ranks][]Hit
}

// Search returns what matches a query: ids, then names of blocks and
// functions, then code in either form, then steps. The current function comes
// first. m is nil for a step that cannot be read.
func Search(ctx context.Context, t *timeline.Timeline, m *ir.Module, current, query string) []Hit {
	query = strings.TrimSpace(query)
	s := &searcher{m: m, current: current, query: strings.ToLower(query), bare: strings.TrimLeft(query, "%@")}
	if query == "" {
		return nil
	}
	if m != nil {
		for _, wanted := range []bool{true, false} {
			for _, f := range m.Funcs {
				if (f.Name == current) == wanted && f.Entry() != ir.NoBlock {
					s.function(ctx, f)
				}
			}
		}
	}
	s.steps(t)
	return slices.Concat(s.found[:]...)
}

func (s *searcher) matches(rank int, text string) bool {
	return len(s.found[rank]) < Most && strings.Contains(strings.ToLower(text), s.query)
}

func (s *searcher) add(rank int, h Hit) { s.found[rank] = append(s.found[rank], h) }

func (s *searcher) function(ctx context.Context, f *ir.Func) {
	if f.Name != s.current && s.matches(inName, f.Name) {
		s.add(inName, location{f, f.Entry(), nil}.hit(f.Name, theme.Text("function", theme.Dim)))
	}
	listed := map[*ir.Instr]bool{}
	definitions(f, func(sym ir.Symbol, at location) {
		if rank, ok := s.rank(sym, at.in == nil); ok {
			h := at.listed(s.m, s.current)
			if rank == exactNumber {
				h.Detail = h.Detail.Add("  id "+s.bare, theme.Dim)
			}
			s.add(rank, h)
			listed[at.in] = true
		}
	})
	for b := range f.Blocks() {
		if len(s.found[inCode]) == Most || ctx.Err() != nil {
			return
		}
		for _, in := range b.Instrs {
			at := location{f, b.ID, in}
			if listed[in] || s.m.Nested(f, in) {
				continue
			}
			if s.matches(inCode, s.m.Brief(f, in)) {
				s.add(inCode, at.listed(s.m, s.current))
			} else if text := s.m.Dialect.Text(s.m, f, in); s.matches(inCode, text) {
				name := at.listed(s.m, s.current).Name
				s.add(inCode, at.hit(name, theme.Text(strings.TrimSpace(text), theme.Plain)))
			}
		}
	}
}

// rank says how well a symbol matches. Part of a value's name is left to match as code.
func (s *searcher) rank(sym ir.Symbol, isLabel bool) (int, bool) {
	last := s.query[len(s.query)-1]
	numbered := '0' <= last && last <= '9' && strconv.FormatUint(uint64(sym.Num), 10) == s.bare
	switch {
	case sym.Name != "" && sym.Name == s.bare, sym.Name == "" && numbered:
		return exactName, true
	case numbered && sym.Num != 0:
		return exactNumber, true
	}
	return inName, isLabel && s.matches(inName, sym.String())
}

func (s *searcher) steps(t *timeline.Timeline) {
	for n := range t.Len() {
		step, name := t.Step(n), fmt.Sprint("step ", n)
		rank := inStep
		if name == s.query {
			rank = exactName
		} else if !s.matches(inStep, step.Pass) && !s.matches(inStep, step.Phase) && !s.matches(inStep, step.Reason) {
			continue
		}
		detail := theme.Text(step.Pass+": ", theme.Dim).Add(step.Reason, theme.Plain)
		s.add(rank, Hit{Name: name, Detail: detail, Step: n})
	}
}
