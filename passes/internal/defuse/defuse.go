// Package defuse edits a function by instruction rather than by position, and
// keeps track of where each value is defined and used.
package defuse

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// An Editor stays right as long as instructions change only by its own
// methods, or Reindex is told. Its methods end no step unless they say so.
type Editor struct {
	*rewire.Rewirer
	Input *flow.Facts // of the function as it was at the start

	sites   []site         // by InstrID
	defs    []ir.InstrID   // by Value, plus one
	users   [][]ir.InstrID // by Value; some may have stopped using it
	waiting []forwarding
}

type site struct {
	in    *ir.Instr // nil once deleted
	block ir.BlockID
	order int32 // in the input's file order
}

// New indexes the open function. It refuses one whose paths or uses cannot all
// be seen. It needs no Builder.
func New(r *timeline.Recorder) (*Editor, error) {
	f := r.Func()
	if f.Partial {
		return nil, rewire.Refuse("Only a fragment of %s is known, so its values may have uses that are not shown.", f.Name)
	}
	e := &Editor{Rewirer: rewire.On(r), Input: flow.Analyze(f)}
	e.sites = make([]site, f.Instrs)
	order := int32(0)
	for b := range f.Blocks() {
		if err := e.check(b); err != nil {
			return nil, err
		}
		for _, in := range b.Instrs {
			order++
			e.index(b.ID, in)
			e.sites[in.ID].order = order
		}
	}
	return e, nil
}

// NewBuilding is New for a pass that needs a Builder.
func NewBuilding(r *timeline.Recorder) (*Editor, error) {
	if _, err := rewire.New(r); err != nil {
		return nil, err
	}
	return New(r)
}

func (e *Editor) check(b *ir.Block) error {
	if e.Input.Graph().Reachable(b.ID) {
		if b.Term() == nil {
			return rewire.RefuseAt(b.ID, "%s has no terminator, so there is no telling where its values go.", e.Name(b.ID))
		}
		for _, to := range b.Targets() {
			if e.Block(to) == nil {
				return rewire.RefuseAt(b.ID, "%s branches to %s, which is no block of this function.", e.Name(b.ID), e.Name(to))
			}
		}
	}
	if slices.ContainsFunc(b.Stray, func(in *ir.Instr) bool { return in.Effect != ir.Debug }) {
		return rewire.RefuseAt(b.ID, "%s has code after its terminator, and there is no telling when that runs.", e.Name(b.ID))
	}
	memory, ok := e.Module().Dialect.(ir.Memory)
	for _, in := range b.Instrs {
		if ok && memory.Conceals(e.Module(), in) {
			return rewire.RefuseAt(b.ID, "%s holds an %s that is not understood, so there is no telling which values it uses.", e.Name(b.ID), in.Op)
		}
	}
	return nil
}

func grown[T any](s []T, n int) []T { return append(s, make([]T, max(n-len(s), 0))...) }

// named returns the value that an operand uses or mentions.
func named(o ir.Operand) (ir.Value, bool) {
	return ir.Value(o.N), o.Kind == ir.LocalRef || o.Kind == ir.Mention
}

// names reports whether in uses or mentions v.
func names(in *ir.Instr, v ir.Value) bool {
	return slices.ContainsFunc(in.Args, func(o ir.Operand) bool { u, ok := named(o); return ok && u == v })
}

func (e *Editor) index(b ir.BlockID, in *ir.Instr) *ir.Instr {
	values := len(e.Func().Values)
	e.sites, e.defs, e.users = grown(e.sites, int(in.ID)+1), grown(e.defs, values), grown(e.users, values)
	s := &e.sites[in.ID]
	old := s.in
	s.in, s.block = in, b
	for _, v := range in.Results {
		e.defs[v] = in.ID + 1
	}
	for i, o := range in.Args {
		if v, ok := named(o); ok && (old == nil || i >= len(old.Args) || old.Args[i] != o) {
			e.users[v] = append(e.users[v], in.ID)
		}
	}
	return in
}

// Reindex takes note of the instructions of b that were added or rewritten in
// some other way.
func (e *Editor) Reindex(b ir.BlockID) {
	for _, in := range e.Block(b).Instrs {
		e.index(b, in)
	}
}

// Instr returns an instruction as it is now, or nil if it was deleted.
func (e *Editor) Instr(id ir.InstrID) *ir.Instr { return e.sites[id].in }

// Home returns the block that holds an instruction, or held it last.
func (e *Editor) Home(id ir.InstrID) ir.BlockID { return e.sites[id].block }

// Compare orders two instructions of the input as its file does.
func (e *Editor) Compare(a, b ir.InstrID) int { return cmp.Compare(e.sites[a].order, e.sites[b].order) }

// Walk returns the reachable blocks of the input in a preorder of the dominator
// tree that keeps as close to the file's order as it can.
func (e *Editor) Walk() (order []ir.BlockID) {
	g := e.Input.Graph()
	place := rewire.Places(e.Input.Func, g.Blocks)
	for work := []ir.BlockID{g.RPO[0]}; len(work) > 0; {
		last := len(work) - 1
		order = append(order, work[last])
		work = append(work[:last], e.Input.Dom().Children(work[last])...)
		slices.SortFunc(work[last:], func(a, b ir.BlockID) int { return place[b] - place[a] })
	}
	return order
}

// Def returns the instruction of this function that defines o, or nil.
func (e *Editor) Def(o ir.Operand) *ir.Instr {
	if v, ok := named(o); ok && int(v) < len(e.defs) && e.defs[v] > 0 {
		return e.Instr(e.defs[v] - 1)
	}
	return nil
}

// Users returns the instructions that use or mention v, each once, by ID.
func (e *Editor) Users(v ir.Value) []ir.InstrID {
	slices.Sort(e.users[v])
	e.users[v] = slices.DeleteFunc(slices.Compact(e.users[v]), func(id ir.InstrID) bool {
		in := e.Instr(id)
		return in == nil || !names(in, v)
	})
	return slices.Clone(e.users[v])
}

// Text returns an operand in short form.
func (e *Editor) Text(o ir.Operand) string { return e.Module().OperandText(e.Func(), o) }

// Quote returns an instruction in short form, as a sentence cites it.
func (e *Editor) Quote(in *ir.Instr) string {
	m := e.Module()
	text := m.Brief(e.Func(), in)
	if text == "" {
		text = m.Dialect.Text(m, e.Func(), in)
	}
	const longest = 60
	if short := []rune(text); len(short) > longest {
		text = string(short[:longest-1]) + "…"
	}
	return "`" + text + "`"
}

// ValueStem returns the name of a value as the start of a new name.
func (e *Editor) ValueStem(v ir.Value) string {
	s := e.Func().Values[v]
	return cmp.Or(s.Name, "v"+strconv.Itoa(int(s.Num)))
}

// TypeOf returns the type of an operand.
func (e *Editor) TypeOf(o ir.Operand) ir.Global { return e.Module().TypeOf(e.Func(), o) }

// Describe returns what the dialect says of a type.
func (e *Editor) Describe(t ir.Global) ir.Type { return e.Module().Dialect.Type(e.Module(), t) }

// Int returns the value of an integer constant, read as signed.
func (e *Editor) Int(o ir.Operand) (int64, bool) {
	bits, ok := e.Module().Dialect.Int(e.Module(), o)
	if !ok {
		return 0, false
	}
	if width := e.Describe(e.TypeOf(o)).Bits; 0 < width && width <= 64 {
		return sem.AsSigned(bits, width), true
	}
	return int64(bits), int64(bits) >= 0
}

// About returns a step whose focus is some instructions, and their blocks.
func (e *Editor) About(reason string, ids ...ir.InstrID) timeline.Step {
	const most = 8
	s := timeline.Step{Reason: reason, Instrs: ids}
	for _, id := range ids {
		if b := e.Home(id); len(s.Blocks) < most && !slices.Contains(s.Blocks, b) {
			s.Blocks = append(s.Blocks, b)
		}
	}
	return s
}
