package load

import (
	"bytes"
	"slices"

	"github.com/cfgstep/cfgstep/model/lazy"
)

// When several processes write to one stream, their lines land inside each
// other's dumps. Compilers print dumps in a rigid form, so a line of another
// form is foreign. It is a stray if the dump goes on after it, and otherwise
// just a message after the dump. Strays are blanked, which keeps line numbers.
//
// A message may also land in the middle of a line. Then the start of that line
// has the message attached, and its end looks like a stray:
//
//	  %y = add i32 %x, [3/8] Linking a.out
//	17
//
// No reader can mend that, so a dump with signs of it is garbled, and not used.

// maxStrayRuns is how often one dump may be interrupted before it counts as garbled.
const maxStrayRuns = 256

// A scrubber collects the strays of one dump.
type scrubber struct {
	text    []byte
	pending [][]byte // foreign lines since the dump last went on
	strays  [][]byte
	runs    int
	torn    bool // a pending line may be the end of one of the dump's
	garbled bool
}

var (
	// codePiece matches what is more likely a piece of a line of code than a
	// message: a bare number, a start that no sentence has, or a name with its sigil.
	codePiece = lazy.Regexp(`^[-+\d.,\s]*$|^\s*[,)\]}=%]|^\S* = |" = |; (preds|No pred)|` +
		`, align \d|\bOp[A-Z]|[ (][%@!][\w."]| #\d`)
	// elision matches what a person or a build server leaves in place of some lines.
	elision = lazy.Regexp(`(?i)^\W*(\.\.\.|…|snip)\W*$|truncated|` +
		`(skipp|omitt|elid)\w* \d+ (lines|bytes)|(lines|bytes) (skipp|omitt|elid)`)
	// sourceExcerpt matches the lines in which a compiler's diagnostic quotes source code.
	sourceExcerpt = lazy.Regexp(`^ +\d* +\|`)
	// notProse matches the parts of a line of code that may hold any text.
	notProse = lazy.Regexp(`"[^"]*"|[%@!$#][-\w.$]+|` +
		`; (preds = |No predecessors!|<label>|Function Attrs:|ModuleID|Preheader:|Loop:|Exit blocks).*|^\S+:(\s|$)|` +
		`\b(0x|DW_|Op)\w+|\d\.\d|\.\.\.|(memory|captures)\(.*\)|^ \((loop|function|scc): .*|^[!*].*`)
	// prose matches what LLVM never prints outside those parts.
	prose = lazy.Regexp(`[:/'.?A-Z]`)
)

// foreign takes in a line that is not the dump's. lastIsTorn says that a
// message is attached to the line before it.
func (s *scrubber) foreign(line []byte, lastIsTorn bool) {
	if len(s.pending) == 0 {
		s.torn = lastIsTorn
	}
	s.torn = s.torn || elision().Match(line) || codePiece().Match(line) && !sourceExcerpt().Match(line)
	s.pending = append(s.pending, line)
}

// resume notes that the dump goes on.
func (s *scrubber) resume() {
	if len(s.pending) > 0 {
		s.strays = append(s.strays, s.pending...)
		s.pending = nil
		s.runs++
		s.garbled = s.garbled || s.torn || s.runs > maxStrayRuns
	}
}

// result returns the text with its strays blanked.
func (s *scrubber) result() []byte {
	if len(s.strays) == 0 {
		return s.text
	}
	clean := make([]byte, 0, len(s.text))
	rest := s.text
	for _, stray := range s.strays {
		start := cap(rest) - cap(stray) // both are slices of the text
		clean = append(clean, rest[:start]...)
		rest = rest[start+len(stray):]
	}
	return append(clean, rest...)
}

// hasProse reports whether a message seems to be attached to a line of LLVM IR.
func hasProse(line []byte) bool { return prose().Match(notProse().ReplaceAll(line, nil)) }

// scrubSPIRV returns a dump of spirv-opt without its strays.
func scrubSPIRV(dump []byte) (clean []byte, garbled bool) {
	s := scrubber{text: dump}
	inString, hasFunction := false, false
	for len(dump) > 0 {
		var line []byte
		line, dump = cutLine(dump)
		code := bytes.TrimSpace(line)
		switch {
		case inString || isSPIRVInstruction(code):
			s.resume()
			// A second module shows that the banner between the two was torn.
			s.garbled = s.garbled || s.runs > 0 && hasFunction && !inString && hasPrefix(code, "OpCapability ")
			hasFunction = hasFunction || hasPrefix(code, functionEnd)
			inString = inString != hasOpenQuote(code)
		case len(code) > 0 && code[0] != ';':
			s.foreign(line, false) // the assembler's grammar will refuse a torn line
		}
	}
	return s.result(), s.garbled
}

func isSPIRVInstruction(line []byte) bool {
	if hasPrefix(line, "%") {
		_, line, _ = bytes.Cut(line, []byte("="))
		line = bytes.TrimLeft(line, " ")
	}
	return hasPrefix(line, "Op") && len(line) > 2 && line[2]-'A' < 26
}

// hasOpenQuote reports whether a line starts or ends a string of several lines.
func hasOpenQuote(line []byte) bool {
	open := false
	for i := bytes.IndexByte(line, '"'); 0 <= i && i < len(line); i++ {
		if line[i] == '"' && !isEscaped(line[:i]) {
			open = !open
		}
	}
	return open
}

// isEscaped reports whether text ends in an odd number of backslashes.
func isEscaped(text []byte) bool { return (len(text)-len(bytes.TrimRight(text, `\`)))%2 == 1 }

// An llvmScrubber follows the nesting of a dump of LLVM IR.
type llvmScrubber struct {
	scrubber
	wanted int    // how many more functions a dump of less than the module may hold
	last   []byte // the last line that is the dump's

	isDiff     bool // each line has a sign in front
	isIndented bool // the instructions are, as LLVM prints them, so "call the owner" is none
	inModule   bool
	inFunction bool
	inLoop     bool // or in a diff: there are blocks, and no brace will end them
	inBlock    bool // a label or an instruction still awaits a terminator
}

// scrubLLVM returns the body of a section without the strays in its dump.
func scrubLLVM(s section) (clean []byte, garbled bool) {
	l := llvmScrubber{scrubber: scrubber{text: s.body.text}, wanted: max(len(s.funcs), 1), isDiff: s.diff}
	l.inLoop = s.diff
	l.isIndented = contains(s.body.text, "\n  %") || contains(s.body.text, "\n  ret") || s.diff
	for rest := s.body.text; len(rest) > 0; {
		var line []byte
		line, rest = cutLine(rest)
		if !l.take(line, rest) {
			break
		}
	}
	for _, line := range l.pending { // a message right after a diff or a loop may pass for more of it
		passes := s.diff && hasDiffSign(line) || l.inLoop && isLabel(line)
		if !passes {
			break
		}
		l.strays = append(l.strays, line)
	}
	return l.result(), l.garbled
}

// take reads a line, given the text after it, and reports whether the dump may go on.
func (l *llvmScrubber) take(line, rest []byte) bool {
	code := line
	if l.isDiff && hasDiffSign(line) {
		code = line[1:]
	}
	switch {
	case isBlank(code):
		if l.inBlock && len(l.pending) == 0 && !l.isDiff { // a message may have come before the line's end
			l.garbled = l.garbled || hasProse(l.last)
		}
		return true
	case hasPrefix(code, moduleStart) && l.last != nil, isMachineStart(code):
		return false
	case l.isDiff && hasPrefix(line, diffHeading):
		l.inBlock = false
	case (l.inFunction || l.inLoop) && (!l.isDiff || hasDiffSign(line)) && l.takeInBody(code, rest):
	case !l.inFunction && !l.inLoop && l.takeOutside(code, rest):
	default:
		l.foreign(line, len(l.pending) == 0 && hasProse(l.last))
		l.torn = l.torn || isTerminator(line)
		return !isCompilersCrash(line)
	}
	l.resume()
	l.last = code
	return true
}

// takeInBody reports whether a line belongs to the function or the loop.
func (l *llvmScrubber) takeInBody(line, rest []byte) bool {
	switch {
	case line[0] != ' ' && isLabel(line) && !l.isStrayLabel(line, rest):
		l.inBlock = true
		l.torn = l.torn || len(l.pending) > 0 && contains(line, "; preds") && !l.isNamed(line)
	case isInstruction(line) && (hasPrefix(line, "  ") || !l.isIndented):
		if l.inLoop && !l.isDiff && !l.inBlock && len(l.pending) > 0 { // the verifier quotes instructions
			return false
		}
		l.inBlock = !isTerminator(line)
	case l.inFunction && string(bytes.TrimSpace(line)) == "}":
		l.inFunction, l.inBlock = false, false
	case hasPrefix(line, "; Preheader:"): // which has no label if it is an unnamed entry
		l.inBlock = true
	default:
		return hasPrefix(bytes.TrimLeft(line, " "), ";") && !contains(line, "; preds = ")
	}
	return true
}

// isStrayLabel reports whether a line such as "Summary:" only looks like a label:
// it is out of place, and nothing refers to it.
func (l *llvmScrubber) isStrayLabel(line, rest []byte) bool {
	if contains(line, ";") {
		return false
	}
	next, _ := cutLine(bytes.TrimLeft(rest, "\r\n"))
	if l.isDiff && hasDiffSign(next) {
		next = next[1:]
	}
	precedesEntry := isLabel(next) && (hasPrefix(next, "entry:") || l.isNamed(next))
	inPlace := (!l.inBlock || l.isDiff) && isInstruction(next) ||
		hasPrefix(l.last, "define ") && !precedesEntry
	if l.inLoop && !l.isDiff { // each block of a loop is named by another, at least among its predecessors
		inPlace = inPlace && !contains(l.text, "; preds")
	}
	return !inPlace && !l.isNamed(line)
}

// isNamed reports whether the dump refers to the block that a line labels.
func (l *llvmScrubber) isNamed(label []byte) bool {
	name, _, _ := bytes.Cut(label, []byte(":"))
	use := "%" + string(name)
	return !contains(l.text, use+" = ") && slices.ContainsFunc([]string{",", " ", "]", ")", "\n", "\r"}, func(end string) bool {
		return contains(l.text, use+end)
	})
}

// takeOutside reports whether a line outside functions belongs to the dump.
func (l *llvmScrubber) takeOutside(line, rest []byte) bool {
	switch {
	case hasPrefix(line, moduleStart):
		l.inModule = true
	case hasPrefix(line, "define ") && (l.inModule || l.wanted > 0 || len(l.pending) == 0):
		l.inFunction = true
		l.wanted--
	case l.last == nil && isLoopStart(line) && (line[0] == ';' || !l.isStrayLabel(line, rest)):
		l.inLoop, l.inBlock = true, true
	case string(line) == "}" && len(l.pending) > 0 && isTerminator(l.pending[len(l.pending)-1]):
		l.garbled = true // a function has lost its first line, or a stray brace has ended it early
		return false
	case l.inModule && isTopLevel(line):
		return len(l.pending) == 0 || !l.isQuotation(line)
	default:
		return l.wanted > 0 && (hasPrefix(line, attrsStart) || hasPrefix(line, "declare ")) ||
			isScopeNote(line)
	}
	return true
}

// isQuotation reports whether a line of metadata has come before, as it has if
// it is a part of the verifier's message.
func (l *llvmScrubber) isQuotation(line []byte) bool {
	earlier := l.text[:cap(l.text)-cap(line)]
	name, _, _ := bytes.Cut(line, []byte("="))
	return line[0] == '!' && (len(l.pending) > maxStrayRuns || contains(earlier, "\n"+string(name)))
}

// isInstruction reports whether LLVM prints such a line inside a block.
func isInstruction(line []byte) bool {
	code := bytes.TrimLeft(line, " \t")
	if hasPrefix(code, "%") || hasPrefix(code, "<badref>") {
		return contains(code, " = ")
	}
	switch string(opcodeOf(code)) {
	case "store", "call", "tail", "musttail", "notail", "fence", "switch", "invoke", "callbr", "uselistorder",
		"catch", "filter", "cleanup":
		return true
	}
	return isTerminator(code) || hasPrefix(code, "#dbg_") || hasPrefix(code, "i") && contains(code, ", label ")
}

// isTerminator reports whether a line is the last of a block.
func isTerminator(line []byte) bool {
	code := bytes.TrimLeft(line, " \t")
	switch string(opcodeOf(code)) {
	case "br", "ret", "unreachable", "resume", "indirectbr", "catchret", "cleanupret", "]":
		return true
	}
	return hasPrefix(code, "to label ")
}

func opcodeOf(code []byte) []byte {
	word, _, _ := bytes.Cut(code, []byte(" "))
	return bytes.TrimSuffix(word, []byte(","))
}
