package spirv

import "github.com/cfgstep/cfgstep/model/ir"

// An encoder turns one instruction at a time back into words.
type encoder struct {
	splitter
	m       *ir.Module
	d       *dialect
	op      *opInfo
	words   []uint32     // after the first
	symbols []*ir.Symbol // by word; nil for a literal
	leading int          // words of result type and result id
	number  numberType   // of the literals whose type varies
}

func newEncoder(m *ir.Module) *encoder {
	d := dialectOf(m)
	return &encoder{splitter: splitter{sets: d.sets}, m: m, d: d, words: make([]uint32, 0, 8),
		symbols: make([]*ir.Symbol, 0, 8)}
}

func (e *encoder) start(op *opInfo) {
	e.op = op
	e.words = e.words[:0]
	e.symbols = e.symbols[:0]
	e.leading = 0
}

func (e *encoder) id(s *ir.Symbol) {
	e.words = append(e.words, s.Num)
	e.symbols = append(e.symbols, s)
}

func (e *encoder) literal(w uint32) {
	e.words = append(e.words, w)
	e.symbols = append(e.symbols, nil)
}

func (e *encoder) args(f *ir.Func, args []ir.Operand) {
	for _, o := range args {
		if s := symbolOf(e.m, f, o); s != nil {
			e.id(s)
		} else {
			e.literal(o.N)
		}
	}
}

func (e *encoder) labels(f *ir.Func, targets []ir.BlockID) {
	for _, b := range targets {
		e.id(&f.Labels[b])
	}
}

func (e *encoder) label(f *ir.Func, b ir.BlockID) {
	e.start(opTable[opLabel])
	e.id(&f.Labels[b])
	e.leading = 1
}

// encode is the inverse of lifting.
func (e *encoder) encode(f *ir.Func, in *ir.Instr) {
	e.start(infoOf(in))
	if s := resultOf(e.m, f, in); s != nil {
		if e.op.typed {
			e.id(&e.m.Globals[s.Type].Symbol)
		}
		e.id(s)
		e.leading = len(e.words)
		if e.op.class == classConstantCreation {
			e.number = numberOf(e.m, s.Type)
		}
	}
	switch in.Kind {
	case ir.Phi:
		for i := range in.Targets {
			e.args(f, in.Args[i:i+1])
			e.labels(f, in.Targets[i:i+1])
		}
	case ir.Branch:
		e.args(f, in.Args[:1])
		e.labels(f, in.Targets)
		e.args(f, in.Args[1:])
	case ir.Switch:
		e.cases(f, in)
	default:
		added, isAdded := in.Op.(*annotation)
		if isAdded && e.op.code != opGroupDecorate {
			e.id(&added.target)
		}
		e.labels(f, in.Targets)
		e.args(f, in.Args)
		if isAdded && e.op.code == opGroupDecorate {
			e.id(&added.target)
		}
		if in.Kind.IsMerge() && len(in.Args) == 0 {
			e.literal(0)
		}
	}
}

func (e *encoder) cases(f *ir.Func, in *ir.Instr) {
	e.number = caseType(e.m, e.m.TypeOf(f, in.Args[0]))
	e.args(f, in.Args[:1])
	e.labels(f, in.Targets[:1])
	for i := 1; i < len(in.Targets); i++ {
		g := globalAt(in.Args, i)
		if def := defOf(e.m, g); opcodeOf(def) == opConstant && len(def.Args) == e.number.words() {
			e.args(f, def.Args)
		} else {
			bits, _ := scalarBits(e.m, g)
			for _, w := range e.number.appendWords(nil, bits) {
				e.literal(w)
			}
		}
		e.labels(f, in.Targets[i:i+1])
	}
}
