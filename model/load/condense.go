package load

// A compiler that prints the whole module before and after each pass gives an
// exact log, of which nearly all is repetition. Condense reads such a log as it
// comes, and holds only the dumps that differ from the one before:
//
//	Before A, as last seen   dropped
//	After A, as last seen    the banner by which LLVM says that nothing changed
//	After B, new             kept
//
// What it returns is a log like any other.

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/timeline"
)

var (
	bisectLine  = lazy.Regexp(`^BISECT: (?:NOT )?running pass \((\d+)\) (\S+)`)
	machineHead = lazy.Regexp(`^# Machine code for function (.*?): `)
)

// A Condensed is a compiler's log without its repetitions.
type Condensed struct {
	HasDumps bool

	text    []byte // of the spool
	spool   *spool
	bisects map[int]timeline.Bisect // by the line of the banner after the pass
	running timeline.Bisect         // of the pass that has had no such banner yet
}

// A condenser holds the section that is being read, and the dump before it.
type condenser struct {
	Condensed
	banner     banner
	bannerText string
	body, last []byte
	keptBefore bool   // the dump before the running pass was kept
	function   string // of the last banner that named one
	lines      int    // that were kept
	err        error  // the first of the spool
}

// Condense reads a log of any length to its end. It takes out the lines of
// -opt-bisect-limit, whose numbers go to the steps.
func Condense(r io.Reader) (*Condensed, error) { return condense(r, &spool{most: spoolInMemory}) }

func condense(r io.Reader, s *spool) (*Condensed, error) {
	defer s.close()
	c := &condenser{Condensed: Condensed{spool: s, bisects: map[int]timeline.Bisect{}}}
	lines := bufio.NewReaderSize(r, maxLine)
	followsBisect := false
	for isOver := false; !isOver && c.err == nil; {
		line, err := lines.ReadSlice('\n')
		isOver = err == io.EOF
		if err != nil && !isOver && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		followsBisect = c.read(line, followsBisect)
	}
	c.endSection()
	text, err := s.text()
	if err := cmp.Or(c.err, err); err != nil {
		return nil, err
	}
	log := c.Condensed
	log.text = text
	log.HasDumps = log.HasDumps || isSPIRVLog(text)
	return &log, nil
}

// read takes in one line, and reports whether it gave the number of a pass.
func (c *condenser) read(line []byte, followsBisect bool) bool {
	if hasPrefix(line, "BISECT: ") {
		if found := bisectLine().FindSubmatch(line); found != nil {
			limit, _ := strconv.Atoi(string(found[1])) // too many digits give no number
			c.running = timeline.Bisect{Limit: limit, Name: string(found[2])}
			return true
		}
	}
	if hasPrefix(line, stars) || hasPrefix(line, "; "+stars) || hasPrefix(line, "# "+stars) {
		if _, b, _, ok := nextBanner(line); ok {
			c.endSection()
			// The new pass manager numbers a pass before this banner, and the legacy one after it.
			if b.timing == beforePass && (!followsBisect || b.title != "") {
				c.running = timeline.Bisect{}
			}
			if b.timing == afterPass {
				c.bisects[c.lines+1] = c.running
				c.running = timeline.Bisect{}
			}
			c.banner, c.bannerText = b, string(line)
			c.HasDumps = true
			return false
		}
	}
	if c.bannerText == "" { // as in all of spirv-opt's log
		c.keep(line)
	} else {
		c.body = append(c.body, line...)
	}
	return false
}

func (c *condenser) endSection() {
	b := c.banner
	repeats := len(c.body) > 0 && bytes.Equal(c.body, c.last)
	if len(b.funcs) == 1 {
		c.function = b.funcs[0]
	}
	switch omitted := c.omittedBanner(); {
	case repeats && b.timing == beforePass:
	case repeats && b.timing == afterPass && !c.keptBefore && omitted != "":
		c.keep([]byte(omitted))
	default:
		c.keep([]byte(c.bannerText))
		c.keep(c.body)
	}
	c.keptBefore = b.timing == beforePass && !repeats
	if len(c.body) > 0 {
		c.last, c.body = c.body, c.last[:0]
	}
}

func (c *condenser) keep(text []byte) {
	c.err = cmp.Or(c.err, c.spool.write(text))
	c.lines += bytes.Count(text, []byte("\n"))
}

// omittedBanner returns the current banner as -print-changed words it for a pass that does nothing, if it can.
func (c *condenser) omittedBanner() string {
	_, text, _ := strings.Cut(c.bannerText, stars)
	text, _, _ = strings.Cut(text, " ***")
	if c.banner.title != "" { // the legacy pass manager says elsewhere what it ran on
		on := "[module]"
		if found := machineHead().FindSubmatch(c.body[:min(len(c.body), maxCrashLine)]); found != nil {
			on = string(found[1])
		} else if len(c.banner.funcs) > 0 || c.banner.loop != "" {
			on = cmp.Or(c.function, on)
		}
		text += " on " + on
	}
	line := stars + text + " omitted because no change ***\n"
	_, b, _, ok := nextBanner([]byte(line))
	if !ok || b.pass != c.banner.pass || strings.HasSuffix(text, "(invalidated)") {
		return ""
	}
	return line
}

// Text returns a copy of the log, for one that has no dumps and so holds only messages.
func (c *Condensed) Text() []byte {
	defer runtime.KeepAlive(c.spool)
	return bytes.Clone(c.text)
}

// Timeline returns the steps of the log, with their numbers for -opt-bisect-limit.
func (c *Condensed) Timeline(ctx context.Context, name string, opt Options) (*timeline.Timeline, error) {
	spool := c.spool
	defer runtime.KeepAlive(spool)
	t, err := Timeline(ctx, []Input{{name, c.text}}, opt)
	if err != nil {
		return nil, err
	}
	for n := range t.Len() {
		step := t.Step(n)
		if parse := step.Load; parse != nil {
			step.Load = func() (*ir.Module, error) {
				defer runtime.KeepAlive(spool) // dumps are parsed late, from its text
				return parse()
			}
		}
		if n > 0 {
			step.Source.Bisect = c.bisects[step.Source.Line]
		}
		if n > 0 && n == t.Len()-1 && step.Source.Crash != nil {
			step.Source.Bisect = c.running
		}
	}
	return t, nil
}
