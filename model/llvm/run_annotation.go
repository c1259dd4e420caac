package llvm

// This file says what a function and its module hold that no run depends on, and that a proof must not pass over.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

var _ sem.Annotator = (*semantics)(nil)

var (
	// unrunPromises are the attributes that promise something which no run of one thread can break.
	unrunPromises = wordSet(`mustprogress nosync nocallback nocreateundeforpoison`)
	// constraints are the attributes of a value that every call site checks.
	constraints = wordSet(`noundef nonnull align dereferenceable dereferenceable_or_null range nofpclass`)
	// abiAttributes say how a value is passed.
	abiAttributes = wordSet(`zeroext signext noext inreg nest byval byref sret inalloca preallocated alignstack elementtype
		swiftself swiftasync swifterror`)
	// replaceable holds the linkages with which the linker may take another definition that does something else.
	replaceable = wordSet(`weak linkonce common`)
)

func (s *semantics) Annotations(f *ir.Func) (a sem.Annotations) {
	if f == nil {
		return sem.Annotations{Settings: s.settings()}
	}
	a.Settings = s.settingsOfFunc(f)
	for _, attribute := range parseAttributes(s.factsOfFunc(f).text) {
		if unrunPromises[attribute.name] {
			a.Promises = append(a.Promises, attribute.name)
		}
	}
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			if formOf(in).name == "callbr" {
				a.Unmodelled = "the jumps of assembly"
			} else if formOf(in).class == callOp && in.Effect != ir.Debug {
				a.Promises = append(a.Promises, s.promisesOfCall(f, in)...)
			}
		}
		if b.Term() != nil && s.promisesToEnd(f, b.Term()) {
			a.Finite = append(a.Finite, b.ID)
		}
	}
	named := closure([]ir.Global{f.Global}, func(g ir.Global) []ir.Global {
		if g != f.Global && s.funcs[g] != nil {
			return nil
		}
		return s.uses(g)
	})
	a.NullIsNoObject = !s.factsOfFunc(f).nullIsValid
	noteType := func(g ir.Global) {
		if t := typeOf(s.m, g); t != nil && strings.Contains(t.text, "addrspace") {
			a.NullIsNoObject = false
		}
	}
	for _, v := range f.Values {
		noteType(v.Type)
	}
	for _, g := range named {
		noteType(s.m.Globals[g].Type)
		if defOf(s.m, g.Operand()).linkage == "extern_weak" {
			a.Unmodelled = "a symbol that may be null"
		}
	}
	return a
}

// promisesOfCall returns the attributes of a call, and of the declaration that it calls, that no operation may stand for.
func (s *semantics) promisesOfCall(f *ir.Func, in *ir.Instr) []string {
	name, declared := callee(s.m, in.Args), defOf(s.m, in.Args[0])
	promises := s.unchecked(formOf(in), s.d.info(f).alone, declared)
	if declared.name == "declare" && !strings.HasPrefix(name, "llvm.") { // the attributes of an intrinsic are LLVM's own
		promises = append(promises, s.unchecked(declared, false, declared)...)
	}
	for i := range promises {
		promises[i] = strings.TrimSuffix(promises[i]+" in a call of "+name, " of ")
	}
	return promises
}

// unchecked returns those attributes of a call or of its callee. One without a body
// may be lowered to its usual meaning, whatever is promised of it.
func (s *semantics) unchecked(f *form, alone bool, callee *form) (promises []string) {
	add := func(attributes, place string) {
		for _, a := range parseAttributes(attributes) {
			isModelled := callee.name != "declare" || f != callee && constraints[a.name]
			if unrunPromises[a.name] || !isModelled && a.name[0] != '#' && !hasNoEffect(a.name) {
				promises = append(promises, a.String()+place)
			}
		}
	}
	add(s.factsOf(f, alone).text, "")
	add(f.before.in(f), " to the result")
	for i, p := range f.params {
		add(p.attributes.in(f), fmt.Sprint(" to argument ", i+1))
	}
	return promises
}

// promisesToEnd reports whether a terminator has llvm.loop.mustprogress, or may have where that is not shown.
func (s *semantics) promisesToEnd(f *ir.Func, term *ir.Instr) bool {
	form := formOf(term)
	isPromise := func(item string) bool {
		return isNode(item) && slices.Contains(s.items(item), `!"llvm.loop.mustprogress"`)
	}
	for _, match := range attachmentText().FindAllStringSubmatch(form.text[form.attached:], -1) {
		if kind, node := match[1], match[2]; kind == "!llvm.loop" {
			return s.d.info(f).alone || !s.isShown(node) || slices.ContainsFunc(s.items(node), isPromise)
		}
	}
	return false
}

func (s *semantics) settingsOfFunc(f *ir.Func) []sem.Setting {
	head, facts := s.head(f), s.factsOfFunc(f)
	var modes, quoted, linked []string
	for _, a := range parseAttributes(facts.text) {
		if a.name == "convergent" || a.name == "naked" || a.name == "vscale_range" || strings.Contains(a.name, "denormal") {
			modes = append(modes, fmt.Sprint(a))
		} else if a.name[0] == '"' {
			quoted = append(quoted, fmt.Sprint(a))
		}
	}
	if replaceable[head.linkage] {
		linked = append(linked, f.Name)
	}
	if slices.Contains(strings.Fields(head.text), "hidden") {
		linked = append(linked, "hidden")
	}
	for _, in := range f.Head { // its personality, and the data before its code
		linked = append(linked, s.constantsOf(in.Args)...)
	}
	return []sem.Setting{
		{Subject: "the way that it is called", Text: abiOf(head)},
		{Subject: "its linkage or its personality", Text: fmt.Sprint(linked)},
		{Subject: "an attribute", Text: fmt.Sprint(modes)},
		{Subject: "an attribute", Text: fmt.Sprint(quoted), Unshown: facts.unseen},
	}
}

// constantsOf returns the text of each operand that is a constant.
func (s *semantics) constantsOf(args []ir.Operand) (texts []string) {
	for _, o := range args {
		if g, ok := o.Global(); ok {
			texts = append(texts, s.d.GlobalText(s.m, g))
		}
	}
	return texts
}

// abiOf returns the convention of a function or a call, and how it passes each value.
func abiOf(f *form) string {
	var text strings.Builder
	add := func(place int, attributes string) {
		for _, a := range parseAttributes(attributes) {
			if abiAttributes[a.name] || a.name != "ccc" && conventions().MatchString(a.name) {
				fmt.Fprint(&text, place, a)
			}
		}
	}
	add(0, f.before.in(f))
	for i, p := range f.params {
		add(1+i, p.attributes.in(f))
	}
	return text.String()
}

// detailOfCall returns what tells a call from others of the same callee and arguments.
func (l lowering) detailOfCall() string {
	detail, isConvergent := abiOf(l.f), l.has(convergent)
	for i, t := range l.types {
		if copied := byval(l.f, i); copied != nil {
			detail += fmt.Sprint(i, l.shape(copied).size)
		} else if t.is(pointerType) {
			detail += fmt.Sprint(i, t.n) // its address space
		}
	}
	if strings.HasPrefix(l.f.text, "musttail") {
		detail += " musttail"
	}
	for _, o := range l.args {
		if typeOf(l.m, l.m.TypeOf(l.b.Func(), o)).is(metadataType) {
			detail += l.spelt(defOf(l.m, o).text, map[string]uint64{})
		}
	}
	for _, bundle := range l.f.bundles {
		if bundle.tag == "kcfi" {
			detail += fmt.Sprint(l.constantsOf(l.args[1+len(l.f.params):]))
		}
	}
	if len(l.args) > 0 {
		switch declared := defOf(l.m, l.args[0]); declared.name {
		case "asm":
			detail += declared.text
		case "declare":
			detail += abiOf(declared)
			isConvergent = isConvergent || strings.Contains(l.factsOf(declared, false).text, "convergent")
		}
	}
	if isConvergent || strings.Contains(l.factsOf(l.f, l.body.alone).text, "convergent") {
		detail += " convergent"
	}
	return detail
}

var (
	threadLocalText = lazy.Regexp(`\bthread_local\b`)
	unnamedText     = lazy.Regexp(`\b(local_)?unnamed_addr `)
)

// settingsOfModule returns what the outside can use without calling a function, and what a device is told.
func (s *semantics) settingsOfModule() []sem.Setting {
	var roots []ir.Global
	var assembly, variables, metadata []string
	var layout string
	for _, decl := range s.m.Decls {
		switch f := formOf(decl.Instr); {
		case strings.HasPrefix(f.text, "module asm"):
			assembly = append(assembly, f.text)
		case strings.HasPrefix(f.text, "target datalayout"):
			layout = f.text
		case f.name == "metadata" && strings.HasPrefix(f.text, "!dx."):
			name, _, _ := strings.Cut(f.text, " ")
			metadata = append(metadata, name+s.spelt(s.nodes()[name], map[string]uint64{}))
		case isVariable(f) && threadLocalText().MatchString(f.text):
			variables = append(variables, s.m.Globals[decl.Defines].Name)
			fallthrough
		case isVariable(f):
			isFound := !isDiscardable(f) || strings.Contains(f.text, " section ")
			if len(decl.Args) > 0 && isFound && f.linkage != "appending" {
				roots = append(roots, decl.Defines)
			}
		}
	}
	initializer := func(g ir.Global) []ir.Global {
		if s.funcs[g] != nil {
			return nil
		}
		return s.uses(g)
	}
	for _, g := range closure(roots, initializer) {
		if def := s.m.Globals[g].Def; isVariable(formOf(def)) {
			text, _, _ := strings.Cut(unnamedText().ReplaceAllString(formOf(def).text, ""), ", !")
			variables = append(variables, fmt.Sprint(s.m.Globals[g].Name, text, s.constantsOf(def.Args)))
		}
	}
	slices.Sort(variables)
	return []sem.Setting{
		{Subject: "the target", Text: s.triple, Unshown: s.triple == ""},
		{Subject: "the data layout", Text: layout, Unshown: layout == ""},
		{Subject: "the assembly of the module", Text: fmt.Sprint(assembly), Unshown: s.pieced},
		{Subject: "an exported or thread-local variable", Text: fmt.Sprint(variables), Unshown: s.pieced},
		{Subject: "the metadata of the shader", Text: fmt.Sprint(metadata), Unshown: s.pieced},
	}
}

func isVariable(f *form) bool {
	return f.name == "global" || f.name == "constant" || f.name == "alias" || f.name == "ifunc"
}

var nodeName = lazy.Regexp(`!\d+`)

// spelt returns some metadata with a hash of each node in place of its number.
func (s *semantics) spelt(text string, hashes map[string]uint64) string {
	return nodeName().ReplaceAllStringFunc(text, func(name string) string {
		if _, ok := hashes[name]; !ok {
			hashes[name] = 0 // for a cycle
			hashes[name] = sem.HashText(s.spelt(s.nodes()[name], hashes))
		}
		return fmt.Sprint(hashes[name])
	})
}
