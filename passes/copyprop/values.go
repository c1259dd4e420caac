package copyprop

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/passes/internal/defuse"
)

// values takes values apart and puts them together, as far as the language can.
type values struct {
	*defuse.Editor
	composites ir.Composites // these are nil if it cannot
	integers   sem.Integers
}

func newValues(e *defuse.Editor) values {
	v := values{Editor: e}
	v.composites, _ = e.Module().Dialect.(ir.Composites)
	v.integers, _ = e.Module().Dialect.(sem.Integers)
	return v
}

// A replacement says how to get a value.
type replacement struct {
	part  ir.Part
	lanes []int // if not nil, the lanes to pick from part
}

func (v values) composer() ir.Composer { return v.Build().(ir.Composer) }

func (v values) shape(t ir.Global) ir.Shape {
	if v.composites == nil {
		return ir.Shape{}
	}
	return v.composites.Shape(v.Module(), t)
}

// typeAt returns the type of a part, or NoGlobal if its path leads nowhere.
func (v values) typeAt(p ir.Part) ir.Global {
	t := v.TypeOf(p.Of)
	for _, i := range p.Path {
		if i >= v.shape(t).Len {
			return ir.NoGlobal
		}
		t, _ = v.composites.Member(v.Module(), t, i)
	}
	return t
}

// composable reports whether in, which may be nil, could extract or gather.
func (v values) composable(in *ir.Instr) bool {
	return v.composites != nil && in != nil && in.Kind == ir.Plain && in.Effect == ir.Pure && len(in.Results) == 1
}

// extracts returns the part that in gives, if the types bear that out.
func (v values) extracts(in *ir.Instr) (ir.Part, bool) {
	const deepest = 32
	if !v.composable(in) {
		return ir.Part{}, false
	}
	p, ok := v.composites.Extracts(v.Module(), v.Func(), in)
	t := v.TypeOf(in.Results[0].Operand())
	return p, ok && len(p.Path) > 0 && len(p.Path) <= deepest && t != ir.NoGlobal && v.typeAt(p) == t
}

// lanes returns the parts that in gathers, if the types bear that out.
func (v values) lanes(in *ir.Instr) []ir.Part {
	if !v.composable(in) {
		return nil
	}
	lanes := v.composites.Lanes(v.Module(), v.Func(), in)
	t := v.TypeOf(in.Results[0].Operand())
	if lanes == nil || len(lanes) != v.shape(t).Len {
		return nil
	}
	if lane, _ := v.composites.Member(v.Module(), t, 0); slices.ContainsFunc(lanes,
		func(p ir.Part) bool { return v.typeAt(p) != lane }) {
		return nil
	}
	return lanes
}

// through follows a lane back through the instructions that only gathered it.
func (v values) through(p ir.Part) ir.Part {
	const longest = 64 // broken code can have a cycle
	for range longest {
		if len(p.Path) != 1 {
			break
		}
		lanes := v.lanes(v.Def(p.Of))
		if p.Path[0] >= len(lanes) {
			break
		}
		p = lanes[p.Path[0]]
	}
	return p
}

// origin is through, and also looks into a scalar that was extracted.
func (v values) origin(p ir.Part) ir.Part {
	p = v.through(p)
	if len(p.Path) == 0 {
		if from, ok := v.extracts(v.Def(p.Of)); ok {
			return v.through(from)
		}
	}
	return p
}

func (v values) isConstant(p ir.Part) bool {
	g, ok := p.Of.Global()
	return ok && v.composites.Constant(v.Module(), g)
}

// reduce follows a path into a constant as far as its parts have names.
func (v values) reduce(p ir.Part) ir.Part {
	for len(p.Path) > 0 && v.isConstant(p) {
		part, ok := v.composer().ConstantPart(ir.Global(p.Of.N), p.Path[0])
		if !ok {
			break
		}
		p = ir.Part{Of: part, Path: p.Path[1:]}
	}
	return p
}

// gather returns how to get the vector of type t with these lanes, if they are
// all constants or all come from one vector.
func (v values) gather(t ir.Global, parts []ir.Part) (replacement, bool) {
	if len(parts) == 0 {
		return replacement{}, false
	}
	constant := true
	for i := range parts {
		parts[i] = v.origin(parts[i])
		constant = constant && v.isConstant(parts[i])
	}
	if constant {
		return v.constantVector(t, parts)
	}
	depth := len(parts[0].Path) - 1
	if depth < 0 {
		return replacement{}, false
	}
	r, same := replacement{part: ir.Part{Of: parts[0].Of, Path: parts[0].Path[:depth]}}, true
	for i, p := range parts {
		if p.Of != r.part.Of || len(p.Path) != depth+1 || !slices.Equal(p.Path[:depth], r.part.Path) {
			return replacement{}, false
		}
		r.lanes = append(r.lanes, p.Path[depth])
		same = same && p.Path[depth] == i
	}
	if same && v.typeAt(r.part) == t {
		r.lanes = nil
	}
	return r, v.shape(v.typeAt(r.part)).Kind == ir.Vector
}

func (v values) constantVector(t ir.Global, parts []ir.Part) (replacement, bool) {
	lanes := make([]ir.Operand, len(parts))
	for i, p := range parts {
		p = v.reduce(p)
		if len(p.Path) > 0 {
			return replacement{}, false
		}
		lanes[i] = p.Of
	}
	return replacement{part: ir.Part{Of: v.composer().ConstantVector(t, lanes)}}, true
}

// make carries out a replacement just before the instruction that it replaces.
func (v values) make(r replacement, old *ir.Instr) ir.Operand {
	part, name := v.reduce(r.part), v.ValueStem(old.Results[0])
	o := part.Of
	if len(part.Path) > 0 {
		for _, in := range v.composer().Extract(name, part) {
			o = v.Before(old.ID, in).Results[0].Operand()
		}
	}
	if r.lanes != nil {
		o = v.Before(old.ID,
			v.composer().Swizzle(name, v.TypeOf(old.Results[0].Operand()), o, r.lanes)).Results[0].Operand()
	}
	return o
}

// fold returns a simpler way to get the result of a pure instruction, and a
// clause that says why there is one. The clause is empty if there is none.
func (v values) fold(in *ir.Instr) (_ replacement, why string) {
	const constants = "works only on constants"
	if len(in.Results) != 1 {
		return replacement{}, ""
	}
	if o, ok := v.calculate(in); ok {
		return replacement{part: ir.Part{Of: o}}, constants
	}
	var r replacement
	var direct ir.Operand
	if p, ok := v.extracts(in); ok {
		r, direct = replacement{part: v.reduce(v.through(p))}, p.Of
	} else if lanes := v.lanes(in); lanes != nil {
		direct = lanes[0].Of
		if r, ok = v.gather(v.TypeOf(in.Results[0].Operand()), lanes); !ok {
			return r, ""
		}
	} else {
		return r, ""
	}
	switch whole := len(r.part.Path) == 0 && r.lanes == nil; {
	case r.part.Of == in.Results[0].Operand():
	case whole && v.isConstant(r.part):
		return r, constants
	case r.part.Of != direct:
		return r, "picks components that were themselves only picked"
	case whole:
		return r, "changes nothing"
	}
	return r, ""
}

// calculate returns the result of integer arithmetic on constants.
func (v values) calculate(in *ir.Instr) (ir.Operand, bool) {
	if v.integers == nil || len(in.Args) == 0 || in.Args[0].Kind != ir.GlobalRef {
		return ir.Operand{}, false
	}
	m := v.Module()
	op, t := v.integers.IntOp(m, v.Func(), in), v.TypeOf(in.Results[0].Operand())
	bits := v.Describe(v.TypeOf(in.Args[0])).Bits
	if op.Op == sem.NoOp || bits < 1 || max(bits, v.Describe(t).Bits) > 64 {
		return ir.Operand{}, false
	}
	a, okA := m.Dialect.Int(m, in.Args[0])
	b, okB := m.Dialect.Int(m, in.Args[len(in.Args)-1])
	if n, defined := op.Fold(a, b, bits); okA && okB && defined {
		return v.Build().Const(t, n), true
	}
	return ir.Operand{}, false
}
