package spirv

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A lifter turns a stream into a module. Ids may be used before they are
// defined, so it binds the globals first, and each function's locals before
// that function's code.
type lifter struct {
	*stream
	split   splitter
	m       *ir.Module
	d       *dialect
	f       *ir.Func // nil outside a function
	ids     idTable[binding]
	err     error
	unknown map[opcode]*opInfo

	at     int // the current instruction's offset in words
	number int // how many came before it
	placed int // how many statements start at or before it

	lastGlobal ir.Global // definitions come in the order in which they were bound
	nextValue  ir.Value

	instrs      slab[ir.Instr]
	lists       slab[*ir.Instr]
	operands    slab[ir.Operand]
	values      slab[ir.Value]
	targets     slab[ir.BlockID]
	blocks      slab[ir.Block]
	definitions slab[definition]
}

// A binding is what an id stands for. The locals are those of the current
// function, plus one, so that zero is none.
type binding struct {
	global ir.Global
	value  ir.Value
	label  ir.BlockID
}

// A span is the part of the stream from one function's start to the next's.
type span struct {
	at, bodyEnd, end       int // bodyEnd is after OpFunctionEnd
	instrs, values, labels int
}

func lift(s *stream) (*ir.Module, error) {
	d := &dialect{header: s.header, sets: s.sets, text: s.text}
	l := &lifter{stream: s, d: d, split: splitter{sets: s.sets}, unknown: map[opcode]*opInfo{}}
	l.m = &ir.Module{Dialect: d, Globals: make([]ir.GlobalDef, 1, 64), Bound: max(s.bound, 1)}
	l.ids = newIDTable[binding](min(int(s.bound), len(s.words)))
	spans := l.survey()
	if l.err != nil {
		return nil, l.err
	}
	l.at = 0
	l.number = 0
	l.placed = 0
	l.m.Decls = make([]ir.Decl, 0, spans[0].instrs)
	for l.at < spans[0].end {
		in := l.global()
		l.m.Decls = append(l.m.Decls, ir.Decl{Instr: in, Defines: globalOf(in)})
	}
	d.learn(l.m)
	d.learnFlaws(l.m)
	for _, sp := range spans[1:] {
		f := l.function(sp)
		f.Partial = d.fragment && f.Global == ir.NoGlobal // some blocks, pasted
		l.m.Funcs = append(l.m.Funcs, f)
	}
	d.comments = commentsByFunction(l.m, s.comments)
	l.checkComplete()
	if l.err != nil {
		return nil, l.err
	}
	markVolatile(l.m)
	d.bound, d.reconverging = l.m.Bound, reconverging(l.m)
	d.nameSymbols(l.m, s.spelled, len(l.ids.dense))
	if s.text {
		d.header.bound = d.bound
		if d.version == 0 {
			d.version = lowestVersion(l.m, s)
		}
	}
	return l.m, nil
}

func (l *lifter) fail(format string, args ...any) {
	if l.err != nil {
		return
	}
	msg := fmt.Sprintf(format, args...)
	if l.text {
		l.err = &ir.ReadError{Line: int(l.line()), Msg: msg}
	} else {
		l.err = &ir.ReadError{Msg: fmt.Sprintf("byte %d, instruction %d: %s", 4*(headerWords+l.at), l.number+1, msg)}
	}
}

// checkComplete fails for a module that stops between two instructions, where
// nothing else would show it. It would pass for one whose control flow is sound.
// Text may be an excerpt, so it need only have some code for its entry points.
func (l *lifter) checkComplete() {
	hasCode := slices.ContainsFunc(l.m.Funcs, func(f *ir.Func) bool { return f.Entry() != ir.NoBlock })
	for _, d := range l.m.Decls {
		switch entry := l.m.Globals[globalAt(d.Args, 1)]; {
		case opcodeOf(d.Instr) != opEntryPoint:
		case !hasCode:
			l.fail("the module is cut short: it has an entry point, but ends before its first block")
		case !l.text && !l.d.opaque && !l.d.defined.has(entry.Num):
			l.fail("the module is cut short: it ends before its entry point, %%%d", entry.Num)
		}
	}
	// With Linkage, a module may be empty.
	if !l.text && !l.d.opaque && !l.d.capabilities[capLinkage] && len(l.m.Funcs) == 0 &&
		!slices.ContainsFunc(l.m.Decls, func(d ir.Decl) bool { return sectionOf(d.Instr) > sectionPreamble }) {
		l.fail("the module is cut short: it ends before its first type")
	}
}

// line returns the current instruction's line, or in a binary its number.
func (l *lifter) line() int32 {
	if !l.text {
		return int32(l.number + 1)
	}
	for l.placed < len(l.statements) && int(l.statements[l.placed].at) <= l.at {
		l.placed++
	}
	return l.statements[l.placed-1].line
}

// read returns the opcode and the other words of the instruction at an offset.
func (l *lifter) read(at int) (*opInfo, []uint32) {
	first := l.words[at]
	op := lookupOp(first & 0xffff)
	if op == nil {
		op = l.unknownOp(opcode(first))
	}
	return op, l.words[at+1 : at+int(first>>16)]
}

func (l *lifter) unknownOp(code opcode) *opInfo {
	if l.unknown[code] == nil {
		l.unknown[code] = &opInfo{name: fmt.Sprintf("OpUnknown(%d)", code), code: code}
		l.d.opaque = true
	}
	return l.unknown[code]
}

func (l *lifter) skip(words []uint32) { l.at, l.number = l.at+1+len(words), l.number+1 }

// defines reports whether an instruction has a result, and the words for it.
func defines(op *opInfo, words []uint32) bool { return op.result && len(words) >= op.leading() }

func isLabel(op *opInfo, words []uint32) bool { return op.code == opLabel && len(words) == 1 }

// survey checks the word counts, numbers the globals in file order and finds
// the functions. The first span holds what comes before them.
func (l *lifter) survey() []span {
	spans, inside := []span{{}}, false
	for l.at < len(l.words) && l.wellSized() {
		op, words := l.read(l.at)
		if op.code == opFunction || !inside && isLabel(op, words) {
			spans = append(spans, span{at: l.at})
			inside = true
		}
		sp := &spans[len(spans)-1]
		if defines(op, words) {
			id := l.checked(words[op.leading()-1])
			if l.d.defined.has(id) {
				l.d.redefined.add(id)
			}
			l.d.defined.add(id)
			switch {
			case isLabel(op, words):
				sp.labels++
			case inside && op.code != opFunction:
				sp.values++
			default:
				l.addGlobal(id)
			}
			if op.code == opExtInstImport {
				l.sets[id] = lookupSet(decodeString(words[1:]))
			}
		}
		l.skip(words)
		sp.instrs, sp.end = sp.instrs+1, l.at
		if inside {
			sp.bodyEnd, inside = l.at, op.code != opFunctionEnd
		}
	}
	return spans
}

func (l *lifter) wellSized() bool {
	if size, left := int(l.words[l.at]>>16), len(l.words)-l.at; size == 0 {
		l.fail("the instruction has a word count of zero")
	} else if size > left {
		l.fail("the module is cut short: the instruction has %d words, and %d are left", size, left)
	}
	return l.err == nil
}

// checked returns id, and keeps the module's bound above it.
func (l *lifter) checked(id uint32) uint32 {
	if id >= maxBound {
		l.fail("the id %d is past the limit of %d", id, maxBound-1)
		return 0
	}
	l.m.Bound = max(l.m.Bound, id+1)
	return id
}

func (l *lifter) addGlobal(id uint32) ir.Global {
	g := ir.Global(len(l.m.Globals))
	l.m.Globals = append(l.m.Globals, ir.GlobalDef{Symbol: l.symbol(id)})
	b := l.ids.at(id)
	b.global = cmp.Or(b.global, g)
	return g
}

func (l *lifter) symbol(id uint32) ir.Symbol { return ir.Symbol{Name: l.spelled.get(id), Num: id} }

// globalFor returns the global that id names, without a Def if there is none.
func (l *lifter) globalFor(id uint32) ir.Global {
	if g := l.ids.get(id).global; g != ir.NoGlobal {
		return g
	}
	return l.addGlobal(l.checked(id))
}

// labelFor returns the label that id names, without a block if there is none.
func (l *lifter) labelFor(id uint32) ir.BlockID {
	b := l.ids.at(id)
	if b.label == 0 {
		b.label = l.f.AddLabel(l.symbol(l.checked(id))) + 1
	}
	return b.label - 1
}

func (l *lifter) operand(id uint32) ir.Operand {
	switch b := l.ids.get(id); {
	case b.value != 0:
		return (b.value - 1).Operand()
	case b.global != ir.NoGlobal:
		return b.global.Operand()
	case b.label != 0 && l.d.defined.has(id):
		return ir.Operand{Kind: ir.LabelRef, N: uint32(b.label - 1)}
	}
	return l.globalFor(id).Operand()
}

// global lifts an instruction whose result, if it has one, is a global.
func (l *lifter) global() *ir.Instr {
	op, words := l.read(l.at)
	in := l.instrs.put(ir.Instr{Op: op, Line: l.line()})
	args := words
	if defines(op, words) {
		l.lastGlobal++
		g := l.lastGlobal
		if op.typed {
			t := l.globalFor(words[0])
			l.m.Globals[g].Type = t
		}
		in.Op = l.definitions.put(definition{op, g})
		l.m.Globals[g].Def = in
		args = words[op.leading():]
	}
	l.plain(in, op, words, args)
	if in.Effect == ir.Variable {
		in.Effect = ir.Other
	}
	l.skip(words)
	return in
}

// plain fills in the Args and Effect of an instruction from args, which are
// the last of its words.
func (l *lifter) plain(in *ir.Instr, op *opInfo, words, args []uint32) {
	in.Args = l.operands.take(len(args))
	fields, fits := []field{{kindRaw, 0, len(args)}}, false
	if len(words) >= op.leading() {
		fields, fits = l.split.split(op, args, 1)
	}
	offset := l.at + 1 + len(words) - len(args)
	for _, f := range fields {
		if f.kind == kindID {
			in.Args[f.at] = l.operand(args[f.at])
			continue
		}
		for i := f.at; i < f.end; i++ {
			in.Args[i].N = args[i]
			if l.rawIDs.has(uint32(offset + i)) {
				in.Args[i] = l.operand(args[i])
			}
		}
		if f.kind == kindRaw {
			l.d.opaque, fits = true, false
		}
	}
	in.Effect = ir.Other
	if fits {
		in.Effect = l.d.effect(op, args)
	}
	if in.Effect == ir.Debug {
		for i, o := range in.Args {
			if o.Kind == ir.LocalRef {
				in.Args[i].Kind = ir.Mention
			}
		}
	}
}

// bindLocals gives f its values and labels, in the order of their definitions.
func (l *lifter) bindLocals(sp span) {
	f := l.f
	f.Values, f.Labels = make([]ir.Symbol, 0, sp.values), slices.Grow(f.Labels, sp.labels)
	for at := sp.at; at < sp.bodyEnd; {
		op, words := l.read(at)
		at += 1 + len(words)
		if !defines(op, words) || op.code == opFunction {
			continue
		}
		s := l.symbol(words[op.leading()-1])
		b := l.ids.at(s.Num)
		if isLabel(op, words) {
			b.label = cmp.Or(b.label, f.AddLabel(s)+1)
			continue
		}
		if op.typed {
			s.Type = l.globalFor(words[0])
		}
		f.Values = append(f.Values, s)
		b.value = cmp.Or(b.value, ir.Value(len(f.Values)))
	}
	l.nextValue = 0
}

func (l *lifter) unbindLocals() {
	for _, symbols := range [][]ir.Symbol{l.f.Values, l.f.Labels} {
		for _, s := range symbols {
			b := l.ids.at(s.Num)
			b.value, b.label = 0, 0
		}
	}
	l.f = nil
}
