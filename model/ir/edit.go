package ir

import "slices"

// An Edit is one recorded change to a module. Its size does not depend on
// the size of the block or function that it changes.
type Edit struct {
	instr *Instr
	def   *GlobalDef
	fn    int32
	block BlockID
	at    int32
	op    editOp
}

type editOp uint8

const (
	addBlock  editOp = iota // after block; at is the step
	moveBlock               // at is the block to follow
	removeBlock
	addValue
	addGlobal
	addDecl // at is the global that it defines
	insertInstr
	replaceInstr
	removeInstr
)

// Replay returns what m becomes under edits that an Editor recorded from it.
func Replay(m *Module, edits ...[]Edit) *Module {
	d := newDraft(m)
	for _, list := range edits {
		for _, ed := range list {
			d.apply(ed)
		}
	}
	d.releaseAll()
	return d.m
}

// A draft is a module that copies each function and block on its first write.
type draft struct {
	m     *Module
	owned []map[BlockID]bool // by function: nil until it is copied, then its copied blocks
}

func newDraft(m *Module) draft {
	return draft{m.fork(), make([]map[BlockID]bool, len(m.Funcs))}
}

func (m *Module) fork() *Module {
	c := *m
	c.Funcs = slices.Clone(m.Funcs)
	c.Globals, c.Decls = slices.Clip(m.Globals), slices.Clip(m.Decls)
	return &c
}

// Snapshot returns the module as it is now. Later edits leave it unchanged.
func (d *draft) Snapshot() *Module {
	d.releaseAll()
	return d.m.fork()
}

// release freezes a function: the next write to it makes a new copy.
func (d *draft) release(fn int32) {
	if d.owned[fn] != nil {
		d.m.Funcs[fn].draft, d.owned[fn] = false, nil
	}
}

func (d *draft) releaseAll() {
	for fn := range d.owned {
		d.release(int32(fn))
	}
}

func (d *draft) writeFunc(fn int32) *Func {
	if d.owned[fn] == nil {
		d.m.Funcs[fn], d.owned[fn] = d.m.Funcs[fn].fork(), map[BlockID]bool{}
	}
	return d.m.Funcs[fn]
}

func (d *draft) writeBlock(fn int32, id BlockID) *Block {
	s := &d.writeFunc(fn).slots[id]
	if !d.owned[fn][id] {
		b := *s.block
		b.Instrs = append(make([]*Instr, 0, len(b.Instrs)+4), b.Instrs...)
		s.block, d.owned[fn][id] = &b, true
	}
	return s.block
}

func (d *draft) apply(ed Edit) {
	if ed.def != nil {
		d.m.Bound = ed.def.Num + 1
	}
	switch at := int(ed.at); ed.op {
	case addBlock:
		f := d.writeFunc(ed.fn)
		f.link(&Block{ID: f.AddLabel(ed.def.Symbol), Step: ed.at}, ed.block)
	case moveBlock:
		f := d.writeFunc(ed.fn)
		f.link(f.unlink(ed.block), BlockID(at))
	case removeBlock:
		d.writeFunc(ed.fn).unlink(ed.block)
	case addValue:
		f := d.writeFunc(ed.fn)
		f.Values = append(f.Values, ed.def.Symbol)
	case addGlobal:
		d.m.Globals = append(d.m.Globals, *ed.def)
	case addDecl:
		d.m.Decls = append(d.m.Decls, Decl{ed.instr, Global(at)})
	case insertInstr:
		b, f := d.writeBlock(ed.fn, ed.block), d.writeFunc(ed.fn)
		b.Instrs = slices.Insert(b.Instrs, at, ed.instr)
		f.Instrs = max(f.Instrs, ed.instr.ID+1)
	case replaceInstr:
		d.writeBlock(ed.fn, ed.block).Instrs[at] = ed.instr
	case removeInstr:
		b := d.writeBlock(ed.fn, ed.block)
		b.Instrs = slices.Delete(b.Instrs, at, at+1)
	}
}
