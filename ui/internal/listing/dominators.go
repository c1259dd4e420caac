package listing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A twig is a row of a tree.
type twig struct {
	block ir.BlockID
	lines string // that lead to it
}

// Dominators lists a function's dominator tree, with the frontier beside each
// block, and then its post-dominator tree.
func Dominators(x *flow.Facts) *Listing {
	const mostInFrontier, widestTree = 16, 40
	g, f := x.Graph(), x.Func
	frontiers := flow.Frontiers(g, x.Dom())
	dom, postDom := twigs(g, x.Dom()), twigs(g, x.PostDom())
	all := slices.Concat(dom, postDom)

	const title = "Dominator tree"
	column := len(title)
	for _, t := range dom {
		column = max(column, min(theme.Width(t.lines+f.Label(t.block)), widestTree))
	}
	padded := func(line theme.Line) theme.Line {
		return line.Add(strings.Repeat(" ", max(column-line.Width(), 0)+2), theme.Plain)
	}
	l := &Listing{draw: func(i int) theme.Line {
		b := all[i].block
		line := theme.Text(all[i].lines, theme.Dim).Add(f.Label(b), theme.Plain)
		if i >= len(dom) {
			return line
		}
		if len(frontiers[b]) == 0 {
			return padded(line).Add("-", theme.Dim)
		}
		return padded(line).Add(strings.Join(phrase.SomeOf(frontiers[b], mostInFrontier, f.Label), ", "), theme.Focus)
	}}
	addTree := func(first int, tree []twig, dom *flow.DomTree, absence string) {
		for i, t := range tree {
			l.addItem(Row{t.block, NoInstr, diff.After}, first+i)
		}
		absent := slices.DeleteFunc(slices.Clone(g.Blocks), func(b ir.BlockID) bool { return dom.Size(b) > 0 })
		if len(absent) > 0 {
			l.addLine(noRow, theme.Text(absence+phrase.Series(absent, mostInFrontier, f.Label), theme.Dim))
		}
	}
	l.addLine(noRow, padded(theme.Text(title, theme.Title)).Add("Frontier", theme.Title))
	addTree(0, dom, x.Dom(), "unreachable: ")
	l.addLine(noRow, nil)
	l.addLine(noRow, theme.Text("Post-dominator tree", theme.Title))
	addTree(len(dom), postDom, x.PostDom(), "no path to an exit: ")
	return l
}

// twigs returns the rows of a tree. Past some depth a row is no longer indented, and gives its depth as a number.
func twigs(g *flow.Graph, t *flow.DomTree) []twig {
	const deepest = 16
	rows := make([]twig, len(t.Preorder))
	depth, trunk := make([]int, g.Len()), make([]string, g.Len()) // by block; its trunk passes its descendants
	for i, b := range t.Preorder {
		rows[i].block = b
		parent := t.Idom(b)
		if parent == ir.NoBlock {
			continue
		}
		depth[b] = depth[parent] + 1
		switch siblings := t.Children(parent); {
		case depth[b] > deepest:
			rows[i].lines, trunk[b] = fmt.Sprintf("%s(%d) ", trunk[parent], depth[b]), trunk[parent]
		case b == siblings[len(siblings)-1]:
			rows[i].lines, trunk[b] = trunk[parent]+"└ ", trunk[parent]+"  "
		default:
			rows[i].lines, trunk[b] = trunk[parent]+"├ ", trunk[parent]+"│ "
		}
	}
	return rows
}
