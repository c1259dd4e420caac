package diff

import "github.com/cfgstep/cfgstep/model/ir"

type hash uint64

type globals struct {
	id         [2][]hash
	funcBefore []int
}

func matchGlobals(mods [2]*ir.Module) *globals {
	g := &globals{}
	ids := map[string]hash{}
	for s, m := range mods {
		g.id[s] = make([]hash, len(m.Globals))
		for i := 1; i < len(m.Globals); i++ {
			text := m.Dialect.GlobalText(m, ir.Global(i))
			if ids[text] == 0 {
				ids[text] = hash(len(ids) + 1)
			}
			g.id[s][i] = ids[text]
		}
	}
	for _, f := range mods[After].Funcs {
		g.funcBefore = append(g.funcBefore, mods[Before].FuncNamed(f.Name))
	}
	return g
}

// matchByContent pairs blocks that have the same label.
func (m *matching) matchByContent() {
	var labels [2][]string
	for s, f := range m.funcs {
		for _, l := range f.Labels {
			labels[s] = append(labels[s], l.String())
		}
	}
	for _, p := range alignByOccurrence(labels[Before], labels[After]) {
		m.pairBlocks(ir.BlockID(p[0]), ir.BlockID(p[1]))
	}
}

func (d *Module) describe() []Change { return nil }

func describe(m *matching, _ State) []Change {
	var r report
	for _, s := range sides {
		blocks := m.unmatched(s)
		if len(blocks) > 0 {
			var about subject
			about[s] = blocks
			r.add([2]Kind{BlockRemoved, BlockAdded}[s], about, func() string {
				return listed(len(blocks), func(i int) string { return quoted(m.funcs[s].Label(blocks[i])) }) + " " + onlyOn[s].String()
			})
		}
	}
	return r.changes()
}
