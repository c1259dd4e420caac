// Package copyprop replaces loads of local variables by the values last stored
// there, component by component. It adds no phi, changes no edge and deletes no
// store. It follows the pass of vkd3d's HLSL compiler.
//
// That pass walks a tree of statements. This one walks the dominator tree, so
// any graph will do: a block starts from what was known at the end of its
// immediate dominator, and forgets what may have been stored on the way from
// there. The blocks where a store must be forgotten are its iterated dominance
// frontier.
package copyprop

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/defuse"
	"github.com/cfgstep/cfgstep/passes/internal/locals"
)

// maxSweeps limits the search for a fixed point. Only a store whose index
// became constant, or a new user of a kept composite, calls for another sweep.
const maxSweeps = 32

// A propagator runs the pass on one function.
type propagator struct {
	*defuse.Editor
	set    *locals.Set
	table  *table
	values values
	joiner *locals.Joiner
	names  *names

	kills        [][]kill // by block
	killedAtJoin map[*place]bool
	planned      map[ir.InstrID]*place // what each store was taken to write
	replaced     map[ir.InstrID]bool
	quiet        bool // only edits make steps
	again        bool
}

// A kill is a place that a store may have written on the way to a block.
type kill struct {
	place *place
	store ir.InstrID
}

// Run propagates copies in the open function. Every step keeps what it computes.
func Run(r *timeline.Recorder) error {
	e, err := defuse.New(r)
	if err != nil {
		return err
	}
	p := &propagator{Editor: e, set: locals.Find(e), values: newValues(e), joiner: locals.NewJoiner(e), names: &names{},
		replaced: map[ir.InstrID]bool{}}
	if len(p.set.Vars) == 0 {
		return nil
	}
	defer func() { *p.names = names{r.Module(), r.Func()} }()
	p.table = newTable(len(p.set.Vars))
	p.introduce()
	r.Phase("sweep")
	for n := 1; p.sweep(); n++ {
		if n == maxSweeps {
			r.Emit(timeline.Step{Kind: timeline.Refusal, Reason: fmt.Sprintf(
				"There may be more to replace after %d sweeps, which is the limit; run the pass again for more.", n)})
			break
		}
		r.Phase("sweep again")
		p.quiet = true
	}
	return nil
}

func (p *propagator) introduce() {
	p.Phase("find variables")
	for _, v := range p.set.Vars {
		if v.Escape != "" {
			p.Emit(p.About(fmt.Sprintf("%s is not tracked, since %s.", phrase.Mark(v.Name), v.Escape), v.Culprit, v.Decl))
		} else {
			p.Emit(p.About(fmt.Sprintf("%s is tracked, since only this function's own stores can change it.",
				phrase.Mark(v.Name)), v.Decl))
		}
	}
}

// placeOf returns the place that a load or store touches, if it is tracked.
func (p *propagator) placeOf(in *ir.Instr) *place {
	if a, _ := p.set.Touches(in); a.Var != nil && a.Var.Escape == "" {
		return p.table.place(a.Var, a.Path)
	}
	return nil
}

// planKills works out what each block forgets.
func (p *propagator) planKills() {
	dom := p.Input.Dom()
	p.kills = make([][]kill, p.Input.Graph().Len())
	p.killedAtJoin = map[*place]bool{}
	p.planned = map[ir.InstrID]*place{}
	for _, v := range p.set.Vars {
		if v.Escape != "" || len(v.Loads) == 0 {
			continue
		}
		var places []*place
		stores := map[*place][]ir.InstrID{}
		for _, id := range v.Stores {
			at := p.placeOf(p.Instr(id))
			if stores[at] == nil {
				places = append(places, at)
			}
			stores[at] = append(stores[at], id)
			p.planned[id] = at
		}
		top := p.top(v)
		inside := func(b ir.BlockID) bool { return dom.Dominates(top, b) } // elsewhere nothing is known of v anyway
		for _, at := range places {
			for _, join := range p.joiner.Joins(stores[at], inside) {
				p.kills[join.Block] = append(p.kills[join.Block], kill{at, join.Store})
				p.killedAtJoin[at] = true
			}
		}
	}
}

// top returns the last block that dominates every access of v.
func (p *propagator) top(v *locals.Var) ir.BlockID {
	dom, top := p.Input.Dom(), ir.NoBlock
	for _, ids := range [][]ir.InstrID{v.Stores, v.Loads} {
		for _, id := range ids {
			b := p.Home(id)
			if !p.Input.Graph().Reachable(b) {
				continue
			}
			if top == ir.NoBlock {
				top = b
			}
			for !dom.Dominates(top, b) {
				top = dom.Idom(top)
			}
		}
	}
	if top == ir.NoBlock || len(v.Init) > 0 {
		return p.Func().Entry()
	}
	return top
}

// sweep walks the function once, and reports whether another walk may find more.
func (p *propagator) sweep() bool {
	p.planKills()
	p.again = false
	var ids []ir.InstrID
	for _, b := range p.Walk() {
		p.enter(b)
		ids = ids[:0]
		for _, in := range p.Block(b).Instrs {
			ids = append(ids, in.ID)
		}
		for _, id := range ids {
			if in := p.Instr(id); in != nil && in.Kind == ir.Plain && !p.replaced[id] {
				p.visit(in)
			}
		}
	}
	p.Flush()
	return p.again
}

func (p *propagator) visit(in *ir.Instr) {
	switch in.Effect {
	case ir.Variable:
		if v := p.set.Declared(in); v != nil && v.Escape == "" && len(v.Init) > 0 {
			f := p.table.add(fact{kind: stored, place: p.table.place(v, nil), value: v.Init[0], instr: in.ID})
			p.observe(fmt.Sprintf("%s starts with its initializer, %s.", v.Name, p.Text(f.value)), f.place, in.ID)
		}
	case ir.Store:
		p.store(in)
	case ir.Load:
		p.load(in)
	case ir.Pure:
		if !p.set.Follow(in) {
			p.fold(in)
		}
	}
}

// enter makes the table what it is at the start of b.
func (p *propagator) enter(b ir.BlockID) {
	idom := p.Input.Dom().Idom(b)
	backedUp := p.table.enter(b, idom)
	kills := p.kills[b]
	if len(kills) == 0 {
		if backedUp && idom != ir.NoBlock && !p.quiet {
			p.emitWithTable(timeline.Step{Blocks: []ir.BlockID{b, idom},
				Reason: fmt.Sprintf("%s can be reached without the blocks just walked, so it starts from what was "+
					"known at the end of %s.", p.Marked(b), p.Marked(idom))}, nil)
		}
		return
	}
	const listed = 3
	var names []string
	var stores []ir.InstrID
	loops := true
	for i, f := range kills {
		loop := p.loopWriting(b, f.store)
		p.table.add(fact{kind: killed, place: f.place, instr: f.store, join: b, loop: loop})
		loops = loops && loop
		if i < listed {
			names = append(names, p.spell(f.place))
			stores = append(stores, f.store)
		}
	}
	if p.quiet {
		return
	}
	if len(kills) > listed {
		names = append(names, fmt.Sprint(len(kills)-listed, " more"))
	}
	list := phrase.And(names)
	reason := fmt.Sprintf("Paths join at %s, and at least one of them stores %s, so that is forgotten.", p.Marked(b),
		list)
	if loops {
		reason = fmt.Sprintf(
			"%s starts a loop that stores %s, and a later iteration would see those stores, so that is forgotten.",
			p.Marked(b), list)
	}
	p.Emit(timeline.Step{Reason: reason, Blocks: []ir.BlockID{b}, Instrs: stores,
		Notes: p.names.notes(p.table.newest, nil, b)})
}

// loopWriting reports whether a store lies in a loop that b heads.
func (p *propagator) loopWriting(b ir.BlockID, store ir.InstrID) bool {
	loops := p.Input.Loops()
	l := loops.Of(b)
	return l != nil && l.Header == b && loops.Contains(l, p.Home(store))
}

func (p *propagator) store(in *ir.Instr) {
	at := p.placeOf(in)
	if at == nil {
		return
	}
	if planned := p.planned[in.ID]; planned != at && p.killedAtJoin[planned] {
		p.again = true
	}
	if !at.exact {
		p.table.add(fact{kind: clobbered, place: at, instr: in.ID})
		p.observe(fmt.Sprintf(
			"The store to %s has an index that is not a constant in range, so all that it might hit is forgotten.",
			p.spell(at)), at, in.ID)
		return
	}
	p.table.add(fact{kind: stored, place: at, value: in.Args[1], instr: in.ID})
	p.observe(fmt.Sprintf("After this store, %s is known to hold %s.", p.spell(at), phrase.Mark(p.Text(in.Args[1]))),
		at, in.ID)
}

// observe ends a step that changes only the table.
func (p *propagator) observe(reason string, at *place, about ir.InstrID) {
	if !p.quiet {
		p.emitWithTable(p.About(reason, about), at)
	}
}

// emitWithTable ends a step, with the table beside it and the rows of a place marked.
func (p *propagator) emitWithTable(s timeline.Step, about *place) {
	s.Notes = p.names.notes(p.table.newest, about, ir.NoBlock)
	p.Emit(s)
}

func (p *propagator) spell(at *place) string { return phrase.Mark(at.spell(p.Module())) }
