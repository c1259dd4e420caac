package yul

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
)

// WritesEdits is false, so Yul is made smaller only by Trimmings.
func (*Program) WritesEdits() bool { return false }

// Trimmings works on the syntax. Reading the result checks that each name is still defined.
func (*Program) Trimmings() []func(*ir.Module) ir.Trimming {
	on := func(find func(*trimmer)) func(*ir.Module) ir.Trimming {
		return func(m *ir.Module) ir.Trimming {
			p := &parser{lexer: lexer{src: m.Dialect.(*Program).text, line: 1}}
			p.file() // it has been read before
			t := &trimmer{parser: p}
			find(t)
			return ir.TextTrimming(p.src, t.things, readTrimmed)
		}
	}
	return []func(*ir.Module) ir.Trimming{
		on((*trimmer).comments), on((*trimmer).unusedParts), on((*trimmer).actions), on((*trimmer).unusedDeclarations),
		on((*trimmer).wrappers), on((*trimmer).values), on((*trimmer).calls),
	}
}

var blankLine = lazy.Regexp(`(?m)^[ \t\r]*\n`)

func readTrimmed(text []byte) (*ir.Module, error) { return Read(blankLine().ReplaceAll(text, nil), 0) }

// A span is the bytes of a piece of syntax.
type span struct{ from, to int }

func (s span) replaced(with string) ir.Splice { return ir.Splice{From: s.from, To: s.to, With: with} }

// A trimmer collects splices on the syntax of a file.
type trimmer struct {
	*parser
	things [][]ir.Splice
}

func (t *trimmer) add(splices ...ir.Splice) { t.things = append(t.things, splices) }

// eachToken visits the tokens of the objects, each with the gap before it.
func (t *trimmer) eachToken(visit func(tok token, gap span)) {
	for _, top := range t.tops {
		for l := (lexer{src: t.src[:top.to], at: top.from}); l.at < top.to; {
			from := l.at
			tok := l.scan()
			visit(tok, span{from, int(tok.at)})
		}
	}
}

// eachStatement visits every statement and case, each before those in it.
func (t *trimmer) eachStatement(visit func(*stmt)) {
	var walk func([]*stmt)
	walk = func(body []*stmt) {
		for _, s := range body {
			visit(s)
			walk(s.init)
			walk(s.post)
			walk(s.body)
		}
	}
	for _, o := range t.objects {
		for _, d := range o.defs {
			walk(d.body)
		}
	}
}

// eachValue visits every expression that gives one value, each before those in it.
func (t *trimmer) eachValue(visit func(*expr)) {
	var walk func([]*expr)
	walk = func(values []*expr) {
		for _, e := range values {
			visit(e)
			walk(e.args)
		}
	}
	t.eachStatement(func(s *stmt) {
		switch {
		case s.value == nil:
		case len(s.names) > 1 || s.value.isCall && s.value.at == s.at:
			walk(s.value.args)
		default:
			walk([]*expr{s.value})
		}
	})
}

func (t *trimmer) counts() map[string]int {
	counts := map[string]int{}
	t.eachToken(func(tok token, _ span) { counts[tok.text]++ })
	return counts
}

func (t *trimmer) comments() {
	var splices []ir.Splice
	t.eachToken(func(_ token, gap span) {
		text := t.src[gap.from:gap.to]
		if !strings.Contains(text, "/") {
			return
		}
		layout := " "
		if i := strings.LastIndexByte(text, '\n'); i >= 0 {
			layout = "\n" + text[i+1:len(text)-len(strings.TrimLeft(text[i+1:], " \t"))]
		}
		splices = append(splices, gap.replaced(layout))
	})
	if splices != nil {
		t.add(splices...)
	}
}

// unusedParts finds the data and the inner objects, and each object of a file that has several.
func (t *trimmer) unusedParts() {
	counts := t.counts()
	for _, p := range t.inner {
		if counts[p.name] == 1 {
			t.add(p.replaced(""))
		}
	}
	for _, top := range t.tops {
		if len(t.tops) > 1 {
			t.add(top.replaced(""))
		}
	}
}

// actions finds the statements that declare nothing.
func (t *trimmer) actions() {
	t.eachStatement(func(s *stmt) {
		if s.text != "let" && s.def == nil {
			t.add(s.replaced(""))
		}
	})
}

// unusedDeclarations finds the functions and variables whose names are not mentioned again.
func (t *trimmer) unusedDeclarations() {
	uses := map[string]int{}
	t.eachStatement(func(s *stmt) {
		if s.text == ":=" {
			for _, name := range s.names {
				uses[name.text]++
			}
		}
		for work := []*expr{s.value}; len(work) > 0 && work[0] != nil; work = append(work[1:], work[0].args...) {
			uses[work[0].text]++
		}
	})
	t.eachStatement(func(s *stmt) {
		isUnused := s.text == "let" || s.def != nil && uses[s.def.name.text] == 0
		for _, name := range s.names {
			isUnused = isUnused && uses[name.text] == 0
		}
		if isUnused {
			t.add(s.replaced(""))
		}
	})
}

// wrappers finds the blocks, conditions, loops and cases, for their bodies to stand in their place.
func (t *trimmer) wrappers() {
	t.eachStatement(func(s *stmt) {
		holders := []*stmt{s}
		if s.text == "switch" {
			holders = s.body
		}
		for _, h := range holders {
			if len(h.body) > 0 && s.text != "case" && s.text != "default" {
				t.add(span{s.from, h.body[0].from}.replaced(""), span{h.body[len(h.body)-1].to, s.to}.replaced(""))
			}
		}
	})
}

// values finds the calls and variables, for zero to stand in their place.
func (t *trimmer) values() {
	t.eachValue(func(e *expr) {
		if !e.isLiteral() {
			t.add(e.replaced("0"))
		}
	})
}

// calls finds the calls that give a value, for their first argument to stand in their place.
func (t *trimmer) calls() {
	t.eachValue(func(e *expr) {
		if len(e.args) > 0 && e.args[0].kind != quoted {
			t.add(span{e.from, e.args[0].from}.replaced(""), span{e.args[0].to, e.to}.replaced(""))
		}
	})
}
