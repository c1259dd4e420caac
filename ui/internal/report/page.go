package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A page is Markdown being written.
type page struct{ bytes.Buffer }

func (p *page) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func (p *page) heading(title string) { p.printf("\n### %s\n\n", title) }

// section writes some sentences under a heading, unless all are empty.
func (p *page) section(title string, sentences ...string) {
	if lines := wrapped(phrase.Some(sentences, mostLines)...); len(lines) > 0 {
		p.heading(title)
		p.fence("text", lines...)
	}
}

func (p *page) fence(language string, lines ...string) {
	text := strings.Join(phrase.Each(lines, theme.Inert), "\n")
	p.printf("%s%s\n%s\n%[1]s\n", ticks(text, 3), language, text)
}

// code returns a span that shows s as it is.
func code(s string) string {
	s = theme.Inert(s)
	if strings.Contains(s, "`") {
		s = " " + s + " "
	}
	return ticks(s, 1) + s + ticks(s, 1)
}

// ticks returns a run of backquotes that is longer than any in s.
func ticks(s string, least int) string {
	run := 0
	for _, c := range s {
		run++
		if c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// wrapped breaks sentences into lines, and indents what runs over.
func wrapped(sentences ...string) (lines []string) {
	for _, sentence := range sentences {
		for i, line := range theme.Text(sentence, theme.Plain).Clip(8 * width).Wrap(width) {
			if sentence != "" {
				lines = append(lines, strings.Repeat("  ", min(i, 1))+line.String())
			}
		}
	}
	return lines
}

// problemTexts words the problems of a step. A report is published, so it names source lines and never quotes them.
func problemTexts(t *timeline.Timeline, step int, problems []rules.Problem) []string {
	if len(problems) == 0 {
		return nil
	}
	m, err := t.At(step)
	sources := source.At(t, step, nil)
	return phrase.Each(problems, func(p rules.Problem) string {
		place := p.Func
		if err == nil {
			if line := sources.Problem(m.Funcs[m.FuncNamed(p.Func)], p); line.Number > 0 {
				place += ", at " + line.String()
			}
		}
		return fmt.Sprintf("%s[%s] in %s: %s", p.Severity, p.Rule, place, p.Message)
	})
}
