package proof

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file compares what lies around the code of two functions: their promises,
// their annotations, and the variables that they use.

// understood lists the fields of sem.Func that a proof accounts for, or that have
// no bearing on a run. Any other must be equal.
var understood = []string{
	"Source", "Facts", "Code", "Template", "Scalars", "Values", "Constants", "Params", "Starts", "Positions",
	"Contract", "Refused", "FoldsAddresses", "Unfolded", "Settable",
	"Edges", "Switches", "Calls", "Opaques", "Outsides", "Classes", "Handlers",
	"Hosts", "Convergences", "Refusals",
}

var otherFields = func() (indices []int) {
	for field := range reflect.TypeFor[sem.Func]().Fields() {
		if field.IsExported() && !slices.Contains(understood, field.Name) {
			indices = append(indices, field.Index[0])
		}
	}
	return indices
}()

func (p *pairing) compareFrames() *Failure {
	f, g := p.funcs[earlier], p.funcs[later]
	for side, fn := range p.funcs {
		if i := slices.IndexFunc(fn.Code, func(in sem.Instr) bool { return !isKnown[in.Op] }); i >= 0 {
			return p.failureOf(NotModelled, textAt(p.programs[side], fn, int32(i)))
		}
		if fn.FoldsAddresses {
			return p.failureOf(NotModelled, "a constant that is computed from an address")
		}
	}
	for _, i := range otherFields {
		x, y := reflect.ValueOf(f).Elem().Field(i), reflect.ValueOf(g).Elem().Field(i)
		if !reflect.DeepEqual(x.Interface(), y.Interface()) {
			return p.failureOf(GlobalDiffers, "")
		}
	}
	sameType := func(x, y sem.Reg) bool { return f.Scalars[x] == g.Scalars[y] }
	if !slices.EqualFunc(f.Params, g.Params, sameType) {
		return p.failureOf(GlobalDiffers, "")
	}
	if failure := p.compareAnnotations(); failure != nil {
		return failure
	}
	promised := f.Contract
	promised.Promise |= evident(g)
	if !implies(promised, g.Contract) {
		return p.failureOf(NewPromise, "")
	}
	p.restrictsReads = g.Contract.Promise&(sem.NoArgumentRead|sem.NoOtherRead) != 0 ||
		slices.ContainsFunc(g.Contract.Params, func(c sem.ParamContract) bool {
			return c.Promise&(sem.NoRead|sem.NoAlias) != 0 || c.Initializes != nil
		})
	return p.compareVariables()
}

var isKnown = func() (known [256]bool) {
	for op := range forms {
		known[op] = true
	}
	return known
}()

func (p *pairing) compareAnnotations() *Failure {
	for side, fn := range p.funcs {
		p.annotations[side] = p.programs[side].Annotations(fn.Source)
	}
	x, y := &p.annotations[earlier], &p.annotations[later]
	isShared := p.funcs[earlier].Source == p.funcs[later].Source // our passes share what they leave alone
	if unmodelled := cmp.Or(x.Unmodelled, y.Unmodelled); unmodelled != "" && !isShared {
		return p.failureOf(NotModelled, unmodelled)
	}
	slices.Sort(x.Promises)
	for _, promise := range y.Promises {
		if _, kept := slices.BinarySearch(x.Promises, promise); !kept {
			return p.failureOf(AddsPromise, promise)
		}
	}
	if len(x.Settings) != len(y.Settings) { // they are in two languages
		return p.failureOf(GlobalDiffers, "")
	}
	for i, setting := range x.Settings {
		if setting.Unshown || y.Settings[i].Unshown {
			p.assumed |= UnshownIsUnchanged
		} else if setting != y.Settings[i] {
			return p.failureOf(SettingDiffers, setting.Subject)
		}
	}
	p.nullIsNoObject = x.NullIsNoObject
	if x.Specialized {
		p.assumed |= DefaultConstants
	}
	return nil
}

// isOrdered reports whether no access to memory may be dropped, added or moved.
func (p *pairing) isOrdered() bool {
	isVolatile := func(in sem.Instr) bool { return in.Op == sem.OpVolatile }
	return p.annotations[earlier].Volatile || slices.ContainsFunc(p.funcs[earlier].Code, isVolatile) ||
		slices.ContainsFunc(p.funcs[later].Code, isVolatile)
}

// evident returns the promises that a function keeps because it has no operation that could break them.
func evident(fn *sem.Func) sem.Promise {
	kept := sem.NoReads | sem.NoWrites | sem.NoUnwind | sem.WillReturn | sem.NoFree | sem.NoRecurse
	for _, in := range fn.Code {
		switch {
		case in.Op == sem.OpLoad:
			kept &^= sem.NoArgumentRead | sem.NoOtherRead
		case in.Op == sem.OpStore:
			kept &^= sem.NoArgumentWrite | sem.NoOtherWrite
		case forms[in.Op].role == event && in.Op != sem.OpReturn && in.Op != sem.OpAlloca && in.Op != sem.OpUnsupported:
			return 0
		}
	}
	if slices.ContainsFunc(fn.Edges, func(e sem.Edge) bool { return e.PC <= fn.Starts[e.From] }) {
		kept &^= sem.WillReturn
	}
	return kept
}

// compareVariables checks that each variable that the later function can name is
// as it was, and pairs the functions whose addresses it takes.
func (p *pairing) compareVariables() *Failure {
	fn, program := p.funcs[later], p.programs[later]
	var work []*sem.Global
	seen := map[*sem.Global]bool{nil: true}
	add := func(c sem.Cell) {
		if g := program.VariableAt(c); !seen[g] {
			seen[g] = true
			work = append(work, g)
		}
	}
	for _, c := range fn.Template {
		add(c)
	}
	for ; len(work) > 0; work = work[1:] {
		g, old := work[0], p.twinOf(work[0])
		if old == nil || slices.ContainsFunc(g.Initial, func(i sem.Initializer) bool { return p.isRenamed(i.Cell) }) {
			return p.failureOf(GlobalDiffers, g.Name)
		}
		approximation := program.Approximation(g.Approx)
		estimated := slices.ContainsFunc(g.Initial, func(i sem.Initializer) bool { return !isExact(program, i.Cell) })
		switch {
		case estimated || g.FoldsAddresses || !approximation.IsExact() && !isUnshown(approximation):
			return p.failureOf(NotModelled, "the contents of "+g.Name)
		case !approximation.IsExact():
			p.assumed |= UnshownIsUnchanged
		}
		if g.Callee != nil {
			p.callees = append(p.callees, [2]*sem.Func{old.Callee, g.Callee})
		}
		for _, initial := range g.Initial {
			add(initial.Cell)
		}
	}
	return nil
}

// twinOf returns the earlier variable that a later one is, or nil. A constant that the outside cannot name
// is known by its contents and not by its number, since a compiler numbers strings in the order in which it meets them.
func (p *pairing) twinOf(g *sem.Global) *sem.Global {
	variables := p.programs[earlier].ByID
	if id, ok := p.twins[later][g.ID]; ok {
		return variables[id]
	}
	fits := func(id uint32) bool {
		return variables[id] != nil && p.twins[earlier][id] == 0 && p.sameVariable(variables[id], g)
	}
	ids := []uint32{g.ID}
	if isAnonymous(g) && !fits(g.ID) {
		ids = slices.Sorted(maps.Keys(variables))
		p.work += len(ids)
	}
	i := slices.IndexFunc(ids, fits)
	if i < 0 {
		return nil
	}
	p.twins[later][g.ID], p.twins[earlier][ids[i]] = ids[i], g.ID
	return variables[ids[i]]
}

func isAnonymous(g *sem.Global) bool { return g.ReadOnly && !g.IsNamed() }

// isRenamed reports whether a constant of the later program points into a variable that had another id, or none.
func (p *pairing) isRenamed(c sem.Cell) bool {
	g := p.programs[later].VariableAt(c)
	return g != nil && (p.twinOf(g) == nil || p.twinOf(g).ID != g.ID)
}

func (p *pairing) sameVariable(x, y *sem.Global) bool {
	a, b := x.Variable, y.Variable
	if isAnonymous(x) {
		const numbering = ".0123456789"
		a.Name, b.Name = strings.TrimRight(a.Name, numbering), strings.TrimRight(b.Name, numbering)
	}
	a.Func, b.Func = nil, nil
	alike := (x.Callee == nil) == (y.Callee == nil) && x.FoldsAddresses == y.FoldsAddresses &&
		p.programs[earlier].Approximation(x.Approx) == p.programs[later].Approximation(y.Approx)
	return alike && reflect.DeepEqual(a, b) && slices.Equal(x.Initial, y.Initial)
}

// areIdentical reports whether both functions have the same code, which is much quicker than a simulation.
func (p *pairing) areIdentical() bool {
	f, g := p.funcs[earlier], p.funcs[later]
	sameEdge := func(x, y sem.Edge) bool {
		return x.PC == y.PC && slices.Equal(x.Src, y.Src) && slices.Equal(x.Dst, y.Dst)
	}
	samePosition := func(x, y sem.Position) bool { return x.PC == y.PC }
	sameCell := func(x, y sem.Cell) bool { return x == y && isExact(p.programs[later], y) && !p.isRenamed(y) }
	alike := len(f.Code) == len(g.Code) && slices.Equal(f.Params, g.Params) && slices.Equal(f.Scalars, g.Scalars) &&
		slices.EqualFunc(f.Template, g.Template, sameCell) && slices.EqualFunc(f.Edges, g.Edges, sameEdge) &&
		maps.Equal(f.Settable, g.Settable) && slices.Equal(p.finiteStarts(earlier), p.finiteStarts(later)) &&
		slices.Equal(f.Handlers, g.Handlers) && slices.EqualFunc(f.Positions, g.Positions, samePosition)
	for n := 0; alike && n < len(f.Positions); n++ {
		x, _ := markAt(p.programs[earlier], f, n)
		y, _ := markAt(p.programs[later], g, n)
		alike = x.remark == y.remark && slices.Equal(x.reads, y.reads) && slices.Equal(x.writes, y.writes)
	}
	for pc := 0; alike && pc < len(f.Code); pc++ {
		alike = p.areIdenticalAt(int32(pc))
	}
	return alike
}

func (p *pairing) areIdenticalAt(pc int32) bool {
	f, g := p.funcs[earlier], p.funcs[later]
	x, y := f.Code[pc], g.Code[pc]
	switch {
	case x.Op == sem.OpTest:
		x.Aux = y.Aux
	case x.Op == sem.OpSuspect:
		p.assumed |= UnshownIsUnchanged
	case sem.FAdd <= x.Op && x.Op <= sem.OpConvert:
		p.assumed |= FloatsRepeat
	}
	switch {
	case x != y:
		return false
	case x.Op == sem.OpApproximate:
		id := sem.ApproxID(x.Aux)
		return p.programs[earlier].Approximation(id) == p.programs[later].Approximation(id)
	case x.Op == sem.OpLoad || x.Op == sem.OpStore:
		return p.classes.match(f.Classes[x.C], g.Classes[y.C])
	case x.Op == sem.OpSwitch:
		a, b := &f.Switches[x.Aux], &g.Switches[y.Aux]
		return a.Fallback == b.Fallback && maps.Equal(a.Edges, b.Edges)
	case x.Op == sem.OpUnsupported: // no run comes to one that follows an end
		return pc > 0 && f.PositionAt(pc).Block == f.PositionAt(pc-1).Block && isEnd(f, &f.Code[pc-1])
	case x.Op < sem.OpLoad || forms[x.Op].role != event:
		return true
	}
	a, b := operationAt(p.programs[earlier], f, pc), operationAt(p.programs[later], g, pc)
	reason, _ := p.compareEvents(&a, &b)
	return reason == NoReason && slices.Equal(a.reads, b.reads) && slices.Equal(a.writes, b.writes)
}

// isEnd reports whether control never goes on to the operation after one.
func isEnd(fn *sem.Func, in *sem.Instr) bool {
	fails := in.Op == sem.OpFailIf && fn.Template[in.A] == sem.Cell{Bits: 1} && fn.Settable[in.A] == ""
	return fails || in.Op == sem.OpReturn || in.Op == sem.OpHalt || forms[in.Op].role == transfer
}
