package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"image"
	"slices"
	"strings"
	"text/template"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/ui/internal/export"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A deck collects slides in one format. It keeps none of their programs.
type deck interface {
	add(slide)
	finish(title string) ([]byte, error)
}

type markdownDeck struct {
	markdown
	parts []string
}

func (d *markdownDeck) add(s slide) {
	d.parts = append(d.parts, d.heading(2, d.plain(s.place)))
	if s.background != "" {
		d.parts = append(d.parts, d.paragraph("> "+sentence(d, s.background)))
	}
	d.parts = append(d.parts, d.paragraph(d.strong(fmt.Sprintf("Step %d.", s.step))+" "+sentence(d, s.reason)))
	for _, p := range s.panels {
		d.parts = append(d.parts, d.paragraph(p.caption+":"))
		if p.side != nil {
			d.parts = append(d.parts, d.graph(p.side))
		} else {
			d.parts = append(d.parts, d.fence("text", phrase.Each(p.lines, theme.Line.String)...))
		}
	}
}

func (d *markdownDeck) finish(title string) ([]byte, error) {
	return []byte(d.heading(1, d.plain(title)) + "\n" + strings.Join(d.parts, "\n")), nil
}

//go:embed page.html
var pageSource string

// pageTemplate is given only markup, which hypertext and export have escaped.
var pageTemplate = template.Must(template.New("page").Parse(pageSource))

// An htmlPage is either slides or an article.
type htmlPage struct {
	Title   string
	Slides  []htmlSlide
	Article string
}

func (p htmlPage) bytes() ([]byte, error) {
	var out bytes.Buffer
	err := pageTemplate.Execute(&out, p)
	return out.Bytes(), err
}

type htmlSlide struct {
	Step                      int
	Place, Reason, Background string
	Panels                    []htmlPanel

	subject string
}

type htmlPanel struct {
	Caption string
	Frame   image.Point // in cells

	drawing *export.Drawing
	isGraph bool
}

// SVG is for the template.
func (p htmlPanel) SVG() string { return p.drawing.SVG(p.Frame, p.Caption) }

// Share is the panel's part of the slide's width, margins included, which gives all panels one scale.
func (p htmlPanel) Share() int { return p.Frame.X + 2 }

type htmlDeck struct {
	hypertext
	slides []htmlSlide
}

func (d *htmlDeck) add(s slide) {
	out := htmlSlide{
		Step: s.step, subject: s.subject,
		Place: d.plain(s.place), Reason: sentence(d, s.reason), Background: sentence(d, s.background),
	}
	for _, p := range s.panels {
		drawing := export.DrawText(p.lines)
		if p.side != nil {
			drawing = drawGraph(p.side)
		}
		out.Panels = append(out.Panels, htmlPanel{Caption: p.caption, drawing: drawing, isGraph: p.side != nil})
	}
	d.slides = append(d.slides, out)
}

func (d *htmlDeck) finish(title string) ([]byte, error) {
	for rest := d.slides; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].looksLike(rest[0]) {
			n++
		}
		shareFrames(rest[:n])
		rest = rest[n:]
	}
	return htmlPage{Title: d.plain(title), Slides: d.slides}.bytes()
}

// looksLike reports whether two slides show the same kinds of panels at much the same size.
func (s htmlSlide) looksLike(other htmlSlide) bool {
	isNear := func(a, b int) bool { return 3*max(a, b, leastFrame.Y) <= 4*max(min(a, b), leastFrame.Y) }
	return s.subject == other.subject && slices.EqualFunc(s.Panels, other.Panels, func(a, b htmlPanel) bool {
		return a.isGraph == b.isGraph && isNear(a.drawing.Size.Y, b.drawing.Size.Y)
	})
}

// leastFrame keeps a small drawing from being blown up.
var leastFrame = image.Pt(20, 16)

// shareFrames gives slides that look alike the same frames, so that nothing jumps from one to the next.
func shareFrames(slides []htmlSlide) {
	height := leastFrame.Y
	widths := slices.Repeat([]int{leastFrame.X}, len(slides[0].Panels))
	for _, s := range slides {
		for i, p := range s.Panels {
			widths[i] = max(widths[i], p.drawing.Size.X)
			height = max(height, p.drawing.Size.Y)
		}
	}
	for _, s := range slides {
		for i := range s.Panels {
			s.Panels[i].Frame = image.Pt(widths[i], height)
		}
	}
}
