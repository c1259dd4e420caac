package load

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/shape"
)

const diffHeading = "*** IR for function "

// isDiff reports whether a dump is in the form of -print-changed=diff. The first
// line that is code in either form decides.
func isDiff(body []byte) bool {
	for len(body) > 0 {
		var line []byte
		line, body = cutLine(body)
		switch {
		case isBlank(line) || isScopeNote(line):
		case hasPrefix(line, diffHeading):
			return true
		case hasDiffSign(line) && (isLabel(line[1:]) || isInstruction(line[1:]) || isMachineStart(line[1:])):
			return true
		case line[0] == ';' || hasPrefix(line, "define ") || isMachineStart(line):
			return false
		}
	}
	return false
}

func hasDiffSign(line []byte) bool { return len(line) > 0 && strings.IndexByte(" +-", line[0]) >= 0 }

// sides reads the diff of one function. A line of only one side is left blank in
// the other, so that lines keep their numbers.
func sides(diff excerpt) (old []byte, now, rest excerpt) {
	now.skip, rest = diff.skip, diff
	for len(rest.text) > 0 {
		line, next := cutLine(rest.text)
		if len(line) > 0 && !hasDiffSign(line) {
			break
		}
		if len(line) > 0 && line[0] != '+' {
			old = append(old, line[1:]...)
		}
		if len(line) > 0 && line[0] != '-' {
			now.text = append(now.text, line[1:]...)
		}
		old = append(old, '\n')
		now.text = append(now.text, '\n')
		rest = excerpt{next, rest.skip + 1}
	}
	return old, now, rest
}

// repeatsBlocks reports whether a diff is garbled as LLVM 14 garbles it. That
// keeps blocks in a table by name, so each unnamed block is printed as the first
// one, and a side has a label twice, or no label where a later block starts.
func repeatsBlocks(diff excerpt) bool {
	if contains(diff.text, shape.MachineStart) {
		return false
	}
	for {
		old, now, rest := sides(diff)
		if hasRepeatedBlock(old) || hasRepeatedBlock(now.text) {
			return true
		}
		if !hasPrefix(rest.text, diffHeading) {
			return false
		}
		diff.text = afterFirstLine(rest.text)
	}
}

func hasRepeatedBlock(body []byte) bool {
	seen := map[string]bool{} // labels, and first instructions of blocks without one
	atStart := true
	for line := range bytes.Lines(body) {
		switch {
		case isBlank(line):
		case atStart && seen[string(line)]:
			return true
		default:
			seen[string(line)] = seen[string(line)] || atStart
			atStart = isTerminator(bytes.TrimSpace(line))
		}
	}
	return false
}

// undiff returns the dump that the body of a section in diff form stands for.
func (h *history) undiff(s section, body excerpt) dump {
	old, now, rest := sides(body)
	if !isBlank(now.text) && len(s.funcs) == 1 {
		f := h.function(s.funcs[0])
		if len(f.versions) == 0 && !isBlank(old) && !contains(old, shape.MachineStart) { // under =diff-quiet
			h.observe(dump{funcs: []code{f.withBody(excerpt{old, body.skip}, s.pass)}}, dumpContext{line: s.line})
			h.entries[0].damage(noSignature, s.line)
		}
		d := dump{funcs: []code{f.withBody(now, s.pass)}}
		if contains(now.text, shape.MachineStart) {
			d = splitDump(now)
		}
		d.after = rest
		return d
	}
	// The diff of a module does not name its functions, so their old sides must.
	candidates := map[digest][]*function{}
	for _, f := range h.inModule {
		key := unordered(f.last())
		candidates[key] = append(candidates[key], f)
	}
	var d dump
	for hasPrefix(rest.text, diffHeading) {
		old, now, rest = sides(excerpt{afterFirstLine(rest.text), rest.skip + 1})
		key := unordered(code{excerpt: excerpt{text: old}})
		if found := candidates[key]; len(found) > 0 {
			d.funcs, candidates[key] = append(d.funcs, found[0].withBody(now, s.pass)), found[1:]
		}
	}
	d.after = rest
	return d
}

// unordered returns a digest of a function's blocks that ignores their order, as a diff does.
func unordered(c code) (sum digest) {
	for block := range blocksOf(c) {
		for line := range lineDigests(block, exact) {
			sum += line
		}
	}
	return sum
}

// withBody returns f with new blocks. A diff has no define line, so f
// keeps the one it had, or becomes partial if the pass may have changed that.
func (f *function) withBody(body excerpt, pass string) code {
	if isBlank(body.text) {
		return code{name: f.name}
	}
	last := f.last()
	rewritesSignatures := pass == argumentPromotionPass || pass == deadArgumentPass
	if last.form != whole || rewritesSignatures && unordered(last) != unordered(code{excerpt: body}) {
		return code{excerpt: body, name: f.name, form: partial, allBlocks: true}
	}
	rest, _ := afterLine(last.text, "define ")
	head := before(last.text, rest)
	text := slices.Concat(head, body.text, []byte("}\n"))
	return code{excerpt: excerpt{text, body.skip - countLines(head)}, name: f.name, form: whole}
}
