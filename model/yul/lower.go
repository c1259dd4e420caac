package yul

import (
	"slices"
	"strconv"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A lowerer turns the statements of one function into instructions.
type lowerer struct {
	*module
	*definition
	block     *ir.Block   // nil after a terminator
	variables []*ir.Instr // for the start of the entry block
	targeted  []bool      // by label
	counts    map[string]int
	loop      struct{ post, end ir.BlockID }
	offset    int32 // of the statement or the expression that is being lowered
	stuck     bool  // the block calls a function that cannot return
}

func lower(m *module, d *definition) {
	l := &lowerer{module: m, definition: d, counts: map[string]int{}, offset: d.name.at}
	line := d.name.line
	l.open(l.label("entry"), line)
	entry := l.block
	for _, p := range d.params {
		v := l.value(p.text, wordType)
		d.Func.Params = append(d.Func.Params, v)
		d.Params = append(d.Params, l.declare(p))
		l.store(p, v.Operand(), Store{Implicit: true}, line)
		if p.variable.assigned {
			m.outdated[d.Func.Values[v]] = true
		}
	}
	for _, r := range d.results {
		d.Results = append(d.Results, l.declare(r))
		l.store(r, m.constant(zero), Store{Implicit: true}, line)
	}
	l.statements(d.body)
	switch {
	case l.block == nil:
	case d.IsCode():
		l.emit(ir.Instr{Op: End, Kind: ir.Halt, Effect: ir.Other}, d.end)
	default:
		l.leave(d.end)
	}
	entry.Instrs = slices.Concat(l.variables, entry.Instrs)
}

func (l *lowerer) value(name string, t ir.Global) ir.Value {
	l.Func.Values = append(l.Func.Values, l.symbol(name, t))
	return ir.Value(len(l.Func.Values) - 1)
}

// temporary makes a value that the source does not name. It shows only where a
// pass has given it a second use.
func (l *lowerer) temporary(of string) ir.Value {
	return l.value(of+"#"+strconv.Itoa(len(l.Func.Values)), wordType)
}

func (l *lowerer) declare(name *expr) ir.Value {
	name.variable.addr = l.value(name.text, addressType)
	l.variables = append(l.variables,
		l.number(ir.Instr{Op: variableOp, Effect: ir.Variable, Results: []ir.Value{name.variable.addr}}, name.line))
	return name.variable.addr
}

func (l *lowerer) number(in ir.Instr, line int32) *ir.Instr {
	in.ID, in.Line = l.Func.Instrs, line
	l.Func.Instrs++
	l.offsets = append(l.offsets, l.offset)
	return &in
}

// emit adds an instruction. After a terminator it opens a block that nothing reaches.
func (l *lowerer) emit(in ir.Instr, line int32) {
	if l.block == nil {
		l.open(l.label(l.numbered("dead")), line)
	}
	l.block.Instrs = append(l.block.Instrs, l.number(in, line))
	for _, to := range in.Targets {
		l.targeted[to] = true
	}
	if in.Kind.IsTerminator() {
		l.block, l.stuck = nil, false
	}
}

func (l *lowerer) statements(body []*stmt) {
	for _, s := range body {
		l.statement(s)
		if l.stuck {
			outer := l.enter(s.token)
			l.emit(ir.Instr{Kind: ir.Unreachable}, s.end)
			l.exit(outer)
		}
	}
}

// enter makes t the source of the instructions that follow, and returns the offset that it replaces.
func (l *lowerer) enter(t token) int32 {
	outer := l.offset
	l.offset = t.at
	return outer
}

func (l *lowerer) exit(outer int32) { l.offset = outer }

func (l *lowerer) statement(s *stmt) {
	first := s.token
	if s.text == ":=" {
		first = s.names[0].token
	}
	defer l.exit(l.enter(first))
	switch s.text {
	case "function":
	case "{":
		l.statements(s.body)
	case "let", ":=":
		l.assign(s)
	case "if":
		l.branch(s)
	case "switch":
		l.choose(s)
	case "for":
		l.repeat(s)
	case "break":
		l.emit(ir.Instr{Op: breakOp, Kind: ir.Jump, Targets: []ir.BlockID{l.loop.end}}, s.line)
	case "continue":
		l.emit(ir.Instr{Op: continueOp, Kind: ir.Jump, Targets: []ir.BlockID{l.loop.post}}, s.line)
	case "leave":
		l.leave(s.line)
	default:
		l.call(s.value)
	}
}

func (l *lowerer) assign(s *stmt) {
	op := Store{declares: s.text == "let", bare: s.value == nil}
	var values []ir.Operand
	switch {
	case op.bare:
		values = slices.Repeat([]ir.Operand{l.constant(zero)}, len(s.names))
	case s.value.isCall:
		for _, v := range l.call(s.value) {
			values = append(values, v.Operand())
		}
	default:
		values = append(values, l.operand(s.value))
	}
	for i, name := range s.names {
		op.More = i < len(s.names)-1
		if op.declares {
			l.declare(name)
		}
		l.store(name, values[i], op, s.line)
	}
}

func (l *lowerer) store(name *expr, v ir.Operand, op Store, line int32) {
	l.emit(ir.Instr{Op: op, Effect: ir.Store, Args: []ir.Operand{name.variable.addr.Operand(), v}}, line)
}

func (l *lowerer) load(name *expr, line int32) ir.Operand {
	v := l.temporary(name.text)
	l.emit(ir.Instr{Op: loadOp, Effect: ir.Load, Args: []ir.Operand{name.variable.addr.Operand()},
		Results: []ir.Value{v}}, line)
	return v.Operand()
}

func (l *lowerer) leave(line int32) {
	args := make([]ir.Operand, len(l.results))
	for i, r := range slices.Backward(l.results) {
		args[i] = l.load(r, line)
	}
	l.emit(ir.Instr{Kind: ir.Return, Args: args}, line)
}

func (l *lowerer) operand(e *expr) ir.Operand {
	switch {
	case e.literal != nil:
		return l.constant(e.literal)
	case e.isCall:
		return l.call(e)[0].Operand()
	}
	defer l.exit(l.enter(e.token))
	return l.load(e, e.line)
}

func (l *lowerer) call(e *expr) []ir.Value {
	defer l.exit(l.enter(e.token))
	args := make([]ir.Operand, len(e.args), len(e.args)+1)
	for i, arg := range slices.Backward(e.args) {
		args[i] = l.operand(arg)
	}
	var in ir.Instr
	if e.builtin != nil {
		in = e.builtin.instr()
		in.Args, in.Results = args, make([]ir.Value, e.builtin.Out)
	} else {
		in = ir.Instr{Op: callOp, Effect: ir.Call, Args: slices.Insert(args, 0, e.callee.Func.Global.Operand())}
		in.Results = make([]ir.Value, len(e.callee.results))
		l.stuck = l.stuck || !e.callee.CanReturn
	}
	for i := range in.Results {
		in.Results[i] = l.temporary(e.text)
	}
	l.emit(in, e.line)
	return in.Results
}
