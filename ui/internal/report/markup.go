package report

import (
	"bytes"
	"fmt"
	"html"
	"path/filepath"
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/export"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A Format is the language of a report.
type Format uint8

// The formats.
const (
	Markdown Format = iota
	HTML
)

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) Format {
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".html" || ext == ".htm" {
		return HTML
	}
	return Markdown
}

// A markup writes the parts of a document in one format. The first three
// methods take any text, and so do fence and graph. The others take markup:
// our own words, and what those three return.
type markup interface {
	plain(text string) string
	code(text string) string
	strong(text string) string

	fence(language string, lines ...string) string
	graph(side *scene.Side) string

	heading(level int, title string) string
	paragraph(text string) string
	list(items []string) string
	folded(summary, body string) string
}

func (f Format) markup() markup { return [...]markup{Markdown: markdown{}, HTML: hypertext{}}[f] }

// sentence sets the names that a sentence marks as code.
func sentence(m markup, text string) string {
	var out strings.Builder
	done := 0
	for _, name := range phrase.Marks(text) {
		out.WriteString(m.plain(text[done:name[0]]) + m.code(text[name[0]+1:name[1]-1]))
		done = name[1]
	}
	return out.String() + m.plain(text[done:])
}

type markdown struct{}

// markdownSigns matches what could start emphasis, a link, a tag, an entity, an emoji or mathematics.
var markdownSigns = lazy.Regexp("[][\\\\`*_<>&#|~$@!]|[.:][^ ]")

func (markdown) plain(text string) string {
	return markdownSigns().ReplaceAllStringFunc(theme.Inert(text), func(sign string) string {
		return `\` + sign[:1] + markdown{}.plain(sign[1:])
	})
}

func (markdown) code(text string) string {
	text = theme.Inert(text)
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return ticks(text, 1) + text + ticks(text, 1)
}

func (m markdown) strong(text string) string { return "**" + m.plain(text) + "**" }

func (markdown) fence(language string, lines ...string) string {
	text := strings.Join(phrase.Each(lines, theme.Inert), "\n")
	return fmt.Sprintf("%s%s\n%s\n%[1]s\n", ticks(text, 3), language, text)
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

func (markdown) graph(side *scene.Side) string {
	var chart bytes.Buffer
	l := side.Layout.Pointing(side.Edges)
	_, _ = export.Mermaid(&chart, l.Diagram, l.Clusters(side.Facts)) // a buffer takes all
	return "```mermaid\n" + chart.String() + "```\n"
}

func (markdown) heading(level int, title string) string {
	return strings.Repeat("#", level) + " " + title + "\n"
}

func (markdown) paragraph(text string) string { return text + "\n" }

func (markdown) list(items []string) string { return "- " + strings.Join(items, "\n- ") + "\n" }

func (markdown) folded(summary, body string) string {
	return "<details><summary>" + summary + "</summary>\n\n" + body + "\n</details>\n"
}

type hypertext struct{}

func (hypertext) plain(text string) string { return html.EscapeString(theme.Inert(text)) }

func (h hypertext) code(text string) string { return "<code>" + h.plain(text) + "</code>" }

func (h hypertext) strong(text string) string { return "<strong>" + h.plain(text) + "</strong>" }

func (h hypertext) fence(_ string, lines ...string) string {
	return "<pre>" + strings.Join(phrase.Each(lines, h.plain), "\n") + "</pre>\n"
}

func (hypertext) graph(side *scene.Side) string {
	d := drawGraph(side)
	return fmt.Sprintf("<figure style=\"max-width:%dch\">%s</figure>\n", d.Size.X+2, d.SVG(d.Size, side.Func.Name))
}

func drawGraph(side *scene.Side) *export.Drawing {
	return export.DrawGraph(side.Layout.Pointing(side.Edges), func(box *graph.Box) bool {
		return !box.Elided && side.InFocus(box.Block)
	})
}

func (hypertext) heading(level int, title string) string {
	return fmt.Sprintf("<h%d>%s</h%[1]d>\n", level, title)
}

func (hypertext) paragraph(text string) string { return "<p>" + text + "</p>\n" }

func (hypertext) list(items []string) string {
	return "<ul>\n<li>" + strings.Join(items, "\n<li>") + "\n</ul>\n"
}

func (hypertext) folded(summary, body string) string {
	return "<details open><summary>" + summary + "</summary>\n" + body + "</details>\n"
}
