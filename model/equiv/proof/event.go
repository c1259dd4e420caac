package proof

import (
	"reflect"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
)

// meet checks that both functions have the same event, and goes on after it.
func (s *simulation) meet(x, y *operation) *Failure {
	if reason, subject := s.compareEvents(x, y); reason != NoReason {
		return s.fail(reason, subject)
	}
	for i, r := range x.reads {
		if !s.holds(s.refines(s.get(earlier, r), s.get(later, y.reads[i]))) {
			return s.fail(ValueDiffers, s.nameOfEither(r, y.reads[i]))
		}
	}
	if x.Op != sem.OpCastAddress {
		if !s.storesAgree(x.Op == sem.OpReturn) {
			return s.fail(MemoryDiffers, "")
		}
		s.forgetMemory()
	}
	if x.ends() {
		return nil
	}
	s.events++
	for side := range s.sides {
		s.sides[side].work, s.sides[side].decisions = nil, 0
	}
	if failure := s.unwind(x, y); failure != nil || s.promiseOf(x).Has(sem.NoReturn) {
		return failure
	}
	for i, r := range x.writes {
		name := symbol{kind: resultSymbol, n: [2]int64{int64(s.events), int64(i)}}
		v := s.unknown(name, s.bodies[earlier].scalars[r])
		s.set(earlier, r, v)
		s.set(later, y.writes[i], v)
	}
	s.sides[earlier].index++
	s.sides[later].index++
	return s.explore()
}

func (s *simulation) nameOfEither(x, y sem.Reg) string {
	if name := s.bodies[earlier].nameOf(x); name != "" {
		return name
	}
	return s.bodies[later].nameOf(y)
}

// unwind follows the path on which an event throws.
func (s *simulation) unwind(x, y *operation) *Failure {
	if !x.mayThrow() {
		return nil
	}
	g, h := s.bodies[earlier].HandlerAt(x.pc), s.bodies[later].HandlerAt(y.pc)
	switch {
	case g == nil && h == nil, g != nil && g.Edge == sem.NoEdge, s.promiseOf(x).Has(sem.NoUnwind):
		return nil
	case g == nil || h == nil || h.Edge == sem.NoEdge:
		return s.fail(EffectsDiffer, "")
	}
	here := s.save()
	defer s.restore(here)
	s.take(later, h.Edge)
	return s.fork(earlier, []exit{{g.Edge, smt.True}}, s.enter)
}

// promiseOf returns what the earlier function promises of one of its events.
func (s *simulation) promiseOf(o *operation) sem.Promise {
	switch fn := s.funcs[earlier]; o.Op {
	case sem.OpOutside:
		if !fn.Outsides[o.Aux].Indirect {
			return fn.Outsides[o.Aux].Contract.Promise
		}
	case sem.OpCall:
		if site := &fn.Calls[o.Aux]; site.Callee != nil {
			return site.Contract.Promise | site.Callee.Contract.Promise
		}
	}
	return 0
}

// compareEvents says how two events differ in what is not their operands, or returns NoReason.
// Tables are compared whole, so a field that sem gains counts without a word here.
func (p *pairing) compareEvents(x, y *operation) (Reason, string) {
	f, g := p.funcs[earlier], p.funcs[later]
	switch {
	case x.Op == sem.OpUnsupported:
		return NotModelled, textAt(p.programs[earlier], f, x.pc)
	case y.Op == sem.OpUnsupported:
		return NotModelled, textAt(p.programs[later], g, y.pc)
	case x.Op == sem.OpRely && !isUnshown(x.approximation):
		return NotModelled, x.approximation.String()
	case y.Op == sem.OpRely && x.approximation != y.approximation:
		return NotModelled, y.approximation.String()
	case x.Op != y.Op || x.Flags != y.Flags || x.remark != y.remark || len(x.reads) != len(y.reads):
		return EffectsDiffer, ""
	case !slices.EqualFunc(x.writes, y.writes, func(a, b sem.Reg) bool { return f.Scalars[a] == g.Scalars[b] }):
		return EffectsDiffer, ""
	}
	same := x.Aux == y.Aux && anyOf(x.Scalar()) == anyOf(y.Scalar())
	switch x.Op {
	case sem.NoOp:
		p.assumeOfMark(x)
	case sem.OpRely:
		p.assumed |= UnshownIsUnchanged
	case sem.OpLoad, sem.OpStore:
		same = same && p.classes.match(f.Classes[x.C], g.Classes[y.C])
	case sem.OpClass:
		same = p.classes.match(f.Classes[x.Aux], g.Classes[y.Aux])
	case sem.OpOpaque:
		a, b := f.Opaques[x.Aux], g.Opaques[y.Aux]
		b.Args, b.Results = a.Args, a.Results
		b.Approx = a.Approx
		same = reflect.DeepEqual(a, b)
		p.assumed |= OutsideRepeats
	case sem.OpHost:
		a, b := f.Hosts[x.Aux], g.Hosts[y.Aux]
		b.Sites = a.Sites
		b.Args, b.Results = a.Args, a.Results
		same = reflect.DeepEqual(a, b)
	case sem.OpConverge:
		a, b := f.Convergences[x.Aux], g.Convergences[y.Aux]
		b.Args, b.Given = a.Args, a.Given
		same = reflect.DeepEqual(a, b)
		p.assumed |= LanesMeetAlike
	case sem.OpBarrier:
		p.assumed |= LanesMeetAlike
	case sem.OpOutside:
		return p.compareOutsides(f.Outsides[x.Aux], g.Outsides[y.Aux])
	case sem.OpCall, sem.OpReturn:
		return p.compareCalls(f.Calls[x.Aux], g.Calls[y.Aux])
	}
	if !same {
		return EffectsDiffer, ""
	}
	return NoReason, ""
}

func (p *pairing) assumeOfMark(mark *operation) {
	if len(mark.writes) > 0 {
		p.assumed |= OutsideRepeats
	}
	if mark.converges {
		p.assumed |= LanesMeetAlike
	}
}

func isUnshown(a sem.Approximation) bool {
	return a.Kind == sem.NotShown || a.Kind == sem.InitializedElsewhere
}

func (p *pairing) compareOutsides(a, b sem.OutsideCall) (Reason, string) {
	if a.Name == b.Name && !implies(a.Contract, b.Contract) {
		return NewPromise, b.Name
	}
	if a.Assumed != 0 || a.ArgumentsAlias {
		p.assumed |= UnshownIsUnchanged
	}
	p.assumed |= OutsideRepeats
	b.Args, b.Results = a.Args, a.Results
	b.Approx, b.Contract = a.Approx, a.Contract
	b.SizeFactors = a.SizeFactors
	if !reflect.DeepEqual(a, b) {
		return EffectsDiffer, ""
	}
	if p.programs[earlier].Defines(a.Name) != p.programs[later].Defines(a.Name) {
		return NotModelled, a.Name
	}
	return NoReason, ""
}

func (p *pairing) compareCalls(a, b sem.CallSite) (Reason, string) {
	callees := [2]*sem.Func{a.Callee, b.Callee}
	if (a.Callee == nil) != (b.Callee == nil) || a.Callee != nil && !p.mayBeOne(a.Callee, b.Callee) {
		return EffectsDiffer, ""
	}
	promised := &a.Contract
	if a.Callee != nil {
		promised = promised.With(&a.Callee.Contract)
	}
	if !implies(*promised, b.Contract) {
		return NewPromise, ""
	}
	b.Args, b.Results = a.Args, a.Results
	b.Callee, b.Target = nil, a.Target
	b.Length, b.Contract = a.Length, a.Contract
	a.Callee = nil
	if !reflect.DeepEqual(a, b) {
		return EffectsDiffer, ""
	}
	if callees[earlier] != nil && !slices.Contains(p.callees, callees) {
		p.callees = append(p.callees, callees)
	}
	return NoReason, ""
}

// mayBeOne reports whether two callees are worth pairing: they have one name, or the earlier's is gone.
func (p *pairing) mayBeOne(x, y *sem.Func) bool {
	return x.Source.Name == y.Source.Name || p.programs[later].Module.FuncNamed(x.Source.Name) < 0
}

// implies reports whether one contract promises all that another does.
func implies(a, b sem.Contract) bool {
	for i := range max(len(a.Params), len(b.Params)) {
		x, y := a.Param(i), b.Param(i)
		if !x.Promise.Has(y.Promise) {
			return false
		}
		y.Promise = x.Promise
		if y.Initializes == nil {
			y.Initializes = x.Initializes
		}
		if !reflect.DeepEqual(x, y) {
			return false
		}
	}
	kept := a.Promise.Has(b.Promise)
	b.Promise, b.Params = a.Promise, a.Params
	return kept && reflect.DeepEqual(a, b)
}

// A classMap pairs the types of two programs' accesses, each with at most one of the other.
type classMap [2]map[*sem.TypeNode]*sem.TypeNode

// match reports whether a later access promises just what an earlier does.
func (m classMap) match(x, y *sem.AccessClass) bool {
	if x == nil || y == nil {
		return x == y
	}
	a, b := *x, *y
	a.Type, b.Type = nil, nil
	a.Fields, b.Fields = nil, nil
	sameField := func(f, g sem.AccessField) bool {
		return f.Offset == g.Offset && f.Size == g.Size && m.match(f.Class, g.Class)
	}
	if !slices.EqualFunc(x.Fields, y.Fields, sameField) {
		return false
	}
	if x.Type == nil || y.Type == nil {
		return x.Type == y.Type && reflect.DeepEqual(a, b)
	}
	sameType := m.pair(x.Type.Base, y.Type.Base) && m.pair(x.Type.Access, y.Type.Access)
	return sameType && x.Type.Offset == y.Type.Offset && reflect.DeepEqual(a, b)
}

func (m classMap) pair(x, y *sem.TypeNode) bool {
	if x == nil || y == nil {
		return x == y
	}
	if m[earlier][x] != nil || m[later][y] != nil {
		return m[earlier][x] == y
	}
	m[earlier][x], m[later][y] = y, x
	same := slices.EqualFunc(x.Fields, y.Fields, func(a, b sem.TypeField) bool {
		return a.Offset == b.Offset && m.pair(a.Type, b.Type)
	})
	if !same {
		delete(m[earlier], x)
		delete(m[later], y)
	}
	return same
}
