package llvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/internal/redact"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
)

// Anonymize keeps keywords, numbers that cannot be text, and the names and
// strings that harmless.go lists. Every other name or string is dropped with
// the clause that holds it, or else replaced by a numbered one. The default is
// to replace, so syntax that this package does not know cannot leak.
func (d *dialect) Anonymize(m *ir.Module) (*ir.Module, error) {
	out := m.Without(onlyInforms)
	for i, f := range out.Funcs {
		if len(f.Tail) > 1 { // a use list must list every use
			out.Funcs[i] = new(*f)
			out.Funcs[i].Tail = f.Tail[len(f.Tail)-1:]
		}
	}
	redactConstants(out)
	text, err := d.Write(out, ".ll")
	if err != nil {
		return nil, err
	}
	a := anonymizer{rewriter: newRewriter(string(text)), names: map[string]string{}}
	a.gap = withoutComments
	out, err = Read(a.rewrite(a.replace), Options{})
	if err != nil {
		return nil, err
	}
	return out.Dialect.(*dialect).Sweep(out, func(f *ir.Func) bool { return f.Entry() != ir.NoBlock }), nil
}

// onlyInforms reports whether a whole statement goes.
func onlyInforms(in *ir.Instr) bool {
	switch f := formOf(in); {
	case f.class == useListOp:
		return true
	case f.class != declaration:
		return in.Effect == ir.Debug
	case f.name == "metadata":
		l := lexer{src: f.text}
		l.next()
		return !isNumbered(l.tok) && !harmlessMetadata[l.tok.text]
	default:
		return slices.Contains([]string{"entry", "source_filename", "module"}, f.name)
	}
}

var oldLabelComment = lazy.Regexp(`\n` + oldLabel + `\d+`)

// withoutComments returns the layout of the gap between two tokens.
func withoutComments(gap string) string {
	lastLine := strings.LastIndexByte(gap, '\n')
	if lastLine < 0 {
		return strings.Repeat(" ", min(len(gap), 1))
	}
	indent := strings.Repeat(" ", len(gap)-lastLine-1)
	if label := oldLabelComment().FindString(gap); label != "" {
		return "\n" + label + "\n" + indent
	}
	if strings.Contains(gap, "\n\n") {
		return "\n\n" + indent
	}
	return "\n" + indent
}

// An anonymizer replaces the tokens that may hold a user's text.
type anonymizer struct {
	*rewriter
	names map[string]string // the replacement of each name or string
}

// replace returns what stands for the current token, and for any further ones that it takes.
func (a *anonymizer) replace() string {
	t := a.tok
	switch {
	case a.skipAttachment(func(kind string) bool { return !harmlessMetadata[kind] }), a.skipComdat(), a.skipPlacement():
		return ""
	case t.kind == tMeta && a.ahead(1).kind == '(': // debug information, such as !DIFile(...)
		a.skipGroup()
		return "!{}"
	case t.kind == tLabel && a.parens == 0:
		return a.rename('%', symbolOf(t), "v")[1:] + ":"
	case t.kind == tLocal && t.text[0] == '%':
		return a.rename('%', symbolOf(t), "v")
	case t.kind == tGlobal:
		return a.global(symbolOf(t))
	case t.text == "datalayout" && a.ahead(2).kind == tString: // its grammar has no room for text
		a.skipTokens(2)
		return "datalayout = " + a.tok.text
	case t.text == "triple" && a.ahead(2).kind == tString:
		a.skipTokens(2)
		return "triple = " + quoted(knownTriple(contents(a.tok)))
	case t.text == "asm":
		return a.inlineAssembly()
	case t.kind == tString:
		return a.string()
	}
	return t.text
}

// skipPlacement takes a section or a partition that starts at the current token,
// and reports whether it did.
func (a *anonymizer) skipPlacement() bool {
	at := a.afterComma()
	if word := a.ahead(at).text; word != "section" && word != "partition" {
		return false
	}
	if name := a.ahead(at + 1); name.kind != tString || name.text == `"llvm.metadata"` {
		return false
	}
	a.skipTokens(at + 1)
	return true
}

// numbered returns the replacement of a name or a string, which is the same at each use.
func (a *anonymizer) numbered(original, prefix string) string {
	if a.names[original] == "" {
		a.names[original] = fmt.Sprint(prefix, len(a.names))
	}
	return a.names[original]
}

// rename returns the spelling that stands for a symbol. A number stays.
func (a *anonymizer) rename(sigil byte, s ir.Symbol, prefix string) string {
	if s.Name != "" {
		s.Name = a.numbered(string(sigil)+s.Name, prefix)
	}
	return spell(sigil, s)
}

func (a *anonymizer) global(s ir.Symbol) string {
	switch {
	case strings.HasPrefix(s.Name, "llvm."): // LLVM corrects the types in an intrinsic's name as it reads
		s.Name = mangledStruct().ReplaceAllStringFunc(s.Name, func(types string) string {
			return a.numbered(types, ".s")
		})
	case !harmlessGlobal().MatchString(s.Name):
		return a.rename('@', s, "g")
	}
	return spell('@', s)
}

// contents returns the bytes that a string token stands for.
func contents(t token) string { return unescape(t.text[1 : len(t.text)-1]) }

func quoted(s string) string { return `"` + escape(s) + `"` }

// string replaces a string, and with the key of an attribute its value.
func (a *anonymizer) string() string {
	s := contents(a.tok)
	switch {
	case a.previous.text == "c":
		return quoted(overwritten(s))
	case a.ahead(1).kind == '=' && a.ahead(2).kind == tString:
		a.skipTokens(2)
		if isHarmlessAttribute(s, contents(a.tok)) {
			return quoted(s) + "=" + a.tok.text
		}
		return quoted(a.numbered(s+"="+a.tok.text, "s"))
	case isHarmless(s):
		return a.tok.text
	}
	for _, family := range []string{"spirv.", "dx."} { // a target type has the properties of its family
		if a.previous.kind == '(' && strings.HasPrefix(s, family) {
			return quoted(family + a.numbered(quoted(s), "s"))
		}
	}
	return quoted(a.numbered(quoted(s), "s"))
}

var constraintName = lazy.Regexp(`\{[^}]*\}|[A-Za-z_]{5,}`)

// inlineAssembly takes the instructions and the constraints of an asm, and keeps
// only the constraints, which must fit the call's type.
func (a *anonymizer) inlineAssembly() string {
	words := []string{a.tok.text}
	for a.next() == tWord {
		words = append(words, a.tok.text)
	}
	a.skipTokens(2)
	if a.tok.kind != tString { // in an instruction that is not known, the word may mean anything
		return words[0]
	}
	constraints := constraintName().ReplaceAllStringFunc(contents(a.tok), func(name string) string {
		if register().MatchString(name) {
			return name
		}
		return "{" + a.numbered(name, "r") + "}"
	})
	return strings.Join(words, " ") + ` "", ` + quoted(constraints)
}

// knownTriple replaces the parts of a target triple that are not known, such as a private vendor.
func knownTriple(triple string) string {
	parts := strings.Split(triple, "-")
	for i, part := range parts {
		if !triplePart().MatchString(part) {
			parts[i] = "unknown"
		}
	}
	return strings.Join(parts, "-")
}

// overwritten returns a string as long as s, with only its zeros left.
func overwritten(s string) string {
	data := []byte(s)
	for i, c := range data {
		if c != 0 {
			data[i] = redact.Filler
		}
	}
	return string(data)
}
