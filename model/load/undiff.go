package load

import (
	"slices"
	"strings"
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

// sides reads the diff of one function. In the new side a removed line is left
// blank, so that lines keep their numbers.
func sides(diff excerpt) (old []byte, now, rest excerpt) {
	now.skip, rest = diff.skip, diff
	for len(rest.text) > 0 {
		line, next := cutLine(rest.text)
		if len(line) > 0 && !hasDiffSign(line) {
			break
		}
		if len(line) > 0 && line[0] != '+' {
			old = append(append(old, line[1:]...), '\n')
		}
		if len(line) > 0 && line[0] != '-' {
			now.text = append(now.text, line[1:]...)
		}
		now.text, rest = append(now.text, '\n'), excerpt{next, rest.skip + 1}
	}
	return old, now, rest
}

// undiff returns the dump that a section in diff form stands for.
func (h *history) undiff(s section) dump {
	_, now, rest := sides(s.body)
	if !isBlank(now.text) && len(s.funcs) == 1 {
		d := dump{funcs: []code{h.function(s.funcs[0]).withBody(now, s.pass)}}
		if contains(now.text, "# Machine code") {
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
		var old []byte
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
	if last.form != whole || (pass == promotesArguments || pass == dropsArguments) && unordered(last) != unordered(code{excerpt: body}) {
		return code{body, f.name, partial}
	}
	rest, _ := afterLine(last.text, "define ")
	head := before(last.text, rest)
	return code{excerpt{slices.Concat(head, body.text, []byte("}\n")), body.skip - countLines(head)}, f.name, whole}
}
