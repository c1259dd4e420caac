package report

import (
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A page is a report being written.
type page struct {
	markup
	parts []string
}

func (p *page) add(parts ...string) { p.parts = append(p.parts, parts...) }

// say adds a paragraph. Its arguments must be markup.
func (p *page) say(format string, args ...any) { p.add(p.paragraph(fmt.Sprintf(format, args...))) }

// section adds some sentences under a heading, unless all are empty.
func (p *page) section(title string, sentences ...string) {
	if lines := wrapped(phrase.Some(sentences, mostLines)...); len(lines) > 0 {
		p.add(p.heading(3, title), p.fence("text", lines...))
	}
}

func (p *page) bytes(format Format) ([]byte, error) {
	text := strings.Join(p.parts, "\n")
	if format == HTML {
		return htmlPage{Title: "Report of cfgstep", Article: text}.bytes()
	}
	return []byte(text), nil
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
