package llvm

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// Sweep works on the text of statements, since types, attribute groups and
// metadata are not operands. Named metadata and the globals that LLVM itself
// reads, such as llvm.used, stay.
func (d *dialect) Sweep(m *ir.Module, wanted func(*ir.Func) bool) *ir.Module {
	statements, marked := map[string]func() []string{}, map[string]bool{}
	var work []string
	declKeys, funcKeys := make([]string, len(m.Decls)), map[*ir.Func]string{}
	for i, decl := range m.Decls {
		names := mentions(d.Text(m, nil, decl.Instr))
		if isRoot(formOf(decl.Instr), names) {
			work = append(work, names...)
			continue
		}
		declKeys[i], statements[names[0]] = names[0], func() []string { return names }
	}
	for _, f := range m.Funcs {
		key := spell('@', m.Globals[f.Global].Symbol)
		funcKeys[f], statements[key] = key, func() []string { return d.mentionsOf(m, f) }
		if wanted(f) {
			work = append(work, key)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if key := work[0]; !marked[key] && statements[key] != nil {
			marked[key] = true
			work = append(append(work, "$"+key[1:]), statements[key]()...) // a comdat may go by its owner's name
		}
	}
	out := *m
	out.Funcs = slices.DeleteFunc(slices.Clone(m.Funcs), func(f *ir.Func) bool { return !marked[funcKeys[f]] })
	out.Decls = nil
	for i, decl := range m.Decls {
		// A use list must list every use.
		if formOf(decl.Instr).class != useListOp && (declKeys[i] == "" || marked[declKeys[i]]) {
			out.Decls = append(out.Decls, decl)
		}
	}
	return &out
}

// isRoot reports whether a statement stays even if nothing mentions it. The first of its names is its own.
func isRoot(f *form, names []string) bool {
	if len(names) == 0 || f.name == "target" || f.name == "source_filename" || f.name == "module" {
		return true
	}
	namedMetadata := names[0][0] == '!' && !isDigit(names[0][1])
	return namedMetadata || strings.HasPrefix(names[0], "@llvm.")
}

func (d *dialect) mentionsOf(m *ir.Module, f *ir.Func) (names []string) {
	instrs := slices.Clone(f.Head)
	for b := range f.Blocks() {
		instrs = append(instrs, b.Instrs...)
	}
	for _, in := range instrs {
		names = append(names, mentions(d.Text(m, f, in))...)
	}
	return names
}

// mentions returns the tokens of some text that may name a statement, each in one spelling.
func mentions(text string) (names []string) {
	for l := (lexer{src: text}); l.next() != tEnd; {
		switch t := l.tok.text; {
		case t == "$" && l.next() == tString:
			names = append(names, spelling('$', l.tok.text))
		case len(t) > 1 && strings.ContainsAny(t[:1], "@%!#$"):
			names = append(names, spelling(t[0], t[1:]))
		}
	}
	return names
}

func spelling(sigil byte, name string) string {
	if len(name) > 2 && name[0] == '"' {
		return spell(sigil, ir.Symbol{Name: quotedName(name)})
	}
	return string(sigil) + name
}
