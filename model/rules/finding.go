package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
)

// A key identifies a violation, in a function and in its trial copies alike.
type key struct {
	rule      string
	at, other ir.BlockID
	severity  Severity
}

// A finding is a violation, which may yet turn out to follow from another.
type finding struct {
	key      key
	suspects []cut  // besides its Edges: what might be the real mistake
	fix      string // the rest of the message: what to do
	also     string // and what else the mistake breaks
	Problem
}

// add records an error, and returns it to be described. It returns nil if no
// description is wanted: the error is known already, or this is a trial.
func (c *checker) add(rule string, at, other ir.BlockID) *finding {
	return c.record(key{rule, at, other, Error})
}

// warn is add for a warning.
func (c *checker) warn(rule string, at, other ir.BlockID) *finding {
	return c.record(key{rule, at, other, Warning})
}

// addEdge is add for an edge. Further edges with the same key join the first.
func (c *checker) addEdge(rule string, at, other ir.BlockID, e Edge) *finding {
	k := key{rule, at, other, Error}
	p := c.record(k)
	if first := c.known[k]; first != nil && !slices.Contains(few(first.Edges, farthestLook), e) {
		first.Edges = append(first.Edges, e)
	}
	if p != nil {
		p.in(c.term(e.From)).on(e.From, e.To)
	}
	return p
}

func (c *checker) record(k key) *finding {
	if _, seen := c.known[k]; seen {
		return nil
	}
	var p *finding
	if c.trial == nil {
		p = &finding{key: k, Problem: Problem{Rule: k.rule, Severity: k.severity, Func: c.f.Name}}
		c.found = append(c.found, p)
	}
	c.known[k] = p
	return p
}

// on names blocks.
func (p *finding) on(blocks ...ir.BlockID) *finding {
	p.Blocks = append(p.Blocks, blocks...)
	return p
}

// in names an instruction. The first that has a line gives the problem's.
func (p *finding) in(in *ir.Instr) *finding {
	if in != nil {
		p.Instrs = append(p.Instrs, in.ID)
		if p.Line == 0 {
			p.Line = int(in.Line)
		}
	}
	return p
}

// say describes p. The format's first sentence states the fault, and the rest
// the likely fix, which a better guess may later replace.
func (p *finding) say(brief, format string, args ...string) {
	values := make([]any, len(args))
	for i, a := range args {
		values[i] = a
	}
	const divider = "\x00\x00"
	p.Brief = brief
	p.Message, p.fix, _ = strings.Cut(fmt.Sprintf(strings.Replace(format, ". ", "."+divider, 1), values...), divider)
}

// finish leaves each defined block once, and gives the problem a line.
func (c *checker) finish(p *finding) Problem {
	seen := map[ir.BlockID]bool{}
	p.Blocks = slices.DeleteFunc(p.Blocks, func(b ir.BlockID) bool {
		drop := seen[b] || !c.defined(b)
		seen[b] = true
		return drop
	})
	for _, b := range p.Blocks {
		if p.Line == 0 {
			p.Line = int(c.f.Block(b).Line)
		}
	}
	p.Message = strings.TrimSpace(p.Message+" "+p.fix) + p.also
	return p.Problem
}

const (
	longestName = 80 // runes
	longestList = 4
)

func clip(name string) string {
	runes := 0
	for i := range name {
		if runes++; runes > longestName {
			return name[:i] + "…"
		}
	}
	return name
}

func (c *checker) name(b ir.BlockID) string { return clip(c.f.Label(b)) }

func (c *checker) operand(o ir.Operand) string { return clip(c.m.OperandText(c.f, o)) }

func (c *checker) typeName(t ir.Global) string { return c.operand(t.Operand()) }

// names lists blocks in words: "a, b and c", or "a, b, c and 7 more".
func (c *checker) names(blocks []ir.BlockID) string {
	return phrase.Series(blocks, longestList, c.name)
}

func (c *checker) arrow(e Edge) string { return c.name(e.From) + " → " + c.name(e.To) }

func noun(kind flow.ConstructKind) string {
	return [...]string{"selection", "switch", "case", "loop", "continue construct"}[kind]
}

// construct names k by its kind and its head, as in "loop inner".
func (c *checker) construct(k *flow.Construct) string { return noun(k.Kind) + " " + c.name(k.Head) }
