package yul

import (
	"slices"
	"strings"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
)

type variable struct {
	owner    *definition
	assigned bool     // after its declaration
	addr     ir.Value // set when its function is lowered
}

// A binding is what a name means: a variable or a function.
type binding struct {
	variable *variable
	def      *definition
	line     int32
}

// A resolver binds names, and checks what the grammar cannot. Yul forbids
// shadowing, so one table serves every scope.
type resolver struct {
	*lexer
	object   *object
	bindings map[string]binding
	declared []string // the names in scope, oldest first
	place
}

// A place is what surrounds a statement.
type place struct {
	def            *definition
	inBody, inInit bool // of the innermost loop
}

func resolve(l *lexer, o *object) {
	r := &resolver{lexer: l, object: o, bindings: map[string]binding{}}
	r.function(o.defs[0])
	findReturns(o.defs)
}

func (r *resolver) function(d *definition) {
	outer, scope := r.place, len(r.declared)
	r.place = place{def: d}
	r.declareVariables(slices.Concat(d.params, d.results))
	r.statements(d.body)
	r.forget(scope)
	r.place = outer
}

func (r *resolver) declare(name token, b binding) {
	if old, taken := r.bindings[name.text]; taken {
		r.fail(name, "%s is already declared, on line %d", name, old.line)
	}
	if builtin := builtinNamed(name.text); builtin != nil && builtin.traits&recent == 0 {
		r.fail(name, "%s is the name of a builtin", name)
	}
	b.line = name.line
	r.bindings[name.text] = b
	r.declared = append(r.declared, name.text)
}

func (r *resolver) declareVariables(names []*expr) {
	for _, name := range names {
		name.variable = &variable{owner: r.def}
		r.declare(name.token, binding{variable: name.variable})
	}
}

// forget ends a scope that began when so many names were declared.
func (r *resolver) forget(scope int) {
	for _, name := range r.declared[scope:] {
		delete(r.bindings, name)
	}
	r.declared = r.declared[:scope]
}

func (r *resolver) block(body []*stmt) {
	scope := len(r.declared)
	r.statements(body)
	r.forget(scope)
}

// statements leaves what they declare in scope.
func (r *resolver) statements(body []*stmt) {
	for _, s := range body {
		if s.def != nil {
			r.declare(s.def.name, binding{def: s.def})
		}
	}
	for _, s := range body {
		r.statement(s)
	}
}

func (r *resolver) statement(s *stmt) {
	switch s.text {
	case "{":
		r.block(s.body)
	case "function":
		if r.inInit {
			r.fail(s.token, "a function cannot be defined in the first block of a for loop")
		}
		r.function(s.def)
	case "let":
		if s.value != nil {
			r.expression(s.value, len(s.names))
		}
		r.declareVariables(s.names)
	case ":=":
		r.assignment(s)
	case "if":
		r.expression(s.value, 1)
		r.block(s.body)
	case "switch":
		r.cases(s)
	case "for":
		r.loop(s)
	case "break", "continue":
		if !r.inBody {
			r.fail(s.token, "%s must stand in the body of a for loop", s.text)
		}
	case "leave":
		if r.def.IsCode() {
			r.fail(s.token, "leave must stand in a function")
		}
	default:
		r.expression(s.value, 0)
	}
}

func (r *resolver) assignment(s *stmt) {
	seen := map[*variable]bool{}
	for _, name := range s.names {
		r.use(name)
		if seen[name.variable] {
			r.fail(name.token, "%s is assigned twice in one statement", name.token)
		}
		seen[name.variable], name.variable.assigned = true, true
	}
	r.expression(s.value, len(s.names))
}

func (r *resolver) cases(s *stmt) {
	r.expression(s.value, 1)
	lines := map[uint256.Int]int32{}
	for _, c := range s.body {
		if c.value != nil {
			r.expression(c.value, 1)
			if line, twice := lines[c.value.literal.Value]; twice {
				r.fail(c.value.token, "this switch already has a case of this value, on line %d", line)
			}
			lines[c.value.literal.Value] = c.line
		}
		r.block(c.body)
	}
}

func (r *resolver) loop(s *stmt) {
	outer, scope := r.place, len(r.declared)
	r.inBody, r.inInit = false, true
	r.statements(s.init)
	r.inInit = false
	r.expression(s.value, 1)
	r.block(s.post)
	r.inBody = true
	r.block(s.body)
	r.forget(scope)
	r.place = outer
}

// expression resolves e, which must give so many values.
func (r *resolver) expression(e *expr, wanted int) {
	gives := 1
	switch {
	case e.isLiteral():
		e.literal = r.literal(e.token)
	case e.isCall:
		gives = r.call(e)
	default:
		r.use(e)
	}
	if gives > 0 && wanted == 0 {
		r.fail(e.token, "%s gives %s, which nothing uses; assign it, or pass it to pop", e.token,
			phrase.Count(gives, "value"))
	} else if gives != wanted {
		r.fail(e.token, "%s gives %s, but this place takes %d", e.token, phrase.Count(gives, "value"), wanted)
	}
}

func (r *resolver) use(e *expr) {
	switch b := r.bindings[e.text]; {
	case b.def != nil || b.variable == nil && builtinNamed(e.text) != nil:
		r.fail(e.token, "%s is a function, and can only be called", e.token)
	case b.variable == nil:
		r.fail(e.token, "%s is not declared here", e.token)
	case b.variable.owner != r.def:
		r.fail(e.token, "%s is declared outside this function, on line %d; pass it as an argument", e.token, b.line)
	default:
		e.variable = b.variable
	}
}

// call returns how many values it gives. It takes a fixed argument out of e.args.
func (r *resolver) call(e *expr) (gives int) {
	b, takes := r.bindings[e.text], 0
	if b.variable != nil {
		r.fail(e.token, "%s is a variable, and cannot be called", e.token)
	}
	e.callee = b.def
	if e.callee == nil {
		e.builtin = builtinNamed(e.text)
	}
	switch {
	case e.callee != nil:
		takes, gives = len(b.def.params), len(b.def.results)
	case e.builtin != nil:
		takes, gives = e.builtin.arity(), e.builtin.Out
	default:
		r.fail(e.token, "there is no function %s here", e.token)
	}
	if len(e.args) != takes {
		r.fail(e.token, "%s takes %s, not %d", e.token, phrase.Count(takes, "argument"), len(e.args))
	}
	if e.builtin != nil && e.builtin.HasFixed() {
		at := e.builtin.fixedAt - 1
		e.builtin = r.fix(*e.builtin, e.args[at].token)
		e.args = slices.Delete(e.args, at, at+1)
	}
	for _, arg := range e.args {
		r.expression(arg, 1)
	}
	return gives
}

// fix returns b with its fixed argument.
func (r *resolver) fix(b Builtin, arg token) *Builtin {
	b.fixedText = arg.text
	switch {
	case b.Name == "memoryguard" && arg.isLiteral():
		b.Fixed = r.literal(arg).Value.Bytes()
	case arg.kind == quoted:
		b.Fixed = r.bytesOf(arg)
	default:
		r.fail(arg, "this argument of %s must be a literal: a number for memoryguard, and otherwise a string", b.Name)
	}
	if b.Name == "datasize" || b.Name == "dataoffset" {
		if r.object.find(string(b.Fixed)) == nil {
			r.fail(arg, "this object holds no data or object named %s", arg.text)
		}
	}
	return &b
}

// find returns the part that a path such as inner.table names, or nil. It may be o itself.
func (o *Object) find(path string) *part {
	if path == o.Name {
		return &part{object: o}
	}
	path = strings.TrimPrefix(path, o.Name+".")
	for o.parts[path] == nil {
		first, rest, _ := strings.Cut(path, ".")
		if o.parts[first] == nil || o.parts[first].object == nil {
			return nil
		}
		o, path = o.parts[first].object, rest
	}
	return o.parts[path]
}
