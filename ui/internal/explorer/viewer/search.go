package viewer

import (
	"context"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/console"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/find"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A Search looks through the program on a viewer's screen, and through the steps.
type Search struct {
	v       *Viewer
	details func() theme.Line // what the screen says of the selection

	last matches // those that the user last accepted
	at   int     // in last.hits
}

type matches struct {
	query  string
	hits   []find.Hit
	module *ir.Module // whose ids the hits have

	elsewhere bool // the hits are not in module, but at step
	step      int
}

const searchHelp = "Type a name, an id such as %57, some code, source text or file:line, words from a step or \"step 12\". " +
	"Or paste a message of spirv-val."

// NewSearch returns a search that has found nothing yet.
func NewSearch(v *Viewer, details func() theme.Line) *Search { return &Search{v: v, details: details} }

// Open opens the dialog, which searches as the user types.
func (s *Search) Open(query string) {
	d := &widget.Dialog{Title: "Search", Field: widget.NewField(query), Empty: searchHelp, Wide: true}
	d.Typed = func(query string) {
		s.find(query, func(found matches) { s.list(d, found) })
	}
	s.v.Console.Dialog = d
	if query != "" {
		d.Typed(query)
	}
}

func (s *Search) list(d *widget.Dialog, found matches) {
	items := s.v.itemsOf(found.hits)
	for i := range items {
		items[i].Do = func() { s.show(found, i) }
	}
	d.SetItems(items)
	d.Text = nil
	if found.elsewhere {
		d.Text = []theme.Line{theme.Text(fmt.Sprintf("Step %d has what the message names.", found.step), theme.Dim)}
	}
	d.Empty = "Nothing matches."
	if found.query == "" {
		d.Empty = searchHelp
	}
}

func (s *Search) find(query string, use func(matches)) {
	steps := s.v.Session.Steps()
	module, function := s.v.Scene.Side().Module, s.v.Scene.Func
	sources := s.v.Scene.Side().Sources
	step := s.v.Scene.Side().Step
	search := func(ctx context.Context, _ func(string)) (matches, error) {
		found := matches{query: query, module: module}
		if find.IsMessage(query) {
			found.step, found.hits = find.Named(ctx, steps, step, function, query)
			found.elsewhere = found.step != step
		} else {
			found.hits = find.Search(ctx, steps, module, function, query)
			found.hits = append(found.hits, find.InSource(ctx, module, sources, function, query)...)
		}
		return found, nil
	}
	console.Start(s.v.Console, &s.v.Console.Foreground, "searching", search, use)
}

// index wraps i around the hits.
func (m matches) index(i int) int { return (i + len(m.hits)) % len(m.hits) }

// show goes to the ith of some matches.
func (s *Search) show(found matches, i int) {
	if len(found.hits) == 0 {
		s.v.Console.Say("Nothing here matches the last search.")
		return
	}
	i = found.index(i)
	if found.elsewhere {
		s.v.ShowStep(min(found.step, s.v.Session.Steps().Len()-1))
		s.v.WhenDrawn(func() {
			found.elsewhere, found.module = false, s.v.Scene.Side().Module
			s.show(found, i)
		})
		return
	}
	s.last, s.at = found, i
	s.v.goToHit(found.hits[i])
	s.v.WhenDrawn(func() {
		if find.IsMessage(found.query) {
			s.highlightMessage(found.hits)
		} else if len(found.hits) > 1 {
			count := fmt.Sprintf("Match %d of %d; n goes on. ", i+1, len(found.hits))
			s.v.Console.Notice = slices.Concat(theme.Text(count, theme.Focus), s.details())
		}
	})
}

// highlightMessage marks all the blocks that a message names, and adds our own
// account if one of them has a problem.
func (s *Search) highlightMessage(hits []find.Hit) {
	side := s.v.Side()
	if side == nil {
		return
	}
	var blocks []ir.BlockID
	for _, h := range hits {
		if h.Func == side.Func.Name && !slices.Contains(blocks, h.At.Block) {
			blocks = append(blocks, h.At.Block)
		}
	}
	about := side.ProblemAmong(blocks)
	names := phrase.Series(blocks, 6, side.Func.Label)
	about.Text = slices.Concat(theme.Text("The message names "+names+". ", theme.Focus), about.Text)
	about.Holds = func(b ir.BlockID) bool { return slices.Contains(blocks, b) }
	s.v.Subject = &about
	s.v.MoveTo(s.v.At)
}

// Next goes on through the last search, or back if dir is -1. At another step it searches again.
func (s *Search) Next(dir int) {
	if s.last.query == "" {
		s.v.Console.Say("There is no search yet; / starts one.")
		return
	}
	next := s.last.index(s.at + dir)
	isStep := s.last.hits[next].Func == ""
	if isStep || s.last.module == s.v.Scene.Side().Module {
		s.show(s.last, next)
	} else {
		s.find(s.last.query, func(found matches) { s.show(found, min(dir, 0)) })
	}
}
