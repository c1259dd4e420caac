package llvm

import (
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A locator follows !dbg to a DILocation, its scope and that scope's DIFile.
// Inlined code has the line at which it is written, as in DWARF's line table.
type locator struct {
	m     *ir.Module
	nodes map[string]string         // the text of each numbered node, by its name: !7
	files map[string]*ir.SourceFile // by scope, and by DIFile
	known map[string]ir.Position    // by DILocation
}

// Locate implements ir.Locator.
func (d *dialect) Locate(m *ir.Module) func(*ir.Func) []ir.Position {
	l := &locator{m: m, files: map[string]*ir.SourceFile{}, known: map[string]ir.Position{}}
	return func(f *ir.Func) []ir.Position {
		if f.Partial || d.info(f).alone { // its numbers would find the nodes of another module
			return nil
		}
		return l.positions(f)
	}
}

func (l *locator) positions(f *ir.Func) (all []ir.Position) {
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			form := formOf(in)
			_, rest, ok := strings.Cut(form.text[min(max(form.attached, 0), len(form.text)):], "!dbg")
			if !ok {
				continue
			}
			if at := l.location(rest); at.File != nil {
				if all == nil {
					all = make([]ir.Position, f.Instrs)
				}
				all[in.ID] = at
			}
		}
	}
	return all
}

// location reads the DILocation that text starts with, by number or in full.
func (l *locator) location(text string) ir.Position {
	lex := lexer{src: text}
	lex.next()
	if lex.tok.kind == tMeta && isNumbered(lex.tok) {
		text = l.node(lex.tok.text)
	}
	at, ok := l.known[text]
	if ok {
		return at
	}
	line, err := strconv.ParseInt(fieldOf(text, "line:").text, 10, 32)
	if file := l.file(fieldOf(text, "scope:").text); err == nil && line > 0 && file != nil {
		at = ir.Position{File: file, Line: int32(line)}
	}
	l.known[text] = at
	return at
}

// node returns what follows the equals sign in the definition of a node.
func (l *locator) node(name string) string {
	if l.nodes == nil {
		l.nodes = make(map[string]string, len(l.m.Decls))
		for _, d := range l.m.Decls {
			if f := formOf(d.Instr); f.name == "metadata" {
				name, text, _ := strings.Cut(f.text, "=")
				l.nodes[strings.TrimSpace(name)] = text
			}
		}
	}
	return l.nodes[name]
}

// file returns the file of a scope, or nil.
func (l *locator) file(scope string) *ir.SourceFile {
	if file, ok := l.files[scope]; ok {
		return file
	}
	l.files[scope] = nil // in case the nodes form a cycle
	text := l.node(scope)
	field := func(name string) string {
		if t := fieldOf(text, name); t.kind == tString {
			return contents(t)
		}
		return ""
	}
	if name := field("filename:"); name != "" {
		l.files[scope] = &ir.SourceFile{Name: name, Dir: field("directory:"), Text: field("source:")}
		if fieldOf(text, "checksumkind:").text == "CSK_MD5" {
			l.files[scope].MD5 = field("checksum:")
		}
	} else if file := fieldOf(text, "file:"); file.kind == tMeta {
		l.files[scope] = l.file(file.text)
	}
	return l.files[scope]
}

// fieldOf returns the first token of a field in a node such as !DILocation(line: 3), or no token.
func fieldOf(node, label string) token {
	depth := 0
	for l := (lexer{src: node}); l.next() != tEnd; {
		switch {
		case l.tok.kind == '(':
			depth++
		case l.tok.kind == ')':
			depth--
		case l.tok.kind == tLabel && l.tok.text == label && depth == 1:
			l.next()
			return l.tok
		}
	}
	return token{}
}
