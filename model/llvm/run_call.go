package llvm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// call lowers a call, or what an invoke does short of choosing its successor.
func (l lowering) call(in *ir.Instr) sem.Value {
	b, target := l.b, l.stripCasts(l.args[0])
	g, isGlobal := target.Global()
	f, declared, name := l.funcs[g], defOf(l.m, target), callee(l.m, []ir.Operand{target})
	hasBody := isGlobal && f != nil && f.Entry() != ir.NoBlock
	facts := l.factsOf(l.f, l.body.alone)
	if facts.unknown != "" {
		b.Rely(unmodelled("the attribute " + facts.unknown))
	}
	l.t = l.f.typ.elems[0]
	l.readArguments(declared, hasBody, isMemoryIntrinsic.MatchString(name))
	l.bundles(in, name == "llvm.assume")
	var v sem.Value
	b.Classed(l.meta.class, func() {
		switch {
		case hasBody:
			v = l.withBody(f, facts)
		case declared.name == "asm":
			v = l.opaque(sem.Opaque{Name: "inline assembly", Event: true, Removable: !strings.Contains(declared.text, "sideeffect")})
		case isGlobal && (declared.name == "declare" || l.m.Globals[g].Def == nil):
			v = l.withoutBody(in, g)
		default:
			v = l.indirect(b.Operand(target)[0], facts)
		}
	})
	if own := l.f.before.in(l.f); !hasBody || own != declared.before.in(declared) {
		v = l.valueFactsOf(own).constrain(b, v)
	}
	return v
}

// stripCasts returns the function that a constant cast or an alias stands for, or else o.
func (s *semantics) stripCasts(o ir.Operand) ir.Operand {
	for range maxNesting {
		if f := defOf(s.m, o); f.name != "bitcast" && f.name != "alias" {
			break
		}
		o = s.m.Globals[o.N].Def.Args[0]
	}
	return o
}

var isMemoryIntrinsic = regexp.MustCompile(`^llvm\.mem(cpy|move|set)\.`)

// readArguments fills in the arguments as the call site's attributes make them.
// The alignment of an argument of memcpy and its kin counts only if it moves any bytes.
func (l *lowering) readArguments(declared *form, hasBody, movesBytes bool) {
	b, args := l.b, l.args[1:1+len(l.f.params)]
	l.values = make([]sem.Value, len(args))
	l.types = make([]*typ, len(args))
	for i, o := range args {
		l.types[i] = typeOf(l.m, l.m.TypeOf(b.Func(), o))
		if o.Kind == ir.Mention || l.types[i].is(metadataType) {
			continue
		}
		l.values[i] = b.Operand(o)
		facts := *l.paramFacts(l.f, i)
		if hasBody && l.paramFacts(l.f, i) == l.paramFacts(declared, i) { // the callee sees to it
			continue
		}
		if movesBytes && facts.align > 1 {
			length := b.Operand(args[2])[0]
			misaligned := b.Not(b.IsAligned(l.at(i), facts.align))
			b.FailIf(b.Select(b.Compare(sem.Equal, length, b.Like(length, 0)), b.Zero(sem.Bool), misaligned), sem.Misaligned)
			facts.align = 0
		}
		l.values[i] = facts.constrain(b, l.values[i])
	}
}

// bundles lowers the operand bundles of a call. Those of llvm.assume state attributes.
func (l lowering) bundles(in *ir.Instr, assumes bool) {
	b, rest := l.b, in.Args[1+len(l.f.params):]
	for _, bundle := range l.f.bundles {
		operands := rest[:bundle.operands]
		rest = rest[bundle.operands:]
		switch {
		case inertBundles[bundle.tag]:
		case !assumes || !assume(b, bundle.tag, b.Operands(operands)):
			b.Rely(unmodelled("the operand bundle " + bundle.tag))
		}
	}
}

// assume lowers a bundle of llvm.assume, and reports whether it knows the tag.
func assume(b *sem.Builder, tag string, x sem.Value) bool {
	isNull := func() sem.Reg { return b.Compare(sem.Equal, x[0], b.Zero(sem.Ptr)) }
	switch tag {
	case "noundef":
		for _, r := range x {
			b.RequireDefined(r)
		}
	case "nonnull":
		b.FailIf(isNull(), sem.FalseAssumption)
	case "dereferenceable":
		b.RequireBytes(x[0], b.Convert(x[1], sem.I64, false), 0)
	case "dereferenceable_or_null":
		b.RequireBytes(x[0], b.Select(isNull(), b.Zero(sem.I64), b.Convert(x[1], sem.I64, false)), 0)
	case "align":
		pointer := x[0]
		if len(x) > 2 {
			pointer = b.Offset(pointer, b.Negate(x[2]))
		}
		b.FailIf(isMisaligned(b, pointer, x[1]), sem.Misaligned)
	default:
		return false
	}
	return true
}

// isMisaligned reports whether a pointer lacks an alignment. One that is no power of two holds only of null.
func isMisaligned(b *sem.Builder, pointer, align sem.Reg) sem.Reg {
	if n, known := b.Known(align); known && n&(n-1) == 0 {
		return b.Not(b.IsAligned(pointer, int64(n)))
	}
	align = b.Convert(align, sem.I64, false)
	zero, below := b.Zero(sem.I64), b.Op(sem.Sub, align, b.Like(align, 1))
	isPower := b.Compare(sem.Equal, b.Op(sem.And, align, below), zero)
	mask := b.Select(isPower, below, b.Like(align, -1))
	return b.Compare(sem.Unequal, b.Op(sem.And, b.ConvertAddress(pointer, sem.I64), mask), zero)
}

// siteContract returns what the call itself promises.
func (l lowering) siteContract(facts *callFacts) sem.Contract {
	c := l.contractOf(l.f, facts, l.types)
	isTail := strings.HasPrefix(l.f.text, "tail") || strings.HasPrefix(l.f.text, "musttail")
	if isTail && !l.f.typ.variadic { // variable arguments lie among the locals of the caller
		c.Promise |= sem.NoCallerLocals
	}
	return c
}

// sameSignature reports whether two function types differ at most in what their pointers point to.
func sameSignature(x, y *typ) bool {
	alike := func(a, b *typ) bool { return a == b || a.is(pointerType) && b.is(pointerType) }
	return x.variadic == y.variadic && slices.EqualFunc(x.elems, y.elems, alike)
}

func (l lowering) withBody(f *ir.Func, facts *callFacts) sem.Value {
	head := l.head(f)
	if !sameSignature(head.typ, l.f.typ) {
		sem.Refuse("%s has another type", f.Name)
	}
	if head.typ.variadic && l.target.bigEndian {
		l.b.Rely(bigEndian)
	}
	if facts.convention != l.factsOfFunc(f).convention && !l.isForDevice() {
		l.b.Rely(unmodelled("a call with another convention than " + f.Name + " has"))
	}
	return l.b.CallUnder(l.overArea(l.siteContract(facts)), f, l.passed(), l.result())
}

func (l lowering) indirect(target sem.Reg, facts *callFacts) sem.Value {
	b := l.b
	if l.meta.callees != nil {
		listed := sem.Map(l.meta.callees, func(name string) sem.Reg {
			return b.Compare(sem.Equal, target, b.Operand(l.m.Funcs[l.m.FuncNamed(name[1:])].Global.Operand())[0])
		})
		b.FailIf(b.Not(b.Fold(sem.Or, listed)), sem.ValueOutOfRange)
	}
	o := l.outside("indirect", facts)
	o.Known = facts.unseen || l.isForDevice()
	o.Contract = l.overArea(o.Contract)
	return b.CallAddress(target, l.passed(), l.result(), o)
}

// outside describes a call to the outside, as far as the call site does.
func (l lowering) outside(name string, facts *callFacts) sem.Outside {
	o := sem.Outside{Name: name, Contract: l.siteContract(facts)}
	if facts.unseen {
		o.Assumed |= sem.NoUnwind
	}
	if l.meta.class != nil {
		o.Assumed |= otherMemory
		o.ArgumentsAlias = true
	}
	return o
}

// withoutBody lowers a call of an intrinsic, of a library function, or of the world outside.
// in is nil in a stub.
func (l lowering) withoutBody(in *ir.Instr, g ir.Global) sem.Value {
	b, def := l.b, l.m.Globals[g]
	declared := formOf(def.Def)
	own, all := l.factsOf(l.f, l.body.alone), l.factsOf(declared, false)
	if stem, ok := strings.CutPrefix(def.Name, "llvm."); ok {
		if v, ok := l.intrinsic(stem); ok {
			return v
		}
	} else if def.Name != "free" || !all.promise.Has(sem.NoWrites) {
		if v, ok := l.library(def.Name); ok {
			return l.fromLibrary(def.Name, v)
		}
	}
	o := l.outside(spell('@', def.Symbol), own)
	o.Contract = *o.Contract.With(new(l.contractOf(declared, all, l.types)))
	o.Known = all.unseen || own.allocates || all.allocates || knownToCompilers.MatchString(def.Name)
	if o.Contract.Promise&hiddenMemory == sem.NoHiddenRead { // to repeat it changes nothing
		o.Known = true
	}
	if all.promise == 0 && describedByCompilers[def.Name] {
		o.Assumed |= sem.NoWrites | sem.NoUnwind
	}
	if declared.typ != nil && !declared.typ.variadic && !sameSignature(declared.typ, l.f.typ) {
		b.Rely(unmodelled("a call with another type than " + o.Name + " has"))
	}
	if def.Def == nil {
		b.Rely(sem.Approximation{Kind: sem.NotShown, Subject: o.Name})
	} else if all.unknown != "" {
		b.Rely(unmodelled("the attribute " + all.unknown))
	}
	if in != nil && endsBlock(b.Block(), in) {
		o.Assumed |= sem.NoReturn
	}
	if l.isForDevice() || strings.HasPrefix(def.Name, "llvm.") || strings.HasPrefix(def.Name, "dx.op.") {
		return l.uninterpreted(in, o)
	}
	if own.addsNoPoison || all.addsNoPoison {
		b.Rely(unmodelled("the attribute nocreateundeforpoison"))
	}
	o.SizeFactors = l.sizeFactors(slices.Concat(all.sizeParams, own.sizeParams[min(len(all.sizeParams), len(own.sizeParams)):]))
	var returned, align sem.Value
	for i := range l.values {
		facts := l.paramFacts(declared, i)
		if t := cmp.Or(byval(l.f, i), byval(declared, i)); t != nil {
			l.values[i] = sem.Value{l.copyOf(b, l.at(i), t, 0)}
		} else {
			l.values[i] = facts.constrain(b, l.values[i])
		}
		if facts.alignsResult || l.paramFacts(l.f, i).alignsResult {
			align = l.values[i]
		}
		if (facts.returned || l.paramFacts(l.f, i).returned) && slices.Equal(b.TypeOf(l.values[i]), l.result()) {
			returned = l.values[i]
		}
	}
	v := b.Outside(o, l.all(), l.result())
	if returned != nil {
		v = returned
	}
	if o.SizeFactors != nil {
		b.RequireDefined(v[0])
	}
	if align != nil && l.t.is(pointerType) {
		v = sem.Value{b.PoisonIf(isMisaligned(b, v[0], align[0]), v[0])}
	}
	return l.valueFactsOf(declared.before.in(declared)).constrain(b, v)
}

// fromLibrary returns the result of a library function, given the one that it has if it succeeds.
func (l lowering) fromLibrary(name string, v sem.Value) sem.Value {
	b := l.b
	hasPointer := slices.ContainsFunc(l.types, func(t *typ) bool { return t.is(pointerType) })
	if l.target.bigEndian && hasPointer && !usesOnlyBytes.MatchString(name) {
		b.Rely(bigEndian)
	}
	if name == "malloc" || name == "calloc" {
		return sem.Value{b.Select(b.AllocationFails(), b.Zero(sem.Ptr), v[0])}
	}
	return v
}

// usesOnlyBytes matches library functions to which the byte order of the target does not matter.
var usesOnlyBytes = regexp.MustCompile(`^(mem\w+|bcmp|strn?(len|cmp|cpy|cat)|strr?chr|puts|printf|free|realloc)$`)

// sizeFactors returns the arguments that an allocsize names, or nil if they make no sense.
func (l lowering) sizeFactors(params []string) (factors sem.Value) {
	for _, param := range params {
		i := number(param)
		if i < 0 || i >= int64(len(l.values)) || !l.types[i].is(intType) || !l.t.is(pointerType) {
			return nil
		}
		factors = append(factors, l.at(int(i)))
	}
	return factors
}

func byval(f *form, i int) *typ {
	if i < len(f.params) {
		return f.params[i].byval
	}
	return nil
}

// endsBlock reports whether only an unreachable follows a call.
func endsBlock(b *ir.Block, in *ir.Instr) bool {
	n := len(b.Instrs)
	return n > 1 && b.Instrs[n-2] == in && b.Instrs[n-1].Kind == ir.Unreachable
}

// uninterpreted lowers an intrinsic or a built-in whose meaning is not known.
func (l lowering) uninterpreted(in *ir.Instr, o sem.Outside) sem.Value {
	b, promise := l.b, o.Contract.Promise
	op := sem.Opaque{Name: o.Name, Event: !promise.Has(sem.NoWrites), Removable: o.Known}
	isBuiltIn := strings.HasPrefix(o.Name, "@llvm.") || strings.HasPrefix(o.Name, "@dx.op.")
	if in != nil && in.Effect == ir.Convergent && (isBuiltIn || len(l.f.bundles) > 0) {
		b.Converge(op.Name, l.all())
	}
	if promise.Has(sem.NoReturn) || o.Assumed.Has(sem.NoReturn) && op.Event {
		b.Halt(op.Name, l.all(), false)
		return sem.Map(l.result(), b.Undef)
	}
	return l.opaque(op)
}

var clauseWord = regexp.MustCompile(`\b(catch|filter|cleanup)\b`)

func (l lowering) landingPad() sem.Value {
	var clauses string
	var types sem.Value
	next := 0
	for _, word := range clauseWord.FindAllString(l.f.text[:l.f.attached], -1) {
		switch word {
		case "cleanup":
			clauses += host.CleanupClause
			continue
		case "catch":
			clauses += host.CatchClause
			types = append(types, l.at(next))
		default:
			clauses += host.FilterClause
			if len(l.arg(next)) > 0 {
				sem.Refuse("exception specifications are not modelled")
			}
		}
		next++
	}
	if len(l.result()) != 2 {
		sem.Refuse("it does not give a pointer and a selector")
	}
	return l.b.Host(host.LandingPad, clauses, types, l.result())
}
