package llvm

import (
	"math"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A lowering is one instruction or constant expression being given its meaning.
type lowering struct {
	*semantics
	b    *interp.Builder
	f    *form
	args []ir.Operand
	t    *typ // of the result; nil if there is none
}

func (l lowering) arg(i int) interp.Value { return l.b.Operand(l.args[i]) }
func (l lowering) at(i int) interp.Reg    { return l.arg(i)[0] }
func (l lowering) typeAt(i int) *typ      { return typeOf(l.m, l.m.TypeOf(l.b.Func(), l.args[i])) }

func (l lowering) result() interp.Type {
	if l.t == nil {
		return nil
	}
	return l.scalars(l.t)
}

// each applies f to each element of the operands. A scalar serves for every element.
func (l lowering) each(f func(x []interp.Reg) interp.Reg) interp.Value {
	operands, n := make([]interp.Value, len(l.args)), 0
	for i := range operands {
		operands[i] = l.arg(i)
		n = max(n, len(operands[i]))
	}
	return interp.Each(n, func(i int) interp.Reg {
		return f(interp.Map(operands, func(v interp.Value) interp.Reg { return v[min(i, len(v)-1)] }))
	})
}

func (l lowering) opaque(op interp.Opaque) interp.Value {
	return l.b.Opaque(op, l.b.Operands(l.args), l.result())
}

func (s *semantics) Lower(b *interp.Builder, in *ir.Instr) interp.Value {
	l := lowering{s, b, formOf(in), in.Args, nil}
	if len(in.Results) > 0 {
		l.t = typeOf(s.m, b.Func().Values[in.Results[0]].Type)
	}
	switch {
	case l.f.class == callOp && in.Kind == ir.Indirect: // nothing that we run throws
		return b.Goto(in.Targets[0], l.call(in)...)
	case l.f.class == callOp:
		return l.call(in)
	case l.f.name == "indirectbr":
		b.Dispatch(l.at(0), in.Targets)
		return nil
	case in.Kind == ir.Halt:
		b.Halt(l.f.name, b.Operands(in.Args), false)
		return nil
	}
	return l.lower()
}

func (l lowering) lower() interp.Value {
	wideFloat := func(t *typ) bool { return t.scalar().is(floatType) && t.scalar().n > 64 }
	class := opcodes[l.f.name]
	if class <= castOp && class != unknownOp && l.f.name != "bitcast" && l.f.name != "freeze" && (wideFloat(l.t) || wideFloat(l.typeAt(0))) {
		return l.opaque(interp.Opaque{Name: strings.TrimSpace(l.f.name+" "+l.f.pred) + " on floats of more than 64 bits"})
	}
	switch class {
	case unaryOp:
		if l.f.name == "freeze" {
			return interp.Map(l.arg(0), l.b.Freeze)
		}
		return l.each(func(x []interp.Reg) interp.Reg { return l.assuming(l.b.Negate(x[0]), x) })
	case binaryOp:
		return l.each(l.binary)
	case compareOp:
		return l.each(l.compare)
	case castOp:
		if l.f.name == "bitcast" {
			return l.b.Bitcast(l.arg(0), l.result())
		}
		return l.each(l.cast)
	case listOp:
		return l.elements()
	case memoryOp:
		return l.memory()
	}
	interp.Refuse("it is not modelled")
	return nil
}

var binaryOps = map[string]interp.Op{
	"add": interp.Add, "sub": interp.Sub, "mul": interp.Mul, "udiv": interp.UDiv, "sdiv": interp.SDiv,
	"urem": interp.URem, "srem": interp.SRem, "shl": interp.Shl, "lshr": interp.LShr, "ashr": interp.AShr,
	"and": interp.And, "or": interp.Or, "xor": interp.Xor,
	"fadd": interp.FAdd, "fsub": interp.FSub, "fmul": interp.FMul, "fdiv": interp.FDiv,
}

func (l lowering) has(f flags) bool { return l.f.flags&f != 0 }

func (l lowering) binary(x []interp.Reg) interp.Reg {
	b, op := l.b, binaryOps[l.f.name]
	if l.f.name == "frem" {
		return l.assuming(b.Math("fmod", x...), x)
	}
	if interp.UDiv <= op && op <= interp.SRem {
		bad := b.Compare(interp.Equal, x[1], b.Like(x[1], 0))
		b.FailIf(bad, "it divides by zero")
		if op == interp.SDiv || op == interp.SRem {
			b.FailIf(b.BadDivision(op, b.Freeze(x[0]), x[1]), "a division overflows")
		}
	}
	var wrap interp.Wrap
	if l.has(noSignedWrap) {
		wrap |= interp.SignedWrap
	}
	if l.has(noUnsignedWrap) {
		wrap |= interp.UnsignedWrap
	}
	r := b.Checked(op, wrap, x[0], x[1])
	switch isShift := interp.Shl <= op && op <= interp.AShr; {
	case isShift:
		if l.has(exact) {
			r = b.PoisonIf(b.Compare(interp.Unequal, b.Op(interp.Shl, r, x[1]), x[0]), r)
		}
		return b.PoisonIf(b.Compare(interp.Greater|interp.Equal, x[1], b.Like(x[1], float64(b.Scalar(r).Bits))), r)
	case l.has(exact):
		return b.PoisonIf(b.Compare(interp.Unequal, b.Op(interp.Mul, r, x[1]), x[0]), r)
	case l.has(disjoint):
		return b.PoisonIf(b.Compare(interp.Unequal, b.Op(interp.And, x[0], x[1]), b.Like(r, 0)), r)
	}
	return l.assuming(r, x)
}

// assuming returns r, or poison if it or an operand is what nnan or ninf rules out.
func (l lowering) assuming(r interp.Reg, operands []interp.Reg) interp.Reg {
	if !l.has(noNaNs | noInfs) {
		return r
	}
	b, rel := l.b, interp.Relation(0)
	if l.has(noNaNs) {
		rel |= interp.Unordered
	}
	if l.has(noInfs) {
		rel |= interp.Equal
	}
	for _, x := range append(interp.Value{r}, operands...) {
		if b.Scalar(x).IsFloat() {
			r = b.PoisonIf(b.Compare(rel, b.Math("fabs", x), b.Like(x, math.Inf(1))), r)
		}
	}
	return r
}

var relations = map[string]interp.Relation{
	"eq": interp.Equal, "ne": interp.Unequal, "lt": interp.Less, "le": interp.Less | interp.Equal,
	"gt": interp.Greater, "ge": interp.Greater | interp.Equal, "rd": interp.Unequal | interp.Equal,
	"true": interp.Unequal | interp.Equal | interp.Unordered,
}

func (l lowering) compare(x []interp.Reg) interp.Reg {
	b, pred := l.b, l.f.pred
	rel := relations[pred] | relations[pred[1:]]
	if l.f.name == "icmp" && pred[0] == 's' {
		rel |= interp.Signed
	} else if l.f.name == "fcmp" && pred[0] == 'u' {
		rel |= interp.Unordered
	}
	r := b.Test(rel, x[0], x[1])
	if l.has(sameSign) {
		return b.PoisonIf(isNegative(b, b.Op(interp.Xor, x[0], x[1])), r)
	}
	return l.assuming(r, x)
}

func isNegative(b *interp.Builder, x interp.Reg) interp.Reg {
	return b.Compare(interp.Signed|interp.Less, x, b.Like(x, 0))
}

func (l lowering) cast(x []interp.Reg) interp.Reg {
	b, name, to := l.b, l.f.name, l.result()[0]
	if to.Kind == interp.Pointer || b.Scalar(x[0]).Kind == interp.Pointer {
		return b.ConvertAddress(x[0], to)
	}
	r := b.Convert(x[0], to, name == "sext" || name == "sitofp" || name == "fptosi")
	if l.has(nonNegative) {
		r = b.PoisonIf(isNegative(b, x[0]), r)
	}
	for i, promise := range []flags{noUnsignedWrap, noSignedWrap} {
		if l.has(promise) {
			r = b.PoisonIf(b.Compare(interp.Unequal, b.Convert(r, b.Scalar(x[0]), i == 1), x[0]), r)
		}
	}
	return l.assuming(r, x)
}

// part returns the range of scalars that some indices pick out of a t.
func (l lowering) part(t *typ, indices []uint64) (from, to int64) {
	for _, i := range indices {
		if t.kind == structType {
			for _, field := range t.elems[:i] {
				from += l.shape(field).count
			}
		} else {
			from += int64(i) * l.shape(t.elems[0]).count
		}
		t = t.elem(i)
	}
	return from, from + l.shape(t).count
}

func (l lowering) elements() interp.Value {
	b, v := l.b, l.arg(0)
	switch l.f.name {
	case "select":
		yes, no := l.arg(1), l.arg(2)
		return interp.Each(len(yes), func(i int) interp.Reg { return l.assuming(b.Select(v[min(i, len(v)-1)], yes[i], no[i]), nil) })
	case "extractelement":
		return interp.Value{b.Extract(v, l.at(1), b.Poison(b.Scalar(v[0])))}
	case "insertelement":
		outside := b.Compare(interp.Greater|interp.Equal, b.Convert(l.at(2), interp.I64, false), b.Const(interp.I64, uint64(len(v))))
		return interp.Map(b.Insert(v, l.at(2), l.at(1)), func(r interp.Reg) interp.Reg { return b.PoisonIf(outside, r) })
	case "shufflevector":
		both := slices.Concat(v, l.arg(1))
		return interp.Map(l.arg(2), func(index interp.Reg) interp.Reg {
			if i, ok := b.Known(index); ok {
				return both[i]
			}
			return b.Poison(b.Scalar(v[0]))
		})
	}
	from, to := l.part(l.typeAt(0), l.f.indices)
	if l.f.name == "extractvalue" {
		return v[from:to:len(v)]
	}
	return slices.Concat(v[:from], l.arg(1), v[to:])
}
