package ir

import (
	"iter"
	"slices"
)

// BlockID identifies a block within its function. It survives every edit, and
// is never given to another block.
type BlockID int32

// NoBlock stands for the absence of a block.
const NoBlock BlockID = -1

// A Func is a function: its blocks in file order, and its local symbols.
// The zero Func has no blocks.
type Func struct {
	Name   string   // as shown, unique in the module
	Global Global   // the operand by which calls refer to it
	Result Global   // its return type
	Params []Value  // defined on entry
	Values []Symbol // by Value
	Labels []Symbol // by BlockID
	Head   []*Instr // what the file has before the first block
	Tail   []*Instr // what it has after the last, up to the next function
	Instrs InstrID  // above every Instr.ID in the function

	// Partial marks a fragment of a larger function. A label without a block
	// is then not printed, rather than undefined or deleted.
	Partial bool

	slots       []slot // by BlockID
	first, last link
	draft       bool
}

// Draft reports whether an editor may still change f.
func (f *Func) Draft() bool { return f.draft }

// A slot links a block into file order, so that inserting one costs O(1).
type slot struct {
	block      *Block
	prev, next link
}

// A link is a BlockID plus one, which makes the zero link NoBlock.
type link int32

func (l link) id() BlockID { return BlockID(l - 1) }

// A Block is a label and the instructions up to the first terminator, phis
// and merge declarations among them, wherever the file put them.
type Block struct {
	ID     BlockID
	Line   int32 // of its label; see Instr.Line
	Step   int32 // the step that made it; 0 if it was read
	Instrs []*Instr
	Stray  []*Instr // between the terminator and the next label
}

// AddLabel makes a BlockID, which has no block until Append gives it one.
// It is for readers; passes use an Editor.
func (f *Func) AddLabel(s Symbol) BlockID {
	f.Labels = append(f.Labels, s)
	f.slots = append(f.slots, slot{})
	return BlockID(len(f.slots) - 1)
}

// Append places b last. It is for readers; passes use an Editor.
func (f *Func) Append(b *Block) { f.link(b, f.last.id()) }

// Entry returns the first block, or NoBlock if the function has no body.
func (f *Func) Entry() BlockID { return f.first.id() }

// Block returns the block with this id. It returns nil for a label that is
// undefined or whose block was removed, and for an id that f does not have.
func (f *Func) Block(b BlockID) *Block {
	if b < 0 || int(b) >= len(f.slots) {
		return nil
	}
	return f.slots[b].block
}

// Prev returns the block before b in file order, or NoBlock.
func (f *Func) Prev(b BlockID) BlockID { return f.slots[b].prev.id() }

// Blocks yields the blocks in file order.
func (f *Func) Blocks() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for at := f.first; at != 0 && yield(f.slots[at.id()].block); {
			at = f.slots[at.id()].next
		}
	}
}

// Label returns the name to show for b.
func (f *Func) Label(b BlockID) string { return f.Labels[b].String() }

// link places b after another block, or first if that is NoBlock.
func (f *Func) link(b *Block, after BlockID) {
	prev, self := link(after+1), link(b.ID+1)
	next := *f.nextOf(prev)
	f.slots[b.ID] = slot{b, prev, next}
	*f.nextOf(prev), *f.prevOf(next) = self, self
}

func (f *Func) unlink(b BlockID) *Block {
	s := f.slots[b]
	*f.nextOf(s.prev), *f.prevOf(s.next) = s.next, s.prev
	f.slots[b] = slot{}
	return s.block
}

func (f *Func) nextOf(l link) *link {
	if l == 0 {
		return &f.first
	}
	return &f.slots[l.id()].next
}

func (f *Func) prevOf(l link) *link {
	if l == 0 {
		return &f.last
	}
	return &f.slots[l.id()].prev
}

// fork returns a copy that can be edited without disturbing f. It shares the
// blocks, and shares the symbols until one is added.
func (f *Func) fork() *Func {
	g := *f
	g.draft = true
	g.slots = slices.Clone(f.slots)
	g.Values, g.Labels = slices.Clip(f.Values), slices.Clip(f.Labels)
	return &g
}

// Term returns the terminator, or nil if the block lacks one.
func (b *Block) Term() *Instr {
	if n := len(b.Instrs); n > 0 && b.Instrs[n-1].Kind.IsTerminator() {
		return b.Instrs[n-1]
	}
	return nil
}

// Targets returns the terminator's targets, with repeats and undefined labels.
func (b *Block) Targets() []BlockID {
	if t := b.Term(); t != nil {
		return t.Targets
	}
	return nil
}

// Merges yields the merge declarations with their indices, outermost first.
func (b *Block) Merges() iter.Seq2[int, *Instr] {
	return func(yield func(int, *Instr) bool) {
		for i, in := range b.Instrs {
			if in.Kind.IsMerge() && !yield(i, in) {
				return
			}
		}
	}
}

// Find returns the first instruction of a kind and its index, or -1 and nil.
func (b *Block) Find(k Kind) (int, *Instr) {
	for i, in := range b.Instrs {
		if in.Kind == k {
			return i, in
		}
	}
	return -1, nil
}

// BodyEnd returns the index at which code is added at the end of the block:
// before the terminator and the merge declarations that directly precede it.
func (b *Block) BodyEnd() int {
	i := len(b.Instrs)
	if b.Term() != nil {
		i--
	}
	for i > 0 && b.Instrs[i-1].Kind.IsMerge() {
		i--
	}
	return i
}

// BodyStart returns the index at which code is added at the start of the
// block: after its leading phis and variables.
func (b *Block) BodyStart() int {
	start := 0
	for i, in := range b.Instrs {
		if in.Kind == Phi || in.Effect == Variable {
			start = i + 1
		} else if in.Effect != Debug {
			break
		}
	}
	return start
}
