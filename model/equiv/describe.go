package equiv

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// describe says what a fact is, and what each side has for it.
func (c *comparison) describe(f fact) (what string, values [2]string) {
	for side, run := range c.runs {
		switch l := &run.Lanes[f.lane]; f.kind {
		case endFact:
			what, values[side] = "how the run ends", run.EndText()
		case returnFact:
			what, values[side] = "the value returned", run.Program.ValueText(l.ResultType, l.Result)
		case wordFact:
			o, s := c.object(side, f.region), c.runs[0].WordType(c.object(0, f.region), f.index)
			what, values[side] = fmt.Sprintf("word %d of %s", f.index, f.region), run.Program.ScalarText(s, []sem.Cell{run.Read(o, 4*f.index, sem.I32)})
		case reportFact:
			what, values[side] = f.region, excerpt(reported(run, f.region), reported(c.runs[1-side], f.region))
		case printedFact:
			what, values[side] = "the text printed", firstOtherLine(l.Text, c.runs[1-side].Lanes[f.lane].Text)
		default:
			if what, values[side] = fmt.Sprint("event ", f.index+1), "nothing"; int(f.index) < len(l.Events) {
				values[side] = run.Program.EventText(l.Events[f.index])
			}
		}
	}
	if f.kind == eventFact && values[0] == values[1] {
		what = "the memory passed to " + what
	}
	if len(c.runs[0].Lanes) > 1 && f.kind != wordFact && f.kind != endFact {
		what += fmt.Sprint(" in lane ", f.lane)
	}
	return what, values
}

// firstOtherLine quotes the first line of text that other does not have there.
func firstOtherLine(text, other []byte) string {
	for line := range bytes.Lines(text) {
		rest, same := bytes.CutPrefix(other, line)
		if other = rest; !same || !bytes.HasSuffix(line, []byte("\n")) {
			return fmt.Sprintf("%.200q", strings.TrimSuffix(string(line), "\n"))
		}
	}
	return "nothing more"
}

// excerpt returns a text, or if it is long, the part where it departs from another.
func excerpt(text, other string) string {
	const longest, lead = 160, 64
	same := 0
	for same < min(len(text), len(other)) && text[same] == other[same] {
		same++
	}
	if same > longest-lead {
		text = fmt.Sprintf("%.16s…%s", text, text[same-lead:])
	}
	if len(text) > longest {
		return text[:longest] + "…"
	}
	return text
}
