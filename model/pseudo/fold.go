package pseudo

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A folding says which instructions stand inside the expression of another.
//
// A value that has one user, later in its block, moves down to that user with
// all that was folded into it. It may not pass what it conflicts with:
//
//	a load of a private variable   passes no store to that variable
//	any other load                 passes no other store, and no effect
//	an effect, such as a call      passes none of those loads, stores or effects
//
// A variable is private if it is only ever loaded and stored. Two operands of
// one expression never conflict, so their order does not matter to the reader.
//
// A language that nests expressions itself names its temporaries by variables.
// There a variable with one store and one load is folded in the same way.
type folding struct {
	m      *ir.Module
	f      *ir.Func
	opt    Options
	folder ir.Folder // nil if nothing is folded
	nester ir.Nester // nil if the language nests nothing

	values []value     // by Value
	into   []*ir.Instr // by InstrID: the user that it was folded into
	lines  int         // about how many instructions keep a line
}

// A value is what folding knows of one.
type value struct {
	def          *ir.Instr // for a folded variable, its store
	user         *ir.Instr // the last
	defs, users  int32
	stores       int32
	nextStore    int32 // while a block is read backwards
	tree         tree
	variable     bool
	escapes      bool // it is used other than as the address of a load or a store
	folded, made bool // made: its tree is known
}

// A tree is an instruction with all that was folded into it. Positions count
// through the function.
type tree struct {
	at             int32 // of the root
	until          int32 // the first store to a private variable that it loads
	size           int32
	reads, effects bool
}

// largestTree is how many operations are folded into one line.
const largestTree = 12

func fold(m *ir.Module, f *ir.Func, opt Options) *folding {
	d := &folding{m: m, f: f, opt: opt, lines: int(f.Instrs)}
	d.nester, _ = m.Dialect.(ir.Nester)
	if opt.Fold && !f.Partial { // a fragment does not show all uses
		d.folder, _ = m.Dialect.(ir.Folder)
	}
	if d.folder == nil {
		return d
	}
	d.values, d.into = make([]value, len(f.Values)), make([]*ir.Instr, f.Instrs)
	for b := range f.Blocks() {
		d.count(b.Instrs)
		d.count(b.Stray)
	}
	s := &sweep{folding: d}
	for b := range f.Blocks() {
		s.block(b)
	}
	return d
}

func (d *folding) count(instrs []*ir.Instr) {
	for _, in := range instrs {
		for _, v := range in.Results {
			d.values[v].defs++
			d.values[v].def, d.values[v].variable = in, in.Effect == ir.Variable
		}
		if in.Effect == ir.Debug && !d.opt.Debug {
			continue
		}
		for i, o := range in.Args {
			if o.Kind != ir.LocalRef && o.Kind != ir.Mention {
				continue
			}
			v := &d.values[o.N]
			isAddress := i == 0 && (in.Effect == ir.Load || in.Effect == ir.Store)
			v.escapes = v.escapes || !isAddress && in.Effect != ir.Debug
			if isAddress && in.Effect == ir.Store {
				v.stores++
			}
			if v.user != in {
				v.user = in
				v.users++
			}
		}
	}
}

// private returns the private variable that in loads or stores, or nil.
func (d *folding) private(in *ir.Instr) *value {
	if in.Effect != ir.Load && in.Effect != ir.Store || in.Args[0].Kind != ir.LocalRef {
		return nil
	}
	if v := &d.values[in.Args[0].N]; v.variable && !v.escapes {
		return v
	}
	return nil
}

// A sweep goes down each block, and folds what it can into each instruction.
type sweep struct {
	*folding
	first, at            int32   // the positions of the block, and of the instruction at hand
	lastWrite, lastTouch int32   // of the latest store or effect; of that or the latest load
	until                []int32 // for each private load of the block, the position of the next store
}

func (s *sweep) block(b *ir.Block) {
	s.first = s.at
	s.until = slices.Grow(s.until[:0], len(b.Instrs))[:len(b.Instrs)]
	for i, in := range slices.Backward(b.Instrs) {
		at := s.first + int32(i)
		s.until[i] = math.MaxInt32
		switch v := s.private(in); {
		case v == nil:
		case in.Effect == ir.Store:
			v.nextStore = at
		case v.nextStore > at:
			s.until[i] = v.nextStore
		}
	}
	for i, in := range b.Instrs {
		s.instr(in, tree{at: s.at, until: s.until[i]})
		s.at++
	}
	for i := 1; s.nester != nil && i < len(b.Instrs); i++ {
		if part := b.Instrs[i-1]; s.into[part.ID] == nil && s.nester.Nested(s.f, part) {
			s.into[part.ID] = b.Instrs[i] // such as a call with several results
		}
	}
}

func (s *sweep) instr(in *ir.Instr, t tree) {
	if in.Kind == ir.Phi || in.Kind == ir.Jump || in.Kind.IsMerge() || in.Effect == ir.Debug || in.Effect == ir.Variable {
		return
	}
	shown, lazy := in.Args, false
	if in.Kind == ir.Plain || in.Kind >= ir.Halt {
		shown, lazy = s.folder.Shown(s.m, s.f, in)
	}
	for i, o := range shown {
		if o.Kind != ir.LocalRef {
			continue
		}
		v := &s.values[o.N]
		fits := t.size+v.tree.size < largestTree && (!lazy || !v.tree.effects)
		if s.isNested(v) || fits && s.canFold(v, in) && slices.Index(shown, o) == i && !slices.Contains(shown[i+1:], o) {
			s.take(&t, v, in)
		}
	}
	variable := s.private(in)
	switch {
	case variable != nil:
	case in.Effect == ir.Pure:
		t.size++
	case in.Effect == ir.Load:
		t.reads, s.lastTouch = true, s.at
	default:
		t.size += s.weight(in)
		t.effects, s.lastTouch, s.lastWrite = true, s.at, s.at
	}
	if len(in.Results) == 1 && in.Kind == ir.Plain && (shown != nil || len(in.Args) == 0) {
		v := &s.values[in.Results[0]]
		v.tree, v.made = t, true
	} else if s.nester != nil && variable != nil && in.Effect == ir.Store && shown != nil && variable.stores == 1 {
		variable.def, variable.tree, variable.made = in, t, true
	}
}

// weight returns how many operations an effect counts as. A long callee's name fills a line sooner.
func (s *sweep) weight(in *ir.Instr) int32 {
	const perOperation = 8 // letters
	if in.Effect != ir.Call || in.Args[0].Kind != ir.GlobalRef {
		return 1
	}
	return 1 + int32(len(s.m.Globals[in.Args[0].N].Name)/perOperation)
}

// isNested reports whether the language has put a value in its user already.
func (s *sweep) isNested(v *value) bool {
	return s.nester != nil && v.made && !v.variable && s.nester.Nested(s.f, v.def)
}

// canFold reports whether a value or a variable may move down to a user.
func (s *sweep) canFold(v *value, user *ir.Instr) bool {
	t := v.tree
	switch {
	case !v.made || v.defs != 1 || t.at < s.first, v.users != 1 && !v.variable:
		return false
	case v.variable && (v.users != 2 || user.Effect != ir.Load || s.values[user.Results[0]].users == 0):
		return false
	case t.until < s.at, t.reads && s.lastWrite > t.at, t.effects && s.lastTouch > t.at:
		return false
	}
	return s.opt.Keep == nil || !s.opt.Keep(v.def)
}

func (s *sweep) take(t *tree, v *value, user *ir.Instr) {
	v.folded = true
	s.into[v.def.ID] = user
	s.lines--
	t.until = min(t.until, v.tree.until)
	t.size += v.tree.size
	t.reads = t.reads || v.tree.reads
	t.effects = t.effects || v.tree.effects
}

// hides reports whether in has no line of its own.
func (d *folding) hides(in *ir.Instr) bool {
	return in.Effect == ir.Debug && !d.opt.Debug || d.into != nil && d.into[in.ID] != nil ||
		d.nester != nil && d.nester.Nested(d.f, in)
}

// spell returns the expression for an operand. The name of a variable stands
// for what it holds, as in C, so the operand itself is its address.
func (d *folding) spell(o ir.Operand) ir.Expr {
	isVariable := false
	switch {
	case d.folder == nil:
	case o.Kind == ir.GlobalRef:
		isVariable = d.folder.IsVariable(d.m, ir.Global(o.N))
	case o.Kind == ir.LocalRef:
		v := &d.values[o.N]
		if v.folded && v.variable {
			return d.spell(v.def.Args[1])
		} else if v.folded {
			return d.folder.Expr(d.m, d.f, v.def, d.spell)
		}
		isVariable = v.variable
	}
	name := d.m.OperandText(d.f, o)
	if isVariable && d.nester == nil && !d.opt.Addresses {
		return ir.AddressOf(name)
	}
	return ir.Expr{Text: name}
}

func (d *folding) statement(in *ir.Instr) string {
	if v := d.declaredBy(in); v != nil {
		return d.folder.Statement(d.m, d.f, v.def, d.spell) + " = " + d.spell(in.Args[1]).Text
	}
	if d.folder != nil && (in.Kind == ir.Plain || in.Kind >= ir.Halt) {
		return d.folder.Statement(d.m, d.f, in, d.spell)
	}
	return d.m.BriefWith(d.f, in, d.spell)
}
