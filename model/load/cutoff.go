package load

import (
	"bytes"
	"slices"

	"github.com/cfgstep/cfgstep/model/lazy"
)

// LLVM prints no mark at the end of a log, nor at the end of a dump of a module
// or a loop. Whether one is cut off has to be told from what it lacks.

// stopsShort reports whether more must have followed the last complete dump of a log.
func (l *llvmLog) stopsShort(log []byte) bool {
	return isStartOfBanner(lastLine(log)) ||
		l.paired && l.last.timing == beforePass && !isAnalysis(l.last.pass) ||
		l.isInsidePipeline() || l.isInsideCodegen()
}

// isStartOfBanner reports whether a line is a banner that has lost its end.
func isStartOfBanner(line []byte) bool {
	_, _, _, isWhole := nextBanner(line)
	return len(line) > 0 && !isWhole && slices.ContainsFunc([]string{"", "; ", "# "}, func(sign string) bool {
		start := []byte(sign + stars + "IR ")
		return bytes.HasPrefix(start, line) || bytes.HasPrefix(line, start)
	})
}

// isInsidePipeline reports whether a log shows the first pass of a standard
// pipeline and has yet to show its last. That one runs on each function, so a
// log that follows only some functions, or has none left, need not show it.
func (l *llvmLog) isInsidePipeline() bool {
	if len(l.modules) == 0 || !slices.ContainsFunc(l.inModule, func(f *function) bool { return f.last().form != gone }) {
		return false
	}
	for n := len(l.entries) - 1; n > 0; n-- {
		switch l.entries[n].pass {
		case endsPipeline:
			return false
		case startsPipeline:
			return !l.entries[n].changed // or else the log may be one of changes only
		}
	}
	return false
}

// isInsideCodegen reports whether a log of llc has taken one function further
// than another. llc runs the same passes on each, one function after the other.
func (l *llvmLog) isInsideCodegen() bool {
	if len(l.modules) == 0 || len(l.entries) < 2 || l.entries[1].pass != startsCodegen {
		return false
	}
	lastPass := map[string]string{}
	for _, e := range slices.Backward(l.entries) {
		if e.function == "" {
			break
		}
		if lastPass[e.function] == "" && !e.onLoop {
			lastPass[e.function] = e.pass
		}
	}
	ends := map[string]bool{}
	for _, f := range l.inModule {
		code := f.last()
		getsMachineCode := code.form != gone && !contains(code.text, "define available_externally")
		mayBeFiltered := l.moduleScope && lastPass[f.name] == ""
		if getsMachineCode && !mayBeFiltered {
			ends[lastPass[f.name]] = true
		}
	}
	return len(ends) > 1
}

// lostItsEnd reports whether the last dump of a log is cut off, although no
// function in it lacks its closing brace.
func (l *llvmLog) lostItsEnd(s section, d dump) bool {
	switch {
	case s.diff: // which ends in an empty line
		text := bytes.ReplaceAll(s.body.text, []byte("\r"), nil)
		return !contains(d.after.text, "\n") && !bytes.HasSuffix(text, []byte("\n\n"))
	case !d.module && len(d.funcs) == 0:
		return !contains(d.after.text, "\n") && !contains(s.body.text, "declare ")
	case len(d.funcs) == 1 && d.funcs[0].form == machine:
		return !bytes.HasSuffix(bytes.TrimSpace(d.text), []byte("."))
	case contains(d.after.text, "\n"): // messages follow
		return false
	case d.module:
		return !isBlank(d.after.text) || l.moduleLostItsEnd(d)
	case d.funcs[0].form == partial:
		return !isBlank(d.after.text) || loopLostItsEnd(d.text)
	}
	last := d.funcs[len(d.funcs)-1]
	return len(d.funcs) < len(s.funcs) || !isBlank(d.text[cap(d.text)-cap(last.text)+len(last.text):])
}

func (l *llvmLog) moduleLostItsEnd(d dump) bool {
	text := bytes.TrimSpace(d.text)
	last := lastLine(text)
	isLineWhole := bytes.HasSuffix(d.text, []byte("\n")) ||
		bytes.HasSuffix(last, []byte("}")) || bytes.HasSuffix(last, []byte(")"))
	if !isLineWhole || hasPrefix(last, ";") || isShortened(text, l.module.text) || usesUndefined(text) {
		return true
	}
	shown := map[string]bool{}
	for _, c := range d.funcs {
		shown[c.name] = true
	}
	isLost := func(f *function) bool {
		return !shown[f.name] && f.last().form != gone && !discardable().Match(f.last().text)
	}
	return slices.ContainsFunc(l.inModule, isLost) || len(d.funcs) == 0 && len(l.inModule) == 0
}

var (
	quoted       = lazy.Regexp(`"[^"\n]*"|;.*`)
	discardable  = lazy.Regexp(`(?m)^define (internal|private|linkonce|available_externally)`)
	branchTarget = lazy.Regexp(`label %("[^"]*"|[-\w.$]+)`)
	numberedName = lazy.Regexp(`(?m)(^attributes |^)?([!#]\d+)( =)?`)
)

// usesUndefined reports whether a module names metadata or attributes that it
// does not define. They come last, so they are the first to be lost.
func usesUndefined(module []byte) bool {
	defined := map[string]bool{}
	for _, found := range numberedName().FindAllSubmatch(quoted().ReplaceAll(module, nil), -1) {
		name := string(found[2])
		defined[name] = defined[name] || len(found[3]) > 0
	}
	for _, ok := range defined {
		if !ok {
			return true
		}
	}
	return false
}

// loopLostItsEnd reports whether the dump of a loop ends inside a block, or
// lacks a block to which the loop branches.
func loopLostItsEnd(text []byte) bool {
	_, loop, isLoop := bytes.Cut(text, []byte("; Loop:"))
	loop, _, _ = bytes.Cut(loop, []byte("; Exit blocks"))
	isMissing := func(target [][]byte) bool { return !contains(text, "\n"+string(target[1])+":") }
	endsWithBlock := bytes.HasSuffix(text, []byte("\n")) && isTerminator(lastLine(bytes.TrimSpace(text)))
	return !isLoop || isBlank(loop) || !endsWithBlock ||
		slices.ContainsFunc(branchTarget().FindAllSubmatch(loop, -1), isMissing)
}

// isShortened reports whether text is only the start of an earlier one.
func isShortened(text, earlier []byte) bool {
	return len(text) < len(earlier) && bytes.HasPrefix(earlier, text)
}

func lastLine(text []byte) []byte { return text[bytes.LastIndexByte(text, '\n')+1:] }
