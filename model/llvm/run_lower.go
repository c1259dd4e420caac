package llvm

import (
	"math"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// A lowering is one instruction or constant expression being given its meaning.
type lowering struct {
	*semantics
	b      *sem.Builder
	f      *form
	args   []ir.Operand
	t      *typ // of the result; nil if there is none
	meta   *attachments
	scoped bool // it is an alloca that is dead until its lifetime starts

	// The arguments of a call, which then stand in for args.
	values []sem.Value
	types  []*typ
}

func (l lowering) count() int {
	if l.values != nil {
		return len(l.values)
	}
	return len(l.args)
}

func (l lowering) arg(i int) sem.Value {
	if l.values != nil {
		return l.values[i]
	}
	return l.b.Operand(l.args[i])
}

// all returns the scalars of every operand.
func (l lowering) all() (v sem.Value) {
	for i := range l.count() {
		v = append(v, l.arg(i)...)
	}
	return v
}
func (l lowering) at(i int) sem.Reg { return l.arg(i)[0] }
func (l lowering) typeAt(i int) *typ {
	if l.values != nil {
		return l.types[i]
	}
	return typeOf(l.m, l.m.TypeOf(l.b.Func(), l.args[i]))
}

func (l lowering) result() sem.Type {
	if l.t == nil {
		return nil
	}
	return l.scalars(l.t)
}

// each applies f to each element of the operands. A scalar serves for every element.
func (l lowering) each(f func(x []sem.Reg) sem.Reg) sem.Value {
	operands, n := make([]sem.Value, l.count()), 0
	for i := range operands {
		operands[i] = l.arg(i)
		n = max(n, len(operands[i]))
	}
	return sem.Each(n, func(i int) sem.Reg {
		return f(sem.Map(operands, func(v sem.Value) sem.Reg { return v[min(i, len(v)-1)] }))
	})
}

func (l lowering) opaque(op sem.Opaque) sem.Value {
	if l.f.class == callOp {
		op.Detail = l.detailOfCall()
	}
	return l.b.Opaque(op, l.all(), l.result())
}

func (s *semantics) Lower(b *sem.Builder, in *ir.Instr) sem.Value {
	l := lowering{semantics: s, b: b, f: formOf(in), args: in.Args}
	l.meta = s.attachmentsOf(l.f, s.body.alone)
	if l.meta.unshown && l.loadsKernelArgument() { // its metadata restates the parameter's attributes
		l.meta = &attachments{class: l.meta.class}
	}
	if len(in.Results) > 0 {
		l.t = typeOf(s.m, b.Func().Values[in.Results[0]].Type)
		l.scoped = s.body.scoped[in.Results[0]]
	}
	if l.meta.unknown != "" {
		b.Rely(unmodelled("the metadata " + l.meta.unknown))
	}
	b.Floats = l.floatRules()
	switch {
	case l.f.name == "invoke":
		var v sem.Value
		b.Try(in.Targets[1], func() { v = l.call(in) })
		return b.Goto(in.Targets[0], l.meta.constrain(b, v)...)
	case l.f.class == callOp && in.Kind == ir.Indirect:
		return b.Goto(in.Targets[0], l.call(in)...)
	case l.f.name == "cmpxchg" && s.isMadeUp(in):
		return b.MakeUp(l.lower)
	case s.isMadeUp(in):
		return b.MakeUp(func() sem.Value { return l.meta.constrain(b, l.call(in)) })
	case l.f.class == callOp:
		return l.meta.constrain(b, l.call(in))
	case l.f.name == "indirectbr":
		b.Dispatch(l.at(0), in.Targets)
		return nil
	case l.f.name == "landingpad":
		return l.landingPad()
	case l.f.name == "resume":
		return b.Host(host.Resume, "", l.arg(0)[:1], nil)
	}
	return l.meta.constrain(b, l.lower())
}

// floatRules returns those that the flags of the instruction and the attributes of its function leave.
func (l lowering) floatRules() sem.Strictness {
	if l.isForDevice() {
		return 0
	}
	if l.has(inexactMath | noSignedZeros) {
		l.b.HasFastMath()
	}
	rules := (sem.StrictRounding | sem.StrictZeros | sem.StrictNaNs) &^ l.body.loosens
	if l.has(inexactMath) || l.meta != nil && l.meta.inexact {
		rules &^= sem.StrictRounding | sem.StrictZeros
	}
	if l.has(noSignedZeros) {
		rules &^= sem.StrictZeros
	}
	if modes := l.body.denormals; modes != (denormalModes{}) {
		rules |= modes.of(l.t)
		if len(l.args) > 0 && l.args[0].Kind != ir.Mention {
			rules |= modes.of(l.typeAt(0))
		}
	}
	return rules
}

// looseZero returns x, whose sign is open if it is a zero and the instruction has nsz.
func (l lowering) looseZero(x sem.Reg) sem.Reg {
	b := l.b
	if !l.has(noSignedZeros) || !b.Scalar(x).IsFloat() {
		return x
	}
	return b.Select(b.Compare(sem.Equal, x, b.Like(x, 0)), b.Math("canonicalize", x), x)
}

func (l lowering) lower() sem.Value {
	wideFloat := func(t *typ) bool { return t.scalar().is(floatType) && t.scalar().n > 64 }
	class := opcodes[l.f.name]
	computes := class <= castOp && class != unknownOp && l.f.name != "bitcast" && l.f.name != "freeze"
	if computes && (wideFloat(l.t) || wideFloat(l.typeAt(0))) {
		if v, ok := l.extended(); ok {
			return v
		}
		return l.opaque(sem.Opaque{Name: strings.TrimSpace(l.f.name+" "+l.f.pred) + " on floats of more than 64 bits"})
	}
	switch class {
	case unaryOp:
		if l.f.name == "freeze" {
			return sem.Map(l.arg(0), l.b.Freeze)
		}
		return l.each(func(x []sem.Reg) sem.Reg { return l.assuming(l.looseZero(l.b.Negate(x[0])), x) })
	case binaryOp:
		return l.each(l.binary)
	case compareOp:
		return l.each(l.compare)
	case castOp:
		if l.f.name == "bitcast" {
			return l.bitcast(l.b, l.arg(0), l.result())
		}
		return l.each(l.cast)
	case listOp:
		return l.elements()
	case memoryOp:
		return l.orderedMemory()
	}
	sem.Refuse("it is not modelled")
	return nil
}

var binaryOps = map[string]sem.Op{
	"add": sem.Add, "sub": sem.Sub, "mul": sem.Mul, "udiv": sem.UDiv, "sdiv": sem.SDiv,
	"urem": sem.URem, "srem": sem.SRem, "shl": sem.Shl, "lshr": sem.LShr, "ashr": sem.AShr,
	"and": sem.And, "or": sem.Or, "xor": sem.Xor,
	"fadd": sem.FAdd, "fsub": sem.FSub, "fmul": sem.FMul, "fdiv": sem.FDiv,
}

func (l lowering) has(f flags) bool { return l.f.flags&f != 0 }

func (l lowering) binary(x []sem.Reg) sem.Reg {
	b, op := l.b, binaryOps[l.f.name]
	if l.f.name == "frem" {
		return l.assuming(b.Math("fmod", x...), x)
	}
	if op == sem.FDiv {
		x[1] = l.looseZero(x[1])
	}
	if op.IsDivision() {
		bad := b.Compare(sem.Equal, x[1], b.Like(x[1], 0))
		b.FailIf(bad, sem.DividesByZero)
		if op == sem.SDiv || op == sem.SRem {
			isLeast := b.Compare(sem.Equal, x[0], b.SignBit(b.Scalar(x[0])))
			negates := b.Compare(sem.Equal, x[1], b.Like(x[1], -1))
			b.FailIf(b.Select(negates, isLeast, b.Zero(sem.Bool)), sem.DivisionOverflows)
		}
	}
	var wrap sem.Wrap
	if l.has(noSignedWrap) {
		wrap |= sem.SignedWrap
	}
	if l.has(noUnsignedWrap) {
		wrap |= sem.UnsignedWrap
	}
	r := b.Checked(op, wrap, x[0], x[1])
	switch {
	case op.IsShift():
		if l.has(exact) {
			r = b.PoisonIf(b.Compare(sem.Unequal, b.Op(sem.Shl, r, x[1]), x[0]), r)
		}
		return b.PoisonIf(b.Compare(sem.Greater|sem.Equal, x[1], b.Like(x[1], float64(b.Scalar(r).Bits))), r)
	case l.has(exact):
		return b.PoisonIf(b.Compare(sem.Unequal, b.Op(sem.Mul, r, x[1]), x[0]), r)
	case l.has(disjoint):
		return b.PoisonIf(b.Compare(sem.Unequal, b.Op(sem.And, x[0], x[1]), b.Like(r, 0)), r)
	}
	return l.assuming(r, x)
}

// assuming returns r, or poison if it or an operand is what nnan or ninf rules out.
func (l lowering) assuming(r sem.Reg, operands []sem.Reg) sem.Reg {
	if !l.has(noNaNs | noInfs) {
		return r
	}
	b, rel := l.b, sem.Relation(0)
	if l.has(noNaNs) {
		rel |= sem.Unordered
	}
	if l.has(noInfs) {
		rel |= sem.Equal
	}
	for _, x := range append(sem.Value{r}, operands...) {
		if b.Scalar(x).IsFloat() {
			r = b.PoisonIf(b.Compare(rel, b.Math("fabs", x), b.Like(x, math.Inf(1))), r)
		}
	}
	return r
}

var relations = map[string]sem.Relation{
	"eq": sem.Equal, "ne": sem.Unequal, "lt": sem.Less, "le": sem.Less | sem.Equal,
	"gt": sem.Greater, "ge": sem.Greater | sem.Equal, "rd": sem.Unequal | sem.Equal,
	"true": sem.Unequal | sem.Equal | sem.Unordered,
}

// relation returns the outcomes for which an icmp or an fcmp is true.
func relation(f *form) sem.Relation {
	rel := relations[f.pred] | relations[f.pred[1:]]
	if f.name == "icmp" && f.pred[0] == 's' {
		rel |= sem.Signed
	} else if f.name == "fcmp" && f.pred[0] == 'u' {
		rel |= sem.Unordered
	}
	return rel
}

func (*dialect) IntOp(m *ir.Module, f *ir.Func, in *ir.Instr) sem.IntOp {
	if in.Effect != ir.Pure || len(in.Args) == 0 || !typeOf(m, m.TypeOf(f, in.Args[0])).is(intType) {
		return sem.IntOp{}
	}
	switch form := formOf(in); form.name {
	case "icmp":
		return sem.IntOp{Op: sem.OpCompare, Relation: relation(form)}
	case "zext", "trunc":
		return sem.IntOp{Op: sem.OpZeroExtend}
	case "sext":
		return sem.IntOp{Op: sem.OpSignExtend}
	default:
		return sem.IntOp{Op: binaryOps[form.name]}
	}
}

func (l lowering) compare(x []sem.Reg) sem.Reg {
	b := l.b
	r := b.Test(relation(l.f), x[0], x[1])
	if b.Floats&sem.FlushesOperands != 0 && b.Scalar(x[0]).IsFloat() {
		r = b.Compare(relation(l.f), b.Math("canonicalize", x[0]), b.Math("canonicalize", x[1]))
	}
	if l.has(sameSign) {
		return b.PoisonIf(isNegative(b, b.Op(sem.Xor, x[0], x[1])), r)
	}
	return l.assuming(r, x)
}

func isNegative(b *sem.Builder, x sem.Reg) sem.Reg {
	return b.Compare(sem.Signed|sem.Less, x, b.Like(x, 0))
}

func (l lowering) cast(x []sem.Reg) sem.Reg {
	b, name, to := l.b, l.f.name, l.result()[0]
	if name == "addrspacecast" && !l.isForDevice() {
		return b.Approximate(x[0], unmodelled("addrspacecast"))
	}
	if to.Kind == sem.Pointer || b.Scalar(x[0]).Kind == sem.Pointer {
		r := b.ConvertAddress(x[0], to)
		if l.target.bigEndian && name != "addrspacecast" {
			return b.Approximate(r, bigEndian)
		}
		return r
	}
	r := b.Convert(x[0], to, name == "sext" || name == "sitofp" || name == "fptosi")
	if l.has(nonNegative) {
		r = b.PoisonIf(isNegative(b, x[0]), r)
	}
	for i, promise := range []flags{noUnsignedWrap, noSignedWrap} {
		if l.has(promise) {
			r = b.PoisonIf(b.Compare(sem.Unequal, b.Convert(r, b.Scalar(x[0]), i == 1), x[0]), r)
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

func (l lowering) elements() sem.Value {
	b, v := l.b, l.arg(0)
	switch l.f.name {
	case "select":
		yes, no := l.arg(1), l.arg(2)
		return sem.Each(len(yes), func(i int) sem.Reg {
			return l.assuming(l.looseZero(b.Select(v[min(i, len(v)-1)], yes[i], no[i])), nil)
		})
	case "extractelement":
		return sem.Value{b.Extract(v, l.at(1), b.Poison(b.Scalar(v[0])))}
	case "insertelement":
		index := b.Convert(l.at(2), sem.I64, false)
		outside := b.Compare(sem.Greater|sem.Equal, index, b.Const(sem.I64, uint64(len(v))))
		return sem.Map(b.Insert(v, l.at(2), l.at(1)), func(r sem.Reg) sem.Reg { return b.PoisonIf(outside, r) })
	case "shufflevector":
		both := slices.Concat(v, l.arg(1))
		return sem.Map(l.arg(2), func(index sem.Reg) sem.Reg {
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
