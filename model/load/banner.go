package load

import (
	"bytes"
	"iter"
	"strings"
)

// A timing says when, relative to its pass, a dump was printed.
type timing uint8

const (
	atStart     timing = iota + 1
	beforePass         // the dump is the pass's input
	afterPass          // the dump is its result
	unchanged          // no dump: the pass changed nothing
	invalidated        // no dump: the pass removed or rebuilt what it ran on
	filtered           // no dump: the user asked for none
	wrapper            // no dump and no pass: a pass manager has ended
)

// A banner is the line by which LLVM introduces a dump.
type banner struct {
	timing   timing
	pass     string
	title    string   // the legacy pass manager's sentence for the pass, if it gives an id too
	funcs    []string // that the pass ran on, if the banner names any
	loop     string   // that it ran on, if the banner names one
	onModule bool     // the banner says that it ran on the module
	certain  bool     // the dump is printed only because the pass changed something
	crashed  bool     // the dump is printed because the pass crashed
}

// A section is a banner, and the text from there to the next.
type section struct {
	banner
	line  int // of the banner
	body  excerpt
	final bool // no banner follows
	diff  bool // the body is in the form of -print-changed=diff

	lines []int32 // see code.lines
}

const (
	stars       = "*** "
	maxLine     = 1 << 20 // bytes; a banner may list many functions
	unnamedLoop = "%<unnamed loop>"
)

// joinedStarts begin the dumps that may follow a banner on its line: a module
// before LLVM 8, and a function after a legacy pass on a call cycle.
var joinedStarts = []string{moduleStart, attrsStart, "define "}

// nextBanner finds the first banner in text, and returns what precedes and what
// follows it. Output from another stream may precede it on its line.
func nextBanner(text []byte) (head []byte, b banner, rest []byte, ok bool) {
	for rest = text; ; {
		i := bytes.Index(rest, []byte(stars))
		if i < 0 {
			return text, banner{}, nil, false
		}
		head = before(text, rest[i:])
		line, next := cutLine(rest[i:])
		for _, dumpStart := range joinedStarts {
			if start, _, joined := bytes.Cut(line, []byte(dumpStart)); joined {
				line, next = start, rest[i+len(start):]
			}
		}
		rest = next
		marked := bytes.HasSuffix(head, []byte("; ")) || bytes.HasSuffix(head, []byte("# "))
		b, ok = parseBanner(line, marked)
		if !ok {
			continue
		}
		if marked {
			head = head[:len(head)-2]
		}
		return head, b, rest, true
	}
}

// sections yields the sections of a log of LLVM's.
func sections(log excerpt) iter.Seq[section] {
	return func(yield func(section) bool) {
		head, b, rest, more := nextBanner(log.text)
		for more {
			s := section{banner: b, line: log.skip + countLines(head) + 1}
			_, log = log.split(rest)
			head, b, rest, more = nextBanner(log.text)
			s.body, s.final = excerpt{head, log.skip}, !more
			s.diff = s.certain && isDiff(head)
			if !yield(s) {
				return
			}
		}
	}
}

// parseBanner reads a line from its stars on. marked says that a comment sign
// precedes them, which it does not under -print-changed.
func parseBanner(line []byte, marked bool) (b banner, ok bool) {
	if len(line) > maxLine {
		return b, false
	}
	text, scope, ok := strings.Cut(string(line[len(stars):]), " ***")
	scope = strings.TrimSpace(scope)
	if !ok || scope != "" && scope != ":" && scope[0] != '(' {
		return b, false
	}
	for _, form := range bannerForms {
		if rest, ok := strings.CutPrefix(text, form.prefix); ok && strings.HasSuffix(rest, form.suffix) {
			b.timing, b.crashed = form.timing, form.suffix == " Started"
			named := b.parseSubject(strings.TrimSuffix(rest, form.suffix))
			b.certain = named && !marked && b.timing == afterPass
			break
		}
	}
	if name, ok := strings.CutPrefix(scope, "(function: "); ok {
		b.funcs = []string{strings.TrimSuffix(name, ")")}
	} else if name, ok := strings.CutPrefix(scope, "(loop: "); ok {
		b.loop = strings.TrimSuffix(name, ")")
	}
	if b.timing == invalidated && (strings.Contains(b.pass, "PassManager") || strings.Contains(b.pass, "Adaptor")) {
		b.timing = wrapper
	}
	return b, b.timing != 0
}

// The first row that fits a banner reads it.
var bannerForms = []struct {
	prefix, suffix string
	timing         timing
}{
	{"IR Dump At Start", "", atStart},
	{"IR Dump Before ", "", beforePass},
	{"Dump of IR Before Last Pass ", " Started", beforePass},
	{"IR Dump After ", " omitted because no change", unchanged},
	{"IR Dump After ", " filtered out", filtered},
	{"IR Dump After ", " (invalidated)", afterPass},
	{"IR Dump After ", "", afterPass},
	{"IR Deleted After ", "", invalidated},
	{"IR Pass ", " invalidated", invalidated},
	{"IR Pass ", " ignored", wrapper},
}

// parseSubject reads a pass and what it ran on, and reports whether the second
// was there. The legacy pass manager gives a sentence and then (an-id).
func (b *banner) parseSubject(text string) bool {
	pass, on, named := strings.Cut(text, " on ")
	if named && strings.Contains(pass, " ") && !strings.HasSuffix(pass, ")") && !strings.HasSuffix(pass, ">") {
		pass, on = text, ""
		named = false
	}
	if i := strings.LastIndex(pass, " ("); i >= 0 && strings.HasSuffix(pass, ")") {
		b.title, pass = pass[:i], pass[i+2:len(pass)-1]
	}
	if number, name, ok := strings.Cut(pass, "-"); ok && strings.Trim(number, "0123456789") == "" {
		pass = name // under -print-before-pass-number
	}
	b.pass = pass
	loop, function, inLoop := strings.Cut(on, " in function ")
	switch {
	case on == "" || on == "[module]":
		b.onModule = on != ""
	case inLoop && strings.HasPrefix(loop, "loop "):
		b.loop, b.funcs = strings.TrimPrefix(loop, "loop "), []string{function}
	case strings.Contains(on, "Loop at depth "): // LLVM 13 and 14 list the loop's blocks
		b.loop = unnamedLoop
	case on[0] == '(' && on[len(on)-1] == ')':
		b.funcs = strings.Split(on[1:len(on)-1], ", ")
	default:
		b.funcs = []string{on}
	}
	return named
}
