package analyses

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/pseudo"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A relooper tells how package pseudo nests a function, one block a step.
type relooper struct {
	analysis
	*pseudo.Construction
}

// Relooper builds nested code with labelled breaks along the dominator tree.
// The code is a listing: the program stays as it is.
func Relooper(r *timeline.Recorder) error {
	a, err := begin(r, "place blocks")
	if err != nil {
		return err
	}
	l := relooper{a, pseudo.Reloop(r.Module(), a.x)}
	for i, p := range l.Placements {
		l.show(l.explainPlace(p)+l.explainJumps(p), i+1, p.Block)
	}
	return nil
}

func (l relooper) explainPlace(p pseudo.Placement) (reason string) {
	b, anchor := l.name(p.Block), l.name(p.Anchor)
	switch p.Rule {
	case pseudo.First:
		reason = fmt.Sprintf("%s is the root of the dominator tree, so it comes first.", b)
	case pseudo.Arm:
		reason = fmt.Sprintf("%s is a target of the branch in %s, its parent in the tree, so it is nested in that "+
			"statement.", b, anchor)
	case pseudo.Next:
		reason = fmt.Sprintf("%s is entered only from %s, and needs no nesting, so it simply follows.", b, anchor)
	case pseudo.Join:
		reason = fmt.Sprintf("Several paths join at %s, so it can be nested in none of them. "+
			"It follows the code of %s, its parent in the tree.", b, anchor)
	case pseudo.AfterLoop:
		reason = fmt.Sprintf("%s is reached by leaving the loop of %s, so it follows that loop.", b, anchor)
	}
	if p.HeadsLoop {
		reason += " A back edge leads to it, so it opens a loop."
	}
	return reason
}

// explainJumps tells of the first jump of each kind that needs a label.
func (l relooper) explainJumps(p pseudo.Placement) (reason string) {
	told := map[pseudo.Kind]bool{}
	for _, jump := range p.Jumps {
		if told[jump.Kind] {
			continue
		}
		told[jump.Kind] = true
		switch to := phrase.Mark(jump.Name); jump.Kind {
		case pseudo.Break:
			reason += fmt.Sprintf(" Its edge to %s must skip other code, so it breaks out of a labelled block "+
				"that ends just before %[1]s.", to)
		case pseudo.Continue:
			reason += fmt.Sprintf(" Its edge to %s goes round an outer loop, so that loop gets a label.", to)
		default:
			reason += fmt.Sprintf(" No break or continue leads from it to %s, so that takes a goto.", to)
			if l.isIrreducible() {
				reason += " Run split-nodes first, since the graph is irreducible."
			}
		}
	}
	return reason
}

func (l relooper) isIrreducible() bool {
	return slices.ContainsFunc(l.x.Loops().All, (*flow.Loop).Irreducible)
}

// show ends the step after which some blocks have their place.
func (l relooper) show(reason string, placed int, latest ir.BlockID) {
	l.say(reason, blocks(latest), func(b *board) {
		for _, p := range l.Placements[:placed] {
			b.write(p.Block, 0, l.summary(p))
		}
		b.Title, b.Table = treeTitle, l.domTree(latest)
		code := l.Code(placed)
		for i, line := range code.Lines {
			note := timeline.Note{Text: code.Text(i), Indent: int(line.Indent), Marked: line.Block == latest}
			if line.Kind == pseudo.Before {
				note.Marked = slices.ContainsFunc(l.Placements[placed-1].Jumps, func(jump pseudo.Stmt) bool {
					return jump.Name == line.Name
				})
			}
			note.Leads = line.Block == latest && line.Starts
			note.Placed, note.Block = true, line.Block
			note.Instr = -1
			if line.Instr != nil {
				note.Instr = line.Instr.ID
			}
			if line.Starts {
				note.Aside = l.label(line.Block)
			}
			if note.Text != "" || note.Aside != "" {
				b.Listing = append(b.Listing, note)
			}
		}
	})
}

func (l relooper) summary(p pseudo.Placement) string {
	if p.Rule == pseudo.First {
		return "first"
	}
	where := map[pseudo.Rule]string{pseudo.Arm: "inside ", pseudo.AfterLoop: "after loop "}[p.Rule]
	return cmp.Or(where, "after ") + l.label(p.Anchor)
}
