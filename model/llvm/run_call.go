package llvm

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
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
	l.readArguments(declared, hasBody, isMemoryIntrinsic().MatchString(name))
	l.bundles(in, name == "llvm.assume")
	var v sem.Value
	b.Classed(l.meta.class, func() {
		switch {
		case isGlobal && l.isAbsent(g):
			b.Fail(sem.CallsNull)
			v = sem.Map(l.result(), b.Undef)
		case hasBody:
			v = l.withBody(f, facts)
		case declared.name == "asm":
			v = l.opaque(sem.Opaque{Name: "inline assembly", Event: true,
				Removable: !strings.Contains(declared.text, "sideeffect")})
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

var isMemoryIntrinsic = lazy.Regexp(`^llvm\.mem(cpy|move|set)\.`)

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
			isEmpty := b.Compare(sem.Equal, length, b.Like(length, 0))
			b.FailIf(b.Select(isEmpty, b.Zero(sem.Bool), misaligned), sem.Misaligned)
			facts.align = 0
		}
		l.values[i] = facts.constrain(b, l.values[i])
	}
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
		if l.pieced { // the callee may have changed since it was shown
			l.b.Rely(unmodelled("a call with another convention than " + f.Name + " has"))
		} else {
			l.b.Fail(sem.OtherConvention)
		}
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

var clauseWord = lazy.Regexp(`\b(catch|filter|cleanup)\b`)

func (l lowering) landingPad() sem.Value {
	var clauses []string
	var types sem.Value
	next := 0
	for _, word := range clauseWord().FindAllString(l.f.text[:l.f.attached], -1) {
		switch word {
		case "cleanup":
			clauses = append(clauses, host.CleanupClause)
			continue
		case "catch":
			clauses = append(clauses, host.CatchClause)
			types = append(types, l.at(next))
		default:
			clauses = append(clauses, host.FilterClause)
			if len(l.arg(next)) > 0 {
				sem.Refuse("exception specifications are not modelled")
			}
		}
		next++
	}
	if len(l.result()) != 2 {
		sem.Refuse("it does not give a pointer and a selector")
	}
	return l.b.Host(host.LandingPad, strings.Join(clauses, ""), types, l.result())
}
