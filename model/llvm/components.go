package llvm

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

var (
	_ ir.Composites = (*dialect)(nil)
	_ sem.Integers  = (*dialect)(nil)
	_ ir.Composer   = (*builder)(nil)
)

// Shape takes a vector for a scalar if its lanes have no addresses of their own.
func (*dialect) Shape(m *ir.Module, g ir.Global) ir.Shape {
	switch t := typeOf(m, g); {
	case t.is(structType):
		return ir.Shape{Kind: ir.Struct, Len: len(t.elems)}
	case t.is(arrayType) && t.n > math.MaxInt32:
		return ir.Shape{Kind: ir.Array}
	case t.is(arrayType):
		return ir.Shape{Kind: ir.Array, Len: int(t.n)}
	case t.is(vectorType) && !t.scalable && t.n <= math.MaxInt32 && (t.elems[0].is(pointerType) || wholeBytes(t.elems[0].n)):
		return ir.Shape{Kind: ir.Vector, Len: int(t.n)}
	}
	return ir.Shape{}
}

func wholeBytes(bits uint64) bool { return bits >= 8 && bits&(bits-1) == 0 }

func (*dialect) Member(m *ir.Module, g ir.Global, i int) (ir.Global, string) {
	t := typeOf(m, g)
	if t.is(structType) {
		return t.elem(uint64(i)).global(), "." + strconv.Itoa(i)
	}
	return t.elem(0).global(), "[" + strconv.Itoa(i) + "]"
}

func (d *dialect) Extracts(m *ir.Module, _ *ir.Func, in *ir.Instr) (ir.Part, bool) {
	switch f := formOf(in); f.name {
	case "extractvalue":
		p := ir.Part{Of: in.Args[0]}
		for _, i := range f.indices {
			p.Path = append(p.Path, int(min(i, math.MaxInt32)))
		}
		return p, true
	case "extractelement":
		i, ok := d.Int(m, in.Args[1])
		return ir.Part{Of: in.Args[0], Path: []int{int(min(i, math.MaxInt32))}}, ok
	}
	return ir.Part{}, false
}

func (d *dialect) Lanes(m *ir.Module, f *ir.Func, in *ir.Instr) (lanes []ir.Part) {
	if formOf(in).name != "shufflevector" || defOf(m, in.Args[2]).name != aggregateConst {
		return nil
	}
	width := uint64(d.Shape(m, m.TypeOf(f, in.Args[0])).Len)
	for _, o := range m.Globals[in.Args[2].N].Def.Args {
		i, ok := d.Int(m, o)
		if !ok || i >= 2*width {
			return nil
		}
		lanes = append(lanes, ir.Part{Of: in.Args[i/width], Path: []int{int(i % width)}})
	}
	return lanes
}

func (*dialect) Constant(m *ir.Module, g ir.Global) bool {
	switch defOf(m, g.Operand()).name {
	case intConst, wideConst, floatConst, rawFloatConst, aggregateConst, zeroConst, "null", "splat":
		return true
	}
	return false
}

func (b *builder) ConstantPart(g ir.Global, i int) (ir.Operand, bool) {
	def := b.e.Module().Globals[g]
	t := b.typ(def.Type).elem(uint64(i))
	switch name := formOf(def.Def).name; {
	case name == aggregateConst && i < len(def.Def.Args):
		return def.Def.Args[i], true
	case name == "splat" && len(def.Def.Args) == 1:
		return def.Def.Args[0], true
	case name != zeroConst || t == nil:
		return ir.Operand{}, false
	case t.is(intType):
		return b.Const(t.id, 0), true
	}
	return b.constantOf(zeroConst, t, zeroConst, nil), true
}

// constantOf returns the constant with this template and these operands.
func (b *builder) constantOf(name string, t *typ, text string, args []ir.Operand) ir.Operand {
	return b.intern(constantKey(t.id, text, args), func() *ir.Instr {
		return &ir.Instr{Op: finishConstant(form{name: name, class: constantDef, detail: noDetail}, t, text), Args: args}
	}).Operand()
}

func (b *builder) ConstantVector(g ir.Global, lanes []ir.Operand) ir.Operand {
	t := b.typ(g)
	lane := t.elems[0].text + " " + last
	return b.constantOf(aggregateConst, t, "<"+strings.Repeat(lane+", ", len(lanes)-1)+lane+">", lanes)
}

func (b *builder) Extract(name string, p ir.Part) (code []ir.Instr) {
	t, path := b.typeOf(p.Of), p.Path
	whole, fields, indices := t, "", []uint64(nil)
	for ; len(path) > 0 && !t.is(vectorType); path = path[1:] {
		i := uint64(path[0])
		t, fields, indices = t.elem(i), fmt.Sprint(fields, ", ", i), append(indices, i)
	}
	if indices != nil {
		in := b.instr(form{}, ir.Pure, []ir.Operand{p.Of}, "extractvalue", whole.text, last+fields)
		formOf(&in).more().indices = indices
		code = append(code, b.withResult(name, t.id, in))
		p.Of = code[0].Results[0].Operand()
	}
	if len(path) > 0 {
		args := []ir.Operand{p.Of, b.Const(b.IntType(), uint64(path[0]))}
		code = append(code, b.withResult(name, t.elems[0].id, b.instr(form{}, ir.Pure, args, "extractelement", t.text, inner, "i32", last)))
	}
	return code
}

func (b *builder) Swizzle(name string, t ir.Global, of ir.Operand, lanes []int) ir.Instr {
	index, mask := b.typ(b.IntType()), make([]ir.Operand, len(lanes))
	for i, lane := range lanes {
		mask[i] = b.Const(index.id, uint64(lane))
	}
	maskType := typ{kind: vectorType, n: uint64(len(lanes)), elems: []*typ{index}, text: fmt.Sprintf("<%d x i32>", len(lanes))}
	args, from := []ir.Operand{of, of, b.ConstantVector(b.internType(maskType), mask)}, b.typeOf(of).text
	return b.withResult(name, t, b.instr(form{}, ir.Pure, args, "shufflevector", from, inner, from, inner, maskType.text, last))
}
