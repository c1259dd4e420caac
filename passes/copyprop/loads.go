package copyprop

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// widest limits the vectors that are looked up lane by lane.
const widest = 64

// load decides one load, in one step. Swizzles of a load that stays get steps
// of their own before it.
func (p *propagator) load(in *ir.Instr) {
	a, _ := p.set.Touches(in)
	if a.Var == nil {
		return
	}
	if a.Var.Escape != "" {
		p.keep(in, nil, phrase.Mark(a.Var.Name)+" is not tracked", a.Var.Culprit)
		return
	}
	at := p.table.place(a.Var, a.Path)
	if !at.exact {
		p.keep(in, at, "its index is not a constant in range")
		return
	}
	r, from, known := p.known(at, p.typeOf(in))
	if (!known || from[0].kind == loaded) && p.swizzles(in, at, from) {
		p.Delete(in.ID)
		p.emitWithTable(p.About(fmt.Sprintf("Nothing uses the load %s any more, so it is deleted.", p.nameOf(in)),
			in.ID), at)
		return
	}
	if known {
		reason := fmt.Sprintf("%s, so the load %s becomes %s.", p.source(at, from), p.nameOf(in), p.replace(in, r))
		p.emitWithTable(p.About(reason, append([]ir.InstrID{in.ID}, instrsOf(from)...)...), at)
		return
	}
	why, culprits := p.whyUnknown(at, p.typeOf(in))
	p.keep(in, at, why, culprits...)
	p.table.add(fact{kind: loaded, place: at, value: in.Results[0].Operand(), instr: in.ID})
}

func (p *propagator) typeOf(in *ir.Instr) ir.Global { return p.TypeOf(in.Results[0].Operand()) }

func (p *propagator) nameOf(in *ir.Instr) string { return p.MarkedValue(in.Results[0]) }

func instrsOf(facts []*fact) (ids []ir.InstrID) {
	for _, f := range facts {
		if !slices.Contains(ids, f.instr) {
			ids = append(ids, f.instr)
		}
	}
	return ids
}

// source says in a clause where the value of a place comes from.
func (p *propagator) source(at *place, from []*fact) string {
	switch f := from[0]; {
	case len(instrsOf(from)) > 1:
		return "Every component of " + p.spell(at) + " is known"
	case f.kind == loaded:
		return fmt.Sprintf("Nothing has stored %s since the load %s", p.spell(at), p.MarkedValue(ir.Value(f.value.N)))
	default:
		return fmt.Sprintf("%s still holds what was stored in block %s", p.spell(at), p.Marked(p.Home(f.instr)))
	}
}

// known returns how to get the t at a place, and the facts that say so.
func (p *propagator) known(at *place, t ir.Global) (replacement, []*fact, bool) {
	holder, _ := p.table.lookup(at)
	if holder == nil || holder.kind == loaded {
		if r, from, ok := p.gather(at, t, p.lanesOf(t)); ok {
			return r, from, true
		}
	}
	if holder == nil {
		return replacement{}, nil, false
	}
	return replacement{part: p.values.through(holder.part(at))}, []*fact{holder}, true
}

// lanesOf counts up to the length of t, if it is a vector.
func (p *propagator) lanesOf(t ir.Global) (lanes []int) {
	if shape := p.values.shape(t); shape.Kind == ir.Vector && shape.Len <= widest {
		for i := range shape.Len {
			lanes = append(lanes, i)
		}
	}
	return lanes
}

// gather returns how to get the vector of type t from some lanes of a place.
func (p *propagator) gather(at *place, t ir.Global, lanes []int) (replacement, []*fact, bool) {
	var parts []ir.Part
	var from []*fact
	for _, i := range lanes {
		lane := p.table.child(at, i)
		holder, _ := p.table.lookup(lane)
		if holder == nil {
			return replacement{}, nil, false
		}
		parts = append(parts, holder.part(lane))
		from = append(from, holder)
	}
	r, ok := p.values.gather(t, parts)
	return r, from, ok
}

// swizzles replaces the users that pick only known components of a load, as
// they are at the load, unless the facts that give the whole load serve as
// well. It reports whether that left the load unused.
func (p *propagator) swizzles(load *ir.Instr, at *place, whole []*fact) bool {
	if p.values.shape(p.typeOf(load)).Kind == ir.Scalar {
		return false
	}
	users := p.Users(load.Results[0])
	for _, id := range users {
		user := p.Instr(id)
		if user == nil || p.replaced[id] {
			continue
		}
		if r, from, ok := p.picked(user, load.Results[0].Operand(), at); ok &&
			!slices.Equal(instrsOf(from), instrsOf(whole)) {
			quote := p.Quote(user)
			how := p.replace(user, r)
			reason := fmt.Sprintf("%s takes only what was known of %s when it was loaded, so it becomes %s.", quote,
				p.spell(at), how)
			p.emitWithTable(p.About(reason, append([]ir.InstrID{id, load.ID}, instrsOf(from)...)...), at)
		}
	}
	return len(users) > 0 && len(p.Users(load.Results[0])) == 0
}

// picked is known for an instruction that picks components of what was loaded
// from a place.
func (p *propagator) picked(user *ir.Instr, loaded ir.Operand, at *place) (replacement, []*fact, bool) {
	if part, ok := p.values.extracts(user); ok && part.Of == loaded {
		return p.known(p.table.place(at.v, slices.Concat(at.path, part.Path)), p.typeOf(user))
	}
	var lanes []int
	for _, part := range p.values.lanes(user) {
		if part.Of != loaded || len(part.Path) != 1 {
			return replacement{}, nil, false
		}
		lanes = append(lanes, part.Path[0])
	}
	if lanes == nil {
		return replacement{}, nil, false
	}
	return p.gather(at, p.typeOf(user), lanes)
}

// replace deletes in, whose users get what a replacement makes, and describes that.
func (p *propagator) replace(in *ir.Instr, r replacement) string {
	if def := p.Def(r.part.Of); def != nil && p.placeOf(def) != nil && p.values.shape(p.typeOf(def)).Kind != ir.Scalar {
		p.again = true // a kept load has new users, which may pick only what was known of it
	}
	to := p.values.make(r, in)
	p.Forward(in.ID, to)
	p.replaced[in.ID] = true
	if def := p.Def(to); def != nil && to != r.part.Of {
		return p.Quote(def)
	}
	return phrase.Mark(p.Text(to))
}

// whyUnknown says in a clause why the t at a place is not known, and by whose fault.
func (p *propagator) whyUnknown(at *place, t ir.Global) (why string, culprits []ir.InstrID) {
	_, write := p.table.lookup(at)
	if lanes := p.lanesOf(t); write != nil && write.kind == stored && lanes != nil {
		var from []*fact
		for _, i := range lanes {
			lane := p.table.child(at, i)
			holder, write := p.table.lookup(lane)
			if holder == nil {
				return p.whyClobbered(lane, write)
			}
			from = append(from, holder)
		}
		return "its components come from different values that are not all constants", instrsOf(from)
	}
	return p.whyClobbered(at, write)
}

// whyClobbered is obstacle, given the last write that may have touched the place.
func (p *propagator) whyClobbered(at *place, write *fact) (why string, culprits []ir.InstrID) {
	name := p.spell(at)
	if write == nil {
		return "on some path to it nothing has been stored in " + name + " yet", nil
	}
	block := p.Marked(p.Home(write.instr))
	switch {
	case write.kind == stored:
		why = fmt.Sprintf("it reads all of %s, which was not stored as one value", name)
	case write.kind == clobbered || !write.place.exact:
		why = fmt.Sprintf("the store to %s in %s has a variable index and may have hit it", p.spell(write.place), block)
	case !write.loop:
		why = fmt.Sprintf("paths join at %s, and only some of them pass the store in %s", p.Marked(write.join), block)
	case p.Input.Loops().Contains(p.Input.Loops().Of(write.join), p.table.block()):
		why = fmt.Sprintf("this loop stores %s in %s, and the next iteration sees that", p.spell(write.place), block)
	default:
		why = fmt.Sprintf("the earlier loop at %s stores %s in %s", p.Marked(write.join), p.spell(write.place), block)
	}
	return why, []ir.InstrID{write.instr}
}

// keep ends the step of a load that stays.
func (p *propagator) keep(load *ir.Instr, at *place, why string, culprits ...ir.InstrID) {
	if p.quiet {
		return
	}
	of := ""
	if at != nil {
		of = " of " + p.spell(at)
	}
	s := p.About(fmt.Sprintf("The load %s%s is kept: %s.", p.nameOf(load), of, why), load.ID)
	s.Kind = timeline.Refusal
	s.Instrs = append(s.Instrs, culprits...)
	table := p.names.notes(p.table.newest, at, ir.NoBlock)
	s.Notes = func() timeline.Notes {
		notes := table()
		notes.Instrs = map[ir.InstrID]timeline.Note{}
		for _, id := range culprits {
			notes.Instrs[id] = timeline.Note{Text: "to blame", Marked: true}
		}
		return notes
	}
	p.Emit(s)
}

// fold replaces an instruction whose result is a constant, or can be had more
// directly. It runs as the sweep passes, so a folded index serves at once.
func (p *propagator) fold(in *ir.Instr) {
	if r, why := p.values.fold(in); why != "" {
		quote := p.Quote(in)
		p.emitWithTable(p.About(fmt.Sprintf("%s %s, so it becomes %s.", quote, why, p.replace(in, r)), in.ID), nil)
	}
}
