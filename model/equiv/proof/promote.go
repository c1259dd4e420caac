package proof

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// Structurizers keep flags and values in new local variables, so the memories of
// two versions differ. A local is taken out of memory if all that happens to its
// address is that constants are added, and that loads and stores use it for parts
// that do not overlap. Each part becomes a register.
//
//	p = alloca 8            s0 = undef; s4 = undef
//	store x at p+4    ──►   s4 = x
//	y = load p+4            y = s4

// A local is the object of an OpAlloca of constant size.
type local struct {
	alloca  operation
	size    int64
	parts   []*part
	at      map[int64]*part // by byte
	escapes bool
	scoped  bool    // it has a lifetime
	dead    sem.Reg // if so, whether it is outside that
}

type part struct {
	offset  int64
	scalar  sem.Scalar
	classes []*sem.AccessClass
	reg     sem.Reg
}

// A pointer is a known address within a local.
type pointer struct {
	*local
	offset int64
}

func (b *body) promote() {
	pointers := b.findPointers()
	if len(pointers) == 0 {
		return
	}
	b.findEscapes(pointers)
	b.locals = map[sem.Reg]sem.Reg{}
	for o := range b.operations {
		if l := pointers[o.Dst].local; o.Op == sem.OpAlloca && l != nil && !l.escapes {
			for _, p := range l.parts {
				p.reg = b.newRegister(p.scalar, sem.UndefinedCell(p.scalar.Bits))
				b.locals[p.reg] = o.Dst
			}
			l.dead = b.newRegister(sem.Bool, sem.Cell{})
		}
	}
	for i := range b.blocks {
		code := make([]operation, 0, len(b.blocks[i].code))
		for _, o := range b.blocks[i].code {
			address := o.A
			if o.Op == sem.OpAlloca {
				address = o.Dst
			}
			if p := pointers[address]; len(o.reads) > 0 && p.local != nil && !p.escapes {
				code = b.appendPromoted(code, &o, p)
			} else {
				code = append(code, o)
			}
		}
		b.blocks[i].code = code
	}
}

func (b *body) newRegister(s sem.Scalar, c sem.Cell) sem.Reg {
	b.cells = append(b.cells, c)
	b.scalars = append(b.scalars, s)
	return sem.Reg(len(b.cells) - 1)
}

// findPointers returns the registers that hold known addresses within locals.
func (b *body) findPointers() map[sem.Reg]pointer {
	const largest = 1 << 16
	pointers := map[sem.Reg]pointer{}
	for o := range b.operations {
		switch o.Op {
		case sem.OpAlloca:
			if size, ok := b.number(o.A); ok && size <= largest {
				l := &local{alloca: *o, size: int64(size), at: map[int64]*part{}, scoped: o.Flags != 0}
				pointers[o.Dst] = pointer{l, 0}
			}
		case sem.OpOffset, sem.OpInBounds:
			p := pointers[o.A]
			if step, ok := b.number(o.B); ok && p.local != nil && step <= uint64(p.size-p.offset) {
				pointers[o.Dst] = pointer{p.local, p.offset + int64(step)}
			}
		}
	}
	return pointers
}

func (b *body) findEscapes(pointers map[sem.Reg]pointer) {
	escape := func(regs []sem.Reg) {
		for _, r := range regs {
			if l := pointers[r].local; l != nil {
				l.escapes = true
			}
		}
	}
	for i := range b.Edges {
		escape(b.Edges[i].Src)
	}
	for o := range b.operations {
		p, tame := pointers[o.A], false
		switch {
		case p.local == nil:
		case o.Op == sem.OpOffset || o.Op == sem.OpInBounds:
			tame = pointers[o.Dst].local != nil
		case o.role == access:
			tame = p.admit(o, b.Classes[o.C])
		case o.Op == sem.OpLifetime:
			size, ok := b.number(o.B)
			tame = ok && p.offset == 0 && size >= uint64(p.size)
			p.scoped = true
		}
		if tame {
			escape(o.reads[1:])
		} else {
			escape(o.reads)
		}
	}
}

// admit notes a load or a store, and reports whether it is defined and takes just one part.
func (p pointer) admit(o *operation, class *sem.AccessClass) bool {
	from := p.offset + int64(o.Aux)
	to := from + int64(o.Scalar().Bytes())
	if from < 0 || to > p.size || int32(o.Flags) > p.alloca.Aux || p.offset%(1<<o.Flags) != 0 {
		return false
	}
	own := p.at[from]
	if own == nil {
		own = &part{offset: from, scalar: o.Scalar()}
		p.parts = append(p.parts, own)
		for at := from; at < to; at++ {
			if p.at[at] != nil {
				return false
			}
			p.at[at] = own
		}
	}
	if class != nil && !slices.Contains(own.classes, class) {
		own.classes = append(own.classes, class)
		if class.Invariant || slices.ContainsFunc(own.classes, class.Excludes) {
			return false
		}
	}
	return own.offset == from && anyOf(own.scalar) == anyOf(o.Scalar())
}

// appendPromoted adds what stands for an operation on a local that does not escape.
func (b *body) appendPromoted(code []operation, o *operation, p pointer) []operation {
	add := func(in sem.Instr, reads ...sem.Reg) {
		made := operation{Instr: in, role: forms[in.Op].role, pc: o.pc, reads: reads}
		if forms[in.Op].gives {
			made.writes = []sem.Reg{in.Dst}
		}
		code = append(code, made)
	}
	move := func(to, from sem.Reg) { add(sem.Instr{Op: sem.OpMove, Dst: to, A: from}, from) }
	switch o.Op {
	case sem.OpAlloca, sem.OpLifetime:
		for _, part := range p.parts {
			move(part.reg, b.newRegister(part.scalar, b.cells[part.reg]))
		}
		dead := sem.Cell{}
		if (o.Op == sem.OpAlloca) == (o.Flags != 0) {
			dead.Bits = 1
		}
		if p.scoped {
			move(p.dead, b.newRegister(sem.Bool, dead))
		}
	case sem.OpLoad:
		from := p.at[p.offset+int64(o.Aux)].reg
		if p.scoped {
			add(sem.Instr{Op: sem.OpPoisonIf, Width: o.Width, Dst: o.Dst, A: from, C: p.dead}, from, p.dead)
		} else {
			move(o.Dst, from)
		}
	case sem.OpStore:
		if p.scoped {
			add(sem.Instr{Op: sem.OpFailIf, A: p.dead, Aux: int32(sem.DeadObject)}, p.dead)
		}
		move(p.at[p.offset+int64(o.Aux)].reg, o.B)
	}
	return code
}
