package load

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
)

const (
	spirvBefore = "; IR before pass "
	spirvLast   = "; IR after last pass"
	functionEnd = "OpFunctionEnd"
)

// nextSPIRVBanner returns text from its first banner on, or nil.
func nextSPIRVBanner(text []byte) []byte {
	for rest := text; ; rest = rest[1:] {
		i := bytes.Index(rest, []byte("; IR "))
		if i < 0 {
			return nil
		}
		rest = rest[i:]
		head := bytes.TrimRight(before(text, rest), " \t")
		startsLine := len(head) == 0 || head[len(head)-1] == '\n'
		if startsLine && (hasPrefix(rest, spirvBefore) || hasPrefix(rest, spirvLast)) {
			return rest
		}
	}
}

func isSPIRVLog(text []byte) bool { return contains(nextSPIRVBanner(text), "\n") }

// A spirvLog follows what spirv-opt --print-all prints. Each banner names the
// pass that is about to run, so dump N is the result of the pass of banner N-1.
type spirvLog struct {
	entries []entry
	dumps   []excerpt // those that differ from the one before
	shows   []int     // by step, an index of dumps

	running string  // the pass of the last banner; empty if that ended a run
	line    int     // of the last banner
	after   excerpt // what follows the last dump
}

func readSPIRVLog(file string, log excerpt, opt Options) (*timeline.Timeline, error) {
	if bytes.Count(log.text, []byte("; IR ")) > maxBanners {
		return nil, errTooManyBanners
	}
	var l spirvLog
	for rest := nextSPIRVBanner(log.text); rest != nil; {
		banner, text := cutLine(rest)
		_, log = log.split(text)
		rest = nextSPIRVBanner(text)
		l.read(banner, excerpt{before(text, rest), log.skip}, rest == nil)
	}
	l.endRun(findCrash(l.after, endOfLog))
	t := logTimeline(file, l.entries, func(n int) (int, parser) {
		return l.shows[n], func() (*ir.Module, error) { return readSPIRV(l.dumps[l.shows[n]], opt) }
	})
	t.Epilogue = epilogue(l.after.text)
	return t, nil
}

// read takes in a banner and the text from there to the next.
func (l *spirvLog) read(banner []byte, body excerpt, final bool) {
	if c := findCrash(l.after, midLog); c != nil {
		l.endRun(c)
	}
	e := entry{pass: l.running, Source: timeline.Source{Line: body.skip}}
	if len(l.entries) > 0 && l.running == "" {
		e.pass, e.Caveat = "input", "Another run of spirv-opt starts here."
	}
	var last []byte
	if len(l.dumps) > 0 {
		last = l.dumps[len(l.dumps)-1].text
	}
	text, after, complete := trimSPIRV(body.text)
	_, l.after = body.split(after)
	garbled := false
	if !bytes.Equal(text, last) {
		text, garbled = scrubSPIRV(text)
	}
	switch {
	case len(l.dumps) > 0 && garbled:
		e.Hidden = true
		e.damage(garbledDump, body.skip)
	case len(l.dumps) > 0 && final && isCutOff(text, last, complete):
		e.Hidden = true
		e.damage(cutInDump, body.skip)
	case len(l.dumps) == 0 || !sameWords(text, last):
		e.changed = true
		l.dumps = append(l.dumps, excerpt{text, body.skip})
	}
	l.add(e)
	l.running, l.line = "", body.skip
	if name, ok := bytes.CutPrefix(banner, []byte(spirvBefore)); ok {
		l.running = string(bytes.TrimSpace(name))
	}
}

func (l *spirvLog) add(e entry) {
	l.entries = append(l.entries, e)
	l.shows = append(l.shows, len(l.dumps)-1)
}

// endRun gives a step to the pass that was still running when spirv-opt stopped
// writing, or to a crash after the last pass. c may be nil.
func (l *spirvLog) endRun(c *timeline.Crash) {
	e := entry{pass: cmp.Or(l.running, unnamedCrash), Source: timeline.Source{Line: l.line, Hidden: true, Crash: c}}
	switch {
	case c != nil:
		c.Pass = l.running
		l.add(e)
	case l.running != "":
		if l.entries[len(l.entries)-1].Damage == "" {
			e.damage(cutAfter, l.line)
		}
		l.add(e)
	}
	l.running = ""
}

// isCutOff reports whether the last dump of a log has lost its end, given the one before.
func isCutOff(text, earlier []byte, complete bool) bool {
	return isShortened(text, earlier) || !complete && contains(earlier, functionEnd)
}

// sameWords reports whether two texts differ at most in blank lines and the spacing of words.
func sameWords(a, b []byte) bool {
	for equal := bytes.Equal(a, b); !equal && len(a)+len(b) > 0; {
		var x, y []byte
		x, a = cutLine(bytes.TrimSpace(a))
		y, b = cutLine(bytes.TrimSpace(b))
		if !bytes.Equal(x, y) && !slices.EqualFunc(bytes.Fields(x), bytes.Fields(y), bytes.Equal) {
			return false
		}
	}
	return true
}

// trimSPIRV parts a dump from the messages after it, and reports whether it
// ends outside a function. It reads only the end, unless there is no function.
func trimSPIRV(body []byte) (text, after []byte, complete bool) {
	after = body
	for end := len(body); end >= 0 && !complete; {
		end = bytes.LastIndex(body[:end], []byte(functionEnd))
		if end > 0 && !bytes.HasSuffix(body[:end], []byte("\n  ")) {
			after, complete = afterFirstLine(body[end:]), true // a message would indent it by two
		}
	}
	for inString := false; len(after) > 0; {
		line, rest := cutLine(after)
		line = bytes.TrimSpace(line)
		isComment := hasPrefix(line, ";") && !complete
		if !inString && len(line) > 0 && !isComment && !isSPIRVInstruction(line) {
			break
		}
		inString = inString != hasOpenQuote(line)
		complete = complete && !contains(line, "= OpFunction ")
		after = rest
	}
	return bytes.TrimRight(before(body, after), " \t\r\n"), after, complete
}
