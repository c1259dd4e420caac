package rewire

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A use is an instruction that needs a value in some block: its own, or for a
// phi, the predecessor that the value comes from.
type use struct {
	block, needed ir.BlockID
	id            ir.InstrID
}

// valueRepair knows where each value is defined, and which uses cannot see it.
type valueRepair struct {
	*Rewirer
	dom         *flow.DomTree
	defBlock    []ir.BlockID
	def         []*ir.Instr
	undominated map[ir.Value][]use
	why         string // as for RepairValuesFor

	// confined, if set, holds the blocks whose values must not be used in any other.
	confined map[ir.BlockID]bool

	marks map[ir.Value][]use // of each variable outside the entry: where its lifetime starts and ends
}

// RepairValues brings each value to the uses that it does not dominate, one
// value a step. They get the value from its latest execution: through a
// variable, or for an address or an image, by computing it again.
//
// skippable tells whether a use could miss the definition before any edge
// moved. The step then says so, since the repair hides a fault of the input.
func (w *Rewirer) RepairValues(skippable func(def, use ir.BlockID) bool) error {
	g := flow.New(w.Func())
	return w.RepairValuesFor(g, flow.Dominators(g), "some paths there avoid", skippable)
}

// RepairValuesFor is RepairValues before the edges move. g is the graph as it
// is, and dom belongs to the one to come, which has at least its blocks and
// paths. why says what avoids a definition, up to the name of its block.
func (w *Rewirer) RepairValuesFor(g *flow.Graph, dom *flow.DomTree, why string,
	skippable func(def, use ir.BlockID) bool) error {
	r := &valueRepair{Rewirer: w, dom: dom, why: why}
	return r.run(g, skippable)
}

// ConfineValues is RepairValues for blocks that are about to be copied. It
// leaves no use of their values in another block, except by a phi on their own edges.
func (w *Rewirer) ConfineValues(x *flow.Facts, blocks map[ir.BlockID]bool) error {
	r := &valueRepair{Rewirer: w, dom: x.Dom(), why: "some paths there will pass a copy of", confined: blocks}
	return r.run(x.Graph(), func(def, use ir.BlockID) bool { return !x.Dom().Dominates(def, use) })
}

// reaches reports whether the values of one block may be used in another.
func (r *valueRepair) reaches(def, use ir.BlockID) bool {
	return def == use || !r.confined[def] && r.dom.Dominates(def, use)
}

func (r *valueRepair) run(g *flow.Graph, skippable func(def, use ir.BlockID) bool) error {
	w, f := r.Rewirer, r.Func()
	r.defBlock, r.def = make([]ir.BlockID, len(f.Values)), make([]*ir.Instr, len(f.Values))
	r.undominated, r.marks = map[ir.Value][]use{}, map[ir.Value][]use{}
	var values []ir.Value
	for _, b := range g.RPO {
		for _, in := range f.Block(b).Instrs {
			for _, v := range in.Results {
				r.defBlock[v] = b
				r.def[v] = in
				values = append(values, v)
			}
		}
	}
	if w.Module().Dialect.Profile(w.Module(), f).StrictMentions {
		r.dropDebugUses(g)
	}
	for _, b := range g.RPO {
		for _, in := range w.Block(b).Instrs {
			r.note(b, in, false)
		}
	}
	// Computing a value again makes new uses of its operands, which come earlier.
	for _, v := range slices.Backward(values) {
		if len(r.undominated) == 0 {
			break
		}
		if uses := r.undominated[v]; uses != nil {
			delete(r.undominated, v)
			if err := r.repair(v, uses, skippable); err != nil {
				return err
			}
		}
	}
	return nil
}

// dropDebugUses deletes, in one step, the debug instructions that name a value which does not dominate them. A variable
// for their sake would make the code depend on whether it has debug information.
func (r *valueRepair) dropDebugUses(g *flow.Graph) {
	var blocks []ir.BlockID
	for _, b := range g.RPO {
		undominated := func(o ir.Operand) bool {
			return o.Kind == ir.Mention && r.def[o.N] != nil && r.dom.Size(b) > 0 && !r.reaches(r.defBlock[o.N], b)
		}
		for at, in := range slices.Backward(r.Block(b).Instrs) {
			if slices.ContainsFunc(in.Args, undominated) {
				r.Remove(b, at)
				blocks = append(blocks, b)
			}
		}
	}
	blocks = slices.Compact(blocks)
	if blocks != nil {
		r.Step(fmt.Sprintf("Debug information in %s names a value, but %s its definition, so that information is deleted.",
			r.AllMarked(blocks), r.why), blocks...)
	}
}

// note records the operands that in cannot see. A copy also needs copies of
// its opaque operands, which some languages confine to their own block.
func (r *valueRepair) note(b ir.BlockID, in *ir.Instr, copied bool) {
	for i, arg := range in.Args {
		v, local := arg.Value()
		if !local || int(v) >= len(r.def) || r.def[v] == nil {
			continue
		}
		u := use{b, b, in.ID}
		if in.Kind == ir.Phi {
			u.needed = in.Targets[i]
		}
		if in.Effect >= ir.Call && r.defBlock[v] != r.Func().Entry() && r.isMark(in) {
			r.marks[v] = append(r.marks[v], u)
		}
		if u.needed == r.defBlock[v] || r.dom.Size(u.needed) == 0 {
			continue
		}
		if !r.reaches(r.defBlock[v], u.needed) ||
			copied && r.typeOf(v).Class == ir.OtherType && r.recomputes(v) {
			r.undominated[v] = append(r.undominated[v], u)
		}
	}
}

func (r *valueRepair) typeOf(v ir.Value) ir.Type {
	return r.Module().Dialect.Type(r.Module(), r.Func().Values[v].Type)
}

func (r *valueRepair) recomputes(v ir.Value) bool {
	t, def := r.typeOf(v), r.def[v]
	return (!t.Storable || t.Class == ir.PointerType) && def.Kind == ir.Plain && len(def.Results) == 1 &&
		r.Module().Dialect.Repeatable(r.Module(), r.Func(), def)
}

func (r *valueRepair) repair(v ir.Value, uses []use, skippable func(def, use ir.BlockID) bool) error {
	home, def := r.defBlock[v], r.def[v]
	symbol := r.Func().Values[v]
	useBlocks, byBlock := groupUses(uses)
	if isMark := func(u use) bool { return slices.Contains(r.marks[v], u) }; slices.ContainsFunc(uses, isMark) {
		r.dropMarks(v, useBlocks)
		useBlocks, byBlock = groupUses(slices.DeleteFunc(uses, isMark))
		if useBlocks == nil {
			return nil
		}
	}
	var supply func() []ir.Instr
	var how string
	switch {
	case r.recomputes(v):
		supply = func() []ir.Instr { return []ir.Instr{r.Build().Clone(def)} }
		how = "No variable should hold its type, so it is computed again there."
	case r.typeOf(v).Storable:
		slot := r.addSlot(v)
		r.insertAll(home, max(r.IndexOf(home, def.ID)+1, r.Block(home).BodyStart()), slot.Store(v.Operand()))
		supply = slot.Load
		how = "It now goes through the variable " + r.MarkedValue(slot.Addr) + "."
	default:
		return RefuseAt(home,
			"%s would no longer dominate the use of %s in %s, and that value can be neither stored nor computed "+
				"again.",
			r.Name(home), symbol, r.Names(useBlocks))
	}
	if slices.ContainsFunc(useBlocks, func(b ir.BlockID) bool { return skippable(home, b) }) {
		how += " The input already had a path that skips " + r.Marked(home) + ", and on it the value is still undefined."
	}
	for _, b := range useBlocks {
		r.rewriteUses(v, b, byBlock[b], supply())
	}
	r.Emit(timeline.Step{
		Reason: fmt.Sprintf("%s is defined in %s and needed in %s, but %s %[2]s. %[5]s",
			phrase.Mark(symbol.String()), r.Marked(home), r.AllMarked(useBlocks), r.why, how),
		Blocks: append([]ir.BlockID{home}, useBlocks...), Instrs: []ir.InstrID{def.ID},
	})
	return nil
}

func (r *valueRepair) isMark(in *ir.Instr) bool {
	memory, ok := r.Module().Dialect.(ir.Memory)
	return ok && memory.Marks(r.Module(), in)
}

// dropMarks lets a variable live throughout. A mark must name the variable
// itself, so it cannot take the address from anywhere else.
func (r *valueRepair) dropMarks(v ir.Value, useBlocks []ir.BlockID) {
	for _, u := range r.marks[v] {
		r.Remove(u.block, r.IndexOf(u.block, u.id))
	}
	r.Step(fmt.Sprintf("The variable %s is made in %s and needed in %s, but %s %[2]s. The notes on its lifetime "+
		"cannot follow it there, and are deleted.",
		r.MarkedValue(v), r.Marked(r.defBlock[v]), r.AllMarked(useBlocks), r.why),
		append([]ir.BlockID{r.defBlock[v]}, useBlocks...)...)
}

func groupUses(uses []use) (blocks []ir.BlockID, byBlock map[ir.BlockID][]use) {
	byBlock = map[ir.BlockID][]use{}
	for _, u := range uses {
		if byBlock[u.needed] == nil {
			blocks = append(blocks, u.needed)
		}
		byBlock[u.needed] = append(byBlock[u.needed], u)
	}
	return blocks, byBlock
}

// rewriteUses puts code that yields v into b, and points the uses at it.
func (r *valueRepair) rewriteUses(v ir.Value, b ir.BlockID, uses []use, supply []ir.Instr) {
	first := r.Block(b).BodyEnd()
	for _, u := range uses {
		at := r.IndexOf(u.block, u.id)
		user := r.Block(u.block).Instrs[at].Copy()
		for i, arg := range user.Args {
			if arg == v.Operand() && (user.Kind != ir.Phi || user.Targets[i] == b) {
				user.Args[i] = supply[len(supply)-1].Results[0].Operand()
			}
		}
		r.Replace(u.block, at, user)
		if user.Kind != ir.Phi {
			first = min(first, at)
		}
	}
	r.note(b, r.insertAll(b, first, supply), true)
}
