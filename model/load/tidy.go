package load

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
)

// Everything here keeps each line's number.

var (
	colours   = lazy.Regexp("\x1b\\[[0-9;]*m")
	quotation = lazy.Regexp(`(?m)^(> ?)+`) // of some lines, as in a reply

	// errorRecord is what Windows PowerShell makes of the first line of a program's standard error.
	errorRecord = lazy.Regexp(`^\S+ : (.*\n)At .*\n(?s:.*?)NativeCommandError.*\n`)
)

// tidy removes what terminals, web pages, build servers and quotation add to
// text. It could harm a string, so it is only for text that cannot be read as it is.
func tidy(text []byte) []byte {
	text = plain(text)
	if p := prefixOfAll(text); p != nil {
		text, _ = p.strip(text)
	}
	if quotation().Match(text[:min(len(text), sourceWindow)]) {
		text = quotation().ReplaceAll(text, nil)
	}
	return text
}

// plain returns text without colours, and with ordinary spaces.
func plain(text []byte) []byte {
	if contains(text, "\u00a0") {
		text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" "))
	}
	if contains(text, "\x1b[") {
		text = colours().ReplaceAll(text, nil)
	}
	return text
}

// withoutErrorRecord returns a log without PowerShell's remarks on its first line.
func withoutErrorRecord(log []byte) []byte {
	start := log[:min(len(log), sourceWindow)]
	if !contains(start, "NativeCommandError") {
		return log
	}
	found := errorRecord().FindSubmatch(start)
	if found == nil {
		return log
	}
	return slices.Concat(bytes.Repeat([]byte("\n"), countLines(found[0])-1), found[1], log[len(found[0]):])
}

// beforeProse returns a program without the words after it, if those are why
// it could not be read: they follow a blank line, and nothing in them is code.
func beforeProse(f find, failure error) (find, bool) {
	e, ok := errors.AsType[*ir.ReadError](failure)
	if !ok || f.language == nil || e.Line <= f.skip+1 {
		return f, false
	}
	var last []byte
	rest := f.excerpt
	for rest.skip < e.Line-1 && len(rest.text) > 0 {
		last, rest.text = cutLine(rest.text)
		rest.skip++
	}
	isCode := func(mark string) bool { return contains(rest.text, mark) }
	if !isBlank(last) || isBlank(rest.text) || slices.ContainsFunc([]string{" = ", "}", "@", "->", functionEnd}, isCode) {
		return f, false
	}
	f.text = before(f.text, rest.text)
	f.caveat = sentences(f.caveat, fmt.Sprintf("The text from line %d on was taken for prose, and not read.", e.Line))
	return f, contains(f.text, "}") || bytes.HasSuffix(bytes.TrimSpace(f.text), []byte(functionEnd))
}
