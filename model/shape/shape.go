// Package shape reads graphs whose code is opaque: DOT, and LLVM's machine IR.
//
// A node of a DOT graph becomes a block of actions, which ends in a choice if
// the node branches. Nothing is known of either, so a pass can only keep them
// in order; that is enough for every pass over control flow. Their Ops are
// named action and choice, and those that passes add are named variable, load,
// store, equal, not, and, or and select. DOT is written by patching the
// text that was read. Machine IR is only viewed.
package shape

import (
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// The globals that every module starts with. The others are constants.
const (
	anyType ir.Global = iota + 1
	undef
)

// An op is an operation that a pass added, or a global's definition. Its form
// has a verb for each operand.
type op struct {
	name, form string
	effect     ir.Effect
}

// The operations that passes add.
var (
	variableOp = op{"variable", "variable", ir.Variable}
	loadOp     = op{"load", "load %s", ir.Load}
	storeOp    = op{"store", "%s = %s", ir.Store}
	equalOp    = op{"equal", "%s == %s", ir.Pure}
	notOp      = op{"not", "!%s", ir.Pure}
	andOp      = op{"and", "%s && %s", ir.Pure}
	orOp       = op{"or", "%s || %s", ir.Pure}
	selectOp   = op{"select", "%s ? %s : %s", ir.Pure}

	// ops has the store last, since its form fits the line of a variable too.
	ops = []op{variableOp, loadOp, equalOp, notOp, andOp, orOp, selectOp, storeOp}
)

func (o op) hasResult() bool { return o.effect != ir.Store }

// line returns the form of a whole instruction, with a verb for any result.
func (o op) line() string {
	if o.hasResult() {
		return "%s = " + o.form
	}
	return o.form
}

// fill returns a form with a text for each verb.
func fill(form string, texts ...string) string {
	var out strings.Builder
	for _, text := range texts {
		before, after, _ := strings.Cut(form, "%s")
		out.WriteString(before + text)
		form = after
	}
	return out.String() + form
}

func (o op) String() string { return o.name }

// opaque is code that is known only by its text.
type opaque struct{ name, text string }

func (o opaque) String() string { return o.name }

// Key returns what tells one piece of opaque code from another.
func (o opaque) Key() string { return o.name + " " + o.text }

// A choice is the opaque condition of a node. Copies of the node share it.
type choice struct{ node string }

func (choice) String() string { return "choice" }

// Key leaves the node out, so that a block which is renamed keeps its choice.
func (c choice) Key() string { return c.String() }

// A constant is the Op that defines a number.
type constant int64

func (c constant) String() string { return strconv.FormatInt(int64(c), 10) }

func newModule(d ir.Dialect) *ir.Module {
	define := func(name, form string) *ir.Instr { return &ir.Instr{Op: op{name: name, form: form}} }
	return &ir.Module{Dialect: d, Bound: 1, Globals: []ir.GlobalDef{
		anyType: {Symbol: ir.Symbol{Name: "any"}, Def: define("type", "any")},
		undef:   {Symbol: ir.Symbol{Name: "undef", Type: anyType}, Def: define("undef", "undef")},
	}}
}

// newSymbol returns a symbol with a number that m has not used.
func newSymbol(m *ir.Module, name string, t ir.Global) ir.Symbol {
	m.Bound++
	return ir.Symbol{Name: name, Num: m.Bound - 1, Type: t}
}

// emit adds an instruction at the end of a block of f.
func emit(f *ir.Func, b *ir.Block, in ir.Instr) {
	in.ID = f.Instrs
	f.Instrs++
	b.Instrs = append(b.Instrs, &in)
}

// untyped is the part of ir.Dialect that both languages share.
type untyped struct{}

func (untyped) Type(_ *ir.Module, t ir.Global) ir.Type {
	if t != anyType {
		return ir.Type{}
	}
	return ir.Type{Class: ir.AnyType, Bits: 64, Storable: true}
}

func (untyped) Int(m *ir.Module, o ir.Operand) (uint64, bool) {
	g, ok := o.Global()
	if !ok || m.Globals[g].Def == nil {
		return 0, false
	}
	c, ok := m.Globals[g].Def.Op.(constant)
	return uint64(c), ok
}

func (untyped) Repeatable(_ *ir.Module, _ *ir.Func, in *ir.Instr) bool {
	return in.Kind == ir.Plain && in.Effect == ir.Pure
}

func (u untyped) Text(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	if in.Op == nil {
		return m.Brief(f, in)
	}
	return u.Brief(m, f, in)
}

func (untyped) Brief(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	var text string
	switch o := in.Op.(type) {
	case opaque:
		text = o.text
	case choice:
		text = "choose"
	case op:
		args := make([]string, len(in.Args))
		for i, arg := range in.Args {
			args[i] = m.OperandText(f, arg)
		}
		text = fill(o.form, args...)
	case constant:
		text = o.String()
	}
	if len(in.Results) > 0 {
		text = f.Values[in.Results[0]].String() + " = " + text
	}
	return strings.TrimSpace(text)
}

func (untyped) GlobalText(m *ir.Module, g ir.Global) string {
	if def := m.Globals[g]; def.Name != "" || def.Def == nil {
		return def.String()
	}
	return m.Globals[g].Def.Op.String()
}

// uniqueName returns name, numbered if it is among those taken, and takes it.
func uniqueName(taken map[string]int, name string) string {
	for base := name; taken[name] > 0; {
		taken[base]++
		name = base + "." + strconv.Itoa(taken[base])
	}
	taken[name] = 1
	return name
}
