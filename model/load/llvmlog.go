package load

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/timeline"
)

func isLLVMLog(text []byte) bool {
	_, _, _, ok := nextBanner(text)
	return ok
}

// An llvmLog follows the banners of opt or llc, and tells a history what each shows.
type llvmLog struct {
	history
	last     section // the last that named a pass
	ofModule bool    // its dump was of the whole module
	current  string  // the function of the last pass that ran on one
	after    excerpt // what follows the last dump
	paired   bool    // some pass had a dump both before and after it
	clean    section // the last whose dump had no strays

	moduleScope bool // some pass on a function had a dump of the whole module
}

func readLLVMLog(file string, log excerpt, endsInPrefix bool) (*timeline.Timeline, error) {
	if bytes.Count(log.text, []byte(stars)) > maxBanners {
		return nil, errTooManyBanners
	}
	l := llvmLog{history: history{entries: make([]entry, 1), funcs: map[string]*function{}}}
	l.after.text, _, _, _ = nextBanner(log.text)
	l.after.skip = log.skip
	printsAll := repeatsADump(log)
	for s := range l.withRegionsJoined(sections(log)) {
		s.certain = s.certain && !printsAll
		if err := l.read(s); err != nil {
			return nil, err
		}
	}
	crash := findCrash(l.after, endOfLog)
	switch {
	case l.entries[0].Line > 0:
	case crash != nil:
		return nil, errorf("the compiler crashed before its first dump (%s); "+
			"-print-before-all shows what the pass was given", crash.Message)
	default:
		return nil, errorf("this log names %d passes, but has no complete dump", len(l.entries)-1)
	}
	if endsInPrefix || l.stopsShort(log.text) {
		l.entries[len(l.entries)-1].damage(cutAfter, l.last.line)
	}
	l.crash(crash)
	l.finish()
	t := logTimeline(file, l.entries, l.program())
	t.Epilogue = epilogue(l.after.text)
	return t, nil
}

// repeatsADump reports whether a log whose banners are those of -print-changed
// has one dump twice in a row. That is -print-after-all as LLVM 14 prints it.
func repeatsADump(log excerpt) bool {
	var last []byte
	for s := range sections(log) {
		switch {
		case s.timing == atStart || s.diff:
			return false
		case s.timing != afterPass:
		case !s.certain:
			return false
		case len(last) > 0 && bytes.Equal(s.body.text, last):
			return true
		default:
			last = s.body.text
		}
	}
	return false
}

// read takes in a banner and its dump.
func (l *llvmLog) read(s section) error {
	s.funcs = l.namesIn(s)
	d := l.dumpOf(&s)
	if d.flaw != "" {
		d.after = crashReportIn(d.after)
	}
	if d.flaw == cutInDump && !s.final && findCrash(d.after, midLog) == nil {
		return &ir.ReadError{Line: s.line, Msg: "a banner interrupts this dump, as when two compilers write to one log " +
			"at once; give each its own log, or run one job with one codegen unit"}
	}
	if !s.crashed {
		l.crash(findCrash(l.after, midLog))
		l.after = d.after
	}
	if s.timing != wrapper {
		l.readPass(s, d)
	}
	return nil
}

// readPass takes in a section that names a pass.
func (l *llvmLog) readPass(s section, d dump) {
	completesLast := s.timing == afterPass && l.last.timing == beforePass && l.last.pass == s.pass
	l.paired = l.paired || completesLast
	l.moduleScope = l.moduleScope || d.module && len(s.funcs) > 0
	if !completesLast {
		l.endHiddenPass()
		if s.timing == atStart || s.timing == beforePass {
			l.observe(d, dumpContext{line: s.line, silent: l.silent(s.pass, len(l.entries))})
		}
		if s.timing != atStart {
			l.start(s)
		}
	}
	n := len(l.entries) - 1
	e := &l.entries[n]
	switch {
	case s.timing == afterPass && (d.module || len(d.funcs) > 0):
		e.Line = s.line
		e.changed = e.changed || s.certain
		l.observe(d, dumpContext{line: s.line, after: n, silent: l.silent(s.pass, n)})
	case s.timing == afterPass || s.timing == invalidated || s.timing == filtered && !isAnalysis(s.pass):
		e.changed = s.certain || s.timing == invalidated
		l.hide(n, s.funcs)
	}
	if d.flaw != "" {
		l.entries[n].damage(d.flaw, s.line)
	}
	l.last, l.ofModule = s, d.module
}

// namesIn returns the functions of a banner as they are shown. LLVM joins those
// of a call cycle with commas and quotes none, so neighbours are joined again if
// that makes the name of a function that the log defines.
func (l *llvmLog) namesIn(s section) (names []string) {
	const mostCommas = 64 // in one name
	defined := map[string]bool{}
	if len(s.funcs) > 1 && s.timing <= afterPass {
		for _, c := range splitDump(s.body).funcs {
			defined[c.name] = true
		}
	}
	isKnown := func(name string) bool { return defined[name] || l.funcs[name] != nil }
	for rest := s.funcs; len(rest) > 0; {
		n := min(len(rest), 1+mostCommas)
		for n > 1 && !isKnown(llvm.ShownName(strings.Join(rest[:n], ", "))) {
			n--
		}
		names = append(names, llvm.ShownName(strings.Join(rest[:n], ", ")))
		rest = rest[n:]
	}
	return names
}

// dumpOf returns the dump of a section, and fills in the functions that its banner leaves out.
func (l *llvmLog) dumpOf(s *section) dump {
	d := dump{after: s.body}
	if s.timing <= afterPass {
		d = l.intactDump(*s)
	}
	// The banner of a pass that invalidates what it ran on does not say what that was.
	amongLoopPasses := l.last.loop != "" || l.last.pass == precedesLoopPasses || strings.Contains(s.pass, "Loop")
	onLoop := s.loop != "" || s.timing == invalidated && amongLoopPasses
	if len(d.funcs) == 1 && d.funcs[0].form == partial {
		onLoop = true
		d.funcs[0].name = cmp.Or(append(slices.Clone(s.funcs), l.current, "fragment")...)
	}
	switch {
	case len(s.funcs) > 0:
	case onLoop:
		s.funcs = []string{cmp.Or(l.current, "fragment")}
		s.loop = cmp.Or(s.loop, unnamedLoop)
	case !d.module && len(d.funcs) == 1 && !s.onModule:
		s.funcs = []string{d.funcs[0].name}
	}
	// Before instruction selection, a machine function is empty.
	d.funcs = slices.DeleteFunc(d.funcs, func(c code) bool { return c.form == machine && !contains(c.text, "bb.") })
	if len(s.funcs) == 1 {
		l.current = s.funcs[0]
	}
	return d
}

// intactDump returns the dump that follows a banner. If that is damaged, it has no code.
func (l *llvmLog) intactDump(s section) dump {
	var d dump
	clean, garbled := l.scrub(s)
	body := excerpt{clean, s.body.skip}
	switch {
	case garbled:
		d = dump{flaw: garbledDump, after: s.body}
	case s.diff && repeatsBlocks(body):
		d = dump{flaw: garbledDiff, after: s.body}
	case s.diff:
		d = l.undiff(s, body)
	default:
		d = splitDump(body)
	}
	if d.flaw == "" && s.final && l.lostItsEnd(s, d) {
		d.flaw = cutInDump
	}
	if d.flaw != "" {
		d.funcs, d.module = nil, false
	}
	if len(d.funcs) > 0 {
		d.funcs[0].lines = s.lines
	}
	return d
}

// scrub is scrubLLVM, but does not search a dump that repeats a clean one, as most do.
func (l *llvmLog) scrub(s section) (clean []byte, garbled bool) {
	if s.diff == l.clean.diff && len(s.funcs) == len(l.clean.funcs) && bytes.Equal(s.body.text, l.clean.body.text) {
		return s.body.text, false
	}
	clean, garbled = scrubLLVM(s)
	if !garbled && len(clean) == len(s.body.text) {
		l.clean = s
	}
	return clean, garbled
}

// start adds the entry for the pass of a section.
func (l *llvmLog) start(s section) {
	e := entry{pass: s.pass, funcs: s.funcs, onLoop: s.loop != "", Source: timeline.Source{Line: s.line}}
	if len(s.funcs) == 1 {
		e.function, e.subject = s.funcs[0], s.funcs[0]
	} else if len(s.funcs) > 1 {
		e.subject = "the call cycle of " + s.funcs[0]
	}
	if s.loop == unnamedLoop {
		e.subject = "a loop of " + e.subject
	} else if s.loop != "" {
		e.subject = "loop " + s.loop + " of " + e.subject
	}
	l.entries = append(l.entries, e)
}

// silent returns the pass that ran unannounced just before step n, which runs pass.
func (l *llvmLog) silent(pass string, n int) string {
	if name := silentBefore[pass]; name != l.entries[n-1].pass {
		return name
	}
	return ""
}

// endHiddenPass ends a pass that had a dump before it and none after.
func (l *llvmLog) endHiddenPass() {
	if l.last.timing != beforePass || isAnalysis(l.last.pass) {
		return
	}
	funcs := l.last.funcs
	if l.ofModule { // so will the next dump be, and whatever differs there is this pass's work
		funcs = nil
	}
	l.hide(len(l.entries)-1, funcs)
	l.last.timing = afterPass
}

// crash gives a crash its step. That is the last pass if its dump came before
// it and the report names no other. A pass that would have had its dump
// afterwards has no banner, and gets a step here. c may be nil.
func (l *llvmLog) crash(c *timeline.Crash) {
	if c == nil || l.entries[0].Line == 0 {
		return
	}
	last := l.last
	isLast := last.timing == beforePass &&
		(last.crashed || c.Pass == "" || c.Pass == last.title || isSamePass(c.Pass, last.pass))
	l.endHiddenPass()
	if !isLast {
		s := section{banner: banner{pass: cmp.Or(c.Pass, unnamedCrash)}, line: c.Line}
		if c.Func != "" {
			s.funcs = []string{c.Func}
		}
		l.start(s)
	}
	e := &l.entries[len(l.entries)-1]
	if isLast {
		c.Pass, c.Func = e.pass, cmp.Or(e.function, c.Func)
	}
	e.Crash, e.Hidden = c, true
}

// finish reads the module that opt -S prints after the last dump, if it is there.
func (l *llvmLog) finish() {
	l.endHiddenPass()
	i := bytes.Index(l.after.text, []byte(moduleStart))
	if i < 0 {
		return
	}
	messages, output := l.after.split(l.after.text[i:])
	if d := splitDump(output); d.flaw == "" {
		l.observe(d, dumpContext{line: d.skip + 1})
		l.after.text = slices.Concat(messages.text, d.after.text)
	}
}
