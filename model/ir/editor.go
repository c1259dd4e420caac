package ir

import (
	"slices"
	"strconv"
)

// An Editor changes a private copy of a module and records each change.
// Making a change and replaying it run the same code.
//
// Module and Func return the live copy, and a *Block taken from it is stale
// after the next edit of that block. An *Instr never changes.
type Editor struct {
	draft
	open    int32
	step    int32
	edits   []Edit
	builder Builder
	names   map[string]int // names in use, each with the last suffix tried for it
	undo    undo
}

// undo is what Abandon restores. Globals and declarations are only appended.
type undo struct {
	f              *Func
	globals, decls int
	bound          uint32
}

// NewEditor returns an editor that starts from m and leaves m as it is.
func NewEditor(m *Module) *Editor { return &Editor{draft: newDraft(m)} }

// Open makes the function with this index the one that edits apply to.
func (e *Editor) Open(fn int) {
	e.open = int32(fn)
	e.release(e.open)
	e.undo = undo{e.m.Funcs[fn], len(e.m.Globals), len(e.m.Decls), e.m.Bound}
}

// Abandon undoes every edit since Open.
func (e *Editor) Abandon() {
	e.release(e.open)
	e.m.Funcs[e.open], e.m.Bound = e.undo.f, e.undo.bound
	e.m.Globals = slices.Clip(e.m.Globals[:e.undo.globals])
	e.m.Decls = slices.Clip(e.m.Decls[:e.undo.decls])
	e.edits, e.builder = nil, nil
}

// Module returns the module as edited so far.
func (e *Editor) Module() *Module { return e.m }

// Func returns the open function as edited so far. Call it again after an edit.
func (e *Editor) Func() *Func { return e.m.Funcs[e.open] }

// Block returns a block of the open function, or nil.
func (e *Editor) Block(b BlockID) *Block { return e.Func().Block(b) }

// Build returns the dialect's builder, or nil if it has none.
func (e *Editor) Build() Builder {
	if e.builder == nil {
		e.builder = e.m.Dialect.Builder(e)
	}
	return e.builder
}

// Cut returns the edits since the last Cut. Whatever is made from now on
// remembers that step next made it.
func (e *Editor) Cut(next int) []Edit {
	edits := slices.Clip(e.edits)
	e.edits, e.step = e.edits[len(e.edits):], int32(next)
	return edits
}

func (e *Editor) do(ed Edit) {
	ed.fn = e.open
	if len(e.edits) == cap(e.edits) { // steps share a chunk, to spare allocations
		e.edits = slices.Grow(e.edits, max(256, len(e.edits)))
	}
	e.edits = append(e.edits, ed)
	e.apply(ed)
}

// NewBlock adds an empty block after another, or first if that is NoBlock.
// The name is a hint, as for NewValue.
func (e *Editor) NewBlock(name string, after BlockID) BlockID {
	e.do(Edit{op: addBlock, block: after, at: e.step, def: &GlobalDef{Symbol: e.label(name)}})
	return BlockID(len(e.Func().Labels) - 1)
}

// RemoveBlock deletes a block, and leaves whatever refers to it.
func (e *Editor) RemoveBlock(b BlockID) { e.do(Edit{op: removeBlock, block: b}) }

// MoveBlock puts b after another block, or first if that is NoBlock.
func (e *Editor) MoveBlock(b, after BlockID) { e.do(Edit{op: moveBlock, block: b, at: int32(after)}) }

// NewValue makes a value of type t. The name is reduced to letters, digits
// and underscores, and numbered if the module already has it.
func (e *Editor) NewValue(name string, t Global) Value {
	e.do(Edit{op: addValue, def: &GlobalDef{Symbol: e.symbol(name, t)}})
	return Value(len(e.Func().Values) - 1)
}

// NewGlobal adds a global of type t that def defines. An empty name stays
// empty. Unless the language writes it inline, it needs Declare too.
func (e *Editor) NewGlobal(name string, t Global, def *Instr) Global {
	s := Symbol{Num: e.m.Bound, Type: t}
	if name != "" {
		s = e.symbol(name, t)
	}
	e.do(Edit{op: addGlobal, def: &GlobalDef{s, def}})
	return Global(len(e.m.Globals) - 1)
}

// Declare adds a declaration. The writer decides where it goes in the file.
func (e *Editor) Declare(d Decl) { e.do(Edit{op: addDecl, at: int32(d.Defines), instr: d.Instr}) }

// Insert adds a new instruction at an index of b, and returns it.
func (e *Editor) Insert(b BlockID, at int, in Instr) *Instr {
	in.ID, in.Step, in.Line = e.Func().Instrs, e.step, 0
	e.do(Edit{op: insertInstr, block: b, at: int32(at), instr: &in})
	return &in
}

// Append adds a new instruction as the last of b, and returns it.
func (e *Editor) Append(b BlockID, in Instr) *Instr {
	return e.Insert(b, len(e.Block(b).Instrs), in)
}

// Replace rewrites the instruction at an index of b, which keeps its identity.
func (e *Editor) Replace(b BlockID, at int, in Instr) *Instr {
	old := e.Block(b).Instrs[at]
	in.ID, in.Step, in.Line = old.ID, old.Step, old.Line
	e.do(Edit{op: replaceInstr, block: b, at: int32(at), instr: &in})
	return &in
}

// Remove deletes the instruction at an index of b.
func (e *Editor) Remove(b BlockID, at int) { e.do(Edit{op: removeInstr, block: b, at: int32(at)}) }

// Move takes an instruction out of one block and inserts it in another.
func (e *Editor) Move(from BlockID, at int, to BlockID, toAt int) {
	in := e.Block(from).Instrs[at]
	e.Remove(from, at)
	e.do(Edit{op: insertInstr, block: to, at: int32(toAt), instr: in})
}

// symbol makes a symbol whose name and number nothing else in the module has.
func (e *Editor) symbol(hint string, t Global) Symbol {
	return e.unique(identifier(hint), t)
}

// Dotted is a Dialect whose names may have dots, as in if.else.
type Dotted interface{ NamesMayHaveDots() }

// label is symbol for a block. Where the language allows, it keeps the dots of the name that it is made from.
func (e *Editor) label(hint string) Symbol {
	if _, ok := e.m.Dialect.(Dotted); !ok {
		return e.symbol(hint, NoGlobal)
	}
	base := []byte(identifier(hint))
	for i := 1; i < min(len(base), len(hint)); i++ {
		if hint[len(hint)-i] == '.' {
			base[len(base)-i] = '.'
		}
	}
	return e.unique(string(base), NoGlobal)
}

func (e *Editor) unique(base string, t Global) Symbol {
	if e.names == nil {
		e.names = namesOf(e.m)
	}
	name := base
	if n, taken := e.names[base]; taken {
		for taken {
			n++
			name = base + "_" + strconv.Itoa(n)
			_, taken = e.names[name]
		}
		e.names[base] = n
	}
	e.names[name] = 1
	return Symbol{name, e.m.Bound, t}
}

func namesOf(m *Module) map[string]int {
	size := len(m.Globals)
	for _, f := range m.Funcs {
		size += len(f.Labels) + len(f.Values)
	}
	names := make(map[string]int, size)
	for _, g := range m.Globals {
		names[g.Name] = 1
	}
	for _, f := range m.Funcs {
		for _, symbols := range [][]Symbol{f.Labels, f.Values} {
			for _, s := range symbols {
				names[s.Name] = 1
			}
		}
	}
	return names
}

// identifier turns a hint into a name that every language can spell unquoted.
func identifier(hint string) string {
	const longest = 48
	name := make([]byte, 0, longest+1)
	for _, c := range []byte(hint[max(0, len(hint)-longest):]) {
		switch {
		case 'a' <= c|0x20 && c|0x20 <= 'z':
		case '0' <= c && c <= '9':
			if len(name) == 0 {
				name = append(name, '_')
			}
		default:
			c = '_'
		}
		name = append(name, c)
	}
	if len(name) == 0 {
		return "t"
	}
	return string(name)
}
