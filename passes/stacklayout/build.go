package stacklayout

import (
	"fmt"
	"slices"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/yul"
)

var equal = &yul.Builtin{Name: "eq", In: 2, Out: 1, Opcode: opEQ}

// A builder makes the graph of a function that is as it was read.
type builder struct {
	*graph
	m        *ir.Module
	slots    []slot // by Value. A load has the slot of its variable
	literals map[uint256.Int]slot
	nodes    []*block // by BlockID
	tests    []*block // by BlockID: the test of a case other than the first
}

func build(m *ir.Module, program *yul.Program, fn *yul.Function) *graph {
	f := fn.Func
	b := &builder{
		graph: &graph{Function: fn, slotTable: newSlotTable(), program: program}, m: m, literals: map[uint256.Int]slot{},
		slots: make([]slot, len(f.Values)), nodes: make([]*block, len(f.Labels)), tests: make([]*block, len(f.Labels)),
	}
	for source := range f.Blocks() {
		b.nodes[source.ID] = &block{name: f.Label(source.ID), source: source.ID, entry: place{line: source.Line}}
	}
	var all []*block
	for source := range f.Blocks() {
		if test := b.tests[source.ID]; test != nil {
			all = append(all, test)
		}
		all = append(all, b.nodes[source.ID])
		b.fill(b.nodes[source.ID], source.Instrs)
	}
	for _, v := range fn.Results {
		b.results = append(b.results, b.slots[v])
	}
	for _, v := range slices.Backward(fn.Params) {
		b.arguments = append(b.arguments, b.slots[v])
	}
	if fn.CanReturn {
		b.arguments = slices.Insert(b.arguments, 0, returnAddress)
	}
	b.link(all)
	return b.graph
}

// fill gives a block its operations, up to the first that does not return.
func (b *builder) fill(node *block, code []*ir.Instr) {
	var assignment *operation
	statement := 0
	for i, in := range code {
		for statement < i || b.m.Nested(b.Func, code[statement]) {
			statement++
		}
		at := place{line: in.Line, instr: code[statement], part: in}
		node.exit = at
		switch op := in.Op.(type) {
		case yul.Store:
			if op.Implicit {
				continue
			}
			if assignment == nil {
				assignment = node.add(at, nil, nil)
			}
			assignment.in = append(assignment.in, b.slotOf(in.Args[1]))
			assignment.out = append(assignment.out, b.slotOf(in.Args[0]))
			if !op.More {
				assignment = nil
			}
		default:
			if !b.translate(node, at, in) {
				node.kind = terminates
				return
			}
		}
	}
}

func (b *block) add(at place, in, out stack) *operation {
	b.ops = append(b.ops, &operation{place: at, in: in, out: out})
	return b.ops[len(b.ops)-1]
}

// translate handles anything but a store. It reports whether control goes on.
func (b *builder) translate(node *block, at place, in *ir.Instr) bool {
	builtin, _ := in.Op.(*yul.Builtin)
	switch {
	case builtin != nil:
		node.add(at, b.inputs(in.Args), b.outputs(builtin.Name, in.Results)).builtin = builtin
		return in.Kind != ir.Halt
	case in.Effect == ir.Call:
		return b.call(node, at, in)
	case in.Effect == ir.Variable:
		b.slots[in.Results[0]] = b.add(slotInfo{name: b.Func.Values[in.Results[0]].Name, kind: variable})
	case in.Effect == ir.Load:
		b.slots[in.Results[0]] = b.slotOf(in.Args[0])
	case in.Op == yul.Discard:
		b.selector(node, at, in)
	case in.Kind == ir.Switch:
		b.chain(node, at, in)
	case in.Kind == ir.Branch:
		node.kind = branches
		node.cond = b.slotOf(in.Args[0])
		node.succs = []*block{b.nodes[in.Targets[1]], b.nodes[in.Targets[0]]}
	case in.Kind == ir.Jump:
		node.kind, node.succs = jumps, []*block{b.nodes[in.Targets[0]]}
	case in.Kind == ir.Return:
		node.kind = returns
	}
	return true
}

func (b *builder) call(node *block, at place, in *ir.Instr) (goesOn bool) {
	callee, name := b.program.Callee(in), b.m.OperandText(b.Func, in.Args[0])
	op := node.add(at, b.inputs(in.Args[1:]), b.outputs(name, in.Results))
	op.callee = callee
	op.name = name
	op.recursive = callee.Cycle == b.Cycle
	if callee.CanReturn {
		op.in = slices.Insert(op.in, 0, b.add(slotInfo{name: "RET(" + name + ")", kind: returnLabel}))
	}
	return callee.CanReturn
}

// selector assigns the value of a switch to a hidden variable.
func (b *builder) selector(node *block, at place, in *ir.Instr) slot {
	hidden := b.add(slotInfo{name: "<switch>"})
	node.add(at, b.inputs(in.Args[:1]), stack{hidden})
	return hidden
}

// chain tests the cases of a switch in order, each in a block of its own.
func (b *builder) chain(node *block, at place, in *ir.Instr) {
	hidden := b.selector(node, at, in)
	for i := 1; i < len(in.Targets); i++ {
		target, otherwise := b.nodes[in.Targets[i]], b.nodes[in.Targets[0]]
		if i+1 < len(in.Targets) {
			next := b.nodes[in.Targets[i+1]]
			otherwise = &block{name: next.name + ".test", source: node.source, entry: next.entry}
			b.tests[next.source] = otherwise
		}
		at.line = target.entry.line
		node.cond = b.add(slotInfo{name: "<eq>"})
		node.add(at, stack{hidden, b.slotOf(in.Args[i])}, stack{node.cond}).builtin = equal
		node.kind = branches
		node.exit = at
		node.succs = []*block{otherwise, target}
		node = otherwise
	}
}

// inputs returns the slots of some arguments, the first on top.
func (b *builder) inputs(args []ir.Operand) stack {
	s := make(stack, 0, len(args)+1)
	for _, arg := range slices.Backward(args) {
		s = append(s, b.slotOf(arg))
	}
	return s
}

func (b *builder) outputs(name string, results []ir.Value) stack {
	s := make(stack, len(results))
	for i, v := range results {
		text := "<" + name + ">"
		if len(results) > 1 {
			text = fmt.Sprintf("<%s:%d>", name, i+1)
		}
		s[i] = b.add(slotInfo{name: text})
		b.slots[v] = s[i]
	}
	return s
}

func (b *builder) slotOf(o ir.Operand) slot {
	l := yul.LiteralOf(b.m, o)
	if l == nil {
		return b.slots[o.N]
	}
	if b.literals[l.Value] == junk {
		b.literals[l.Value] = b.add(slotInfo{shorten(l.String()), literal, &l.Value})
	}
	return b.literals[l.Value]
}
