package explorer

import (
	"context"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/mend"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/console"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A mendMenu offers the edits of one block, as it was on screen when the menu opened.
type mendMenu struct {
	w       *workspace
	side    *scene.Side
	block   *ir.Block
	instr   ir.InstrID
	problem *rules.Problem // the one that the menu is about, or nil
}

// openMendMenu offers the fix of the selected problem, and the edits of the selected block.
func openMendMenu(w *workspace) {
	side, at := w.viewer.Scene.Side(), w.viewer.At
	m := &mendMenu{w: w, side: side, block: side.Func.Block(at.Block), instr: at.Instr}
	switch {
	case ir.NewEditor(side.Module).Build() == nil:
		w.console.Say(side.Module.Dialect.Name() + " can be viewed, but not edited.")
	case m.block == nil:
		w.console.Say("Select a block first.")
	default:
		m.problem = nearestProblem(side.Problems, at.Block, w.viewer.Subject)
		w.console.Dialog = &widget.Dialog{
			Title: "Mend " + m.name(at.Block), Text: m.describeFix(),
			Items: slices.Concat(m.fixItems(), m.edgeItems(), m.declarationItems()),
		}
	}
}

// nearestProblem returns the selected problem, or else one that names b, or else the first. It is nil if there is none.
func nearestProblem(problems []rules.Problem, b ir.BlockID, selected *scene.Subject) *rules.Problem {
	if len(problems) == 0 {
		return nil
	}
	isSelected := func(p rules.Problem) bool {
		return selected != nil && selected.Rule == p.Rule && slices.Contains(p.Blocks, selected.At.Block) &&
			slices.Equal(selected.Edges, p.Edges)
	}
	i := slices.IndexFunc(problems, isSelected)
	if i < 0 {
		i = slices.IndexFunc(problems, func(p rules.Problem) bool { return slices.Contains(p.Blocks, b) })
	}
	return &problems[max(i, 0)]
}

func (m *mendMenu) name(b ir.BlockID) string { return m.side.Func.Label(b) }

// apply makes an edit, and shows its steps.
func (m *mendMenu) apply(edit timeline.Pass) {
	record := func(ctx context.Context, _ func(string)) (*timeline.Timeline, error) {
		return session.Mended(ctx, m.side.Point, m.side.Func.Name, edit)
	}
	console.Start(m.w.console, &m.w.loading, "making the edit", record, func(t *timeline.Timeline) {
		m.w.viewer.Unpin()
		m.w.addEdit(t)
	})
}

func menuItem(key, name, detail string, do func()) widget.Item {
	return widget.Item{Key: key, Name: name, Detail: theme.Text(detail, theme.Dim), Do: do}
}

func (m *mendMenu) editItem(key, name, detail string, edit timeline.Pass) widget.Item {
	return menuItem(key, name, detail, func() { m.apply(edit) })
}

func (m *mendMenu) describeFix() []theme.Line {
	p := m.problem
	if p == nil {
		return nil
	}
	text := "No small edit was found that removes it."
	if p.Fix != nil {
		text = p.Fix.Sentence(m.side.Func)
	}
	return []theme.Line{theme.Text(p.Rule+": ", theme.Error).Add(text, theme.Plain)}
}

func (m *mendMenu) fixItems() (items []widget.Item) {
	problems := m.side.Problems
	if p := m.problem; p != nil && p.Fix != nil {
		item := m.editItem("f", "Apply this fix", "every path stays as it is", mend.Fix(*p))
		if !mend.IsSafe(*p) {
			item.Detail = theme.Text("may change what the function computes", theme.Warning)
		}
		items = append(items, item)
	}
	breaksStructure := func(p rules.Problem) bool {
		rule, _ := rules.Lookup(p.Rule)
		return p.Severity == rules.Error && rule.Structural()
	}
	if slices.ContainsFunc(problems, breaksStructure) {
		items = append(items,
			m.editItem("a", "Fix all that it can", "edits a few merges; every path stays", mend.FixAll(m.w.cfg.Rules)),
			m.editItem("s", "Structurize again", "replaces every merge, and may add flags", mend.Restructure))
	}
	return items
}

func (m *mendMenu) edgeItems() (items []widget.Item) {
	b := m.block.ID
	retarget := func(old ir.BlockID) {
		title := "Branch from " + m.name(b) + " to which block, instead of " + m.name(old) + "?"
		m.pickBlock(title, m.side.Facts.PostDom().Idom(old), func(to ir.BlockID) { m.apply(mend.Retarget(b, old, to)) })
	}
	split := func(to ir.BlockID) { m.apply(mend.SplitEdge(b, to)) }
	if len(m.block.Targets()) > 0 {
		items = append(items,
			menuItem("r", "Retarget an edge", "phis and values are repaired",
				func() { m.pickEdge("Retarget which edge?", retarget) }),
			menuItem("e", "Split an edge", "puts an empty block on it",
				func() { m.pickEdge("Split which edge?", split) }))
	}
	at := slices.IndexFunc(m.block.Instrs, func(in *ir.Instr) bool { return in.ID == m.instr })
	where := "before the selected line"
	if at < 0 || at >= m.block.BodyEnd() {
		at, where = m.block.BodyEnd(), "before its terminator"
	}
	return append(items, m.editItem("b", "Split the block", where, mend.SplitBlock(b, at)))
}

func (m *mendMenu) declarationItems() (items []widget.Item) {
	h := m.block.ID
	var targets []ir.BlockID // the merge, then any continue target
	if _, decl := mend.Declaration(m.block); decl != nil {
		targets = decl.Targets
	}
	now := [2]string{"it has none", "it has none"}
	likely := [2]ir.BlockID{m.side.Facts.PostDom().Idom(h), h}
	if loop := m.side.Facts.Loops().Of(h); loop != nil {
		likely[1] = loop.Latches[0]
	}
	for i, b := range targets {
		now[i], likely[i] = "now "+m.name(b), b
	}
	pickMerge := func(use func(ir.BlockID)) { m.pickBlock("The merge of "+m.name(h), likely[0], use) }
	setMerge := func(merge ir.BlockID) { m.apply(mend.SetMerge(h, merge)) }
	setContinue := func(next ir.BlockID) {
		setLoop := func(merge ir.BlockID) { m.apply(mend.SetLoop(h, merge, next)) }
		if targets == nil {
			pickMerge(setLoop)
		} else {
			setLoop(targets[0])
		}
	}
	items = append(items,
		menuItem("m", "Set the merge", now[0], func() { pickMerge(setMerge) }),
		menuItem("c", "Set the continue target", now[1],
			func() { m.pickBlock("The continue target of "+m.name(h), likely[1], setContinue) }))
	if len(targets) > 0 {
		items = append(items, m.editItem("M", "Remove the merge", "deletes the declaration", mend.RemoveMerge(h)))
	}
	if len(targets) > 1 {
		items = append(items,
			m.editItem("C", "Remove the continue target", "leaves a selection", mend.RemoveContinue(h)))
	}
	return items
}

// pickEdge asks for one of the block's targets, unless it has only one. The cursor starts on a guilty edge.
func (m *mendMenu) pickEdge(title string, use func(to ir.BlockID)) {
	d := &widget.Dialog{Title: title}
	seen := map[ir.BlockID]bool{}
	for _, to := range m.block.Targets() {
		if seen[to] {
			continue
		}
		seen[to] = true
		item := widget.Item{Name: "→ " + m.name(to), Do: func() { use(to) }}
		if m.problem != nil && slices.Contains(m.problem.Edges, rules.Edge{From: m.block.ID, To: to}) {
			item.Detail = theme.Text(m.problem.Brief, theme.Error)
			d.Point(len(d.Items))
		}
		d.Items = append(d.Items, item)
	}
	if len(d.Items) == 1 {
		d.Items[0].Do()
		return
	}
	m.w.console.Dialog = d
}

// pickBlock asks for a block of the function, and says what each is declared to be. The cursor starts on one of them.
func (m *mendMenu) pickBlock(title string, start ir.BlockID, use func(ir.BlockID)) {
	roles := map[ir.BlockID]theme.Line{}
	for b := range m.side.Func.Blocks() {
		for _, decl := range b.Merges() {
			for i, target := range decl.Targets {
				role := [...]string{"merge of ", "continue target of "}[i] + m.name(b.ID)
				roles[target] = widget.Spaced(roles[target], theme.Text(role, theme.Dim))
			}
		}
	}
	blocks := m.side.Facts.Graph().Blocks
	items := make([]widget.Item, len(blocks))
	for i, b := range blocks {
		items[i] = widget.Item{Name: m.name(b), Detail: roles[b], Do: func() { use(b) }}
	}
	d := widget.NewPicker(title, items)
	d.Point(max(slices.Index(blocks, start), 0))
	m.w.console.Dialog = d
}
