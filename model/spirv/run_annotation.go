package spirv

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

var _ sem.Annotator = (*semantics)(nil)

// The masks of the controls that promise something, and do not only hint.
const (
	pureFunctions = 0x4 | 0x8                      // Pure and Const
	loopPromises  = 0x4 | 0x8 | 0x10 | 0x20 | 0x40 // about dependencies, and the number of rounds
)

// precisions are the decorations that say how exact a result is.
var precisions = []string{"RelaxedPrecision", "NoContraction", "FPFastMathMode"}

// A decorated module is read for proofs, so that nothing depends on how its ids are numbered.
type decorated struct {
	*semantics
	byID    map[uint32][]decoration
	digests map[ir.Global]uint64
	whole   sem.Annotations
}

func (s *semantics) decorated() *decorated {
	if s.annotated == nil {
		s.annotated = &decorated{semantics: s, byID: map[uint32][]decoration{}, digests: map[ir.Global]uint64{}}
		s.annotated.read()
	}
	return s.annotated
}

func (s *decorated) read() {
	for id, d := range decorations(s.m) {
		s.byID[id] = append(s.byID[id], d)
		s.whole.Volatile = s.whole.Volatile || d.name() == "Volatile"
	}
	var modes, globals []string
	for _, d := range s.m.Decls {
		switch code := opcodeOf(d.Instr); {
		case code == opEntryPoint: // without its interface
			modes = append(modes, fmt.Sprint(literalAt(d.Args, 0), stringAt(d.Args[min(2, len(d.Args)):])))
		case code == opExecutionMode || code == opExecutionModeId || code == opMemoryModel || code == opGroupMemberDecorate:
			modes = append(modes, s.operands(d.Args))
		case d.Defines != ir.NoGlobal && (isSpecialized(code) || s.byID[s.m.Globals[d.Defines].Num] != nil):
			s.whole.Specialized = s.whole.Specialized || isSpecialized(code)
			globals = append(globals, fmt.Sprint(s.digest(d.Defines)))
		}
	}
	slices.Sort(modes)
	slices.Sort(globals)
	s.whole.Settings = []sem.Setting{
		{Subject: "a stage or an execution mode", Text: fmt.Sprint(modes)},
		{Subject: "a decoration, or what it decorates,", Text: fmt.Sprint(globals)},
	}
}

// digest hashes a global with its decorations, and with all that it is made of.
func (s *decorated) digest(g ir.Global) uint64 {
	if sum, ok := s.digests[g]; ok || g == ir.NoGlobal {
		return sum
	}
	s.digests[g] = 0 // for a cycle
	text := s.marksOf(s.m.Globals[g].Num)
	switch def := defOf(s.m, g); {
	case s.funcs[g] != nil:
		text = append(text, s.signature(s.funcs[g]))
		for _, d := range s.m.Decls {
			if opcodeOf(d.Instr) == opEntryPoint && globalAt(d.Args, 1) == g {
				text = append(text, stringAt(d.Args[2:]))
			}
		}
	case def != nil:
		text = append(text, fmt.Sprint(opcodeOf(def), s.digest(s.m.Globals[g].Type)), s.operands(def.Args))
		if class, ok := variableClass(s.m, g.Operand()); ok && (class == storagePrivate || class == storageWorkgroup) {
			text = append(text, s.ownName(g))
		}
	}
	s.digests[g] = sem.HashText(fmt.Sprint(text))
	return s.digests[g]
}

func (s *decorated) operands(args []ir.Operand) string {
	numbers := make([]uint64, len(args))
	for i, o := range args {
		numbers[i] = uint64(o.N)
		if g, ok := o.Global(); ok {
			numbers[i] = s.digest(g)
		}
	}
	return fmt.Sprint(numbers)
}

// marksOf returns the decorations of an id in order. That of a group stands for all of its own.
func (s *decorated) marksOf(id uint32) (marks []string) {
	for _, d := range s.byID[id] {
		marks = append(marks, d.name()+s.operands(d.args))
	}
	slices.Sort(marks)
	return marks
}

// isVariant reports whether the result of an instruction has decorations, all of which are precisions.
func (s *decorated) isVariant(f *ir.Func, in *ir.Instr) bool {
	if in.Kind != ir.Plain || len(in.Results) == 0 {
		return false
	}
	result := f.Values[in.Results[0]]
	isOther := func(d decoration) bool { return !slices.Contains(precisions, d.name()) }
	marks := s.byID[result.Num]
	return marks != nil && !slices.ContainsFunc(marks, isOther) && opcodeOf(defOf(s.m, result.Type)) != opTypePointer
}

func (s *semantics) Annotations(f *ir.Func) sem.Annotations {
	module := s.decorated()
	if f == nil {
		return module.whole
	}
	a := sem.Annotations{Volatile: module.whole.Volatile}
	remarked := map[ir.Value]bool{}
	for in := range instructions(f) {
		switch {
		case opcodeOf(in) == opFunction && literalAt(in.Args, 0)&pureFunctions != 0:
			a.Promises = append(a.Promises, enumName(kindFunctionControl, literalAt(in.Args, 0)&pureFunctions))
		case in.Kind == ir.LoopMerge && len(in.Args) > 0 && literalAt(in.Args, 0)&loopPromises != 0:
			a.Unmodelled = "what a loop control promises"
		case module.isVariant(f, in):
			remarked[in.Results[0]] = true
		}
	}
	marks := module.marksOf(s.m.Globals[f.Global].Num)
	for v, value := range f.Values {
		if module.byID[value.Num] != nil && !remarked[ir.Value(v)] {
			marks = append(marks, fmt.Sprint(value.String(), module.marksOf(value.Num)))
		}
	}
	slices.Sort(marks)
	a.Settings = []sem.Setting{{Subject: "a decoration", Text: fmt.Sprint(marks)}}
	return a
}

func isSpecialized(code opcode) bool {
	return opSpecConstantTrue <= code && code <= opSpecConstantOp || code == opSpecConstantCompositeReplicateEXT
}

func (s *semantics) Definition(g ir.Global) string {
	if def := defOf(s.m, g); isSpecialized(opcodeOf(def)) {
		return s.d.Text(s.m, nil, def)
	}
	return ""
}

// isMadeUp reports whether a run must choose what an instruction does: what an image holds, or how large a subgroup is.
func isMadeUp(in *ir.Instr) bool {
	switch op := infoOf(in); op.class {
	case classImage:
		return op.code != opSampledImage && op.code != opImage
	case classDerivative, classGroup, classNonUniform:
		return in.Kind == ir.Plain
	}
	return false
}

var decorationRelaxed = sync.OnceValue(func() uint32 { return kindDecoration.enum().named("RelaxedPrecision").value })

func (s *semantics) isRelaxed(f *ir.Func, in *ir.Instr) bool {
	return slices.ContainsFunc(in.Results, func(v ir.Value) bool {
		_, ok := s.marks[target{f.Values[v].Num, decorationRelaxed(), whole}]
		return ok
	})
}

// variantNames matches the extended instructions that are lowered like another, and need not give just its result.
var variantNames = lazy.Regexp(`^(N(Min|Max|Clamp)|native_\w+|mad|powr|fm(in|ax)_common)$`)

func (s *semantics) Remark(f *ir.Func, in *ir.Instr) sem.Remark {
	remark := s.remarkOnEffect(f, in)
	if s.decorated().isVariant(f, in) {
		remark.Text += fmt.Sprint(s.decorated().marksOf(f.Values[in.Results[0]].Num))
	}
	return remark
}

// remarkOnEffect describes an instruction by its opcode and its constant operands, which hold its scope and semantics.
func (s *semantics) remarkOnEffect(f *ir.Func, in *ir.Instr) sem.Remark {
	op, kind, args := infoOf(in), sem.Ordered, in.Args
	switch op.code {
	case opBeginInvocationInterlockEXT, opEndInvocationInterlockEXT:
	case opLifetimeStart, opLifetimeStop, opAssumeTrueKHR:
		kind = sem.MadeUp
	case opLoad, opStore, opCopyMemory, opCopyMemorySized:
		first := slices.IndexFunc(args, func(o ir.Operand) bool { return o.Kind == ir.Literal && o.N != 0 })
		if first < 0 {
			return sem.Remark{Kind: sem.Variant}
		}
		args = args[first:]
	case opExtInst:
		if set := globalAt(args, 0); set != ir.NoGlobal {
			inst := s.d.sets[s.m.Globals[set].Num].numbered(literalAt(args, 1))
			if inst != nil && variantNames().MatchString(inst.name) {
				return sem.Remark{Kind: sem.Variant, Text: inst.name}
			}
		}
		return sem.Remark{Kind: sem.Variant}
	default:
		if isMadeUp(in) {
			kind = sem.MadeUp
		} else if op.class != classAtomic && op.class != classBarrier {
			return sem.Remark{Kind: sem.Variant}
		}
	}
	words := []string{op.name, fmt.Sprint(len(in.Args) - len(args))}
	for i, o := range args {
		bits, isInt := s.d.Int(s.m, o)
		switch {
		case o.Kind == ir.Literal:
			words = append(words, fmt.Sprint(i, ":", o.N))
		case isInt:
			words = append(words, fmt.Sprint(i, ":", bits))
		case op.class == classImage:
			words = append(words, fmt.Sprint(i, ":", s.decorated().digest(s.m.TypeOf(f, o))))
		}
	}
	return sem.Remark{Kind: kind, Text: strings.Join(words, " ")}
}
