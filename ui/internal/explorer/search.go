package explorer

import (
	"context"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/find"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A search is the last one that the user accepted.
type search struct {
	query  string
	hits   []find.Hit
	at     int
	module *ir.Module // whose ids the hits have
}

const searchHelp = "Type a name, an id such as %57, some code, words from a step or \"step 12\". Or paste a message of spirv-val."

func (m *model) openSearch(query string) {
	d := &widget.Dialog{Title: "Search", Field: widget.NewField(query), Empty: searchHelp, Wide: true}
	d.Typed = func(query string) {
		m.find(query, func(found search) {
			items := m.itemsOf(found.hits)
			for i := range items {
				items[i].Do = func() { m.showMatch(found, i) }
			}
			if d.SetItems(items); query == "" {
				d.Empty = searchHelp
			} else {
				d.Empty = "Nothing matches."
			}
		})
	}
	if m.dialog = d; query != "" {
		d.Typed(query)
	}
}

// find searches the program on screen, and the steps.
func (m *model) find(query string, use func(search)) {
	steps, module, current := m.steps, m.scene.Side().Module, m.scene.Func
	start(m, &m.errand, "searching", func(ctx context.Context, _ func(string)) (search, error) {
		found := search{query: query, module: module}
		if module != nil && find.IsMessage(query) {
			found.hits = find.Named(module, current, query)
		} else {
			found.hits = find.Search(ctx, steps, module, current, query)
		}
		return found, nil
	}, use)
}

func (m *model) showMatch(s search, i int) {
	if len(s.hits) == 0 {
		m.say("Nothing here matches the last search.")
		return
	}
	s.at = (i + len(s.hits)) % len(s.hits)
	m.search = s
	m.goToHit(s.hits[s.at])
	m.whenDrawn(func() {
		if find.IsMessage(s.query) {
			m.pointOutMessage(s.hits)
		} else if len(s.hits) > 1 {
			m.notice = slices.Concat(theme.Text(fmt.Sprintf("Match %d of %d; n goes on. ", s.at+1, len(s.hits)), theme.Focus), m.details())
		}
	})
}

// pointOutMessage marks all the blocks that a message names, and adds our own
// account if one of them has a problem.
func (m *model) pointOutMessage(hits []find.Hit) {
	side := m.side()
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
	m.subject = &about
	m.moveTo(m.at)
}

// nextMatch goes on through the last search. At another step it searches again.
func (m *model) nextMatch(dir int) {
	switch s := m.search; {
	case s.query == "":
		m.say("There is no search yet; / starts one.")
	case s.module == m.scene.Side().Module || s.hits[(s.at+dir+len(s.hits))%len(s.hits)].Func == "":
		m.showMatch(s, s.at+dir)
	default:
		m.find(s.query, func(found search) { m.showMatch(found, min(dir, 0)) })
	}
}

func (m *model) goToHit(h find.Hit) {
	if h.Func == "" {
		m.showStep(min(h.Step, m.steps.Len()-1))
	} else {
		m.jump(place{h.Func, h.At})
	}
}

func (m *model) itemsOf(hits []find.Hit) []widget.Item {
	items := make([]widget.Item, len(hits))
	for i, h := range hits {
		items[i] = widget.Item{Name: h.Name, Detail: h.Detail, Do: func() { m.goToHit(h) }}
	}
	return items
}

// inspect lists what is related to the selection.
func (m *model) inspect() {
	side := m.side()
	title := side.Func.Label(m.at.Block)
	if in := find.Instr(side.Func, m.at); in != nil {
		title += ": " + find.Text(side.Module, side.Func, in)
	}
	m.dialog = &widget.Dialog{Title: title, Items: m.itemsOf(find.Related(side.Module, side.Facts, m.at)), Empty: "Nothing is related to it."}
}
