package llvm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

// outside describes a call to the outside, as far as the call site does.
func (l lowering) outside(name string, facts *callFacts) sem.Outside {
	o := sem.Outside{Name: name, Contract: l.siteContract(facts), MustEnd: facts.unseen || facts.mustProgress}
	o.Detail = l.detailOfCall()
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
	def := l.m.Globals[g]
	outside := func() sem.Value { return l.callOutside(in, g) }
	if stem, ok := strings.CutPrefix(def.Name, "llvm."); ok {
		if v, ok := l.intrinsic(stem); ok {
			return v
		}
	} else if strings.HasPrefix(def.Name, "dx.op.") {
		if v, ok := l.dxilOperation(in, def.Name); ok {
			return v
		}
	} else if def.Name != "free" || !l.factsOf(formOf(def.Def), false).promise.Has(sem.NoWrites) {
		if v, ok := l.library(def.Name, outside); ok {
			return l.fromLibrary(def.Name, v)
		}
	}
	return outside()
}

// callOutside lowers a call of a function whose meaning is not known.
func (l lowering) callOutside(in *ir.Instr, g ir.Global) sem.Value {
	b, def := l.b, l.m.Globals[g]
	declared := formOf(def.Def)
	own, all := l.factsOf(l.f, l.body.alone), l.factsOf(declared, false)
	o := l.outside(spell('@', def.Symbol), own)
	o.Contract = *o.Contract.With(new(l.contractOf(declared, all, l.types)))
	o.Known = all.unseen || own.allocates || all.allocates || knownToCompilers().MatchString(def.Name)
	o.Known = o.Known || def.Name == "free" // whatever its declaration says
	o.MustEnd = o.MustEnd || all.mustProgress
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
	o.SizeFactors = l.sizeFactors(all.sizeParams)
	if own.sizeParams != nil {
		o.SizeFactors = l.sizeFactors(own.sizeParams)
	}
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
	if l.target.bigEndian && hasPointer && !usesOnlyBytes().MatchString(name) {
		b.Rely(bigEndian)
	}
	if name == "malloc" || name == "calloc" {
		return sem.Value{b.Select(b.AllocationFails(), b.Zero(sem.Ptr), v[0])}
	}
	return v
}

// usesOnlyBytes matches library functions to which the byte order of the target does not matter.
var usesOnlyBytes = lazy.Regexp(`^(mem\w+|bcmp|strn?(len|cmp|cpy|cat)|strr?chr|puts|printf|free|realloc)$`)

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
