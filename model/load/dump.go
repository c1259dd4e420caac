package load

import (
	"bytes"
	"iter"

	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/shape"
)

const (
	moduleStart = "; ModuleID = "
	attrsStart  = "; Function Attrs:"
)

// A form is how much of a function a piece of a dump shows, and in what language.
type form uint8

const (
	gone    form = iota // nothing: the function was deleted
	whole               // LLVM IR from define to the closing brace
	partial             // some blocks of LLVM IR
	machine             // machine IR
)

// A code is one function as a dump shows it.
type code struct {
	excerpt
	name string // empty for a loop, whose dump does not say
	form form
	// allBlocks marks partial code that lacks only its signature, as a diff does.
	allBlocks bool
	// lines gives the number in the log of each line, if the text was put together from its parts.
	lines []int32
}

// A dump is the body of a section, cut into functions without parsing them.
type dump struct {
	excerpt
	funcs  []code
	module bool    // it is a whole module
	flaw   flaw    // why it cannot be used, if so
	after  excerpt // what follows: messages, or the tool's own output
}

// splitDump finds the functions in body, and where the dump ends.
func splitDump(body excerpt) dump {
	d := dump{excerpt: body}
	rest, attrs := body, excerpt{}
scan:
	for started := false; len(rest.text) > 0; {
		line, next := cutLine(rest.text)
		c, ok := code{}, true
		switch {
		case isBlank(line) || isScopeNote(line):
		case hasPrefix(line, moduleStart):
			if started {
				break scan
			}
			d.module, started = true, true
		case hasPrefix(line, attrsStart):
			attrs = rest
		case hasPrefix(line, "define "):
			c = code{excerpt: rest, name: llvm.DefinedName(line), form: whole}
			if attrs.text != nil && isBlank(before(afterFirstLine(attrs.text), rest.text)) {
				c.excerpt = attrs
			}
			next, ok = afterLine(rest.text, "\n}")
		case !d.module && isMachineStart(line):
			c = code{excerpt: rest, name: shape.MachineName(string(line)), form: machine}
			next, ok = afterLine(rest.text, "\n"+shape.MachineEnd)
		case !started && isLoopStart(line):
			c, next = code{excerpt: rest, form: partial}, afterBlocks(rest.text)
		case !isTopLevel(line) || !d.module && !hasPrefix(line, "declare "):
			break scan
		}
		if !ok {
			d.flaw = cutInDump
			break
		}
		if c.form != gone {
			c.text = before(c.text, next)
			d.funcs = append(d.funcs, c)
			started = true
		}
		_, rest = rest.split(next)
	}
	d.text, d.after = before(body.text, rest.text), rest
	if d.flaw != "" {
		_, d.after = rest.split(afterBlocks(afterFirstLine(rest.text)))
	}
	return d
}

// afterLine returns the text after the line in which mark first ends.
func afterLine(text []byte, mark string) (rest []byte, ok bool) {
	_, rest, ok = bytes.Cut(text, []byte(mark))
	return afterFirstLine(rest), ok
}

func afterFirstLine(text []byte) []byte {
	_, rest := cutLine(text)
	return rest
}

// afterBlocks returns the text after the labels, instructions and comments that it starts with.
func afterBlocks(text []byte) []byte {
	for len(text) > 0 {
		line, rest := cutLine(text)
		isComment := hasPrefix(line, ";") && !hasPrefix(line, moduleStart)
		isCode := hasPrefix(line, "  ") && isInstruction(line)
		if !isCode && !isBlank(line) && !isLabel(line) && !isComment {
			break
		}
		text = rest
	}
	return text
}

// isScopeNote reports whether a line says what a dump that shows more was printed for.
func isScopeNote(line []byte) bool {
	return hasPrefix(line, " (loop: ") || hasPrefix(line, " (function: ") || hasPrefix(line, " (scc: ")
}

func isMachineStart(line []byte) bool { return hasPrefix(line, shape.MachineStart) }

func isLoopStart(line []byte) bool {
	return hasPrefix(line, "; Preheader:") || hasPrefix(line, "; Loop:") || isLabel(line)
}

func isLabel(line []byte) bool {
	if hasPrefix(line, "; <label>:") {
		return true
	}
	if hasPrefix(line, `"`) {
		return contains(line, `":`)
	}
	name, rest, ok := bytes.Cut(line, []byte(":"))
	rest = bytes.TrimSpace(rest)
	return ok && !bytes.ContainsAny(name, " \t") && (len(rest) == 0 || rest[0] == ';')
}

// isTopLevel reports whether LLVM prints such a line outside functions.
func isTopLevel(line []byte) bool {
	switch word, _, _ := bytes.Cut(line, []byte(" ")); string(word) {
	case "declare", "attributes", "target", "source_filename", "module", "uselistorder", "uselistorder_bb":
		return true
	}
	return line[0] == ';' || bytes.IndexByte([]byte("@%$!^"), line[0]) >= 0 && contains(line, " = ")
}

// outside yields the text before each function of a dump with that function,
// and last the text after them all, with no function.
func (d dump) outside() iter.Seq2[excerpt, code] {
	return func(yield func(excerpt, code) bool) {
		rest := d.excerpt
		for _, c := range d.funcs {
			n := cap(rest.text) - cap(c.text) // both are slices of the log
			if !yield(excerpt{rest.text[:n], rest.skip}, c) {
				return
			}
			rest = excerpt{rest.text[n+len(c.text):], c.skip + countLines(c.text)}
		}
		yield(rest, code{})
	}
}
