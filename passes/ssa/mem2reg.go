// Package ssa moves values out of variables and back, and deletes what is then
// unused.
package ssa

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/defuse"
	"github.com/cfgstep/cfgstep/passes/internal/locals"
)

// A promoter carries out mem2reg on one function.
type promoter struct {
	*defuse.Editor
	set   *locals.Set
	vars  []*variable // by locals.Var.Index; nil for one that stays
	phis  [][]*phi    // by block
	loads []reading   // dominators first
	board *board
}

// A variable is one that is being promoted.
type variable struct {
	*locals.Var
	phis []*phi
}

// A phi stands for a variable at the start of a block.
type phi struct {
	of    *variable
	join  locals.Join
	id    ir.InstrID
	takes []version // by predecessor
}

// A version is the value that a variable has somewhere, and the store or phi
// that gave it, if any did. The zero value is undefined.
type version struct {
	value ir.Operand
	from  ir.InstrID
	set   bool
}

// A reading is a load, and the version that it sees.
type reading struct {
	of   *variable
	load ir.InstrID
	sees version
}

// Promote is mem2reg: it replaces each variable that is only loaded and stored
// whole by the values stored in it, with phis where they meet. The result is
// pruned SSA form. Phis are complete before any load goes, so every step keeps
// what the function computes.
func Promote(r *timeline.Recorder) error {
	e, err := defuse.NewBuilding(r)
	if err != nil {
		return err
	}
	p := &promoter{Editor: e, set: locals.Find(e), phis: make([][]*phi, len(e.Func().Labels))}
	entry := e.Func().Entry()
	if len(p.set.Vars) > 0 && slices.ContainsFunc(e.Input.Graph().Preds(entry), e.Input.Graph().Reachable) {
		return &timeline.Refused{
			Reason: fmt.Sprintf("A branch goes to the first block, %s, where no phi may stand; run structurize first.",
				e.Name(entry)),
			Blocks: []ir.BlockID{entry}, Needs: "structurize",
		}
	}
	p.board = &board{vars: p.set.Vars}
	p.choose()
	p.placePhis()
	p.rename()
	p.fillPhis()
	p.replaceLoads()
	p.deleteVariables()
	return nil
}

func (p *promoter) say(v *locals.Var, reason string, about ...ir.InstrID) {
	s := p.About(reason, about...)
	s.Notes = p.board.notes(v)
	p.Emit(s)
}

func (p *promoter) choose() {
	p.Phase("choose variables")
	p.vars = make([]*variable, len(p.set.Vars))
	for i, v := range p.set.Vars {
		if !v.Whole() {
			why := v.Escape
			if why == "" {
				why = v.Partial + "; copy-prop can follow such parts"
			}
			p.say(v, fmt.Sprintf("%s stays in memory, since %s.", phrase.Mark(v.Name), why), v.Culprit, v.Decl)
			continue
		}
		p.vars[i] = &variable{Var: v}
		p.say(v, fmt.Sprintf("%s is only loaded and stored whole, so each load can use the stored value itself.",
			phrase.Mark(v.Name)), v.Decl)
	}
}

func (p *promoter) promoted() []*variable {
	return slices.DeleteFunc(slices.Clone(p.vars), func(v *variable) bool { return v == nil })
}

func (p *promoter) placePhis() {
	p.Phase("place phis")
	finder := newPhiFinder(p.Editor)
	for _, v := range p.promoted() {
		for _, join := range finder.needed(v.Var) {
			preds := p.Input.Graph().Preds(join.Block)
			in := p.Add(join.Block, len(p.phis[join.Block]), ir.Instr{
				Kind: ir.Phi, Results: []ir.Value{p.NewValue(p.ValueStem(p.Instr(v.Decl).Results[0]), v.Type)},
				Args: slices.Repeat([]ir.Operand{p.Build().Undef(v.Type)}, len(preds)), Targets: preds,
			})
			placed := &phi{of: v, join: join, id: in.ID, takes: make([]version, len(preds))}
			v.phis = append(v.phis, placed)
			p.phis[join.Block] = append(p.phis[join.Block], placed)
			p.board.log(phiPlaced, v.Var, in.ID)
			p.explainPhi(placed, finder.joiner.Frontier(join.From))
		}
	}
}

// explainPhi ends the step that places a phi, and shows the frontier that calls for it.
func (p *promoter) explainPhi(placed *phi, frontier []ir.BlockID) {
	const mostShown = 6
	join, name := placed.join, phrase.Mark(placed.of.Name)
	cause, about := fmt.Sprintf("%s stores to %s.", p.Marked(join.From), name), []ir.InstrID{placed.id, join.Store}
	if join.Round > 1 {
		cause = fmt.Sprintf("Round %d: the new phi in %s sets %s, as a store does.", join.Round, p.Marked(join.From), name)
		earlier := slices.IndexFunc(p.phis[join.From], func(other *phi) bool { return other.of == placed.of })
		about[1] = p.phis[join.From][earlier].id
	}
	s := p.About(fmt.Sprintf("%s Its dominance frontier holds %s, where that value meets another. "+
		"%s is read later, so %[2]s gets the phi %[4]s.",
		cause, p.Marked(join.Block), name, phrase.Mark(p.ValueName(p.Instr(placed.id).Results[0]))), about...)
	text := "frontier {" + strings.Join(phrase.SomeOf(frontier, mostShown, p.Name), ", ") + "}"
	row := timeline.Note{Text: p.Name(join.From) + " has the " + text, Indent: 1, Marked: true}
	variables := p.board.notes(placed.of.Var)
	s.Notes = func() timeline.Notes {
		notes := variables()
		notes.Blocks = map[ir.BlockID]timeline.Note{join.From: {Text: text, Group: placed.of.Index + 1}}
		notes.Table = slices.Insert(notes.Table, placed.of.Index+1, row)
		return notes
	}
	p.Emit(s)
}

func (p *promoter) operand(v *variable, x version) ir.Operand {
	if x.value == (ir.Operand{}) {
		return p.Build().Undef(v.Type)
	}
	return x.value
}

func (p *promoter) fillPhis() {
	const listed = 3
	p.Phase("fill phis")
	for _, v := range p.promoted() {
		for _, phi := range v.phis {
			in := p.Instr(phi.id).Copy()
			about := []ir.InstrID{phi.id}
			var entries []string
			for i, x := range phi.takes {
				in.Args[i] = p.operand(v, x)
				if i >= listed {
					continue
				}
				entries = append(entries, phrase.Mark(p.Text(in.Args[i]))+" from "+p.Marked(in.Targets[i]))
				if x.set {
					about = append(about, x.from)
				}
			}
			if more := len(in.Args) - listed; more > 0 {
				entries = append(entries, fmt.Sprintf("and %d more", more))
			}
			p.Rewrite(phi.id, in)
			p.say(v.Var, fmt.Sprintf("%s takes the value that %s has on each edge: %s.",
				p.MarkedValue(in.Results[0]), phrase.Mark(v.Name), strings.Join(entries, ", ")), about...)
		}
	}
}

func (p *promoter) replaceLoads() {
	p.Phase("replace loads")
	for _, r := range p.loads {
		to := p.operand(r.of, r.sees)
		name := p.MarkedValue(p.Instr(r.load).Results[0])
		about := []ir.InstrID{r.load}
		var reason string
		switch {
		case !p.Input.Graph().Reachable(p.Home(r.load)):
			reason = fmt.Sprintf("No path reaches the load %s of %s, so it may as well be undefined.",
				name, phrase.Mark(r.of.Name))
		case !r.sees.set:
			reason = fmt.Sprintf("Nothing is stored in %s before the load %s, so its value is undefined.",
				phrase.Mark(r.of.Name), name)
		default:
			source := "the store in "
			if from := p.Instr(r.sees.from); from.Kind == ir.Phi {
				source = "the phi in "
			} else if from.Effect == ir.Variable {
				source = "its initializer in "
			}
			reason = fmt.Sprintf("%s was last set by %s%s, so the load %s becomes %s.",
				phrase.Mark(r.of.Name), source, p.Marked(p.Home(r.sees.from)), name, phrase.Mark(p.Text(to)))
			about = append(about, r.sees.from)
		}
		p.Forward(r.load, to)
		p.board.log(loadReplaced, r.of.Var, r.load)
		p.say(r.of.Var, reason, about...)
	}
	p.Flush()
}

func (p *promoter) deleteVariables() {
	p.Phase("delete variables")
	for _, v := range p.promoted() {
		reason := fmt.Sprintf("Nothing loads %s any more, so it is deleted", phrase.Mark(v.Name))
		if len(v.Stores) > 0 {
			reason += " with its " + phrase.Count(len(v.Stores), "store")
		}
		if p.annotate(v) {
			reason += ", and debug information follows its values instead"
		}
		gone := slices.Concat([]ir.InstrID{v.Decl}, v.Helpers, v.Stores)
		for _, id := range gone {
			p.Delete(id)
		}
		p.board.log(removed, v.Var, v.Decl)
		p.say(v.Var, reason+".", gone...)
	}
}

// annotate tells a debugger of each value that v takes, if it was told of v.
func (p *promoter) annotate(v *variable) (told bool) {
	annotator, ok := p.Build().(ir.Annotator)
	at := slices.IndexFunc(v.Helpers, func(id ir.InstrID) bool { return p.Instr(id).Effect == ir.Debug })
	if !ok || at < 0 {
		return false
	}
	mark := p.Instr(v.Helpers[at])
	for _, id := range v.Stores {
		if in, ok := annotator.DebugValue(mark, p.Instr(id).Args[1]); ok {
			p.Before(id, in)
			told = true
		}
	}
	for _, phi := range v.phis {
		if b := phi.join.Block; !p.HasPad(b) {
			if in, ok := annotator.DebugValue(mark, p.Instr(phi.id).Results[0].Operand()); ok {
				p.Add(b, p.Block(b).BodyStart(), in)
			}
		}
	}
	return told
}
