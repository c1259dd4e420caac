package yul

import "strings"

// maxDepth is how deep objects, blocks and calls may nest, taken together.
// Every recursion over the syntax rests on it.
const maxDepth = 4096

// An expr is a literal, a variable or a call. resolve fills in which.
type expr struct {
	token
	span
	args   []*expr
	isCall bool

	literal  *Literal
	variable *variable
	builtin  *Builtin
	callee   *definition
}

// A stmt is any statement. Its token is its keyword, or the brace of a block,
// or := for an assignment, or the name that it calls.
type stmt struct {
	token
	span
	names      []*expr // that it declares or assigns
	value      *expr   // assigned, called, tested or, in a case, matched
	body       []*stmt // of a switch, the cases
	init, post []*stmt
	def        *definition
	end        int32 // the line of its last brace
}

// A definition is the syntax of a Function.
type definition struct {
	*Function
	name            token
	params, results []*expr
	body            []*stmt
	end             int32
	returns         flowNode
}

// An object is the syntax of an Object.
type object struct {
	*Object
	defs []*definition // as Object.Funcs
}

type parser struct {
	lexer
	tok     token // the next one
	last    token // the one before it
	depth   int
	objects []*object
	open    *object

	tops  []span      // the objects at the top of the file
	inner []namedSpan // the data and the objects inside others
}

type namedSpan struct {
	span
	name string // with its quotes
}

// since returns the span from a token to the last one that was taken.
func (p *parser) since(first token) span {
	return span{int(first.at), int(p.last.at) + len(p.last.text)}
}

func (p *parser) next() token {
	p.last, p.tok = p.tok, p.scan()
	return p.last
}

func (p *parser) accept(text string) bool {
	if p.tok.text != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(`"` + text + `"`)
	}
}

func (p *parser) unexpected(wanted string) {
	switch text := p.tok.text; {
	case text == "/*":
		p.fail(p.tok, "this comment has no end")
	case p.tok.kind == stray && strings.ContainsAny(text, `"'`):
		p.fail(p.tok, "this string does not end on its line")
	case text == ":":
		p.fail(p.tok, "expected %s, found a colon; Yul has neither types nor labels", wanted)
	}
	p.fail(p.tok, "expected %s, found %s", wanted, p.tok)
}

func (p *parser) descend() {
	p.depth++
	if p.depth > maxDepth {
		p.fail(p.tok, "objects, blocks and calls nest deeper than the limit of %d", maxDepth)
	}
}

func (p *parser) file() {
	for inOutput := p.skipBanners(false); p.at < len(p.src) || p.objects == nil; inOutput = p.skipBanners(inOutput) {
		p.next()
		first := p.tok
		switch {
		case p.tok.text == "object":
			p.object(nil)
		case p.tok.text == "{" && (inOutput || p.objects == nil):
			p.code(p.newObject("object", nil))
		case p.objects == nil:
			p.unexpected(`"{" or an object`)
		default:
			p.unexpected("the end of the input")
		}
		p.tops = append(p.tops, p.since(first))
		p.at, p.line = int(p.tok.at), p.tok.line
	}
}

func (p *parser) newObject(name string, parent *Object) *object {
	o := &object{Object: &Object{Name: name, Parent: parent, parts: map[string]*part{}}}
	p.objects = append(p.objects, o)
	return o
}

func (p *parser) object(parent *Object) {
	p.descend()
	p.expect("object")
	o := p.newObject(p.partName(parent), parent)
	if parent != nil {
		parent.parts[o.Name] = &part{object: o.Object}
	}
	p.expect("{")
	p.expect("code")
	p.code(o)
	for !p.accept("}") {
		first, ahead := p.tok, p.lexer
		switch {
		case p.tok.text == "object":
			p.object(o.Object)
		case p.accept("data"):
			name := p.partName(o.Object)
			o.parts[name] = &part{data: p.bytesOf(p.string())}
		default:
			p.unexpected(`"data", "object" or "}"`)
		}
		p.inner = append(p.inner, namedSpan{p.since(first), ahead.scan().text})
	}
	p.depth--
}

func (p *parser) string() token {
	if p.tok.kind != quoted {
		p.unexpected("a string")
	}
	return p.next()
}

// partName reads the name of something in owner, which may be nil.
func (p *parser) partName(owner *Object) string {
	name := string(p.bytesOf(p.string()))
	if name == "" {
		p.fail(p.last, "a name cannot be empty")
	}
	if owner != nil {
		if _, taken := owner.parts[name]; taken || name == owner.Name {
			p.fail(p.last, "the name %s is already taken in this object", p.last.text)
		}
	}
	return name
}

func (p *parser) code(o *object) {
	p.open = o
	d := p.define(token{text: o.Name, line: p.tok.line})
	d.body = p.block()
	d.end = p.last.line
}

func (p *parser) define(name token) *definition {
	d := &definition{Function: &Function{Object: p.open.Object}, name: name}
	p.open.defs = append(p.open.defs, d)
	p.open.Funcs = append(p.open.Funcs, d.Function)
	return d
}

func (p *parser) block() (body []*stmt) {
	p.descend()
	open := p.tok
	p.expect("{")
	for !p.accept("}") {
		if p.tok.kind == endOfText {
			p.fail(open, "this block has no closing brace")
		}
		s := p.statement()
		s.span = p.since(s.token)
		s.end, body = p.last.line, append(body, s)
	}
	p.depth--
	return body
}

func (p *parser) statement() *stmt {
	s := &stmt{token: p.tok}
	switch {
	case p.tok.text == "{":
		s.body = p.block()
	case p.accept("function"):
		s.def = p.function()
	case p.accept("let"):
		s.names = p.names()
		if p.accept(":=") {
			s.value = p.expression()
		}
	case p.accept("if"):
		s.value, s.body = p.expression(), p.block()
	case p.accept("switch"):
		s.value, s.body = p.expression(), p.cases()
	case p.accept("for"):
		s.init = p.block()
		s.value = p.expression()
		s.post = p.block()
		s.body = p.block()
	case p.accept("break"), p.accept("continue"), p.accept("leave"):
	case p.tok.isName():
		p.callOrAssignment(s)
	default:
		p.unexpected("a statement")
	}
	return s
}

func (p *parser) callOrAssignment(s *stmt) {
	s.value = p.expression()
	if s.value.isCall {
		return
	}
	s.names = []*expr{s.value}
	if p.accept(",") {
		s.names = append(s.names, p.names()...)
	}
	if !p.accept(":=") {
		p.unexpected(`"(" or ":=" after ` + p.last.String())
	}
	s.text, s.value = ":=", p.expression()
}

func (p *parser) function() *definition {
	d := p.define(p.name())
	p.expect("(")
	if p.tok.text != ")" {
		d.params = p.names()
	}
	p.expect(")")
	if p.accept("->") {
		d.results = p.names()
	}
	d.body = p.block()
	d.end = p.last.line
	return d
}

func (p *parser) cases() (cases []*stmt) {
	for p.accept("case") {
		c := &stmt{token: p.last}
		if !p.tok.isLiteral() {
			p.unexpected("a literal")
		}
		c.value, c.body = p.expression(), p.block()
		c.span = p.since(c.token)
		c.end, cases = p.last.line, append(cases, c)
	}
	if p.accept("default") {
		c := &stmt{token: p.last}
		c.body = p.block()
		c.span = p.since(c.token)
		c.end, cases = p.last.line, append(cases, c)
	}
	if cases == nil {
		p.unexpected(`"case" or "default"`)
	}
	if p.tok.text == "case" || p.tok.text == "default" {
		p.fail(p.tok, "the default must be the last case of its switch")
	}
	return cases
}

func (p *parser) name() token {
	if !p.tok.isName() {
		p.unexpected("a name")
	}
	return p.next()
}

func (p *parser) names() []*expr {
	names := []*expr{{token: p.name()}}
	for p.accept(",") {
		names = append(names, &expr{token: p.name()})
	}
	return names
}

func (p *parser) expression() *expr {
	if !p.tok.isLiteral() && !p.tok.isName() {
		p.unexpected("a literal, a variable or a call")
	}
	e := &expr{token: p.next()}
	e.span = p.since(e.token)
	e.isCall = e.isName() && p.accept("(")
	if !e.isCall {
		return e
	}
	p.descend()
	for !p.accept(")") {
		if e.args != nil && !p.accept(",") {
			p.unexpected(`"," or ")"`)
		}
		e.args = append(e.args, p.expression())
	}
	p.depth--
	e.span = p.since(e.token)
	return e
}
