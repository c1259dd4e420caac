package load

import (
	"bytes"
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
		if (len(head) == 0 || head[len(head)-1] == '\n') && (hasPrefix(rest, spirvBefore) || hasPrefix(rest, spirvLast)) {
			return rest
		}
	}
}

func isSPIRVLog(text []byte) bool { return contains(nextSPIRVBanner(text), "\n") }

// readSPIRVLog reads what spirv-opt --print-all prints. Each banner names the
// pass that is about to run, so dump N is the result of the pass of banner N-1.
func readSPIRVLog(file string, log excerpt, opt Options) (*timeline.Timeline, error) {
	if bytes.Count(log.text, []byte("; IR ")) > maxBanners {
		return nil, errTooManyBanners
	}
	var dumps []excerpt // those that differ from the one before
	var shows []int     // by step, an index of dumps
	var entries []entry
	var after []byte
	pass, running := "", false
	for rest := nextSPIRVBanner(log.text); rest != nil; {
		line, text := cutLine(rest)
		_, log = log.split(text)
		rest = nextSPIRVBanner(text)
		var complete bool
		text, after, complete = trimSPIRV(before(text, rest))
		e := entry{pass: pass, Source: timeline.Source{Line: log.skip}}
		switch {
		case len(dumps) > 0 && rest == nil && isCutOff(text, dumps[len(dumps)-1].text, complete):
			e.Hidden, e.CutOff = true, true
			e.Caveat, after = cutOff, nil
		case len(dumps) == 0 || !sameWords(text, dumps[len(dumps)-1].text):
			e.changed, dumps = true, append(dumps, excerpt{text, log.skip})
		}
		if len(entries) > 0 && !running {
			e.pass, e.Caveat = "input", "Another run of spirv-opt starts here."
		}
		entries, shows = append(entries, e), append(shows, len(dumps)-1)
		name, named := bytes.CutPrefix(line, []byte(spirvBefore))
		pass, running = string(bytes.TrimSpace(name)), named
	}
	if running {
		entries = append(entries, entry{pass: pass, Source: timeline.Source{Line: log.skip, Hidden: true, CutOff: true}})
		shows = append(shows, len(dumps)-1)
		if c := findCrash(excerpt{after, log.skip + countLines(before(log.text, after))}, endOfLog); c != nil {
			c.Pass, entries[len(entries)-1].Crash = pass, c
		}
	}
	t := logTimeline(file, entries, func(n int) (int, parser) {
		return shows[n], func() (*ir.Module, error) { return readSPIRV(dumps[shows[n]], opt) }
	})
	t.Epilogue = epilogue(after)
	return t, nil
}

// isCutOff reports whether the last dump of a log has lost its end, given the one before.
func isCutOff(text, earlier []byte, complete bool) bool {
	return len(text) < len(earlier) && bytes.HasPrefix(earlier, text) || !complete && contains(earlier, functionEnd)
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
		if end = bytes.LastIndex(body[:end], []byte(functionEnd)); end > 0 && !bytes.HasSuffix(body[:end], []byte("\n  ")) {
			after, complete = afterFirstLine(body[end:]), true // a message would indent it by two
		}
	}
	for inString := false; len(after) > 0; {
		line, rest := cutLine(after)
		line = bytes.TrimSpace(line)
		if !inString && len(line) > 0 && line[0] != '%' && (line[0] != ';' || complete) && !hasPrefix(line, "Op") {
			break
		}
		quotes := bytes.Count(line, []byte(`"`)) - bytes.Count(line, []byte(`\"`))
		inString = inString != (quotes%2 == 1)
		complete = complete && !contains(line, "= OpFunction ")
		after = rest
	}
	return bytes.TrimRight(before(body, after), " \t\r\n"), after, complete
}
