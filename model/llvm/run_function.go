package llvm

import (
	"math"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// A function is what is known of the one being lowered.
type function struct {
	*callFacts
	handles  *handles // made when an operation of DXIL needs it
	alone    bool     // see Piece
	result   *valueFacts
	returned sem.Value         // the parameter that it promises to return
	varargs  sem.Reg           // where the arguments lie that it has no parameters for
	scoped   map[ir.Value]bool // the allocas that have a lifetime.start
}

func (s *semantics) begin(f *ir.Func) {
	head := s.head(f)
	s.body = function{
		callFacts: s.factsOfFunc(f), alone: s.d.info(f).alone, result: s.valueFactsOf(head.before.in(head)),
	}
}

// paramFacts returns what a function or a call says of one parameter.
func (s *semantics) paramFacts(f *form, i int) *valueFacts {
	if i >= len(f.params) {
		return s.valueFactsOf("")
	}
	return s.valueFactsOf(f.params[i].attributes.in(f))
}

// contractOf returns the promises of a function or a call whose parameters have some types.
func (s *semantics) contractOf(f *form, facts *callFacts, params []*typ) sem.Contract {
	c := sem.Contract{Promise: facts.promise}
	if s.valueFactsOf(f.before.in(f)).Promise.Has(sem.NoAlias) {
		c.Promise |= sem.FreshResult
	}
	cell := 0
	for i, t := range params {
		p := s.paramFacts(f, i).ParamContract
		if t.is(pointerType) && (p.Promise != 0 || p.Initializes != nil || p.Copied) {
			c.Params = append(c.Params, make([]sem.ParamContract, cell-len(c.Params))...)
			c.Params = append(c.Params, p)
		}
		for _, scalar := range s.scalars(t) {
			cell += scalar.Limbs()
		}
	}
	return c
}

func (s *semantics) Declared(name string) sem.Contract {
	f := s.named()[strings.Trim(strings.TrimPrefix(name, "@"), `"`)]
	if f == nil || f.Entry() != ir.NoBlock {
		return sem.Contract{}
	}
	head := s.head(f)
	params := head.typ.elems[1:]
	c := s.contractOf(head, s.factsOf(head, false), params)
	if s.valueFactsOf(head.before.in(head)).noUndef {
		c.DefinedResults = math.MaxUint64
	}
	cell := 0
	for i, t := range params {
		for _, scalar := range s.scalars(t) {
			if s.paramFacts(head, i).noUndef {
				c.DefinedArguments |= sem.Mask(scalar.Limbs()) << cell
			}
			cell += scalar.Limbs()
		}
	}
	return c
}

func (s *semantics) Enter(b *sem.Builder, params []sem.Value) (sem.Contract, []sem.Value) {
	f := b.Func()
	head := s.head(f)
	s.begin(f)
	if s.body.unknown != "" {
		b.Rely(unmodelled("the attribute " + s.body.unknown))
	}
	if s.body.nullIsValid {
		b.AllowNull()
	}
	if s.body.mustProgress {
		b.MustProgress()
	}
	if head.typ.variadic {
		s.body.varargs = b.HiddenParam(sem.Ptr)
	} else if head.linkage == "available_externally" {
		b.IsCopy()
	}
	for i := range params {
		facts := s.paramFacts(head, i)
		if t := head.params[i].byval; t != nil {
			params[i] = sem.Value{s.copyOf(b, params[i][0], t, facts.align)}
			if facts.Promise.Has(sem.NoWrite) {
				b.Invariant(params[i][0])
			}
		}
		params[i] = facts.constrain(b, params[i])
		s.requirePointee(b, head.params[i].pointee, params[i])
		if facts.returned {
			s.body.returned = params[i]
		}
	}
	s.findScoped(f)
	contract := s.contractOf(head, s.body.callFacts, head.typ.elems[1:])
	if isKernel(head) { // a pointer from its kernarg segment is an argument too
		contract.Promise &^= otherMemory
	}
	return contract, params
}

// requirePointee makes it undefined behaviour unless a pointer leads to room for a t, if there is a t.
func (s *semantics) requirePointee(b *sem.Builder, t *typ, pointer sem.Value) {
	if t == nil || t.kind == unseenType || t.kind == opaqueType {
		return
	}
	b.RequireBytes(pointer[0], b.Const(sem.I64, uint64(s.shape(t).size)), 0)
}

// copyOf returns a local copy of an argument that is passed by value.
func (s *semantics) copyOf(b *sem.Builder, pointer sem.Reg, t *typ, align int64) sem.Reg {
	size := b.Const(sem.I64, uint64(s.shape(t).size))
	if align > 1 {
		b.FailIf(b.Not(b.IsAligned(pointer, align)), sem.Misaligned)
	}
	local := b.AllocateAligned(size, max(align, s.preferredAlign(t)), false)
	b.Copy(local, pointer, size)
	return local
}

// findScoped notes the allocas that are dead until their lifetime starts.
func (s *semantics) findScoped(f *ir.Func) {
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			if formOf(in).class != callOp || !strings.HasPrefix(callee(s.m, in.Args), "llvm.lifetime.start") {
				continue
			}
			if v, ok := in.Args[len(in.Args)-1].Value(); ok && !s.d.typedPointers && len(in.Args) == 2 {
				if s.body.scoped == nil {
					s.body.scoped = map[ir.Value]bool{}
				}
				s.body.scoped[v] = true
			}
		}
	}
}

func (s *semantics) Leave(b *sem.Builder, v sem.Value) sem.Value {
	for i, promised := range s.body.returned[:min(len(s.body.returned), len(v))] {
		if bits := (sem.Scalar{Bits: b.Scalar(promised).Bits}); promised != v[i] {
			want, got := b.Freeze(b.Retype(promised, bits)), b.Freeze(b.Retype(v[i], bits))
			b.FailIf(b.Compare(sem.Unequal, want, got), sem.ReturnsAnother)
		}
	}
	result := *s.body.result
	result.need |= sem.Lasting
	return result.constrain(b, v)
}

func (s *semantics) Merge(b *sem.Builder, phi *ir.Instr, v sem.Value) sem.Value {
	l := lowering{semantics: s, b: b, f: formOf(phi)}
	if !l.has(fastMath) {
		return v
	}
	b.Floats = l.floatRules()
	return sem.Map(v, func(x sem.Reg) sem.Reg { return l.assuming(l.looseZero(x), nil) })
}

func (s *semantics) Stub(b *sem.Builder, params []sem.Value) sem.Value {
	f := b.Func()
	head := s.head(f)
	s.begin(f)
	l := lowering{
		semantics: s, b: b, f: &form{typ: head.typ, detail: noDetail}, values: params, types: head.typ.elems[1:],
		t: head.typ.elems[0],
	}
	l.meta = new(attachments)
	b.Floats = l.floatRules()
	return l.withoutBody(nil, f.Global)
}
