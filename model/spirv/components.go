package spirv

import (
	"fmt"
	"math"
	"strconv"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

var (
	_ ir.Composites = (*dialect)(nil)
	_ sem.Integers  = (*dialect)(nil)
	_ ir.Composer   = (*builder)(nil)
)

func (*dialect) Shape(m *ir.Module, t ir.Global) ir.Shape {
	count := func(n uint64) int {
		if n > math.MaxInt32 {
			return 0
		}
		return int(n)
	}
	switch def := defOf(m, t); opcodeOf(def) {
	case opTypeVector:
		return ir.Shape{Kind: ir.Vector, Len: count(uint64(literalAt(def.Args, 1)))}
	case opTypeMatrix:
		return ir.Shape{Kind: ir.Array, Len: count(uint64(literalAt(def.Args, 1)))}
	case opTypeArray:
		n, _ := scalarBits(m, globalAt(def.Args, 1))
		return ir.Shape{Kind: ir.Array, Len: count(n)}
	case opTypeRuntimeArray:
		return ir.Shape{Kind: ir.Array}
	case opTypeStruct:
		return ir.Shape{Kind: ir.Struct, Len: len(def.Args)}
	}
	return ir.Shape{}
}

func (d *dialect) Member(m *ir.Module, t ir.Global, i int) (ir.Global, string) {
	part := elementOf(m, t, i)
	if name := d.members()[member{t, uint32(i)}]; name != "" {
		return part, "." + name
	}
	if i < 4 && opcodeOf(defOf(m, t)) == opTypeVector {
		return part, "." + "xyzw"[i:i+1]
	}
	return part, "[" + strconv.Itoa(i) + "]"
}

func (d *dialect) Extracts(m *ir.Module, _ *ir.Func, in *ir.Instr) (ir.Part, bool) {
	if in.Effect != ir.Pure {
		return ir.Part{}, false
	}
	switch opcodeOf(in) {
	case opCompositeExtract:
		p := ir.Part{Of: in.Args[0]}
		for _, o := range in.Args[1:] {
			p.Path = append(p.Path, int(min(o.N, math.MaxInt32)))
		}
		return p, true
	case opVectorExtractDynamic:
		i, ok := d.Int(m, in.Args[1])
		return ir.Part{Of: in.Args[0], Path: []int{int(min(i, math.MaxInt32))}}, ok
	}
	return ir.Part{}, false
}

func (d *dialect) Lanes(m *ir.Module, f *ir.Func, in *ir.Instr) (lanes []ir.Part) {
	code := opcodeOf(in)
	if in.Effect != ir.Pure || code != opVectorShuffle && code != opCompositeConstruct ||
		d.Shape(m, f.Values[in.Results[0]].Type).Kind != ir.Vector {
		return nil
	}
	const widest = 16
	sources := in.Args
	if code == opVectorShuffle {
		sources = sources[:2]
	}
	for _, o := range sources {
		shape := d.Shape(m, m.TypeOf(f, o))
		if shape.Len > widest {
			return nil
		}
		if shape.Kind == ir.Scalar {
			lanes = append(lanes, ir.Part{Of: o})
		}
		for i := range shape.Len {
			lanes = append(lanes, ir.Part{Of: o, Path: []int{i}})
		}
	}
	if code == opCompositeConstruct {
		return lanes
	}
	var picked []ir.Part
	for _, o := range in.Args[2:] {
		if o.N >= uint32(len(lanes)) {
			return nil
		}
		picked = append(picked, lanes[o.N])
	}
	return picked
}

func (*dialect) Constant(m *ir.Module, g ir.Global) bool {
	switch opcodeOf(defOf(m, g)) {
	case opConstant, opConstantTrue, opConstantFalse, opConstantNull, opConstantComposite:
		return true
	}
	return false
}

func (b *builder) ConstantPart(g ir.Global, i int) (ir.Operand, bool) {
	m := b.e.Module()
	if def := defOf(m, g); opcodeOf(def) == opConstantComposite {
		part := globalAt(def.Args, i)
		return part.Operand(), part != ir.NoGlobal
	}
	t := elementOf(m, m.Globals[g].Type, i)
	switch {
	case opcodeOf(defOf(m, g)) != opConstantNull || t == ir.NoGlobal:
		return ir.Operand{}, false
	case numberOf(m, t).bits > 0 || b.isBool(t):
		return b.Const(t, 0), true
	}
	return b.constantOf(opConstantNull, t, nil), true
}

func (b *builder) ConstantVector(t ir.Global, lanes []ir.Operand) ir.Operand {
	return b.constantOf(opConstantComposite, t, lanes)
}

// constantOf is global for a composite constant, which has any number of operands.
func (b *builder) constantOf(code opcode, t ir.Global, args []ir.Operand) ir.Operand {
	if b.composites == nil {
		b.composites = map[string]ir.Global{}
		m := b.e.Module()
		for _, d := range m.Decls {
			if code := opcodeOf(d.Instr); code == opConstantComposite || code == opConstantNull {
				b.composites[fmt.Sprint(code, m.Globals[d.Defines].Type, d.Args)] = d.Defines
			}
		}
	}
	key := fmt.Sprint(code, t, args)
	if b.composites[key] == ir.NoGlobal {
		b.composites[key] = b.define(code, t, args)
	}
	return b.composites[key].Operand()
}

func (b *builder) Extract(name string, p ir.Part) []ir.Instr {
	t, args := b.typeOf(p.Of), []ir.Operand{p.Of}
	for _, i := range p.Path {
		t, args = elementOf(b.e.Module(), t, i), append(args, ir.Operand{N: uint32(i)})
	}
	return []ir.Instr{b.value(opCompositeExtract, ir.Pure, name, t, args...)}
}

func (b *builder) Swizzle(name string, t ir.Global, of ir.Operand, lanes []int) ir.Instr {
	args := []ir.Operand{of, of}
	for _, i := range lanes {
		args = append(args, ir.Operand{N: uint32(i)})
	}
	return b.value(opVectorShuffle, ir.Pure, name, t, args...)
}
