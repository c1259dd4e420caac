package llvm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

var (
	// tellingNames are the attachments and the named metadata that are dropped.
	tellingNames = wordSet(`!dbg !tbaa !tbaa.struct !srcloc !heapallocsite !DIAssignID !annotation !alias.scope !noalias
		!llvm.dbg.cu !llvm.ident !llvm.commandline !llvm.linker.options !llvm.dependent-libraries !llvm.errno.tbaa`)
	// keptGlobal matches the names that mean something to a compiler.
	keptGlobal = regexp.MustCompile(`^@"?(main$|llvm\.|dx\.op\.|__g[cx]+_personality|.*__spirv_)`)
	// keptString matches the strings of metadata that do.
	keptString = regexp.MustCompile(`^"(llvm\.|(branch_weights|expected|function_entry_count|VP)"$)`)
	comments   = regexp.MustCompile(`(?s)(; <label>:\d+:?)[^\n]*|;[^\n]*|/\*.*?\*/`)
)

// Anonymize numbers the names of values, blocks, types and globals, overwrites
// strings, and drops comments, comdats and debug information. It keeps
// attributes, sections, inline assembly and the module's flags.
func (d *dialect) Anonymize(m *ir.Module) (*ir.Module, error) {
	a := anonymizer{names: map[string]string{}}
	out := m.Without(func(in *ir.Instr) bool {
		if formOf(in).class != declaration {
			return in.Effect == ir.Debug
		}
		text := d.Text(m, nil, in)
		first, _, _ := strings.Cut(text, " ")
		if first == "!llvm.module.flags" {
			a.flags = mentions(text)
		}
		return tellingNames[first] || formOf(in).name == "entry" || strings.HasPrefix(first, "source_filename")
	})
	text, err := d.Write(out, ".ll")
	if err != nil {
		return nil, err
	}
	if out, err = Read(a.rewrite(string(text)), Options{}); err != nil {
		return nil, err
	}
	return out.Dialect.(*dialect).Sweep(out, func(f *ir.Func) bool { return f.Entry() != ir.NoBlock }), nil
}

// An anonymizer rewrites a module's text token by token.
type anonymizer struct {
	lexer
	names map[string]string
	flags []string // the nodes that are the module's flags
	node  string   // the metadata node being defined, if any
}

func (a *anonymizer) rewrite(text string) (out []byte) {
	a.lexer = lexer{src: text}
	for end, before := 0, ""; ; end = a.pos {
		done := a.next() == tEnd
		gap := comments.ReplaceAllString(text[end:a.tok.pos], "$1")
		if done {
			return append(out, '\n')
		}
		if a.tok.first {
			if a.node = ""; a.tok.kind == tMeta {
				a.node = a.tok.text
			}
		}
		t := a.tok.text
		if replacement := a.replace(before); replacement != "" {
			out = append(append(out, gap...), replacement...)
		}
		before = t
	}
}

// replace returns what stands for the current token, and for any further ones that it takes.
func (a *anonymizer) replace(before string) string {
	t, ahead := a.tok, a.lexer
	ahead.next()
	switch {
	case t.kind == ',' && (tellingNames[ahead.tok.text] || ahead.tok.text == "comdat"):
		return ""
	case tellingNames[t.text] && ahead.tok.kind != '(': // !DIAssignID is also a kind of node
		a.next()
		a.skipGroup()
		return ""
	case t.text == "comdat":
		a.skipGroup()
		return ""
	case strings.HasPrefix(t.text, "!DI") || t.text == "!GenericDINode":
		a.skipGroup()
		return "!{}"
	case t.kind == tLabel && t.first:
		return a.rename(spelling('%', t.text[:len(t.text)-1]), "%v")[1:] + ":"
	case t.kind == tLocal && t.text[0] == '%':
		return a.rename(spelling('%', t.text[1:]), "%v")
	case t.kind == tGlobal && !keptGlobal.MatchString(t.text):
		return a.rename(spelling('@', t.text[1:]), "@g")
	case t.kind == tString && before == "c":
		return overwritten(unescape(t.text[1 : len(t.text)-1]))
	case t.kind == tString && a.node != "" && !slices.Contains(a.flags, a.node) && !keptString.MatchString(t.text):
		return `"` + a.rename(t.text, "s") + `"`
	}
	return t.text
}

// skipGroup takes the parentheses that follow, if any do, and all inside them.
func (a *anonymizer) skipGroup() {
	if ahead := a.lexer; ahead.next() != '(' {
		return
	}
	for depth := 0; a.next() != tEnd; {
		switch a.tok.kind {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return
			}
		}
	}
}

// rename returns the numbered name that stands for another. A number stays.
func (a *anonymizer) rename(name, prefix string) string {
	if name[0] != '"' && isDigit(name[1]) {
		return name
	}
	if a.names[name] == "" {
		a.names[name] = fmt.Sprint(prefix, len(a.names))
	}
	return a.names[name]
}

// overwritten returns a string constant as long as s, with only its zeros left.
func overwritten(s string) string {
	data := []byte(s)
	for i, c := range data {
		if c != 0 {
			data[i] = 'x'
		}
	}
	return `"` + escape(string(data)) + `"`
}
