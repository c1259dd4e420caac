package listing

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A token is a string, a name or number with its sigil, or any one character.
var token = lazy.Regexp(`(?s)[%@]?"[^"]*"|[%@!#]?[\pL\pN_.$-]+|\s+|.`)

// A tokenKey is what a token is compared by: the symbol that it names, or else
// its text.
type tokenKey struct {
	text   string
	symbol int
}

// symbolIDs numbers the symbols that a line names, by their spelling. A symbol
// has one number on both sides, whatever it is called there.
type symbolIDs map[string]int

// spelling drops the sigil and quotes that native text puts on a name. A
// number keeps its sigil, which tells it from a literal.
func spelling(token string) string {
	bare := strings.TrimLeft(token, "%@!#")
	if bare == "" || '0' <= bare[0] && bare[0] <= '9' {
		return token
	}
	return strings.Trim(bare, `"`)
}

// symbolIDs returns those of the two sides of a changed line of code.
func (e *entry) symbolIDs() [2]symbolIDs {
	if !e.isCode() || e.f.Module.Options.SameIDs {
		return [2]symbolIDs{}
	}
	const most = 200 // beyond that, operands are compared by their text
	var named [2][]ir.Operand
	for s, src := range e.sources {
		named[s] = src.operands(e.At[s])
		named[s] = named[s][:min(len(named[s]), most)]
	}
	all := [2]symbolIDs{{}, {}}
	for s, src := range e.sources {
		for i, o := range named[s] {
			symbol := 1 + s*most + i
			if s == int(diff.After) {
				same := func(old ir.Operand) bool { return e.f.SameOperand(old, o) }
				if j := slices.IndexFunc(named[diff.Before], same); j >= 0 {
					symbol = 1 + j
				}
			}
			if name := spelling(src.name(o)); all[s][name] == 0 && !e.renamed(diff.Side(s), o) {
				all[s][name] = symbol
			}
		}
	}
	return all
}

// renamed reports whether o has a name that counts, so that its text decides.
func (e *entry) renamed(s diff.Side, o ir.Operand) bool {
	return e.f.Module.Options.Debug && o.Kind != ir.GlobalRef &&
		!strings.HasPrefix(e.sources[s].name(o), "%")
}

// operands returns everything that the text of a line may name.
func (s *source) operands(p diff.Place) []ir.Operand {
	label := func(b ir.BlockID) ir.Operand { return ir.Operand{Kind: ir.LabelRef, N: uint32(b)} }
	if p.Instr == nil {
		return []ir.Operand{label(p.Block)}
	}
	var all []ir.Operand
	for _, v := range p.Instr.Results {
		all = append(all, v.Operand())
	}
	all = append(all, p.Instr.Args...)
	for _, o := range all {
		if t := s.m.TypeOf(s.f, o); t != ir.NoGlobal {
			all = append(all, t.Operand())
		}
	}
	for _, b := range p.Instr.Targets {
		all = append(all, label(b))
	}
	return slices.DeleteFunc(all, func(o ir.Operand) bool { return o.Kind == ir.Literal })
}

// name returns the name of an operand. A constant that a line spells as its
// value does not go by it, and so is compared as text.
func (s *source) name(o ir.Operand) string {
	if g, ok := o.Global(); ok {
		return s.m.Globals[g].String()
	}
	return s.m.OperandText(s.f, o)
}

// highlight styles the tokens in which two lines differ.
func highlight(lines [2]theme.Line, known [2]symbolIDs) [2]theme.Line {
	var tokens [2]theme.Line
	var keys [2][]tokenKey
	for s, line := range lines {
		for _, span := range line {
			for _, text := range token().FindAllString(span.Text, -1) {
				key := tokenKey{symbol: known[s][spelling(text)]}
				if key.symbol == 0 {
					key.text = text
				}
				tokens[s] = append(tokens[s], theme.Span{Text: text, Style: span.Style})
				keys[s] = append(keys[s], key)
			}
		}
	}
	common := diff.Align(keys[0], keys[1])
	for s := range tokens {
		rest := common
		for i, t := range tokens[s] {
			if len(rest) > 0 && rest[0][s] == i {
				rest = rest[1:]
			} else if strings.TrimSpace(t.Text) != "" {
				tokens[s][i].Style = wordStyles[s]
			}
		}
	}
	return tokens
}
