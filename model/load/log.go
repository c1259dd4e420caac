package load

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
)

const (
	maxBanners    = 1_000_000 // in a log
	keptPrograms  = 6         // parsed dumps of one log that stay in memory
	epilogueLines = 100
)

var errTooManyBanners = fmt.Errorf("the log has more banners than the limit of %d", maxBanners)

func isLog(text []byte) bool { return isLLVMLog(text) || isSPIRVLog(text) || prefixOfLog(text) != nil }

func readLog(name string, log excerpt, opt Options) (t *timeline.Timeline, err error) {
	log.text = plain(log.text) // dumps are parsed too late for a second try
	endsInPrefix := false
	prefix := prefixOfLog(log.text)
	if prefix != nil {
		log.text, endsInPrefix = prefix.strip(log.text)
	}
	if isSPIRVLog(log.text) {
		t, err = readSPIRVLog(name, log, opt)
	} else {
		t, err = readLLVMLog(name, log, endsInPrefix)
	}
	if err == nil && prefix != nil && !isBlank(prefix.example) {
		addCaveat(t.Step(0).Source, fmt.Sprintf("Each line was read without its prefix, such as %q.", prefix.example))
	}
	return t, err
}

// An entry is what a log says of one pass. Entry 0 is the input.
type entry struct {
	timeline.Source
	pass             string
	funcs            []string // that it ran on; none if that is the module
	function         string   // empty unless the pass ran on one function
	subject          string   // what it ran on, in words
	onLoop           bool
	changed          bool
	callersSuspected bool // it has been made a suspect in other functions
}

// damage notes why the log does not show all that happened at or after an entry.
func (e *entry) damage(f flaw, line int) {
	e.Damage = cmp.Or(e.Damage, fmt.Sprintf(string(f), line))
}

// A flaw is a kind of damage, as a format that takes a line number.
type flaw string

const (
	cutInDump   flaw = "the log is cut off in the dump that starts at line %d"
	cutAfter    flaw = "the log is cut off after the dump that starts at line %d"
	garbledDump flaw = "the dump that starts at line %d is garbled by the output of another process"
	garbledDiff flaw = "the diff that starts at line %d shows one block in place of all unnamed ones, " +
		"as LLVM 14 prints it; make the log with plain -print-changed"
	noSignature flaw = "the diff that starts at line %d has no signature, and the log has no module to take it from; " +
		"make the log with -print-changed=diff"
)

// logTimeline makes a step of each entry. program says what step n shows: a key
// that is equal for steps with the same program, and how to parse that.
func logTimeline(file string, entries []entry, program func(n int) (key int, parse parser)) *timeline.Timeline {
	steps, kept := make([]timeline.Step, len(entries)), &cache{file: file}
	for n := range entries {
		e := &entries[n]
		e.File = file
		e.Instruments = e.changed && instrumenter().MatchString(e.pass)
		addCaveat(&e.Source, e.suspectsSentence(entries))
		if e.Damage != "" && e.Crash == nil {
			addCaveat(&e.Source, strings.ToUpper(e.Damage[:1])+e.Damage[1:]+".")
		}
		steps[n] = timeline.Step{
			Pass: e.pass, Kind: timeline.Edit, Changed: e.changed, Func: e.function,
			Reason: e.reason(), Source: &e.Source,
			Load: func() (*ir.Module, error) { return kept.get(program(n)) },
		}
	}
	input := &steps[0]
	input.Pass = "input"
	input.Kind = timeline.Input
	input.Changed = false
	input.Reason = "The program at the start of " + file + "."
	return timeline.New(steps...)
}

func (e *entry) reason() string {
	subject := cmp.Or(e.subject, "the module")
	switch {
	case e.Crash != nil && e.Crash.Pass == "":
		return "The compiler crashes. The log does not say in which pass."
	case e.Crash != nil:
		return e.pass + " crashes on " + subject + "."
	case e.Hidden && e.changed:
		return e.pass + " changes " + subject + ", but the log does not show how."
	case e.Hidden:
		return e.pass + " runs on " + subject + "; the log does not show what it does."
	case e.changed && (len(e.Suspects) > 0 || e.Unlisted != ""):
		return "After " + e.pass + ", " + subject + " has changed."
	case e.changed:
		return e.pass + " changes " + subject + "."
	}
	return e.pass + " leaves " + subject + " as it is."
}

// suspectsSentence returns the sentence that names the other suspects, if there are any.
func (e *entry) suspectsSentence(entries []entry) string {
	const most = 3
	var names []string
	if count := len(e.Suspects); count > most {
		names = []string{fmt.Sprintf("any of %d steps from %d to %d", count, e.Suspects[0], e.Suspects[count-1])}
	} else {
		for _, n := range e.Suspects {
			names = append(names, fmt.Sprintf("step %d (%s)", n, entries[n].pass))
		}
	}
	if e.Unlisted != "" {
		names = append(names, e.Unlisted)
	}
	if len(names) == 0 {
		return ""
	}
	return "Some or all of the change may come from " + strings.Join(names, " or ") +
		", whose whole result the log does not show."
}

// epilogue returns the start of the text after the last dump, unless it is the tool's output.
func epilogue(text []byte) string {
	text, _, _ = bytes.Cut(text, []byte("\x03\x02\x23\x07")) // SPIR-V on standard output
	isAssembly := contains(text, "\n\t.") || contains(text, "\n\tOp")
	hasMessage := contains(text, "Stack dump:") || contains(text, "error: ")
	if isBinary(text) || isAssembly && !hasMessage {
		return ""
	}
	var lines []string
	for text = bytes.Trim(text, "\r\n"); len(text) > 0 && len(lines) < epilogueLines; {
		var line []byte
		line, text = cutLine(text)
		lines = append(lines, string(line))
	}
	if len(text) > 0 {
		lines = append(lines, fmt.Sprintf("(and %d more lines)", countLines(text)+1))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
