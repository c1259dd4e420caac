package spirv

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

func (d *dialect) Write(m *ir.Module, form string) ([]byte, error) {
	switch form {
	case textForm:
		return d.writeText(m, d.spelling()), nil
	case binaryForm:
		return d.writeBinary(m)
	}
	return nil, fmt.Errorf("SPIR-V is written as %s or %s, not as %q", textForm, binaryForm, form)
}

func (d *dialect) writeText(m *ir.Module, sp *spelling) []byte {
	p := newPrinter(m)
	p.spelling = sp
	w := newWalker(p.encoder)
	p.out = fmt.Appendf(make([]byte, 0, 40*w.count), "; Version: %v\n", d.version)
	placed := d.placeComments(m)
	w.walk(func(line int32, inBlock bool) {
		p.out = placed.StartLine(p.out, line)
		if inBlock {
			p.text("  ")
		}
		p.instruction()
		p.out = placed.EndLine(p.out, line)
	})
	return p.out
}

// checkWhole returns an error if m is a fragment, which only text can hold.
func (d *dialect) checkWhole(m *ir.Module) error {
	if s := d.undefinedGlobal(m); d.fragment && s != nil {
		return fmt.Errorf(
			"cannot write a binary: this is a fragment of a module, and does not define %v; write %s instead",
			s, textForm)
	}
	return nil
}

func (d *dialect) writeBinary(m *ir.Module) (out []byte, err error) {
	if err := d.checkWhole(m); err != nil {
		return nil, err
	}
	e := newEncoder(m)
	w := newWalker(e)
	out = make([]byte, 0, 20*w.count)
	put := func(first uint32, rest ...uint32) {
		b := binary.LittleEndian.AppendUint32(out, first)
		for _, word := range rest {
			b = binary.LittleEndian.AppendUint32(b, word)
		}
		out = b
	}
	bound := d.header.bound // even if it was wrong
	if m.Bound != d.bound {
		bound = m.Bound
	}
	put(magic, uint32(d.version), d.generator, bound, d.schema)
	w.walk(func(int32, bool) {
		size := len(e.words) + 1
		if size > maxWords {
			err = fmt.Errorf("cannot write a binary: an %s has %d words, past the limit of %d", e.op.name, size,
				maxWords)
		}
		put(uint32(size)<<16|uint32(e.op.code), e.words...)
	})
	if err != nil {
		return nil, err
	}
	if d.bigEndian {
		for word := range slices.Chunk(out, 4) {
			slices.Reverse(word)
		}
	}
	return out, nil
}

// A walker encodes what is to be written of a module, in order.
type walker struct {
	*encoder
	count   int         // of instructions, roughly
	present idSet       // the ids that the module defines now
	added   []*ir.Instr // declarations that were not read, by section
}

func newWalker(e *encoder) *walker {
	w := &walker{encoder: e, count: len(e.m.Decls) + headerWords}
	for _, d := range e.m.Decls {
		w.note(resultOf(e.m, nil, d.Instr))
		if d.Line == 0 {
			w.added = append(w.added, d.Instr)
		}
	}
	for _, f := range e.m.Funcs {
		for b := range f.Blocks() {
			w.note(&f.Labels[b.ID])
		}
		for in := range instructions(f) {
			s := resultOf(e.m, f, in)
			if s != nil && in.Effect == ir.Debug { // it may not survive, and a name would outlive it
				s = &ir.Symbol{Num: s.Num}
			}
			w.note(s)
		}
	}
	slices.SortStableFunc(w.added, func(a, b *ir.Instr) int { return int(sectionOf(a) - sectionOf(b)) })
	return w
}

// note counts an instruction that defines s, and names s if a pass made it.
func (w *walker) note(s *ir.Symbol) {
	w.count++
	if s == nil {
		return
	}
	w.present.add(s.Num)
	if s.Num >= w.d.bound && s.Name != "" {
		w.added = append(w.added,
			&ir.Instr{Op: &annotation{opTable[opName], *s}, Args: literals(appendString(nil, s.Name)...)})
	}
}

// walk calls emit with the line of each instruction, while the encoder holds it.
func (w *walker) walk(emit func(line int32, inBlock bool)) {
	list := func(f *ir.Func, inBlock bool, instrs ...*ir.Instr) {
		for _, in := range instrs {
			w.encode(f, in)
			if w.survives(in) {
				emit(in.Line, inBlock)
			}
		}
	}
	for _, d := range w.m.Decls {
		if d.Line == 0 {
			continue
		}
		for len(w.added) > 0 && sectionOf(w.added[0]) < sectionOf(d.Instr) {
			list(nil, false, w.added[0])
			w.added = w.added[1:]
		}
		list(nil, false, d.Instr)
	}
	list(nil, false, w.added...)
	for _, f := range w.m.Funcs {
		list(f, false, f.Head...)
		for b := range f.Blocks() {
			w.label(f, b.ID)
			emit(b.Line, false)
			list(f, true, b.Instrs...)
			list(f, true, b.Stray...)
		}
		list(f, false, f.Tail...)
	}
}

// survives reports whether the encoded instruction is written. Names,
// decorations and debug information go when what they describe is deleted.
func (w *walker) survives(in *ir.Instr) bool {
	if in.Effect != ir.Debug && w.op.class != classAnnotation {
		return true
	}
	if w.op.code == opGroupDecorate {
		kept := min(1, len(w.words))
		for i := kept; i < len(w.words); i++ {
			if !w.deleted(w.symbols[i]) {
				w.words[kept], w.symbols[kept] = w.words[i], w.symbols[i]
				kept++
			}
		}
		w.words, w.symbols = w.words[:kept], w.symbols[:kept]
	}
	return !slices.ContainsFunc(w.symbols, w.deleted)
}

func (w *walker) deleted(s *ir.Symbol) bool {
	return s != nil && !w.present.has(s.Num) && (s.Num >= w.d.bound || w.d.defined.has(s.Num))
}

// A section is a part of the module's logical layout, as far as additions need it.
type section int

const (
	sectionPreamble section = iota // and whatever we cannot place
	sectionNames
	sectionProcessed
	sectionAnnotations
	sectionTypes
)

func sectionOf(in *ir.Instr) section {
	op := infoOf(in)
	switch op.code {
	case opName, opMemberName:
		return sectionNames
	case opModuleProcessed:
		return sectionProcessed
	case opLine, opNoLine, opExtInst:
		return sectionTypes
	}
	switch {
	case op.class == classAnnotation:
		return sectionAnnotations
	case op.typed || op.class == classTypeDeclaration:
		return sectionTypes
	}
	return sectionPreamble
}
