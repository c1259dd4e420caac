package llvm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// semantics gives one module its meaning.
type semantics struct {
	m      *ir.Module
	d      *dialect
	target target
	triple string
	pieced bool                   // some function was printed without the module, whose variables may have changed since
	funcs  map[ir.Global]*ir.Func // with a body or without
	groups map[string]string      // the inside of each attribute group
	size   [3]int                 // of the workgroup of the module's first shader
	body   function               // the one being lowered

	present map[string]uint64 // see Specialize
	weak    []sem.Parameter   // of the symbols that have been lowered

	// These read the whole module, once for all forks.
	nodes    func() map[string]string
	users    func() map[ir.Global][]ir.Global
	named    func() map[string]*ir.Func
	settings func() []sem.Setting

	// What has been read so far.
	shapes    map[*typ]*shape
	facts     map[formKey]*callFacts
	values    map[string]*valueFacts
	attached  map[formKey]*attachments
	classes   map[string]*sem.AccessClass
	typeNodes map[string]*sem.TypeNode
}

// A formKey is a form as it stands in a whole module, or in a function that was printed alone.
type formKey struct {
	*form
	alone bool
}

var _ sem.Contracts = (*semantics)(nil)

func (d *dialect) Semantics(m *ir.Module) sem.Semantics {
	s := &semantics{
		m: m, d: d, funcs: make(map[ir.Global]*ir.Func, len(m.Funcs)), groups: map[string]string{},
		size: [3]int{sem.SubgroupSize, 1, 1},
	}
	s.nodes = sync.OnceValue(s.readNodes)
	s.users = sync.OnceValue(s.findUsers)
	s.named = sync.OnceValue(s.indexFuncs)
	s.settings = sync.OnceValue(s.settingsOfModule)
	for _, f := range m.Funcs {
		s.funcs[f.Global] = f
		s.pieced = s.pieced || d.info(f).alone
	}
	hasTarget := false
	for _, decl := range m.Decls {
		switch f := formOf(decl.Instr); f.name {
		case "attributes":
			name, group, _ := strings.Cut(strings.TrimPrefix(f.text, "attributes"), "=")
			s.groups[strings.TrimSpace(name)] = strings.Trim(group, " {}")
		case "target":
			hasTarget = true
		}
	}
	s.triple = tripleOf(m)
	s.target = newTarget(d.layout, hasTarget)
	return s.Fork()
}

func (s *semantics) Fork() sem.Semantics {
	fork := *s
	fork.weak = nil
	fork.shapes = map[*typ]*shape{}
	fork.facts = map[formKey]*callFacts{}
	fork.values = map[string]*valueFacts{}
	fork.attached = map[formKey]*attachments{}
	fork.classes = map[string]*sem.AccessClass{}
	fork.typeNodes = map[string]*sem.TypeNode{}
	return &fork
}

func (s *semantics) indexFuncs() map[string]*ir.Func {
	named := make(map[string]*ir.Func, len(s.m.Funcs))
	for _, f := range s.m.Funcs {
		named[f.Name] = f
	}
	return named
}

// findUsers returns, for each global, those whose body or definition names it.
func (s *semantics) findUsers() map[ir.Global][]ir.Global {
	users := map[ir.Global][]ir.Global{}
	for g := range s.m.Globals {
		for _, used := range s.uses(ir.Global(g)) {
			users[used] = append(users[used], ir.Global(g))
		}
	}
	return users
}

func (s *semantics) Traits() sem.Traits {
	return sem.Traits{
		NullIsInvalid: true, HasPoison: true, FiniteFloats: s.isDXIL(), LooseFloats: s.isDXIL() && !s.hasPreciseFloats(),
	}
}

var deviceTriple = lazy.Regexp(`^(spir|dxil|amdgcn|r600|nvptx)`)

// isForDevice reports whether the module is for a GPU. Its outside functions are
// then built-ins, and its floats keep the rules of shaders.
func (s *semantics) isForDevice() bool { return deviceTriple().MatchString(s.triple) }

func isInternal(f *form) bool { return f.linkage == "internal" || f.linkage == "private" }

// isDiscardable reports whether the module may drop a definition that it does not use.
func isDiscardable(f *form) bool {
	return isInternal(f) || strings.HasPrefix(f.linkage, "linkonce") || f.linkage == "available_externally"
}

func (s *semantics) head(f *ir.Func) *form { return defOf(s.m, f.Global.Operand()) }

// factsOfFunc returns what a function promises as a whole.
func (s *semantics) factsOfFunc(f *ir.Func) *callFacts {
	return s.factsOf(s.head(f), s.d.info(f).alone)
}

var numThreads = lazy.Regexp(`"hlsl.numthreads"="(\d{1,4}),(\d{1,4}),(\d{1,4})"`)

// Entries lists the functions with a body. A pass may empty an inline function
// once nothing calls it, so that is judged through its callers, if there are any.
func (s *semantics) Entries() (entries []sem.Entry) {
	hasCallers := slices.ContainsFunc(s.m.Funcs, func(f *ir.Func) bool {
		return f.Entry() != ir.NoBlock && !isDiscardable(s.head(f))
	})
	constructors := slices.Concat(s.listed("llvm.global_ctors"), s.listed("llvm.global_dtors"))
	callbacks := s.callbacks()
	for _, f := range s.m.Funcs {
		if f.Entry() == ir.NoBlock {
			continue
		}
		head := s.head(f)
		e := sem.Entry{
			Name: f.Name, Func: f, Internal: isInternal(head) || isDiscardable(head) && (hasCallers || isEmptied(f)),
		}
		if callbacks[f.Global] && !isEmptied(f) {
			e.Internal = false
		}
		if head.typ != nil {
			e.Signature = head.typ.text
		}
		if size := s.workgroupOf(head); size != nil {
			for i, digits := range size[1:] {
				n, _ := strconv.Atoi(digits) // the pattern has vouched for it
				s.size[i] = max(n, 1)
			}
			e.Internal = false
			e.Lanes = s.size[0] * s.size[1] * s.size[2]
		}
		if size, ok := s.threadsOf(f); ok {
			s.size = size
			e.Internal, e.Lanes = false, size[0]*size[1]*size[2]
		}
		if s.isForAMDGPU() {
			e.Lanes = s.lanesOf(f)
			e.Internal = e.Internal && !isKernel(head)
		}
		e.Main = f.Name == "main" && e.Lanes == 0 && !s.isForDevice()
		e.Constructors = constructors
		entries = append(entries, e)
	}
	return entries
}

// callbacks returns the globals whose addresses a library may hand out, as in a vtable. A pass
// cannot know all callers of such a function. A whole program makes its own calls of them.
//
// Only the uses count that stay up to date in a log: it does not show that a function is deleted.
func (s *semantics) callbacks() map[ir.Global]bool {
	mayBeCallback := func(f *ir.Func) bool { return f.Entry() != ir.NoBlock && isDiscardable(s.head(f)) }
	if s.isForDevice() || s.m.FuncNamed("main") >= 0 || !slices.ContainsFunc(s.m.Funcs, mayBeCallback) {
		return nil
	}
	taken := map[ir.Global]bool{}
	var take func(operands []ir.Operand)
	take = func(operands []ir.Operand) {
		for _, o := range operands {
			g, ok := o.Global()
			if !ok || taken[g] {
				continue
			}
			taken[g] = true
			if def := s.m.Globals[g].Def; def != nil && s.funcs[g] == nil && formOf(def).name != "blockaddress" {
				take(def.Args)
			}
		}
	}
	for _, decl := range s.m.Decls {
		if f := formOf(decl.Instr); isVariable(f) && f.linkage != "appending" {
			take(decl.Args)
		}
	}
	for _, f := range s.m.Funcs {
		if isDiscardable(s.head(f)) {
			continue
		}
		for b := range f.Blocks() {
			for _, in := range b.Instrs {
				if name := formOf(in).name; name == "call" || name == "invoke" {
					take(in.Args[1:])
				} else if name == "store" || name == "ret" {
					take(in.Args)
				}
			}
		}
	}
	return taken
}

func isEmptied(f *ir.Func) bool {
	code := f.Block(f.Entry()).Instrs
	return len(code) == 1 && code[0].Kind == ir.Unreachable
}

// workgroupOf returns the match of numThreads in a function's attributes, or nil.
func (s *semantics) workgroupOf(head *form) []string {
	text := head.after.in(head)
	for _, name := range head.groups {
		if strings.Contains(s.groups[name], "hlsl.numthreads") {
			text = s.groups[name]
		}
	}
	if !strings.Contains(text, "hlsl.numthreads") {
		return nil
	}
	return numThreads().FindStringSubmatch(text)
}

func (s *semantics) Start(b *sem.Builder, e sem.Entry) sem.Value {
	if bits := s.target.pointerBits(0); bits != 32 && bits != 64 {
		b.Rely(unmodelled(fmt.Sprintf("a data layout with pointers of %d bits", bits)))
	}
	if len(e.Constructors) > 0 {
		for _, f := range s.listed("llvm.global_dtors") {
			address := b.Operand(f.Global.Operand()) // no run of a library calls it, but a proof follows it
			if e.Main {
				b.Host(host.AtExit, "", address, sem.Type{sem.I32})
			}
		}
	}
	if b.IsFirstCall() && len(e.Constructors) > 0 {
		b.Construct(func() {
			for _, f := range s.listed("llvm.global_ctors") {
				b.Call(f, nil, nil)
			}
		})
	}
	var args sem.Value
	for i, p := range e.Func.Params {
		args = append(args, b.Argument(i, s.Type(e.Func.Values[p].Type))...)
	}
	if t := s.head(e.Func).typ; t != nil && t.variadic {
		more, _ := b.Address(sem.Variable{Name: "varargs", Fill: sem.Given})
		args = append(args, more)
	}
	if s.isForAMDGPU() {
		s.dispatch(b, e.Func, args)
	}
	result := b.Call(e.Func, args, s.Type(e.Func.Result))
	if e.Main {
		b.Host(host.RunExitHandlers, "", nil, nil)
	}
	return result
}

// listed returns the functions of llvm.global_ctors or llvm.global_dtors, by rising priority.
func (s *semantics) listed(name string) (funcs []*ir.Func) {
	i := slices.IndexFunc(s.m.Decls, func(d ir.Decl) bool { return s.m.Globals[d.Defines].Name == name })
	if i < 0 || len(s.m.Decls[i].Args) == 0 {
		return nil
	}
	parts := func(o ir.Operand) []ir.Operand {
		if o.Kind != ir.GlobalRef || defOf(s.m, o).name != aggregateConst {
			return nil
		}
		return s.m.Globals[o.N].Def.Args
	}
	priority := map[*ir.Func]uint64{}
	for _, item := range parts(s.m.Decls[i].Args[0]) {
		if fields := parts(item); len(fields) > 1 && s.funcs[ir.Global(fields[1].N)] != nil {
			f := s.funcs[ir.Global(fields[1].N)]
			funcs = append(funcs, f)
			priority[f] = defOf(s.m, fields[0]).bits
		}
	}
	slices.SortStableFunc(funcs, func(a, b *ir.Func) int { return cmp.Compare(priority[a], priority[b]) })
	return funcs
}

// Sharing follows the references from an entry to the internal variables, and from those back to other entries.
func (s *semantics) Sharing(e sem.Entry) (names []string) {
	state := slices.DeleteFunc(closure([]ir.Global{e.Func.Global}, s.uses), func(g ir.Global) bool {
		def := defOf(s.m, g.Operand())
		return def.name != "global" || !isInternal(def)
	})
	for _, g := range closure(state, func(g ir.Global) []ir.Global { return s.users()[g] }) {
		if f := s.funcs[g]; f != nil && !isDiscardable(s.head(f)) && f.Name != "main" {
			names = append(names, f.Name)
		}
	}
	return names
}

// uses returns the globals that the body or the definition of a global names.
func (s *semantics) uses(g ir.Global) (used []ir.Global) {
	add := func(in *ir.Instr) {
		for _, o := range in.Args {
			if g, ok := o.Global(); ok {
				used = append(used, g)
			}
		}
	}
	if f := s.funcs[g]; f != nil {
		for b := range f.Blocks() {
			for _, in := range b.Instrs {
				add(in)
			}
		}
	} else if def := s.m.Globals[g].Def; def != nil {
		add(def)
	}
	return used
}

// closure returns some globals and all that can be reached from them.
func closure(all []ir.Global, next func(ir.Global) []ir.Global) []ir.Global {
	seen := map[ir.Global]bool{}
	for _, g := range all {
		seen[g] = true
	}
	for i := 0; i < len(all); i++ {
		for _, g := range next(all[i]) {
			if !seen[g] {
				seen[g] = true
				all = append(all, g)
			}
		}
	}
	return all
}
