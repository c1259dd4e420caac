package load

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A place says whether more dumps follow some messages.
type place bool

const midLog, endOfLog place = false, true

// unnamedCrash names the step of a crash for which the log gives no pass.
const unnamedCrash = "crash"

const (
	shownFrames   = 5
	maxCrashLines = 1000 // from the first sign of a crash, that are searched for its details
	maxCrashLine  = 2000 // bytes of a line that are searched
)

// A crashSign is a line that shows that a program died.
type crashSign struct {
	line func() *regexp.Regexp
	// ofCompiler says that only a compiler prints it. Other signs may come from
	// any process, so they count only if the log stops there.
	ofCompiler bool
	tells      news
}

// News is what a sign tells of a crash.
type news uint8

const (
	cause   news = iota // why the program died
	death               // how it died
	request             // only that it wants a bug report
)

var crashSigns = []crashSign{
	{lazy.Regexp(`^(rustc-)?LLVM ERROR: |^fatal error: error in backend: |^UNREACHABLE executed`), true, cause},
	{lazy.Regexp(`^error: internal compiler error|^thread '(rustc|opt |lto |coordinator).* panicked at `), true, cause},
	{lazy.Regexp(`^error: rustc interrupted by SIG`), true, cause},
	{lazy.Regexp(`^\S*(opt|llc|clang|rustc|dxc)\S*: .*: Assertion .* failed`), true, cause},
	{lazy.Regexp(`^\S+: .*: Assertion .* failed|^Assertion failed[:!]|^==\d+== ?ERROR: \w+Sanitizer`), false, cause},
	{lazy.Regexp(`^\w+Sanitizer:DEADLYSIGNAL`), false, death},
	{lazy.Regexp(`^terminate called |^libc\+\+abi: terminating|^\*\*\* .* \*\*\*: terminated`), false, cause},
	{lazy.Regexp(`^(free|malloc|realloc|munmap_chunk)\(\): |^double free or |^corrupted (size|double)`), false, cause},
	{lazy.Regexp(`^Stack dump:|^PLEASE submit a bug report |^error: the compiler unexpectedly panicked`), true, request},
	{lazy.Regexp(`^\S+: error: (unable to execute command: |.* command failed due to signal)`), true, death},
	// Shells, make, cargo, lit, ctest and Windows, on a child that a signal ended.
	{lazy.Regexp(`(?i)^(\S+: (line \d+:)?|\[\d+\][+-]?|\S+ \*\*\* \[.*\])? *(\d+ +)?` +
		`(segmentation fault|abort(ed| trap)?|illegal (hardware )?instruction|bus error|killed|` +
		`terminated|floating point exception|trace/(breakpoint|bpt) trap|trace trap|iot instruction)` +
		`(: \d+)?( +\(core dumped\))?( *$|  |\t)`), false, death},
	{lazy.Regexp(`^\S+: line \d+: +\d+ [A-Z][a-z]+ [a-z ]+ \S|^\S+: +\d+ Segmentation fault`), false, death},
	{lazy.Regexp(`\(signal: \d+, SIG[A-Z]+|\*\*\*Exception: |^Exception Code: 0x`), false, death},
	// Debuggers, emulators and other parents. After a quote or a bar, the words would be those of quoted code.
	{lazy.Regexp(`^[^"|]*((terminated by|killed by|received|action of|target) signal (SIG[A-Z]+|\d+)|died with <Signals\.|` +
		`dumped core|core dumped|stop reason = (EXC_BAD|signal SIG))`), false, death},
	// A shell passes a signal on as 128 plus its number, and Windows has codes of its own.
	{lazy.Regexp(`(?i)^[^"|]*(\] Error|exit(ed with)? (code|status):?) (13[2-9]|-\d+|0xC0000\w{3}|322122\d{4})\.?$`), false, death},
}

var (
	runningPass = lazy.Regexp(`^\d+\.\s+Running pass ['"](.*?)['"](?: on (\w+) ['"]@?(.*)['"])?`)
	passFrame   = lazy.Regexp(`^llvm::(\w+Pass)::run$`)

	// stackFrame matches LLVM's two forms of a frame, the sanitizers' and Rust's.
	stackFrame = lazy.Regexp(`^\s*(?:#?\d+ +(?:\S+ +)?0x[0-9a-fA-F]+ (?:in )?|\d+: +(?:0x[0-9a-f]+ - )?)(\S.*)`)
	// frameSuffix is the library or the source line after a frame's function.
	frameSuffix = lazy.Regexp(`(^| )(\(\S*?([^/\s]+\+0x[0-9a-fA-F]+)\)|\S+:\d+(:\d+)?|\+ \d+)$`)
	// handlerFrame matches the functions that report a crash, and the C library's way to them.
	handlerFrame = lazy.Regexp(`^(libc\.so|libpthread|llvm::sys::|llvm::report_fatal|` +
		`llvm::llvm_unreachable|llvm::CrashRecovery|_*pthread_kill|` +
		`_*(GI_)?(raise|abort|assert|restore_rt|sigtramp)|gsignal|_nl_load_domain|\w*SignalHandler|` +
		`(std|core)::(panic|sys|backtrace)|_*rust)`)
)

// findCrash returns the crash that some messages report, or nil.
func findCrash(messages excerpt, at place) *timeline.Crash {
	for rest := messages; len(rest.text) > 0; rest.skip++ {
		line, next := cutLine(rest.text)
		if sign := signOf(line); sign != nil && (sign.ofCompiler || at == endOfLog) {
			return readCrash(rest)
		}
		rest.text = next
	}
	return nil
}

// CrashIn returns the crash that a process reports in its last messages, or nil.
func CrashIn(messages []byte) *timeline.Crash { return findCrash(excerpt{text: messages}, endOfLog) }

// crashReportIn returns text from the first sign of a crash on, if it has one.
func crashReportIn(text excerpt) excerpt {
	for len(text.text) > 0 {
		line, next := cutLine(text.text)
		if signOf(line) != nil {
			break
		}
		text = excerpt{next, text.skip + 1}
	}
	return text
}

func isCompilersCrash(line []byte) bool {
	sign := signOf(line)
	return sign != nil && sign.ofCompiler
}

func signOf(line []byte) *crashSign {
	const startsCode = "\t.@!%;" // assembly or IR, of which there may be much
	if len(line) == 0 || strings.IndexByte(startsCode, line[0]) >= 0 {
		return nil
	}
	line = line[:min(len(line), maxCrashLine)]
	for i := range crashSigns {
		if crashSigns[i].line().Match(line) {
			return &crashSigns[i]
		}
	}
	return nil
}

// readCrash reads a report from its first sign on.
func readCrash(report excerpt) *timeline.Crash {
	c := &timeline.Crash{Line: report.skip + 1}
	var signal string
	var frames []string
	rest := report.text
	for range maxCrashLines {
		var line []byte
		line, rest = cutLine(rest)
		line = line[:min(len(line), maxCrashLine)]
		if sign := signOf(line); sign != nil {
			text := strings.Join(strings.Fields(string(line)), " ")
			switch sign.tells {
			case cause:
				c.Message = cmp.Or(c.Message, withContinuation(text, rest))
			case death:
				signal = cmp.Or(signal, text)
			}
		}
		if found := runningPass().FindSubmatch(line); found != nil { // the innermost comes last
			c.Pass = string(found[1])
			if string(found[2]) == "function" {
				c.Func = llvm.ShownName(strings.Trim(string(found[3]), `"`))
			}
		}
		if found := stackFrame().FindSubmatch(line); found != nil {
			frames = append(frames, frameName(string(found[1])))
		}
	}
	for _, frame := range frames { // LLVM 14's new pass manager has no line "Running pass"
		if found := passFrame().FindStringSubmatch(frame); found != nil {
			c.Pass = cmp.Or(c.Pass, found[1])
		}
	}
	c.Stack = topOfStack(frames)
	if c.Message == "" && len(c.Stack) > 0 && !strings.Contains(c.Stack[0], "+0x") {
		c.Message = "the compiler died in " + c.Stack[0]
	}
	c.Unexplained = c.Message == ""
	c.Message = cmp.Or(c.Message, signal, "the compiler died without a message")
	return c
}

// withContinuation adds the next line to a message that goes on there, as a
// Rust panic and an uncaught C++ exception do.
func withContinuation(message string, rest []byte) string {
	next, _ := cutLine(rest)
	if strings.HasSuffix(message, ":") || hasPrefix(next, "  what():") {
		return sentences(message, string(bytes.TrimSpace(next[:min(len(next), maxCrashLine)])))
	}
	return message
}

// frameName returns the function of a stack frame without its parameters, or if
// it has no symbol, its library and offset.
func frameName(frame string) string {
	if suffix := frameSuffix().FindStringSubmatch(frame); suffix != nil {
		frame = cmp.Or(strings.TrimSuffix(frame, suffix[0]), suffix[3], frame)
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(frame, "(anonymous namespace)::", ""), "(")
	return cmp.Or(name, frame)
}

// topOfStack returns the innermost frames below those that handle the crash.
// Some of these have no symbol, so it passes over all up to the last that is known.
func topOfStack(frames []string) []string {
	start := 0
	for i, frame := range frames {
		if handlerFrame().MatchString(frame) {
			start = i + 1
		} else if !strings.Contains(frame, "+0x") || i >= start+shownFrames {
			break
		}
	}
	return slices.Clone(frames[start:min(len(frames), start+shownFrames)])
}

// isSamePass reports whether a pipeline's name for a pass, such as
// loop-rotate<no-header-duplication>, spells its class, LoopRotatePass.
func isSamePass(name, class string) bool {
	letters := func(s string) []rune {
		s, _, _ = strings.Cut(s, "<")
		s = strings.ToLower(strings.TrimSuffix(s, "Pass"))
		return slices.DeleteFunc([]rune(s), unicode.IsPunct)
	}
	return slices.Equal(letters(name), letters(class))
}
