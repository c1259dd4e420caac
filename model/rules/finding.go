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
	key        key
	covers     []key    // its own, or those of all the violations that it was found to cause
	suspects   []repair // besides its Edges: what might be the real mistake
	candidates []Fix    // untried, the likeliest first
	hint       string   // what to say if no candidate works; it names no edit of a particular block
	also       string   // what else the mistake breaks
	Problem
}

// add records an error, and returns it to be described. It returns nil if no
// description is wanted: the error is known already, or only keys are wanted.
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
	if first := c.seen[k]; first != nil && !slices.Contains(firstN(first.Edges, searchLimit), e) {
		first.Edges = append(first.Edges, e)
	}
	if p != nil {
		p.in(c.term(e.From)).on(e.From, e.To)
	}
	return p
}

func (c *checker) record(k key) *finding {
	if c.has(k) {
		return nil
	}
	var p *finding
	if !c.keysOnly {
		p = &finding{key: k, covers: []key{k}, Problem: Problem{Rule: k.rule, Severity: k.severity, Func: c.f.Name}}
		c.found = append(c.found, p)
	}
	c.seen[k] = p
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

// say states the fault.
func (p *finding) say(brief, format string, args ...string) *finding {
	values := make([]any, len(args))
	for i, a := range args {
		values[i] = a
	}
	p.Brief = brief
	p.Message = fmt.Sprintf(format, values...)
	return p
}

// advise proposes fixes, and gives the hint that is shown if none of them works.
func (p *finding) advise(hint string, candidates ...Fix) {
	p.hint = hint
	p.candidates = candidates
}

// finish leaves each defined block once, gives the problem a line, and completes its message.
func (c *checker) finish(p *finding) Problem {
	advice := p.hint
	if p.Fix != nil {
		advice = p.Fix.Sentence(c.f)
		p.on(p.Fix.New)
	}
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
	p.Message = strings.TrimSpace(p.Message+" "+advice) + p.also
	return p.Problem
}

const (
	longestName = 80 // runes
	longestList = 4
)

func clip(name string) string {
	runes := 0
	for i := range name {
		runes++
		if runes > longestName {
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
