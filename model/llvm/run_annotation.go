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
	// abiAttributes say how a value is passed.
	abiAttributes = wordSet(`zeroext signext noext inreg nest byval byref sret inalloca preallocated alignstack
		swiftself swiftasync swifterror`)
	// replaceable holds the linkages with which the linker may take another definition that does something else.
	replaceable = wordSet(`weak linkonce common`)
)

func (s *semantics) Annotations(f *ir.Func) (a sem.Annotations) {
	if f == nil {
		return sem.Annotations{Settings: s.settings()}
	}
	a.Settings = s.settingsOfFunc(f)
	a.Promises = unrun(s.factsOfFunc(f), "")
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			if formOf(in).class == callOp && in.Effect != ir.Debug {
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

// unrun returns the unrunPromises among some attributes, each followed by a text.
func unrun(facts *callFacts, suffix string) (promises []string) {
	for _, a := range parseAttributes(facts.text) {
		if unrunPromises[a.name] {
			promises = append(promises, a.name+suffix)
		}
	}
	return promises
}

// promisesOfCall returns the unrunPromises of a call, and of the declaration that it calls.
// Those of an intrinsic are LLVM's own.
func (s *semantics) promisesOfCall(f *ir.Func, in *ir.Instr) []string {
	name := callee(s.m, in.Args)
	if strings.HasPrefix(name, "llvm.") {
		return nil
	}
	suffix := strings.TrimSuffix(" to a call of "+name, " of ")
	promises := unrun(s.factsOf(formOf(in), s.d.info(f).alone), suffix)
	if declared := defOf(s.m, in.Args[0]); declared.name == "declare" {
		promises = append(promises, unrun(s.factsOf(declared, false), suffix)...)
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
		if a.name == "convergent" || a.name == "naked" || strings.Contains(a.name, "denormal") {
			modes = append(modes, fmt.Sprint(a))
		} else if a.name[0] == '"' {
			quoted = append(quoted, fmt.Sprint(a))
		}
	}
	if replaceable[head.linkage] {
		linked = append(linked, f.Name)
	}
	for _, in := range f.Head { // its personality, and the data before its code
		linked = append(linked, s.constantsOf(in)...)
	}
	return []sem.Setting{
		{Subject: "the way that it is called", Text: abiOf(head)},
		{Subject: "its linkage or its personality", Text: fmt.Sprint(linked)},
		{Subject: "an attribute", Text: fmt.Sprint(modes)},
		{Subject: "an attribute", Text: fmt.Sprint(quoted), Unshown: facts.unseen},
	}
}

// constantsOf returns the text of each operand that is a constant.
func (s *semantics) constantsOf(in *ir.Instr) (texts []string) {
	for _, o := range in.Args {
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

var threadLocalText = lazy.Regexp(`\bthread_local\b`)

// settingsOfModule returns what the outside can use without calling a function, and what a device is told.
func (s *semantics) settingsOfModule() []sem.Setting {
	var roots []ir.Global
	var assembly, variables, metadata []string
	for _, decl := range s.m.Decls {
		switch f := formOf(decl.Instr); {
		case strings.HasPrefix(f.text, "module asm"):
			assembly = append(assembly, f.text)
		case f.name == "metadata" && strings.HasPrefix(f.text, "!dx."):
			name, _, _ := strings.Cut(f.text, " ")
			metadata = append(metadata, fmt.Sprint(name, s.digestOfNode(name, map[string]uint64{})))
		case isVariable(f) && threadLocalText().MatchString(f.text):
			variables = append(variables, s.m.Globals[decl.Defines].Name)
			fallthrough
		case isVariable(f):
			if len(decl.Args) > 0 && !isDiscardable(f) && f.linkage != "appending" {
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
			f := formOf(def)
			variables = append(variables, fmt.Sprint(s.m.Globals[g].Name, f.name, replaceable[f.linkage], s.constantsOf(def)))
		}
	}
	slices.Sort(variables)
	return []sem.Setting{
		{Subject: "the assembly of the module", Text: fmt.Sprint(assembly), Unshown: s.pieced},
		{Subject: "an exported or thread-local variable", Text: fmt.Sprint(variables), Unshown: s.pieced},
		{Subject: "the metadata of the shader", Text: fmt.Sprint(metadata), Unshown: s.pieced},
	}
}

func isVariable(f *form) bool {
	return f.name == "global" || f.name == "constant" || f.name == "alias" || f.name == "ifunc"
}

var nodeName = lazy.Regexp(`!\d+`)

// digestOfNode hashes a node with all that it names, whatever their numbers are.
func (s *semantics) digestOfNode(name string, known map[string]uint64) uint64 {
	if _, ok := known[name]; !ok {
		known[name] = 0 // for a cycle
		known[name] = sem.HashText(nodeName().ReplaceAllStringFunc(s.nodes()[name], func(inner string) string {
			return fmt.Sprint(s.digestOfNode(inner, known))
		}))
	}
	return known[name]
}
