package ssa

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/defuse"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// Demote is reg2mem: it turns each phi, and each value that another block
// uses, into a variable. What no variable can hold stays, in a step that says so.
func Demote(r *timeline.Recorder) error {
	e, err := defuse.NewBuilding(r)
	if err != nil {
		return err
	}
	r.Phase("phis")
	for _, b := range e.Input.Graph().Blocks {
		if phis := e.Phis(b); len(phis) > 0 {
			if err := demotePhis(e, b, phis); err != nil {
				return err
			}
		}
	}
	e, err = defuse.New(r)
	if err != nil {
		return err
	}
	r.Phase("values")
	var code []ir.InstrID
	for b := range r.Func().Blocks() {
		for _, in := range b.Instrs {
			if len(in.Results) == 1 && in.Effect != ir.Variable && in.Effect != ir.Debug {
				code = append(code, in.ID)
			}
		}
	}
	d := demoter{e, e.Block(e.Func().Entry()).BodyStart()}
	for _, id := range code {
		d.demote(e.Instr(id))
	}
	return nil
}

// hasFixedEdge reports whether an edge into b is a call or an indirect jump.
func hasFixedEdge(e *defuse.Editor, b ir.BlockID) bool {
	return slices.ContainsFunc(e.Input.Graph().Preds(b), func(p ir.BlockID) bool {
		return e.Block(p).Term().Kind == ir.Indirect
	})
}

func decline(e *defuse.Editor, in *ir.Instr, reason string) {
	s := e.About(reason, in.ID)
	s.Kind = timeline.Refusal
	e.Emit(s)
}

func demotePhis(e *defuse.Editor, b ir.BlockID, phis []*ir.Instr) error {
	if hasFixedEdge(e, b) || e.HasPad(b) {
		decline(e, phis[0],
			fmt.Sprintf("The phis of %s stay, since an edge into it is a call or an indirect jump, on which no store fits.",
				e.Marked(b)))
		return nil
	}
	for _, phi := range phis {
		name := e.MarkedValue(phi.Results[0])
		if !e.Describe(e.TypeOf(phi.Results[0].Operand())).Storable {
			decline(e, phi,
				fmt.Sprintf("The phis of %s stay, since no variable can hold the type of %s.", e.Marked(b), name))
			return nil
		}
		if at := slices.IndexFunc(phi.Targets, func(p ir.BlockID) bool { return e.Block(p) == nil }); at >= 0 {
			return rewire.RefuseAt(b, "The phi %s takes a value from %s, which is no block of this function.",
				name, e.Name(phi.Targets[at]))
		}
	}
	return e.DemotePhis(b, e.Marked(b)+" must lose its phis")
}

// A demoter sends values through variables.
type demoter struct {
	*defuse.Editor
	nextVar int // an index of the entry block
}

// farUsers returns the instructions outside def's block that use it, in file order. It leaves out phis and exception
// pads, since no load may precede them.
func (d *demoter) farUsers(def *ir.Instr) []ir.InstrID {
	users := slices.DeleteFunc(d.Users(def.Results[0]), func(id ir.InstrID) bool {
		in := d.Instr(id)
		return d.Home(id) == d.Home(def.ID) || in.Effect == ir.Debug || in.Kind == ir.Phi || d.IsPad(in)
	})
	slices.SortFunc(users, d.Compare)
	return users
}

func (d *demoter) demote(def *ir.Instr) {
	v := def.Results[0]
	home := d.Home(def.ID)
	users := d.farUsers(def)
	if len(users) == 0 || def.Kind == ir.Phi {
		return
	}
	name, t := d.MarkedValue(v), d.TypeOf(v.Operand())
	switch kind := d.Describe(t); {
	case !kind.Storable:
		decline(d.Editor, def,
			fmt.Sprintf("%s is used outside %s, but stays a value, since no variable can hold its type.",
				name, d.Marked(home)))
		return
	case def.Kind != ir.Plain || kind.Class == ir.PointerType && def.Effect == ir.Other:
		decline(d.Editor, def,
			fmt.Sprintf("%s is used outside %s, but stays a value, since the result of %s has to be used directly.",
				name, d.Marked(home), def.Op))
		return
	}
	slot, variable := d.NewSlot(v)
	d.Add(d.Func().Entry(), d.nextVar, variable)
	d.nextVar++
	afterDef := max(slices.Index(d.Block(home).Instrs, def)+1, d.Block(home).BodyStart())
	store := d.addAll(home, afterDef, slot.Store(v.Operand()))
	about := []ir.InstrID{def.ID, store.ID}
	var blocks []ir.BlockID
	var load *ir.Instr
	for _, id := range users {
		if b := d.Home(id); load == nil || d.Home(load.ID) != b {
			at := min(slices.Index(d.Block(b).Instrs, d.Instr(id)), d.Block(b).BodyEnd())
			load = d.addAll(b, at, slot.Load())
			blocks = append(blocks, b)
			about = append(about, load.ID)
		}
		d.Swap(id, v, load.Results[0].Operand())
	}
	d.Emit(d.About(fmt.Sprintf("%s is defined in %s and used in %s, so it is stored in %s and loaded where it is needed.",
		name, d.Marked(home), d.AllMarked(blocks), d.MarkedValue(slot.Addr)), about...))
}

// addAll inserts code at an index of b, and returns its last instruction.
func (d *demoter) addAll(b ir.BlockID, at int, code []ir.Instr) (last *ir.Instr) {
	for i, in := range code {
		last = d.Add(b, at+i, in)
	}
	return last
}
